//! The libgomp plugin.

mod cpu;
mod cuda;
mod differential;
mod versions;

use std::path::{Path, PathBuf};

use common::harness::{Run, prefix};

use crate::harness::{build, run};

const NO_IMAGE: &str = "-foffload=disable";
const PTX: &str = "-foffload=nvptx-none";

fn program(name: &str, flags: &[&str]) -> PathBuf {
    build(&format!("gomp/{name}"), &flags.concat().replace(['/', ','], ""), flags)
}

pub fn on_plugin(program: &Path) -> Run {
    run(prefix().join("bin/offload")).arg("run").arg("--gomp-plugin").arg("--").arg(program)
}

/// One source for each model, which also has PTX.
fn gpu_programs() -> [PathBuf; 2] {
    [program("gpu_openacc.c", &["-O1", "-fopenacc", PTX]), program("gpu_openmp.c", &["-O1", "-fopenmp", PTX])]
}

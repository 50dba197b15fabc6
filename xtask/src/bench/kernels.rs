//! Times portable kernels on the CPU device, beside PoCL and the host's OpenMP.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::comparison::{Comparison, Timing};
use crate::clang::CLANG;
use crate::packages;
use crate::process::CommandExt;
use crate::workspace::Workspace;

const PASSES: usize = 5;

pub fn run(workspace: &Workspace, prefix: &Path) -> Result<()> {
    packages::require(packages::POCL)?;
    let (sources, output) =
        (workspace.root().join("benchmarks/kernels"), workspace.output_dir("benchmarks")?);
    let build = |name: &str, arguments: &[&str]| {
        let mut clang = Command::new(CLANG);
        // PoCL compiles for the processor that it finds, and so do the others.
        clang.current_dir(&sources).args(["-O3", "-march=native", "-Wall", "-Werror"]);
        clang.arg("-I").arg(prefix.join("include")).arg("-L").arg(prefix.join("lib"));
        clang.args(arguments).arg("-o").arg(output.join(name)).run().map(|()| output.join(name))
    };
    let mut ours = Command::new(build("kernels_ol", &["main.c", "ol.c", "-loffload"])?);
    ours.arg(build("kernels.so", &["kernels.c", "-shared", "-fPIC"])?);
    ours.env("LD_LIBRARY_PATH", prefix.join("lib")).env("OFFLOAD_BACKENDS", "host");
    let mut pocl = Command::new(build("kernels_opencl", &["main.c", "opencl.c", "-lOpenCL"])?);
    pocl.arg(sources.join("kernels.cl")).env("POCL_CACHE_DIR", output.join("pocl"));
    let openmp = Command::new(build("kernels_openmp", &["main.c", "openmp.c", "-fopenmp"])?);

    let mut peers =
        [("PoCL", pocl), ("OpenMP", openmp)].map(|(name, peer)| (peer, Comparison::against(name)));
    for pass in 1..=PASSES {
        eprintln!("Measuring, pass {pass} of {PASSES}");
        let own = Timing::read_all(&mut ours)?;
        for (peer, comparison) in &mut peers {
            // OpenMP has only the first rows.
            let theirs = Timing::read_all(peer)?;
            let own = own.iter().take(theirs.len()).cloned().collect();
            comparison.record(theirs, own)?;
        }
    }
    peers.iter().for_each(|(_, comparison)| println!("{comparison}"));
    Ok(())
}

//! The CUDA double, and NVIDIA's way with constructors.

use std::path::Path;

use offload_openmp_tests::{Compiler, Target};

use crate::driver::{Driver, EVERY_MODE, Scope};
use crate::facts::Facts;
use crate::intended;
use crate::launch::{Launch, words};

pub struct Cuda;

const SCOPE: Scope = Scope {
    programs: &["calls/", "launches/"],
    compilers: &[
        (Compiler::Clang19, 200, EVERY_MODE),
        (Compiler::Clang22, 200, &["bare", "CUDA source"]),
        (Compiler::Clang23, 20, &["CUDA source"]),
    ],
    intended: &[
        intended::TEAMS_DO_NOT_WRAP,
        intended::NEWEST_IMAGE_FIRST,
        intended::THREE_DIMENSIONS,
        intended::SHARED_MEMORY_OPERAND,
    ],
    tests_sensitivity: true,
};

impl Driver for Cuda {
    fn target(&self) -> Target {
        Target::Cuda { architecture: "sm_90".into() }
    }

    fn scope(&self) -> &Scope {
        &SCOPE
    }

    fn folder_variable(&self) -> &'static str {
        "OFFLOAD_CUDA_DOUBLE"
    }

    fn settings(&self, log: &Path, snapshot_bytes: usize) -> Vec<(String, String)> {
        vec![
            ("CUDA_DOUBLE_LOG".into(), log.display().to_string()),
            ("CUDA_DOUBLE_SNAPSHOT".into(), snapshot_bytes.to_string()),
        ]
    }

    /// The bounds of an array of constructors mean something only to the kernel that walks it.
    fn restate(&self, launch: &Launch, facts: &mut Facts) {
        for array in ["init", "fini"] {
            let bounds = ["start", "end"].map(|bound| format!("__{array}_array_{bound}"));
            for bound in &bounds {
                facts.remove(&format!("global {bound}"));
            }
            if launch.kernel == format!("nvptx$device${array}") {
                let [start, end] = bounds.map(|name| launch.global(&name).and_then(|it| words(it).next()));
                let functions = start.zip(end).map(|(start, end)| launch.describe_range(start, end));
                facts.insert("functions to call".into(), functions.unwrap_or_default());
            }
        }
    }

    fn launch_and_wait(&self) -> Option<[&'static str; 2]> {
        Some(["cuLaunchKernel", "cuStreamSynchronize"])
    }
}

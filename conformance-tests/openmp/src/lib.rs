//! Builds the self-checking programs under `programs/` with each compiler, and runs them on an installed
//! libomptarget. `README.md` says how to write one.

mod builder;
mod checked;
mod compiler;
mod expectation;
mod folder;
mod needs;
mod program;
mod run;
mod runtime;
mod suite;
mod target;

pub use builder::{Builder, Unit};
pub use compiler::{Compiler, Language, Missing, Toolchain, llvm_22};
pub use expectation::Expectation;
pub use folder::{pack, run_packed};
pub use program::{Case, Program};
pub use runtime::Runtime;
pub use suite::{Suite, in_ci};
pub use target::{DeviceCode, Target, llvm_19_libraries};

use std::path::{Path, PathBuf};

/// A file or folder of this crate.
fn source_path(relative: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// Where `cargo test` keeps the binaries too.
pub fn default_cache() -> PathBuf {
    source_path("../../target/tmp/openmp")
}

fn toolchain_path(relative: &str) -> PathBuf {
    folder_from_env("OFFLOAD_TOOLCHAINS", "toolchains").join(relative)
}

/// The folder that `variable` names, or else `default` under the workspace's `target`.
fn folder_from_env(variable: &str, default: &str) -> PathBuf {
    let folder =
        std::env::var_os(variable).map_or_else(|| source_path("../../target").join(default), PathBuf::from);
    // Compilers run in another working directory.
    std::path::absolute(&folder).unwrap_or(folder)
}

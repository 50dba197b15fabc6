//! Builds the self-checking programs under `programs/` with each compiler, and runs them on an installed
//! libomptarget. `README.md` says how to write one.

mod builder;
mod compiler;
mod expectation;
mod program;
mod runtime;
mod suite;

pub use builder::{Builder, Unit};
pub use compiler::{Compiler, Language, Missing, Toolchain};
pub use expectation::Expectation;
pub use program::{Case, Program};
pub use runtime::Runtime;
pub use suite::Suite;

use std::path::{Path, PathBuf};

/// A file or folder of this crate.
fn source_path(relative: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// The folder that `variable` names, or else `default` under the workspace's `target`.
fn folder_from_env(variable: &str, default: &str) -> PathBuf {
    std::env::var_os(variable).map_or_else(|| source_path("../../target").join(default), PathBuf::from)
}

//! Builds the programs under `programs/`, runs them on the installed tree and the driver double, and reads the
//! double's log.

pub mod build;
mod log;
mod run;

use std::path::{Path, PathBuf};

pub use log::{Call, Launch, Leak, Log};
pub use run::{Outcome, Run};

pub fn prefix() -> PathBuf {
    folder("OFFLOAD_PREFIX")
}

/// Holds the double, as `libcuda.so.1`.
pub fn double() -> PathBuf {
    folder("OFFLOAD_CUDA_DOUBLE")
}

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("programs").join(name)
}

fn folder(variable: &str) -> PathBuf {
    let folder = std::env::var_os(variable).and_then(|folder| Path::new(&folder).canonicalize().ok());
    folder.unwrap_or_else(|| panic!("{variable} names no folder; run `cargo xtask test cuda`"))
}

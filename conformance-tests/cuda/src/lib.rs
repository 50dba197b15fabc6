//! The shared harness, set up for the CUDA double.

pub mod build;

use std::path::PathBuf;

pub use common::harness::*;

pub const SUITE: Suite = Suite { backend: "cuda", double: "cuda", root: env!("CARGO_MANIFEST_DIR") };

pub fn source(name: &str) -> PathBuf {
    SUITE.source(name)
}

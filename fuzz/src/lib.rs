//! What the fuzz targets share. `docs/testing.md` says how to run them.

mod heap;
#[path = "../../backends/image/tests/images/samples.rs"]
pub mod samples;

use std::path::Path;
use std::{env, fs};

pub use heap::within;

/// A tool that this machine lacks.
#[derive(Clone, Debug)]
pub struct Missing(pub String);

pub type Seeds = Result<Vec<Vec<u8>>, Missing>;

/// Writes a target's first inputs to the folder that `OFFLOAD_FUZZ_CORPUS` names, if any, before libFuzzer reads it.
pub fn sow(seeds: fn() -> Seeds) {
    let Some(corpus) = env::var_os("OFFLOAD_FUZZ_CORPUS") else { return };
    for (index, seed) in seeds().expect("a tool that builds the seeds is missing").iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("seed-{index}")), seed).expect("the corpus can be written");
    }
}

/// An error is put into words too, since that is what becomes of every one.
pub fn told<T>(outcome: Result<T, impl ToString>) -> Option<T> {
    outcome.inspect_err(|error| assert!(!error.to_string().is_empty())).ok()
}

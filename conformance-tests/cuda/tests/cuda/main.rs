//! The installed tree on the driver double. Each test starts processes of its own.

mod contexts;
mod discovery;
mod double;
mod failures;
mod images;
mod launches;
mod openmp;
mod transfers;

use std::path::PathBuf;

use offload_cuda_tests::{Call, Run, build};

/// One case of a program under `programs/`.
fn case(program: &str, name: &str) -> Run {
    Run::new(build::client(program)).arg(name)
}

fn kernels() -> PathBuf {
    build::cubin("kernels.ptx", "sm_90")
}

fn names<'a>(calls: &[&'a Call]) -> Vec<&'a str> {
    calls.iter().map(|call| call.name.as_str()).collect()
}

fn copies(calls: &[&Call]) -> usize {
    calls.iter().filter(|call| call.name.starts_with("cuMemcpy") && call.result == 0).count()
}

/// A delay, in microseconds, that keeps work queued until it is waited for.
const UNTIL_WAITED_FOR: u64 = 1 << 40;

//! The installed tree on the driver double. Each test starts processes of its own.

mod contexts;
mod costs;
mod discovery;
mod double;
mod exhaustion;
mod failures;
mod images;
mod launches;
mod openmp;
mod random;
mod transfers;

use std::path::PathBuf;

use offload_cuda_tests::{Call, Run, SUITE, UNTIL_WAITED_FOR, build, names};

/// One case of a program under `programs/`.
fn case(program: &str, name: &str) -> Run {
    SUITE.run(build::client(program)).arg(name)
}

fn kernels() -> PathBuf {
    build::cubin("kernels.ptx", "sm_90")
}

fn copies(calls: &[&Call]) -> usize {
    calls.iter().filter(|call| call.name.starts_with("cuMemcpy") && call.result == 0).count()
}

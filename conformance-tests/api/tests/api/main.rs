//! The conformance suite of liboffload's C API, run on the first device of each kind.

mod abi;
mod allocation;
mod amdgpu;
mod batched_copy;
mod binary;
mod context;
mod copy;
mod cpu;
mod cuda;
mod device;
mod environment;
mod error;
mod event;
mod exit;
mod fill;
mod gpu;
mod growth;
mod host_function;
mod image;
mod init;
mod initial_value;
mod kernel;
mod launch;
mod platform;
mod prefetch;
mod program;
mod query;
mod queue;
mod race;
mod random;
mod registration;
mod remote;
mod reservation;
mod serve;
mod strided_copy;
mod subscriber;
mod sweep;
mod symbol;

fn main() -> std::process::ExitCode {
    offload_api_tests::harness::main()
}

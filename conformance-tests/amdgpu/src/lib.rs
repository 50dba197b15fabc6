//! The shared harness, set up for the HSA double, and the programs and images of this suite.

use std::path::PathBuf;

pub use common::harness::*;

pub const SUITE: Suite = Suite { backend: "amdgpu", double: "hsa", root: env!("CARGO_MANIFEST_DIR") };

/// One case of a C program that may call both liboffload and ROCr.
pub fn case(program: &str, name: &str) -> Run {
    let flags = [flag("-I", toolchains().join("rocr/include")), "-lhsa-runtime64".into()];
    SUITE.run(SUITE.client(program, &flags)).arg(name)
}

/// One case of an OpenMP program, built for a target id such as `gfx942:xnack+`.
pub fn openmp_case(program: &str, target: &str, name: &str) -> Run {
    let flags = [flag("--offload-arch=", target), "-nogpulib".into(), "-lomptarget.devicertl".into()];
    SUITE.run(SUITE.openmp(program, target, &flags)).arg(name).env("OMP_TARGET_OFFLOAD", "mandatory")
}

/// Compiles freestanding C from `programs/images`. Clang 19 writes code object 5, and clang 22 writes 6.
pub fn code_object(name: &str, clang: u32, target: &str) -> PathBuf {
    once(&format!("{name}-{clang}-{target}.hsaco"), |output| {
        let mut clang = SUITE.compile(&format!("clang-{clang}"), &format!("images/{name}"), output);
        clang.args(["--target=amdgcn-amd-amdhsa", "-O1", "-ffreestanding", "-nogpulib", "-nostdlib"]);
        clang.arg(flag("-mcpu=", target));
        clang
    })
}

pub fn kernels() -> PathBuf {
    code_object("kernels.c", 22, "gfx90a")
}

/// A little-endian number, from the log's hexadecimal bytes.
pub fn number(hex: &str) -> u64 {
    u64::from_str_radix(&format!("{hex:0<16}"), 16).expect("at most a word").swap_bytes()
}

//! The programs and images of this suite.

use std::path::PathBuf;
use std::process::Command;

use crate::{SUITE, flag, once, source, toolchains};

pub fn client(name: &str) -> PathBuf {
    SUITE.client(name, &[flag("-I", toolkit().join("include")), "-lcuda".into()])
}

/// An OpenMP program for an architecture such as `sm_90`.
pub fn openmp(name: &str, architecture: &str) -> PathBuf {
    let flags = [
        flag("--offload-arch=", architecture),
        flag("--cuda-path=", toolkit()),
        "-foffload-lto".into(),
        "-Wno-unknown-cuda-version".into(),
    ];
    SUITE.openmp(name, architecture, &flags)
}

/// Assembles PTX from `programs/images`.
pub fn cubin(name: &str, architecture: &str) -> PathBuf {
    once(&format!("{name}-{architecture}.cubin"), |output| {
        let mut ptxas = Command::new(toolkit().join("bin/ptxas"));
        ptxas.args(["-arch", architecture, "-o"]).arg(output).arg(source("images").join(name));
        ptxas
    })
}

/// Holds a cubin that does not suit the double's devices, and compressed PTX that does.
pub fn fat_binary(name: &str) -> PathBuf {
    once(&format!("{name}.fatbin"), |output| {
        let mut fatbinary = Command::new(toolkit().join("bin/fatbinary"));
        fatbinary.args(["-64", "--compress-all"]).arg(flag("--create=", output));
        fatbinary.arg(flag("--image3=kind=elf,sm=80,file=", cubin(name, "sm_80")));
        fatbinary.arg(flag("--image3=kind=ptx,sm=80,file=", source("images").join(name)));
        fatbinary
    })
}

/// Compiles freestanding C from `programs/images` to a cubin, or to what `flags` ask for.
pub fn device_code(name: &str, flags: &[&str]) -> PathBuf {
    once(&format!("{name}{}.image", flags.concat()), |output| {
        let mut clang = Command::new("clang-22");
        clang.args([
            "--target=nvptx64-nvidia-cuda",
            "-march=sm_90",
            "-O1",
            "-ffreestanding",
            "-nogpulib",
            "-nostdlib",
        ]);
        clang
            .args(["-Wall", "-Werror", "-Qunused-arguments"])
            .arg(flag("--cuda-path=", toolkit()))
            .args(flags);
        clang.arg("-o").arg(output).arg(source("images").join(name));
        clang
    })
}

fn toolkit() -> PathBuf {
    toolchains().join("cuda/toolkit")
}

//! examples/saxpy. The one in Python runs with the wheel's other tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::harness::{Run, Suite, flag, once, prefix};
use tempfile::TempDir;

use crate::fortran;
use crate::support::{Expect, PEERS, build, checkout, image_of, isolated, kernels};

/// The sum of the first 100,000 odd numbers.
pub const ANSWER: &str = "The sum of y is 10000000000\n";

pub const CUDA: Suite = Suite { backend: "cuda", double: "cuda", root: env!("CARGO_MANIFEST_DIR") };

pub fn source(name: &str) -> PathBuf {
    checkout().join("examples/saxpy").join(name)
}

#[track_caller]
fn check(example: &Path) {
    let image = once("saxpy.so", |output| image_of(&source("kernel.c"), &prefix().join("include"), output));
    let run = |peer| {
        let mut command = isolated(example, peer);
        command.env("LD_LIBRARY_PATH", prefix().join("lib"));
        command
    };
    for peer in PEERS {
        assert_eq!(run(peer).arg(&image).succeeds().stdout, ANSWER);
    }
    let complaint = run("").arg(kernels()).fails().stderr;
    assert!(complaint.contains("saxpy") && complaint.contains("olGetSymbol"), "{complaint}");
    check_on_double(CUDA.run(example));
}

/// The double runs no kernel, but tells what one would have been given.
#[track_caller]
pub fn check_on_double(example: Run) {
    let image = once("saxpy.ptx", |output| {
        let mut clang = Command::new("clang-22");
        clang.args(["--target=nvptx64-nvidia-cuda", "-march=sm_90", "--cuda-feature=+ptx78", "-O2", "-S"]);
        clang.args(["-ffreestanding", "-nogpulib"]).arg(flag("-I", prefix().join("include")));
        clang.arg(source("kernel.c")).arg("-o").arg(output);
        clang
    });
    let outcome = example.arg(image).finish();
    let ([launch], 0) = (&outcome.log.launches[..], outcome.status) else { panic!("{outcome}") };
    assert_eq!((&*launch.kernel, launch.grid, launch.block), ("saxpy", [391, 1, 1], [256, 1, 1]));
    assert_eq!(launch.arguments[..2], ["a0860100", "00000040"]);
}

#[test]
fn c() {
    check(&build("cc", &source("saxpy.c"), &["-std=c11"]));
}

#[test]
fn cpp() {
    check(&build("clang++-22", &source("saxpy.cpp"), &["-std=c++17"]));
}

#[test]
fn fortran() {
    fortran::COMPILERS
        .into_iter()
        .for_each(|compiler| check(&fortran::build(compiler, &source("saxpy.f90"))));
}

/// It links the installed library. The crate's own examples test the one that it would build by default.
#[test]
fn rust_with_the_crate_from_git() {
    let folder = TempDir::new().unwrap();
    let (repository, consumer) = (folder.path().join("offload.git"), folder.path().join("saxpy"));
    let git = |arguments: &[&str]| {
        let mut git = isolated("git", "");
        git.env("GIT_DIR", &repository).env("GIT_WORK_TREE", checkout()).current_dir(checkout());
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"])
            .args(arguments)
            .succeeds();
    };
    isolated("git", "").args(["init", "--bare"]).arg(&repository).succeeds();
    git(&["add", "Cargo.toml", "backends", "liboffload", "process"]);
    git(&["commit", "--message=Hold the crates as they are"]);

    let manifest = format!(
        "[package]\nname = 'saxpy'\nedition = '2024'\n\n\
         [dependencies]\noffload = {{ git = 'file://{}', default-features = false }}\n",
        repository.display()
    );
    fs::create_dir_all(consumer.join("src")).unwrap();
    fs::write(consumer.join("Cargo.toml"), manifest).unwrap();
    fs::copy(source("saxpy.rs"), consumer.join("src/main.rs")).unwrap();
    // It pins the other dependencies to those that have been fetched.
    fs::copy(checkout().join("Cargo.lock"), consumer.join("Cargo.lock")).unwrap();

    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(&consumer).env("CARGO_TARGET_DIR", consumer.join("target"));
    cargo.args(["rustc", "--", "-loffload", "-L"]).arg(prefix().join("lib")).succeeds();
    check(&consumer.join("target/debug/saxpy"));
}

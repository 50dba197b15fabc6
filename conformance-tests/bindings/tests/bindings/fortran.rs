use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::harness::{once, prefix};

use crate::support::{Expect, PEERS, STRICT, isolated, kernels, link, program};

pub const COMPILERS: [&str; 2] = ["gfortran", "flang-22"];

/// Builds a program and the module with every warning as an error.
pub fn build(compiler: &str, source: &Path) -> PathBuf {
    let command = |output: &Path| {
        // Each compiler has its own format for the modules that it writes where it runs.
        let modules = output.with_file_name(format!("modules-{compiler}"));
        fs::create_dir_all(&modules).unwrap();
        let mut command = Command::new(compiler);
        command.current_dir(modules).arg("-std=f2018").arg("-o").arg(output);
        command.args(if compiler == "gfortran" { &STRICT[..] } else { &["-pedantic", "-Werror"] });
        command
    };
    let module = once(&format!("offload-{compiler}.o"), |output| {
        let mut command = command(output);
        command.arg("-c").arg(prefix().join("include/offload/offload.f90"));
        command
    });
    once(&format!("{}-{compiler}", source.file_name().unwrap().display()), |output| {
        let mut command = command(output);
        link(command.args([source, &module]));
        command
    })
}

#[test]
fn kernels_run_and_an_error_with_no_stat_ends_the_program() {
    for binding in COMPILERS.map(|compiler| build(compiler, &program("binding.f90"))) {
        for peer in PEERS {
            let printed = isolated(&binding, peer).arg(kernels()).fails();
            assert_eq!(printed.stdout, "All is well so far.\n", "{}", printed.stderr);
            assert!(
                printed.stderr.contains("offload: ") && printed.stderr.contains("barrier"),
                "{}",
                printed.stderr
            );
        }
    }
}

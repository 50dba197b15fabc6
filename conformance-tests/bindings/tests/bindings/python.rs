//! The wheel, installed with NumPy in a fresh environment outside the checkout.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::harness::toolchains;
use tempfile::TempDir;

use crate::support::{Expect, PEERS, image_of, isolated, kernels, program};
use crate::{examples, layout};

fn wheel() -> PathBuf {
    env::var_os("OFFLOAD_WHEEL").expect("set OFFLOAD_WHEEL, or run `cargo xtask test bindings`").into()
}

/// One test, so that the environment is made once and removed at the end.
#[test]
fn the_wheel_works_where_it_is_installed() {
    let folder = TempDir::new().unwrap();
    let environment = folder.path().join("an environment");
    Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(&environment).succeeds();
    let interpreter = environment.join("bin/python");
    let mut pip = Command::new("python3");
    pip.args(["-m", "pip", "--python"]).arg(&interpreter).args(["install", "--no-compile", "--no-index"]);
    pip.arg("--find-links").arg(toolchains().join("numpy")).arg("numpy").arg(wheel()).succeeds();

    let python = |peer: &str| {
        let mut python = isolated(&interpreter, peer);
        // The bytecode of the tests would otherwise land in the checkout.
        python.current_dir(&folder).env("PYTHONPYCACHEPREFIX", folder.path().join("bytecode")).arg("-Werror");
        python
    };
    let include =
        python("").args(["-c", "import offload; print(offload.get_include(), end='')"]).succeeds().stdout;
    assert!(Path::new(&include).starts_with(environment.canonicalize().unwrap()), "{include}");
    let image = folder.path().join("kernel.so");
    image_of(&examples::source("kernel.c"), include.as_ref(), &image).succeeds();

    for peer in PEERS {
        let printed = python(peer).arg(examples::source("saxpy.py")).arg(&image).succeeds();
        assert_eq!(printed.stdout, examples::ANSWER);
        let mut unittest = python(peer);
        unittest.env("KERNELS", kernels()).args(["-m", "unittest", "discover", "-s"]).arg(program("python"));
        let report = unittest.succeeds().stderr;
        assert!(
            report.ends_with("\nOK\n") && !report.contains("Ran 0") && !report.contains("Exception"),
            "{report}"
        );
    }
    examples::check_on_double(examples::CUDA.run(&interpreter).arg(examples::source("saxpy.py")));
    layout::check_python(&mut python(""));
}

#[test]
fn the_wheels_tag_names_a_glibc_that_has_what_the_library_needs() {
    let name = wheel().file_name().unwrap().to_str().unwrap().to_owned();
    let release = name
        .strip_suffix(&format!("_{}.whl", env::consts::ARCH))
        .and_then(|it| it.split_once("-manylinux_2_"));
    let claimed: u32 = release.expect(&name).1.parse().unwrap();

    let files = ["lib/liboffload.so.0", "bin/offload"].map(|file| common::harness::prefix().join(file));
    let symbols = isolated("objdump", "").arg("--dynamic-syms").args(files).succeeds().stdout;
    let minor = |rest: &str| rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse::<u32>().ok();
    assert_eq!(symbols.split("GLIBC_2.").skip(1).filter_map(minor).max(), Some(claimed));
}

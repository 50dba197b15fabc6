//! The installed `<offload/device.h>`, under each compiler. The API suite tests what its kernels do on each device.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{CLANG, Expect, Scratch, fixture, isolated, offload, prefix};

const CPU_COMPILERS: [&str; 4] =
    ["gcc -std=c11", "g++ -xc++ -std=c++14", "clang-22 -std=c11", "clang++-22 -xc++ -std=c++14"];

fn compile(words: &str, output: &Path) -> Command {
    let (compiler, flags) = words.split_once(' ').unwrap();
    let mut command = isolated(compiler);
    command.current_dir(fixture("kernels")).args(flags.split(' ')).args(["-Wall", "-Werror"]);
    command.arg("-I").arg(prefix().join("include")).arg("-o").arg(output);
    command
}

fn image(scratch: &Scratch, compiler: &str, flags: &str) -> PathBuf {
    let image = scratch.path(&format!("{compiler} {flags}"));
    let strict = "-Wextra -Wpedantic -Wshadow -Wconversion";
    compile(&format!("{compiler} {flags} {strict} -shared -fPIC kernels.c helper.c"), &image).succeeds();
    image
}

#[test]
fn kernels_from_each_compiler_run_even_from_a_constructor() {
    let scratch = Scratch::new();
    let (program, library) = (scratch.path("launcher"), scratch.path("launcher.so"));
    compile("cc launcher.c -ldl", &program).succeeds();
    compile("cc -DLIBRARY -shared -fPIC launcher.c", &library)
        .arg(prefix().join("lib/liboffload.so"))
        .succeeds();
    let lean = "-O3 -fvisibility=hidden -fdata-sections -Wl,--gc-sections -s";
    let images = CPU_COMPILERS.map(|compiler| ["-O0", lean].map(|flags| image(&scratch, compiler, flags)));

    let mut launcher = isolated(program);
    launcher.env("LD_LIBRARY_PATH", prefix().join("lib")).arg(library).args(images.as_flattened());
    assert_eq!(launcher.succeeds(), "passed\n".repeat(8));
}

#[test]
fn each_compiler_vectorises_a_kernel_with_no_barrier() {
    for compiler in CPU_COMPILERS {
        let assembly = compile(&format!("{compiler} -O3 -fPIC -S loop.c"), "-".as_ref()).succeeds();
        assert!(assembly.contains("mulps"), "{compiler} gave\n{assembly}");
    }
}

#[test]
fn inspect_shows_the_same_parameters_for_every_device() {
    let scratch = Scratch::new();
    let gpu = "-O2 -ffreestanding -nogpulib";
    for flags in [
        "-shared -fPIC helper.c".to_owned(),
        format!("{gpu} -xc++ --target=nvptx64-nvidia-cuda -march=sm_90 --cuda-feature=+ptx78 -S"),
    ] {
        compile(&format!("{CLANG} {flags} kernels.c"), &scratch.path("image")).succeeds();
        let report = offload().arg("inspect").arg(scratch.path("image")).succeeds();
        let words = Vec::from_iter(report.split_whitespace()).join(" ");
        for kernel in ["declarators Parameters: 8, 8, 8, 8, 8, 1, 16, 8 bytes", "nothing Parameters: none"] {
            assert!(words.contains(kernel), "with {flags}:\n{report}");
        }
    }
}

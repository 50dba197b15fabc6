//! Each program and image is built once in a run of the suite, by the first test that asks for it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use crate::{double, folder, prefix, source};

/// A C program that may call both liboffload and the driver.
pub fn client(name: &str) -> PathBuf {
    once(&name.replace(['/', '.'], "-"), |output| {
        let mut cc = Command::new("cc");
        cc.args(["-std=gnu17", "-Wall", "-Werror", "-pthread", "-o"]).arg(output).arg(source(name));
        cc.args([
            flag("-I", source("")),
            flag("-I", prefix().join("include")),
            flag("-I", toolkit().join("include")),
        ]);
        cc.args([flag("-L", prefix().join("lib")), flag("-L", double())]);
        cc.args(["-Wl,--as-needed", "-loffload", "-lcuda"]);
        cc
    })
}

/// An OpenMP program for an architecture such as `sm_90`, or for `cpu`.
pub fn openmp(name: &str, architecture: &str) -> PathBuf {
    once(&format!("{}-{architecture}", name.replace(['/', '.'], "-")), |output| {
        let llvm = folder("OFFLOAD_TOOLCHAINS").join("llvm-19/usr/lib/llvm-19/lib");
        let mut clang = Command::new("clang-19");
        clang
            .args(["-O2", "-gline-tables-only", "-Wall", "-Werror", "-fopenmp", "-o"])
            .arg(output)
            .arg(source(name));
        clang.args([
            flag("-I", source("")),
            flag("-idirafter", llvm.join("clang/19/include")),
            flag("-L", llvm),
        ]);
        // Otherwise ld reads all of libLLVM behind LLVM's libomptarget.
        clang.arg("-Wl,--allow-shlib-undefined");
        if architecture == "cpu" {
            clang.args(["-fopenmp-targets=x86_64-pc-linux-gnu", "-nogpulib"]);
        } else {
            clang.args([
                &format!("--offload-arch={architecture}"),
                "-foffload-lto",
                "-Wno-unknown-cuda-version",
            ]);
            clang.arg(flag("--cuda-path=", toolkit()));
        }
        clang
    })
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
    folder("OFFLOAD_TOOLCHAINS").join("cuda/toolkit")
}

fn flag(name: &str, path: impl AsRef<Path>) -> OsString {
    OsString::from_iter([name.as_ref(), path.as_ref().as_os_str()])
}

fn once(name: &str, command: impl FnOnce(&Path) -> Command) -> PathBuf {
    static BUILT: Mutex<BTreeMap<String, Arc<OnceLock<PathBuf>>>> = Mutex::new(BTreeMap::new());
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = std::env::current_exe().expect("the test has a path").with_extension("programs");
        std::fs::create_dir_all(&folder).expect("the target folder is writable");
        folder
    });
    let slot = BUILT.lock().unwrap().entry(name.into()).or_default().clone();
    let build = || {
        let output = FOLDER.join(name);
        let mut command = command(&output);
        let result = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        assert!(result.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&result.stderr));
        output
    };
    slot.get_or_init(build).clone()
}

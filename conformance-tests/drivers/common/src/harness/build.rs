//! Each program and image is built once in a run of a suite, by the first test that asks for it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use super::{Suite, prefix, shared_programs, toolchains};

impl Suite {
    /// A C program that may call both liboffload and the driver. `flags` find the driver's headers and name its library.
    pub fn client(self, name: &str, flags: &[OsString]) -> PathBuf {
        once(name, |output| {
            let mut cc = self.compile("cc", name, output);
            cc.args(["-std=gnu17", "-pthread"]).arg(flag("-I", prefix().join("include")));
            cc.args([flag("-L", prefix().join("lib")), flag("-L", self.double())]);
            cc.args(["-Wl,--as-needed", "-loffload"]).args(flags);
            cc
        })
    }

    /// An OpenMP program built by clang 19. `flags` choose the device, and `variant` tells the builds of one source apart.
    pub fn openmp(self, name: &str, variant: &str, flags: &[OsString]) -> PathBuf {
        once(&format!("{name}-{variant}"), |output| {
            let llvm = toolchains().join("llvm-19/usr/lib/llvm-19/lib");
            let mut clang = self.compile("clang-19", name, output);
            clang.args(["-O2", "-gline-tables-only", "-fopenmp"]);
            clang.args([flag("-idirafter", llvm.join("clang/19/include")), flag("-L", llvm)]);
            // Otherwise ld reads all of libLLVM behind LLVM's libomptarget.
            clang.arg("-Wl,--allow-shlib-undefined");
            // A program may define an `ol*` function, to stand between libomptarget and liboffload.
            clang.arg("-Wl,--export-dynamic-symbol=ol*").args(flags);
            clang
        })
    }

    pub fn openmp_for_cpu(self, name: &str) -> PathBuf {
        self.openmp(name, "cpu", &["-fopenmp-targets=x86_64-pc-linux-gnu".into(), "-nogpulib".into()])
    }

    pub fn compile(self, compiler: &str, name: &str, output: &Path) -> Command {
        let mut command = Command::new(compiler);
        command.args(["-Wall", "-Werror", "-o"]).arg(output).arg(self.source(name));
        command.arg(flag("-I", shared_programs()));
        command
    }
}

pub fn flag(name: &str, path: impl AsRef<Path>) -> OsString {
    OsString::from_iter([name.as_ref(), path.as_ref().as_os_str()])
}

pub fn once(name: &str, command: impl FnOnce(&Path) -> Command) -> PathBuf {
    static BUILT: Mutex<BTreeMap<String, Arc<OnceLock<PathBuf>>>> = Mutex::new(BTreeMap::new());
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = std::env::current_exe().expect("the test has a path").with_extension("programs");
        std::fs::create_dir_all(&folder).expect("the target folder is writable");
        folder
    });
    let slot = BUILT.lock().unwrap().entry(name.into()).or_default().clone();
    let build = || {
        let output = FOLDER.join(name.replace('/', "-"));
        let mut command = command(&output);
        let result = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        assert!(result.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&result.stderr));
        output
    };
    slot.get_or_init(build).clone()
}

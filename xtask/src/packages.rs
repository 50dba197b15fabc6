//! What the jobs need from the system, and how Debian provides it.
//!
//! A package counts as present when what it provides works, so other distributions need no table of their own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail, ensure};

use self::Capability::{
    ClangHeader, ClangLibrary, ClangTool, File, MpiHeader, Program, SharedLibrary, SystemProgram,
};
use crate::clang::{self, CLANG};
use crate::process::CommandExt;

#[derive(Clone, Copy)]
pub struct Package {
    debian_name: &'static str,
    provides: Capability,
}

#[derive(Clone, Copy)]
enum Capability {
    Program(&'static str),
    /// One that only root may have on the path.
    SystemProgram(&'static str),
    /// A release of clang, and a program that it runs.
    ClangTool(&'static str, &'static str),
    ClangHeader(&'static str),
    ClangLibrary(&'static str),
    MpiHeader(&'static str),
    SharedLibrary(&'static str),
    File(&'static str),
}

/// Debian's package brings libclang with it, which is all that bindgen needs.
pub const CLANG_22: Package = package("clang-22", Program(CLANG));

pub const GXX: Package = package("g++", Program("g++"));

/// Builds OpenMP programs, and runs them on LLVM's runtime.
pub const OPENMP: &[Package] = &[
    CLANG_22,
    package("clang-tools-22", ClangTool(CLANG, "clang-linker-wrapper")),
    package("llvm-22", ClangTool(CLANG, "llvm-offload-binary")),
    package("libomp-22-dev", ClangHeader("omp.h")),
    package("liboffload-22-dev", ClangLibrary("libomptarget.so")),
];

pub const CLANG_19: &[Package] = &[
    package("clang-19", Program("clang-19")),
    package("clang-tools-19", ClangTool("clang-19", "clang-linker-wrapper")),
    package("lld-19", Program("ld.lld-19")),
];

/// Links clang 22's images for AMD GPUs.
pub const LLD_22: Package = package("lld-22", ClangTool(CLANG, "ld.lld"));

/// The real runtime, which shows what a user with no AMD GPU sees.
pub const HSA_RUNTIME: Package = package("libhsa-runtime64-1", SharedLibrary("libhsa-runtime64.so.1"));

/// GCC's compiler for NVIDIA GPUs, which brings GCC's own plugin with it.
pub const GCC_NVPTX: Package =
    package("gcc-12-offload-nvptx", Program("x86_64-linux-gnu-accel-nvptx-none-gcc-12"));

pub const FLANG: &[Package] = &[package("flang-22", Program("flang-22"))];

/// Debian 12's `cbindgen` is too old for this edition of Rust.
pub const CBINDGEN: Package = package("cbindgen-web", Program("cbindgen"));

pub const PYTHON: Package = package("python3", Program("python3"));

pub const PIP: Package = package("python3-pip", Program("pip3"));

/// Serves the `offload` crate to a program outside the checkout.
pub const GIT: Package = package("git", Program("git"));

/// Builds OpenACC programs.
pub const GCC: &[Package] = &[GXX, package("gfortran", Program("gfortran"))];

/// Builds against the installed tree in the ways that users do.
pub const BUILD_TOOLS: &[Package] = &[
    GXX,
    package("pkg-config", Program("pkg-config")),
    package("cmake", Program("cmake")),
    package("make", Program("make")),
];

/// The peer of a benchmark. No test needs it.
pub const POCL: &[Package] = &[
    package("pocl-opencl-icd", SharedLibrary("libpocl.so.2")),
    package("ocl-icd-opencl-dev", ClangLibrary("libOpenCL.so")),
];

/// valgrind needs the names of the dynamic loader's functions.
pub const LIBC_SYMBOLS: Package = package("libc6-dbg", File("/var/lib/dpkg/info/libc6-dbg:amd64.list"));

/// The transports of remote devices. Install them with [`require_transports`].
const TRANSPORTS: &[Package] = &[
    package("openssh-client", Program("ssh")),
    SSHD,
    package("openmpi-bin", Program("mpirun")),
    package("libopenmpi-dev", MpiHeader("mpi.h")),
];

const SSHD: Package = package("openssh-server", SystemProgram("sshd"));

/// While this file exists, Debian does not start its sshd, on installation or at boot.
const SSHD_STAYS_OFF: &str = "/etc/ssh/sshd_not_to_be_run";

const fn package(debian_name: &'static str, provides: Capability) -> Package {
    Package { debian_name, provides }
}

impl Capability {
    fn is_present(self) -> bool {
        match self {
            Self::Program(name) => is_on_path(name),
            Self::SystemProgram(name) => is_on_path(name) || Path::new("/usr/sbin").join(name).exists(),
            Self::ClangTool(clang, name) => clang::find_tool(clang, name).is_ok(),
            Self::ClangHeader(name) => clang::has_header(name),
            Self::ClangLibrary(name) => clang::find_library(name).is_ok(),
            Self::MpiHeader(name) => {
                let compile = ["-fsyntax-only", "-include", name, "-xc", "/dev/null"];
                Command::new("mpicc").args(compile).output().is_ok_and(|it| it.status.success())
            }
            Self::SharedLibrary(name) => {
                Command::new("/sbin/ldconfig").arg("--print-cache").read().is_ok_and(|all| all.contains(name))
            }
            Self::File(path) => Path::new(path).exists(),
        }
    }

    fn name(self) -> &'static str {
        let (Self::Program(name)
        | Self::SystemProgram(name)
        | Self::ClangTool(_, name)
        | Self::ClangHeader(name)
        | Self::ClangLibrary(name)
        | Self::MpiHeader(name)
        | Self::SharedLibrary(name)
        | Self::File(name)) = self;
        name
    }
}

/// Installs whichever of `packages` are missing, or says what to install where it cannot.
pub fn require(packages: &[Package]) -> Result<()> {
    let missing = missing_from(packages);
    if missing.is_empty() {
        return Ok(());
    }
    eprintln!("This machine lacks:\n{}", describe(&missing));
    if !is_on_path("apt-get") {
        bail!("install these with your package manager, then run the job again");
    }

    let names: Vec<_> = missing.iter().map(|package| package.debian_name).collect();
    eprintln!("Installing with apt-get: {}", names.join(" "));
    apt_install(&names).with_context(|| format!("cannot install {}", names.join(" ")))?;

    let missing = missing_from(&missing);
    ensure!(missing.is_empty(), "still missing after the installation:\n{}", describe(&missing));
    Ok(())
}

/// Installs OpenSSH and Open MPI. A machine that had no sshd does not start to accept logins.
pub fn require_transports() -> Result<()> {
    if !SSHD.provides.is_present() && is_on_path("apt-get") {
        eprintln!("Creating {SSHD_STAYS_OFF}, so that the system does not run the sshd that tests need");
        as_root("install")?.args(["-D", "--mode=644", "/dev/null", SSHD_STAYS_OFF]).run()?;
    }
    require(TRANSPORTS)
}

/// Fetches Debian's packages into the empty `folder` without installing them, and returns their files.
pub fn download(names: &[&str], folder: &Path) -> Result<Vec<PathBuf>> {
    eprintln!("Downloading with apt-get: {}", names.join(" "));
    let fetch =
        || Command::new("apt-get").args(["--quiet=2", "download"]).args(names).current_dir(folder).run();
    // The lists of packages may be missing or stale.
    fetch().or_else(|_| apt_update().and_then(|()| fetch()))?;
    fs::read_dir(folder)?.map(|file| Ok(file?.path())).collect()
}

fn missing_from(packages: &[Package]) -> Vec<Package> {
    packages.iter().copied().filter(|package| !package.provides.is_present()).collect()
}

fn describe(packages: &[Package]) -> String {
    let line =
        |package: &Package| format!("  {:24}{} on Debian", package.provides.name(), package.debian_name);
    packages.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn apt_update() -> Result<()> {
    static IS_FRESH: AtomicBool = AtomicBool::new(false);
    if IS_FRESH.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    // One unreachable source fails the update, though the others may have all that we need.
    if let Err(error) = apt_get()?.arg("update").run() {
        eprintln!("warning: {error:#}");
    }
    Ok(())
}

fn apt_install(names: &[&str]) -> Result<()> {
    apt_update()?;
    // LLVM's -dev packages conflict across releases, and the user's own are not ours to remove.
    apt_get()?.args(["install", "--yes", "--no-install-recommends", "--no-remove"]).args(names).run()
}

fn as_root(program: &str) -> Result<Command> {
    let is_root = rustix::process::geteuid().is_root();
    ensure!(is_root || is_on_path("sudo"), "{program} needs root, and there is no sudo");
    let mut command = Command::new(if is_root { program } else { "sudo" });
    command.args((!is_root).then_some(program));
    Ok(command)
}

fn apt_get() -> Result<Command> {
    let mut command = as_root("apt-get")?;
    command.env("DEBIAN_FRONTEND", "noninteractive");
    // A machine that has just booted is often busy updating itself.
    command.args(["--quiet", "--option", "DPkg::Lock::Timeout=120"]);
    Ok(command)
}

fn is_on_path(program: &str) -> bool {
    which::which(program).is_ok()
}

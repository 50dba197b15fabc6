//! What the jobs need from the system, and how Debian provides it.
//!
//! A package counts as present when what it provides works, so other distributions need no table of their own.

use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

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
    ClangTool(&'static str),
    ClangFile(&'static str),
}

/// Debian's package brings libclang with it, which is all that bindgen needs.
pub const COMPILER: Package = Package { debian_name: "clang-22", provides: Capability::Program(CLANG) };

/// Builds OpenMP programs, and runs them on LLVM's runtime.
pub const OPENMP: &[Package] = &[
    COMPILER,
    Package { debian_name: "clang-tools-22", provides: Capability::ClangTool("clang-linker-wrapper") },
    Package { debian_name: "llvm-22", provides: Capability::ClangTool("llvm-offload-binary") },
    Package { debian_name: "libomp-22-dev", provides: Capability::ClangFile("include/omp.h") },
    Package { debian_name: "liboffload-22-dev", provides: Capability::ClangFile("libomptarget.so") },
];

/// Builds against the installed tree in the ways that users do.
pub const BUILD_TOOLS: &[Package] = &[
    Package { debian_name: "g++", provides: Capability::Program("g++") },
    Package { debian_name: "pkg-config", provides: Capability::Program("pkg-config") },
    Package { debian_name: "cmake", provides: Capability::Program("cmake") },
    Package { debian_name: "make", provides: Capability::Program("make") },
];

impl Capability {
    fn is_present(self) -> bool {
        match self {
            Self::Program(name) => is_on_path(name),
            Self::ClangTool(name) => clang::find_tool(name).is_ok(),
            Self::ClangFile(name) => clang::find_file(name).is_ok(),
        }
    }

    fn name(self) -> &'static str {
        let (Self::Program(name) | Self::ClangTool(name) | Self::ClangFile(name)) = self;
        name
    }
}

/// Installs whichever of `packages` are missing, or says what to install where it cannot.
pub fn require(packages: &[Package]) -> Result<()> {
    let missing = missing_from(packages);
    if missing.is_empty() {
        return Ok(());
    }
    eprintln!("This job needs what this machine lacks:\n{}", describe(&missing));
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

fn missing_from(packages: &[Package]) -> Vec<Package> {
    packages.iter().copied().filter(|package| !package.provides.is_present()).collect()
}

fn describe(packages: &[Package]) -> String {
    let line =
        |package: &Package| format!("  {:24}{} on Debian", package.provides.name(), package.debian_name);
    packages.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn apt_install(names: &[&str]) -> Result<()> {
    // One unreachable source fails the update, though the others may have all that we need.
    if let Err(error) = apt_get()?.arg("update").run() {
        eprintln!("warning: {error:#}");
    }
    // LLVM's -dev packages conflict across releases, and the user's own are not ours to remove.
    apt_get()?.args(["install", "--yes", "--no-install-recommends", "--no-remove"]).args(names).run()
}

fn apt_get() -> Result<Command> {
    let is_root = rustix::process::geteuid().is_root();
    ensure!(is_root || is_on_path("sudo"), "apt-get needs root, and there is no sudo");
    let mut command = Command::new(if is_root { "apt-get" } else { "sudo" });
    command.args((!is_root).then_some("apt-get")).arg("--quiet").env("DEBIAN_FRONTEND", "noninteractive");
    Ok(command)
}

fn is_on_path(program: &str) -> bool {
    which::which(program).is_ok()
}

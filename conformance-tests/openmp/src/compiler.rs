//! The compilers whose programs the runtime must run: where each one is, and how to call it.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use crate::target::Targets;
use crate::{Target, llvm_19_libraries, toolchain_path};

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq)]
pub enum Compiler {
    #[serde(rename = "clang-19")]
    Clang19,
    #[serde(rename = "clang-22")]
    Clang22,
    #[serde(rename = "clang-23")]
    Clang23,
    #[serde(rename = "flang-22")]
    Flang22,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Language {
    C,
    Cxx,
    Fortran,
}

/// A compiler that was found, with the arguments it needs to find its headers and libraries.
#[derive(Debug)]
pub struct Toolchain {
    driver: PathBuf,
    arguments: Vec<OsString>,
    pub version: String,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{} is missing ({cause}); `cargo xtask test` installs it", .driver.display())]
pub struct Missing {
    driver: PathBuf,
    cause: String,
}

impl Compiler {
    pub const ALL: [Self; 4] = [Self::Clang19, Self::Clang22, Self::Clang23, Self::Flang22];

    pub fn compiles(self, language: Language) -> bool {
        (self == Self::Flang22) == (language == Language::Fortran)
    }

    /// Finds Debian's compilers on `PATH`, and the others under `$OFFLOAD_TOOLCHAINS`.
    /// `runtime_libraries` is the `lib` folder of the installed tree.
    pub fn locate(self, runtime_libraries: &Path, target: &Target) -> Result<Toolchain, Missing> {
        if let Some(tool) = target.tools().into_iter().find(|tool| !tool.exists()) {
            return Err(Missing { driver: tool, cause: format!("programs for {target} need it") });
        }
        let llvm = llvm_22()?;
        let resources = llvm.join("lib/clang/22");
        let conda = toolchain_path("clang-23");
        let (driver, arguments): (PathBuf, Vec<OsString>) = match self {
            // Its own libomptarget lacks routines that the programs call, so the one under test comes first.
            Self::Clang19 if target.is_among(Targets::Gpu) => (
                "clang-19".into(),
                vec![
                    path_flag("-idirafter", resources.join("include")),
                    path_flag("-L", runtime_libraries),
                    path_flag("-L", llvm_19_libraries()),
                ],
            ),
            // Debian's libomp-19-dev conflicts with 22's, so 19 borrows its header and link libraries.
            // (With both header folders on the path, <stdatomic.h> is empty: use `_Atomic` itself.)
            // `-nogpulib` drops a GPU library that 19 would link even for a CPU.
            Self::Clang19 => (
                "clang-19".into(),
                vec![
                    "-nogpulib".into(),
                    path_flag("-idirafter", resources.join("include")),
                    path_flag("-L", llvm.join("lib")),
                ],
            ),
            // For CUDA source, the driver forgets where its own libraries are.
            Self::Clang22 => ("clang-22".into(), vec![path_flag("-L", llvm.join("lib"))]),
            // conda-forge's build aims at its own sysroot, and has no offload packager or linker wrapper.
            // Its virtual calls need a routine that only our libomptarget exports.
            Self::Clang23 => (
                conda.join("bin/clang-23"),
                vec![
                    "--no-default-config".into(),
                    "--target=x86_64-pc-linux-gnu".into(),
                    "--sysroot=/".into(),
                    path_flag("-idirafter", conda.join("include")),
                    path_flag("-B", llvm.join("bin")),
                    path_flag("-L", runtime_libraries),
                    path_flag("-L", llvm.join("lib")),
                ],
            ),
            // Its device code calls routines that only our libomptarget exports.
            Self::Flang22 => ("flang-22".into(), vec![path_flag("-L", runtime_libraries)]),
        };
        Ok(Toolchain { version: ask(&driver, "--version")?, driver, arguments })
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Clang19 => "clang-19",
            Self::Clang22 => "clang-22",
            Self::Clang23 => "clang-23",
            Self::Flang22 => "flang-22",
        })
    }
}

impl Language {
    pub fn of(source: &Path) -> Option<Self> {
        match source.extension()?.to_str()? {
            "c" => Some(Self::C),
            "cpp" | "cu" => Some(Self::Cxx),
            "f90" => Some(Self::Fortran),
            _ => None,
        }
    }
}

impl Toolchain {
    pub fn command(&self, language: Language) -> Command {
        let mut command = Command::new(&self.driver);
        command.args(match language {
            Language::C => &["-std=gnu17", "-Wall", "-Werror"][..],
            Language::Cxx => &["--driver-mode=g++", "-std=gnu++17", "-Wall", "-Werror"],
            Language::Fortran => &[],
        });
        command.args(&self.arguments).args(["-g", "-O1"]);
        command
    }
}

pub(crate) fn path_flag(flag: &str, path: impl AsRef<Path>) -> OsString {
    OsString::from_iter([flag.as_ref(), path.as_ref().as_os_str()])
}

/// The folder of Debian's LLVM 22.
pub fn llvm_22() -> Result<PathBuf, Missing> {
    Ok(Path::new(&ask(Path::new("clang-22"), "-print-resource-dir")?).join("../../.."))
}

fn ask(driver: &Path, question: &str) -> Result<String, Missing> {
    let missing = |cause: String| Missing { driver: driver.to_owned(), cause };
    let output = Command::new(driver).arg(question).output().map_err(|error| missing(error.to_string()))?;
    if !output.status.success() {
        return Err(missing(format!("`{question}` ended with {}", output.status)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

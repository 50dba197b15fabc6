//! The GPUs that programs are built for, and how each vendor's are named to clang.

use std::ffi::OsString;
use std::fmt;
use std::process::Command;
use std::str::FromStr;

use crate::clang::CLANG;
use crate::toolchains::Toolchains;

#[derive(Clone, Copy)]
enum Vendor {
    Nvidia,
}

#[derive(Clone)]
pub struct Architecture {
    vendor: Vendor,
    name: String,
}

impl Architecture {
    /// The back end that runs it. The suites and the benchmarks go by this name too.
    pub fn backend(&self) -> &'static str {
        match self.vendor {
            Vendor::Nvidia => "cuda",
        }
    }

    /// Tells the suites what to build for.
    pub fn variable(&self) -> (&'static str, &str) {
        match self.vendor {
            Vendor::Nvidia => ("OFFLOAD_CUDA_ARCH", &self.name),
        }
    }

    /// Builds an image from freestanding kernels.
    pub fn kernel_compiler(&self, toolchains: &Toolchains) -> Command {
        let mut clang = Command::new(CLANG);
        clang.args(["-ffreestanding", "-nogpulib", "-nostdlib"]).arg(self.toolkit_option(toolchains));
        match self.vendor {
            Vendor::Nvidia => clang.arg("--target=nvptx64-nvidia-cuda").arg(format!("-march={self}")),
        };
        clang
    }

    /// Builds a program that includes the header of the vendor's driver.
    pub fn driver_program_compiler(&self, toolchains: &Toolchains) -> Command {
        let mut clang = Command::new(CLANG);
        match self.vendor {
            Vendor::Nvidia => clang.arg("-isystem").arg(toolchains.cuda_toolkit().join("include")),
        };
        clang
    }

    /// Builds an OpenMP program. It is clang 19, since Debian has no device runtime for a later one.
    pub fn openmp_compiler(&self, toolchains: &Toolchains) -> Command {
        let lib = toolchains.llvm_19_lib();
        let mut clang = Command::new("clang-19");
        clang.args(["-fopenmp", "-foffload-lto"]).arg(format!("--offload-arch={self}"));
        // The only warning is that this release of CUDA is newer than clang 19.
        clang.arg(self.toolkit_option(toolchains)).arg("-Wno-unknown-cuda-version");
        clang.arg("-isystem").arg(lib.join("clang/19/include")).arg("-L").arg(lib);
        clang
    }

    fn toolkit_option(&self, toolchains: &Toolchains) -> OsString {
        match self.vendor {
            Vendor::Nvidia => {
                OsString::from_iter(["--cuda-path=".into(), toolchains.cuda_toolkit().into_os_string()])
            }
        }
    }
}

/// That of the driver double's devices.
impl Default for Architecture {
    fn default() -> Self {
        Self { vendor: Vendor::Nvidia, name: "sm_90".to_owned() }
    }
}

impl FromStr for Architecture {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        match name.strip_prefix("sm_") {
            Some(number) if is_number(number) => Ok(Self { vendor: Vendor::Nvidia, name: name.to_owned() }),
            _ => Err("an architecture is sm_ and a number, such as sm_80 or sm_90"),
        }
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

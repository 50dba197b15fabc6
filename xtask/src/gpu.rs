//! The GPUs that programs are built for, and how each vendor's are named to clang.

use std::ffi::OsString;
use std::fmt;
use std::process::Command;
use std::str::FromStr;

use anyhow::Result;

use crate::clang::CLANG;
use crate::toolchains::Toolchains;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vendor {
    Nvidia,
    Amd,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Architecture {
    pub vendor: Vendor,
    name: String,
}

impl Vendor {
    pub const ALL: [Self; 2] = [Self::Nvidia, Self::Amd];

    /// The back end that runs its GPUs. The suites and the benchmarks go by this name too.
    pub fn backend(self) -> &'static str {
        match self {
            Self::Nvidia => "cuda",
            Self::Amd => "amdgpu",
        }
    }

    /// Tells the suites what to build for.
    pub fn variable(self) -> &'static str {
        match self {
            Self::Nvidia => "OFFLOAD_CUDA_ARCH",
            Self::Amd => "OFFLOAD_AMDGPU_ARCH",
        }
    }

    /// That of its driver double's devices.
    pub fn usual_architecture(self) -> Architecture {
        let name = match self {
            Self::Nvidia => "sm_90",
            Self::Amd => "gfx90a",
        };
        Architecture { vendor: self, name: name.to_owned() }
    }
}

impl Architecture {
    /// Has no colon, which would split a search path.
    pub fn file_name(&self) -> String {
        self.name.replace(':', "_")
    }

    /// Builds an image from freestanding kernels.
    pub fn kernel_compiler(&self, toolchains: &Toolchains) -> Command {
        let mut clang = Command::new(CLANG);
        clang.args(["-ffreestanding", "-nogpulib", "-nostdlib"]);
        match self.vendor {
            Vendor::Nvidia => clang
                .arg("--target=nvptx64-nvidia-cuda")
                .arg(format!("-march={self}"))
                .arg(cuda_option(toolchains)),
            Vendor::Amd => clang.arg("--target=amdgcn-amd-amdhsa").arg(format!("-mcpu={self}")),
        };
        clang
    }

    /// Builds a program that includes the header of the vendor's driver.
    pub fn driver_program_compiler(&self, toolchains: &Toolchains) -> Result<Command> {
        let mut clang = Command::new(CLANG);
        clang.arg("-isystem").arg(match self.vendor {
            Vendor::Nvidia => toolchains.cuda_toolkit().join("include"),
            Vendor::Amd => toolchains.install_rocr_headers()?,
        });
        Ok(clang)
    }

    /// Builds an OpenMP program. It is clang 19, since Debian has no device runtime for a later one.
    pub fn openmp_compiler(&self, toolchains: &Toolchains) -> Command {
        let lib = toolchains.llvm_19_lib();
        let mut clang = Command::new("clang-19");
        clang.args(["-fopenmp", "-foffload-lto"]).arg(format!("--offload-arch={self}"));
        match self.vendor {
            // The only warning is that this release of CUDA is newer than clang 19.
            Vendor::Nvidia => clang.arg(cuda_option(toolchains)).arg("-Wno-unknown-cuda-version"),
            // clang's own headers include the C library's before a source can ask for GNU's extensions.
            Vendor::Amd => clang.args(["-nogpulib", "-lomptarget.devicertl", "-D_GNU_SOURCE="]),
        };
        clang.arg("-isystem").arg(lib.join("clang/19/include")).arg("-L").arg(lib);
        clang
    }
}

fn cuda_option(toolchains: &Toolchains) -> OsString {
    OsString::from_iter(["--cuda-path=".into(), toolchains.cuda_toolkit().into_os_string()])
}

/// A processor, and then each of its features at most once.
fn is_amd_target(name: &str) -> bool {
    let mut parts = name.split(':');
    let number = parts.next().and_then(|processor| processor.strip_prefix("gfx")).unwrap_or_default();
    let features: Vec<_> = parts.map(|part| part.strip_suffix(['+', '-']).unwrap_or_default()).collect();
    (3..=4).contains(&number.len())
        && number.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
        && matches!(features[..], [] | ["sramecc" | "xnack"] | ["sramecc", "xnack"] | ["xnack", "sramecc"])
}

impl FromStr for Architecture {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let vendor = match name.strip_prefix("sm_") {
            Some(number) if is_number(number) => Vendor::Nvidia,
            None if is_amd_target(name) => Vendor::Amd,
            _ => return Err("an architecture is like sm_90, gfx90a or gfx942:sramecc+:xnack-"),
        };
        Ok(Self { vendor, name: name.to_owned() })
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_its_vendor() {
        let vendor = |name: &str| name.parse::<Architecture>().ok().map(|it| it.vendor);
        assert_eq!(vendor("sm_80"), Some(Vendor::Nvidia));
        for name in ["gfx90a", "gfx1100", "gfx90a:xnack+", "gfx942:sramecc+:xnack-"] {
            assert_eq!(vendor(name), Some(Vendor::Amd), "{name}");
        }
        for name in
            ["", "sm_", "gfx", "gfx90a:", "gfx90a:xnack", "gfx90a:xnack+:xnack-", "gfx9/.", "sm_90:xnack+"]
        {
            assert_eq!(vendor(name), None, "{name}");
        }
    }
}

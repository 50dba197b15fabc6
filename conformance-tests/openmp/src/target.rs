//! The kinds of device that programs are built for, and the arguments that each one takes.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::{env, fmt};

use serde::Deserialize;

use crate::compiler::path_flag;
use crate::{Compiler, toolchain_path};

#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Target {
    Cpu,
    /// CPU devices in other processes. They run the binaries of `Cpu`.
    Remote,
    Cuda {
        architecture: String,
    },
    /// The architecture may have target features, as in `gfx90a:xnack+`.
    Amdgpu {
        architecture: String,
    },
}

/// The targets that a program is written for.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd)]
#[serde(rename_all = "kebab-case")]
pub enum Targets {
    #[default]
    All,
    Remote,
    Gpu,
    Cuda,
    Amdgpu,
}

/// The code that a source gives the device.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum DeviceCode {
    None,
    Regions,
    /// Only `ompx_bare` regions, which need no runtime on the device.
    BareRegions,
    CudaSource,
}

impl Target {
    /// NVIDIA GPUs of the architecture in `$OFFLOAD_CUDA_ARCH`.
    pub fn cuda() -> Self {
        Self::Cuda { architecture: env::var("OFFLOAD_CUDA_ARCH").unwrap_or_else(|_| "sm_90".into()) }
    }

    /// AMD GPUs of the architecture in `$OFFLOAD_AMDGPU_ARCH`.
    pub fn amdgpu() -> Self {
        Self::Amdgpu { architecture: env::var("OFFLOAD_AMDGPU_ARCH").unwrap_or_else(|_| "gfx90a".into()) }
    }

    pub fn is_among(&self, targets: Targets) -> bool {
        match targets {
            Targets::All => true,
            Targets::Remote => *self == Self::Remote,
            Targets::Gpu => !matches!(self, Self::Cpu | Self::Remote),
            Targets::Cuda => matches!(self, Self::Cuda { .. }),
            Targets::Amdgpu => matches!(self, Self::Amdgpu { .. }),
        }
    }

    /// Only LLVM 19 is packaged with its GPU runtime, so later clangs get the code that needs none.
    pub fn is_served_by(&self, compiler: Compiler, code: DeviceCode) -> bool {
        let needs_no_runtime = matches!(code, DeviceCode::BareRegions | DeviceCode::CudaSource);
        !self.is_among(Targets::Gpu)
            || needs_no_runtime == matches!(compiler, Compiler::Clang22 | Compiler::Clang23)
    }

    pub(crate) fn reason_against(&self, compiler: Compiler) -> Option<&'static str> {
        (self.is_among(Targets::Amdgpu) && compiler == Compiler::Clang23)
            .then_some("AMD images are linked by lld 22, which cannot read clang 23's bitcode")
    }

    /// Variables that change what the same device can do. A case runs with the first set that meets its needs.
    pub(crate) fn setups(&self) -> Vec<BTreeMap<String, String>> {
        let mut setups = vec![BTreeMap::new()];
        if self.is_among(Targets::Amdgpu) {
            setups.extend(["0", "1"].map(|value| [("HSA_XNACK".into(), value.into())].into()));
        }
        setups
    }

    pub(crate) fn flags(&self, code: DeviceCode) -> Vec<OsString> {
        let mut flags = Vec::new();
        let mut add = |more: &[&str]| flags.extend(more.iter().map(OsString::from));
        match code {
            DeviceCode::None => {}
            DeviceCode::Regions | DeviceCode::BareRegions => add(&["-fopenmp", "-fopenmp-version=52"]),
            DeviceCode::CudaSource => add(&["-foffload-via-llvm", "-nogpuinc"]),
        }
        match (self, code) {
            (Self::Cpu | Self::Remote, DeviceCode::None) => {}
            (Self::Cpu | Self::Remote, DeviceCode::CudaSource) => {
                add(&["--offload-targets=x86_64-pc-linux-gnu", "-nogpulib"])
            }
            (Self::Cpu | Self::Remote, _) => add(&["-fopenmp-targets=x86_64-pc-linux-gnu"]),
            (Self::Cuda { .. }, DeviceCode::None) => add(&["-DON_GPU"]),
            (Self::Cuda { architecture }, _) => {
                // With all of `-g`, clang 19 writes calls that ptxas refuses. Line tables keep the names.
                add(&["-DON_GPU", "-O2", "-gline-tables-only", "-Wno-unknown-cuda-version"]);
                add(&[if code == DeviceCode::Regions { "-foffload-lto" } else { "-nogpulib" }]);
                add(&[&format!("--offload-arch={architecture}")]);
                flags.push(path_flag("--cuda-path=", toolchain_path("cuda/toolkit")));
            }
            (Self::Amdgpu { .. }, DeviceCode::None) => add(&["-DON_GPU", "-DON_AMDGPU"]),
            (Self::Amdgpu { architecture }, _) => {
                add(&["-DON_GPU", "-DON_AMDGPU", &format!("-DWAVEFRONT={}", wavefront_size(architecture))]);
                add(&["-O2", "-gline-tables-only", "-nogpulib", &format!("--offload-arch={architecture}")]);
                // clang's own headers include the C library's before the program can ask for this.
                add(&["-D_GNU_SOURCE"]);
                // `-nogpulib` spares us ROCm's libraries, and drops OpenMP's with them.
                if code == DeviceCode::Regions {
                    add(&["-lomptarget.devicertl"]);
                }
            }
        }
        flags
    }

    /// What must be there, besides a compiler.
    pub(crate) fn tools(&self) -> Vec<PathBuf> {
        match self {
            Self::Cpu | Self::Remote => Vec::new(),
            Self::Cuda { .. } => vec![toolchain_path("cuda/toolkit/bin/ptxas"), llvm_19_libraries()],
            Self::Amdgpu { .. } => vec![llvm_19_libraries()],
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Cpu | Self::Remote => "cpu",
            Self::Cuda { architecture } | Self::Amdgpu { architecture } => architecture,
        })
    }
}

/// What clang builds for: 32 lanes from gfx10 on.
fn wavefront_size(architecture: &str) -> u32 {
    if architecture.starts_with("gfx1") { 32 } else { 64 }
}

/// Holds LLVM 19's libomp, libomptarget and GPU runtime.
pub fn llvm_19_libraries() -> PathBuf {
    toolchain_path("llvm-19/usr/lib/llvm-19/lib")
}

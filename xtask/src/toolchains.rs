//! The compilers and runtimes that the system's packages cannot provide, kept in the target directory.
//!
//! | Folder | Holds |
//! |---|---|
//! | `clang-23/` | A conda-forge environment |
//! | `cuda/` | Another, with NVIDIA's assembler, linker and headers; `cuda/toolkit` is what clang takes as `--cuda-path` |
//! | `rocr/` | Another, for the headers of a newer HSA runtime than Debian's |
//! | `llvm-19/` | Debian's OpenMP packages for LLVM 19, unpacked, because they conflict with LLVM 22's |
//! | `valgrind/` | A conda-forge environment, because Debian's valgrind gives up on clang's debug information |
//! | `cargo-fuzz/` | From `cargo install` |
//! | `python-checkers/`, `numpy/` | What `python.rs` takes from PyPI |

use std::env;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::gpu::Vendor;
use crate::packages;
use crate::process::CommandExt;
use crate::workspace::Workspace;

/// Names the folder, for xtask and for the suites.
pub const VARIABLE: &str = "OFFLOAD_TOOLCHAINS";

const CUDA_PACKAGES: &[&str] = &[
    "cuda-version=12.6",
    "cuda-nvcc-tools",
    "cuda-nvvm-tools",
    "cuda-nvvm-impl",
    "cuda-cudart-dev_linux-64",
    "cuda-crt-dev_linux-64",
];

/// Each folder that clang expects in a CUDA toolkit, and where conda-forge puts it.
const TOOLKIT_LINKS: [(&str, &str); 4] = [
    ("bin", "../bin"),
    ("nvvm", "../nvvm"),
    ("include", "../targets/x86_64-linux/include"),
    ("lib", "../targets/x86_64-linux/lib"),
];

pub struct Toolchains {
    root: PathBuf,
}

impl Toolchains {
    pub fn locate(workspace: &Workspace) -> Result<Self> {
        let root = match env::var_os(VARIABLE).filter(|folder| !folder.is_empty()) {
            Some(folder) => path::absolute(folder)?,
            None => workspace.output_dir("toolchains")?,
        };
        fs::create_dir_all(&root).with_context(|| format!("cannot create {}", root.display()))?;
        Ok(Self { root })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn cuda_toolkit(&self) -> PathBuf {
        self.root.join("cuda/toolkit")
    }

    /// The root of the unpacked packages.
    pub fn llvm_19(&self) -> PathBuf {
        self.root.join("llvm-19")
    }

    /// LLVM 19's libomp, libomptarget and device runtime.
    pub fn llvm_19_lib(&self) -> PathBuf {
        self.llvm_19().join("usr/lib/llvm-19/lib")
    }

    /// Installs what builds kernels and OpenMP programs for these vendors' GPUs.
    pub fn install_for_gpus(&self, vendors: &[Vendor]) -> Result<()> {
        packages::require(&[packages::OPENMP, packages::CLANG_19, &[packages::LLD_22]].concat())?;
        self.install_llvm_19().context("cannot unpack LLVM 19's OpenMP packages")?;
        if vendors.contains(&Vendor::Nvidia) {
            self.install_cuda().context("cannot install the CUDA toolkit")?;
        }
        Ok(())
    }

    pub fn install_clang_23(&self) -> Result<()> {
        let environment = self.root.join("clang-23");
        if works(&environment.join("bin/clang-23")) {
            return Ok(());
        }
        create_environment(&environment, &["clang-23=23.1", "llvm-openmp=23.1"])
            .context("cannot install clang 23")
    }

    /// Gives the folder that holds `hsa/`.
    pub fn install_rocr_headers(&self) -> Result<PathBuf> {
        let environment = self.root.join("rocr");
        if !environment.join("include/hsa/hsa_ext_amd.h").exists() {
            create_environment(&environment, &["--no-deps", "rocr-runtime=6.3.3"])
                .context("cannot install ROCr's headers")?;
        }
        Ok(environment.join("include"))
    }

    /// Gives the program.
    pub fn install_valgrind(&self) -> Result<PathBuf> {
        let (environment, program) = (self.root.join("valgrind"), self.root.join("valgrind/bin/valgrind"));
        if !works(&program) {
            create_environment(&environment, &["valgrind=3.27"]).context("cannot install valgrind")?;
        }
        if Command::new(&program).args(["--quiet", "true"]).run().is_err() {
            packages::require(&[packages::LIBC_SYMBOLS])?;
        }
        Ok(program)
    }

    /// Gives the program.
    pub fn install_cargo_fuzz(&self, workspace: &Workspace) -> Result<PathBuf> {
        let (folder, program) = (self.root.join("cargo-fuzz"), self.root.join("cargo-fuzz/bin/cargo-fuzz"));
        if !works(&program) {
            let mut cargo = workspace.cargo("install");
            cargo.args(["--locked", "--debug", "cargo-fuzz@0.13.2", "--root"]).arg(folder).run()?;
        }
        Ok(program)
    }

    fn install_cuda(&self) -> Result<()> {
        let toolkit = self.cuda_toolkit();
        if works(&toolkit.join("bin/ptxas")) {
            return Ok(());
        }
        create_environment(&self.root.join("cuda"), CUDA_PACKAGES)?;
        create_whole(&toolkit, |folder| {
            TOOLKIT_LINKS.iter().try_for_each(|(name, target)| Ok(symlink(target, folder.join(name))?))
        })
    }

    fn install_llvm_19(&self) -> Result<()> {
        if self.llvm_19_lib().join("libomptarget.so").exists() {
            return Ok(());
        }
        let downloads = tempfile::tempdir_in(&self.root)?;
        let archives = packages::download(&["libomp-19-dev", "libomp5-19"], downloads.path())?;
        create_whole(&self.llvm_19(), |folder| {
            let unpack = |archive| Command::new("dpkg-deb").arg("--extract").arg(archive).arg(folder).run();
            archives.iter().try_for_each(unpack)
        })
    }
}

/// Makes `folder` anew, so that an interrupted job leaves none rather than half of one.
pub fn create_whole(folder: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let partial = folder.with_added_extension("partial");
    for old in [folder, &partial].into_iter().filter(|old| old.exists()) {
        fs::remove_dir_all(old).with_context(|| format!("cannot remove {}", old.display()))?;
    }
    fs::create_dir_all(&partial).with_context(|| format!("cannot create {}", partial.display()))?;
    fill(&partial)?;
    fs::rename(&partial, folder).with_context(|| format!("cannot create {}", folder.display()))
}

fn works(program: &Path) -> bool {
    Command::new(program).arg("--version").read().is_ok()
}

fn create_environment(folder: &Path, packages: &[&str]) -> Result<()> {
    eprintln!("Installing from conda-forge with micromamba, in {}: {}", folder.display(), packages.join(" "));
    Command::new("micromamba")
        .args(["create", "--quiet", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix"])
        .arg(folder)
        .args(packages)
        .run()
}

//! Runs programs on one libomptarget.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process::CommandExt;

pub struct Runtime {
    lib: PathBuf,
    variables: Vec<(&'static str, OsString)>,
}

impl Runtime {
    /// Takes libomptarget from `lib`, and libomp and any driver from the `others`.
    pub fn new(lib: &Path, others: &[&Path]) -> Result<Self> {
        let lib = lib.canonicalize().with_context(|| format!("cannot find {}", lib.display()))?;
        let variables = vec![("LD_LIBRARY_PATH", env::join_paths([&*lib].iter().chain(others))?)];
        Ok(Self { lib, variables }.with("OMP_TARGET_OFFLOAD", "mandatory"))
    }

    pub fn with(mut self, variable: &'static str, value: impl ToString) -> Self {
        self.variables.push((variable, value.to_string().into()));
        self
    }

    /// The loader falls back on the system's copy without a word, and we would compare LLVM with itself.
    pub fn check(&self, program: &Path) -> Result<()> {
        let loaded = self.command("ldd".as_ref()).arg(program).read()?;
        ensure!(
            loaded.contains(&format!("=> {}/libomptarget.so", self.lib.display())),
            "the benchmark does not load libomptarget from {}:\n{loaded}",
            self.lib.display()
        );
        Ok(())
    }

    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.envs(self.variables.iter().cloned());
        command
    }
}

//! One LLVM release beside our runtime: builds a program once, and runs it on either.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use offload_openmp_tests::{Builder, Case, Compiler, Program, Runtime, llvm_19_libraries, llvm_22};

use crate::driver::{Driver, Record};

#[derive(Clone, Copy)]
pub enum Side {
    Llvm,
    Ours,
}

pub struct Oracle {
    pub driver: &'static dyn Driver,
    compiler: Compiler,
    builder: Builder,
    llvm: Runtime,
    ours: Runtime,
}

/// A case whose program is built.
pub struct Subject<'a> {
    oracle: &'a Oracle,
    case: &'a Case,
    command_line: Vec<OsString>,
}

impl Oracle {
    /// An error means that something is not installed.
    pub fn find(driver: &'static dyn Driver, compiler: Compiler, cache: &Path) -> Result<Self> {
        let variable = driver.folder_variable();
        let double = std::env::var_os(variable).with_context(|| format!("{variable} is not set"))?;
        let double = PathBuf::from(double).canonicalize().context(variable)?;
        let folder = if compiler == Compiler::Clang19 { llvm_19_libraries() } else { llvm_22()?.join("lib") };
        fs::metadata(folder.join("libomptarget.so"))
            .with_context(|| format!("{} has no libomptarget", folder.display()))?;

        let llvm = Runtime::in_folder(&folder)?.with_libraries([double.clone()])?;
        let ours = Runtime::installed()?.with_libraries([double])?;
        let builder = Builder::new(cache.to_owned(), &llvm, driver.target());
        builder.toolchain(compiler)?;
        Ok(Self { driver, compiler, builder, llvm, ours })
    }

    pub fn prepare<'a>(&'a self, program: &Program, case: &'a Case) -> Result<Subject<'a>> {
        let mut command_line = Vec::new();
        for unit in program.units(self.compiler) {
            let binary = self.builder.build(&unit)?;
            self.llvm.ensure_serves(&binary)?;
            self.ours.ensure_serves(&binary)?;
            command_line.push(binary.into());
        }
        command_line.insert(1, case.name.clone().into());
        Ok(Subject { oracle: self, case, command_line })
    }
}

impl Subject<'_> {
    pub fn record(&self, side: Side, snapshot_bytes: usize, more: &[(&str, &str)]) -> Result<Record> {
        let Oracle { driver, llvm, ours, .. } = self.oracle;
        let (runtime, whose) = match side {
            Side::Llvm => (llvm, "on LLVM's runtime"),
            Side::Ours => (ours, "on our runtime"),
        };
        let log = tempfile::NamedTempFile::new()?;
        let mut env = self.case.env.clone();
        env.extend(driver.settings(log.path(), snapshot_bytes));
        env.extend(more.iter().map(|&(name, value)| (name.into(), value.into())));
        self.case.expectation.check(&runtime.run(&self.command_line, &env)?).context(whose)?;
        driver.read(&fs::read_to_string(log)?).context(whose)
    }
}

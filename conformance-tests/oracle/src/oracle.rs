//! One compiler's programs, on LLVM's runtime and on ours.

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
    for_llvm: Vec<OsString>,
    for_ours: Vec<OsString>,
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
        // No runtime of LLVM 23 is packaged, so what clang 23 builds is held against what clang 22 does.
        let reference = if self.compiler == Compiler::Clang23 { Compiler::Clang22 } else { self.compiler };
        let command_line = |compiler, runtime: &Runtime| {
            let mut command_line = Vec::new();
            for unit in program.units(compiler) {
                let binary = self.builder.build(&unit)?;
                runtime.ensure_serves(&binary)?;
                command_line.push(binary.into());
            }
            command_line.insert(1, case.name.clone().into());
            anyhow::Ok(command_line)
        };
        let (for_llvm, for_ours) =
            (command_line(reference, &self.llvm)?, command_line(self.compiler, &self.ours)?);
        Ok(Subject { oracle: self, case, for_llvm, for_ours })
    }
}

impl Subject<'_> {
    pub fn record(&self, side: Side, snapshot_bytes: usize, more: &[(&str, &str)]) -> Result<Record> {
        let Oracle { driver, llvm, ours, .. } = self.oracle;
        let (runtime, command_line, whose) = match side {
            Side::Llvm => (llvm, &self.for_llvm, "on LLVM's runtime"),
            Side::Ours => (ours, &self.for_ours, "on our runtime"),
        };
        let log = tempfile::NamedTempFile::new()?;
        let mut env = self.case.env.clone();
        env.extend(driver.settings(log.path(), snapshot_bytes));
        let allowances = if matches!(side, Side::Llvm) { driver.allowances() } else { &[] };
        env.extend(more.iter().chain(allowances).map(|&(name, value)| (name.into(), value.into())));
        self.case.expectation.check(&runtime.run(command_line, &env)?).context(whose)?;
        Record::read(&fs::read_to_string(log)?).context(whose)
    }
}

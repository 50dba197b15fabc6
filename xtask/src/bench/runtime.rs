//! Times the benchmark program on one libomptarget.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::comparison::Timing;
use crate::process::CommandExt;

const STARTS: usize = 20;

pub struct Runtime<'a> {
    program: &'a Path,
    library_path: OsString,
}

impl<'a> Runtime<'a> {
    /// Takes libomptarget from `lib`, and libomp from `llvm_lib`.
    pub fn new(program: &'a Path, lib: &Path, llvm_lib: &Path) -> Result<Self> {
        let lib = lib.canonicalize()?;
        let runtime = Self { program, library_path: env::join_paths([&lib, &llvm_lib.canonicalize()?])? };

        // The loader falls back on the system's copy without a word, and we would compare LLVM with itself.
        let loaded = runtime.command("ldd".as_ref()).arg(program).read()?;
        ensure!(
            loaded.contains(&format!("=> {}/libomptarget.so", lib.display())),
            "the benchmark does not load libomptarget from {}:\n{loaded}",
            lib.display()
        );
        Ok(runtime)
    }

    pub fn measure(&self) -> Result<Vec<Timing>> {
        let rows = self.command(self.program).read()?;
        let parse = |row| Timing::parse(row).with_context(|| format!("cannot read the row {row:?}"));
        rows.lines().map(parse).chain([self.start_to_exit()]).collect()
    }

    fn start_to_exit(&self) -> Result<Timing> {
        let mut nanoseconds = f64::INFINITY;
        for _ in 0..STARTS {
            let start = Instant::now();
            self.command(self.program).arg("--start-only").run()?;
            nanoseconds = nanoseconds.min(start.elapsed().as_secs_f64() * 1e9);
        }
        Ok(Timing { name: "start_to_exit".to_owned(), nanoseconds })
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env("LD_LIBRARY_PATH", &self.library_path).env("OMP_TARGET_OFFLOAD", "mandatory");
        command
    }
}

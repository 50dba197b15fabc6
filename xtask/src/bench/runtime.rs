//! Times the benchmark program on one libomptarget.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::Benchmark;
use super::comparison::Timing;
use crate::process::CommandExt;

const STARTS: usize = 20;

pub struct Runtime<'a> {
    benchmark: &'a Benchmark,
    library_path: OsString,
}

impl<'a> Runtime<'a> {
    /// Takes libomptarget from `lib`, and the other libraries from the benchmark's folders.
    pub fn new(benchmark: &'a Benchmark, lib: &Path) -> Result<Self> {
        let lib = lib.canonicalize()?;
        let folders = [&lib, &benchmark.llvm_lib].into_iter().chain(&benchmark.driver);
        let runtime = Self { benchmark, library_path: env::join_paths(folders)? };

        // The loader falls back on the system's copy without a word, and we would compare LLVM with itself.
        let loaded = runtime.command("ldd".as_ref()).arg(&benchmark.program).read()?;
        ensure!(
            loaded.contains(&format!("=> {}/libomptarget.so", lib.display())),
            "the benchmark does not load libomptarget from {}:\n{loaded}",
            lib.display()
        );
        Ok(runtime)
    }

    pub fn measure(&self) -> Result<Vec<Timing>> {
        let rows = self.command(&self.benchmark.program).read()?;
        let parse = |row| Timing::parse(row).with_context(|| format!("cannot read the row {row:?}"));
        let start_up = self.benchmark.times_start_up.then(|| self.start_to_exit());
        rows.lines().map(parse).chain(start_up).collect()
    }

    fn start_to_exit(&self) -> Result<Timing> {
        let mut nanoseconds = f64::INFINITY;
        for _ in 0..STARTS {
            let start = Instant::now();
            self.command(&self.benchmark.program).arg("--start-only").run()?;
            nanoseconds = nanoseconds.min(start.elapsed().as_secs_f64() * 1e9);
        }
        Ok(Timing { name: "start_to_exit".to_owned(), nanoseconds })
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env("LD_LIBRARY_PATH", &self.library_path).env("OMP_TARGET_OFFLOAD", "mandatory");
        command.envs(self.benchmark.variables.iter().copied());
        command
    }
}

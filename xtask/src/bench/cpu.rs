//! Times the rows and programs of benchmarks/cpu on LLVM's runtime, on ours, and with no offload.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::comparison::{Comparison, Timing};
use super::runtime::Runtime;
use super::{Options, PASSES};
use crate::clang::{self, CLANG};
use crate::process::CommandExt;
use crate::workspace::Workspace;

const TABLES: [(&str, &[&str]); 4] = [
    ("Constructs", &["rows/constructs.c", "programs/start_to_exit.c"]),
    ("Data", &["rows/structs.c", "rows/memory.c"]),
    ("Kernels that call libomp", &["rows/teams.c"]),
    ("Whole programs", &["programs/conjugate_gradient.c", "programs/stencil.c", "programs/particles.c"]),
];

/// With many `nowait` regions at once, libomp fails an assertion in about every other run of the peer and of the floor.
const ATTEMPTS: usize = 24;

/// One of a file's rows, or a whole program.
struct Subject {
    name: String,
    offloading: PathBuf,
    floor: PathBuf,
    is_whole: bool,
}

struct Bench<'a> {
    sources: PathBuf,
    output: PathBuf,
    llvm: Runtime,
    ours: Runtime,
    libomp_alone: Runtime,
    options: &'a Options,
}

pub fn run(workspace: &Workspace, prefix: &Path, options: &Options) -> Result<()> {
    let llvm_library = clang::find_library("libomptarget.so")?;
    let llvm_lib = llvm_library.parent().context("LLVM's libomptarget is in no folder")?;
    // As many as our runtime asks for. With libomp's usual eight, the floor of a `nowait` row would lie above us.
    let helpers = std::thread::available_parallelism()?.get().clamp(2, 8);
    let bench = Bench {
        sources: workspace.root().join("benchmarks/cpu"),
        output: workspace.output_dir("benchmarks")?,
        llvm: Runtime::new(llvm_lib, &[])?,
        ours: Runtime::new(&prefix.join("lib"), &[llvm_lib])?,
        libomp_alone: Runtime::new(llvm_lib, &[])?
            .with("LIBOMP_NUM_HIDDEN_HELPER_THREADS", helpers)
            // Or libomp loads Archer, which our runtime leaves out.
            .with("OMP_TOOL", "disabled"),
        options,
    };
    Command::new(CLANG)
        .args(["-O2", "-Wall", "-Werror", "-o"])
        .args([bench.output.join("whole"), bench.sources.join("whole.c")])
        .run()?;

    let (mut tables, mut peaks) = (Vec::new(), String::new());
    for (title, files) in TABLES {
        let mut table = Comparison::against("LLVM 22");
        for file in files {
            for subject in bench.build(file)? {
                if let Some([llvm, ours, floor]) = bench.compare(&subject, &mut table)? {
                    peaks += &format!("{:32}{llvm:14.1}{ours:14.1}{floor:23.1}\n", subject.name);
                }
            }
        }
        if !table.is_empty() {
            println!("{title}\n{table}");
            tables.push(table);
        }
    }
    ensure!(!tables.is_empty(), "no row or program has such a name; benchmarks/README.md lists them");
    if !peaks.is_empty() {
        println!("Peak memory\n{:32}{:>14}{:>14}{:>23}\n{peaks}", "", "LLVM 22, MB", "ours, MB", "floor, MB");
    }
    options.judge(&tables)
}

impl Bench<'_> {
    /// Builds a file, if any of its subjects is wanted, and returns those.
    fn build(&self, file: &str) -> Result<Vec<Subject>> {
        let (source, is_whole) = (self.sources.join(file), file.starts_with("programs/"));
        let stem = source.file_stem().unwrap_or_default().to_string_lossy();
        let text = fs::read_to_string(&source)?;
        let mut names = if is_whole { vec![&*stem] } else { row_names(&text) };
        names.retain(|name| self.options.only.as_ref().is_none_or(|part| name.contains(part)));

        let (offloading, floor) = (self.output.join(&*stem), self.output.join(format!("{stem}_floor")));
        if !names.is_empty() {
            clang::openmp_build(&source, &offloading)?.arg("-lm").run()?;
            clang::host_openmp_build(&source, &floor).args(["-DFLOOR", "-lm"]).run()?;
            self.llvm.check(&offloading)?;
            self.ours.check(&offloading)?;
        }
        let subject = |name: &str| Subject {
            name: name.into(),
            offloading: offloading.clone(),
            floor: floor.clone(),
            is_whole,
        };
        Ok(names.into_iter().map(subject).collect())
    }

    /// Adds a row to the table. Of a whole program, it returns the three peaks of memory, in megabytes.
    fn compare(&self, subject: &Subject, table: &mut Comparison) -> Result<Option<[f64; 3]>> {
        let Subject { name, offloading, floor, .. } = subject;
        let mut peaks = [0.0_f64; 3];
        for _ in 0..PASSES {
            let mut turn = |index: usize, runtime, program, how| {
                let measure =
                    || self.measure(subject, runtime, program).with_context(|| format!("{name}, {how}"));
                // libomp's own assertions fail now and then in a peer's run. A failure of ours always counts.
                let (nanoseconds, peak) = if index == 1 { measure() } else { persist(measure) }?;
                peaks[index] = peaks[index].max(peak);
                anyhow::Ok(Timing { name: name.clone(), nanoseconds })
            };
            let llvm = turn(0, &self.llvm, offloading, "on LLVM")?;
            table.record(vec![llvm], vec![turn(1, &self.ours, offloading, "on our runtime")?])?;
            match turn(2, &self.libomp_alone, floor, "with no offload") {
                Ok(timing) => table.record_floor(&timing),
                Err(error) => eprintln!("{error:#}; this pass has no floor"),
            }
        }
        Ok(subject.is_whole.then_some(peaks))
    }

    fn measure(&self, subject: &Subject, runtime: &Runtime, program: &Path) -> Result<(f64, f64)> {
        if !subject.is_whole {
            let row = runtime.command(program).arg(&subject.name).read()?;
            return Ok((Timing::parse(row.trim_end())?.nanoseconds, 0.0));
        }
        let figures = runtime.command(&self.output.join("whole")).arg(program).read()?;
        let (nanoseconds, kibibytes) = figures.trim_end().split_once(' ').context("a figure is missing")?;
        Ok((nanoseconds.parse()?, kibibytes.parse::<f64>()? * 1024.0 / 1e6))
    }
}

fn persist<T>(attempt: impl Fn() -> Result<T>) -> Result<T> {
    (1..ATTEMPTS).fold(attempt(), |outcome, _| {
        outcome.or_else(|error| {
            eprintln!("{error:#}; trying again");
            attempt()
        })
    })
}

fn row_names(source: &str) -> Vec<&str> {
    source.lines().filter_map(|line| Some(line.strip_prefix("ROW(")?.split_once(')')?.0)).collect()
}

//! Runs one OpenMP binary on LLVM 22's runtime and on ours, and prints how many times as fast ours is.

mod comparison;
mod runtime;

use anyhow::{Context, Result, ensure};

use self::comparison::Comparison;
use self::runtime::Runtime;
use crate::process::CommandExt;
use crate::workspace::Workspace;
use crate::{clang, install, packages};

/// The runtimes take turns, so that a busy spell on the machine does not fall on one of them alone.
const PASSES: usize = 3;

pub fn run(workspace: &Workspace, at_least: Option<f64>) -> Result<()> {
    packages::require(packages::OPENMP)?;
    let our_lib = install::into_target_dir(workspace)?.join("lib");
    let llvm_library = clang::find_library("libomptarget.so")?;
    let llvm_lib = llvm_library.parent().context("LLVM's libomptarget is in no folder")?;

    let program = workspace.output_dir("benchmarks")?.join("overheads");
    clang::openmp_build(&workspace.root().join("benchmarks/overheads.c"), &program)?.run()?;
    let llvm = Runtime::new(&program, llvm_lib, llvm_lib)?;
    let ours = Runtime::new(&program, &our_lib, llvm_lib)?;

    let mut comparison = Comparison::default();
    for pass in 1..=PASSES {
        eprintln!("Measuring, pass {pass} of {PASSES}");
        comparison.record(llvm.measure().context("on LLVM")?, ours.measure().context("on our runtime")?)?;
    }
    print!("{comparison}");

    if let Some(ratio) = at_least {
        let short = comparison.short_of(ratio);
        ensure!(short.is_empty(), "less than {ratio} times as fast as LLVM: {}", short.join(", "));
    }
    Ok(())
}

pub fn parse_ratio(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&ratio: &f64| ratio > 0.0).ok_or("a ratio is a number above 0")
}

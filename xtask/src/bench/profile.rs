//! What `offload profile` costs the example solver, whose kernels take about 100 µs.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::clang;
use crate::process::CommandExt;
use crate::workspace::Workspace;

const STEPS: u32 = 2000;
/// The machine drifts by more than the profiler costs, so each run is compared with the unprofiled one of its own pass.
const PASSES: usize = 45;

pub fn run(workspace: &Workspace, prefix: &Path) -> Result<()> {
    let folder = workspace.output_dir("benchmarks")?;
    let (solver, trace) = (folder.join("solver"), folder.join("solver.json"));
    clang::openmp_build(&workspace.root().join("examples/solver.c"), &solver)?.arg("-g").run()?;
    let ways: [(&str, &[&Path]); 3] = [
        ("offload run", &["run".as_ref()]),
        ("offload profile", &["profile".as_ref()]),
        ("offload profile --output", &["profile".as_ref(), "--output".as_ref(), &trace]),
    ];

    let time = |arguments: &[&Path]| {
        let mut command = Command::new(prefix.join("bin/offload"));
        command.args(arguments).arg("--").arg(&solver).arg(STEPS.to_string());
        // The profile, on standard error, is of interest only after a failure.
        let output =
            command.env("OMP_TARGET_OFFLOAD", "mandatory").output().context("cannot start offload")?;
        ensure!(output.status.success(), "the solver failed: {}", String::from_utf8_lossy(&output.stderr));
        seconds(&String::from_utf8_lossy(&output.stdout))
    };
    let mut passes = [[0.0; 3]; PASSES];
    for (pass, times) in passes.iter_mut().enumerate() {
        for way in (pass..pass + ways.len()).map(|turn| turn % ways.len()) {
            times[way] = time(ways[way].1)?;
        }
    }

    println!("{:<26}{:>12}{:>8}", "", "µs a step", "cost");
    for (way, (name, _)) in ways.iter().enumerate() {
        let step = median(passes.map(|times| times[way])) * 1e6 / f64::from(STEPS);
        let cost = (median(passes.map(|times| times[way] / times[0])) - 1.0) * 100.0;
        println!("{name:<26}{step:>12.1}{cost:>7.1}%");
    }
    Ok(())
}

fn median(mut values: [f64; PASSES]) -> f64 {
    values.sort_by(f64::total_cmp);
    values[PASSES / 2]
}

/// The solver times itself, from its first mapping to its last: `2000 steps in 0.2 s: ...`
fn seconds(said: &str) -> Result<f64> {
    said.split(' ').nth(3).and_then(|word| word.parse().ok()).with_context(|| format!("cannot read {said:?}"))
}

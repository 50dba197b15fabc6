//! What `offload profile` costs the example solver, whose kernels take about 100 µs.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::clang;
use crate::process::CommandExt;
use crate::workspace::Workspace;

const STEPS: u32 = 4000;
/// The ways take turns, and each keeps its best time.
const PASSES: usize = 15;

pub fn run(workspace: &Workspace, prefix: &Path) -> Result<()> {
    let folder = workspace.output_dir("benchmarks")?;
    let (solver, trace) = (folder.join("solver"), folder.join("solver.json"));
    clang::openmp_build(&workspace.root().join("examples/solver.c"), &solver)?.arg("-g").run()?;
    let ways: [(&str, &[&Path]); 3] = [
        ("offload run", &["run".as_ref()]),
        ("offload profile", &["profile".as_ref()]),
        ("offload profile --output", &["profile".as_ref(), "--output".as_ref(), &trace]),
    ];

    let mut best = [f64::INFINITY; 3];
    for _ in 0..PASSES {
        for ((_, arguments), best) in ways.iter().zip(&mut best) {
            let mut command = Command::new(prefix.join("bin/offload"));
            command.args(*arguments).arg("--").arg(&solver).arg(STEPS.to_string());
            // The profile, on standard error, is of interest only after a failure.
            let output =
                command.env("OMP_TARGET_OFFLOAD", "mandatory").output().context("cannot start offload")?;
            ensure!(
                output.status.success(),
                "the solver failed: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            *best = best.min(seconds(&String::from_utf8_lossy(&output.stdout))?);
        }
    }
    println!("{:<26}{:>12}{:>8}", "", "µs a step", "cost");
    for ((name, _), seconds) in ways.iter().zip(best) {
        let (step, cost) = (seconds * 1e6 / f64::from(STEPS), (seconds / best[0] - 1.0) * 100.0);
        println!("{name:<26}{step:>12.1}{cost:>7.1}%");
    }
    Ok(())
}

/// The solver times itself, from its first mapping to its last: `2000 steps in 0.2 s: ...`
fn seconds(said: &str) -> Result<f64> {
    said.split(' ').nth(3).and_then(|word| word.parse().ok()).with_context(|| format!("cannot read {said:?}"))
}

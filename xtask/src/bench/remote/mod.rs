//! Times remote devices over each transport, beside a C program that uses that transport bare.

mod table;

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use offload_remote_tests::{Sshd, mpi};

use self::table::{Samples, Table};
use super::comparison::Timing;
use crate::process::CommandExt;
use crate::workspace::Workspace;
use crate::{clang, packages};

/// The two programs take turns, so that a busy spell on the machine does not fall on one of them alone.
const PASSES: usize = 7;
const START_ONLY: &str = "BENCHMARK_START_ONLY";

pub fn run(workspace: &Workspace, prefix: &Path) -> Result<()> {
    packages::require_transports()?;
    let (sources, output) = (workspace.root().join("benchmarks/remote"), workspace.output_dir("benchmarks")?);
    let regions = output.join("regions");
    clang::openmp_build(&sources.join("regions.c"), &regions)?.run()?;
    let ours = |options: &[&str]| {
        let mut offload = Command::new(prefix.join("bin/offload"));
        offload.arg("run").args(options).arg("--").arg(&regions);
        // With no GPU on offer, device 0 is the peer's CPU.
        offload.env("OFFLOAD_BACKENDS", "remote").env("OMP_TARGET_OFFLOAD", "mandatory");
        offload
    };
    let bare = |compiler: &str, transport: &str| {
        let program = output.join(format!("bare_{transport}"));
        let mut compiler = Command::new(compiler);
        compiler.current_dir(&sources).args(["-O2", "-Wall", "-Werror", "bare.c", &format!("{transport}.c")]);
        compiler.arg("-o").arg(&program).run().map(|()| program)
    };
    let mut table = Table::default();

    let mut local = Command::new(bare("cc", "local")?);
    table.add("local", compare("local", &mut local, ours(&[]).env("OFFLOAD_REMOTE", "local"))?);

    let server = bare("cc", "ssh")?;
    let sshd = Sshd::start(prefix, &[("OFFLOAD_BACKENDS", "host".as_ref())])?;
    let mut ssh = Command::new(&server);
    let quoted = format!("exec '{}'", server.display().to_string().replace('\'', r"'\''"));
    ssh.arg(sshd.ssh()).args(["-T", "-e", "none", "127.0.0.1", &quoted]);
    table.add("ssh", compare("ssh", &mut ssh, ours(&[]).envs(sshd.environment()))?);

    let settings = mpi::environment(&output)?;
    let mut mpirun = Command::new("mpirun");
    mpirun.args(["-n", "2"]).arg(bare("mpicc", "mpi")?).envs(settings.clone());
    let mut over_mpi = ours(&["--mpi", "1"]);
    table.add("mpi", compare("mpi", &mut mpirun, over_mpi.env_remove("OFFLOAD_REMOTE").envs(settings))?);

    print!("{table}");
    Ok(())
}

fn compare(transport: &str, bare: &mut Command, ours: &mut Command) -> Result<[Samples; 2]> {
    eprintln!("Measuring {transport}, in {PASSES} passes");
    let mut samples = [Samples::default(), Samples::default()];
    for _ in 0..PASSES {
        samples[0].extend(measure(bare).with_context(|| format!("over bare {transport}"))?);
        samples[1].extend(measure(ours).with_context(|| format!("on a device over {transport}"))?);
    }
    Ok(samples)
}

fn measure(command: &mut Command) -> Result<Vec<Timing>> {
    let start = Instant::now();
    command.env(START_ONLY, "1").run()?;
    let start_up =
        Timing { name: "start_to_exit".to_owned(), nanoseconds: start.elapsed().as_secs_f64() * 1e9 };

    let rows = command.env_remove(START_ONLY).read()?;
    rows.lines().map(Timing::parse).chain([Ok(start_up)]).collect()
}

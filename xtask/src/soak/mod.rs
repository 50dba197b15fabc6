//! Runs the programs of `conformance-tests/soak` for a long time, and fails if what they hold grows.

mod subject;
mod trend;

use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use self::subject::Subject;
use self::trend::Trend;
use crate::clang::{self, CLANG};
use crate::packages;
use crate::process::CommandExt;
use crate::steps::Steps;
use crate::workspace::Workspace;

/// Each program starts a round this often at most.
const PACE: Duration = Duration::from_millis(250);
/// The rounds that fill caches and touch code, before the clock starts.
const WARM_UP: usize = 200;

pub fn run(workspace: &Workspace, prefix: &Path, length: Duration) -> Result<()> {
    packages::require(packages::OPENMP)?;
    let output = workspace.output_dir("soak")?;
    build(&workspace.root().join("conformance-tests"), prefix, &output)?;
    let program = |name: &str, arguments: &[&str], cpu_devices| {
        let mut command = Command::new(output.join(name));
        command.args(arguments).current_dir(&output).env("LD_LIBRARY_PATH", prefix.join("lib"));
        command.env("OFFLOAD_BACKENDS", "host,remote").env("OFFLOAD_HOST_DEVICES", cpu_devices);
        // A busy machine must not pass for a silent peer, and libomp must not spin between rounds.
        command.env("OFFLOAD_REMOTE", "local,local").env("OFFLOAD_REMOTE_TIMEOUT", "20000");
        // The heap counts what is in this cache as in use.
        command.env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0");
        command.env("KMP_BLOCKTIME", "0").env("OMP_TARGET_OFFLOAD", "mandatory");
        command
    };
    let programs = [
        ("peers", program("peers", &["rounds", "kernels.so"], "1")),
        ("regions", program("regions", &["rounds", "./first.so", "./second.so"], "3")),
        ("nowait", program("regions", &["rounds_with_nowait", "./first.so", "./second.so"], "3")),
    ];
    eprintln!("Soaking for {} s", length.as_secs());
    let mut steps = Steps::default();
    thread::scope(|scope| {
        let soaks = programs.map(|(name, command)| {
            let log = output.join(name).with_extension("log");
            let soak = move || soak(command, &log, length).with_context(|| format!("see {}", log.display()));
            (name, scope.spawn(soak))
        });
        for (name, soak) in soaks {
            let outcome = soak.join().expect("a soak does not panic");
            steps.run(name, || outcome.and_then(|samples| judge(&samples)));
        }
    });
    steps.finish()
}

fn build(tests: &Path, prefix: &Path, output: &Path) -> Result<()> {
    let compile = |source: &str, name: &str| {
        let mut clang = Command::new(CLANG);
        clang.args(["-O2", "-Wall", "-Werror"]).arg(tests.join(source)).arg("-o").arg(output.join(name));
        clang
    };
    let for_openmp = |source: &str, name: &str| clang::openmp_build(&tests.join(source), &output.join(name));
    let cases = tests.join("drivers/common/programs");
    let mut peers = compile("soak/peers.c", "peers");
    peers.arg("-I").arg(&cases).arg("-I").arg(prefix.join("include"));
    peers.arg("-L").arg(prefix.join("lib")).arg("-loffload").run()?;
    compile("remote/programs/kernels.c", "kernels.so").args(["-shared", "-fPIC"]).run()?;
    for_openmp("soak/regions.c", "regions")?.arg("-I").arg(&cases).run()?;
    ["first.so", "second.so"]
        .into_iter()
        .try_for_each(|name| for_openmp("openmp/libraries/total.c", name)?.args(["-shared", "-fPIC"]).run())
}

fn soak(mut command: Command, log: &Path, length: Duration) -> Result<Vec<trend::Sample>> {
    let mut subject = Subject::start(command.stderr(File::create(log)?))?;
    (0..WARM_UP).try_for_each(|_| subject.round().map(drop)).context("while warming up")?;
    let (mut samples, start) = (Vec::new(), Instant::now());
    while start.elapsed() < length {
        let next = Instant::now() + PACE;
        samples.push(subject.round().with_context(|| format!("in round {}", samples.len()))?);
        thread::sleep(next.saturating_duration_since(Instant::now()));
    }
    subject.finish().map(|()| samples)
}

fn judge(samples: &[trend::Sample]) -> Result<()> {
    let trend = Trend::of(samples).context("too few rounds to tell; give it more seconds")?;
    print!("  {} rounds\n{trend}", samples.len());
    ensure!(trend.rising().is_empty(), "not flat: {}", trend.rising().join(", "));
    Ok(())
}

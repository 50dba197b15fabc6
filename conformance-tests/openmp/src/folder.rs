//! A built suite in a folder that can be moved to a machine with a GPU, and with no compiler or source.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Conclusion, Trial};
use serde::{Deserialize, Serialize};

use crate::needs::Machine;
use crate::run::{Plan, failure};
use crate::{Runtime, Suite, llvm_19_libraries};

const INDEX: &str = "cases.json";
const PROBE: &str = "probe";
const LIBRARIES: &str = "lib";
const LIBOMP: &str = "libomp.so.5";

/// Its paths are relative to the folder.
#[derive(Deserialize, Serialize)]
struct Index {
    /// The files that must load libomptarget.
    offloading: BTreeSet<PathBuf>,
    /// See [`Target::setups`](crate::Target::setups).
    setups: Vec<BTreeMap<String, String>>,
    tests: Vec<(String, Plan)>,
}

/// Builds every program, and puts it in `folder` in place of an earlier build.
pub fn pack(suite: &Suite, folder: &Path) -> Result<()> {
    let (probe, mut tests) = (suite.probe()?, suite.plans()?);
    if folder.join(INDEX).exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder.join(LIBRARIES)).with_context(|| folder.display().to_string())?;
    fs::copy(llvm_19_libraries().join(LIBOMP), folder.join(LIBRARIES).join(LIBOMP))?;
    fs::copy(probe, folder.join(PROBE))?;

    let (mut copied, mut offloading) = (BTreeSet::new(), BTreeSet::new());
    for (_, plan) in &mut tests {
        let Plan::Run(run) = plan else { continue };
        for file in &mut run.files {
            let relative = file.strip_prefix(suite.cache())?.to_owned();
            if copied.insert(relative.clone()) {
                let copy = folder.join(&relative);
                fs::create_dir_all(copy.parent().context("a program has no folder")?)?;
                fs::copy(&file, copy)?;
                offloading.extend(suite.offloads(file).then(|| relative.clone()));
            }
            *file = relative;
        }
    }
    Ok(fs::write(
        folder.join(INDEX),
        serde_json::to_vec_pretty(&Index { offloading, setups: suite.target().setups(), tests })?,
    )?)
}

/// Runs what [`pack`] left in `folder`.
pub fn run_packed(folder: &Path, arguments: &Arguments) -> Result<Conclusion> {
    let not_built = || format!("{} is not a folder from `openmp-suite build`", folder.display());
    let index: Index = serde_json::from_slice(&fs::read(folder.join(INDEX)).with_context(not_built)?)
        .with_context(not_built)?;
    let folder = folder.canonicalize()?;
    let runtime =
        Arc::new(Runtime::installed()?.with_libraries([folder.join(LIBRARIES)])?.with_users_driver()?);

    let machines: Arc<[Machine]> = if arguments.list {
        [Machine::CPU].into()
    } else {
        index.offloading.iter().try_for_each(|file| runtime.ensure_serves(&folder.join(file)))?;
        probe_setups(&runtime, &folder.join(PROBE), index.setups)?.into()
    };
    let trials = index.tests.into_iter().map(|(name, mut plan)| {
        if let Plan::Run(run) = &mut plan {
            run.files.iter_mut().for_each(|file| *file = folder.join(&file));
        }
        let (runtime, machines) = (Arc::clone(&runtime), Arc::clone(&machines));
        Trial::ignorable_test(name, move || plan.carry_out(&runtime, &machines).map_err(failure))
    });
    Ok(libtest_mimic::run(arguments, trials.collect()))
}

/// The user's own setup, which is the first, must work. Another may leave no device that takes the images.
fn probe_setups(
    runtime: &Runtime,
    program: &Path,
    setups: Vec<BTreeMap<String, String>>,
) -> Result<Vec<Machine>> {
    let mut machines = Vec::new();
    for setup in setups {
        match probe(runtime, program, setup.clone()) {
            Ok(machine) => machines.push(machine),
            Err(error) if machines.is_empty() => return Err(error),
            Err(error) => println!("No case runs with {setup:?}: {error:#}"),
        }
    }
    Ok(machines)
}

fn probe(runtime: &Runtime, program: &Path, setup: BTreeMap<String, String>) -> Result<Machine> {
    let output = runtime.run([program], &setup)?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{} ended with {}:\n{stderr}", program.display(), output.status);
    let mut machine: Machine = toml::from_slice(&output.stdout)?;
    ensure!(machine.devices > 0, "no device takes these programs; `offload devices` says why\n{stderr}");
    machine.only_records_kernels = env::var_os("OFFLOAD_TEST_KERNELS").is_some_and(|how| how == "recorded");
    machine.setup = setup;
    println!("{machine:?}");
    Ok(machine)
}

//! Both runtimes must launch the same kernels, which must find the same things.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::Scenario;
use crate::compare::{Difference, differences};
use crate::facts;
use crate::intended::FUNCTION_ADDRESSES_STAY;
use crate::launch::Launch;
use crate::oracle::Side;

/// Reaches every block that these programs take from one of our slabs.
pub const SNAPSHOT_BYTES: usize = 8192;
const MOST_SHOWN: usize = 20;

pub struct Comparison {
    pub llvm: Vec<Launch>,
    pub ours: Vec<Launch>,
    pub differences: Vec<Difference>,
}

impl Comparison {
    pub(super) fn of(scenario: &Scenario) -> Result<Self> {
        let subject = scenario.subject()?;
        let llvm = subject.record(Side::Llvm, SNAPSHOT_BYTES, &[])?.launches;
        let ours = subject.record(Side::Ours, SNAPSHOT_BYTES, &[])?.launches;
        Ok(Self { differences: differences(scenario.oracle.driver, &llvm, &ours), llvm, ours })
    }
}

pub(super) fn check(scenario: &Scenario) -> Result<()> {
    let comparison = scenario.comparison()?;
    ensure!(!comparison.llvm.is_empty(), "the case launches nothing");
    let faults = comparison.differences.iter().filter(|it| !scenario.intends(it));
    let faults: Vec<String> = faults.map(ToString::to_string).collect();
    let shown = faults[..faults.len().min(MOST_SHOWN)].join("\n");
    ensure!(faults.is_empty(), "{} differences, which begin:\n{shown}", faults.len());
    Ok(())
}

/// Only launches with no difference count towards `least`, but for one in a variable that no kernel reads.
pub(super) fn cover(scenarios: &[Arc<Scenario>], least: usize, modes: &[&str]) -> Result<()> {
    let (mut by_mode, mut equal) = (BTreeMap::<_, usize>::new(), 0);
    for scenario in scenarios {
        let Comparison { llvm, differences, .. } = scenario.comparison()?;
        let read = |it: &&Difference| !(FUNCTION_ADDRESSES_STAY.covers)("", it);
        let differences: Vec<_> = differences.iter().filter(read).collect();
        let differing = differences
            .chunk_by(|a, b| (a.device, &a.kernel, a.occurrence) == (b.device, &b.kernel, b.occurrence));
        equal += llvm.len().saturating_sub(differing.count());
        llvm.iter().for_each(|launch| *by_mode.entry(facts::mode(launch)).or_default() += 1);
    }
    println!("{equal} of {} launches are equal; by mode: {by_mode:?}", by_mode.values().sum::<usize>());
    ensure!(equal >= least, "only {equal} launches are equal, of the {least} that must be");
    for mode in modes {
        ensure!(by_mode.contains_key(mode), "no launch was in {mode} mode");
    }
    Ok(())
}

//! Once a program is under way, no region may take more driver calls than it does on LLVM.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::Scenario;
use crate::oracle::{Side, Subject};

const WARM_ROUNDS: isize = 5;
const ROUNDS: isize = 20;

/// The calls of `ROUNDS` rounds, by name. Start-up and exit cancel out between a long run and a short one.
fn steady_calls(subject: &Subject, side: Side) -> Result<BTreeMap<String, isize>> {
    let mut calls = BTreeMap::new();
    for (rounds, sign) in [(WARM_ROUNDS + ROUNDS, 1), (WARM_ROUNDS, -1)] {
        for name in subject.record(side, 0, &[("ROUNDS", &rounds.to_string())])?.calls {
            *calls.entry(name).or_default() += sign;
        }
    }
    calls.retain(|_, count| *count != 0);
    Ok(calls)
}

pub(super) fn check(scenario: &Scenario) -> Result<()> {
    let subject = scenario.subject()?;
    let (llvm, ours) = (steady_calls(&subject, Side::Llvm)?, steady_calls(&subject, Side::Ours)?);
    let [llvm_total, our_total] = [&llvm, &ours].map(|calls| calls.values().sum::<isize>());
    let counts =
        format!("in {ROUNDS} rounds\nLLVM makes {llvm_total}: {llvm:?}\nwe make {our_total}: {ours:?}");
    ensure!((ROUNDS..=llvm_total).contains(&our_total), "too many calls, or none, {counts}");

    let is_present = scenario.program.cases[scenario.case].name.starts_with("present_data");
    if let Some(least) = scenario.oracle.driver.launch_and_wait().filter(|_| is_present) {
        let least = least.map(|name| (name.to_owned(), ROUNDS));
        ensure!(ours == least.into(), "not one launch and one wait for each region {counts}");
    }
    Ok(())
}

//! Where two runs of one program differ.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use crate::driver::Driver;
use crate::facts::{self, Facts};
use crate::launch::Launch;

/// The fact whose value is `ABSENT` for a launch that only the other runtime made.
const LAUNCH: &str = "launch";
const ABSENT: &str = "absent";

#[derive(Debug)]
pub struct Difference {
    pub kernel: String,
    pub device: u32,
    /// Counts this kernel's launches on this device, from 0.
    pub occurrence: usize,
    pub fact: String,
    pub llvm: String,
    pub ours: String,
}

pub fn differences(driver: &dyn Driver, llvm: &[Launch], ours: &[Launch]) -> Vec<Difference> {
    let (llvm, ours) = (by_identity(driver, llvm), by_identity(driver, ours));
    let mut differences = Vec::new();
    for identity @ &(device, ref kernel, occurrence) in keys(&llvm, &ours) {
        let mut add = |fact: &str, llvm: Option<&str>, ours: Option<&str>| {
            if llvm != ours {
                let [llvm, ours] = [llvm, ours].map(|value| value.unwrap_or(ABSENT).to_owned());
                differences.push(Difference {
                    kernel: kernel.clone(),
                    device,
                    occurrence,
                    fact: fact.into(),
                    llvm,
                    ours,
                });
            }
        };
        match (llvm.get(identity), ours.get(identity)) {
            (Some(llvm), Some(ours)) => {
                for fact in keys(llvm, ours) {
                    add(fact, llvm.get(fact).map(String::as_str), ours.get(fact).map(String::as_str));
                }
            }
            (llvm, ours) => add(LAUNCH, llvm.and(Some("made")), ours.and(Some("made"))),
        }
    }
    differences
}

fn keys<'a, K: Ord, V>(left: &'a BTreeMap<K, V>, right: &'a BTreeMap<K, V>) -> BTreeSet<&'a K> {
    left.keys().chain(right.keys()).collect()
}

/// Launches pair up by device, kernel and occurrence, so that a missing one does not shift the rest.
fn by_identity(driver: &dyn Driver, launches: &[Launch]) -> BTreeMap<(u32, String, usize), Facts> {
    let (mut occurrences, mut latest) = (HashMap::new(), HashMap::new());
    let identify = |launch: &Launch| {
        let (mut facts, name) = (facts::of(launch), launch.unique_name());
        driver.restate(launch, &mut facts);
        facts.extend(latest.insert(launch.device, name.clone()).map(|earlier| ("follows".into(), earlier)));
        let occurrence =
            occurrences.entry((launch.device, name.clone())).and_modify(|n| *n += 1).or_insert(0);
        ((launch.device, name, *occurrence), facts)
    };
    launches.iter().map(identify).collect()
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernel, device, occurrence, fact, llvm, ours } = self;
        write!(
            formatter,
            "{kernel} #{occurrence} on device {device}: {fact}: LLVM has {llvm}; we have {ours}"
        )
    }
}

//! The comparison can fail: each kind of damage to a real log is noticed, and no intended entry excuses it.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;
use offload_openmp_tests::Target;

use super::launches::SNAPSHOT_BYTES;
use super::{Scenario, trial};
use crate::compare::differences;
use crate::launch::{Launch, words};
use crate::oracle::Side;

const CASE: &str = "clang-19::launches/data::everything_at_once";

type Damage = fn(&mut Launch) -> Option<()>;

/// What is done to the case's last launch, after the fact that must then differ.
const DAMAGE: &[(&str, &str, Damage)] = &[
    ("grid", "grid", |launch| add_one(&mut launch.grid[0])),
    ("block", "block", |launch| add_one(&mut launch.block[0])),
    ("shared_memory", "shared memory", |launch| add_one(&mut launch.shared)),
    ("device", "launch", |launch| add_one(&mut launch.device)),
    ("reduction_counter", "launch environment", |launch| flip(launch, argument(launch, 0)?)),
    ("reduction_buffer", "launch environment", |launch| flip(launch, argument(launch, 0)? + 15)),
    ("lost_argument", "argument", |launch| launch.arguments.pop().map(drop)),
    ("mapped_data", "argument", |launch| flip(launch, pair(launch)? + 8)),
    ("attached_data", "argument", |launch| flip(launch, word_at(launch, pair(launch)? + 16)? + 24)),
    ("global", "global counter", |launch| flip(launch, global(launch, "counter")?)),
    ("linked_data", "global linked", |launch| {
        flip(launch, word_at(launch, global(launch, "linked_decl_tgt_ref_ptr")?)? + 8)
    }),
    ("device_number", "device number", |launch| flip(launch, device_environment(launch)? + 8)),
    ("call_table", "indirect-call table", |launch| {
        flip(launch, word_at(launch, device_environment(launch)? + 24)? + 8)
    }),
];

const HSA_DAMAGE: &[(&str, &str, Damage)] = &[
    ("work_items", "work-items", |launch| add_one(&mut launch.packet.as_mut()?.items[0])),
    ("fence", "release fence", |launch| add_one(&mut launch.packet.as_mut()?.release)),
    ("private_segment", "private segment", |launch| {
        add_one(&mut launch.packet.as_mut()?.private_segment_size)
    }),
    ("hidden_argument", "hidden_block_count_x", |launch| {
        let packet = launch.packet.as_mut()?;
        let offset = packet.parameters.iter().find(|it| it.kind == "hidden_block_count_x")?.offset;
        packet.kernarg.0[offset] ^= 1;
        Some(())
    }),
    ("kernarg_padding", "kernarg bytes", |launch| {
        *launch.packet.as_mut()?.kernarg.0.last_mut()? ^= 1;
        Some(())
    }),
    ("heap_address", "heap", |launch| flip(launch, global(launch, "__omp_rtl_device_memory_pool")? + 7)),
    ("heap_size", "heap", |launch| flip(launch, global(launch, "__omp_rtl_device_memory_pool")? + 9)),
];

fn add_one(number: &mut u32) -> Option<()> {
    *number = number.checked_add(1)?;
    Some(())
}

fn argument(launch: &Launch, index: usize) -> Option<u64> {
    words(&launch.arguments.get(index)?.0).next()
}

fn pair(launch: &Launch) -> Option<u64> {
    argument(launch, launch.arguments.len() - 1)
}

fn global(launch: &Launch, name: &str) -> Option<u64> {
    Some(launch.globals.iter().find(|global| global.name == name)?.address)
}

fn device_environment(launch: &Launch) -> Option<u64> {
    global(launch, "__omp_rtl_device_environment")
}

fn word_at(launch: &Launch, address: u64) -> Option<u64> {
    words(launch.read(address, 8)?).next()
}

fn flip(launch: &mut Launch, address: u64) -> Option<()> {
    let mut memories = launch.memory.iter_mut().chain(&mut launch.globals);
    *memories.find_map(|memory| memory.bytes.0.get_mut(address.checked_sub(memory.address)? as usize))? ^= 1;
    Some(())
}

fn ensure_noticed(scenario: &Scenario, ours: &[Launch], fact: &str) -> Result<()> {
    let found = differences(scenario.oracle.driver, &scenario.comparison()?.llvm, ours);
    let noticed = found.iter().any(|it| it.fact.starts_with(fact) && !scenario.intends(it));
    ensure!(noticed, "no fault was found in `{fact}`; the differences are {found:#?}");
    Ok(())
}

pub(super) fn trials(scenarios: &[Arc<Scenario>]) -> Vec<Trial> {
    let scenario = scenarios.iter().find(|it| it.name().ends_with(CASE)).expect("the case is in `programs/`");
    let target = scenario.oracle.driver.target();
    let vendors = if matches!(target, Target::Amdgpu { .. }) { HSA_DAMAGE } else { &[] };
    let damaged = DAMAGE.iter().chain(vendors).map(|&(name, fact, damage)| {
        let scenario = Arc::clone(scenario);
        trial(format!("{target}::notices::{name}"), move || {
            let mut ours = scenario.comparison()?.ours.clone();
            ours.last_mut().and_then(damage).context("the launch lacks what was to be damaged")?;
            ensure_noticed(&scenario, &ours, fact)
        })
    });
    let scenario = Arc::clone(scenario);
    let misled = trial(format!("{target}::notices::a_runtime_with_other_settings"), move || {
        let ours = scenario.subject()?.record(Side::Ours, SNAPSHOT_BYTES, &[("OMP_NUM_TEAMS", "2")])?;
        ensure_noticed(&scenario, &ours.launches, "grid")
    });
    damaged.chain([misled]).collect()
}

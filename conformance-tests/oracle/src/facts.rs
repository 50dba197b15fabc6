//! A launch as named facts, read the way LLVM 19's GPU runtime reads them.

use std::collections::BTreeMap;

use crate::launch::{Launch, words};

pub type Facts = BTreeMap<String, String>;

const DEVICE_ENVIRONMENT: &str = "__omp_rtl_device_environment";
const NO_LAUNCH_ENVIRONMENT: u64 = u64::MAX;

/// The little-endian number at `offset`, or all ones if the bytes end first.
fn field(bytes: &[u8], offset: usize, size: usize) -> u64 {
    let bytes = bytes.get(offset..offset + size);
    bytes.map_or(u64::MAX, |bytes| bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
}

fn kernel_environment(launch: &Launch) -> Option<&[u8]> {
    launch.global(&format!("{}_kernel_environment", launch.kernel))
}

pub fn mode(launch: &Launch) -> &'static str {
    match kernel_environment(launch).map(|environment| field(environment, 2, 1)) {
        Some(1) => "generic",
        Some(2) => "SPMD",
        Some(3) => "generic-SPMD",
        Some(_) => "unknown",
        None if launch.is_region() => "bare",
        None if launch.kernel.starts_with("_Z") => "CUDA source",
        None => "constructors or destructors",
    }
}

pub fn of(launch: &Launch) -> Facts {
    let mut facts = Facts::from([
        ("grid".into(), format!("{:?}", launch.grid)),
        ("block".into(), format!("{:?}", launch.block)),
        ("shared memory".into(), launch.shared.to_string()),
        ("cooperative".into(), launch.cooperative.to_string()),
    ]);
    for (index, argument) in launch.arguments.iter().enumerate() {
        if index == 0 && launch.is_region() {
            facts.insert("launch environment".into(), launch_environment(launch, field(&argument.0, 0, 8)));
        } else {
            facts.insert(format!("argument {index}"), launch.describe(&argument.0));
        }
    }
    for global in &launch.globals {
        if global.name == DEVICE_ENVIRONMENT {
            add_device_environment(launch, &global.bytes.0, &mut facts);
        } else {
            facts.insert(format!("global {}", global.name), launch.describe(&global.bytes.0));
        }
    }
    facts
}

fn launch_environment(launch: &Launch, address: u64) -> String {
    let Some(environment) = launch.read(address, 16) else {
        return if address == NO_LAUNCH_ENVIRONMENT { "none".into() } else { format!("{address:#x}") };
    };
    let buffer = field(environment, 8, 8);
    let needed = kernel_environment(launch).map_or(0, |kernel| field(kernel, 20, 4) * field(kernel, 24, 4));
    let mut others = launch.arguments.iter().flat_map(|argument| words(&argument.0));
    let has_room = launch.allocation(buffer).is_some_and(|it| buffer + needed <= it.address + it.size)
        && !others.any(|other| (buffer..buffer + needed).contains(&other));
    let buffer = if has_room { format!("room for {needed} bytes") } else { format!("buffer {buffer:#x}") };
    format!("counters {} and {}, {buffer}", field(environment, 0, 4), field(environment, 4, 4))
}

fn add_device_environment(launch: &Launch, bytes: &[u8], facts: &mut Facts) {
    let numbers = [
        ("debug kind", 0, 4),
        ("device count", 4, 4),
        ("device number", 8, 4),
        ("dynamic memory size", 12, 4),
        ("clock frequency", 16, 8),
        ("hardware parallelism", 40, 8),
    ];
    facts.extend(numbers.map(|(name, offset, size)| (name.into(), field(bytes, offset, size).to_string())));
    let (table, pairs) = (field(bytes, 24, 8), field(bytes, 32, 8));
    let table = match pairs {
        0 => format!("none, at {table:#x}"),
        _ => launch.describe_range(table, table.saturating_add(pairs.saturating_mul(16))),
    };
    facts.insert("indirect-call table".into(), table);
}

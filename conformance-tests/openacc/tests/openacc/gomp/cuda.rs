//! CUDA devices on the driver double, with GCC's own plugin as the oracle. The double runs no kernel.

use std::path::Path;

use common::harness::{Launch, Outcome, Run};

use super::{gpu_programs, on_plugin};
use crate::harness::{SUITE, run};

const STACK: u64 = 128 << 10;
const ARRAY: u64 = 256;

fn on_double(run: Run) -> Run {
    run.env("OFFLOAD_BACKENDS", "host,cuda")
        .env("NO_KERNEL_RUNS", 1)
        .with("DEVICES", 2)
        .with("SNAPSHOT", 128 << 10)
}

#[track_caller]
fn passed(run: Run) -> Outcome {
    let outcome = run.finish();
    assert_eq!(outcome.says(&["passed"]).status, 0, "{outcome}");
    outcome
}

/// It calls the driver from a stream's callback, which the driver's rules forbid.
fn on_gccs_plugin(program: &Path) -> Run {
    on_double(run(program)).with("BREACHES", "print")
}

fn word(bytes: &[u8]) -> u64 {
    u64::from_le_bytes(bytes.try_into().unwrap())
}

fn argument(launch: &Launch, index: usize) -> u64 {
    u64::from_str_radix(&launch.arguments[index], 16).unwrap().swap_bytes()
}

fn end_of_allocation(launch: &Launch, address: u64) -> Option<u64> {
    let mut ranges = launch.memory.iter().map(|it| it.address..it.address + it.size as u64);
    ranges.find(|range| range.contains(&address)).map(|range| range.end)
}

/// Addresses differ, so each word of the first argument's table is compared by what it leads to.
fn assert_same_variables(ours: &Launch, gccs: &Launch) -> usize {
    let tables = [ours, gccs].map(|launch| argument(launch, 0));
    // GCC's plugin allocates exactly what libgomp asks for, where small variables may follow the table.
    let block_end = end_of_allocation(gccs, tables[1]).unwrap();
    let (mut table_end, mut offset, mut arrays) = (block_end, 0, 0);
    while tables[1] + offset + 8 <= table_end {
        let [our, gcc] = [(ours, tables[0]), (gccs, tables[1])]
            .map(|(launch, table)| word(launch.bytes_between(table + offset, table + offset + 8)));
        let global = |launch: &Launch, address| {
            launch.globals.iter().find(|it| it.address == address).map(|it| it.name.clone())
        };
        match end_of_allocation(gccs, gcc) {
            _ if global(gccs, gcc).is_some() => assert_eq!(global(ours, our), global(gccs, gcc)),
            Some(end) => {
                let size = if end == block_end || end - gcc < ARRAY { 4 } else { ARRAY };
                table_end = if end == block_end { table_end.min(gcc) } else { table_end };
                arrays += usize::from(size == ARRAY);
                assert_eq!(ours.bytes_between(our, our + size), gccs.bytes_between(gcc, gcc + size));
            }
            // What is left of a block that libgomp aligned, which nobody wrote.
            None if gcc == word(&[0xcd; 8]) => {}
            // A value narrower than its slot leaves the rest undefined.
            None => assert_eq!(our as u32, gcc as u32, "word {} of {}", offset / 8, ours.kernel),
        }
        offset += 8;
    }
    arrays
}

fn assert_same_launches(ours: &Outcome, gccs: &Outcome) {
    let shapes = |outcome: &Outcome| -> Vec<_> {
        let shape =
            |it: &Launch| (it.device, it.kernel.clone(), it.grid, it.block, it.shared, it.arguments.len());
        outcome.log.launches.iter().map(shape).collect()
    };
    assert_eq!(shapes(ours), shapes(gccs));
    let mut arrays = 0;
    for (ours, gccs) in ours.log.launches.iter().zip(&gccs.log.launches) {
        arrays += assert_same_variables(ours, gccs);
        assert_eq!(ours.global("scale"), gccs.global("scale"));
        if gccs.arguments.len() == 3 {
            for name in ["__nvptx_clocktick", "__gomp_device_num"] {
                assert_eq!(ours.global(name), gccs.global(name), "{name}");
            }
            assert_eq!([argument(ours, 2), argument(gccs, 2)], [STACK; 2]);
            let stacks = argument(ours, 1);
            let needed = STACK * u64::from(ours.grid[0] * ours.block[1]);
            assert!(stacks + needed <= end_of_allocation(ours, stacks).unwrap());
        }
    }
    assert!(arrays >= 3, "the kernels' arrays were not compared");
}

#[test]
fn launches_are_those_of_gccs_plugin() {
    let [openacc, openmp] = gpu_programs();
    for (program, dimensions) in [(&openacc, "::"), (&openacc, "7:3:"), (&openmp, "::")] {
        let [ours, gccs] = [on_double(on_plugin(program)), on_gccs_plugin(program)]
            .map(|run| passed(run.env("GOMP_OPENACC_DIM", dimensions)));
        assert_same_launches(&ours, &gccs);
        // liboffload's own streams, events and context last as long as the process.
        let leaks = ours.log.leaks.as_deref().unwrap();
        assert!(leaks.iter().all(|it| ["stream", "event", "context"].contains(&&*it.kind)), "{leaks:?}");
    }
}

#[test]
fn a_remote_gpu_gets_the_same_launches() {
    let path = format!("{}:{}", SUITE.source("gomp/mock").display(), std::env::var("PATH").unwrap());
    for program in gpu_programs() {
        let remote = on_double(on_plugin(&program)).env("PATH", &path).env("OFFLOAD_BACKENDS", "remote");
        let ours = passed(remote.env("OFFLOAD_REMOTE", "ssh://localhost"));
        assert_same_launches(&ours, &passed(on_gccs_plugin(&program)));
    }
}

#[test]
fn a_fault_names_the_kernel() {
    // The OpenACC one is queued.
    for (program, kernel) in gpu_programs().iter().zip(["main$_omp_fn$4", "main$_omp_fn$1"]) {
        let outcome = on_double(on_plugin(program)).with("FAULT", kernel).finish();
        assert_eq!(outcome.says(&[kernel, "CUDA_ERROR_ILLEGAL_ADDRESS"]).status, 1, "{outcome}");
    }
}

#[test]
fn a_gang_that_is_too_large_is_refused() {
    let [openacc, _] = gpu_programs();
    let outcome = on_double(on_plugin(&openacc)).env("GOMP_OPENACC_DIM", ":64:").finish();
    assert_eq!(outcome.says(&["main$_omp_fn$2", "num_workers(64)", "limit of 1024"]).status, 1, "{outcome}");
}

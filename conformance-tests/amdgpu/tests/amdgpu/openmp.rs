//! What libomptarget asks of the runtime.

use offload_amdgpu_tests::{Launch, Outcome, Run, SUITE, UNTIL_WAITED_FOR, names, number, openmp_case};

const XNACK: &str = "gfx90a:sramecc+:xnack+";

pub fn regions(name: &str) -> Run {
    openmp_case("openmp/regions.c", "gfx90a", name)
}

fn resources(name: &str) -> Run {
    openmp_case("openmp/resources.c", "gfx90a", name)
}

/// libomptarget leaves its memory to the end of the process, so leaks are not checked.
#[track_caller]
pub fn succeed(run: Run) -> Outcome {
    let outcome = run.finish();
    assert!(outcome.status == 0 && !outcome.log.launches.is_empty(), "{outcome}");
    outcome
}

fn last_launch(run: Run) -> Launch {
    succeed(run).log.launches.pop().unwrap()
}

/// Whether the region of `map_array` used the host's array in place.
fn is_zero_copy(run: Run) -> bool {
    let outcome = succeed(run);
    let array: u64 = outcome.stdout.trim().strip_prefix("the array is at ").unwrap().parse().unwrap();
    let has_host_address = outcome.log.launches[1].arguments.iter().any(|bytes| number(bytes) == array);
    let calls = names(&outcome.calls_between("before", "after"));
    for name in ["hsa_amd_memory_pool_allocate", "hsa_amd_memory_async_copy"] {
        assert_eq!(calls.contains(&name), !has_host_address, "{name}: {calls:?}");
    }
    has_host_address
}

#[test]
fn a_program_for_the_cpu_never_loads_the_runtime() {
    let on_cpu = SUITE
        .run(SUITE.openmp_for_cpu("openmp/regions.c"))
        .arg("scale")
        .env("OMP_TARGET_OFFLOAD", "mandatory");
    for (run, loads) in [(on_cpu, false), (regions("scale"), true)] {
        let outcome = run.env("LD_DEBUG", "files").finish();
        assert_eq!((outcome.status, outcome.stderr.contains("libhsa")), (0, loads));
    }
}

#[test]
fn a_region_with_present_data_is_one_packet() {
    let outcome = succeed(regions("present_data"));
    let calls = outcome.calls_between("before", "after");
    let packets = calls.iter().filter(|call| call.name == "hsa_queue_add_write_index_relaxed");
    assert_eq!(packets.map(|call| call.args["value"].as_u64()).collect::<Vec<_>>(), [Some(1)]);
    assert!(calls.iter().all(|call| call.n == 0), "only signals and indices: {:?}", names(&calls));
}

#[test]
fn only_the_used_device_starts_and_its_constructors_and_destructors_run() {
    let log = succeed(regions("scale").env("OMP_DEFAULT_DEVICE", 1).with("SNAPSHOT", 64)).log;
    let kernels: Vec<_> = log.launches.iter().map(|launch| (launch.device, launch.kernel.as_str())).collect();
    assert!(
        matches!(kernels[..], [(1, "amdgcn.device.init"), (1, _), (1, "amdgcn.device.fini")]),
        "{kernels:?}"
    );
    assert_eq!(log.launches[0].global("__omp_rtl_device_environment")[4..12], [2, 0, 0, 0, 1, 0, 0, 0]);
    assert_eq!(log.calls_of("hsa_executable_freeze").len(), 1);
}

#[test]
fn malloc_gets_a_pool_of_the_heaps_size() {
    for (run, size) in [
        (resources("allocate"), 512 << 20),
        (resources("allocate").env("LIBOMPTARGET_HEAP_SIZE", 1 << 20), 1 << 20),
    ] {
        let launch = last_launch(run.with("SNAPSHOT", 16));
        let (words, _) = launch.global("__omp_rtl_device_memory_pool").as_chunks();
        let [start, length] = [words[0], words[1]].map(u64::from_le_bytes);
        assert_eq!(length, size);
        assert!(launch.memory.iter().any(|block| block.address == start && block.size as u64 >= size));
    }
}

#[test]
fn only_the_usual_heap_shrinks_to_fit() {
    const OUT_OF_RESOURCES: u32 = 0x1008;
    let run = resources("allocate").with("SNAPSHOT", 16).with("DEVICES", 1);
    let roomy = succeed(run.clone());
    assert_eq!(roomy.stderr, "");
    let allocations = roomy.log.calls_of("hsa_amd_memory_pool_allocate");
    let heap =
        allocations.iter().position(|call| call.args["size"] == 512 << 20).expect("there is a heap") + 1;
    // The library tries each size twice.
    let refusals =
        [heap, heap + 1].map(|nth| format!("hsa_amd_memory_pool_allocate:{nth}={OUT_OF_RESOURCES}"));
    let (busy, small) = (run.clone().with("FAIL", refusals.join(",")), run.with("MEMORY", 500_000_000));
    for (run, mebibytes) in [(busy, 256_u64), (small.clone(), 128)] {
        let outcome = succeed(run);
        outcome.says(&["warning", &format!("{mebibytes} MiB"), "LIBOMPTARGET_HEAP_SIZE"]);
        let pool = outcome.log.launches.last().unwrap().global("__omp_rtl_device_memory_pool");
        assert_eq!(pool[8..16], (mebibytes << 20).to_le_bytes());
    }
    let outcome = small.env("LIBOMPTARGET_HEAP_SIZE", 512 << 20).finish();
    assert_eq!(outcome.says(&["error", "LIBOMPTARGET_HEAP_SIZE"]).status, 1);
}

#[test]
fn a_dynamic_stack_has_the_size_from_the_environment() {
    assert_eq!(last_launch(resources("recurse")).private_segment_size, 16 << 10);
    assert_eq!(
        last_launch(resources("recurse").env("LIBOMPTARGET_STACK_SIZE", 40000)).private_segment_size,
        40000
    );
}

#[test]
fn only_an_apu_with_xnack_uses_the_hosts_memory_unasked() {
    let run = |apu, isa| resources("map_array").with("APU", apu).with("ISA", isa);
    assert!(is_zero_copy(run(1, XNACK)));
    assert!(!is_zero_copy(run(0, XNACK)));
    assert!(!is_zero_copy(run(1, "gfx90a:sramecc+:xnack-")));
}

#[test]
fn an_apu_is_known_by_its_chip_where_the_runtime_is_too_old_to_say() {
    const MEMORY_PROPERTIES: u32 = 0xa114;
    const INVALID_ARGUMENT: u32 = 0x1001;
    for apu in [false, true] {
        let run = resources("map_array").with("APU", u8::from(apu)).with("ISA", XNACK).with("DEVICES", 1);
        let calls = succeed(run.clone()).log.calls;
        let questions = calls.iter().filter(|call| call.args["attribute"] == MEMORY_PROPERTIES);
        let first = questions.map(|call| call.n).next().expect("the runtime is asked");
        assert_eq!(is_zero_copy(run.with("FAIL", format!("{first}={INVALID_ARGUMENT}"))), apu);
    }
}

#[test]
fn unified_shared_memory_warns_without_xnack() {
    let run = openmp_case("openmp/unified.c", "gfx90a", "map_array");
    for apu in [0, 1] {
        let run = run.clone().with("APU", apu).with("ISA", XNACK);
        assert!(is_zero_copy(run.clone()));
        assert_eq!(succeed(run).stderr, "");
    }
    succeed(run).says(&["warning", "unified_shared_memory", "HSA_XNACK=1"]);
}

#[test]
fn a_fault_names_the_kernel_and_its_source_line() {
    for trouble in ["FAULT", "QUEUE_ERROR"] {
        for (name, kernel) in [("scale", "_scale_l"), ("nowait", "_nowait_l")] {
            let outcome = regions(name).with(trouble, kernel).with("DELAY", UNTIL_WAITED_FOR).finish();
            let (_, place) = outcome
                .stdout
                .lines()
                .find_map(|line| line.split_once(" is at "))
                .expect("the program says where");
            assert!(outcome.stderr.contains(kernel) && outcome.stderr.contains(place), "{outcome}");
            assert!(outcome.status == 1 && !outcome.stdout.contains("done"), "{outcome}");
        }
    }
}

#[test]
fn a_wrong_architecture_names_both_and_the_flag() {
    let outcome = regions("round_trip").with("ISA", "gfx1100").finish();
    assert_ne!(outcome.says(&["gfx90a", "--offload-arch=gfx1100"]).status, 0);
}

#[test]
fn a_child_of_fork_is_told_why_it_has_no_gpu() {
    let outcome = succeed(regions("fork"));
    assert!(outcome.stderr.contains("fork") && !outcome.breached(), "{outcome}");
}

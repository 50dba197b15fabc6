use offload_amdgpu_tests::{
    AFTER_EARLIER_WORK, Log, PARTLY_REGISTERED, Run, UNTIL_WAITED_FOR, case, kernels,
};

fn transfers(name: &str) -> Run {
    case("api/transfers.c", name).with("DELAY", UNTIL_WAITED_FOR)
}

fn memory(name: &str) -> Run {
    case("api/memory.c", name).arg(kernels()).with("DELAY", UNTIL_WAITED_FOR)
}

fn routes(log: &Log) -> Vec<(&str, &str)> {
    log.copies.iter().map(|copy| (copy.from.kind.as_str(), copy.to.kind.as_str())).collect()
}

#[test]
fn cached_memory_is_given_back_when_the_device_is_full() {
    transfers("cache_gives_way").with("MEMORY", 64 << 20).succeed();
}

#[test]
fn cached_memory_is_given_back_when_an_image_does_not_fit() {
    transfers("cache_gives_way_to_image").arg(kernels()).with("MEMORY", 64 << 20).succeed();
}

#[test]
fn every_device_is_granted_host_and_managed_memory() {
    assert_eq!(memory("grants").succeed().log.launches.len(), 2);
}

#[test]
fn a_peer_copy_is_direct_with_access_and_staged_without() {
    for (access, direct) in [(1, 3), (0, 0)] {
        let log = transfers("peers").with("PEER_ACCESS", access).succeed().log;
        assert_eq!(routes(&log).into_iter().filter(|route| *route == ("device", "device")).count(), direct);
    }
    let log = memory("global_to_peer").succeed().log;
    assert_eq!(routes(&log)[..2], [("global", "pinned"), ("pinned", "device")]);
}

#[test]
fn pageable_memory_is_staged_through_less_than_its_size() {
    let log = memory("pageable").succeed().log;
    let sizes = log
        .calls_of("hsa_amd_memory_pool_allocate")
        .into_iter()
        .map(|call| call.args["size"].as_u64().unwrap());
    let staging: u64 = sizes.skip(1).sum();
    assert!((1..20 << 20).contains(&staging), "{staging}");
}

#[test]
fn locked_memory_is_locked_once_and_copied_in_place() {
    let log = memory("locked").succeed().log;
    assert_eq!(routes(&log), [("registered", "device"), ("device", "registered")]);
    assert_eq!(log.calls_of("hsa_amd_memory_lock").len(), 1);
}

#[test]
fn a_copy_from_pageable_memory_sees_what_earlier_work_wrote() {
    for name in AFTER_EARLIER_WORK {
        transfers(name).succeed();
    }
}

#[test]
fn a_buffer_may_be_partly_registered() {
    for name in PARTLY_REGISTERED {
        transfers(name).succeed();
    }
}

#[test]
fn a_fill_takes_any_pattern_at_any_address() {
    for apu in [0, 1] {
        memory("odd_fills").with("APU", apu).succeed();
    }
}

#[test]
fn the_optional_calls_are_used_where_they_exist() {
    for (hidden, calls) in [("", 1), ("optional", 0)] {
        let rows = memory("rows").with("HIDE", hidden).succeed();
        assert_eq!(rows.log.calls_of("hsa_amd_memory_async_copy_rect").len(), calls);
        let prefetch = case("api/scenarios.c", "prefetch").with("APU", 1).with("HIDE", hidden).succeed();
        assert_eq!(prefetch.log.calls_of("hsa_amd_svm_prefetch_async").len(), calls);
    }
}

use offload_cuda_tests::{AFTER_EARLIER_WORK, PARTLY_REGISTERED, Run};

use crate::{UNTIL_WAITED_FOR, case, kernels, names};

fn transfers(name: &str) -> Run {
    case("api/transfers.c", name).with("DELAY", UNTIL_WAITED_FOR)
}

#[test]
fn streams_events_and_device_memory_are_pooled() {
    let outcome = transfers("pools").succeed();
    let (cold, warm) =
        (names(&outcome.calls_between("cold", "warm")), names(&outcome.calls_between("warm", "end")));
    for name in ["cuStreamCreate", "cuEventCreate", "cuMemAlloc_v2"] {
        assert!(cold.contains(&name) && !warm.contains(&name), "{name}: {cold:?}, then {warm:?}");
    }
}

#[test]
fn cached_memory_is_given_back_when_the_device_is_full() {
    transfers("cache_gives_way").with("MEMORY", 64 << 20).succeed();
}

#[test]
fn cached_memory_is_given_back_when_an_image_or_the_heap_does_not_fit() {
    for name in ["cache_gives_way_to_image", "cache_gives_way_to_heap"] {
        transfers(name).arg(kernels()).with("MEMORY", 64 << 20).succeed();
    }
}

#[test]
fn peer_access_is_enabled_once_and_only_where_there_is_any() {
    for access in [0, 1] {
        let log = transfers("peers").with("PEER_ACCESS", access).succeed().log;
        assert_eq!(log.calls.iter().filter(|call| call.name == "cuCtxEnablePeerAccess").count(), access);
        assert_eq!(log.calls_of("cuMemcpyPeerAsync").len(), 3);
    }
}

#[test]
fn peer_copies_work_when_access_is_already_on_or_used_up() {
    for code in [704, 711] {
        transfers("peers").with("FAIL", format!("cuCtxEnablePeerAccess:1={code}")).succeed();
    }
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

use std::time::{Duration, Instant};

use offload_process::sync::{Mutex, MutexGuard};
use offload_sys::ol_errc_t;

use crate::fake::Rig;

const MIB: usize = 1 << 20;

/// Running short trims every pool in the process, so tests that count cached memory take turns.
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock()
}

/// A copy in another test keeps released slabs mapped until it ends.
fn eventually(condition: impl Fn() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !condition() && Instant::now() < deadline {
        std::thread::yield_now();
    }
    condition()
}

#[test]
fn freed_blocks_are_used_again_without_the_back_end() {
    let _turn = alone();
    let rig = Rig::new(1024 * MIB);
    for size in [1, 4096, 64 * MIB] {
        rig.context.free(rig.allocate(size).unwrap()).unwrap();
        let before = rig.fake.allocations();
        (0..100).for_each(|_| rig.context.free(rig.allocate(size).unwrap()).unwrap());
        assert_eq!(rig.fake.allocations(), before);
    }
}

#[test]
fn many_small_blocks_share_few_slabs() {
    let rig = Rig::new(1024 * MIB);
    let mut blocks: Vec<_> = (0..100_000).map(|_| rig.allocate(24).unwrap()).collect();
    blocks.sort_unstable();
    assert!(blocks.windows(2).all(|pair| pair[1] - pair[0] >= 24));
    assert!(rig.fake.allocations() < 16, "{} slabs", rig.fake.allocations());
}

#[test]
fn the_cache_keeps_to_an_eighth_of_the_device() {
    let _turn = alone();
    let rig = Rig::new(800 * MIB);
    let blocks: Vec<_> = (0..10).map(|_| rig.allocate(40 * MIB).unwrap()).collect();
    blocks.into_iter().for_each(|block| rig.context.free(block).unwrap());
    assert!(eventually(|| rig.fake.held() == 80 * MIB), "{} bytes held", rig.fake.held());
}

#[test]
fn running_short_gives_the_cache_back_before_it_fails() {
    let _turn = alone();
    let rig = Rig::new(64 * MIB);
    rig.context.free(rig.allocate(8 * MIB).unwrap()).unwrap();
    assert_eq!(rig.fake.held(), 8 * MIB);
    assert!(eventually(|| rig.fake.held() > 8 * MIB || rig.allocate(60 * MIB).is_ok()));
    assert_eq!(rig.fake.held(), 60 * MIB);
    assert_eq!(rig.allocate(8 * MIB).unwrap_err().code(), ol_errc_t::OUT_OF_RESOURCES);
}

#[test]
fn dropping_a_context_releases_its_memory() {
    let rig = Rig::new(64 * MIB);
    rig.allocate(100).unwrap();
    drop(rig.context);
    assert!(eventually(|| rig.fake.held() == 0));
}

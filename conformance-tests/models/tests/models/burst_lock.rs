//! The lock of the present table and the allocator. Under a checker, two turns in a row earn its favour.

use offload_process::burst_lock::BurstLock;

use crate::checker::{step, together};

crate::models! {
    it_has_one_holder_as_the_favour_comes_and_goes: 3000,
}

fn it_has_one_holder_as_the_favour_comes_and_goes() {
    let count = BurstLock::new(0);
    let add = |turns: u32| {
        for _ in 0..turns {
            let mut count = count.lock();
            let seen = *count;
            step();
            *count = seen + 1;
        }
    };
    together(&[&|| add(6), &|| add(3), &|| add(1)]);
    assert_eq!(*count.lock(), 10);
}

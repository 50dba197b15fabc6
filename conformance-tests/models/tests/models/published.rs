//! The cell that each slot of a handle table is.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use offload_process::published::Published;

use crate::checker::{step, together};

crate::models! {
    a_value_outlives_its_readers_and_no_more: 1000,
    no_replacement_is_lost: 500,
}

/// A bit for each value that has been made and not dropped.
static ALIVE: AtomicU32 = AtomicU32::new(0);

struct Value(u32);

impl Value {
    fn numbered(number: u32) -> Option<Arc<Self>> {
        ALIVE.fetch_or(1 << number, Relaxed);
        Some(Arc::new(Self(number)))
    }
}

impl Drop for Value {
    fn drop(&mut self) {
        assert!(ALIVE.fetch_xor(1 << self.0, Relaxed) & 1 << self.0 != 0, "a value was dropped twice");
    }
}

/// The allocator gives a new value the address of the last, which a slow reader may have noted.
fn a_value_outlives_its_readers_and_no_more() {
    let cell = Published::empty();
    cell.replace(Value::numbered(0));
    let read = || {
        let mut latest = 0;
        for _ in 0..4 {
            let Some(value) = cell.read() else { continue };
            let number = value.0;
            step();
            assert!(value.0 == number && ALIVE.load(Relaxed) & 1 << number != 0, "a reader's value is gone");
            assert!(std::mem::replace(&mut latest, number) <= number, "an older value came back");
        }
    };
    let replace = || (1..4).for_each(|number| drop(cell.replace(Value::numbered(number))));
    together(&[&read, &read, &replace]);
    assert_eq!(ALIVE.load(Relaxed), 1 << 3);
}

fn no_replacement_is_lost() {
    let cell = Published::empty();
    cell.replace(Some(Arc::new(0)));
    let try_to_add =
        || cell.read().and_then(|seen| cell.replace_if(Some(&seen), Some(Arc::new(*seen + 1))).ok());
    let add_two = || std::iter::repeat_with(try_to_add).flatten().take(2).for_each(drop);
    together(&[&add_two, &add_two, &add_two]);
    assert_eq!(cell.replace(None).and_then(Arc::into_inner), Some(6));
}

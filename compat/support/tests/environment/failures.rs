//! Directives that the device refuses part-way through.

use std::cell::RefCell;
use std::collections::BTreeSet;

use offload::Address;
use offload_support::{Action, Error, Flags, Observer, Operation, Pinning};

use crate::rig::{DEVICE, Rig};

/// More than any address space holds.
const IMPOSSIBLE: usize = 1 << 60;

#[derive(Default)]
struct Ledger {
    allocated: RefCell<BTreeSet<Address>>,
    freed: RefCell<BTreeSet<Address>>,
}

impl Observer for Ledger {
    fn before(&self, _: &Operation) {}

    fn after(&self, &Operation { action, device, .. }: &Operation) {
        match action {
            Action::Allocate if device != 0 => assert!(self.allocated.borrow_mut().insert(device)),
            Action::Free => assert!(self.freed.borrow_mut().insert(device)),
            _ => {}
        }
    }
}

#[test]
fn a_failed_allocation_undoes_the_whole_directive() {
    let rig = Rig::new(256);
    rig.enter(&mut [rig.item(0..32, Flags::TO), rig.item(32..64, Flags::STRUCTURED)], &[]).unwrap();
    let before = rig.environment.mappings();

    let (ledger, impossible) = (Ledger::default(), rig.item(256..IMPOSSIBLE, Flags::empty()));
    let mut items = [
        rig.item(0..16, Flags::DELETE),
        rig.item(16..32, Flags::TO),
        rig.item(32..64, Flags::STRUCTURED),
        rig.item(40..40, Flags::empty()),
        rig.item(64..128, Flags::TO),
        impossible,
        rig.item(128..192, Flags::TO),
    ];
    let error = rig.enter_watched(&mut items, &[rig.attach(0, 64)], &ledger).unwrap_err();

    assert!(matches!(*error, Error::Device { item, .. } if item == impossible.section), "{error}");
    assert_eq!(rig.environment.mappings(), before);
    assert!(!ledger.allocated.borrow().is_empty());
    assert_eq!(ledger.allocated, ledger.freed);
    // It would extend any entry that had been left behind.
    rig.enter(&mut [rig.item(64..256, Flags::TO)], &[]).unwrap();
}

#[test]
fn a_failure_to_pin_maps_nothing_and_leaves_other_pins_alone() {
    let rig = Rig::with_pinning(256, Pinning::Mandatory);
    // SAFETY: the rig's memory, which is unpinned below.
    unsafe { DEVICE.pin(rig.origin, 64) }.unwrap();

    let (ledger, straddling) = (Ledger::default(), rig.item(32..128, Flags::TO));
    let error =
        rig.enter_watched(&mut [rig.item(128..256, Flags::TO), straddling], &[], &ledger).unwrap_err();

    assert!(matches!(*error, Error::Device { item, .. } if item == straddling.section), "{error}");
    assert_eq!(rig.environment.mappings(), []);
    assert_eq!(ledger.allocated, ledger.freed);
    assert!(DEVICE.unpin(rig.origin + 128).is_err(), "the first item is still pinned");
    DEVICE.unpin(rig.origin).expect("the caller's pin is the caller's to drop");
}

//! Takes over the runtime's own errors where there is more to say.

use offload::MemoryKind;

use super::areas;
use super::blame::Blame;
use super::faults;
use super::findings::{self, Event};
use super::ledger::Ledger;
use crate::device::Started;
use crate::devices;

/// OpenMP allows it, so it is not the program's error.
const VIRTUAL_CALL: &str = "the check cannot go on: before version 23, clang makes a virtual call on a mapped object \
                            through the host's table, which faults on a GPU too";

fn checked_devices() -> impl Iterator<Item = (&'static Started, &'static Ledger)> {
    devices::started().filter_map(|device| Some((device, device.ledger.as_deref()?)))
}

/// Call it when something has failed. Gives true if a kernel's fault is behind it, and has been reported.
pub fn explains() -> bool {
    let explain = |(device, ledger): (&Started, &Ledger)| {
        let Ok(Some(fault)) = device.handle.fault() else { return false };
        let blame = Blame::of(device, ledger, &fault);
        let (headline, details) = faults::diagnose(device, &fault, blame.launch());
        match fault
            .access
            .and_then(|(_, address)| areas::area_at(address))
            .is_some_and(|it| it.is_virtual_table)
        {
            true => blame.report(Event::Warning, VIRTUAL_CALL.into(), [vec![headline], details].concat()),
            false => blame.report(Event::Error, headline, details),
        }
        true
    };
    checked_devices()
        .filter(|(_, ledger)| !ledger.is_inherited())
        .map(explain)
        .fold(false, |any, one| any | one)
}

/// The same for an error that ends the program, which counts as a finding unless the checker is its cause.
pub fn explains_fatal(message: &str) -> bool {
    if !super::is_on() {
        return false;
    } else if explains() {
        return true;
    } else if checked_devices().any(|(_, ledger)| ledger.is_inherited()) {
        findings::limit(
            "the child of a `fork` cannot be checked, and cannot use the devices that its parent has started",
        );
        return false;
    } else if devices::share_memory() && checked_devices().next().is_some() {
        super::note_shared_memory();
        return false;
    }
    // A kernel can also end its server without a word, as by `exit` or by overflowing the stack of a team's thread.
    let is_lost = |(device, _): &(&Started, _)| {
        let context = device.environment.context();
        context
            .allocate(device.handle, MemoryKind::Device, 1, 1)
            .and_then(|probe| context.free(probe))
            .is_err()
    };
    let Some((_, ledger)) = checked_devices().find(is_lost) else {
        findings::record(Event::Error);
        return false;
    };
    Blame::without_fault(ledger).report(
        Event::Error,
        "a kernel has ended its device's process, or the system has".into(),
        vec![message.into()],
    );
    true
}

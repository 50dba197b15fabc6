//! A directive as the shim passes it on, in the layout of `shim/runtime.h`.

use std::ffi::c_int;

use crate::acc_prof::Construct;
use crate::clauses::Entry;
use crate::directives::{self, Directive};
use crate::kinds::{Kind, Phase};
use crate::queues;
use crate::report::or_end;

#[derive(Clone, Copy)]
#[repr(C)]
#[expect(dead_code, reason = "the shim makes them")]
pub enum Action {
    DataStart,
    DataEnd,
    Enter,
    Exit,
    EnterOrExit,
    Update,
    Declare,
    Wait,
}

#[repr(C)]
pub struct RawDirective {
    /// Inverted.
    flags: c_int,
    queue: c_int,
    count: usize,
    addresses: *mut usize,
    sizes: *const usize,
    kinds: *const u16,
    wait_count: usize,
    waits: *const c_int,
}

impl RawDirective {
    /// # Safety
    /// The arrays have their lengths.
    pub unsafe fn read(&self) -> Directive<'_> {
        const FOR_HOST: c_int = 1;
        // SAFETY: as promised.
        unsafe {
            let entry = |at| Entry {
                address: *self.addresses.add(at),
                size: *self.sizes.add(at),
                code: *self.kinds.add(at),
            };
            Directive {
                entries: (0..self.count).map(entry).collect(),
                is_for_host: !self.flags & FOR_HOST != 0,
                queue: self.queue,
                waits: list(self.waits, self.wait_count),
            }
        }
    }
}

/// # Safety
/// There are that many. If none, `first` may be null.
pub unsafe fn list<'a>(first: *const c_int, count: usize) -> &'a [c_int] {
    // SAFETY: as promised.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count) } }
}

/// # Safety
/// The directive is a compiler's.
pub unsafe fn run_directive(raw: &RawDirective, action: Action) {
    // SAFETY: as promised.
    unsafe {
        let directive = raw.read();
        let leaves = directive.entries.iter().any(|entry| Kind::leaves(entry.code as u8));
        let run = |name, construct, phase| _ = or_end(name, || directive.run(construct, phase));
        match action {
            Action::DataStart => {
                let addresses = if raw.count == 0 {
                    &mut []
                } else {
                    std::slice::from_raw_parts_mut(raw.addresses, raw.count)
                };
                let is_use = |entry: &Entry| {
                    matches!(Kind::decode(entry.code as u8, Phase::Structured), Ok(Kind::UseDevice { .. }))
                };
                let name = if directive.entries.iter().any(is_use) { "host_data" } else { "data" };
                or_end(name, || directive.open(addresses));
            }
            Action::DataEnd => or_end("the end of data", || directives::close()),
            Action::Exit => run("exit data", Construct::ExitData, Phase::Exit),
            Action::EnterOrExit if leaves => run("exit data", Construct::ExitData, Phase::Exit),
            Action::Enter | Action::EnterOrExit => run("enter data", Construct::EnterData, Phase::Enter),
            Action::Update => run("update", Construct::Update, Phase::Update),
            Action::Declare => or_end("declare", || directive.declare(leaves)),
            Action::Wait => {
                let waits = if directive.waits.is_empty() { &[queues::DEFAULT] } else { directive.waits };
                or_end("wait", || Directive { waits, ..directive }.begin(Construct::Wait).map(drop));
            }
        }
    }
}

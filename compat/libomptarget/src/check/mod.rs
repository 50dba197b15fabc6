//! The part of `offload check` that lives in the program.
//!
//! liboffload guards and poisons the memory of remote CPU devices, and knows only addresses. Here a [`Ledger`] keeps what
//! each allocation means to the program, and a [`Check`] follows one construct.

mod alignment;
mod areas;
mod blame;
mod construct;
mod drift;
mod failures;
mod faults;
mod findings;
mod host;
mod launch;
mod layout;
mod ledger;
mod leftovers;
mod neighbour;
mod poison;
mod routines;

use std::sync::Once;

use offload_support::Environment;

pub use self::alignment::routine_alignment;
pub use self::construct::Check;
pub use self::failures::{explains, explains_fatal};
use self::findings::Event;
pub use self::ledger::Ledger;
use crate::settings::SETTINGS;

pub fn is_on() -> bool {
    SETTINGS.check.is_some()
}

/// Call it when a library registers.
pub fn announce() {
    static ANNOUNCED: Once = Once::new();
    if is_on() {
        ANNOUNCED.call_once(|| findings::record(Event::Start));
    }
}

/// Guards a device that is about to start, if it is one that can be checked.
pub fn start(environment: &Environment, is_remote_cpu: bool) -> offload::Result<Option<Box<Ledger>>> {
    if !is_on() || !is_remote_cpu {
        return Ok(None);
    }
    environment.guard(poison::POISON, alignment::of_item)?;
    Ok(Some(Box::new(Ledger::new())))
}

pub fn note_shared_memory() {
    findings::limit(
        "a program that requires unified_shared_memory cannot be checked, since its kernels may use any host memory",
    );
}

//! The part of `offload check` that lives in the program.
//!
//! liboffload guards and poisons the memory of remote CPU devices, and knows only addresses. Here a [`Ledger`] keeps what
//! each allocation means to the program, and a [`Check`] follows one construct.

mod alignment;
mod areas;
mod construct;
mod drift;
mod failures;
mod faults;
mod findings;
mod host;
mod launch;
mod layout;
mod ledger;
mod poison;
mod routines;

use std::sync::Once;

use offload_support::Environment;

pub use self::alignment::routine_alignment;
pub use self::construct::Check;
pub use self::failures::{explains, explains_fatal};
use self::findings::Event;
pub use self::ledger::Ledger;
use self::ledger::Origin;
use crate::settings::SETTINGS;
use crate::{devices, report};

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

// SAFETY: the section holds C functions that run at exit. This library's come after those of all that use it.
#[unsafe(link_section = ".fini_array")]
#[used]
static AT_EXIT: extern "C" fn() = warn_of_leftovers;

extern "C" fn warn_of_leftovers() {
    let ledgers = devices::started().filter_map(|device| Some((device.number, device.ledger.as_ref()?)));
    for (number, ledger) in ledgers.filter(|(_, ledger)| !ledger.is_inherited() && !report::is_failing()) {
        let books = ledger.lock();
        // What a region under way has mapped is not the program's to unmap.
        let is_held = |address| books.running.iter().any(|launch| launch.blocks.contains(address));
        for (_, block) in
            books.live.iter().filter(|(address, it)| it.about.origin == Origin::Mapped && !is_held(address))
        {
            let (about, size) = (&block.about, block.about.size);
            let details =
                || vec![format!("it has {size} bytes on device {number}; `target exit data` unmaps it")];
            findings::warning(about.place.as_deref(), format!("{about} is still mapped at exit"), details);
        }
    }
}

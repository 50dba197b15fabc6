//! Warns of what is still mapped when the process exits.

use super::findings;
use super::ledger::Origin;
use crate::{devices, report};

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

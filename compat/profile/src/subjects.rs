//! Finds the place and the name that an activity is counted under.

use std::ffi::CStr;

use offload::activity::Record;
use offload_ledger::{Operation, Style, Text};
use offload_names::{readable, readable_kernel};
use offload_source::Caller;

use crate::book::Subject;
use crate::context::Context;
use crate::copies::Ends;
use crate::memory::Spot;
use crate::profiler::Profiler;
use crate::scope::Spelling;

impl Profiler {
    /// Marks the context as the runtime's, if the stack shows that.
    pub fn subject(
        &mut self,
        record: &Record,
        operation: Operation,
        ends: Option<Ends>,
        context: &mut Context,
    ) -> Subject {
        // SAFETY: what a record points to is valid during the callback.
        let (location, symbol) = unsafe {
            let location = record.code_location.as_ref().filter(|it| !it.source_file.is_null());
            let location = location.map(|it| (CStr::from_ptr(it.source_file), it.line_number));
            (location, (!record.symbol_name.is_null()).then(|| CStr::from_ptr(record.symbol_name)))
        };
        // Walking the stack takes about a microsecond, which a launch and its wait should not both pay.
        let needs_caller = match operation {
            Operation::Wait => false,
            Operation::Kernel => location.is_none(),
            _ => true,
        };
        let caller = (context.place.is_none() && needs_caller).then(|| self.sources.caller()).flatten();
        context.is_runtimes |=
            context.style == Style::Api && caller.as_ref().is_some_and(|it| it.is_indirect);
        let place = context
            .place
            .or_else(|| {
                location.map(|(file, line)| self.book.text(&format!("{}:{line}", file.to_string_lossy())))
            })
            .or_else(|| Some(self.book.text(caller.as_ref()?.place())));

        let spots = match operation {
            Operation::Fill | Operation::Free => Some([Spot::new(record.device, record.dst.addr()); 2]),
            _ => ends.map(Ends::in_order),
        };
        let symbol = symbol.and_then(|symbol| {
            self.book.spelled(Spelling {
                raw: symbol.to_bytes(),
                decode: &|| Some(readable_kernel(&symbol.to_string_lossy())),
            })
        });
        let name = symbol.or_else(|| {
            let spots = spots?;
            context
                .variable
                .or_else(|| self.variable_at(spots, caller.as_ref().filter(|_| !context.is_runtimes)))
        });
        Subject {
            operation,
            style: context.style,
            place: place.unwrap_or_default(),
            name: name.unwrap_or_default(),
        }
    }

    /// The program's name for either end, or else the name of the device's block.
    fn variable_at(&mut self, spots: [Spot; 2], caller: Option<&Caller>) -> Option<Text> {
        // SAFETY: the call is the one that is being reported.
        let named =
            |caller| spots.iter().find_map(|spot| unsafe { self.name_at(Some(caller), spot.address) });
        caller.and_then(named).or_else(|| Some(self.memory.block_at(spots[1])?.1.name))
    }

    /// # Safety
    /// The caller's call has not returned.
    pub unsafe fn name_at(&mut self, caller: Option<&Caller>, address: usize) -> Option<Text> {
        // SAFETY: as promised.
        if let Some(local) = caller.and_then(|caller| unsafe { caller.local_at(address) }) {
            return Some(self.book.text(local));
        }
        let symbol = self.sources.static_at(address)?;
        self.book.spelled(Spelling { raw: symbol.as_bytes(), decode: &|| Some(readable(symbol)) })
    }
}

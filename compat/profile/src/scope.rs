//! How OpenMP and OpenACC tell the profiler what the activities of a thread are for.

use std::cell::Cell;

use offload::{Address, Device, Queue};
use offload_ledger::{Operation, Style, Text};
use offload_source::Caller;
use offload_support::Action;
use smallvec::SmallVec;

use crate::activities::Outcome;
use crate::book::{RowId, Subject};
use crate::context::Context;
use crate::memory::{Block, Reach, Spot};
use crate::profiler::{Profiler, is_on, now, with};
use crate::trace::Event;
use crate::waste;

/// The program has been given a mapping's address, and may use it in ways that nobody reports.
#[inline]
pub fn lend(device: Device, address: Address) {
    if is_on() {
        widen(device, &[address], Reach::Anyone);
    }
}

fn widen(device: Device, addresses: &[Address], reach: Reach) {
    with(|Profiler { memory, .. }| {
        for &address in addresses {
            if let Some(block) = memory.block_at_mut(Spot::new(device.as_raw(), address)) {
                block.reach = block.reach.max(reach);
            }
        }
        Some(())
    });
}

/// A compiler's string, which is decoded only the first time that it is seen.
#[derive(Clone, Copy)]
pub struct Spelling<'a> {
    pub raw: &'a [u8],
    pub decode: &'a dyn Fn() -> Option<String>,
}

pub struct Directive<'a> {
    pub title: &'static str,
    pub style: Style,
    pub device: Device,
    /// Where there is none, places and names come from the stack.
    pub place: Option<Spelling<'a>>,
    /// The place is only a line, so the stack's is better if it has one.
    pub lacks_file: bool,
    pub is_region: bool,
    /// It leaves its work on a queue.
    pub is_async: bool,
    /// It may end on another thread, or among other directives of its own.
    pub may_wander: bool,
}

/// One execution of a directive. It ends when this is dropped.
pub struct Scope {
    context: Context,
    device: Device,
    /// Its own event in the trace: the title, and when it began.
    span: Option<(&'static str, u64)>,
    caller: Option<Caller>,
    /// The operation that is under way, and when it began.
    operation: Cell<Option<(Subject, RowId, u64)>>,
    items: Cell<u32>,
    /// Its mappings are made, so what it allocates now is private.
    is_mapped: Cell<bool>,
}

impl Scope {
    /// `None` unless the profiler [is on](is_on).
    ///
    /// # Safety
    /// Unless the directive may wander, the scope ends before the program's call returns.
    pub unsafe fn begin(directive: &Directive<'_>) -> Option<Box<Self>> {
        let &Directive { title, style, device, is_region, is_async, may_wander, .. } = directive;
        let (place, caller, is_traced) = with(|it| {
            let given = directive.place.and_then(|place| it.book.spelled(place));
            let caller = (given.is_none() || directive.lacks_file).then(|| it.sources.caller()).flatten();
            let caller = caller.filter(|caller| given.is_none() || caller.has_line());
            let place = caller.as_ref().map(|caller| it.book.text(caller.place())).or(given);
            Some((place.unwrap_or_default(), caller.filter(|_| !may_wander), it.trace.is_some()))
        })?;
        let is_runtimes = !matches!(style, Style::OpenMpRoutine | Style::OpenAccRoutine);
        let is_region = is_region && !is_async;
        let context =
            Context { place: Some(place), waits: !is_async, is_region, is_runtimes, ..Context::of(style) };
        context.make_current();
        let span = (is_traced && !may_wander).then(|| (title, now()));
        let (operation, items, is_mapped) = Default::default();
        Some(Box::new(Self { context, device, span, caller, operation, items, is_mapped }))
    }

    /// `name` is the variable's, if the compiler has passed it.
    pub fn before(&self, operation: &offload_support::Operation, name: Option<Spelling<'_>>) {
        let spot = Spot::new(self.device.as_raw(), operation.device);
        let prepared = with(|it| {
            let name = self.variable(it, operation, spot, name);
            Context { variable: Some(name), ..self.context }.make_current();
            let operation = match operation.action {
                Action::Allocate => Operation::Allocate,
                Action::Free => Operation::Free,
                // The activities tell when a copy really happens, and for how long.
                Action::ToDevice | Action::ToHost => return None,
            };
            let subject = self.subject(operation, name);
            Some((subject, it.book.row(subject), self.context.waits || it.memory.kernels_underway == 0))
        });
        if let Some((subject, row, is_settled)) = prepared {
            if subject.operation == Operation::Free {
                waste::free(spot, row, is_settled);
            }
            self.operation.set(Some((subject, row, now())));
        }
    }

    pub fn after(&self, operation: &offload_support::Operation) {
        self.context.make_current();
        let Some((subject, row, start)) = self.operation.take() else { return };
        let outcome = Outcome::since(start, None, operation.host.size);
        with(|it| {
            it.count(subject, row, Outcome { has_failed: operation.device == 0, ..outcome });
            if subject.operation == Operation::Allocate && operation.device != 0 {
                let block = Block {
                    size: operation.host.size,
                    host: Some(operation.host.start),
                    is_on_host: false,
                    row,
                    name: subject.name,
                    reach: if self.is_mapped.get() { Reach::Exempt } else { Reach::Nobody },
                    stamp: it.memory.stamp(),
                    has_met_a_copy: false,
                };
                it.memory.allocate(&mut it.book, Spot::new(self.device.as_raw(), operation.device), block);
            }
            Some(())
        });
    }

    fn variable(
        &self,
        profiler: &mut Profiler,
        operation: &offload_support::Operation,
        spot: Spot,
        given: Option<Spelling<'_>>,
    ) -> Text {
        let mapping = profiler.memory.block_at(spot).filter(|(_, block)| block.host.is_some());
        let mapping = mapping.map(|(_, block)| block.name);
        let name = given.and_then(|name| profiler.book.spelled(name)).or(mapping);
        // SAFETY: promised to `begin`.
        name.or_else(|| unsafe { profiler.name_at(self.caller.as_ref(), operation.host.start) })
            .unwrap_or_else(|| {
                self.items.set(self.items.get() + 1);
                // A mapper can have millions.
                profiler.book.text(&format!("<item {}>", self.items.get().min(99)))
            })
    }

    fn subject(&self, operation: Operation, name: Text) -> Subject {
        Subject { operation, style: self.context.style, place: self.context.place.unwrap_or_default(), name }
    }

    /// Kernels can find the mappings at these addresses from now on: as arguments, or through attached pointers.
    pub fn expose(&self, addresses: impl IntoIterator<Item = Address>) {
        // Finding them may take the table's lock, which a `fork` takes before ours.
        widen(self.device, &SmallVec::<[_; 16]>::from_iter(addresses), Reach::Kernels);
    }

    /// What it allocates from now on is private to its region.
    pub fn end_mappings(&self) {
        self.is_mapped.set(true);
    }

    /// Announces a kernel that liboffload will not know for one: a function of this process.
    pub fn kernel(&self, function: Address, queue: Option<&Queue>) -> Option<Kernel> {
        with(|it| {
            // SAFETY: there is no caller.
            let name = unsafe { it.name_at(None, function) };
            let subject = self.subject(Operation::Kernel, name.unwrap_or_default());
            let track = it.trace.as_mut().zip(queue);
            let track = track
                .map(|(trace, queue)| trace.queue_track(&mut it.book.ledger, queue.as_raw(), self.device));
            it.memory.kernels_begun += 1;
            it.memory.kernels_underway += 1;
            Some(Kernel { subject, row: it.book.row(subject), track })
        })
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        Context::of(Style::Api).make_current();
        let Some((category, start)) = self.span else { return };
        let (name, place) = (Text::default(), self.context.place.unwrap_or_default());
        let event =
            Event { track: None, category, name, place, bytes: 0, start, end: now(), has_failed: false };
        with(|it| it.trace.as_mut().map(|trace| trace.add(&mut it.book.ledger, &event)));
    }
}

pub struct Kernel {
    subject: Subject,
    row: RowId,
    track: Option<u32>,
}

impl Kernel {
    pub fn run(self, work: impl FnOnce()) {
        let start = now();
        work();
        let outcome = Outcome::since(start, self.track, 0);
        with(|it| {
            it.memory.kernels_underway = it.memory.kernels_underway.saturating_sub(1);
            it.count(self.subject, self.row, outcome);
            Some(())
        });
    }
}

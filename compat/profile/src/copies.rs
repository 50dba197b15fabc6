//! Works out which way a copy goes, and when its host memory may be read.

use std::cell::Cell;

use offload::activity::Record;
use offload::sys::{ol_device_handle_t, ol_queue_handle_t};
use offload_ledger::Operation;

use crate::book::RowId;
use crate::context::Context;
use crate::fingerprint::{self, Fingerprint};
use crate::memory::{Memory, Reach, SMALLEST, Spot};
use crate::profiler::{Profiler, thread_id, with};
use crate::waste::{Fetch, Transfer};

thread_local! {
    /// How many times this thread has waited or queued a host function, by either of which it may learn of progress.
    static CHANCES: Cell<u64> = const { Cell::new(0) };
    /// If the last was a wait: its queue, and when it ended. The ends of that queue's work follow before it returns.
    static WAIT: Cell<Option<(ol_queue_handle_t, u64)>> = const { Cell::new(None) };
}

/// Takes the end of a wait, or `None` for the beginning of a host function.
pub fn note_chance(wait: Option<&Record>) {
    CHANCES.set(CHANCES.get() + 1);
    WAIT.set(wait.map(|wait| (wait.queue, wait.end_time)));
}

/// The two ends of a copy.
#[derive(Clone, Copy)]
pub struct Ends {
    pub operation: Operation,
    to: Spot,
    from: Spot,
}

/// A copy out, which can be judged only by the bytes that arrive.
pub struct Arrival {
    fetch: Fetch,
    /// The thread that asked, and the number of its next chance to learn that the copy is done.
    first_chance: (u32, u64),
    is_vouched_for: bool,
}

impl Ends {
    pub fn of(record: &Record, memory: &Memory) -> Self {
        let to = Spot::new(record.dst_device, record.dst.expose_provenance());
        let from = Spot::new(record.src_device, record.src.expose_provenance());
        // LLVM's API names the host by a device too, so memory that is not known is on the side that the other is not.
        let is_on_host = |spot: Spot| match ol_device_handle_t(spot.device).is_null() {
            true => Some(true),
            false => memory.block_at(spot).map(|(_, block)| block.is_on_host),
        };
        let operation = match (is_on_host(to), is_on_host(from)) {
            (Some(false), Some(true) | None) | (None, Some(true)) => Operation::CopyIn,
            (Some(true) | None, Some(false)) | (Some(true), None) => Operation::CopyOut,
            _ => Operation::Copy,
        };
        Self { operation, to, from }
    }

    /// The host's end, if there is one, and then the other.
    pub fn in_order(self) -> [Spot; 2] {
        if self.operation == Operation::CopyOut { [self.to, self.from] } else { [self.from, self.to] }
    }

    pub fn judge(self, record: &Record, context: Context, row: RowId) -> Option<Arrival> {
        let ([here, spot], size) = (self.in_order(), record.bytes);
        let (transfer, is_host_settled, is_device_settled) = with(|profiler| {
            let Some(host) = self.original(record, context, &profiler.memory) else {
                self.pass_over(record, profiler, row);
                return None;
            };
            let Memory { host_writes_underway, kernels_underway, .. } = profiler.memory;
            let is_host_settled = context.waits || record.queue.is_null() || host_writes_underway == 0;
            Some((
                Transfer { spot, host, size, row },
                is_host_settled,
                context.waits || kernels_underway == 0,
            ))
        })?;
        let on_host = || match context.waits {
            // SAFETY: a directive is copying the range, which is the program's to keep valid until the directive ends.
            true => Some(unsafe { fingerprint::of_host(here.address, size) }),
            false => is_host_settled.then(|| fingerprint::of_unchecked_host(here.address, size))?,
        };
        if self.operation == Operation::CopyIn {
            transfer.send(on_host(), is_device_settled);
            return None;
        }
        // Between the two ends of one region, the host has no turn.
        let fetch = transfer.fetch(|sent| context.is_region || on_host() == Some(sent))?;
        let is_vouched_for = context.waits || record.queue.is_null();
        Some(Arrival { fetch, first_chance: (thread_id(), CHANCES.get() + 1), is_vouched_for })
    }

    /// The program's address for the data. `None` if the copy is not one to judge.
    fn original(self, record: &Record, context: Context, memory: &Memory) -> Option<usize> {
        let ([here, there], size) = (self.in_order(), record.bytes);
        if self.operation == Operation::Copy || size < SMALLEST || !record.shape.is_null() {
            return None;
        }
        match memory.block_at(there) {
            Some((offset, block)) if block.reach == Reach::Exempt || size > block.size - offset => None,
            Some((offset, block)) if context.is_runtimes => Some(block.host? + offset),
            None if context.is_runtimes => context.variable.map(|_| here.address),
            _ => Some(here.address),
        }
    }

    fn pass_over(self, record: &Record, Profiler { memory, book, .. }: &mut Profiler, row: RowId) {
        // With gaps, it may touch any of the rest of a block.
        let extent = |spot| match memory.block_at(spot) {
            Some((offset, block)) if !record.shape.is_null() => block.size - offset,
            _ => record.bytes,
        };
        let (read, written) = (extent(self.from), extent(self.to));
        memory.read(self.from, read);
        if !record.shape.is_null() {
            memory.read(self.to, written);
        }
        memory.overwrite(book, self.to, written, row);
    }
}

impl Arrival {
    /// A program may free the memory as soon as it knows that the copy is done. It cannot know yet if the copy's own call
    /// has not returned, or if this is the first wait since.
    pub fn fingerprint(&self, record: &Record) -> Option<Fingerprint> {
        let is_in_wait =
            WAIT.get().is_some_and(|(queue, end)| queue == record.queue && record.start_time <= end);
        let is_first_to_know = is_in_wait && self.first_chance == (thread_id(), CHANCES.get());
        let address = record.dst.expose_provenance();
        match (record.queue.is_null() || is_first_to_know, self.is_vouched_for) {
            (false, _) => None,
            // SAFETY: the copy has written the range, and whoever asked for it is still inside that call or directive.
            (true, true) => Some(unsafe { fingerprint::of_host(address, record.bytes) }),
            (true, false) => fingerprint::of_unchecked_host(address, record.bytes),
        }
    }

    pub fn end(&self, profiler: &mut Profiler, fingerprint: Fingerprint) {
        self.fetch.end(profiler, fingerprint);
    }
}

//! Hears liboffload's records: finds each activity's row when it begins, and counts it when it ends.

use offload::Device;
use offload::activity::{Kind, Phase, Record};
use offload::sys::{ol_alloc_type_t, ol_errc_t};
use offload_ledger::{Operation, Style};

use crate::book::{RowId, Subject};
use crate::context::Context;
use crate::copies::{self, Arrival, Ends};
use crate::memory::{Block, Reach, Spot};
use crate::profiler::{Profiler, now, with};
use crate::trace::Event;
use crate::waste;

pub struct Underway {
    subject: Subject,
    row: RowId,
    is_programs_own: bool,
    arrival: Option<Arrival>,
}

pub fn hear(record: &Record) {
    if record.phase == Phase::BEGIN {
        begin(record)
    } else {
        end(record)
    };
}

fn begin(record: &Record) -> Option<()> {
    let (mut context, target) = (Context::current(), Spot::new(record.device, record.dst.addr()));
    let (row, ends, is_settled) = with(|profiler| {
        let ends = (record.kind == Kind::COPY).then(|| Ends::of(record, &profiler.memory));
        let operation = match record.kind {
            Kind::LOAD => Operation::Load,
            Kind::UNLOAD => Operation::Unload,
            // A scope counts mappings itself, since the runtime may reuse their memory or free it later.
            Kind::ALLOC if context.variable.is_none() => Operation::Allocate,
            Kind::FREE if profiler.memory.block_at(target)?.1.host.is_none() => Operation::Free,
            Kind::FILL => Operation::Fill,
            Kind::LAUNCH => Operation::Kernel,
            Kind::WAIT => Operation::Wait,
            // OpenACC's are its kernels, which its scope counts, and its own bookkeeping.
            Kind::HOST_FUNCTION if context.style == Style::Api => Operation::HostFunction,
            _ => ends?.operation,
        };
        let subject = profiler.subject(record, operation, ends, &mut context);
        let (row, is_programs_own) = (profiler.book.row(subject), !context.is_runtimes);
        profiler.underway.insert(record.id, Underway { subject, row, is_programs_own, arrival: None });
        let Profiler { memory, book, .. } = profiler;
        match operation {
            Operation::Kernel => {
                memory.kernels_begun += 1;
                memory.kernels_underway += 1;
            }
            Operation::Fill => memory.overwrite(book, target, record.bytes, row),
            Operation::HostFunction => {
                memory.host_writes_underway += 1;
                copies::note_chance(None);
            }
            _ => {}
        }
        Some((row, ends.map(|ends| (ends, operation)), memory.kernels_underway == 0))
    })?;
    if record.kind == Kind::FREE {
        return waste::free(target, row, is_settled);
    }
    let (ends, operation) = ends?;
    let arrival = ends.judge(record, context, row);
    if operation == Operation::CopyIn {
        return None;
    }
    with(|profiler| {
        profiler.memory.host_writes_underway += 1;
        profiler.underway.get_mut(&record.id).map(|underway| underway.arrival = arrival)
    })
}

fn end(record: &Record) -> Option<()> {
    let has_failed = record.status != ol_errc_t::SUCCESS;
    let arrival = with(|profiler| {
        let Underway { subject, row, is_programs_own, arrival } = profiler.underway.remove(&record.id)?;
        let (memory, target) = (&mut profiler.memory, Spot::new(record.dst_device, record.dst.addr()));
        match subject.operation {
            Operation::Kernel => memory.kernels_underway -= 1,
            Operation::CopyOut | Operation::Copy | Operation::HostFunction => {
                memory.host_writes_underway -= 1
            }
            Operation::CopyIn if has_failed => {
                memory.read(target, record.bytes);
                memory.overwrite(&mut profiler.book, target, record.bytes, row);
            }
            Operation::Allocate if !has_failed => {
                profiler.note_allocation(record, subject, row, is_programs_own)
            }
            Operation::Wait => copies::note_chance(Some(record)),
            _ => {}
        }
        let is_queued = !record.queue.is_null() && record.kind != Kind::WAIT;
        let trace = profiler.trace.as_mut().filter(|_| is_queued);
        let device = Device::from_raw(record.device);
        let track = trace.map(|trace| trace.queue_track(&mut profiler.book.ledger, record.queue, device));
        let times = [record.start_time, record.end_time];
        profiler.count(subject, row, Outcome { track, bytes: record.bytes, times, has_failed });
        arrival.filter(|_| !has_failed)
    })?;
    let fingerprint = arrival.fingerprint(record)?;
    with(|profiler| {
        arrival.end(profiler, fingerprint);
        Some(())
    })
}

/// How one call of a row went.
pub struct Outcome {
    /// A queue's, or else this thread's.
    pub track: Option<u32>,
    pub bytes: usize,
    pub times: [u64; 2],
    pub has_failed: bool,
}

impl Outcome {
    /// Work that has just succeeded.
    pub fn since(start: u64, track: Option<u32>, bytes: usize) -> Self {
        Self { track, bytes, times: [start, now()], has_failed: false }
    }
}

impl Profiler {
    pub fn count(&mut self, Subject { operation, name, place, .. }: Subject, row: RowId, outcome: Outcome) {
        let Outcome { track, bytes, times: [start, end], has_failed } = outcome;
        if !has_failed {
            self.book.count(row, bytes, end.saturating_sub(start));
        }
        if let Some(trace) = &mut self.trace {
            let event =
                Event { track, category: operation.name(), name, place, bytes, start, end, has_failed };
            trace.add(&mut self.book.ledger, &event);
        }
    }

    fn note_allocation(&mut self, record: &Record, subject: Subject, row: RowId, is_programs_own: bool) {
        let (reach, name) = match record.alloc_type {
            _ if !is_programs_own => (Reach::Exempt, "<the runtime's memory>".into()),
            kind => (
                if kind == ol_alloc_type_t::DEVICE { Reach::Kernels } else { Reach::Anyone },
                format!("<memory from {}>", self.book.ledger.read(subject.place)),
            ),
        };
        let block = Block {
            size: record.bytes,
            host: None,
            is_on_host: record.alloc_type == ol_alloc_type_t::HOST,
            row,
            name: self.book.text(&name),
            reach,
            stamp: self.memory.stamp(),
            has_met_a_copy: false,
        };
        self.memory.allocate(&mut self.book, Spot::new(record.device, record.dst.addr()), block);
    }
}

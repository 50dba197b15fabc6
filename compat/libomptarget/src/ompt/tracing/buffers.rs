//! One device's trace: what the tool has asked for, and the buffers that it lends.
//!
//! Whoever calls the tool has taken the buffer out of the state first, so no lock is held and a callback may flush,
//! stop or offload.

use std::collections::VecDeque;
use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use offload_process::fork::{Release, Side};
use offload_process::sync::Mutex;

use super::record::{Body, Record};
use crate::report;
use crate::turnstile::Turnstile;

pub type Request = unsafe extern "C" fn(device: c_int, buffer: *mut usize, bytes: *mut usize);
pub type Complete =
    unsafe extern "C" fn(device: c_int, buffer: usize, bytes: usize, first: u64, is_owned: c_int);

/// What a tool is advised to lend. Anything that holds one record will do.
pub const RECOMMENDED_BYTES: usize = 1024 * size_of::<Record>();

#[derive(Default)]
pub struct Trace {
    /// A bit for each callback's number.
    events: AtomicU64,
    is_started: AtomicBool,
    is_paused: AtomicBool,
    state: Mutex<State>,
    /// So that buffers arrive in order, and a flush does not overtake one.
    delivering: Turnstile,
}

#[derive(Default)]
struct State {
    /// They outlast a stop, which may have left its flush to the delivery that it was called from.
    callbacks: Option<(Request, Complete)>,
    buffer: Option<Buffer>,
    /// Records for which there is no room yet.
    waiting: VecDeque<Record>,
    must_flush: bool,
}

struct Buffer {
    start: usize,
    end: usize,
    /// Where the next record goes.
    next: usize,
    complete: Complete,
}

impl Trace {
    pub fn select(&self, numbers: impl Iterator<Item = c_int>, enable: bool) {
        let bits = numbers.fold(0, |bits, number| bits | 1 << number);
        self.events.update(Relaxed, Relaxed, |events| if enable { events | bits } else { events & !bits });
    }

    pub fn is_recording(&self) -> bool {
        self.is_started.load(Relaxed) && !self.is_paused.load(Relaxed)
    }

    /// The type that a record is to have, if it is wanted now. As with callbacks, the EMI form wins.
    pub fn kind_for(&self, body: &Body) -> Option<c_int> {
        let events = if self.is_recording() { self.events.load(Relaxed) } else { 0 };
        body.numbers().into_iter().rfind(|number| events & 1 << number != 0)
    }

    pub fn start(&self, request: Request, complete: Complete) {
        self.state.lock().callbacks = Some((request, complete));
        self.is_paused.store(false, Relaxed);
        self.is_started.store(true, Relaxed);
    }

    /// Whether there is a trace to pause.
    pub fn pause(&self, is_paused: bool) -> bool {
        self.is_paused.store(is_paused, Relaxed);
        self.is_started.load(Relaxed)
    }

    pub fn stop(&self, device: usize) {
        self.is_started.store(false, Relaxed);
        self.flush(device);
    }

    pub fn flush(&self, device: usize) {
        let mut state = self.state.lock();
        state.must_flush = state.callbacks.is_some();
        if state.must_flush {
            drop(state);
            self.deliver(device as c_int);
        }
    }

    pub fn add(&self, device: usize, records: Vec<Record>) {
        let mut state = self.state.lock();
        // A stop's flush comes later under this lock, or these are too late for it.
        if self.is_started.load(Relaxed) {
            state.waiting.extend(records);
        }
        if !state.fill() {
            drop(state);
            self.deliver(device as c_int);
        }
    }

    fn deliver(&self, device: c_int) {
        // A callback's call leaves the work to the loop that made the callback.
        let Some(_turn) = self.delivering.enter() else { return };
        let mut must_flush = false;
        loop {
            let mut state = self.state.lock();
            let is_full = !state.fill();
            must_flush |= std::mem::take(&mut state.must_flush);
            let due = state.buffer.take_if(|_| is_full || must_flush);
            let callbacks = state.callbacks.filter(|_| is_full);
            drop(state);
            must_flush &= is_full;
            match (due, callbacks) {
                (Some(buffer), _) => buffer.hand_back(device),
                (None, Some(callbacks)) => self.borrow_buffer(device, callbacks),
                (None, None) => return,
            }
        }
    }

    fn borrow_buffer(&self, device: c_int, (request, complete): (Request, Complete)) {
        // The tool is told the least that will do, wherever it starts.
        let (mut start, mut bytes) = (0_usize, size_of::<Record>() + align_of::<Record>());
        // SAFETY: the tool's callback, with what OMPT says it takes.
        unsafe { request(device, &mut start, &mut bytes) };
        let mut buffer = Buffer { start, end: start.saturating_add(bytes), next: 0, complete };
        buffer.next = buffer.first();
        let surplus = if start != 0 && buffer.has_room() {
            self.state.lock().buffer.replace(buffer)
        } else {
            // This is how a tool says that it wants no more, until it starts the trace again.
            self.is_started.store(false, Relaxed);
            self.state.lock().waiting.clear();
            (start != 0 && bytes > 0).then_some(buffer).inspect(|_| {
                let needed = size_of::<Record>();
                report::warning(format_args!(
                    "the trace of device {device} stops: the tool gave a buffer of {bytes} bytes, and a record takes {needed}"
                ));
            })
        };
        surplus.into_iter().for_each(|buffer| buffer.hand_back(device));
    }

    /// The parent's records are the parent's to deliver.
    pub fn hold_across_fork(&'static self) -> Release {
        let (mut state, release) = (self.state.lock(), self.delivering.hold_across_fork());
        Box::new(move |side| {
            release(side);
            if side == Side::Child {
                state.waiting.clear();
                state.buffer.iter_mut().for_each(|buffer| buffer.next = buffer.first());
            }
        })
    }
}

impl State {
    /// Whether all the records fitted.
    fn fill(&mut self) -> bool {
        while let Some(buffer) = self.buffer.as_mut().filter(|buffer| buffer.has_room())
            && let Some(record) = self.waiting.pop_front()
        {
            // SAFETY: the tool has lent the memory, which has room at this aligned address.
            unsafe { std::ptr::with_exposed_provenance_mut::<Record>(buffer.next).write(record) };
            buffer.next += size_of::<Record>();
        }
        self.waiting.is_empty()
    }
}

impl Buffer {
    fn first(&self) -> usize {
        self.start.next_multiple_of(align_of::<Record>())
    }

    fn has_room(&self) -> bool {
        self.end.saturating_sub(self.next) >= size_of::<Record>()
    }

    /// A cursor is its record's address. It is null in an empty buffer, since many tools read a record before they look at `bytes`.
    fn hand_back(self, device: c_int) {
        let (bytes, first) =
            if self.next == self.first() { (0, 0) } else { (self.next - self.start, self.first()) };
        // SAFETY: the tool's callback, with what OMPT says it takes.
        unsafe { (self.complete)(device, self.start, bytes, first as u64, 1) };
    }
}

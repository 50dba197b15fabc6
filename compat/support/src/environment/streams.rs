//! Directives that change the table now, and leave their copies on a [`Stream`].
//!
//! The program orders such copies against all other work, so entries get no event. For devices whose transfers block.

use std::sync::Arc;

use offload::{Address, Place, Queue};

use super::{Environment, sections};
use crate::plan::{Direction, Plan, WORD};
use crate::table::Keys;
use crate::{Action, Error, Flags, Item, Operation, Result, Section, Stream, Watch};

impl Environment {
    pub fn stream(&self) -> offload::Result<Arc<Stream>> {
        debug_assert!(self.lanes.is_none(), "a lane would reuse memory under the stream's work");
        let stream = Arc::new(Stream(Queue::new(self.context(), self.memory.device)?));
        self.memory.backlog.add(&stream);
        Ok(stream)
    }

    /// Whether a stream has yet to copy into some of `host`.
    pub fn will_write(&self, host: &Section) -> bool {
        self.memory.backlog.will_write(host)
    }

    /// Frees memory from this environment's context, once the work that is on any stream now is done.
    pub fn retire(&self, address: Address, size: usize) -> offload::Result<()> {
        self.memory.backlog.free(self.context(), address, size)
    }

    /// Frees the memory that streams are done with, and gives the bytes that still wait for them.
    pub fn sweep(&self) -> offload::Result<usize> {
        self.memory.backlog.sweep(self.context()).map(|()| self.memory.backlog.retired_bytes())
    }

    /// Copies between the host and device memory that need not be mapped; at once, if there is no stream.
    ///
    /// # Safety
    /// Both sides are valid until the copy is done.
    pub unsafe fn copy(
        &self,
        stream: Option<&Stream>,
        host: Section,
        device: Address,
        direction: Direction,
        watch: Watch<'_>,
    ) -> Result<()> {
        let (here, there) = (Place::host(host.start), Place::on(self.memory.device, device));
        let (action, to, from) = match direction {
            Direction::ToDevice => (Action::ToDevice, there, here),
            Direction::ToHost => (Action::ToHost, here, there),
        };
        let copy = |_: &mut Address| {
            // SAFETY: as promised.
            unsafe { offload::copy(stream.map(Stream::queue), to, from, host.size) }?;
            let Some(stream) = stream.filter(|_| direction == Direction::ToHost) else { return Ok(()) };
            let token = Arc::new(());
            self.memory.backlog.note_write(host, Arc::downgrade(&token));
            stream.hold(token)
        };
        watch.around(Operation { action, host, device }, copy).map_err(Error::on(host))
    }

    /// As [`update`](Self::update).
    ///
    /// # Safety
    /// The sections are valid until the stream has got to them.
    pub unsafe fn update_on(
        &self,
        stream: &Stream,
        items: &mut [Item],
        direction: Direction,
        watch: Watch<'_>,
    ) -> Result<()> {
        let mut plan = Plan::default();
        let mut table = self.without_transits(|| sections(items));
        table.locate(items)?;
        for item in items.iter().filter(|item| item.flags.contains(direction.flag())) {
            item.found.key().inspect(|&key| plan.copy(&mut table, key, item.section));
        }
        plan.seal(&table);
        drop(table);
        // SAFETY: as promised.
        unsafe { self.queue_copies(stream, &plan, direction, watch) }
    }

    /// As [`exit`](Self::exit).
    ///
    /// # Safety
    /// As for [`update_on`](Self::update_on).
    pub unsafe fn exit_on_stream(&self, stream: &Stream, items: &mut [Item], watch: Watch<'_>) -> Result<()> {
        let (mut plan, mut ended, mut copied) = (Plan::default(), Keys::new(), Keys::new());
        let mut table = self.without_transits(|| sections(items));
        table.locate(items)?;
        table.leave(items, &mut ended);
        for item in items.iter().filter(|item| item.flags.contains(Flags::FROM)) {
            if let Some(key) = item.found.key()
                && (item.flags.contains(Flags::ALWAYS) || table[key].mapping.is_unreferenced())
            {
                plan.copy(&mut table, key, item.section);
                copied.push(key);
            }
        }
        plan.seal(&table);
        // Nobody may free an entry before its copy is on the stream.
        copied.extend_from_slice(&ended);
        copied.iter().for_each(|&key| table.begin_transit(key));
        drop(table);
        // SAFETY: as promised.
        let queued = unsafe { self.queue_copies(stream, &plan, Direction::ToHost, watch) };
        let mut table = self.lock();
        self.end_transits(&mut table, &copied);
        queued.and(self.release_all(&self.lane(), table, &ended, watch))
    }

    /// Copies the gaps between attached pointers, so that each side keeps its own.
    ///
    /// # Safety
    /// The host's side is valid until the stream has got to it.
    unsafe fn queue_copies(
        &self,
        stream: &Stream,
        plan: &Plan,
        direction: Direction,
        watch: Watch<'_>,
    ) -> Result<()> {
        for (span, pointers) in plan.spans() {
            let mut start = span.host.start;
            for end in pointers.iter().map(|pointer| pointer.host).chain([span.host.end()]) {
                if start < end {
                    let gap = Section { start, size: end - start, ..span.host };
                    let device = span.device + (start - span.host.start);
                    // SAFETY: as promised.
                    unsafe { self.copy(Some(stream), gap, device, direction, watch) }?;
                }
                start = end + WORD;
            }
        }
        Ok(())
    }
}

//! Calls on a thread's own memory, which lies in shared contexts and goes through shared queues.

use std::ops::Range;
use std::sync::Arc;

use offload_api_tests::*;

use super::Caller;
use super::model::{Argument, Kind, Object};

const MOST_BUFFERS: usize = 6;

pub struct Buffer {
    context: Arc<Object>,
    memory: Memory,
    /// What it holds once its work is done.
    contents: Vec<u8>,
    /// Follows the last work that was queued for it.
    pending: Option<Event>,
}

impl Buffer {
    pub fn verify(&mut self) -> Result {
        let context = self.context.clone();
        let _in_use = context.in_use.read();
        if context.is_gone() { Ok(()) } else { self.compare() }
    }

    fn compare(&mut self) -> Result {
        self.precede(BLOCKING)?;
        assert_eq!(self.memory.read::<u8>()?, self.contents);
        Ok(())
    }

    /// Makes the work that is queued for it come before whatever `queue` gets next.
    fn precede(&mut self, queue: Queue) -> Result {
        let Some(event) = self.pending.take() else { return Ok(()) };
        if queue == BLOCKING { event.sync() } else { queue.wait_for(&[event]) }?;
        event.destroy()
    }
}

impl Caller<'_> {
    pub fn use_memory(&mut self) {
        let index = self.random.usize(..MOST_BUFFERS);
        if index >= self.buffers.len() {
            return self.allocate();
        }
        let mut buffer = self.buffers.swap_remove(index);
        let context = buffer.context.clone();
        if self.once_in(12) {
            // Nobody may be given the memory while its address is misused.
            let _alone = context.in_use.write();
            return self.free(buffer).unwrap();
        }
        let _in_use = context.in_use.read();
        if context.is_gone() {
            return self.free(buffer).unwrap();
        }
        match self.random.u8(..12) {
            0..2 => buffer.compare(),
            2 => Context(context.handle).trim(),
            _ => self.write(&mut buffer),
        }
        .unwrap();
        self.buffers.push(buffer);
    }

    fn allocate(&mut self) {
        let context = self.pick(Kind::Context);
        let _in_use = context.object.as_ref().map(|it| it.in_use.read());
        let contents = self.bytes(0..300);
        let device = context.device().unwrap_or(self.on.device);
        let allocate = || Context(context.handle).alloc(device, OL_ALLOC_TYPE_DEVICE, contents.len());
        let memory = self.world.judge(&[&context], &[(contents.is_empty(), OL_ERRC_INVALID_SIZE)], allocate);
        if let Some((memory, context)) = memory.zip(context.object.clone()) {
            memory.write(&contents).unwrap();
            self.buffers.push(Buffer { context, memory, contents, pending: None });
        }
    }

    fn free(&mut self, mut buffer: Buffer) -> Result {
        let (world, memory, own) = (self.world, buffer.memory, Argument::of(&buffer.context));
        let free = |context: &Argument, memory, is_wrong| {
            world.judge(&[context], &[(is_wrong, OL_ERRC_NOT_FOUND)], || Context(context.handle).free(memory))
        };
        if buffer.context.is_gone() {
            free(&own, memory, false);
            return Ok(());
        }
        let other = self.pick(Kind::Context);
        if other.handle != own.handle {
            free(&other, memory, true);
        }
        free(&own, memory.range(1, 0), true);
        buffer.compare()?;
        free(&own, memory, false);
        free(&own, memory, true);
        world.judge(&[], &[(true, OL_ERRC_INVALID_ARGUMENT)], || memory.write(&buffer.contents));
        Ok(())
    }

    /// A copy or a fill, sometimes past the end, on any queue or on none.
    fn write(&mut self, buffer: &mut Buffer) -> Result {
        let (context, size) = (buffer.context.clone(), buffer.contents.len());
        let is_near = |queue: &Arc<Object>| queue.context().handle == context.handle;
        let queue = (!self.once_in(4)).then(|| self.world.pick(&mut self.random, Kind::Queue, is_near));
        let raw = queue.as_ref().map_or(BLOCKING, |queue| Queue(queue.handle));
        let is_usable = |it: &Argument| it.object.as_ref().is_some_and(|it| is_near(it) && !it.is_gone());
        if queue.as_ref().is_none_or(is_usable) {
            buffer.precede(raw)?;
        }

        let offset = self.random.usize(..size);
        let longest = size - offset + if self.once_in(6) { 100 } else { 0 };
        let (mut bytes, fills) = (self.bytes(1..longest + 1), queue.is_some() && self.random.bool());
        let (target, pattern) = (buffer.memory.range(offset, bytes.len()), bytes[0]);
        let is_outside = queue.as_ref().is_some_and(|queue| queue.is_outside(&context));
        let mistakes = [
            (offset + bytes.len() > size, OL_ERRC_INVALID_SIZE),
            (is_outside, OL_ERRC_INVALID_CONTEXT),
            (is_outside && fills, OL_ERRC_INVALID_DEVICE),
        ];
        if fills {
            bytes.fill(pattern);
        }
        let write =
            || if fills { raw.fill(target, &[pattern]) } else { raw.copy(target, Memory::host(&bytes)) };
        if self.world.judge(queue.as_ref().as_slice(), &mistakes, write).is_some() {
            buffer.contents[offset..][..bytes.len()].copy_from_slice(&bytes);
        }
        if queue.as_ref().is_some_and(is_usable) {
            buffer.pending = Some(raw.event()?);
        }
        Ok(())
    }

    fn bytes(&mut self, lengths: Range<usize>) -> Vec<u8> {
        let mut bytes = vec![0; self.random.usize(lengths)];
        self.random.fill(&mut bytes);
        bytes
    }
}

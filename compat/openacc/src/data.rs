//! What data clauses do. Counts change at once, and copies go on the call's queue if it has one.
//!
//! Every `unsafe` method asks that the clauses name valid host memory until that queue has got to it.

use offload_support::{Direction, Flags, Item, Origin};

use crate::acc_prof::{Details, Event};
use crate::call::Call;
use crate::clauses::{Argument, Clauses, WORD};
use crate::error::Result;

/// A thread that is this far ahead of its queue, in memory that it cannot free yet, waits.
const MOST_RETIRED: usize = 256 << 20;

impl Call {
    /// Leaves in `clauses.detaches` what [`exit`](Self::exit) has to undo.
    ///
    /// # Safety
    /// See the module.
    pub unsafe fn enter(&self, clauses: &mut Clauses) -> Result<()> {
        let environment = self.device.environment;
        // SAFETY: as promised.
        self.origin.around(Event::EnterDataStart, Details::Other, || unsafe {
            self.map(&mut clauses.items)?;
            self.expose(clauses);
            for attach in &clauses.attaches {
                if environment.attach(self.stream(), attach, self.watch())? {
                    let word = offload_support::Section { size: WORD, ..attach.pointer };
                    clauses.detaches.push((word, false));
                }
            }
            // Device code names a declared descriptor or pointer directly, so a private copy would not do.
            for argument in &clauses.arguments {
                if let Argument::Pointer(attach) = argument
                    && environment
                        .mapping_at(attach.pointer.start)
                        .is_some_and(|it| it.origin == Origin::Global)
                {
                    environment.attach(self.stream(), attach, self.watch())?;
                }
            }
            Ok(())
        })
    }

    /// # Safety
    /// See the module.
    unsafe fn map(&self, items: &mut [Item]) -> Result<()> {
        let environment = self.device.environment;
        let Some(stream) = self.stream() else {
            // SAFETY: as promised.
            return Ok(unsafe { environment.enter(items, &[], self.watch()) }?);
        };
        if environment.sweep()? > MOST_RETIRED {
            stream.queue().synchronize()?;
            environment.sweep()?;
        }
        // New data is read at once, as CUDA's driver does, and GCC's programs count on it: `firstprivate` is a `copyin` of
        // a temporary. No queued work knows a new mapping, so only what a queue has yet to bring to the host must wait.
        let mut queued = Vec::new();
        for item in items.iter_mut().filter(|item| item.flags.contains(Flags::TO)) {
            if item.flags.contains(Flags::ALWAYS) || environment.will_write(&item.section) {
                queued.push(*item);
                item.flags.remove(Flags::TO);
            }
        }
        // SAFETY: as promised.
        unsafe { environment.enter(items, &[], self.watch()) }?;
        let fresh = self.fresh.take();
        queued.retain(|it| {
            it.flags.contains(Flags::ALWAYS) || fresh.iter().any(|new| new.overlaps(&it.section))
        });
        // SAFETY: as promised.
        Ok(unsafe { environment.update_on(stream, &mut queued, Direction::ToDevice, self.watch()) }?)
    }

    /// # Safety
    /// See the module.
    pub unsafe fn exit(&self, clauses: &mut Clauses) -> Result<()> {
        let environment = self.device.environment;
        // SAFETY: as promised.
        self.origin.around(Event::ExitDataStart, Details::Other, || unsafe {
            for &(pointer, all) in &clauses.detaches {
                environment.detach(self.stream(), pointer, all, self.watch())?;
            }
            Ok(match self.stream() {
                Some(stream) => environment.exit_on_stream(stream, &mut clauses.items, self.watch()),
                None => environment.exit(&mut clauses.items, self.watch()),
            }?)
        })
    }

    /// # Safety
    /// See the module.
    pub unsafe fn update(&self, clauses: &mut Clauses) -> Result<()> {
        let environment = self.device.environment;
        // SAFETY: as promised.
        self.origin.around(Event::UpdateStart, Details::Other, || unsafe {
            // The clauses take effect in order.
            for run in clauses.items.chunk_by_mut(|a, b| a.flags & Flags::TO == b.flags & Flags::TO) {
                let direction =
                    if run[0].flags.contains(Flags::TO) { Direction::ToDevice } else { Direction::ToHost };
                match self.stream() {
                    Some(stream) => environment.update_on(stream, run, direction, self.watch()),
                    None => environment.update(run, direction, self.watch()),
                }?;
            }
            Ok(())
        })
    }
}

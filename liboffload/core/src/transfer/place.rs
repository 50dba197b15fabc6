//! One end of a copy, and its check against the allocation that it touches.

use offload_hal::{Address, Location, MemoryKind};

use crate::memory::{Block, Directory, Space, Use, program_holding};
use crate::work::Resource;
use crate::{Device, Error, Queue, Result};

/// The only side of a command that is not written.
pub(super) const SOURCE: &str = "source";

/// What a queue must keep until it has run a command.
pub(super) enum Needed<'a> {
    Nothing,
    SlabOf(Block<'a>),
    Program(Resource),
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub address: Address,
    /// `None`, like a host device, means the host's memory.
    pub device: Option<&'a Device>,
}

impl<'a> Place<'a> {
    /// The device, if this is not the host's memory.
    #[inline]
    pub(super) fn accelerator(self) -> Option<&'a Device> {
        self.device.filter(|device| !device.description().is_host)
    }

    #[inline]
    pub(super) fn location(self) -> Location<'a> {
        Location { address: self.address, device: self.accelerator().map(|device| &*device.hal) }
    }

    pub(super) fn at(self, offset: usize) -> Self {
        Self { address: self.address + offset, ..self }
    }

    #[inline]
    pub(super) fn is_reached_by(self, device: &Device) -> bool {
        self.accelerator().is_none_or(|owner| owner == device || device.hal.reaches(&*owner.hal))
    }

    #[inline]
    fn space(self) -> Space {
        self.device.map_or(Space::HOST, |device| device.space)
    }

    /// Memory that the library knows nothing about passes: it is the caller's own. `other` is the copy's other end.
    #[inline(always)]
    pub(super) fn check<'d>(
        self,
        side: &'static str,
        size: usize,
        other: Self,
        queue: Option<&Queue>,
        directory: &'d Directory,
    ) -> Result<Needed<'d>> {
        let (address, space) = (self.address, self.space());
        let block = match directory.block(space, address) {
            Some(block) => block,
            None => {
                if size > isize::MAX as usize || address.checked_add(size).is_none() {
                    return Err(Error::Overflow(side).into());
                }
                let may_be_global =
                    self.device.is_some() || queue.is_some_and(|queue| queue.device.description().is_host);
                if may_be_global
                    && let Some(program) = program_holding(side, side != SOURCE, space, address, size)?
                {
                    return Ok(Needed::Program(program));
                }
                let Some(block) = self.block_elsewhere(other, queue, directory) else {
                    return Ok(Needed::Nothing);
                };
                block
            }
        };
        let (owner, offset) = (block.owner(), address - block.base);
        let object = || format!("the allocation at {:#x}", block.base);
        let private = owner.kind == MemoryKind::Device;
        let home = Place { address, device: Some(&owner.device) }.accelerator();
        let problem = match block.usage() {
            Use::Never => Error::BetweenAllocations { side, address },
            Use::Freed => Error::UseAfterFree { side, address },
            Use::Live(length) if size > length.saturating_sub(offset) => {
                Error::PastEnd { side, size, offset, object: object(), length }
            }
            Use::Live(_) if private && home != self.accelerator() => {
                let given = self.device.map_or_else(|| "the host".into(), Device::uid);
                Error::WrongDevice { what: object(), owner: owner.device.uid(), given }
            }
            Use::Live(_) if private && queue.is_some_and(|queue| queue.context.id != owner.context) => {
                Error::WrongContext(object())
            }
            Use::Live(_) => return Ok(Needed::SlabOf(block)),
        };
        Err(problem.into())
    }

    /// The block in another address space that this most likely means, whether rightly or not.
    #[inline(always)]
    fn block_elsewhere<'d>(
        self,
        other: Self,
        queue: Option<&Queue>,
        directory: &'d Directory,
    ) -> Option<Block<'d>> {
        if self.space() != Space::HOST {
            return directory.block(Space::HOST, self.address);
        }
        let far = other.space().max(queue.map_or(Space::HOST, |queue| queue.device.space));
        let block = (far != Space::HOST).then(|| directory.block(far, self.address))?;
        // The host may well have memory of its own at the same address.
        block.filter(|_| !offload_process::memory::is_mapped(self.address, 1))
    }
}

//! Carries out one order, and replies.
//!
//! Each runs to its end before the next, outside any queue of the device. That costs a GPU a few microseconds, which the way
//! here hides, and leaves events and failures to the client alone.

use offload_hal::{
    self as hal, Address, Arguments, Command, Error, Geometry, Launch, Location, OwnedArguments, Result,
    Shape,
};
use smallvec::SmallVec;

use super::programs::Running;
use super::{Server, unknown};
use crate::pages;
use crate::protocol::{self, Call, Exchange, LaneId, Order, PIECE, Place, Reply};

pub struct Job {
    pub lane: LaneId,
    pub device: u32,
    pub is_alone: bool,
    pub order: Order,
    pub payload: Vec<u8>,
}

impl Job {
    /// Whether it is likely to take less time than handing it to another thread.
    #[inline]
    pub fn is_brief(&self) -> bool {
        const BYTES: usize = 64 << 10;
        match self.order {
            Order::Write(_) | Order::WriteBox(..) => self.payload.len() <= BYTES,
            Order::Read { size, .. } | Order::Copy { size, .. } | Order::Fill { size, .. } => size <= BYTES,
            Order::Call(ref call) => matches!(**call, Call::Time),
            _ => false,
        }
    }

    #[inline]
    pub fn kernel(&self) -> Option<Running> {
        let Order::Launch(launch) = &self.order else { return None };
        Some(Running::new(launch.kernel, &self.payload))
    }
}

impl Server {
    #[inline]
    pub fn carry_out(
        &self,
        &mut Job { lane, device, ref order, ref mut payload, .. }: &mut Job,
        flush: bool,
    ) {
        let mut buffer = Vec::new();
        let outcome = match *order {
            Order::Launch(ref launch) => self.launch(device, launch, payload).map(|()| &[][..]),
            Order::Read { address, size } if self.own_memory(device, address, size).is_some() => {
                // SAFETY: it is this read's turn, and the memory is there.
                Ok(unsafe { pages::bytes(address, size) })
            }
            Order::Call(ref call) => self.answer(device, call, payload, &mut buffer).map(|()| &*buffer),
            _ => self.transfer(device, order, payload, &mut buffer).map(|()| &*buffer),
        };
        self.reply(lane, outcome, flush);
    }

    #[inline]
    fn launch(&self, device: u32, launch: &protocol::Launch, values: &mut [u8]) -> Result<()> {
        let protocol::Launch { cooperative, word_arguments, float_arguments, ref sizes, .. } = *launch;
        let (device, kernel) = (self.device(device)?, self.programs.kernel(launch.kernel, device)?);
        let (kernel, geometry) = (&*kernel.hal, *launch.geometry.as_deref().unwrap_or(&Geometry::SINGLE));
        if self.memory.mirrors.is_used() {
            let mut rest = &mut *values;
            let each = sizes.iter().map_while(|&size| rest.split_off_mut(..size as usize));
            each.for_each(|argument| self.memory.translate(argument));
            self.memory.translate(rest);
        }
        let run = |arguments: Arguments<'_>| {
            let launch = Launch { kernel, geometry, arguments, cooperative, word_arguments, float_arguments };
            // SAFETY: the client's caller has promised that the kernel expects these arguments.
            unsafe { device.execute(Command::Launch(&launch)) }
        };
        let outcome = match self.memory.guards.are_on() {
            true => {
                self.run_guarded(Running::new(launch.kernel, values), || with_arguments(sizes, values, run))
            }
            false => with_arguments(sizes, values, run),
        };
        self.forward_output();
        self.send_patches();
        outcome
    }

    #[inline]
    pub fn send_patches(&self) {
        if self.memory.mirrors.is_used() {
            let send = |address, patch: &[u8]| {
                self.post(&Reply::Patch(address), patch, false);
                Ok::<_, std::convert::Infallible>(())
            };
            let Ok(()) = self.memory.mirrors.send_changes(send);
        }
    }

    /// What is read goes in `buffer`.
    fn transfer(&self, index: u32, order: &Order, payload: &[u8], buffer: &mut Vec<u8>) -> Result<()> {
        let own = |address| Place { address, device: Some(index) };
        let here = |bytes: &[u8]| Location { address: bytes.as_ptr().expose_provenance(), device: None };
        let span =
            |shape: &Shape, pitch| shape.span(pitch).filter(|_| !shape.is_empty()).ok_or_else(bad_shape);
        let mut room = |size: usize| {
            buffer.resize(if size <= PIECE { size } else { return Err(bad_shape()) }, 0);
            Ok(Location { address: buffer.as_mut_ptr().expose_provenance(), device: None })
        };
        let command = match *order {
            Order::Write(address) => Command::Copy {
                to: self.locate(own(address), payload.len())?,
                from: here(payload),
                size: payload.len(),
            },
            Order::Read { address, size } => {
                Command::Copy { to: room(size)?, from: self.locate(own(address), size)?, size }
            }
            Order::Copy { to, from, size } => {
                Command::Copy { to: self.locate(to, size)?, from: self.locate(from, size)?, size }
            }
            Order::WriteBox(address, ref shape) if span(shape, shape.from)? == payload.len() => {
                Command::StridedCopy {
                    to: self.locate(own(address), span(shape, shape.to)?)?,
                    from: here(payload),
                    shape,
                }
            }
            Order::ReadBox(address, ref shape) => {
                let (to, from) =
                    (room(span(shape, shape.to)?)?, self.locate(own(address), span(shape, shape.from)?)?);
                Command::StridedCopy { to, from, shape }
            }
            Order::CopyBox { to, from, ref shape } => {
                let (to, from) =
                    (self.locate(to, span(shape, shape.to)?)?, self.locate(from, span(shape, shape.from)?)?);
                Command::StridedCopy { to, from, shape }
            }
            Order::Fill { address, size } if size.checked_rem(payload.len()) == Some(0) => {
                Command::Fill { address: self.locate(own(address), size)?.address, pattern: payload, size }
            }
            Order::Prefetch { address, size, to_host } => Command::Prefetch { address, size, to_host },
            Order::Give(exchange) => return self.exchange(index, exchange, true),
            Order::Take(exchange) => return self.exchange(index, exchange, false),
            _ => return Err(bad_shape()),
        };
        // SAFETY: the buffers have their sizes, and the client has checked the rest against its allocations.
        unsafe { self.device(index)?.execute(command) }
    }

    /// Goes through all its pieces even after a failure, since the other server waits for each.
    fn exchange(
        &self,
        index: u32,
        Exchange { rank, tag, address, size }: Exchange,
        gives: bool,
    ) -> Result<()> {
        const MESSAGE: usize = 4 * PIECE;
        let mesh = self.connection.mesh().ok_or_else(|| unknown("path to rank", rank))?;
        let pass = |bytes: &mut [u8]| {
            let passed = if gives { mesh.send(rank, tag, bytes) } else { mesh.receive(rank, tag, bytes) };
            passed.map_err(|error| Error::Fault(format!("the path to rank {rank} failed: {error}")))
        };
        let (mut outcome, mut staging) = (Ok(()), Vec::new());
        for offset in (0..size).step_by(MESSAGE) {
            let (address, size) = (address.wrapping_add(offset), MESSAGE.min(size - offset));
            if self.own_memory(index, address, size).is_some() {
                // SAFETY: it is this copy's turn, and the memory is there.
                pass(unsafe { pages::bytes_mut(address, size) })?;
                continue;
            }
            staging.resize(size, 0);
            let stage = |staging: &mut [u8]| {
                let near = Location { address: staging.as_mut_ptr().expose_provenance(), device: None };
                let far = self.locate(Place { address, device: Some(index) }, size)?;
                let (to, from) = if gives { (near, far) } else { (far, near) };
                // SAFETY: as in `transfer`.
                unsafe { self.device(index)?.execute(Command::Copy { to, from, size }) }
            };
            outcome = outcome.and_then(|()| if gives { stage(&mut staging) } else { Ok(()) });
            pass(&mut staging)?;
            outcome = outcome.and_then(|()| if gives { Ok(()) } else { stage(&mut staging) });
        }
        outcome
    }

    /// The address, if the range is memory of this process.
    #[inline]
    pub fn own_memory(&self, device: u32, address: Address, size: usize) -> Option<Address> {
        let place = self.locate(Place { address, device: Some(device) }, size).ok()?;
        (place.device.is_none() && size > 0).then_some(address)
    }

    /// A GPU's driver refuses an address that means nothing, and so must the CPU.
    #[inline]
    fn locate(&self, Place { address, device }: Place, size: usize) -> Result<Location<'_>> {
        let device: Option<&dyn hal::Device> = device.map(|index| self.device(index)).transpose()?;
        let device = device.filter(|device| !device.description().is_host);
        if device.is_none() && !self.memory.has(address, size) {
            return Err(Error::InvalidValue(format!(
                "the device has no {size} bytes of memory at {address:#x}"
            )));
        }
        Ok(Location { address, device })
    }
}

#[inline]
fn with_arguments(
    sizes: &[u32],
    values: &mut [u8],
    run: impl FnOnce(Arguments<'_>) -> Result<()>,
) -> Result<()> {
    const WORD: usize = size_of::<usize>();
    const WORDS: [usize; 32] = [WORD; _];
    let (count, is_aligned) =
        (values.len() / WORD, values.is_empty() || values.as_ptr().cast::<usize>().is_aligned());
    if !sizes.is_empty() {
        if sizes.iter().map(|&size| size as usize).sum::<usize>() != values.len() {
            return Err(bad_shape());
        }
        let each = sizes.iter().scan(&*values, |rest, &size| rest.split_off(..size as usize));
        return OwnedArguments::new(each).lend(run);
    }
    if count > WORDS.len() || !is_aligned {
        return OwnedArguments::new(values.chunks(WORD)).lend(run);
    }
    let mut pointers = SmallVec::<[_; WORDS.len()]>::new();
    values.chunks_exact_mut(WORD).for_each(|word| pointers.push(word.as_mut_ptr().cast()));
    // SAFETY: each is a word of `values`.
    run(unsafe { Arguments::new(&pointers, &WORDS[..count]) })
}

fn bad_shape() -> Error {
    Error::InvalidValue("the order does not fit its data".into())
}

use std::marker::PhantomData;

use bytemuck::{NoUninit, Pod};

use crate::{Address, Allocation, Code, Context, Device, Error, MemoryKind, Place, Result, copy};

/// An array in a device's memory, which is freed when dropped. Its copies wait for no queue, and are done on return.
///
/// ```
/// # use offload::{Buffer, Context, Library};
/// # let library = Library::init()?;
/// # let device = library.devices()?[0];
/// let context = Context::new(&[device])?;
/// let mut buffer = Buffer::from_slice(&context, device, &[1, 2, 3])?;
/// buffer.write(1, &[5, 8])?;
/// assert_eq!(buffer.to_vec()?, [1, 5, 8]);
///
/// let error = buffer.write(2, &[13, 21]).unwrap_err();
/// assert_eq!(error.code(), offload::Code::INVALID_SIZE);
/// # Ok::<(), offload::Error>(())
/// ```
pub struct Buffer<'a, T> {
    context: &'a Context,
    device: Device,
    address: Address,
    len: usize,
    element: PhantomData<T>,
}

impl<'a, T: Pod> Buffer<'a, T> {
    /// Its elements are whatever the memory held.
    pub fn new(context: &'a Context, device: Device, len: usize) -> Result<Self> {
        let size = len.saturating_mul(size_of::<T>()).max(1);
        let address = context.allocate(device, MemoryKind::Device, size, align_of::<T>())?;
        Ok(Self { context, device, address, len, element: PhantomData })
    }

    pub fn from_slice(context: &'a Context, device: Device, values: &[T]) -> Result<Self> {
        let mut buffer = Self::new(context, device, values.len())?;
        buffer.write(0, values).map(|()| buffer)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Its first byte, for a [`copy`] on a queue.
    pub fn place(&self) -> Place {
        Place::on(self.device, self.address)
    }

    /// Replaces the elements from `start` on.
    pub fn write(&mut self, start: usize, values: &[T]) -> Result<()> {
        let (to, from) = (self.part(start, values.len())?, Place::host(values.as_ptr().expose_provenance()));
        // SAFETY: both ranges have that size, and the copy is done on return.
        unsafe { copy(None, to, from, size_of_val(values)) }
    }

    /// Fills `values` with the elements from `start` on.
    pub fn read(&self, start: usize, values: &mut [T]) -> Result<()> {
        let (from, size) = (self.part(start, values.len())?, size_of_val(values));
        // SAFETY: both ranges have that size, any bytes make a `T`, and the copy is done on return.
        unsafe { copy(None, Place::host(values.as_mut_ptr().expose_provenance()), from, size) }
    }

    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.len];
        self.read(0, &mut values).map(|()| values)
    }

    fn part(&self, start: usize, count: usize) -> Result<Place> {
        // `Context::free` is safe, so the memory may have gone.
        let Allocation { base, size } = self.context.allocation(self.address)?;
        let room = self.len.min((base + size - self.address) / size_of::<T>().max(1));
        if start.checked_add(count).is_none_or(|end| end > room) {
            let message = format!("{count} elements from {start} on run past a buffer of {room}");
            return Err(Error::new(Code::INVALID_SIZE, message));
        }
        Ok(Place::on(self.device, self.address + start * size_of::<T>()))
    }
}

impl<T> Drop for Buffer<'_, T> {
    fn drop(&mut self) {
        // It fails only if the memory has gone already.
        let _ = self.context.free(self.address);
    }
}

/// What [`Kernel::launch`](crate::Kernel::launch) can be given: a plain value, or a buffer for its address.
pub trait Argument {
    fn as_argument(&self) -> &[u8];
}

impl<T: NoUninit> Argument for T {
    fn as_argument(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }
}

impl<T> Argument for Buffer<'_, T> {
    fn as_argument(&self) -> &[u8] {
        self.address.as_argument()
    }
}

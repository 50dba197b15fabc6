//! Ranges of memory on either side of a copy.

use super::*;
use crate::process::keep;

/// A range in the host's memory or a device's.
///
/// Queued work outlives any borrow, so plain host memory is leaked; the process ends with its case anyway.
/// Other ranges may be out of bounds or freed: refusing those is the library's job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Memory {
    pub address: usize,
    pub size: usize,
    /// Null for host memory.
    pub device: Device,
}

impl Memory {
    /// Plain host memory, which the library knows nothing of.
    pub fn host<T: Pod>(values: &[T]) -> Self {
        let address = keep(values.to_vec()).as_mut_ptr().expose_provenance();
        Self { address, size: size_of_val(values), device: Device::NULL }
    }

    pub fn zeroed(size: usize) -> Self {
        Self::host(&vec![0u8; size])
    }

    /// Zeroed host memory that starts a page and shares none.
    pub fn pages(size: usize) -> Self {
        let page = rustix::param::page_size();
        let room = Self::zeroed(size + 2 * page);
        Self { address: room.address.next_multiple_of(page), size, ..room }
    }

    pub(super) fn allocated(device: Device, kind: ol_alloc_type_t, address: usize, size: usize) -> Self {
        Self { address, size, device: if kind == OL_ALLOC_TYPE_HOST { Device::NULL } else { device } }
    }

    pub fn range(self, offset: usize, size: usize) -> Self {
        Self { address: self.address + offset, size, ..self }
    }

    /// Element `index` of an array of `u32`.
    pub fn word(self, index: usize) -> Self {
        self.range(4 * index, 4)
    }

    pub fn raw(self) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.address)
    }

    /// The contents now, whatever is still queued.
    pub fn read<T: Pod>(self) -> Result<Vec<T>> {
        if self.device != Device::NULL {
            let copy = Self::zeroed(self.size);
            BLOCKING.copy(copy, self)?;
            return copy.read();
        }
        // SAFETY: a case reads only host memory that it knows to be live and that no running work writes.
        let bytes = unsafe { std::slice::from_raw_parts(self.raw().cast::<u8>(), self.size) };
        Ok(bytemuck::pod_collect_to_vec(bytes))
    }

    pub fn write<T: Pod>(self, values: &[T]) -> Result {
        BLOCKING.copy(self, Self::host(values))
    }

    /// The same range, to be reached from the host with no copy.
    pub fn on_host(self) -> Self {
        Self { device: Device::NULL, ..self }
    }
}

//! An accelerator for unit tests: it has a fixed amount of memory, reaches no other device, and can only copy.

use std::alloc::Layout;
use std::sync::Arc;

use offload_hal::{self as hal, Address, Command, Description, Error, MemoryKind, Result, Value};
use offload_process::sync::Mutex;
use offload_sys::{ol_device_info_t, ol_platform_backend_t};

use crate::transfer::Place;
use crate::{Context, Device};

pub struct Rig {
    pub fake: Arc<Fake>,
    pub device: Arc<Device>,
    pub context: Context,
}

impl Rig {
    pub fn new(memory_size: usize) -> Self {
        let description = Description { uid: "fake".into(), is_host: false, driver_id: 0, memory_size };
        let fake = Arc::new(Fake { description, books: Mutex::default() });
        let device = Arc::new(Device::new(ol_platform_backend_t::UNKNOWN, fake.clone()));
        Self { context: Context::new(std::slice::from_ref(&device)).unwrap(), fake, device }
    }

    pub fn allocate(&self, size: usize) -> crate::Result<Address> {
        self.context.allocate(&self.device, MemoryKind::Device, size, 1)
    }

    pub fn place(&self, size: usize) -> Place<'_> {
        Place { address: self.allocate(size).unwrap(), device: Some(&self.device) }
    }
}

pub struct Fake {
    description: Description,
    books: Mutex<Books>,
}

#[derive(Default)]
struct Books {
    held: usize,
    allocations: usize,
    copies: Vec<usize>,
}

impl Fake {
    pub fn held(&self) -> usize {
        self.books.lock().held
    }

    pub fn allocations(&self) -> usize {
        self.books.lock().allocations
    }

    pub fn copies(&self) -> Vec<usize> {
        self.books.lock().copies.clone()
    }
}

impl hal::Device for Fake {
    fn description(&self) -> &Description {
        &self.description
    }

    fn property(&self, _: ol_device_info_t) -> Result<Option<Value>> {
        Ok(None)
    }

    fn reaches(&self, _: &dyn hal::Device) -> bool {
        false
    }

    fn allocate(&self, _: MemoryKind, layout: Layout) -> Result<Address> {
        let mut books = self.books.lock();
        if books.held + layout.size() > self.description.memory_size {
            return Err(Error::OutOfMemory);
        }
        books.held += layout.size();
        books.allocations += 1;
        // SAFETY: no slab is empty.
        Ok(unsafe { std::alloc::alloc(layout) }.expose_provenance())
    }

    unsafe fn release(&self, _: MemoryKind, address: Address, layout: Layout) {
        self.books.lock().held -= layout.size();
        // SAFETY: it came from `allocate`.
        unsafe { std::alloc::dealloc(std::ptr::with_exposed_provenance_mut(address), layout) }
    }

    fn pin(&self, _: usize, _: usize, _: bool) -> Result<Option<Address>> {
        Err(Error::Unsupported("pinning"))
    }

    fn unpin(&self, _: usize) -> Result<()> {
        Err(Error::Unsupported("pinning"))
    }

    fn check_image(&self, _: &[u8]) -> Result<()> {
        Err(Error::Unsupported("loading"))
    }

    fn load(&self, _: &[u8], _: &[(&[u8], usize)]) -> Result<Box<dyn hal::Program>> {
        Err(Error::Unsupported("loading"))
    }

    fn create_queue(&self) -> Result<Box<dyn hal::Queue>> {
        Err(Error::Unsupported("queueing"))
    }

    unsafe fn execute(&self, command: Command<'_>) -> Result<()> {
        let Command::Copy { to, from, size } = command else {
            return Err(Error::Unsupported("this command"));
        };
        for device in to.device.into_iter().chain(from.device) {
            assert!(std::ptr::addr_eq(device, self), "asked to reach another device");
        }
        self.books.lock().copies.push(size);
        let source = std::ptr::with_exposed_provenance::<u8>(from.address);
        // SAFETY: the caller vouches for both ranges, and this device's memory is the host's.
        unsafe { source.copy_to(std::ptr::with_exposed_provenance_mut(to.address), size) };
        Ok(())
    }
}

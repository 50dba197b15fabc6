//! A device for the server. It touches every byte of the server's that a command names, for the sanitizer to judge.

use std::alloc::Layout;
use std::hint::black_box;
use std::sync::Arc;

use offload_hal::*;
use offload_sys::{ol_device_info_t, ol_dimensions_t, ol_kernel_parameter_t, ol_platform_backend_t};

/// Where every allocation is. Managed memory must be free in the client too.
pub const MEMORY: Address = 0x2000_0000_0000;

/// It is its own platform, program and kernel too.
#[derive(Clone)]
pub struct Card(Description);

impl Default for Card {
    fn default() -> Self {
        Self(Description { uid: "card".into(), is_host: false, driver_id: 0, memory_size: 1 << 20 })
    }
}

impl Platform for Card {
    fn backend(&self) -> ol_platform_backend_t {
        ol_platform_backend_t::CUDA
    }

    fn name(&self) -> &str {
        "card"
    }

    fn vendor(&self) -> &str {
        "nobody"
    }

    fn recognises(&self, _: &[u8]) -> bool {
        true
    }

    fn check_image(&self, _: &[String], _: &[u8]) -> Result<()> {
        Ok(())
    }

    fn start(&self) -> Result<Vec<Arc<dyn Device>>> {
        Ok(vec![Arc::new(self.clone()), Arc::new(self.clone())])
    }
}

impl Device for Card {
    fn description(&self) -> &Description {
        &self.0
    }

    fn property(&self, name: ol_device_info_t) -> Result<Option<Value>> {
        Ok((name == ol_device_info_t::NAME).then(|| Value::Text("card".into())))
    }

    fn limit(&self, _: Limit) -> Result<usize> {
        Ok(1)
    }

    fn set_limit(&self, _: Limit, _: usize) -> Result<()> {
        Ok(())
    }

    fn reaches(&self, _: &dyn Device) -> bool {
        true
    }

    fn allocate(&self, kind: MemoryKind, layout: Layout) -> Result<Address> {
        (layout.size() <= self.0.memory_size)
            .then_some(MEMORY + ((kind as usize) << 20))
            .ok_or(Error::OutOfMemory)
    }

    unsafe fn release(&self, _: MemoryKind, _: Address, _: Layout) {}

    fn pin(&self, _: usize, _: usize, _: bool) -> Result<Option<Address>> {
        Ok(None)
    }

    fn unpin(&self, _: usize) -> Result<()> {
        Ok(())
    }

    fn check_image(&self, _: &[u8]) -> Result<()> {
        Ok(())
    }

    fn load(&self, _: &[u8], _: &[(&[u8], usize)]) -> Result<Box<dyn Program>> {
        Ok(Box::new(self.clone()))
    }

    fn create_queue(&self) -> Result<Box<dyn Queue>> {
        unreachable!("a server has no queues")
    }

    unsafe fn execute(&self, command: Command<'_>) -> Result<()> {
        let (to, from, shape) = match command {
            Command::Copy { to, from, size } => (to, from, Shape::range(size)),
            Command::StridedCopy { to, from, shape } => (to, from, *shape),
            Command::Launch(launch) => {
                return Ok(launch.arguments.values().for_each(|it| _ = black_box(it.to_vec())));
            }
            _ => return Ok(()),
        };
        // The first rows and the last have the least and the greatest offsets.
        let last = |pitch| shape.span(pitch).map_or(0, |span| span - shape.width);
        for (place, last) in [(to, last(shape.to)), (from, last(shape.from))] {
            for offset in [0, last].into_iter().filter(|_| place.device.is_none() && shape.width > 0) {
                let row = std::ptr::with_exposed_provenance::<u8>(place.address + offset);
                // SAFETY: the caller's promise.
                black_box(unsafe { [row.read(), row.add(shape.width - 1).read()] });
            }
        }
        Ok(())
    }
}

impl Program for Card {
    fn names(&self, _: SymbolKind) -> Result<Vec<Box<[u8]>>> {
        Ok(vec![b"listed"[..].into()])
    }

    fn kernel(&self, name: &[u8]) -> Result<Option<Box<dyn Kernel>>> {
        Ok((!name.is_empty()).then(|| Box::new(self.clone()) as _))
    }

    fn global(&self, _: &[u8]) -> Result<Option<Global>> {
        Ok(Some(Global { address: MEMORY, size: 4, image_offset: Some(0), is_writable: true }))
    }
}

impl Kernel for Card {
    fn static_shared_memory(&self) -> u32 {
        0
    }

    fn max_group_size(&self) -> u32 {
        64
    }

    fn parameters(&self) -> Option<&[ol_kernel_parameter_t]> {
        Some(&[ol_kernel_parameter_t { offset: 0, size: 8 }, ol_kernel_parameter_t { offset: 8, size: 4 }])
    }

    fn limits(&self) -> Option<KernelLimits> {
        Some(KernelLimits {
            grid: [64; 3],
            group: [64; 3],
            group_size: 64,
            static_shared_memory: 0,
            shared_memory: 64,
            required_group: None,
            grid_counts_threads: true,
        })
    }

    fn best_group_size(&self, _: usize) -> Result<usize> {
        Ok(64)
    }

    fn max_cooperative_groups(&self, _: ol_dimensions_t, _: usize) -> Result<u32> {
        Ok(4)
    }
}

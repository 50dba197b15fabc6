//! Kernel launches, and the questions asked before one.

use bytemuck::NoUninit;

use super::*;

/// A launch being put together. It starts as one thread with no arguments.
#[derive(Clone)]
pub struct Launch {
    pub device: Device,
    pub kernel: Symbol,
    pub geometry: ol_kernel_launch_size_args_t,
    properties: Vec<(ol_kernel_launch_prop_type_t, u64)>,
    arguments: Vec<Vec<u8>>,
}

impl Launch {
    pub fn new(device: Device, kernel: Symbol) -> Self {
        let one = ol_dimensions_t { x: 1, y: 1, z: 1 };
        let geometry = ol_kernel_launch_size_args_t {
            Dimensions: 1,
            NumGroups: one,
            GroupSize: one,
            DynSharedMemory: 0,
        };
        Self { device, kernel, geometry, properties: Vec::new(), arguments: Vec::new() }
    }

    pub fn grid(mut self, groups: [u32; 3], group_size: [u32; 3]) -> Self {
        let [groups, group_size] = [groups, group_size].map(|[x, y, z]| ol_dimensions_t { x, y, z });
        (self.geometry.Dimensions, self.geometry.NumGroups, self.geometry.GroupSize) =
            (3, groups, group_size);
        self
    }

    pub fn threads(self, groups: u32, group_size: u32) -> Self {
        self.grid([groups, 1, 1], [group_size, 1, 1])
    }

    pub fn shared_memory(mut self, bytes: usize) -> Self {
        self.geometry.DynSharedMemory = bytes;
        self
    }

    pub fn value<T: Pod>(self, value: T) -> Self {
        self.bytes(bytemuck::bytes_of(&value))
    }

    pub fn bytes(mut self, argument: &[u8]) -> Self {
        self.arguments.push(argument.into());
        self
    }

    pub fn pointer(self, memory: Memory) -> Self {
        self.value(memory.address)
    }

    pub fn property<T: NoUninit>(mut self, property: ol_kernel_launch_prop_type_t, value: T) -> Self {
        let mut room = [UNTOUCHED; 8];
        room[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
        self.properties.push((property, u64::from_ne_bytes(room)));
        self
    }

    pub fn on(&self, queue: Queue) -> Result {
        let Self { device, kernel, geometry, mut properties, mut arguments } = self.clone();
        let list: Vec<_> = properties
            .iter_mut()
            .map(|(kind, value)| ol_kernel_launch_prop_t { type_: *kind, data: ptr::from_mut(value).cast() })
            .chain([ol_kernel_launch_prop_t {
                type_: OL_KERNEL_LAUNCH_PROP_TYPE_NONE,
                data: ptr::null_mut(),
            }])
            .collect();
        let (mut values, sizes): (Vec<_>, Vec<_>) =
            arguments.iter_mut().map(|bytes| (bytes.as_mut_ptr().cast(), bytes.len())).unzip();
        // SAFETY: the list has its end and both arrays have one element for each argument. The kernels in
        // `kernels/` touch only their own globals and the memory that a case passes them.
        let result = unsafe {
            ol!(olLaunchKernel(
                queue.raw(),
                device.raw(),
                kernel.raw(),
                &geometry,
                if properties.is_empty() { ptr::null() } else { list.as_ptr() },
                values.len(),
                if values.is_empty() { ptr::null_mut() } else { values.as_mut_ptr() },
                if sizes.is_empty() { ptr::null() } else { sizes.as_ptr() },
            ))
        };
        arguments.iter_mut().for_each(|bytes| overwrite(bytes, UNTOUCHED));
        overwrite(&mut values, ptr::null_mut());
        overwrite(&mut properties, (0, 0));
        result
    }

    pub fn optimal_group_size(&self) -> Result<usize> {
        let shared = self.geometry.DynSharedMemory;
        // SAFETY: the output has room.
        output(|size| unsafe {
            ol!(olCalculateOptimalOccupancy(self.device.raw(), self.kernel.raw(), shared, size))
        })
    }

    pub fn max_cooperative_groups(&self) -> Result<u32> {
        // SAFETY: the geometry is borrowed, and the output has room.
        output(|count| unsafe {
            ol!(olGetKernelMaxCooperativeGroupCount(
                self.device.raw(),
                self.kernel.raw(),
                &self.geometry,
                count
            ))
        })
    }
}

//! Kernels, and the packet and the block of arguments that launch one.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use offload_hal::{self as hal, Error, Geometry, KernelLimits, Launch, Result};
use offload_image::amd::{Argument, KernelMetadata};
use offload_sys::{ol_dimensions_t, ol_kernel_parameter_t};

use crate::api;
use crate::bindings::hsa_kernel_dispatch_packet_t;
use crate::blocks::Block;
use crate::device::Gpu;
use crate::flight::{Flight, Needs};

/// Far beyond what a compiler gives a kernel, so more means a damaged image.
const LARGEST_ARGUMENTS: u32 = 16 << 20;

pub struct AmdKernel {
    gpu: Arc<Gpu>,
    name: Arc<str>,
    /// The address of its descriptor.
    object: u64,
    limits: KernelLimits,
    parameters: Box<[ol_kernel_parameter_t]>,
    hidden: Box<[(ol_kernel_parameter_t, Hidden)]>,
    kernarg_size: usize,
    private_segment_size: u32,
    uses_dynamic_stack: bool,
}

/// The hidden arguments that are not zero. The rest are remainders, offsets, and services that this runtime lacks.
#[derive(Clone, Copy)]
enum Hidden {
    Groups(usize),
    GroupSize(usize),
    Dimensions,
    SharedMemory,
}

impl Hidden {
    fn of(argument: &Argument) -> Option<(ol_kernel_parameter_t, Self)> {
        let hidden = match argument.hidden()? {
            "block_count_x" => Self::Groups(0),
            "block_count_y" => Self::Groups(1),
            "block_count_z" => Self::Groups(2),
            "group_size_x" => Self::GroupSize(0),
            "group_size_y" => Self::GroupSize(1),
            "group_size_z" => Self::GroupSize(2),
            "grid_dims" => Self::Dimensions,
            "dynamic_lds_size" => Self::SharedMemory,
            _ => return None,
        };
        Some((
            ol_kernel_parameter_t { offset: argument.offset, size: argument.size.min(size_of::<u32>()) },
            hidden,
        ))
    }
}

/// A launch that has been checked, with its arguments in place.
pub struct Dispatch {
    kernel: Arc<str>,
    packet: hsa_kernel_dispatch_packet_t,
    arguments: Block,
}

// SAFETY: the packet's only pointer is to the block that comes with it.
unsafe impl Send for Dispatch {}

impl AmdKernel {
    pub fn new(gpu: &Arc<Gpu>, object: u64, metadata: &KernelMetadata) -> Result<Self> {
        let (hardware, kernarg_size) = (gpu.hardware(), metadata.kernarg_size);
        if kernarg_size > LARGEST_ARGUMENTS {
            return Err(Error::InvalidImage(format!("its arguments are said to take {kernarg_size} bytes")));
        }
        Ok(Self {
            gpu: gpu.clone(),
            name: metadata.name.as_str().into(),
            object,
            limits: KernelLimits {
                grid: hardware.grid,
                group: hardware.group,
                group_size: metadata.max_group_size.min(hardware.group_size),
                static_shared_memory: metadata.group_segment_size,
                shared_memory: hardware.shared_memory,
                required_group: metadata.required_group_size,
                grid_counts_threads: true,
            },
            parameters: metadata
                .parameters()
                .map(|it| ol_kernel_parameter_t { offset: it.offset, size: it.size })
                .collect(),
            hidden: metadata.arguments.iter().filter_map(Hidden::of).collect(),
            kernarg_size: kernarg_size as usize,
            private_segment_size: metadata.private_segment_size,
            uses_dynamic_stack: metadata.uses_dynamic_stack,
        })
    }

    pub fn of(kernel: &dyn hal::Kernel) -> &Self {
        (kernel as &dyn Any).downcast_ref().expect("the core launches a kernel only on its own device")
    }

    pub fn prepare(&self, launch: &Launch<'_>) -> Result<Dispatch> {
        if launch.cooperative {
            return Err(Error::Unsupported("cooperative launch"));
        }
        self.limits.check(launch, Some(&self.parameters))?;
        let Geometry { groups, group_size, shared_memory } = launch.geometry;
        let [groups, size] = [groups, group_size].map(|ol_dimensions_t { x, y, z }| [x, y, z]);
        // A packet counts its grid in threads, not in groups.
        let threads = [0, 1, 2].map(|axis| groups[axis] * size[axis]);
        let dimensions = 1 + threads.iter().rposition(|&count| count > 1).unwrap_or(0) as u32;

        let mut arguments = Block::take(&self.gpu.runtime, |runtime| &runtime.kernargs, self.kernarg_size)?;
        // SAFETY: the block was just taken.
        let bytes = unsafe { &mut arguments.bytes()[..self.kernarg_size] };
        bytes.fill(0);
        let mut write = |place: &ol_kernel_parameter_t, value: &[u8]| {
            bytes[place.offset..][..place.size].copy_from_slice(&value[..place.size])
        };
        self.parameters.iter().zip(launch.arguments.values()).for_each(|(place, value)| write(place, value));
        for (place, hidden) in &self.hidden {
            let value = match *hidden {
                Hidden::Groups(axis) => groups[axis],
                Hidden::GroupSize(axis) => size[axis],
                Hidden::Dimensions => dimensions,
                Hidden::SharedMemory => shared_memory as u32,
            };
            write(place, &value.to_le_bytes());
        }

        let stack = if self.uses_dynamic_stack { self.gpu.stack_size.load(Ordering::Relaxed) } else { 0 };
        let packet = hsa_kernel_dispatch_packet_t {
            setup: dimensions as u16,
            workgroup_size_x: size[0] as u16,
            workgroup_size_y: size[1] as u16,
            workgroup_size_z: size[2] as u16,
            grid_size_x: threads[0],
            grid_size_y: threads[1],
            grid_size_z: threads[2],
            private_segment_size: self.private_segment_size.max(stack),
            group_segment_size: self.limits.static_shared_memory + shared_memory as u32,
            kernel_object: self.object,
            kernarg_address: api::pointer(arguments.address),
            ..Default::default()
        };
        Ok(Dispatch { kernel: self.name.clone(), packet, arguments })
    }
}

impl Dispatch {
    /// # Safety
    /// The kernel, and the memory that its arguments name, stay valid until it has run.
    pub unsafe fn start(self, flight: &Flight) -> Result<()> {
        let (Self { kernel, packet, arguments }, ring) = (self, flight.ring()?);
        let started =
            flight.add(Needs { block: Some(Arc::new(arguments)), ..Needs::default() }, |after, done| {
                flight.gpu.health.note_dispatch(&kernel, after.previous.as_ref(), done);
                let packet = hsa_kernel_dispatch_packet_t { completion_signal: done.raw, ..packet };
                // SAFETY: as promised, and the piece holds the block and the signals.
                unsafe { ring.dispatch(after.previous.as_ref().map(|signal| signal.raw), packet) }
            });
        started.map(drop)
    }
}

impl hal::Kernel for AmdKernel {
    fn static_shared_memory(&self) -> u32 {
        self.limits.static_shared_memory
    }

    fn max_group_size(&self) -> u32 {
        self.limits.group_size
    }

    fn limits(&self) -> Option<KernelLimits> {
        Some(self.limits)
    }

    fn parameters(&self) -> Option<&[ol_kernel_parameter_t]> {
        Some(&self.parameters)
    }
}

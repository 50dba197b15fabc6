//! Kernels and their launches.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cudarc::driver::sys::CUfunction_attribute::*;
use offload_hal::{self as hal, Error, Geometry, KernelLimits, Launch, Result};
use offload_sys::{ol_dimensions_t, ol_kernel_parameter_t};

use crate::context::Context;
use crate::driver::{self, RawFunction};
use crate::properties::Limits;
use crate::stream::Stream;

/// The shared memory that any kernel may use. It has to opt in to more.
const DEFAULT_SHARED_MEMORY: usize = 48 << 10;

pub struct CudaKernel {
    context: Arc<Context>,
    function: RawFunction,
    name: Arc<str>,
    parameters: Option<Box<[ol_kernel_parameter_t]>>,
    limits: KernelLimits,
    has_opted_in: AtomicBool,
}

impl CudaKernel {
    pub fn new(
        context: &Arc<Context>,
        function: RawFunction,
        name: &[u8],
        parameters: Option<Box<[ol_kernel_parameter_t]>>,
    ) -> Result<Self> {
        let Limits { grid, group, shared_memory, .. } = context.limits;
        let (group_size, static_shared_memory) = context.within(|driver| {
            // SAFETY: the function is loaded, and the only pointer is an output.
            let get =
                |name| driver::output(|value| unsafe { driver.cuFuncGetAttribute(value, name, function) });
            Ok((
                get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as u32,
                get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as u32,
            ))
        })?;
        Ok(Self {
            context: context.clone(),
            function,
            name: String::from_utf8_lossy(name).into(),
            parameters,
            limits: KernelLimits {
                grid,
                group,
                group_size,
                static_shared_memory,
                shared_memory,
                required_group: None,
                grid_counts_threads: false,
            },
            has_opted_in: AtomicBool::new(false),
        })
    }

    #[inline]
    pub fn of(kernel: &dyn hal::Kernel) -> &Self {
        (kernel as &dyn Any).downcast_ref().expect("the core launches a kernel only on its own device")
    }

    /// # Safety
    /// The memory that the arguments name is valid until the kernel has run.
    #[inline]
    pub unsafe fn launch(&self, stream: Stream<'_>, launch: &Launch<'_>) -> Result<()> {
        let Geometry { groups, group_size: size, shared_memory } = launch.geometry;
        self.limits.check(launch, self.parameters.as_deref())?;
        let shared_memory = self.make_room(shared_memory)?;
        if launch.cooperative {
            hal::check_cooperative_grid(launch)?;
        }
        let (function, arguments) = (self.function, launch.arguments.pointers());
        let arguments = if arguments.is_empty() { std::ptr::null() } else { arguments.as_ptr() };
        stream.note_kernel(&self.name);
        // SAFETY: as promised; there is an argument for each parameter, which the driver reads before it returns.
        unsafe {
            let ol_dimensions_t { x, y, z } = groups;
            if launch.cooperative {
                stream.call(|driver, stream| {
                    driver.cuLaunchCooperativeKernel(
                        function,
                        x,
                        y,
                        z,
                        size.x,
                        size.y,
                        size.z,
                        shared_memory,
                        stream,
                        arguments,
                    )
                })
            } else {
                stream.directly(|driver, stream| {
                    driver.cuLaunchKernel(
                        function,
                        x,
                        y,
                        z,
                        size.x,
                        size.y,
                        size.z,
                        shared_memory,
                        stream,
                        arguments,
                        std::ptr::null(),
                    )
                })
            }
        }
    }

    /// Lets the kernel have this much dynamic shared memory, which is within its limits.
    #[inline]
    fn make_room(&self, dynamic: usize) -> Result<u32> {
        let (declared, most) = (self.limits.static_shared_memory as usize, self.limits.shared_memory);
        if dynamic + declared > DEFAULT_SHARED_MEMORY && !self.has_opted_in.load(Ordering::Acquire) {
            // Asking for the most at once leaves threads that race here nothing to undo.
            let (name, value) = (CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (most - declared) as i32);
            // SAFETY: the function is loaded.
            self.context.within(|driver| unsafe { driver.cuFuncSetAttribute(self.function, name, value) })?;
            self.has_opted_in.store(true, Ordering::Release);
        }
        Ok(dynamic as u32)
    }
}

impl hal::Kernel for CudaKernel {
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
        self.parameters.as_deref()
    }

    fn best_group_size(&self, shared_memory: usize) -> Result<usize> {
        self.limits.check_group(ol_dimensions_t { x: 1, y: 1, z: 1 }, shared_memory)?;
        self.make_room(shared_memory)?;
        // SAFETY: the function is loaded, and the only pointers are outputs.
        let size = self.context.within(|driver| unsafe {
            driver::output(|size| {
                driver.cuOccupancyMaxPotentialBlockSize(&mut 0, size, self.function, 0, shared_memory, 0)
            })
        });
        Ok(size? as usize)
    }

    fn max_cooperative_groups(&self, group_size: ol_dimensions_t, shared_memory: usize) -> Result<u32> {
        if !self.context.limits.has_cooperative_launch {
            return Err(Error::Unsupported("cooperative launch"));
        }
        let threads = self.limits.check_group(group_size, shared_memory)? as i32;
        self.make_room(shared_memory)?;
        // SAFETY: the function is loaded, and the only pointer is an output.
        let each = self.context.within(|driver| unsafe {
            driver::output(|groups| {
                driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(
                    groups,
                    self.function,
                    threads,
                    shared_memory,
                )
            })
        });
        Ok(each? as u32 * self.context.limits.multiprocessors)
    }
}

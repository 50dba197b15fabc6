//! Kernels and their launches. The driver has one error code for a bad launch, so each limit is checked here.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cudarc::driver::sys::CUfunction_attribute::*;
use offload_hal::{self as hal, Error, Geometry, Launch, Result};
use offload_sys::{ol_dimensions_t, ol_kernel_parameter_t};

use crate::context::Context;
use crate::driver::{self, RawFunction};
use crate::stream::Stream;

/// The shared memory that any kernel may use. It has to opt in to more.
const DEFAULT_SHARED_MEMORY: usize = 48 << 10;

pub struct CudaKernel {
    context: Arc<Context>,
    function: RawFunction,
    name: Arc<str>,
    parameters: Option<Box<[ol_kernel_parameter_t]>>,
    max_group_size: u32,
    static_shared_memory: u32,
    has_opted_in: AtomicBool,
}

impl CudaKernel {
    pub fn new(
        context: &Arc<Context>,
        function: RawFunction,
        name: &[u8],
        parameters: Option<Box<[ol_kernel_parameter_t]>>,
    ) -> Result<Self> {
        let (max_group_size, static_shared_memory) = context.within(|driver| {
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
            max_group_size,
            static_shared_memory,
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
        self.check_arguments(launch)?;
        check_axes("grid", "groups", groups, self.context.limits.grid)?;
        self.check_group(size)?;
        let shared_memory = self.make_room(shared_memory)?;
        if launch.cooperative {
            self.check_cooperative(&launch.geometry)?;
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

    #[inline]
    fn check_arguments(&self, launch: &Launch<'_>) -> Result<()> {
        let Some(parameters) = &self.parameters else { return Ok(()) };
        let (wanted, given) = (parameters.len(), launch.arguments.pointers().len());
        if wanted != given {
            return Err(refuse(format_args!("it takes {wanted} arguments, not {given}")));
        }
        for (index, (parameter, value)) in parameters.iter().zip(launch.arguments.values()).enumerate() {
            let (wanted, given) = (parameter.size, value.len());
            if given < wanted || given > wanted && !launch.word_arguments {
                return Err(refuse(format_args!(
                    "argument {index} has {given} bytes, but its parameter has {wanted}"
                )));
            }
        }
        Ok(())
    }

    /// Gives the number of threads.
    #[inline]
    fn check_group(&self, size: ol_dimensions_t) -> Result<u32> {
        check_axes("group", "threads", size, self.context.limits.group)?;
        let (threads, most) = (size.x.saturating_mul(size.y).saturating_mul(size.z), self.max_group_size);
        if threads > most {
            return Err(refuse(format_args!("a group has {threads} threads, and the kernel allows {most}")));
        }
        Ok(threads)
    }

    #[cold]
    fn check_cooperative(&self, &Geometry { groups, group_size, shared_memory }: &Geometry) -> Result<()> {
        let most = hal::Kernel::max_cooperative_groups(self, group_size, shared_memory)?;
        let count: u128 = [groups.x, groups.y, groups.z].map(u128::from).iter().product();
        if count > most.into() {
            return Err(refuse(format_args!(
                "it has {count} cooperative groups, and only {most} can run at once"
            )));
        }
        Ok(())
    }

    /// Lets the kernel have this much dynamic shared memory.
    #[inline]
    fn make_room(&self, dynamic: usize) -> Result<u32> {
        let (declared, most) = (self.static_shared_memory as usize, self.context.limits.shared_memory);
        let total = dynamic.saturating_add(declared);
        if total > most {
            return Err(refuse(format_args!(
                "it asks for {dynamic} bytes of shared memory beside the {declared} that it declares, and a group can have {most}"
            )));
        }
        if total > DEFAULT_SHARED_MEMORY && !self.has_opted_in.load(Ordering::Acquire) {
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
        self.static_shared_memory
    }

    fn max_group_size(&self) -> u32 {
        self.max_group_size
    }

    fn parameters(&self) -> Option<&[ol_kernel_parameter_t]> {
        self.parameters.as_deref()
    }

    fn best_group_size(&self, shared_memory: usize) -> Result<usize> {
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
        let threads = self.check_group(group_size)? as i32;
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

#[inline]
fn check_axes(
    whole: &str,
    parts: &str,
    ol_dimensions_t { x, y, z }: ol_dimensions_t,
    limits: [u32; 3],
) -> Result<()> {
    for ((axis, count), most) in [('x', x), ('y', y), ('z', z)].into_iter().zip(limits) {
        if count == 0 || count > most {
            return Err(refuse(format_args!(
                "its {whole} has {count} {parts} along {axis}, and may have 1 to {most}"
            )));
        }
    }
    Ok(())
}

#[cold]
fn refuse(why: std::fmt::Arguments<'_>) -> Error {
    Error::InvalidLaunch(why.to_string())
}

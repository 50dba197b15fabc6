//! Kernels written with `<offload/device.h>`, which run over a grid.
//!
//! The launching thread and the [`crew`] take rows of groups from a [`schedule`], and each runs its rows in a [`group`]
//! runner of its own.

mod contract;
mod fiber;
mod group;
mod schedule;
mod stacks;

use std::any::Any;
use std::sync::Arc;

use offload_hal::{
    self as hal, Address, Arguments, Error, Geometry, KernelLimits, Launch, OwnedArguments, Result,
};
use offload_image::PortableKernel;
use offload_sys::{ol_dimensions_t, ol_kernel_parameter_t};

use crate::{crew, machine};
use contract::Entry;
use group::{Call, Runner};
use schedule::Schedule;
pub use stacks::StackSize;

/// An NVIDIA GPU's, so that what runs there runs here, with as much shared memory as a core's cache might hold.
pub const LIMITS: KernelLimits = KernelLimits {
    grid: [i32::MAX as u32, 65_535, 65_535],
    group: [1024; 3],
    group_size: 1024,
    static_shared_memory: 0,
    shared_memory: 1 << 20,
    required_group: None,
    grid_counts_threads: false,
};

/// Long enough for a vectorised loop to reach its speed, and short enough for its fibers' stacks to stay in the cache.
pub const BEST_GROUP_SIZE: u32 = 256;

/// An image does not tell which kernel uses which variable, so each counts them all, up to more than any GPU gives one.
const MOST_DECLARED: usize = 256 << 10;

#[derive(Clone)]
pub struct GridKernel(Arc<Facts>);

struct Facts {
    name: String,
    entry: Entry,
    parameters: Vec<ol_kernel_parameter_t>,
    alignments: Vec<usize>,
    limits: KernelLimits,
    stack_size: Arc<StackSize>,
}

impl GridKernel {
    /// # Safety
    /// `address` is that of the function which `note` describes.
    pub unsafe fn new(
        note: PortableKernel,
        address: Address,
        declared: usize,
        stack_size: Arc<StackSize>,
    ) -> Self {
        let parameters = note.parameters.iter();
        Self(Arc::new(Facts {
            name: String::from_utf8_lossy(note.name).into(),
            // SAFETY: as promised.
            entry: unsafe { std::mem::transmute::<*mut _, Entry>(crate::memory::pointer(address)) },
            parameters: parameters
                .map(|it| ol_kernel_parameter_t { offset: it.offset, size: it.size })
                .collect(),
            alignments: note.alignments,
            limits: KernelLimits {
                static_shared_memory: declared.min(MOST_DECLARED).next_multiple_of(16) as u32,
                ..LIMITS
            },
            stack_size,
        }))
    }

    /// The kernel of a launch that is not a plain function's, if the launch suits it.
    pub fn checked<'a>(launch: &Launch<'a>) -> Result<&'a Self> {
        let kernel: &Self = (launch.kernel as &dyn Any)
            .downcast_ref()
            .expect("the core launches a kernel only on its own device");
        kernel.0.limits.check(launch, Some(&kernel.0.parameters))?;
        if launch.cooperative {
            hal::check_cooperative_grid(launch)?;
        }
        Ok(kernel)
    }

    /// # Safety
    /// The launch was [`checked`](Self::checked), and its arguments are the ones that the kernel expects.
    pub unsafe fn run(&self, geometry: Geometry, cooperative: bool, arguments: Arguments<'_>) -> Result<()> {
        let Facts { name, entry, alignments, stack_size, .. } = &*self.0;
        let run = |arguments: Arguments<'_>| {
            let arguments = arguments.pointers().as_ptr().expose_provenance();
            let call = Call { name, entry: *entry, arguments, geometry, stack_size: stack_size.get() };
            // SAFETY: as promised.
            unsafe { spread(&call, cooperative) }
        };
        let mut places = arguments.pointers().iter().zip(alignments);
        if places.all(|(pointer, alignment)| pointer.addr() & (alignment - 1) == 0) {
            run(arguments)
        } else {
            OwnedArguments::new(arguments.values()).lend(run)
        }
    }
}

/// # Safety
/// The call is valid.
unsafe fn spread(call: &Call<'_>, cooperative: bool) -> Result<()> {
    let schedule = Schedule::new(call.geometry.groups, machine::processor_count());
    let work = |thread| {
        let outcome = Runner::borrow(|runner| {
            // SAFETY: as promised.
            schedule.rows(thread).try_for_each(|row| unsafe { runner.run(call, row, schedule.has_failed()) })
        });
        outcome.unwrap_or_else(|error| schedule.fail(error));
    };
    match schedule.threads() - 1 {
        0 => work(0),
        helpers if cooperative => crew::all_at_once(helpers, &work)
            .map_err(|cause| Error::system("start a thread for each cooperative group", cause))?,
        helpers => crew::with_help(helpers, &work),
    }
    schedule.outcome()
}

impl hal::Kernel for GridKernel {
    fn static_shared_memory(&self) -> u32 {
        self.0.limits.static_shared_memory
    }

    fn max_group_size(&self) -> u32 {
        self.0.limits.group_size
    }

    fn parameters(&self) -> Option<&[ol_kernel_parameter_t]> {
        Some(&self.0.parameters)
    }

    fn limits(&self) -> Option<KernelLimits> {
        Some(self.0.limits)
    }

    fn best_group_size(&self, shared_memory: usize) -> Result<usize> {
        let size = ol_dimensions_t { x: BEST_GROUP_SIZE, y: 1, z: 1 };
        self.0.limits.check_group(size, shared_memory).map(|threads| threads as usize)
    }

    /// A group takes a processor, whatever its size.
    fn max_cooperative_groups(&self, group_size: ol_dimensions_t, shared_memory: usize) -> Result<u32> {
        self.0.limits.check_group(group_size, shared_memory).map(|_| machine::processor_count())
    }
}

//! `<<<...>>>` launches from CUDA or HIP source. They go to the default device, and wait for the kernel.

use std::cell::Cell;
use std::ffi::{c_uint, c_void};

use offload::Grid;

use crate::abi::{CudaArguments, cuda_source};
use crate::error::{Error, Result};
use crate::{devices, record, registry, report};

/// `dim3`, in which an unused dimension is 0.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dimensions([u32; 3]);

impl Dimensions {
    fn extents(self) -> [u32; 3] {
        let [x, y, z] = self.0;
        [x, y.max(1), z.max(1)]
    }

    fn count(self) -> u128 {
        self.extents().map(u128::from).iter().product()
    }
}

type Configuration = (Dimensions, Dimensions, usize, *mut c_void);

/// How deep launches may nest in each other's argument lists.
const DEPTH: usize = 8;

thread_local! {
    /// Newest first. An array has no destructor, so it also works while the process exits.
    static PUSHED: Cell<[Option<Configuration>; DEPTH]> = const { Cell::new([None; DEPTH]) };
}

#[unsafe(no_mangle)]
pub extern "C" fn __llvmPushCallConfiguration(
    grid: Dimensions,
    block: Dimensions,
    shared: usize,
    stream: *mut c_void,
) -> c_uint {
    let mut pushed = PUSHED.get();
    if pushed[DEPTH - 1].replace((grid, block, shared, stream)).is_some() {
        report::fatal(format_args!("kernel launches are nested more than {DEPTH} deep"));
    }
    pushed.rotate_right(1);
    PUSHED.set(pushed);
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn __llvmPopCallConfiguration(
    grid: &mut Dimensions,
    block: &mut Dimensions,
    shared: &mut usize,
    stream: &mut *mut c_void,
) -> c_uint {
    let mut pushed = PUSHED.get();
    let Some(newest) = pushed[0].take() else { report::fatal("a kernel was called without <<<...>>>") };
    (*grid, *block, *shared, *stream) = newest;
    pushed.rotate_left(1);
    PUSHED.set(pushed);
    0
}

/// The compiled code ignores the result, so a failure ends the program.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn llvmLaunchKernel(
    key: usize,
    grid: Dimensions,
    block: Dimensions,
    arguments: &CudaArguments,
    shared_memory: usize,
    _stream: *mut c_void,
) -> c_uint {
    let launch = || -> Result<()> {
        let device =
            devices::for_construct(-1)?.ok_or_else(|| Error::routine("there is no device to run it"))?;
        let _turn = record::turn(device);
        record::leave_out(device, "<<<...>>> launches");
        let (kernel, name) =
            (device.programs.kernel(key)?, device.programs.kernel_name(key).unwrap_or_default());
        let version_packs = || Some(!registry::library_at(key)?.passes_pointers()?);
        let refuse = |why: &str| Error::routine(format_args!("cannot run {name:?}: {why}"));
        if !device.is_cpu() {
            let grid = Grid {
                groups: grid.extents(),
                group_size: block.extents(),
                shared_memory,
                is_cooperative: false,
            };
            let parameters = kernel.handle.parameters()?;
            // A cubin does not name its compiler.
            let is_packed = arguments.is_packed(&parameters).or_else(version_packs).ok_or_else(|| {
                refuse("with only one-byte parameters, nothing tells how they are passed; make one of them an int")
            })?;
            if is_packed && !arguments.holds(&parameters) {
                return Err(refuse("clang 22 packs its arguments without regard to alignas; pass a pointer"));
            }
            let parameters = parameters.into_iter().enumerate();
            // SAFETY: the compiler's arguments.
            return Ok(unsafe {
                let values: Vec<_> =
                    parameters.map(|(index, place)| arguments.value(index, place, is_packed)).collect();
                kernel.handle.launch(None, grid, &values)
            }?);
        }
        let library = registry::library_at(key).ok_or_else(|| refuse("its library is not registered"))?;
        // SAFETY: the compiler's arguments.
        let words = unsafe { cuda_source::words(arguments, &library, key) };
        let (words, passing) = words.map_err(|why| refuse(&why))?;
        // A CPU kernel is a function for one thread, and cannot ask which.
        let lane = device.environment.lane();
        for _ in 0..grid.count().saturating_mul(block.count()) {
            // SAFETY: as above.
            lane.submit(|queue| unsafe { kernel.handle.launch_words(queue, Grid::SINGLE, &words, passing) })?;
        }
        Ok(lane.finish()?)
    };
    launch().map_or_else(|error| report::fatal(format_args!("kernel launch: {error}")), |()| 0)
}

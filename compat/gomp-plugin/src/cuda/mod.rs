//! CUDA devices, in this process or a remote one.

mod geometry;
mod record;

use std::collections::HashMap;
use std::ffi::{CStr, CString};

use offload::{Address, Device, Grid, InitialValue, Kernel, Place, Program, Queue, WordPassing};
use offload_process::env::Environment;
use offload_process::sync::Mutex;

use self::record::Record;
use crate::abi::{Arguments, Bounds, Dimensions, Entry, ImageVersion};
use crate::error::{Error, NAME, Result, refuse};
use crate::libgomp::{self, Interface};
use crate::session::Session;

/// For each thread of an OpenMP kernel, which keeps its stack in device memory.
const STACK_SIZE: usize = 128 << 10;

pub struct Cuda {
    seconds_per_tick: f64,
    /// For each team's `omp_low_lat_mem_space`.
    shared_memory: usize,
    images: Mutex<HashMap<usize, Image>>,
    /// The address and size of the stacks, which stay for the next kernel. It is locked while one uses them.
    stacks: Mutex<Option<(Address, usize)>>,
}

struct Image {
    program: Program,
    /// libgomp knows a function by the address of its element.
    functions: Box<[Function]>,
}

struct Function {
    name: CString,
    kernel: Kernel,
    dimensions: Dimensions,
}

impl Cuda {
    pub fn new(device: Device) -> Result<Self> {
        let shared_memory = match libgomp::accepted()?.interface {
            Interface::One => 0,
            Interface::Three => {
                Environment::of(NAME).number("GOMP_NVPTX_LOWLAT_POOL", 0..=1 << 30).unwrap_or(8 << 10)
            }
        };
        Ok(Self {
            seconds_per_tick: 1e-3 / (f64::from(device.clock_megahertz()?) * 1e3),
            shared_memory: shared_memory as usize,
            images: Mutex::default(),
            stacks: Mutex::default(),
        })
    }

    /// # Safety
    /// As for [`Session::load`].
    pub unsafe fn load(&self, session: &Session, version: ImageVersion, key: usize) -> Result<Vec<Entry>> {
        // SAFETY: as promised.
        let record = unsafe { Record::read(version, key) }?;
        let tick = self.seconds_per_tick.to_ne_bytes();
        let tick = InitialValue { name: c"__nvptx_clocktick", bytes: &tick, is_optional: true };
        // SAFETY: nothing runs in this process, and that variable is `omp_get_wtick`'s answer.
        let program = unsafe { Program::build(&session.context, session.device, &record.modules, &[tick]) }?;

        let function = |&(name, dimensions): &(&CStr, _)| {
            Ok(Function { name: name.into(), kernel: program.kernel(name)?, dimensions })
        };
        let functions = record.functions.iter().map(function).collect::<Result<Box<[_]>>>()?;
        let mut entries: Vec<_> =
            functions.iter().map(|it| Entry::new(std::ptr::from_ref(it).expose_provenance(), 1)).collect();
        let variable = |name| program.global(name).map(|it| Entry::new(it.address, it.size));
        for name in record.variables {
            entries.push(variable(name)?);
        }
        // libgomp fills it in, if the code has any use for it.
        let settings = match libgomp::accepted()?.interface {
            Interface::One => c"__gomp_device_num",
            Interface::Three => c"__gomp_additional_icvs",
        };
        entries.push(optional(variable(settings))?.unwrap_or_default());

        self.run_structors(
            session,
            &program,
            [c"__do_global_ctors__entry", c"__do_global_ctors__entry__mgomp"],
        )?;
        self.images.lock().insert(key, Image { program, functions });
        Ok(entries)
    }

    pub fn unload(&self, session: &Session, key: usize) -> Result<()> {
        let Some(Image { program, functions: _functions }) = self.images.lock().remove(&key) else {
            return Ok(());
        };
        self.run_structors(
            session,
            &program,
            [c"__do_global_dtors__entry", c"__do_global_dtors__entry__mgomp"],
        )
    }

    pub fn unload_all(&self, session: &Session) -> Result<()> {
        let keys: Vec<_> = self.images.lock().keys().copied().collect();
        keys.into_iter().try_for_each(|key| self.unload(session, key))
    }

    /// The kernel has one name in an OpenACC image, and another in an OpenMP image, where it takes the top of a stack.
    fn run_structors(&self, session: &Session, program: &Program, [plain, openmp]: [&CStr; 2]) -> Result<()> {
        if let Some(kernel) = optional(program.kernel(plain))? {
            // SAFETY: it has no parameters.
            unsafe { kernel.launch(None, Grid::SINGLE, &[]) }?;
        } else if let Some(kernel) = optional(program.kernel(openmp))? {
            // SAFETY: that is its parameter.
            self.with_stacks(session, 1, |stack| unsafe {
                launch(kernel, None, Grid::SINGLE, &[stack + STACK_SIZE])
            })?;
        }
        Ok(())
    }

    fn with_stacks(
        &self,
        session: &Session,
        count: usize,
        run: impl FnOnce(Address) -> Result<()>,
    ) -> Result<()> {
        let size = count * STACK_SIZE;
        let mut stacks = self.stacks.lock();
        if let Some((address, _)) = stacks.take_if(|(_, held)| *held < size) {
            session.free(address)?;
        }
        let (address, _) = match *stacks {
            Some(held) => held,
            None => *stacks.insert((session.allocate(size)?, size)),
        };
        run(address)
    }

    /// Frees the stacks, and tells whether there were any.
    pub fn give_up_stacks(&self, session: &Session) -> Result<bool> {
        let stacks = self.stacks.lock().take();
        stacks.map(|(address, _)| session.free(address)).transpose().map(|freed| freed.is_some())
    }

    /// # Safety
    /// `function` is from an entry of a loaded image, and `variables` is what libgomp made for it.
    pub unsafe fn run_openmp(
        &self,
        session: &Session,
        function: usize,
        variables: Address,
        bounds: Bounds,
    ) -> Result<()> {
        // SAFETY: as promised.
        let function = unsafe { Function::at(function) };
        let grid = function.blamed(geometry::openmp(function.kernel, bounds, self.shared_memory))?;
        session.before_synchronous_work()?;
        self.with_stacks(session, grid.groups[0] as usize * grid.group_size[1] as usize, |stacks| {
            // SAFETY: as promised, and there is a stack for each thread.
            unsafe { launch(function.kernel, None, grid, &[variables, stacks, STACK_SIZE]) }
        })
    }

    /// # Safety
    /// As for [`Session::run_openacc`].
    pub unsafe fn run_openacc(
        &self,
        session: &Session,
        queue: Option<&Queue>,
        function: usize,
        arguments: Arguments,
        asked: Dimensions,
    ) -> Result<()> {
        // SAFETY: as promised.
        let function = unsafe { Function::at(function) };
        let default_dimension = libgomp::accepted()?.default_dimension;
        let dimensions = std::array::from_fn(|axis| {
            // SAFETY: it is one of the three axes.
            let default = unsafe { default_dimension(axis as u32) }.max(0) as u32;
            [function.dimensions[axis], asked[axis], default].into_iter().find(|&it| it > 0).unwrap_or(0)
        });
        let grid = function.blamed(geometry::openacc(function.kernel, dimensions))?;
        if queue.is_none() {
            session.before_synchronous_work()?;
        }
        // SAFETY: as promised, and a freed table outlives the queued kernel.
        unsafe {
            match arguments {
                Arguments::OnDevice(table) => launch(function.kernel, queue, grid, &[table]),
                Arguments::OnHost(addresses) if addresses.is_empty() => {
                    launch(function.kernel, queue, grid, &[0])
                }
                Arguments::OnHost(addresses) => {
                    let (from, size) = (addresses.as_ptr().expose_provenance(), size_of_val(&*addresses));
                    let table = session.allocate(size)?;
                    offload::copy(None, session.at(table), Place::host(from), size)?;
                    launch(function.kernel, queue, grid, &[table])?;
                    session.free(table)
                }
            }
        }
    }
}

impl Function {
    /// # Safety
    /// `address` is from an entry of an image that stays loaded.
    unsafe fn at<'a>(address: usize) -> &'a Self {
        // SAFETY: as promised.
        unsafe { &*std::ptr::with_exposed_provenance(address) }
    }

    fn blamed<T>(&self, result: Result<T>) -> Result<T> {
        result.or_else(|error| refuse(format!("kernel {:?}: {error}", self.name)))
    }
}

/// # Safety
/// As for [`Kernel::launch`].
unsafe fn launch(kernel: Kernel, queue: Option<&Queue>, grid: Grid, words: &[usize]) -> Result<()> {
    // SAFETY: as promised.
    Ok(unsafe { kernel.launch_words(queue, grid, words, WordPassing::PointerArray) }?)
}

fn optional<T>(symbol: offload::Result<T>) -> Result<Option<T>> {
    match symbol {
        Err(error) if error.code() == offload::Code::NOT_FOUND => Ok(None),
        found => found.map(Some).map_err(Error::from),
    }
}

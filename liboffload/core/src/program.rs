//! Programs, their symbols, and launches.

use std::fmt;
use std::sync::Arc;

use offload_hal::{self as hal, Address, Arguments, Command, Geometry, Launch, SymbolKind};
use offload_sys::{ol_dimensions_t, ol_kernel_parameter_t};

use crate::memory::KnownGlobals;
use crate::recipe::Built;
use crate::variable::Variable;
use crate::{Context, Device, Error, Queue, Recipe, Result};

pub struct Program {
    // Dropped first, so that the image is never unloaded under the record's lock.
    known_globals: KnownGlobals,
    hal: Arc<dyn hal::Program>,
    image: Box<[u8]>,
    device: Arc<Device>,
    context: Arc<Context>,
}

impl Program {
    pub fn load(context: &Arc<Context>, device: &Device, recipe: &Recipe<'_>) -> Result<Self> {
        let device = context.device(device)?.clone();
        let Built { image, program } = recipe.build(&device)?;
        Ok(Self {
            known_globals: KnownGlobals::default(),
            hal: program.into(),
            image,
            device,
            context: context.clone(),
        })
    }

    pub fn destruct(&self) -> Result<()> {
        self.hal.destruct().map_err(self.device.cannot("run the image's destructors"))
    }

    pub fn image(&self) -> &[u8] {
        &self.image
    }

    /// Sorted, so that every run lists them alike.
    pub fn names(&self, kind: SymbolKind) -> Result<Vec<Box<[u8]>>> {
        let mut names = self.hal.names(kind).map_err(self.device.cannot("list the program's symbols"))?;
        names.sort_unstable();
        Ok(names)
    }

    pub fn kernel(self: &Arc<Self>, name: &[u8]) -> Result<Kernel> {
        let (hal, name) = self.found("kernel", name, self.hal.kernel(name))?;
        Ok(Kernel { hal, name, program: self.clone() })
    }

    pub fn global(self: &Arc<Self>, name: &[u8]) -> Result<Global> {
        let (hal, name) = self.found("global variable", name, self.hal.global(name))?;
        self.known_globals.add(self.device.space, &self.hal, &hal, name.clone());
        Ok(Global { hal, name, program: self.clone() })
    }

    fn found<T>(
        &self,
        kind: &'static str,
        name: &[u8],
        lookup: hal::Result<Option<T>>,
    ) -> Result<(T, String)> {
        let name = String::from_utf8_lossy(name).into_owned();
        let symbol = lookup.map_err(self.device.cannot(format_args!("look up the {kind} {name:?}")))?;
        match symbol {
            Some(symbol) => Ok((symbol, name)),
            None => Err(Error::NoSuchSymbol { kind, name }.into()),
        }
    }
}

pub struct Global {
    hal: hal::Global,
    name: String,
    program: Arc<Program>,
}

impl Global {
    pub fn address(&self) -> Address {
        self.hal.address
    }

    pub fn size(&self) -> usize {
        self.hal.size
    }

    /// # Safety
    /// `value` can take `size` bytes.
    pub unsafe fn read(&self, value: *mut u8, size: usize) -> Result<()> {
        // SAFETY: as promised.
        unsafe { self.variable().read(value, size) }
    }

    pub fn write(&self, value: &[u8]) -> Result<()> {
        self.variable().write(value)
    }

    fn variable(&self) -> Variable<'_> {
        Variable { device: &self.program.device, name: &self.name, global: self.hal }
    }

    /// The variable's bytes in the program's copy of its image, if it has any there.
    pub fn initial_value(&self) -> Option<&[u8]> {
        self.program.image.get(self.hal.image_offset?..)?.get(..self.hal.size)
    }
}

pub struct Kernel {
    hal: Box<dyn hal::Kernel>,
    name: String,
    program: Arc<Program>,
}

impl fmt::Display for Kernel {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the kernel {:?}", self.name)
    }
}

impl Kernel {
    #[inline]
    pub fn device(&self) -> &Device {
        &self.program.device
    }

    /// A new queue that can run it.
    pub fn new_queue(&self) -> Result<Queue> {
        Queue::new(&self.program.context, &self.program.device, false)
    }

    pub fn static_shared_memory(&self) -> u32 {
        self.hal.static_shared_memory()
    }

    pub fn max_group_size(&self) -> u32 {
        self.hal.max_group_size()
    }

    pub fn parameters(&self) -> Option<&[ol_kernel_parameter_t]> {
        self.hal.parameters()
    }

    pub fn address(&self) -> Option<Address> {
        self.hal.address()
    }

    pub fn best_group_size(&self, device: &Device, shared_memory: usize) -> Result<usize> {
        self.program.device.must_be(device, self)?;
        self.hal.best_group_size(shared_memory).map_err(device.cannot(format_args!("size a group of {self}")))
    }

    pub fn max_cooperative_groups(
        &self,
        device: &Device,
        size: ol_dimensions_t,
        shared_memory: usize,
    ) -> Result<u32> {
        self.program.device.must_be(device, self)?;
        let groups = self.hal.max_cooperative_groups(size, shared_memory);
        groups.map_err(device.cannot(format_args!("count the groups of {self}")))
    }

    /// A plain launch, for the caller to adjust and pass to [`launch`](Self::launch).
    #[inline]
    pub fn prepare<'a>(&'a self, geometry: Geometry, arguments: Arguments<'a>) -> Launch<'a> {
        Launch::new(&*self.hal, geometry, arguments)
    }

    /// With no queue, returns when the kernel has.
    ///
    /// # Safety
    /// `launch` was prepared by this kernel, with the arguments that it expects.
    #[inline(always)]
    pub unsafe fn launch(&self, queue: Option<&Queue>, device: &Device, launch: &Launch<'_>) -> Result<()> {
        self.program.device.must_be(device, self)?;
        let launched = match queue {
            Some(queue) => {
                queue.device.must_be(device, "the queue")?;
                if queue.context.id != self.program.context.id {
                    return Err(Error::WrongContext(self.to_string()).into());
                }
                // SAFETY: as promised.
                unsafe { queue.submit(Command::Launch(launch)) }
                    .inspect(|()| queue.work.keep(self.program.hal.clone()))
            }
            // SAFETY: as promised.
            None => unsafe { device.hal.execute(Command::Launch(launch)) },
        };
        launched.map_err(device.cannot(fmt::from_fn(move |out| write!(out, "launch {self}"))))
    }
}

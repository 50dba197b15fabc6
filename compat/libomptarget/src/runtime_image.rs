//! The CPU device runtime as an image, for a device that cannot call the copy in this library.

use std::ffi::CStr;
use std::sync::{Arc, OnceLock};

use offload::{Address, Global, Grid, Import, MemoryKind, Place, Program};
use offload_cpu_runtime::image::{self, FUNCTION_COUNT, Facts};
use offload_cpu_runtime::indirect::Target;
use offload_process::sync::Mutex;

use crate::device::Started;
use crate::{devices, libomp};

/// It is loaded when one of the program's images first needs it, and stays.
#[derive(Default)]
pub struct RuntimeImage(OnceLock<Loaded>);

struct Loaded {
    program: Program,
    addresses: [Address; FUNCTION_COUNT],
    run_league: offload::Kernel,
    facts: Global,
    /// What the device was last told, and the contents of that table.
    told: Mutex<(Facts, Arc<Vec<Target>>)>,
}

impl RuntimeImage {
    /// Binds those of `names` that the runtime has.
    pub fn imports(&self, device: &Started, names: &[&CStr]) -> offload::Result<Vec<Import<'static>>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let loaded = self.load(device)?;
        let all = image::functions().zip(loaded.addresses).map(|(name, address)| Import { name, address });
        Ok(all.filter(|import| names.contains(&import.name)).collect())
    }

    #[inline]
    pub fn run_league(&self) -> Option<offload::Kernel> {
        self.0.get().map(|loaded| loaded.run_league)
    }

    /// Tells it what new libraries have changed.
    pub fn inform(&self, device: &Started) -> offload::Result<()> {
        let needs_jumps = device.is_remote
            && device.is_cpu()
            && device.programs.indirect_targets().iter().any(Target::is_function);
        if needs_jumps || self.0.get().is_some() { self.load(device)?.inform(device) } else { Ok(()) }
    }

    pub fn start_libomp(&self, device: &Started) -> offload::Result<()> {
        // SAFETY: it takes no arguments.
        unsafe { self.load(device)?.program.kernel(image::START_LIBOMP)?.launch(None, Grid::SINGLE, &[]) }
    }

    fn load(&self, device: &Started) -> offload::Result<&Loaded> {
        match self.0.get() {
            Some(loaded) => Ok(loaded),
            // Not inside the cell: a thread that waited for it could be holding the loader's lock.
            None => Loaded::on(device).map(|loaded| self.0.get_or_init(|| loaded)),
        }
    }
}

impl Loaded {
    fn on(device: &Started) -> offload::Result<Self> {
        // SAFETY: it has no constructors, and imports only from the C library.
        let program = unsafe { Program::load(device.environment.context(), device.handle, bytes(), &[]) }?;
        let mut addresses = [0; _];
        program.global(image::FUNCTIONS)?.read(bytemuck::cast_slice_mut(&mut addresses))?;
        let loaded = Self {
            addresses,
            run_league: program.kernel(image::RUN_LEAGUE)?,
            facts: program.global(image::FACTS)?,
            told: Mutex::new((Facts::UNKNOWN, Arc::default())),
            program,
        };
        loaded.inform(device).map(|()| loaded)
    }

    fn inform(&self, device: &Started) -> offload::Result<()> {
        let (device_count, libomp) = (devices::count() as i32, libomp::file_name());
        let mut told = self.told.lock();
        let (mut facts, targets) = (told.0, device.programs.indirect_targets());
        (facts.device_number, facts.device_count) =
            (device.number as i32, device_count.max(facts.device_count));
        facts.libomp.iter_mut().zip(libomp).for_each(|(place, byte)| *place = byte);
        if targets != told.1 {
            facts.indirect_targets = send_table(device, &targets)?;
        }
        if facts != told.0 {
            // SAFETY: that is the variable's type.
            unsafe { self.facts.write(facts.bytes()) }?;
            if device.is_remote && facts.indirect_targets != told.0.indirect_targets {
                let forward_calls = self.program.kernel(image::FORWARD_CALLS)?;
                // SAFETY: it takes no arguments, and the lock keeps it alone.
                unsafe { forward_calls.launch(None, Grid::SINGLE, &[]) }?;
            }
            *told = (facts, targets);
        }
        Ok(())
    }
}

/// It is never freed, since a kernel may be reading it when the next one comes.
fn send_table(device: &Started, targets: &[Target]) -> offload::Result<Address> {
    let rows = targets.iter().flat_map(|target| [target.host, target.size, target.device]);
    let table: Vec<usize> = [targets.len()].into_iter().chain(rows).collect();
    let size = size_of_val(table.as_slice());
    let address = device.environment.allocate(MemoryKind::Device, size, align_of::<Target>())?;
    let (to, from) = (Place::on(device.handle, address), Place::host(table.as_ptr().expose_provenance()));
    // SAFETY: both sides have that size.
    unsafe { offload::copy(None, to, from, size) }.map(|()| address)
}

/// `cargo xtask install` links them in.
fn bytes() -> &'static [u8] {
    unsafe extern "C" {
        static offload_cpu_runtime_start: [u8; 0];
        static offload_cpu_runtime_end: [u8; 0];
    }
    let (start, end) = (&raw const offload_cpu_runtime_start, &raw const offload_cpu_runtime_end);
    // SAFETY: the two symbols enclose constant bytes.
    unsafe { std::slice::from_raw_parts(start.cast(), end.addr() - start.addr()) }
}

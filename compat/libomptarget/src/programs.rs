//! The libraries that one device has loaded, and their kernels.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use offload::Address;
use offload_cpu_runtime::indirect::{self, Target};
use offload_process::published::Published;
use offload_process::sync::Mutex;
use offload_support::Origin;
use rustc_hash::FxHashMap;

use crate::device::Started;
use crate::devices;
use crate::error::{Error, Result};
use crate::image::{Image, Kernel};
use crate::library::Library;

#[derive(Default)]
pub struct Programs {
    loaded: Mutex<Vec<Loaded>>,
    /// By [`KernelEntry::key`](crate::library::KernelEntry). Every launch reads it, so it is replaced, not locked.
    kernels: Published<FxHashMap<usize, Kernel>>,
    /// In order of host address.
    indirect: Published<Vec<Target>>,
    loads: AtomicU64,
}

struct Loaded {
    library: Arc<Library>,
    /// A library that this device cannot load matters only if one of its regions is sent here.
    image: std::result::Result<Image, String>,
}

impl Programs {
    #[inline(always)]
    pub fn kernel(&self, key: usize) -> Result<Kernel> {
        let kernel = self.kernels.read().and_then(|kernels| kernels.get(&key).copied());
        kernel.ok_or_else(|| self.why_missing(key))
    }

    /// A CPU kernel that needs no launch environment, and whether it [sees its thread](Kernel::sees_its_thread).
    #[inline(always)]
    pub fn plain_kernel(&self, key: usize) -> Option<(offload::Kernel, bool)> {
        let kernels = self.kernels.read()?;
        kernels.get(&key).filter(|it| it.league.is_none()).map(|it| (it.handle, it.sees_its_thread))
    }

    /// How many libraries have ever been loaded.
    pub fn loads(&self) -> u64 {
        self.loads.load(Ordering::Acquire)
    }

    /// For each loaded image: its module number, its library and its index there.
    pub fn modules(&self) -> Vec<(u64, Arc<Library>, usize)> {
        let module =
            |it: &Loaded| it.image.as_ref().ok().map(|image| (image.module, it.library.clone(), image.index));
        self.loaded.lock().iter().filter_map(module).collect()
    }

    pub fn program(&self, module: u64) -> Option<Arc<offload::Program>> {
        let loaded = self.loaded.lock();
        loaded
            .iter()
            .flat_map(|it| &it.image)
            .find(|image| image.module == module)
            .map(|image| image.program.clone())
    }

    pub fn indirect_targets(&self) -> Arc<Vec<Target>> {
        self.indirect.read().map(|targets| targets.to_arc()).unwrap_or_default()
    }

    pub fn lock(&self) -> impl Sized {
        self.loaded.lock()
    }

    pub fn kernel_name(&self, key: usize) -> Option<String> {
        let loaded = self.loaded.lock();
        let mut kernels = loaded.iter().flat_map(|it| &it.library.kernels);
        kernels.find(|kernel| kernel.key == key).map(|kernel| kernel.name.to_string_lossy().into_owned())
    }

    #[cold]
    fn why_missing(&self, key: usize) -> Box<Error> {
        let name = self.kernel_name(key).unwrap_or_default();
        let loaded = self.loaded.lock();
        let owner = loaded.iter().find(|it| it.library.kernels.iter().any(|kernel| kernel.key == key));
        Box::new(Error::NoKernel(match owner.map(|it| &it.image) {
            Some(Err(why)) => why.clone(),
            Some(Ok(_)) => format!("its device image has no kernel {name:?}"),
            None => "no registered library has a kernel for it; link with the offload flags that it was compiled with".into(),
        }))
    }

    /// Does nothing if the library is loaded already. The load itself runs with no lock held.
    pub fn load(&self, device: &'static Started, library: &Arc<Library>) {
        let has_it = |loaded: &[Loaded]| loaded.iter().any(|it| Arc::ptr_eq(&it.library, library));
        if has_it(&self.loaded.lock()) {
            return;
        }
        let fresh = Loaded { library: library.clone(), image: Image::load(device, library) };
        let mut loaded = self.loaded.lock();
        if !library.is_withdrawn() && !has_it(&loaded) {
            fresh.publish_globals(device);
            loaded.push(fresh);
            self.loads.fetch_add(1, Ordering::Release);
            self.publish_code(&loaded);
        }
    }

    /// Leaves the image loaded, for the regions that the rest of `exit` may still have.
    pub fn run_destructors(&self, library: &Arc<Library>) -> offload::Result<()> {
        let is_it = |it: &&Loaded| Arc::ptr_eq(&it.library, library);
        let program = self
            .loaded
            .lock()
            .iter()
            .find(is_it)
            .and_then(|it| Some(it.image.as_ref().ok()?.program.clone()));
        program.map_or(Ok(()), |program| program.run_destructors())
    }

    /// Gives the module number of the image that went.
    pub fn unload(&self, device: &Started, library: &Arc<Library>) -> Option<u64> {
        let mut loaded = self.loaded.lock();
        let index = loaded.iter().position(|it| Arc::ptr_eq(&it.library, library))?;
        let gone = loaded.remove(index);
        let environment = &device.environment;
        for (host, address) in gone.image.iter().flat_map(|image| &image.globals) {
            if environment.mapping_at(host.start).is_some_and(|mapping| mapping.device == *address) {
                let _ = environment.disassociate(host.start, Origin::Global);
            }
        }
        // Another library may define some of the same variables.
        loaded.iter().for_each(|it| it.publish_globals(device));
        self.publish_code(&loaded);
        // Unloading runs the image's destructors.
        drop(loaded);
        gone.image.ok().map(|image| image.module)
    }

    fn publish_code(&self, loaded: &[Loaded]) {
        // Libraries that share an inline function share its key. The first one wins, as its globals do.
        let images = loaded.iter().rev().flat_map(|it| &it.image);
        let targets = images.clone().flat_map(|image| &image.indirect);
        let mut indirect: Vec<_> = targets
            .map(|(host, device)| Target { host: host.start, size: host.len(), device: *device })
            .collect();
        indirect.sort_by_key(|target| target.host);
        self.indirect.replace(Some(Arc::new(indirect)));
        self.kernels
            .replace(Some(Arc::new(images.flat_map(|image| image.kernels.iter().copied()).collect())));
    }
}

impl Loaded {
    fn publish_globals(&self, device: &Started) {
        for &(host, address) in self.image.iter().flat_map(|image| &image.globals) {
            // A C++ inline variable is listed by every library that uses it, and the first keeps it.
            let _ = device.environment.associate(host, address, Origin::Global);
        }
    }
}

/// What a host function or virtual table is on a CPU device. Any other address stays as it is.
pub extern "C" fn indirect_target(host: usize, device: u32) -> Address {
    let Some(device) = devices::if_started(device as usize) else { return host };
    device.programs.indirect.read().map_or(host, |targets| indirect::translate(&targets, host))
}

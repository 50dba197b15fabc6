//! The libraries that have registered device code.
//!
//! Registration runs inside `dlopen` and `dlclose`, under the loader's lock, and loading a CPU image takes that
//! lock too. So nothing here waits for a load: registering only takes a note, and each device catches up when it
//! is next used.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc};

use offload_process::sync::Mutex;

use crate::abi::Descriptor;
use crate::library::Library;
use crate::loader::{self, Object};
use crate::{devices};

struct Registration {
    descriptor: Descriptor,
    object: Option<Object>,
    /// Decoded when first needed.
    library: Option<Arc<Library>>,
}

impl Registration {
    fn is_executable(&self) -> bool {
        self.object.as_ref().is_some_and(|object| object.is_executable)
    }

    fn library(&mut self) -> Arc<Library> {
        let (descriptor, permanent) = (self.descriptor, self.is_executable());
        // SAFETY: it is registered, and cannot be withdrawn while the registry is locked.
        self.library.get_or_insert_with(|| Arc::new(unsafe { descriptor.decode(permanent) })).clone()
    }
}

static REGISTRATIONS: Mutex<Vec<Registration>> = Mutex::new(Vec::new());
static VERSION: AtomicU64 = AtomicU64::new(1);
static EXITING: AtomicBool = AtomicBool::new(false);

/// Grows with each registration. Never 0.
#[inline]
pub fn version() -> u64 {
    VERSION.load(Ordering::Acquire)
}

pub fn libraries() -> Vec<Arc<Library>> {
    REGISTRATIONS.lock().iter_mut().map(Registration::library).collect()
}

/// The library of the executable or shared object that holds `address`.
pub fn library_at(address: usize) -> Option<Arc<Library>> {
    let holds =
        |it: &&mut Registration| it.object.as_ref().is_some_and(|object| object.addresses.contains(&address));
    REGISTRATIONS.lock().iter_mut().find(holds).map(Registration::library)
}

/// # Safety
/// The descriptor stays valid until it is unregistered; for ever, if it is the executable's.
pub unsafe fn register(descriptor: Descriptor) {
    let object = loader::object_at(descriptor.address());
    let mut registrations = REGISTRATIONS.lock();
    if registrations.iter().all(|known| known.descriptor != descriptor) {
        registrations.push(Registration { descriptor, object, library: None });
        VERSION.fetch_add(1, Ordering::Release);
    }
}

/// At exit the compiler unregisters before destructor functions and other threads are done with the device, so
/// then everything stays as it is.
pub fn unregister(descriptor: Descriptor) {
    let mut registrations = REGISTRATIONS.lock();
    let Some(index) = registrations.iter().position(|known| known.descriptor == descriptor) else { return };
    if registrations[index].is_executable() {
        EXITING.store(true, Ordering::Relaxed);
    }
    if EXITING.load(Ordering::Relaxed) {
        // An exit handler may still close the library, so copy what will be needed of it.
        registrations[index].library();
        return;
    }
    let Registration { object, library, .. } = registrations.remove(index);
    drop(registrations);
    if let Some(library) = library {
        library.withdraw();
        devices::known().for_each(|device| device.unload(&library, object.as_ref()));
    }
}

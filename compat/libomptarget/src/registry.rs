//! The libraries that have registered device code.
//!
//! Registration runs inside `dlopen` and `dlclose`, under the loader's lock, and loading a CPU image takes that
//! lock too. So nothing here waits for a load: registering only takes a note, and each device catches up when it
//! is next used. Only a GPU's driver starts at once.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Once};

use offload_process::fork::{Release, Side, hold_across_fork};
use offload_process::sync::Mutex;

use crate::abi::Descriptor;
use crate::library::Library;
use crate::{arch, devices, heap, libomp, loader, ompt, report, stack};

struct Registration {
    descriptor: Descriptor,
    /// Those of the executable or shared object that registered.
    addresses: Range<usize>,
    is_executable: bool,
    /// It has unregistered, but only because the process is exiting.
    lingers: bool,
    /// Decoded when first needed.
    library: Option<Arc<Library>>,
}

impl Registration {
    fn library(&mut self) -> Arc<Library> {
        let (descriptor, permanent) = (self.descriptor, self.is_executable);
        // SAFETY: it is registered, and cannot be withdrawn while the registry is locked.
        self.library.get_or_insert_with(|| Arc::new(unsafe { descriptor.decode(permanent) })).clone()
    }

    /// Call it with the registry unlocked.
    fn withdraw(self) {
        forget_names(&self.addresses);
        if let Some(library) = self.library {
            library.withdraw();
            devices::started().for_each(|device| device.unload(&library));
        }
    }
}

static REGISTRATIONS: Mutex<Vec<Registration>> = Mutex::new(Vec::new());
static VERSION: AtomicU64 = AtomicU64::new(1);
/// The registrations that do not linger.
static ACTIVE: AtomicUsize = AtomicUsize::new(0);

/// Grows with each registration. Never 0.
#[inline]
pub fn version() -> u64 {
    VERSION.load(Ordering::Acquire)
}

/// Whether no library is left to unregister.
pub fn is_empty() -> bool {
    ACTIVE.load(Ordering::Relaxed) == 0
}

pub fn libraries() -> Vec<Arc<Library>> {
    REGISTRATIONS.lock().iter_mut().map(Registration::library).collect()
}

/// The library of the executable or shared object that holds `address`.
pub fn library_at(address: usize) -> Option<Arc<Library>> {
    REGISTRATIONS.lock().iter_mut().find(|it| it.addresses.contains(&address)).map(Registration::library)
}

/// # Safety
/// The descriptor stays valid until it is unregistered; for ever, if it is the executable's.
pub unsafe fn register(descriptor: Descriptor) {
    static FORK_HANDLER: Once = Once::new();
    FORK_HANDLER.call_once(|| {
        hold_across_fork(hold_everything);
        // SAFETY: this library is never unloaded.
        unsafe { libc::atexit(libomp::note_exit) };
    });
    // A GPU's driver shuts down in an exit handler that it installs when it starts. So it must start before the library
    // installs its own, or it would be gone for the library's static destructors. It must also start before other threads
    // see the library: they would need the dynamic loader's lock for it, which this thread may hold.
    // SAFETY: as promised.
    unsafe { descriptor.images() }
        .filter(|image| !arch::is_native(image))
        .for_each(devices::start_driver_for);

    let object = loader::object_at(descriptor.address());
    let (addresses, is_executable) = object.map_or((0..0, false), |it| (it.addresses, it.is_executable));
    let mut registrations = REGISTRATIONS.lock();
    // An exit handler may have closed a lingering library, and opened this one in its place.
    let replaced = |old: &mut Registration| {
        old.lingers && old.addresses.start < addresses.end && addresses.start < old.addresses.end
    };
    let stale: Vec<_> = registrations.extract_if(.., replaced).collect();
    if registrations.iter().all(|known| known.descriptor != descriptor) {
        registrations.push(Registration {
            descriptor,
            addresses,
            is_executable,
            lingers: false,
            library: None,
        });
        ACTIVE.fetch_add(1, Ordering::Relaxed);
        VERSION.fetch_add(1, Ordering::Release);
    }
    drop(registrations);
    stale.into_iter().for_each(Registration::withdraw);
}

/// Adds a library that no program registered, for good.
pub fn adopt(library: Library) {
    let (descriptor, library) = (Descriptor::NONE, Some(Arc::new(library)));
    REGISTRATIONS.lock().push(Registration {
        descriptor,
        addresses: 0..0,
        is_executable: false,
        lingers: false,
        library,
    });
    VERSION.fetch_add(1, Ordering::Release);
}

/// At exit a library unregisters before destructor functions and other threads are done with it, so it stays.
pub fn unregister(descriptor: Descriptor) {
    let is_executable = loader::object_at(descriptor.address()).is_some_and(|object| object.is_executable);
    let lingers = is_executable || stack::is_inside_exit();
    if lingers {
        libomp::prepare_for_exit();
        devices::meet_waiting_servers();
    }
    let mut registrations = REGISTRATIONS.lock();
    let Some(index) = registrations.iter().position(|it| it.descriptor == descriptor && !it.lingers) else {
        return;
    };
    let was_last = ACTIVE.fetch_sub(1, Ordering::Relaxed) == 1;
    if lingers {
        let registration = &mut registrations[index];
        registration.lingers = true;
        if !is_executable {
            // An exit handler may still close it, with no further word.
            registration.library();
            forget_names(&registration.addresses);
        }
        let library = registration.library.clone();
        drop(registrations);
        library.iter().for_each(run_destructors);
    } else {
        let registration = registrations.remove(index);
        drop(registrations);
        registration.withdraw();
    }
    if was_last {
        devices::started().for_each(ompt::retract);
    }
}

fn run_destructors(library: &Arc<Library>) {
    // A CPU device sees to them itself.
    for device in devices::started().filter(|device| !device.is_cpu()) {
        if let Err(error) = device.programs.run_destructors(library)
            && !report::is_failing()
        {
            report::warning(error);
        }
    }
}

/// Mappings outlive the library that made them, but their names are its strings.
fn forget_names(addresses: &Range<usize>) {
    devices::started()
        .for_each(|device| device.environment.forget_labels(|label| addresses.contains(&label.0)));
}

fn hold_everything() -> Release {
    let after_fork = libomp::watch_fork();
    let locks = (REGISTRATIONS.lock(), heap::ON_HOST.lock_for_fork());
    let devices: Vec<_> = devices::started().map(|device| device.hold_across_fork()).collect();
    Box::new(|side| {
        devices.into_iter().for_each(|release| release(side));
        drop(locks);
        after_fork(side);
        if side == Side::Child && libomp::helpers_are_lost() {
            // A new version sends the first construct down the slow path, which writes them off.
            VERSION.fetch_add(1, Ordering::Release);
        }
    })
}

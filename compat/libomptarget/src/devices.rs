//! OpenMP's device numbers.
//!
//! A device gets the next number when a library with an image for it is first seen, so a program for GPUs does not
//! count the CPU devices. Remote devices come first among those that are seen together. The host's number is the one after the last.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Once, OnceLock};

use offload::Backend;
use offload_process::aside;
use offload_process::sync::Mutex;

use crate::device::{Device, Started};
use crate::error::{Error, Result};
use crate::library::Library;
use crate::settings::{Policy, SETTINGS};
use crate::{check, libomp, registry, report};

/// `omp_initial_device`; to a construct, the default device.
pub const INITIAL_OR_DEFAULT: i64 = -1;

static DEVICES: boxcar::Vec<Device> = boxcar::Vec::new();
/// Those that nearly every construct means. Finding them takes no arithmetic.
static FIRST: [OnceLock<&Device>; 16] = [const { OnceLock::new() }; _];
/// The registry's version when the list was last complete.
static SEEN: AtomicU64 = AtomicU64::new(0);
static SHARED_MEMORY: AtomicBool = AtomicBool::new(false);
static REMOTE_LEFT_OUT: AtomicBool = AtomicBool::new(false);

pub const NOT_SHARED_REMOTELY: &str = "it requires unified_shared_memory, which a remote device cannot give";

/// The devices that have a number so far.
pub fn known() -> impl Iterator<Item = &'static Device> {
    DEVICES.iter().map(|(_, device)| device)
}

pub fn started() -> impl Iterator<Item = &'static Started> {
    known().filter_map(Device::if_started)
}

pub fn if_started(number: usize) -> Option<&'static Started> {
    DEVICES.get(number)?.if_started()
}

/// Also the host's number.
#[inline]
pub fn count() -> usize {
    if SEEN.load(Ordering::Acquire) != registry::version() {
        discover();
    }
    DEVICES.count()
}

/// Whether a library said `requires unified_shared_memory`.
#[inline]
pub fn share_memory() -> bool {
    SHARED_MEMORY.load(Ordering::Relaxed)
}

pub fn require_shared_memory() {
    SHARED_MEMORY.store(true, Ordering::Relaxed);
}

/// The device that a routine's argument means; `None` for the host.
pub fn numbered(number: i64) -> Result<Option<&'static Device>> {
    let count = count();
    match usize::try_from(number) {
        Ok(index) if index <= count => Ok(DEVICES.get(index).filter(|_| index < count)),
        _ if number == INITIAL_OR_DEFAULT => Ok(None),
        // Turning offload off should not break a program that names its device.
        Ok(_) if SETTINGS.policy == Policy::Disabled => Ok(None),
        _ => Err(Error::NoSuchDevice { number, count }.into()),
    }
}

/// The same, ready for use.
#[inline(always)]
pub fn ready(number: i32) -> Result<Option<&'static Started>> {
    if_ready(number.into()).map_or_else(|| make_ready(number.into()), |device| Ok(Some(device)))
}

#[inline(always)]
pub fn if_ready(number: i64) -> Option<&'static Started> {
    let index = number as usize;
    FIRST
        .get(index)
        .map_or_else(move || aside(move || DEVICES.get(index)), |first| first.get().copied())?
        .if_ready()
}

#[cold]
fn make_ready(number: i64) -> Result<Option<&'static Started>> {
    numbered(number)?.map(Device::ready).transpose()
}

/// The number of the device that a construct's argument stands for.
#[inline(always)]
pub fn meant_by(number: i64) -> i64 {
    if number == INITIAL_OR_DEFAULT { libomp::default_device() } else { number }
}

/// The device that a construct runs on; `None` for the host.
pub fn for_construct(number: i64) -> Result<Option<&'static Started>> {
    make_ready_for_construct(number, meant_by(number))
}

pub fn make_ready_for_construct(number: i64, meant: i64) -> Result<Option<&'static Started>> {
    if count() == 0 { without_devices(number).map(|()| None) } else { make_ready(meant) }
}

#[cold]
fn without_devices(number: i64) -> Result<()> {
    match SETTINGS.policy {
        Policy::Mandatory if number != 0 => return Err(Error::NoDevices(why_none().0).into()),
        // With no devices, 0 is the host. But whoever names it may not know that there are none.
        Policy::Mandatory | Policy::Default => {
            static EXPLAINED: Once = Once::new();
            if !EXPLAINED.is_completed()
                && let (why, is_surprising) = why_none()
            {
                EXPLAINED.call_once(|| {
                    if is_surprising {
                        report::warning(format_args!("target regions run on the host, because {why}"));
                    }
                });
            }
        }
        Policy::Disabled => {}
    }
    Ok(())
}

/// Why there are no devices, and whether the machine has some that refuse the program.
pub fn why_none() -> (String, bool) {
    let explain = || -> offload::Result<_> {
        let (offload, libraries) = (offload()?, registry::libraries());
        let mut devices = offload.devices()?;
        devices.dedup_by_key(|device| device.architecture().ok());
        let images = || libraries.iter().flat_map(|library| &library.images);
        let refusals =
            devices.iter().flat_map(|device| images().filter_map(|image| device.check_image(image).err()));
        let mut reasons: Vec<_> = refusals.map(|refusal| refusal.to_string()).collect();
        let is_surprising = !reasons.is_empty();
        if images().next().is_none() {
            reasons.push("it has no device images".into());
        }
        if REMOTE_LEFT_OUT.load(Ordering::Relaxed) {
            reasons.push(NOT_SHARED_REMOTELY.into());
        }
        for platform in offload.platforms()? {
            if let Some(reason) = platform.unavailable_reason()? {
                reasons.push(format!("platform {} has no devices: {reason}", platform.name()?));
            }
        }
        Ok((format!("no device can run this program:\n  {}", reasons.join("\n  ")), is_surprising))
    };
    explain().unwrap_or_else(|error| (error.to_string(), true))
}

/// Threads that race here repeat each other's work rather than wait, since one of them may be inside `dlopen`.
#[cold]
fn discover() {
    libomp::write_off_lost_helpers();
    let version = registry::version();
    if SETTINGS.policy != Policy::Disabled {
        number_devices_for(&registry::libraries());
    }
    SEEN.fetch_max(version, Ordering::Release);
}

fn number_devices_for(libraries: &[Arc<Library>]) {
    static NUMBERING: Mutex<()> = Mutex::new(());

    if libraries.iter().any(|library| library.requires_shared_memory) {
        require_shared_memory();
    }
    let (mut remote, mut here) = (Vec::new(), Vec::new());
    for image in libraries.iter().flat_map(|library| &library.images) {
        let mut look = || -> offload::Result<()> {
            for handle in offload()?.devices_for(image)? {
                if handle.peer()?.is_some() { remote.push(handle) } else { here.push(handle) }
            }
            Ok(())
        };
        look().unwrap_or_else(|error| report::warning(format_args!("cannot look for devices: {error}")));
    }
    let is_new = |handle: &offload::Device| known().all(|device| device.handle != *handle);
    if share_memory()
        && remote.drain(..).any(|it| is_new(&it))
        && !REMOTE_LEFT_OUT.swap(true, Ordering::Relaxed)
    {
        match check::is_on() {
            true => check::note_shared_memory(),
            false => report::warning(format_args!(
                "the program does not use the devices of OFFLOAD_REMOTE: {NOT_SHARED_REMOTELY}"
            )),
        }
    }
    // The checked devices take the place of those in this process.
    if check::is_on() && !share_memory() {
        here.clear();
    }
    let _numbering = NUMBERING.lock();
    for handle in remote.into_iter().chain(here).filter(is_new) {
        let number = DEVICES.push(Device::new(DEVICES.count(), handle));
        FIRST.get(number).map(|first| first.set(&DEVICES[number]));
    }
}

/// A failure is reported when the devices are counted.
pub fn start_driver_for(image: &[u8]) {
    if SETTINGS.policy != Policy::Disabled {
        let _ = offload().and_then(|offload| offload.devices_for(image));
    }
}

/// An MPI job's servers wait for the program, and the job for them, even if it never looks for a device.
pub fn meet_waiting_servers() {
    let start_remote_platform = || -> offload::Result<()> {
        for platform in offload()?.platforms()? {
            if platform.backend()? == Backend::REMOTE {
                platform.unavailable_reason()?;
            }
        }
        Ok(())
    };
    if SETTINGS.has_mpi_servers
        && let Err(error) = start_remote_platform()
    {
        report::warning(format_args!("cannot reach the MPI job's servers: {error}"));
    }
}

/// Starts liboffload, for good.
pub fn offload() -> offload::Result<&'static offload::Library> {
    static OFFLOAD: OnceLock<&offload::Library> = OnceLock::new();
    if let Some(library) = OFFLOAD.get() {
        return Ok(library);
    }
    offload_profile::start();
    let library = offload::Library::init()?.keep_for_ever()?;
    Ok(OFFLOAD.get_or_init(|| library))
}

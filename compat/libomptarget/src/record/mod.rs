//! Records launches, and runs them again without their program.
//!
//! A recording holds all the live memory of its device, before and after one kernel. So that it shows that kernel's work
//! alone, constructs and routines take [turns](turn) on a device that is being recorded.

mod inventory;
mod module;
mod recorder;
pub mod replay;
mod take;

use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use offload::{Address, Place};
use offload_process::fork::ForkSensor;

pub use self::recorder::Recorder;
pub use self::take::Take;
use crate::device::Started;
use crate::error::{Error, Result};
use crate::settings::RECORD_SETTINGS;
use crate::turnstile::{Turn, Turnstile};
use crate::{devices, report};

/// The variables that bear on how a kernel runs. A replay gets them as the program had them.
const VARIABLES: [&str; 13] = [
    "OMP_NUM_THREADS",
    "OMP_NUM_TEAMS",
    "OMP_TEAMS_THREAD_LIMIT",
    "OMP_THREAD_LIMIT",
    "OMP_DYNAMIC",
    "OMP_MAX_ACTIVE_LEVELS",
    "OMP_SCHEDULE",
    "OMP_STACKSIZE",
    "KMP_TEAMS_THREAD_LIMIT",
    "LIBOMPTARGET_STACK_SIZE",
    "LIBOMPTARGET_HEAP_SIZE",
    "LIBOMPTARGET_SHARED_MEMORY_SIZE",
    "LIBOMPTARGET_DEVICE_RTL_DEBUG",
];

static IS_ON: AtomicBool = AtomicBool::new(false);
static RECORDERS: boxcar::Vec<Recorder> = boxcar::Vec::new();
/// A child records nothing, and so needs none of the locks here.
static FORK: ForkSensor = ForkSensor::unarmed();

/// Whether any device has ever been recorded.
#[inline]
pub fn is_on() -> bool {
    IS_ON.load(Ordering::Relaxed)
}

fn recorder_of(device: &Started) -> Option<&'static Recorder> {
    static SAID: AtomicBool = AtomicBool::new(false);
    let mut recorders = RECORDERS.iter().map(|(_, recorder)| recorder);
    let recorder = recorders.find(|it| it.device.number == device.number && it.is_running())?;
    if FORK.is_tripped() {
        warn_once(&SAID, "the launches of a child of `fork` are not recorded");
        return None;
    }
    Some(recorder)
}

fn warn_once(said: &AtomicBool, message: impl Display) {
    if !said.swap(true, Ordering::Relaxed) {
        report::warning(message);
    }
}

pub fn begin(recorder: Recorder) {
    FORK.arm();
    RECORDERS.push(recorder);
    IS_ON.store(true, Ordering::Relaxed);
}

/// Starts recording if the environment asks for it. Call it before the device allocates anything.
pub fn device_started(device: &'static Started) {
    static TRIED: AtomicBool = AtomicBool::new(false);
    let Some(settings) = &*RECORD_SETTINGS else { return };
    let is_missing = settings.device >= devices::count();
    if (settings.device == device.number || is_missing) && !TRIED.swap(true, Ordering::Relaxed) {
        let recorder = match is_missing {
            true => Err(Error::routine("LIBOMPTARGET_RECORD_DEVICE names no device of this program")),
            false => Recorder::new(device, None, settings),
        };
        let complain =
            |error| report::error(format_args!("cannot record device {}: {error}", settings.device));
        recorder.map_or_else(complain, begin);
    }
}

/// Call it before any kernel of the new images has run.
pub fn images_loaded(device: &Started) {
    recorder_of(device).inspect(|recorder| recorder.note_images());
}

/// Keeps other threads off the device's memory while the result lives, if the device is being recorded.
#[inline]
pub fn turn(device: &Started) -> Option<Turn<'static>> {
    #[cold]
    fn wait(device: &Started) -> Option<Turn<'static>> {
        static TURNSTILE: Turnstile = Turnstile::new();
        static SAID: AtomicBool = AtomicBool::new(false);
        recorder_of(device)?;
        // A long kernel cannot be told from one that waits for this thread.
        if TURNSTILE.stays_busy() {
            let message = "a thread has long been waiting for its turn on a device that is being recorded; \
                           if the running kernel waits for that thread, the program will not end";
            warn_once(&SAID, message);
        }
        TURNSTILE.enter_within(Duration::MAX)
    }
    if is_on() { wait(device) } else { None }
}

/// Says, once, that a kind of launch is not recorded.
pub fn leave_out(device: &Started, what: &str) {
    static SAID: AtomicBool = AtomicBool::new(false);
    if is_on() && recorder_of(device).is_some() {
        warn_once(&SAID, format_args!("{what} are not recorded"));
    }
}

fn read(device: &Started, address: Address, size: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(size)
        .map_err(|_| Error::routine(format_args!("no room to copy {size} bytes")))?;
    bytes.resize(size, 0);
    let to = Place::host(bytes.as_mut_ptr().expose_provenance());
    // SAFETY: the buffer has that size, and the callers name only live memory.
    let copy = || unsafe { offload::copy(None, to, Place::on(device.handle, address), size) };
    // A profile would blame the program for it.
    offload_profile::ignoring(copy)?;
    Ok(bytes)
}

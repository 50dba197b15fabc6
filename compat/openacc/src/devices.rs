//! Device types and numbers, and each thread's choice among them.
//!
//! The devices are liboffload's CPU devices of this process, in its order. GCC has no type for them, so they have
//! `acc_device_not_host`.

use std::cell::Cell;
use std::ffi::CString;
use std::sync::{LazyLock, Once, OnceLock};

use offload::Backend;
use offload_process::fork::{Release, hold_across_fork};
use offload_source::Module;

use crate::acc_prof::{Details, Event};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::region;
use crate::report::{self, ENVIRONMENT};

const CURRENT: i32 = -1;
const NONE: i32 = 0;
const DEFAULT: i32 = 1;
pub const HOST: i32 = 2;
pub const NOT_HOST: i32 = 4;
const NVIDIA: i32 = 5;
const RADEON: i32 = 8;

const TYPES: [(&str, i32); 5] =
    [("default", DEFAULT), ("host", HOST), ("not_host", NOT_HOST), ("nvidia", NVIDIA), ("radeon", RADEON)];

#[derive(Clone, Copy)]
struct Choice {
    kind: i32,
    /// Among the CPU devices, even while the host is chosen.
    number: usize,
}

static FIRST_CHOICE: LazyLock<Choice> = LazyLock::new(|| Choice {
    kind: ENVIRONMENT.choice("ACC_DEVICE_TYPE", &TYPES).unwrap_or(DEFAULT),
    number: ENVIRONMENT.number("ACC_DEVICE_NUM", 0..=i32::MAX.into()).unwrap_or(0) as usize,
});

thread_local! {
    static CHOICE: Cell<Option<Choice>> = const { Cell::new(None) };
}

pub struct Slot {
    pub handle: offload::Device,
    /// Its name, vendor and driver.
    pub texts: [CString; 3],
    pub device: OnceLock<Device>,
}

static SLOTS: OnceLock<Vec<Slot>> = OnceLock::new();

/// Threads that race here repeat each other's work rather than wait, since one of them may be inside `dlopen`.
fn slots() -> Result<&'static [Slot]> {
    if let Some(slots) = SLOTS.get() {
        return Ok(slots);
    }
    offload_profile::start();
    let offload = offload::Library::init()?.keep_for_ever()?;
    // Asking who could load a shared library of this machine leaves the GPUs' drivers alone.
    let sample = Module::own().and_then(|own| std::fs::read(own.path).ok());
    let mut found = Vec::new();
    for handle in sample.map_or_else(|| offload.devices(), |image| offload.devices_for(&image))? {
        if handle.platform()?.backend()? == Backend::HOST {
            let texts = [handle.product_name()?, handle.vendor()?, handle.driver_version()?];
            let texts = texts.map(|text| CString::new(text).unwrap_or_default());
            found.push(Slot { handle, texts, device: OnceLock::new() });
        }
    }
    let slots = SLOTS.get_or_init(|| found);
    static HANDLERS: Once = Once::new();
    HANDLERS.call_once(|| {
        if slots.is_empty() && FIRST_CHOICE.kind == DEFAULT {
            ENVIRONMENT.warn("regions run in the host's memory, because there is no CPU device");
        }
        if ENVIRONMENT.switch("LIBOMPTARGET_RECORD") == Some(true) {
            ENVIRONMENT.warn("OpenACC's regions are not recorded, though LIBOMPTARGET_RECORD is set");
        }
        hold_across_fork(hold_all);
        // SAFETY: this library is never unloaded.
        unsafe { libc::atexit(finish) };
    });
    Ok(slots)
}

fn started() -> impl Iterator<Item = &'static Device> {
    SLOTS.get().into_iter().flatten().filter_map(|slot| slot.device.get())
}

fn hold_all() -> Release {
    let locks: Vec<_> = started().map(Device::lock).collect();
    Box::new(|_| drop(locks))
}

/// Lets queued work end before the program does, unless that work or an error is what ends it.
extern "C" fn finish() {
    if report::is_failing() || region::is_on_device() {
        return;
    }
    // The program has not asked for the outcome.
    started().flat_map(Device::all_streams).for_each(|stream| _ = stream.queue().synchronize());
    started().take(1).for_each(|device| _ = device.origin().tell(Event::RuntimeShutdown, Details::Other, 0));
}

fn choice() -> Choice {
    CHOICE.get().unwrap_or(*FIRST_CHOICE)
}

/// Replaces the types that stand for another.
pub fn resolve(kind: i32) -> Result<i32> {
    let kind = match kind {
        CURRENT => choice().kind,
        DEFAULT => FIRST_CHOICE.kind,
        other => other,
    };
    match kind {
        DEFAULT => Ok(if slots()?.is_empty() { HOST } else { NOT_HOST }),
        NONE | HOST | NOT_HOST | NVIDIA | RADEON => Ok(kind),
        _ => Err(Error::misuse(format_args!("{kind} is no device type"))),
    }
}

pub fn count(kind: i32) -> Result<usize> {
    Ok(match resolve(kind)? {
        HOST => 1,
        NOT_HOST => slots()?.len(),
        _ => 0,
    })
}

/// `None` for the host.
fn slot(kind: i32, number: i64) -> Result<Option<&'static Slot>> {
    let (kind, count) = (resolve(kind)?, count(kind)?);
    let name = TYPES.iter().find(|&&(_, it)| it == kind).map_or("none", |&(name, _)| name);
    match usize::try_from(number).ok().filter(|&number| number < count) {
        Some(_) if kind == HOST => Ok(None),
        Some(number) => Ok(Some(&slots()?[number])),
        None if count > 0 => Err(Error::misuse(format_args!(
            "there is no device {number} of type {name}: the devices are 0 to {}",
            count - 1
        ))),
        None => Err(Error::misuse(format_args!(
            "there is no device of type {name}: regions run on CPU devices, whose type is not_host"
        ))),
    }
}

/// A device of the type `kind`, ready for use. `None` for the host.
fn ready(kind: i32, number: i64) -> Result<Option<&'static Device>> {
    let Some(slot) = slot(kind, number)? else { return Ok(None) };
    let device = match slot.device.get() {
        Some(device) => device,
        None => Device::new(number as usize, slot.handle).map(|new| slot.device.get_or_init(|| new))?,
    };
    device.make_ready().map(|()| Some(device))
}

pub fn current() -> Result<Option<&'static Device>> {
    numbered(None)
}

/// A device of the current type; with no number, the current one.
pub fn numbered(number: Option<i32>) -> Result<Option<&'static Device>> {
    ready(CURRENT, number.map_or_else(|| current_number(CURRENT), Ok)?.into())
}

/// For messages, so it starts nothing.
pub fn current_if_known() -> Option<usize> {
    let Choice { kind, number } = choice();
    (matches!(kind, DEFAULT | NOT_HOST) && number < SLOTS.get()?.len()).then_some(number)
}

pub fn current_type() -> Result<i32> {
    resolve(CURRENT)
}

pub fn current_number(kind: i32) -> Result<i32> {
    Ok(match resolve(kind)? {
        HOST => 0,
        NOT_HOST => choice().number as i32,
        _ => -1,
    })
}

/// A negative number asks for the first choice again, and the type `none` leaves the type as it is.
pub fn select(kind: i32, number: Option<i32>) -> Result<()> {
    let kind = resolve(if kind == NONE && number.is_some() { CURRENT } else { kind })?;
    let number = match number {
        Some(..0) if kind == HOST => 0,
        Some(..0) => FIRST_CHOICE.number as i32,
        Some(number) => number,
        None => current_number(kind)?,
    };
    let is_host = slot(kind, number.into())?.is_none();
    CHOICE.set(Some(Choice { kind, number: if is_host { choice().number } else { number as usize } }));
    Ok(())
}

pub fn init(kind: i32, number: Option<i32>) -> Result<()> {
    select(kind, number)?;
    current().map(drop)
}

/// With no number, every device of the type.
pub fn shut_down(kind: i32, number: Option<i32>) -> Result<()> {
    if slot(kind, number.unwrap_or(0).into())?.is_none() {
        return Ok(());
    }
    started()
        .filter(|it| number.is_none_or(|number| it.number == number as usize))
        .try_for_each(Device::shut_down)
}

pub fn runs_on(kind: i32) -> bool {
    kind == if region::is_on_device() { NOT_HOST } else { HOST }
}

pub fn slot_if_any(kind: i32, number: i32) -> Result<Option<&'static Slot>> {
    Ok(if resolve(kind)? == NOT_HOST { slots()?.get(number as usize) } else { None })
}

//! Device initialize, load, unload and finalize, always in pairs.
//!
//! A device is announced just before its first event, and retracted when the last library unregisters, which is
//! the last moment at which the tool is sure to be there. Any use after that announces it anew.

use std::ffi::c_int;
use std::ptr::null;

use offload_process::sync::Mutex;

use super::Tool;
use super::callbacks::{DeviceFinalize, DeviceInitialize, DeviceLoad, DeviceUnload};
use super::tracing::{self, Trace};
use crate::device::Started;
use crate::registry;
use crate::turnstile::Turnstile;

/// What the tool has been told about one device.
#[derive(Default)]
pub struct Announced {
    told: Mutex<Told>,
    /// It runs on through a finalize, in case the tool does not start it again.
    pub trace: Trace,
}

#[derive(Default)]
struct Told {
    initialized: bool,
    modules: Vec<u64>,
    /// The count of the device's loads when the tool last knew them all.
    loads: Option<u64>,
    /// Constructs and routines under way.
    users: usize,
    /// The last of them is to retract the device.
    doomed: bool,
}

/// So that no event of a device overtakes its initialize.
static ANNOUNCING: Turnstile = Turnstile::new();

/// Brings the tool up to date, and keeps the device announced until [`leave`].
pub(super) fn enter(tool: &Tool, device: &Started) {
    let loads = device.programs.loads();
    let mut told = device.announced.told.lock();
    told.users += 1;
    if told.loads == Some(loads) {
        return;
    }
    drop(told);

    let _turn = ANNOUNCING.enter();
    let number = device.number as c_int;
    let is_first = !std::mem::replace(&mut device.announced.told.lock().initialized, true);
    if is_first && let Some(DeviceInitialize(initialize)) = tool.callback() {
        let kind = crate::exports::lasting(&device.handle.architecture().unwrap_or_default());
        // SAFETY: the tool's callback, with what OMPT says it takes.
        unsafe {
            initialize(number, kind.as_ptr(), std::ptr::from_ref(device).cast(), tracing::lookup, null())
        };
    }
    for (module, library, index) in device.programs.modules() {
        let mut told = device.announced.told.lock();
        let is_new = !told.modules.contains(&module);
        told.modules.extend(is_new.then_some(module));
        drop(told);
        if is_new && let Some(DeviceLoad(load)) = tool.callback() {
            let image = &library.images[index];
            /// `ompt_addr_none`
            const NOWHERE: usize = usize::MAX;
            // SAFETY: as above.
            unsafe {
                load(
                    number,
                    null(),
                    -1,
                    NOWHERE,
                    image.len(),
                    image.as_ptr().expose_provenance(),
                    NOWHERE,
                    module,
                )
            };
        }
    }
    device.announced.told.lock().loads = Some(loads);
}

pub(super) fn leave(device: &Started) {
    let mut told = device.announced.told.lock();
    told.users -= 1;
    // With no library left to unregister, nobody else would.
    if told.users == 0 && (told.doomed || registry::is_empty()) {
        drop(told);
        retract(device);
    }
}

pub fn flush_trace(device: &Started) {
    if Tool::listening().is_some() {
        device.announced.trace.flush(device.number);
    }
}

pub fn retract(device: &Started) {
    let Some(tool) = Tool::listening() else { return };
    // Even if constructs are under way: the process may end before they do.
    flush_trace(device);
    let _turn = ANNOUNCING.enter();
    let mut told = device.announced.told.lock();
    if told.users > 0 {
        told.doomed = true;
        return;
    }
    let Told { initialized, modules, .. } = std::mem::take(&mut *told);
    drop(told);
    modules.into_iter().rev().for_each(|module| unload(tool, device, module));
    if initialized && let Some(DeviceFinalize(finalize)) = tool.callback() {
        // SAFETY: the tool's callback, with what OMPT says it takes.
        unsafe { finalize(device.number as c_int) };
    }
}

pub fn retract_module(device: &Started, module: u64) {
    let Some(tool) = Tool::listening() else { return };
    let _turn = ANNOUNCING.enter();
    let was_told = device.announced.told.lock().modules.extract_if(.., |known| *known == module).count() > 0;
    if was_told {
        unload(tool, device, module);
    }
}

fn unload(tool: &Tool, device: &Started, module: u64) {
    if let Some(DeviceUnload(unload)) = tool.callback() {
        // SAFETY: the tool's callback, with what OMPT says it takes.
        unsafe { unload(device.number as c_int, module) };
    }
}

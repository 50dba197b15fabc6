//! The devices that the plugin offers: the CUDA devices if there are any, or else the CPU devices.

use std::ffi::{CString, c_int};
use std::sync::{Arc, OnceLock};

use offload::{Backend, Device, Library};
use offload_process::sync::Mutex;

use crate::cpu;
use crate::error::{Result, refuse, reported, warn};
use crate::session::Session;

#[derive(Default)]
pub struct Machine {
    /// libgomp asks a plugin once whether its devices run the host's code, so the two kinds cannot be mixed.
    pub is_cpu: bool,
    pub slots: Vec<Slot>,
}

pub struct Slot {
    pub device: Device,
    pub name: CString,
    pub vendor: CString,
    pub driver: CString,
    pub uid: CString,
    session: Mutex<Option<Arc<Session>>>,
}

pub fn machine() -> &'static Machine {
    static MACHINE: OnceLock<Machine> = OnceLock::new();
    MACHINE.get_or_init(|| reported("list the devices", discover).unwrap_or_default())
}

fn discover() -> Result<Machine> {
    let (mut gpus, mut cpus, mut unused) = (Vec::new(), Vec::new(), Vec::new());
    // libgomp calls from its exit handler, and from the destructors of images.
    for device in Library::init()?.keep_for_ever()?.devices()? {
        match device.backend()? {
            Backend::CUDA => gpus.push(device),
            Backend::HOST if device.peer()?.is_none() => cpus.push(device),
            _ => unused.push(format!("{:?}", device.uid()?)),
        }
    }
    let is_cpu = gpus.is_empty();
    if is_cpu && !unused.is_empty() {
        warn(format_args!(
            "not using {}: only CUDA devices and this process's CPU are served",
            unused.join(", ")
        ));
    }
    cpus.truncate(cpu::MOST_DEVICES);
    let slots = if is_cpu { cpus } else { gpus }.into_iter().map(Slot::new).collect::<Result<Vec<_>>>()?;
    if is_cpu && !slots.is_empty() {
        cpu::register_variables()?;
    }
    Ok(Machine { is_cpu, slots })
}

impl Slot {
    fn new(device: Device) -> Result<Self> {
        let text = |text: String| CString::new(text).unwrap_or_default();
        Ok(Self {
            device,
            name: text(device.name()?),
            vendor: text(device.vendor()?),
            driver: text(device.driver_version()?),
            uid: text(device.uid()?),
            session: Mutex::new(None),
        })
    }

    pub fn session(&self) -> Option<Arc<Session>> {
        self.session.lock().clone()
    }

    /// The old session ends when the last call that uses it has returned.
    pub fn replace(&self, session: Option<Session>) -> Option<Arc<Session>> {
        std::mem::replace(&mut self.session.lock(), session.map(Arc::new))
    }
}

pub fn slot(number: c_int) -> Result<&'static Slot> {
    let slot = usize::try_from(number).ok().and_then(|index| machine().slots.get(index));
    slot.map_or_else(|| refuse(format!("there is no device {number}")), Ok)
}

pub fn session(number: c_int) -> Result<Arc<Session>> {
    slot(number)?.session().map_or_else(|| refuse(format!("device {number} is shut down")), Ok)
}

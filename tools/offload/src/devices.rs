//! `offload devices`: what this machine can offload to, and why it cannot use the rest.

use std::fmt;

use anyhow::Result;
use offload::{Backend, Device, Library};
use serde::Serialize;

use crate::text::{self, write_table};

const GIB: f64 = (1 << 30) as f64;

#[derive(Serialize)]
struct Inventory {
    devices: Vec<DeviceEntry>,
    unavailable: Vec<Unavailable>,
}

#[derive(Serialize)]
struct DeviceEntry {
    uid: String,
    backend: String,
    name: String,
    product_name: String,
    architecture: String,
    compute_units: u32,
    memory_bytes: u64,
}

/// A back end with no devices.
#[derive(Serialize)]
pub struct Unavailable {
    pub backend: String,
    pub reason: String,
}

pub fn report(json: bool) -> Result<String> {
    let inventory = Inventory::take(&Library::init()?)?;
    Ok(if json { text::json(&inventory)? } else { inventory.to_string() })
}

impl Inventory {
    fn take(library: &Library) -> Result<Self> {
        let devices = library.devices()?.into_iter().map(DeviceEntry::describe).collect::<Result<_>>()?;
        Ok(Self { devices, unavailable: Unavailable::all(library)? })
    }
}

impl Unavailable {
    pub fn all(library: &Library) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for platform in library.platforms()? {
            if let Some(reason) = platform.unavailable_reason()? {
                all.push(Self { backend: backend_name(platform.backend()?), reason });
            }
        }
        Ok(all)
    }
}

impl DeviceEntry {
    const HEADINGS: [&str; 6] = ["UID", "BACK END", "PRODUCT", "ARCHITECTURE", "COMPUTE UNITS", "MEMORY"];

    fn describe(device: Device) -> Result<Self> {
        Ok(Self {
            uid: device.uid()?,
            backend: backend_name(device.platform()?.backend()?),
            name: device.name()?,
            product_name: device.product_name()?,
            architecture: device.architecture()?,
            compute_units: device.compute_units()?,
            memory_bytes: device.memory_size()?,
        })
    }

    fn cells(&self) -> [String; 6] {
        [
            self.uid.clone(),
            self.backend.clone(),
            self.product_name.clone(),
            self.architecture.clone(),
            self.compute_units.to_string(),
            format!("{:.1} GiB", self.memory_bytes as f64 / GIB),
        ]
    }
}

/// The name that `OFFLOAD_BACKENDS` takes.
pub fn backend_name(backend: Backend) -> String {
    text::enumerator(backend.name(), "OL_PLATFORM_BACKEND_")
}

impl fmt::Display for Inventory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.devices.is_empty() {
            writeln!(f, "No devices.")?;
        } else {
            let mut rows = vec![DeviceEntry::HEADINGS.map(String::from)];
            rows.extend(self.devices.iter().map(DeviceEntry::cells));
            write_table(f, "", &rows)?;
        }
        if !self.unavailable.is_empty() {
            writeln!(f, "\nBack ends with no devices:")?;
        }
        self.unavailable.iter().try_for_each(|entry| writeln!(f, "  {}: {}", entry.backend, entry.reason))
    }
}

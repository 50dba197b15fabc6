//! Reads and writes a whole variable of a loaded program.

use offload_hal::{self as hal, Command, Location};

use crate::{Device, Error, Result};

/// Its program stays loaded while this lives.
pub struct Variable<'a> {
    pub device: &'a Device,
    pub name: &'a str,
    pub global: hal::Global,
}

impl Variable<'_> {
    /// # Safety
    /// `value` can take `size` bytes.
    pub unsafe fn read(&self, value: *mut u8, size: usize) -> Result<()> {
        check_size(self.name, self.global.size, size)?;
        self.copy("read", on_host(value), self.location())
    }

    pub fn write(&self, value: &[u8]) -> Result<()> {
        check_size(self.name, self.global.size, value.len())?;
        if !self.global.is_writable {
            return Err(Error::ReadOnly(self.name.into()).into());
        }
        self.copy("write", self.location(), on_host(value.as_ptr()))
    }

    fn location(&self) -> Location<'_> {
        let device = (!self.device.description().is_host).then_some(&*self.device.hal);
        Location { address: self.global.address, device }
    }

    fn copy(&self, verb: &str, to: Location<'_>, from: Location<'_>) -> Result<()> {
        // SAFETY: one end is the variable, and the other a buffer of its size.
        let copied = unsafe { self.device.hal.execute(Command::Copy { to, from, size: self.global.size }) };
        copied.map_err(self.device.cannot(format_args!("{verb} the variable {:?}", self.name)))
    }
}

fn on_host(bytes: *const u8) -> Location<'static> {
    Location { address: bytes.expose_provenance(), device: None }
}

pub fn check_size(name: &str, size: usize, given: usize) -> Result<()> {
    if size == given { Ok(()) } else { Err(Error::WrongSize { name: name.into(), size, given }.into()) }
}

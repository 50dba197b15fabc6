use std::fmt::Display;
use std::sync::Arc;

use offload_hal::{self as hal, Description, Limit, Value};
use offload_process::aside;
use offload_sys::{ol_device_info_t, ol_platform_backend_t};

use crate::memory::{Space, with_room};
use crate::registration::Registrations;
use crate::{Error, Result};

pub struct Device {
    pub(crate) hal: Arc<dyn hal::Device>,
    pub(crate) backend: ol_platform_backend_t,
    pub(crate) registrations: Registrations,
    pub(crate) space: Space,
    description: Description,
}

impl Device {
    pub fn new(backend: ol_platform_backend_t, hal: Arc<dyn hal::Device>) -> Self {
        Self {
            description: hal.description().clone(),
            space: Space(hal.address_space()),
            hal,
            backend,
            registrations: Registrations::default(),
        }
    }

    #[inline]
    pub fn description(&self) -> &Description {
        &self.description
    }

    pub fn uid(&self) -> String {
        self.description.uid.clone()
    }

    pub fn property(&self, name: ol_device_info_t) -> Result<Option<Value>> {
        self.hal.property(name).map_err(self.cannot(format_args!("tell its {name:?}")))
    }

    pub fn native_context(&self) -> Result<usize> {
        self.hal.native_context().map_err(self.cannot("give a native context"))
    }

    pub fn limit(&self, limit: Limit) -> Result<usize> {
        self.hal.limit(limit).map_err(self.cannot(format_args!("tell the size of its {}", name_of(limit))))
    }

    pub fn set_limit(&self, limit: Limit, value: usize) -> Result<()> {
        let outcome = with_room(|| self.hal.set_limit(limit, value));
        outcome.map_err(self.cannot(format_args!("make its {} {value} bytes", name_of(limit))))
    }

    /// What the back end knows of a range that no context was asked about.
    pub fn can_access(&self, address: usize, size: usize) -> Result<bool> {
        if address.checked_add(size).is_none() {
            return Ok(false);
        }
        self.hal.can_access(address, size).map_err(self.cannot(format_args!("look up {address:#x}")))
    }

    pub fn check_image(&self, image: &[u8]) -> Result<()> {
        self.check_image_size(image.len())?;
        self.hal.check_image(image).map_err(self.cannot("load the image"))
    }

    pub(crate) fn check_image_size(&self, size: usize) -> Result<()> {
        let limit = self.hal.largest_image();
        if size > limit { Err(Error::HugeImage { size, device: self.uid(), limit }.into()) } else { Ok(()) }
    }

    /// Turns a back end's error into one that names this device and what it was doing.
    #[inline]
    pub(crate) fn cannot(&self, action: impl Display) -> impl FnOnce(hal::Error) -> Box<Error> {
        move |source| self.backend_error(&action, source)
    }

    #[cold]
    fn backend_error(&self, action: &dyn Display, source: hal::Error) -> Box<Error> {
        Box::new(match source {
            hal::Error::Fault(_) => Error::Fault { device: self.uid(), source },
            _ => Error::Backend { device: self.uid(), action: action.to_string(), source },
        })
    }

    /// Checks that `what`, which lives on this device, is not being used with another.
    #[inline(always)]
    pub(crate) fn must_be(&self, given: &Self, what: impl Display) -> Result<()> {
        if self == given {
            return Ok(());
        }
        Err(aside(move || {
            Error::WrongDevice { what: what.to_string(), owner: self.uid(), given: given.uid() }.into()
        }))
    }
}

fn name_of(limit: Limit) -> &'static str {
    match limit {
        Limit::Stack => "stack",
        Limit::Heap => "heap",
    }
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

//! Where the data of replies goes.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use offload_hal::{Address, Error, Result, Shape};
use serde::de::DeserializeOwned;

use super::wire::Wire;
use crate::pages;
use crate::protocol::{Broken, Inbox};

#[derive(Default)]
pub enum Landing {
    #[default]
    Nowhere,
    Range(Address, usize),
    /// The payload is the shape's source.
    Box(Address, Box<Shape>),
    Answer(Answer),
}

impl Landing {
    #[inline]
    pub fn size(&self) -> usize {
        match self {
            Self::Nowhere | Self::Answer(_) => 0,
            Self::Range(_, size) => *size,
            Self::Box(_, shape) => shape.width * shape.rows * shape.planes,
        }
    }

    #[inline]
    pub fn range(&self) -> Option<Range<usize>> {
        match *self {
            Self::Nowhere | Self::Answer(_) => None,
            Self::Range(start, size) => Some(start..start + size),
            Self::Box(start, ref shape) => Some(start..start + shape.span(shape.to)?),
        }
    }

    /// Every answer has a payload, even if it says nothing.
    #[inline]
    pub fn needs_data(&self) -> bool {
        !matches!(self, Self::Nowhere)
    }

    pub fn receive(self, inbox: &mut Inbox, length: usize) -> std::result::Result<(), Broken> {
        // SAFETY: promised to `send`, and the payload has the landing's size.
        unsafe {
            match self {
                Self::Answer(answer) => drop(answer.0.set(Ok(inbox.payload(length)?))),
                _ if length != self.size() => {
                    return Err(Broken::Malformed("it has more or less data than was asked for"));
                }
                Self::Range(address, size) => inbox.payload_into(pages::bytes_mut(address, size))?,
                Self::Box(address, shape) => {
                    shape.copy_on_host(address, inbox.payload(length)?.as_ptr().expose_provenance())
                }
                Self::Nowhere => {}
            }
        }
        Ok(())
    }

    pub fn refuse(self, error: &Error) {
        if let Self::Answer(answer) = self {
            let _ = answer.0.set(Err(error.clone()));
        }
    }
}

/// The answer to a call, once it has come.
#[derive(Clone, Default)]
pub struct Answer(Arc<OnceLock<Result<Vec<u8>>>>);

impl Answer {
    pub fn wait<T: DeserializeOwned>(&self, wire: &Wire) -> Result<T> {
        drop(wire.wait(wire.lock()?, |_| self.0.get().is_some())?);
        let bytes = self.0.get().expect("it has come").as_ref().map_err(Error::clone)?;
        match postcard::take_from_bytes::<(u8, T)>(bytes) {
            Ok(((_, answer), [])) => Ok(answer),
            _ => Err(wire.await_end(
                std::time::Duration::ZERO,
                "it sent a malformed frame: its answer cannot be read",
            )),
        }
    }
}

//! A second copy of an executable or a shared library from GCC, as its image on a CPU device.
//!
//! GCC builds no image for a CPU, and its regions name declared variables by the host's symbols. In a second copy, a
//! twin, the same code names variables of its own. A device's twins refer to each other as their originals do.

mod edit;
mod handle;
mod links;
mod loaded;
mod reach;
mod twin;
mod twins;

use std::path::PathBuf;

use offload::{Context, Device, Import};

pub use self::loaded::{Object, Variable};
pub use self::twins::{Code, Twins};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[error("cannot load {path:?} on the CPU device: {why}")]
pub struct Error {
    path: PathBuf,
    why: String,
}

impl Error {
    fn new(object: &Object, why: impl ToString) -> Self {
        Self { path: object.path().into(), why: why.to_string() }
    }
}

/// Where twins are loaded.
pub struct Target<'a> {
    pub context: &'a Context,
    /// A CPU device of this process.
    pub device: Device,
    /// What twins use in place of the originals' imports. With any, an object that has regions gets a twin even if it
    /// leads to no declared variable.
    pub imports: &'a [Import<'a>],
    /// Hears, once in the process, of each object whose regions may use the host's declared variables.
    pub warn: fn(&str),
}

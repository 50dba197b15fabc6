//! A recorded launch on disk. `docs/replay.md` describes the format.
//!
//! libomptarget writes recordings into a [`Folder`], and [opens](Recording::open) one to run it again. It does that in a
//! process of its own, which `offload replay` steers through the [`protocol`].

mod checksum;
mod compare;
mod folder;
mod open;
mod packer;
pub mod protocol;
mod record;
mod relocation;

pub use compare::{Comparison, Difference};
pub use folder::{Folder, WriteError};
pub use open::{OpenError, Recording};
pub use packer::Packer;
pub use record::*;
pub use relocation::Relocation;

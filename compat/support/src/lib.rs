//! Device data environments, for the languages that map host data with directives.
//!
//! A front end turns one directive into [`Item`]s and [`Attach`]es, and gives them to an [`Environment`]. Nothing
//! here knows how a compiler encodes them.

mod counting;
mod environment;
mod error;
mod item;
mod memory;
mod observer;
mod plan;
mod rectangle;
mod table;
mod transfer;

pub use environment::Environment;
pub use error::{Error, Result};
pub use item::{Attach, AttachWhen, Flags, Item, Label, Section};
pub use memory::Pinning;
pub use observer::{Action, Observer, Operation, Watch};
pub use plan::{Direction, Pointer};
pub use rectangle::{Axis, Rectangle};
pub use table::{Counts, Mapping, Origin};

//! Device data environments, for the languages that map host data with directives.
//!
//! A front end turns one directive into [`Item`]s and [`Attach`]es, and gives them to an [`Environment`]. Nothing
//! here knows how a compiler encodes them. [`launch`] works out the geometry and the state of a kernel on a GPU.

mod backlog;
mod environment;
mod error;
mod item;
mod kept_state;
mod lane;
pub mod launch;
mod memory;
mod observer;
mod plan;
mod private;
mod rectangle;
mod results;
mod spares;
mod stream;
mod table;
mod transfer;

pub use environment::Environment;
pub use error::{Error, Result};
pub use item::{Attach, AttachWhen, Flags, Item, Label, Section};
pub use lane::{Lane, Transfers};
pub use memory::Pinning;
pub use observer::{Action, Observer, Operation, Watch};
pub use plan::{Direction, Pointer};
pub use private::{ARRAY_ALIGNMENT, Privates, private_alignment};
pub use rectangle::{Axis, Rectangle};
pub use stream::Stream;
pub use table::{Counts, Mapping, Origin};

//! OMPT's device tracing: records of constructs and of their operations, with the device's times, in the tool's buffers.
//!
//! A construct keeps its records until it ends, by when all its work is done. So liboffload's callback never calls the
//! tool, and nothing waits for a device.

mod buffers;
mod entry_points;
mod journal;
mod record;
mod spans;

pub use buffers::Trace;
pub use entry_points::lookup;
pub use journal::Journal;
pub use record::{Body, DataOp, Kernel, Target};

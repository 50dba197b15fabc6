//! The exported functions, with the parameter names of ROCr's headers.

mod agent;
mod copy;
mod executable;
mod memory;
mod queue;
mod signal;
mod system;

use common::status::Failure;

use crate::status::breach;

/// The double knows the attributes of ROCr 6.3 that a compute runtime has a use for.
fn unknown(attribute: u32) -> Failure {
    breach!(INVALID_ARGUMENT, "attribute {attribute:#x} is unknown")
}

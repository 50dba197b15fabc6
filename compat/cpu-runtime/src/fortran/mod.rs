//! The device runtime that flang's kernels call on a CPU device.
//!
//! flang compiles for a CPU as for a GPU: a kernel is the code of one team, and expects to have been started once
//! per team. `kernel` does that, on libomp's threads. libomp's own leagues will not do, since it cuts teams and
//! threads down to the number of cores. So it knows nothing of these teams, and `queries` and `reduction` stand
//! between an image and the routines to which that matters.

mod host;
mod kernel;
mod launch;
mod league;
mod loops;
mod parallel;
mod queries;
mod reduction;
mod share;
mod team;

use core::ffi::CStr;

pub use host::connect;
pub use launch::Launch;
pub(crate) use launch::call;

use crate::Function;

/// An image that imports this has kernels from flang.
pub const LANDMARK: &CStr = c"__kmpc_target_init";

const TABLES: [&[Function]; 5] =
    [kernel::FUNCTIONS, loops::FUNCTIONS, parallel::FUNCTIONS, queries::FUNCTIONS, reduction::FUNCTIONS];

/// What a CPU image must get from here, although libomp comes first in the search order.
///
/// One image can hold kernels from both clang and flang. On a thread that is in none of these teams, each
/// replacement for a libomp routine only passes the call on.
pub const FUNCTIONS: [Function; crate::total_length(&TABLES)] = crate::joined(&TABLES);

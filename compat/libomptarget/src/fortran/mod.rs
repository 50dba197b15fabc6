//! The device runtime that flang's kernels call on a CPU device.
//!
//! flang compiles for a CPU as for a GPU: a kernel is the code of one team, and expects to have been started once
//! per team. `kernel` does that, on libomp's threads. libomp's own leagues will not do, since it cuts teams and
//! threads down to the number of cores. So it knows nothing of these teams, and `queries` and `reduction` stand
//! between an image and the routines to which that matters.

/// Imports that bind each name to the function here that has that name, or to the one after `=`.
macro_rules! by_name {
    ($($name:ident $(= $function:ident)?),* $(,)?) => {
        vec![$(offload::Import {
            name: const { $crate::fortran::c_name(concat!(stringify!($name), "\0")) },
            address: by_name!(@function $name $($function)?) as *const () as usize,
        }),*]
    };
    (@function $name:ident) => { $name };
    (@function $name:ident $function:ident) => { $function };
}

mod host;
mod kernel;
mod league;
mod loops;
mod parallel;
mod queries;
mod reduction;
mod share;
mod team;

use std::ffi::CStr;

use offload::Import;

/// What a CPU image must get from here, although libomp comes first in the search order.
///
/// One image can hold kernels from both clang and flang. On a thread that is in none of these teams, each
/// replacement for a libomp routine only passes the call on.
pub fn imports() -> Vec<Import<'static>> {
    if host::find().is_none() {
        return Vec::new();
    }
    let parts =
        [kernel::imports(), loops::imports(), parallel::imports(), queries::imports(), reduction::imports()];
    parts.into_iter().flatten().collect()
}

const fn c_name(terminated: &str) -> &CStr {
    match CStr::from_bytes_with_nul(terminated.as_bytes()) {
        Ok(name) => name,
        Err(_) => panic!("not a C string"),
    }
}

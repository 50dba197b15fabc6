//! What OpenMP kernels call on a CPU device, beyond libomp.
//!
//! libomptarget links it for the devices in its own process. It is also linked as a small `image`, which libomptarget
//! sends to a remote device, and so it does without the standard library and liboffload.

#![cfg_attr(not(test), no_std)]

/// A table that binds each name to the function here that has that name, or to the one after `=`.
macro_rules! by_name {
    ($($name:ident $(= $function:ident)?),* $(,)?) => {
        &[$($crate::Function {
            name: $crate::c_name(concat!(stringify!($name), "\0")),
            address: by_name!(@function $name $($function)?) as *const (),
        }),*]
    };
    (@function $name:ident) => { $name };
    (@function $name:ident $function:ident) => { $function };
}

mod arch;
pub mod fortran;
mod forwarding;
pub mod image;
pub mod indirect;
mod libomp;

use core::ffi::CStr;
use core::fmt::{self, Write};

/// What an image's import of `name` is to be bound to.
#[derive(Clone, Copy)]
pub struct Function {
    pub name: &'static CStr,
    pub address: *const (),
}

const fn total_length(tables: &[&[Function]]) -> usize {
    match tables {
        [] => 0,
        [first, rest @ ..] => first.len() + total_length(rest),
    }
}

const fn joined<const LENGTH: usize>(mut tables: &[&[Function]]) -> [Function; LENGTH] {
    let mut all = [Function { name: c"", address: core::ptr::null() }; LENGTH];
    let mut free = all.as_mut_slice();
    while let [first, rest @ ..] = tables {
        let (part, after) = free.split_at_mut(first.len());
        part.copy_from_slice(first);
        (free, tables) = (after, rest);
    }
    all
}

const fn c_name(terminated: &str) -> &CStr {
    match CStr::from_bytes_with_nul(terminated.as_bytes()) {
        Ok(name) => name,
        Err(_) => panic!("not a C string"),
    }
}

/// Ends the process from inside a kernel, where libomp's exit handlers would wait for the kernel's threads.
#[cold]
fn fatal(message: impl fmt::Display) -> ! {
    unsafe extern "C" {
        fn fcloseall() -> libc::c_int;
    }

    struct Stderr;
    impl Write for Stderr {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            // SAFETY: the text has the length passed with it.
            unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) };
            Ok(())
        }
    }

    let _ = writeln!(Stderr, "libomptarget: error: {message}");
    // SAFETY: these calls take no pointers, and the process ends here.
    unsafe {
        fcloseall();
        libc::_exit(1)
    }
}

#[cfg(all(feature = "standalone", not(test)))]
#[panic_handler]
fn panic(panic: &core::panic::PanicInfo<'_>) -> ! {
    fatal(panic)
}

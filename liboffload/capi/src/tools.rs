//! Starts the libraries of `OFFLOAD_TOOL_LIBRARIES`, so that they can subscribe to an unchanged program.

use std::sync::atomic::{AtomicBool, Ordering};

use libloading::Library;

use crate::settings::{self, ENVIRONMENT};

/// Only the first call does anything. A tool may call back, so hold no lock.
pub fn start() {
    static STARTED: AtomicBool = AtomicBool::new(false);
    if STARTED.swap(true, Ordering::Relaxed) {
        return;
    }
    for path in settings::tool_libraries() {
        if let Err(error) = start_one(&path) {
            let cause =
                std::error::Error::source(&error).map_or_else(|| error.to_string(), ToString::to_string);
            let cause = cause.replace(char::is_control, "?");
            ENVIRONMENT.warn(format_args!("cannot start {path:?} of OFFLOAD_TOOL_LIBRARIES: {cause}"));
        }
    }
}

fn start_one(path: &std::path::Path) -> Result<(), libloading::Error> {
    // SAFETY: the user names the library as a tool, whose entry point has this type. It is never unloaded.
    unsafe {
        let library = std::mem::ManuallyDrop::new(Library::new(path)?);
        library.get::<unsafe extern "C" fn()>(b"offload_tool_start")?();
    }
    Ok(())
}

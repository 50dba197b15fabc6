//! Messages to the user, and the end of a program that cannot go on.

use std::fmt::Display;
use std::io::Write;
use std::sync::Once;

use offload_process::env::Environment;
use offload_source::{Caller, Sources};
use offload_support::Section;

use crate::devices;
use crate::error::{Error, Result};

pub const ENVIRONMENT: Environment = Environment::of("liboffload-acc");

static FAILED: Once = Once::new();

pub fn is_failing() -> bool {
    FAILED.is_completed()
}

/// OpenACC has no way to return an error. `what` is the directive or the routine.
#[inline]
pub fn or_end<T>(what: impl Display, work: impl FnOnce() -> Result<T>) -> T {
    work().unwrap_or_else(|error| fatal(&what, &error))
}

#[cold]
fn fatal(what: &dyn Display, error: &Error) -> ! {
    let mut sources = Sources::default();
    let caller = sources.caller();
    let mut name = |section: Option<&Section>| {
        let start = section?.start;
        // SAFETY: the call is the one that has failed.
        sources
            .static_at(start)
            .or_else(|| unsafe { caller.as_ref()?.local_at(start) })
            .map(offload_names::readable)
    };
    let place = |caller: &Caller| match caller.function_without_lines() {
        Some(function) => format!("in `{function}`: "),
        None => format!("{}: ", caller.place()),
    };
    let (item, obstacle) = error.subjects();
    let place = caller.as_ref().map(place).unwrap_or_default();
    let device = devices::current_if_known().map(|it| format!(" on device {it}")).unwrap_or_default();
    let subject = name(item).map(|name| format!("`{name}`: ")).unwrap_or_default();
    let owner = name(obstacle).map(|name| format!(", which was made for `{name}`")).unwrap_or_default();
    // Names come from the program's files, and must not steer a terminal.
    let message = format!("{place}{what}{device}: {subject}{error}{owner}").replace(char::is_control, "?");

    let mut is_first = false;
    FAILED.call_once(|| {
        is_first = true;
        // A closed stderr is no reason to fail.
        let _ = std::io::stderr().write_all(format!("liboffload-acc: error: {message}\n").as_bytes());
    });
    // SAFETY: the only pointer is null, for all streams, and the process ends here.
    unsafe {
        if is_first {
            libc::exit(1);
        }
        libc::fflush(std::ptr::null_mut());
        libc::_exit(1)
    }
}

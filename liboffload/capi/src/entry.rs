//! What every entry point does around its own work: the init check, the panic guard, the trace and the result.

use std::any::Any;
use std::ffi::{CStr, c_char};
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use offload_sys::{ol_code_location_t, ol_errc_t, ol_result_t};

use crate::lifecycle::{self, Mode};
use crate::{Error, Result, activity, records};

/// Whether a failed argument check counts. Asked only once one has failed.
#[cold]
pub fn validating() -> bool {
    Mode::now().validates()
}

/// `describe` gives the arguments for the trace, and is told whether the call succeeded.
///
/// # Safety
/// `location` is null or valid, and so are its strings.
#[inline(always)]
pub unsafe fn call(
    name: &'static str,
    location: *const ol_code_location_t,
    needs_init: bool,
    body: impl FnOnce() -> Result<()>,
    describe: impl FnOnce(bool) -> String,
) -> ol_result_t {
    let mode = Mode::now();
    let plain = mode.is_plain();
    let admitted = if plain { Ok(()) } else { admit(name, location, mode, needs_init) };
    let outcome = admitted.and_then(|()| catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(panicked));
    if plain && outcome.is_ok() {
        return std::ptr::null();
    }
    let mut describe = Some(describe);
    let mut describe = |succeeded| describe.take().map(|once| once(succeeded)).unwrap_or_default();
    // SAFETY: as promised.
    conclude(name, unsafe { location.as_ref() }, mode, outcome, &mut describe)
}

#[cold]
fn admit(name: &str, location: *const ol_code_location_t, mode: Mode, needs_init: bool) -> Result<()> {
    activity::LOCATION.set(location);
    if mode.traces() {
        print(&format!("---> {name}"));
    }
    if needs_init && !mode.is_running() { Err(lifecycle::not_running()) } else { Ok(()) }
}

#[cold]
fn panicked(payload: Box<dyn Any + Send>) -> Result<()> {
    let text =
        payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    Err(Error::new(ol_errc_t::UNKNOWN, format_args!("a bug in liboffload: {}", text.unwrap_or("a panic"))))
}

#[cold]
fn conclude(
    name: &str,
    location: Option<&ol_code_location_t>,
    before: Mode,
    outcome: Result<()>,
    describe: &mut dyn FnMut(bool) -> String,
) -> ol_result_t {
    activity::LOCATION.set(std::ptr::null());
    let failure = outcome.err().map(|error| {
        let called_at = location.map(source_of).unwrap_or_default();
        (error.code(), format!("{} (in {name}{called_at})", error.message()))
    });
    // The `olInit` that turns tracing on has not announced itself.
    if before.traces() || Mode::now().traces() {
        let opening = if before.traces() { String::new() } else { format!("---> {name}") };
        let arguments = catch_unwind(AssertUnwindSafe(|| describe(failure.is_none()))).unwrap_or_default();
        print(&match &failure {
            None => format!("{opening}({arguments})-> OL_SUCCESS\n"),
            Some((code, details)) => {
                format!("{opening}({arguments})-> {code:?}\n     *Error Details* {details}\n")
            }
        });
    }
    failure.map_or(std::ptr::null(), |(code, details)| records::record(code, &details))
}

fn source_of(location: &ol_code_location_t) -> String {
    let text = |string: *const c_char| {
        // SAFETY: the caller of `call` vouches for the strings that are not null.
        let string = (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) });
        string.map(|string| string.to_string_lossy().replace(char::is_control, "?"))
    };
    let function = text(location.function_name).map(|name| format!(" by {name}")).unwrap_or_default();
    let file = text(location.source_file).unwrap_or_else(|| "?".into());
    format!(", called{function} at {file}:{}", location.line_number)
}

fn print(text: &str) {
    // A closed stderr is no reason to fail the call.
    let _ = std::io::stderr().write_all(text.as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        // SAFETY: there is no location, and a failure is a record with a C string.
        let (code, details) = unsafe {
            let result = call("olTest", std::ptr::null(), false, || panic!("it broke"), |_| String::new());
            ((*result).code, CStr::from_ptr((*result).details))
        };
        assert_eq!((code, details), (ol_errc_t::UNKNOWN, c"a bug in liboffload: it broke (in olTest)"));
    }
}

//! The driver's life in a process: `cuInit`, `fork`, teardown and the end that a breach brings.

use std::io::Write;
use std::sync::atomic::{AtomicU8, Ordering::SeqCst};

use serde_json::json;

use crate::settings::SETTINGS;
use crate::status::{DEINITIALIZED, Result, breach, ensure};
use crate::{call, context, log, objects};

const BREACH_STATUS: i32 = 86;

const LOADED: u8 = 0;
const RUNNING: u8 = 1;
const FORKED: u8 = 2;
const TORN_DOWN: u8 = 3;

static STAGE: AtomicU8 = AtomicU8::new(LOADED);

#[used]
#[unsafe(link_section = ".fini_array")]
static DESTRUCTOR: extern "C" fn() = tear_down;

pub fn initialize() -> Result {
    ensure!(SETTINGS.devices > 0, NO_DEVICE);
    if STAGE.compare_exchange(LOADED, RUNNING, SeqCst, SeqCst).is_ok() {
        // SAFETY: the handlers live as long as the process, since the library is never unloaded.
        unsafe {
            libc::pthread_atfork(None, None, Some(enter_child));
            if SETTINGS.teardown_in_atexit {
                libc::atexit(tear_down);
            }
        }
    }
    Ok(())
}

pub fn check_stage(function: &str) -> Result {
    match STAGE.load(SeqCst) {
        RUNNING => Ok(()),
        LOADED if matches!(function, "cuInit" | "cuDriverGetVersion") => Ok(()),
        LOADED => Err(breach!(NOT_INITIALIZED, "cuInit has not succeeded")),
        FORKED => Err(breach!(NOT_INITIALIZED, "a child of fork used its parent's driver")),
        _ => Err(DEINITIALIZED.into()),
    }
}

pub fn check_not_torn_down() -> Result {
    ensure!(STAGE.load(SeqCst) != TORN_DOWN, DEINITIALIZED);
    Ok(())
}

pub fn is_forked() -> bool {
    STAGE.load(SeqCst) == FORKED
}

extern "C" fn enter_child() {
    STAGE.store(FORKED, SeqCst);
}

extern "C" fn tear_down() {
    if STAGE.fetch_update(SeqCst, SeqCst, |stage| (stage <= RUNNING).then_some(TORN_DOWN)).is_err() {
        return;
    }
    let leaks = if log::is_on() || SETTINGS.leaks_are_breaches { context::leaks() } else { Vec::new() };
    log::write(|| {
        let leaks: Vec<_> = leaks.iter().map(|leak| json!({"kind": leak.kind, "what": leak.what})).collect();
        json!({"event": "exit", "calls": call::cuda_double_calls(), "leaks": leaks})
    });
    if SETTINGS.leaks_are_breaches && !leaks.is_empty() {
        let leaks: Vec<_> = leaks.iter().map(objects::Leak::to_string).collect();
        report_breach("exit", &format!("never released: {}", leaks.join(", ")));
    }
}

pub fn report_breach(function: &str, rule: &str) {
    log::write(|| json!({"event": "breach", "name": function, "message": rule}));
    let message = format!("{function}: {rule}");
    if SETTINGS.breaches_end { end(&message) } else { print(&message) }
}

pub fn end(message: &str) -> ! {
    print(message);
    // SAFETY: `_exit` has no preconditions. Unlike `exit`, it runs no handler that would call back in.
    unsafe { libc::_exit(BREACH_STATUS) }
}

fn print(message: &str) {
    _ = std::io::stderr().write_all(format!("cuda double: {message}\n").as_bytes());
}

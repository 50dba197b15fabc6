//! What surrounds every call: counting, the rules that all share, injected failures, the log and the clock.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};
use std::time::Instant;

use common::log::Arguments;
use serde_json::Value;

use crate::settings::SETTINGS;
use crate::status::{Code, Result, require};
use crate::{context, lock, log, process};

static CALLS: AtomicU64 = AtomicU64::new(0);
static NANOSECONDS: AtomicU64 = AtomicU64::new(0);

/// A timed call reads the clock twice, and the cost of one reading falls outside what it measures.
static CLOCK_COST: LazyLock<u64> = LazyLock::new(|| {
    let batch = || {
        let start = Instant::now();
        (0..100).fold(start, |_, _| Instant::now()).duration_since(start).as_nanos() as u64 / 100
    };
    (0..20).map(|_| batch()).min().unwrap_or(0)
});

thread_local! {
    static NUMBER: Cell<u64> = const { Cell::new(0) };
    static IN_HOST_FUNCTION: Cell<bool> = const { Cell::new(false) };
}

#[unsafe(no_mangle)]
pub extern "C" fn cuda_double_calls() -> u64 {
    CALLS.load(Relaxed)
}

#[unsafe(no_mangle)]
extern "C" fn cuda_double_nanoseconds() -> u64 {
    if SETTINGS.timed { NANOSECONDS.load(Relaxed) + cuda_double_calls() * *CLOCK_COST } else { 0 }
}

/// The number of this thread's call in progress.
pub fn number() -> u64 {
    NUMBER.get()
}

pub fn as_host_function(function: impl FnOnce()) {
    // The driver may run them one at a time, whatever their streams.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = lock(&TURN);
    IN_HOST_FUNCTION.set(true);
    function();
    IN_HOST_FUNCTION.set(false);
}

pub fn enter(
    name: &'static str,
    arguments: impl FnOnce() -> Arguments,
    body: impl FnOnce() -> Result,
) -> Code {
    let start = SETTINGS.timed.then(Instant::now);
    let n = CALLS.fetch_add(1, Relaxed) + 1;
    NUMBER.set(n);
    let injected = SETTINGS.injections.count(name);
    let result = admit(name).and_then(|()| match injected {
        None => body(),
        // A wait fails on hardware only once the work is over, and callers may rely on that.
        Some(code) if name.ends_with("Synchronize") => body().and(Err(code.into())),
        Some(code) => Err(code.into()),
    });
    // Teardown empties the tables under any call that another thread has begun.
    let result = result.or_else(|failure| process::check_not_torn_down().and(Err(failure)));
    let code = result.as_ref().map_or_else(|failure| failure.code, |()| 0);
    log::write(|| record(n, name, code, injected.is_some(), arguments()));
    if let Some(rule) = result.err().and_then(|failure| failure.breach) {
        SETTINGS.policy.breach(name, &rule);
    }
    if let Some(start) = start {
        NANOSECONDS.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
    }
    code
}

fn admit(name: &str) -> Result {
    require!(!IN_HOST_FUNCTION.get(), NOT_PERMITTED, "a host function called the driver");
    process::check_stage(name)
}

fn record(n: u64, name: &str, result: Code, injected: bool, arguments: Arguments) -> Value {
    let mut record = log::call(Some(n), name, result, injected, arguments);
    // In a child of fork, the table's lock may be held by a thread that is gone.
    record["device"] = if process::is_forked() { None } else { context::current_device() }.into();
    record
}

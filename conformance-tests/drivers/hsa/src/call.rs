//! What surrounds every call: counting, injected failures, the log and breaches.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use common::log::{self, Arguments};

use crate::process;
use crate::settings::SETTINGS;
use crate::status::{Code, Result};

static CALLS: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static NUMBER: Cell<u64> = const { Cell::new(0) };
    static IS_POLL: Cell<bool> = const { Cell::new(false) };
}

pub fn count() -> u64 {
    CALLS.load(Relaxed)
}

/// The number of this thread's call in progress.
pub fn number() -> u64 {
    NUMBER.get()
}

/// Keeps the operation in progress out of the log, which a spinning caller would flood.
pub fn is_only_a_poll() {
    IS_POLL.set(true);
}

pub fn enter(
    name: &'static str,
    arguments: impl FnOnce() -> Arguments,
    body: impl FnOnce() -> Result,
) -> Code {
    let n = CALLS.fetch_add(1, Relaxed) + 1;
    NUMBER.set(n);
    let injected = SETTINGS.injections.count(name);
    let result =
        process::check_stage(name).and_then(|()| injected.map_or_else(body, |code| Err(code.into())));
    let code = result.as_ref().map_or_else(|failure| failure.code, |()| 0);
    log::write(|| log::call(Some(n), name, code, injected.is_some(), arguments()));
    settle(name, result);
    code
}

pub fn operate<T: Default>(
    name: &'static str,
    arguments: impl FnOnce() -> Arguments,
    body: impl FnOnce() -> Result<T>,
) -> T {
    let result = process::check_stage(name).and_then(|()| body());
    if !IS_POLL.replace(false) {
        log::write(|| log::call(None, name, 0, false, arguments()));
    }
    settle(name, result).unwrap_or_default()
}

/// Reports the breach in `result`, if it holds one.
pub fn settle<T>(name: &str, result: Result<T>) -> Option<T> {
    if let Some(rule) = result.as_ref().err().and_then(|failure| failure.breach.as_ref()) {
        SETTINGS.policy.breach(name, rule);
    }
    result.ok()
}

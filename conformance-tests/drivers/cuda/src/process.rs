//! The driver's life in a process: loading, `cuInit`, `fork` and teardown.

use std::sync::atomic::{AtomicU8, Ordering::SeqCst};

use crate::settings::SETTINGS;
use crate::status::{DEINITIALIZED, Result, breach, ensure};
use crate::{call, context};

const LOADED: u8 = 0;
const RUNNING: u8 = 1;
const FORKED: u8 = 2;
const TORN_DOWN: u8 = 3;

static STAGE: AtomicU8 = AtomicU8::new(LOADED);

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = load;

#[used]
#[unsafe(link_section = ".fini_array")]
static DESTRUCTOR: extern "C" fn() = tear_down;

extern "C" fn load() {
    _ = common::NAME.set("cuda");
}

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
    SETTINGS.policy.exit(call::cuda_double_calls(), context::leaks);
}

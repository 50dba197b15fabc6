//! Counted initialisation, and what happens when the process forks or ends.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};

use offload_process::sync::Mutex;
use offload_sys::{ol_errc_t, ol_platform_backend_t, ol_platform_handle_t};

use crate::objects::{self, PLATFORMS, PlatformObject};
use crate::settings::Settings;
use crate::{Error, Result, backends, records};

/// All that an entry point must know before it starts, in one byte.
#[derive(Clone, Copy)]
pub struct Mode(u8);

static MODE: AtomicU8 = AtomicU8::new(0);

impl Mode {
    const RUNNING: u8 = 1;
    const TRACING: u8 = 2;
    const UNCHECKED: u8 = 4;
    const BLOCKING: u8 = 8;
    const EXITED: u8 = 16;
    const SUBSCRIBED: u8 = 32;

    #[inline]
    pub fn now() -> Self {
        Self(MODE.load(Ordering::Acquire))
    }

    fn running_with(settings: &Settings) -> Self {
        let flag = |on, flag| if on { flag } else { 0 };
        Self(
            Self::RUNNING
                | flag(settings.trace, Self::TRACING)
                | flag(!settings.validate, Self::UNCHECKED)
                | flag(settings.force_blocking, Self::BLOCKING),
        )
    }

    /// Subscribers come and go whether or not the library runs.
    fn enter(self) {
        MODE.update(Ordering::Release, Ordering::Relaxed, |old| old & Self::SUBSCRIBED | self.0);
    }

    /// Running, and nobody watches.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.0 & (Self::RUNNING | Self::TRACING | Self::SUBSCRIBED) == Self::RUNNING
    }

    pub fn is_running(self) -> bool {
        self.0 & Self::RUNNING != 0
    }

    pub fn traces(self) -> bool {
        self.0 & Self::TRACING != 0
    }

    #[inline]
    pub fn has_subscribers(self) -> bool {
        self.0 & Self::SUBSCRIBED != 0
    }

    pub fn validates(self) -> bool {
        self.0 & Self::UNCHECKED == 0
    }

    pub fn forces_blocking(self) -> bool {
        self.0 & Self::BLOCKING != 0
    }

    fn has_exited(self) -> bool {
        self.0 & Self::EXITED != 0
    }
}

pub fn set_has_subscribers(any: bool) {
    let bit = if any { Mode::SUBSCRIBED } else { 0 };
    MODE.update(Ordering::Release, Ordering::Relaxed, |old| old & !Mode::SUBSCRIBED | bit);
}

struct Library {
    references: usize,
    platforms: Vec<ol_platform_handle_t>,
}

static LIBRARY: Mutex<Library> = Mutex::new(Library { references: 0, platforms: Vec::new() });
static KEEP_AT_EXIT: AtomicBool = AtomicBool::new(false);

/// Only the call that starts the library asks `selection`, where an empty list means every back end.
pub fn acquire(selection: impl FnOnce() -> Result<Vec<ol_platform_backend_t>>) -> Result<()> {
    let mut library = LIBRARY.lock();
    if Mode::now().has_exited() {
        return Err(not_running());
    }
    if library.references == 0 {
        let selection = selection()?;
        let settings = Settings::read();
        let wanted = |backend| selection.is_empty() || selection.contains(&backend);
        library.platforms = backends::all(&settings)
            .into_iter()
            .filter(|platform| {
                platform.backend() == ol_platform_backend_t::HOST || wanted(platform.backend())
            })
            .map(|platform| PLATFORMS.insert(PlatformObject::new(platform, &settings)))
            .collect::<Result<_>>()?;
        Mode::running_with(&settings).enter();
    }
    library.references += 1;
    Ok(())
}

pub fn release() -> Result<()> {
    let mut library = LIBRARY.lock();
    if Mode::now().has_exited() {
        return Ok(());
    }
    library.references = library.references.checked_sub(1).ok_or_else(not_running)?;
    if library.references == 0 {
        Mode(0).enter();
        library.platforms.clear();
        let remains = objects::withdraw_all();
        // Waiting for queues and unloading programs runs the user's code.
        drop(library);
        drop(remains);
    }
    Ok(())
}

pub fn platforms() -> Vec<ol_platform_handle_t> {
    LIBRARY.lock().platforms.clone()
}

pub fn not_running() -> Error {
    let why = if Mode::now().has_exited() {
        "the library was shut down as the process exits; call olKeepAliveAtExit to use it from destructors"
    } else {
        "the library is not initialised; call olInit first"
    };
    Error::new(ol_errc_t::UNINITIALIZED, why)
}

pub fn keep_alive_at_exit() {
    KEEP_AT_EXIT.store(true, Ordering::Relaxed);
}

/// Called once a platform has started, so that the exit handler runs before those of its driver.
pub fn install_process_handlers() {
    /// Closes the door and frees nothing: other threads may still be inside, and queued work may never end.
    extern "C" fn close() {
        if !KEEP_AT_EXIT.load(Ordering::Relaxed) {
            let _library = LIBRARY.lock();
            Mode(Mode::EXITED).enter();
        }
    }
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        // SAFETY: the handler stays mapped, because the library is never unloaded.
        unsafe { libc::atexit(close) };
        offload_process::fork::hold_across_fork(|| {
            let locks =
                (LIBRARY.lock(), objects::lock_all(), offload_core::lock_all_memory(), records::lock());
            Box::new(|_| drop(locks))
        });
    });
}

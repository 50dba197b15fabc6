//! What can go wrong, and how the user hears of it.

use std::fmt::Display;
use std::io::Write;

use offload_process::env::Environment;

pub const NAME: &str = "offload gomp plugin";

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Offload(#[from] offload::Error),
    #[error(transparent)]
    Twin(#[from] offload_twin::Error),
    #[error("{0}")]
    Refused(String),
}

pub fn refuse<T>(why: impl ToString) -> Result<T> {
    Err(Error::Refused(why.to_string()))
}

pub fn warn(warning: impl Display) {
    Environment::of(NAME).warn(warning);
}

/// Prints a failure. libgomp, which is told only that there was one, decides what follows.
pub fn reported<T>(action: impl Display, body: impl FnOnce() -> Result<T>) -> Option<T> {
    let print = |error: &Error| {
        // A closed stderr is no reason to panic.
        let _ = std::io::stderr().write_all(format!("{NAME}: error: cannot {action}: {error}\n").as_bytes());
    };
    body().inspect_err(print).ok()
}

/// For a call that has no way to fail. It ends the program as libgomp would, and libgomp holds no lock around it.
pub fn or_exit<T>(action: impl Display, body: impl FnOnce() -> Result<T>) -> T {
    // SAFETY: `body` has let go of the locks that exit handlers take.
    reported(action, body).unwrap_or_else(|| unsafe { libc::exit(libc::EXIT_FAILURE) })
}

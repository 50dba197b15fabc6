//! Finds the installed tree that this code runs from, wherever it has been moved.

use std::path::PathBuf;

use offload_process::maps::Maps;

/// The parent of the `lib` or `bin` that holds this code.
pub fn prefix() -> Option<PathBuf> {
    Some(Maps::read().file_at(prefix as *const () as usize)?.parent()?.parent()?.into())
}

/// The tree's `offload` command.
pub fn program() -> Option<PathBuf> {
    prefix().map(|prefix| prefix.join("bin/offload")).filter(|program| program.exists())
}

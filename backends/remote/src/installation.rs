//! Finds the installed tree that this code runs from, wherever it has been moved.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// The parent of the `lib` or `bin` that holds this code.
pub fn prefix() -> Option<PathBuf> {
    Some(file_at(prefix as *const () as usize)?.parent()?.parent()?.into())
}

/// The tree's `offload` command.
pub fn program() -> Option<PathBuf> {
    prefix().map(|prefix| prefix.join("bin/offload")).filter(|program| program.exists())
}

/// The file that is mapped at `address`. The loader's own name for it may be relative to a folder that has been left.
pub fn file_at(address: usize) -> Option<PathBuf> {
    let maps = std::fs::read("/proc/thread-self/maps").ok()?;
    maps.split(|&byte| byte == b'\n').find_map(|line| {
        let (facts, path) = line.split_at(line.iter().position(|&byte| byte == b'/')?);
        let mut bounds =
            str::from_utf8(facts).ok()?.split(['-', ' ']).map(|it| usize::from_str_radix(it, 16).ok());
        (bounds.next()??..bounds.next()??)
            .contains(&address)
            .then(|| Path::new(OsStr::from_bytes(path)).into())
    })
}

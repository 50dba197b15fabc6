//! The C header in Rust, and the installed library behind it.

use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

pub use self::bindings::*;

#[allow(warnings, clippy::undocumented_unsafe_blocks)]
mod bindings {
    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
}

/// Every function that the header declares, twins included.
pub const ENTRY_POINTS: &[&str] = include!(concat!(env!("OUT_DIR"), "/entry_points.rs"));

const ENUMERATORS: &[(&str, u32, &str)] = include!(concat!(env!("OUT_DIR"), "/enumerators.rs"));

/// The library is loaded at run time, so that the suite builds without it and tests any installed tree.
pub static OL: LazyLock<Liboffload> = LazyLock::new(|| {
    let path = library_path().unwrap_or_else(|message| panic!("{message}"));
    // SAFETY: the file is liboffload, whose initialisers have no preconditions.
    unsafe { Liboffload::new(&path) }.unwrap_or_else(|error| panic!("cannot load {path:?}: {error:?}"))
});

pub fn library_path() -> Result<PathBuf, &'static str> {
    Ok(prefix()?.join("lib/liboffload.so"))
}

pub fn prefix() -> Result<PathBuf, &'static str> {
    let prefix = env::var_os("OFFLOAD_PREFIX").ok_or(
        "OFFLOAD_PREFIX is not set. Run `cargo xtask test api`, or set it to a tree from `cargo xtask install`.",
    )?;
    Ok(prefix.into())
}

/// The values and names of one of the header's enums, in order and without its end markers.
pub fn enumerators(of: &str) -> Vec<(u32, &'static str)> {
    let found: Vec<_> = ENUMERATORS
        .iter()
        .filter(|(owner, ..)| *owner == of)
        .map(|&(_, value, name)| (value, name))
        .collect();
    assert!(!found.is_empty(), "the header has no enum {of}");
    found
}

pub fn name_of(value: u32, of: &str) -> &'static str {
    enumerators(of)
        .into_iter()
        .find(|&(known, _)| known == value)
        .map_or("(not in the header)", |(_, name)| name)
}

//! What a program's file says about how it is loaded.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use object::read::elf::{Dyn, FileHeader, ProgramHeader};
use object::{NativeEndian, ReadCache, elf};

/// Asks the program's own loader what it would load, as `ldd` does. No code of the program runs.
pub fn libraries_of(program: &OsStr, search_path: &OsStr) -> Option<Vec<PathBuf>> {
    // `$ORIGIN` is the folder of the file itself, not of a link to it.
    let file = which::which(program).ok()?.canonicalize().ok()?;
    let mut loader = Command::new(interpreter_of(&file)?);
    let listing = loader.arg("--list").arg(&file).env("LD_LIBRARY_PATH", search_path).output().ok()?.stdout;
    Some(listing.split(|&byte| byte == b'\n').filter_map(listed_path).collect())
}

/// Takes the path out of `name => path (address)`.
fn listed_path(line: &[u8]) -> Option<PathBuf> {
    let start = line.windows(4).position(|window| window == b" => ")? + 4;
    let end = line.iter().rposition(|&byte| byte == b' ')?;
    Some(OsStr::from_bytes(line.get(start..end)?).into())
}

fn interpreter_of(program: &Path) -> Option<PathBuf> {
    let data = &ReadCache::new(File::open(program).ok()?);
    let path = segments(data)?.iter().find_map(|segment| segment.interpreter(NativeEndian, data).ok()?)?;
    Some(OsStr::from_bytes(path).into())
}

pub fn has_rpath(file: &Path) -> Option<bool> {
    let data = &ReadCache::new(File::open(file).ok()?);
    let entries = segments(data)?.iter().find_map(|segment| segment.dynamic(NativeEndian, data).ok()?)?;
    Some(entries.iter().any(|entry| entry.d_tag(NativeEndian) == elf::DT_RPATH))
}

fn segments(data: &ReadCache<File>) -> Option<&[elf::ProgramHeader64<NativeEndian>]> {
    let header = elf::FileHeader64::<NativeEndian>::parse(data).ok()?;
    header.program_headers(header.endian().ok()?, data).ok()
}

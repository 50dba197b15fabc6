//! Makes the dynamic loader choose our libomptarget, and on request our libgomp plugin.
//!
//! `LD_LIBRARY_PATH` is enough for most programs, and costs their children nothing. A `DT_RPATH` outranks it,
//! so a program that would still load another libomptarget gets ours through `LD_PRELOAD`.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};
use object::read::elf::{Dyn, FileHeader, ProgramHeader};
use object::{NativeEndian, ReadCache, elf};

use super::LIBOMPTARGET;

const GOMP_FOLDER: &str = "offload/gomp";
const GOMP_PLUGIN: &str = "libgomp-plugin-nvptx.so.1";

/// A variable that holds a list of paths.
struct PathList {
    name: &'static str,
    /// What the loader splits at or expands. It has no way to quote them.
    special: &'static [char],
}

const LIBRARY_PATH: PathList = PathList { name: "LD_LIBRARY_PATH", special: &[':', ';', '$'] };
const PRELOAD: PathList = PathList { name: "LD_PRELOAD", special: &[':', ' ', '$'] };

impl PathList {
    fn entry(&self, path: &Path) -> Result<OsString> {
        if let Some(special) = path.to_string_lossy().chars().find(|c| self.special.contains(c)) {
            bail!(
                "the dynamic loader cannot take '{special}' in {}: move {} to a path without it",
                self.name,
                path.display()
            );
        }
        Ok(path.into())
    }

    /// An empty entry would stand for the working directory.
    fn inherited(&self) -> Option<OsString> {
        env::var_os(self.name).filter(|value| !value.is_empty())
    }
}

/// The variable under which a library that is asked for by name comes from `lib`.
pub fn search_path(lib: &Path) -> Result<(&'static str, OsString)> {
    Ok((LIBRARY_PATH.name, join([Some(LIBRARY_PATH.entry(lib)?), LIBRARY_PATH.inherited()])))
}

/// The environment variables under which `program` takes libomptarget from `lib`.
pub fn variables(program: &OsStr, lib: &Path, gomp_plugin: bool) -> Result<Vec<(&'static str, OsString)>> {
    let gomp = lib.join(GOMP_FOLDER);
    // libgomp would go on in silence, on the host or with GCC's plugin.
    ensure!(
        !gomp_plugin || gomp.join(GOMP_PLUGIN).exists(),
        "there is no {GOMP_PLUGIN} in {}",
        gomp.display()
    );
    let gomp_entry = gomp_plugin.then(|| LIBRARY_PATH.entry(&gomp)).transpose()?;
    let search_path = join([Some(LIBRARY_PATH.entry(lib)?), gomp_entry, LIBRARY_PATH.inherited()]);
    // A program that cannot be examined is a script, is static, or is about to fail with a better message.
    let libraries = libraries_of(program, &search_path).unwrap_or_default();
    let find = |name: &str| libraries.iter().find(|path| file_name_starts_with(path, name));

    let mut preloads = Vec::new();
    if find(LIBOMPTARGET).is_some_and(|path| path.parent() != Some(lib)) {
        // libomp looks for the devices among the libraries that come after it, so it has to stay ahead of ours.
        let libomp = find("libomp.so").map(|path| PRELOAD.entry(path)).transpose()?;
        let ours = PRELOAD.entry(&lib.join(LIBOMPTARGET))?;
        preloads.extend([libomp, Some(ours)]);
    }
    // libgomp opens its plugin by name, with the `DT_RPATH` of itself and of whatever led to it.
    if gomp_plugin && which::which(program).iter().chain(&libraries).any(|file| has_rpath(file) == Some(true))
    {
        preloads.push(Some(PRELOAD.entry(&gomp.join(GOMP_PLUGIN))?));
    }

    let mut variables = vec![(LIBRARY_PATH.name, search_path)];
    if !preloads.is_empty() {
        variables.push((PRELOAD.name, join([PRELOAD.inherited()].into_iter().chain(preloads))));
    }
    Ok(variables)
}

fn join(entries: impl IntoIterator<Item = Option<OsString>>) -> OsString {
    entries.into_iter().flatten().collect::<Vec<_>>().join(OsStr::new(":"))
}

fn file_name_starts_with(path: &Path, start: &str) -> bool {
    path.file_name().is_some_and(|name| name.as_bytes().starts_with(start.as_bytes()))
}

/// Asks the program's own loader what it would load, as `ldd` does. No code of the program runs.
fn libraries_of(program: &OsStr, search_path: &OsStr) -> Option<Vec<PathBuf>> {
    // `$ORIGIN` is the folder of the file itself, not of a link to it.
    let file = which::which(program).ok()?.canonicalize().ok()?;
    let mut loader = Command::new(interpreter_of(&file)?);
    let listing = loader.arg("--list").arg(&file).env(LIBRARY_PATH.name, search_path).output().ok()?.stdout;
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
    let header = elf::FileHeader64::<NativeEndian>::parse(data).ok()?;
    let endian = header.endian().ok()?;
    let segments = header.program_headers(endian, data).ok()?;
    let path = segments.iter().find_map(|segment| segment.interpreter(endian, data).ok()?)?;
    Some(OsStr::from_bytes(path).into())
}

fn has_rpath(file: &Path) -> Option<bool> {
    let data = &ReadCache::new(File::open(file).ok()?);
    let header = elf::FileHeader64::<NativeEndian>::parse(data).ok()?;
    let endian = header.endian().ok()?;
    let segments = header.program_headers(endian, data).ok()?;
    let entries = segments.iter().find_map(|segment| segment.dynamic(endian, data).ok()?)?;
    Some(entries.iter().any(|entry| entry.d_tag(endian) == elf::DT_RPATH))
}

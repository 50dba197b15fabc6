//! Makes the dynamic loader choose our libomptarget, and on request our libgomp plugin.
//!
//! `LD_LIBRARY_PATH` is enough for most programs, and costs their children nothing. A `DT_RPATH` outranks it,
//! so a program that would still load another libomptarget gets ours through `LD_PRELOAD`.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::LIBOMPTARGET;
use super::linkage::{has_rpath, libraries_of};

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

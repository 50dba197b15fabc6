//! Turns a crate into a shared library with a SONAME and versioned symbols.
//!
//! A `cdylib` cannot take a version script of ours, so Cargo builds an archive and the C compiler links it.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::ArtifactDebuginfo;

use crate::process::CommandExt;
use crate::workspace::{self, Workspace};

const LINK_FLAGS: &[&str] = &[
    "-shared",
    // A listed export or a needed symbol that is missing fails the link, not the user's program.
    "-Wl,--no-undefined-version,-z,defs",
    // A library's references to its own exports mean its own, even where libomp has the same name.
    "-Wl,-Bsymbolic-functions",
    // Worker threads and exit handlers outlive a `dlclose`.
    "-Wl,-z,nodelete",
    // A thread's first use of a thread-local would take the loader's lock there, and deadlock against a constructor
    // that waits for the thread. With the function hidden, Rust's standard library uses a pthread key instead.
    "-Wl,--wrap=__cxa_thread_atexit_impl",
    "-Wl,-z,relro,-z,now,-z,noexecstack,--build-id",
    // Every program pays at start-up for each page, relocation and library.
    "-Wl,-O1,--gc-sections,--hash-style=gnu,--as-needed",
    "-static-libgcc",
];

const IMAGE_FLAGS: &[&str] = &[
    // Every peer is sent every byte.
    "-Wl,--strip-all,-z,noseparate-code",
    // The core library's unwinding tables name it, but nothing unwinds.
    "-Wl,--defsym=rust_eh_personality=0",
];

/// What Rust's standard library may need. Since glibc 2.34 most of them are part of libc, and drop out.
const SYSTEM_LIBRARIES: &[&str] = &["-lutil", "-lrt", "-lpthread", "-lm", "-ldl", "-lc"];

pub struct SharedLibrary {
    pub package: &'static str,
    /// Relative to the workspace, with one `name;` on a line for each export.
    pub version_script: &'static str,
    /// Relative to the workspace: what [`start_order`](super::start_order) writes.
    pub start_order: Option<&'static str>,
    pub soname: &'static str,
    pub aliases: &'static [&'static str],
    /// Where it is installed: `lib`, or a folder below that.
    pub folder: &'static str,
    /// It is built with its `standalone` feature and no standard library, to be loaded on a device.
    pub is_image: bool,
    /// An image that it carries, and the assembly file, relative to the workspace, that includes it by name.
    pub embeds: Option<(&'static SharedLibrary, &'static str)>,
}

pub struct Archive {
    pub path: PathBuf,
    has_debug_info: bool,
}

impl SharedLibrary {
    pub fn build_archive(&self, workspace: &Workspace) -> Result<Archive> {
        let mut cargo = workspace.release(self.package);
        // Not in the manifest: Cargo skips link-time optimisation for a crate that is an rlib too.
        cargo.args(["--lib", "--crate-type", "staticlib"]);
        if self.is_image {
            cargo.args(["--features", "standalone", "--config", "profile.release.panic='abort'"]);
        }
        let built = workspace::build(&mut cargo).with_context(|| format!("cannot build {}", self.package))?;
        Ok(Archive {
            path: built.filenames.first().context("cargo built no archive")?.into(),
            has_debug_info: built.profile.debuginfo != ArtifactDebuginfo::None,
        })
    }

    /// Links the library in `dir`. At run time it finds `dependencies` in `lib`.
    pub fn build(&self, workspace: &Workspace, dir: &Path, dependencies: &[&Path]) -> Result<PathBuf> {
        let archive = self.build_archive(workspace)?;
        let script_path = workspace.root().join(self.version_script);
        let script = fs::read_to_string(&script_path)
            .with_context(|| format!("cannot read {}", script_path.display()))?;
        let output = dir.join(self.soname);

        let mut cc = compiler();
        cc.args(LINK_FLAGS).arg(format!("-Wl,-soname,{}", self.soname)).arg("-o").arg(&output);
        // `-Wl` would split a path at its commas.
        cc.args(["-Xlinker", "--version-script", "-Xlinker"]).arg(&script_path);
        // Nothing refers to the exports, so the linker has to be told to take them from the archive.
        cc.args(exports(&script).map(|name| format!("-Wl,-u,{name}")));
        if !archive.has_debug_info {
            // The standard library brings its own, whatever the profile says.
            cc.arg("-Wl,--strip-debug");
        }
        if !dependencies.is_empty() {
            let up_to_lib = "/..".repeat(self.folder.matches('/').count());
            cc.arg(format!("-Wl,--enable-new-dtags,-rpath,$ORIGIN{up_to_lib}"));
        }
        if self.is_image {
            cc.args(IMAGE_FLAGS);
        }
        let order =
            self.start_order.filter(|_| linker_takes_insertions()).map(|it| workspace.root().join(it));
        cc.args(order.iter().flat_map(|script| [Path::new("-T"), script]));
        let mut embedded = Vec::new();
        if let Some((image, source)) = self.embeds {
            embedded = vec![workspace.root().join(source), image.build(workspace, dir, &[])?];
            cc.arg("-I").arg(dir).arg(&embedded[0]);
        }
        cc.arg(&archive.path).args(dependencies).args(SYSTEM_LIBRARIES);

        let mut inputs = [&[archive.path.as_path(), &script_path], dependencies].concat();
        inputs.extend(embedded.iter().chain(&order).map(PathBuf::as_path));
        run_if_stale(&mut cc, &inputs, &output).with_context(|| format!("cannot link {}", self.soname))?;
        Ok(output)
    }
}

/// Builds liboffload-acc in `dir`: C functions that lead to the OpenACC runtime, which lies in `runtime`.
pub fn openacc_shim(workspace: &Workspace, dir: &Path, runtime: &SharedLibrary) -> Result<PathBuf> {
    const SONAME: &str = "liboffload-acc.so";
    let folder = workspace.root().join("compat/openacc/shim");
    let files = fs::read_dir(&folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut files = files.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();
    let output = dir.join(SONAME);

    let mut cc = compiler();
    // Its names have no version, and so satisfy what a program asks of libgomp's.
    cc.args([
        "-shared",
        "-fPIC",
        "-O1",
        "-Wall",
        "-Werror",
        "-Wl,-z,defs,-z,nodelete,-z,relro,-z,now,--as-needed",
    ]);
    cc.arg(format!("-DRUNTIME_LIBRARY=\"{}\"", runtime.soname)).arg(format!("-Wl,-soname,{SONAME}"));
    cc.arg("-o").arg(&output).args(files.iter().filter(|file| file.extension().is_some_and(|it| it == "c")));
    let inputs: Vec<_> = files.iter().map(PathBuf::as_path).collect();
    run_if_stale(cc.arg("-ldl"), &inputs, &output).with_context(|| format!("cannot build {SONAME}"))?;
    Ok(output)
}

fn compiler() -> Command {
    Command::new(env::var_os("CC").unwrap_or_else(|| "cc".into()))
}

/// gold and mold know no script that only adds to theirs.
fn linker_takes_insertions() -> bool {
    let version = compiler().arg("-Wl,--version").output().map(|it| it.stdout).unwrap_or_default();
    version.starts_with(b"GNU ld ") || String::from_utf8_lossy(&version).contains("LLD ")
}

fn exports(version_script: &str) -> impl Iterator<Item = &str> {
    let is_symbol = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    version_script.lines().filter_map(|line| line.trim().strip_suffix(';')).filter(is_symbol)
}

/// Runs `command` unless `output` came from the same command and the same inputs.
fn run_if_stale(command: &mut Command, inputs: &[&Path], output: &Path) -> Result<()> {
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    let input_times: Vec<_> = inputs.iter().copied().map(modified).collect();
    let recipe = format!("{command:?}\n{input_times:?}");
    let fingerprint = || format!("{recipe}\n{:?}\n", modified(output));

    let record = output.with_added_extension("fingerprint");
    if fs::read_to_string(&record).ok() != Some(fingerprint()) {
        command.run()?;
        fs::write(&record, fingerprint())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn exports_are_the_names_of_a_version_script() {
        let script = "/* Generated; */\nV1 {\n  global:\n    olInit;\n    __tgt_2;\n  local:\n    *;\n};\n";
        assert_eq!(exports(script).collect::<Vec<_>>(), ["olInit", "__tgt_2"]);
    }

    #[test]
    fn a_command_runs_again_only_when_something_changed() -> Result<()> {
        let dir = tempfile::tempdir()?;
        let [input, output, log] = ["input", "output", "log"].map(|name| dir.path().join(name));
        let runs_after = |argument: &str| {
            let mut command = Command::new("sh");
            command.current_dir(&dir).args(["-c", "echo >>log; cp input output", argument]);
            run_if_stale(&mut command, &[&input], &output)?;
            anyhow::Ok(fs::read_to_string(&log)?.lines().count())
        };

        let input_file = File::create(&input)?;
        assert_eq!(runs_after("a")?, 1);
        assert_eq!(runs_after("a")?, 1);
        assert_eq!(runs_after("b")?, 2, "the command changed");
        input_file.set_modified(SystemTime::UNIX_EPOCH)?;
        assert_eq!(runs_after("b")?, 3, "the input changed");
        fs::remove_file(&output)?;
        assert_eq!(runs_after("b")?, 4, "the output is gone");
        Ok(())
    }
}

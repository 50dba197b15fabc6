//! Runs programs on the installed tree that `$OFFLOAD_PREFIX` names.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};

/// Far beyond any honest run, so that only a hang reaches it.
const TIME_LIMIT_SECONDS: &str = "60";
/// The exit status of `timeout` when the limit was reached.
const TIMED_OUT: i32 = 124;

/// Makes libomp behave alike on any number of cores, and not spin while other tests want them.
const LIBOMP_SETTINGS: [(&str, &str); 3] =
    [("OMP_NUM_THREADS", "4"), ("KMP_TEAMS_THREAD_LIMIT", "64"), ("KMP_BLOCKTIME", "0")];

pub struct Runtime {
    libraries: PathBuf,
}

impl Runtime {
    pub fn installed() -> Result<Self> {
        let folder = crate::folder_from_env("OFFLOAD_PREFIX", "install").join("lib");
        let libraries = folder.canonicalize().with_context(|| {
            format!("{} is not an installed tree; run `cargo xtask test openmp`", folder.display())
        })?;
        Ok(Self { libraries })
    }

    pub fn libraries(&self) -> &Path {
        &self.libraries
    }

    /// Fails if the loader would give `binary` any other libomptarget, such as the system's.
    pub fn ensure_serves(&self, binary: &Path) -> Result<()> {
        let listing = String::from_utf8(self.command("ldd").arg(binary).output()?.stdout)?;
        let ours = format!(" => {}/libomptarget.so", self.libraries.display());
        let mut loaded = listing.lines().filter(|line| line.contains("libomptarget.so")).peekable();
        ensure!(
            loaded.peek().is_some() && loaded.all(|line| line.contains(&ours)),
            "{} does not load the libomptarget in {}:\n{listing}",
            binary.display(),
            self.libraries.display()
        );
        Ok(())
    }

    /// Runs a command line to its end. A hang is an error, and leaves no process behind.
    pub fn run(
        &self,
        command_line: impl IntoIterator<Item: AsRef<OsStr>>,
        env: &BTreeMap<String, String>,
    ) -> Result<Output> {
        let mut command = self.command("timeout");
        let output =
            command.args(["--kill-after=5", TIME_LIMIT_SECONDS]).args(command_line).envs(env).output()?;
        ensure!(
            output.status.code() != Some(TIMED_OUT),
            "still running after {TIME_LIMIT_SECONDS} s\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(output)
    }

    /// A command that sees none of the user's OpenMP settings.
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("LD_LIBRARY_PATH", &self.libraries).envs(LIBOMP_SETTINGS);
        command
    }
}

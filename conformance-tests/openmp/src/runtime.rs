//! Runs programs on the installed tree that `$OFFLOAD_PREFIX` names.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};

/// Far beyond any honest run, so that only a hang reaches it.
const TIME_LIMIT_SECONDS: u32 = 60;
/// The exit status of `timeout` when the limit was reached.
const TIMED_OUT: i32 = 124;

const SEARCH_PATH: &str = "LD_LIBRARY_PATH";
const DRIVER_PREFIXES: [&str; 4] = ["CUDA_", "HSA_", "ROCR_", "ROCM_"];

/// Makes libomp behave alike on any number of cores, and not spin while other tests want them.
const LIBOMP_SETTINGS: [(&str, &str); 3] =
    [("OMP_NUM_THREADS", "4"), ("KMP_TEAMS_THREAD_LIMIT", "64"), ("KMP_BLOCKTIME", "0")];

pub struct Runtime {
    libraries: PathBuf,
    /// All that programs see of the environment, but for their own settings.
    env: BTreeMap<OsString, OsString>,
    time_limit: u32,
}

impl Runtime {
    pub fn installed() -> Result<Self> {
        Self::in_folder(&crate::folder_from_env("OFFLOAD_PREFIX", "install").join("lib"))
    }

    /// The libomptarget in `folder`.
    pub fn in_folder(folder: &Path) -> Result<Self> {
        let libraries = folder.canonicalize().with_context(|| {
            format!("{} is not an installed tree; run `cargo xtask test openmp`", folder.display())
        })?;
        let time_limit = match env::var("OFFLOAD_TEST_TIME_LIMIT") {
            Ok(seconds) => seconds.parse().context("OFFLOAD_TEST_TIME_LIMIT takes a number of seconds")?,
            Err(_) => TIME_LIMIT_SECONDS,
        };
        let mut env = BTreeMap::from(LIBOMP_SETTINGS.map(|(name, value)| (name.into(), value.into())));
        env.extend(env::var_os("PATH").map(|path| ("PATH".into(), path)));
        env.insert(SEARCH_PATH.into(), libraries.clone().into());
        Ok(Self { libraries, env, time_limit })
    }

    /// Lets programs find libraries in `folders` too.
    pub fn with_libraries(mut self, folders: impl IntoIterator<Item = PathBuf>) -> Result<Self> {
        let folders = env::split_paths(&self.env[OsStr::new(SEARCH_PATH)]).chain(folders);
        let search_path = env::join_paths(folders)?;
        self.env.insert(SEARCH_PATH.into(), search_path);
        Ok(self)
    }

    /// Lets programs find the GPU driver that the user would, with the user's settings for it.
    pub fn with_users_driver(mut self) -> Result<Self> {
        let is_for_driver = |name: &OsStr| {
            DRIVER_PREFIXES.iter().any(|it| name.as_encoded_bytes().starts_with(it.as_bytes()))
        };
        self.env.extend(env::vars_os().filter(|(name, _)| is_for_driver(name)));
        self.with_libraries(env::var_os(SEARCH_PATH).iter().flat_map(env::split_paths))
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
        let output = command
            .args(["--kill-after=5", &self.time_limit.to_string()])
            .args(command_line)
            .envs(env)
            .output()?;
        ensure!(
            output.status.code() != Some(TIMED_OUT),
            "still running after {} s\n{}",
            self.time_limit,
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(output)
    }

    /// A command that sees none of the user's OpenMP settings.
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env);
        command
    }
}

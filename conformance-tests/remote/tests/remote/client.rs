//! One case of a program in `programs/`, running on the installed tree.

use std::ffi::{OsStr, OsString};
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::{Arc, LazyLock, Mutex};
use std::{env, fmt, thread};

use common::harness::{Suite, flag, once, prefix};
use offload_remote_tests::Sshd;

use crate::process::{Process, eventually};

pub const SUITE: Suite = Suite { backend: "remote", double: "cuda", root: env!("CARGO_MANIFEST_DIR") };

/// Shared by the tests, each of which has its own connections. It ends with this process.
pub static SSHD: LazyLock<Sshd> =
    LazyLock::new(|| Sshd::start(&prefix(), &[("OFFLOAD_BACKENDS", "host".as_ref())]).unwrap());

pub static MPI: LazyLock<Vec<(&str, OsString)>> =
    LazyLock::new(|| offload_remote_tests::mpi::environment(Path::new(env!("CARGO_TARGET_TMPDIR"))).unwrap());

pub fn offload() -> PathBuf {
    prefix().join("bin/offload")
}

/// Compiles a file of `programs/`, once.
pub fn build(name: &str, flags: &[OsString]) -> PathBuf {
    once(name, |output| {
        let mut cc = SUITE.compile("cc", name, output);
        cc.arg("-pthread").args(flags);
        cc
    })
}

pub struct Client {
    command_line: Vec<OsString>,
    variables: Vec<(OsString, OsString)>,
}

impl Client {
    /// It has one device of its own, and no peers yet. A busy machine cannot make a peer seem silent to it.
    pub fn new(command_line: Vec<OsString>) -> Self {
        Self { command_line, variables: Vec::new() }
            .env("PATH", env::var_os("PATH").unwrap_or_default())
            .env("LD_LIBRARY_PATH", prefix().join("lib"))
            .env("OFFLOAD_BACKENDS", "remote,host")
            .env("OFFLOAD_HOST_DEVICES", "1")
            .env("OFFLOAD_REMOTE_TIMEOUT", "60000")
    }

    pub fn case(program: &str, case: &str) -> Self {
        let link =
            [flag("-I", prefix().join("include")), flag("-L", prefix().join("lib")), "-loffload".into()];
        let image = build("kernels.c", &["-O1", "-shared", "-fPIC"].map(Into::into));
        Self::new(vec![build(program, &link).into(), case.into(), image.into()])
    }

    pub fn env(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.envs([(name, value)])
    }

    pub fn envs<'a>(mut self, variables: impl IntoIterator<Item = (&'a str, impl AsRef<OsStr>)>) -> Self {
        self.variables
            .extend(variables.into_iter().map(|(name, value)| (name.into(), value.as_ref().into())));
        self
    }

    pub fn default_timeout(mut self) -> Self {
        self.variables.retain(|(name, _)| name != "OFFLOAD_REMOTE_TIMEOUT");
        self
    }

    /// Has another program start it.
    pub fn under(mut self, launcher: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.command_line.splice(..0, launcher.into_iter().map(Into::into));
        self
    }

    /// Every ssh entry reaches [`SSHD`].
    pub fn peers(self, list: &str) -> Self {
        let client = if list.contains("ssh://") { self.envs(SSHD.environment()) } else { self };
        client.env("OFFLOAD_REMOTE", list)
    }

    pub fn over_mpi(self, servers: usize) -> Self {
        let launcher: [OsString; 5] =
            [offload().into(), "run".into(), "--mpi".into(), servers.to_string().into(), "--".into()];
        self.under(launcher).envs(MPI.iter().cloned())
    }

    pub fn start(&self) -> Running {
        let mut command = Command::new(&self.command_line[0]);
        command.args(&self.command_line[1..]).env_clear().envs(self.variables.iter().cloned());
        // SAFETY: `signal` is async-signal-safe. A suite that was started in the background inherits these ignored.
        unsafe {
            command.pre_exec(|| {
                for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT] {
                    libc::signal(signal, libc::SIG_DFL);
                }
                Ok(())
            });
        }
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let peers = self.variables.iter().rfind(|(name, _)| name == "OFFLOAD_REMOTE").map(|(_, list)| list);
        Running {
            title: format!("{:?} with the peers {peers:?}", self.command_line),
            input: child.stdin.take().unwrap(),
            output: Capture::of(child.stdout.take().unwrap()),
            errors: Capture::of(child.stderr.take().unwrap()),
            child,
        }
    }

    #[track_caller]
    pub fn succeed(&self) -> Running {
        self.start().succeed()
    }
}

/// Collects a stream as it comes.
struct Capture(Arc<Mutex<Vec<u8>>>);

impl Capture {
    fn of(mut stream: impl Read + Send + 'static) -> Self {
        let bytes = Arc::<Mutex<Vec<u8>>>::default();
        let capture = Self(Arc::clone(&bytes));
        thread::spawn(move || {
            let mut piece = [0; 1 << 16];
            while let Ok(count @ 1..) = stream.read(&mut piece) {
                bytes.lock().unwrap().extend_from_slice(&piece[..count]);
            }
        });
        capture
    }

    fn has_ended(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.lock().unwrap()).into()
    }
}

/// Dropping it kills the process.
pub struct Running {
    title: String,
    child: Child,
    input: ChildStdin,
    output: Capture,
    errors: Capture,
}

impl Running {
    pub fn process(&self) -> Process {
        Process::new(self.child.id())
    }

    /// The first server that the case has printed.
    #[track_caller]
    pub fn server(&self) -> Process {
        Process::new(self.values("server").first().unwrap_or_else(|| panic!("{self}")).parse().unwrap())
    }

    /// Waits for the case's `stop_at(name)`.
    #[track_caller]
    pub fn reach(&mut self, name: &str) -> &mut Self {
        let line = format!("at {name}\n");
        eventually(|| self.output.has_ended() || self.stdout().contains(&line));
        assert!(self.stdout().contains(&line), "it did not get to {name:?}: {self}");
        self
    }

    pub fn resume(&mut self) -> &mut Self {
        self.send(b"\n")
    }

    pub fn send(&mut self, bytes: &[u8]) -> &mut Self {
        self.input.write_all(bytes).unwrap_or_else(|error| panic!("{error}: {self}"));
        self
    }

    /// Waits until the process has ended, and so has whatever else held its streams.
    #[track_caller]
    pub fn finish(&mut self) -> ExitStatus {
        let mut has_ended = || self.child.try_wait().unwrap().is_some();
        assert!(eventually(&mut has_ended), "it hangs: {self}");
        assert!(
            eventually(|| self.output.has_ended() && self.errors.has_ended()),
            "its streams stay open: {self}"
        );
        self.child.wait().unwrap()
    }

    #[track_caller]
    pub fn succeed(mut self) -> Self {
        let status = self.finish();
        assert!(status.success(), "{status}: {self}");
        self
    }

    pub fn stdout_bytes(&self) -> Vec<u8> {
        self.output.0.lock().unwrap().clone()
    }

    pub fn stdout(&self) -> String {
        self.output.text()
    }

    pub fn stderr(&self) -> String {
        self.errors.text()
    }

    /// What follows `NAME: ` on each line of standard output that starts so.
    pub fn values(&self, name: &str) -> Vec<String> {
        let start = format!("{name}: ");
        self.stdout().lines().filter_map(|line| line.strip_prefix(&start)).map(Into::into).collect()
    }

    /// Asserts that the case reported `count` errors, and that each has all of `parts`.
    #[track_caller]
    pub fn assert_failures(&self, count: usize, parts: &[&str]) {
        let failures = self.values("failed");
        assert_eq!(failures.len(), count, "{self}");
        for part in parts {
            assert!(failures.iter().all(|it| it.contains(part)), "an error lacks {part:?}: {self}");
        }
    }

    #[track_caller]
    pub fn assert_warns(&self, parts: &[&str]) {
        for part in parts {
            assert!(self.stderr().contains(part), "standard error lacks {part:?}: {self}");
        }
    }
}

impl fmt::Display for Running {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}\n{:.4000}{:.4000}", self.title, self.stdout(), self.stderr())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

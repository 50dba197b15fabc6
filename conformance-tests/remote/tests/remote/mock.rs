//! Stand-ins for ssh, which attempt no connection.

use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::fs::symlink;
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::{env, fs, thread};

use common::harness::prefix;
use offload_remote_tests::path_with;
use tempfile::TempDir;

use crate::client::{Client, SUITE, build, offload};
use crate::process::{TIME_LIMIT, eventually};

/// A name that is reserved never to resolve.
pub const PEER: &str = "ssh://far.invalid";

/// What the far sshd would do.
pub const RUN_HERE: &str = r#"exec sh -c "$command""#;

pub fn greeting() -> String {
    format!("offload-remote 2 {}\n", env::consts::ARCH)
}

/// An ssh that records its arguments, and then runs a test's line of shell with the remote command in `$command`.
pub struct Script(TempDir);

impl Script {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        // A script that this process wrote could still be open in a child that another test is starting.
        symlink(SUITE.source("mock_ssh.sh"), folder.path().join("ssh")).unwrap();
        Self(folder)
    }

    pub fn serve(&self, client: Client, line: &str) -> Client {
        let folder = self.0.path();
        let path =
            env::join_paths([folder, &prefix().join("bin"), "/usr/bin".as_ref(), "/bin".as_ref()]).unwrap();
        client.env("PATH", path).env("MOCK_SSH_FOLDER", folder).env("MOCK_SSH_ACTION", line)
    }

    /// The arguments of each run, sorted.
    pub fn calls(&self) -> Vec<Vec<String>> {
        let files = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().path());
        let records = files.filter(|file| file.extension().is_some_and(|it| it == "arguments"));
        let read = |file| fs::read_to_string(file).unwrap().split_terminator('\0').map(Into::into).collect();
        let mut calls: Vec<Vec<String>> = records.map(read).collect();
        calls.sort();
        calls
    }
}

/// An ssh whose streams lead to the test.
pub struct Tap {
    folder: TempDir,
    listener: UnixListener,
}

impl Tap {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        symlink(build("mock_ssh.c", &[]), folder.path().join("ssh")).unwrap();
        let listener = UnixListener::bind(folder.path().join("socket")).unwrap();
        listener.set_nonblocking(true).unwrap();
        Self { folder, listener }
    }

    /// Gives the client [`PEER`], and then a local one.
    pub fn serve(&self, client: Client) -> Client {
        let folder = self.folder.path();
        let client = client.env("PATH", path_with(folder)).env("MOCK_SSH_SOCKET", folder.join("socket"));
        client.env("OFFLOAD_REMOTE", format!("{PEER},local"))
    }

    /// Waits for the client to run ssh.
    pub fn accept(&self) -> UnixStream {
        let mut stream = None;
        assert!(
            eventually(|| self.listener.accept().map(|it| stream = Some(it.0)).is_ok()),
            "ssh did not run"
        );
        let stream = stream.unwrap();
        stream.set_write_timeout(Some(TIME_LIMIT)).unwrap();
        stream
    }

    /// Joins the client to a real server.
    pub fn relay(&self) -> Relay {
        let (client, (near, far)) = (self.accept(), UnixStream::pair().unwrap());
        let mut server = Command::new(offload());
        server.arg("serve").env_clear().env("OFFLOAD_BACKENDS", "host").stderr(Stdio::null());
        let server = server.stdin(OwnedFd::from(far.try_clone().unwrap())).stdout(OwnedFd::from(far));
        let server = server.spawn().unwrap();
        Relay { to_server: Flow::new(&client, &near), to_client: Flow::new(&near, &client), server }
    }
}

pub struct Relay {
    pub to_server: Flow,
    pub to_client: Flow,
    server: Child,
}

impl Drop for Relay {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

/// One direction of a relay.
pub struct Flow(Arc<Mutex<State>>);

struct State {
    seen: Vec<u8>,
    /// How much of `seen` has been passed on.
    passed: usize,
    is_held: bool,
    destination: UnixStream,
}

impl State {
    fn pass_on(&mut self, most: usize) {
        let count = most.min(self.seen.len() - self.passed);
        // The other end may have gone, which is for the test to judge.
        _ = self.destination.write_all(&self.seen[self.passed..][..count]);
        self.passed += count;
    }
}

impl Flow {
    fn new(source: &UnixStream, destination: &UnixStream) -> Self {
        let (mut source, destination) = (source.try_clone().unwrap(), destination.try_clone().unwrap());
        let state = Arc::new(Mutex::new(State { seen: Vec::new(), passed: 0, is_held: false, destination }));
        let flow = Self(Arc::clone(&state));
        thread::spawn(move || {
            let mut piece = [0; 1 << 16];
            while let Ok(count @ 1..) = source.read(&mut piece) {
                let mut state = state.lock().unwrap();
                state.seen.extend_from_slice(&piece[..count]);
                if !state.is_held {
                    state.pass_on(usize::MAX);
                }
            }
            let state = state.lock().unwrap();
            if !state.is_held {
                _ = state.destination.shutdown(Shutdown::Write);
            }
        });
        flow
    }

    /// From now on nothing passes, not even the stream's end.
    pub fn hold(&self) {
        self.0.lock().unwrap().is_held = true;
    }

    pub fn release(&self) {
        let mut state = self.0.lock().unwrap();
        state.is_held = false;
        state.pass_on(usize::MAX);
    }

    /// Lets some of what is held go.
    pub fn drip(&self, bytes: usize) {
        self.0.lock().unwrap().pass_on(bytes);
    }

    pub fn cut(&self) {
        _ = self.0.lock().unwrap().destination.shutdown(Shutdown::Both);
    }

    /// Puts `bytes` between two frames.
    pub fn insert(&self, bytes: &[u8]) {
        assert!(eventually(|| {
            let mut state = self.0.lock().unwrap();
            ends_with_a_frame(&state.seen[..state.passed]) && state.destination.write_all(bytes).is_ok()
        }));
    }

    /// How often `text` has come, held or not.
    pub fn count(&self, text: &str) -> usize {
        self.0.lock().unwrap().seen.windows(text.len()).filter(|it| *it == text.as_bytes()).count()
    }
}

pub fn frame_header(message: u32, payload: u32) -> Vec<u8> {
    [message, payload].map(u32::to_le_bytes).concat()
}

fn ends_with_a_frame(stream: &[u8]) -> bool {
    let mut position = greeting().len();
    while let Some(header) = stream.get(position..position + 8) {
        let lengths = header.as_chunks().0.iter().map(|&length| u32::from_le_bytes(length) as usize);
        position += 8 + lengths.sum::<usize>();
    }
    position == stream.len()
}

//! A child process at the other end of a socket: a local server, or ssh.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::time::{Duration, Instant};

use offload_process::sync::Mutex;
use rustix::net::{AddressFamily, Shutdown, SocketFlags, SocketType, shutdown, socketpair};

use super::streams::set_aside;
use super::{Connection, Ending};

pub struct Process {
    /// For messages.
    title: &'static str,
    child: Mutex<Child>,
    pub socket: Arc<OwnedFd>,
}

impl Process {
    /// `connect` gives the command its end of the socket.
    pub fn start(
        title: &'static str,
        mut command: Command,
        connect: impl FnOnce(&mut Command, OwnedFd) -> io::Result<()>,
    ) -> io::Result<Self> {
        let (near, far) = socketpair(AddressFamily::UNIX, SocketType::STREAM, SocketFlags::CLOEXEC, None)?;
        let socket = set_aside(near)?;
        connect(&mut command, far)?;
        let child = command
            .spawn()
            .map_err(|cause| io::Error::other(format!("cannot run {:?}: {cause}", command.get_program())))?;
        Ok(Self { title, child: Mutex::new(child), socket })
    }
}

impl Connection for Process {
    fn close(&self, ending: Ending) -> Option<String> {
        let grace = Duration::from_millis(if ending == Ending::Agreed { 1000 } else { 100 });
        let _ = shutdown(&self.socket, Shutdown::Both);
        let mut child = self.child.lock();
        // An error means that the program has collected the child, whose number may be another's by now.
        let status = wait(&mut child, grace).ok()?;
        if status.is_none() && child.kill().is_ok() {
            let _ = wait(&mut child, Duration::from_millis(100));
        }
        status.filter(|status| !status.success()).map(|status| format!("{} ended with {status}", self.title))
    }

    fn disown(&self) {
        // SAFETY: the descriptor stays open, on something else. These calls are safe after a fork.
        unsafe {
            let nothing = libc::open(c"/dev/null".as_ptr(), libc::O_RDWR | libc::O_CLOEXEC);
            libc::dup3(nothing, self.socket.as_raw_fd(), libc::O_CLOEXEC);
            libc::close(nothing);
        }
    }
}

fn wait(child: &mut Child, patience: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    loop {
        let status = child.try_wait()?;
        if status.is_some() || start.elapsed() > patience {
            return Ok(status);
        }
        std::thread::sleep(start.elapsed() / 8);
    }
}

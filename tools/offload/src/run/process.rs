//! A child that can be waited for with a limit.

use std::mem::MaybeUninit;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Condvar, Mutex};
use std::time::Duration;
use std::{io, thread};

/// The children that have ended. Each keeps its id until it is reaped, so a signal cannot reach a stranger.
static ENDED: Mutex<Vec<u32>> = Mutex::new(Vec::new());
static ONE_ENDED: Condvar = Condvar::new();

pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        // SAFETY: it installs no handler. An inherited SIG_IGN would discard the children's statuses.
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
        let child = command.spawn()?;
        let id = child.id();
        thread::Builder::new().spawn(move || {
            let mut info = MaybeUninit::uninit();
            // SAFETY: the only pointer is the output.
            while unsafe { libc::waitid(libc::P_PID, id, info.as_mut_ptr(), libc::WEXITED | libc::WNOWAIT) }
                < 0
                && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
            {}
            ENDED.lock().expect("no holder panics").push(id);
            ONE_ENDED.notify_all();
        })?;
        Ok(Self(child))
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    pub fn ends_within(&self, patience: Duration) -> bool {
        let ended = ENDED.lock().expect("no holder panics");
        let waited = ONE_ENDED.wait_timeout_while(ended, patience, |ended| !ended.contains(&self.id()));
        waited.is_ok_and(|(_ended, wait)| !wait.timed_out())
    }

    /// Gives it `to_end` by itself, then `to_obey` a SIGTERM, and then kills it.
    pub fn stop(&self, to_end: Duration, to_obey: Duration) {
        for (patience, signal) in [(to_end, libc::SIGTERM), (to_obey, libc::SIGKILL)] {
            if !self.ends_within(patience) {
                // SAFETY: it takes no pointer.
                unsafe { libc::kill(self.id() as libc::pid_t, signal) };
            }
        }
    }

    pub fn reap(mut self) -> io::Result<ExitStatus> {
        self.0.wait()
    }
}

//! The process that runs one recording. It is a new one each time, so the recorded addresses are free, and a crash ends only it.

use std::ffi::{CStr, CString};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command};
use std::{env, io};

use anyhow::{Context, Result, anyhow, bail};
use offload_recording::protocol::{Answer, Channel, ENTRY_POINT, EntryPoint, Open, Shape, Summary};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::run::{LIBOMPTARGET, installed_lib, loader};

pub const COMMAND: &str = "run-recording";

/// They would have the replay recorded in its turn, or sent elsewhere.
const UNWANTED: [&str; 3] = ["LIBOMPTARGET_RECORD", "OFFLOAD_REMOTE", "OMP_TARGET_OFFLOAD"];

pub struct Worker {
    channel: Channel,
    process: Child,
}

impl Worker {
    /// `varied` has a count for each that its runs will change.
    pub fn start(path: &Path, device: Option<u32>, varied: Shape) -> Result<(Self, Summary)> {
        let (ours, theirs) = UnixStream::pair().context("cannot make a socket")?;
        let mut command = Command::new(env::current_exe().context("cannot find this executable")?);
        // An image may ask for libomptarget by the name that its own LLVM release gave it.
        command.arg(COMMAND).envs([loader::search_path(&installed_lib()?)?]).stdin(OwnedFd::from(theirs));
        UNWANTED.into_iter().for_each(|name| _ = command.env_remove(name));
        let process = command.spawn().context("cannot start a process for it")?;
        // It holds the other end, which must close when the process ends.
        drop(command);
        let mut worker = Self { channel: Channel::new(ours), process };
        let (varies_teams, varies_threads) = (varied.teams.is_some(), varied.threads.is_some());
        let summary = worker.ask(&Open { path: path.into(), device, varies_teams, varies_threads })?;
        Ok((worker, summary))
    }

    pub fn ask<T: DeserializeOwned>(&mut self, request: &impl Serialize) -> Result<T> {
        match self.channel.send(request).and_then(|()| self.channel.receive::<Answer<T>>()) {
            Ok(answer) => answer.map_err(anyhow::Error::msg),
            Err(_) => Err(self.why_silent()?),
        }
    }

    fn why_silent(&mut self) -> io::Result<anyhow::Error> {
        self.channel.hang_up();
        let status = self.process.wait()?;
        Ok(match status.signal() {
            Some(libc::SIGSEGV | libc::SIGBUS) => anyhow!(
                "it crashed, with {status}. If it did not when it was recorded, it uses memory that a recording does not hold, \
                 such as the host's"
            ),
            _ => anyhow!("it ended its process, with {status}"),
        })
    }
}

impl Drop for Worker {
    /// Its device's memory must be free for the next.
    fn drop(&mut self) {
        self.channel.hang_up();
        let _ = self.process.wait();
    }
}

/// The worker's side. It returns only if libomptarget cannot take over.
pub fn serve() -> Result<String> {
    let library = CString::new(installed_lib()?.join(LIBOMPTARGET).into_os_string().into_vec())?;
    // SAFETY: the names are C strings, the symbol has that type, and this process has one thread and the socket as its input.
    unsafe {
        // It does not outlast the command, even in a kernel that never ends.
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        // Rust's handlers would take a kernel's overflowing stack for their own.
        [libc::SIGSEGV, libc::SIGBUS].into_iter().for_each(|signal| _ = libc::signal(signal, libc::SIG_DFL));
        let handle = libc::dlopen(library.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL);
        let entry = if handle.is_null() { handle } else { libc::dlsym(handle, ENTRY_POINT.as_ptr()) };
        match std::mem::transmute::<*mut libc::c_void, Option<EntryPoint>>(entry) {
            Some(entry) => entry(libc::STDIN_FILENO),
            None => bail!("{}", CStr::from_ptr(libc::dlerror()).to_string_lossy()),
        }
    }
}

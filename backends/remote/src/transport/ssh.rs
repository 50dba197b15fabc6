//! A server on another machine, through the user's own ssh.

use std::io;
use std::os::fd::OwnedFd;
use std::process::{Command, Stdio};

use rustix::fs::{FileType, Mode, OFlags};

use super::Link;
use super::process::Process;
use super::streams::{Stream, widen};
use crate::entry::{Destination, is_plain_path};
use crate::installation;

pub fn connect(destination: &Destination) -> io::Result<Link> {
    let mut command = Command::new("ssh");
    command.args(["-T", "-e", "none"]);
    command.args(destination.port.iter().flat_map(|port| ["-p".into(), port.to_string()]));
    command.args(destination.user.iter().flat_map(|user| ["-l", user]));
    command.args(["--", &destination.host, &far_command(destination)]);
    command.stderr(reopened_stderr().map_or_else(Stdio::inherit, Stdio::from));
    let process = Process::start("ssh", command, |command, socket| {
        widen(&socket);
        command.stdin(socket.try_clone()?).stdout(socket);
        Ok(())
    })?;
    let stream = Stream::new(process.socket.clone())?;
    let (sender, receiver) = (Box::new(stream.clone()), Box::new(stream));
    Ok(Link { sender, receiver, connection: Box::new(process), shared_file: None })
}

/// Our standard error, with flags of its own, if it is a pipe. ssh makes its own non-blocking, and a program that shared
/// it would lose what it wrote while the pipe was full.
fn reopened_stderr() -> Option<OwnedFd> {
    let mode = rustix::fs::fstat(io::stderr()).ok()?.st_mode;
    if FileType::from_raw_mode(mode) != FileType::Fifo {
        return None;
    }
    // Without `NONBLOCK`, opening a named pipe would wait for a reader.
    let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let pipe = rustix::fs::open("/proc/thread-self/fd/2", flags, Mode::empty()).ok()?;
    rustix::io::ioctl_fionbio(&pipe, false).ok()?;
    Some(pipe)
}

/// Text for the far user's shell, which may be any. Machines that share a file system have the tree where this one does.
fn far_command(destination: &Destination) -> String {
    if let Some(program) = &destination.program {
        return format!("{program} serve");
    }
    let folder = installation::prefix().and_then(|it| it.join("bin").into_os_string().into_string().ok());
    match folder.filter(|folder| is_plain_path(folder)) {
        Some(folder) => format!("env \"PATH=$PATH\":{folder} offload serve"),
        None => "offload serve".into(),
    }
}

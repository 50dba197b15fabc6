//! A server on another machine, through the user's own ssh.

use std::io;
use std::process::Command;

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
    let process = Process::start("ssh", command, |command, socket| {
        widen(&socket);
        command.stdin(socket.try_clone()?).stdout(socket);
        Ok(())
    })?;
    let stream = Stream::new(process.socket.clone())?;
    let (sender, receiver) = (Box::new(stream.clone()), Box::new(stream));
    Ok(Link { sender, receiver, connection: Box::new(process), shared_file: None })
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

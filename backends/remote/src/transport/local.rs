//! A server in a child process, through shared memory that has no name and so ends with its users.

use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::net::{self, RecvAncillaryMessage, RecvFlags, SendAncillaryMessage, SendFlags};

use super::Link;
use super::process::Process;
use super::ring::{self, End};
use super::streams::{ToClient, set_aside};
use crate::installation;

pub fn connect() -> io::Result<Link> {
    let file =
        File::from(rustix::io::fcntl_dupfd_cloexec(memfd_create("offload-local", MemfdFlags::CLOEXEC)?, 3)?);
    file.set_len(ring::FILE_SIZE as u64)?;
    let mut command = Command::new(installation::program().unwrap_or_else(|| "offload".into()));
    command.args(["serve", "--local"]).env_remove("OFFLOAD_REMOTE");
    let process = Process::start("its process", command, |command, socket| {
        command.stdin(socket);
        Ok(())
    })?;

    let (files, mut room) = ([file.as_fd()], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
    let mut control = net::SendAncillaryBuffer::new(&mut room);
    control.push(SendAncillaryMessage::ScmRights(&files));
    // A server that has already ended is better reported by whoever waits for its greeting.
    let _ = net::sendmsg(&process.socket, &[IoSlice::new(&[0])], &mut control, SendFlags::NOSIGNAL);

    let (sender, receiver) = ring::open(&file, process.socket.clone(), End::Client)?;
    Ok(Link { sender, receiver, connection: Box::new(process), shared_file: Some(file) })
}

/// A debugger turns address randomisation off. The server's stack and heap would then lie where the client's do, and a kernel
/// that follows a host pointer would not fault. So the server starts again with it on, if it can.
fn randomise_addresses() {
    const QUERY: libc::c_ulong = 0xffff_ffff;
    // SAFETY: neither call takes a pointer.
    let has_changed = unsafe {
        let persona = libc::personality(QUERY);
        persona != -1
            && persona & libc::ADDR_NO_RANDOMIZE != 0
            && libc::personality((persona & !libc::ADDR_NO_RANDOMIZE) as libc::c_ulong) != -1
    };
    if has_changed && let Ok(program) = std::env::current_exe() {
        let _ = Command::new(program).args(std::env::args_os().skip(1)).exec();
    }
}

pub fn accept() -> io::Result<Link> {
    randomise_addresses();
    let (socket, mut room) =
        (set_aside(io::stdin())?, [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
    let mut control = net::RecvAncillaryBuffer::new(&mut room);
    let received =
        net::recvmsg(&socket, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::CMSG_CLOEXEC);
    let file = match (received, control.drain().next()) {
        (Ok(_), Some(RecvAncillaryMessage::ScmRights(mut files))) => files.next().map(File::from),
        _ => None,
    };
    let file = file.ok_or_else(|| io::Error::other("no client shares memory through standard input"))?;
    let (sender, receiver) = ring::open(&file, socket, End::Server)?;
    Ok(Link { sender, receiver, connection: Box::new(ToClient), shared_file: Some(file) })
}

//! A server in a child process, through shared memory that has no name and so ends with its users.

use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::AsFd;
use std::os::unix::process::{CommandExt, parent_id};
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

/// Whether this process's stack could grow to where its parent's is.
fn stack_meets_clients() -> bool {
    /// Counted from the end of the process's name, which may hold anything.
    const START_OF_STACK: usize = 25;
    let status = std::fs::read(format!("/proc/{}/stat", parent_id())).unwrap_or_default();
    let fields = String::from_utf8_lossy(status.rsplit(|&byte| byte == b')').next().unwrap_or_default());
    let clients = fields.split_whitespace().nth(START_OF_STACK).and_then(|field| field.parse::<u64>().ok());
    let mut depth = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the only pointer is the output.
    unsafe { libc::getrlimit(libc::RLIMIT_STACK, &mut depth) };
    let own = (&raw const depth).addr() as u64;
    clients.is_some_and(|clients| clients.abs_diff(own) / 2 < depth.rlim_cur)
}

/// A kernel that follows a host pointer does not fault if the server has that address too. Its stack is there by chance, and
/// everything is once a debugger has turned address randomisation off. Then the server starts again, once, with it on.
fn randomise_addresses() {
    const SECOND_TITLE: &str = "offload-moved";
    const QUERY: libc::c_ulong = 0xffff_ffff;
    // SAFETY: neither call takes a pointer.
    let has_changed = unsafe {
        let persona = libc::personality(QUERY);
        persona != -1
            && persona & libc::ADDR_NO_RANDOMIZE != 0
            && libc::personality((persona & !libc::ADDR_NO_RANDOMIZE) as libc::c_ulong) != -1
    };
    let mut words = std::env::args_os();
    if words.next().is_some_and(|title| title != SECOND_TITLE)
        && (has_changed || stack_meets_clients())
        && let Ok(program) = std::env::current_exe()
    {
        let _ = Command::new(program).arg0(SECOND_TITLE).args(words).exec();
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

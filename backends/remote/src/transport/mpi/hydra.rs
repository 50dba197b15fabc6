//! Signs off with MPICH's launcher, where MPICH is too late to.
//!
//! Recent releases leave that to an exit handler, which does nothing unless MPI has been finalised. A client finalises
//! after every exit handler, and a server runs none, so the launcher would take them for ranks that had crashed.

use std::io::{BufRead, BufReader};
use std::os::fd::{BorrowedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;
use std::{env, io};

use rustix::fs::fstat;
use rustix::net::{SendFlags, send};

/// Runs `finalise`, and signs off if that has left the launcher's socket open.
pub fn sign_off_after(finalise: impl FnOnce()) {
    let before = socket();
    finalise();
    if let Some((socket, _)) = socket().filter(|after| before.is_some_and(|before| before.1 == after.1)) {
        let _ = sign_off(socket);
    }
}

/// With its inode, since another file may take the number.
fn socket() -> Option<(BorrowedFd<'static>, u64)> {
    env::var_os("MPI_LOCALRANKID")?;
    let number: RawFd = env::var("PMI_FD").ok()?.parse().ok().filter(|&number| number >= 0)?;
    // SAFETY: the launcher opened it for this process. If it is closed, `fstat` only fails.
    let socket = unsafe { BorrowedFd::borrow_raw(number) };
    Some((socket, fstat(socket).ok()?.st_ino))
}

/// The exchange is that of the PMI-1 wire protocol.
fn sign_off(socket: BorrowedFd<'_>) -> io::Result<usize> {
    let socket = UnixStream::from(socket.try_clone_to_owned()?);
    socket.set_read_timeout(Some(Duration::from_secs(2)))?;
    send(&socket, b"cmd=finalize\n", SendFlags::NOSIGNAL)?;
    BufReader::new(socket).skip_until(b'\n')
}

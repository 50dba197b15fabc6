//! Catches what kernels print, for the client's own streams.
//!
//! C's `stdout` becomes a stream that sends its lines, so they take their turn in the client's buffer. What is written to the
//! descriptors themselves goes through pipes.

use std::ffi::{c_char, c_int, c_void};
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};

use offload_process::sync::Mutex;
use rustix::event::{Timespec, epoll};
use rustix::pipe::{PipeFlags, pipe_with};

use super::{SERVER, Server};
use crate::protocol::{PIECE, Reply, Stream};

#[repr(C)]
struct Functions {
    read: usize,
    write: unsafe extern "C" fn(*mut c_void, *const c_char, usize) -> isize,
    seek: usize,
    close: usize,
}

unsafe extern "C" {
    static mut stdout: *mut libc::FILE;
    fn fopencookie(cookie: *mut c_void, mode: *const c_char, functions: Functions) -> *mut libc::FILE;
    fn __fpending(stream: *mut libc::FILE) -> usize;
    fn ftrylockfile(stream: *mut libc::FILE) -> c_int;
    fn funlockfile(stream: *mut libc::FILE);
}

pub struct Output {
    pipes: Option<[(Stream, OwnedFd); 2]>,
    /// Readable when a pipe is. Asking it after every kernel costs less than asking them.
    pub watch: OwnedFd,
    /// Held from looking at the pipes until their text is sent, so that no reply overtakes it.
    draining: Mutex<()>,
    own_errors: File,
}

impl Output {
    pub fn new() -> io::Result<Self> {
        let own_errors = io::stderr().as_fd().try_clone_to_owned()?.into();
        let watch = epoll::create(epoll::CreateFlags::CLOEXEC)?;
        Ok(Self { pipes: None, watch, draining: Mutex::default(), own_errors })
    }

    /// Standard input becomes empty.
    pub fn capture(&mut self, descriptors_too: bool) -> io::Result<()> {
        /// # Safety
        /// `text` is readable for `size` bytes.
        unsafe extern "C" fn write(_: *mut c_void, text: *const c_char, size: usize) -> isize {
            // SAFETY: the C library passes its buffer.
            let text = unsafe { std::slice::from_raw_parts(text.cast::<u8>(), size) };
            if let Some(server) = SERVER.get() {
                text.chunks(PIECE).for_each(|piece| server.send(&Reply::Printed(Stream::Buffered), piece));
            }
            size.cast_signed()
        }
        let divert = |stream, redirect: fn(OwnedFd) -> rustix::io::Result<()>| {
            let (reader, writer) = pipe_with(PipeFlags::CLOEXEC)?;
            rustix::io::ioctl_fionbio(&reader, true)?;
            epoll::add(&self.watch, &reader, epoll::EventData::new_u64(0), epoll::EventFlags::IN)?;
            redirect(writer).map(|()| (stream, reader))
        };
        rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
        self.pipes = match descriptors_too {
            true => Some([
                divert(Stream::Output, rustix::stdio::dup2_stdout)?,
                divert(Stream::Error, rustix::stdio::dup2_stderr)?,
            ]),
            false => None,
        };
        // SAFETY: glibc lets `stdout` be replaced, and no other thread prints yet.
        unsafe {
            let stream = fopencookie(
                std::ptr::null_mut(),
                c"w".as_ptr(),
                Functions { read: 0, write, seek: 0, close: 0 },
            );
            if stream.is_null() {
                return Err(io::Error::last_os_error());
            }
            libc::setvbuf(stream, std::ptr::null_mut(), libc::_IOLBF, 0);
            stdout = stream;
        }
        Ok(())
    }

    /// The standard error that the server started with.
    pub fn own_errors(&self) -> &File {
        &self.own_errors
    }
}

impl Server {
    /// Sends all that has been printed.
    #[inline]
    pub fn forward_output(&self) {
        // SAFETY: the stream stays open. Whoever has it locked is still printing, or has crashed.
        unsafe {
            if __fpending(stdout) > 0 && ftrylockfile(stdout) == 0 {
                libc::fflush(stdout);
                funlockfile(stdout);
            }
        }
        self.drain_pipes();
    }

    #[inline]
    pub fn drain_pipes(&self) {
        let Some(pipes) = &self.output.pipes else { return };
        let _draining = self.output.draining.lock();
        let (watch, mut room) = (&self.output.watch, [MaybeUninit::uninit()]);
        if epoll::wait(watch, &mut room, Some(&Timespec::default())).is_ok_and(|(ready, _)| ready.is_empty())
        {
            return;
        }
        // One read takes all that a pipe holds, so a kernel that prints without end keeps nobody here.
        let mut text = vec![0; 64 << 10];
        for (stream, pipe) in pipes {
            match rustix::io::read(pipe, &mut text[..]) {
                // A kernel has closed the stream.
                Ok(0) => _ = epoll::delete(watch, pipe),
                Ok(size) => self.send(&Reply::Printed(*stream), &text[..size]),
                Err(_) => {}
            }
        }
    }
}

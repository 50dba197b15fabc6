//! A Chrome trace that any number of processes add to, and that is a whole JSON document after each addition.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

/// It has an event, so that every later one can start with a comma.
const START: &[u8] = br#"{"displayTimeUnit":"ns","traceEvents":[
{"ph":"M","name":"process_sort_index","pid":0,"tid":0,"ts":0,"args":{"sort_index":0}}"#;
const END: &[u8] = b"\n]}\n";

/// The bytes of the file whose locks say that a process is using it, and that one is writing.
const IN_USE: i64 = 0;
const WRITING: i64 = 1;

pub struct TraceFile {
    path: PathBuf,
    /// Never written through: a program may close it and get the number again for a file of its own.
    _in_use: File,
}

impl TraceFile {
    /// Starts the trace afresh, unless a process that is still running has started it.
    pub fn join(path: &Path) -> io::Result<Self> {
        // The program may change its folder.
        let path = std::path::absolute(path)?;
        let (in_use, writer) = (open(&path, true)?, open(&path, false)?);
        if is_program(&writer) {
            return Err(io::Error::other("it is a program, which the trace would replace"));
        }
        lock(&writer, libc::F_OFD_SETLKW, libc::F_WRLCK, WRITING)?;
        if lock(&in_use, libc::F_OFD_SETLK, libc::F_WRLCK, IN_USE).is_ok() {
            check_file_size((START.len() + END.len()) as u64)?;
            if writer.metadata()?.is_file() {
                writer.set_len(0)?;
            }
            writer.write_all_at(&[START, END].concat(), 0)?;
        }
        lock(&in_use, libc::F_OFD_SETLK, libc::F_RDLCK, IN_USE)?;
        Ok(Self { path, _in_use: in_use })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Each event starts with a comma. After a failure, the trace is as it was.
    pub fn add(&self, events: &[u8]) -> io::Result<()> {
        let file = open(&self.path, false)?;
        lock(&file, libc::F_OFD_SETLKW, libc::F_WRLCK, WRITING)?;
        let length = file.metadata()?.len();
        check_file_size(length + events.len() as u64)?;
        let at = length.saturating_sub(END.len() as u64);
        file.write_all_at(&[events, END].concat(), at).inspect_err(|_| {
            // The first error is the one that explains.
            let _ = file.set_len(length).and_then(|()| file.write_all_at(END, at));
        })
    }
}

/// As it is when the trace's name has been left out of the command.
fn is_program(file: &File) -> bool {
    let mut start = [0; 4];
    file.read_exact_at(&mut start, 0).is_ok() && matches!(&start, b"\x7fELF" | [b'#', b'!', ..])
}

fn open(path: &Path, create: bool) -> io::Result<File> {
    File::options().read(true).write(true).create(create).custom_flags(libc::O_NOCTTY).open(path)
}

/// Fails only if another holds the lock. On a file system with no locks, each process is on its own.
fn lock(file: &File, command: i32, kind: i32, byte: i64) -> io::Result<()> {
    let range = libc::flock {
        l_type: kind as i16,
        l_whence: libc::SEEK_SET as i16,
        l_start: byte,
        l_len: 1,
        l_pid: 0,
    };
    // SAFETY: these commands read one range.
    while unsafe { libc::fcntl(file.as_raw_fd(), command, &range) } != 0 {
        match io::Error::last_os_error() {
            error if error.kind() == io::ErrorKind::Interrupted => {}
            error if error.kind() == io::ErrorKind::WouldBlock => return Err(error),
            _ => break,
        }
    }
    Ok(())
}

/// Writing past `ulimit -f` would end the program with a signal.
pub(crate) fn check_file_size(bytes: u64) -> io::Result<()> {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: the only pointer is the output.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    if bytes > limit.rlim_cur { Err(io::Error::from_raw_os_error(libc::EFBIG)) } else { Ok(()) }
}

//! A ledger in memory.

use std::fs::File;
use std::io;
use std::ops::{Deref, DerefMut};
use std::os::fd::AsRawFd;
use std::path::Path;

use crate::Ledger;
use crate::trace::check_file_size;

const SIZE: usize = size_of::<Ledger>();

pub struct Mapped(*mut Ledger);

// SAFETY: it owns the mapping.
unsafe impl Send for Mapped {}

impl Mapped {
    /// An empty one that nobody else sees.
    pub fn private() -> io::Result<Self> {
        Self::new(libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1)
    }

    /// An empty one, in a new file.
    pub fn create(path: &Path) -> io::Result<Self> {
        check_file_size(SIZE as u64)?;
        let file = File::create_new(path)?;
        // SAFETY: it takes no pointers. Without it, a full disk would be a SIGBUS in the program.
        match unsafe { libc::posix_fallocate(file.as_raw_fd(), 0, SIZE as i64) } {
            0 => Self::new(libc::MAP_SHARED, file.as_raw_fd()),
            error => Err(io::Error::from_raw_os_error(error)),
        }
    }

    /// Changes to it do not reach the file.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        if file.metadata()?.len() != SIZE as u64 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Self::new(libc::MAP_PRIVATE, file.as_raw_fd())
    }

    fn new(flags: i32, file: i32) -> io::Result<Self> {
        // SAFETY: a new mapping, wherever there is room.
        match unsafe {
            libc::mmap(std::ptr::null_mut(), SIZE, libc::PROT_READ | libc::PROT_WRITE, flags, file, 0)
        } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(Self(start.cast())),
        }
    }
}

impl Deref for Mapped {
    type Target = Ledger;

    fn deref(&self) -> &Ledger {
        // SAFETY: the mapping is as large as a ledger, and any bytes make one.
        unsafe { &*self.0 }
    }
}

impl DerefMut for Mapped {
    fn deref_mut(&mut self) -> &mut Ledger {
        // SAFETY: as above.
        unsafe { &mut *self.0 }
    }
}

impl Drop for Mapped {
    fn drop(&mut self) {
        // SAFETY: the mapping is this value's.
        unsafe { libc::munmap(self.0.cast(), SIZE) };
    }
}

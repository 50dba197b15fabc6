//! The device code of one executable or shared library, whichever compiler built it.

use std::borrow::Cow;
use std::ffi::CString;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::abi::cuda_source::Signature;

/// Owns its data, or borrows it from the executable, so it stays readable after a `dlclose`.
#[derive(Default)]
pub struct Library {
    /// One for each kind of device.
    pub images: Vec<Cow<'static, [u8]>>,
    pub kernels: Vec<KernelEntry>,
    pub globals: Vec<GlobalEntry>,
    pub indirect: Vec<IndirectEntry>,
    pub requires_shared_memory: bool,
    withdrawn: AtomicBool,
    clang_version: OnceLock<Option<u32>>,
}

pub struct KernelEntry {
    /// The host address by which a region asks for it.
    pub key: usize,
    pub name: CString,
    /// For a `<<<...>>>` launch on a CPU device, or why there can be none.
    pub signature: OnceLock<Result<Signature, String>>,
}

/// A `declare target` variable.
pub struct GlobalEntry {
    pub address: usize,
    pub size: usize,
    pub name: CString,
    /// If the entry is only a pointer to the variable, as for `link`: the variable's host address.
    pub refers_to: Option<usize>,
}

/// A function or virtual table that device code may be handed by its host address.
pub struct IndirectEntry {
    pub host: Range<usize>,
    /// A device global that holds its device address.
    pub name: CString,
}

impl Library {
    /// The major version in the note that clang leaves in an image.
    pub fn clang_version(&self) -> Option<u32> {
        const NOTE: &[u8] = b"clang version ";
        *self.clang_version.get_or_init(|| {
            let image = self.images.first()?;
            let after = &image[image.windows(NOTE.len()).rposition(|window| window == NOTE)? + NOTE.len()..];
            std::str::from_utf8(after.split(|&byte| byte == b'.').next()?).ok()?.parse().ok()
        })
    }

    pub fn withdraw(&self) {
        self.withdrawn.store(true, Ordering::SeqCst);
    }

    pub fn is_withdrawn(&self) -> bool {
        self.withdrawn.load(Ordering::SeqCst)
    }
}

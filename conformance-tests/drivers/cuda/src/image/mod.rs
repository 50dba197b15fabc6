//! What an image declares: variables with their first values, and kernels with their limits.

mod cubin;
mod fatbin;
mod link;
mod ptx;

use std::ffi::CStr;
use std::ops::Range;

pub use link::{link, pack};

use crate::status::{Code, INVALID_IMAGE};

#[derive(Debug, Default)]
pub struct Image {
    pub variables: Vec<Variable>,
    pub kernels: Vec<Kernel>,
    pub uses_heap: bool,
}

#[derive(Debug, Default)]
pub struct Variable {
    pub name: String,
    pub size: usize,
    /// Zeros follow these.
    pub bytes: Vec<u8>,
    pub pointers: Vec<Pointer>,
}

/// A word of a variable that starts as the address of a variable or a function.
#[derive(Debug, PartialEq)]
pub struct Pointer {
    pub offset: usize,
    pub target: String,
    pub addend: i64,
}

#[derive(Debug, Default)]
pub struct Kernel {
    pub name: String,
    pub parameters: Vec<Range<usize>>,
    pub max_threads: Option<u32>,
    pub required_block: Option<[u32; 3]>,
    /// Bytes of static shared memory.
    pub shared: u32,
    pub registers: u32,
}

/// Why an image does not load.
#[derive(Debug)]
pub struct Rejection {
    pub code: Code,
    pub log: String,
}

impl From<Code> for Rejection {
    fn from(code: Code) -> Self {
        Self { code, log: String::new() }
    }
}

pub type Result<T> = std::result::Result<T, Rejection>;

/// Checks one input of the linker.
pub fn compile(source: &str, capability: u32) -> Result<()> {
    ptx::parse(source, capability).map(drop)
}

/// Reads an image for a device of the given compute capability.
///
/// # Safety
/// Like the driver, this is given no size: the image must be as long as its own headers say, or end in a NUL.
pub unsafe fn read(start: *const u8, capability: u32) -> Result<Image> {
    // SAFETY: the caller's promise.
    let prefix = |length: usize| unsafe { std::slice::from_raw_parts(start, length) };
    // No magic number holds a NUL, so this stops at the end of a short text.
    let begins = |magic: &[u8]| (1..=magic.len()).all(|length| prefix(length) == &magic[..length]);
    if begins(cubin::MAGIC) {
        cubin::parse(prefix(cubin::size(prefix).ok_or(INVALID_IMAGE)?), capability)
    } else if begins(fatbin::MAGIC) {
        fatbin::parse(prefix(fatbin::size(prefix(fatbin::HEADER)).ok_or(INVALID_IMAGE)?), capability)
    } else if begins(fatbin::WRAPPER_MAGIC) {
        // SAFETY: the wrapper's second word points to a fat binary.
        unsafe { read(start.cast::<*const u8>().add(1).read_unaligned(), capability) }
    } else {
        // SAFETY: the caller's promise.
        read_text(&unsafe { CStr::from_ptr(start.cast()) }.to_string_lossy(), capability)
    }
}

fn read_text(text: &str, capability: u32) -> Result<Image> {
    match link::unpack(text) {
        Some(sources) => link(sources, capability),
        None if text.contains(".version") => link::load_alone(text, capability),
        None => Err(INVALID_IMAGE.into()),
    }
}

/// Machine code runs on later devices of the same major version.
fn runs_on(architecture: u32, capability: u32) -> bool {
    architecture / 10 == capability / 10 && architecture <= capability
}

/// The little-endian number of `size` bytes at `offset`.
fn field(bytes: &[u8], offset: usize, size: usize) -> Option<usize> {
    Some(
        bytes.get(offset..)?.get(..size)?.iter().rev().fold(0, |value, byte| value << 8 | usize::from(*byte)),
    )
}

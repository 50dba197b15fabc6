//! Reads device images without loading them.

mod architecture;
mod elf;
mod isolate;
mod layout;

pub use architecture::Architecture;
pub use elf::{Elf, Symbol, SymbolKind};

/// Why some bytes are not a usable ELF image.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the image is empty")]
    Empty,
    #[error("the image is {0}, not an ELF file")]
    OtherFormat(&'static str),
    #[error("the image is cut short: it has {size} bytes, but its {part} needs {needed}")]
    Truncated { part: &'static str, needed: u64, size: usize },
    #[error("the image has no section that lists its symbols; do not strip its section headers")]
    NoSymbols,
    #[error("the image is damaged: {0}")]
    Damaged(&'static str),
    #[error("the image is not a readable 64-bit little-endian ELF file: {0}")]
    Unreadable(#[from] object::read::Error),
}

/// Names a format that is not ELF, for the person who passed it by mistake.
fn other_format(bytes: &[u8]) -> &'static str {
    match bytes {
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => "LLVM bitcode",
        [0x10, 0xff, 0x10, 0xad, ..] => "an offload container",
        [0x50, 0xed, 0x55, 0xba, ..] => "a CUDA fat binary",
        [0x03, 0x02, 0x23, 0x07, ..] => "SPIR-V",
        [b'!', b'<', b'a', b'r', b'c', b'h', ..] => "a static archive",
        _ => "in an unknown format",
    }
}

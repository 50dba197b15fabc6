use std::fmt;

use object::elf::{self, Machine};

/// The kind of processor that an image is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Architecture(pub(crate) Machine);

impl Architecture {
    pub const X86_64: Self = Self(elf::EM_X86_64);
}

impl fmt::Display for Architecture {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self.0 {
            elf::EM_X86_64 => "x86_64",
            elf::EM_AARCH64 => "aarch64",
            elf::EM_PPC64 => "ppc64",
            elf::EM_RISCV => "riscv64",
            elf::EM_S390 => "s390x",
            elf::EM_LOONGARCH => "loongarch64",
            elf::EM_CUDA => "nvptx64",
            elf::EM_AMDGPU => "amdgcn",
            other => return write!(out, "ELF machine {}", other.0),
        })
    }
}

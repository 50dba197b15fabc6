//! One bare device image, of any format.

use object::elf::{EM_AMDGPU, EM_CUDA};

use crate::nvidia::{Capability, FatBinary, Ptx, cubin};
use crate::{Elf, Error, Symbols, amd};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Elf,
    Ptx,
    FatBinary,
    Bitcode,
    SpirV,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Cpu,
    Nvidia,
    Amd,
}

pub struct Image<'a>(pub(crate) Content<'a>);

pub(crate) enum Content<'a> {
    Elf(Elf<'a>),
    Ptx(Ptx<'a>),
    FatBinary(FatBinary<'a>),
    Bitcode(&'a [u8]),
    SpirV,
}

impl Format {
    pub(crate) fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x7f, b'E', b'L', b'F', ..] => Some(Self::Elf),
            [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => Some(Self::Bitcode),
            [0x50, 0xed, 0x55, 0xba, ..] => Some(Self::FatBinary),
            [0x03, 0x02, 0x23, 0x07, ..] => Some(Self::SpirV),
            _ => Ptx::starts(bytes).then_some(Self::Ptx),
        }
    }

    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Elf => "an ELF file",
            Self::Ptx => "PTX text",
            Self::FatBinary => "a CUDA fat binary",
            Self::Bitcode => "LLVM bitcode",
            Self::SpirV => "SPIR-V",
        }
    }
}

impl<'a> Image<'a> {
    /// Checks that every section or member lies within the bytes, since a driver is given no length.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        Ok(Self(match Format::of(bytes) {
            Some(Format::Elf) => Content::Elf(Elf::parse_whole(bytes)?),
            Some(Format::Ptx) => Content::Ptx(Ptx::parse(bytes)?),
            Some(Format::FatBinary) => Content::FatBinary(FatBinary::parse(bytes)?),
            Some(Format::Bitcode) => Content::Bitcode(bytes),
            Some(Format::SpirV) => Content::SpirV,
            None if bytes.is_empty() => return Err(Error::Empty),
            None => return Err(Error::NotAnImage(crate::other_format(bytes))),
        }))
    }

    pub fn format(&self) -> Format {
        match self.0 {
            Content::Elf(_) => Format::Elf,
            Content::Ptx(_) => Format::Ptx,
            Content::FatBinary(_) => Format::FatBinary,
            Content::Bitcode(_) => Format::Bitcode,
            Content::SpirV => Format::SpirV,
        }
    }

    pub fn vendor(&self) -> Option<Vendor> {
        match &self.0 {
            Content::Elf(elf) => Some(elf.vendor()),
            Content::Ptx(_) | Content::FatBinary(_) => Some(Vendor::Nvidia),
            Content::Bitcode(bytes) => bitcode_target(bytes).map(|(_, vendor)| vendor),
            Content::SpirV => None,
        }
    }

    /// As `--offload-arch` spells it. A fat binary lists all of its own.
    pub fn architecture(&self) -> String {
        match &self.0 {
            Content::Elf(elf) => match elf.vendor() {
                Vendor::Cpu => elf.architecture().to_string(),
                Vendor::Nvidia => cubin::target(elf).to_string(),
                Vendor::Amd => amd::target_id(elf),
            },
            Content::Ptx(ptx) => ptx.target.to_string(),
            Content::FatBinary(binary) => binary.architectures(),
            Content::Bitcode(bytes) => bitcode_target(bytes).map_or("unknown", |(name, _)| name).into(),
            Content::SpirV => "spirv".into(),
        }
    }

    /// A fat binary answers for the member that a device of its newest architecture would get.
    pub fn symbols(&self) -> Result<Symbols, Error> {
        match &self.0 {
            Content::Elf(elf) => elf.symbols(),
            Content::Ptx(ptx) => ptx.symbols(),
            Content::FatBinary(binary) => binary.newest()?.read(|member| member.symbols()),
            Content::Bitcode(_) => Err(Error::Bitcode),
            Content::SpirV => Err(Error::SpirV),
        }
    }

    /// For an NVIDIA device: the symbols of the code that its driver would pick, or why it cannot run the image.
    pub fn symbols_for(&self, device: Capability) -> Result<Symbols, Error> {
        let wrong = || Error::WrongArchitecture { image: self.architecture(), device: device.to_string() };
        match &self.0 {
            Content::Elf(elf) if elf.vendor() != Vendor::Nvidia => return Err(wrong()),
            Content::Elf(elf) if !cubin::target(elf).runs_on(device) => return Err(wrong()),
            Content::Elf(elf) if elf.is_relocatable() => return Err(Error::Unlinked),
            Content::Ptx(ptx) if !ptx.target.compiles_for(device) => return Err(wrong()),
            Content::FatBinary(binary) => {
                return binary
                    .member_for(device)
                    .ok_or_else(wrong)?
                    .read(|member| member.symbols_for(device));
            }
            _ => {}
        }
        self.symbols()?.without_rpc()
    }

    /// A mistake in PTX passes, since the driver's compiler will describe it better.
    pub fn check_for(&self, device: Capability) -> Result<(), Error> {
        match self.symbols_for(device) {
            Ok(_) | Err(Error::Ptx { .. }) => Ok(()),
            Err(error) => Err(error),
        }
    }
}

impl Elf<'_> {
    pub(crate) fn vendor(&self) -> Vendor {
        match self.architecture().0 {
            EM_CUDA => Vendor::Nvidia,
            EM_AMDGPU => Vendor::Amd,
            _ => Vendor::Cpu,
        }
    }

    pub(crate) fn symbols(&self) -> Result<Symbols, Error> {
        match self.vendor() {
            Vendor::Cpu => self.cpu_symbols(),
            Vendor::Nvidia => cubin::symbols(self),
            Vendor::Amd => amd::symbols(self),
        }
    }
}

/// The string table that ends a bitcode file holds the triple as plain text, so no bit stream need be decoded.
fn bitcode_target(bytes: &[u8]) -> Option<(&'static str, Vendor)> {
    const TRIPLES: [(&str, &str, Vendor); 4] = [
        ("nvptx64-nvidia-", "nvptx64", Vendor::Nvidia),
        ("amdgcn-amd-", "amdgcn", Vendor::Amd),
        ("x86_64-", "x86_64", Vendor::Cpu),
        ("aarch64-", "aarch64", Vendor::Cpu),
    ];
    let mentions = |text: &str| bytes.windows(text.len()).rev().any(|window| window == text.as_bytes());
    TRIPLES.into_iter().find(|(triple, ..)| mentions(triple)).map(|(_, name, vendor)| (name, vendor))
}

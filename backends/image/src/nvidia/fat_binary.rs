//! A CUDA fat binary: the same program as cubins and PTX for several architectures.

use std::borrow::Cow;
use std::io::Read;

use object::{LittleEndian as LE, Pod, U16, U32, U64};

use super::target::{Capability, Reach, Target};
use crate::{Elf, Error, Format, Image, Symbols, offset_in, part, record};

const KIND_PTX: u16 = 1;
const KIND_CUBIN: u16 = 2;
const FLAG_LZ4: u64 = 0x2000;
const FLAG_ZSTD: u64 = 0x8000;
const FLAG_EXACT: u64 = 0x10_0000;
const FLAG_FAMILY: u64 = 0x20_0000;

/// No member is inflated beyond this, whatever its header claims.
const MAX_INFLATED: u64 = 1 << 30;
/// One byte of LZ4 stands for at most this many.
const MAX_LZ4_RATIO: u64 = 255;

#[derive(Clone, Copy)]
#[repr(C)]
struct Header {
    magic_and_version: [u8; 6],
    header_size: U16<LE>,
    members_size: U64<LE>,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct MemberHeader {
    kind: U16<LE>,
    version: U16<LE>,
    header_size: U32<LE>,
    padded_size: U64<LE>,
    compressed_size: U32<LE>,
    options_and_code_version: [u8; 8],
    architecture: U32<LE>,
    name: [u8; 8],
    flags: U64<LE>,
    reserved: [u8; 8],
    inflated_size: U64<LE>,
}

// SAFETY: it is `repr(C)` and made of byte arrays, so it has no padding and no invalid value.
unsafe impl Pod for Header {}
// SAFETY: as above.
unsafe impl Pod for MemberHeader {}

pub struct FatBinary<'a> {
    /// Without whatever follows its last member.
    pub bytes: &'a [u8],
    pub members: Vec<Member<'a>>,
}

pub struct Member<'a> {
    header: &'a MemberHeader,
    /// Where `bytes` start in the fat binary.
    pub offset: usize,
    pub bytes: &'a [u8],
}

impl<'a> FatBinary<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let header: &Header = record(bytes, "header", 0)?;
        let mut next = u64::from(header.header_size.get(LE));
        if next < size_of::<Header>() as u64 {
            return Err(Error::Damaged("its header is too short"));
        }
        let end = next + part(bytes, "list of members", next, header.members_size.get(LE))?.len() as u64;
        let bytes = &bytes[..end as usize];
        let mut members = Vec::new();
        while next < end {
            let header: &MemberHeader = record(bytes, "member", next)?;
            let header_size = u64::from(header.header_size.get(LE));
            if header_size < size_of::<MemberHeader>() as u64 {
                return Err(Error::Damaged("a member's header is too short"));
            }
            let content = part(bytes, "member", next + header_size, header.padded_size.get(LE))?;
            next += header_size + content.len() as u64;
            // The other kinds are intermediate code for NVIDIA's linker.
            if matches!(header.kind.get(LE), KIND_PTX | KIND_CUBIN) {
                members.push(Member::new(header, offset_in(bytes, content), content)?);
            }
        }
        Ok(Self { bytes, members })
    }

    pub fn architectures(&self) -> String {
        let mut targets: Vec<_> = self.members.iter().map(Member::target).collect();
        targets.sort();
        targets.dedup();
        match targets.as_slice() {
            [] => "no architecture".into(),
            _ => targets.iter().map(Target::to_string).collect::<Vec<_>>().join(", "),
        }
    }

    pub fn newest(&self) -> Result<&Member<'a>, Error> {
        let newest = self.members.iter().max_by_key(|member| (member.target().capability, member.is_cubin()));
        newest.ok_or(Error::Damaged("it holds neither a cubin nor PTX"))
    }

    /// The driver takes the closest cubin, and compiles the closest PTX only if there is none.
    pub fn member_for(&self, device: Capability) -> Option<&Member<'a>> {
        let suits = |member: &&Member| match member.is_cubin() {
            true => member.target().runs_on(device),
            false => member.target().compiles_for(device),
        };
        self.members.iter().filter(suits).max_by_key(|member| (member.is_cubin(), member.target()))
    }

    pub fn member_at(&self, offset: usize) -> Option<&Member<'a>> {
        self.members
            .iter()
            .find(|member| (member.offset..member.offset + member.bytes.len()).contains(&offset))
    }
}

impl<'a> Member<'a> {
    fn new(header: &'a MemberHeader, offset: usize, bytes: &'a [u8]) -> Result<Self, Error> {
        let mut member = Self { header, offset, bytes };
        if member.is_compressed() {
            member.bytes = part(bytes, "compressed code", 0, header.compressed_size.get(LE).into())?;
        } else if member.is_cubin() {
            Elf::parse_whole(bytes)?;
        }
        Ok(member)
    }

    fn is_cubin(&self) -> bool {
        self.header.kind.get(LE) == KIND_CUBIN
    }

    fn has(&self, flags: u64) -> bool {
        self.header.flags.get(LE) & flags != 0
    }

    fn is_compressed(&self) -> bool {
        self.has(FLAG_LZ4 | FLAG_ZSTD)
    }

    fn target(&self) -> Target {
        let reach = match (self.has(FLAG_EXACT), self.has(FLAG_FAMILY)) {
            (true, _) => Reach::Exact,
            (_, true) => Reach::Family,
            _ => Reach::Portable,
        };
        Target::new(self.header.architecture.get(LE), reach)
    }

    /// The cubin or the PTX, inflated if need be.
    pub fn code(&self) -> Result<Cow<'a, [u8]>, Error> {
        let code = if self.is_compressed() { Cow::Owned(self.inflate()?) } else { Cow::Borrowed(self.bytes) };
        if Format::of(&code) != Some(if self.is_cubin() { Format::Elf } else { Format::Ptx }) {
            return Err(Error::Damaged("a member is not what its header says"));
        }
        Ok(code)
    }

    /// Lists the member's symbols with `list`, and makes their offsets count from the fat binary's start.
    pub fn read(&self, list: impl FnOnce(&Image) -> Result<Symbols, Error>) -> Result<Symbols, Error> {
        let mut symbols = list(&Image::parse(&self.code()?)?)?;
        for global in &mut symbols.globals {
            global.image_offset =
                global.image_offset.filter(|_| !self.is_compressed()).map(|at| self.offset + at);
        }
        Ok(symbols)
    }

    fn inflate(&self) -> Result<Vec<u8>, Error> {
        let size = self.header.inflated_size.get(LE);
        if size > MAX_INFLATED {
            return Err(Error::Damaged("a compressed member claims more than 1 GiB"));
        }
        let inflated =
            if self.has(FLAG_ZSTD) { from_zstd(self.bytes, size) } else { from_lz4(self.bytes, size) };
        inflated
            .filter(|bytes| bytes.len() as u64 == size)
            .ok_or(Error::Damaged("a compressed member does not inflate to its stated size"))
    }
}

fn from_lz4(bytes: &[u8], size: u64) -> Option<Vec<u8>> {
    let size = size.min(bytes.len() as u64 * MAX_LZ4_RATIO);
    lz4_flex::block::decompress(bytes, size as usize).ok()
}

fn from_zstd(bytes: &[u8], size: u64) -> Option<Vec<u8>> {
    let mut inflated = Vec::new();
    ruzstd::decoding::StreamingDecoder::new(bytes).ok()?.take(size + 1).read_to_end(&mut inflated).ok()?;
    Some(inflated)
}

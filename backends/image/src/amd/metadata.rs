//! The note in which a code object describes its kernels, in MessagePack.

use object::LittleEndian as LE;
use object::read::elf::SectionHeader;
use serde::Deserialize;

use crate::{Elf, Error, Parameter};

const NT_AMDGPU_METADATA: u32 = 32;

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<KernelMetadata>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct KernelMetadata {
    #[serde(rename = ".name")]
    pub name: String,
    /// That of its descriptor.
    #[serde(rename = ".symbol")]
    pub symbol: String,
    /// The explicit ones, then the hidden. Each lies within `kernarg_size`.
    #[serde(rename = ".args", default)]
    pub arguments: Vec<Argument>,
    #[serde(rename = ".kernarg_segment_size")]
    pub kernarg_size: u32,
    #[serde(rename = ".group_segment_fixed_size")]
    pub group_segment_size: u32,
    #[serde(rename = ".private_segment_fixed_size")]
    pub private_segment_size: u32,
    #[serde(rename = ".uses_dynamic_stack", default)]
    pub uses_dynamic_stack: bool,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_group_size: u32,
    /// The one size of group that it was compiled for, if any.
    #[serde(rename = ".reqd_workgroup_size")]
    pub required_group_size: Option<[u32; 3]>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Argument {
    #[serde(rename = ".offset")]
    pub offset: usize,
    #[serde(rename = ".size")]
    pub size: usize,
    #[serde(rename = ".value_kind")]
    kind: String,
}

impl Argument {
    /// What the runtime is to put there, such as `block_count_x`; `None` for an argument of the caller's.
    pub fn hidden(&self) -> Option<&str> {
        self.kind.strip_prefix("hidden_")
    }
}

impl KernelMetadata {
    pub fn parameters(&self) -> impl Iterator<Item = Parameter> {
        let explicit = self.arguments.iter().filter(|argument| argument.hidden().is_none());
        explicit.map(|&Argument { offset, size, .. }| Parameter { offset, size })
    }
}

/// A code object that was linked from several may have a note from each.
pub fn read(elf: &Elf) -> Result<Vec<KernelMetadata>, Error> {
    let mut kernels = Vec::new();
    for section in elf.sections.iter() {
        for note in section.notes(LE, elf.bytes)?.into_iter().flatten() {
            let note = note?;
            if note.name() == b"AMDGPU" && note.n_type(LE).0 == NT_AMDGPU_METADATA {
                let metadata = rmp_serde::from_slice::<Metadata>(note.desc());
                kernels.extend(
                    metadata.map_err(|_| Error::Damaged("its kernels' metadata cannot be read"))?.kernels,
                );
            }
        }
    }
    let fits = |kernel: &KernelMetadata| {
        kernel.arguments.iter().all(|it| it.offset.saturating_add(it.size) <= kernel.kernarg_size as usize)
    };
    if kernels.iter().all(fits) {
        Ok(kernels)
    } else {
        Err(Error::Damaged("an argument lies outside its kernel's block"))
    }
}

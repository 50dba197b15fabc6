//! Reads an AMDGPU code object: its segments, symbols, relocations and metadata.

use std::collections::HashMap;
use std::sync::Arc;

use object::elf::{FileHeader64, SHT_DYNSYM, SHT_SYMTAB};
use object::read::elf::{FileHeader, ProgramHeader, Rela, SectionHeader, Sym, SymbolTable};
use object::{LittleEndian as LE, SymbolIndex, elf};
use serde::Deserialize;

use crate::abi::Address;
use crate::status::{Code, INVALID_CODE_OBJECT, Result, VARIABLE_UNDEFINED, ensure};

/// The ELF header's machine, OS ABI, and ABI versions of code objects 5 and 6.
const MACHINE: [u8; 2] = [224, 0];
const HSA_ABI: u8 = 64;
const ABI_VERSIONS: [u8; 2] = [3, 4];
const METADATA_NOTE: u32 = 32;

type Header = FileHeader64<LE>;

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.kernels", default)]
    kernels: Vec<Kernel>,
}

#[derive(Deserialize)]
pub struct Kernel {
    #[serde(rename = ".symbol")]
    pub symbol: String,
    #[serde(rename = ".args", default)]
    pub args: Vec<Parameter>,
    #[serde(rename = ".kernarg_segment_size")]
    pub kernarg_segment_size: u32,
    #[serde(rename = ".kernarg_segment_align")]
    pub kernarg_segment_align: u64,
    #[serde(rename = ".group_segment_fixed_size")]
    pub group_segment_fixed_size: u32,
    #[serde(rename = ".private_segment_fixed_size")]
    pub private_segment_fixed_size: u32,
    #[serde(rename = ".uses_dynamic_stack", default)]
    pub uses_dynamic_stack: bool,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_flat_workgroup_size: u32,
    #[serde(rename = ".reqd_workgroup_size")]
    pub reqd_workgroup_size: Option<[u32; 3]>,
    #[serde(rename = ".uniform_work_group_size", default)]
    pub uniform_work_group_size: u32,
}

impl Kernel {
    pub fn name(&self) -> &str {
        self.symbol.strip_suffix(".kd").unwrap_or(&self.symbol)
    }
}

#[derive(Deserialize)]
pub struct Parameter {
    #[serde(rename = ".name")]
    pub name: Option<String>,
    #[serde(rename = ".value_kind")]
    pub value_kind: String,
    #[serde(rename = ".offset")]
    pub offset: usize,
    #[serde(rename = ".size")]
    pub size: usize,
}

impl Parameter {
    pub fn is_hidden(&self) -> bool {
        self.value_kind.starts_with("hidden_")
    }
}

pub struct Symbol {
    pub name: String,
    /// From the start of the loaded code object.
    pub offset: u64,
    pub size: usize,
    pub is_function: bool,
    pub is_local: bool,
    /// For a kernel's descriptor.
    pub kernel: Option<Arc<Kernel>>,
}

pub struct CodeObject<'a> {
    pub flags: u32,
    /// In memory.
    pub size: usize,
    pub symbols: Vec<Symbol>,
    segments: Vec<(usize, &'a [u8])>,
    relocations: Vec<Relocation>,
}

struct Relocation {
    offset: usize,
    target: u64,
    /// Which bytes of the target's address are written.
    bytes: std::ops::Range<usize>,
}

fn invalid(_: impl std::error::Error) -> Code {
    INVALID_CODE_OBJECT
}

impl<'a> CodeObject<'a> {
    pub fn read(data: &'a [u8]) -> Result<Self> {
        let header = Header::parse(data).map_err(invalid)?;
        ensure!(
            data[7] == HSA_ABI && ABI_VERSIONS.contains(&data[8]) && data[18..20] == MACHINE,
            INVALID_CODE_OBJECT
        );
        ensure!(header.e_type(LE) == elf::ET_DYN, INVALID_CODE_OBJECT);
        let flags = u32::from_le_bytes([data[48], data[49], data[50], data[51]]);
        let mut this =
            Self { flags, size: 0, symbols: Vec::new(), segments: Vec::new(), relocations: Vec::new() };
        let mut kernels = Vec::new();
        for segment in header.program_headers(LE, data).map_err(invalid)? {
            if segment.p_type(LE) == elf::PT_LOAD {
                let (start, bytes) =
                    (segment.p_vaddr(LE) as usize, segment.data(LE, data).or(Err(INVALID_CODE_OBJECT))?);
                this.size =
                    this.size.max(start.saturating_add(bytes.len().max(segment.p_memsz(LE) as usize)));
                this.segments.push((start, bytes));
            }
            for note in segment.notes(LE, data).map_err(invalid)?.into_iter().flatten() {
                let note = note.map_err(invalid)?;
                if note.name() == b"AMDGPU" && note.n_type(LE).0 == METADATA_NOTE {
                    kernels.extend(rmp_serde::from_slice::<Metadata>(note.desc()).map_err(invalid)?.kernels);
                }
            }
        }
        let sections = header.sections(LE, data).map_err(invalid)?;
        let dynamic = sections.symbols(LE, data, SHT_DYNSYM).map_err(invalid)?;
        let full = sections.symbols(LE, data, SHT_SYMTAB).map_err(invalid)?;
        this.read_symbols(if full.is_empty() { &dynamic } else { &full }, kernels)?;
        for section in sections.iter().filter(|section| section.sh_info(LE) == 0) {
            for entry in section.rela(LE, data).map_err(invalid)?.map_or(&[][..], |(entries, _)| entries) {
                this.read_relocation(entry, &dynamic)?;
            }
        }
        Ok(this)
    }

    fn read_symbols(&mut self, table: &SymbolTable<Header>, kernels: Vec<Kernel>) -> Result {
        for kernel in &kernels {
            let fits =
                |it: &Parameter| it.offset.saturating_add(it.size) <= kernel.kernarg_segment_size as usize;
            ensure!(kernel.args.iter().all(fits), INVALID_CODE_OBJECT);
        }
        let kernels: HashMap<_, _> =
            kernels.into_iter().map(|it| (it.symbol.clone(), Arc::new(it))).collect();
        for symbol in
            table.iter().filter(|symbol| matches!(symbol.st_type(), elf::STT_OBJECT | elf::STT_FUNC))
        {
            ensure!(!symbol.is_undefined(LE), VARIABLE_UNDEFINED);
            let name = String::from_utf8_lossy(table.symbol_name(LE, symbol).map_err(invalid)?).into_owned();
            let (offset, size) = (symbol.st_value(LE), symbol.st_size(LE) as usize);
            ensure!((offset as usize).saturating_add(size) <= self.size, INVALID_CODE_OBJECT);
            let kernel = kernels.get(&name).cloned();
            let is_function = symbol.st_type() == elf::STT_FUNC;
            self.symbols.push(Symbol {
                name,
                offset,
                size,
                is_function,
                is_local: symbol.is_local(),
                kernel,
            });
        }
        self.symbols.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(())
    }

    fn read_relocation(&mut self, entry: &elf::Rela64<LE>, table: &SymbolTable<Header>) -> Result {
        let bytes = match entry.r_type(LE, false).0 {
            // R_AMDGPU_ABS32_LO and ABS32, ABS32_HI, and ABS64 and RELATIVE64.
            1 | 6 => 0..4,
            2 => 4..8,
            3 | 13 => 0..8,
            _ => return Err(INVALID_CODE_OBJECT.into()),
        };
        let base = match entry.r_sym(LE, false) {
            0 => 0,
            index => {
                let symbol = table.symbol(SymbolIndex(index as usize)).map_err(invalid)?;
                Some(symbol.st_value(LE)).filter(|_| !symbol.is_undefined(LE)).ok_or(VARIABLE_UNDEFINED)?
            }
        };
        let offset = entry.r_offset(LE) as usize;
        ensure!(offset.saturating_add(bytes.len()) <= self.size, INVALID_CODE_OBJECT);
        self.relocations.push(Relocation {
            offset,
            target: base.wrapping_add_signed(entry.r_addend(LE)),
            bytes,
        });
        Ok(())
    }

    /// Fills `memory`, which has `self.size` bytes and which agents see at `base`.
    pub fn place(&self, memory: &mut [u8], base: Address) {
        memory.fill(0);
        for (start, bytes) in &self.segments {
            memory[*start..][..bytes.len()].copy_from_slice(bytes);
        }
        for Relocation { offset, target, bytes } in &self.relocations {
            memory[*offset..][..bytes.len()]
                .copy_from_slice(&base.wrapping_add(*target).to_le_bytes()[bytes.clone()]);
        }
    }
}

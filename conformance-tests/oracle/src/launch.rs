//! A launch as a double saw it, and its pointers told by what they point at.

use std::ops::Range;

use serde::Deserialize;

use crate::hsa::Packet;

/// The high half of a word that begins a test's data. Its low half is the number of words, itself included.
const LABEL: u64 = 0x1abe_11ed;
/// Ends the walk of data that points to itself.
const DEEPEST: usize = 4;
/// Where Linux may put the main thread's stack, which a kernel is pointed to under zero copy.
const HOST_STACK: Range<u64> = 0x7ffb_0000_0000..0x8000_0000_0000;

#[derive(Clone, Debug, Deserialize)]
pub struct Launch {
    pub device: u32,
    pub kernel: String,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared: u32,
    #[serde(default)]
    pub cooperative: bool,
    pub arguments: Vec<Bytes>,
    #[serde(default)]
    pub globals: Vec<Memory>,
    #[serde(default)]
    pub functions: Vec<Function>,
    #[serde(default)]
    pub memory: Vec<Memory>,
    /// On HSA only.
    #[serde(flatten)]
    pub packet: Option<Packet>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Bytes(#[serde(with = "hex")] pub Vec<u8>);

#[derive(Clone, Debug, Deserialize)]
pub struct Memory {
    /// A global's name, or an allocation's kind.
    #[serde(alias = "kind")]
    pub name: String,
    pub address: u64,
    pub size: u64,
    /// As many as the snapshot holds.
    pub bytes: Bytes,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Function {
    name: String,
    address: u64,
}

pub fn words(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes)
}

impl Memory {
    fn holds(&self, address: u64) -> bool {
        address.checked_sub(self.address).is_some_and(|offset| offset < self.size)
    }
}

impl Launch {
    pub fn global(&self, name: &str) -> Option<&[u8]> {
        self.globals.iter().find(|global| global.name == name).map(|global| &*global.bytes.0)
    }

    /// Tells apart the kernels that every image has: they get the name of its first region too.
    pub fn unique_name(&self) -> String {
        let mut regions = self.globals.iter().filter_map(|it| it.name.strip_suffix("_kernel_environment"));
        match regions.next() {
            Some(region) if !self.is_region() => format!("{} beside {region}", self.kernel),
            _ => self.kernel.clone(),
        }
    }

    pub fn is_region(&self) -> bool {
        self.kernel.starts_with("__omp_offloading_")
    }

    pub fn allocation(&self, address: u64) -> Option<&Memory> {
        self.memory.iter().find(|allocation| allocation.holds(address))
    }

    pub fn read(&self, address: u64, size: u64) -> Option<&[u8]> {
        let memory = self.memory.iter().chain(&self.globals).find(|memory| memory.holds(address))?;
        memory.bytes.0.get((address - memory.address) as usize..)?.get(..size as usize)
    }

    /// Text that is the same wherever the runtime placed things.
    pub fn describe(&self, bytes: &[u8]) -> String {
        self.describe_at(bytes, 0)
    }

    pub fn describe_range(&self, start: u64, end: u64) -> String {
        let bytes = self.read(start, end.wrapping_sub(start));
        bytes.map_or_else(|| format!("unreadable from {start:#x} to {end:#x}"), |bytes| self.describe(bytes))
    }

    fn describe_at(&self, bytes: &[u8], depth: usize) -> String {
        let mut parts: Vec<String> = words(bytes).map(|word| self.describe_word(word, depth)).collect();
        let rest = bytes.as_chunks::<8>().1;
        parts.extend((!rest.is_empty()).then(|| hex::encode(rest)));
        parts.join(" ")
    }

    /// An allocation does not tell how much of it is in use. Labelled data does; of other data, one word counts.
    fn describe_word(&self, word: u64, depth: usize) -> String {
        if let Some(function) = self.functions.iter().find(|function| function.address == word) {
            return format!("&{}", function.name);
        }
        if let Some(global) = self.globals.iter().find(|global| global.holds(word)) {
            return format!("&{}+{}", global.name, word - global.address);
        }
        let Some(Memory { name: kind, .. }) = self.allocation(word) else {
            return if HOST_STACK.contains(&word) { "the host's stack".into() } else { format!("{word:#x}") };
        };
        let first = self.read(word, 8).and_then(|bytes| words(bytes).next());
        let count = first.filter(|first| first >> 32 == LABEL).map_or(1, |label| label & 0xffff_ffff);
        match self.read(word, 8 * count) {
            Some(_) if depth == DEEPEST => format!("{kind}[...]"),
            Some(bytes) => format!("{kind}[{}]", self.describe_at(bytes, depth + 1)),
            // The address keeps two of these from being equal.
            None => format!("{kind} memory beyond the snapshot, at {word:#x}"),
        }
    }
}

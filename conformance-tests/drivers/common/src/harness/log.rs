//! A double's log, which its README describes. A field that only the other double writes has its default.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::Value;

#[derive(Default)]
pub struct Log {
    pub calls: Vec<Call>,
    pub launches: Vec<Launch>,
    pub barriers: Vec<Packet>,
    pub copies: Vec<Transfer>,
    pub breaches: usize,
    /// How many calls came before each of the program's marks.
    pub marks: BTreeMap<String, usize>,
    /// `None` if the process did not reach its exit handlers.
    pub leaks: Option<Vec<Leak>>,
}

#[derive(Debug, Deserialize)]
pub struct Call {
    /// 0 for an operation that returns no status.
    #[serde(deserialize_with = "null_as_zero")]
    pub n: u64,
    pub name: String,
    pub result: u32,
    pub device: Option<usize>,
    pub injected: bool,
    pub args: Value,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Launch {
    pub call: u64,
    pub device: usize,
    pub kernel: String,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared: u32,
    pub cooperative: bool,
    pub arguments: Vec<String>,
    pub globals: Vec<Region>,
    pub functions: Vec<Region>,
    pub memory: Vec<Region>,
    #[serde(flatten)]
    pub packet: Packet,
    pub dimensions: u32,
    pub group_segment_size: u32,
    pub private_segment_size: u32,
    pub hidden: BTreeMap<String, String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Packet {
    pub queue: u64,
    pub index: u64,
    pub barrier: bool,
    pub acquire: u32,
    pub release: u32,
    pub dependencies: Vec<u64>,
}

#[derive(Debug, Deserialize)]
pub struct Transfer {
    pub call: u64,
    pub size: usize,
    pub from: Place,
    pub to: Place,
}

#[derive(Debug, Deserialize)]
pub struct Place {
    pub kind: String,
    pub address: u64,
    pub device: Option<usize>,
}

/// A variable, a function or an allocation.
#[derive(Debug, Deserialize)]
pub struct Region {
    #[serde(default)]
    pub name: String,
    pub address: u64,
    #[serde(default)]
    pub size: usize,
    #[serde(default, deserialize_with = "from_hex")]
    pub bytes: Vec<u8>,
}

#[derive(Debug, Deserialize)]
pub struct Leak {
    pub kind: String,
    pub what: String,
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Record {
    Call(Call),
    Launch(Box<Launch>),
    Barrier(Packet),
    Copy(Transfer),
    Mark { name: String },
    Breach {},
    Exit { leaks: Vec<Leak> },
}

impl Log {
    pub fn parse(text: &str) -> Self {
        let mut log = Self::default();
        for line in text.lines() {
            match serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}")) {
                Record::Call(call) => log.calls.push(call),
                Record::Launch(launch) => log.launches.push(*launch),
                Record::Barrier(packet) => log.barriers.push(packet),
                Record::Copy(copy) => log.copies.push(copy),
                Record::Mark { name } => _ = log.marks.entry(name).or_insert(log.calls.len()),
                Record::Breach {} => log.breaches += 1,
                Record::Exit { leaks } => log.leaks = Some(leaks),
            }
        }
        log
    }

    /// The calls of one function that succeeded.
    pub fn calls_of(&self, name: &str) -> Vec<&Call> {
        self.calls.iter().filter(|call| call.name == name && call.result == 0).collect()
    }
}

impl Launch {
    pub fn global(&self, name: &str) -> &[u8] {
        let global = self.globals.iter().find(|global| global.name == name);
        &global.unwrap_or_else(|| panic!("{} sees no variable {name}", self.kernel)).bytes
    }

    /// The allocated memory from one address up to another.
    pub fn bytes_between(&self, start: u64, end: u64) -> &[u8] {
        let holds =
            |region: &&Region| region.address <= start && end <= region.address + region.bytes.len() as u64;
        let region = self.memory.iter().find(holds).expect("the kernel can reach the range");
        &region.bytes[(start - region.address) as usize..(end - region.address) as usize]
    }
}

fn null_as_zero<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

fn from_hex<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    let text = String::deserialize(deserializer)?;
    let byte = |start| u8::from_str_radix(&text[start..start + 2], 16).map_err(serde::de::Error::custom);
    (0..text.len()).step_by(2).map(byte).collect()
}

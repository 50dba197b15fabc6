//! The double's log, which its README describes.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

#[derive(Default)]
pub struct Log {
    pub calls: Vec<Call>,
    pub launches: Vec<Launch>,
    /// `None` if the process did not reach its exit handlers.
    pub leaks: Option<Vec<Leak>>,
}

#[derive(Debug, Deserialize)]
pub struct Call {
    pub n: u64,
    pub name: String,
    pub result: u32,
    pub device: Option<usize>,
    pub injected: bool,
    pub args: Value,
}

#[derive(Debug, Deserialize)]
pub struct Launch {
    pub call: u64,
    pub device: usize,
    pub kernel: String,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared: u32,
    pub cooperative: bool,
    pub arguments: Vec<String>,
    #[serde(default)]
    pub globals: Vec<Region>,
    #[serde(default)]
    pub functions: Vec<Region>,
    #[serde(default)]
    pub memory: Vec<Region>,
}

/// A variable, a function or an allocation.
#[derive(Debug, Deserialize)]
pub struct Region {
    #[serde(default)]
    pub name: String,
    pub address: u64,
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
    Launch(Launch),
    Breach {},
    Exit { leaks: Vec<Leak> },
}

impl Log {
    pub fn parse(text: &str) -> Self {
        let mut log = Self::default();
        for line in text.lines() {
            match serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}")) {
                Record::Call(call) => log.calls.push(call),
                Record::Launch(launch) => log.launches.push(launch),
                Record::Breach {} => {}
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

fn from_hex<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    let text = String::deserialize(deserializer)?;
    let byte = |start| u8::from_str_radix(&text[start..start + 2], 16).map_err(serde::de::Error::custom);
    (0..text.len()).step_by(2).map(byte).collect()
}

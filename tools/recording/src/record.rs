//! The description of one launch. Every later release must read version 1 as this file defines it.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) const FORMAT: &str = "offload-record";
pub(crate) const VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub kernel: String,
    /// `file:line`, if the program tells.
    pub source: Option<String>,
    pub device: Device,
    pub image: Image,
    pub launch: Launch,
    pub memory: Vec<Memory>,
    pub files: Files,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Device {
    /// OpenMP's.
    pub number: u32,
    pub architecture: String,
    /// Those of the environment that were set, and that bear on how a kernel runs.
    pub variables: BTreeMap<String, String>,
    pub setup: Setup,
}

/// What the kernel found on its device, apart from memory.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "lowercase")]
pub enum Setup {
    Cpu {
        /// Where the image was loaded.
        image_address: Word,
        image_size: usize,
        /// The path of the host's OpenMP runtime, and what it had for a construct with no clause. 0 leaves one open.
        libomp: Option<String>,
        threads: u32,
        teams: u32,
        teams_thread_limit: u32,
    },
    Gpu {
        /// What the launch's request came to.
        grid: [u32; 3],
        block: [u32; 3],
    },
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Image {
    pub file: String,
    pub indirect: Vec<Indirect>,
}

/// A function or virtual table that the kernel may be handed by its address in the program.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Indirect {
    pub address: Word,
    pub size: usize,
    /// The image's variable that holds its address on the device.
    pub variable: String,
}

/// What the program asked for.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Launch {
    /// Without the launch environment, which every launch gets afresh.
    pub arguments: Vec<Word>,
    pub environment: Environment,
    /// 0 where the program leaves it open.
    pub teams: [u32; 3],
    pub threads: [u32; 3],
    pub strict_teams: bool,
    pub strict_threads: bool,
    pub cooperative: bool,
    pub trip_count: u64,
    pub group_memory: u32,
    pub fallback: Fallback,
}

/// Where among its arguments the kernel takes its launch environment.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Environment {
    None,
    First,
    /// On a CPU, such a kernel takes one array that points to its arguments.
    Last,
}

/// What a team gets if its group memory does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fallback {
    Abort,
    Null,
    Device,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Memory {
    pub name: Option<String>,
    pub kind: Kind,
    pub address: Word,
    pub size: usize,
    /// A variable's contents once its image was loaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loaded: Option<Piece>,
    pub before: Piece,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Piece>,
}

/// Only `Fixed` memory comes back at its address. Pointers into the rest are [relocated](crate::Relocation).
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Fixed,
    /// A variable of the image.
    Variable,
    Device,
    Managed,
    Host,
}

/// Where some memory's bytes are.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Piece {
    pub file: String,
    pub offset: usize,
}

/// By name.
pub type Files = BTreeMap<String, File>;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    pub size: usize,
    pub checksum: String,
}

/// It is written as a string, since many readers of JSON round large numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Word(pub usize);

impl Memory {
    pub fn addresses(&self) -> Range<usize> {
        self.address.0..self.address.0 + self.size
    }

    pub fn title(&self) -> String {
        match &self.name {
            Some(name) => format!("`{name}`"),
            None => format!("the memory at {:#x}", self.address.0),
        }
    }
}

impl Serialize for Word {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(&format_args!("{:#x}", self.0))
    }
}

impl<'de> Deserialize<'de> for Word {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let text = String::deserialize(input)?;
        let word = text.strip_prefix("0x").and_then(|digits| usize::from_str_radix(digits, 16).ok());
        word.map(Self).ok_or_else(|| {
            D::Error::custom(format_args!("{text:?} is not 0x and up to 16 hexadecimal digits"))
        })
    }
}

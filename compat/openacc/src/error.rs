//! Everything that can go wrong, as its reader should hear it.

use offload_support::{self as support, Section};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Mapping(#[from] Box<support::Error>),
    #[error("its length is negative ({} bytes at {:#x})", .0.size as isize, .0.start)]
    NegativeLength(Section),
    #[error("it has the map kind {0:#x}, which this runtime does not know")]
    UnknownKind(u8),
    #[error("{0} is no async argument: queues are numbered from 0")]
    NoSuchQueue(i32),
    #[error("declared variables need device copies: {0}")]
    Globals(#[from] offload_twin::Error),
    #[error("{0}")]
    Offload(#[from] offload::Error),
    #[error("{0}")]
    Misuse(String),
}

impl Error {
    pub fn misuse(message: impl ToString) -> Self {
        Self::Misuse(message.to_string())
    }

    pub fn absent(section: Section) -> Self {
        Box::new(support::Error::Absent(section)).into()
    }

    /// The host memory that it is about, and the mapping that is in the way.
    pub fn subjects(&self) -> (Option<&Section>, Option<&Section>) {
        match self {
            Self::Mapping(error) => (error.item(), error.obstacle()),
            Self::NegativeLength(section) => (Some(section), None),
            _ => (None, None),
        }
    }
}

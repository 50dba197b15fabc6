//! What the two ends say to each other.
//!
//! A client sends orders on numbered lanes, without waiting. The server carries out each lane's orders in turn, and gives
//! each one reply. Bulk data and answers follow a message as its payload. Any change here needs a new [`VERSION`].

mod frames;
mod pieces;
#[cfg(test)]
mod tests;

pub use frames::{Broken, Inbox, LARGEST_FRAME, Outbox, SLICE};
use offload_hal::{
    self as hal, Address, Description, Dimensions, Geometry, Global, KernelLimits, Limit, MemoryKind, Shape,
    SymbolKind,
};
use offload_sys::{ol_dimensions_t, ol_errc_t};
pub use pieces::{PIECE, Piece, each_piece, packed};
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 2;

pub type LaneId = u32;
pub type Name = Box<[u8]>;

#[derive(Debug, Deserialize, Serialize)]
pub enum Request {
    Order {
        lane: LaneId,
        /// An index into the answer to [`Call::Devices`].
        device: u32,
        /// No other lane has an order outstanding, so this one can hold nobody up.
        is_alone: bool,
        order: Order,
    },
    /// For mirrored memory. It has no reply.
    Patch(Address),
    Goodbye,
}

impl Request {
    #[inline]
    pub fn is_small_copy(&self, payload: &[u8]) -> bool {
        const SMALL: usize = 1 << 10;
        match *self {
            Self::Order { order: Order::Write(_), .. } => payload.len() <= SMALL,
            Self::Order { order: Order::Read { size, .. }, .. } => size <= SMALL,
            _ => false,
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Order {
    /// The payload is the arguments.
    Launch(Launch),
    Write(Address),
    Read {
        address: Address,
        size: usize,
    },
    /// The client's side of these two shapes is the payload.
    WriteBox(Address, Box<Shape>),
    ReadBox(Address, Box<Shape>),
    Copy {
        to: Place,
        from: Place,
        size: usize,
    },
    CopyBox {
        to: Place,
        from: Place,
        shape: Box<Shape>,
    },
    /// The payload is the pattern.
    Fill {
        address: Address,
        size: usize,
    },
    Prefetch {
        address: Address,
        size: usize,
        to_host: bool,
    },
    /// The two halves of a copy between servers.
    Give(Exchange),
    Take(Exchange),
    Call(Box<Call>),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Launch {
    pub kernel: u32,
    /// `None` for one thread with no shared memory.
    pub geometry: Option<Box<Geometry>>,
    pub cooperative: bool,
    pub word_arguments: bool,
    pub float_arguments: u64,
    /// Empty if every argument is a word.
    pub sizes: Box<[u32]>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Place {
    pub address: Address,
    /// `None` for memory that the two processes share.
    pub device: Option<u32>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Exchange {
    pub rank: u32,
    pub tag: u16,
    pub address: Address,
    pub size: usize,
}

/// An order that has an answer, whose type is given unless it is `()`.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Call {
    /// [`Inventory`]
    Devices,
    /// For each query's number, `Result<Option<Value>, Failure>`.
    Properties,
    /// `usize`
    Limit(Limit),
    SetLimit(Limit, usize),
    /// The server's clock in nanoseconds, as `u64`.
    Time,

    /// `Address`
    Allocate {
        kind: MemoryKind,
        size: usize,
        alignment: usize,
    },
    Release(Address),
    /// Makes the client's memory appear at the same address. `false` if that is taken, and the client chose it.
    Show {
        address: Address,
        size: usize,
        how: Showing,
    },
    Hide(Address),

    /// The payload replaces all of the image from the offset on.
    ExtendImage {
        image: u32,
        offset: usize,
    },
    ForgetImage(u32),
    /// [`Loaded`]
    Load(Load),
    Construct(u32),
    Destruct(u32),
    Unload(u32),
    /// `Vec<Name>`
    Names(u32, SymbolKind),
    /// `Option<KernelFacts>`
    Kernel(u32, Name),
    /// `Option<Global>`
    Global(u32, Name),
    /// `usize`
    BestGroupSize {
        kernel: u32,
        shared_memory: usize,
    },
    /// `u32`
    MostCooperativeGroups {
        kernel: u32,
        #[serde(with = "Dimensions")]
        group_size: ol_dimensions_t,
        shared_memory: usize,
    },

    /// Servers with different arenas give different addresses.
    Guard {
        arena: u32,
        poison: u32,
    },
    /// `Address`
    AllocateGuarded {
        size: usize,
        alignment: usize,
    },
    FreeGuarded(Address),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Showing {
    /// The same pages, from the link's file.
    Shared,
    /// A mirror in new pages.
    Mirrored,
    /// A mirror in managed memory that the device has allocated there.
    Adopted,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Load {
    /// More than one are linked.
    pub images: Vec<Variant>,
    pub imports: Vec<(Name, Address)>,
    /// The libraries that a CPU image needs.
    pub libraries: Vec<Library>,
}

/// An image that the server has, with some bytes replaced.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Variant {
    pub image: u32,
    pub edits: Vec<(usize, Box<[u8]>)>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Library {
    pub name: Name,
    /// The path and size of the file that the client has loaded.
    pub file: Option<(Name, u64)>,
}

#[derive(Debug, Deserialize, Serialize)]
pub enum Reply {
    /// The payload is what was read, or the answer.
    Done(LaneId),
    Failed(LaneId, Failure),
    Patch(Address),
    Printed(Stream),
    Heartbeat,
    /// The last word, with what happened.
    Crashed(String),
    Goodbye,
    /// The particulars of the crash that is about to be told.
    Faulted(Box<hal::Fault>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Stream {
    /// Through C's `stdout`, where it takes its turn with the program's own.
    Buffered,
    Output,
    Error,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Inventory {
    pub devices: Vec<DeviceFacts>,
    /// Why the other back ends have none.
    pub excuses: Vec<String>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct DeviceFacts {
    pub backend: u32,
    pub description: Description,
    pub targets: Vec<String>,
    /// The devices whose memory its commands may name.
    pub reaches: Vec<u32>,
}

/// With as many symbols as are worth sending unasked.
#[derive(Debug, Deserialize, Serialize)]
pub struct Loaded {
    pub program: u32,
    pub kernels: Vec<(Name, KernelFacts)>,
    pub globals: Vec<(Name, Global)>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct KernelFacts {
    pub id: u32,
    pub static_shared_memory: u32,
    pub max_group_size: u32,
    /// Offsets and sizes.
    pub parameters: Option<Vec<(usize, usize)>>,
    pub limits: Option<KernelLimits>,
    pub address: Option<Address>,
}

/// An error, with what the core acts on.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Failure {
    OutOfMemory,
    Fault(String),
    Other(u32, String),
}

impl From<hal::Error> for Failure {
    fn from(error: hal::Error) -> Self {
        match error {
            hal::Error::OutOfMemory => Self::OutOfMemory,
            hal::Error::Fault(text) => Self::Fault(text),
            _ => Self::Other(error.code().0, error.to_string()),
        }
    }
}

impl From<Failure> for hal::Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::OutOfMemory => Self::OutOfMemory,
            Failure::Fault(text) => Self::Fault(text),
            Failure::Other(code, text) => {
                let kind = Some(ol_errc_t(code)).filter(|kind| code != 0 && kind.name().is_some());
                Self::Remote { kind: kind.unwrap_or(ol_errc_t::UNKNOWN), text }
            }
        }
    }
}

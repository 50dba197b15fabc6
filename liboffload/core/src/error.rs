use offload_hal::{self as hal, Address};
use offload_sys::ol_errc_t;

/// Boxed, so that success costs one register.
pub type Result<T> = std::result::Result<T, Box<Error>>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("device {device} cannot {action}: {source}")]
    Backend { device: String, action: String, source: hal::Error },
    #[error("device {device} has stopped: {source}")]
    Fault { device: String, source: hal::Error },

    #[error("devices {0} and {1} have different drivers, so they cannot share a context")]
    MixedDrivers(String, String),
    #[error("device {0} is not in the context")]
    NotInContext(String),
    #[error("{what} is on device {owner}, not on {given}")]
    WrongDevice { what: String, owner: String, given: String },
    #[error("{0} belongs to another context than the queue")]
    WrongContext(String),

    #[error("the alignment {0} is not a power of two")]
    BadAlignment(usize),
    #[error("the alignment {alignment} is beyond the strictest that can be met, {strictest}")]
    HugeAlignment { alignment: usize, strictest: usize },
    #[error("the size is 0")]
    ZeroSize,
    #[error("{0:#x} is not in any allocation of this context")]
    NotAllocated(Address),
    #[error("{address:#x} was allocated in another context, for device {device}")]
    AllocatedElsewhere { address: Address, device: String },
    #[error("{0:#x} was already freed")]
    AlreadyFreed(Address),
    #[error("{address:#x} is {} bytes inside the {size}-byte allocation at {base:#x}, not its start", address - base)]
    Interior { address: Address, base: Address, size: usize },

    #[error("a reserved range cannot start at {0:#x}, which is not a multiple of 2 MiB")]
    UnalignedRange(Address),
    #[error("the context already has a reserved range on device {0}")]
    SecondRange(String),
    #[error("the context has no reserved range on device {0}")]
    NoRange(String),
    #[error("{size} bytes at {address:#x} do not lie in the reserved range, {range:#x?}")]
    OutsideRange { address: Address, size: usize, range: std::ops::Range<Address> },

    #[error(
        "the {side}, {size} bytes at offset {offset}, runs past the end of {object}, which has {length} bytes"
    )]
    PastEnd { side: &'static str, size: usize, offset: usize, object: String, length: usize },
    #[error("the {side} at {address:#x} lies past the end of an allocation")]
    BetweenAllocations { side: &'static str, address: Address },
    #[error("the {0} runs past the end of the address space")]
    Overflow(&'static str),
    #[error("the {side} at {address:#x} is in memory that was freed")]
    UseAfterFree { side: &'static str, address: Address },
    #[error("the variable {0:?} is read-only")]
    ReadOnly(String),
    #[error("a pattern of {pattern} bytes does not divide {size} bytes")]
    UnevenFill { pattern: usize, size: usize },

    #[error("{size} bytes at {address:#x} partly overlap the {other_size} bytes registered at {other:#x}")]
    PartlyRegistered { address: usize, size: usize, other: usize, other_size: usize },
    #[error("{0:#x} is not in any registered range")]
    NotRegistered(usize),

    #[error("the image has {size} bytes, but device {device} has memory to load at most {limit}")]
    HugeImage { size: usize, device: String, limit: usize },
    #[error("the program has no {kind} named {name:?}")]
    NoSuchSymbol { kind: &'static str, name: String },
    #[error("the variable {name:?} has {size} bytes, not {given}")]
    WrongSize { name: String, size: usize, given: usize },

    #[error("the event is on device {event}, whose platform is not that of the queue's device {queue}")]
    ForeignEvent { event: String, queue: String },
    #[error("both events must be created with OL_EVENT_FLAGS_ENABLE_PROFILING")]
    Untimed,
    #[error("an event that was created with OL_EVENT_FLAGS_ENABLE_PROFILING keeps its place")]
    Timed,
}

impl Error {
    pub fn code(&self) -> ol_errc_t {
        use Error::*;
        match self {
            Backend { source, .. } | Fault { source, .. } => source.code(),
            MixedDrivers(..) | NotInContext(_) | WrongDevice { .. } => ol_errc_t::INVALID_DEVICE,
            HugeAlignment { .. } | NoRange(_) => ol_errc_t::UNSUPPORTED,
            HugeImage { .. } => ol_errc_t::OUT_OF_RESOURCES,
            WrongContext(_) => ol_errc_t::INVALID_CONTEXT,
            ForeignEvent { .. } => ol_errc_t::INVALID_EVENT,
            ZeroSize
            | PastEnd { .. }
            | BetweenAllocations { .. }
            | Overflow(_)
            | UnevenFill { .. }
            | WrongSize { .. } => ol_errc_t::INVALID_SIZE,
            NotAllocated(_)
            | AllocatedElsewhere { .. }
            | AlreadyFreed(_)
            | Interior { .. }
            | NoSuchSymbol { .. } => ol_errc_t::NOT_FOUND,
            BadAlignment(_)
            | UnalignedRange(_)
            | SecondRange(_)
            | OutsideRange { .. }
            | ReadOnly(_)
            | UseAfterFree { .. }
            | PartlyRegistered { .. }
            | NotRegistered(_)
            | Timed
            | Untimed => ol_errc_t::INVALID_ARGUMENT,
        }
    }
}

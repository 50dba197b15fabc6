//! GCC's map kinds.

use offload_support::Flags;

use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Data(Flags),
    /// A variable that holds a pointer to the data before it. The size is a bias.
    Pointer,
    /// The same within a structure, which is attached, except by an update.
    MemberPointer,
    Descriptor,
    /// The size is the number of members that follow.
    Structure,
    /// The region gets a copy of its own.
    Private,
    /// The address is itself the value.
    Value,
    UseDevice {
        if_present: bool,
    },
    Attach,
    Detach {
        all: bool,
    },
}

/// On exit it means `finalize`, and in an update that the data must be present. Elsewhere it has had no meaning since OpenACC 2.5.
const FORCE: u8 = 0x80;

const DEVICE_POINTER: u8 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Structured,
    Enter,
    Exit,
    Update,
}

impl Kind {
    pub fn decode(code: u8, phase: Phase) -> Result<Self> {
        let moves = Flags::from_bits_retain(u16::from(code & 3));
        const { assert!(Flags::TO.bits() == 1 && Flags::FROM.bits() == 2) };
        Ok(match code {
            // alloc, to, from and tofrom, which have the same two bits in each of the families below.
            0..=3 => Self::Data(moves),
            FORCE..=0x83 => Self::Data(match phase {
                Phase::Exit => moves | Flags::DELETE,
                Phase::Update => moves | Flags::PRESENT,
                Phase::Structured | Phase::Enter => moves,
            }),
            0x11..=0x13 => Self::Data(moves | Flags::ALWAYS),
            // Those that the compiler has added, for a variable that no clause names.
            0x60..=0x63 => Self::Data(moves | Flags::PARTIAL),
            0x95..=0x97 => Self::Data(moves | Flags::ALWAYS | Flags::PRESENT),
            6 => Self::Data(Flags::PRESENT),
            // no_create
            0x0b => Self::Data(Flags::IN_PLACE),
            7 | 0x1f => Self::Data(Flags::DELETE),
            // device_resident, link, a section of no length, and release.
            9 | 0x0a | 0x0f | 0x17 => Self::Data(Flags::empty()),
            4 | 0x1e => Self::Pointer,
            0x1d => Self::MemberPointer,
            5 => Self::Descriptor,
            0x1c | 0x5c => Self::Structure,
            DEVICE_POINTER | 0x0c => Self::Private,
            0x0d => Self::Value,
            0x0e | 0x10 => Self::UseDevice { if_present: code == 0x10 },
            0x50 | 0x52 => Self::Attach,
            0x51 | 0xd1 => Self::Detach { all: code & FORCE != 0 },
            _ => return Err(Error::UnknownKind(code)),
        })
    }

    /// For GCC 11 and older, whose one entry point serves both directives.
    pub fn leaves(code: u8) -> bool {
        // from, delete, release and detach, with and without `finalize`.
        matches!(code, 2 | 0x82 | 7 | 0x17 | 0x1f | 0x51 | 0xd1)
    }
}

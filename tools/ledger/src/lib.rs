//! The files that a profiled or checked process shares with the `offload` command.
//!
//! A profiled process keeps its totals in a [`Ledger`]: a file of fixed size, mapped into its memory. So they are there for the
//! command to read however the process ends. Both sides come from one build, and the layout is private to them.

pub mod journal;
mod mapped;
pub mod trace;

use bytemuck::{Pod, Zeroable};
pub use mapped::Mapped;

/// Names the folder for ledgers. It is how the command turns the profiler on.
pub const FOLDER_VARIABLE: &str = "OFFLOAD_PROFILE_LEDGERS";
pub const TRACE_VARIABLE: &str = "LIBOMPTARGET_PROFILE";

pub const MOST_ROWS: usize = 8192;
pub const MOST_FINDINGS: usize = 4096;
pub const TEXT_BYTES: usize = 512 << 10;
pub const TRACE_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Ledger {
    pub rows: List<Row, MOST_ROWS>,
    pub findings: List<Finding, MOST_FINDINGS>,
    pub text: List<u8, TEXT_BYTES>,
    /// Events that have yet to be added to the trace.
    pub trace: List<u8, TRACE_BYTES>,
    /// The `errno` with which writing the trace has failed, or 0.
    pub trace_error: i64,
}

/// A vector that is whole at every moment. `N` items fill whole words.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct List<T, const N: usize> {
    length: usize,
    items: [T; N],
}

// SAFETY: both fields are.
unsafe impl<T: Pod, const N: usize> Zeroable for List<T, N> {}
// SAFETY: both fields are, and with whole words there is no padding. No method trusts the length.
unsafe impl<T: Pod, const N: usize> Pod for List<T, N> {}

impl<T: Pod, const N: usize> List<T, N> {
    pub fn items(&self) -> &[T] {
        const { assert!(size_of::<Self>() == size_of::<usize>() + N * size_of::<T>()) };
        &self.items[..self.length.min(N)]
    }

    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.length.min(N)]
    }

    /// Gives the index of the first, or `None` if they do not fit.
    pub fn extend(&mut self, items: &[T]) -> Option<usize> {
        let start = self.items().len();
        self.items[start..].get_mut(..items.len())?.copy_from_slice(items);
        // The process may be killed between the two writes.
        std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::Release);
        self.length = start + items.len();
        Some(start)
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }
}

/// A stretch of [`Ledger::text`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Text {
    pub start: u32,
    pub length: u32,
}

impl Ledger {
    pub fn read(&self, text: Text) -> &str {
        let bytes =
            self.text.items().get(text.start as usize..).and_then(|rest| rest.get(..text.length as usize));
        bytes.and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default()
    }
}

/// The total of one operation, at one place, on one variable or kernel.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    /// An [`Operation`].
    pub operation: u32,
    /// A [`Style`].
    pub style: u32,
    pub place: Text,
    /// In angle brackets if it is a description rather than the program's own name.
    pub name: Text,
    pub calls: u64,
    pub bytes: u64,
    pub nanoseconds: u64,
}

/// The total of one kind of waste among the calls of one row.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Finding {
    /// A [`Waste`].
    pub waste: u32,
    pub row: u16,
    /// The row of the other operation that the kind of waste speaks of.
    pub other: u16,
    pub calls: u64,
    pub bytes: u64,
}

/// Declares an enumeration that can be read back from its number.
macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident { $($(#[$value_doc:meta])* $value:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$value_doc])* $value,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$value),*];

            pub fn numbered(number: u32) -> Option<Self> {
                Self::ALL.get(number as usize).copied()
            }
        }
    };
}

numbered! {
    Operation {
        Kernel,
        CopyIn,
        CopyOut,
        /// Between devices, within one, or within the host.
        Copy,
        Fill,
        Allocate,
        Free,
        Load,
        Unload,
        HostFunction,
        Wait,
    }
}

impl Operation {
    pub fn name(self) -> &'static str {
        match self {
            Self::Kernel => "kernel",
            Self::CopyIn => "copy in",
            Self::CopyOut => "copy out",
            Self::Copy => "copy",
            Self::Fill => "fill",
            Self::Allocate => "allocate",
            Self::Free => "free",
            Self::Load => "load",
            Self::Unload => "unload",
            Self::HostFunction => "host function",
            Self::Wait => "wait",
        }
    }
}

numbered! {
    /// How the program asked, which decides how a remedy is spelled.
    Style {
        Api,
        OpenMpRoutine,
        OpenMpMap,
        OpenMpUpdate,
        OpenAccRoutine,
        OpenAccMap,
        OpenAccUpdate,
    }
}

numbered! {
    Waste {
        /// A copy in, of what the other had sent to memory that was then freed.
        SentAfterFree,
        /// A copy in, of what the other has sent and the device still has.
        SentAgain,
        /// A copy out, of what the other has fetched and the host still has.
        FetchedAgain,
        /// A copy in, of what the other had fetched from memory that was then freed.
        ReturnedAfterFree,
        /// A copy in, of what the other has fetched and the device still has.
        Returned,
        /// A copy out, of what the other has sent and the host still has.
        CameBack,
        /// An allocation like one that the other has freed.
        AllocatedAgain,
        /// A copy in, which the other overwrote before any kernel could read it.
        Overwritten,
        /// A copy in, which no kernel could read before the memory was freed.
        Unread,
        /// An allocation that nothing used before the other freed it.
        Unused,
    }
}

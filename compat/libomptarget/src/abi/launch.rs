//! How each version of the ABI asks for a kernel.

use std::ptr::read_volatile;

use offload::WordPassing;
use offload_support::launch::{Fallback, Layout, Request};

use super::Maps;
use crate::error::{Error, Result};
use crate::library::Library;

/// LLVM's `KernelArgsTy`.
#[repr(C)]
pub struct KernelArguments {
    /// 2: the kernel takes a word for each argument. 3: and before those, its launch environment. 5: that is the last
    /// argument listed, and a CPU kernel takes an array of their addresses. Version 1 ends after the trip count.
    version: u32,
    /// The length of each array.
    count: u32,
    /// The address that each item is indexed from, which the kernel gets translated; or a literal's value.
    bases: *mut usize,
    /// Its first byte.
    begins: *const usize,
    /// Its bytes.
    sizes: *const i64,
    /// Its map type.
    types: *const u64,
    /// Its `;name;file;line;column;;`. The array may be null.
    names: *const usize,
    /// Its mapper, or 0: `void (void *handle, void *base, void *begin, int64_t size, int64_t type, void *name)`. The
    /// array may be null.
    mappers: *const usize,
    /// That of the loop which the teams share, or 0.
    trip_count: u64,
    flags: u64,
    /// 0 leaves the number open, and -1 means that there is no `teams` construct.
    teams: [i32; 3],
    /// 0 leaves the number open.
    threads: [i32; 3],
    /// The bytes of dynamic memory for each team.
    group_memory: u32,
}

/// The construct has `nowait`, and the call comes from its task.
pub const NOWAIT: u64 = 0x1;
/// Two bits say what stands in for group memory that does not fit: 0 an error, 1 null, 2 device memory.
pub const FALLBACK_SHIFT: u32 = 2;
/// All teams run at once.
pub const COOPERATIVE: u64 = 0x10;
/// The number of teams is exact. In clang 23 it speaks for the threads too; later they have a bit of their own.
pub const STRICT: u64 = 0x40;
/// The number of threads is exact.
pub const STRICT_THREADS: u64 = 0x80;

/// Where a kernel takes the address of its launch environment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LaunchSlot {
    None,
    /// Before the arguments that the compiler lists.
    First,
    /// As the last of the arguments that the compiler lists.
    Last,
}

#[derive(Clone, Copy)]
pub struct Launch {
    pub maps: Maps,
    pub slot: LaunchSlot,
    pub passing: WordPassing,
    pub nowait: bool,
    /// 0 where the program leaves it open. A region with no `teams` construct has one team.
    pub teams: [u32; 3],
    pub threads: [u32; 3],
    trip_count: u64,
    flags: u64,
    group_memory: u32,
}

impl Launch {
    /// What the entry points from before `KernelArgsTy` mean. Negative `teams` is no `teams` construct.
    pub fn legacy(maps: Maps, teams: i32, threads: i32, nowait: bool) -> Self {
        let (teams, threads) = (teams_of([teams, 0, 0]), threads_of([threads, 0, 0]));
        Self {
            maps,
            slot: LaunchSlot::None,
            passing: WordPassing::Parameters,
            nowait,
            teams,
            threads,
            trip_count: 0,
            flags: 0,
            group_memory: 0,
        }
    }

    /// The reverse of [`request`](Self::request).
    pub(super) fn asking_for(
        request: &Request,
        is_cooperative: bool,
        maps: Maps,
        slot: LaunchSlot,
        passing: WordPassing,
    ) -> Self {
        let Request { teams, threads, trip_count, group_memory, .. } = *request;
        let bits = [
            (request.strict_teams, STRICT),
            (request.strict_threads, STRICT_THREADS),
            (is_cooperative, COOPERATIVE),
        ];
        let flags = bits.iter().filter(|(is_set, _)| *is_set).map(|(_, bit)| bit).sum::<u64>();
        let flags = flags | (request.fallback as u64) << FALLBACK_SHIFT;
        Self { maps, slot, passing, nowait: false, teams, threads, trip_count, flags, group_memory }
    }

    #[inline]
    pub fn request(&self) -> Request {
        Request {
            teams: self.teams,
            threads: self.threads,
            strict_teams: self.flags & STRICT != 0,
            strict_threads: self.flags & (STRICT | STRICT_THREADS) != 0,
            trip_count: self.trip_count,
            group_memory: self.group_memory,
            fallback: match self.flags >> FALLBACK_SHIFT & 0b11 {
                1 => Fallback::Null,
                2 => Fallback::DeviceMemory,
                _ => Fallback::Abort,
            },
        }
    }

    pub fn is_cooperative(&self) -> bool {
        self.flags & COOPERATIVE != 0
    }

    /// That of the launch environment, which changed when its address moved to the last slot.
    pub fn layout(&self) -> Layout {
        if self.slot == LaunchSlot::Last { Layout::WithGroupMemory } else { Layout::ReductionOnly }
    }

    /// # Safety
    /// `raw` is a compiler's, of whatever version.
    #[inline(always)]
    pub unsafe fn decode(raw: *const KernelArguments, teams: i32, threads: i32) -> Result<Self> {
        // SAFETY: each field is read only once the version is known to have it.
        unsafe {
            let (slot, passing) = match (*raw).version {
                1 | 2 => (LaunchSlot::None, WordPassing::Parameters),
                3 => (LaunchSlot::First, WordPassing::Parameters),
                5 => (LaunchSlot::Last, WordPassing::PointerArray),
                version => return Err(Error::UnknownVersion(version).into()),
            };
            // The caller has just stored these one by one, and a load that took two at once would stall.
            let maps = Maps {
                count: (*raw).count as usize,
                bases: read_volatile(&raw const (*raw).bases),
                begins: read_volatile(&raw const (*raw).begins),
                sizes: read_volatile(&raw const (*raw).sizes),
                types: read_volatile(&raw const (*raw).types),
                names: read_volatile(&raw const (*raw).names),
                mappers: read_volatile(&raw const (*raw).mappers),
            };
            if (*raw).version == 1 {
                return Ok(Self {
                    trip_count: (*raw).trip_count,
                    ..Self::legacy(maps, teams, threads, false)
                });
            }
            let (teams, threads) = (teams_of((*raw).teams), threads_of((*raw).threads));
            let KernelArguments { trip_count, flags, group_memory, .. } = *raw;
            Ok(Self {
                maps,
                slot,
                passing,
                nowait: flags & NOWAIT != 0,
                teams,
                threads,
                trip_count,
                flags,
                group_memory,
            })
        }
    }
}

#[inline]
fn teams_of(raw: [i32; 3]) -> [u32; 3] {
    raw.map(|count| count.try_into().unwrap_or(1))
}

#[inline]
fn threads_of(raw: [i32; 3]) -> [u32; 3] {
    raw.map(|count| count.try_into().unwrap_or(0))
}

impl Library {
    /// Whether its compiler passes a CPU kernel, or a `<<<...>>>` launch, a pointer to each argument. For where the launch
    /// itself does not say.
    pub fn passes_pointers(&self) -> Option<bool> {
        self.clang_version().map(|version| version >= 23)
    }
}

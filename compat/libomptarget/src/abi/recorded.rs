//! A launch as a recording describes it, and back.

use offload::WordPassing;
use offload_recording::{self as format, Environment, Word};
use offload_support::launch::{Fallback, Request};

use super::maps::MapType;
use super::{Launch, LaunchSlot, Maps};

/// The arrays of a launch whose arguments are all plain words.
#[derive(Default)]
pub struct Literals {
    values: Vec<usize>,
    sizes: Vec<i64>,
    types: Vec<u64>,
}

impl Launch {
    /// `words` are all that the kernel gets.
    pub fn to_record(self, words: &[usize]) -> format::Launch {
        let (environment, arguments) = match (self.slot, words) {
            (LaunchSlot::First, [_, rest @ ..]) => (Environment::First, rest),
            (LaunchSlot::Last, [rest @ .., _]) => (Environment::Last, rest),
            _ => (Environment::None, words),
        };
        let Request { teams, threads, strict_teams, strict_threads, trip_count, group_memory, fallback } =
            self.request();
        format::Launch {
            arguments: arguments.iter().copied().map(Word).collect(),
            environment,
            teams,
            threads,
            strict_teams,
            strict_threads,
            cooperative: self.is_cooperative(),
            trip_count,
            group_memory,
            fallback: match fallback {
                Fallback::Abort => format::Fallback::Abort,
                Fallback::Null => format::Fallback::Null,
                Fallback::DeviceMemory => format::Fallback::Device,
            },
        }
    }

    /// The result is valid while `literals` is left alone.
    pub fn from_record(record: &format::Launch, literals: &mut Literals) -> Self {
        let (slot, passing) = match record.environment {
            Environment::None => (LaunchSlot::None, WordPassing::Parameters),
            Environment::First => (LaunchSlot::First, WordPassing::Parameters),
            Environment::Last => (LaunchSlot::Last, WordPassing::PointerArray),
        };
        let Literals { values, sizes, types } = literals;
        *values = record
            .arguments
            .iter()
            .map(|word| word.0)
            .chain((slot == LaunchSlot::Last).then_some(0))
            .collect();
        *sizes = vec![0; values.len()];
        *types = vec![(MapType::LITERAL | MapType::TARGET_PARAM).bits(); values.len()];
        let (bases, none) = (values.as_mut_ptr(), std::ptr::null());
        let maps = Maps {
            count: values.len(),
            bases,
            begins: bases,
            sizes: sizes.as_ptr(),
            types: types.as_ptr(),
            names: none,
            mappers: none,
        };
        let format::Launch { teams, threads, strict_teams, strict_threads, trip_count, group_memory, .. } =
            *record;
        let fallback = match record.fallback {
            format::Fallback::Abort => Fallback::Abort,
            format::Fallback::Null => Fallback::Null,
            format::Fallback::Device => Fallback::DeviceMemory,
        };
        let request =
            Request { teams, threads, strict_teams, strict_threads, trip_count, group_memory, fallback };
        Self::asking_for(&request, record.cooperative, maps, slot, passing)
    }
}

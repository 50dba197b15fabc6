//! What an OpenMP compiler records about a target region, in its kernel's name and in a variable beside it.

use std::fmt;

use offload_names::{Region, demangled};
use serde::Serialize;

use super::GlobalEntry;

/// The start of `<kernel>_kernel_environment`, which is the same from clang 19 to 23.
#[derive(Clone, Copy, Serialize)]
pub struct Environment {
    mode: &'static str,
    min_threads: Option<u32>,
    max_threads: Option<u32>,
    min_teams: Option<u32>,
    max_teams: Option<u32>,
    reduction_bytes: Option<u32>,
}

impl Environment {
    /// The kernel's name and its environment, if `global` is one.
    pub(super) fn held_by(global: &GlobalEntry) -> Option<(&str, Self)> {
        let kernel = global.name.strip_suffix("_kernel_environment")?;
        let [[_, _, mode, _], numbers @ ..] = *global.value.as_ref()?.as_chunks().0.first_chunk::<6>()?;
        // Zero and negative numbers leave the choice to the runtime.
        let [min_threads, max_threads, min_teams, max_teams, reduction_bytes] =
            numbers.map(|bytes| u32::try_from(i32::from_le_bytes(bytes)).ok().filter(|&number| number > 0));
        let mode = match mode {
            0 => "bare",
            1 => "generic",
            2 => "SPMD",
            3 => "generic-SPMD",
            6 => "no-loop",
            _ => "unknown",
        };
        Some((kernel, Self { mode, min_threads, max_threads, min_teams, max_teams, reduction_bytes }))
    }
}

impl fmt::Display for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} mode", self.mode)?;
        let limits =
            [("threads", self.min_threads, self.max_threads), ("teams", self.min_teams, self.max_teams)];
        for (what, min, max) in limits {
            match (min.filter(|&min| min > 1), max) {
                (None, None) => {}
                (None, Some(max)) => write!(f, ", {what} up to {max}")?,
                (Some(min), None) => write!(f, ", {what} from {min}")?,
                (Some(min), Some(max)) if min == max => write!(f, ", {max} {what}")?,
                (Some(min), Some(max)) => write!(f, ", {min} to {max} {what}")?,
            }
        }
        self.reduction_bytes.map_or(Ok(()), |size| write!(f, ", a reduction of {size} bytes"))
    }
}

/// `None` for a kernel that is no target region.
pub fn region(kernel: &str) -> Option<String> {
    let Region { function, line } = Region::of(kernel)?;
    let line: u32 = line.split('_').next()?.parse().ok()?;
    let function = demangled(function).unwrap_or_else(|| function.into());
    Some(format!("the target region at line {line}, in {function}"))
}

//! The grids that GCC's kernels expect.

use offload::{Grid, Kernel};

use crate::abi::{Bounds, Dimensions};
use crate::error::{Result, refuse};

const WARP: u32 = 32;

fn grid(groups: u32, lanes: u32, rows: u32) -> Grid {
    Grid { groups: [groups, 1, 1], group_size: [lanes, rows, 1], ..Grid::SINGLE }
}

/// A gang is a group, a worker a row of it, and the vector runs along the row.
pub fn openacc(kernel: Kernel, [mut gangs, mut workers, mut vector]: Dimensions) -> Result<Grid> {
    /// A worker of several warps needs one of a group's 16 barriers, and the group needs one.
    const MOST_WIDE_WORKERS: u32 = 15;
    let most = kernel.max_group_size()?;
    if gangs == 0 || workers == 0 || vector == 0 {
        let best = kernel.best_group_size()?;
        let size =
            Some(workers.saturating_mul(vector)).filter(|&size| size > 0).map_or(best, |size| size.min(best));
        if gangs == 0 {
            // Twice the warps that fit at once, so that a gang loop with no workers still fills the device.
            gangs = 2 * kernel.resident_groups(grid(1, size, 1))? * (size / WARP).max(1);
        }
        if vector == 0 {
            vector = WARP;
        }
        if workers == 0 {
            workers = (size / vector).clamp(1, if vector > WARP { MOST_WIDE_WORKERS } else { u32::MAX });
        }
    }
    if workers.saturating_mul(vector) > most {
        return refuse(format!(
            "num_workers({workers}) times vector_length({vector}) is more than its limit of {most}"
        ));
    }
    if vector > WARP && workers > MOST_WIDE_WORKERS {
        return refuse(format!(
            "with vector_length({vector}) it may have {MOST_WIDE_WORKERS} workers, not {workers}"
        ));
    }
    Ok(grid(gangs, vector, workers))
}

/// A team is a group, and each of its threads a warp.
pub fn openmp(kernel: Kernel, bounds: Bounds, shared_memory: usize) -> Result<Grid> {
    const USUAL_THREADS: u32 = 8;
    const MOST_THREADS: u32 = 32;
    let most = (kernel.max_group_size()? / WARP).clamp(1, MOST_THREADS);
    let threads = if bounds.threads == 0 { USUAL_THREADS } else { bounds.threads }.min(most);
    let team = Grid { shared_memory, ..grid(1, WARP, threads) };
    // Every team has stacks of its own, so teams that would only wait for room cost memory and gain nothing.
    let most = kernel.resident_groups(team)?.max(1);
    let teams = if bounds.teams == 0 { most } else { bounds.teams.min(most) };
    Ok(Grid { groups: [teams, 1, 1], ..team })
}

//! How guarded memory is aligned beyond its type's needs: as little as possible, so that it ends right at its guard.

use offload_support::{ARRAY_ALIGNMENT, Section};

use super::areas;
use crate::settings::SETTINGS;

fn asked_for() -> usize {
    SETTINGS.check.as_ref().map_or(1, |check| check.alignment)
}

/// What `malloc` promises, and programs expect of `omp_target_alloc`.
pub fn routine_alignment() -> usize {
    asked_for().max(16)
}

/// A kernel that copies an array variable, as for `lastprivate`, counts on its alignment.
pub fn of_item(Section { start, size, .. }: Section) -> usize {
    let could_lose_it = size > ARRAY_ALIGNMENT
        && start.is_multiple_of(ARRAY_ALIGNMENT)
        && !size.is_multiple_of(ARRAY_ALIGNMENT);
    asked_for().max(if could_lose_it && areas::may_hold_a_variable(start) { ARRAY_ALIGNMENT } else { 1 })
}

//! OpenMP's questions about teams and nesting, which libomp would answer without knowing of the league.

use core::ffi::c_int;

use super::host::{self, ask};
use super::team::{Levels, Team};
use crate::Function;

/// A name with a final underscore is what a program gets by declaring the routine `external`.
pub const FUNCTIONS: &[Function] = by_name! {
    omp_get_team_num,
    omp_get_team_num_ = omp_get_team_num,
    omp_get_num_teams,
    omp_get_num_teams_ = omp_get_num_teams,
    omp_get_thread_limit,
    omp_get_thread_limit_ = omp_get_thread_limit,
    omp_get_level,
    omp_get_level_ = omp_get_level,
    omp_get_active_level,
    omp_get_active_level_ = omp_get_active_level,
    omp_in_parallel,
    omp_in_parallel_ = omp_in_parallel,
    omp_get_ancestor_thread_num,
    omp_get_ancestor_thread_num_,
    omp_get_team_size,
    omp_get_team_size_,
};

extern "C" fn omp_get_team_num() -> c_int {
    Team::current().map_or_else(|| ask(|it| it.team_num), |team| team.number.cast_signed())
}

extern "C" fn omp_get_num_teams() -> c_int {
    Team::current().map_or_else(|| ask(|it| it.num_teams), |team| team.count.cast_signed())
}

extern "C" fn omp_get_thread_limit() -> c_int {
    let limit = Team::current().and_then(|team| team.thread_limit);
    limit.map_or_else(|| ask(|it| it.thread_limit), |limit| limit.get().cast_signed())
}

extern "C" fn omp_get_level() -> c_int {
    ask(|it| it.level) - hidden().all
}

extern "C" fn omp_get_active_level() -> c_int {
    ask(|it| it.active_level) - hidden().active
}

extern "C" fn omp_in_parallel() -> c_int {
    Team::current().map_or_else(|| ask(|it| it.in_parallel), |_| (omp_get_active_level() > 0).into())
}

extern "C" fn omp_get_ancestor_thread_num(level: c_int) -> c_int {
    // SAFETY: it takes any level.
    unsafe { (host::get().ancestor_thread_num)(in_libomp(level)) }
}

extern "C" fn omp_get_ancestor_thread_num_(level: &c_int) -> c_int {
    omp_get_ancestor_thread_num(*level)
}

extern "C" fn omp_get_team_size(level: c_int) -> c_int {
    // SAFETY: it takes any level.
    unsafe { (host::get().team_size)(in_libomp(level)) }
}

extern "C" fn omp_get_team_size_(level: &c_int) -> c_int {
    omp_get_team_size(*level)
}

fn hidden() -> Levels {
    Team::current().map(|team| team.hidden).unwrap_or_default()
}

/// Level 0 is one initial thread in both numberings, and a negative level is in neither.
fn in_libomp(level: c_int) -> c_int {
    if level > 0 { level.saturating_add(hidden().all) } else { level }
}

//! The team that a thread is working for.

use core::num::NonZero;

use super::host::{self, ask};
use super::reduction::Lock;

#[derive(Clone, Copy)]
pub struct Team {
    pub number: u32,
    pub count: u32,
    pub thread_limit: Option<NonZero<u32>>,
    /// How many threads a parallel region that starts here may have: this thread's part of the limit.
    pub allowance: u32,
    /// The parallel regions of libomp around the kernel: the host's, and those that carry the league.
    pub hidden: Levels,
    /// Shared by the teams, if there are several. It lives only as long as they run.
    pub reduction_lock: Option<&'static Lock>,
}

#[derive(Clone, Copy, Default)]
pub struct Levels {
    pub all: i32,
    pub active: i32,
}

impl Levels {
    /// The regions that this thread is in.
    pub fn here() -> Self {
        Self { all: ask(|it| it.level), active: ask(|it| it.active_level) }
    }
}

impl Team {
    /// The only team of its league.
    pub fn alone(thread_limit: Option<NonZero<u32>>) -> Self {
        let allowance = thread_limit.map_or(u32::MAX, NonZero::get);
        Self { number: 0, count: 1, thread_limit, allowance, hidden: Levels::default(), reduction_lock: None }
    }

    /// `None` outside flang's kernels.
    #[inline]
    pub fn current() -> Option<Self> {
        // SAFETY: promised to `switch_to`.
        unsafe { libc::pthread_getspecific(host::get().team_key).cast::<Self>().as_ref().copied() }
    }

    /// Puts the thread in `team` while it does `work`.
    #[inline]
    pub fn within(team: Option<Self>, work: impl FnOnce()) {
        // SAFETY: each team is valid for as long as the thread is in it.
        unsafe {
            let outer = Self::switch_to(team.as_ref().map_or(core::ptr::null(), core::ptr::from_ref));
            work();
            Self::switch_to(outer);
        }
    }

    /// Returns the team that the thread was in.
    ///
    /// # Safety
    /// `team` is null, or valid until the next switch.
    #[inline]
    pub unsafe fn switch_to(team: *const Self) -> *const Self {
        let key = host::get().team_key;
        // SAFETY: the key is never deleted.
        unsafe {
            let outer = libc::pthread_getspecific(key);
            libc::pthread_setspecific(key, team.cast());
            outer.cast()
        }
    }
}

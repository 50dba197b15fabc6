//! The team that a thread is working for.

use std::cell::Cell;
use std::num::NonZero;

use offload_process::sync::Mutex;

use super::host::ask;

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
    pub reduction_lock: Option<&'static Mutex<()>>,
}

#[derive(Clone, Copy, Default)]
pub struct Levels {
    pub all: i32,
    pub active: i32,
}

thread_local! {
    static CURRENT: Cell<Option<Team>> = const { Cell::new(None) };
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
        CURRENT.get()
    }

    /// Returns the team that the thread was in.
    #[inline]
    pub fn switch_to(team: Option<Self>) -> Option<Self> {
        CURRENT.replace(team)
    }
}

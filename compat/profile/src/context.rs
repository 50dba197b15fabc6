//! What each thread is doing, by which its activities are told apart.

use std::cell::Cell;

use offload_ledger::{Style, Text};

use crate::profiler::{is_on, with};

#[derive(Clone, Copy)]
pub struct Context {
    pub(crate) style: Style,
    /// `None` where the stack has to tell.
    pub(crate) place: Option<Text>,
    /// What is being allocated, copied or freed.
    pub(crate) variable: Option<Text>,
    /// The directive returns only when its work is done, and no other work may use its data meanwhile.
    pub(crate) waits: bool,
    pub(crate) is_region: bool,
    /// The runtime chooses the calls, rather than the program.
    pub(crate) is_runtimes: bool,
}

thread_local! {
    static CONTEXT: Cell<Context> = const { Cell::new(Context::of(Style::Api)) };
}

impl Context {
    pub(crate) const fn of(style: Style) -> Self {
        Self { style, place: None, variable: None, waits: false, is_region: false, is_runtimes: false }
    }

    pub(crate) fn current() -> Self {
        CONTEXT.get()
    }

    pub(crate) fn make_current(self) {
        CONTEXT.set(self);
    }

    /// This thread's, for work that another is to do.
    pub fn capture() -> Option<Self> {
        let mut context = is_on().then(Self::current)?;
        context.place = context.place.or_else(|| with(|it| Some(it.book.text(it.sources.caller()?.place()))));
        Some(context)
    }

    pub fn resume(self) -> Routine {
        Routine(CONTEXT.replace(self))
    }
}

/// Until it is dropped, the thread's activities are those of a routine, each as the program asked for it.
pub struct Routine(Context);

impl Routine {
    #[inline]
    pub fn begin(style: Style) -> Option<Self> {
        is_on().then(|| Context::of(style).resume())
    }
}

impl Drop for Routine {
    fn drop(&mut self) {
        CONTEXT.set(self.0);
    }
}

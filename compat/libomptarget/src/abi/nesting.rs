//! Keeps mappers that call each other from overflowing the stack, which is the only limit on their depth.

use std::cell::Cell;

use offload_process::{stack, thread};
use offload_support::Label;

use super::Variable;
use crate::report;

/// Mappers that use no more of the stack than this are spared the question of where it ends.
const SHALLOW: usize = 4 << 10;
/// For one more mapper, and the runtime's calls below it.
const RESERVE: usize = 16 << 10;
/// Where the stack has no limit, a cycle must not take all the memory.
const DEEPEST: usize = 1 << 30;

pub struct Nesting {
    top: usize,
    /// Below this, it takes a closer look.
    floor: Cell<usize>,
}

impl Nesting {
    #[inline(always)]
    pub fn begin() -> Self {
        let top = stack::pointer();
        Self { top, floor: Cell::new(top - SHALLOW) }
    }

    /// A mapper cannot be told to stop, so one that is too deep ends the program.
    #[inline(always)]
    pub fn check(&self, item: Label) {
        if stack::pointer() < self.floor.get() {
            self.look_closer(item);
        }
    }

    #[cold]
    fn look_closer(&self, item: Label) {
        // A coroutine's stack is not its thread's, and its end cannot be known.
        let own = stack::extent().filter(|own| own.contains(&self.top)).unwrap_or(0..self.top);
        self.floor.set((own.start + RESERVE).max(self.top.saturating_sub(DEEPEST)));
        if stack::pointer() >= self.floor.get() {
            return;
        }
        let refuse = move || {
            report::fatal(format_args!(
                "{}: its mappers nest too deeply for a stack of {} KiB. Its pointers may form a cycle; if not, map it in \
                 parts, or on a larger stack",
                Variable(item),
                own.len().min(DEEPEST) >> 10
            ))
        };
        // What is left of this stack may not be enough to end the program on.
        match thread::spawn(c"offload-refusal", thread::PLAIN_STACK, refuse.clone()) {
            Ok(thread) => thread.join(),
            Err(_) => refuse(),
        }
    }
}

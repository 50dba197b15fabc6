//! The launch environment of a flang kernel on a CPU device.

use core::cell::Cell;

use offload_process::arch::{REGISTER_WORDS, call_with_words};

use super::team::Team;

/// The kernel gets its address as the first word, and hands that to `__kmpc_target_init`.
pub struct Launch<'a> {
    kernel: usize,
    /// 0 where the program leaves it open. A region with no `teams` construct has one team.
    pub(super) teams: u32,
    pub(super) threads: u32,
    words: &'a [Cell<usize>],
    /// Room for the team of a kernel that has only one.
    pub(super) only_team: Cell<Option<Team>>,
}

impl Launch<'_> {
    /// Puts a launch environment in the first word, and has `start` call the function at `kernel` with the words.
    /// They may change once that call has begun.
    #[inline]
    pub fn around<T>(
        kernel: usize,
        teams: u32,
        threads: u32,
        words: &mut [usize],
        start: impl FnOnce(&[Cell<usize>]) -> T,
    ) -> T {
        let words = Cell::from_mut(words).as_slice_of_cells();
        let launch = Launch { kernel, teams, threads, words, only_team: Cell::new(None) };
        words[0].set((&raw const launch).expose_provenance());
        start(words)
    }

    /// Makes later calls pass a null launch environment.
    pub(super) fn prepare_more_calls(&self) {
        self.words[0].set(0);
    }

    /// Calls the kernel once more, on this thread.
    ///
    /// # Safety
    /// The kernel is running, and received `self` as its launch environment.
    pub(super) unsafe fn call_again(&self) {
        // SAFETY: the arguments are valid for as long as the first call runs.
        unsafe { call(self.kernel, self.words) }
    }
}

/// # Safety
/// The words are what the function at `kernel` expects.
pub unsafe fn call(kernel: usize, words: &[Cell<usize>]) {
    let padded: [usize; REGISTER_WORDS] = core::array::from_fn(|index| words.get(index).map_or(0, Cell::get));
    let start = if words.len() > REGISTER_WORDS { words.as_ptr().cast() } else { padded.as_ptr() };
    // SAFETY: as promised, and there are enough words.
    unsafe { call_with_words(kernel, start, words.len().max(REGISTER_WORDS)) }
}

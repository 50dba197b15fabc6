//! The launch environment of a kernel on a CPU device.
//!
//! clang's CPU kernels ignore it. flang's are written as for a GPU, and hand it to `__kmpc_target_init`.

use offload::{Grid, Kernel, WordPassing};
use smallvec::SmallVec;

use crate::abi::{Launch, LaunchSlot};

pub type Words = SmallVec<[usize; 24]>;

pub struct CpuLaunch {
    /// 0 where the program leaves it open. A region with no `teams` construct has one team.
    pub teams: u32,
    pub threads: u32,
    kernel: Kernel,
    passing: WordPassing,
    has_slot: bool,
    pub words: Words,
}

impl CpuLaunch {
    /// The compiler's arguments are yet to be added to `words`.
    #[inline]
    pub fn new(kernel: Kernel, launch: &Launch) -> Self {
        let (has_slot, passing) = (launch.slot == LaunchSlot::First, launch.passing);
        let mut words = Words::new();
        if has_slot {
            words.push(0);
        }
        Self { teams: launch.teams[0], threads: launch.threads[0], kernel, passing, has_slot, words }
    }

    /// Runs the kernel on this thread.
    ///
    /// # Safety
    /// The words are what the kernel expects.
    #[inline]
    pub unsafe fn run(&mut self) -> offload::Result<()> {
        if self.has_slot {
            self.words[0] = std::ptr::from_mut(self).expose_provenance();
        }
        // SAFETY: as promised.
        unsafe { self.kernel.launch_words(None, Grid::SINGLE, &self.words, self.passing) }
    }

    /// Calls the kernel once more, on this thread, with a null launch environment.
    ///
    /// # Safety
    /// The kernel is running, and received `self` as its launch environment.
    pub unsafe fn call_again(&self) -> offload::Result<()> {
        let mut words = self.words.clone();
        words[0] = 0;
        // SAFETY: the arguments are valid for as long as the first call runs.
        unsafe { self.kernel.launch_words(None, Grid::SINGLE, &words, self.passing) }
    }
}

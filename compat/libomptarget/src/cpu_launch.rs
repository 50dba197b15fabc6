//! Launches on a CPU device.
//!
//! clang's CPU kernels ignore their launch environment. flang's are written as for a GPU, and need one in the process
//! where they run.

use std::cell::Cell;

use offload::{Address, Grid, Queue, WordPassing};
use offload_cpu_runtime::fortran;
use offload_cpu_runtime::image::LeagueHeader;
use smallvec::SmallVec;

use crate::abi::{Launch, LaunchSlot};
use crate::error::Result;
use crate::image::Kernel;
use crate::info;
use crate::region::Region;

pub type Words = SmallVec<[usize; 24]>;

pub struct CpuLaunch {
    /// 0 where the program leaves it open. A region with no `teams` construct has one team.
    pub teams: u32,
    threads: u32,
    kernel: offload::Kernel,
    /// The kernel's address, if it needs a launch environment.
    league: Option<Address>,
    passing: WordPassing,
    pub words: Words,
}

impl CpuLaunch {
    /// The compiler's arguments are yet to be added to `words`.
    #[inline]
    pub fn new(kernel: &Kernel, launch: &Launch) -> Self {
        let (has_slot, passing) = (launch.slot == LaunchSlot::First, launch.passing);
        let mut words = Words::new();
        if has_slot {
            words.push(0);
        }
        let (teams, threads, league) =
            (launch.teams[0], launch.threads[0], kernel.league.filter(|_| has_slot));
        Self { teams, threads, kernel: kernel.handle, league, passing, words }
    }

    /// Runs the kernel on this thread.
    ///
    /// # Safety
    /// The words are what the kernel expects, and its device is in this process.
    #[inline]
    pub unsafe fn run(&mut self) -> offload::Result<()> {
        let Self { teams, threads, kernel, passing, .. } = *self;
        // SAFETY: as promised.
        let start = |words: &[usize]| unsafe { kernel.launch_words(None, Grid::SINGLE, words, passing) };
        match self.league {
            None => start(&self.words),
            Some(address) => fortran::Launch::around(address, teams, threads, &mut self.words, |words| {
                start(&words.iter().map(Cell::get).collect::<Words>())
            }),
        }
    }

    /// # Safety
    /// The words are what the kernel expects, and `run_league` is the runtime's kernel on its device, if it has one.
    #[inline]
    unsafe fn send(&self, queue: Option<&Queue>, run_league: Option<offload::Kernel>) -> offload::Result<()> {
        let Some((kernel, run_league)) = self.league.zip(run_league) else {
            // SAFETY: as promised.
            return unsafe { self.kernel.launch_words(queue, Grid::SINGLE, &self.words, self.passing) };
        };
        let header =
            LeagueHeader { kernel, teams: self.teams, threads: self.threads, word_count: self.words.len() };
        let argument: SmallVec<[usize; 32]> = header.encode().iter().chain(&self.words).copied().collect();
        // SAFETY: as promised, and that is the argument that it takes.
        unsafe { run_league.launch(queue, Grid::SINGLE, &[bytemuck::cast_slice(&argument)]) }
    }
}

/// What [`gpu::launch`](crate::gpu::launch) does, on a remote CPU device.
///
/// # Safety
/// As for that.
pub unsafe fn launch_remotely(
    region: &mut Region,
    key: usize,
    kernel: &Kernel,
    launch: &Launch,
    must_not_wait: bool,
) -> Result<()> {
    let mut call = CpuLaunch::new(kernel, launch);
    // SAFETY: as promised.
    unsafe {
        region.witness.check().inspect(|check| check.locate(&launch.maps, Some(key)));
        region.enter(launch, &mut call.words)?;
        if let Some(check) = region.witness.check() {
            check.launch(key, &launch.maps, &region.clauses, &region.lane)?;
        }
    }
    info::describe_launch(&region.construct, key, launch, &call.words);
    let run_league = region.construct.device.runtime_image.run_league();
    // SAFETY: as promised, and the region keeps what the arguments name until it is finished.
    region.submit(call.teams, must_not_wait, |queue| unsafe { call.send(queue, run_league) })
}

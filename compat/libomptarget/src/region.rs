//! A target region: map, launch, unmap.

use offload::Queue;
use offload_support::{Flags, Item, Lane, Pointer, Privates};
use smallvec::SmallVec;

use crate::abi::Launch;
use crate::clauses::{Argument, Clauses};
use crate::construct::Construct;
use crate::cpu_launch::{self, CpuLaunch, Words};
use crate::error::Result;
use crate::image::Kernel;
use crate::kernel_threads::KernelThreads;
use crate::witness::Witness;
use crate::{gpu, info, libomp, nowait};

/// A region between its start and its end.
pub struct Region {
    pub construct: Construct,
    /// What stands for its kernel.
    pub key: usize,
    pub clauses: Clauses,
    /// The copies of [`Clauses::privates`].
    pub privates: Privates,
    pub lane: Lane<'static>,
    pub witness: Witness,
}

impl Region {
    #[inline(always)]
    pub fn new(construct: Construct, key: usize) -> Self {
        let (lane, witness) = (construct.device.environment.lane(), Witness::of(&construct));
        Self { construct, key, clauses: Clauses::default(), privates: Privates::default(), lane, witness }
    }

    /// Maps the data, and adds the kernel's arguments to `words`.
    ///
    /// # Safety
    /// `launch` is a compiler's, and the data that it names stays valid until
    /// the region is [finished](Self::finish).
    #[inline(always)]
    pub unsafe fn enter(&mut self, launch: &Launch, words: &mut Words) -> Result<()> {
        let Self { construct, clauses, privates, lane, witness, .. } = self;
        let environment = &construct.device.environment;
        // SAFETY: as promised.
        unsafe {
            construct.decode(&launch.maps, clauses)?;
            if !clauses.items.is_empty() {
                environment.begin_region(lane, &mut clauses.items, &clauses.attaches, witness.watch())?;
                witness.mapped(clauses, true);
            }
            if !clauses.privates.is_empty() {
                witness.profile().inspect(|profile| profile.begin_privates());
                let captures = |item: &_| captures_in(item, clauses);
                let made = privates.make(lane, &clauses.privates, captures, witness.watch());
                made.inspect_err(|_| self.abandon())?;
            }
        }
        if !self.clauses.arguments.is_empty() {
            add_arguments(&self.clauses, &self.privates, words);
        }
        if let Some(take) = self.witness.take() {
            self.lane.finish()?;
            take.before_kernel(self, launch, words);
        }
        Ok(())
    }

    /// Enters the region and launches its kernel, on a device that does not run it in this process.
    ///
    /// # Safety
    /// As for [`enter`](Self::enter), and `key` stands for `kernel`, which is that of `launch`.
    #[inline]
    pub unsafe fn launch(
        &mut self,
        key: usize,
        kernel: &Kernel,
        launch: &Launch,
        must_not_wait: bool,
    ) -> Result<()> {
        // SAFETY: as promised.
        unsafe {
            match kernel.gpu {
                Some(_) => gpu::launch(self, key, kernel, launch, must_not_wait),
                None => cpu_launch::launch_remotely(self, key, kernel, launch, must_not_wait),
            }
        }
    }

    /// Has `run` launch the kernel: on the lane, if that is in use or the launch `must_not_wait`.
    #[inline(always)]
    pub fn submit(
        &self,
        teams: u32,
        must_not_wait: bool,
        run: impl FnOnce(Option<&Queue>) -> offload::Result<()>,
    ) -> Result<()> {
        let lane = &self.lane;
        self.witness
            .submit(teams, || if must_not_wait || lane.is_in_use() { lane.submit(run) } else { run(None) })?;
        if self.witness.is_tracing() { Ok(()) } else { Ok(lane.fetch_results()?) }
    }

    /// Gives up a region that was entered, and copies nothing back. Exit handlers then find the table as it was.
    #[cold]
    pub fn abandon(&mut self) {
        let (environment, watch) = (&self.construct.device.environment, self.witness.watch());
        self.clauses.items.iter_mut().for_each(|item| item.flags -= Flags::FROM);
        // The error that led here is the one that explains.
        let _ = self.lane.finish();
        // SAFETY: nothing is copied.
        let _ = unsafe { environment.end_region(&self.lane, &mut self.clauses.items, watch) };
        let _ = self.privates.discard(&self.lane, watch);
    }

    /// Waits for the lane, and unmaps the data.
    ///
    /// # Safety
    /// The kernel has run, or is on the lane.
    #[inline(always)]
    pub unsafe fn finish(&mut self) -> Result<()> {
        let (environment, watch) = (&self.construct.device.environment, self.witness.watch());
        self.lane.finish()?;
        self.witness.take().inspect(|take| take.after_kernel());
        if !self.clauses.items.is_empty() {
            // SAFETY: promised to `enter`.
            unsafe { environment.end_region(&self.lane, &mut self.clauses.items, watch) }?;
        }
        Ok(self.privates.discard(&self.lane, watch)?)
    }
}

/// Runs a region on the thread that suits it.
///
/// # Safety
/// As for [`nowait::run`].
#[inline(never)]
pub unsafe fn start(construct: Construct, key: usize, launch: &Launch) -> Result<()> {
    let kernel = construct.device.programs.kernel(key)?;
    // SAFETY: as promised. Only in these two cases does it matter what the thread is, and asking takes time.
    unsafe {
        if (launch.nowait || kernel.sees_its_thread) && !libomp::is_alone() {
            run_in_company(construct, key, launch)
        } else {
            run_kernel(construct, key, &kernel, launch, false)
        }
    }
}

/// Runs a region on a thread that may be one of libomp's helpers, or in a team of the program's.
///
/// # Safety
/// As for [`nowait::run`].
pub unsafe fn run_in_company(construct: Construct, key: usize, launch: &Launch) -> Result<()> {
    if libomp::is_helper_thread() {
        // SAFETY: as promised.
        return unsafe { nowait::run(construct, key, launch) };
    }
    // SAFETY: as promised.
    let run_here = || unsafe { run(construct, key, launch) };
    match construct.device.programs.kernel(key)? {
        kernel if kernel.sees_its_thread => KernelThreads::of(key, &kernel, launch).in_host_team(run_here),
        _ => run_here(),
    }
}

/// Runs a region from start to end on this thread.
///
/// # Safety
/// As for [`Region::enter`], and `key` stands for the kernel of `launch`.
#[inline(never)]
pub unsafe fn run(construct: Construct, key: usize, launch: &Launch) -> Result<()> {
    let kernel = construct.device.programs.kernel(key)?;
    // SAFETY: as promised.
    unsafe { run_kernel(construct, key, &kernel, launch, kernel.sees_its_thread && !libomp::is_alone()) }
}

/// # Safety
/// As for [`run`].
#[inline(always)]
unsafe fn run_kernel(
    construct: Construct,
    key: usize,
    kernel: &Kernel,
    launch: &Launch,
    leaves_team: bool,
) -> Result<()> {
    let mut region = Region::new(construct, key);
    // SAFETY: as promised, and in that order.
    unsafe {
        if !construct.device.runs_in_process() {
            region.launch(key, kernel, launch, false)?;
        } else {
            let mut call = CpuLaunch::new(kernel, launch);
            region.enter(launch, &mut call.words)?;
            info::describe_launch(&construct, key, launch, &call.words);
            region.witness.submit(call.teams, || {
                let _alone = leaves_team.then(|| libomp::leave_team(call.teams == 0));
                call.run()
            })?;
        }
        region.finish()
    }
}

#[inline(never)]
fn add_arguments(clauses: &Clauses, privates: &Privates, words: &mut Words) {
    let items = &clauses.items[..];
    words.extend(clauses.arguments.iter().map(|&argument| match argument {
        Argument::Mapped { item, host } => items[item as usize].translate(host),
        Argument::Value(value) => value,
        Argument::Private(index) => {
            let item = &clauses.privates[index as usize];
            privates.address(index as usize).wrapping_sub(item.section.start.wrapping_sub(item.base))
        }
    }));
}

fn captures_in(private: &Item, clauses: &Clauses) -> SmallVec<[Pointer; 8]> {
    let inside = private.section.start..private.section.end().saturating_sub(size_of::<usize>() - 1);
    let captures = clauses.captures.iter().filter(|capture| inside.contains(&capture.pointer));
    captures
        .map(|capture| (capture.pointer, &clauses.items[capture.item as usize]))
        .filter(|(_, item)| item.is_mapped())
        .map(|(host, item)| Pointer { host, value: item.translate(item.section.start) })
        .collect()
}

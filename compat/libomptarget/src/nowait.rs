//! `target nowait`, which libomp calls from a task on one of its few helper threads.
//!
//! A helper may wait for its kernel while others are free. Past that, it leaves the region in the task's slot and
//! goes on to other tasks; libomp then calls [`poll`] in between, until the slot is cleared.

use std::cell::OnceCell;
use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use offload::activity;
use offload_process::sync::{Condvar, Mutex, linger, unpoisoned};

use crate::abi::Launch;
use crate::construct::Construct;
use crate::cpu_launch::CpuLaunch;
use crate::error::Result;
use crate::image::Kernel;
use crate::kernel_threads::{KernelThreads, OfTask};
use crate::polling::Pace;
use crate::region::{self, Region};
use crate::settings::SETTINGS;
use crate::{info, libomp, ompt, runners};

/// libomp polls without pause, which would take a processor from the kernel. So each poll waits this long for it.
const POLL_PATIENCE: Duration = Duration::from_micros(500);

/// Runs a region that has come to a helper thread.
///
/// # Safety
/// As for [`Region::enter`], where the region ends with its task.
pub unsafe fn run(construct: Construct, key: usize, launch: &Launch) -> Result<()> {
    // SAFETY: as promised.
    let run_here = || unsafe { region::run(construct, key, launch) };
    let kernel = construct.device.programs.kernel(key)?;
    let stay = if construct.device.runs_in_process() { Stay::in_turn() } else { Stay::allowed() };
    if stay.is_some() {
        if !kernel.sees_its_thread {
            return run_here();
        }
        let of_task = OfTask::current();
        // A tool would see the task change under the construct.
        if let Some(_seat) = (!ompt::is_listening()).then(libomp::Seat::take).flatten() {
            return KernelThreads::of(key, &kernel, launch).apart(of_task, run_here);
        }
    }

    let mut pending =
        Box::new(Pending { region: Region::new(construct, key), run: None, pace: Pace::default() });
    // SAFETY: as promised. The region stays in its box, and the slot is the current task's.
    unsafe {
        if !construct.device.runs_in_process() {
            pending.region.launch(key, &kernel, launch, true)?;
        } else {
            pending.hand_over(key, &kernel, launch)?;
        }
        // A recorded region keeps the others waiting, so no helper might be left to come back to it.
        let may_leave = stay.is_none() && launch.nowait && pending.region.witness.take().is_none();
        match may_leave.then(libomp::task_slot).flatten() {
            Some(slot) => slot.write(Box::into_raw(pending).cast()),
            None => while !pending.try_finish()? {},
        }
    }
    Ok(())
}

/// Ends the region and clears the slot, if the kernel is done.
///
/// # Safety
/// The slot holds null, or what [`run`] put there.
pub unsafe fn poll(slot: &mut *mut c_void) {
    // SAFETY: as promised.
    let Some(pending) = (unsafe { slot.cast::<Pending>().as_mut() }) else { return };
    let construct = pending.region.construct;
    if pending.try_finish().unwrap_or_else(|error| construct.fail(construct.source.place(), &error)) {
        // SAFETY: the box that `run` made.
        drop(unsafe { Box::from_raw(std::mem::take(slot).cast::<Pending>()) });
    }
}

/// A region whose kernel is on its lane, or on a CPU device with a runner.
struct Pending {
    region: Region,
    run: Option<Run>,
    pace: Pace,
}

struct Run {
    call: CpuLaunch,
    outcome: Arc<(Mutex<Option<offload::Result<()>>>, Condvar)>,
}

impl Pending {
    /// # Safety
    /// As for [`run`], and the region stays where it is until it is finished.
    unsafe fn hand_over(&mut self, key: usize, kernel: &Kernel, launch: &Launch) -> Result<()> {
        let Run { call, outcome } =
            self.run.insert(Run { call: CpuLaunch::new(kernel, launch), outcome: Arc::default() });
        // SAFETY: as promised.
        unsafe { self.region.enter(launch, &mut call.words) }?;
        info::describe_launch(&self.region.construct, key, launch, &call.words);
        let (outcome, of_task) = (outcome.clone(), OfTask::current());
        let threads = KernelThreads::of(key, kernel, launch);
        let witness = &self.region.witness;
        witness.submit(call.teams, || {
            let mark = witness.is_tracing().then(activity::correlation_id);
            let profiled = offload_profile::Context::capture();
            let call = std::ptr::from_mut(call).expose_provenance();
            runners::submit(Box::new(move |on_runner| {
                let _profiled = profiled.map(offload_profile::Context::resume);
                let unmarked = mark.map(activity::set_correlation_id);
                // SAFETY: as promised, and nothing else touches the launch until the outcome is set.
                let run = || unsafe { (*std::ptr::with_exposed_provenance_mut::<CpuLaunch>(call)).run() };
                let ended = if on_runner { threads.apart(of_task, run) } else { run() };
                unmarked.map(activity::set_correlation_id);
                *outcome.0.lock() = Some(ended);
                outcome.1.notify_all();
            }))
        })
    }

    fn try_finish(&mut self) -> Result<bool> {
        if !self.run.as_ref().map_or_else(|| self.region.lane.is_idle(), Run::has_ended)? {
            if self.region.construct.device.is_remote {
                self.pace.rest();
            }
            return Ok(false);
        }
        // SAFETY: the kernel has run.
        unsafe { self.region.finish() }.map(|()| true)
    }
}

impl Run {
    fn has_ended(&self) -> offload::Result<bool> {
        let (outcome, ended) = &*self.outcome;
        linger(|| outcome.lock().is_some());
        let outcome =
            unpoisoned(ended.wait_timeout_while(outcome.lock(), POLL_PATIENCE, |it| it.is_none())).0.take();
        if outcome.is_none() {
            runners::relieve_stall();
        }
        Ok(outcome.transpose()?.is_some())
    }
}

/// Leave for a helper to see its kernel out, which is quicker than coming back to it. Half of them stay free.
struct Stay;

static STAYING: AtomicUsize = AtomicUsize::new(0);
/// A wait for a turn has failed, and no stay has ended since.
static ALL_ARE_LONG: AtomicBool = AtomicBool::new(false);

impl Stay {
    fn allowed() -> Option<Self> {
        let one_more = |staying| (staying < SETTINGS.helper_threads / 2).then_some(staying + 1);
        STAYING.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more).ok().map(|_| Self)
    }

    /// Following a brief kernel is quicker than going to a runner.
    fn in_turn() -> Option<Self> {
        Self::allowed().or_else(|| {
            let stay = OnceCell::new();
            linger(|| {
                Self::allowed().is_some_and(|turn| stay.set(turn).is_ok())
                    || ALL_ARE_LONG.load(Ordering::Relaxed)
            });
            ALL_ARE_LONG.store(stay.get().is_none(), Ordering::Relaxed);
            stay.into_inner()
        })
    }
}

impl Drop for Stay {
    fn drop(&mut self) {
        ALL_ARE_LONG.store(false, Ordering::Relaxed);
        STAYING.fetch_sub(1, Ordering::Relaxed);
    }
}

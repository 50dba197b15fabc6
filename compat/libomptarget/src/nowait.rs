//! `target nowait`: the kernel goes on a queue, and libomp's helper thread is free until it is done.
//!
//! libomp calls the region from a task. If the task's slot is set when the region returns, libomp runs other tasks,
//! and calls [`poll`] in between until the slot is cleared.

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use offload::Queue;
use offload_process::sync::{Condvar, Mutex, unpoisoned};

use crate::abi::Launch;
use crate::construct::Construct;
use crate::error::Result;
use crate::libomp;
use crate::region::{self, Region};
use crate::settings::{HELPER_THREADS, SETTINGS, USUAL_HELPER_THREADS};

/// About what it costs to wake another thread and hear back from it.
const HAND_OFF: Duration = Duration::from_micros(50);
/// libomp polls without pause, which would take a processor from the kernel. So each poll waits this long for it.
const POLL_PATIENCE: Duration = Duration::from_micros(500);

/// Asks libomp for one working helper per processor, if that is fewer than usual and the user has not chosen.
///
/// Helpers spin while any task is outstanding, so surplus ones only take turns from those with work; and since none
/// sits out a kernel, few are enough. libomp takes the number only from the environment, when it starts.
pub fn fit_helpers_to_processors() {
    unsafe extern "C" {
        static __libc_single_threaded: u8;
    }
    // The first helper only leads the others.
    let helpers =
        rustix::thread::sched_getaffinity(None).map_or(usize::MAX, |set| set.count().max(2) as usize + 1);
    // SAFETY: with one thread, nothing else reads the environment or writes the flag.
    unsafe {
        if helpers < USUAL_HELPER_THREADS
            && __libc_single_threaded != 0
            && std::env::var_os(HELPER_THREADS).is_none()
        {
            std::env::set_var(HELPER_THREADS, helpers.to_string());
        }
    }
}

/// A region whose kernel is on its queue.
struct Pending {
    region: Region,
    key: usize,
    queue: Queue,
    progress: Arc<Progress>,
}

#[derive(Default)]
struct Progress {
    times: Mutex<(Option<Instant>, Option<Instant>)>,
    ended: Condvar,
}

/// # Safety
/// As for [`Region::enter`], where the region ends with its task.
pub unsafe fn run(construct: Construct, key: usize, launch: &Launch) -> Result<()> {
    // A kernel that forks deserves the whole machine, which it gets on a thread that is in no team.
    let stay = (!launch.forks && Brief::contains(key)).then(Stay::allowed).flatten();
    let Some(slot) = stay.is_none().then(libomp::task_slot).flatten() else {
        let start = Instant::now();
        // SAFETY: as promised.
        unsafe { region::run(construct, key, launch) }?;
        Brief::note(key, start.elapsed());
        return Ok(());
    };

    let device = construct.device;
    let queue = Queue::new(device.environment.context(), device.handle)?;
    let region = Region::new(construct, device.programs.kernel(key)?, launch);
    let mut pending = Box::new(Pending { region, key, queue, progress: Arc::default() });
    let (before, after) = (pending.progress.clone(), pending.progress.clone());
    // SAFETY: as promised. The region stays in its box, and the slot is the current task's.
    unsafe {
        pending.region.enter(key, launch)?;
        pending.queue.then(move || before.times.lock().0 = Some(Instant::now()))?;
        pending.region.launch(Some(&pending.queue))?;
        pending.queue.then(move || {
            after.times.lock().1 = Some(Instant::now());
            after.ended.notify_all();
        })?;
        slot.write(Box::into_raw(pending).cast());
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

impl Pending {
    fn try_finish(&mut self) -> Result<bool> {
        let Progress { times, ended } = &*self.progress;
        let times =
            *unpoisoned(ended.wait_timeout_while(times.lock(), POLL_PATIENCE, |(_, end)| end.is_none())).0;
        let (Some(start), Some(end)) = times else {
            // A queue that has failed never gets that far, and says so here.
            return Ok(self.queue.is_idle().map(|_| false)?);
        };
        self.queue.synchronize()?;
        Brief::note(self.key, end - start);
        // SAFETY: the kernel has run.
        unsafe { self.region.finish() }.map(|()| true)
    }
}

/// Leave to run a kernel on a helper thread. One that was brief may not be so again, so half the helpers stay free.
struct Stay;

static STAYING: AtomicUsize = AtomicUsize::new(0);

impl Stay {
    fn allowed() -> Option<Self> {
        let (others, stay) = (STAYING.fetch_add(1, Ordering::Relaxed), Self);
        (others < SETTINGS.helper_threads.saturating_sub(1) / 2).then_some(stay)
    }
}

impl Drop for Stay {
    fn drop(&mut self) {
        STAYING.fetch_sub(1, Ordering::Relaxed);
    }
}

/// The kernels whose last run was over sooner than a hand-off would be. Forgetting one costs only time.
struct Brief;

impl Brief {
    fn slot(key: usize) -> &'static AtomicUsize {
        static KEYS: [AtomicUsize; 1021] = [const { AtomicUsize::new(0) }; _];
        &KEYS[key % KEYS.len()]
    }

    fn contains(key: usize) -> bool {
        Self::slot(key).load(Ordering::Relaxed) == key
    }

    fn note(key: usize, time: Duration) {
        let is_brief = time < HAND_OFF;
        if is_brief != Self::contains(key) {
            Self::slot(key).store(if is_brief { key } else { 0 }, Ordering::Relaxed);
        }
    }
}

//! Waits for signals on behalf of all of a GPU's backlogs, on one thread.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use offload_hal::Result;
use offload_process::sync::Mutex;
use offload_process::workers::{self, Job, Wake};

use crate::device::Gpu;
use crate::flight::{NAP, SPIN};
use crate::signal::Signal;
use crate::stream::Stream;

#[derive(Default)]
pub struct Lookout {
    /// Completes when there is another signal to wait for.
    bell: OnceLock<Arc<Signal>>,
    duty: Arc<Duty>,
}

/// All that the thread holds. `None` while nothing is awaited.
#[derive(Default)]
struct Duty(Mutex<Option<Watch>>);

struct Watch {
    /// By the signal's handle.
    awaited: HashMap<u64, Awaited>,
    bell: Arc<Signal>,
}

struct Awaited {
    stream: Arc<Stream>,
    signal: Arc<Signal>,
    backlogs: Vec<Wake>,
}

impl Awaited {
    /// A failure ends the wait too.
    fn is_over(&self) -> bool {
        !matches!(self.stream.flight.has_reached(&self.signal), Ok(false))
    }
}

impl Gpu {
    /// Call it before a backlog starts, while there is somebody to hear of a failure.
    pub fn prepare_lookout(&self) -> Result<()> {
        if self.lookout.bell.get().is_none() {
            let _ = self.lookout.bell.set(Signal::take(&self.runtime)?);
        }
        Ok(())
    }

    /// Whether `signal`, of a piece of `stream`, is pending. If so, `wake` fires when it is not, or its GPU has stopped.
    pub fn parks(&self, stream: &Arc<Stream>, signal: &Arc<Signal>, wake: &Wake) -> bool {
        let new = Awaited { stream: stream.clone(), signal: signal.clone(), backlogs: Vec::new() };
        if new.is_over() {
            return false;
        }
        let Lookout { bell, duty } = &self.lookout;
        let mut watch = duty.0.lock();
        let Watch { awaited, bell } = watch.get_or_insert_with(|| {
            workers::visit(duty.clone());
            Watch { awaited: HashMap::new(), bell: bell.get().expect("a backlog has started").clone() }
        });
        awaited.entry(signal.raw.handle).or_insert(new).backlogs.push(wake.clone());
        bell.set_pending(false);
        true
    }
}

impl Job for Duty {
    fn serve(self: Arc<Self>) {
        let mut is_quiet = false;
        loop {
            let mut locked = self.0.lock();
            let Some(Watch { awaited, bell }) = &mut *locked else { return };
            let over: Vec<_> =
                awaited.extract_if(|_, it| it.is_over()).flat_map(|(_, it)| it.backlogs).collect();
            if awaited.is_empty() {
                // First, so that this thread is not the last to hold the runtime.
                *locked = None;
                return over.into_iter().for_each(Wake::fire);
            }
            is_quiet &= over.is_empty() && bell.is_pending();
            bell.set_pending(true);
            let signals: Vec<_> = awaited.values().map(|it| &it.signal).chain([&*bell]).cloned().collect();
            drop(locked);
            over.into_iter().for_each(Wake::fire);
            Signal::wait_for_any(&signals, if is_quiet { NAP } else { SPIN });
            is_quiet = true;
        }
    }
}

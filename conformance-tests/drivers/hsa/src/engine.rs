//! The copy engines. As on hardware, a copy that waits for a signal holds up every later one on its engine.
//! Copies that wait for nothing pass each other, since no order is promised.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Instant;

use common::log;
use serde_json::json;

use crate::abi::Handle;
use crate::agent::Agent;
use crate::call;
use crate::machine::{self, Machine};
use crate::settings::SETTINGS;
use crate::signal::{Links, Signals, Work};
use crate::status::Result;
use crate::transfer::Transfer;

/// How many copies can pass each other.
const WINDOW: usize = 16;

/// An agent's engine, by its bit in `hsa_amd_sdma_engine_id_t`, or 0 for the queue of ROCr's own copy kernels.
pub type Engine = (Agent, u32);

struct Job {
    /// The number of the call that queued it.
    id: u64,
    /// A prefetch moves nothing.
    transfer: Option<Transfer>,
    links: Links,
    due: Instant,
}

#[derive(Default)]
pub struct Engines {
    jobs: BTreeMap<Engine, VecDeque<Job>>,
    awaited: BTreeSet<u64>,
}

impl Engines {
    /// Returns whether this is news.
    pub fn hurry(&mut self, id: u64) -> bool {
        self.awaited.insert(id)
    }

    pub fn stop(&mut self, agent: Agent, signals: &mut Signals) {
        let stopped = self.jobs.extract_if(.., |(owner, _), _| *owner == agent);
        stopped.flat_map(|(_, jobs)| jobs).for_each(|job| signals.abandon(&job.links));
    }

    /// Takes a job that can run. Otherwise gives the signals that hold up awaited jobs, and when to look again.
    fn take(&mut self, signals: &Signals) -> std::result::Result<Job, (Vec<Handle>, Option<Instant>)> {
        let (now, mut obstacles, mut dues) = (Instant::now(), Vec::new(), Vec::new());
        for jobs in self.jobs.values_mut() {
            let free =
                jobs.iter().take(WINDOW).take_while(|job| signals.obstacle(&job.links).is_none()).count();
            let is_awaited = |job: &Job| self.awaited.contains(&job.id);
            let holds_up = !self.awaited.is_empty() && jobs.range(free..).any(is_awaited);
            let is_ripe = |job: &Job| job.due <= now || is_awaited(job) || (holds_up && free == WINDOW);
            if let Some(job) = jobs.range(..free).rposition(is_ripe).and_then(|newest| jobs.remove(newest)) {
                return Ok(job);
            }
            dues.extend(jobs.range(..free).map(|job| job.due));
            obstacles
                .extend(jobs.get(free).filter(|_| holds_up).and_then(|job| signals.obstacle(&job.links)));
        }
        Err((obstacles, dues.into_iter().min()))
    }
}

pub fn submit(
    engine: Engine,
    transfer: Option<Transfer>,
    dependencies: Vec<Handle>,
    completion: Handle,
) -> Result {
    let (mut machine, id) = (machine::lock(), call::number());
    let links = machine.signals.link(Work::Copy(id), dependencies, completion)?;
    if machine.has_faulted(engine.0) {
        machine.signals.abandon(&links);
        return Ok(());
    }
    let job = Job { id, transfer, links, due: Instant::now() + SETTINGS.delay };
    machine.engines.jobs.entry(engine).or_default().push_back(job);
    machine::wake();
    Ok(())
}

pub fn serve() {
    let mut guard = machine::lock();
    loop {
        let Machine { engines, signals, .. } = &mut *guard;
        match engines.take(signals) {
            Ok(Job { id, transfer, links, .. }) => {
                drop(guard);
                if let Some(transfer) = transfer {
                    call::settle("copy", transfer.run());
                    log::write(|| {
                        json!({
                            "event": "copy", "call": id, "size": transfer.size(), "from": transfer.from.record(),
                            "to": transfer.to.record(), "completion_signal": links.completion,
                        })
                    });
                }
                guard = machine::lock();
                guard.engines.awaited.remove(&id);
                guard.signals.complete(&links, None);
            }
            Err((obstacles, until)) => {
                let awaited = guard.engines.awaited.len();
                obstacles.into_iter().for_each(|signal| guard.hurry(signal));
                if guard.engines.awaited.len() == awaited {
                    guard = machine::wait(guard, until);
                }
            }
        }
    }
}

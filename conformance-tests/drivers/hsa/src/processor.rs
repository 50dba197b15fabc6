//! A queue's packet processor. It does as little, as late and in as odd an order as the specification allows.

use std::time::Instant;

use common::log;

use crate::abi::{Address, Handle};
use crate::agent::Agent;
use crate::coherence;
use crate::handlers::Trouble;
use crate::machine::{self, Machine};
use crate::packet::Packet;
use crate::queue::{self, Queue};
use crate::settings::SETTINGS;
use crate::signal::Signals;
use crate::status::{Result, ensure};

enum Step {
    Advanced,
    /// Nothing happens until something changes, or until this time.
    Idle(Option<Instant>),
    /// A barrier packet waits for this signal.
    Blocked(Handle),
    /// A kernel faulted at this address.
    Faulted(Address),
}

pub fn serve(address: Address) {
    let mut guard = machine::lock();
    loop {
        let machine = &mut *guard;
        let Some(queue) = machine.queues.get_mut(&address) else { return };
        let (agent, is_awaited) = (queue.agent, queue.launch_until > queue.read_index);
        match step(queue, &mut machine.signals) {
            Ok(Step::Advanced) => {}
            Ok(Step::Idle(until)) => guard = machine::wait(guard, until),
            Ok(Step::Blocked(signal)) => {
                if is_awaited {
                    machine.hurry(signal);
                }
                guard = machine::wait(guard, None);
            }
            Ok(Step::Faulted(at)) => fault(machine, agent, at),
            Err(failure) => queue::settle(machine, address, Err(failure)),
        }
    }
}

fn step(queue: &mut Queue, signals: &mut Signals) -> Result<Step> {
    queue.glimpse();
    let now = Instant::now();
    let next = queue.queued.front().filter(|packet| packet.index < queue.launch_until || packet.due <= now);
    let obstacle = next.and_then(|packet| signals.obstacle(&packet.links));
    let must_drain = next.is_some_and(|packet| packet.has_barrier_bit() || obstacle.is_some());
    if next.is_some() && obstacle.is_none() && (!must_drain || queue.active.is_empty()) {
        return launch(queue, signals);
    }
    let is_ripe = |packet: &Packet| must_drain || packet.due <= now || queue.awaited.contains(&packet.index);
    if let Some(newest) = queue.active.iter().rposition(is_ripe) {
        let packet = queue.active.remove(newest);
        complete(queue, packet, signals)?;
        return Ok(Step::Advanced);
    }
    let next_due = queue.active.iter().chain(queue.queued.front()).map(|packet| packet.due).min();
    Ok(obstacle.map_or(Step::Idle(next_due), Step::Blocked))
}

/// A dispatch gives its slot back now, well before it completes.
fn launch(queue: &mut Queue, signals: &mut Signals) -> Result<Step> {
    let Some(mut packet) = queue.queued.pop_front() else { return Ok(Step::Advanced) };
    packet.started = machine::timestamp();
    let step = start(queue, &packet);
    if packet.dispatch.is_none() && step.is_ok() {
        complete(queue, packet, signals)?;
    } else {
        queue.active.push(packet);
    }
    step
}

fn start(queue: &mut Queue, packet: &Packet) -> Result<Step> {
    queue.release_slot(packet)?;
    coherence::acquire(queue.agent, packet.acquire_scope());
    log::write(|| packet.record(queue));
    let Some(dispatch) = &packet.dispatch else { return Ok(Step::Advanced) };
    for block in &dispatch.reached {
        coherence::kernel_starts(queue.agent, packet.acquire_scope(), block)?;
    }
    let is_named =
        |text: &Option<String>| text.as_ref().is_some_and(|text| dispatch.kernel.name().contains(text));
    ensure!(!is_named(&SETTINGS.queue_error), EXCEPTION);
    Ok(if is_named(&SETTINGS.fault) {
        Step::Faulted(dispatch.pointers().last().unwrap_or(0))
    } else {
        Step::Advanced
    })
}

fn complete(queue: &mut Queue, packet: Packet, signals: &mut Signals) -> Result {
    if let Some(dispatch) = &packet.dispatch {
        dispatch.check_kernarg_unchanged().inspect_err(|_| signals.abandon(&packet.links))?;
        dispatch
            .reached
            .iter()
            .for_each(|block| coherence::kernel_ends(queue.agent, packet.release_scope(), block));
    }
    coherence::release(queue.agent, packet.release_scope());
    queue.awaited.remove(&packet.index);
    // A waiter may free the memory as soon as it sees the signal.
    drop(packet.dispatch);
    let times = [packet.started, machine::timestamp()];
    signals.complete(&packet.links, queue.is_profiled.then_some((queue.agent, times)));
    Ok(())
}

/// The kernel driver takes all of the process's queues off the device, those of the copy engines too.
fn fault(machine: &mut Machine, agent: Agent, address: Address) {
    machine.faulted |= agent.bit();
    for queue in machine.queues.values_mut().filter(|queue| queue.agent == agent) {
        queue.stop(&mut machine.signals);
    }
    machine.engines.stop(agent, &mut machine.signals);
    machine.handlers.troubles.push_back(Trouble::Memory(agent, address));
    machine::wake();
}

use std::time::{Duration, Instant};

use bytemuck::bytes_of;

use crate::abi::{Address, Answer, Argument, Handle, List, Optional, Out};
use crate::agent::Agent;
use crate::handlers::{self, SignalHandler, Watch};
use crate::machine::{self, TICKS_PER_SECOND};
use crate::signal::{Condition, Waiter};
use crate::status::{Result, breach, require};
use crate::{call, queue};

/// A wait may end early whatever its timeout, and here it does.
const LONGEST_WAIT: Duration = Duration::from_millis(100);
/// A caller that looks at a signal less often than this is not waiting for it.
const POLLS_IN_A_WAIT: u32 = 32;

fn create(initial_value: i64, consumers: Vec<Handle>, signal: Out<Handle>) -> Result {
    consumers.into_iter().try_for_each(|agent| Agent::get(agent).map(drop))?;
    signal.set(machine::lock().signals.create(initial_value))
}

fn store(signal: Handle, value: i64) -> Result {
    let mut machine = machine::lock();
    match machine.doorbells.get(&signal) {
        Some(&queue) => queue::ring_doorbell(&mut machine, queue, value),
        None => machine.signals.store(signal, value)?,
    }
    Ok(())
}

/// Gives the index of the first signal whose condition holds, if one does in time, and that signal's value or the last's.
fn wait(awaited: &[(Handle, Condition)], ticks: u64, state: u32) -> Result<(Option<usize>, i64)> {
    require!(state < 2, INVALID_ARGUMENT, "{state} is not a wait state");
    let time = Duration::from_nanos(ticks.saturating_mul(1_000_000_000 / TICKS_PER_SECOND));
    let (until, waiter) =
        (Instant::now() + time.min(LONGEST_WAIT), |condition| Waiter { who: "a thread", condition });
    let mut machine = machine::lock();
    awaited
        .iter()
        .try_for_each(|&(signal, condition)| machine.signals.add_waiter(signal, waiter(condition)))?;
    loop {
        let (mut found, mut value) = (None, 0);
        for (index, &(signal, condition)) in awaited.iter().enumerate() {
            value = machine.signals.get(signal)?.value;
            if condition.holds(value) {
                found = Some(index);
                break;
            }
        }
        if found.is_none() {
            awaited.iter().for_each(|&(signal, _)| machine.hurry(signal));
            if Instant::now() < until {
                machine = machine::wait(machine, Some(until));
                continue;
            }
            call::is_only_a_poll();
        }
        awaited
            .iter()
            .for_each(|&(signal, condition)| machine.signals.remove_waiter(signal, waiter(condition)));
        return Ok((found, value));
    }
}

entry_points! {
    fn hsa_signal_create(initial_value: i64, num_consumers: u32, consumers: List<Handle>, signal: Out<Handle>) {
        create(initial_value, consumers.get(num_consumers as usize)?, signal)
    }

    fn hsa_amd_signal_create(
        initial_value: i64,
        num_consumers: u32,
        consumers: List<Handle>,
        attributes: u64,
        signal: Out<Handle>,
    ) {
        require!(attributes == 0, INVALID_ARGUMENT, "the double has no signals with attributes");
        create(initial_value, consumers.get(num_consumers as usize)?, signal)
    }

    fn hsa_signal_destroy(signal: Handle) {
        machine::lock().signals.destroy(signal)
    }

    fn hsa_amd_signal_async_handler(
        signal: Handle,
        cond: u32,
        value: i64,
        handler: Optional<SignalHandler>,
        arg: Address,
    ) {
        let handler = handler.0.ok_or_else(|| breach!(INVALID_ARGUMENT, "handler is null"))?;
        let waiter = Waiter { who: "a handler", condition: Condition::new(cond, value)? };
        handlers::watch(&mut machine::lock(), Watch { signal, waiter, handler, data: arg })
    }

    fn hsa_amd_profiling_get_dispatch_time(agent: Handle, signal: Handle, time: Answer) {
        let agent = Agent::get_gpu(agent)?;
        let times = machine::lock().signals.get(signal)?.times.filter(|(ran_on, _)| *ran_on == agent);
        let (_, times) = times.ok_or_else(|| {
            breach!(INVALID_SIGNAL, "signal {signal:#x} was not last completed by a profiled queue of {agent}")
        })?;
        time.set_bytes(bytes_of(&times))
    }
}

operations! {
    fn hsa_signal_load_scacquire(signal: Handle) -> i64 {
        call::is_only_a_poll();
        let mut machine = machine::lock();
        let polled = machine.signals.get(signal)?;
        polled.polls = polled.polls.saturating_add(1);
        let value = polled.value;
        if value > 0 && polled.polls >= POLLS_IN_A_WAIT {
            machine.hurry(signal);
        }
        Ok(value)
    }

    fn hsa_signal_wait_scacquire(
        signal: Handle,
        condition: u32,
        compare_value: i64,
        timeout_hint: u64,
        wait_state_hint: u32,
    ) -> i64 {
        let awaited = (signal, Condition::new(condition, compare_value)?);
        wait(&[awaited], timeout_hint, wait_state_hint).map(|(_, value)| value)
    }

    fn hsa_amd_signal_wait_any(
        signal_count: u32,
        signals: List<Handle>,
        conds: List<u32>,
        values: List<i64>,
        timeout_hint: u64,
        wait_hint: u32,
        satisfying_value: Answer,
    ) -> u32 {
        let count = signal_count as usize;
        let conditions = conds.get(count)?.into_iter().zip(values.get(count)?);
        let conditions = conditions.map(|(comparison, value)| Condition::new(comparison, value));
        let awaited = signals.get(count)?.into_iter().zip(conditions).map(|(signal, it)| Ok((signal, it?)));
        let (found, value) = wait(&awaited.collect::<Result<Vec<_>>>()?, timeout_hint, wait_hint)?;
        if found.is_some() && !satisfying_value.is_missing() {
            satisfying_value.set_bytes(bytes_of(&value))?;
        }
        Ok(found.map_or(u32::MAX, |index| index as u32))
    }

    fn hsa_signal_store_relaxed(signal: Handle, value: i64) -> () {
        store(signal, value)
    }

    fn hsa_signal_store_screlease(signal: Handle, value: i64) -> () {
        store(signal, value)
    }

    fn hsa_signal_subtract_screlease(signal: Handle, value: i64) -> () {
        machine::lock().signals.get(signal)?.value -= value;
        machine::wake();
        Ok(())
    }
}

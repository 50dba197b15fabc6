//! The one thread that runs signal handlers, queues' error callbacks and system event handlers.

use std::cell::Cell;
use std::collections::VecDeque;

use crate::abi::{Address, Handle};
use crate::agent::Agent;
use crate::call;
use crate::machine::{self, Guard, Machine};
use crate::signal::Waiter;
use crate::status::{Code, Result};

pub type SignalHandler = extern "C" fn(i64, Address) -> bool;
pub type QueueCallback = extern "C" fn(Code, Address, Address);
pub type EventHandler = extern "C" fn(&MemoryFault, Address) -> Code;

/// An `hsa_amd_event_t` of type `HSA_AMD_GPU_MEMORY_FAULT_EVENT`.
#[repr(C)]
pub struct MemoryFault {
    event_type: u32,
    agent: Handle,
    virtual_address: Address,
    fault_reason_mask: u32,
}

pub struct Watch {
    pub signal: Handle,
    pub waiter: Waiter,
    pub handler: SignalHandler,
    pub data: Address,
}

pub enum Trouble {
    Queue(Address, Code),
    Memory(Agent, Address),
}

#[derive(Default)]
pub struct Handlers {
    watches: Vec<Watch>,
    pub of_events: Vec<(EventHandler, Address)>,
    pub troubles: VecDeque<Trouble>,
    pub is_running: bool,
    /// The queue whose callback is running.
    pub told: Option<Address>,
}

impl Handlers {
    pub fn signals(&self) -> impl Iterator<Item = Handle> {
        self.watches.iter().map(|watch| watch.signal)
    }
}

thread_local! {
    static IS_THIS_THREAD: Cell<bool> = const { Cell::new(false) };
}

pub fn is_this_thread() -> bool {
    IS_THIS_THREAD.get()
}

pub fn watch(machine: &mut Machine, watch: Watch) -> Result {
    machine.signals.add_waiter(watch.signal, watch.waiter)?;
    machine.handlers.watches.push(watch);
    machine::wake();
    Ok(())
}

pub fn serve() {
    IS_THIS_THREAD.set(true);
    let mut machine = machine::lock();
    loop {
        machine = if let Some(trouble) = machine.handlers.troubles.pop_front() {
            report(machine, trouble)
        } else if let Some((watch, value)) = take_satisfied(&mut machine) {
            let (mut machine, again) = outside(machine, || (watch.handler)(value, watch.data));
            if again {
                call::settle("handler", self::watch(&mut machine, watch));
            }
            machine
        } else {
            machine::wait(machine, None)
        };
    }
}

/// The newest goes first, since no order is promised.
fn take_satisfied(machine: &mut Machine) -> Option<(Watch, i64)> {
    let satisfied = |(index, watch): (usize, &Watch)| {
        Some((index, machine.signals.value_if(watch.signal, watch.waiter.condition)?))
    };
    let (index, value) = machine.handlers.watches.iter().enumerate().rev().find_map(satisfied)?;
    let watch = machine.handlers.watches.remove(index);
    machine.signals.remove_waiter(watch.signal, watch.waiter);
    Some((watch, value))
}

fn outside<T>(mut machine: Guard, function: impl FnOnce() -> T) -> (Guard, T) {
    machine.handlers.is_running = true;
    drop(machine);
    let result = function();
    let mut machine = machine::lock();
    machine.handlers.is_running = false;
    machine.handlers.told = None;
    machine::wake();
    (machine, result)
}

fn report(mut machine: Guard, trouble: Trouble) -> Guard {
    match trouble {
        Trouble::Queue(address, code) => {
            let Some(queue) = machine.queues.get(&address) else { return machine };
            let Some((callback, data)) = queue.callback else { abort("Queue error with no callback") };
            machine.handlers.told = Some(address);
            outside(machine, || callback(code, address, data)).0
        }
        Trouble::Memory(agent, virtual_address) => {
            let fault =
                MemoryFault { event_type: 0, agent: agent.handle(), virtual_address, fault_reason_mask: 1 };
            let handlers = machine.handlers.of_events.clone();
            let tell = || handlers.iter().filter(|(handler, data)| handler(&fault, *data) == 0).count();
            match outside(machine, tell) {
                (_, 0) => abort("Memory access fault that nobody handled"),
                (machine, _) => machine,
            }
        }
    }
}

/// As ROCr does.
fn abort(why: &str) -> ! {
    eprintln!("{why}");
    std::process::abort()
}

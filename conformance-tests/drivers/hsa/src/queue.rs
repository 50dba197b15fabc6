//! A hardware queue as its producers see it: the ring, the indices and the doorbell.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::abi::{Address, Handle, new_handle};
use crate::agent::Agent;
use crate::handlers::{QueueCallback, Trouble};
use crate::machine::{self, Machine};
use crate::packet::{self, Packet, Words};
use crate::signal::Signals;
use crate::status::{Code, Result, require};
use crate::{call, processor};

/// `hsa_queue_t`.
#[repr(C)]
struct Descriptor {
    queue_type: u32,
    features: u32,
    base_address: Address,
    doorbell_signal: Handle,
    size: u32,
    reserved: u32,
    id: u64,
}

#[repr(C, align(64))]
struct Slot([AtomicU64; 8]);

impl Slot {
    fn read(&self) -> Words {
        std::array::from_fn(|word| self.0[word].load(Ordering::Acquire))
    }
}

pub struct Queue {
    pub agent: Agent,
    pub callback: Option<(QueueCallback, Address)>,
    pub is_profiled: bool,
    pub is_stopped: bool,
    pub read_index: u64,
    write_index: u64,
    /// How many packets the doorbell has announced.
    announced: u64,
    /// Packets whose header was seen to be valid before they were announced. Hardware may take them then.
    glimpsed: BTreeMap<u64, Words>,
    /// Announced and not yet launched.
    pub queued: VecDeque<Packet>,
    /// Launched and not yet complete.
    pub active: Vec<Packet>,
    /// Packets before this one are launched without delay.
    pub launch_until: u64,
    /// Packets whose completion somebody waits for.
    pub awaited: BTreeSet<u64>,
    /// Never freed, so that no later queue has this one's address.
    descriptor: &'static Descriptor,
    ring: Box<[Slot]>,
}

impl Queue {
    pub fn address(&self) -> Address {
        std::ptr::from_ref(self.descriptor) as Address
    }

    fn size(&self) -> u64 {
        self.ring.len() as u64
    }

    fn slot(&self, index: u64) -> &Slot {
        &self.ring[(index % self.size()) as usize]
    }

    pub fn write_index(&mut self) -> u64 {
        self.glimpse();
        self.write_index
    }

    pub fn set_write_index(&mut self, value: u64) -> Result {
        require!(value >= self.write_index(), INVALID_QUEUE, "the write index went back to {value}");
        self.write_index = value;
        Ok(())
    }

    /// A producer that finds the ring all but full is waiting for a slot.
    pub fn poll_read_index(&mut self) -> u64 {
        if self.write_index() - self.read_index + 1 >= self.size() && self.launch_until <= self.read_index {
            self.launch_until = self.read_index + 1;
            machine::wake();
        }
        self.read_index
    }

    /// Returns whether this is news.
    pub fn hurry(&mut self, index: u64) -> bool {
        self.launch_until = self.launch_until.max(index + 1);
        self.awaited.insert(index)
    }

    pub fn glimpse(&mut self) {
        for index in self.announced..self.write_index.min(self.read_index + self.size()) {
            let words = self.slot(index).read();
            if packet::is_published(&words) {
                self.glimpsed.entry(index).or_insert(words);
            }
        }
    }

    fn announce(&mut self, value: i64, signals: &mut Signals) -> Result {
        let (last, written) = (value as u64, self.write_index);
        require!(
            last < written,
            INVALID_PACKET_FORMAT,
            "doorbell {value} is not below the write index, {written}"
        );
        require!(last + 1 >= self.announced, INVALID_PACKET_FORMAT, "the doorbell went back to {value}");
        require!(
            last < self.read_index + self.size(),
            INVALID_PACKET_FORMAT,
            "packet {last} overwrote a slot that has not been read"
        );
        for index in self.announced..=last {
            let words = self.slot(index).read();
            require!(
                self.glimpsed.remove(&index).is_none_or(|glimpse| glimpse == words),
                INVALID_PACKET_FORMAT,
                "packet {index} changed after its header was written"
            );
            self.queued.push_back(Packet::accept(self, index, words, signals)?);
            self.announced = index + 1;
        }
        Ok(())
    }

    /// Gives the oldest packet's slot back to the producers.
    pub fn release_slot(&mut self, packet: &Packet) -> Result {
        let (index, slot) = (packet.index, self.slot(packet.index));
        require!(
            slot.read() == packet.words,
            INVALID_PACKET_FORMAT,
            "packet {index} was overwritten before it was read"
        );
        slot.0[0].store(packet.words[0] & !0xff | packet::INVALID, Ordering::Release);
        self.read_index = index + 1;
        Ok(())
    }

    /// What the queue holds never completes.
    pub fn stop(&mut self, signals: &mut Signals) {
        self.is_stopped = true;
        self.queued.drain(..).chain(self.active.drain(..)).for_each(|packet| signals.abandon(&packet.links));
    }
}

pub fn create(machine: &mut Machine, agent: Agent, size: u32, queue_type: u32) -> &mut Queue {
    let slot = |_| Slot(std::array::from_fn(|word| if word == 0 { packet::INVALID } else { 0 }.into()));
    let ring: Box<[Slot]> = (0..size).map(slot).collect();
    let (doorbell_signal, base_address) = (new_handle(), ring.as_ptr() as Address);
    let descriptor = Descriptor {
        queue_type,
        features: 1,
        base_address,
        doorbell_signal,
        size,
        reserved: 0,
        id: new_handle(),
    };
    let queue = Queue {
        agent,
        callback: None,
        is_profiled: false,
        is_stopped: machine.has_faulted(agent),
        read_index: 0,
        write_index: 0,
        announced: 0,
        glimpsed: BTreeMap::new(),
        queued: VecDeque::new(),
        active: Vec::new(),
        launch_until: 0,
        awaited: BTreeSet::new(),
        descriptor: Box::leak(descriptor.into()),
        ring,
    };
    let address = queue.address();
    machine.doorbells.insert(doorbell_signal, address);
    common::spawn(move || processor::serve(address));
    machine.queues.entry(address).or_insert(queue)
}

pub fn ring_doorbell(machine: &mut Machine, address: Address, value: i64) {
    let Some(queue) = machine.queues.get_mut(&address).filter(|queue| !queue.is_stopped) else { return };
    let result = queue.announce(value, &mut machine.signals);
    settle(machine, address, result);
    machine::wake();
}

/// Stops the queue, and tells its callback, if `result` is a failure.
pub fn settle(machine: &mut Machine, address: Address, result: Result) {
    let code: Option<Code> = result.as_ref().err().map(|failure| failure.code);
    call::settle("packet", result);
    if let (Some(code), Some(queue)) = (code, machine.queues.get_mut(&address)) {
        queue.stop(&mut machine.signals);
        machine.has_stopped_queue = true;
        machine.handlers.troubles.push_back(Trouble::Queue(address, code));
        machine::wake();
    }
}

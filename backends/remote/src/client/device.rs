use std::alloc::Layout;
use std::any::Any;
use std::sync::{Arc, OnceLock};

use offload_hal::{self as hal, Address, Command, Description, Error, Limit, MemoryKind, Result, Value};
use offload_sys::{ol_device_info_t as Info, ol_device_type_t, ol_platform_backend_t as Backend};
use serde::de::DeserializeOwned;

use super::lane::Lane;
use super::launch;
use super::peer::Peer;
use super::program::RemoteProgram;
use super::queue::RemoteQueue;
use super::step::Step;
use crate::protocol::{Call, DeviceFacts, Failure};

type Properties = Vec<(u32, std::result::Result<Option<Value>, Failure>)>;

/// One of a peer's devices, for whatever needs to reach it.
#[derive(Clone)]
pub struct Target {
    pub peer: Arc<Peer>,
    pub index: u32,
}

impl Target {
    pub fn facts(&self) -> &DeviceFacts {
        &self.peer.facts[self.index as usize]
    }

    pub fn is_cpu(&self) -> bool {
        self.facts().description.is_host
    }

    #[inline]
    pub fn lane(&self) -> Result<Lane<'_>> {
        Lane::open(&self.peer.wire, self.index)
    }

    pub fn call<T: DeserializeOwned>(&self, call: Call) -> Result<T> {
        self.lane()?.ask(call, &[])?.wait(&self.peer.wire)
    }

    /// Takes a step outside any queue, and waits for it.
    ///
    /// # Safety
    /// As for [`Step::take`].
    #[inline]
    pub unsafe fn execute(&self, step: Step) -> Result<()> {
        let lane = self.lane()?;
        // SAFETY: as promised, and nothing lands after the wait.
        unsafe { step.take(*lane) }.and(lane.finish())
    }
}

impl hal::Guards for Target {
    fn start(&self, poison: u32) -> Result<()> {
        self.call(Call::Guard { arena: self.peer.number, poison })
    }

    fn allocate(&self, layout: Layout) -> Result<Address> {
        self.call(Call::AllocateGuarded { size: layout.size(), alignment: layout.align() })
    }

    fn free(&self, address: Address) -> Result<()> {
        self.call(Call::FreeGuarded(address))
    }
}

pub struct RemoteDevice {
    pub target: Target,
    description: Description,
    properties: OnceLock<Properties>,
}

impl RemoteDevice {
    pub fn new(peer: &Arc<Peer>, index: u32) -> Self {
        let target = Target { peer: peer.clone(), index };
        let (facts, driver) = (target.facts(), |it: &DeviceFacts| (it.backend, it.description.driver_id));
        let first_alike = peer.facts.iter().position(|other| driver(other) == driver(facts)).unwrap_or(0);
        let description = Description {
            uid: format!("{}/{}", peer.wire.name, facts.description.uid),
            is_host: false,
            driver_id: peer.number << 8 | first_alike as u32,
            memory_size: facts.description.memory_size,
        };
        Self { target, description, properties: OnceLock::new() }
    }

    #[inline]
    pub fn of(device: &dyn hal::Device) -> Option<&Self> {
        (device as &dyn Any).downcast_ref()
    }

    /// The first query fetches them all.
    fn far_property(&self, name: Info) -> Result<Option<Value>> {
        let properties = match self.properties.get() {
            Some(properties) => properties,
            None => self.target.call(Call::Properties).map(|all| self.properties.get_or_init(|| all))?,
        };
        let found = properties.iter().find(|(number, _)| *number == name.0);
        found.map_or(Ok(None), |(_, value)| value.clone().map_err(Error::from))
    }
}

impl hal::Device for RemoteDevice {
    fn description(&self) -> &Description {
        &self.description
    }

    fn property(&self, name: Info) -> Result<Option<Value>> {
        Ok(match name {
            Info::TYPE => self.target.is_cpu().then_some(Value::U32(ol_device_type_t::CPU.0)),
            Info::BACKEND => Some(Value::U32(self.target.facts().backend)),
            Info::PEER => Some(Value::Text(self.target.peer.wire.name.clone())),
            Info::PREFERRED_LOCATION_HOST => Some(Value::Bool(false)),
            Info::MAX_DIRECT_WRITE_SIZE => Some(Value::U64(0)),
            Info::PLATFORM | Info::UID | Info::DRIVER_ID | Info::GLOBAL_MEM_SIZE => None,
            Info::NATIVE_HANDLE | Info::NATIVE_PLATFORM_HANDLE => None,
            _ => return self.far_property(name),
        })
    }

    fn address_space(&self) -> u32 {
        self.target.peer.number
    }

    fn limit(&self, limit: Limit) -> Result<usize> {
        self.target.call(Call::Limit(limit))
    }

    fn set_limit(&self, limit: Limit, value: usize) -> Result<()> {
        self.target.call(Call::SetLimit(limit, value))
    }

    fn can_access(&self, address: Address, size: usize) -> Result<bool> {
        self.target.peer.wire.check_process().map(|()| self.target.peer.memory.holds(address..address + size))
    }

    fn reaches(&self, other: &dyn hal::Device) -> bool {
        let (own, Some(Self { target: other, .. })) = (&self.target, Self::of(other)) else { return false };
        if Arc::ptr_eq(&own.peer, &other.peer) {
            return own.facts().reaches.contains(&other.index);
        }
        [own, other].iter().all(|target| target.peer.wire.connection.rank().is_some())
    }

    fn allocate(&self, kind: MemoryKind, layout: Layout) -> Result<Address> {
        self.target.peer.wire.check()?;
        self.target.peer.memory.allocate(&self.target, kind, layout)
    }

    unsafe fn release(&self, kind: MemoryKind, address: Address, _layout: Layout) {
        if self.target.peer.wire.check_process().is_ok() {
            self.target.peer.memory.release(&self.target, kind, address);
        }
    }

    fn guards(&self) -> Option<&dyn hal::Guards> {
        self.target.is_cpu().then_some(&self.target)
    }

    fn fault(&self) -> Option<hal::Fault> {
        self.target.peer.wire.fault.get().cloned()
    }

    fn pin(&self, address: usize, size: usize, lock: bool) -> Result<Option<Address>> {
        self.target.peer.wire.check()?;
        Ok(self.target.peer.memory.register(address..address + size, lock)?.then_some(address))
    }

    fn unpin(&self, address: usize) -> Result<()> {
        self.target
            .peer
            .wire
            .check_process()
            .map(|()| self.target.peer.memory.drop_use(&self.target, address))
    }

    /// A CPU's server holds as many copies as a program that loads it itself.
    fn largest_image(&self) -> usize {
        self.description.memory_size / if self.target.is_cpu() { 3 } else { 1 }
    }

    /// It needs no round trip, so an image goes only to the peers that load it.
    fn check_image(&self, image: &[u8]) -> Result<()> {
        let DeviceFacts { backend, targets, .. } = self.target.facts();
        let judge = self.target.peer.common.judges.iter().find(|it| it.backend() == Backend(*backend));
        judge.ok_or(Error::Unsupported("that kind of device"))?.check_image(targets, image)
    }

    fn load(&self, image: &[u8], imports: &[(&[u8], usize)]) -> Result<Box<dyn hal::Program>> {
        Ok(Box::new(RemoteProgram::load(&self.target, &[image], imports)?))
    }

    fn link(&self, images: &[&[u8]]) -> Result<Box<dyn hal::Program>> {
        Ok(Box::new(RemoteProgram::load(&self.target, images, &[])?))
    }

    fn create_queue(&self) -> Result<Box<dyn hal::Queue>> {
        Ok(Box::new(RemoteQueue::new(&self.target)?))
    }

    unsafe fn execute(&self, command: Command<'_>) -> Result<()> {
        let target = &self.target;
        let Command::Launch(launch) = command else {
            // SAFETY: the same contract.
            return unsafe { target.execute(Step::of(target, command)?) };
        };
        let lane = target.lane()?;
        launch::with_order(target, launch, |order, payload| launch::send(*lane, order, payload))?;
        lane.finish()
    }
}

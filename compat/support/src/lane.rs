//! The way on which one directive's work goes to the device: in order, with one wait at the end.

use std::cell::{OnceCell, RefCell, RefMut};
use std::mem::ManuallyDrop;
use std::sync::Arc;

use offload::{Address, Event, MemoryKind, Place, Queue};
use offload_process::sync::Mutex;

use crate::kept_state::KeptState;
use crate::launch::State;
use crate::memory::Memory;
use crate::results::Results;
use crate::spares::{Allocation, Spares};
use crate::table::{Key, Stamp, Table};
use crate::{Item, Section};

/// A lane that holds more than this in buffers of its own, or in launch state, lets it go.
const MOST_HELD: usize = 8 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfers {
    /// Each copy is made at once, which is fastest where the caller's thread makes it anyway.
    Blocking,
    Queued,
}

/// The equipment that no lane has on loan.
pub(crate) type Lanes = Mutex<Vec<Box<Equipment>>>;

#[derive(Default)]
pub(crate) struct Equipment {
    queue: OnceCell<Queue>,
    /// The queue may have work.
    is_busy: bool,
    /// Other directives' events that the queue has yet to be told to wait for.
    awaited: Vec<Arc<Event>>,
    /// The sources of queued copies.
    held: Vec<Box<[u8]>>,
    held_bytes: usize,
    /// The event with which the data of `arriving` gets to the device. It is kept for the next loan.
    arrival: Option<Arc<Event>>,
    arriving: Vec<Key>,
    results: Results,
    state: KeptState,
    pub spares: Spares,
}

/// It borrows its equipment when it first has something to queue, so a directive that has nothing pays nothing.
pub struct Lane<'a> {
    pub(crate) memory: &'a Memory,
    /// `None` where transfers block.
    lanes: Option<&'a Lanes>,
    /// Only ever handed in, so that dropping a lane is a branch.
    loan: ManuallyDrop<RefCell<Option<Box<Equipment>>>>,
}

impl<'a> Lane<'a> {
    #[inline]
    pub(crate) fn new(memory: &'a Memory, lanes: Option<&'a Lanes>) -> Self {
        Self { memory, lanes, loan: ManuallyDrop::default() }
    }

    /// `None` where transfers block.
    #[inline]
    fn equipment(&self) -> Option<RefMut<'_, Equipment>> {
        #[inline(never)]
        fn borrow(lanes: &Lanes) -> Box<Equipment> {
            lanes.lock().pop().unwrap_or_default()
        }
        let lanes = self.lanes?;
        Some(RefMut::map(self.loan.borrow_mut(), |loan| &mut **loan.get_or_insert_with(|| borrow(lanes))))
    }

    /// Where transfers block, this is one branch, and `work` stays out of the caller's code.
    #[inline(always)]
    fn if_equipped<T>(&self, work: impl FnOnce(&mut Equipment) -> T) -> Option<T> {
        #[inline(never)]
        fn apart<T>(equipment: &mut Equipment, work: impl FnOnce(&mut Equipment) -> T) -> T {
            work(equipment)
        }
        self.lanes?;
        self.loan.borrow_mut().as_deref_mut().map(|equipment| apart(equipment, work))
    }

    #[inline]
    pub(crate) fn is_queued(&self) -> bool {
        self.lanes.is_some()
    }

    /// Whether work may overtake anything by going past the lane.
    #[inline]
    pub fn is_in_use(&self) -> bool {
        self.loan.borrow().is_some()
    }

    /// Gives `submit` the queue, or `None` where work is done at once.
    #[inline]
    pub fn submit(&self, submit: impl FnOnce(Option<&Queue>) -> offload::Result<()>) -> offload::Result<()> {
        match self.equipment() {
            Some(mut equipment) => submit(Some(equipment.queue(self.memory)?)),
            None => submit(None),
        }
    }

    /// # Safety
    /// The host's side is valid until the lane is finished.
    #[inline(always)]
    pub(crate) unsafe fn copy(&self, to: Place, from: Place, size: usize) -> offload::Result<()> {
        // SAFETY: as promised; the library checks the device's side.
        unsafe {
            if self.is_queued() {
                self.queue_copy(to, from, size)
            } else {
                offload::copy(None, to, from, size)
            }
        }
    }

    /// # Safety
    /// As for [`copy`](Self::copy).
    #[inline(never)]
    unsafe fn queue_copy(&self, to: Place, from: Place, size: usize) -> offload::Result<()> {
        // SAFETY: as promised.
        unsafe {
            if to.device.is_none()
                && self.if_equipped(|it| it.results.deliver(to.address, from.address, size)) == Some(true)
            {
                return Ok(());
            }
            self.submit(|queue| offload::copy(queue, to, from, size))
        }
    }

    /// Copies bytes that need not outlive the call to the device.
    pub fn send(&self, to: Address, bytes: &[u8]) -> offload::Result<()> {
        let source = match self.equipment() {
            Some(mut equipment) => equipment.hold(bytes)?,
            None => bytes.as_ptr(),
        };
        // SAFETY: either the copy is made at once, or its source is held until the lane is finished.
        unsafe {
            self.copy(Place::on(self.memory.device, to), Place::host(source.expose_provenance()), bytes.len())
        }
    }

    #[inline]
    pub(crate) fn allocate(&self, size: usize, alignment: usize) -> offload::Result<Address> {
        let spare = self.spares().and_then(|mut spares| spares.take(size, alignment));
        spare.map_or_else(
            || self.memory.allocate(MemoryKind::Device, size, alignment, || self.take_all_spares()),
            Ok,
        )
    }

    pub(crate) fn take_all_spares(&self) -> Vec<Allocation> {
        [self.if_equipped(|it| it.spares.take_all()).unwrap_or_default(), self.take_idle_spares()].concat()
    }

    /// Those of the equipment that is not on loan.
    fn take_idle_spares(&self) -> Vec<Allocation> {
        let take = |lanes: &Lanes| lanes.lock().iter_mut().flat_map(|it| it.spares.take_all()).collect();
        self.lanes.map(take).unwrap_or_default()
    }

    /// `None` where transfers block.
    #[inline]
    pub(crate) fn spares(&self) -> Option<RefMut<'_, Spares>> {
        self.equipment().map(|equipment| RefMut::map(equipment, |it| &mut it.spares))
    }

    /// No queued work may use the memory.
    #[inline]
    pub(crate) fn free(&self, address: Address, size: usize) -> offload::Result<()> {
        let keep = |it: &mut Equipment| {
            (!self.memory.is_guarded() && it.spares.keep((address, size))).then(|| it.spares.surplus())
        };
        match self.if_equipped(keep).flatten() {
            Some(surplus) => self.memory.free_all(&surplus.unwrap_or_default()),
            None => self.memory.free_all(&[(address, size)]),
        }
    }

    /// Gives the address of a launch's state, which is the kernel's until the lane is finished.
    pub fn provide(&self, state: &State) -> offload::Result<Address> {
        let mut equipment = self.equipment().expect("a GPU's transfers are queued");
        let Equipment { state: kept, spares, .. } = &mut *equipment;
        let (address, stale) =
            kept.prepare(self.memory, state, || [spares.take_all(), self.take_idle_spares()].concat())?;
        drop(equipment);
        if let Some(environment) = stale {
            self.send(address, &environment)?;
            self.if_equipped(|equipment| equipment.state.note_sent(environment));
        }
        Ok(address)
    }

    /// Queues the copies out that can be foreseen. Call it behind the kernel.
    #[inline]
    pub fn fetch_results(&self) -> offload::Result<()> {
        let fetch = |equipment: &mut Equipment| {
            if equipment.results.is_empty() {
                return Ok(());
            }
            equipment.queue(self.memory)?;
            equipment.queue.get().map_or(Ok(()), |queue| equipment.results.fetch(self.memory, queue))
        };
        self.if_equipped(fetch).unwrap_or(Ok(()))
    }

    /// Waits for all that is on the lane.
    #[inline(always)]
    pub fn finish(&self) -> offload::Result<()> {
        self.if_equipped(Equipment::finish).unwrap_or(Ok(()))
    }

    /// Whether [`finish`](Self::finish) would find the queue idle.
    pub fn is_idle(&self) -> offload::Result<bool> {
        let idle =
            |it: &mut Equipment| it.queue.get().filter(|_| it.is_busy).map_or(Ok(true), Queue::is_idle);
        self.if_equipped(idle).unwrap_or(Ok(true))
    }

    /// Holds later work back until the sections' data is on the device. It makes no call, as the table is locked.
    #[inline(always)]
    pub(crate) fn follow_arrivals<S: IntoIterator<Item = Section>>(
        &self,
        table: &Table,
        sections: impl Fn() -> S,
    ) {
        if table.has_arrivals() {
            std::hint::cold_path();
            sections()
                .into_iter()
                .flat_map(|section| table.arrivals_in(section))
                .for_each(|event| self.follow(event));
        }
    }

    /// Whether it has another directive's data yet to wait for.
    #[inline]
    pub(crate) fn is_following(&self) -> bool {
        self.if_equipped(|equipment| !equipment.awaited.is_empty()).unwrap_or(false)
    }

    fn follow(&self, event: &Arc<Event>) {
        if let Some(mut equipment) = self.equipment()
            && !equipment.awaited.iter().any(|known| Arc::ptr_eq(known, event))
        {
            equipment.awaited.push(event.clone());
        }
    }

    /// Notes what the region, which has just made some entries, is likely to copy out of them.
    #[inline]
    pub(crate) fn expect_results(&self, table: &Table, items: &[Item], stamp: Stamp) {
        if let Some(mut equipment) = self.equipment() {
            equipment.results.expect(table, items, stamp);
        }
    }

    /// Records the event with which what has been queued for these entries arrives.
    #[inline]
    pub(crate) fn mark_arrival(&self, keys: &[Key]) -> offload::Result<()> {
        let mark = |equipment: &mut Equipment| {
            if !keys.is_empty() {
                // A directive that still holds the last one must not wait for the new place.
                match equipment.arrival.as_mut().and_then(Arc::get_mut) {
                    Some(event) => event.record_again()?,
                    None => equipment.arrival = Some(Arc::new(equipment.queue(self.memory)?.record(false)?)),
                }
                equipment.arriving.extend(keys);
            }
            Ok(())
        };
        self.if_equipped(mark).unwrap_or(Ok(()))
    }

    #[inline]
    pub(crate) fn announce_arrival(&self, table: &mut Table) {
        self.if_equipped(|Equipment { arrival, arriving, .. }| {
            arrival.iter().for_each(|event| arriving.iter().for_each(|&key| table.begin_arrival(key, event)));
        });
    }

    /// Takes the finished lane's event out of the table, and drops the results that another directive may have outdated.
    #[inline(always)]
    pub(crate) fn leave(&self, table: &mut Table) {
        self.if_equipped(|Equipment { arrival, arriving, results, .. }| {
            arrival.iter().for_each(|event| arriving.iter().for_each(|&key| table.end_arrival(key, event)));
            results.keep_current(table);
        });
    }
}

impl Drop for Lane<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(lanes) = self.lanes
            && let Some(equipment) = self.loan.get_mut().take()
        {
            equipment.hand_in(self.memory, lanes);
        }
    }
}

impl Equipment {
    #[inline]
    fn queue(&mut self, memory: &Memory) -> offload::Result<&Queue> {
        self.is_busy = true;
        let queue = match self.queue.get() {
            Some(queue) => queue,
            None => {
                Queue::new(&memory.context, memory.device).map(|queue| self.queue.get_or_init(|| queue))?
            }
        };
        while let Some(event) = self.awaited.pop() {
            queue.wait_for(&event)?;
        }
        Ok(queue)
    }

    fn hold(&mut self, bytes: &[u8]) -> offload::Result<*const u8> {
        if self.held_bytes > MOST_HELD {
            self.finish()?;
        }
        self.held_bytes += bytes.len();
        Ok(self.held.push_mut(bytes.into()).as_ptr())
    }

    #[inline]
    fn finish(&mut self) -> offload::Result<()> {
        while let Some(event) = self.awaited.pop() {
            event.synchronize()?;
        }
        if self.is_busy {
            self.queue.get().map_or(Ok(()), Queue::synchronize)?;
            self.held.clear();
            (self.is_busy, self.held_bytes) = (false, 0);
        }
        Ok(())
    }

    #[inline(never)]
    fn hand_in(mut self: Box<Self>, memory: &Memory, lanes: &Lanes) {
        self.awaited.clear();
        if self.finish().is_err() {
            // The device may still be reading the buffers.
            return std::mem::forget(self);
        }
        if self.state.size > MOST_HELD {
            // A failure could only leak it.
            let _ = self.state.release(memory);
        }
        self.arriving.clear();
        self.results.clear();
        lanes.lock().push(self);
    }
}

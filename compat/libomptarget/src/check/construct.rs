//! Follows one construct, and keeps the ledger up to date with what it does.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use offload::Address;
use offload_support::{Action, Attach, Flags, Item, Lane, Observer, Operation, Section};

use super::launch::Launch;
use super::ledger::{About, Books, Ledger, Origin, Place};
use super::poison::{self, Arrival};
use super::{drift, findings, host};
use crate::abi::{Maps, Variable};
use crate::clauses::Clauses;
use crate::construct::Construct;
use crate::device::Started;

pub struct Check {
    construct: Construct,
    ledger: &'static Ledger,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    place: Place,
    made: BTreeSet<Address>,
    attaches: Vec<Attach>,
    /// The items that may be copied out. A copy can hold several, or part of one.
    outputs: Vec<Section>,
    /// Each strided section's hull, and its runs. Its copy is reported as if they had no gaps.
    strided: Vec<(Section, Vec<Section>)>,
    /// The copies out, which are only queued when they are reported.
    arrivals: Vec<Arrival>,
    /// The launch, until its kernel is known to have ended, and the blocks in which its results could get lost.
    running: Option<(Arc<Launch>, Vec<Address>)>,
}

impl Check {
    pub fn of(construct: &Construct) -> Option<Self> {
        let ledger = construct.device.ledger.as_deref().filter(|ledger| !ledger.is_inherited())?;
        drift::list_globals(construct.device, &mut ledger.lock());
        Some(Self { construct: *construct, ledger, state: RefCell::default() })
    }

    /// Call it before anything is mapped.
    ///
    /// # Safety
    /// The arrays are a compiler's, for this construct.
    pub unsafe fn locate(&self, maps: &Maps, key: Option<usize>) {
        let kernel = key.and_then(|key| self.construct.device.programs.kernel_name(key));
        // SAFETY: as promised.
        self.state.borrow_mut().place =
            unsafe { maps.place(self.construct.source, kernel.as_deref()) }.map(Into::into);
    }

    /// Call it before anything is copied out.
    pub fn read(&self, clauses: &Clauses) {
        let mut state = self.state.borrow_mut();
        state.attaches = clauses.attaches.to_vec();
        state.outputs =
            clauses.items.iter().filter(|it| it.flags.contains(Flags::FROM)).map(|it| it.section).collect();
        for strided in &clauses.strided {
            let (hull, size) = (strided.hull.section, strided.rectangle.width());
            let runs = strided.rectangle.runs().map(|(offset, _)| Section {
                start: hull.start + offset,
                size,
                ..hull
            });
            state.outputs.push(hull);
            state.strided.push((Section { size: strided.rectangle.bytes(), ..hull }, runs.collect()));
        }
    }

    /// Call it between a region's copies in and its kernel.
    ///
    /// # Safety
    /// The arrays are a compiler's, for this construct.
    pub unsafe fn launch(
        &self,
        key: usize,
        maps: &Maps,
        clauses: &Clauses,
        lane: &Lane<'_>,
    ) -> offload::Result<()> {
        findings::record_launch();
        self.read(clauses);
        lane.finish()?;
        let (device, state) = (self.construct.device, &mut *self.state.borrow_mut());
        let kernel = device.programs.kernel_name(key).unwrap_or_default();
        let mut books = self.ledger.lock();
        attach(device, &mut books, state.attaches.drain(..));

        let mapped = clauses.items.iter().filter(|item| item.is_mapped());
        let named: Vec<_> =
            mapped.filter_map(|item| Some((item, books.at(item.translate(item.section.start))?.0))).collect();
        let blocks = reached_from(named.iter().map(|&(_, block)| block).collect(), &mut books);
        // SAFETY: as promised.
        let raw = (0..maps.count).map(|index| unsafe { maps.item(index) });
        let is_unmapped = |item: &&Item| item.section.size == 0 && !item.is_mapped();
        let pointers = clauses.items.iter().filter(is_unmapped).map(|item| (item.section.label, item.base));
        let values = pointers.chain(raw.filter(|raw| raw.is_literal()).map(|raw| (raw.label, raw.base)));
        let launch = Arc::new(Launch {
            kernel,
            place: state.place.clone(),
            device: device.number,
            privates: state.made.difference(&blocks).copied().collect(),
            values: values.filter_map(|(label, value)| Some((Variable(label).name()?, value))).collect(),
            origins: (named.iter().filter(|(item, _)| item.base < item.section.start))
                .map(|&(item, block)| (item.translate(item.base), block))
                .collect(),
            blocks,
        });

        drift::warn_of_stale_data(&mut books, &launch, &named, &state.made);
        // What the region has made is either copied out at its end, or is scratch space if nothing was copied in.
        let is_output =
            |block| named.iter().any(|&(item, its)| its == block && item.flags.contains(Flags::FROM));
        let may_lose = |&block: &Address| {
            !state.made.contains(&block) || (books.live[&block].has_host_data && !is_output(block))
        };
        let watched: Vec<_> = launch.blocks.iter().copied().filter(may_lose).collect();
        drift::before_kernel(device, &mut books, &watched);
        books.running.push(launch.clone());
        state.running = Some((launch, watched));
        Ok(())
    }

    /// A kernel that has faulted stays in the books, to be blamed.
    fn end_kernel(&self, state: &mut State, books: &mut Books) {
        let device = self.construct.device;
        if let Some((launch, watched)) = state.running.take()
            && matches!(device.handle.fault(), Ok(None))
        {
            drift::after_kernel(device, books, &launch, &watched);
            books.running.retain(|other| !Arc::ptr_eq(other, &launch));
            books.latest = Some(launch);
        }
    }
}

impl Observer for Check {
    fn before(&self, &Operation { action, host, device }: &Operation) {
        let (state, books) = (&mut *self.state.borrow_mut(), &mut *self.ledger.lock());
        self.end_kernel(state, books);
        if action == Action::Free {
            if let Some(block) = books.remove(device, state.place.clone()) {
                drift::warn_of_dropped_results(&block, &state.place);
            }
            return;
        }
        let Some((_, block)) = books.at(device) else { return };
        let is_it = |(hull, _): &&(Section, _)| (hull.start, hull.size) == (host.start, host.size);
        let runs = state.strided.iter().find(is_it).map_or(std::slice::from_ref(&host), |(_, runs)| runs);
        for &run in runs {
            match action {
                Action::ToDevice => drift::note_copy_in(block, run),
                _ => state.arrivals.push(Arrival::of(block, run, device + (run.start - host.start))),
            }
        }
    }

    fn after(&self, &Operation { action, host, device }: &Operation) {
        if action == Action::Allocate && device != 0 {
            let mut state = self.state.borrow_mut();
            let (name, place) = (Variable(host.label).name(), state.place.clone());
            let original = host::read(host.start, host.size).map(|bytes| (host.start, bytes));
            self.ledger
                .lock()
                .add(device, About { origin: Origin::Mapped, name, size: host.size, place })
                .original = original;
            state.made.insert(device);
        }
    }
}

impl Drop for Check {
    fn drop(&mut self) {
        let (mut state, device) = (self.state.take(), self.construct.device);
        let mut books = self.ledger.lock();
        self.end_kernel(&mut state, &mut books);
        attach(device, &mut books, state.attaches.drain(..));
        for arrival in &state.arrivals {
            books.at(arrival.device).and_then(|(_, block)| drift::refresh(block, arrival.host));
        }
        let latest = books.latest.clone();
        drop(books);
        state.outputs.retain(|output| output.size > 0);
        state.outputs.sort_by_key(|output| output.start);
        for arrival in &state.arrivals {
            poison::inspect(arrival, &state.outputs, state.place.as_deref(), latest.as_deref());
        }
    }
}

fn attach(device: &Started, books: &mut Books, attaches: impl Iterator<Item = Attach>) {
    let on_device = |host| device.environment.mapping_at(host).map(|mapping| mapping.translate(host));
    for Attach { pointer, pointee, .. } in attaches {
        if let Some(pointee) = on_device(pointee)
            && let Some((_, holder)) = on_device(pointer.start).and_then(|address| books.at(address))
        {
            holder.pointees.insert(pointer.start, pointee);
        }
    }
}

/// The blocks, and all that their attached pointers lead to.
fn reached_from(mut pending: Vec<Address>, books: &mut Books) -> BTreeSet<Address> {
    let mut reached = BTreeSet::new();
    while let Some(address) = pending.pop() {
        if let Some((start, block)) = books.at(address)
            && reached.insert(start)
        {
            pending.extend(block.pointees.values());
        }
    }
    reached
}

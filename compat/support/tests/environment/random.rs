//! Takes random steps in an environment and in the model, and compares all that can be seen after each.

use offload::{Address, MemoryKind};
use offload_support::{
    Attach, Axis, Direction, Error, Flags, Item, Origin, Pinning, Rectangle, Result, Section, Transfers,
    Watch,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::model::{Fault, Model, Outcome};
use crate::rig::{DEVICE, POISON, Rig, pattern, read_device, write_device};
use crate::steps::{ARENA, Clause, Link, POOLS, Step, step};

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(2024),
        failure_persistence: None,
        max_shrink_iters: 20_000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_table_behaves_as_the_model_does(steps in vec(step(), 1..60), is_queued: bool) {
        Pair::new(if is_queued { Transfers::Queued } else { Transfers::Blocking }).take_all(&steps);
    }

    /// Then simple directives take a way of their own, or start on it and turn back.
    #[test]
    fn so_it_does_when_nobody_watches(mut steps in vec(step(), 1..60), keeps_spares: bool, kept_flags: u16) {
        for step in &mut steps {
            if let Step::Enter(clauses, _) | Step::Exit(clauses) = step {
                let kept = Flags::from_bits_truncate(kept_flags) & (Flags::ALWAYS | Flags::PRESENT);
                clauses.iter_mut().for_each(|it| it.flags &= kept | Flags::TO | Flags::FROM | Flags::PARTIAL);
            }
        }
        Pair { is_watched: false, keeps_spares, ..Pair::new(Transfers::Blocking) }.take_all(&steps);
    }
}

struct Pair {
    rig: Rig,
    model: Model,
    pools: Address,
    is_watched: bool,
    keeps_spares: bool,
}

impl Pair {
    fn new(transfers: Transfers) -> Self {
        let rig = Rig::with(ARENA, Pinning::Off, transfers);
        let pools =
            rig.environment.context().allocate(*DEVICE, MemoryKind::Device, POOLS * ARENA, 1).unwrap();
        write_device(pools, &[POISON; POOLS * ARENA]);
        Self {
            model: Model { origin: rig.origin, host: rig.host().to_vec(), entries: Vec::new() },
            rig,
            pools,
            is_watched: true,
            keeps_spares: false,
        }
    }

    fn take_all(&mut self, steps: &[Step]) {
        for step in steps {
            match self.take(step) {
                (Ok(()), Ok(())) => {}
                (Err(error), Err(faults)) if faults.contains(&self.fault(&error)) => {}
                (actual, expected) => panic!("{step:?} gave {actual:?}, expected {expected:?}"),
            }
            self.compare();
        }
    }

    fn take(&mut self, step: &Step) -> (Result<()>, Outcome) {
        let Self { rig, model, pools, .. } = self;
        match *step {
            Step::Enter(ref clauses, ref links) => self.enter(clauses, links),
            Step::Exit(ref clauses) if !self.is_watched => {
                (rig.exit_unwatched(&mut items(rig, clauses), self.keeps_spares), model.exit(clauses))
            }
            Step::Exit(ref clauses) => (rig.exit(&mut items(rig, clauses)), model.exit(clauses)),
            Step::Update(ref clauses, direction) => {
                (rig.update(&mut items(rig, clauses), direction), model.update(clauses, direction))
            }
            Step::UpdateRectangle { ref hull, element, ref axes, direction } => (
                update_rectangle(rig, hull, element, axes, direction),
                model.update_rectangle(hull, element, axes, direction),
            ),
            Step::Associate { ref bytes, pool } => {
                let (host, address) = (rig.section(bytes.clone()), *pools + pool * ARENA + bytes.start);
                (
                    rig.environment.associate(host, address, Origin::Associated),
                    model.associate(bytes, address),
                )
            }
            Step::Disassociate(start) => {
                let gone = rig.environment.disassociate(rig.origin + start, Origin::Associated);
                (
                    gone.map(|gone| write_device(gone.device, &vec![POISON; gone.host.size])),
                    model.disassociate(start),
                )
            }
            Step::ScribbleOnHost(seed) => {
                model.host = pattern(seed, ARENA);
                rig.write_host(0, &model.host);
                (Ok(()), Ok(()))
            }
            Step::ScribbleOnDevice(seed) => {
                self.scribble_on_device(&pattern(seed, ARENA));
                (Ok(()), Ok(()))
            }
        }
    }

    fn enter(&mut self, clauses: &[Clause], links: &[Link]) -> (Result<()>, Outcome) {
        let Self { rig, model, .. } = self;
        let attach = |link: &Link| {
            let (pointer, pointee) = (rig.section(link.pointer.clone()), rig.origin + link.pointee);
            Attach { pointer, value: pointee - link.lead, pointee, when: link.when }
        };
        let mut items = items(rig, clauses);
        let attaches: Vec<_> = links.iter().map(attach).collect();
        let actual = if self.is_watched {
            rig.enter(&mut items, &attaches)
        } else {
            rig.enter_unwatched(&mut items, &attaches)
        };
        let old: Vec<_> = model.entries.iter().map(|entry| entry.address).collect();
        let expected = model.enter(clauses, links, |start| rig.device_address(start));
        // With no observer to poison new memory, what was not copied holds anything.
        for entry in model.entries.iter().filter(|entry| !self.is_watched && !old.contains(&entry.address)) {
            let actual = read_device(entry.address, entry.bytes.len());
            let poisoned = actual
                .iter()
                .zip(&entry.contents)
                .map(|(&actual, &expected)| if expected == POISON { POISON } else { actual });
            write_device(entry.address, &poisoned.collect::<Vec<_>>());
        }
        if let (Ok(()), Ok(found)) = (&actual, &expected) {
            for (item, index) in items.iter().zip(found) {
                let host = item.section.start;
                let device = index.map_or(host, |index| model.entries[index].translate(host - rig.origin));
                assert_eq!((item.is_mapped(), item.translate(host)), (index.is_some(), device), "{item:?}");
            }
        }
        (actual, expected.map(drop))
    }

    /// A kernel may write anything but an attached pointer.
    fn scribble_on_device(&mut self, arena: &[u8]) {
        for entry in &mut self.model.entries {
            for (index, offset) in entry.bytes.clone().enumerate() {
                if !entry.is_in_a_pointer(offset) {
                    entry.contents[index] = arena[offset];
                }
            }
            write_device(entry.address, &entry.contents);
        }
    }

    fn fault(&self, error: &Error) -> Fault {
        let offsets = |section: &Section| section.start - self.rig.origin..section.end() - self.rig.origin;
        match error {
            Error::Absent(item) => Fault::Absent(offsets(item)),
            Error::Extends { item, .. } => Fault::Extends(offsets(item)),
            Error::Taken { .. } => Fault::Taken,
            Error::NotAssociated(_) => Fault::NotAssociated,
            Error::Held(_) => Fault::Held,
            Error::Device { .. } | Error::Queue(_) => panic!("{error}"),
        }
    }

    fn compare(&self) {
        let Self { rig, model, .. } = self;
        let mappings = rig.environment.mappings();
        let actual =
            mappings.iter().map(|it| (it.host, it.device, it.counts, it.origin == Origin::Associated));
        let expected = model
            .entries
            .iter()
            .map(|it| (rig.section(it.bytes.clone()), it.address, it.counts, it.is_associated));
        assert_eq!(actual.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
        assert_eq!(rig.host(), model.host, "on the host");
        for entry in &model.entries {
            assert_eq!(read_device(entry.address, entry.bytes.len()), entry.contents, "at {:?}", entry.bytes);
        }
    }
}

fn items(rig: &Rig, clauses: &[Clause]) -> Vec<Item> {
    clauses.iter().map(|clause| rig.item(clause.bytes.clone(), clause.flags)).collect()
}

fn update_rectangle(
    rig: &Rig,
    hull: &Clause,
    element: usize,
    axes: &[(usize, usize)],
    direction: Direction,
) -> Result<()> {
    let axes = axes.iter().map(|&(count, stride)| Axis { count, to: stride, from: stride });
    let (hull, rectangle) =
        (rig.item(hull.bytes.clone(), hull.flags), Rectangle::new(element, axes).unwrap());
    // SAFETY: the hull covers the rectangle, and lies in the arena.
    unsafe { rig.environment.update_rectangle(hull, &rectangle, direction, Watch::default()) }
}

//! What a random test may do, in offsets into a small arena, so that sections often collide.

use std::ops::Range;

use offload_support::{AttachWhen, Direction, Flags};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::rig::WORD;

pub const ARENA: usize = 128;

#[derive(Clone, Debug)]
pub struct Clause {
    pub bytes: Range<usize>,
    pub flags: Flags,
}

#[derive(Clone, Debug)]
pub struct Link {
    /// A pointer, or a descriptor that starts with one.
    pub pointer: Range<usize>,
    pub pointee: usize,
    /// How far before its first mapped byte the pointer points.
    pub lead: usize,
    pub when: AttachWhen,
}

#[derive(Clone, Debug)]
pub enum Step {
    Enter(Vec<Clause>, Vec<Link>),
    Exit(Vec<Clause>),
    Update(Vec<Clause>, Direction),
    /// The axes are counts and strides, innermost first.
    UpdateRectangle {
        hull: Clause,
        element: usize,
        axes: Vec<(usize, usize)>,
        direction: Direction,
    },
    /// Each pool is a device buffer as large as the arena.
    Associate {
        bytes: Range<usize>,
        pool: usize,
    },
    Disassociate(usize),
    ScribbleOnHost(u8),
    ScribbleOnDevice(u8),
}

pub const POOLS: usize = 2;

pub fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        6 => (clauses(), vec(link(), 0..4)).prop_map(|(clauses, links)| Step::Enter(clauses, links)),
        6 => clauses().prop_map(Step::Exit),
        3 => (clauses(), direction()).prop_map(|(clauses, direction)| Step::Update(clauses, direction)),
        2 => rectangle(),
        1 => (bytes(), 0..POOLS).prop_map(|(bytes, pool)| Step::Associate { bytes, pool }),
        2 => bytes().prop_map(|bytes| Step::Disassociate(bytes.start)),
        2 => any::<u8>().prop_map(Step::ScribbleOnHost),
        2 => any::<u8>().prop_map(Step::ScribbleOnDevice),
    ]
}

/// Whole objects, parts of one, and runs that heed no boundary.
fn bytes() -> impl Strategy<Value = Range<usize>> {
    const OBJECT: usize = 32;
    (0..ARENA, 1..=OBJECT, 0..5).prop_map(|(start, size, shape)| {
        let object = start / OBJECT * OBJECT;
        match shape {
            0 | 1 => object..object + OBJECT,
            2 | 3 => start..(start + size).min(object + OBJECT),
            _ => start..(start + size).min(ARENA),
        }
    })
}

fn flags() -> impl Strategy<Value = Flags> {
    // Flags that mostly end in an error, or in nothing, come less often.
    let (common, rare) = (Flags::TO | Flags::FROM | Flags::PARTIAL, Flags::PRESENT | Flags::STRUCTURED);
    any::<[u16; 3]>().prop_map(move |bits| {
        let [first, second, third] = bits.map(Flags::from_bits_truncate);
        first & (second | common) & (third | !rare)
    })
}

fn clauses() -> impl Strategy<Value = Vec<Clause>> {
    let clause = (bytes(), flags(), prop::bool::weighted(0.15)).prop_map(|(bytes, flags, is_pointer)| {
        let flags = flags - Flags::IN_PLACE;
        if is_pointer {
            Clause { bytes: bytes.start..bytes.start, flags }
        } else {
            Clause { bytes, flags: flags - Flags::UNCOUNTED }
        }
    });
    (vec(clause, 1..5), prop::bool::weighted(0.1)).prop_map(|(mut clauses, shares_memory)| {
        clauses.iter_mut().for_each(|clause| clause.flags.set(Flags::IN_PLACE, shares_memory));
        // OpenMP orders these first, and so do compilers.
        clauses.sort_by_key(|clause| !clause.flags.contains(Flags::PRESENT));
        clauses
    })
}

fn link() -> impl Strategy<Value = Link> {
    let when = select(&[AttachWhen::Fresh, AttachWhen::Stale, AttachWhen::Always][..]);
    (0..ARENA / WORD - 1, 1..=2_usize, bytes(), 0..2_usize, when).prop_map(|(slot, words, to, lead, when)| {
        Link { pointer: slot * WORD..(slot + words) * WORD, pointee: to.start, lead, when }
    })
}

fn direction() -> impl Strategy<Value = Direction> {
    select(&[Direction::ToDevice, Direction::ToHost][..])
}

fn rectangle() -> impl Strategy<Value = Step> {
    let counts_and_gaps = vec((1..3_usize, 0..3_usize), 1..5);
    (0..ARENA, 1..4_usize, counts_and_gaps, flags(), direction()).prop_map(
        |(start, element, counts_and_gaps, flags, direction)| {
            let (mut axes, mut extent) = (Vec::new(), element);
            for (count, gap) in counts_and_gaps {
                axes.push((count, extent + gap));
                extent += (count - 1) * (extent + gap);
            }
            let start = start.min(ARENA - extent);
            let flags = flags & (Flags::PRESENT | Flags::PARTIAL);
            Step::UpdateRectangle {
                hull: Clause { bytes: start..start + extent, flags },
                element,
                axes,
                direction,
            }
        },
    )
}

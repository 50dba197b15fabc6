//! Finds device memory that nobody has written, in what has been copied to the host.

use std::ops::Range;

use offload::Address;
use offload_support::{Label, Section};

use super::launch::Launch;
use super::ledger::{About, Block};
use super::{findings, layout};
use crate::abi::Variable;

/// A quiet NaN as a `float`, and twice over as a `double`, so arithmetic hands it on. As a pointer it faults.
pub const POISON: u32 = 0x7ff9_a5c3;
const WORD: usize = size_of_val(&POISON);
/// What counting from the poison leads to. It holds no limit of an integer type, and no half of a usual `double`.
const NEAR: Range<u32> = 0x7ff8_0001..0x7fff_0000;
/// Among more words than this, a few lone ones could equal the poison by chance.
const FEW_WORDS: usize = 1 << 12;
const STRICTEST_ALIGNMENT: usize = 64;

/// Some bytes on their way to the host, and what was known of their block when they left.
pub struct Arrival {
    pub host: Section,
    pub device: Address,
    about: About,
    has_host_data: bool,
    has_host_poison: bool,
}

impl Arrival {
    /// The block's results now count as read.
    pub fn of(block: &mut Block, host: Section, device: Address) -> Self {
        block.unread_since = None;
        let Block { has_host_data, has_host_poison, .. } = *block;
        Self { host, device, about: block.about.clone(), has_host_data, has_host_poison }
    }

    /// Each whole word of a part of it, by host address.
    fn words(&self, part: Range<usize>) -> impl Iterator<Item = (usize, u32)> + Clone {
        let on_device = self.device + (part.start - self.host.start);
        let start = part.start + (on_device.next_multiple_of(WORD) - on_device);
        // SAFETY: the program has just had them copied there.
        let read = |address| unsafe { std::ptr::with_exposed_provenance::<u32>(address).read_unaligned() };
        (0..part.end.saturating_sub(start) / WORD)
            .map(move |index| (start + index * WORD, read(start + index * WORD)))
    }
}

pub fn is_in(bytes: &[u8]) -> bool {
    let poison = POISON.to_ne_bytes();
    let has_start = |piece: &[u8]| piece.contains(&poison[2]);
    // Most pieces lack even one of its bytes, which is quick to see. No word is cut that is aligned as the section is.
    bytes.chunks(64).any(|piece| has_start(piece) && piece.windows(WORD).any(|word| word == poison))
}

/// Looks at each of the `items` in an arrival that is complete. They are in order. With none, it is all one of no known type.
pub fn inspect(arrival: &Arrival, items: &[Section], place: Option<&str>, latest: Option<&Launch>) {
    let is_suspect = |(_, word)| word == POISON || (!arrival.has_host_data && NEAR.contains(&word));
    if arrival.has_host_poison || !arrival.words(arrival.host.start..arrival.host.end()).any(is_suspect) {
        return;
    }
    let whole = [Section { label: Label::default(), ..arrival.host }];
    let earlier = if items.is_empty() {
        &whole
    } else {
        &items[..items.partition_point(|it| it.start < arrival.host.end())]
    };
    let first = earlier.iter().rposition(|it| it.end() <= arrival.host.start).map_or(0, |last| last + 1);
    for item in &earlier[first..] {
        let part = item.start.max(arrival.host.start)..item.end().min(arrival.host.end());
        let about = About {
            name: Variable(item.label).name().or(arrival.about.name.clone()),
            ..arrival.about.clone()
        };
        let details = |finding: String| {
            let cause = match arrival.has_host_data {
                true => "a kernel has used other memory that was never written, or only a part was copied in",
                false => "nothing was copied in, so a kernel must write it before it reads it",
            };
            let latest = latest.map(|launch| format!("the last to run was {launch}"));
            [finding, format!("it {}; {cause}", about.birth())].into_iter().chain(latest).collect()
        };
        let (runs, words) = (unwritten(arrival, item, part.clone()), arrival.words(part.clone()));
        let is_near = |&(_, word): &(usize, u32)| word != POISON && NEAR.contains(&word);
        if let Some(first) = runs.first() {
            findings::error(
                place,
                format!("uninitialised device data is copied back to the host from {about}"),
                || {
                    let (bytes, first) =
                        (runs.iter().map(Range::len).sum::<usize>(), first.start - item.start);
                    details(format!(
                        "{bytes} of its {} bytes are uninitialised, the first at byte {first}",
                        item.size
                    ))
                },
            );
        } else if !arrival.has_host_data && words.filter(is_near).count() * WORD * 2 > part.len() {
            findings::warning(
                place,
                format!("a kernel seems to have added to {about} while it was uninitialised"),
                || details("most of its values are close to the pattern that fills new memory".into()),
            );
        }
    }
}

/// The runs of poison in a part of an item that are neither padding nor chance.
fn unwritten(arrival: &Arrival, item: &Section, part: Range<usize>) -> Vec<Range<usize>> {
    let poisoned =
        arrival.words(part.clone()).filter(|&(_, word)| word == POISON).map(|(address, _)| address);
    if poisoned.clone().next().is_none() {
        return Vec::new();
    }
    let mask = layout::data_bytes(item.label).filter(|mask| item.size.is_multiple_of(mask.len()));
    let is_data = |address: usize| mask.as_ref().is_none_or(|mask| mask[(address - item.start) % mask.len()]);
    let mut runs: Vec<Range<usize>> = Vec::new();
    for address in poisoned.filter(|&address| (address..address + WORD).all(is_data)) {
        match runs.last_mut() {
            Some(run) if run.end == address => run.end += WORD,
            _ => runs.push(address..address + WORD),
        }
    }
    runs.retain(|run| mask.is_some() || !may_be_padding(run, item));
    let is_telling = |run: &Range<usize>| run.len() > WORD || run.start == part.start || run.end == part.end;
    let by_chance = if part.len() / WORD <= FEW_WORDS { 0 } else { 3 + (part.len() >> 30) };
    if runs.len() > by_chance || runs.iter().any(is_telling) { runs } else { Vec::new() }
}

/// Padding follows data, and is shorter than the alignment that it is there to reach.
fn may_be_padding(run: &Range<usize>, item: &Section) -> bool {
    let alignment = 1 << (item.start | item.size | run.end | STRICTEST_ALIGNMENT).trailing_zeros();
    run.start > item.start && run.len() < alignment
}

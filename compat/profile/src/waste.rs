//! Judges copies and frees against what [`memory`](crate::memory) knows. The hashing is done with no lock held.

use offload_ledger::Waste;

use crate::book::RowId;
use crate::fingerprint::{self, Fingerprint};
use crate::memory::{Content, Spot};
use crate::profiler::{Profiler, with};

/// A contiguous copy between the host and a device.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub spot: Spot,
    /// The program's own address for the data, which the copy may reach by way of a buffer.
    pub host: usize,
    pub size: usize,
    pub row: RowId,
}

/// A copy out that has begun.
pub struct Fetch {
    transfer: Transfer,
    /// What stands for it among the contents.
    placeholder: Content,
    /// What the host is known to have already.
    before: Option<Content>,
}

impl Transfer {
    fn content(&self, fingerprint: Option<Fingerprint>, is_fetched: bool, stamp: u64) -> Content {
        let &Self { host, size, row, .. } = self;
        Content { size, host, fingerprint, row, is_fetched, is_read: is_fetched, stamp }
    }

    /// `is_settled` says that no queued work can be changing the device's side.
    pub fn send(self, fingerprint: Option<Fingerprint>, is_settled: bool) -> Option<()> {
        let Self { spot, host, size, row } = self;
        let is_same = |content: &Content| fingerprint.is_some() && content.fingerprint == fingerprint;
        let (present, departed) = with(|Profiler { memory, .. }| {
            let present = memory.content(spot, host, size).filter(is_same);
            let departed = memory.departed.0.remove(&(spot.device, host, size)).filter(is_same);
            Some((present.map(|content| (content, memory.may_be_touched(spot, content.stamp))), departed))
        })?;
        let present =
            present.filter(|(content, is_in_doubt)| !is_in_doubt || is_intact(spot, content, is_settled));
        let waste = match (present, departed) {
            (Some((it, _)), _) => {
                Some((if it.is_fetched { Waste::Returned } else { Waste::SentAgain }, it.row))
            }
            (_, Some(it)) => {
                Some((if it.is_fetched { Waste::ReturnedAfterFree } else { Waste::SentAfterFree }, it.row))
            }
            (None, None) => None,
        };
        with(|Profiler { memory, book, .. }| {
            if let Some((waste, other)) = waste {
                book.blame(waste, row, other, size);
                // This copy takes the blame, so the one before does not.
                memory.read(spot, size);
            }
            memory.overwrite(book, spot, size, row);
            memory.remember(spot, self.content(fingerprint, false, memory.stamp()));
            Some(())
        })
    }

    /// `still_has` says whether the host's side has a fingerprint.
    pub fn fetch(self, still_has: impl FnOnce(Fingerprint) -> bool) -> Option<Fetch> {
        let Self { spot, host, size, row } = self;
        let (before, placeholder) = with(|Profiler { memory, book, .. }| {
            let (before, placeholder) =
                (memory.content(spot, host, size), self.content(None, true, memory.stamp()));
            memory.read(spot, size);
            memory.overwrite(book, spot, size, row);
            memory.remember(spot, placeholder);
            Some((before, placeholder))
        })?;
        Some(Fetch {
            transfer: self,
            placeholder,
            before: before.filter(|it| it.fingerprint.is_some_and(still_has)),
        })
    }
}

impl Fetch {
    pub fn end(&self, Profiler { memory, book, .. }: &mut Profiler, fingerprint: Fingerprint) {
        let mut content = Content { fingerprint: Some(fingerprint), ..self.placeholder };
        if let Some(before) = self.before.filter(|before| before.fingerprint == content.fingerprint) {
            let waste = if before.is_fetched { Waste::FetchedAgain } else { Waste::CameBack };
            book.blame(waste, content.row, before.row, content.size);
            // It brought nothing new, so the data is still the earlier copy's.
            (content.row, content.is_fetched) = (before.row, before.is_fetched);
        }
        if let Some(known) =
            memory.content_mut(self.transfer.spot).filter(|known| **known == self.placeholder)
        {
            *known = content;
        }
    }
}

/// Call it while the block can still be read. `row` is that of the free.
pub fn free(spot: Spot, row: RowId, is_settled: bool) -> Option<()> {
    for (spot, content, is_in_doubt) in with(|it| Some(it.memory.free(&mut it.book, spot, row)))? {
        if content.fingerprint.is_some() && (!is_in_doubt || is_intact(spot, &content, is_settled)) {
            with(|it| {
                it.memory.departed.insert((spot.device, content.host, content.size), content);
                Some(())
            });
        }
    }
    Some(())
}

/// Whether kernels have left some content alone. Sending the same bytes over what they have changed is no waste.
///
/// Only reading the device can tell. That is done the 1st, 2nd, 4th, 8th... time for each row, and the answer stands in
/// between.
fn is_intact(spot: Spot, content: &Content, is_settled: bool) -> bool {
    let standing = with(|Profiler { memory, .. }| {
        let (doubts, verdict) = memory.verdicts.entry(content.row).or_default();
        *doubts += u64::from(is_settled);
        (!is_settled || !doubts.is_power_of_two()).then_some(*verdict)
    });
    standing.unwrap_or_else(|| {
        let verdict = fingerprint::of_device(spot, content.size) == content.fingerprint;
        with(|it| it.memory.verdicts.get_mut(&content.row).map(|known| known.1 = verdict));
        verdict
    })
}

//! Listens to a connection on behalf of any number of backlogs, on one thread.

use std::collections::BTreeMap;
use std::sync::Arc;

use offload_process::workers::{self, Job, Wake};

use super::wire::Wire;
use crate::protocol::LaneId;

/// The backlogs that wait for a peer.
#[derive(Default)]
pub struct Parked {
    /// By the count of a lane's replies that they wait for.
    for_replies: BTreeMap<(LaneId, u64), Vec<Wake>>,
    /// These wait for something else, but must hear if the connection ends.
    for_the_end: Vec<Wake>,
    has_lookout: bool,
}

impl Parked {
    #[inline]
    pub fn reach(&mut self, lane: LaneId, position: u64) {
        if self.has_lookout {
            self.for_replies.remove(&(lane, position)).into_iter().flatten().for_each(Wake::fire);
        }
    }

    pub fn end(&mut self) {
        let Self { for_replies, for_the_end, .. } = std::mem::take(self);
        for_replies.into_values().flatten().chain(for_the_end).for_each(Wake::fire);
    }
}

impl Wire {
    /// Whether the lane has yet to reach `position`. If so, `wake` fires when it does, or the connection ends.
    pub fn parks(self: &Arc<Self>, lane: LaneId, position: u64, wake: &Wake) -> bool {
        let Ok(mut state) = self.poll() else { return false };
        if state.has_ended() || state.ledgers[lane].done >= position {
            return false;
        }
        let parked = &mut state.ledgers.parked;
        parked.for_replies.entry((lane, position)).or_default().push(wake.clone());
        if !std::mem::replace(&mut parked.has_lookout, true) {
            workers::visit(self.clone());
        }
        true
    }

    pub fn fire_at_the_end(&self, wake: Wake) {
        let Some(mut state) = self.lock().ok().filter(|state| !state.has_ended()) else { return wake.fire() };
        let waiting = &mut state.ledgers.parked.for_the_end;
        // Sweeping only when the list would grow keeps the cost of each constant.
        if waiting.len() == waiting.capacity() {
            waiting.retain(|wake| !wake.has_fired());
            waiting.reserve(waiting.len());
        }
        waiting.push(wake);
    }
}

impl Job for Wire {
    fn serve(self: Arc<Self>) {
        let listen = |state| self.wait(state, |ledgers| ledgers.parked.for_replies.is_empty());
        if let Ok(mut state) = self.lock().and_then(listen) {
            state.ledgers.parked.has_lookout = false;
        }
    }
}

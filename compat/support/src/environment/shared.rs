//! The one environment of each device, which every language in the process uses.

use std::sync::Once;

use offload::Device;
use offload_process::fork::{Release, hold_last_across_fork};
use offload_process::sync::Mutex;

use super::Environment;
use crate::{Pinning, Transfers};

static SHARED: Mutex<Vec<&'static Environment>> = Mutex::new(Vec::new());

impl Environment {
    /// The first caller's settings stand. It survives a `fork`.
    pub fn shared(device: Device, pinning: Pinning, transfers: Transfers) -> offload::Result<&'static Self> {
        static FORK_HANDLER: Once = Once::new();
        FORK_HANDLER.call_once(|| hold_last_across_fork(hold_all));

        let among = |all: &[&'static Self]| all.iter().copied().find(|it| it.memory.device == device);
        if let Some(known) = among(&SHARED.lock()) {
            return Ok(known);
        }
        // Made outside the lock, since starting a driver may wait for the dynamic loader.
        let new = Self::new(device, pinning, transfers)?;
        let mut all = SHARED.lock();
        Ok(among(&all).unwrap_or_else(|| *all.push_mut(Box::leak(Box::new(new)))))
    }
}

fn hold_all() -> Release {
    let all = SHARED.lock();
    let releases: Vec<_> = all.iter().map(|environment| environment.hold_across_fork()).collect();
    Box::new(move |side| {
        releases.into_iter().for_each(|release| release(side));
        drop(all);
    })
}

//! One server, and what this process has there.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use offload_hal::{Error, Result};

use super::device::RemoteDevice;
use super::images::Images;
use super::landing::Answer;
use super::lane::Lane;
use super::memory::Memory;
use super::wire::Wire;
use super::{Common, keeper};
use crate::protocol::{Call, DeviceFacts, Inventory};
use crate::transport::Link;

pub struct Peer {
    pub wire: Connected,
    pub facts: Vec<DeviceFacts>,
    /// Unique in the process, and never 0.
    pub number: u32,
    pub memory: Memory,
    pub images: Images,
    pub common: Arc<Common>,
}

/// Says goodbye when it is dropped.
pub struct Connected(Arc<Wire>);

impl std::ops::Deref for Connected {
    type Target = Arc<Wire>;

    #[inline]
    fn deref(&self) -> &Arc<Wire> {
        &self.0
    }
}

impl Drop for Connected {
    fn drop(&mut self) {
        keeper::part_from(std::slice::from_ref(&self.0));
    }
}

/// A server that has been asked for its devices.
pub struct Greeting {
    wire: Connected,
    shared_file: Option<File>,
    inventory: Answer,
}

impl Greeting {
    pub fn send(name: String, mut link: Link, longest_silence: Option<Duration>) -> Result<Self> {
        let shared_file = link.shared_file.take();
        let wire = Connected(Arc::new(Wire::new(name, link, longest_silence)));
        keeper::watch(&wire.0)?;
        let inventory = Lane::open(&wire, 0)?.ask(Call::Devices, &[])?;
        Ok(Self { wire, shared_file, inventory })
    }

    pub fn into_peer(self, common: &Arc<Common>) -> Result<Arc<Peer>> {
        static PEERS: AtomicU32 = AtomicU32::new(1);
        let Self { wire, shared_file, inventory } = self;
        let Inventory { devices, excuses } = inventory.wait(&wire)?;
        if devices.is_empty() {
            return Err(Error::Unavailable(format!(
                "peer {} has no devices: {}",
                wire.name,
                excuses.join("; ")
            )));
        }
        Ok(Arc::new(Peer {
            wire,
            facts: devices,
            number: PEERS.fetch_add(1, Ordering::Relaxed),
            memory: Memory::new(shared_file),
            images: Images::default(),
            common: common.clone(),
        }))
    }
}

impl Peer {
    pub fn devices(self: &Arc<Self>) -> impl Iterator<Item = RemoteDevice> {
        (0..self.facts.len() as u32).map(|index| RemoteDevice::new(self, index))
    }
}

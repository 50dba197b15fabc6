//! The images that a peer has. Each is sent once, however many programs are made from it, and goes with the last of them.

use std::sync::{Arc, Weak};

use offload_hal::Result;
use offload_process::sync::Mutex;
use slab::Slab;

use super::device::Target;
use crate::protocol::{Call, PIECE, Variant};

/// The programs of one image differ in the initial values that were written into it.
const EDIT_SIZE: usize = 64;
const MOST_EDITS: usize = 64;

/// One copy of each image, for all peers.
#[derive(Default)]
pub struct Library(Mutex<Vec<Weak<Vec<u8>>>>);

impl Library {
    fn copy_of(&self, image: &[u8]) -> Arc<Vec<u8>> {
        let mut copies = self.0.lock();
        copies.retain(|copy| copy.strong_count() > 0);
        copies.iter().filter_map(Weak::upgrade).find(|copy| edits(copy, image).is_some()).unwrap_or_else(
            || {
                let copy = Arc::new(image.to_vec());
                copies.push(Arc::downgrade(&copy));
                copy
            },
        )
    }
}

#[derive(Default)]
pub struct Images(Mutex<Slab<Sent>>);

struct Sent {
    bytes: Arc<Vec<u8>>,
    programs: usize,
}

/// One program's use of an image that the peer has.
pub struct Held {
    target: Target,
    id: usize,
}

impl Held {
    pub fn send(target: &Target, image: &[u8]) -> Result<(Self, Variant)> {
        let (peer, lane) = (&target.peer, target.lane()?);
        let (bytes, mut sent) = (peer.common.images.copy_of(image), peer.images.0.lock());
        let known = sent.iter().find(|(_, known)| Arc::ptr_eq(&known.bytes, &bytes)).map(|(id, _)| id);
        let id = known.unwrap_or(sent.vacant_key());
        if known.is_none() {
            for (index, piece) in bytes.chunks(PIECE).enumerate() {
                lane.ask(Call::ExtendImage { image: id as u32, offset: index * PIECE }, piece)?;
            }
            lane.finish()?;
            sent.insert(Sent { bytes: bytes.clone(), programs: 0 });
        }
        sent[id].programs += 1;
        let edits = edits(&bytes, image).expect("the copy was chosen for that");
        Ok((Self { target: target.clone(), id }, Variant { image: id as u32, edits }))
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if self.target.peer.wire.check_process().is_err() {
            return;
        }
        let mut sent = self.target.peer.images.0.lock();
        sent[self.id].programs -= 1;
        if sent[self.id].programs == 0 {
            sent.remove(self.id);
            // A server that is lost has let go of it too.
            let _ = self.target.call::<()>(Call::ForgetImage(self.id as u32));
        }
    }
}

/// What turns `base` into `image`, if that is little.
fn edits(base: &[u8], image: &[u8]) -> Option<Vec<(usize, Box<[u8]>)>> {
    if base.len() != image.len() {
        return None;
    }
    let blocks = base.chunks(EDIT_SIZE).zip(image.chunks(EDIT_SIZE)).enumerate();
    let changed =
        blocks.filter(|(_, (old, new))| old != new).map(|(index, (_, new))| (index * EDIT_SIZE, new.into()));
    Some(changed.take(MOST_EDITS + 1).collect::<Vec<_>>()).filter(|edits| edits.len() <= MOST_EDITS)
}

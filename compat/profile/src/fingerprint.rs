//! Hashes of the bytes that copies move, by which unchanged data is recognised.

use offload::Place;
use twox_hash::XxHash3_64;

use crate::memory::Spot;
use crate::profiler::unheard;

pub type Fingerprint = u64;

/// # Safety
/// The bytes are readable.
pub unsafe fn of_host(address: usize, size: usize) -> Fingerprint {
    // SAFETY: as promised.
    XxHash3_64::oneshot(unsafe {
        std::slice::from_raw_parts(std::ptr::with_exposed_provenance(address), size)
    })
}

/// For a range that nobody has checked yet. The kernel reads it, so a bad one is the call's error and not our crash.
pub fn of_unchecked_host(address: usize, size: usize) -> Option<Fingerprint> {
    in_pieces(size, 64 << 10, |offset, piece| {
        let local = libc::iovec { iov_base: piece.as_mut_ptr().cast(), iov_len: piece.len() };
        let remote =
            libc::iovec { iov_base: std::ptr::without_provenance_mut(address.wrapping_add(offset)), ..local };
        // SAFETY: it writes only the piece.
        unsafe { libc::process_vm_readv(libc::getpid(), &local, 1, &remote, 1, 0) == piece.len() as isize }
    })
}

pub fn of_device(spot: Spot, size: usize) -> Option<Fingerprint> {
    unheard(|| {
        in_pieces(size, 1 << 20, |offset, piece| {
            let to = Place::host(piece.as_mut_ptr().expose_provenance());
            // SAFETY: the piece is ours, and liboffload checks the device's side.
            unsafe { offload::copy(None, to, Place::on(spot.device(), spot.address + offset), piece.len()) }
                .is_ok()
        })
    })?
}

/// `read` fills a piece from an offset, and says whether it could.
fn in_pieces(size: usize, most: usize, read: impl Fn(usize, &mut [u8]) -> bool) -> Option<Fingerprint> {
    let (mut hasher, mut buffer) = (XxHash3_64::new(), vec![0; size.min(most)]);
    for offset in (0..size).step_by(most) {
        let piece = &mut buffer[..most.min(size - offset)];
        read(offset, piece).then(|| std::hash::Hasher::write(&mut hasher, piece))?;
    }
    Some(std::hash::Hasher::finish(&hasher))
}

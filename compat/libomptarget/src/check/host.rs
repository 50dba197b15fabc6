//! The program's own memory. It may be freed or inaccessible while it is mapped, so the system reads it for us.

/// No copy is kept of more than this.
const LARGEST: usize = 1 << 30;
const PIECE: usize = 1 << 16;

pub fn read_into(address: usize, bytes: &mut [u8]) -> Option<()> {
    let span = |start: usize| libc::iovec {
        iov_base: std::ptr::with_exposed_provenance_mut(start),
        iov_len: bytes.len(),
    };
    let (from, length) = (span(address), bytes.len());
    let to = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
    // SAFETY: the destination is the slice, and the system checks the source.
    let count = unsafe { libc::process_vm_readv(libc::gettid(), &to, 1, &from, 1, 0) };
    (count as usize == length).then_some(())
}

pub fn read(address: usize, size: usize) -> Option<Vec<u8>> {
    let mut bytes = (size <= LARGEST).then(|| vec![0; size])?;
    read_into(address, &mut bytes).map(|()| bytes)
}

/// Brings a copy of the bytes at `address` up to date. Gives the offset of the first that had changed.
pub fn update(address: usize, known: &mut [u8]) -> Option<usize> {
    let (mut buffer, mut first) = (vec![0; known.len().min(PIECE)], None);
    for (index, known) in known.chunks_mut(PIECE).enumerate() {
        let (offset, now) = (index * PIECE, &mut buffer[..known.len()]);
        if read_into(address + offset, now).is_some() && now != known {
            first = first
                .or_else(|| Some(offset + now.iter().zip(&*known).position(|(now, known)| now != known)?));
            known.copy_from_slice(now);
        }
    }
    first
}

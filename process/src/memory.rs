//! Questions about the process's own address space.

/// Whether every page of the range is mapped, with whatever protection. It costs a system call.
pub fn is_mapped(address: usize, size: usize) -> bool {
    // SAFETY: it takes no pointers.
    let offset = address % unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let start = std::ptr::without_provenance_mut(address - offset);
    // SAFETY: on Linux this kind of `msync` only looks the range up.
    address.checked_add(size).is_some() && unsafe { libc::msync(start, offset + size, libc::MS_ASYNC) } == 0
}

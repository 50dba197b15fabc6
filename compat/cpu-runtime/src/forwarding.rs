//! Makes a host function's address callable in a server.
//!
//! For a CPU, clang calls a pointer to an `indirect` function as it is. So the server gets a jump to the device's version
//! at that very address, or where none fits, a fault handler that does the same far more slowly.

use core::ffi::{c_int, c_void};
use core::ptr::{null_mut, with_exposed_provenance_mut};
use core::sync::atomic::{AtomicPtr, Ordering};

use crate::arch::{self, JUMP_SIZE, PAGE_SIZE};
use crate::image::indirect_targets;
use crate::indirect::{self, Target};

/// A page that was mapped here. It stays, since a kernel may be passing through.
struct Page {
    address: usize,
    older: *mut Page,
}

static PAGES: AtomicPtr<Page> = AtomicPtr::new(null_mut());

/// What SIGSEGV did before the handler here, or null.
static FORMER_ACTION: AtomicPtr<libc::sigaction> = AtomicPtr::new(null_mut());

/// # Safety
/// No other call is under way. The targets are in order, and are the [`indirect_targets`].
pub unsafe fn forward(targets: &[Target]) {
    for (index, target) in targets.iter().enumerate().filter(|(_, target)| target.is_function()) {
        let next = targets[index..].iter().find(|it| it.host > target.host);
        let has_room = next.is_none_or(|next| next.host - target.host >= JUMP_SIZE);
        let code: &[u8] = if has_room { &arch::jump_to(target.device) } else { &[arch::FAULT] };
        // SAFETY: as promised.
        unsafe {
            if !(place(code, target.host) && has_room) {
                catch_faults();
            }
        }
    }
}

/// Fails if the server has something of its own there.
///
/// # Safety
/// As for [`forward`].
unsafe fn place(code: &[u8], address: usize) -> bool {
    let end = address + code.len();
    let (first, last) = (address & !(PAGE_SIZE - 1), (end - 1) & !(PAGE_SIZE - 1));
    // SAFETY: as promised, and only pages that were mapped here are changed.
    unsafe {
        let protect = |access| {
            libc::mprotect(with_exposed_provenance_mut(first), end - first, access | libc::PROT_EXEC) == 0
        };
        if !(claim(first) && claim(last) && protect(libc::PROT_READ | libc::PROT_WRITE)) {
            return false;
        }
        code.as_ptr().copy_to_nonoverlapping(with_exposed_provenance_mut(address), code.len());
        protect(libc::PROT_READ)
    }
}

/// # Safety
/// As for [`forward`].
unsafe fn catch_faults() {
    const SEGV_PKUERR: c_int = 4;
    type Handler = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

    /// # Safety
    /// Only the system or another handler calls it, with a signal's arguments, once `FORMER_ACTION` is set.
    unsafe extern "C" fn redirect(signal: c_int, facts: *mut libc::siginfo_t, context: *mut c_void) {
        // SAFETY: the system passes the thread's context, and the former action was stored first.
        unsafe {
            let place = arch::instruction_pointer(&mut *context.cast());
            // A guarded page may be the table's own.
            let targets = if (*facts).si_code == SEGV_PKUERR { &[] } else { indirect_targets() };
            match indirect::translate(targets, *place as usize) {
                same if same == *place as usize => match &*FORMER_ACTION.load(Ordering::Acquire) {
                    // The server's handler may put it right, and then this one is still needed.
                    former if former.sa_flags & libc::SA_SIGINFO != 0 => {
                        core::mem::transmute::<usize, Handler>(former.sa_sigaction)(signal, facts, context);
                    }
                    // The fault comes again.
                    former => _ = libc::sigaction(signal, former, null_mut()),
                },
                device => *place = device as _,
            }
        }
    }
    if !FORMER_ACTION.load(Ordering::Acquire).is_null() {
        return;
    }
    // SAFETY: zeros are the default action, and the image that holds the handler is never unloaded.
    unsafe {
        let former = libc::malloc(size_of::<libc::sigaction>()).cast();
        let mut action: libc::sigaction = core::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) =
            (redirect as *const () as usize, libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER);
        libc::sigaction(libc::SIGSEGV, core::ptr::null(), former);
        FORMER_ACTION.store(former, Ordering::Release);
        if !former.is_null() {
            libc::sigaction(libc::SIGSEGV, &action, null_mut());
        }
    }
}

/// Whether the page at `address` was mapped here, now or before.
///
/// # Safety
/// As for [`forward`].
unsafe fn claim(address: usize) -> bool {
    let newest = PAGES.load(Ordering::Acquire);
    // SAFETY: the list is never freed, and the mapping replaces nothing.
    unsafe {
        if core::iter::successors(newest.as_ref(), |page| page.older.as_ref()).any(|it| it.address == address)
        {
            return true;
        }
        let (wanted, access) = (with_exposed_provenance_mut(address), libc::PROT_READ | libc::PROT_WRITE);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED_NOREPLACE;
        if libc::mmap(wanted, PAGE_SIZE, access, flags, -1, 0) != wanted {
            return false;
        }
        wanted.cast::<u8>().write_bytes(arch::FAULT, PAGE_SIZE);
        let record = libc::malloc(size_of::<Page>()).cast::<Page>();
        if !record.is_null() {
            record.write(Page { address, older: newest });
            PAGES.store(record, Ordering::Release);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    extern "C" fn seven() -> i32 {
        7
    }

    extern "C" fn eight() -> i32 {
        8
    }

    #[test]
    fn a_free_address_leads_to_its_target_and_a_used_one_is_left_alone() {
        let straddling = 0x2000_0000_0000 - 4;
        let (seven, eight) = (seven as *const () as usize, eight as *const () as usize);
        for (device, expected) in [(seven, 7), (eight, 8)] {
            let targets = [
                Target { host: straddling, size: 1, device },
                Target { host: seven, size: 1, device: eight },
            ];
            // SAFETY: this is the only test that calls it, and both addresses are then such functions.
            let results = unsafe {
                forward(&targets);
                targets.map(|target| core::mem::transmute::<usize, extern "C" fn() -> i32>(target.host)())
            };
            assert_eq!(results, [expected, 7]);
        }
    }
}

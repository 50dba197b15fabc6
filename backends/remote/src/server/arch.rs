//! Everything in the server that depends on the processor.

#[cfg(not(target_arch = "x86_64"))]
compile_error!("the server knows only x86-64; add your processor to backends/remote/src/server/arch.rs");

use std::arch::asm;
use std::arch::x86_64::__cpuid_count;
use std::ffi::c_void;

use offload_hal::{Access, Address};

const TRAP_FLAG: i64 = 1 << 8;

/// The registers of a thread that a signal has stopped. It gets them back as they are left.
pub struct Interrupted<'a>(&'a mut libc::mcontext_t);

impl Interrupted<'_> {
    /// # Safety
    /// `context` is a handler's third argument.
    pub unsafe fn new(context: *mut c_void) -> Self {
        // SAFETY: as promised.
        Self(unsafe { &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext })
    }

    pub fn instruction(&self) -> Address {
        self.0.gregs[libc::REG_RIP as usize] as Address
    }

    pub fn stack_pointer(&self) -> Address {
        self.0.gregs[libc::REG_RSP as usize] as Address
    }

    /// # Safety
    /// The thread has just been called.
    pub unsafe fn return_address(&self) -> Address {
        // SAFETY: as promised, so it is on top of the stack.
        unsafe { std::ptr::with_exposed_provenance::<Address>(self.stack_pointer()).read() }
    }

    /// What a page fault was for.
    pub fn access(&self) -> Access {
        match self.0.gregs[libc::REG_ERR as usize] {
            code if code & 1 << 4 != 0 => Access::Execute,
            code if code & 1 << 1 != 0 => Access::Write,
            _ => Access::Read,
        }
    }

    pub fn is_stepping(&self) -> bool {
        self.0.gregs[libc::REG_EFL as usize] & TRAP_FLAG != 0
    }

    /// A stepping thread is past the key, and gets SIGTRAP after one instruction.
    pub fn set_stepping(&mut self, key: Key, is_stepping: bool) {
        const PRESENT_PARTS: usize = 512;
        let flags = &mut self.0.gregs[libc::REG_EFL as usize];
        *flags = if is_stepping { *flags | TRAP_FLAG } else { *flags & !TRAP_FLAG };
        // SAFETY: where there are keys, the kernel has saved the state with XSAVE, whose layout this follows.
        unsafe {
            *self.0.fpregs.byte_add(PRESENT_PARTS).cast::<u64>() |= 1 << Key::PART_OF_STATE;
            let rights = self.0.fpregs.byte_add(key.place_in_state).cast::<u32>();
            *rights = key.applied_to(*rights, is_stepping);
        }
    }
}

/// A memory protection key. Each thread decides for itself whether it may touch the pages that have it.
#[derive(Clone, Copy)]
pub struct Key {
    pub number: libc::c_long,
    place_in_state: usize,
}

impl Key {
    const PART_OF_STATE: u32 = 9;

    /// It admits this thread, and those that it goes on to start. `None` if the machine has no keys.
    pub fn allocate() -> Option<Self> {
        // SAFETY: it takes no pointers.
        let number = unsafe { libc::syscall(libc::SYS_pkey_alloc, 0, 0) };
        (number > 0)
            .then(|| Self { number, place_in_state: __cpuid_count(0xd, Self::PART_OF_STATE).ebx as usize })
    }

    pub fn admit_this_thread(self, admits: bool) {
        let rights: u32;
        // SAFETY: the machine has the instructions, and only this key's bits change.
        unsafe {
            asm!("rdpkru", out("eax") rights, in("ecx") 0, out("edx") _, options(nostack));
            asm!("wrpkru", in("eax") self.applied_to(rights, admits), in("ecx") 0, in("edx") 0, options(nostack));
        }
    }

    fn applied_to(self, rights: u32, admits: bool) -> u32 {
        let no_access = 1 << (2 * self.number);
        if admits { rights & !no_access } else { rights | no_access }
    }
}

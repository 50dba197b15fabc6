//! Everything in this crate that depends on the processor.

pub const PAGE_SIZE: usize = 4096;
pub const JUMP_SIZE: usize = 14;
/// `hlt`, which faults outside the kernel.
pub const FAULT: u8 = 0xf4;

/// `jmp [rip]`, and the address behind it.
pub fn jump_to(address: usize) -> [u8; JUMP_SIZE] {
    let [a, b, c, d, e, f, g, h] = address.to_le_bytes();
    [0xff, 0x25, 0, 0, 0, 0, a, b, c, d, e, f, g, h]
}

pub fn instruction_pointer(context: &mut libc::ucontext_t) -> &mut libc::greg_t {
    &mut context.uc_mcontext.gregs[libc::REG_RIP as usize]
}

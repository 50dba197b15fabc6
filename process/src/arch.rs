//! All that depends on the processor here.

/// What `pthread_self` gives, without the call.
#[inline(always)]
pub fn thread_pointer() -> usize {
    let pointer;
    // SAFETY: by the ABI, a thread's control block starts with its own address.
    unsafe {
        core::arch::asm!("mov {}, fs:0", out(reg) pointer, options(pure, nomem, nostack, preserves_flags));
    }
    pointer
}

/// How many words [`call_with_words`] reads even when there are fewer arguments.
pub const REGISTER_WORDS: usize = 6;

/// Calls a C function with `count` integer arguments. The frame is described, so debuggers see through it.
///
/// # Safety
/// `words` holds `count` words, at least [`REGISTER_WORDS`], and the call is valid for `function`.
#[unsafe(naked)]
pub unsafe extern "C" fn call_with_words(function: usize, words: *const usize, count: usize) {
    core::arch::naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "mov r11, rdi",
        "mov r10, rsi",
        // The stack must be 16-byte aligned at the call.
        "test dl, 1",
        "jz 3f",
        "push rax",
        "jmp 3f",
        "2:",
        "dec rdx",
        "push qword ptr [r10 + 8 * rdx]",
        "3:",
        "cmp rdx, 6",
        "ja 2b",
        "mov rdi, [r10]",
        "mov rsi, [r10 + 8]",
        "mov rdx, [r10 + 16]",
        "mov rcx, [r10 + 24]",
        "mov r8, [r10 + 32]",
        "mov r9, [r10 + 40]",
        "xor eax, eax",
        "call r11",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
    )
}

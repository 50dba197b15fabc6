//! Everything in this back end that depends on the processor.

#[cfg(not(target_arch = "x86_64"))]
compile_error!("the CPU back end knows only x86-64; add your processor to backends/host/src/arch.rs");

use offload_image::Architecture;

pub const ARCHITECTURE: Architecture = Architecture::X86_64;

/// How many words [`call_with_words`] reads even when there are fewer arguments.
pub const REGISTER_WORDS: usize = 6;

/// How many floating-point arguments go in registers of their own. The rest join the words on the stack.
pub const REGISTER_FLOATS: usize = 8;

pub const HUGE_PAGE: usize = 2 << 20;

/// The width in bytes of the widest vector registers.
pub fn vector_bytes() -> u32 {
    if is_x86_feature_detected!("avx512f") {
        64
    } else if is_x86_feature_detected!("avx2") {
        32
    } else {
        16
    }
}

/// Like [`call_with_words`], with the bits of the first floating-point arguments beside them.
///
/// # Safety
/// As for that.
#[unsafe(naked)]
pub unsafe extern "C" fn call_with_floats(
    function: usize,
    words: *const usize,
    count: usize,
    floats: &[usize; REGISTER_FLOATS],
) {
    std::arch::naked_asm!(
        ".cfi_startproc",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movq xmm\\n, qword ptr [rcx + 8 * \\n]",
        ".endr",
        "jmp {}",
        ".cfi_endproc",
        sym call_with_words,
    )
}

/// Calls a C function with `count` integer arguments. The frame is described, so debuggers see through it.
///
/// # Safety
/// `words` holds `count` words, at least [`REGISTER_WORDS`], and the call is valid for `function`.
#[unsafe(naked)]
pub unsafe extern "C" fn call_with_words(function: usize, words: *const usize, count: usize) {
    std::arch::naked_asm!(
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

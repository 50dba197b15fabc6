//! Everything in this back end that depends on the processor.

#[cfg(not(target_arch = "x86_64"))]
compile_error!("the CPU back end knows only x86-64; add your processor to backends/host/src/arch.rs");

use offload_image::Architecture;
pub use offload_process::arch::{REGISTER_WORDS, call_with_words};

pub const ARCHITECTURE: Architecture = Architecture::X86_64;

/// How many floating-point arguments go in registers of their own. The rest join the words on the stack.
pub const REGISTER_FLOATS: usize = 8;

pub const PAGE: usize = 4 << 10;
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

/// Writes straight to memory, which saves reading each line of the destination first.
///
/// # Safety
/// The ranges are valid and apart, and the destination is made of whole cache lines.
pub unsafe fn copy_past_caches(to: *mut u8, from: *const u8, size: usize) {
    use std::arch::x86_64::{__m128i, _mm_sfence, _mm_stream_si128};

    // A line is read whole before any of it is written. Intel's processors make a load wait for a store to the same place in
    // another page, and a wait in the middle of a line makes the copy twenty times as slow.
    type Line = [__m128i; 4];

    let (to, from) = (to.cast::<Line>(), from.cast::<Line>());
    // SAFETY: as promised, and the fence orders these stores as others are.
    unsafe {
        for line in 0..size / size_of::<Line>() {
            for (at, part) in from.add(line).read_unaligned().into_iter().enumerate() {
                _mm_stream_si128(to.add(line).cast::<__m128i>().add(at), part);
            }
        }
        _mm_sfence();
    }
}

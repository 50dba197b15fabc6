//! Carries out a command on the calling thread.

use std::mem::MaybeUninit;

use offload_hal::{Address, Arguments, Command, Launch, Result, Shape, check_cpu_launch};

use crate::grid::GridKernel;
use crate::memory::pointer;
use crate::program::CpuKernel;
use crate::{arch, bulk};

/// # Safety
/// As for [`offload_hal::Device::execute`].
#[inline(always)]
pub unsafe fn run(command: Command<'_>) -> Result<()> {
    // SAFETY: each callee asks only what the caller has promised.
    unsafe {
        match command {
            Command::Copy { to, from, size } => copy(to.address, from.address, size),
            Command::StridedCopy { to, from, shape } => copy_strided(to.address, from.address, shape),
            Command::Fill { address, pattern, size } => fill(address, pattern, size),
            Command::Prefetch { .. } => {}
            Command::Launch(launch) => match plain_kernel(launch)? {
                Some(kernel) => call(kernel, launch.arguments, Passing::of(launch)),
                None => run_grid(launch)?,
            },
            Command::Wait(event) => event.synchronize()?,
            Command::HostCall(call) => (call.function)(pointer(call.data)),
        }
    }
    Ok(())
}

/// # Safety
/// Both ranges are valid. They may overlap.
#[inline]
pub unsafe fn copy(to: Address, from: Address, size: usize) {
    // SAFETY: as promised.
    unsafe {
        if size < offload_hal::BULK_COPY {
            std::ptr::copy(pointer(from).cast::<u8>(), pointer(to).cast(), size)
        } else {
            bulk::copy(to, from, size)
        }
    }
}

/// # Safety
/// Every row is valid on both sides.
pub unsafe fn copy_strided(to: Address, from: Address, shape: &Shape) {
    /// # Safety
    /// Every row is valid on both sides for `width` bytes.
    #[inline(always)]
    unsafe fn rows(to: Address, from: Address, shape: &Shape, width: usize) {
        // SAFETY: as promised.
        shape.row_offsets().for_each(|(there, here)| unsafe { copy(to + there, from + here, width) });
    }
    // SAFETY: as promised. A width that the compiler knows turns a call per row into one move.
    unsafe {
        match shape.width {
            4 => rows(to, from, shape, 4),
            8 => rows(to, from, shape, 8),
            16 => rows(to, from, shape, 16),
            width => rows(to, from, shape, width),
        }
    }
}

/// # Safety
/// The range is valid, and its size is a multiple of the pattern's.
pub unsafe fn fill(address: Address, pattern: &[u8], size: usize) {
    /// The filled part doubles until it is this long; beyond that it would fall out of the cache.
    const LONGEST_SOURCE: usize = 16 << 10;

    // SAFETY: every write below lies within the range.
    unsafe {
        if let [byte] = pattern {
            return pointer(address).cast::<u8>().write_bytes(*byte, size);
        }
        let mut filled = pattern.len().min(size);
        let mut source = filled;
        copy(address, pattern.as_ptr().expose_provenance(), filled);
        while filled < size {
            let step = source.min(size - filled);
            copy(address + filled, address, step);
            filled += step;
            if filled <= LONGEST_SOURCE {
                source = filled;
            }
        }
    }
}

/// The kernel, if it is a plain function and the launch suits one. `None` if it is a [`GridKernel`].
#[inline(always)]
pub fn plain_kernel<'a>(launch: &Launch<'a>) -> Result<Option<&'a CpuKernel>> {
    CpuKernel::of(launch.kernel).map(|kernel| check_cpu_launch(launch).map(|()| kernel)).transpose()
}

/// # Safety
/// The arguments are the ones that the kernel expects.
#[inline(never)]
unsafe fn run_grid(launch: &Launch<'_>) -> Result<()> {
    // SAFETY: as promised.
    unsafe { GridKernel::checked(launch)?.run(launch.geometry, launch.cooperative, launch.arguments) }
}

/// How a kernel takes its arguments.
#[derive(Clone, Copy)]
pub struct Passing {
    as_words: bool,
    floats: u64,
}

impl Passing {
    #[inline]
    pub fn of(launch: &Launch<'_>) -> Self {
        Self { as_words: launch.word_arguments, floats: launch.float_arguments }
    }
}

/// # Safety
/// The arguments are the ones that the kernel expects, and passed [`plain_kernel`].
#[inline(always)]
pub unsafe fn call(kernel: &CpuKernel, arguments: Arguments<'_>, Passing { as_words, floats }: Passing) {
    const USUAL_WORDS: usize = 32;

    let count = if as_words { arguments.pointers().len() } else { 1 };
    if as_words && (floats != 0 || count > USUAL_WORDS) {
        // SAFETY: as promised.
        return unsafe { call_with_floats(kernel, arguments, floats) };
    }
    let mut words = [MaybeUninit::uninit(); USUAL_WORDS];
    words[..arch::REGISTER_WORDS].fill(MaybeUninit::new(0));
    if as_words {
        words.iter_mut().zip(arguments.values()).for_each(|(word, value)| _ = word.write(widen(value)));
    } else {
        words[0].write(arguments.pointers().as_ptr().expose_provenance());
    }
    // SAFETY: that many words are written, the core keeps the code loaded, and the caller vouches for the arguments.
    unsafe { arch::call_with_words(kernel.address, words.as_ptr().cast(), count.max(arch::REGISTER_WORDS)) }
}

/// Takes any number of arguments, of which none need be a floating-point number.
///
/// # Safety
/// As for [`call`].
#[cold]
unsafe fn call_with_floats(kernel: &CpuKernel, arguments: Arguments<'_>, mask: u64) {
    let (mut words, mut floats) = (vec![0; arch::REGISTER_WORDS], [0; arch::REGISTER_FLOATS]);
    let (mut free_words, mut free_floats) = (0..arch::REGISTER_WORDS, 0..arch::REGISTER_FLOATS);
    for (index, value) in (0..).zip(arguments.values().map(widen)) {
        let register = match mask.unbounded_shr(index) & 1 {
            0 => free_words.next().map(|register| &mut words[register]),
            _ => free_floats.next().map(|register| &mut floats[register]),
        };
        match register {
            Some(register) => *register = value,
            None => words.push(value),
        }
    }
    // SAFETY: the core keeps the code loaded, and the caller vouches for the arguments.
    unsafe { arch::call_with_floats(kernel.address, words.as_ptr(), words.len(), &floats) }
}

#[inline]
fn widen(value: &[u8]) -> usize {
    match value.try_into() {
        Ok(word) => usize::from_ne_bytes(word),
        Err(_) => {
            std::hint::cold_path();
            value.iter().rev().fold(0, |word, &byte| word << 8 | usize::from(byte))
        }
    }
}

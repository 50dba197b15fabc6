//! Everything in this library that depends on the processor.

use offload::WordPassing;

use crate::cpu_launch::Words;
use crate::programs::indirect_target;

/// Each table has a function for every device number below this. Having them ready avoids making memory executable.
const DEVICES: usize = 1024;
const CONSTANT_SIZE: usize = 6;
const LOOKUP_SIZE: usize = 10;

/// The address of a C function `int f(void)` that returns `value`.
pub fn function_returning(value: usize) -> Option<usize> {
    (value < DEVICES).then(|| constant_functions as *const () as usize + value * CONSTANT_SIZE)
}

/// The address of a C function `void *f(void *host)` that is [`indirect_target`] for one device.
pub fn indirect_lookup_for(device: usize) -> Option<usize> {
    (device < DEVICES).then(|| lookup_functions as *const () as usize + device * LOOKUP_SIZE)
}

/// `mov eax, n` and `ret`, for each `n` in turn.
#[unsafe(naked)]
extern "C" fn constant_functions() {
    std::arch::naked_asm!(
        "2:",
        ".rept {count}",
        ".byte 0xb8",
        ".long (. - 2b) / {size}",
        "ret",
        ".endr",
        count = const DEVICES,
        size = const CONSTANT_SIZE,
    )
}

/// `mov esi, n` and a long jump to the shared tail, for each `n` in turn.
#[unsafe(naked)]
extern "C" fn lookup_functions() {
    std::arch::naked_asm!(
        "2:",
        ".rept {count}",
        ".byte 0xbe",
        ".long (. - 2b) / {size}",
        ".byte 0xe9",
        ".long 3f - . - 4",
        ".endr",
        "3:",
        "jmp {target}",
        count = const DEVICES,
        size = const LOOKUP_SIZE,
        target = sym indirect_target,
    )
}

/// Whether an image is an ELF file for this processor.
pub fn is_native(image: &[u8]) -> bool {
    const MACHINE: std::ops::Range<usize> = 18..20;
    image.starts_with(&object::elf::ELFMAG)
        && image.get(MACHINE) == Some(&object::elf::EM_X86_64.0.to_le_bytes())
}

const WORD: usize = size_of::<usize>();
const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;
pub const LARGEST_IN_REGISTERS: usize = 2 * WORD;
pub const STACK_ALIGNMENT: usize = 16;

/// A number or a pointer within an argument.
#[derive(Clone, Copy, Debug)]
pub struct Scalar {
    pub offset: usize,
    pub size: usize,
    pub is_float: bool,
}

pub fn suits_registers(size: usize, scalars: &[Scalar]) -> bool {
    size <= LARGEST_IN_REGISTERS && scalars.iter().all(|it| it.offset.is_multiple_of(it.size))
}

/// Deals the arguments of a C function out to the registers and the stack, by the System V ABI.
#[derive(Default)]
pub struct Call {
    integers: Words,
    floats: Words,
    stack: Words,
}

impl Call {
    /// Tells whether the alignment made a difference.
    pub fn add(&mut self, bytes: &[u8], is_signed: bool, alignment: usize, scalars: &[Scalar]) -> bool {
        let sign = if is_signed && bytes.last().is_some_and(|&top| top >= 0x80) { usize::MAX } else { 0 };
        let word = |bytes: &[u8]| bytes.iter().rev().fold(sign, |word, &byte| word << 8 | usize::from(byte));
        let words = bytes.chunks(WORD).map(word);
        if suits_registers(bytes.len(), scalars) {
            let before = (self.integers.len(), self.floats.len());
            for (index, word) in words.clone().enumerate() {
                // A word of nothing but padding takes no register.
                match scalars.iter().filter(|it| it.offset / WORD == index).map(|it| it.is_float).min() {
                    Some(false) => self.integers.push(word),
                    Some(true) => self.floats.push(word),
                    None => {}
                }
            }
            if self.integers.len() <= INTEGER_REGISTERS && self.floats.len() <= FLOAT_REGISTERS {
                return false;
            }
            // An argument is never split.
            self.integers.truncate(before.0);
            self.floats.truncate(before.1);
        }
        let (end, start) = (self.stack.len(), self.stack.len().next_multiple_of(alignment.div_ceil(WORD)));
        self.stack.resize(start, 0);
        self.stack.extend(words);
        start != end
    }

    /// liboffload fills the registers first, so spare ones get zeros.
    pub fn finish(self) -> (Words, WordPassing) {
        let Self { integers: mut words, floats, stack } = self;
        if !(floats.is_empty() && stack.is_empty()) {
            words.resize(INTEGER_REGISTERS, 0);
        }
        let mask = ((1 << floats.len()) - 1) << INTEGER_REGISTERS;
        words.extend(floats.into_iter().chain(stack));
        (words, if mask == 0 { WordPassing::Parameters } else { WordPassing::WithFloats(mask) })
    }
}

/// It jumps to `dlopen`, which finds the search path of its caller by the return address.
#[unsafe(naked)]
pub extern "C" fn open_unless_archer() {
    std::arch::naked_asm!(
        "push rdi",
        "push rsi",
        "push rsi",
        "call {is_archer}",
        "pop rsi",
        "pop rsi",
        "pop rdi",
        "test al, al",
        "jnz 2f",
        "jmp qword ptr [rip + {open}@GOTPCREL]",
        "2:",
        "xor eax, eax",
        "ret",
        is_archer = sym crate::libomp::is_archer,
        open = sym libc::dlopen,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_function_returns_its_number() {
        for value in 0..DEVICES {
            // SAFETY: that is what the address is.
            let function: extern "C" fn() -> i32 =
                unsafe { std::mem::transmute(function_returning(value).unwrap()) };
            assert_eq!(function(), value as i32);
        }
        assert_eq!(function_returning(DEVICES), None);
    }
}

//! Everything in this library that depends on the processor.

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

//! Everything in this library that depends on the processor.

const CONSTANTS: usize = 2048;
const FUNCTION_SIZE: usize = 6;

/// The address of a C function `int f(void)` that returns `value`.
pub fn function_returning(value: usize) -> Option<usize> {
    (value < CONSTANTS).then(|| constant_functions as *const () as usize + value * FUNCTION_SIZE)
}

/// `mov eax, n` and `ret`, for each `n` in turn. Having them ready avoids making memory executable.
#[unsafe(naked)]
extern "C" fn constant_functions() {
    std::arch::naked_asm!(
        "2:",
        ".rept {count}",
        ".byte 0xb8",
        ".long (. - 2b) / {size}",
        "ret",
        ".endr",
        count = const CONSTANTS,
        size = const FUNCTION_SIZE,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_function_returns_its_number() {
        for value in 0..CONSTANTS {
            // SAFETY: that is what the address is.
            let function: extern "C" fn() -> i32 =
                unsafe { std::mem::transmute(function_returning(value).unwrap()) };
            assert_eq!(function(), value as i32);
        }
        assert_eq!(function_returning(CONSTANTS), None);
    }
}

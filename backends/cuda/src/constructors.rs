//! Global constructors and destructors.
//!
//! NVIDIA's linker has no init arrays. So LLVM leaves a variable for each function, with the priority in its name, and a
//! kernel that calls whatever lies between two pointers; the loader has to build the array.

use offload_hal::{Address, Error, Launch, MemoryKind, Program, Result};

use crate::program::CudaProgram;

const WORD: usize = size_of::<Address>();

pub struct Phase {
    kernel: &'static str,
    array: &'static str,
}

impl Phase {
    pub const INIT: Self = Self { kernel: "nvptx$device$init", array: "__init_array" };
    /// Its kernel walks the array backwards.
    pub const FINI: Self = Self { kernel: "nvptx$device$fini", array: "__fini_array" };
}

pub fn run(program: &CudaProgram, phase: Phase) -> Result<()> {
    let holders = holders(program, &phase);
    if holders.is_empty() {
        return Ok(());
    }
    let Some(kernel) = program.find_kernel(phase.kernel.as_bytes())? else { return Ok(()) };
    let word_named = |name: &[u8]| {
        let missing = || format!("the image has no {WORD}-byte variable {:?}", String::from_utf8_lossy(name));
        let global = program.global(name)?.filter(|global| global.size == WORD);
        global.map(|global| global.address).ok_or_else(|| Error::InvalidImage(missing()))
    };
    let holders = holders.into_iter().map(word_named).collect::<Result<Vec<_>>>()?;
    let bound = |which| word_named(format!("{}_{which}", phase.array).as_bytes());
    let bounds = [bound("start")?, bound("end")?];

    let context = &program.context;
    let array = context.allocate(MemoryKind::Device, holders.len() * WORD)?;
    let values = [array, array + holders.len() * WORD];
    // SAFETY: each copy is of one word between places that have one, and all of them outlive the wait in `run`.
    unsafe {
        let outcome = context.run(|stream| {
            for (slot, &holder) in (array..).step_by(WORD).zip(&holders) {
                stream.call(|driver, stream| driver.cuMemcpyDtoDAsync_v2(slot, holder, WORD, stream))?;
            }
            for (bound, value) in bounds.into_iter().zip(&values) {
                let value = std::ptr::from_ref(value).expose_provenance();
                stream.call(|driver, stream| driver.cuMemcpyHtoDAsync_v2(bound, value, WORD, stream))?;
            }
            kernel.launch(stream, &Launch::single(&kernel))
        });
        context.free(MemoryKind::Device, array);
        outcome
    }
}

/// The names of the variables that hold the functions, lowest priority first.
fn holders<'a>(program: &'a CudaProgram, phase: &Phase) -> Vec<&'a [u8]> {
    let prefix = format!("{}_object_", phase.array);
    let priority = |name: &&[u8]| {
        let digits = name.rsplit(|&byte| byte == b'_').next().and_then(|digits| str::from_utf8(digits).ok());
        digits.and_then(|digits| digits.parse().ok()).unwrap_or(u32::MAX)
    };
    let names = program.globals.iter().map(|global| &*global.name);
    let mut names: Vec<_> = names.filter(|name| name.starts_with(prefix.as_bytes())).collect();
    names.sort_by_key(priority);
    names
}

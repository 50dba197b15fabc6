use std::ffi::{CStr, c_void};

use offload_sys::*;
use smallvec::SmallVec;

use crate::error::{check, output};
use crate::{Address, Context, Device, Queue, Result, query};

/// A loaded image. Dropping it unloads it, once its queued work is done.
pub struct Program {
    handle: ol_program_handle_t,
    device: Device,
}

/// A host function or variable that stands in for what an image imports as `name`.
#[derive(Clone, Copy)]
pub struct Import<'a> {
    pub name: &'a CStr,
    pub address: usize,
}

impl Program {
    /// Only a CPU device takes `imports`.
    ///
    /// # Safety
    /// The image's constructors run now, on a CPU device inside this process, and each import is what it expects.
    pub unsafe fn load(
        context: &Context,
        device: Device,
        image: &[u8],
        imports: &[Import<'_>],
    ) -> Result<Self> {
        let import = |import: &Import<'_>| ol_import_t {
            name: import.name.as_ptr(),
            address: std::ptr::with_exposed_provenance_mut(import.address),
        };
        let imports: Vec<_> = imports.iter().map(import).collect();
        let (bytes, size) = (image.as_ptr().cast(), image.len());
        // SAFETY: as promised, and both arrays have the lengths passed with them.
        let handle = unsafe {
            output(|out| {
                olCreateProgramWithImports(
                    context.0,
                    device.0,
                    bytes,
                    size,
                    imports.len(),
                    imports.as_ptr(),
                    out,
                )
            })
        }?;
        Ok(Self { handle, device })
    }

    pub fn kernel(&self, name: &CStr) -> Result<Kernel> {
        Ok(Kernel { handle: self.symbol(name, ol_symbol_kind_t::KERNEL)?, device: self.device })
    }

    pub fn global(&self, name: &CStr) -> Result<Global> {
        let symbol = self.symbol(name, ol_symbol_kind_t::GLOBAL_VARIABLE)?;
        // SAFETY: both queries give a word.
        let word = |name| unsafe { query::value(|size, value| olGetSymbolInfo(symbol, name, size, value)) };
        Ok(Global {
            address: word(ol_symbol_info_t::GLOBAL_VARIABLE_ADDRESS)?,
            size: word(ol_symbol_info_t::GLOBAL_VARIABLE_SIZE)?,
        })
    }

    fn symbol(&self, name: &CStr, kind: ol_symbol_kind_t) -> Result<ol_symbol_handle_t> {
        // SAFETY: the name is a C string.
        unsafe { output(|symbol| olGetSymbol(self.handle, name.as_ptr(), kind, symbol)) }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: it takes only a handle.
        unsafe { olDestroyProgram(self.handle) };
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Global {
    pub address: Address,
    pub size: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub groups: [u32; 3],
    pub group_size: [u32; 3],
    pub shared_memory: usize,
}

impl Grid {
    pub const SINGLE: Self = Self { groups: [1; 3], group_size: [1; 3], shared_memory: 0 };
}

/// How a CPU kernel receives its arguments. Other devices have only one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordPassing {
    /// `void f(void **arguments)`
    PointerArray,
    /// `void f(uintptr_t first, uintptr_t second, ...)`
    Parameters,
}

/// Valid while its program is loaded.
#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    handle: ol_symbol_handle_t,
    device: Device,
}

impl Kernel {
    /// Launches with one word per argument. With no queue, returns when the kernel has.
    ///
    /// # Safety
    /// The arguments are what the kernel expects, and the memory they name stays valid until it has run.
    #[inline]
    pub unsafe fn launch_words(
        self,
        queue: Option<&Queue>,
        grid: Grid,
        words: &[usize],
        passing: WordPassing,
    ) -> Result<()> {
        const INLINE: usize = 24;
        static SIZES: [usize; INLINE] = [size_of::<usize>(); INLINE];
        let many_sizes =
            if words.len() > INLINE { vec![size_of::<usize>(); words.len()] } else { Vec::new() };
        let sizes = if many_sizes.is_empty() { SIZES.as_ptr() } else { many_sizes.as_ptr() };
        let mut pointers = SmallVec::<[*mut c_void; INLINE]>::new();
        pointers.extend(words.iter().map(|word| std::ptr::from_ref(word).cast_mut().cast()));

        let dimensions = |[x, y, z]: [u32; 3]| ol_dimensions_t { x, y, z };
        let size = ol_kernel_launch_size_args_t {
            dimensions: 3,
            num_groups: dimensions(grid.groups),
            group_size: dimensions(grid.group_size),
            dyn_shared_memory: grid.shared_memory,
        };
        let mut as_parameters = passing == WordPassing::Parameters;
        let word_arguments = ol_kernel_launch_prop_t {
            r#type: ol_kernel_launch_prop_type_t::WORD_ARGUMENTS,
            data: (&raw mut as_parameters).cast(),
        };
        let properties = [word_arguments, OL_KERNEL_LAUNCH_PROP_END];
        // SAFETY: as promised; both arrays have an element per word, and the list is terminated.
        unsafe {
            check(olLaunchKernel(
                Queue::handle(queue),
                self.device.0,
                self.handle,
                &size,
                properties.as_ptr(),
                words.len(),
                pointers.as_mut_ptr(),
                sizes,
            ))
        }
    }
}

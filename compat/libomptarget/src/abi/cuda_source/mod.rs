//! The arguments of a `<<<...>>>` launch, from CUDA or HIP source built with `-foffload-via-llvm`.
//!
//! They come without their types. A GPU's image tells their sizes. A CPU kernel takes them as C parameters, so the types
//! are read from its name, or else from the image's debug information.

mod debug_info;
mod name;
mod signature;

use std::ffi::c_void;

use offload::WordPassing;

pub use signature::Signature;

use crate::arch::Call;
use crate::cpu_launch::Words;
use crate::library::Library;

/// Up to clang 22 this is a size in bytes and the packed values; from 23, a count and a pointer to each.
#[repr(C)]
pub struct CudaArguments {
    count: u32,
    values: *const c_void,
}

impl CudaArguments {
    /// Whether the count is one of bytes. `None` if that is also the number of parameters.
    pub fn is_packed(&self, parameters: &[offload::Parameter]) -> Option<bool> {
        let is_count = self.count as usize == parameters.len();
        (!is_count || parameters.is_empty() || parameters.iter().any(|it| it.size > 1)).then_some(!is_count)
    }

    /// Whether packed values are where the image expects them, as far as their total size tells.
    pub fn holds(&self, parameters: &[offload::Parameter]) -> bool {
        parameters.iter().all(|it| it.offset + it.size <= self.count as usize)
    }

    /// # Safety
    /// The arguments are the compiler's, for a kernel whose parameter number `index` has that place.
    pub unsafe fn value(
        &self,
        index: usize,
        offload::Parameter { offset, size }: offload::Parameter,
        is_packed: bool,
    ) -> &[u8] {
        // SAFETY: the compiler lays the values out as a struct of the parameters, or points to each.
        unsafe {
            let value = if is_packed {
                self.values.byte_add(offset)
            } else {
                *self.values.cast::<*const c_void>().add(index)
            };
            std::slice::from_raw_parts(value.cast(), size)
        }
    }
}

/// The arguments of one of the library's kernels as words and how to pass them, or what stands in the way.
///
/// # Safety
/// The arguments are the compiler's, for that kernel.
pub unsafe fn words(
    raw: &CudaArguments,
    library: &Library,
    key: usize,
) -> Result<(Words, WordPassing), String> {
    let mut call = Call::default();
    if raw.count == 0 {
        return Ok(call.finish());
    }
    let kernel = library.kernels.iter().find(|kernel| kernel.key == key).ok_or("it is not registered")?;
    let is_packed = library.passes_pointers() != Some(true);
    let signature = kernel.signature.get_or_init(|| {
        let symbol = kernel.name.to_string_lossy();
        let types = name::parameters(&symbol).or_else(|lack| {
            let image = library.images.iter().find(|image| crate::arch::is_native(image));
            let described = image.map(|image| debug_info::parameters(image, &symbol)).transpose()?.flatten();
            described.ok_or_else(|| format!("{lack}; compile with -g, which a CPU device needs for that"))
        })?;
        Signature::new(types, raw.count as usize, is_packed)
    });
    for (index, (offset, kind)) in signature.as_ref()?.parameters().enumerate() {
        // SAFETY: as promised.
        let bytes = unsafe { raw.value(index, offload::Parameter { offset, size: kind.size }, is_packed) };
        if call.add(bytes, kind.is_signed, kind.alignment, &kind.scalars) && !kind.states_alignment {
            return Err(format!(
                "nothing tells how argument {index} is aligned; put alignas on its own type"
            ));
        }
    }
    Ok(call.finish())
}

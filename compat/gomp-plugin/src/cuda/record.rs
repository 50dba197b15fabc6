//! What GCC registers for `-foffload=nvptx-none`.

use std::ffi::{CStr, c_char, c_uint};

use crate::abi::{Dimensions, ImageVersion};
use crate::error::{Result, refuse};

const FORMAT: u16 = 1;

#[repr(C)]
struct RawRecord {
    modules: *const RawModule,
    module_count: c_uint,
    variables: *const *const c_char,
    variable_count: c_uint,
    functions: *const RawFunction,
    function_count: c_uint,
    /// Padding before version 3.
    indirect_count: c_uint,
}

#[repr(C)]
struct RawModule {
    text: *const u8,
    size: usize,
}

#[repr(C)]
struct RawFunction {
    name: *const c_char,
    dimensions: [u16; 3],
}

pub struct Record<'a> {
    pub modules: Vec<&'a [u8]>,
    pub variables: Vec<&'a CStr>,
    /// With the dimensions that the code was compiled for.
    pub functions: Vec<(&'a CStr, Dimensions)>,
}

impl Record<'_> {
    /// # Safety
    /// `address` was registered with that version, and outlives the result.
    pub unsafe fn read(version: ImageVersion, address: usize) -> Result<Self> {
        /// # Safety
        /// Unless `count` is 0, `first` points to that many elements, which outlive `'a`.
        unsafe fn list<'a, T>(first: *const T, count: c_uint) -> &'a [T] {
            // SAFETY: a list of the record, which may be null if it is empty.
            if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count as usize) } }
        }
        if version.format() != FORMAT {
            return refuse(format!(
                "it has format {}, and the plugin reads format {FORMAT}",
                version.format()
            ));
        }
        // SAFETY: as promised, and that format has this layout.
        unsafe {
            let raw = &*std::ptr::with_exposed_provenance::<RawRecord>(address);
            if version.libgomp() >= 3 && raw.indirect_count > 0 {
                return refuse(
                    "it has `declare target indirect` functions, which the plugin does not support on a GPU",
                );
            }
            let module = |it: &RawModule| std::slice::from_raw_parts(it.text, it.size);
            let function = |it: &RawFunction| (CStr::from_ptr(it.name), it.dimensions.map(u32::from));
            Ok(Self {
                modules: list(raw.modules, raw.module_count).iter().map(module).collect(),
                variables: list(raw.variables, raw.variable_count)
                    .iter()
                    .map(|&it| CStr::from_ptr(it))
                    .collect(),
                functions: list(raw.functions, raw.function_count).iter().map(function).collect(),
            })
        }
    }
}

//! Images that are not loaded. The library must be running, but no platform is started.

use std::ffi::{CStr, CString, c_void};
use std::slice;

use offload_sys::*;
pub use offload_sys::{ol_image_format_t as Format, ol_image_storage_t as Storage};

use crate::error::check;
use crate::{Backend, Result, query};

/// One bare image. Each question parses it anew.
#[derive(Clone, Copy, Debug)]
pub struct Image<'a>(pub &'a [u8]);

#[derive(Clone, Debug, Default)]
pub struct Symbols {
    pub kernels: Vec<Kernel>,
    pub globals: Vec<Global>,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: CString,
    /// `None` where the image does not tell.
    pub parameters: Option<Vec<ol_kernel_parameter_t>>,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: CString,
    pub size: usize,
    pub storage: Storage,
    /// The first bytes of its initial value, unless the storage is `UNKNOWN`.
    pub preview: Option<Vec<u8>>,
}

impl<'a> Image<'a> {
    /// The images in an executable, a shared library, an object file, an offload container or a bare image.
    pub fn all_in(file: &'a [u8]) -> Result<Vec<Self>> {
        /// # Safety
        /// `found` is a `Vec<Image>` that nothing else is using, and the `size` bytes at `image` outlive it.
        unsafe extern "C" fn push(image: *const c_void, size: usize, found: *mut c_void) -> bool {
            // SAFETY: the image lies in the file, and the data is the vector below.
            unsafe { (*found.cast::<Vec<Image>>()).push(Image(slice::from_raw_parts(image.cast(), size))) };
            true
        }
        let mut found = Vec::<Self>::new();
        // SAFETY: the file has the length passed with it, and the vector outlives the iteration.
        unsafe {
            check(olIterateImages(file.as_ptr().cast(), file.len(), Some(push), (&raw mut found).cast()))
        }?;
        Ok(found)
    }

    pub fn format(self) -> Result<Format> {
        self.value(ol_image_info_t::FORMAT)
    }

    pub fn backend(self) -> Result<Backend> {
        self.value(ol_image_info_t::BACKEND)
    }

    /// Such as `sm_90`.
    pub fn architecture(self) -> Result<String> {
        let (start, length, name) = (self.start(), self.0.len(), ol_image_info_t::ARCHITECTURE);
        // SAFETY: the two forms of one query.
        unsafe {
            query::text(
                |size| olGetImageInfoSize(start, length, name, size),
                |size, value| olGetImageInfo(start, length, name, size, value),
            )
        }
    }

    /// Each global comes with at most `preview_size` bytes of its initial value.
    pub fn symbols(self, preview_size: usize) -> Result<Symbols> {
        /// # Safety
        /// `symbol` is the library's, and `state` is a `(Symbols, usize)` that nothing else is using.
        unsafe extern "C" fn push(symbol: *const ol_image_symbol_t, state: *mut c_void) -> bool {
            // SAFETY: the symbol is the library's, and the data is the pair below.
            unsafe {
                let (symbols, preview_size) = &mut *state.cast::<(Symbols, usize)>();
                symbols.add(&*symbol, *preview_size);
            }
            true
        }
        let mut state = (Symbols::default(), preview_size);
        // SAFETY: the image has the length passed with it, and the pair outlives the iteration.
        unsafe {
            check(olIterateImageSymbols(self.start(), self.0.len(), Some(push), (&raw mut state).cast()))
        }?;
        Ok(state.0)
    }

    /// Reads the initial value of a variable, which must have the size of `value`.
    pub fn read_global(self, name: &CStr, value: &mut [u8]) -> Result<()> {
        let (size, value) = (value.len(), value.as_mut_ptr().cast());
        // SAFETY: the image and the value have the lengths passed with them.
        unsafe { check(olReadImageGlobal(self.start(), self.0.len(), name.as_ptr(), size, value)) }
    }

    fn start(self) -> *const c_void {
        self.0.as_ptr().cast()
    }

    /// `T` is the query's type, and any bytes make a valid one.
    fn value<T>(self, name: ol_image_info_t) -> Result<T> {
        // SAFETY: every caller is above.
        unsafe { query::value(|size, value| olGetImageInfo(self.start(), self.0.len(), name, size, value)) }
    }
}

/// Changes the initial value of a variable, which must have the size of `value`.
pub fn write_global(image: &mut [u8], name: &CStr, value: &[u8]) -> Result<()> {
    let (length, image) = (image.len(), image.as_mut_ptr().cast());
    // SAFETY: the image and the value have the lengths passed with them, and cannot overlap.
    unsafe { check(olWriteImageGlobal(image, length, name.as_ptr(), value.len(), value.as_ptr().cast())) }
}

impl Symbols {
    /// # Safety
    /// The library is passing `symbol` to a callback.
    unsafe fn add(&mut self, symbol: &ol_image_symbol_t, preview_size: usize) {
        // SAFETY: the name is a C string, and each array has the length beside it.
        let (name, parameters, mut preview) = unsafe {
            (
                CStr::from_ptr(symbol.name).into(),
                copied(symbol.parameters, symbol.num_parameters),
                copied(symbol.value.cast::<u8>(), symbol.value_size.min(preview_size)),
            )
        };
        if symbol.kind == ol_symbol_kind_t::KERNEL {
            self.kernels.push(Kernel { name, parameters: symbol.knows_parameters.then_some(parameters) });
        } else {
            let (size, storage) = (symbol.variable_size, symbol.storage);
            preview.resize(size.min(preview_size), 0);
            let preview = (storage != Storage::UNKNOWN).then_some(preview);
            self.globals.push(Global { name, size, storage, preview });
        }
    }
}

/// # Safety
/// Unless `length` is 0, `start` points to that many elements.
unsafe fn copied<T: Copy>(start: *const T, length: usize) -> Vec<T> {
    // SAFETY: as promised.
    if length == 0 { Vec::new() } else { unsafe { slice::from_raw_parts(start, length) }.to_vec() }
}

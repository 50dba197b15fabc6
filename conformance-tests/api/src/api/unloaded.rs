//! Images in the caller's memory.

use std::ffi::{CStr, CString};
use std::slice;

use super::*;

/// The bytes of an image or of a file that holds some.
#[derive(Clone, Copy)]
pub struct Unloaded<'a>(pub &'a [u8]);

/// An `ol_image_symbol_t` that outlives its callback.
#[derive(Clone, Debug, PartialEq)]
pub enum ImageSymbol {
    /// The offset and size of each parameter, if the image tells them.
    Kernel {
        name: String,
        parameters: Option<Vec<[usize; 2]>>,
    },
    Variable {
        name: String,
        storage: ol_image_storage_t,
        value: Vec<u8>,
    },
}

type Visitor<'a, T> = &'a mut dyn FnMut(T) -> bool;

impl<'a> Unloaded<'a> {
    pub fn each_image(self, mut visit: Visitor<'_, &'a [u8]>) -> Result {
        /// # Safety
        /// `image` is readable for `size` bytes, and `visit` points to a `Visitor<&[u8]>` that nothing else is using.
        unsafe extern "C" fn forward(image: *const c_void, size: usize, visit: *mut c_void) -> bool {
            // SAFETY: the data is the visitor below, and the image lies inside the borrowed file.
            unsafe { (*visit.cast::<Visitor<&[u8]>>())(slice::from_raw_parts(image.cast(), size)) }
        }
        let (start, size) = (self.0.as_ptr().cast(), self.0.len());
        // SAFETY: the file comes with its own length, and the callback and its data belong together.
        unsafe { ol!(olIterateImages(start, size, Some(forward), (&raw mut visit).cast())) }
    }

    pub fn each_symbol(self, mut visit: Visitor<'_, ImageSymbol>) -> Result {
        /// # Safety
        /// `symbol` is the library's, and `visit` points to a `Visitor<ImageSymbol>` that nothing else is using.
        unsafe extern "C" fn forward(symbol: *const ol_image_symbol_t, visit: *mut c_void) -> bool {
            // SAFETY: the data is the visitor below, and the symbol lasts until this returns.
            unsafe { (*visit.cast::<Visitor<ImageSymbol>>())(ImageSymbol::copy(&*symbol)) }
        }
        let (start, size) = (self.0.as_ptr().cast(), self.0.len());
        // SAFETY: the image comes with its own length, and the callback and its data belong together.
        unsafe { ol!(olIterateImageSymbols(start, size, Some(forward), (&raw mut visit).cast())) }
    }

    pub fn read_global<T: Pod>(self, name: &str) -> Result<T> {
        let name = CString::new(name).expect("a name has no NUL");
        let (start, size) = (self.0.as_ptr().cast(), self.0.len());
        // SAFETY: the image and the value come with their own lengths, and the name is a C string.
        value_output(|value| unsafe {
            ol!(olReadImageGlobal(start, size, name.as_ptr(), size_of::<T>(), value))
        })
    }

    /// A copy with one variable changed. A failure must leave the copy as it was.
    pub fn with_global<T: Pod>(self, name: &str, value: T) -> Result<Vec<u8>> {
        let (name, mut copy) = (CString::new(name).expect("a name has no NUL"), self.0.to_vec());
        let (start, value) = (copy.as_mut_ptr().cast(), (&raw const value).cast());
        // SAFETY: as for `read_global`.
        unsafe { ol!(olWriteImageGlobal(start, copy.len(), name.as_ptr(), size_of::<T>(), value)) }
            .inspect_err(|error| assert!(copy == self.0, "image changed by {error}"))?;
        Ok(copy)
    }
}

impl ImageSymbol {
    /// # Safety
    ///
    /// The pointers in `symbol` must be as the header says.
    unsafe fn copy(symbol: &ol_image_symbol_t) -> Self {
        assert_eq!(symbol.Size, size_of_val(symbol));
        // SAFETY: by the caller's promise.
        let (name, parameters, start) = unsafe {
            (
                CStr::from_ptr(symbol.Name).to_string_lossy().into(),
                array(symbol.Parameters, symbol.NumParameters),
                array(symbol.Value.cast::<u8>(), symbol.ValueSize),
            )
        };
        if symbol.Kind == OL_SYMBOL_KIND_KERNEL {
            assert_eq!((symbol.VariableSize, symbol.Storage, start.len()), (0, 0, 0), "in kernel {name}");
            let parameters = parameters.iter().map(|parameter| [parameter.Offset, parameter.Size]).collect();
            return Self::Kernel { name, parameters: symbol.KnowsParameters.then_some(parameters) };
        }
        assert!(!symbol.KnowsParameters && parameters.is_empty(), "variable {name} has parameters");
        let value = [start, &vec![0; symbol.VariableSize - start.len()]].concat();
        Self::Variable { name, storage: symbol.Storage, value }
    }

    pub fn name(&self) -> &str {
        let (Self::Kernel { name, .. } | Self::Variable { name, .. }) = self;
        name
    }
}

/// # Safety
///
/// `start` must be null or point to `count` values that outlive the result.
unsafe fn array<'a, T>(start: *const T, count: usize) -> &'a [T] {
    assert_eq!(start.is_null(), count == 0, "an array is null exactly when it is empty");
    // SAFETY: by the caller's promise.
    if start.is_null() { &[] } else { unsafe { slice::from_raw_parts(start, count) } }
}

//! The answer to an info query, which serves both its value form and its size form.

use std::ffi::c_void;

use offload_hal::Value;
use offload_sys::{ol_dimensions_t, ol_errc_t};
use smallvec::SmallVec;

use crate::handles::Handle;
use crate::{Error, Result};

pub struct Info {
    bytes: SmallVec<[u8; 16]>,
    /// Set where the size is known but there is no value.
    refusal: Option<Error>,
}

impl Info {
    fn of(bytes: impl IntoIterator<Item = u8>) -> Self {
        Self { bytes: bytes.into_iter().collect(), refusal: None }
    }

    pub fn flag(value: bool) -> Self {
        Self::of([value.into()])
    }

    /// Also any enumerator.
    pub fn u32(value: u32) -> Self {
        Self::of(value.to_ne_bytes())
    }

    /// A size or a pointer.
    pub fn word(value: usize) -> Self {
        Self::of(value.to_ne_bytes())
    }

    pub fn words(values: impl IntoIterator<Item = usize>) -> Self {
        Self::of(values.into_iter().flat_map(usize::to_ne_bytes))
    }

    pub fn handle(handle: impl Handle) -> Self {
        Self::handles([handle])
    }

    pub fn handles(handles: impl IntoIterator<Item = impl Handle>) -> Self {
        Self::of(handles.into_iter().flat_map(|handle| handle.bits().to_ne_bytes()))
    }

    pub fn text(text: impl AsRef<[u8]>) -> Self {
        Self::of(text.as_ref().iter().copied().chain([0]))
    }

    pub fn refused(self, error: Error) -> Self {
        Self { refusal: Some(error), ..self }
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// # Safety
    /// `buffer` can take `capacity` bytes.
    pub unsafe fn write(self, capacity: usize, buffer: *mut c_void) -> Result<()> {
        let size = self.size();
        if let Some(error) = self.refusal {
            return Err(error);
        }
        if capacity < size {
            let message = format!("the value has {size} bytes, but PropSize is {capacity}");
            return Err(Error::new(ol_errc_t::INVALID_SIZE, message));
        }
        // SAFETY: it fits, as just checked.
        unsafe { buffer.cast::<u8>().copy_from_nonoverlapping(self.bytes.as_ptr(), size) };
        Ok(())
    }
}

impl From<Value> for Info {
    fn from(value: Value) -> Self {
        match value {
            Value::Bool(flag) => Self::flag(flag),
            Value::U32(number) => Self::u32(number),
            Value::U64(number) => Self::of(number.to_ne_bytes()),
            Value::Word(word) => Self::word(word),
            Value::Dimensions(ol_dimensions_t { x, y, z }) => {
                Self::of([x, y, z].into_iter().flat_map(u32::to_ne_bytes))
            }
            Value::Text(text) => Self::text(text),
        }
    }
}

//! The pairs of `olGet*Info` and `olGet*InfoSize`.

use std::ffi::CStr;

use bytemuck::CheckedBitPattern;

use super::*;

pub trait Info {
    /// The name of the enum that lists the properties.
    fn properties(&self) -> &'static str;

    fn info_size(&self, property: u32) -> Result<usize>;

    fn read_info(&self, property: u32, buffer: &mut [u8]) -> Result;

    fn info_bytes(&self, property: u32) -> Result<Vec<u8>> {
        let mut bytes = vec![UNTOUCHED; self.info_size(property)?];
        self.read_info(property, &mut bytes)?;
        Ok(bytes)
    }

    /// Reads a property, which must have the size of a `T` and be a valid one.
    fn info<T: CheckedBitPattern>(&self, property: u32) -> Result<T>
    where
        Self: Sized,
    {
        let value = bytemuck::checked::try_pod_read_unaligned(&self.info_bytes(property)?);
        Ok(value.unwrap_or_else(|error| panic!("{}: {error}", name_of(property, self.properties()))))
    }

    /// Reads a string, whose size must count exactly one NUL.
    fn text(&self, property: u32) -> Result<String> {
        match CStr::from_bytes_with_nul(&self.info_bytes(property)?) {
            Ok(text) => Ok(text.to_string_lossy().into()),
            Err(error) => panic!("{}: {error}", name_of(property, self.properties())),
        }
    }
}

/// What `olGetMemInfo` asks about: an address as one context sees it.
pub struct Allocation(pub Context, pub Memory);

macro_rules! queries {
    ($($object:ty, $it:ident => $properties:ident, $value:ident, $size:ident($($subject:expr),*);)*) => {$(
        impl Info for $object {
            fn properties(&self) -> &'static str {
                stringify!($properties)
            }

            fn info_size(&self, property: $properties) -> Result<usize> {
                let $it = self;
                // SAFETY: only the output is dereferenced.
                output(|size| unsafe { ol!($size($($subject),*, property, size)) })
            }

            fn read_info(&self, property: $properties, buffer: &mut [u8]) -> Result {
                let $it = self;
                // SAFETY: only the buffer is dereferenced, and it comes with its own length.
                unsafe { ol!($value($($subject),*, property, buffer.len(), buffer.as_mut_ptr().cast())) }
            }
        }
    )*};
}

queries! {
    Platform, it => ol_platform_info_t, olGetPlatformInfo, olGetPlatformInfoSize(it.raw());
    Device, it => ol_device_info_t, olGetDeviceInfo, olGetDeviceInfoSize(it.raw());
    Context, it => ol_context_info_t, olGetContextInfo, olGetContextInfoSize(it.raw());
    Queue, it => ol_queue_info_t, olGetQueueInfo, olGetQueueInfoSize(it.raw());
    Event, it => ol_event_info_t, olGetEventInfo, olGetEventInfoSize(it.raw());
    Program, it => ol_program_info_t, olGetProgramInfo, olGetProgramInfoSize(it.raw());
    Symbol, it => ol_symbol_info_t, olGetSymbolInfo, olGetSymbolInfoSize(it.raw());
    Unloaded<'_>, it => ol_image_info_t, olGetImageInfo, olGetImageInfoSize(it.0.as_ptr().cast(), it.0.len());
    Allocation, it => ol_mem_info_t, olGetMemInfo, olGetMemInfoSize(it.0.raw(), it.1.raw());
}

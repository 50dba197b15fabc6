pub use offload_sys::ol_transport_t as Transport;
use offload_sys::*;

use crate::error::check;
use crate::{Device, Platform, Result, query};

/// One reference to the running library. Dropping the last one shuts it down.
///
/// ```
/// let library = offload::Library::init()?;
/// for device in library.devices()? {
///     println!("{} has {} bytes", device.name()?, device.memory_size()?);
/// }
/// # Ok::<(), offload::Error>(())
/// ```
pub struct Library(());

impl Library {
    pub fn init() -> Result<Self> {
        // SAFETY: the argument is optional.
        unsafe { check(olInit(std::ptr::null())) }.map(Self)
    }

    /// Keeps the library running to the very end of the process, through its exit handlers and destructors.
    pub fn keep_for_ever(self) -> Result<&'static Self> {
        // SAFETY: it takes no arguments.
        unsafe { check(olKeepAliveAtExit()) }?;
        Ok(Box::leak(Box::new(self)))
    }

    pub fn platforms(&self) -> Result<Vec<Platform>> {
        // SAFETY: an iteration entry point.
        let handles = unsafe { query::collect(|callback, data| olIteratePlatforms(callback, data)) }?;
        Ok(handles.into_iter().map(Platform).collect())
    }

    /// Starts every platform.
    pub fn devices(&self) -> Result<Vec<Device>> {
        // SAFETY: an iteration entry point.
        let handles = unsafe { query::collect(|callback, data| olIterateDevices(callback, data)) }?;
        Ok(handles.into_iter().map(Device).collect())
    }

    /// The devices that can load `image`. Starts only the platforms that know its format.
    pub fn devices_for(&self, image: &[u8]) -> Result<Vec<Device>> {
        // SAFETY: an iteration entry point, and the image has the length passed with it.
        let handles = unsafe {
            query::collect(|callback, data| {
                olIterateCompatibleDevices(image.as_ptr().cast(), image.len(), callback, data)
            })
        }?;
        Ok(handles.into_iter().map(Device).collect())
    }
}

/// Becomes the far end of remote devices, until the client leaves and the process ends.
pub fn serve(transport: Transport) -> Result<()> {
    // SAFETY: it takes no pointers.
    unsafe { check(olServe(transport)) }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: it takes no arguments.
        unsafe { olShutDown() };
    }
}

//! Declared variables. A file that has some gets a [`Twin`] on each device, in which its regions run.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use offload::Address;
use offload_process::sync::Mutex;
use offload_support::{Environment, Origin};
use offload_twin::{Object, Twin};

use crate::clauses::section;
use crate::error::{Error, Result};

#[derive(Default)]
pub struct Globals {
    /// [`loads`] when the process was last searched.
    searched: AtomicU64,
    images: Mutex<Vec<Image>>,
}

struct Image {
    original: Range<usize>,
    twin: Twin,
}

impl Globals {
    pub fn lock(&self) -> impl Sized {
        self.images.lock()
    }

    /// Makes the variables of every loaded file present.
    ///
    /// Threads that race here repeat each other's work rather than wait, since one of them may be inside `dlopen`.
    pub fn catch_up(&self, device: offload::Device, environment: &Environment) -> Result<()> {
        let loads = loads();
        if self.searched.load(Ordering::Acquire) != loads {
            Object::all().iter().try_for_each(|object| self.load(object, device, environment))?;
            self.searched.fetch_max(loads, Ordering::Release);
        }
        Ok(())
    }

    fn load(&self, object: &Object, device: offload::Device, environment: &Environment) -> Result<()> {
        let is_known = |images: &[Image]| images.iter().any(|image| image.original == object.span());
        // SAFETY: it has just been found.
        let variables = unsafe { object.variables() };
        if variables.iter().all(|variable| variable.is_link) || is_known(&self.images.lock()) {
            return Ok(());
        }
        if !variables.iter().all(|variable| object.span().contains(&variable.address)) {
            return Err(Error::misuse(format_args!(
                "{:?} declares a variable that another file uses too, and each file has its own device copies",
                object.path()
            )));
        }
        object.keep_loaded();
        // SAFETY: there are no imports, and the original stays.
        let twin = unsafe { Twin::load(object, environment.context(), device, &[]) }?;
        let mut images = self.images.lock();
        if is_known(&images) {
            drop(images);
            return Ok(());
        }
        // A `link` variable is mapped like any other: GCC lets no routine name it, and passes a region its address.
        for (variable, copy) in
            variables.iter().zip(twin.variables()).filter(|(it, _)| it.size > 0 && !it.is_link)
        {
            environment.associate(section(variable.address, variable.size)?, copy.address, Origin::Global)?;
        }
        images.push(Image { original: object.span(), twin });
        Ok(())
    }

    /// The function to call for a region.
    pub fn function(&self, original: usize) -> Address {
        let images = self.images.lock();
        images
            .iter()
            .find(|it| it.original.contains(&original))
            .map_or(original, |it| it.twin.function(original))
    }
}

/// How many files the process has ever loaded.
fn loads() -> u64 {
    unsafe extern "C" fn first(object: *mut libc::dl_phdr_info, _: usize, loads: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid description, and the number below.
        unsafe { *loads.cast::<u64>() = (*object).dlpi_adds };
        1
    }
    let mut loads = 0_u64;
    // SAFETY: the callback gets the data that it expects.
    unsafe { libc::dl_iterate_phdr(Some(first), (&raw mut loads).cast()) };
    loads
}

//! The CPU device. libgomp names a region by the host's function, and it runs in the device's twin of that object.

mod answers;
mod variables;

use std::collections::HashMap;
use std::ops::Range;
use std::ptr::null;
use std::sync::Arc;

use offload::{Address, Queue};
use offload_process::sync::Mutex;
use offload_twin::{Object, Twin};

pub use self::answers::MOST_DEVICES;
pub use self::variables::register_variables;
use self::variables::{OUR_FORMAT, distinct};
use crate::abi::{Arguments, Entry, ImageVersion};
use crate::error::{Result, refuse};
use crate::libgomp::{self, Region};
use crate::queue;
use crate::session::Session;

pub struct Cpu {
    number: usize,
    images: Mutex<HashMap<usize, Arc<Image>>>,
    /// Where each region runs that has no image. Their objects are never unloaded.
    strays: Mutex<HashMap<usize, Option<Arc<Image>>>>,
}

struct Image {
    span: Range<usize>,
    /// `None` for an object that cannot be copied and declares no variable, whose own code will do.
    twin: Option<Twin>,
}

impl Cpu {
    pub fn new(number: usize) -> Self {
        Self { number, images: Mutex::default(), strays: Mutex::default() }
    }

    /// # Safety
    /// `key` lies in a loaded object, which stays until the image is unloaded.
    pub unsafe fn load(&self, session: &Session, version: ImageVersion, key: usize) -> Result<Vec<Entry>> {
        let Some(object) = Object::containing(key) else {
            return refuse("its file cannot be read, or lacks the section .gnu.offload_funcs");
        };
        // SAFETY: as promised.
        let image = unsafe { self.copy(session, &object) }?;
        let variables = image.twin.as_ref().map_or(&[][..], Twin::variables);
        let variables: Vec<_> = variables.iter().map(|it| Entry::new(it.address, it.size)).collect();
        let mut entries: Vec<_> = if version.format() == OUR_FORMAT {
            distinct(&object, &variables).copied().collect()
        } else {
            // libgomp does not look at the entries of functions that the host has too.
            std::iter::repeat_n(Entry::default(), object.function_count()).chain(variables).collect()
        };
        entries.push(Entry::default());
        self.images.lock().insert(key, Arc::new(image));
        Ok(entries)
    }

    pub fn unload(&self, key: usize) {
        let image = self.images.lock().remove(&key);
        // Unloading takes the loader's lock, which must come before ours.
        drop(image);
    }

    /// # Safety
    /// The object stays loaded while the copy is used.
    unsafe fn copy(&self, session: &Session, object: &Object) -> Result<Image> {
        // SAFETY: as promised.
        let variables = unsafe { object.variables() };
        if variables.iter().any(|variable| variable.is_link) {
            let path = object.path();
            return refuse(format!(
                "{path:?} declares a variable with `link`, which the CPU device does not support"
            ));
        }
        let twin = (object.is_position_independent() || !variables.is_empty())
            // SAFETY: as promised, and the answers have the types of libgomp's functions.
            .then(|| unsafe {
                Twin::load(object, &session.context, session.device, &answers::imports(self.number))
            });
        Ok(Image { span: object.span(), twin: twin.transpose()? })
    }

    fn image_of(&self, session: &Session, function: usize) -> Result<Option<Arc<Image>>> {
        let holds = |image: &&Arc<Image>| image.span.contains(&function);
        if let Some(image) = self.images.lock().values().find(holds) {
            return Ok(Some(image.clone()));
        }
        let strays = self.strays.lock();
        if let Some(known) = strays
            .get(&function)
            .cloned()
            .or_else(|| strays.values().flatten().find(holds).cloned().map(Some))
        {
            return Ok(known);
        }
        drop(strays);
        let image = Object::containing(function).map(|object| {
            object.keep_loaded();
            // SAFETY: it has just been made to stay.
            unsafe {
                if !object.variables().is_empty() {
                    return refuse(format!(
                        "{:?} declares variables, and was loaded after the devices were first used; link the program \
                         with it, or build it with -foffload=nvptx-none",
                        object.path()
                    ));
                }
                self.copy(session, &object).map(Arc::new)
            }
        });
        let image = image.transpose()?;
        Ok(self.strays.lock().entry(function).or_insert_with(|| image.clone()).clone())
    }

    /// The image keeps the code loaded.
    fn region(&self, session: &Session, function: usize) -> Result<(Region, Option<Arc<Image>>)> {
        let image = self.image_of(session, function)?;
        let twin = image.as_ref().and_then(|image| image.twin.as_ref());
        let code =
            std::ptr::with_exposed_provenance::<()>(twin.map_or(function, |twin| twin.function(function)));
        // SAFETY: libgomp passes only regions, and the same place in a twin holds the same code.
        Ok((unsafe { std::mem::transmute::<*const (), Region>(code) }, image))
    }

    /// # Safety
    /// `function` is a region, and `variables` and `bounds` are what libgomp made for it.
    pub unsafe fn run_openmp(
        &self,
        session: &Session,
        function: usize,
        variables: Address,
        bounds: *const isize,
    ) -> Result<()> {
        const HOST: i32 = -2;
        let (region, _image) = self.region(session, function)?;
        // Called directly, it would be inside the caller's team and change the caller's settings. libgomp's own way of
        // running a region on the host gives it a fresh state, and with nothing to map passes the variables on.
        // SAFETY: as promised.
        unsafe {
            (libgomp::accepted()?.target)(HOST, region, 0, variables, null(), null(), 0, null(), bounds)
        };
        Ok(())
    }

    /// # Safety
    /// As for [`Session::run_openacc`].
    pub unsafe fn run_openacc(
        &self,
        session: &Session,
        queue: Option<&Queue>,
        function: usize,
        arguments: Arguments,
    ) -> Result<()> {
        let (region, _image) = self.region(session, function)?;
        let run = move || {
            let table = match &arguments {
                Arguments::OnHost(addresses) => addresses.as_ptr().expose_provenance(),
                Arguments::OnDevice(table) => *table,
            };
            // SAFETY: as promised, and queues are waited for before an image is unloaded.
            unsafe { region(table) }
        };
        match queue {
            Some(queue) => queue::call(queue, run)?,
            None => run(),
        }
        Ok(())
    }
}

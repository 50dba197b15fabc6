//! The CPU device. libgomp names a region by the host's function, and it runs in the device's twin of that object.

mod answers;
mod variables;

use std::collections::HashMap;
use std::ptr::null;

use offload::{Address, Queue};
use offload_process::sync::Mutex;
use offload_twin::{Code, Object, Target, Twins};

pub use self::answers::MOST_DEVICES;
pub use self::variables::register_variables;
use self::variables::{OUR_FORMAT, distinct};
use crate::abi::{Arguments, Entry, ImageVersion};
use crate::error::{Result, refuse, warn};
use crate::libgomp::{self, Region};
use crate::queue;
use crate::session::Session;

pub struct Cpu {
    number: usize,
    twins: Twins,
    images: Mutex<HashMap<usize, Code>>,
    /// The objects that have regions and no image. They are never unloaded.
    strays: Mutex<Vec<Code>>,
}

impl Cpu {
    pub fn new(number: usize) -> Self {
        Self { number, twins: Twins::default(), images: Mutex::default(), strays: Mutex::default() }
    }

    /// # Safety
    /// `key` lies in a loaded object, which stays until the image is unloaded.
    pub unsafe fn load(&self, session: &Session, version: ImageVersion, key: usize) -> Result<Vec<Entry>> {
        let Some(object) = Object::containing(key).filter(Object::has_tables) else {
            return refuse("its file cannot be read, or lacks the section .gnu.offload_funcs");
        };
        // SAFETY: as promised.
        let (variables, code) = unsafe { (object.variables(), self.code_at(session, key)?) };
        if variables.iter().any(|variable| variable.is_link) {
            let path = object.path();
            return refuse(format!(
                "{path:?} declares a variable with `link`, which the CPU device does not support"
            ));
        }
        let variables: Vec<_> =
            variables.iter().map(|it| Entry::new(code.translate(it.address), it.size)).collect();
        let mut entries: Vec<_> = if version.format() == OUR_FORMAT {
            distinct(&object, &variables).copied().collect()
        } else {
            // libgomp does not look at the entries of functions that the host has too.
            std::iter::repeat_n(Entry::default(), object.function_count()).chain(variables).collect()
        };
        entries.push(Entry::default());
        self.images.lock().insert(key, code);
        Ok(entries)
    }

    pub fn unload(&self, key: usize) {
        self.twins.forget(key);
        let image = self.images.lock().remove(&key);
        // Unloading takes the loader's lock, which must come before ours.
        drop(image);
    }

    /// # Safety
    /// The object that holds `address` stays loaded while its code is used.
    unsafe fn code_at(&self, session: &Session, address: usize) -> Result<Code> {
        let (context, device, imports) = (&session.context, session.device, &answers::imports(self.number));
        // SAFETY: as promised, and the answers have the types of libgomp's functions.
        Ok(unsafe { self.twins.code_at(address, &Target { context, device, imports, warn: |it| warn(it) }) }?)
    }

    fn image_at(&self, address: usize) -> Option<Code> {
        self.images.lock().values().find(|code| code.holds(address)).cloned()
    }

    fn code_of(&self, session: &Session, function: usize) -> Result<Code> {
        let stray = || self.strays.lock().iter().find(|code| code.holds(function)).cloned();
        if let Some(code) = self.image_at(function).or_else(stray) {
            return Ok(code);
        }
        Object::containing(function).inspect(Object::keep_loaded);
        // SAFETY: it has just been made to stay.
        let code = unsafe { self.code_at(session, function) }?;
        if let Some((path, _)) = code.declarers().find(|&(_, start)| self.image_at(start).is_none()) {
            return refuse(format!(
                "{path:?} declares variables, and was loaded after the devices were first used; link the program \
                 with it, or build it with -foffload=nvptx-none"
            ));
        }
        self.strays.lock().push(code.clone());
        Ok(code)
    }

    /// The region stays loaded for as long as the [`Code`] does.
    fn region(&self, session: &Session, function: usize) -> Result<(Region, Code)> {
        let code = self.code_of(session, function)?;
        let region = std::ptr::with_exposed_provenance::<()>(code.translate(function));
        // SAFETY: libgomp passes only regions, and the same place in a twin holds the same code.
        Ok((unsafe { std::mem::transmute::<*const (), Region>(region) }, code))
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
        let (region, _code) = self.region(session, function)?;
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
        let (region, _code) = self.region(session, function)?;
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

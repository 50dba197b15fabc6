//! A device's twins, of which each object has one at most.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use offload::Address;
use offload_process::sync::Mutex;

use crate::reach::{self, Reached};
use crate::twin::Twin;
use crate::{Object, Result, Target};

#[derive(Default)]
pub struct Twins(Mutex<Vec<Arc<Twin>>>);

/// What a device runs for one object. It keeps loaded the object's twin, if there is one, and those that that needs.
#[derive(Clone)]
pub struct Code {
    original: Range<usize>,
    twins: Arc<[Arc<Twin>]>,
}

impl Code {
    fn of_the_host(original: Range<usize>) -> Self {
        Self { original, twins: Arc::default() }
    }

    /// Whether the address lies in the object.
    #[inline]
    pub fn holds(&self, address: usize) -> bool {
        self.original.contains(&address)
    }

    pub fn is_twin(&self) -> bool {
        !self.twins.is_empty()
    }

    /// The device's address for a function or a declared variable of the object.
    #[inline]
    pub fn translate(&self, address: usize) -> Address {
        self.twins.iter().find_map(|twin| twin.translate(address)).unwrap_or(address)
    }

    /// The path and the first address of each object whose declared variables it may use.
    pub fn declarers(&self) -> impl Iterator<Item = (&Path, usize)> {
        self.twins.iter().filter(|it| !it.variables.is_empty()).map(|it| (&*it.path, it.original.start))
    }
}

impl Twins {
    pub fn lock(&self) -> impl Sized {
        self.0.lock()
    }

    /// Loads what the regions of the object at `address` need. Any other object that gets a twin for it stays for good.
    ///
    /// # Safety
    /// Each import is what the code expects, and the object stays loaded for as long as its twin is used.
    pub unsafe fn code_at(&self, address: usize, target: &Target<'_>) -> Result<Code> {
        let Some(object) = Object::containing(address) else {
            warn_once(target, "a file that has regions".into(), "was deleted, or cannot be read");
            return Ok(Code::of_the_host(address..address + 1));
        };
        let (original, name) = (object.span(), format!("{:?}", object.path()));
        if !object.has_tables() {
            let why = "has no table of declared variables, as when its GCC was built with no offload targets or \
                       the linker had --gc-sections";
            warn_once(target, name, why);
            return Ok(Code::of_the_host(original));
        }
        let can_be_copied = object.is_position_independent();
        // SAFETY: as promised.
        let reach = unsafe { reach::from(object) }?;
        if reach.holds_variables || can_be_copied && (reach.has_variables || !target.imports.is_empty()) {
            let objects: Vec<_> = [reach.root].into_iter().chain(reach.others).collect();
            // SAFETY: as promised.
            return Ok(Code { original, twins: unsafe { self.load(&objects, target) }? });
        }
        if reach.has_variables {
            warn_once(
                target,
                name,
                "calls a library that has declared variables, and was built without -fPIE -pie",
            );
        }
        Ok(Code::of_the_host(original))
    }

    /// The twin of the object at `address` is unloaded once no [`Code`] has it.
    pub fn forget(&self, address: usize) {
        let twins: Vec<_> = self.0.lock().extract_if(.., |it| it.original.contains(&address)).collect();
        // Unloading takes the loader's lock, which must come before ours.
        drop(twins);
    }

    /// Threads that race here repeat each other's work rather than wait, since one of them may be inside `dlopen`.
    ///
    /// # Safety
    /// As for [`code_at`](Self::code_at), whose object is the first.
    unsafe fn load(&self, objects: &[Reached], target: &Target<'_>) -> Result<Arc<[Arc<Twin>]>> {
        let find = |twins: &[Arc<Twin>], it: &Reached| {
            twins.iter().find(|twin| twin.original == it.object.span()).cloned()
        };
        loop {
            let mut all = self.0.lock().clone();
            let known = all.len();
            let missing: Vec<_> = objects.iter().filter(|it| find(&all, it).is_none()).collect();
            for Reached { object, .. } in &missing {
                if object.span() != objects[0].object.span() {
                    object.keep_loaded();
                }
                // SAFETY: as promised.
                all.push(Arc::new(unsafe { Twin::load(object, target) }?));
            }
            let twins: Arc<[_]> = objects.iter().filter_map(|it| find(&all, it)).collect();

            let mut shared = self.0.lock();
            if missing.iter().all(|it| find(&shared, it).is_none()) {
                for (reached, twin) in missing.iter().zip(&all[known..]) {
                    // SAFETY: nothing has run in a new twin yet.
                    unsafe { link(twin, reached, &twins, &shared) };
                    shared.push(twin.clone());
                }
                return Ok(twins);
            }
        }
    }
}

/// Makes a twin refer to those that it `needs`, rather than to their originals.
///
/// # Safety
/// The twin is that of `reached`, is not in use, and is not among the `older` ones.
unsafe fn link(twin: &Twin, reached: &Reached, needs: &[Arc<Twin>], older: &[Arc<Twin>]) {
    let translate = |address| needs.iter().find_map(|twin| twin.translate(address));
    let pointer = std::ptr::with_exposed_provenance_mut::<u8>;
    for link in &reached.links {
        if let (Some(slot), Some(target)) = (twin.translate(link.slot), translate(link.target)) {
            // SAFETY: the slot is a writable word of the twin.
            unsafe { pointer(slot).cast::<usize>().write_unaligned(target) };
        }
    }
    // The executable's twin got the host's present value of a library's variable, where the first value is due.
    for (variable, own) in twin.variables.iter().filter(|(it, _)| !it.is_link) {
        if needs.iter().any(|it| it.borrowed.contains(&variable.address))
            && !older.iter().any(|it| it.lists(variable))
            && let Some(place) = translate(variable.address)
        {
            // SAFETY: both are that variable, in twins, and the loader wrote the first too.
            unsafe { pointer(place).copy_from(pointer(*own), variable.size) };
        }
    }
}

fn warn_once(target: &Target<'_>, file: String, why: &str) {
    static WARNED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let message = format!("{file} {why}: its regions will use the host's copy of any declared variable");
    if WARNED.lock().insert(file) {
        (target.warn)(&message);
    }
}

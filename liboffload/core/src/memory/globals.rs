//! The global variables whose addresses have been given out, so that copies respect their extent and lifetime.

use std::collections::BTreeMap;
use std::sync::{Arc, RwLock};

use offload_hal::{self as hal, Address};
use offload_process::sync::{Mutex, unpoisoned};

use super::Space;
use crate::work::Resource;
use crate::{Error, Result};

struct Known {
    size: usize,
    is_writable: bool,
    name: String,
    program: Arc<dyn hal::Program>,
}

static GLOBALS: RwLock<BTreeMap<(Space, Address), Known>> = RwLock::new(BTreeMap::new());

/// One program's part of the record, withdrawn when this is dropped.
#[derive(Default)]
pub struct KnownGlobals(Mutex<Vec<(Space, Address)>>);

impl KnownGlobals {
    pub fn add(&self, space: Space, program: &Arc<dyn hal::Program>, global: &hal::Global, name: String) {
        let (start, mut globals) = ((space, global.address), unpoisoned(GLOBALS.write()));
        // Of two names for one address, the larger one counts.
        if global.size > globals.get(&start).map_or(0, |known| known.size) {
            globals.insert(
                start,
                Known { size: global.size, is_writable: global.is_writable, name, program: program.clone() },
            );
            self.0.lock().push(start);
        }
    }
}

impl Drop for KnownGlobals {
    fn drop(&mut self) {
        let mut globals = unpoisoned(GLOBALS.write());
        for start in self.0.lock().iter() {
            globals.remove(start);
        }
    }
}

pub fn lock_all() -> impl Sized {
    unpoisoned(GLOBALS.write())
}

/// The program in one of whose globals the range starts, if any. Fails if the range leaves that global, or
/// `writes` a constant.
pub fn program_holding(
    side: &'static str,
    writes: bool,
    space: Space,
    address: Address,
    size: usize,
) -> Result<Option<Resource>> {
    let globals = unpoisoned(GLOBALS.read());
    let holder = globals
        .range((space, 0)..=(space, address))
        .next_back()
        .map(|((_, start), known)| (address - start, known));
    let Some((offset, known)) = holder.filter(|(offset, known)| *offset < known.size) else {
        return Ok(None);
    };
    if size > known.size - offset {
        let object = format!("the variable {:?}", known.name);
        return Err(Error::PastEnd { side, size, offset, object, length: known.size }.into());
    }
    if writes && !known.is_writable {
        return Err(Error::ReadOnly(known.name.clone()).into());
    }
    Ok(Some(known.program.clone()))
}

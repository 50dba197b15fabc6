//! Tells libgomp of declared variables. It learns of them only with an image, and a program may have none.

use std::collections::HashSet;

use offload_twin::Object;

use crate::abi::{ImageVersion, NVPTX};
use crate::error::Result;
use crate::libgomp;

/// No compiler writes this format. Such an image has no regions, and is named by the start of its object.
pub const OUR_FORMAT: u16 = 0x6f6c;

pub fn register_variables() -> Result<()> {
    let libgomp = libgomp::accepted()?;
    for object in Object::all() {
        // SAFETY: it has just been found among the loaded objects.
        let variables = unsafe { object.variables() };
        if variables.is_empty() || has_ptx(&object) {
            continue;
        }
        object.keep_loaded();
        let table = distinct(&object, &variables).map(|it| [it.address, it.size]).collect::<Vec<_>>().leak();
        let table = table.as_ptr_range();
        let tables =
            Box::leak(Box::new([0, 0, table.start.expose_provenance(), table.end.expose_provenance()]));
        // SAFETY: the tables are laid out as version 1 has them, and last for ever.
        unsafe {
            (libgomp.register_image)(ImageVersion::new(1, OUR_FORMAT), tables, NVPTX, object.span().start)
        };
    }
    Ok(())
}

/// Takes one of `items`, which match the object's table, for each variable. Every source file that defines an inline
/// variable lists it, even in another object than the one that holds it.
pub fn distinct<'a, T>(object: &Object, items: &'a [T]) -> impl Iterator<Item = &'a T> + use<'a, T> {
    // SAFETY: callers have a loaded object, and one that it refers to is loaded too.
    let table = |object: &Object| unsafe { object.variables() };
    let (variables, span) = (table(object), object.span());
    let holders = variables.iter().filter(|it| !span.contains(&it.address));
    let holders = holders.filter_map(|it| Object::containing(it.address));
    let mut seen: HashSet<_> = holders.flat_map(|holder| table(&holder)).map(|it| it.address).collect();
    items
        .iter()
        .zip(variables)
        .filter(move |(_, it)| it.size > 0 && seen.insert(it.address))
        .map(|(item, _)| item)
}

/// Such an object registers an image itself, and libgomp takes no variable twice.
fn has_ptx(object: &Object) -> bool {
    let Ok(file) = object.read() else { return false };
    let holds = |text: &[u8]| {
        // SAFETY: both slices have the lengths passed with them.
        !unsafe { libc::memmem(file.as_ptr().cast(), file.len(), text.as_ptr().cast(), text.len()) }.is_null()
    };
    holds(b"GOMP_offload_register_ver") && holds(b"\n.address_size 64")
}

//! Linking PTX modules. The double makes no machine code, so what it hands out as a cubin is the sources.

use std::collections::BTreeMap;

use super::ptx::{self, Definition, Item, Linkage};
use super::{Image, Rejection, Result};
use crate::status::{Code, INVALID_PTX, UNKNOWN};

const MAGIC: &str = "\x7fLINKED";
const SEPARATOR: &str = "\x1e";
/// What the driver itself defines.
const SYSTEM_CALLS: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

pub fn pack(sources: &[String]) -> String {
    format!("{MAGIC}{}\0", sources.join(SEPARATOR))
}

pub fn unpack(text: &str) -> Option<impl Iterator<Item = &str>> {
    Some(text.strip_prefix(MAGIC)?.split(SEPARATOR))
}

pub fn load_alone(source: &str, capability: u32) -> Result<Image> {
    resolve([source], capability, INVALID_PTX)
}

pub fn link<'a>(sources: impl IntoIterator<Item = &'a str>, capability: u32) -> Result<Image> {
    resolve(sources, capability, UNKNOWN)
}

fn resolve<'a>(sources: impl IntoIterator<Item = &'a str>, capability: u32, code: Code) -> Result<Image> {
    let mut exported = BTreeMap::<&str, Definition>::new();
    let (mut private, mut imports) = (Vec::new(), Vec::new());
    for source in sources {
        let unit = ptx::parse(source, capability)?;
        imports.extend(unit.imports);
        for definition in unit.definitions {
            let name = definition.name;
            match (definition.linkage, exported.get(name).map(|earlier| earlier.linkage)) {
                (Linkage::Private, _) => private.push(definition),
                (Linkage::Visible, Some(Linkage::Visible)) => {
                    return Err(Rejection {
                        code,
                        log: format!("error   : Multiple definition of '{name}'"),
                    });
                }
                (Linkage::Weak, Some(_)) => {}
                _ => _ = exported.insert(name, definition),
            }
        }
    }
    if let Some(name) =
        imports.iter().find(|name| !exported.contains_key(*name) && !SYSTEM_CALLS.contains(name))
    {
        return Err(Rejection { code, log: format!("error   : Undefined reference to '{name}'") });
    }
    let mut image = Image { uses_heap: imports.contains(&"malloc"), ..Image::default() };
    // Where two modules have a private symbol of one name, the first stands for both.
    for definition in private {
        exported.entry(definition.name).or_insert(definition);
    }
    for definition in exported.into_values() {
        match definition.item {
            Item::Variable(variable) => image.variables.push(variable),
            Item::Kernel(kernel) => image.kernels.push(kernel),
            Item::Function | Item::Shared(_) => {}
        }
    }
    Ok(image)
}

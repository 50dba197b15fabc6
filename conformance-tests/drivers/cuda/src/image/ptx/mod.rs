//! The declarations of a PTX module.

mod code;
mod data;
#[cfg(test)]
mod tests;
mod tokens;

use rustc_hash::FxHashSet;
use tokens::Tokens;

use super::{Kernel, Rejection, Result, Variable};
use crate::settings::SETTINGS;
use crate::status::UNSUPPORTED_PTX_VERSION;

#[derive(Default)]
pub struct Unit<'a> {
    pub definitions: Vec<Definition<'a>>,
    /// What the module uses and leaves to others to define.
    pub imports: Vec<&'a str>,
}

pub struct Definition<'a> {
    pub name: &'a str,
    pub linkage: Linkage,
    pub item: Item,
}

#[derive(Clone, Copy)]
pub enum Linkage {
    Private,
    Weak,
    Visible,
}

pub enum Item {
    Variable(Variable),
    /// Bytes of shared memory.
    Shared(usize),
    Kernel(Kernel),
    Function,
}

pub fn parse(source: &str, capability: u32) -> Result<Unit<'_>> {
    let mut tokens = Tokens::new(source);
    header(&mut tokens, capability)?;
    let mut unit = Unit::default();
    let mut used = Vec::new();
    loop {
        match tokens.peek() {
            "" => break,
            ".file" | ".address_size" => tokens.skip_line(),
            ".section" => tokens.skip_past("}")?,
            ".pragma" | ".alias" => tokens.skip_past(";")?,
            _ => statement(&mut tokens, &mut unit, &mut used)?,
        }
    }
    let mut undefined: FxHashSet<_> = used.into_iter().collect();
    unit.definitions.iter().for_each(|definition| _ = undefined.remove(definition.name));
    unit.imports.retain(|name| undefined.contains(name));
    Ok(unit)
}

fn header(tokens: &mut Tokens, capability: u32) -> Result<()> {
    tokens.expect(".version")?;
    let version =
        tokens.peek().split_once('.').and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
    let version: (i32, i32) = version.ok_or_else(|| tokens.unexpected())?;
    // CUDA 11 brought PTX 7, and the two have kept roughly in step.
    if version > (SETTINGS.version / 1000 - 4, SETTINGS.version % 1000 / 10) {
        let rejection = tokens.error(&format!("Unsupported .version {}", tokens.peek()));
        return Err(Rejection { code: UNSUPPORTED_PTX_VERSION, ..rejection });
    }
    tokens.next()?;
    tokens.expect(".target")?;
    let target = tokens.peek();
    let architecture =
        target.strip_prefix("sm_").and_then(|name| name.trim_end_matches(['a', 'f']).parse().ok());
    let architecture: u32 = architecture.ok_or_else(|| tokens.unexpected())?;
    if architecture > capability || (target.ends_with('a') && architecture != capability) {
        return Err(tokens.error(&format!("The target {target} does not run on sm_{capability}")));
    }
    tokens.next()?;
    while tokens.eat(",") {
        tokens.name()?;
    }
    Ok(())
}

fn statement<'a>(tokens: &mut Tokens<'a>, unit: &mut Unit<'a>, used: &mut Vec<&'a str>) -> Result<()> {
    let is_extern = tokens.eat(".extern");
    let linkage = if tokens.eat(".visible") {
        Linkage::Visible
    } else if tokens.eat(".weak") || tokens.eat(".common") {
        Linkage::Weak
    } else {
        Linkage::Private
    };
    let is_shared = tokens.peek() == ".shared";
    let (name, mut item) = if tokens.eat(".entry") {
        code::kernel(tokens).map(|(name, kernel)| (name, Item::Kernel(kernel)))?
    } else if tokens.eat(".func") {
        (code::function(tokens)?, Item::Function)
    } else if tokens.eat(".global") || tokens.eat(".const") || tokens.eat(".shared") {
        let declared = data::declaration(tokens)?;
        let variable = data::variable(tokens, &declared, used)?;
        (declared.name, if is_shared { Item::Shared(variable.size) } else { Item::Variable(variable) })
    } else {
        return Err(tokens.unexpected());
    };
    let is_code = matches!(item, Item::Kernel(_) | Item::Function);
    if (is_code && tokens.eat(";")) || is_extern {
        // External shared memory is the launch's dynamic part.
        unit.imports.extend((!is_shared).then_some(name));
        return Ok(());
    }
    if is_code {
        let first = used.len();
        let own = code::body(tokens, used)?;
        if let Item::Kernel(kernel) = &mut item {
            kernel.shared = (own + unit.shared_bytes(&used[first..])) as u32;
        }
    }
    unit.definitions.push(Definition { name, linkage, item });
    Ok(())
}

impl Unit<'_> {
    /// The size of the module's shared variables that are among `names`.
    fn shared_bytes(&self, names: &[&str]) -> usize {
        let size = |definition: &Definition| match definition.item {
            Item::Shared(size) if names.contains(&definition.name) => size,
            _ => 0,
        };
        self.definitions.iter().map(size).sum()
    }
}

//! Enums, sets of flags, and the properties of queries.

use super::{Checked, Checker, implied};
use crate::model::{Answer, Enum, Enumerator, Item, Kind};
use crate::source::Mistake;
use crate::syntax::{self, Heading};

/// Leaves the values below for LLVM to grow into.
const FIRST_EXTENSION: u32 = 0x1000;

/// The value of the enumerator that makes each C enum four bytes wide.
const FORCE_UINT32: u32 = 0x7fff_ffff;

#[derive(Clone, Copy, PartialEq)]
enum Flavor {
    Plain,
    Bits,
    Properties,
}

impl Checker<'_> {
    pub(super) fn enumeration(&mut self, declared: &syntax::Enum) -> Checked<Enum> {
        self.any_enum(declared.heading(), &declared.values, Flavor::Plain)
    }

    pub(super) fn flags(&mut self, declared: &syntax::Enum) -> Checked<Enum> {
        self.any_enum(declared.heading(), &declared.values, Flavor::Bits)
    }

    pub(super) fn properties(&mut self, heading: Heading, values: &[syntax::Enumerator]) -> Checked<Enum> {
        self.any_enum(heading, values, Flavor::Properties)
    }

    fn any_enum(&mut self, heading: Heading, values: &[syntax::Enumerator], flavor: Flavor) -> Checked<Enum> {
        let name = heading.name;
        let (item, bits) = if flavor == Flavor::Bits {
            let item = self.type_item(heading, Kind::Flags, "_flags_t")?;
            let bits = implied(name, item.name.replace("_flags_t", "_flag_t"));
            self.scope.claim(&bits)?;
            (item, Some(bits.into_inner()))
        } else {
            (self.type_item(heading, Kind::Enum, "_t")?, None)
        };
        if values.is_empty() {
            return Err(Mistake::at(name, format!("`{name}` has no values")));
        }
        let prefix = bits.as_ref().unwrap_or(&item.name).trim_end_matches('t').to_uppercase();
        for sentinel in ["LAST", "FORCE_UINT32"] {
            self.scope.claim(&implied(name, format!("{prefix}{sentinel}")))?;
        }

        let mut checked = Enum { item, bits, prefix, values: Vec::new() };
        for declared in values {
            let item = self.enumerator_item(declared, &checked)?;
            checked.values.push(Enumerator {
                short_name: declared.name.get_ref().clone(),
                value: value(declared, &item, &checked)?,
                answer: self.answer(declared, flavor)?,
                item,
            });
        }
        self.scope.enums.insert(checked.item.name.clone(), checked.clone());
        Ok(checked)
    }

    fn enumerator_item(&mut self, declared: &syntax::Enumerator, owner: &Enum) -> Checked<Item> {
        let name = implied(&declared.name, format!("{}{}", owner.prefix, declared.name));
        let item = self.item(Heading { name: &name, ..declared.heading() })?;
        Ok(Item { since: item.since.max(owner.item.since), ..item })
    }

    fn answer(&self, declared: &syntax::Enumerator, flavor: Flavor) -> Checked<Option<Answer>> {
        let spelling = match (&declared.r#type, flavor) {
            (Some(spelling), Flavor::Properties) => spelling,
            (None, Flavor::Properties) => {
                return Err(Mistake::at(&declared.name, "a property needs a `type`"));
            }
            (Some(spelling), _) => return Err(Mistake::at(spelling, "only a query's values have a `type`")),
            (None, _) => return Ok(None),
        };
        Ok(Some(match spelling.get_ref().strip_suffix("[]") {
            Some("char") => Answer::Text,
            Some(element) => Answer::Many(self.scope.ty(&implied(spelling, element.to_owned()))?),
            None => Answer::One(self.scope.ty(spelling)?),
        }))
    }
}

fn value(declared: &syntax::Enumerator, item: &Item, owner: &Enum) -> Checked<u32> {
    let value = *declared.value.get_ref();
    let cause = if let Some(other) = owner.values.iter().find(|other| other.value == value) {
        format!("the value {value} is already taken by `{}`", other.short_name)
    } else if item.extension && value < FIRST_EXTENSION {
        format!("the values of extensions start at {FIRST_EXTENSION:#x}")
    } else if !item.extension && value >= FIRST_EXTENSION {
        format!("values from {FIRST_EXTENSION:#x} need `extension = true`")
    } else if value >= FORCE_UINT32 {
        format!("values must be below {FORCE_UINT32:#x}")
    } else if owner.bits.is_some() && !value.is_power_of_two() {
        format!("{value:#x} is not a single bit")
    } else {
        return Ok(value);
    };
    Err(Mistake::at(&declared.value, cause))
}

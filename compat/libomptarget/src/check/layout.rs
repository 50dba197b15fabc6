//! Which bytes of a list item's elements are data, from the debug information of the file that names it.

use std::collections::BTreeMap;
use std::sync::Arc;

use gimli::{AttributeValue, DwAt};
use offload_process::sync::Mutex;
use offload_source::{Module, Reader};
use offload_support::Label;

use crate::abi::Variable;

/// For each byte of one element, whether a value of its type must have it written.
pub type Mask = Arc<[bool]>;

const LARGEST_ELEMENT: usize = 1 << 24;
/// Only damaged information nests types deeper than this.
const DEEPEST: usize = 128;
/// Of the 16 bytes of an x87 `long double`.
const EXTENDED_BYTES: usize = 10;

/// `None` if the type is not known, or is one of the bytes that may hold anything.
pub fn data_bytes(label: Label) -> Option<Mask> {
    /// The name and line are part of the key since another library may come to lie at the same address.
    type Key = (usize, String, u32);
    static KNOWN: Mutex<BTreeMap<Key, Option<Mask>>> = Mutex::new(BTreeMap::new());

    let key = (label.0, Variable(label).name()?, Variable(label).line()?);
    if let Some(known) = KNOWN.lock().get(&key) {
        return known.clone();
    }
    let mask = Module::at(label.0)?.with_file(|file| look_up(file, &path_of(&key.1), key.2));
    KNOWN.lock().entry(key).or_insert(mask).clone()
}

/// The variable and the members that an item such as `s->cells[i].mass[0:n]` or `s%mass(1:n)` goes through.
fn path_of(item: &str) -> Vec<String> {
    let mut depth = 0;
    let outside = item.replace(
        |letter| {
            depth += i32::from(matches!(letter, '[' | '(')) - i32::from(matches!(letter, ']' | ')'));
            depth > 0
        },
        " ",
    );
    let words = outside.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| !matches!(*word, "" | "this")).map(Into::into).collect()
}

/// Templates and macros declare several variables on one line, and then they must agree.
fn look_up(file: &object::File<'_>, path: &[String], line: u32) -> Option<Mask> {
    let (dwarf, (variable, members)) = (offload_source::dwarf(file)?, path.split_first()?);
    let (mut headers, mut masks) = (dwarf.units(), Vec::new());
    while let Some(header) = headers.next().ok()? {
        let unit = dwarf.unit(header).ok()?;
        let mut entries = unit.entries();
        while let Some(entry) = entries.next_dfs().ok()? {
            let node = || Node { unit: unit.unit_ref(&dwarf), entry: entry.clone(), depth: 0 };
            if matches!(
                entry.tag(),
                gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter | gimli::DW_TAG_member
            ) && node().number(gimli::DW_AT_decl_line) == Some(line as usize)
                && node().is_called(variable)
            {
                let item = members.iter().try_fold(node(), |node, name| node.element()?.member(name))?;
                masks.push(item.element().filter(|element| !element.is_byte())?.mask()?);
            }
        }
    }
    masks.dedup();
    masks.pop().filter(|mask| masks.is_empty() && !mask.is_empty()).map(Into::into)
}

#[derive(Clone)]
struct Node<'u, 'a> {
    unit: gimli::UnitRef<'u, Reader<'a>>,
    entry: gimli::DebuggingInformationEntry<Reader<'a>>,
    depth: usize,
}

impl Node<'_, '_> {
    fn number(&self, name: DwAt) -> Option<usize> {
        self.entry.attr(name)?.udata_value()?.try_into().ok()
    }

    fn is_called(&self, name: &str) -> bool {
        let own =
            self.entry.attr_value(gimli::DW_AT_name).and_then(|value| self.unit.attr_string(value).ok());
        own.is_some_and(|own| own.slice() == name.as_bytes())
    }

    fn children(&self) -> Option<Vec<Self>> {
        let mut tree = self.unit.entries_tree(Some(self.entry.offset())).ok()?;
        let (mut children, mut found) = (tree.root().ok()?.children(), Vec::new());
        while let Some(child) = children.next().ok()? {
            found.push(Self { entry: child.entry().clone(), ..*self });
        }
        Some(found)
    }

    fn member(&self, name: &str) -> Option<Self> {
        self.children()?.into_iter().find(|child| child.is_called(name))
    }

    /// The type that this has, or is made from, without aliases and qualifiers.
    fn target(&self) -> Option<Self> {
        let AttributeValue::UnitRef(offset) = self.entry.attr_value(gimli::DW_AT_type)? else { return None };
        let target = Self { entry: self.unit.entry(offset).ok()?, depth: self.depth + 1, ..*self };
        match target.entry.tag() {
            _ if target.depth > DEEPEST => None,
            gimli::DW_TAG_typedef
            | gimli::DW_TAG_const_type
            | gimli::DW_TAG_volatile_type
            | gimli::DW_TAG_restrict_type
            | gimli::DW_TAG_atomic_type => target.target(),
            _ => Some(target),
        }
    }

    /// The same, without pointers and arrays too. Taking a pointer for what it points to can only hide a finding.
    fn element(&self) -> Option<Self> {
        let target = self.target()?;
        match target.entry.tag() {
            _ if target.entry.has_attr(gimli::DW_AT_GNU_vector) => Some(target),
            gimli::DW_TAG_pointer_type | gimli::DW_TAG_reference_type | gimli::DW_TAG_array_type => {
                target.element()
            }
            _ => Some(target),
        }
    }

    fn is_byte(&self) -> bool {
        self.number(gimli::DW_AT_byte_size) == Some(1)
    }

    fn mask(&self) -> Option<Vec<bool>> {
        let size = || self.number(gimli::DW_AT_byte_size).filter(|&size| size <= LARGEST_ELEMENT);
        match self.entry.tag() {
            gimli::DW_TAG_base_type if size()? >= 16 => {
                Some((0..size()?).map(|at| at % 16 < EXTENDED_BYTES).collect())
            }
            gimli::DW_TAG_base_type | gimli::DW_TAG_enumeration_type => Some(vec![true; size()?]),
            gimli::DW_TAG_pointer_type => Some(vec![true; size_of::<usize>()]),
            gimli::DW_TAG_union_type => Some(vec![false; size()?]),
            // A string need not fill its array.
            gimli::DW_TAG_array_type => {
                let element = self.target().filter(|element| !element.is_byte())?.mask()?;
                let count = |dimension: &Self| dimension.number(gimli::DW_AT_count);
                let count =
                    self.children()?.iter().try_fold(1_usize, |all, it| all.checked_mul(count(it)?))?;
                let mut mask =
                    (count.checked_mul(element.len())? <= LARGEST_ELEMENT).then(|| element.repeat(count))?;
                // A vector of three has room for four.
                mask.resize(size().unwrap_or(mask.len()), false);
                Some(mask)
            }
            gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type => {
                let mut mask = vec![false; size()?];
                for (offset, part) in self.children()?.iter().filter_map(Self::place_in_record) {
                    mask.iter_mut().skip(offset).zip(part).for_each(|(byte, is_data)| *byte |= is_data);
                }
                Some(mask)
            }
            _ => None,
        }
    }

    /// A member's or a base's offset and mask. One that is not understood is left to count as padding.
    fn place_in_record(&self) -> Option<(usize, Vec<bool>)> {
        let offset = self.number(gimli::DW_AT_data_member_location);
        Some((offset.filter(|_| !self.entry.has_attr(gimli::DW_AT_bit_size))?, self.target()?.mask()?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_leaves_out_subscripts() {
        assert_eq!(path_of("this->cells[at[i]].mass[0:n]"), ["cells", "mass"]);
        assert_eq!(path_of("grid%mass(1:size(x))"), ["grid", "mass"]);
    }
}

//! A kernel's parameters, from the DWARF in its image.

use gimli::{AttributeValue, DwAt};
use offload_source::Reader;

use super::signature::Type;
use crate::arch::{STACK_ALIGNMENT, suits_registers};

type Unit<'a> = gimli::Unit<Reader<'a>>;

/// Only damaged information nests types deeper than this.
const DEEPEST: usize = 128;

enum Failure {
    Unreadable,
    /// A type's name, and what is wrong with it.
    Refused(String, &'static str),
}

impl From<gimli::Error> for Failure {
    fn from(_: gimli::Error) -> Self {
        Self::Unreadable
    }
}

/// `None` if the image does not describe them.
pub fn parameters(image: &[u8], symbol: &str) -> Result<Option<Vec<Type>>, String> {
    read(image, symbol).map_err(|failure| match failure {
        Failure::Unreadable => "its debug information is damaged, compressed or in another file".into(),
        Failure::Refused(name, why) => format!("a CPU device takes only a pointer to {name:?}, {why}"),
    })
}

fn read(image: &[u8], symbol: &str) -> Result<Option<Vec<Type>>, Failure> {
    let file = object::File::parse(image).map_err(|_| Failure::Unreadable)?;
    let dwarf = offload_source::dwarf(&file).ok_or(Failure::Unreadable)?;
    let (mut headers, mut units) = (dwarf.units(), Vec::new());
    while let Some(header) = headers.next()? {
        units.push(dwarf.unit(header)?);
    }
    let info = Info { dwarf, units };
    for unit in &info.units {
        let mut entries = unit.entries();
        while let Some(entry) = entries.next_dfs()? {
            if entry.tag() != gimli::DW_TAG_subprogram {
                continue;
            }
            let function = Node { info: &info, unit, entry: entry.clone(), depth: 0 };
            if function.symbol().as_deref() == Some(symbol) {
                let parameters = function.children(&[gimli::DW_TAG_formal_parameter])?;
                let types =
                    parameters.iter().map(|it| it.target()?.layout()).collect::<Result<Vec<_>, _>>()?;
                // Line tables alone name the function too.
                if !types.is_empty() {
                    return Ok(Some(types));
                }
            }
        }
    }
    Ok(None)
}

struct Info<'a> {
    dwarf: gimli::Dwarf<Reader<'a>>,
    units: Vec<Unit<'a>>,
}

struct Node<'i, 'a> {
    info: &'i Info<'a>,
    unit: &'i Unit<'a>,
    entry: gimli::DebuggingInformationEntry<Reader<'a>>,
    depth: usize,
}

impl Node<'_, '_> {
    fn number(&self, name: DwAt) -> Option<usize> {
        self.entry.attr(name)?.udata_value()?.try_into().ok()
    }

    fn text(&self, name: DwAt) -> Option<String> {
        let text = self.info.dwarf.attr_string(self.unit, self.entry.attr_value(name)?).ok()?;
        Some(text.to_string_lossy().into_owned())
    }

    fn is_declaration(&self) -> bool {
        self.entry.has_attr(gimli::DW_AT_declaration)
    }

    fn symbol(&self) -> Option<String> {
        let is_extern_c = self.entry.has_attr(gimli::DW_AT_external) && !self.is_declaration();
        self.text(gimli::DW_AT_linkage_name).or_else(|| self.text(gimli::DW_AT_name).filter(|_| is_extern_c))
    }

    fn children(&self, tags: &[gimli::DwTag]) -> Result<Vec<Self>, Failure> {
        let mut tree = self.unit.entries_tree(Some(self.entry.offset()))?;
        let (mut children, mut found) = (tree.root()?.children(), Vec::new());
        while let Some(child) = children.next()? {
            if tags.contains(&child.entry().tag()) {
                found.push(Self { entry: child.entry().clone(), ..*self });
            }
        }
        Ok(found)
    }

    /// The type that this has, or is made from.
    fn target(&self) -> Result<Self, Failure> {
        let place = match self.entry.attr_value(gimli::DW_AT_type).filter(|_| self.depth < DEEPEST) {
            Some(AttributeValue::UnitRef(offset)) => Some((self.unit, offset)),
            Some(AttributeValue::DebugInfoRef(offset)) => {
                self.info.units.iter().find_map(|unit| Some((unit, offset.to_unit_offset(&unit.header)?)))
            }
            _ => None,
        };
        let (unit, offset) = place.ok_or(Failure::Unreadable)?;
        Ok(Self { info: self.info, unit, entry: unit.entry(offset)?, depth: self.depth + 1 })
    }

    fn refuse(&self, why: &'static str) -> Failure {
        Failure::Refused(self.text(gimli::DW_AT_name).unwrap_or_else(|| "an unnamed type".into()), why)
    }

    fn layout(&self) -> Result<Type, Failure> {
        match self.entry.tag() {
            gimli::DW_TAG_pointer_type
            | gimli::DW_TAG_reference_type
            | gimli::DW_TAG_rvalue_reference_type => Ok(Type::integer(size_of::<usize>(), false)),
            gimli::DW_TAG_typedef
            | gimli::DW_TAG_const_type
            | gimli::DW_TAG_volatile_type
            | gimli::DW_TAG_restrict_type
            | gimli::DW_TAG_enumeration_type => self.target()?.layout(),
            gimli::DW_TAG_base_type => self.number_layout(),
            gimli::DW_TAG_array_type if !self.entry.has_attr(gimli::DW_AT_GNU_vector) => self.array_layout(),
            gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type | gimli::DW_TAG_union_type => {
                self.record_layout()
            }
            _ => Err(self.refuse("which is not a number, a pointer, or a struct of them")),
        }
    }

    fn number_layout(&self) -> Result<Type, Failure> {
        let Some(AttributeValue::Encoding(encoding)) = self.entry.attr_value(gimli::DW_AT_encoding) else {
            return Err(Failure::Unreadable);
        };
        match (encoding, self.number(gimli::DW_AT_byte_size).ok_or(Failure::Unreadable)?) {
            (gimli::DW_ATE_float, size @ (4 | 8)) => Ok(Type::float(size)),
            (gimli::DW_ATE_complex_float, size @ (8 | 16)) => Ok(Type::array(&Type::float(size / 2), 2)),
            (gimli::DW_ATE_signed | gimli::DW_ATE_signed_char, size @ (1 | 2 | 4 | 8)) => {
                Ok(Type::integer(size, true))
            }
            (
                gimli::DW_ATE_unsigned
                | gimli::DW_ATE_unsigned_char
                | gimli::DW_ATE_boolean
                | gimli::DW_ATE_UTF,
                size @ (1 | 2 | 4 | 8),
            ) => Ok(Type::integer(size, false)),
            _ => Err(self.refuse("which is not a float, a double, or an integer of up to 64 bits")),
        }
    }

    fn array_layout(&self) -> Result<Type, Failure> {
        let element = self.target()?;
        self.children(&[gimli::DW_TAG_subrange_type])?.iter().try_fold(
            element.layout()?,
            |inner, dimension| {
                let count = dimension.number(gimli::DW_AT_count).filter(|&count| count > 0);
                Ok(Type::array(&inner, count.ok_or_else(|| element.refuse("in an array with no length"))?))
            },
        )
    }

    fn record_layout(&self) -> Result<Type, Failure> {
        let Some(size) = self.number(gimli::DW_AT_byte_size).filter(|_| !self.is_declaration()) else {
            return Err(self.refuse("which the image only declares; or compile with -g -fstandalone-debug"));
        };
        let by_reference = AttributeValue::CallingConvention(gimli::DW_CC_pass_by_reference);
        if self.entry.attr_value(gimli::DW_AT_calling_convention) == Some(by_reference) {
            return Err(self.refuse("which cannot be copied as plain bytes"));
        }
        let mut members = self.children(&[gimli::DW_TAG_member, gimli::DW_TAG_inheritance])?;
        members.retain(|member| !member.is_declaration());
        let layouts = members.iter().map(Self::member_layout).collect::<Result<Vec<_>, _>>()?;
        let mut record = Type::record(size, &layouts);
        // Whether it gets registers would depend on whether that member's type is packed too.
        let is_in_doubt = members.iter().zip(&layouts).any(|(member, (offset, kind))| {
            !offset.is_multiple_of(kind.alignment) && !member.entry.has_attr(gimli::DW_AT_bit_size)
        });
        if is_in_doubt && suits_registers(size, &record.scalars) {
            return Err(self.refuse("which packs a struct at an odd place"));
        }
        let stated = self.number(gimli::DW_AT_alignment).unwrap_or(1);
        (record.states_alignment, record.alignment) =
            (stated >= record.alignment, stated.max(record.alignment));
        if record.alignment > STACK_ALIGNMENT {
            return Err(self.refuse("which is aligned more strictly than the stack"));
        }
        Ok(record)
    }

    /// Its offset, and its type.
    fn member_layout(&self) -> Result<(usize, Type), Failure> {
        let mut kind = self.target()?.layout()?;
        if let Some(bits) = self.number(gimli::DW_AT_bit_size) {
            let first = self.number(gimli::DW_AT_data_bit_offset);
            let first = first.ok_or_else(|| self.refuse("a bit-field; or compile with -gdwarf-5"))?;
            return Ok((first / 8, Type::bits(bits.saturating_add(first % 8).div_ceil(8), kind.alignment)));
        }
        kind.alignment = kind.alignment.max(self.number(gimli::DW_AT_alignment).unwrap_or(1));
        Ok((self.number(gimli::DW_AT_data_member_location).unwrap_or(0), kind))
    }
}

//! Lines and local variables, from a file's DWARF. What is damaged, compressed or elsewhere gives no answer.

use gimli::{AttributeValue, EndianSlice, LittleEndian, Operation};
use object::{Object, ObjectSection};

pub type Reader<'a> = EndianSlice<'a, LittleEndian>;
type Unit<'a, 'u> = gimli::UnitRef<'u, Reader<'a>>;
type Entry<'a> = gimli::DebuggingInformationEntry<Reader<'a>>;

pub struct DebugInfo<'a>(gimli::Dwarf<Reader<'a>>);

/// One instruction.
pub struct Described {
    /// `file:line`. Code that was inlined from a library's header counts as the line that called it.
    pub place: String,
    /// The whole function is such code.
    pub is_in_header: bool,
    /// Innermost first, and then the static variables of the source file.
    pub locals: Vec<Local>,
}

pub struct Local {
    pub name: String,
    pub home: Home,
    /// How many inlined calls it lies in.
    depth: usize,
}

/// Where a variable is. Registers have DWARF's numbers.
#[derive(Clone, Copy)]
pub enum Home {
    /// At an offset from the end of the frame.
    BelowTop(isize),
    /// At an offset from where a register points.
    Beside(u16, isize),
    Register(u16),
    /// At one of the file's own addresses.
    Fixed(u64),
}

/// A file's number in the line table, and a line.
type Line = (u64, u64);

/// A file with no debug information gives one with no units.
pub fn dwarf<'a>(file: &object::File<'a>) -> Option<gimli::Dwarf<Reader<'a>>> {
    let section = |id: gimli::SectionId| {
        let bytes = file.section_by_name(id.name()).map_or(Ok(&[][..]), |section| section.data());
        bytes.map(|bytes| Reader::new(bytes, LittleEndian))
    };
    gimli::Dwarf::load(section).ok()
}

/// `file:line` for one of a file's own addresses.
pub fn place_in(file: &object::File<'_>, address: u64) -> Option<String> {
    Some(DebugInfo::of(file)?.describe(address)?.place)
}

impl<'a> DebugInfo<'a> {
    pub fn of(file: &object::File<'a>) -> Option<Self> {
        dwarf(file).map(Self)
    }

    pub fn describe(&self, address: u64) -> Option<Described> {
        let mut headers = self.0.units();
        let unit = loop {
            let unit = self.0.unit(headers.next().ok()??).ok()?;
            if holds(self.0.unit_ranges(&unit).ok()?, address) {
                break unit;
            }
        };
        let unit = unit.unit_ref(&self.0);
        let (mut lines, mut locals) = scopes_at(unit, address).unwrap_or_default();
        lines.push(line_at(unit, address)?);
        let known = lines.iter().enumerate().rev().filter(|(_, (_, line))| *line > 0);
        let mut places = known.filter_map(|(depth, &line)| Some((depth, place(unit, line)?)));
        let (depth, (place, is_in_header)) =
            places.clone().find(|(_, (_, is_header))| !is_header).or_else(|| places.next())?;
        locals.retain(|local| local.depth <= depth);
        Some(Described { place, is_in_header, locals })
    }
}

fn line_at(unit: Unit<'_, '_>, address: u64) -> Option<Line> {
    let (mut rows, mut previous) = (unit.line_program.clone()?.rows(), None::<gimli::LineRow>);
    loop {
        let (_, &row) = rows.next_row().ok()??;
        if let Some(found) = previous.filter(|it| (it.address()..row.address()).contains(&address)) {
            return Some((found.file_index(), found.line().map_or(0, u64::from)));
        }
        previous = (!row.end_sequence()).then_some(row);
    }
}

/// With whether the file is a header of our own or of the C++ library.
fn place(unit: Unit<'_, '_>, (file, line): Line) -> Option<(String, bool)> {
    let header = unit.line_program.as_ref()?.header();
    let file = header.file(file)?;
    let text = |value| Some(unit.attr_string(value).ok()?.to_string_lossy());
    let name = text(file.path_name())?;
    let path = format!("{}/{name}", file.directory(header).and_then(text).unwrap_or_default());
    Some((format!("{name}:{line}"), path.contains("include/offload/") || path.contains("include/c++/")))
}

/// The calls that were inlined around an address, outermost first, and the variables in scope there.
fn scopes_at(unit: Unit<'_, '_>, address: u64) -> Option<(Vec<Line>, Vec<Local>)> {
    let (mut calls, mut locals) = (Vec::new(), Vec::new());
    let (mut entries, mut skipped, mut frame_base) = (unit.entries(), None, None);
    while let Some(entry) = entries.next_dfs().ok()? {
        // GCC nests an outlined region in the function that it came from.
        if skipped.is_some_and(|depth| entry.depth() > depth) && entry.tag() != gimli::DW_TAG_subprogram {
            continue;
        }
        let outer = skipped.take().filter(|&depth| entry.depth() > depth);
        match entry.tag() {
            gimli::DW_TAG_subprogram | gimli::DW_TAG_inlined_subroutine | gimli::DW_TAG_lexical_block => {
                if !holds(unit.die_ranges(entry).ok()?, address) {
                    skipped = outer.or(Some(entry.depth()));
                    continue;
                }
                let number = |name| {
                    entry.attr_value(name).and_then(|value| match value {
                        AttributeValue::FileIndex(index) => Some(index),
                        value => value.udata_value(),
                    })
                };
                calls.extend(number(gimli::DW_AT_call_file).zip(number(gimli::DW_AT_call_line)));
                frame_base = first_operation(unit, entry, gimli::DW_AT_frame_base, address).or(frame_base);
            }
            gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter => {
                let location = first_operation(unit, entry, gimli::DW_AT_location, address);
                if let Some(home) = location.and_then(|location| home(unit, location, frame_base))
                    && let Some(name) = name_of(unit, entry)
                {
                    locals.insert(0, Local { name, home, depth: calls.len() });
                }
            }
            _ => {}
        }
    }
    locals.sort_by_key(|local| matches!(local.home, Home::Fixed(_)));
    Some((calls, locals))
}

fn first_operation<'a>(
    unit: Unit<'a, '_>,
    entry: &Entry<'a>,
    attribute: gimli::DwAt,
    address: u64,
) -> Option<Operation<Reader<'a>>> {
    let value = entry.attr_value(attribute)?;
    let expression = value.exprloc_value().or_else(|| {
        let mut list = unit.attr_locations(value).ok()??;
        let mut spans = std::iter::from_fn(|| list.next().ok()?);
        Some(spans.find(|it| (it.range.begin..it.range.end).contains(&address))?.data)
    })?;
    expression.operations(unit.encoding()).next().ok()?
}

fn home(
    unit: Unit<'_, '_>,
    location: Operation<Reader<'_>>,
    frame_base: Option<Operation<Reader<'_>>>,
) -> Option<Home> {
    Some(match location {
        Operation::Register { register } => Home::Register(register.0),
        Operation::RegisterOffset { register, offset, .. } => Home::Beside(register.0, offset as isize),
        Operation::Address { address } => Home::Fixed(address),
        Operation::AddressIndex { index } => Home::Fixed(unit.address(index).ok()?),
        Operation::FrameOffset { offset } => match frame_base? {
            Operation::CallFrameCFA => Home::BelowTop(offset as isize),
            Operation::Register { register } => Home::Beside(register.0, offset as isize),
            _ => return None,
        },
        _ => return None,
    })
}

/// An inlined function's variables have their names where the function is declared.
fn name_of<'a>(unit: Unit<'a, '_>, entry: &Entry<'a>) -> Option<String> {
    let name = entry.attr_value(gimli::DW_AT_name).or_else(|| {
        match entry.attr_value(gimli::DW_AT_abstract_origin)? {
            AttributeValue::UnitRef(offset) => unit.entry(offset).ok()?.attr_value(gimli::DW_AT_name),
            _ => None,
        }
    })?;
    Some(unit.attr_string(name).ok()?.to_string_lossy().into())
}

fn holds(mut ranges: gimli::RangeIter<Reader<'_>>, address: u64) -> bool {
    std::iter::from_fn(|| ranges.next().ok()?).any(|range| (range.begin..range.end).contains(&address))
}

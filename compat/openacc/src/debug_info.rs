//! Lines and local variables, from a file's DWARF. What is damaged, compressed or elsewhere gives no answer.

use gimli::{AttributeValue, EndianSlice, LittleEndian, Operation};
use object::{Object, ObjectSection};

type Reader<'a> = EndianSlice<'a, LittleEndian>;
type Unit<'a> = gimli::Unit<Reader<'a>>;

pub struct DebugInfo<'a>(gimli::Dwarf<Reader<'a>>);

impl<'a> DebugInfo<'a> {
    pub fn of(file: &object::File<'a>) -> Option<Self> {
        let section = |id: gimli::SectionId| {
            let bytes = file.section_by_name(id.name()).map_or(Ok(&[][..]), |section| section.data());
            bytes.map(|bytes| Reader::new(bytes, LittleEndian))
        };
        gimli::Dwarf::load(section).ok().map(Self)
    }

    fn unit_at(&self, address: u64) -> Option<Unit<'a>> {
        let mut headers = self.0.units();
        loop {
            let unit = self.0.unit(headers.next().ok()??).ok()?;
            if holds(self.0.unit_ranges(&unit).ok()?, address) {
                return Some(unit);
            }
        }
    }

    /// `file:line`
    pub fn line_at(&self, address: u64) -> Option<String> {
        let unit = self.unit_at(address)?;
        let (mut rows, mut previous) = (unit.line_program.clone()?.rows(), None::<gimli::LineRow>);
        loop {
            let (header, &row) = rows.next_row().ok()??;
            if let Some(found) = previous.filter(|it| (it.address()..row.address()).contains(&address)) {
                let file = self.0.attr_string(&unit, found.file(header)?.path_name()).ok()?;
                return Some(format!("{}:{}", file.to_string_lossy(), found.line()?));
            }
            previous = (!row.end_sequence()).then_some(row);
        }
    }

    /// The variables in scope that have one place in the frame, innermost first, with their offsets from its top.
    pub fn locals_at(&self, address: u64) -> Option<Vec<(String, i64)>> {
        let unit = self.unit_at(address)?;
        let (mut entries, mut locals, mut skipped) = (unit.entries(), Vec::new(), None);
        while let Some(entry) = entries.next_dfs().ok()? {
            if skipped.is_some_and(|depth| entry.depth() > depth) {
                continue;
            }
            skipped = None;
            match entry.tag() {
                gimli::DW_TAG_subprogram | gimli::DW_TAG_lexical_block => {
                    let is_current = holds(self.0.die_ranges(&unit, entry).ok()?, address);
                    skipped = (!is_current).then(|| entry.depth());
                }
                gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter => {
                    if let Some(AttributeValue::Exprloc(place)) = entry.attr_value(gimli::DW_AT_location)
                        && let Ok(Some(Operation::FrameOffset { offset })) =
                            place.operations(unit.encoding()).next()
                        && let Some(name) = entry.attr_value(gimli::DW_AT_name)
                    {
                        let name = self.0.attr_string(&unit, name).ok()?;
                        locals.insert(0, (name.to_string_lossy().into(), offset));
                    }
                }
                _ => {}
            }
        }
        Some(locals)
    }
}

fn holds(mut ranges: gimli::RangeIter<Reader<'_>>, address: u64) -> bool {
    std::iter::from_fn(|| ranges.next().ok()?).any(|range| (range.begin..range.end).contains(&address))
}

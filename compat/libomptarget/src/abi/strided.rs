//! Array sections with gaps, which `target update` describes with one record per dimension.

use offload_support::{Axis, Direction, Flags, Item, Rectangle, Section};

use super::Source;
use super::maps::{MapType, Maps, RawItem};
use crate::clauses::Strided;
use crate::error::Result;
use crate::registry;

const MOST_DIMENSIONS: usize = 64;

/// They come outermost first, and the last one describes the element.
#[derive(Clone, Copy)]
#[repr(C)]
struct Record {
    offset: usize,
    count: usize,
    stride: usize,
}

impl Record {
    /// The element's size, if this could be the last record: one of that size, or that many of one byte.
    fn element_size(self) -> Option<usize> {
        (self.offset == 0 && (self.count == 1 || self.stride == 1)).then_some(self.count.max(self.stride))
    }
}

/// `None` for an empty section.
///
/// # Safety
/// `raw` is a non-contiguous item of `maps`.
pub unsafe fn decode(maps: &Maps, raw: &RawItem, source: Source) -> Result<Option<Strided>> {
    if raw.section()?.size == 0 {
        return Ok(None);
    }
    // SAFETY: as promised.
    let (dimensions, last) =
        unsafe { records(raw) }.ok_or_else(|| raw.bad("its dimensions are in an unknown format"))?;
    if dimensions.iter().any(|record| record.count > isize::MAX as usize) {
        return Err(raw.bad("one of its lengths is negative"));
    }
    if dimensions.iter().any(|record| record.count == 0) {
        return Ok(None);
    }
    let element = last.count.max(last.stride);
    let axes = dimensions.iter().rev().map(|record| Axis {
        count: record.count,
        to: record.stride,
        from: record.stride,
    });
    let rectangle =
        Rectangle::new(element, axes).ok_or_else(|| raw.bad("its stride is negative or too large"))?;

    // SAFETY: as promised.
    let start = match unsafe { member_start(maps, raw) }? {
        Some(start) => start,
        None => raw.base.wrapping_add(first_offset(dimensions, last, source)),
    };
    let hull: Section = RawItem { begin: start, size: rectangle.extents().0 as i64, ..*raw }.section()?;
    let direction = if raw.kind.contains(MapType::TO) { Direction::ToDevice } else { Direction::ToHost };
    Ok(Some(Strided {
        hull: Item::new(hull, raw.base, raw.kind.flags(Flags::empty())),
        rectangle,
        direction,
    }))
}

/// The dimensions, and the element's record.
///
/// The item's size should be the number of records. But when the innermost length is not a constant, clang up to
/// 22 passes that length in bytes instead, so the end has to be recognised.
///
/// # Safety
/// The item is non-contiguous.
unsafe fn records<'a>(raw: &RawItem) -> Option<(&'a [Record], Record)> {
    let (first, size) = (std::ptr::with_exposed_provenance::<Record>(raw.begin), raw.size as usize);
    (1..MOST_DIMENSIONS).find_map(|index| {
        // SAFETY: every record before the last is followed by another.
        let (dimensions, last) = unsafe { (std::slice::from_raw_parts(first, index), *first.add(index)) };
        let element = last.element_size()?;
        let is_byte_count = last.count == 1 && dimensions[index - 1].count.checked_mul(element) == Some(size);
        (size == index + 1 || is_byte_count).then_some((dimensions, last))
    })
}

/// The distance from the array's start to the section's first element.
fn first_offset(dimensions: &[Record], last: Record, source: Source) -> usize {
    let Some((innermost, outer)) = dimensions.split_last() else { return 0 };
    let in_bytes = match (last.count, last.stride) {
        // With one-byte elements the two formats look alike, and differ only in their outer offsets.
        (1, 1) => outer.iter().any(|record| record.offset != 0) && is_from_clang_23_or_later(source),
        (_, stride) => stride == 1,
    };
    // An index needs the size of a row. For an outer dimension only the stride hints at that, so its step must be 1.
    let unit = |row_size: usize| if in_bytes { 1 } else { row_size };
    let start = innermost.offset.wrapping_mul(unit(last.stride));
    outer.iter().fold(start, |sum, record| sum.wrapping_add(record.offset.wrapping_mul(unit(record.stride))))
}

/// A data construct carries no version, but the device image of its library names the compiler.
fn is_from_clang_23_or_later(source: Source) -> bool {
    registry::library_at(source.address())
        .and_then(|library| library.clang_version())
        .is_some_and(|major| major >= 23)
}

/// A member's records count from the member, while its base is the struct's. The parent item makes up for that:
/// it starts at the first element of its lowest member.
///
/// # Safety
/// `raw` is an item of `maps`.
unsafe fn member_start(maps: &Maps, raw: &RawItem) -> Result<Option<usize>> {
    let Some(index) = raw.kind.parent().filter(|&index| index < maps.count) else { return Ok(None) };
    // SAFETY: the indices are below the count.
    let (parent, items) = unsafe { (maps.item(index), (0..maps.count).map(|index| maps.item(index))) };
    if raw.base != parent.base {
        return Ok(None);
    }
    let mut siblings = items.filter(|item| item.kind.parent() == Some(index) && item.begin != raw.begin);
    if siblings.any(|item| item.kind.contains(MapType::NON_CONTIGUOUS) || item.begin == parent.begin) {
        return Err(raw.bad(
            "the compiler does not say where this strided member starts; update it in a directive of its own",
        ));
    }
    Ok(Some(parent.begin))
}

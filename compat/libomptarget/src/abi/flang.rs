//! What flang leaves out of names and places, recovered from what it does pass.

use std::sync::atomic::{AtomicBool, Ordering};

use offload_support::Label;

use super::maps::{MapType, RawItem};
use super::{Maps, Source, Variable};
use crate::report;

/// `CFI_cdesc_t`, as far as its first dimension.
#[repr(C)]
struct ArrayDescriptor {
    data: usize,
    element_size: usize,
    _version: i32,
    rank: u8,
    _lower_bound: isize,
    extent: usize,
}

impl Maps {
    /// flang names an array's descriptor, but neither the address at its start nor the data, which follow it.
    ///
    /// # Safety
    /// `raw` is the item at `index`.
    #[inline]
    pub(super) unsafe fn label_of(&self, index: usize, raw: &RawItem) -> Label {
        if !raw.kind.contains(MapType::PTR_AND_OBJ) || index < 2 {
            return raw.label;
        }
        // SAFETY: as promised, so these are in range too.
        let (descriptor, address) = unsafe { (self.item(index - 2), self.item(index - 1)) };
        let is_array_data = address.label == raw.label && Variable(raw.label).is_unnamed_by_flang();
        if !is_array_data || address.begin != raw.base {
            return raw.label;
        }
        let is_descriptor = descriptor.begin == raw.base + size_of::<usize>();
        // SAFETY: as promised. The item before the address is the rest of the descriptor.
        if is_descriptor && unsafe { may_be_misplaced(raw, descriptor.size) } {
            warn_of_misplaced_section(descriptor.label);
        }
        descriptor.label
    }

    /// `file:line` of the construct, in any compiler's program.
    ///
    /// flang gives a data construct's line but not its file, and a region's line only at the end of the kernel's
    /// name. The file is taken to be where the variables are declared.
    ///
    /// # Safety
    /// The arrays are a compiler's, for the construct at `source`.
    #[cold]
    pub unsafe fn place(&self, source: Source, kernel: Option<&str>) -> Option<String> {
        // SAFETY: as promised.
        let file =
            (0..self.count).find_map(|index| Variable(unsafe { self.item(index) }.label).fortran_source());
        let line = source.line().or_else(|| kernel?.rsplit_once("_l")?.1.split('_').next()?.parse().ok());
        file.zip(line).map(|(file, line)| format!("{file}:{line}")).or_else(|| source.place())
    }
}

/// flang 22 takes `a(i, j, k)` to lie at `i + (j + k) * size(a, 1)`, so past the first column an address may stand for
/// several sections, and nothing tells which was meant.
///
/// # Safety
/// `data.base` is a descriptor, with `rest` bytes after its address.
#[inline]
unsafe fn may_be_misplaced(data: &RawItem, rest: i64) -> bool {
    if data.size <= 0 || rest < size_of::<ArrayDescriptor>() as i64 {
        return false;
    }
    // SAFETY: as promised.
    let array = unsafe { &*std::ptr::with_exposed_provenance::<ArrayDescriptor>(data.base) };
    array.rank >= 3
        && data.begin.saturating_sub(array.data) >= array.extent.saturating_mul(array.element_size)
}

#[cold]
fn warn_of_misplaced_section(label: Label) {
    static WARNED: AtomicBool = AtomicBool::new(false);
    if !WARNED.swap(true, Ordering::Relaxed) {
        report::warning(format_args!(
            "{} may map the wrong elements: flang 22 miscomputes where a section starts in an allocatable or pointer \
             array of rank 3 or more. Map the whole array, or a pointer to the section",
            Variable(label)
        ));
    }
}

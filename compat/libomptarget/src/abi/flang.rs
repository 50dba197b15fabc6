//! What flang leaves out of names and places, recovered from what it does pass.

use offload_support::Label;

use super::maps::{MapType, RawItem};
use super::{Maps, Source, Variable};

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
        if is_array_data && address.begin == raw.base { descriptor.label } else { raw.label }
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

//! User-defined mappers: compiled functions that call back with the parts of an item.

use offload_support::{Label, Section};

use super::decoder::Decoder;
use super::folding::Folding;
use super::maps::{MapType, RawItem};
use super::nesting::Nesting;
use crate::error::{Error, Result};
use crate::witness::Witness;
use crate::{check, info};

type Mapper = unsafe extern "C" fn(*mut Expansion<'_, '_>, usize, usize, i64, u64, usize);

/// The handle that a mapper passes back with each component.
pub struct Expansion<'a, 'b> {
    decoder: &'a mut Decoder<'b>,
    /// The list item that is being expanded.
    whole: Section,
    modifiers: MapType,
    components: usize,
    /// The first item that lies in `whole`.
    anchor: Option<u32>,
    nesting: Nesting,
    /// `None` where somebody may want to see each component.
    folding: Option<Folding>,
    error: Option<Box<Error>>,
}

/// Adds the components of `raw`, and gives the index of an item by which its address translates.
///
/// # Safety
/// `mapper` is the address of the item's mapper.
pub unsafe fn expand(decoder: &mut Decoder<'_>, mapper: usize, raw: &RawItem) -> Result<u32> {
    let whole = raw.section()?;
    if whole.size == 0 || raw.begin == 0 {
        // SAFETY: the item is a compiler's.
        return unsafe { decoder.storage(raw, false) };
    }
    let may_fold = decoder.kind.enters() && Witness::is_nobody() && info::is_off() && !check::is_on();
    let mut expansion = Expansion {
        decoder,
        whole,
        modifiers: raw.kind,
        components: 0,
        anchor: None,
        nesting: Nesting::begin(),
        folding: may_fold.then(Folding::default),
        error: None,
    };
    // SAFETY: as promised.
    unsafe {
        let mapper = std::mem::transmute::<usize, Mapper>(mapper);
        mapper(&mut expansion, raw.base, raw.begin, raw.size, raw.kind.bits(), raw.label.0);
    }
    let Expansion { anchor, error, .. } = expansion;
    error.map_or_else(|| Ok(anchor.unwrap_or_else(|| decoder.lookup(raw.begin, raw.label))), Err)
}

impl Expansion<'_, '_> {
    pub fn components(&self) -> usize {
        self.nesting.check(self.whole.label);
        self.components
    }

    /// # Safety
    /// The component is a mapper's.
    #[inline]
    pub unsafe fn push(&mut self, mut raw: RawItem) {
        /// A mapper hands down only the map type, but these apply to every component too.
        const EVERYWHERE: MapType =
            MapType::ALWAYS.union(MapType::DELETE).union(MapType::CLOSE).union(MapType::HOLD);
        /// These speak of the list item's own bytes.
        const WITHIN: MapType = MapType::PRESENT.union(MapType::IMPLICIT);

        self.nesting.check(self.whole.label);
        self.components += 1;
        if raw.kind.contains(MapType::ATTACH) {
            // SAFETY: as promised.
            return unsafe { self.decoder.attachment(&raw) };
        }
        let within = (self.whole.start..self.whole.end()).contains(&raw.begin);
        let inherited = self.modifiers & if within { EVERYWHERE | WITHIN } else { EVERYWHERE };
        // A mapper calls an array as a whole implicit, whatever the program said.
        raw.kind = (raw.kind - MapType::IMPLICIT - MapType::RETURN_PARAM) | inherited;
        if raw.label == Label::default() {
            raw.label = self.whole.label;
        }
        // Member indices overflow in a long array, so the shape has to tell a span from an object.
        let spans_members = !raw.kind.intersects(MapType::PTR_AND_OBJ | MapType::TO | MapType::FROM);
        // SAFETY: as promised.
        let item = match unsafe { self.decoder.item_for(&raw, spans_members) } {
            Ok(item) => item,
            Err(error) => {
                self.error.get_or_insert(error);
                return;
            }
        };
        let items = &mut self.decoder.clauses.items;
        if !self.folding.as_mut().is_some_and(|folding| folding.absorbs(items, &item)) {
            let index = self.decoder.push(item);
            self.anchor = self.anchor.or(within.then_some(index));
        }
    }
}

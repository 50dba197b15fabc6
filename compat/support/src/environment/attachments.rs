//! Pointers that are attached and detached by count, as in OpenACC.

use std::sync::Arc;

use offload::{Address, Place};

use super::{Environment, Locked};
use crate::plan::WORD;
use crate::table::Key;
use crate::{Action, Attach, Error, Operation, Result, Section, Stream, Watch};

impl Environment {
    /// Counts an attachment, and writes the pointer unless it is right already. False if either end is absent.
    ///
    /// # Safety
    /// The pointer's section is readable.
    pub unsafe fn attach(&self, stream: Option<&Stream>, attach: &Attach, watch: Watch<'_>) -> Result<bool> {
        let (pointer, pointee) =
            (attach.pointer, Section { start: attach.pointee, size: 0, ..attach.pointer });
        let mut table = self.without_transits(|| [pointer, pointee]);
        let (Some(holder), Some(target)) = (holder_of(&mut table, pointer), table.find(&pointee)) else {
            return Ok(false);
        };
        let value = table[target].mapping.translate(attach.value);
        match table[holder].pointers.get_mut(pointer.start) {
            Some(attached) if attached.value == value => {
                attached.count += 1;
                // A descriptor's bounds may have changed.
                if pointer.size == WORD {
                    return Ok(true);
                }
            }
            _ => table[holder].pointers.attach(pointer.start, value),
        }
        // SAFETY: as promised.
        unsafe { self.write_pointer(table, holder, stream, pointer, Some(value), watch) }.map(|()| true)
    }

    /// Drops one attachment, or `all`. With the last, the device's pointer gets the host's value.
    ///
    /// # Safety
    /// `pointer` is readable.
    pub unsafe fn detach(
        &self,
        stream: Option<&Stream>,
        pointer: Section,
        all: bool,
        watch: Watch<'_>,
    ) -> Result<()> {
        let mut table = self.without_transits(|| [pointer]);
        let Some(holder) = holder_of(&mut table, pointer) else { return Ok(()) };
        let Some(attached) = table[holder].pointers.get_mut(pointer.start) else { return Ok(()) };
        attached.count -= 1;
        if attached.count > 0 && !all {
            return Ok(());
        }
        table[holder].pointers.detach(pointer.start);
        // SAFETY: as promised.
        unsafe { self.write_pointer(table, holder, stream, pointer, None, watch) }
    }

    /// Sends the section as it is now, with `value` for its first word.
    ///
    /// # Safety
    /// `pointer` is readable.
    unsafe fn write_pointer(
        &self,
        mut table: Locked<'_>,
        holder: Key,
        stream: Option<&Stream>,
        pointer: Section,
        value: Option<Address>,
        watch: Watch<'_>,
    ) -> Result<()> {
        let mapping = table[holder].mapping;
        let host = Section { size: pointer.size.min(mapping.host.end() - pointer.start), ..pointer };
        let device = mapping.translate(host.start);
        table.begin_transit(holder);
        drop(table);

        let start = std::ptr::with_exposed_provenance::<u8>(host.start);
        // SAFETY: as promised.
        let mut bytes = unsafe { std::slice::from_raw_parts(start, host.size) }.to_vec();
        value.inspect(|value| bytes[..WORD].copy_from_slice(&value.to_ne_bytes()));
        let sent = watch.around(Operation { action: Action::ToDevice, host, device }, |_| {
            let (to, from) = (Place::on(self.memory.device, device), bytes.as_ptr().expose_provenance());
            // SAFETY: the bytes are held until the copy is done.
            unsafe { offload::copy(stream.map(Stream::queue), to, Place::host(from), host.size) }?;
            stream.map_or(Ok(()), |stream| stream.hold(Arc::new(bytes)))
        });
        self.end_transits(&mut self.lock(), &[holder]);
        sent.map_err(Error::on(host))
    }
}

fn holder_of(table: &mut Locked<'_>, pointer: Section) -> Option<Key> {
    let word = Section { size: WORD, ..pointer };
    table.find(&word).filter(|&key| table[key].mapping.host.contains(&word))
}

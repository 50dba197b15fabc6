//! Fills. The driver repeats only aligned patterns of 1, 2 or 4 bytes; any other is written once and then doubled.

use offload_hal::{Address, Result};

use crate::stream::Stream;

/// Up to this length the first copy of a pattern is set byte by byte, which saves waiting for the stream.
const SHORT: usize = 16;

impl Stream<'_> {
    /// # Safety
    /// The range is valid until the stream has filled it, and its size is a multiple of the pattern's.
    pub unsafe fn fill(self, address: Address, pattern: &[u8], size: usize) -> Result<()> {
        // SAFETY: every write lies within the range.
        unsafe {
            match *shortest_period(pattern) {
                [byte] => self.call(|driver, stream| driver.cuMemsetD8Async(address, byte, size, stream)),
                [a, b] if address.is_multiple_of(2) => self.call(|driver, stream| {
                    driver.cuMemsetD16Async(address, u16::from_le_bytes([a, b]), size / 2, stream)
                }),
                [a, b, c, d] if address.is_multiple_of(4) => {
                    let word = u32::from_le_bytes([a, b, c, d]);
                    self.call(|driver, stream| driver.cuMemsetD32Async(address, word, size / 4, stream))
                }
                _ => {
                    self.write_once(address, pattern).and_then(|()| self.double(address, pattern.len(), size))
                }
            }
        }
    }

    /// # Safety
    /// The pattern's length at `address` is valid until the stream has written it.
    unsafe fn write_once(self, address: Address, pattern: &[u8]) -> Result<()> {
        // SAFETY: as promised, and the pattern is not read after this returns.
        unsafe {
            if pattern.len() <= SHORT {
                return (address..).zip(pattern).try_for_each(|(address, &byte)| {
                    self.call(|driver, stream| driver.cuMemsetD8Async(address, byte, 1, stream))
                });
            }
            let source = pattern.as_ptr().expose_provenance();
            self.call(|driver, stream| driver.cuMemcpyHtoDAsync_v2(address, source, pattern.len(), stream))?;
        }
        self.synchronize()
    }

    /// # Safety
    /// The `size` bytes at `address` are valid until the stream has filled them.
    unsafe fn double(self, address: Address, mut filled: usize, size: usize) -> Result<()> {
        while filled < size {
            let step = filled.min(size - filled);
            // SAFETY: as promised.
            self.call(|driver, stream| unsafe {
                driver.cuMemcpyDtoDAsync_v2(address + filled, address, step, stream)
            })?;
            filled += step;
        }
        Ok(())
    }
}

/// The start of the pattern that it only repeats, such as one byte of a `double` zero; otherwise all of it.
fn shortest_period(pattern: &[u8]) -> &[u8] {
    let repeats = |unit: &&[u8]| pattern.chunks(unit.len()).all(|chunk| chunk == *unit);
    [1, 2, 4].into_iter().filter_map(|length| pattern.get(..length)).find(repeats).unwrap_or(pattern)
}

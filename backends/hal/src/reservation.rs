//! Addresses that are set aside, apart from any memory.

use std::ops::Range;

use crate::{Address, Result};

/// Dropping it gives the addresses back. The core has unmapped everything by then.
pub trait Reservation: Send + Sync {
    fn start(&self) -> Address;

    /// What the ends of a mapping must be multiples of. It is a power of two.
    fn page_size(&self) -> usize;

    /// Puts memory behind whole pages that have none.
    fn map(&self, pages: Range<Address>) -> Result<()>;

    /// # Safety
    /// The pages are those of one [`map`](Self::map), and nothing uses them any more.
    unsafe fn unmap(&self, pages: Range<Address>);
}

/// What a reservation's start and size are multiples of.
pub const RESERVATION_UNIT: usize = 2 << 20;

//! Watches the pages that an allocation fills only in part, where a stray access would not fault.
//!
//! Such a page has a protection key that shuts kernels out. Each access then costs two signals: one that looks at the
//! address and lets the thread past the key, and one after the instruction. That is a thousand times slower than the
//! access, so it is rationed, and a page whose ration is spent is left open for a while.

use std::collections::{HashMap, HashSet};

use offload_hal::Address;
use rustix::param::page_size;

use crate::server::arch::Key;

/// The accesses that are looked at after a kernel's first launch, and what each later launch adds.
const FULL_CREDIT: u32 = 16_384;
const CREDIT_PER_LAUNCH: u32 = 4;
/// For one page in one launch: two passes over its `int`s, with a read and a write of each.
const MOST_STEPS: u32 = 4096;
/// What any page gets, beside one for each of the allocation's bytes in it.
const FEWEST_STEPS: u32 = 64;

pub struct Edges {
    key: Key,
    credit: u32,
    known_kernels: HashSet<String>,
    /// By page, since the last launch began.
    steps: HashMap<Address, u32>,
    open: HashSet<Address>,
}

impl Edges {
    pub fn new(key: Key) -> Self {
        Self { key, credit: 0, known_kernels: HashSet::new(), steps: HashMap::new(), open: HashSet::new() }
    }

    pub fn watch(&self, page: Address) {
        set_key(page, self.key.number);
    }

    pub fn forget(&mut self, page: Address) {
        self.open.remove(&page);
    }

    pub fn begin_launch(&mut self, kernel: String) {
        let is_new = self.known_kernels.insert(kernel);
        self.credit = if is_new { FULL_CREDIT } else { FULL_CREDIT.min(self.credit + CREDIT_PER_LAUNCH) };
        self.steps.clear();
        if self.credit >= MOST_STEPS {
            self.open.drain().for_each(|page| _ = set_key(page, self.key.number));
        }
    }

    /// Whether to step through a good access to a page that has so many `bytes` in use. If not, the page is now open.
    pub fn affords_step(&mut self, page: Address, bytes: usize) -> bool {
        let steps = self.steps.entry(page).or_default();
        if self.credit > 0 && *steps < MOST_STEPS.min(FEWEST_STEPS + bytes as u32) {
            (self.credit, *steps) = (self.credit - 1, *steps + 1);
            return true;
        }
        self.open.insert(page);
        !set_key(page, 0)
    }
}

/// If it fails, the page stays as it was.
fn set_key(page: Address, key: libc::c_long) -> bool {
    // SAFETY: the page is guarded memory, which the server's own threads can use with either key.
    unsafe {
        libc::syscall(libc::SYS_pkey_mprotect, page, page_size(), libc::PROT_READ | libc::PROT_WRITE, key)
            == 0
    }
}

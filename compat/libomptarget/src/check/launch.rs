//! What there is to say about one launch, kept for as long as it may be blamed.

use std::collections::BTreeSet;
use std::fmt;

use offload::Address;
use offload_names::readable_kernel;

use super::ledger::{Place, at};

pub struct Launch {
    pub kernel: String,
    pub place: Place,
    pub device: usize,
    /// Those that its clauses name, and those that pointers attached in them lead to.
    pub blocks: BTreeSet<Address>,
    /// Its `firstprivate` copies.
    pub privates: Vec<Address>,
    /// The variables that it gets as they are: pointers to nothing that is mapped, device pointers, and numbers.
    pub values: Vec<(String, usize)>,
    /// For sections that do not start at element 0: where that would be on the device, and their block.
    pub origins: Vec<(Address, Address)>,
}

impl fmt::Display for Launch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = readable_kernel(&self.kernel);
        let name = if self.kernel.contains("__Z") { format!(" (`{name}`)") } else { String::new() };
        write!(out, "kernel {}{name}, launched{} on device {}", self.kernel, at(&self.place), self.device)
    }
}

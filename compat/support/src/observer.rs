//! Lets a front end show its tools what happens to device memory.

use offload::Address;

use crate::Section;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Allocate,
    Free,
    ToDevice,
    ToHost,
}

#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub action: Action,
    pub host: Section,
    /// Zero before an allocation, and after one that failed.
    pub device: Address,
}

/// Called on the directive's own thread, with no lock held.
pub trait Observer {
    fn before(&self, operation: &Operation);
    fn after(&self, operation: &Operation);
}

/// Costs a branch when nobody watches.
#[derive(Clone, Copy, Default)]
pub struct Watch<'a>(pub Option<&'a dyn Observer>);

impl Watch<'_> {
    /// `work` may fill in the operation's device address.
    #[inline(always)]
    pub(crate) fn around<T>(self, mut operation: Operation, work: impl FnOnce(&mut Address) -> T) -> T {
        self.0.inspect(|observer| observer.before(&operation));
        let outcome = work(&mut operation.device);
        self.0.inspect(|observer| observer.after(&operation));
        outcome
    }
}

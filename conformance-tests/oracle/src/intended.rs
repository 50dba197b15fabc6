//! The differences from LLVM that are meant. Each must occur, so none outlives its cause.

use crate::compare::Difference;

pub struct Intended {
    pub name: &'static str,
    pub reason: &'static str,
    /// Takes the case's name too.
    pub covers: fn(&str, &Difference) -> bool,
}

pub const INTENDED: &[Intended] = &[];

pub fn is_intended(case: &str, difference: &Difference) -> bool {
    INTENDED.iter().any(|intended| (intended.covers)(case, difference))
}

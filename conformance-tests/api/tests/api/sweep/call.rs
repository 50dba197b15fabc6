//! A call in a form that lets a sweep replace any one argument.

use std::mem;

use offload_api_tests::*;

use super::argument::{Argument, Role};
use super::world::World;

pub struct Call {
    pub name: &'static str,
    pub roles: fn(&World) -> Vec<Role>,
    /// Calls the twin instead if there is a location, even a null one.
    pub invoke: fn(&World, Option<Forgery>, Option<*mut ol_code_location_t>) -> Result,
}

/// The position of a handle or pointer among the arguments, and the bits to pass there instead.
pub type Forgery = (usize, usize);

pub fn role_of<A: Argument>(_: A) -> Role {
    A::ROLE
}

pub struct Arguments {
    position: usize,
    forgery: Option<Forgery>,
}

impl Arguments {
    pub fn new(forgery: Option<Forgery>) -> Self {
        Self { position: 0, forgery }
    }

    pub fn pass<A: Argument>(&mut self, argument: A) -> A::Raw {
        let position = self.position;
        self.position += 1;
        match self.forgery {
            Some((forged, bits)) if forged == position => {
                assert!(!matches!(A::ROLE, Role::Other));
                // SAFETY: the other roles are raw pointers, which may hold any bits, and callbacks, which
                // sweeps only make null.
                unsafe { mem::transmute_copy(&bits) }
            }
            _ => argument.into_raw(),
        }
    }
}

//! What an argument is for, as far as its type tells.

use offload_api_tests::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Platform,
    Device,
    Context,
    Queue,
    Event,
    Program,
    Symbol,
}

impl Kind {
    /// The error for a handle that names no object of this kind.
    pub fn invalid(self) -> ol_errc_t {
        match self {
            Self::Platform => OL_ERRC_INVALID_PLATFORM,
            Self::Device => OL_ERRC_INVALID_DEVICE,
            Self::Context => OL_ERRC_INVALID_CONTEXT,
            Self::Queue => OL_ERRC_INVALID_QUEUE,
            Self::Event => OL_ERRC_INVALID_EVENT,
            Self::Program | Self::Symbol => OL_ERRC_INVALID_ARGUMENT,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Role {
    Handle(Kind),
    OptionalHandle(Kind),
    Pointer,
    /// A number, or a pointer that may be null.
    Other,
}

pub trait Argument {
    type Raw;
    const ROLE: Role;

    fn into_raw(self) -> Self::Raw;
}

/// Marks a parameter that may be null.
pub struct Optional<A>(pub A);

impl<A: Argument> Argument for Optional<A> {
    type Raw = A::Raw;
    const ROLE: Role =
        if let Role::Handle(kind) = A::ROLE { Role::OptionalHandle(kind) } else { Role::Other };

    fn into_raw(self) -> A::Raw {
        self.0.into_raw()
    }
}

macro_rules! handles {
    ($($kind:ident: $raw:ty),*) => {$(
        impl Argument for $kind {
            type Raw = $raw;
            const ROLE: Role = Role::Handle(Kind::$kind);

            fn into_raw(self) -> $raw {
                self.raw()
            }
        }
    )*};
}

macro_rules! already_raw {
    ($($(<$parameter:ident>)? for $type:ty: $role:ident),*) => {$(
        impl$(<$parameter>)? Argument for $type {
            type Raw = Self;
            const ROLE: Role = Role::$role;

            fn into_raw(self) -> Self {
                self
            }
        }
    )*};
}

handles! {
    Platform: ol_platform_handle_t, Device: ol_device_handle_t, Context: ol_context_handle_t,
    Queue: ol_queue_handle_t, Event: ol_event_handle_t, Program: ol_program_handle_t, Symbol: ol_symbol_handle_t
}

already_raw! {
    for u32: Other, for usize: Other, <T> for *const T: Pointer, <T> for *mut T: Pointer, <F> for Option<F>: Pointer
}

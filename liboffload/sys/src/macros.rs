//! The newtypes that stand for C's handles, enums and sets of flags.

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[repr(transparent)]
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub usize);

        impl $name {
            pub const NULL: Self = Self(0);

            pub const fn is_null(self) -> bool {
                self.0 == 0
            }

            pub const fn non_null(self) -> Option<Self> {
                if self.is_null() { None } else { Some(self) }
            }
        }

        impl core::fmt::Debug for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
                write!(f, "{:#x}", self.0)
            }
        }
    )*};
}

/// What enums and sets of flags share.
macro_rules! named_values {
    (
        $(#[$doc:meta])*
        $name:ident, $prefix:literal { $($(#[$value_doc:meta])* $value:ident = $number:literal,)* }
    ) => {
        $(#[$doc])*
        #[repr(transparent)]
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name(pub u32);

        impl $name {
            $($(#[$value_doc])* pub const $value: Self = Self($number);)*

            /// The C name of this value, if it has one.
            pub const fn name(self) -> Option<&'static str> {
                match self {
                    $(Self::$value => Some(concat!($prefix, stringify!($value))),)*
                    _ => None,
                }
            }
        }
    };
}

macro_rules! enumeration {
    ($(#[$doc:meta])* $name:ident, $prefix:literal $values:tt) => {
        named_values! { $(#[$doc])* $name, $prefix $values }

        impl core::fmt::Debug for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
                match self.name() {
                    Some(name) => f.write_str(name),
                    None => write!(f, "{}", self.0),
                }
            }
        }
    };
}

macro_rules! flags {
    (
        $(#[$doc:meta])*
        $name:ident, $prefix:literal { $($(#[$bit_doc:meta])* $bit:ident = $number:literal,)* }
    ) => {
        named_values! { $(#[$doc])* $name, $prefix { $($(#[$bit_doc])* $bit = $number,)* } }

        impl $name {
            pub const NONE: Self = Self(0);
            pub const ALL: Self = Self($($number)|*);

            /// Whether every bit of `other` is set.
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }
        }

        impl core::ops::BitOr for $name {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl core::fmt::Debug for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
                let mut separator = "";
                let bits = [$(Self::$bit),*].into_iter().filter(|&bit| self.contains(bit));
                for name in bits.filter_map(Self::name) {
                    write!(f, "{separator}{name}")?;
                    separator = " | ";
                }
                match self.0 & !Self::ALL.0 {
                    0 if *self == Self::NONE => f.write_str("0"),
                    0 => Ok(()),
                    unknown => write!(f, "{separator}{unknown:#x}"),
                }
            }
        }
    };
}

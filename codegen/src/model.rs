//! The checked API, in no particular language. Every name in it refers to something that exists.

pub struct Api {
    pub version: [u32; 3],
    /// Markdown about the API as a whole.
    pub overview: String,
    pub sections: Vec<Section>,
}

impl Api {
    /// One kind of declaration, from all sections.
    pub fn all<'a, T: 'a>(&'a self, kind: fn(&Section) -> &Vec<T>) -> impl Iterator<Item = &'a T> {
        self.sections.iter().flat_map(kind)
    }
}

/// One file of the spec. Handles aside, a declaration uses only those that precede it in this order.
#[derive(Default)]
pub struct Section {
    pub title: String,
    pub doc: String,
    pub handles: Vec<Item>,
    pub enums: Vec<Enum>,
    pub structs: Vec<Struct>,
    pub callbacks: Vec<Callback>,
    /// The enums that name the properties of a query.
    pub properties: Vec<Enum>,
    pub functions: Vec<Function>,
}

/// What every declaration has.
#[derive(Clone)]
pub struct Item {
    /// As spelled in C.
    pub name: String,
    /// Paragraphs of Markdown, one to a line.
    pub doc: String,
    pub since: Release,
    pub extension: bool,
}

/// A release of this library: major, minor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u32, pub u32);

impl std::fmt::Display for Release {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Void,
    Scalar(Scalar),
    Named(Kind, String),
    Pointer { to: Box<Type>, constant: bool },
}

impl Type {
    pub const SIZE: Self = Self::Scalar(Scalar::Size);

    pub fn pointer(self) -> Self {
        Self::Pointer { to: Box::new(self), constant: false }
    }

    pub fn pointee(&self) -> Option<&Self> {
        match self {
            Self::Pointer { to, .. } => Some(to),
            _ => None,
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Scalar(Scalar::Unsigned | Scalar::U32 | Scalar::U64 | Scalar::Size))
    }

    pub fn is_nullable(&self) -> bool {
        matches!(self, Self::Pointer { .. } | Self::Named(Kind::Handle | Kind::Callback, _))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Bool,
    Char,
    Unsigned,
    U32,
    U64,
    Size,
    Float,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Handle,
    Enum,
    Flags,
    Struct,
    Callback,
}

#[derive(Clone)]
pub struct Enum {
    pub item: Item,
    /// For a set of flags, the C enum of its single bits. The set itself is an integer.
    pub bits: Option<String>,
    /// What the C names of the enumerators start with.
    pub prefix: String,
    pub values: Vec<Enumerator>,
}

impl Enum {
    /// The value after the last one that is not an extension.
    pub fn last(&self) -> u32 {
        let highest = self.values.iter().filter(|value| !value.item.extension).map(|value| value.value).max();
        highest.map_or(0, |value| if self.bits.is_some() { value << 1 } else { value + 1 })
    }
}

#[derive(Clone)]
pub struct Enumerator {
    pub item: Item,
    /// The name without the enum's prefix.
    pub short_name: String,
    pub value: u32,
    /// For a property, what querying it gives.
    pub answer: Option<Answer>,
}

#[derive(Clone, PartialEq)]
pub enum Answer {
    One(Type),
    Many(Type),
    Text,
}

#[derive(Clone)]
pub struct Struct {
    pub item: Item,
    /// The first field holds the size of the struct, so that it can grow.
    pub sized: bool,
    /// A constant in which every field but that size is zero.
    pub blank: Option<Item>,
    pub fields: Vec<Field>,
}

/// A field of a struct, or a parameter of a callback.
#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub doc: String,
    pub ty: Type,
    /// For an array, the sibling that counts its elements.
    pub length: Option<String>,
}

pub struct Callback {
    pub item: Item,
    pub returns: Type,
    pub params: Vec<Field>,
}

pub struct Function {
    pub item: Item,
    pub needs_init: bool,
    /// It ends the object that its only parameter names.
    pub destroys: bool,
    /// For either function of a query, the object it asks about.
    pub queries: Option<String>,
    pub params: Vec<Param>,
    /// In the order they run.
    pub checks: Vec<Check>,
    /// What the implementation reports, after the checks have passed.
    pub errors: Vec<Failure>,
}

impl Function {
    pub fn param(&self, name: &str) -> &Param {
        self.params.iter().find(|param| param.name == name).expect("names are checked")
    }

    /// The name and parameters of the twin that also takes the caller's source location.
    pub fn with_code_location(&self) -> (String, Vec<Param>) {
        let location = Param {
            name: "CodeLocation".into(),
            doc: "Where the call was made.".into(),
            ty: Type::Named(Kind::Struct, "ol_code_location_t".into()).pointer(),
            optional: true,
            role: Role::Struct,
            extent: None,
        };
        (format!("{}WithCodeLoc", self.item.name), [&self.params[..], &[location]].concat())
    }
}

#[derive(Clone)]
pub struct Param {
    pub name: String,
    pub doc: String,
    pub ty: Type,
    /// May be null; an array only when it is empty.
    pub optional: bool,
    pub role: Role,
    /// For an address, the parameter that counts the bytes there. An output that has one is a new allocation.
    pub extent: Option<String>,
}

impl Param {
    pub fn is_output(&self) -> bool {
        matches!(self.role, Role::Output | Role::Answer | Role::AnswerSize)
    }
}

/// What a parameter means, where its C type does not say.
#[derive(Clone, PartialEq)]
pub enum Role {
    /// A number, enumerator or set of flags, or an address that is not read here.
    Value,
    Handle,
    Callback,
    /// A string that ends with a NUL.
    Text,
    /// Points to one struct.
    Struct,
    /// Points to one struct that begins with its size, which may not be the size we know.
    SizedStruct,
    /// Points to as many elements as another parameter says; bytes, if the pointer is untyped.
    Array {
        length: String,
    },
    /// The length of one or more arrays.
    Length,
    /// Points to structs, the last of which has the same `tag` field as the constant `end`.
    List {
        end: String,
        tag: String,
    },
    /// Receives the result.
    Output,
    /// The size of the buffer for a query's answer.
    AnswerCapacity,
    /// That buffer.
    Answer,
    /// Receives the size of a query's answer.
    AnswerSize,
}

/// An error that can be told from the arguments alone.
pub struct Check {
    pub origin: Origin,
    /// The call fails if all of these hold.
    pub when: Vec<Test>,
    /// An enumerator of `ol_errc_t`, without the prefix.
    pub error: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// Written in the spec.
    Condition,
    /// Implied by a handle that is not optional.
    NullHandle,
    /// Implied by a pointer or callback that is not optional.
    NullPointer,
}

pub struct Test {
    pub param: String,
    pub is: Predicate,
}

pub enum Predicate {
    Null,
    NotNull,
    Equal(u64),
    Above(u64),
    Enumerator { ty: String, name: String, short_name: String },
    NotPowerOfTwo,
    NotMultipleOf(String),
    OutsideFlags { ty: String, known: u32 },
}

pub struct Failure {
    /// An enumerator of `ol_errc_t`, without the prefix.
    pub error: String,
    pub doc: String,
}

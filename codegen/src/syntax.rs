//! The spec as it is written. `api-spec/README.md` explains each key.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

pub type Text = Spanned<String>;

/// From an error code to when it is returned.
pub type Errors = BTreeMap<Text, Text>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Index {
    pub version: [u32; 3],
    pub files: Vec<String>,
    pub overview: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    pub title: String,
    pub doc: Text,
    pub since: Text,
    #[serde(default, rename = "handle")]
    pub handles: Vec<Handle>,
    #[serde(default, rename = "enum")]
    pub enums: Vec<Enum>,
    #[serde(default)]
    pub flags: Vec<Enum>,
    #[serde(default, rename = "struct")]
    pub structs: Vec<Struct>,
    #[serde(default, rename = "callback")]
    pub callbacks: Vec<Callback>,
    #[serde(default, rename = "function")]
    pub functions: Vec<Function>,
    #[serde(default, rename = "query")]
    pub queries: Vec<Query>,
}

/// The keys that every declaration has.
pub struct Heading<'a> {
    pub name: &'a Text,
    pub doc: &'a Text,
    pub since: Option<&'a Text>,
    pub extension: bool,
}

/// Adds the keys of a [`Heading`] to each struct. `#[serde(flatten)]` would lose spans and accept
/// unknown keys.
macro_rules! declarations {
    ($(pub struct $name:ident { $($fields:tt)* })*) => {$(
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            pub name: Text,
            doc: Text,
            since: Option<Text>,
            #[serde(default)]
            extension: bool,
            $($fields)*
        }

        impl $name {
            pub fn heading(&self) -> Heading<'_> {
                let Self { name, doc, since, extension, .. } = self;
                Heading { name, doc, since: since.as_ref(), extension: *extension }
            }
        }
    )*};
}

declarations! {
    pub struct Handle {}

    pub struct Enum {
        pub values: Vec<Enumerator>,
    }

    pub struct Enumerator {
        pub value: Spanned<u32>,
        pub r#type: Option<Text>,
    }

    pub struct Struct {
        #[serde(default)]
        pub sized: bool,
        pub blank: Option<Blank>,
        pub fields: Vec<Field>,
    }

    pub struct Blank {}

    pub struct Callback {
        pub returns: Option<Text>,
        pub params: Vec<Field>,
    }

    pub struct Function {
        pub needs_init: Option<bool>,
        pub destroys: Option<bool>,
        #[serde(default)]
        pub params: Vec<Param>,
        #[serde(default)]
        pub checks: Vec<Check>,
        #[serde(default)]
        pub errors: Errors,
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Query {
    pub object: Text,
    pub subject: Text,
    pub since: Option<Text>,
    #[serde(default)]
    pub extension: bool,
    pub params: Vec<Param>,
    #[serde(default)]
    pub errors: Errors,
    pub values: Vec<Enumerator>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub name: Text,
    pub r#type: Text,
    pub doc: Text,
    pub length: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Param {
    pub name: Text,
    pub r#type: Text,
    pub doc: Text,
    #[serde(default)]
    pub optional: bool,
    #[serde(default)]
    pub out: bool,
    pub length: Option<Text>,
    pub until: Option<Text>,
    pub extent: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub when: Text,
    pub error: Text,
}

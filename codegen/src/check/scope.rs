//! What has been declared so far, and the lookup of names in it.

use std::collections::{HashMap, HashSet};

use super::Checked;
use crate::model::{Enum, Kind, Scalar, Struct, Type};
use crate::source::Mistake;
use crate::syntax::Text;

#[derive(Default)]
pub struct Scope {
    names: Names,
    pub types: HashMap<String, Kind>,
    pub enums: HashMap<String, Enum>,
    pub structs: HashMap<String, Struct>,
}

/// A C namespace: the global one, or that of one struct or function.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    pub fn claim(&mut self, name: &Text) -> Checked<()> {
        let text = name.get_ref();
        if !text.starts_with(|first: char| first.is_ascii_alphabetic())
            || !text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        {
            return Err(Mistake::at(name, format!("`{name}` is not an identifier")));
        }
        if !self.0.insert(text.clone()) {
            return Err(Mistake::at(name, format!("the name `{name}` is already taken")));
        }
        Ok(())
    }
}

impl Scope {
    pub fn claim(&mut self, name: &Text) -> Checked<()> {
        self.names.claim(name)
    }

    /// Reads `[const] NAME [*]...`. As in C, the `const` belongs to what the innermost pointer points to.
    pub fn ty(&self, spelling: &Text) -> Checked<Type> {
        let text = spelling.get_ref().trim();
        let unqualified = text.strip_prefix("const ");
        let mut ty = match unqualified.unwrap_or(text).trim_end_matches(['*', ' ']) {
            "void" => Type::Void,
            "bool" => Type::Scalar(Scalar::Bool),
            "char" => Type::Scalar(Scalar::Char),
            "unsigned" => Type::Scalar(Scalar::Unsigned),
            "uint32_t" => Type::Scalar(Scalar::U32),
            "uint64_t" => Type::Scalar(Scalar::U64),
            "size_t" => Type::Scalar(Scalar::Size),
            "float" => Type::Scalar(Scalar::Float),
            name => match self.types.get(name) {
                Some(&kind) => Type::Named(kind, name.to_owned()),
                None => return Err(Mistake::at(spelling, format!("unknown type `{name}`"))),
            },
        };
        for depth in 0..text.matches('*').count() {
            ty = Type::Pointer { to: Box::new(ty), constant: depth == 0 && unqualified.is_some() };
        }
        if ty == Type::Void {
            return Err(Mistake::at(spelling, "no value has the type `void`"));
        }
        Ok(ty)
    }

    /// The value of an enumerator of `ol_errc_t`, given without its prefix.
    pub fn error_code(&self, name: &Text) -> Checked<u32> {
        let mut codes = self.enums.get("ol_errc_t").into_iter().flat_map(|codes| &codes.values);
        let code = codes.find(|code| code.short_name == *name.get_ref());
        code.map(|code| code.value).ok_or_else(|| Mistake::at(name, format!("unknown error code `{name}`")))
    }
}

//! The declaration of a variable or a parameter, such as `.align 8 .b8 table[4][16] = {...}`.

use super::tokens::Tokens;
use crate::Error;

/// What the directives before a name say.
#[derive(Clone, Copy)]
pub struct Type {
    /// `None` for a texture, sampler or surface.
    pub scalar_size: Option<usize>,
    pub is_float: bool,
    pub lanes: usize,
    pub alignment: Option<usize>,
}

pub struct Declarator<'a> {
    pub name: &'a [u8],
    pub kind: Type,
    pub size: Option<usize>,
    /// Placed just after the `=`.
    pub initializer: Option<Tokens<'a>>,
}

impl Type {
    pub fn parse(tokens: &mut Tokens) -> Result<Self, Error> {
        let mut found = Self { scalar_size: None, is_float: false, lanes: 1, alignment: None };
        let mut describes_pointee = false;
        while let Some(directive @ [b'.', ..]) = tokens.peek() {
            tokens.next();
            found.is_float |= directive.starts_with(b".f") || directive.starts_with(b".bf");
            match directive {
                b".ptr" => describes_pointee = true,
                b".align" if describes_pointee => drop(tokens.number()?),
                b".align" => found.alignment = Some(tokens.number()?),
                b".attribute" if tokens.eat(b"(") => tokens.skip_group()?,
                b".v2" => found.lanes = 2,
                b".v4" => found.lanes = 4,
                _ => found.scalar_size = scalar_size(directive).or(found.scalar_size),
            }
        }
        Ok(found)
    }

    pub fn size(self) -> Option<usize> {
        Some(self.scalar_size? * self.lanes)
    }

    /// Reads a name with its dimensions and its initial value.
    pub fn declarator<'a>(self, tokens: &mut Tokens<'a>) -> Result<Declarator<'a>, Error> {
        let name = tokens.name()?;
        let (mut dimensions, mut is_open) = (Vec::new(), false);
        while tokens.eat(b"[") {
            if tokens.eat(b"]") {
                is_open = true;
                continue;
            }
            dimensions.push(tokens.number()?);
            if !tokens.eat(b"]") {
                return Err(tokens.lacks("a closing bracket"));
            }
        }
        let initializer = tokens.eat(b"=").then(|| tokens.clone());
        let elements = if initializer.is_some() { skip_initializer(tokens)? } else { 0 };
        dimensions.extend(is_open.then_some(elements));
        let size = self.size().map(|size| dimensions.into_iter().try_fold(size, usize::checked_mul));
        let size = size.map(|size| size.ok_or_else(|| tokens.lacks("a size that fits"))).transpose()?;
        Ok(Declarator { name, kind: self, size, initializer })
    }
}

fn scalar_size(directive: &[u8]) -> Option<usize> {
    match directive {
        b".b8" | b".u8" | b".s8" => Some(1),
        b".b16" | b".u16" | b".s16" | b".f16" | b".bf16" => Some(2),
        b".b32" | b".u32" | b".s32" | b".f32" | b".f16x2" | b".bf16x2" => Some(4),
        b".b64" | b".u64" | b".s64" | b".f64" => Some(8),
        b".b128" => Some(16),
        _ => None,
    }
}

/// Gives the number of elements in the outermost list.
fn skip_initializer(tokens: &mut Tokens) -> Result<usize, Error> {
    let is_list = tokens.eat(b"{");
    let mut elements = 1;
    while is_list || !matches!(tokens.peek(), Some(b"," | b";")) {
        match tokens.require("the end of an initial value")? {
            b"{" | b"(" => tokens.skip_group()?,
            b"," => elements += 1,
            b"}" => break,
            _ => {}
        }
    }
    Ok(elements)
}

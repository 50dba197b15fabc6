//! PTX text. Only its outermost declarations are read; the driver's compiler judges the rest.

mod declaration;
mod initializer;
mod tokens;

use declaration::{Declarator, Type};
use tokens::Tokens;

use super::target::Target;
use crate::{Error, Global, InitialValue, Kernel, Parameter, Symbols};

pub struct Ptx<'a> {
    pub target: Target,
    body: Tokens<'a>,
}

impl<'a> Ptx<'a> {
    pub fn starts(bytes: &[u8]) -> bool {
        Tokens::new(bytes).eat(b".version")
    }

    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let mut body = Tokens::new(bytes);
        if body.nth(2) != Some(b".target") {
            return Err(body.lacks("the .target directive"));
        }
        loop {
            match str::from_utf8(body.name()?).ok().and_then(Target::from_name) {
                Some(target) => return Ok(Self { target, body }),
                None if body.eat(b",") => {}
                None => return Err(body.lacks("an architecture such as sm_90")),
            }
        }
    }

    pub fn symbols(&self) -> Result<Symbols, Error> {
        self.read(|_| {})
    }

    /// With the initial value of each global, in their order.
    pub fn symbols_and_values(&self) -> Result<(Symbols, Vec<InitialValue<'static>>), Error> {
        let mut values = Vec::new();
        Ok((self.read(|variable| values.push(initializer::value(variable)))?, values))
    }

    fn read(&self, mut on_global: impl FnMut(Declarator)) -> Result<Symbols, Error> {
        let (mut tokens, mut symbols) = (self.body.clone(), Symbols::default());
        let mut is_extern = false;
        while let Some(token) = tokens.next() {
            match token {
                b".entry" => symbols.kernels.extend(kernel(&mut tokens)?),
                b".global" | b".const" if !is_extern => {
                    for variable in variables(&mut tokens)? {
                        let (name, Some(size)) = (variable.name.into(), variable.size) else { continue };
                        symbols.globals.push(Global { name, size, image_offset: None, is_writable: true });
                        on_global(variable);
                    }
                }
                b"{" | b"(" => tokens.skip_group()?,
                _ => {}
            }
            is_extern = token == b".extern";
        }
        Ok(symbols)
    }
}

/// `None` for a declaration with no body.
fn kernel(tokens: &mut Tokens) -> Result<Option<Kernel>, Error> {
    let name = tokens.name()?.into();
    let parameters = if tokens.eat(b"(") { parameters(tokens)? } else { Some(Vec::new()) };
    loop {
        match tokens.require("a kernel's body")? {
            b".pragma" => drop(tokens.find(|token| *token == b";")),
            b";" => return Ok(None),
            b"{" => return tokens.skip_group().map(|()| Some(Kernel { name, parameters })),
            _ => {}
        }
    }
}

/// `None` if one has a type whose size is the driver's secret.
fn parameters(tokens: &mut Tokens) -> Result<Option<Vec<Parameter>>, Error> {
    let mut parameters = Vec::new();
    let mut end = 0_usize;
    while !tokens.eat(b")") {
        let kind = Type::parse(tokens)?;
        let size = kind.declarator(tokens)?.size;
        tokens.eat(b",");
        let Some(size) = size else { return tokens.skip_group().map(|()| None) };
        let offset = end.checked_next_multiple_of(kind.alignment.max(kind.size()).unwrap_or(1));
        end = offset.and_then(|at| at.checked_add(size)).ok_or_else(|| tokens.lacks("a size that fits"))?;
        parameters.push(Parameter { offset: end - size, size });
    }
    Ok(Some(parameters))
}

fn variables<'a>(tokens: &mut Tokens<'a>) -> Result<Vec<Declarator<'a>>, Error> {
    let kind = Type::parse(tokens)?;
    let mut variables = vec![kind.declarator(tokens)?];
    while tokens.eat(b",") {
        variables.push(kind.declarator(tokens)?);
    }
    Ok(variables)
}

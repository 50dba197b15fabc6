//! Declarations of variables and parameters, and initialisers.

use super::tokens::Tokens;
use crate::image::{Pointer, Result, Variable};

pub struct Declaration<'a> {
    pub name: &'a str,
    pub alignment: usize,
    /// 0 for an array whose length is left open.
    pub size: usize,
    scalar: usize,
    is_float: bool,
}

/// Reads what follows a state space, such as `.align 8 .b8 table[16]`.
pub fn declaration<'a>(tokens: &mut Tokens<'a>) -> Result<Declaration<'a>> {
    let (mut alignment, mut scalar, mut lanes) = (None, 0, 1);
    let (mut is_float, mut is_pointer) = (false, false);
    while tokens.peek().starts_with('.') {
        for qualifier in tokens.next()?.split('.') {
            let bits = qualifier.get(1..).and_then(|digits| digits.parse::<u8>().ok()).map(usize::from);
            match (qualifier, bits) {
                // After `.ptr`, the alignment is that of what is pointed to.
                ("align", _) => {
                    alignment = Some(tokens.number()? as usize).filter(|_| !is_pointer).or(alignment)
                }
                ("ptr", _) => is_pointer = true,
                ("attribute", _) => tokens.skip_past(")")?,
                (_, Some(count)) if qualifier.starts_with('v') => lanes = count,
                (_, Some(bits)) => (scalar, is_float) = (bits / 8, qualifier.starts_with('f')),
                _ => {}
            }
        }
    }
    if scalar == 0 {
        return Err(tokens.unexpected());
    }
    let name = tokens.name()?;
    let mut size = scalar * lanes;
    while tokens.eat("[") {
        size = size.saturating_mul(if tokens.peek() == "]" { 0 } else { tokens.number()? as usize });
        tokens.expect("]")?;
    }
    Ok(Declaration { name, alignment: alignment.unwrap_or(scalar * lanes).max(1), size, scalar, is_float })
}

/// Reads the rest of a variable's definition. The symbols that it names are added to `used`.
pub fn variable<'a>(
    tokens: &mut Tokens<'a>,
    declared: &Declaration,
    used: &mut Vec<&'a str>,
) -> Result<Variable> {
    let mut variable = Variable { name: declared.name.into(), ..Variable::default() };
    if tokens.eat("=") {
        while tokens.peek() != ";" {
            if !(tokens.eat("{") || tokens.eat("}") || tokens.eat(",")) {
                let value = element(tokens, declared, &mut variable, used)?;
                variable.bytes.extend(u128::from(value).to_le_bytes().iter().take(declared.scalar));
            }
        }
    }
    variable.size = if declared.size == 0 { variable.bytes.len() } else { declared.size };
    if variable.bytes.len() > variable.size {
        return Err(tokens.error(&format!("Too many initial values for '{}'", declared.name)));
    }
    tokens.expect(";").map(|()| variable)
}

fn element<'a>(
    tokens: &mut Tokens<'a>,
    declared: &Declaration,
    variable: &mut Variable,
    used: &mut Vec<&'a str>,
) -> Result<u64> {
    let negative = tokens.eat("-");
    if !tokens.peek().starts_with(|first: char| first.is_ascii_digit()) {
        variable.pointers.push(pointer(tokens, variable.bytes.len(), used)?);
        return Ok(0);
    }
    if let Some(value) = tokens.peek().parse::<f64>().ok().filter(|_| declared.is_float) {
        let value = if negative { -value } else { value };
        tokens.next()?;
        return Ok(if declared.scalar == 4 { (value as f32).to_bits().into() } else { value.to_bits() });
    }
    let number = tokens.number()?;
    if !tokens.eat("(") {
        return Ok(if negative { number.wrapping_neg() } else { number });
    }
    // In a packed structure an address comes a byte at a time, as `0xFF(name), 0xFF00(name)` and so on.
    let pointer = pointer(tokens, variable.bytes.len(), used)?;
    variable.pointers.extend((number == 0xff).then_some(pointer));
    tokens.expect(")").map(|()| 0)
}

fn pointer<'a>(tokens: &mut Tokens<'a>, offset: usize, used: &mut Vec<&'a str>) -> Result<Pointer> {
    let mut target = tokens.name()?;
    if target == "generic" && tokens.eat("(") {
        target = tokens.name()?;
        tokens.expect(")")?;
    }
    used.push(target);
    let (plus, minus) = (tokens.eat("+"), tokens.eat("-"));
    let addend = if plus || minus { tokens.number()? as i64 } else { 0 };
    Ok(Pointer { offset, target: target.into(), addend: if minus { addend.wrapping_neg() } else { addend } })
}

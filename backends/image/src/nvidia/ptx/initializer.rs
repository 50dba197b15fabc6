//! Turns an initializer into bytes. It knows the forms that compilers write: a flat list of numbers and addresses.

use super::declaration::{Declarator, Type};
use super::tokens::{Tokens, integer, is_in_name};
use crate::{InitialValue, Storage};

pub fn value(variable: Declarator) -> InitialValue<'static> {
    let Some(mut tokens) = variable.initializer else { return InitialValue::without_bytes(Storage::Zero) };
    evaluate(&mut tokens, variable.kind)
        .filter(|value| Some(value.bytes.len()) <= variable.size)
        .unwrap_or(InitialValue::without_bytes(Storage::Unknown))
}

fn evaluate(tokens: &mut Tokens, kind: Type) -> Option<InitialValue<'static>> {
    let (mut bytes, mut storage) = (Vec::new(), Storage::Encoded);
    let is_list = tokens.eat(b"{");
    loop {
        let bits = if skip_address(tokens)? {
            storage = Storage::Relocated;
            0
        } else {
            number(tokens, kind)?
        };
        bytes.extend(bits.to_le_bytes().get(..kind.scalar_size?)?);
        match tokens.next()? {
            b"," if is_list => {}
            b"}" | b"," | b";" => return Some(InitialValue { storage, bytes: bytes.into() }),
            _ => return None,
        }
    }
}

/// Takes `name`, `generic(name)` or one byte of either, as in `0xFF00(name)`, with any offset. Tells if it did.
fn skip_address(tokens: &mut Tokens) -> Option<bool> {
    let mut ahead = tokens.clone();
    let first = ahead.next()?[0];
    if !is_in_name(first) {
        return Some(false);
    } else if ahead.eat(b"(") {
        ahead.skip_group().ok()?;
    } else if first.is_ascii_digit() {
        return Some(false);
    }
    if ahead.eat(b"+") || ahead.eat(b"-") {
        ahead.number().ok()?;
    }
    *tokens = ahead;
    Some(true)
}

fn number(tokens: &mut Tokens, kind: Type) -> Option<u64> {
    let is_negative = tokens.eat(b"-");
    match (tokens.next()?, kind.scalar_size?) {
        ([b'0', b'f' | b'F', bits @ ..], 4) | ([b'0', b'd' | b'D', bits @ ..], 8) if !is_negative => {
            u64::from_str_radix(str::from_utf8(bits).ok()?, 16).ok()
        }
        _ if kind.is_float => None,
        (digits, _) => {
            integer(digits).map(|value| if is_negative { value.wrapping_neg() } else { value } as u64)
        }
    }
}

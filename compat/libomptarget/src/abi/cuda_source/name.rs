//! A kernel's parameters, from its C++ name. That is enough for numbers and pointers.

use super::signature::Type;

/// In bytes, once it is demangled.
const LONGEST: usize = 1 << 20;

pub fn parameters(symbol: &str) -> Result<Vec<Type>, String> {
    let signature = offload_names::demangled_within(symbol, LONGEST);
    let list = signature.as_ref().and_then(|text| text.strip_suffix(')'));
    let list = list.ok_or("its name does not give its parameters")?;

    // Backwards, since the name before the list may have brackets of its own.
    let (mut types, mut end, mut depth) = (Vec::new(), list.len(), 0_u32);
    for (index, character) in list.char_indices().rev() {
        match character {
            ',' | '(' if depth == 0 => {
                types.push(list[index + 1..end].trim());
                end = index;
                if character == '(' {
                    break;
                }
            }
            ')' | '>' => depth += 1,
            '(' | '<' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    types.into_iter().rev().filter(|name| !name.is_empty()).map(parameter).collect()
}

fn parameter(name: &str) -> Result<Type, String> {
    let size = match name.trim_start_matches("unsigned ").trim_start_matches("signed ") {
        "bool" | "char" => 1,
        "short" => 2,
        "int" => 4,
        "long" | "long long" => 8,
        "float" => return Ok(Type::float(4)),
        "double" => return Ok(Type::float(8)),
        _ if name.ends_with(['*', '&']) => 8,
        _ => return Err(format!("its name does not give the layout of {name:?}")),
    };
    Ok(Type::integer(size, !name.starts_with("unsigned")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes(symbol: &str) -> Result<Vec<usize>, String> {
        Ok(parameters(symbol)?.iter().map(|parameter| parameter.size).collect())
    }

    #[test]
    fn parameters_are_read_from_the_name() {
        assert_eq!(sizes("_Z1kPisjPKSt4pairIifEb"), Ok(vec![8, 2, 4, 8, 1]));
        assert_eq!(sizes("_ZN12_GLOBAL__N_15scaleIiEEvPT_S1_"), Ok(vec![8, 4]));
        assert_eq!(sizes("_Z1kPifd"), Ok(vec![8, 4, 8]));
        assert!(sizes("_Z1k5Point").unwrap_err().contains("\"Point\""));
        assert!(sizes("plain").unwrap_err().contains("its parameters"));
    }
}

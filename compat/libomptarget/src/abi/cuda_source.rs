//! The arguments of a `<<<...>>>` launch, from CUDA or HIP source built with `-foffload-via-llvm`.
//!
//! They come without their types. A GPU's image tells their sizes. A CPU kernel takes them as C parameters, so the types
//! are read from its name.

use std::ffi::c_void;

use offload::WordPassing;

use crate::cpu_launch::Words;

/// Up to clang 22 this is a size in bytes and the packed values; from 23, a count and a pointer to each.
#[repr(C)]
pub struct CudaArguments {
    count: u32,
    values: *const c_void,
}

impl CudaArguments {
    /// Whether the count is one of bytes. `None` if that is also the number of parameters.
    pub fn is_packed(&self, parameters: &[offload::Parameter]) -> Option<bool> {
        let is_count = self.count as usize == parameters.len();
        (!is_count || parameters.is_empty() || parameters.iter().any(|it| it.size > 1)).then_some(!is_count)
    }

    /// # Safety
    /// The arguments are the compiler's, for a kernel whose parameter number `index` has that place.
    pub unsafe fn value(
        &self,
        index: usize,
        offload::Parameter { offset, size }: offload::Parameter,
        is_packed: bool,
    ) -> &[u8] {
        // SAFETY: the compiler lays the values out as a struct of the parameters, or points to each.
        unsafe {
            let value = if is_packed {
                self.values.byte_add(offset)
            } else {
                *self.values.cast::<*const c_void>().add(index)
            };
            std::slice::from_raw_parts(value.cast(), size)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Parameter {
    size: usize,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Signed,
    Unsigned,
    Float,
}

/// One word for each argument of the kernel named `symbol` and how to pass them, or what stands in the way.
///
/// # Safety
/// The arguments are the compiler's, for that kernel.
pub unsafe fn words(
    raw: &CudaArguments,
    symbol: &str,
    is_packed: bool,
) -> Result<(Words, WordPassing), String> {
    if raw.count == 0 {
        return Ok((Words::new(), WordPassing::Parameters));
    }
    let mut end = 0_usize;
    let word = |(index, Parameter { size, kind })| {
        let offset = end.next_multiple_of(size);
        end = offset + size;
        // SAFETY: as promised.
        let bytes = unsafe { raw.value(index, offload::Parameter { offset, size }, is_packed) };
        let sign = if kind == Kind::Signed && bytes[size - 1] >= 0x80 { usize::MAX } else { 0 };
        bytes.iter().rev().fold(sign, |word, &byte| word << 8 | usize::from(byte))
    };
    let parameters = parameters(symbol)?;
    let mut floats = (0..).zip(&parameters).filter(|(_, parameter)| parameter.kind == Kind::Float);
    let mask = floats.try_fold(0, |mask, (index, _)| Some(mask | 1_u64.checked_shl(index)?));
    let mask = mask.ok_or("a CPU device passes floating-point numbers only among the first 64 arguments")?;
    Ok((parameters.into_iter().enumerate().map(word).collect(), WordPassing::WithFloats(mask)))
}

fn parameters(symbol: &str) -> Result<Vec<Parameter>, String> {
    let signature = cpp_demangle::Symbol::new(symbol).ok().and_then(|symbol| symbol.demangle().ok());
    let list = signature.as_ref().and_then(|text| text.strip_suffix(')'));
    let list = list.ok_or("its name does not give its parameters; remove its extern \"C\"")?;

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

fn parameter(name: &str) -> Result<Parameter, String> {
    let size = match name.trim_start_matches("unsigned ").trim_start_matches("signed ") {
        "bool" | "char" => 1,
        "short" => 2,
        "int" => 4,
        "long" | "long long" => 8,
        "float" => return Ok(Parameter { size: 4, kind: Kind::Float }),
        "double" => return Ok(Parameter { size: 8, kind: Kind::Float }),
        _ if name.ends_with(['*', '&']) => 8,
        _ => {
            return Err(format!(
                "its name does not give the layout of {name:?}, so a CPU device takes only a pointer to one"
            ));
        }
    };
    Ok(Parameter { size, kind: if name.starts_with("unsigned") { Kind::Unsigned } else { Kind::Signed } })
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
        assert!(sizes("plain").unwrap_err().contains("extern"));
    }
}

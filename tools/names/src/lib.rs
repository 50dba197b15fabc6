//! Symbols, as the source spells them.

use std::fmt;

use cpp_demangle::{DemangleOptions, Symbol};

/// In bytes. A short mangled name can refer to its own parts until it stands for gigabytes.
const LONGEST_SHOWN: usize = 4096;

/// The OpenMP target region that a kernel was made from.
pub struct Region<'a> {
    /// Still mangled.
    pub function: &'a str,
    /// A line with several regions has `_` and a count after it.
    pub line: &'a str,
}

impl<'a> Region<'a> {
    /// Reads `__omp_offloading_<device>_<file>_<function>_l<line>`.
    pub fn of(kernel: &'a str) -> Option<Self> {
        let place = kernel.strip_prefix("__omp_offloading_")?.splitn(3, '_').nth(2)?;
        place.rsplit_once("_l").map(|(function, line)| Self { function, line })
    }
}

/// A C++ symbol in full. `None` for any other, or one that is too long to show.
pub fn demangled(symbol: &str) -> Option<String> {
    demangled_within(symbol, LONGEST_SHOWN)
}

/// The same, for a caller that has a use for up to `longest` bytes.
pub fn demangled_within(symbol: &str, longest: usize) -> Option<String> {
    from_cxx(symbol, DemangleOptions::new(), longest)
}

/// A variable's or a function's name. A C++ function keeps its parameters, which tell overloads apart.
pub fn readable(symbol: &str) -> String {
    from_any_language(symbol, DemangleOptions::new())
}

pub fn without_parameters(symbol: &str) -> String {
    from_any_language(symbol, DemangleOptions::new().no_params())
}

/// As [`readable`], and a region is `<function>_l<line>`.
pub fn readable_kernel(symbol: &str) -> String {
    match Region::of(symbol) {
        Some(Region { function, line }) => format!("{}_l{line}", readable(function)),
        None => readable(symbol),
    }
}

fn from_any_language(symbol: &str, options: DemangleOptions) -> String {
    // flang writes names in small letters, each after a capital that says what it is: `_QMmodulePprocedure`.
    let fortran = || Some(symbol.strip_prefix("_Q")?.rsplit_once(char::is_uppercase)?.1.into());
    from_cxx(symbol, options.no_return_type(), LONGEST_SHOWN)
        .or_else(fortran)
        .unwrap_or_else(|| symbol.into())
}

fn from_cxx(symbol: &str, options: DemangleOptions, longest: usize) -> Option<String> {
    // Otherwise a variable named `i` would be shown as `int`.
    let symbol = Symbol::new(Some(symbol).filter(|it| it.starts_with("_Z"))?).ok()?;
    let mut name = Bounded { text: String::new(), longest };
    symbol.structured_demangle(&mut name, &options).ok().map(|()| name.text)
}

struct Bounded {
    text: String,
    longest: usize,
}

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text += text;
        if self.text.len() > self.longest { Err(fmt::Error) } else { Ok(()) }
    }
}

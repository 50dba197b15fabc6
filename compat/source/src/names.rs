//! Symbols, as the source spells them.

use std::fmt;

use cpp_demangle::{DemangleOptions, Symbol};

/// A short mangled name can refer to its own parts until it stands for gigabytes.
const LONGEST: usize = 4096;

/// A variable's or a function's name. A C++ function keeps its parameters, which tell overloads apart.
pub fn readable(symbol: &str) -> String {
    demangled(symbol, DemangleOptions::new())
}

pub(crate) fn without_parameters(symbol: &str) -> String {
    demangled(symbol, DemangleOptions::new().no_params())
}

/// Turns `__omp_offloading_<device>_<file>_<function>_l<line>`, which may end in a count, into `<function>_l<line>`.
pub fn readable_kernel(symbol: &str) -> String {
    let region = symbol.strip_prefix("__omp_offloading_").and_then(|rest| rest.splitn(3, '_').nth(2));
    match region.and_then(|region| region.rsplit_once("_l")) {
        Some((function, line)) => format!("{}_l{line}", readable(function)),
        None => readable(symbol),
    }
}

fn demangled(symbol: &str, options: DemangleOptions) -> String {
    let cxx = || {
        // Otherwise a variable named `i` would be shown as `int`.
        let symbol = Symbol::new(Some(symbol).filter(|it| it.starts_with("_Z"))?).ok()?;
        let mut name = Bounded(String::new());
        symbol.structured_demangle(&mut name, &options.no_return_type()).ok().map(|()| name.0)
    };
    // flang writes names in small letters, each after a capital that says what it is: `_QMmodulePprocedure`.
    let fortran = || Some(symbol.strip_prefix("_Q")?.rsplit_once(char::is_uppercase)?.1.into());
    cxx().or_else(fortran).unwrap_or_else(|| symbol.into())
}

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text;
        if self.0.len() > LONGEST { Err(fmt::Error) } else { Ok(()) }
    }
}

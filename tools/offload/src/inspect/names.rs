//! C++ names as the source spelled them.

use std::fmt;

use cpp_demangle::{DemangleOptions, Symbol};

/// A short mangled name can refer to its own parts until it stands for gigabytes.
const LONGEST: usize = 4096;

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text;
        if self.0.len() > LONGEST { Err(fmt::Error) } else { Ok(()) }
    }
}

pub fn demangled(name: &str) -> Option<String> {
    // Otherwise a variable named `i` would be shown as `int`.
    if !name.starts_with("_Z") {
        return None;
    }
    let mut out = Bounded(String::new());
    Symbol::new(name).ok()?.structured_demangle(&mut out, &DemangleOptions::new()).ok()?;
    Some(out.0)
}

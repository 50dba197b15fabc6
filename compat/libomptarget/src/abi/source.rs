//! Source locations and variable names: strings of fields between semicolons.

use std::ffi::{CStr, c_char};
use std::fmt;

use offload_support::Label;

/// libomp's `ident_t`.
#[repr(C)]
struct Ident {
    _flags: [i32; 4],
    /// `;file;function;line;column;;`
    text: *const c_char,
}

/// Where a construct is, or null. Only a compiler makes one, and it lives as long as the construct's code.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Source(*const Ident);

impl Source {
    pub const UNKNOWN: Self = Self(std::ptr::null());

    /// For calls to libomp, some of which read their location unchecked.
    pub const RUNTIME: Self = Self(&Ident { _flags: [0, 2, 0, 0], text: c";unknown;unknown;0;0;;".as_ptr() });

    /// An address inside the executable or library that holds the construct.
    pub fn address(self) -> usize {
        self.0.addr()
    }

    /// The compiler's string, which tells places apart more cheaply than [`place`](Self::place).
    pub fn raw(&self) -> &[u8] {
        // SAFETY: see the type.
        unsafe { self.0.as_ref().map_or(&[], |ident| bytes(ident.text)) }
    }

    /// `file:line`, if the program was compiled with debug information.
    pub fn place(self) -> Option<String> {
        // SAFETY: see the type.
        let fields = unsafe { fields(self.0.as_ref()?.text) };
        let (file, line) = (fields.first()?, self.line()?);
        Some(if self.lacks_file() { format!("line {line}") } else { format!("{file}:{line}") })
    }

    /// flang has a stand-in for it.
    pub fn lacks_file(self) -> bool {
        self.raw().starts_with(b";FIRModule;")
    }

    pub(super) fn line(self) -> Option<u32> {
        // SAFETY: see the type.
        let fields = unsafe { fields(self.0.as_ref()?.text) };
        fields.iter().rev().nth(1)?.parse().ok().filter(|&line| line > 0)
    }
}

/// The start of a message: `file:line: `, or nothing.
impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place().map_or(Ok(()), |place| write!(out, "{place}: "))
    }
}

/// A list item, by the label that was made from its name's address.
pub struct Variable(pub Label);

impl Variable {
    pub fn name(&self) -> Option<String> {
        // SAFETY: a label is a compiler's string or null, and is forgotten before its library is unloaded.
        let fields = unsafe { fields(std::ptr::with_exposed_provenance(self.0.0)) };
        // clang writes `;name;file;line;column;;`, and flang puts the file first.
        let name = fields.get(usize::from(is_fortran_file(fields.first()?)))?;
        // For a variable from an included file, flang prints its own record of the place.
        // clang has a variable of its own for the value of a clause such as `num_teams`.
        (!matches!(&**name, "unknown" | ".capture_expr.") && !name.starts_with("loc(fused<"))
            .then(|| name.clone())
    }

    /// Where it is declared.
    pub fn line(&self) -> Option<u32> {
        // SAFETY: as in `name`.
        unsafe { fields(std::ptr::with_exposed_provenance(self.0.0)) }.iter().rev().nth(1)?.parse().ok()
    }

    /// The compiler's string.
    pub fn raw(&self) -> &[u8] {
        // SAFETY: as in `name`.
        unsafe { bytes(std::ptr::with_exposed_provenance(self.0.0)) }
    }

    #[inline(never)]
    pub(super) fn is_unnamed_by_clang(&self) -> bool {
        self.raw() == b";unknown;unknown;0;0;;"
    }

    /// Allocates nothing, since every mapping of a Fortran array asks.
    pub(super) fn is_unnamed_by_flang(&self) -> bool {
        self.raw().rsplit(|&byte| byte == b';').nth(4) == Some(b"unknown")
    }

    /// The file that declares a Fortran variable, unless it comes from a compiled module.
    pub(super) fn fortran_source(&self) -> Option<String> {
        // SAFETY: as in `name`.
        let file = unsafe { fields(std::ptr::with_exposed_provenance(self.0.0)) }.into_iter().next()?;
        (is_fortran_file(&file) && !file.ends_with(".mod")).then_some(file)
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => write!(out, "`{name}`"),
            None => out.write_str("an unnamed item"),
        }
    }
}

/// No C expression starts as a path does. `s.f` could be a member, so a bare `.f` counts only after a directory.
fn is_fortran_file(text: &str) -> bool {
    let extension = text.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    match extension.as_deref() {
        Some("f90" | "f95" | "f03" | "f08" | "f18" | "f77" | "for" | "ftn" | "fpp") => true,
        Some("f") => text.contains('/') && !text.contains('['),
        _ => ["/", "./", "../"].iter().any(|start| text.starts_with(start)),
    }
}

/// # Safety
/// `text` is null or a C string that lives long enough.
unsafe fn bytes<'a>(text: *const c_char) -> &'a [u8] {
    // SAFETY: as promised.
    if text.is_null() { &[] } else { unsafe { CStr::from_ptr(text) }.to_bytes() }
}

/// The fields, with nothing in them that could steer a terminal or start a line.
///
/// # Safety
/// `text` is null or a C string.
unsafe fn fields(text: *const c_char) -> Vec<String> {
    if text.is_null() {
        return Vec::new();
    }
    // SAFETY: as promised.
    let text = unsafe { CStr::from_ptr(text) }.to_string_lossy().replace(char::is_control, "?");
    text.trim_matches(';').split(';').map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(text: &CStr) -> Option<String> {
        Variable(Label(text.as_ptr().expose_provenance())).name()
    }

    #[test]
    fn names_are_read_in_each_compilers_order() {
        assert_eq!(name(c";a[0:n];solver.c;3;7;;").unwrap(), "a[0:n]");
        assert_eq!(name(c";s.f;solver.c;3;7;;").unwrap(), "s.f");
        assert_eq!(name(c";/src/Solver.F90;grid(1:n);3;7;;").unwrap(), "grid(1:n)");
        assert_eq!(name(c";./solver.mod;grid;3;7;;").unwrap(), "grid");
        assert_eq!(name(c";unknown;unknown;0;0;;"), None);
        assert_eq!(name(c";.capture_expr.;solver.c;3;7;;"), None);
        assert!(!is_fortran_file(".capture_expr."));
    }

    #[test]
    fn a_place_stays_on_its_line() {
        let ident = Ident { _flags: [0; 4], text: c";a\n\x1b[2J.c;main;12;3;;".as_ptr() };
        assert_eq!(Source(&ident).to_string(), "a??[2J.c:12: ");
    }
}

//! The exported functions. Each checks its arguments, gives them Rust types and calls `api::<name>`.

use heck::ToSnakeCase;

use super::describe::arguments;
use super::rust::{self, variable};
use super::{NOTICE, c, join};
use crate::model::{Api, Function, Origin, Param, Role, Type};

const PREAMBLE: &str = r#"
//! The exported functions. Their safety contract is the C API's: each pointer is null or as `docs/api.md`
//! describes it.

mod describe;

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice};

use offload_sys::*;

use crate::entry::{call, validating};
use crate::trace::Fields;
use crate::{Error, api};

/// A check that `OFFLOAD_DISABLE_VALIDATION` turns off.
#[inline(always)]
fn validate(failed: bool, code: ol_errc_t, condition: &'static str) -> Result<(), Error> {
    if failed && validating() { Err(Error::validation(code, condition)) } else { Ok(()) }
}

/// A check that always runs, because Rust references cannot be null.
#[inline(always)]
fn reject_null(failed: bool, condition: &'static str) -> Result<(), Error> {
    if failed { Err(null_pointer(condition)) } else { Ok(()) }
}

fn null_pointer(condition: &'static str) -> Error {
    Error::validation(ol_errc_t::INVALID_NULL_POINTER, condition)
}

/// # Safety
/// Unless `len` is 0 or impossibly large, `start` points to that many elements, which outlive `'a`.
#[inline(always)]
unsafe fn array<'a, T>(start: *const T, len: usize, too_long: &'static str) -> Result<&'a [T], Error> {
    if len == 0 {
        Ok(&[])
    } else if len > isize::MAX as usize / size_of::<T>() {
        Err(Error::validation(ol_errc_t::INVALID_SIZE, too_long))
    } else {
        // SAFETY: the caller's promise.
        Ok(unsafe { slice::from_raw_parts(start, len) })
    }
}
"#;

pub fn entry_points(api: &Api) -> String {
    let mut out = format!("// {NOTICE}\n{PREAMBLE}");
    for function in api.all(|section| &section.functions) {
        entry_point(&mut out, function);
    }
    out
}

fn entry_point(out: &mut String, function: &Function) {
    let Function { item, params, needs_init, .. } = function;
    let (twin, twin_params) = function.with_code_location();
    let export = |name, params| {
        format!("#[unsafe(no_mangle)] pub unsafe extern \"C\" {}", rust::signature(name, params))
    };

    let forwarded = params.iter().map(|param| variable(&param.name)).chain(["ptr::null_mut()".into()]);
    put!(out, "\n{} {{", export(&item.name, params));
    put!(out, "// SAFETY: the twin has the same contract.");
    put!(out, "unsafe {{ {twin}({}) }} }}", join(forwarded, ", "));

    put!(out, "\n{} {{", export(&twin, &twin_params));
    if params.iter().any(|param| param.role == Role::Answer) {
        put!(out, "let written = &Cell::new(0);");
    }
    put!(out, "// SAFETY: the caller vouches for each pointer that is not null.");
    put!(out, "unsafe {{ let body = || {{");
    checks(out, function);
    conversions(out, function);
    invocation(out, function);
    put!(out, "}};\nlet describe = move {};", arguments(function));
    put!(out, "call({:?}, code_location, {needs_init}, body, describe) }} }}", item.name);
}

fn checks(out: &mut String, function: &Function) {
    for check in &function.checks {
        let (failed, text) = (rust::condition(function, check), c::condition(check));
        let subject = function.param(&check.when[0].param);
        match (check.origin, &subject.role) {
            (Origin::NullPointer, Role::Callback) => {
                put!(out, "let {0} = {0}.ok_or_else(|| null_pointer({text:?}))?;", variable(&subject.name));
            }
            (Origin::NullPointer, _) => put!(out, "reject_null({failed}, {text:?})?;"),
            _ => put!(out, "validate({failed}, ol_errc_t::{}, {text:?})?;", check.error),
        }
    }
}

/// Arrays become slices.
fn conversions(out: &mut String, function: &Function) {
    for param in &function.params {
        let Role::Array { length } = &param.role else { continue };
        let name = variable(&param.name);
        let len = rust::count(&variable(length), &function.param(length).ty);
        let (start, limit) = match param.ty.pointee() {
            Some(Type::Void) => (format!("{name}.cast::<u8>()"), "PTRDIFF_MAX".into()),
            _ => (name.clone(), format!("PTRDIFF_MAX / sizeof(*{})", param.name)),
        };
        put!(out, "let {name} = array({start}, {len}, \"{length} > {limit}\")?;");
    }
}

fn invocation(out: &mut String, function: &Function) {
    let callee = match &function.queries {
        Some(object) => format!("{}_info", object.to_snake_case()),
        None => function.item.name["ol".len()..].to_snake_case(),
    };
    let call = format!("api::{callee}({})", join(function.params.iter().filter_map(argument), ", "));
    let Some(output) = function.params.iter().find(|param| param.is_output()) else {
        return put!(out, "{call}");
    };
    let name = variable(&output.name);
    match output.role {
        Role::Answer => {
            put!(out, "let info = {call}?; written.set(info.size()); info.write(prop_size, {name})")
        }
        Role::AnswerSize => put!(out, "{name}.write({call}?.size()); Ok(())"),
        _ if output.optional => {
            put!(out, "let output = {call}?; if !{name}.is_null() {{ {name}.write(output); }} Ok(())")
        }
        _ => put!(out, "{name}.write({call}?); Ok(())"),
    }
}

/// What the implementation gets for a parameter, if anything.
fn argument(param: &Param) -> Option<String> {
    let name = variable(&param.name);
    Some(match (&param.role, param.optional) {
        (Role::Length | Role::Output | Role::AnswerCapacity | Role::Answer | Role::AnswerSize, _) => {
            return None;
        }
        (Role::Handle, true) => format!("{name}.non_null()"),
        (Role::Text, false) => format!("CStr::from_ptr({name})"),
        (Role::Text, true) => format!("(!{name}.is_null()).then(|| CStr::from_ptr({name}))"),
        (Role::Struct, false) => format!("&*{name}"),
        (Role::Struct, true) => format!("{name}.as_ref()"),
        _ => name,
    })
}

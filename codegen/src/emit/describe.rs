//! What `OFFLOAD_TRACE` prints for each type and call. The formatting is `liboffload/capi/src/trace.rs`.

use super::rust::{self, variable};
use super::{NOTICE, join};
use crate::model::{Answer, Api, Enum, Field, Function, Param, Role, Struct, Type};

const PREAMBLE: &str = "
//! How the API's types appear in a trace.

use std::ffi::c_void;

use offload_sys::*;

use crate::trace::{self, Fields, Property, Show, show_as_debug};
";

pub fn describe(api: &Api) -> String {
    let mut out = format!("// {NOTICE}\n{PREAMBLE}\n");
    let enums = api.all(|section| &section.enums).chain(api.all(|section| &section.properties));
    let plain = api.all(|section| &section.handles).chain(enums.map(|each| &each.item));
    put!(out, "show_as_debug!({});", join(plain.map(|item| item.name.clone()), ", "));
    for each in api.all(|section| &section.structs) {
        structure(&mut out, each);
    }
    for each in api.all(|section| &section.properties) {
        properties(&mut out, each);
    }
    out
}

fn structure(out: &mut String, of: &Struct) {
    let field = |field: &Field| {
        let (label, value) = (&field.name, format!("self.{}", variable(&field.name)));
        match of.fields.iter().find(|sibling| Some(&sibling.name) == field.length.as_ref()) {
            Some(length) if field.ty.pointee() != Some(&Type::Void) => {
                let len = rust::count(&format!("self.{}", variable(&length.name)), &length.ty);
                format!(".array({label:?}, {value}, {len})")
            }
            _ => format!(".value({label:?}, {value})"),
        }
    };
    put!(out, "\nimpl Show for {} {{ unsafe fn show(self) -> String {{", of.item.name);
    put!(out, "// SAFETY: the caller vouches for the pointers in the struct.");
    put!(out, "unsafe {{ Fields::default(){}.braced() }} }} }}", join(of.fields.iter().map(field), ""));
}

/// One arm for each type of answer.
fn properties(out: &mut String, of: &Enum) {
    let mut arms: Vec<(&Answer, Vec<String>)> = Vec::new();
    for value in &of.values {
        let answer = value.answer.as_ref().expect("properties have a type");
        let pattern = format!("Self::{}", value.short_name);
        match arms.iter_mut().find(|(other, _)| *other == answer) {
            Some((_, patterns)) => patterns.push(pattern),
            None => arms.push((answer, vec![pattern])),
        }
    }
    put!(out, "\nimpl Property for {} {{", of.item.name);
    put!(out, "unsafe fn show_answer(self, answer: *const c_void, size: usize) -> String {{");
    put!(out, "// SAFETY: the answer has the type that the spec gives the property.");
    put!(out, "unsafe {{ match self {{");
    for (answer, patterns) in arms {
        let shown = match answer {
            Answer::One(ty) => format!("trace::one::<{}>(answer, size)", rust::ty(ty)),
            Answer::Many(ty) => format!("trace::many::<{}>(answer, size)", rust::ty(ty)),
            Answer::Text => "trace::text(answer, size)".into(),
        };
        put!(out, "{} => {shown},", patterns.join(" | "));
    }
    put!(out, "_ => answer.show(), }} }} }} }}");
}

/// The closure that describes a call's arguments, given whether the call succeeded.
pub(super) fn arguments(function: &Function) -> String {
    if function.params.is_empty() {
        return "|_| String::new()".into();
    }
    let succeeded = if function.params.iter().any(Param::is_output) { "succeeded: bool" } else { "_" };
    let fields = join(function.params.iter().map(|param| argument(function, param)), "");
    format!("|{succeeded}| Fields::default(){fields}.finish()")
}

fn argument(function: &Function, param: &Param) -> String {
    let (method, extra) = match &param.role {
        Role::Text => ("string", String::new()),
        Role::Struct => ("pointee", String::new()),
        Role::SizedStruct => ("sized", String::new()),
        Role::Array { length } if param.ty.pointee() != Some(&Type::Void) => {
            ("array", rust::count(&variable(length), &function.param(length).ty))
        }
        Role::List { end, tag } => ("list", format!("|each| each.{0} == {end}.{0}", variable(tag))),
        Role::Output | Role::AnswerSize => ("output", "succeeded".into()),
        Role::Answer => ("answer", "prop_name, succeeded.then(|| written.get())".into()),
        _ => ("value", String::new()),
    };
    format!(".{method}({:?}, {}, {extra})", param.name, variable(&param.name))
}

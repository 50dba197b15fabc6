//! `offload/_api.py`: the public classes and functions, and then the signatures that they call through.

mod spelling;

use heck::ToUpperCamelCase;

use self::spelling::{docstring, field_kind, hint, kind, listed, name};
use super::objects::{self, Method, QUEUE, type_name};
use super::{NOTICE, join, prose};
use crate::model::{Answer, Api, Enum, Field, Item, Param, Role, Struct, Type};

/// The package holds the library for ever, and an `Allocation` frees itself.
const LEFT_OUT: [&str; 2] = ["olShutDown", "olMemFree"];

const IMPORTS: &str = "
# mypy: no-warn-return-any

from __future__ import annotations

import dataclasses
import enum
from collections.abc import Callable, Sequence

from . import _calls, _objects
from . import _kinds as _k
from ._buffers import Buffer
from ._library import Error
from ._objects import Allocation
";

pub fn python(api: &Api) -> String {
    let mut out = format!("# {NOTICE}{IMPORTS}");
    let mut methods = objects::methods(api);
    methods.retain(|method| !LEFT_OUT.contains(&&*method.function.item.name));

    for each in api.sections.iter().flat_map(|section| section.enums.iter().chain(&section.properties)) {
        enumeration(&mut out, each);
    }
    for handle in api.all(|section| &section.handles) {
        class(&mut out, api, handle, &methods);
    }
    for each in api.all(|section| &section.structs) {
        dataclass(&mut out, api, each);
    }
    for each in methods.iter().filter(|method| method.class.is_none()) {
        put!(out);
        definition(&mut out, api, each, "");
    }
    let defined = out.lines().filter_map(|line| line.strip_prefix("class ").or(line.strip_prefix("def ")));
    let public: Vec<_> =
        defined.filter_map(|line| line.split(['(', ':']).next()).map(|it| format!("{it:?}")).collect();
    put!(out, "\n\n{}\n", listed("", "__all__ = [", &public, "]"));

    kinds(&mut out, api);
    methods.dedup_by_key(|method| &method.function.item.name);
    for each in &methods {
        signature(&mut out, each);
    }
    out
}

fn enumeration(out: &mut String, of: &Enum) {
    let class = type_name(&of.item.name);
    put!(out, "\n\nclass {class}(enum.{}):", if of.bits.is_some() { "IntFlag" } else { "IntEnum" });
    put!(out, "{}\n", docstring("    ", &prose::item(&of.item), ""));
    for value in &of.values {
        put!(out, "    {} = {}", value.short_name, prose::value(value, of));
        put!(out, "{}", docstring("    ", &prose::item(&value.item), ""));
    }
    put!(out, "\n\n_{} = _k.Enumeration({class})", of.item.name);

    for code in of.values.iter().filter(|code| of.item.name == "ol_errc_t" && code.value != 0) {
        put!(out, "\n\nclass {}Error(Error):", code.short_name.to_upper_camel_case());
        put!(
            out,
            "{}\n\n    code = {class}.{}",
            docstring("    ", &prose::item(&code.item), ""),
            code.short_name
        );
    }
}

fn class(out: &mut String, api: &Api, handle: &Item, methods: &[Method]) {
    let destructor = objects::destructor(api, &handle.name);
    let bases = match destructor {
        _ if handle.name == QUEUE => "_objects.QueueBase",
        Some(_) => "_objects.Handle, _objects.Owner",
        None => "_objects.Handle",
    };
    put!(
        out,
        "\n\nclass {}({bases}):\n{}",
        type_name(&handle.name),
        docstring("    ", &prose::item(handle), "")
    );
    if let Some(destructor) = destructor {
        put!(out, "\n    _destroy = {:?}", destructor.item.name);
    }
    for each in methods.iter().filter(|method| method.class == Some(&handle.name)) {
        definition(out, api, each, "    ");
    }
}

/// A struct that may grow has defaults, so that new fields break no caller.
fn dataclass(out: &mut String, api: &Api, of: &Struct) {
    put!(out, "\n\n@dataclasses.dataclass(frozen=True)\nclass {}:", type_name(&of.item.name));
    put!(out, "{}\n", docstring("    ", &prose::item(&of.item), ""));
    for field in spelling::fields(of) {
        let default = if of.sized { format!(" = {}", spelling::zero(api, field)) } else { String::new() };
        put!(out, "    {}: {}{default}", name(&field.name), spelling::field_hint(field));
        put!(out, "{}", docstring("    ", &field.doc, ""));
    }
}

fn definition(out: &mut String, api: &Api, method: &Method, indent: &str) {
    let function = method.function;
    let mut inputs = method.inputs();
    inputs.retain(|param| method.visitor.is_none() || param.role != Role::Callback);

    // A buffer tells its own size, so a parameter that gives one comes last and may be left out.
    let sizes_buffers =
        |param: &Param| method.inputs().iter().any(|it| it.extent.as_ref() == Some(&param.name));
    inputs.sort_by_key(|param| sizes_buffers(param));
    let required = inputs.iter().rposition(|param| !objects::has_default(param) && !sizes_buffers(param));
    let declared = inputs.iter().enumerate().map(|(index, param)| {
        let none = if sizes_buffers(param) { " | None" } else { "" };
        let default = match param.role {
            _ if required.is_some_and(|last| index <= last) => "",
            Role::Array { .. } if param.ty.pointee() == Some(&Type::Void) => " = b\"\"",
            Role::Array { .. } | Role::List { .. } => " = ()",
            _ => " = None",
        };
        format!("{}: {}{none}{default}", name(&param.name), spelling::param_hint(api, param))
    });
    let declared: Vec<_> = method.class.map(|_| "self".into()).into_iter().chain(declared).collect();

    put!(out);
    if method.class.is_some() && method.property.is_some() && inputs.is_empty() {
        put!(out, "{indent}@property");
    }
    let (open, close) = (format!("def {}(", name(method.list_name())), format!(") -> {}:", result(method)));
    put!(out, "{}", listed(indent, &open, &declared, &close));
    let body = format!("{indent}    ");
    put!(out, "{}", documentation(method, &inputs, &body));

    let (getter, element) = match method.answer() {
        None => ("", None),
        Some(Answer::One(ty)) => (".one", Some(kind(ty))),
        Some(Answer::Many(ty)) => (".many", Some(kind(ty))),
        Some(Answer::Text) => (".text", None),
    };
    let object = function.queries.as_deref().unwrap_or_default();
    let property = method.property.map(|property| format!("{object}Info.{}", property.short_name));
    let receiver = method.class.map(|_| format!("{}=self", name(&function.params[0].name)));
    let given = inputs.iter().map(|param| format!("{0}={0}", name(&param.name)));
    let arguments: Vec<_> = [element, property, receiver].into_iter().flatten().chain(given).collect();
    let keyword = if result(method) == "None" { "" } else { "return " };
    put!(out, "{}", listed(&body, &format!("{keyword}_{}{getter}(", function.item.name), &arguments, ")"));
}

fn result(method: &Method) -> String {
    let output = objects::output(method.function);
    match (method.answer(), method.visitor.map(spelling::shown_hints).as_deref(), output) {
        (Some(Answer::One(ty)), ..) => hint(ty),
        (Some(Answer::Many(ty)), ..) => format!("list[{}]", hint(ty)),
        (Some(Answer::Text), ..) => "str".into(),
        (_, Some([element]), _) => format!("list[{element}]"),
        (_, Some(elements), _) => format!("list[tuple[{}]]", elements.join(", ")),
        _ if objects::allocation(method.function).is_some() => "Allocation".into(),
        _ => hint(output.and_then(|output| output.ty.pointee()).unwrap_or(&Type::Void)),
    }
}

fn documentation(method: &Method, inputs: &[&Param], indent: &str) -> String {
    let (first, rest) = (format!("{indent}    "), format!("{indent}        "));
    let section = |title: &str, entries: Vec<String>| {
        let entries =
            join(entries.iter().map(|entry| prose::wrap(&method.respell(entry, name), &first, &rest)), "\n");
        if entries.is_empty() { entries } else { format!("\n\n{indent}{title}:\n{entries}") }
    };
    let args = inputs.iter().map(|param| format!("{}: {}", name(&param.name), param.doc));
    let returns = objects::output(method.function).map(|output| output.doc.clone());
    let errors = prose::errors(method.function).into_iter().filter(|_| method.property.is_none());
    let raises = errors.map(|(code, when)| format!("{}Error: {when}", code.to_upper_camel_case()));
    let tail = section("Args", args.collect())
        + &section("Returns", returns.into_iter().collect())
        + &section("Raises", raises.collect());
    docstring(indent, &method.respell(&method.doc(), name), &tail)
}

fn kinds(out: &mut String, api: &Api) {
    let members = |fields: &[Field]| -> Vec<String> {
        fields.iter().map(|field| format!("{:?}: {}", name(&field.name), field_kind(field))).collect()
    };
    for handle in api.all(|section| &section.handles) {
        put!(out, "_{} = _k.HandleOf({})", handle.name, type_name(&handle.name));
    }
    for section in &api.sections {
        for Struct { item, sized, fields, .. } in &section.structs {
            let open = format!("_{} = _k.Struct({}, {{", item.name, type_name(&item.name));
            put!(
                out,
                "{}",
                listed("", &open, &members(fields), if *sized { "}, sized=True)" } else { "})" })
            );
        }
        for each in &section.callbacks {
            let close = if each.returns == Type::Void {
                "})".into()
            } else {
                format!("}}, {})", kind(&each.returns))
            };
            put!(
                out,
                "{}",
                listed(
                    "",
                    &format!("_{} = _calls.Callback({{", each.item.name),
                    &members(&each.params),
                    &close
                )
            );
        }
    }
}

fn signature(out: &mut String, method: &Method) {
    let function = method.function;
    let extent = objects::allocation(function).map(|(_, size)| size);
    let class = match method {
        Method { property: Some(_), .. } => "Query",
        Method { visitor: Some(_), .. } => "Iteration",
        Method { constructs: true, .. } => "Constructor",
        _ if extent.is_some() => "Allocator",
        _ => "Function",
    };
    let member = |param: &Param| match param.ty.pointee() {
        Some(value) if param.role == Role::Output => {
            format!("{:?}: _k.Output({})", name(&param.name), kind(value))
        }
        _ => format!("{:?}: {}", name(&param.name), spelling::param_kind(param)),
    };
    let members: Vec<_> = method.params().iter().map(member).collect();
    let extent = extent.map(|extent| format!(", extent={:?}", name(extent))).unwrap_or_default();
    let needs_init = if function.needs_init { "" } else { ", needs_init=False" };
    let open = format!("_{0} = _calls.{class}({0:?}, {{", function.item.name);
    put!(out, "{}", listed("", &open, &members, &format!("}}{extent}{needs_init})")));
}

//! `OffloadAPI.h`, for C11 and C++17.

use heck::ToSnakeCase;

use super::prose::{self, comment};
use super::{NOTICE, c};
use crate::model::{Api, Enum, Function, Section, Struct};

const EXPORTED: &str = "OL_APIEXPORT ol_result_t OL_APICALL";

const PREAMBLE: &str = r#"
#ifndef OL_APICALL
#define OL_APICALL
#endif

#ifndef OL_APIEXPORT
#define OL_APIEXPORT
#endif

/// For a function of your own whose result should not be ignored.
#ifndef OL_NODISCARD
#if defined(__cplusplus) && __cplusplus >= 201703L
#define OL_NODISCARD [[nodiscard]]
#elif defined(__GNUC__)
#define OL_NODISCARD __attribute__((warn_unused_result))
#else
#define OL_NODISCARD
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// What every function returns: `OL_SUCCESS`, or an error record that the library owns.
///
/// Beside the errors listed with it, a function gives `OL_ERRC_UNINITIALIZED` when the library is
/// not running, and `OL_ERRC_INVALID_NULL_HANDLE` or `OL_ERRC_INVALID_NULL_POINTER` for a null
/// argument that is not optional. A call that fails leaves its outputs untouched.
typedef const struct ol_error_struct_t *ol_result_t;

#define OL_SUCCESS NULL
"#;

pub fn header(api: &Api) -> String {
    let mut out = String::new();
    put!(out, "// {NOTICE}\n// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception\n");
    put!(out, "#ifndef OFFLOAD_API_H\n#define OFFLOAD_API_H\n");
    put!(out, "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n");
    for (part, number) in ["MAJOR", "MINOR", "PATCH"].into_iter().zip(api.version) {
        put!(out, "#define OL_VERSION_{part} {number}");
    }
    out += PREAMBLE;
    for handle in api.all(|section| &section.handles) {
        put!(out, "\n{}", comment("", &prose::item(handle)));
        put!(out, "typedef struct {} *{};", handle.name.replace("_handle_t", "_impl_t"), handle.name);
    }
    for each in &api.sections {
        section(&mut out, api, each);
    }

    banner(&mut out, "Source locations", "Each function again, with the place in the caller's source last.");
    for function in api.all(|section| &section.functions) {
        let (name, params) = function.with_code_location();
        put!(out, "\n{}", c::prototype(&format!("{EXPORTED} {name}"), &params));
    }

    banner(&mut out, "Parameters", "The addresses of each function's arguments, for tools that see calls.");
    for function in api.all(|section| &section.functions).filter(|function| !function.params.is_empty()) {
        params_struct(&mut out, function);
    }
    put!(out, "\n#ifdef __cplusplus\n}}\n#endif\n\n#endif // OFFLOAD_API_H");
    out
}

fn banner(out: &mut String, title: &str, doc: &str) {
    put!(out, "\n// {:=<97}\n//", format!("== {title} "));
    for paragraph in doc.lines() {
        put!(out, "{}", prose::wrap(paragraph, "// ", "// "));
    }
}

fn section(out: &mut String, api: &Api, section: &Section) {
    banner(out, &section.title, &section.doc);
    for each in &section.enums {
        enumeration(out, each);
    }
    for each in &section.structs {
        structure(out, api, each);
    }
    for callback in &section.callbacks {
        put!(out, "\n{}\n{}", comment("", &prose::item(&callback.item)), c::callback(callback));
    }
    for each in &section.properties {
        enumeration(out, each);
    }
    for each in &section.functions {
        function(out, each);
    }
}

fn enumeration(out: &mut String, of: &Enum) {
    let Enum { item, bits, prefix, values } = of;
    put!(out, "\n{}", comment("", &prose::item(item)));
    if bits.is_some() {
        put!(out, "typedef uint32_t {0};\n\n/// The bits of `{0}`.", item.name);
    }
    let name = bits.as_ref().unwrap_or(&item.name);
    put!(out, "typedef enum {name} {{");
    for value in values {
        put!(out, "{}", comment("  ", &prose::enumerator(value)));
        put!(out, "  {} = {},", value.item.name, prose::value(value, of));
    }
    put!(out, "  {prefix}LAST = {},\n  {prefix}FORCE_UINT32 = 0x7fffffff\n}} {name};", of.last());
}

fn structure(out: &mut String, api: &Api, of: &Struct) {
    put!(out, "\n{}\ntypedef struct {} {{", comment("", &prose::item(&of.item)), of.item.name);
    for field in &of.fields {
        put!(out, "{}\n  {};", comment("  ", &field.doc), c::declaration(&field.ty, &field.name));
    }
    put!(out, "}} {};", of.item.name);
    if let Some(blank) = &of.blank {
        put!(out, "\n{}\n#define {} {}", comment("", &prose::item(blank)), blank.name, c::blank(api, of));
    }
}

fn function(out: &mut String, function: &Function) {
    put!(out, "\n{}", comment("", &prose::item(&function.item)));
    let params = function.params.iter().map(|param| {
        let direction = if param.is_output() { "[out]" } else { "" };
        format!("@param{direction} {} {}", param.name, prose::param(param))
    });
    let errors =
        prose::errors(function).into_iter().map(|(code, when)| format!("@retval OL_ERRC_{code} {when}"));
    for (index, tag) in params.chain(errors).enumerate() {
        if index == 0 {
            put!(out, "///");
        }
        put!(out, "{}", prose::wrap(&tag, "/// ", "///     "));
    }
    put!(out, "{}", c::prototype(&format!("{EXPORTED} {}", function.item.name), &function.params));
}

fn params_struct(out: &mut String, function: &Function) {
    let name = format!("{}_params_t", function.item.name.to_snake_case());
    put!(out, "\ntypedef struct {name} {{");
    for param in &function.params {
        put!(out, "  {};", c::declaration(&param.ty.clone().pointer(), &format!("p{}", param.name)));
    }
    put!(out, "}} {name};");
}

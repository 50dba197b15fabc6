//! The declarations of the `offload-sys` crate. The macros they use are written by hand there.

use super::prose::{self, comment};
use super::{NOTICE, join, rust};
use crate::model::{Api, Callback, Enum, Kind, Struct, Type};

pub fn sys(api: &Api) -> String {
    let mut out = format!("// {NOTICE}\n\n");
    put!(out, "use core::ffi::{{c_char, c_uint, c_void}};\nuse core::ptr;\n\nuse crate::ol_result_t;\n");
    for (part, number) in ["MAJOR", "MINOR", "PATCH"].into_iter().zip(api.version) {
        put!(out, "pub const OL_VERSION_{part}: u32 = {number};");
    }

    put!(out, "\nhandles! {{");
    for handle in api.all(|section| &section.handles) {
        put!(out, "{}\n    {};", comment("    ", &prose::item(handle)), handle.name);
    }
    put!(out, "}}");

    for section in &api.sections {
        for each in section.enums.iter().chain(&section.properties) {
            enumeration(&mut out, each);
        }
        for each in &section.structs {
            structure(&mut out, each);
        }
        for each in &section.callbacks {
            callback(&mut out, each);
        }
    }

    put!(out, "\nunsafe extern \"C\" {{");
    for function in api.all(|section| &section.functions) {
        let name = &function.item.name;
        put!(out, "{}", comment("    ", &prose::item(&function.item)));
        put!(out, "pub {};", rust::signature(name, &function.params));
        let (twin, params) = function.with_code_location();
        put!(out, "/// [`{name}`], with the place in the caller's source.");
        put!(out, "pub {};\n", rust::signature(&twin, &params));
    }
    put!(out, "}}");
    out
}

// rustfmt leaves the inside of a macro call alone, so this indents for itself.
fn enumeration(out: &mut String, of: &Enum) {
    put!(out, "\n{}! {{", if of.bits.is_some() { "flags" } else { "enumeration" });
    put!(out, "{}\n    {}, {:?} {{", comment("    ", &prose::item(&of.item)), of.item.name, of.prefix);
    for value in &of.values {
        put!(out, "{}", comment("        ", &prose::enumerator(value)));
        put!(out, "        {} = {},", value.short_name, prose::value(value, of));
    }
    put!(out, "    }}\n}}");
}

fn structure(out: &mut String, of: &Struct) {
    let name = &of.item.name;
    put!(out, "\n{}", comment("", &prose::item(&of.item)));
    put!(out, "#[repr(C)]\n#[derive(Clone, Copy, Debug, PartialEq, Eq)]\npub struct {name} {{");
    for field in &of.fields {
        put!(out, "{}\npub {},", comment("    ", &field.doc), rust::declaration(&field.name, &field.ty));
    }
    put!(out, "}}");

    if let Some(blank) = &of.blank {
        let fields = of.fields.iter().enumerate().map(|(index, field)| {
            let value = if of.sized && index == 0 { format!("size_of::<{name}>()") } else { zero(&field.ty) };
            format!("{}: {value}", rust::variable(&field.name))
        });
        put!(out, "\n{}", comment("", &prose::item(blank)));
        put!(out, "pub const {}: {name} = {name} {{ {} }};", blank.name, join(fields, ", "));
    }
}

fn zero(of: &Type) -> String {
    match of {
        Type::Pointer { constant: true, .. } => "ptr::null()".into(),
        Type::Pointer { constant: false, .. } => "ptr::null_mut()".into(),
        Type::Named(Kind::Callback, _) => "None".into(),
        Type::Named(_, name) => format!("{name}(0)"),
        _ => "0".into(),
    }
}

fn callback(out: &mut String, of: &Callback) {
    let params = join(of.params.iter().map(|param| rust::declaration(&param.name, &param.ty)), ", ");
    let returns =
        if of.returns == Type::Void { String::new() } else { format!("-> {}", rust::ty(&of.returns)) };
    put!(out, "\n{}", comment("", &prose::item(&of.item)));
    put!(out, "pub type {} = Option<unsafe extern \"C\" fn({params}) {returns}>;", of.item.name);
}

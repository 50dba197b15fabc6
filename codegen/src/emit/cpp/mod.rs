//! `offload.hpp`: enums, a class for each handle, and their functions, set into `template.hpp`.

mod function;

use self::function::Wrapper;
use super::objects::{self, type_name};
use super::prose::{self, comment};
use super::{NOTICE, c};
use crate::model::{Api, Enum, Kind, Type};

/// The keywords, lower-case macros, and what `Handle` and `Owned` have already.
const RESERVED: &str = "alignas alignof and asm auto bool break case catch char class compl concept const continue default \
    delete destroy do double else enum errno explicit export extern false float for friend goto if inline int linux long \
    mutable namespace new not operator or private protected public raw register release requires reset return self short \
    signed sizeof static stderr stdin stdout struct switch template this throw true try typedef typename union unix unsigned \
    using virtual void volatile while xor";

pub fn cpp(api: &Api) -> String {
    let (mut values, mut printers) = (String::new(), String::new());
    for each in api.sections.iter().flat_map(|section| section.enums.iter().chain(&section.properties)) {
        enumeration(&mut values, each);
        let (c_name, class) = (each.bits.as_ref().unwrap_or(&each.item.name), type_name(&each.item.name));
        put!(printers, "\ninline std::ostream &operator<<(std::ostream &out, {c_name} value) {{");
        put!(printers, "  return out << static_cast<offload::{class}>(value);\n}}");
    }
    for each in api.all(|section| &section.structs) {
        put!(values, "\n{}", comment("", &prose::item(&each.item)));
        put!(values, "using {} = {};", type_name(&each.item.name), each.item.name);
    }
    include_str!("template.hpp")
        .replace("@NOTICE@", NOTICE)
        .replace("@C_PRINTERS@", &printers)
        .replace("@VALUES@", &values)
        .replace("@CLASSES@", &classes(api))
}

fn name(name: &str) -> String {
    objects::identifier(name, RESERVED)
}

/// A handle's class is the one that does not own.
fn ty(api: &Api, ty: &Type) -> String {
    match ty {
        Type::Named(Kind::Handle, name) if objects::destructor(api, name).is_some() => {
            type_name(name) + "Ref"
        }
        Type::Named(Kind::Handle | Kind::Enum | Kind::Flags | Kind::Struct, name) => type_name(name),
        _ => c::ty(ty),
    }
}

fn enumeration(out: &mut String, of: &Enum) {
    let class = type_name(&of.item.name);
    put!(out, "\n{}\nenum class {class} : uint32_t {{", comment("", &prose::item(&of.item)));
    for value in &of.values {
        put!(out, "{}", comment("  ", &prose::item(&value.item)));
        put!(out, "  {} = {},", name(&value.short_name), value.item.name);
    }
    put!(out, "}};\n\n/// The name in C; null if the value has none.");
    put!(out, "constexpr const char *name_of({class} value) noexcept {{\n  switch (value) {{");
    for value in &of.values {
        put!(out, "  case {class}::{}: return {:?};", name(&value.short_name), value.item.name);
    }
    put!(out, "  }}\n  return nullptr;\n}}\n");
    let print = if of.bits.is_some() { "print_bits" } else { "print" };
    put!(
        out,
        "inline std::ostream &operator<<(std::ostream &out, {class} value) {{ return detail::{print}(out, value); }}"
    );
    for operator in ["|", "&"].into_iter().filter(|_| of.bits.is_some()) {
        put!(out, "\nconstexpr {class} operator{operator}({class} a, {class} b) noexcept {{");
        put!(
            out,
            "  return static_cast<{class}>(static_cast<uint32_t>(a) {operator} static_cast<uint32_t>(b));\n}}"
        );
    }
}

/// Handles refer to each other in circles, so they are named first and their members are defined last.
fn classes(api: &Api) -> String {
    let mut methods = objects::methods(api);
    // An `Allocation` frees itself.
    methods.retain(|method| method.function.item.name != "olMemFree");
    let wrappers: Vec<_> = methods.iter().map(|method| Wrapper::new(api, method)).collect();
    let class_of = |handle: &str| ty(api, &Type::Named(Kind::Handle, handle.into()));

    let mut out = String::from("\n");
    for handle in api.all(|section| &section.handles) {
        put!(out, "class {};", class_of(&handle.name));
        if objects::destructor(api, &handle.name).is_some() {
            put!(out, "using {} = Owned<{}>;", type_name(&handle.name), class_of(&handle.name));
        }
    }
    for handle in api.all(|section| &section.handles) {
        put!(out, "\n{}", comment("", &prose::item(handle)));
        put!(out, "class {} : public Handle<{}> {{", class_of(&handle.name), handle.name);
        put!(out, "public:\n  using Handle::Handle;");
        for wrapper in wrappers.iter().filter(|wrapper| wrapper.method.class == Some(&handle.name)) {
            put!(out, "\n{}\n{};", wrapper.comment("  "), wrapper.head("  ", None));
        }
        if let Some(destructor) = objects::destructor(api, &handle.name) {
            put!(out, "\nprotected:\n{}", comment("  ", &prose::item(&destructor.item)));
            put!(out, "  static constexpr auto destroy = {};", destructor.item.name);
        }
        put!(out, "}};");
    }
    for wrapper in &wrappers {
        let class = wrapper.method.class.map(class_of);
        if class.is_none() {
            out += &format!("\n{}", wrapper.comment(""));
        }
        put!(out, "\n{} {{\n{}}}", wrapper.head("", class.as_deref()), wrapper.body());
    }
    out
}

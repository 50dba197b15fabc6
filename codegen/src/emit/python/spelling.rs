//! How Python spells the model: as type hints, and as the kinds of `offload/_kinds.py`.

use crate::emit::objects::{self, callback_of, is_count, is_user_data, type_name};
use crate::emit::{join, prose};
use crate::model::{Api, Callback, Field, Kind, Param, Role, Scalar, Struct, Type};

const WIDTH: usize = 110;

/// The keywords, and what the classes of handles have already.
const RESERVED: &str = "and as assert async await break class close closed continue def del elif else except finally for \
    from global handle if import in is lambda nonlocal not or pass raise return self try while with yield";

pub fn name(name: &str) -> String {
    objects::identifier(name, RESERVED)
}

/// Of a value that the library gives.
pub fn hint(ty: &Type) -> String {
    match (ty, ty.pointee()) {
        (Type::Void, _) => "None".into(),
        (Type::Scalar(Scalar::Bool), _) => "bool".into(),
        (Type::Scalar(Scalar::Float), _) => "float".into(),
        (Type::Scalar(Scalar::Char), _) => "bytes".into(),
        (Type::Named(Kind::Callback, _), _) => "Callable[..., object]".into(),
        (Type::Named(_, name), _) | (_, Some(Type::Named(Kind::Struct, name))) => type_name(name),
        (_, Some(Type::Scalar(Scalar::Char))) => "str".into(),
        _ => "int".into(),
    }
}

pub fn kind(ty: &Type) -> String {
    match (ty, ty.pointee()) {
        (Type::Scalar(Scalar::Bool), _) => "_k.BOOL".into(),
        (Type::Scalar(Scalar::Char), _) => "_k.CHAR".into(),
        (Type::Scalar(Scalar::Float), _) => "_k.FLOAT".into(),
        (Type::Scalar(Scalar::Unsigned | Scalar::U32), _) => "_k.U32".into(),
        (Type::Scalar(Scalar::U64), _) => "_k.U64".into(),
        (Type::Scalar(Scalar::Size), _) => "_k.SIZE".into(),
        (Type::Named(_, name), _) => format!("_{name}"),
        (_, Some(Type::Scalar(Scalar::Char))) => "_k.TEXT".into(),
        (_, Some(to @ Type::Named(Kind::Struct, _))) => format!("_k.Pointer({})", kind(to)),
        _ => "_k.ADDRESS".into(),
    }
}

fn array_hint(pointer: &Type) -> String {
    match pointer.pointee() {
        Some(Type::Void) | None => "Buffer".into(),
        Some(element) => format!("Sequence[{}]", given_hint(element)),
    }
}

/// Of a value that the caller gives.
fn given_hint(ty: &Type) -> String {
    if kind(ty) == "_k.ADDRESS" { "Allocation | int".into() } else { hint(ty) }
}

fn array_kind(pointer: &Type, count: &str, of_bytes: &str) -> String {
    let writable =
        if matches!(pointer, Type::Pointer { constant: false, .. }) { ", writable=True" } else { "" };
    match pointer.pointee() {
        Some(Type::Void) | None => format!("_k.{of_bytes}({:?}{writable})", name(count)),
        Some(element) => format!("_k.Array({}, {:?})", kind(element), name(count)),
    }
}

/// A null text or address needs no `None`, being empty or 0.
fn may_be_none(ty: &Type) -> bool {
    ty.is_nullable() && !["int", "str"].contains(&&*hint(ty))
}

pub fn field_hint(field: &Field) -> String {
    match &field.length {
        Some(_) => array_hint(&field.ty),
        None if may_be_none(&field.ty) => format!("{} | None", hint(&field.ty)),
        None => hint(&field.ty),
    }
}

pub fn field_kind(field: &Field) -> String {
    match &field.length {
        Some(count) => array_kind(&field.ty, count, "Bytes"),
        None if may_be_none(&field.ty) => format!("_k.Nullable({})", kind(&field.ty)),
        None => kind(&field.ty),
    }
}

/// Those that the dataclass has.
pub fn fields(of: &Struct) -> impl Iterator<Item = &Field> {
    of.fields.iter().skip(of.sized.into()).filter(|field| !is_count(field, &of.fields))
}

pub fn zero(api: &Api, field: &Field) -> String {
    match &field.ty {
        ty if field.length.is_some() => if array_hint(ty) == "Buffer" { "b\"\"" } else { "()" }.into(),
        ty if may_be_none(ty) => "None".into(),
        Type::Named(Kind::Struct, name) => {
            let of = api.all(|section| &section.structs).find(|each| each.item.name == *name);
            let zeros = fields(of.expect("names are checked")).map(|field| zero(api, field));
            format!("{}({})", type_name(name), join(zeros, ", "))
        }
        Type::Named(_, name) => format!("_{name}.unpack(0)"),
        ty => match &*hint(ty) {
            "bool" => "False",
            "str" => "\"\"",
            "bytes" => "b\"\\0\"",
            _ => "0",
        }
        .into(),
    }
}

/// Of what a callback is called with.
pub fn shown_hints(callback: &Callback) -> Vec<String> {
    let is_shown = |param: &&Field| !is_count(param, &callback.params) && !is_user_data(&param.name);
    let hint = |param: &Field| match param.length.as_ref().map(|_| array_hint(&param.ty)) {
        Some(array) => array.replace("Buffer", "bytes"),
        None => hint(&param.ty),
    };
    callback.params.iter().filter(is_shown).map(hint).collect()
}

pub fn param_hint(api: &Api, param: &Param) -> String {
    let hint = match (&param.role, callback_of(api, &param.ty)) {
        (Role::Array { .. } | Role::List { .. }, _) => return array_hint(&param.ty),
        (_, Some(callback)) => {
            let returns =
                if callback.returns == Type::Void { "object".into() } else { hint(&callback.returns) };
            format!("Callable[[{}], {returns}]", shown_hints(callback).join(", "))
        }
        _ if param.extent.is_some() => "Allocation | Buffer | int".into(),
        _ => given_hint(&param.ty),
    };
    if param.optional { format!("{hint} | None") } else { hint }
}

pub fn param_kind(param: &Param) -> String {
    match (&param.role, &param.extent, param.ty.pointee()) {
        (Role::Array { length }, ..) => array_kind(&param.ty, length, "Bytes"),
        (Role::List { .. }, _, Some(element)) => format!("_k.Terminated({})", kind(element)),
        (_, Some(extent), _) => array_kind(&param.ty, extent, "Range"),
        _ if param.optional || is_user_data(&param.name) => format!("_k.Nullable({})", kind(&param.ty)),
        _ => kind(&param.ty),
    }
}

/// `paragraphs` are wrapped, and the lines of `tail` follow as they are.
pub fn docstring(indent: &str, paragraphs: &str, tail: &str) -> String {
    let wrapped = join(paragraphs.lines().map(|paragraph| prose::wrap(paragraph, indent, indent)), "\n\n");
    let text = (wrapped + tail).replace('\\', "\\\\").replace('"', "\\\"");
    let end = if text.contains('\n') { format!("\n{indent}") } else { String::new() };
    format!("{indent}\"\"\"{}{end}\"\"\"", text.trim_start())
}

/// One line if that fits, and else an item a line.
pub fn listed(indent: &str, open: &str, items: &[String], close: &str) -> String {
    let line = format!("{indent}{open}{}{close}", items.join(", "));
    if line.len() <= WIDTH {
        return line;
    }
    let items = join(items.iter().map(|item| format!("{indent}    {item},\n")), "");
    format!("{indent}{open}\n{items}{indent}{close}")
}

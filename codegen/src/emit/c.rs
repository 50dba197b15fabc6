//! How C spells the model.

use super::join;
use crate::model::{Answer, Api, Callback, Check, Param, Predicate, Scalar, Struct, Test, Type};

/// Where a declaration breaks into one parameter a line.
const WIDTH: usize = 100;

pub fn ty(ty: &Type) -> String {
    match ty {
        Type::Void => "void".into(),
        Type::Scalar(Scalar::Bool) => "bool".into(),
        Type::Scalar(Scalar::Char) => "char".into(),
        Type::Scalar(Scalar::Unsigned) => "unsigned".into(),
        Type::Scalar(Scalar::U32) => "uint32_t".into(),
        Type::Scalar(Scalar::U64) => "uint64_t".into(),
        Type::Scalar(Scalar::Size) => "size_t".into(),
        Type::Scalar(Scalar::Float) => "float".into(),
        Type::Named(_, name) => name.clone(),
        Type::Pointer { to, constant: true } => format!("const {}", declaration(to, "*")),
        Type::Pointer { to, constant: false } => declaration(to, "*"),
    }
}

pub fn declaration(of: &Type, name: &str) -> String {
    let gap = if of.pointee().is_some() { "" } else { " " };
    format!("{}{gap}{name}", ty(of))
}

pub fn answer(answer: &Answer) -> String {
    match answer {
        Answer::One(value) => ty(value),
        Answer::Many(element) => format!("{}[]", ty(element)),
        Answer::Text => "char[]".into(),
    }
}

/// `head` is everything before the parenthesis.
pub fn prototype(head: &str, params: &[Param]) -> String {
    with_params(head, params.iter().map(|param| declaration(&param.ty, &param.name)).collect())
}

pub fn callback(callback: &Callback) -> String {
    let head = format!("typedef {}", declaration(&callback.returns, &format!("(*{})", callback.item.name)));
    with_params(&head, callback.params.iter().map(|param| declaration(&param.ty, &param.name)).collect())
}

fn with_params(head: &str, params: Vec<String>) -> String {
    if params.is_empty() {
        return format!("{head}(void);");
    }
    let line = format!("{head}({});", params.join(", "));
    if line.len() <= WIDTH { line } else { format!("{head}(\n    {});", params.join(",\n    ")) }
}

/// The initialiser of a struct's blank. Enums get a name, because C++ does not convert 0 to one.
pub fn blank(api: &Api, of: &Struct) -> String {
    let zero_of_enum = |name: &str| {
        let found = api.all(|section| &section.enums).find(|each| each.item.name == name)?;
        found.values.iter().find(|each| each.value == 0).map(|zero| zero.item.name.clone())
    };
    let values = of.fields.iter().enumerate().map(|(index, field)| match &field.ty {
        _ if of.sized && index == 0 => format!("sizeof({})", of.item.name),
        ty if ty.is_nullable() => "NULL".into(),
        Type::Named(_, name) => zero_of_enum(name).unwrap_or_else(|| "0".into()),
        _ => "0".into(),
    });
    format!("{{{}}}", join(values, ", "))
}

pub fn condition(check: &Check) -> String {
    let test = |Test { param, is }: &Test| match is {
        Predicate::Null => format!("{param} == NULL"),
        Predicate::NotNull => format!("{param} != NULL"),
        Predicate::Equal(value) => format!("{param} == {value}"),
        Predicate::Above(value) => format!("{param} > {value}"),
        Predicate::Enumerator { name, .. } => format!("{param} == {name}"),
        Predicate::NotPowerOfTwo => {
            let either = format!("{param} == 0 || ({param} & ({param} - 1)) != 0");
            if check.when.len() == 1 { either } else { format!("({either})") }
        }
        Predicate::NotMultipleOf(divisor) => format!("{param} % {divisor} != 0"),
        Predicate::OutsideFlags { known, .. } => format!("({param} & ~{known:#x}) != 0"),
    };
    join(check.when.iter().map(test), " && ")
}

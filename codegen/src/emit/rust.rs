//! How Rust spells the model.

use heck::ToSnakeCase;

use super::join;
use crate::model::{Check, Function, Param, Predicate, Role, Scalar, Test, Type};

pub fn ty(ty: &Type) -> String {
    match ty {
        Type::Void => "c_void".into(),
        Type::Scalar(Scalar::Bool) => "bool".into(),
        Type::Scalar(Scalar::Char) => "c_char".into(),
        Type::Scalar(Scalar::Unsigned) => "c_uint".into(),
        Type::Scalar(Scalar::U32) => "u32".into(),
        Type::Scalar(Scalar::U64) => "u64".into(),
        Type::Scalar(Scalar::Size) => "usize".into(),
        Type::Scalar(Scalar::Float) => "f32".into(),
        Type::Named(_, name) => name.clone(),
        Type::Pointer { to, constant: true } => format!("*const {}", self::ty(to)),
        Type::Pointer { to, constant: false } => format!("*mut {}", self::ty(to)),
    }
}

/// The name of a parameter or field.
pub fn variable(name: &str) -> String {
    match name.to_snake_case() {
        keyword if keyword == "type" => format!("r#{keyword}"),
        name => name,
    }
}

pub fn declaration(name: &str, of: &Type) -> String {
    format!("{}: {}", variable(name), ty(of))
}

pub fn signature(name: &str, params: &[Param]) -> String {
    let params = join(params.iter().map(|param| declaration(&param.name, &param.ty)), ", ");
    format!("fn {name}({params}) -> ol_result_t")
}

pub fn condition(function: &Function, check: &Check) -> String {
    let test = |Test { param, is }: &Test| {
        let is_null = if function.param(param).role == Role::Callback { "is_none" } else { "is_null" };
        let param = variable(param);
        match is {
            Predicate::Null => format!("{param}.{is_null}()"),
            Predicate::NotNull => format!("!{param}.{is_null}()"),
            Predicate::Equal(value) => format!("{param} == {value}"),
            Predicate::Above(value) => format!("{param} > {value}"),
            Predicate::Enumerator { ty, short_name, .. } => format!("{param} == {ty}::{short_name}"),
            Predicate::NotPowerOfTwo => format!("!{param}.is_power_of_two()"),
            Predicate::NotMultipleOf(divisor) => format!("!{param}.is_multiple_of({})", variable(divisor)),
            Predicate::OutsideFlags { ty, .. } => format!("!{ty}::ALL.contains({param})"),
        }
    };
    join(check.when.iter().map(test), " && ")
}

/// A length, widened if need be.
pub fn count(value: &str, of: &Type) -> String {
    if *of == Type::SIZE { value.into() } else { format!("{value} as usize") }
}

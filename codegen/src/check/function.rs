//! Entry points: the role of each parameter, and the checks that follow from it.

use super::scope::Names;
use super::{Checked, Checker, doc, implied};
use crate::model::{
    Check, Failure, Function, Item, Kind, Origin, Param, Predicate, Role, Scalar, Test, Type,
};
use crate::source::Mistake;
use crate::syntax::{self, Heading, Text};

impl Checker<'_> {
    pub(super) fn function(&mut self, declared: &syntax::Function) -> Checked<Function> {
        let item = self.function_item(declared.heading())?;
        let params = self.params(&declared.params)?;
        let destroys = declared.destroys.unwrap_or(item.name.starts_with("olDestroy"));
        if destroys && !matches!(&params[..], [Param { role: Role::Handle, .. }]) {
            return Err(Mistake::at(&declared.name, "a function that destroys takes just a handle"));
        }
        let mut checks = Vec::new();
        for check in &declared.checks {
            self.scope.error_code(&check.error)?;
            let when = self.condition(&check.when, &params)?;
            checks.push(Check { origin: Origin::Condition, when, error: check.error.get_ref().clone() });
        }
        checks.extend(null_checks(&params));
        Ok(Function {
            item,
            needs_init: declared.needs_init.unwrap_or(true),
            destroys,
            queries: None,
            params,
            checks,
            errors: self.failures(&declared.errors)?,
        })
    }

    pub(super) fn function_item(&mut self, heading: Heading) -> Checked<Item> {
        let name = heading.name;
        if !name.get_ref().starts_with("ol") {
            return Err(Mistake::at(name, format!("`{name}` must start with `ol`")));
        }
        let item = self.item(heading)?;
        self.scope.claim(&implied(name, format!("{name}WithCodeLoc")))?;
        Ok(item)
    }

    /// In the order of their codes.
    pub(super) fn failures(&self, declared: &syntax::Errors) -> Checked<Vec<Failure>> {
        let mut failures = Vec::new();
        for (error, when) in declared {
            let failure = Failure { error: error.get_ref().clone(), doc: doc(when)? };
            failures.push((self.scope.error_code(error)?, failure));
        }
        failures.sort_by_key(|&(code, _)| code);
        Ok(failures.into_iter().map(|(_, failure)| failure).collect())
    }

    pub(super) fn params(&self, declared: &[syntax::Param]) -> Checked<Vec<Param>> {
        if let Some(second) = declared.iter().filter(|param| param.out).nth(1) {
            return Err(Mistake::at(&second.name, "a function has at most one output"));
        }
        let mut names = Names::default();
        let mut params = Vec::new();
        for param in declared {
            names.claim(&param.name)?;
            let ty = self.scope.ty(&param.r#type)?;
            let role = self.role(param, &ty, declared)?;
            if param.optional && !ty.is_nullable() {
                return Err(Mistake::at(&param.name, format!("`{}` cannot be null", param.name)));
            }
            let siblings = declared.iter().map(|sibling| (&sibling.name, &sibling.r#type));
            let extent =
                param.extent.as_ref().map(|extent| self.length(extent, &ty, siblings)).transpose()?;
            let name = param.name.get_ref().clone();
            params.push(Param { name, doc: doc(&param.doc)?, ty, optional: param.optional, role, extent });
        }
        Ok(params)
    }

    fn role(&self, param: &syntax::Param, ty: &Type, all: &[syntax::Param]) -> Checked<Role> {
        match (param.out, &param.length, &param.until) {
            (false, None, None) => Ok(self.inferred_role(param, ty, all)),
            (true, None, None) => match ty {
                Type::Pointer { to, constant: false } if **to != Type::Void => Ok(Role::Output),
                _ => Err(Mistake::at(&param.r#type, "an output must point to a value it can write")),
            },
            (false, Some(length), None) => {
                let siblings = all.iter().map(|sibling| (&sibling.name, &sibling.r#type));
                Ok(Role::Array { length: self.length(length, ty, siblings)? })
            }
            (false, None, Some(end)) => self.list(end, ty),
            _ => Err(Mistake::at(&param.name, "`out`, `length` and `until` exclude each other")),
        }
    }

    fn inferred_role(&self, param: &syntax::Param, ty: &Type, all: &[syntax::Param]) -> Role {
        let mut lengths = all.iter().filter_map(|array| array.length.as_ref());
        match (ty, ty.pointee()) {
            (Type::Named(Kind::Handle, _), _) => Role::Handle,
            (Type::Named(Kind::Callback, _), _) => Role::Callback,
            (_, Some(Type::Scalar(Scalar::Char))) => Role::Text,
            (_, Some(Type::Named(Kind::Struct, name))) if self.scope.structs[name].sized => Role::SizedStruct,
            (_, Some(Type::Named(Kind::Struct, _))) => Role::Struct,
            _ if lengths.any(|length| length.get_ref() == param.name.get_ref()) => Role::Length,
            _ => Role::Value,
        }
    }

    fn list(&self, end: &Text, ty: &Type) -> Checked<Role> {
        if let Some(Type::Named(Kind::Struct, name)) = ty.pointee()
            && let element = &self.scope.structs[name]
            && let Some(blank) = &element.blank
            && blank.name == *end.get_ref()
        {
            return Ok(Role::List { end: blank.name.clone(), tag: element.fields[0].name.clone() });
        }
        Err(Mistake::at(end, format!("`{end}` is not the `blank` of the list's elements")))
    }
}

/// Handles first, then pointers.
pub(super) fn null_checks(params: &[Param]) -> impl Iterator<Item = Check> {
    let handles = params.iter().filter(|param| param.role == Role::Handle);
    let pointers = params.iter().filter(|param| param.role != Role::Handle && param.ty.is_nullable());
    handles.chain(pointers).filter_map(|param| {
        let null = Test { param: param.name.clone(), is: Predicate::Null };
        let when = match &param.role {
            _ if !param.optional => vec![null],
            Role::Array { length } => vec![Test { param: length.clone(), is: Predicate::Above(0) }, null],
            _ => return None,
        };
        Some(match param.role {
            Role::Handle => Check { origin: Origin::NullHandle, when, error: "INVALID_NULL_HANDLE".into() },
            _ => Check { origin: Origin::NullPointer, when, error: "INVALID_NULL_POINTER".into() },
        })
    })
}

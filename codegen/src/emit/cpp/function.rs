//! One function of `offload.hpp`.

use super::{name, ty};
use crate::emit::objects::{self, Method, QUEUE, callback_of, handle_of, is_count, is_user_data, type_name};
use crate::emit::{c, join, prose};
use crate::model::{Answer, Api, Callback, Field, Kind, Param, Role, Type};

const WIDTH: usize = 120;

pub struct Wrapper<'a> {
    api: &'a Api,
    pub method: &'a Method<'a>,
    /// The parameter that becomes a `std::function`. One with no user data stays a pointer.
    closure: Option<(&'a Param, &'a Callback)>,
    /// The type of the handles that an iteration gives as a vector. Other things last only while they are visited.
    listed: Option<String>,
}

impl<'a> Wrapper<'a> {
    pub fn new(api: &'a Api, method: &'a Method<'a>) -> Self {
        let takes_user_data = method.params().iter().any(|param| is_user_data(&param.name));
        let closure = method.params().iter().find_map(|param| Some((param, callback_of(api, &param.ty)?)));
        let listed = match method.visitor.map(|visitor| &visitor.params[..]) {
            Some([element, _]) if handle_of(&element.ty).is_some() => Some(ty(api, &element.ty)),
            _ => None,
        };
        Self { api, method, closure: closure.filter(|_| takes_user_data), listed }
    }

    fn inputs(&self) -> Vec<&Param> {
        let inputs = self.method.inputs().into_iter();
        inputs.filter(|param| self.listed.is_none() || param.role != Role::Callback).collect()
    }

    pub fn comment(&self, indent: &str) -> String {
        let method = self.method;
        let params = self.inputs().into_iter().map(|it| format!("@param {} {}", name(&it.name), it.doc));
        let errors = prose::errors(method.function).into_iter().filter(|_| method.property.is_none());
        let errors = errors.map(|(code, when)| format!("@throws Error `Errc::{}`: {when}", name(code)));
        let (first, rest) = (format!("{indent}/// "), format!("{indent}///     "));
        let tags = params.chain(errors).map(|tag| prose::wrap(&method.respell(&tag, name), &first, &rest));
        prose::comment(indent, &method.respell(&method.doc(), name))
            + &join(tags.map(|tag| format!("\n{tag}")), "")
    }

    /// With `class`, that of a member's definition, which does not repeat the defaults.
    pub fn head(&self, indent: &str, class: Option<&str>) -> String {
        let inputs = self.inputs();
        let required = inputs.iter().rposition(|param| !objects::has_default(param));
        let params = inputs.iter().enumerate().map(|(index, param)| {
            let has_default = class.is_none() && required.is_none_or(|last| index > last);
            let default = if param.role == Role::Value { " = nullptr" } else { " = {}" };
            declare(&self.param_type(param), &name(&param.name)) + if has_default { default } else { "" }
        });
        let own = name(if self.listed.is_some() { self.method.list_name() } else { &self.method.name });
        let own = class.map_or(own.clone(), |class| format!("{class}::{own}"));
        let result = self.result();
        let keep = if class.is_none() && (self.method.constructs || result == "Allocation") {
            "[[nodiscard]] "
        } else {
            ""
        };
        let start = format!("{indent}{keep}{}", if indent.is_empty() { "inline " } else { "" });
        let end = if self.method.class.is_some() { " const" } else { "" };
        call(&(start + &declare(&result, &own)), params.collect()) + end
    }

    fn param_type(&self, param: &Param) -> String {
        match (&param.role, &param.ty, self.closure) {
            (_, _, Some((own, callback))) if own.name == param.name => {
                format!("std::function<{}>", self.signature(callback))
            }
            (Role::Array { .. } | Role::List { .. }, pointer, _) => self.array_type(pointer),
            (Role::Text, ..) if !param.optional => "const std::string &".into(),
            (Role::Struct | Role::SizedStruct, Type::Pointer { to, constant }, _) => {
                let qualifier = if *constant { "const " } else { "" };
                format!("{qualifier}{} {}", ty(self.api, to), if param.optional { "*" } else { "&" })
            }
            (_, Type::Pointer { to, constant }, _) if **to == Type::Void => {
                if *constant { "ConstAddress" } else { "Address" }.into()
            }
            (_, other, _) => ty(self.api, other),
        }
    }

    fn array_type(&self, pointer: &Type) -> String {
        match pointer.pointee() {
            Some(Type::Void) | None => "Bytes".into(),
            Some(element @ Type::Named(Kind::Handle | Kind::Struct, _)) => {
                format!("Span<{}>", ty(self.api, element))
            }
            Some(element) => format!("Span<{}>", c::ty(element)),
        }
    }

    /// The type and the value of each argument that a closure gets.
    fn shown(&self, callback: &Callback) -> Vec<(String, String)> {
        let is_shown = |param: &&Field| !is_count(param, &callback.params) && !is_user_data(&param.name);
        let show = |param: &Field| match (&param.length, param.ty.pointee(), name(&param.name)) {
            (Some(count), Some(Type::Void), own) => ("Bytes".into(), format!("{{{own}, {}}}", name(count))),
            (Some(count), Some(of), own) => {
                (format!("Span<{}>", c::ty(of)), format!("{{{own}, {}}}", name(count)))
            }
            (None, Some(of @ Type::Named(Kind::Struct, _)), own) => {
                (format!("const {} &", ty(self.api, of)), format!("*{own}"))
            }
            (.., own) => (ty(self.api, &param.ty), self.wrap(&param.ty, &own)),
        };
        callback.params.iter().filter(is_shown).map(show).collect()
    }

    fn signature(&self, callback: &Callback) -> String {
        let params = join(self.shown(callback).into_iter().map(|(ty, _)| ty), ", ");
        format!("{}({params})", c::ty(&callback.returns))
    }

    /// A value of the C API, as C++ has it.
    fn wrap(&self, of: &Type, value: &str) -> String {
        match of {
            Type::Named(Kind::Handle | Kind::Enum | Kind::Flags, _) => {
                format!("{}({value})", ty(self.api, of))
            }
            _ => value.into(),
        }
    }

    fn output(&self) -> Option<(&Param, &Type)> {
        objects::output(self.method.function).and_then(|output| Some((output, output.ty.pointee()?)))
    }

    fn result(&self) -> String {
        match (self.method.answer(), &self.listed, self.output()) {
            (Some(Answer::One(value)), ..) => ty(self.api, value),
            (Some(Answer::Many(element)), ..) => format!("std::vector<{}>", ty(self.api, element)),
            (Some(Answer::Text), ..) => "std::string".into(),
            (_, Some(element), _) => format!("std::vector<{element}>"),
            _ if objects::allocation(self.method.function).is_some() => "Allocation".into(),
            (.., Some((_, Type::Named(_, handle)))) if self.method.constructs => type_name(handle),
            (.., Some((_, value))) => ty(self.api, value),
            _ => "void".into(),
        }
    }

    fn argument(&self, param: &Param) -> String {
        let (method, own) = (self.method, name(&param.name));
        let queue = if method.class == Some(QUEUE) { "raw_" } else { "nullptr" };
        let element = param.ty.pointee();
        match &param.role {
            _ if method.is_receiver(param) => {
                if method.class.is_some() { "self()" } else { "nullptr" }.into()
            }
            _ if is_user_data(&param.name) => {
                if self.closure.is_some() { "closure_.get()" } else { "nullptr" }.into()
            }
            _ if self.closure.is_some_and(|(closure, _)| closure.name == param.name) => "thunk_".into(),
            Role::Output => "&out_".into(),
            Role::Handle => format!("{own}.raw()"),
            Role::Text if !param.optional => format!("{own}.c_str()"),
            Role::Struct | Role::SizedStruct if !param.optional => format!("&{own}"),
            Role::List { .. } => format!("detail::terminated({own}).data()"),
            Role::Array { .. } if element.and_then(handle_of).is_some() => {
                format!("detail::raw_handles({own}).data()")
            }
            Role::Array { .. } if matches!(param.ty, Type::Pointer { constant: true, .. }) => {
                format!("{own}.data()")
            }
            Role::Array { .. } => format!("const_cast<{}>({own}.data())", c::ty(&param.ty)),
            Role::Length => {
                let counted = Role::Array { length: param.name.clone() };
                let arrays = method.params().iter().filter(|array| array.role == counted);
                match &arrays.map(|array| format!("{}.size()", name(&array.name))).collect::<Vec<_>>()[..] {
                    [size] if param.ty == Type::SIZE => size.clone(),
                    sizes => format!("detail::common_count<{}>({{{}}})", c::ty(&param.ty), sizes.join(", ")),
                }
            }
            _ if element == Some(&Type::Void) => format!("{own}.lend({queue})"),
            _ => match &param.ty {
                Type::Named(Kind::Enum | Kind::Flags, raw) => format!("static_cast<{raw}>({own})"),
                _ => own,
            },
        }
    }

    pub fn body(&self) -> String {
        let (method, function) = (self.method, &self.method.function.item.name);
        let arguments = method.params().iter().map(|param| self.argument(param));
        if let Some(property) = method.property {
            let types = |of| format!("<{}, {}>", ty(self.api, of), c::ty(of));
            let (helper, size) = match property.answer.as_ref().expect("properties have a type") {
                Answer::One(value) => (format!("one{}", types(value)), None),
                Answer::Many(element) => (format!("many{}", types(element)), Some(format!("{function}Size"))),
                Answer::Text => ("text".into(), Some(format!("{function}Size"))),
            };
            let arguments = size.into_iter().chain([function.clone()]).chain(arguments);
            return call(
                &format!("  return detail::{helper}"),
                arguments.chain([property.item.name.clone()]).collect(),
            ) + ";\n";
        }

        let mut out = String::new();
        let afterwards =
            self.closure.and_then(|(param, callback)| self.make_closure(&mut out, param, callback));
        if let Some((_, value)) = self.output() {
            put!(out, "  {}{{}};", c::declaration(value, "out_"));
        }
        put!(out, "{});", call(&format!("  check({function}"), arguments.collect()));
        out.extend(afterwards.map(|statement| format!("  {statement};\n")));
        if function == "olSyncQueue" {
            put!(out, "  detail::Closures::rethrow(raw_);");
        }
        if let Some((address, size)) = objects::allocation(method.function) {
            let address = if address.role == Role::Output { "out_".into() } else { self.argument(address) };
            put!(out, "  return Allocation(raw_, {address}, {});", name(size));
            return out;
        }
        match self.output() {
            Some(_) if method.constructs => put!(out, "  return {}(out_);", self.result()),
            Some((_, value)) => put!(out, "  return {};", self.wrap(value, "out_")),
            None if self.listed.is_some() => put!(out, "  return found_;"),
            None => {}
        }
        out
    }

    /// Declares `closure_` and `thunk_`, and gives the statement that must follow the call.
    fn make_closure(&self, out: &mut String, param: &Param, callback: &Callback) -> Option<&'static str> {
        let (usage, afterwards) = match self.method {
            Method { visitor: Some(_), .. } => ("visit", Some("closure_->rethrow()")),
            Method { class: Some(QUEUE), .. } => ("queued", None),
            Method { constructs: true, .. } => ("lasting", Some("detail::Closures::keep(out_, closure_)")),
            _ => ("lasting", Some("detail::Closures::keep(nullptr, closure_)")),
        };
        let own = name(&param.name);
        if let Some(element) = &self.listed {
            put!(out, "  std::vector<{element}> found_;");
            put!(out, "  auto {own} = [&]({element} each) {{ return found_.push_back(each), true; }};");
        }
        put!(out, "  using Closure = detail::Closure<{}>;", self.signature(callback));
        put!(out, "  auto closure_ = std::make_shared<Closure>(detail::Use::{usage}, std::move({own}));");
        let params = join(callback.params.iter().map(|it| c::declaration(&it.ty, &name(&it.name))), ", ");
        let values = join(self.shown(callback).into_iter().map(|(_, value)| format!(", {value}")), "");
        put!(out, "  auto thunk_ = []({params}) {{\n    return Closure::call(user_data{values});\n  }};");
        if afterwards.is_none() {
            put!(out, "  detail::Closures::keep(self(), closure_);");
        }
        afterwards
    }
}

fn declare(ty: &str, name: &str) -> String {
    format!("{ty}{}{name}", if ty.ends_with(['*', '&']) { "" } else { " " })
}

/// One line if that fits, and else an item a line.
fn call(head: &str, items: Vec<String>) -> String {
    let line = format!("{head}({})", items.join(", "));
    let margin = format!("\n{}    ", if head.starts_with(' ') { "  " } else { "" });
    if line.len() <= WIDTH { line } else { format!("{head}({margin}{})", items.join(&format!(",{margin}"))) }
}

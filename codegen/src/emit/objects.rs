//! The API as the bindings see it: a function is a method of the handle that it takes first, and each property has a getter.

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::prose;
use crate::model::{Answer, Api, Callback, Enumerator, Field, Function, Kind, Param, Role, Type};

pub const QUEUE: &str = "ol_queue_handle_t";

/// `ol_queue_handle_t` is `Queue`, and `ol_alloc_type_t` is `AllocType`.
pub fn type_name(c_name: &str) -> String {
    let name = c_name.trim_start_matches("ol_").trim_end_matches("_t");
    name.trim_end_matches("_handle").to_upper_camel_case()
}

/// The name in snake case, with an underscore after it if it is one of the words in `reserved`.
pub fn identifier(name: &str, reserved: &str) -> String {
    let name = name.to_snake_case();
    if reserved.split_whitespace().any(|word| word == name) { name + "_" } else { name }
}

/// The function that ends objects of this type of handle, if the caller owns them.
pub fn destructor<'a>(api: &'a Api, handle: &str) -> Option<&'a Function> {
    let mut functions = api.all(|section| &section.functions);
    functions.find(|function| function.destroys && handle_of(&function.params[0].ty) == Some(handle))
}

pub fn handle_of(ty: &Type) -> Option<&str> {
    if let Type::Named(Kind::Handle, name) = ty { Some(name) } else { None }
}

pub fn callback_of<'a>(api: &'a Api, ty: &Type) -> Option<&'a Callback> {
    let Type::Named(Kind::Callback, name) = ty else { return None };
    api.all(|section| &section.callbacks).find(|callback| callback.item.name == *name)
}

/// The pointer that goes with a callback, for which a language with closures has no use.
pub fn is_user_data(name: &str) -> bool {
    name == "UserData"
}

/// An optional handle has none: to leave out a copy's device is too easy a mistake.
pub fn has_default(param: &Param) -> bool {
    param.optional && param.role != Role::Handle
}

pub fn is_count(field: &Field, siblings: &[Field]) -> bool {
    siblings.iter().any(|sibling| sibling.length.as_ref() == Some(&field.name))
}

pub struct Method<'a> {
    pub function: &'a Function,
    /// In snake case. It may be a keyword.
    pub name: String,
    /// The type of handle whose method it is. A function whose first handle is optional comes both with and without one.
    pub class: Option<&'a str>,
    /// For a getter, what it asks.
    pub property: Option<&'a Enumerator>,
    /// For an iteration, the callback that is shown each element.
    pub visitor: Option<&'a Callback>,
    /// Its output is a handle that the caller must destroy.
    pub constructs: bool,
}

/// Every function but those that destroy and those behind the getters.
pub fn methods(api: &Api) -> Vec<Method<'_>> {
    let mut methods = Vec::new();
    for function in api.all(|section| &section.functions).filter(|function| !function.destroys) {
        let first = function.params.first();
        let class = first.and_then(|first| handle_of(&first.ty));
        let also_free = class.is_some() && first.is_some_and(|first| first.optional);
        let mut callbacks = function.params.iter().filter_map(|param| callback_of(api, &param.ty));
        let visitor = callbacks.find(|callback| callback.item.name.ends_with("_iterate_cb_t"));
        let created = output(function).and_then(|output| handle_of(output.ty.pointee()?));
        let constructs = created.is_some_and(|handle| destructor(api, handle).is_some())
            && !function.item.name.starts_with("olGet");

        for class in [class].into_iter().chain(also_free.then_some(None)) {
            let mut add = |name: &str, property| {
                let name = without_class(name, class);
                methods.push(Method { function, name, class, property, visitor, constructs });
            };
            match &function.queries {
                None => add(&function.item.name["ol".len()..].to_snake_case(), None),
                Some(object) => properties(api, function).iter().for_each(|property| {
                    add(&format!("{object}_{}", property.short_name).to_snake_case(), Some(property));
                }),
            }
        }
    }
    methods
}

/// Those of an `olGetXInfo`, and none for any other function.
pub fn properties<'a>(api: &'a Api, function: &Function) -> &'a [Enumerator] {
    let [.., name, _, Param { role: Role::Answer, .. }] = &function.params[..] else { return &[] };
    let is_asked = |ty: &String| name.ty == Type::Named(Kind::Enum, ty.clone());
    let found = api.all(|section| &section.properties).find(|each| is_asked(&each.item.name));
    &found.expect("a query declares its properties").values
}

pub fn output(function: &Function) -> Option<&Param> {
    function.params.iter().find(|param| param.role == Role::Output)
}

/// The parameters that hold the address and the size of the memory that a function allocates.
pub fn allocation(function: &Function) -> Option<(&Param, &str)> {
    match &function.params[..] {
        [.., address, size] if function.item.name.ends_with("AllocAt") => Some((address, &size.name)),
        _ => output(function).and_then(|output| Some((output, output.extent.as_deref()?))),
    }
}

/// `sync_queue` is a queue's `sync`.
fn without_class(name: &str, class: Option<&str>) -> String {
    let Some(class) = class else { return name.into() };
    let noun = format!("_{}_", type_name(class).to_snake_case());
    let shorter = format!("_{name}_").replacen(&noun, "_", 1);
    if shorter == "_" { name.into() } else { shorter.trim_matches('_').into() }
}

impl<'a> Method<'a> {
    /// The function's parameters, less the three with which a query ends.
    pub fn params(&self) -> &'a [Param] {
        let params = &self.function.params;
        &params[..params.len() - if self.property.is_some() { 3 } else { 0 }]
    }

    /// The parameter that is the object itself, or is null in the form that has none.
    pub fn is_receiver(&self, param: &Param) -> bool {
        param.role == Role::Handle && param.name == self.function.params[0].name
    }

    /// What the caller gives, with any callback.
    pub fn inputs(&self) -> Vec<&'a Param> {
        let is_given = |param: &&Param| {
            !self.is_receiver(param)
                && !matches!(param.role, Role::Length | Role::Output)
                && !is_user_data(&param.name)
        };
        self.params().iter().filter(is_given).collect()
    }

    pub fn answer(&self) -> Option<&'a Answer> {
        self.property?.answer.as_ref()
    }

    /// An iteration that gives a list is named for its elements.
    pub fn list_name(&self) -> &str {
        self.name.trim_start_matches("iterate_")
    }

    pub fn doc(&self) -> String {
        prose::item(self.property.map_or(&self.function.item, |property| &property.item))
    }

    /// Spells the names of parameters in `text` as `spell` does.
    pub fn respell(&self, text: &str, spell: fn(&str) -> String) -> String {
        self.inputs().iter().fold(text.into(), |text, param| {
            text.replace(&format!("`{}`", param.name), &format!("`{}`", spell(&param.name)))
        })
    }
}

//! The subroutines around one function, which take Fortran's strings and arrays.

use heck::ToSnakeCase;

use super::{name, paragraphs, statement, ty, zero};
use crate::emit::objects::{self, callback_of, handle_of, is_user_data};
use crate::emit::prose;
use crate::model::{Answer, Api, Enumerator, Function, Param, Role, Scalar, Type};

/// Returns their names.
pub fn all_for(out: &mut String, api: &Api, function: &Function) -> Vec<String> {
    let own = function.item.name.to_snake_case();
    if let Some(object) = &function.queries {
        let getter = |property: &Enumerator| {
            let own = format!("olGet{object}_{}", property.short_name).to_snake_case();
            Subroutine::getter(function, property).write(out, &own, &prose::item(&property.item))
        };
        return objects::properties(api, function).iter().map(getter).collect();
    }

    let errors =
        prose::errors(function).into_iter().map(|(code, when)| format!("\n`OL_ERRC_{code}`: {when}"));
    let doc = prose::item(&function.item) + &errors.collect::<String>();
    let mut names = vec![Subroutine::plain(function).write(out, &own, &doc)];
    let visitor = function.params.iter().find_map(|param| callback_of(api, &param.ty));
    if let Some(what) = own.strip_prefix("ol_iterate_")
        && let Some([element, _]) = visitor.map(|visitor| &visitor.params[..])
        && let Some(handle) = handle_of(&element.ty)
    {
        let doc = format!("Gives all that `{own}` would visit.");
        names.push(Subroutine::list(function, handle).write(out, &format!("ol_get_{what}"), &doc));
    }
    names
}

#[derive(Default)]
struct Subroutine {
    /// The name, declaration and documentation of each dummy argument.
    dummies: Vec<(String, String, String)>,
    locals: Vec<String>,
    statements: Vec<String>,
    /// Those after the last call.
    ending: Vec<String>,
    /// What the C function gets.
    actuals: Vec<String>,
}

impl Subroutine {
    fn plain(function: &Function) -> Self {
        let mut this = Self::default();
        function.params.iter().for_each(|param| this.pass(function, param));
        this.call(&function.item.name, "");
        this
    }

    fn list(function: &Function, handle: &str) -> Self {
        let mut this = Self::default();
        for param in &function.params {
            match param.role {
                Role::Callback => this.actuals.push("c_funloc(collect)".into()),
                _ if is_user_data(&param.name) => this.actuals.push("c_loc(found_)".into()),
                _ => this.pass(function, param),
            }
        }
        this.dummy(
            "found",
            format!("type({handle}), allocatable, intent(out) :: found(:)"),
            "The handles, in order.",
        );
        this.locals.push("type(collection), target :: found_".into());
        this.statements.push("allocate(found_%ids(0))".into());
        this.call(&function.item.name, "");
        this.statements
            .extend(["allocate(found(elements_in(found_%ids)))".into(), "found%id = found_%ids".into()]);
        this
    }

    fn getter(function: &Function, property: &Enumerator) -> Self {
        let (mut this, query) = (Self::default(), &function.item.name);
        function.params[..function.params.len() - 3].iter().for_each(|param| this.pass(function, param));
        this.actuals.push(property.item.name.clone());
        let (declared, element) = match property.answer.as_ref().expect("properties have a type") {
            Answer::One(value) => {
                this.dummy("answer", format!("{}, intent(out) :: answer", native(value)), "");
                this.receive("answer", value);
                this.call(query, ", c_sizeof(answer_), c_loc(answer_)");
                return this;
            }
            Answer::Many(element) => {
                (format!("{}, allocatable, intent(out) :: answer(:)", ty(element)), Some(element))
            }
            Answer::Text => ("character(:), allocatable, intent(out) :: answer".into(), None),
        };
        this.dummy("answer", declared, "");
        this.locals.push("integer(c_size_t) :: bytes_".into());
        this.statements.push("bytes_ = 0".into());
        this.call(&format!("{query}Size"), ", bytes_");
        let (local, allocate, answer) = match element {
            Some(element) => (
                format!("{}, allocatable, target :: answer_(:)", ty(element)),
                "allocate(answer_(8 * bytes_ / storage_size(answer_)))",
                "call move_alloc(answer_, answer)",
            ),
            None => (
                "character(kind=c_char), allocatable, target :: answer_(:)".into(),
                "allocate(answer_(bytes_), source=c_null_char)",
                "call set_text(answer, answer_)",
            ),
        };
        this.locals.push(local);
        this.statements.push(allocate.into());
        this.call(query, ", bytes_, c_loc(answer_)");
        this.statements.last_mut().expect("the call").insert_str(0, "if (bytes_ > 0) ");
        this.statements.push(answer.into());
        this
    }

    fn dummy(&mut self, name: &str, declaration: String, doc: &str) {
        self.dummies.push((name.into(), declaration, doc.into()));
    }

    fn call(&mut self, function: &str, more: &str) {
        self.statements
            .push(format!("call ol_check({function}({}{more}), stat, errmsg)", self.actuals.join(", ")));
    }

    /// Adds a statement that runs if the argument is there.
    fn given(&mut self, param: &Param, statement: String) {
        let guard =
            if param.optional { format!("if (present({})) ", name(&param.name)) } else { String::new() };
        self.statements.push(guard + &statement);
    }

    /// `value`, or null if the argument is absent.
    fn or_null(&mut self, param: &Param, value: String) -> String {
        if !param.optional {
            return value;
        }
        let local = format!("{}_or_null_", name(&param.name));
        self.locals.push(format!("{} :: {local}", ty(&param.ty)));
        self.statements.push(format!("{local} = {}", zero(&param.ty)));
        self.given(param, format!("{local} = {value}"));
        local
    }

    /// Passes the copy `NAME_` of what a pointer points to. `shape` is that of the copy, and `source` fills it.
    fn copy(&mut self, param: &Param, shape: &str, source: &str) -> String {
        let (own, to) = (name(&param.name), param.ty.pointee().map(ty).unwrap_or_default());
        self.locals.push(format!("{to}, allocatable, target :: {own}_{shape}"));
        self.given(param, format!("allocate({own}_, source={source})"));
        if param.role == Role::SizedStruct {
            self.given(param, format!("{own}_%size = c_sizeof({own})"));
        }
        self.or_null(param, if param.optional { format!("c_loc({own}_)") } else { own + "_" })
    }

    fn pass(&mut self, function: &Function, param: &Param) {
        let (own, to) = (name(&param.name), param.ty.pointee().unwrap_or(&Type::Void));
        let optional = if param.optional { ", optional" } else { "" };
        let input = |declared: &str, shape: &str| format!("{declared}, intent(in){optional} :: {own}{shape}");
        let (declaration, actual) = match (&param.role, &param.ty) {
            (Role::Length, _) => return self.pass_length(function, param),
            (Role::Output, _) => {
                self.receive(&own, to);
                let actual = if param.optional { format!("c_loc({own}_)") } else { format!("{own}_") };
                (format!("{}, intent(out) :: {own}", native(to)), actual)
            }
            (Role::Array { .. }, _) if *to == Type::Void => {
                self.statements.push(format!("if (.not. is_whole({own}, stat, errmsg)) return"));
                (format!("type(*), intent(in), target :: {own}(..)"), format!("c_loc({own})"))
            }
            (Role::Array { .. }, _) => (input(&ty(to), "(:)"), self.copy(param, "(:)", &own)),
            (Role::List { .. }, _) => {
                (input(&ty(to), "(:)"), self.copy(param, "(:)", &format!("[{own}, {}]", zero(to))))
            }
            (Role::Text, _) if !param.optional => (input("character(*)", ""), format!("c_text({own})")),
            (Role::Text, _) => {
                (input("character(*)", ""), self.copy(param, "(:)", &format!("c_text({own})")))
            }
            (Role::Struct, _) if !param.optional => (input(&ty(to), ""), own.clone()),
            (Role::Struct | Role::SizedStruct, _) => (input(&ty(to), ""), self.copy(param, "", &own)),
            (Role::Callback, Type::Named(_, callback)) => (
                format!("procedure({callback}){optional} :: {own}"),
                self.or_null(param, format!("c_funloc({own})")),
            ),
            (_, Type::Scalar(Scalar::Bool)) => (input("logical", ""), format!("logical({own}, c_bool)")),
            (_, value) => (input(&ty(value), ""), self.or_null(param, own.clone())),
        };
        self.dummy(&own, declaration, &param.doc);
        self.actuals.push(actual);
    }

    /// Declares `NAME_`, which the call fills and which then goes to `NAME`. A failure leaves zero.
    fn receive(&mut self, own: &str, of: &Type) {
        self.locals.push(format!("{}, target :: {own}_", ty(of)));
        self.statements.push(format!("{own}_ = {}", zero(of)));
        let is_logical = native(of) == "logical";
        self.ending.push(if is_logical {
            format!("{own} = logical({own}_)")
        } else {
            format!("{own} = {own}_")
        });
    }

    fn pass_length(&mut self, function: &Function, length: &Param) {
        let counted = Role::Array { length: length.name.clone() };
        let sizes = function.params.iter().filter(|array| array.role == counted).map(|array| {
            let measure = if array.ty.pointee() == Some(&Type::Void) { "bytes_in" } else { "elements_in" };
            format!("{measure}({})", name(&array.name))
        });
        let sizes: Vec<_> = sizes.collect();
        for other in &sizes[1..] {
            self.statements.push(format!("if (.not. are_equal({}, {other}, stat, errmsg)) return", sizes[0]));
        }
        let kind = ty(&length.ty).replace("integer(", "");
        self.actuals.push(if length.ty == Type::SIZE {
            sizes[0].clone()
        } else {
            format!("int({}, {kind}", sizes[0])
        });
    }

    fn write(self, out: &mut String, own: &str, doc: &str) -> String {
        let names: String = self.dummies.iter().map(|(name, ..)| format!("{name}, ")).collect();
        put!(out, "\n{}", paragraphs("  ", doc));
        statement(out, "  ", &format!("recursive subroutine {own}({names}stat, errmsg)"));
        for (_, declaration, doc) in &self.dummies {
            if !doc.is_empty() {
                put!(out, "{}", paragraphs("    ", doc));
            }
            statement(out, "    ", declaration);
        }
        put!(
            out,
            "    integer, intent(out), optional :: stat\n    character(*), intent(inout), optional :: errmsg"
        );
        self.locals
            .iter()
            .chain(&self.statements)
            .chain(&self.ending)
            .for_each(|each| statement(out, "    ", each));
        put!(out, "  end subroutine");
        own.into()
    }
}

/// The same as `ty`, but with the default kind of logical.
fn native(of: &Type) -> String {
    if *of == Type::Scalar(Scalar::Bool) { "logical".into() } else { ty(of) }
}

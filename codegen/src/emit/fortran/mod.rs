//! `offload.f90`: types, constants, the C interfaces and a subroutine around each, set into `template.f90`.

mod subroutine;

use heck::ToSnakeCase;
use textwrap::{Options, WordSeparator, WordSplitter};

use super::objects;
use super::{NOTICE, join, prose};
use crate::model::{Api, Callback, Enum, Function, Item, Kind, Param, Role, Scalar, Struct, Type};

/// Free form allows 132 columns, and a continued line ends with two more than this.
const WIDTH: usize = 120;

/// What `ol_arg` takes, by the name of its specific function.
const ARGUMENTS: [(&str, &str); 10] = [
    ("int8", "integer(c_int8_t)"),
    ("int16", "integer(c_int16_t)"),
    ("int32", "integer(c_int32_t)"),
    ("int64", "integer(c_int64_t)"),
    ("float", "real(c_float)"),
    ("double", "real(c_double)"),
    ("float_complex", "complex(c_float_complex)"),
    ("double_complex", "complex(c_double_complex)"),
    ("bool", "logical(c_bool)"),
    ("pointer", "type(c_ptr)"),
];

pub fn fortran(api: &Api) -> String {
    let [mut declarations, mut interfaces, mut arguments, mut subroutines] = [const { String::new() }; 4];
    for handle in api.all(|section| &section.handles) {
        put!(declarations, "\n{}\n  type, bind(c), public :: {}", comment("  ", handle), handle.name);
        put!(declarations, "    integer(c_intptr_t) :: id = 0\n  end type");
    }
    for section in &api.sections {
        section.enums.iter().chain(&section.properties).for_each(|each| enumeration(&mut declarations, each));
        section.structs.iter().for_each(|each| structure(&mut declarations, each));
        section.callbacks.iter().for_each(|each| callback(&mut declarations, each));
    }
    let mut public = Vec::new();
    for function in api.all(|section| &section.functions) {
        interface(&mut interfaces, function);
        public.push(function.item.name.clone());
        public.extend(subroutine::all_for(&mut subroutines, api, function));
    }
    put!(declarations);
    for names in public.chunks(40) {
        statement(&mut declarations, "  ", &format!("public :: {}", names.join(", ")));
    }
    for (name, ty) in ARGUMENTS {
        put!(
            arguments,
            "\n  type(ol_arg_t) function arg_{name}(value) result(arg)\n    {ty}, intent(in) :: value"
        );
        put!(arguments, "    arg = arg_of(transfer(value, [0_c_int8_t]))\n  end function");
    }
    include_str!("template.f90")
        .replace("@NOTICE@", NOTICE)
        .replace("@ARGUMENTS@", &arguments)
        .replace("@DECLARATIONS@", &declarations)
        .replace("@INTERFACES@", &interfaces)
        .replace("@SUBROUTINES@", &subroutines)
}

/// Fortran has no keywords, but these are taken in the subroutines.
fn name(name: &str) -> String {
    objects::identifier(name, "errmsg int logical present stat")
}

fn ty(ty: &Type) -> String {
    match ty {
        Type::Scalar(Scalar::Bool) => "logical(c_bool)".into(),
        Type::Scalar(Scalar::Char) => "character(kind=c_char)".into(),
        Type::Scalar(Scalar::Float) => "real(c_float)".into(),
        Type::Scalar(Scalar::Size) => "integer(c_size_t)".into(),
        Type::Scalar(Scalar::U64) => "integer(c_int64_t)".into(),
        Type::Scalar(Scalar::Unsigned | Scalar::U32) | Type::Named(Kind::Enum | Kind::Flags, _) => {
            "integer(c_int32_t)".into()
        }
        Type::Named(Kind::Handle | Kind::Struct, name) => format!("type({name})"),
        Type::Named(Kind::Callback, _) => "type(c_funptr)".into(),
        Type::Void | Type::Pointer { .. } => "type(c_ptr)".into(),
    }
}

fn zero(of: &Type) -> String {
    match of {
        Type::Scalar(Scalar::Bool) => ".false.".into(),
        Type::Scalar(Scalar::Char) => "c_null_char".into(),
        Type::Named(Kind::Handle | Kind::Struct, name) => format!("{name}()"),
        Type::Named(Kind::Callback, _) => "c_null_funptr".into(),
        Type::Pointer { .. } => "c_null_ptr".into(),
        _ => "0".into(),
    }
}

fn comment(indent: &str, item: &Item) -> String {
    paragraphs(indent, &prose::item(item))
}

fn paragraphs(indent: &str, doc: &str) -> String {
    prose::comment(indent, doc).replace(&format!("{indent}///"), &format!("{indent}!>"))
}

/// Continues it over as many lines as it needs.
fn statement(out: &mut String, indent: &str, text: &str) {
    let continued = format!("{indent}  ");
    let options = Options::new(WIDTH).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    let options = options.word_separator(WordSeparator::AsciiSpace).initial_indent(indent);
    put!(out, "{}", textwrap::wrap(text, options.subsequent_indent(&continued)).join(" &\n"));
}

fn enumeration(out: &mut String, of: &Enum) {
    put!(
        out,
        "\n{}",
        paragraphs("  ", &format!("`{}`: {}", of.item.name, prose::item(&of.item))).replace("!>", "!")
    );
    for value in &of.values {
        put!(out, "{}", paragraphs("  ", &prose::enumerator(value)));
        put!(
            out,
            "  integer(c_int32_t), parameter, public :: {} = {}",
            value.item.name,
            value.value.cast_signed()
        );
    }
}

/// Every field starts as zero. The subroutines fill in the size with which a struct may begin.
fn structure(out: &mut String, of: &Struct) {
    put!(out, "\n{}\n  type, bind(c), public :: {}", comment("  ", &of.item), of.item.name);
    for field in &of.fields {
        put!(out, "{}", paragraphs("    ", &field.doc));
        put!(out, "    {} :: {} = {}", ty(&field.ty), field.name.to_snake_case(), zero(&field.ty));
    }
    put!(out, "  end type");
}

fn callback(out: &mut String, of: &Callback) {
    let (kind, result) = match &of.returns {
        Type::Void => ("subroutine", String::new()),
        returns => ("function", ty(returns) + " "),
    };
    put!(out, "\n  public :: {}\n  abstract interface\n{}", of.item.name, comment("    ", &of.item));
    let names = join(of.params.iter().map(|param| name(&param.name)), ", ");
    statement(out, "    ", &format!("{result}{kind} {}({names}) bind(c)", of.item.name));
    put!(out, "      import");
    for param in &of.params {
        match param.ty.pointee().filter(|_| param.length.is_none()) {
            Some(to @ Type::Named(Kind::Struct, _)) => {
                put!(out, "      {}, intent(in) :: {}", ty(to), name(&param.name))
            }
            _ => put!(out, "      {}, value :: {}", ty(&param.ty), name(&param.name)),
        }
    }
    put!(out, "    end {kind}\n  end interface");
}

fn interface(out: &mut String, function: &Function) {
    let names = join(function.params.iter().map(|param| name(&param.name)), ", ");
    put!(out);
    statement(
        out,
        "    ",
        &format!("type(c_ptr) function {0}({names}) bind(c, name=\"{0}\")", function.item.name),
    );
    put!(out, "      import");
    for param in &function.params {
        put!(out, "      {}", c_declaration(param));
    }
    put!(out, "    end function");
}

/// A typed pointer is an argument by reference, unless it may be null.
fn c_declaration(param: &Param) -> String {
    let own = name(&param.name);
    match (&param.role, param.ty.pointee().filter(|to| **to != Type::Void && !param.optional).map(ty)) {
        (Role::Output | Role::AnswerSize, Some(to)) => format!("{to}, intent(inout) :: {own}"),
        (Role::Struct | Role::SizedStruct, Some(to)) => format!("{to}, intent(in) :: {own}"),
        (Role::Text | Role::Array { .. } | Role::List { .. }, Some(to)) => {
            format!("{to}, intent(in) :: {own}(*)")
        }
        _ => format!("{}, value :: {own}", ty(&param.ty)),
    }
}

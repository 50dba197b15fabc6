//! The wording that comments and the reference page share.

use textwrap::{Options, WordSplitter};

use super::{c, join};
use crate::model::{Enum, Enumerator, Function, Item, Origin, Param, Role};

const WIDTH: usize = 100;

/// Wraps one paragraph. Its first line starts with `first` and the others with `rest`.
pub fn wrap(paragraph: &str, first: &str, rest: &str) -> String {
    let options = Options::new(WIDTH).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(paragraph, options.initial_indent(first).subsequent_indent(rest))
}

/// A `///` comment, which both C and Rust take as documentation.
pub fn comment(indent: &str, doc: &str) -> String {
    let margin = format!("{indent}/// ");
    join(doc.lines().map(|paragraph| wrap(paragraph, &margin, &margin)), &format!("\n{indent}///\n"))
}

pub fn item(item: &Item) -> String {
    if item.extension { format!("(Extension) {}", item.doc) } else { item.doc.clone() }
}

pub fn enumerator(enumerator: &Enumerator) -> String {
    match &enumerator.answer {
        Some(answer) => format!("`{}`: {}", c::answer(answer), item(&enumerator.item)),
        None => item(&enumerator.item),
    }
}

/// A literal that C and Rust read alike.
pub fn value(enumerator: &Enumerator, owner: &Enum) -> String {
    let Enumerator { value, item, .. } = enumerator;
    if item.extension || owner.bits.is_some() { format!("{value:#x}") } else { value.to_string() }
}

/// The parameter's documentation, then what its role and nullability add.
pub fn param(param: &Param) -> String {
    let note = match (&param.role, param.optional) {
        (Role::Array { length }, true) => format!(" May be null if `{length}` is 0."),
        (Role::List { end, .. }, true) => format!(" Ends with `{end}`. Optional."),
        (Role::List { end, .. }, false) => format!(" Ends with `{end}`."),
        (_, true) => " Optional.".into(),
        (_, false) => String::new(),
    };
    format!("{}{note}", param.doc)
}

/// Each error code and when it is returned, less the null checks that all functions share.
pub fn errors(function: &Function) -> Vec<(&str, String)> {
    let conditions = function.checks.iter().filter(|check| check.origin == Origin::Condition);
    let conditions = conditions.map(|check| (&*check.error, format!("`{}`", c::condition(check))));
    conditions.chain(function.errors.iter().map(|failure| (&*failure.error, failure.doc.clone()))).collect()
}

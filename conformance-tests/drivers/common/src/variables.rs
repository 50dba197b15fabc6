//! A double's environment variables, by what follows `CUDA_DOUBLE_` or `HSA_DOUBLE_` in their names.

use crate::report;

/// A value that does not parse ends the process: a test must not pass under settings it did not ask for.
fn variable<T>(name: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
    let name = format!("{}_DOUBLE_{name}", crate::name().to_uppercase());
    let value = std::env::var(&name).ok().filter(|value| !value.is_empty())?;
    Some(parse(&value).unwrap_or_else(|| report::end(&format!("{name} cannot be {value:?}"))))
}

pub fn text(name: &str) -> Option<String> {
    variable(name, |text| Some(text.to_owned()))
}

pub fn number<T: std::str::FromStr>(name: &str) -> Option<T> {
    variable(name, |text| text.parse().ok())
}

pub fn list<T>(name: &str, parse: impl Fn(&str) -> Option<T>) -> Option<Vec<T>> {
    variable(name, |text| text.split(',').map(&parse).collect())
}

/// The first choice is the default.
pub fn choice(name: &str, choices: &[&'static str]) -> &'static str {
    variable(name, |text| choices.iter().copied().find(|choice| *choice == text)).unwrap_or(choices[0])
}

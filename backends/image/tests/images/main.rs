//! Tests on images that real compilers make from `sources/`.

mod containers;
mod damage;
mod devices;
mod isolation;
mod listing;
mod samples;
mod variables;

use libtest_mimic::{Arguments, Completion, Trial};

/// A tool that this machine lacks.
#[derive(Clone, Debug)]
pub struct Missing(pub String);

/// A test fails by panicking.
pub type Outcome = Result<(), Missing>;
pub type Test = (&'static str, fn() -> Outcome);

/// Declares a module's `TESTS`.
#[macro_export]
macro_rules! tests {
    ($($name:ident),* $(,)?) => {
        pub const TESTS: &[$crate::Test] = &[$((concat!(module_path!(), "::", stringify!($name)), $name)),*];
    };
}

fn main() {
    let in_ci = std::env::var("CI").is_ok_and(|value| value == "true");
    let tests = [
        containers::TESTS,
        damage::TESTS,
        devices::TESTS,
        isolation::TESTS,
        listing::TESTS,
        variables::TESTS,
    ]
    .concat();
    let trials = tests.into_iter().map(|(name, test)| {
        Trial::ignorable_test(name, move || match test() {
            Ok(()) => Ok(Completion::Completed),
            Err(Missing(tool)) if in_ci => Err(format!("{tool} is missing").into()),
            Err(Missing(tool)) => Ok(Completion::ignored_with(format!("{tool} is missing"))),
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit()
}

//! Finds the cases and runs each in a process of its own.
//!
//! That turns a crash or a hang into the failure of one case, lets a case own the environment and the
//! library's reference count, and keeps one case's gates from stalling another's work in a shared driver.

mod child;
mod parent;

use std::env;
use std::fmt::Display;
use std::panic::Location;
use std::process::{self, ExitCode};

use crate::Fixture;

/// Tells a child what to do: the name of a case, or [`LIST_PLATFORMS`].
const TASK_VARIABLE: &str = "OFFLOAD_TEST_TASK";
const LIST_PLATFORMS: &str = "list-platforms";
/// Tells a child which platform's first device to use.
const PLATFORM_VARIABLE: &str = "OFFLOAD_TEST_PLATFORM";
const SKIPPED: i32 = 77;
pub(crate) const TIME_LIMIT_SECONDS: u32 = 30;

pub fn main() -> ExitCode {
    match env::var(TASK_VARIABLE) {
        Ok(task) => child::main(&task),
        Err(_) => parent::main(),
    }
}

/// Ends the case as one that does not apply.
pub fn skip(reason: &str) -> ! {
    println!("{reason}");
    process::exit(SKIPPED)
}

/// Registers the function under `#[apply(case)]`. One that takes a [`Fixture`] runs once per platform;
/// one that takes nothing runs once, with the library not yet initialised.
#[macro_export]
macro_rules! case {
    ($(#[$doc:meta])* fn $name:ident() $($rest:tt)*) => {
        $(#[$doc])* fn $name() $($rest)*
        $crate::case!(@register $name, Process);
    };
    ($(#[$doc:meta])* fn $name:ident $($rest:tt)*) => {
        $(#[$doc])* fn $name $($rest)*
        $crate::case!(@register $name, PerDevice);
    };
    (@register $name:ident, $kind:ident) => {
        const _: () = {
            #[linkme::distributed_slice($crate::harness::CASES)]
            static CASE: $crate::harness::Case = $crate::harness::Case {
                path: concat!(module_path!(), "::", stringify!($name)),
                body: $crate::harness::Body::$kind($name),
            };
        };
    };
}

pub struct Case {
    pub path: &'static str,
    pub body: Body,
}

pub enum Body {
    Process(fn() -> Outcome),
    PerDevice(fn(&Fixture) -> Outcome),
}

#[linkme::distributed_slice]
pub static CASES: [Case];

impl Case {
    fn name(&self) -> &'static str {
        self.path.split_once("::").map_or(self.path, |(_executable, name)| name)
    }
}

pub type Outcome<T = ()> = Result<T, Failure>;

/// An unexpected error, with the place of the `?` that met it.
#[derive(Debug)]
pub struct Failure(String);

impl<E: Display> From<E> for Failure {
    #[track_caller]
    fn from(error: E) -> Self {
        Self(format!("{}: {error}", Location::caller()))
    }
}

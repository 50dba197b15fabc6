//! Small concurrent programs, each run under many schedules by shuttle. What they call is the code that is shipped.

mod burst_lock;
mod checker;
mod handles;
mod present_table;
mod published;
mod queues;

use std::env;
use std::process::{Command, ExitCode};
use std::sync::LazyLock;

use libtest_mimic::{Arguments, Failed, Trial};
use offload::{Device, Library};
// Links the `ol*` functions.
use offload_capi as _;

/// Tells a process which model to check.
const CHOSEN: &str = "OFFLOAD_TEST_MODEL";

struct Model {
    name: &'static str,
    schedules: usize,
    body: fn(),
}

/// Lists a module's models, each with its number of schedules.
macro_rules! models {
    ($($body:ident: $schedules:literal,)*) => {
        pub const MODELS: &[$crate::Model] = &[$($crate::Model {
            name: concat!(module_path!(), "::", stringify!($body)),
            schedules: $schedules,
            body: $body,
        }),*];
    };
}
use models;

static DEVICES: LazyLock<Vec<Device>> =
    LazyLock::new(|| Library::init().and_then(Library::keep_for_ever).and_then(Library::devices).unwrap());

fn main() -> ExitCode {
    let mut models =
        [burst_lock::MODELS, published::MODELS, handles::MODELS, queues::MODELS, present_table::MODELS]
            .into_iter()
            .flatten();
    if let Ok(name) = env::var(CHOSEN) {
        let model = models.find(|model| model.name == name).expect("the parent names a model");
        checker::check(model.body, seed(), model.schedules * number("OFFLOAD_TEST_SCALE") as usize);
        return ExitCode::SUCCESS;
    }
    let trial =
        |model: &'static Model| Trial::test(model.name.trim_start_matches("models::"), || check_apart(model));
    libtest_mimic::run(&Arguments::from_args(), models.map(trial).collect()).exit_code()
}

/// A model has a process to itself, since the library's state is the process's, and a fault may be a crash.
fn check_apart(model: &Model) -> Result<(), Failed> {
    let mut command = Command::new(env::current_exe()?);
    command.env(CHOSEN, model.name).env("OFFLOAD_BACKENDS", "host").env("OFFLOAD_HOST_DEVICES", "2");
    // Freed memory is overwritten, so that a use of it shows.
    let output = command.env("MALLOC_PERTURB_", "165").output()?;
    let (status, message) = (output.status, String::from_utf8_lossy(&output.stderr));
    if status.success() {
        Ok(())
    } else {
        Err(format!("{message}{status} with OFFLOAD_TEST_SEED={}", seed()).into())
    }
}

fn seed() -> u64 {
    number("OFFLOAD_TEST_SEED")
}

fn number(variable: &str) -> u64 {
    env::var(variable).map_or(1, |text| text.parse().unwrap_or_else(|_| panic!("{variable} takes a number")))
}

//! Every environment variable that libomptarget reads. They are read once, when first needed.

use std::sync::LazyLock;

use offload_process::env::Environment;
use offload_support::Pinning;

/// What `OMP_TARGET_OFFLOAD` asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    Disabled,
    Default,
    Mandatory,
}

pub struct Settings {
    pub policy: Policy,
    pub info: u32,
    pub pinning: Pinning,
    /// How many threads libomp keeps to run `nowait` constructs. It has one more, which only leads them.
    pub helper_threads: usize,
}

const POLICIES: [(&str, Policy); 3] =
    [("mandatory", Policy::Mandatory), ("disabled", Policy::Disabled), ("default", Policy::Default)];

const PINNING: [(&str, Pinning); 9] = [
    ("off", Pinning::Off),
    ("0", Pinning::Off),
    ("false", Pinning::Off),
    ("no", Pinning::Off),
    ("on", Pinning::BestEffort),
    ("1", Pinning::BestEffort),
    ("true", Pinning::BestEffort),
    ("yes", Pinning::BestEffort),
    ("mandatory", Pinning::Mandatory),
];

/// libomp's variable, and its default.
pub const HELPER_THREADS: &str = "LIBOMP_NUM_HIDDEN_HELPER_THREADS";
pub const USUAL_HELPER_THREADS: usize = 7;

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    let env = Environment::of("libomptarget");
    Settings {
        policy: env.choice("OMP_TARGET_OFFLOAD", &POLICIES).unwrap_or(Policy::Default),
        info: env.number("LIBOMPTARGET_INFO", -1..=u32::MAX.into()).unwrap_or(0) as u32,
        pinning: env.choice("LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS", &PINNING).unwrap_or(Pinning::Off),
        helper_threads: match env.switch("LIBOMP_USE_HIDDEN_HELPER_TASK") {
            Some(false) => 0,
            _ => env
                .number(HELPER_THREADS, 0..=i64::MAX)
                .map_or(USUAL_HELPER_THREADS, |count| count.min(16) as usize),
        },
    }
});

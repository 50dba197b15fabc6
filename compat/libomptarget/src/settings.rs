//! Every environment variable that libomptarget reads. They are read once, when first needed.

use std::path::PathBuf;
use std::sync::LazyLock;

use offload_process::env::Environment;
use offload_support::Pinning;
use offload_support::launch::Tuning;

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
    /// liboffload's `OFFLOAD_REMOTE` names `mpi`.
    pub has_mpi_servers: bool,
    pub check: Option<CheckSettings>,
}

/// What `offload check` asks for.
pub struct CheckSettings {
    pub journal: String,
    /// The least that any device memory has.
    pub alignment: usize,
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

pub const USE_HELPERS: &str = "LIBOMP_USE_HIDDEN_HELPER_TASK";
/// libomp's variable, and its default.
pub const HELPER_THREADS: &str = "LIBOMP_NUM_HIDDEN_HELPER_THREADS";
pub const USUAL_HELPER_THREADS: usize = 7;

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    let env = Environment::of("libomptarget");
    Settings {
        policy: env.choice("OMP_TARGET_OFFLOAD", &POLICIES).unwrap_or(Policy::Default),
        info: env.number("LIBOMPTARGET_INFO", -1..=u32::MAX.into()).unwrap_or(0) as u32,
        pinning: env.choice("LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS", &PINNING).unwrap_or(Pinning::Off),
        helper_threads: match env.switch(USE_HELPERS) {
            Some(false) => 0,
            _ => env
                .number(HELPER_THREADS, 0..=i64::MAX)
                .map_or(USUAL_HELPER_THREADS, |count| count.min(16) as usize),
        },
        has_mpi_servers: env.includes("OFFLOAD_REMOTE", "mpi"),
        check: env.parsed("OFFLOAD_CHECK_JOURNAL", |path| Ok(path.into())).map(|journal| CheckSettings {
            journal,
            alignment: env
                .number("OFFLOAD_CHECK_ALIGNMENT", 1..=4096)
                .map_or(1, |it| it as usize)
                .next_power_of_two(),
        }),
    }
});

/// Read apart, since libomp speaks for the first two in a program that has no GPU.
pub struct GpuSettings {
    pub tuning: Tuning,
    /// The bytes of dynamic group memory that every launch has at least.
    pub group_memory: u32,
    pub stack_size: Option<usize>,
    pub heap_size: Option<usize>,
    pub debug_kind: u32,
}

pub static GPU_SETTINGS: LazyLock<GpuSettings> = LazyLock::new(|| {
    let (env, usual) = (Environment::of("libomptarget"), Tuning::default());
    let number = |name| env.number(name, 0..=i32::MAX.into()).map(|number| number as u32);
    let positive = |name| number(name).filter(|&number| number > 0);
    let bytes = |name| env.number(name, 0..=i64::MAX).map(|bytes| bytes as usize);
    GpuSettings {
        tuning: Tuning {
            max_teams: positive("OMP_NUM_TEAMS").unwrap_or(usual.max_teams),
            max_threads: positive("OMP_TEAMS_THREAD_LIMIT").unwrap_or(usual.max_threads),
            min_threads: number("LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT").unwrap_or(usual.min_threads),
            reuses_teams: env
                .switch("LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT")
                .unwrap_or(usual.reuses_teams),
        },
        group_memory: number("LIBOMPTARGET_SHARED_MEMORY_SIZE").unwrap_or(0),
        stack_size: bytes("LIBOMPTARGET_STACK_SIZE"),
        heap_size: bytes("LIBOMPTARGET_HEAP_SIZE"),
        debug_kind: number("LIBOMPTARGET_DEVICE_RTL_DEBUG").unwrap_or(0),
    }
});

pub struct RecordSettings {
    pub device: usize,
    /// The bytes of addresses that the device's memory must fit in.
    pub memory_size: usize,
    pub saves_outputs: bool,
    pub folder: PathBuf,
    pub reports: bool,
    /// Relative to the folder.
    pub report_file: Option<PathBuf>,
}

/// `None` unless the user asks for a recording.
pub static RECORD_SETTINGS: LazyLock<Option<RecordSettings>> = LazyLock::new(|| {
    (Environment::of("libomptarget").switch("LIBOMPTARGET_RECORD")?).then(RecordSettings::read)
});

impl RecordSettings {
    pub fn read() -> Self {
        let env = Environment::of("libomptarget");
        let path = |name| match std::env::var_os(name)?.into_string() {
            Ok(_) => env.parsed(name, |text| Ok(text.into())),
            Err(bytes) => Some(PathBuf::from(bytes)),
        };
        Self {
            device: env.number("LIBOMPTARGET_RECORD_DEVICE", 0..=i32::MAX.into()).unwrap_or(0) as usize,
            memory_size: env.number("LIBOMPTARGET_RECORD_MEMSIZE", 1..=i64::MAX).unwrap_or(8 << 30) as usize,
            saves_outputs: env.switch("LIBOMPTARGET_RECORD_OUTPUT").unwrap_or(true),
            folder: path("LIBOMPTARGET_RECORD_DIR").unwrap_or_else(|| ".".into()),
            reports: env.switch("LIBOMPTARGET_RECORD_REPORT").unwrap_or(false),
            report_file: path("LIBOMPTARGET_RECORD_REPORT_FILENAME"),
        }
    }
}

/// The variable is libomp's, which opens them when it starts.
pub fn names_tool_libraries() -> bool {
    Environment::of("libomptarget").is_set("OMP_TOOL_LIBRARIES")
}

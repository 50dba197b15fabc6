//! The `CUDA_DOUBLE_*` variables, read once.

use std::sync::LazyLock;
use std::time::Duration;

use common::injection::Injections;
use common::report::Policy;
use common::variables::{choice, list, number, text};

use crate::status::UNKNOWN;

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(Settings::read);

pub struct Settings {
    pub devices: usize,
    capabilities: Vec<u32>,
    pub memory: usize,
    pub version: i32,
    pub peer_access: bool,
    pub pageable_access: bool,
    pub delay: Duration,
    pub snapshot: usize,
    pub injections: Injections,
    pub fault: Option<String>,
    pub policy: Policy,
    pub teardown_in_atexit: bool,
    pub quick: bool,
    pub timed: bool,
}

impl Settings {
    fn read() -> Self {
        let quick = choice("QUICK", &["0", "1", "timed"]);
        if quick == "0" {
            common::log::open();
        }
        Self {
            devices: number("DEVICES").unwrap_or(2),
            capabilities: list("CAPABILITY", |text| text.parse().ok()).unwrap_or(vec![90]),
            memory: number("MEMORY").unwrap_or(80 << 30),
            version: number("VERSION").unwrap_or(13000),
            peer_access: choice("PEER_ACCESS", &["1", "0"]) == "1",
            pageable_access: choice("PAGEABLE_ACCESS", &["0", "1"]) == "1",
            delay: Duration::from_micros(number("DELAY").unwrap_or(1000)),
            snapshot: number("SNAPSHOT").unwrap_or(0),
            injections: Injections::read(UNKNOWN),
            fault: text("FAULT"),
            policy: Policy::read(),
            teardown_in_atexit: choice("TEARDOWN", &["destructor", "atexit"]) == "atexit",
            quick: quick != "0",
            timed: quick == "timed",
        }
    }

    pub fn capability(&self, device: usize) -> u32 {
        self.capabilities[device.min(self.capabilities.len() - 1)]
    }
}

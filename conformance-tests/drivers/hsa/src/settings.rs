//! The `HSA_DOUBLE_*` variables, read once.

use std::sync::LazyLock;
use std::time::Duration;

use common::injection::Injections;
use common::report::{self, Policy};
use common::variables::{choice, list, number, text};

use crate::isa::Isa;
use crate::status::ERROR;

/// A set of agents is a word, with a bit for the CPU.
const MOST_DEVICES: usize = 63;

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(Settings::read);

pub struct Settings {
    pub devices: usize,
    isas: Vec<Isa>,
    pub apu: bool,
    pub memory: usize,
    pub peer_access: bool,
    pub queue_size: u32,
    pub queues: u32,
    pub readers_must_last: bool,
    pub delay: Duration,
    pub snapshot: usize,
    pub injections: Injections,
    pub fault: Option<String>,
    pub queue_error: Option<String>,
    pub policy: Policy,
}

impl Settings {
    fn read() -> Self {
        common::log::open();
        let apu = choice("APU", &["0", "1"]) == "1";
        let usual_isa = if apu { "gfx942:sramecc+:xnack+" } else { "gfx90a:sramecc+:xnack-" };
        let settings = Self {
            devices: number("DEVICES").unwrap_or(2),
            isas: list("ISA", Isa::parse).unwrap_or_else(|| Isa::parse(usual_isa).into_iter().collect()),
            apu,
            memory: number("MEMORY").unwrap_or(64 << 30),
            peer_access: choice("PEER_ACCESS", &["1", "0"]) == "1",
            queue_size: number("QUEUE_SIZE").unwrap_or(128 << 10),
            queues: number("QUEUES").unwrap_or(128),
            readers_must_last: choice("READERS", &["strict", "loose"]) == "strict",
            delay: Duration::from_micros(number("DELAY").unwrap_or(1000)),
            snapshot: number("SNAPSHOT").unwrap_or(0),
            injections: Injections::read(ERROR),
            fault: text("FAULT"),
            queue_error: text("QUEUE_ERROR"),
            policy: Policy::read(),
        };
        if settings.devices > MOST_DEVICES || !settings.queue_size.is_power_of_two() {
            report::end(&format!("DEVICES must be at most {MOST_DEVICES}, and QUEUE_SIZE a power of two"));
        }
        settings
    }

    pub fn isa(&self, device: usize) -> &Isa {
        &self.isas[device.min(self.isas.len() - 1)]
    }

    pub fn least_queue_size(&self) -> u32 {
        self.queue_size.min(64)
    }
}

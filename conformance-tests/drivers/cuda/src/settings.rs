//! The `CUDA_DOUBLE_*` variables, read once.

use std::sync::LazyLock;
use std::time::Duration;

use crate::process;
use crate::status::{Code, UNKNOWN};

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(Settings::read);

pub struct Settings {
    pub devices: usize,
    capabilities: Vec<u32>,
    pub memory: usize,
    pub version: i32,
    pub peer_access: bool,
    pub pageable_access: bool,
    pub delay: Duration,
    pub log: Option<String>,
    pub snapshot: usize,
    pub injections: Vec<Injection>,
    pub fault: Option<String>,
    pub leaks_are_breaches: bool,
    pub breaches_end: bool,
    pub teardown_in_atexit: bool,
    pub quick: bool,
    pub timed: bool,
}

/// One entry of `CUDA_DOUBLE_FAIL`.
#[derive(Debug, PartialEq)]
pub struct Injection {
    pub function: Option<String>,
    pub nth: u64,
    pub and_later: bool,
    pub code: Code,
}

impl Injection {
    fn parse(text: &str) -> Option<Self> {
        let (text, code) = match text.split_once('=') {
            Some((text, code)) => (text, code.parse().ok()?),
            None => (text, UNKNOWN),
        };
        let (function, nth) =
            text.split_once(':').map_or((None, text), |(name, nth)| (Some(name.into()), nth));
        let and_later = nth.ends_with('+');
        Some(Self { function, nth: nth.trim_end_matches('+').parse().ok()?, and_later, code })
    }
}

impl Settings {
    fn read() -> Self {
        let quick = choice("QUICK", &["0", "1", "timed"]);
        Self {
            devices: number("DEVICES").unwrap_or(2),
            capabilities: list("CAPABILITY", |text| text.parse().ok()).unwrap_or(vec![90]),
            memory: number("MEMORY").unwrap_or(80 << 30),
            version: number("VERSION").unwrap_or(13000),
            peer_access: choice("PEER_ACCESS", &["1", "0"]) == "1",
            pageable_access: choice("PAGEABLE_ACCESS", &["0", "1"]) == "1",
            delay: Duration::from_micros(number("DELAY").unwrap_or(1000)),
            log: text("LOG").filter(|_| quick == "0"),
            snapshot: number("SNAPSHOT").unwrap_or(0),
            injections: list("FAIL", Injection::parse).unwrap_or_default(),
            fault: text("FAULT"),
            leaks_are_breaches: choice("LEAKS", &["log", "breach"]) == "breach",
            breaches_end: choice("BREACHES", &["end", "print"]) == "end",
            teardown_in_atexit: choice("TEARDOWN", &["destructor", "atexit"]) == "atexit",
            quick: quick != "0",
            timed: quick == "timed",
        }
    }

    pub fn capability(&self, device: usize) -> u32 {
        self.capabilities[device.min(self.capabilities.len() - 1)]
    }
}

/// A value that does not parse ends the process: a test must not pass under settings it did not ask for.
fn variable<T>(name: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
    let name = format!("CUDA_DOUBLE_{name}");
    let value = std::env::var(&name).ok().filter(|value| !value.is_empty())?;
    Some(parse(&value).unwrap_or_else(|| process::end(&format!("{name} cannot be {value:?}"))))
}

fn text(name: &str) -> Option<String> {
    variable(name, |text| Some(text.to_owned()))
}

fn number<T: std::str::FromStr>(name: &str) -> Option<T> {
    variable(name, |text| text.parse().ok())
}

fn list<T>(name: &str, parse: impl Fn(&str) -> Option<T>) -> Option<Vec<T>> {
    variable(name, |text| text.split(',').map(&parse).collect())
}

/// The first choice is the default.
fn choice(name: &str, choices: &[&'static str]) -> &'static str {
    variable(name, |text| choices.iter().copied().find(|choice| *choice == text)).unwrap_or(choices[0])
}

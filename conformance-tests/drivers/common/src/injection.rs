//! The calls that `FAIL` makes fail.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::status::Code;
use crate::variables;

pub struct Injections(Vec<Injection>);

struct Injection {
    function: Option<String>,
    nth: u64,
    and_later: bool,
    code: Code,
    counted: AtomicU64,
}

impl Injection {
    fn parse(text: &str, default_code: Code) -> Option<Self> {
        let (text, code) = match text.split_once('=') {
            Some((text, code)) => (text, code.parse().ok()?),
            None => (text, default_code),
        };
        let (function, nth) =
            text.split_once(':').map_or((None, text), |(name, nth)| (Some(name.into()), nth));
        let and_later = nth.ends_with('+');
        Some(Self {
            function,
            nth: nth.trim_end_matches('+').parse().ok()?,
            and_later,
            code,
            counted: 0.into(),
        })
    }
}

impl Injections {
    pub fn read(default_code: Code) -> Self {
        Self(variables::list("FAIL", |text| Injection::parse(text, default_code)).unwrap_or_default())
    }

    /// Counts a call of `name`, and gives the code that it is to fail with.
    pub fn count(&self, name: &str) -> Option<Code> {
        let mut code = None;
        for injection in &self.0 {
            if injection.function.as_ref().is_none_or(|function| function == name) {
                let nth = injection.counted.fetch_add(1, Relaxed) + 1;
                if nth == injection.nth || (injection.and_later && nth > injection.nth) {
                    code = Some(injection.code);
                }
            }
        }
        code
    }
}

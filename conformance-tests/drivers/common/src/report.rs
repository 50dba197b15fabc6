//! Breaches and leaks, and the end that they bring.

use std::io::Write;

use serde_json::json;

use crate::{log, variables};

pub const BREACH_STATUS: i32 = 86;

#[derive(Clone)]
pub struct Leak {
    pub kind: &'static str,
    pub what: String,
}

/// `BREACHES` and `LEAKS`.
pub struct Policy {
    breaches_end: bool,
    leaks_are_breaches: bool,
}

impl Policy {
    pub fn read() -> Self {
        Self {
            breaches_end: variables::choice("BREACHES", &["end", "print"]) == "end",
            leaks_are_breaches: variables::choice("LEAKS", &["log", "breach"]) == "breach",
        }
    }

    pub fn breach(&self, function: &str, rule: &str) {
        log::write(|| json!({"event": "breach", "name": function, "message": rule}));
        let message = format!("{function}: {rule}");
        if self.breaches_end { end(&message) } else { print(&message) }
    }

    pub fn exit(&self, calls: u64, leaks: impl FnOnce() -> Vec<Leak>) {
        let leaks = if log::is_on() || self.leaks_are_breaches { leaks() } else { Vec::new() };
        log::write(|| {
            let leaks: Vec<_> =
                leaks.iter().map(|leak| json!({"kind": leak.kind, "what": leak.what})).collect();
            json!({"event": "exit", "calls": calls, "leaks": leaks})
        });
        if self.leaks_are_breaches && !leaks.is_empty() {
            let leaks: Vec<_> = leaks.iter().map(|leak| format!("{} ({})", leak.kind, leak.what)).collect();
            self.breach("exit", &format!("never released: {}", leaks.join(", ")));
        }
    }
}

pub fn end(message: &str) -> ! {
    print(message);
    // SAFETY: `_exit` has no preconditions. Unlike `exit`, it runs no handler that would call back in.
    unsafe { libc::_exit(BREACH_STATUS) }
}

fn print(message: &str) {
    _ = std::io::stderr().write_all(format!("{} double: {message}\n", crate::name()).as_bytes());
}

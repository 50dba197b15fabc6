//! All that the comparison needs to know of one vendor's double.

use std::path::Path;

use anyhow::{Result, bail};
use offload_openmp_tests::{Compiler, Target};
use serde::Deserialize;

use crate::facts::Facts;
use crate::intended::Intended;
use crate::launch::Launch;

/// What one process asked of the driver.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub calls: Vec<String>,
    pub launches: Vec<Launch>,
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Event {
    Call { name: String },
    Launch(Box<Launch>),
    Breach { name: String, message: String },
    Barrier {},
    Copy {},
    Exit {},
}

impl Record {
    /// The doubles' logs have one format.
    pub fn read(log: &str) -> Result<Self> {
        let mut record = Self::default();
        for line in log.lines() {
            match serde_json::from_str(line)? {
                Event::Call { name } => record.calls.push(name),
                Event::Launch(launch) => record.launches.push(*launch),
                Event::Breach { name, message } => bail!("{name} broke the driver's rules: {message}"),
                Event::Barrier {} | Event::Copy {} | Event::Exit {} => {}
            }
        }
        Ok(record)
    }
}

/// What is compared on one kind of device.
pub struct Scope {
    /// How the names of its programs begin.
    pub programs: &'static [&'static str],
    /// Each compiler, with the least number of equal launches and the modes that its programs must show.
    pub compilers: &'static [(Compiler, usize, &'static [&'static str])],
    pub intended: &'static [Intended],
    /// Whether to show here that damage to a log is noticed.
    pub tests_sensitivity: bool,
}

pub const EVERY_MODE: &[&str] = &["generic", "SPMD", "generic-SPMD", "bare", "constructors or destructors"];

pub trait Driver: Send + Sync {
    fn target(&self) -> Target;

    fn scope(&self) -> &Scope;

    /// The variable that names the double's folder.
    fn folder_variable(&self) -> &'static str;

    /// Makes the double log to `log`, with this many bytes of each piece of memory that a kernel can reach.
    fn settings(&self, log: &Path, snapshot_bytes: usize) -> Vec<(String, String)>;

    /// Settings for LLVM's runs alone, where it breaks a rule that ours must keep.
    fn allowances(&self) -> &[(&str, &str)] {
        &[]
    }

    /// Restates the facts that only this vendor's images have.
    fn restate(&self, launch: &Launch, facts: &mut Facts);

    /// The driver calls of a region whose data is present, if they are known beforehand.
    fn launch_and_wait(&self) -> Option<[&'static str; 2]> {
        None
    }
}

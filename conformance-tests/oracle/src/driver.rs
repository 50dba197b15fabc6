//! All that the comparison needs to know of one vendor's double.

use std::path::Path;

use anyhow::Result;
use offload_openmp_tests::Target;

use crate::facts::Facts;
use crate::launch::Launch;

/// What one process asked of the driver.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub calls: Vec<String>,
    pub launches: Vec<Launch>,
}

pub trait Driver: Send + Sync {
    fn target(&self) -> Target;

    /// The variable that names the double's folder.
    fn folder_variable(&self) -> &'static str;

    /// Makes the double log to `log`, with this many bytes of each piece of memory that a kernel can reach.
    fn settings(&self, log: &Path, snapshot_bytes: usize) -> Vec<(String, String)>;

    fn read(&self, log: &str) -> Result<Record>;

    /// Restates the facts that only this vendor's images have.
    fn restate(&self, launch: &Launch, facts: &mut Facts);

    /// The driver calls of a region whose data is present: a launch and a wait.
    fn launch_and_wait(&self) -> [&'static str; 2];
}

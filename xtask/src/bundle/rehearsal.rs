//! Does with a bundle what its user will, with a driver double in the driver's place.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::NAME;
use crate::double::NO_KERNEL_RUNS;
use crate::gpu::{Architecture, Vendor};
use crate::inputs::Inputs;
use crate::process::CommandExt;

/// A bundle that was packed, and unpacked somewhere else.
pub struct Rehearsal {
    folder: TempDir,
    logs: PathBuf,
}

impl Rehearsal {
    pub fn new(inputs: &Inputs) -> Result<Self> {
        let archive = super::pack(inputs, None)?;
        let folder = tempfile::tempdir()?;
        Command::new("tar").args(["--extract", "--file"]).arg(archive).current_dir(&folder).run()?;
        Ok(Self { folder, logs: inputs.workspace.output_dir("gpu-bundle/logs")? })
    }

    /// `double` is the double's folder, and `harness_args` go to the suites.
    pub fn run(&self, architecture: &Architecture, double: &Path, harness_args: &[OsString]) -> Result<()> {
        self.command(architecture, double, &self.logs).arg("--short").arg("--").args(harness_args).run()?;
        if architecture.vendor == Vendor::Amd {
            self.run_on_apu(architecture, double)?;
        }
        Ok(())
    }

    /// The cases of zero copy are skipped on the double's usual devices.
    fn run_on_apu(&self, architecture: &Architecture, double: &Path) -> Result<()> {
        let logs = self.logs.join("apu");
        let mut run = self.command(architecture, double, &logs);
        run.env("HSA_DOUBLE_APU", "1").env("HSA_DOUBLE_ISA", format!("{architecture}:sramecc+:xnack+"));
        run.args(["openmp", "--", "gpu/zero_copy"]).run()?;
        let summary = fs::read_to_string(logs.join("summary.log"))?;
        ensure!(!summary.contains(" 0 passed"), "no case of zero copy ran on an APU");
        Ok(())
    }

    fn command(&self, architecture: &Architecture, double: &Path, logs: &Path) -> Command {
        let mut run = Command::new(self.folder.path().join(NAME).join("run"));
        run.current_dir(&self.folder).env_clear().env("PATH", "/usr/bin:/bin");
        // It turns a test that was skipped for want of a compiler into a failure.
        run.envs(env::var_os("CI").map(|value| ("CI", value)));
        run.env("LD_LIBRARY_PATH", double).envs([NO_KERNEL_RUNS]);
        // The double is not optimised, and one case has it make 140,000 copies.
        run.env("OFFLOAD_TEST_TIME_LIMIT", "60");
        // The machine may have a real GPU from the other vendor.
        run.arg("--arch").arg(architecture.to_string()).arg("--logs").arg(logs);
        run
    }
}

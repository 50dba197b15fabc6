//! Does with a bundle what its user will, with the driver double in the driver's place.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::NAME;
use crate::double::NO_KERNEL_RUNS;
use crate::inputs::Inputs;
use crate::process::CommandExt;

/// `double` is the double's folder, and `harness_args` go to the suites.
pub fn rehearse(inputs: &Inputs, double: &Path, harness_args: &[OsString]) -> Result<()> {
    let archive = super::pack(inputs, None)?;
    let folder = tempfile::tempdir()?;
    Command::new("tar").args(["--extract", "--file"]).arg(archive).current_dir(&folder).run()?;

    let mut run = Command::new(folder.path().join(NAME).join("run"));
    run.current_dir(&folder).env_clear().env("PATH", "/usr/bin:/bin");
    // It turns a test that was skipped for want of a compiler into a failure.
    run.envs(env::var_os("CI").map(|value| ("CI", value)));
    run.env("LD_LIBRARY_PATH", double).envs([NO_KERNEL_RUNS]);
    run.arg("--short").arg("--logs").arg(inputs.workspace.output_dir("gpu-bundle/logs")?);
    run.arg("--").args(harness_args).run()
}

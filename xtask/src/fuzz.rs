//! Runs the targets of `fuzz/` under cargo-fuzz, on whichever toolchain builds the rest.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;

use crate::gpu::Vendor;
use crate::packages;
use crate::process::CommandExt;
use crate::steps::Steps;
use crate::toolchains::{self, Toolchains};
use crate::workspace::Workspace;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Target {
    /// One image: ELF for any vendor, PTX, a fat binary or bitcode
    Image,
    /// Offload containers and fat binaries, bare or in a program
    Container,
    /// The table of kernels and variables that a library registers
    Entries,
    /// The remote protocol, into a client and into a server
    Wire,
    /// The description of a recorded launch
    Recording,
}

impl Target {
    /// The others are safe Rust, which a sanitizer would only slow down.
    fn sanitizer(self) -> &'static str {
        if matches!(self, Self::Entries | Self::Wire) { "address" } else { "none" }
    }

    fn fuzzer_options(self) -> &'static [&'static str] {
        match self {
            Self::Image | Self::Container => &["-max_len=32768"],
            // A client prints what its server tells it to.
            Self::Wire => &["-max_len=4096", "-close_fd_mask=3"],
            Self::Entries | Self::Recording => &["-max_len=4096"],
        }
    }
}

pub fn run(workspace: &Workspace, only: Option<Target>, seconds: u32) -> Result<()> {
    let targets = if only.is_some() { only.as_slice() } else { Target::value_variants() };
    let toolchains = Toolchains::locate(workspace)?;
    // libFuzzer is C++.
    packages::require(&[packages::GXX])?;
    if targets.contains(&Target::Image) || targets.contains(&Target::Container) {
        toolchains.install_for_gpus(&Vendor::ALL)?;
    }
    let cargo_fuzz = toolchains.install_cargo_fuzz(workspace)?;
    share_lock_file(workspace)?;

    let mut steps = Steps::default();
    for &target in targets {
        let name = target.to_possible_value().expect("each has a name").get_name().to_owned();
        let mut command = Command::new(&cargo_fuzz);
        // Sanitizers are not stable yet.
        command.env("RUSTC_BOOTSTRAP", "1").env(toolchains::VARIABLE, toolchains.root());
        steps.run(&name, || fuzz(workspace, command.current_dir(workspace.root()), target, &name, seconds));
    }
    steps.finish()
}

/// The targets take in some of the product's files by path, so a change there can break them.
pub fn lint(workspace: &Workspace) -> Result<()> {
    share_lock_file(workspace)?;
    workspace.cargo("clippy").args(["--manifest-path", "fuzz/Cargo.toml", "--", "--deny", "warnings"]).run()
}

/// So that the parsers' dependencies are the versions that are released.
fn share_lock_file(workspace: &Workspace) -> Result<()> {
    fs::copy(workspace.root().join("Cargo.lock"), workspace.root().join("fuzz/Cargo.lock"))?;
    Ok(())
}

fn fuzz(
    workspace: &Workspace,
    command: &mut Command,
    target: Target,
    name: &str,
    seconds: u32,
) -> Result<()> {
    let folder =
        |path: &[&str]| workspace.output_dir(&Path::new("fuzz").join(path.join("/")).to_string_lossy());
    let (corpus, sanitizer) = (folder(&["corpus", name])?, target.sanitizer());
    command
        .args(["run", "--codegen-units=4", "--sanitizer", sanitizer, "--target-dir"])
        .arg(folder(&[sanitizer])?);
    command
        .env("OFFLOAD_FUZZ_CORPUS", &corpus)
        .arg(name)
        .arg(&corpus)
        .arg("--")
        .args(target.fuzzer_options());
    command.args(["-timeout=20", "-print_final_stats=1", &format!("-max_total_time={seconds}")]).run()
}

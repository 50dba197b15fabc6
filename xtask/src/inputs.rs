//! What the suites and the benchmarks are built from, and run against.

use std::path::Path;
use std::process::Command;

use crate::gpu::Architecture;
use crate::toolchains::{self, Toolchains};
use crate::workspace::Workspace;

pub struct Inputs<'a> {
    pub workspace: &'a Workspace,
    pub toolchains: &'a Toolchains,
    pub architecture: &'a Architecture,
    /// The installed tree.
    pub prefix: &'a Path,
}

impl Inputs<'_> {
    /// Tells a suite, or its build script, where these are.
    pub fn configure(&self, command: &mut Command) {
        command.env("OFFLOAD_PREFIX", self.prefix).env(toolchains::VARIABLE, self.toolchains.root());
        command.envs([self.architecture.variable()]);
    }
}

//! What the suites and the benchmarks are built from, and run against.

use std::path::Path;
use std::process::Command;

use crate::gpu::{Architecture, Vendor};
use crate::toolchains::{self, Toolchains};
use crate::workspace::Workspace;

pub struct Inputs<'a> {
    pub workspace: &'a Workspace,
    pub toolchains: &'a Toolchains,
    pub architectures: &'a [Architecture],
    /// The installed tree.
    pub prefix: &'a Path,
}

impl Inputs<'_> {
    /// A suite is built for one architecture of each vendor: `wanted`, or else the first that there is.
    pub fn one_for_each_vendor(&self, wanted: Option<&Architecture>) -> [Architecture; 2] {
        Vendor::ALL.map(|vendor| {
            let first = wanted.into_iter().chain(self.architectures).find(|it| it.vendor == vendor);
            first.cloned().unwrap_or_else(|| vendor.usual_architecture())
        })
    }

    /// Tells a suite, or its build script, where these are.
    pub fn configure(&self, command: &mut Command, wanted: Option<&Architecture>) {
        command.env("OFFLOAD_PREFIX", self.prefix).env(toolchains::VARIABLE, self.toolchains.root());
        command.envs(self.one_for_each_vendor(wanted).map(|it| (it.vendor.variable(), it.to_string())));
    }
}

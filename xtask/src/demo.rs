//! Runs an OpenMP example on the CPU device, showing the commands that a user would type.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::process::CommandExt;
use crate::workspace::Workspace;
use crate::{clang, install, packages};

pub fn run(workspace: &Workspace) -> Result<()> {
    packages::require(packages::OPENMP)?;
    let offload = install::into_target_dir(workspace)?.join("bin/offload");
    let program = workspace.output_dir("examples")?.join("heat");

    let root = workspace.root();
    let [offload, program] = [&offload, &program].map(|path| path.strip_prefix(root).unwrap_or(path));
    let show = |command: &mut Command| {
        let words: Vec<_> = [command.get_program()].into_iter().chain(command.get_args()).collect();
        println!("\n$ {}", words.join(OsStr::new(" ")).display());
        command.current_dir(root).run()
    };
    show(Command::new(offload).arg("devices"))?;
    show(clang::openmp_build(Path::new("examples/heat.c"), program)?.arg("-lm"))?;
    show(Command::new(offload).args(["run", "--"]).arg(program))
}

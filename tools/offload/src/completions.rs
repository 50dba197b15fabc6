//! `offload completions`: a script for a shell, from the command line's own description.

use clap::Command;
use clap_complete::Shell;

pub fn script(shell: Shell, command: &Command) -> String {
    // The generator would offer hidden commands too.
    let public = command.get_subcommands().filter(|it| !it.is_hide_set()).cloned();
    let (mut command, mut script) = (Command::new("offload").version("").subcommands(public), Vec::new());
    clap_complete::generate(shell, &mut command, "offload", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

use std::fs;

use crate::support::{Expect, isolated, offload, prefix};

const COMMANDS: [&str; 8] =
    ["devices", "inspect", "run", "profile", "check", "replay", "serve", "completions"];

#[test]
fn help_lists_every_command_and_each_has_its_own() {
    let help = offload().arg("--help").succeeds();
    assert!(help.contains("Examples:") && help.contains("OFFLOAD_REMOTE"), "{help}");
    assert!(offload().fails_with(2).contains("Examples:"));
    for command in COMMANDS {
        assert!(help.contains(&format!("\n  {command} ")), "{help}");
        assert!(
            offload().args([command, "--help"]).succeeds().contains(&format!("Usage: offload {command}"))
        );
    }
}

#[test]
fn bash_completes_commands_and_options() {
    let complete = |words: &str| {
        let script = r#"source "$0"; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _offload offload "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}""#;
        isolated("bash")
            .args(["-c", script])
            .arg(prefix().join("share/bash-completion/completions/offload"))
            .arg(words)
            .succeeds()
    };
    assert_eq!(complete("offload pro"), "profile\n");
    assert_eq!(complete("offload h"), "help\n");
    assert_eq!(complete("offload run --g"), "--gomp-plugin\n");
}

#[test]
fn the_tree_has_the_scripts_that_the_command_prints() {
    for (shell, file) in
        [("zsh", "zsh/site-functions/_offload"), ("fish", "fish/vendor_completions.d/offload.fish")]
    {
        let script = offload().args(["completions", shell]).succeeds();
        assert!(script.contains("gomp-plugin"), "{script}");
        assert_eq!(fs::read_to_string(prefix().join("share").join(file)).unwrap(), script);
    }
    assert!(offload().args(["completions", "tcsh"]).fails_with(2).contains("bash"));
}

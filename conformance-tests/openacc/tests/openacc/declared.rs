//! Declared variables in another file than the region, on liboffload-acc and on the plugin.

use std::path::{Path, PathBuf};

use common::harness::{Run, prefix};

use crate::gomp::on_plugin;
use crate::harness::{build, run};

const OPENACC: [&str; 2] = ["-fopenacc", "-foffload=disable"];
const SEPARATE: &str = "device 0: 3 30\ndevice 1: 4 40\nhost: 100 1000\n";

fn library(name: &str, needs: &[&str]) -> String {
    build(name, "shared", &[&OPENACC[..], &["-shared", "-fPIC"], needs].concat()).display().to_string()
}

/// The loader relocates libstdc++ first, which leaves this one unrelocated for a while.
fn owner() -> String {
    library("declared/owner.c", &["-Wl,--no-as-needed", "-lstdc++"])
}

fn user(flags: &[&str]) -> PathBuf {
    let owner = owner();
    let relay = library("declared/relay.c", &[&owner]);
    build("declared/user.c", &flags.concat(), &[&OPENACC[..], &[&relay, &owner], flags].concat())
}

fn on_both(program: &Path) -> [Run; 2] {
    [run(program).env("LD_PRELOAD", prefix().join("lib/liboffload-acc.so").display()), on_plugin(program)]
}

#[test]
fn a_routine_in_a_library_uses_the_devices_copy() {
    for run in on_both(&user(&[])) {
        let outcome = run.succeed();
        assert_eq!([outcome.stdout, outcome.stderr], [SEPARATE, ""]);
    }
}

#[test]
fn a_variable_that_two_files_name_has_one_copy_with_its_first_value() {
    for run in on_both(&user(&["-DNAMES", "-Wl,-z,now"])) {
        assert_eq!(run.succeed().stdout, format!("{SEPARATE}shared: 30 10 -1\n"));
    }
}

#[test]
fn regions_that_may_use_the_hosts_copy_get_one_warning() {
    // Without its tables, a program is like one from a GCC that has no offload targets.
    for (flag, why) in [("-no-pie", "without -fPIE -pie"), ("-Wl,--gc-sections", "no table of declared")] {
        for run in on_both(&user(&[flag])) {
            let outcome = run.succeed();
            outcome.says(&["device 1: 100 1000", "warning: ", why, "the host's copy"]);
            assert_eq!(outcome.stderr.lines().count(), 1, "{outcome}");
        }
    }
}

#[test]
fn a_library_is_not_read_while_another_thread_opens_it() {
    let [on_library, _] = on_both(&build("declared/opener.c", "plain", &OPENACC));
    let run = on_library.arg(owner());
    for _ in 0..10 {
        assert_eq!(run.succeed().stdout, "14 ".repeat(6));
    }
}

//! `offload check` as a command. The `bugs` suite has what it finds.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use crate::support::openmp::{CLEAN, check, compile, outcome};
use crate::support::{Expect, Scratch, fixture, offload};

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| build("checked", &["-g"]));
static WITHOUT_NAMES: LazyLock<PathBuf> = LazyLock::new(|| build("checked-without-names", &["-O2"]));

fn build(name: &str, flags: &[&str]) -> PathBuf {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    compile(&fixture("programs/checked.c"), flags, &program);
    program
}

fn run(case: &str) -> (Option<i32>, String) {
    outcome(check(&*PROGRAM).arg(case))
}

#[track_caller]
fn assert_says((status, said): (Option<i32>, String), code: i32, words: &[&str]) {
    assert!(status == Some(code) && words.iter().all(|words| said.contains(words)), "{status:?}: {said}");
}

#[test]
fn a_sound_program_keeps_its_streams_its_status_and_its_number_of_devices() {
    let scratch = Scratch::new();
    fs::write(scratch.path("input"), "a").unwrap();
    for (asked, devices) in [("", 4), ("2", 2)] {
        let mut command = check(&*PROGRAM);
        command
            .arg("echo")
            .env("OFFLOAD_HOST_DEVICES", asked)
            .stdin(File::open(scratch.path("input")).unwrap());
        let output = command.output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), format!("b of {devices}\n"));
        assert_eq!(String::from_utf8_lossy(&output.stderr), format!("own words\n{CLEAN}"));
        assert_eq!(output.status.code(), Some(7));
    }
}

#[test]
fn a_signal_reaches_the_program_and_its_death_reaches_our_parent() {
    let mut command = check("sh");
    command.args(["-c", "echo ready; exec sleep 60"]).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).succeeds();
    assert_eq!(child.wait().unwrap().signal(), Some(15));
}

#[test]
fn a_program_that_never_offloads_does_not_pass_in_silence() {
    for program in [&**PROGRAM, Path::new("true")] {
        assert_says(outcome(&mut check(program)), 0, &["nothing was checked", "0 errors, 1 warning\n"]);
    }
}

#[test]
fn a_bad_command_line_has_the_statuses_of_run() {
    assert!(check("/no/such/program").fails_with(127).contains("cannot run"));
    assert!(offload().args(["check", "--align", "24", "--", "true"]).fails_with(2).contains("power of two"));
}

#[test]
fn an_error_counts_though_a_script_hides_it() {
    let script = r#""$0" overrun 2>/dev/null; "$0" overrun 2>/dev/null; true"#;
    let said = check("sh").args(["-c", script]).arg(&*PROGRAM).fails_with(1);
    assert_eq!(said, "offload check: 2 errors, 0 warnings\n");
}

#[test]
fn a_childs_error_counts_unless_its_parent_captures_it() {
    assert_says(run("in_a_child"), 1, &["past the end of `cells`", "1 error, 0 warnings\n"]);
    assert_says(
        run("in_a_captured_child"),
        0,
        &["0 errors, 0 warnings, and 1 error that the program has captured"],
    );
    assert_eq!(run("with_idle_child"), (Some(0), CLEAN.into()));
}

#[test]
fn the_runtimes_own_fatal_errors_count() {
    assert_says(run("not_present"), 1, &["`absent`: it is not present", "1 error, 0 warnings\n"]);
}

#[test]
fn a_kernel_that_ends_its_process_is_named() {
    assert_says(run("kernel_exits"), 1, &["checked.c:", "has ended its device's process", "_kernel_exits_l"]);
}

#[test]
fn an_uninitialised_pointer_faults() {
    assert_says(
        run("uninitialised_pointer"),
        1,
        &["a kernel crashes: segmentation fault", "uninitialised pointer"],
    );
}

#[test]
fn a_program_that_needs_the_hosts_memory_runs_unchecked_and_is_told_so() {
    let scratch = Scratch::new();
    let text = "#pragma omp requires unified_shared_memory\n\
                int main(void) {\n  int status = 0, *place = &status;\n#pragma omp target\n  *place = 5;\n  return status;\n}\n";
    fs::write(scratch.path("shared.c"), text).unwrap();
    compile(&scratch.path("shared.c"), &[], &scratch.path("shared"));
    let words = ["unified_shared_memory cannot be checked", "nothing was checked", "0 errors"];
    assert_says(outcome(&mut check(scratch.path("shared"))), 5, &words);
}

#[test]
fn guards_outlast_the_systems_limit_on_mappings() {
    assert_says(run("crowd"), 1, &["past the end of `rows[i][0:2]`", "1 error"]);
}

#[test]
fn what_only_looks_like_a_bug_is_left_alone() {
    for case in ["unreadable", "strings_and_padding", "array_variables", "allocated_ends", "short_vectors"] {
        for program in [&PROGRAM, &WITHOUT_NAMES] {
            assert_eq!(outcome(check(&**program).arg(case)), (Some(0), CLEAN.into()), "{case}");
        }
    }
}

#[test]
fn without_debug_information_the_kernel_is_still_named() {
    let words = ["past the end of an unnamed item of 16 bytes", "_overrun_l", "Compile with -g"];
    assert_says(outcome(check(&*WITHOUT_NAMES).arg("overrun")), 1, &words);
}

#[test]
fn an_array_variable_that_cannot_end_at_its_guard_is_still_bounded() {
    assert_says(run("odd_overrun"), 1, &["writes past the end of `cells`", "at its byte 20"]);
}

#[test]
fn memory_is_aligned_more_strictly_on_request() {
    assert_eq!(run("alignment"), (Some(1), CLEAN.into()));
    let aligned = |case| outcome(offload().args(["check", "--align", "64", "--"]).arg(&*PROGRAM).arg(case));
    assert_eq!(aligned("alignment"), (Some(0), CLEAN.into()));
    assert_says(aligned("overrun"), 1, &["past the end of `cells`"]);
}

#[test]
fn names_stay_text() {
    assert_says(run("hostile"), 0, &["warning: evil?[2J?$(name)?.c:3: what a kernel wrote to `größe`"]);
}

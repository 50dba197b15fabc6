//! However a program starts and ends, it does so as it would alone, and the profile is complete.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use super::trace::{Trace, traced};
use super::{Report, openmp, place, plainly, profile};
use crate::support::{Expect, Scratch};

fn kernels(report: &Report) -> usize {
    report.row(&place("endings.c", "region"), "kernel", "regions_l")[0].parse().unwrap()
}

#[test]
fn nothing_is_lost_however_the_program_ends() {
    let scratch = Scratch::new();
    let file = scratch.path("trace.json");
    for (ending, status, count) in [
        ("_exit", 7 << 8, 500),
        ("kill", libc::SIGKILL, 500),
        ("destructor", 0, 501),
        ("exec", 0, 502),
        ("fork", 0, 503),
    ] {
        let mut command = traced(&file, openmp("endings.c"));
        let output = command.args([ending, "500"]).env("TMPDIR", scratch.path("")).output().unwrap();
        assert_eq!(output.status.into_raw(), status, "{ending}");
        assert_eq!(kernels(&Report(String::from_utf8(output.stderr).unwrap())), count, "{ending}");
        assert_eq!(Trace::read(&file).count("kernel"), count, "{ending}");
        assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 1, "{ending} left a temporary file");
    }
}

#[test]
fn the_variables_trace_is_whole_however_the_program_ends() {
    let scratch = Scratch::new();
    for (ending, counts) in
        [("kill", 1..=1000), ("destructor", 1001..=1001), ("fork", 1003..=1003), ("wander", 2000..=2000)]
    {
        let mut command = plainly(openmp("endings.c"));
        command.current_dir(scratch.path("")).env("LIBOMPTARGET_PROFILE", "trace.json");
        command.args([ending, "1000"]).status().unwrap();
        assert!(counts.contains(&Trace::read(&scratch.path("trace.json")).count("kernel")), "{ending}");
    }
    assert_eq!(fs::read_to_string(scratch.path("own")).unwrap(), "mine");
}

#[test]
fn a_scripts_programs_are_added_up() {
    let scratch = Scratch::new();
    let (file, script) = (scratch.path("trace.json"), "\"$0\" return 700 & \"$0\" return 800; wait; exit 3");
    let report = Report(traced(&file, "sh").args(["-c", script]).arg(openmp("endings.c")).fails_with(3));
    assert_eq!(kernels(report.says("2 processes")), 1500);
    assert_eq!(Trace::read(&file).count("kernel"), 1500);
}

#[test]
fn streams_and_signals_pass_through() {
    let scratch = Scratch::new();
    fs::write(scratch.path("input"), "ready\n").unwrap();
    let mut command = profile("sh");
    command.args(["-c", "cat; exec sleep 600"]).stdin(File::open(scratch.path("input")).unwrap());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "ready");
    // SAFETY: it takes no pointers.
    unsafe { libc::kill(child.id() as i32, libc::SIGTERM) };
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), Some(libc::SIGTERM));
    Report(String::from_utf8(output.stderr).unwrap()).says("nothing offloaded");
    profile(scratch.path("missing")).fails_with(127);
}

/// 400,000 regions of six events and 4,000,000 of two, after enough to fill whatever the profiler remembers.
#[test]
fn ten_million_events_take_no_more_memory() {
    let said = traced("/dev/null".as_ref(), openmp("endings.c")).args(["peak", "4000000"]).succeeds();
    let kilobytes: Vec<u64> = said.lines().map(|line| line.parse().unwrap()).collect();
    assert!(kilobytes[1] < kilobytes[0] + 4000 && kilobytes[1] < 64_000, "{kilobytes:?}");
}

//! The Chrome trace.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::{OPENMP, Report, api, build, folder, openacc, openmp, place, plainly, profile};
use crate::support::openmp::{check, compile};
use crate::support::{CLANG, Expect, Scratch, offload};

pub fn traced(file: &Path, program: impl AsRef<Path>) -> Command {
    let mut command = offload();
    command.args(["profile", "--output"]).arg(file).arg("--").arg(program.as_ref());
    command
}

/// Each span, with the name of its track.
pub struct Trace(Vec<(String, Value)>);

impl Trace {
    /// Checks what viewers need: every track has a name, and its spans nest.
    pub fn read(file: &Path) -> Self {
        let text = fs::read_to_string(file).unwrap();
        assert!(text.chars().all(|letter| letter == '\n' || matches!(letter, ' '..='~') && letter != '<'));
        let document: Value = serde_json::from_str(&text).unwrap();
        let events = document["traceEvents"].as_array().unwrap();
        let track = |event: &Value| (event["pid"].as_u64().unwrap(), event["tid"].as_u64().unwrap());
        let names = events.iter().filter(|event| event["name"] == "thread_name");
        let names: BTreeMap<_, _> =
            names.map(|it| (track(it), it["args"]["name"].as_str().unwrap())).collect();

        let nanoseconds = |time: &Value| (time.as_f64().unwrap() * 1e3).round() as i64;
        let times = |it: &Value| (nanoseconds(&it["ts"]), nanoseconds(&it["ts"]) + nanoseconds(&it["dur"]));
        let mut spans: Vec<_> = events.iter().filter(|event| event["ph"] == "X").collect();
        spans.sort_by_cached_key(|span| (track(span), times(span).0, -times(span).1));
        for spans in spans.chunk_by(|a, b| track(a) == track(b)) {
            let mut open = Vec::new();
            for (start, end) in spans.iter().map(|span| times(span)) {
                open.retain(|&outer| outer > start);
                assert!(open.iter().all(|&outer| end <= outer), "a span at {start} overlaps another");
                open.push(end);
            }
        }
        Self(spans.into_iter().map(|span| (names[&track(span)].into(), span.clone())).collect())
    }

    /// How many spans of a category each track has.
    fn tracks(&self, category: &str) -> BTreeMap<&str, usize> {
        let mut counts = BTreeMap::new();
        for (track, _) in self.0.iter().filter(|(_, span)| span["cat"] == category) {
            *counts.entry(&**track).or_default() += 1;
        }
        counts
    }

    pub fn count(&self, category: &str) -> usize {
        self.tracks(category).values().sum()
    }

    /// All but the times and the tracks.
    fn contents(&self) -> Vec<(&Value, &Value)> {
        self.0.iter().map(|(_, span)| (&span["name"], &span["args"])).collect()
    }
}

#[test]
fn the_variable_writes_the_same_trace_as_the_option() {
    let scratch = Scratch::new();
    let [by_option, by_variable] = ["option.json", "variable.json"].map(|name| scratch.path(name));
    fs::write(&by_variable, "an older and longer file".repeat(10_000)).unwrap();
    let program = openmp("wasteful.c");
    traced(&by_option, &program).arg("round_trip").succeeds();
    assert_eq!(
        plainly(&program).arg("round_trip").env("LIBOMPTARGET_PROFILE", &by_variable).fails_with(0),
        ""
    );

    let trace = Trace::read(&by_option);
    assert_eq!(trace.contents(), Trace::read(&by_variable).contents());
    let copy = serde_json::json!({"source": place("wasteful.c", "round_trip"), "bytes": 8000});
    assert_eq!(
        trace.contents().iter().filter(|&&(name, args)| name == "copy in a[0:N]" && *args == copy).count(),
        10
    );
    assert_eq!([trace.count("omp target"), trace.count("kernel")], [10, 10]);
}

#[test]
fn each_thread_and_each_queue_has_a_track() {
    let (scratch, [program, kernel]) = (Scratch::new(), api());
    let file = scratch.path("trace.json");
    let kinds = |trace: &Trace, category| {
        let tracks = trace.tracks(category).into_iter();
        tracks
            .map(|(name, count)| format!("{count} on a {}", name.split(' ').next().unwrap()))
            .collect::<Vec<_>>()
    };

    traced(&file, program).arg(kernel).arg("wasteful").succeeds();
    assert_eq!(kinds(&Trace::read(&file), "copy in"), ["20 on a queue", "1 on a queue"]);
    assert_eq!(kinds(&Trace::read(&file), "wait"), ["11 on a thread"]);

    plainly(openacc()).env("LIBOMPTARGET_PROFILE", &file).succeeds();
    assert_eq!(kinds(&Trace::read(&file), "kernel"), ["10 on a queue", "10 on a thread"]);

    traced(&file, openmp("wasteful.c")).arg("nowait").succeeds();
    let trace = Trace::read(&file);
    assert!(trace.tracks("kernel").keys().all(|track| track.starts_with("thread ")));
    assert_eq!(trace.count("kernel"), 20);
}

#[test]
fn cxx_names_are_as_in_the_source() {
    let scratch = Scratch::new();
    let (file, flags) = (scratch.path("trace.json"), [&OPENMP[..2], &OPENMP[3..]].concat());
    Report::of(&mut traced(&file, build(CLANG, "names.cpp", "plain", &flags))).says("  grid::cells  ");
    let trace = Trace::read(&file);
    for expected in ["kernel grid::add<int>(int)_l5", "copy in grid::cells"] {
        assert!(trace.contents().iter().any(|(name, _)| *name == expected), "{:?}", trace.contents());
    }
}

#[test]
fn fortran_has_files_and_names() {
    let scratch = Scratch::new();
    compile(&folder().join("names.f90"), &["-g"], &scratch.path("names"));
    Report::of(&mut profile(scratch.path("names"))).says("names.f90:6  copy in  ").says("  relax_l7  ");
}

#[test]
fn names_stay_text() {
    let scratch = Scratch::new();
    let file = scratch.path("trace.json");
    let report = Report::of(traced(&file, openmp("wasteful.c")).arg("hostile"));
    report.row("a\"b\\c<script>?[2J\\u{202e}.c:7", "copy in", "été");
    let trace = Trace::read(&file);
    let (_, copy) = trace.contents().into_iter().find(|&(name, _)| name == "copy in été").unwrap();
    assert_eq!(copy["source"], "a\"b\\c<script>?[2J\u{202e}.c:7");
}

#[test]
fn a_path_that_cannot_be_written_is_named() {
    let scratch = Scratch::new();
    let (file, program) = (scratch.path("missing/trace.json"), openmp("endings.c"));
    let said = traced(&file, &program).args(["return", "1"]).fails_with(125);
    assert!(
        said.starts_with(&format!("offload: cannot write the trace to {file:?}: No such file")),
        "{said}"
    );
    let said = plainly(&program).args(["return", "1"]).env("LIBOMPTARGET_PROFILE", &file).fails_with(0);
    assert!(said.starts_with("libomptarget: warning: ignoring LIBOMPTARGET_PROFILE="), "{said}");
}

#[test]
fn a_trace_never_replaces_a_program() {
    let (scratch, original) = (Scratch::new(), openmp("endings.c"));
    let program = scratch.path("program");
    fs::copy(&original, &program).unwrap();
    assert!(traced(&program, &program).fails_with(125).contains("it is a program"));
    assert!(fs::read(program).unwrap() == fs::read(original).unwrap());
}

#[test]
fn a_mistyped_program_leaves_an_earlier_trace_alone() {
    let scratch = Scratch::new();
    fs::write(scratch.path("trace.json"), "[]").unwrap();
    traced(&scratch.path("trace.json"), "./no-such-program").fails_with(127);
    assert_eq!(fs::read_to_string(scratch.path("trace.json")).unwrap(), "[]");
}

#[test]
fn what_the_checker_reads_is_not_the_programs_copy() {
    let scratch = Scratch::new();
    let file = scratch.path("trace.json");
    let solver = build(CLANG, "../../../../../../examples/solver.c", "plain", OPENMP);
    check(solver).arg("2").env("LIBOMPTARGET_PROFILE", &file).succeeds();
    assert_eq!(
        Trace::read(&file).count("copy out"),
        3,
        "the runtime's table of functions, a sum and the solution"
    );
}

#[test]
fn a_trace_that_runs_out_of_room_stays_whole() {
    let scratch = Scratch::new();
    let file = scratch.path("trace.json");
    let script = "ulimit -f 2500 && exec \"$0\" return 10000";
    let report = Report::of(traced(&file, "sh").args(["-c", script]).arg(openmp("endings.c")));
    assert_eq!(
        report.says("cannot write the trace").row(&place("endings.c", "region"), "kernel", "")[0],
        "10000"
    );
    assert!((1..10_000).contains(&Trace::read(&file).count("kernel")));
}

//! Verifying, timing and tuning on a CPU device.

use std::io::Read;
use std::os::fd::{FromRawFd, OwnedFd};
use std::ptr::{null, null_mut};

use super::*;

#[test]
fn pointers_variables_clauses_and_threads_all_verify() {
    for (case, launches) in [("list", 1), ("globals", 2), ("clauses", 2), ("threads", 16)] {
        assert_eq!(Studio::with(case).verify(), launches, "{case}");
    }
}

#[test]
fn a_recording_can_be_moved_and_needs_no_program() {
    let (studio, elsewhere) = (Studio::new(), Studio::new());
    let program = studio.0.path("program");
    Command::new("cp").arg(&*PROGRAM).arg(&program).succeeds();
    studio.record_program(&program, "list").succeeds();
    fs::rename(studio.folder(), elsewhere.folder()).unwrap();
    drop(studio);
    assert_eq!(elsewhere.verify(), 1);

    let files = elsewhere.files("");
    let mut replay = elsewhere.replay("--verify");
    replay
        .current_dir(elsewhere.folder())
        .env("LIBOMPTARGET_RECORD", "1")
        .env("OFFLOAD_REMOTE", "local")
        .succeeds();
    assert_eq!(elsewhere.files(""), files, "a replay is not recorded");
}

#[test]
fn a_difference_is_named_with_its_place_and_bytes() {
    let studio = Studio::with("saxpy");
    studio.edit(|description| {
        let x = memory(description, "x");
        x["after"]["offset"] = (x["after"]["offset"].as_u64().unwrap() + 4).into();
        x["size"] = 16.into();
    });
    // 1, 2, 3, 4 against 0, 1, 2, 3.
    let expected = "  `x` differs in 6 of its 16 bytes, from offset 2 to 14\n    \
                    at 0: recorded 00 00 80 3f 00 00 00 40, replayed 00 00 00 00 00 00 80 3f\n";
    assert_says(&output_with_status(&mut studio.replay("--verify"), DIFFERS), &[expected]);
    assert!(!studio.replay("").succeeds().contains("differs"));

    let output = output_with_status(&mut Studio::with("unsteady").replay("--verify --repeat 2"), DIFFERS);
    assert_says(&output, &["3 of 3 runs differ", "`ids` differs", "from offset 2"]);
    assert!(!output.contains("`steady`"), "{output}");
}

#[test]
fn verifying_says_when_it_shows_little_and_fails_when_it_shows_nothing() {
    let studio = Studio::with("prints");
    assert_says(
        &studio.replay("--verify").succeeds(),
        &["from the kernel\n  ran once", "changes none of them"],
    );
    studio.edit(|description| description["memory"] = Value::Array(Vec::new()));
    let output = output_with_status(&mut studio.replay("--verify"), TROUBLE);
    assert_says(&output, &["nothing to compare", "nothing was verified"]);
    offload().args(["replay", "--verify"]).fails_with(TROUBLE);
}

#[test]
fn one_bad_recording_does_not_stop_the_rest() {
    let studio = Studio::with("host_pointer");
    ["saxpy", "unsteady"].into_iter().for_each(|case| _ = studio.record(case).succeeds());
    let output = output_with_status(&mut studio.replay("--verify"), TROUBLE);
    assert_says(
        &output,
        &["SIGSEGV", "such as the host's", "1 of 3 recordings verified, 1 with differences, 1 not replayed"],
    );
}

/// The kernel adds to its output, so a run that began where the last one ended would differ.
#[test]
fn every_repeat_starts_from_the_recorded_memory() {
    let output = Studio::with("saxpy").replay("--verify --repeat 4").succeeds();
    assert_says(&output, &["4 runs: median ", ", fastest ", ", slowest ", "verified"]);
}

#[test]
fn a_kernel_gets_the_teams_and_threads_that_its_program_had() {
    let studio = Studio::new();
    let variables = [("OMP_NUM_TEAMS", "3"), ("OMP_TEAMS_THREAD_LIMIT", "5"), ("OMP_NUM_THREADS", "5")];
    studio.record("shape").envs(variables).env("KMP_TEAMS_THREAD_LIMIT", "15").succeeds();
    assert_says(&studio.replay("--verify").env("OMP_NUM_TEAMS", "1").succeeds(), &["verified"]);

    // The kernel stores both counts, which shows that a sweep really changes them.
    let output =
        output_with_status(&mut studio.replay("--verify --teams 3..6 --threads 2,5 --repeat 1"), DIFFERS);
    let rows = output.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let rows = rows
        .filter(|row| row.iter().take(2).all(|it| it.parse::<u32>().is_ok()))
        .map(|row| (row[0], row[1], row.contains(&"differs")));
    assert_eq!(
        Vec::from_iter(rows),
        [("3", "2", true), ("3", "5", false), ("6", "2", true), ("6", "5", true)],
        "{output}"
    );
    assert_says(&output, &["recorded 03 00 00 00 05 00 00 00, replayed 03 00 00 00 02 00 00 00"]);
    assert!(output.contains("best: as recorded") || output.contains("best: teams 3, threads 5,"), "{output}");
}

#[test]
fn counts_that_cannot_be_are_refused() {
    let studio = Studio::with("clauses");
    assert_says(&studio.replay("--teams 4").fails_with(TROUBLE), &["teams cannot change", "num_teams"]);
    assert_says(&studio.replay("--sweep").fails_with(TROUBLE), &["nothing to sweep"]);
    for wrong in ["--teams 0", "--threads 8..2", "--threads 1,,2", "--teams many", "--repeat 0"] {
        assert_says(&studio.replay(wrong).fails_with(TROUBLE), &["invalid value"]);
    }
}

#[test]
fn a_sweep_shows_its_progress_only_on_a_terminal() {
    let studio = Studio::with("saxpy");
    assert_eq!(studio.replay("--sweep --repeat 1").fails_with(0), "");

    let (mut ours, mut theirs) = (0, 0);
    // SAFETY: the two outputs have room, and are then descriptors that nobody else owns.
    let (mut ours, theirs) = unsafe {
        assert_eq!(libc::openpty(&mut ours, &mut theirs, null_mut(), null(), null()), 0);
        [ours, theirs].into_iter().for_each(|end| _ = libc::fcntl(end, libc::F_SETFD, libc::FD_CLOEXEC));
        (fs::File::from_raw_fd(ours), OwnedFd::from_raw_fd(theirs))
    };
    let output =
        studio.replay("--verify --teams 1,2 --repeat 1").env("TERM", "xterm").stderr(theirs).succeeds();
    assert_says(&output, &["teams  threads  median", "as recorded", "best: "]);
    let mut drawn = [0; 4096];
    let length = ours.read(&mut drawn).unwrap();
    assert_says(&String::from_utf8_lossy(&drawn[..length]), &["/6 runs"]);
}

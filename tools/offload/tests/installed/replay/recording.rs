//! What a program leaves behind under the `LIBOMPTARGET_RECORD` variables.

use std::io::{BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;

use super::*;

#[test]
fn a_launch_leaves_a_description_an_image_and_memory_in_the_current_folder() {
    let studio = Studio::with("saxpy");
    let mut description = studio.description();
    assert!(studio.path().to_str().unwrap().ends_with("_saxpy_l19-0001.json"));
    assert!(description["source"].as_str().unwrap().ends_with("recorded.c:19"));
    assert_eq!((&description["version"], &description["launch"]["trip_count"]), (&1.into(), &1000.into()));
    let y = memory(&mut description, "y").clone();
    assert!(description["launch"]["arguments"].as_array().unwrap().contains(&y["address"]));
    let last_of = |piece: &Value| {
        let bytes = fs::read(studio.folder().join(piece["file"].as_str().unwrap())).unwrap();
        f32::from_le_bytes(*bytes[piece["offset"].as_u64().unwrap() as usize + 3996..].first_chunk().unwrap())
    };
    assert_eq!([last_of(&y["before"]), last_of(&y["after"])], [1.0, 1999.0]);
    assert_eq!(studio.files("image").len(), 1);
    assert_eq!(studio.files("").len(), 1 + description["files"].as_object().unwrap().len());
}

#[test]
fn nothing_is_written_unless_it_is_asked_for() {
    let studio = Studio::new();
    studio
        .record("saxpy")
        .env("LIBOMPTARGET_RECORD", "off")
        .env("LIBOMPTARGET_RECORD_DIR", "made")
        .succeeds();
    studio.record("saxpy").env("LIBOMPTARGET_RECORD_DEVICE", "1").succeeds();
    assert_eq!(studio.files(""), [""; 0].map(PathBuf::from));
}

#[test]
fn the_folder_is_made_and_outlasts_a_change_of_directory() {
    let studio = Studio::new();
    studio.record("wanders").env("LIBOMPTARGET_RECORD_DIR", "New Folder/é").succeeds();
    assert_eq!(files_in(&studio.folder().join("New Folder/é"), "json").len(), 2);
}

#[test]
fn the_chosen_device_is_recorded_and_replayed() {
    let studio = Studio::new();
    studio.record("shape").env("LIBOMPTARGET_RECORD_DEVICE", "2").env("OMP_DEFAULT_DEVICE", "2").succeeds();
    assert_says(&studio.replay("--verify").succeeds(), &["on device 2 (x86_64)"]);
    assert_says(
        &output_with_status(&mut studio.replay("--verify --device 1"), DIFFERS),
        &["`seen`", "offset 8 to 8"],
    );
    assert_says(&studio.replay("--device 4").fails_with(TROUBLE), &["no device 4", "0 to 3"]);
    let error = studio.record("shape").env("LIBOMPTARGET_RECORD_DEVICE", "9").fails_with(0);
    assert_says(&error, &["cannot record device 9", "LIBOMPTARGET_RECORD_DEVICE"]);
}

#[test]
fn without_outputs_a_recording_runs_but_does_not_verify() {
    let studio = Studio::new();
    studio.record("saxpy").env("LIBOMPTARGET_RECORD_OUTPUT", "0").succeeds();
    assert!(!studio.description().to_string().contains("after"));
    assert_says(&studio.replay("").succeeds(), &["ran once"]);
    assert_says(
        &studio.replay("--verify").fails_with(TROUBLE),
        &["no outputs", "LIBOMPTARGET_RECORD_OUTPUT"],
    );
}

#[test]
fn the_memory_size_bounds_the_device_and_is_named_when_it_runs_out() {
    let studio = Studio::new();
    studio.record("steps").env("LIBOMPTARGET_RECORD_MEMSIZE", "4194304").succeeds();
    let error = studio.record("steps").env("LIBOMPTARGET_RECORD_MEMSIZE", "2097152").fails_with(0);
    assert_says(
        &error,
        &["omp_target_alloc", "2097152 bytes that are reserved", "LIBOMPTARGET_RECORD_MEMSIZE"],
    );
    let error = studio.record("saxpy").env("LIBOMPTARGET_RECORD_MEMSIZE", "0x7fffffffffffffff").fails_with(0);
    assert_says(&error, &["cannot record device 0", "cannot reserve"]);
}

#[test]
fn the_report_has_a_line_for_each_launch() {
    let studio = Studio::new();
    let report = studio.record("clauses").env("LIBOMPTARGET_RECORD_REPORT", "1").fails_with(0);
    assert_eq!(report.lines().count(), 2);
    assert_says(
        &report,
        &["recorded __omp_offloading_", "-0002.json: ", "recorded.c:86, teams 2, threads 1, "],
    );

    let mut to_file = studio.record("clauses");
    to_file.env("LIBOMPTARGET_RECORD_DIR", "inner").env("LIBOMPTARGET_RECORD_REPORT_FILENAME", "Report.txt");
    assert_eq!(to_file.fails_with(0), "");
    assert_eq!(fs::read_to_string(studio.folder().join("inner/Report.txt")).unwrap().lines().count(), 2);
}

#[test]
fn only_live_memory_is_stored_and_launches_share_what_did_not_change() {
    let studio = Studio::with("steps");
    assert_eq!(studio.verify(), 12);
    let bytes: u64 = studio.files("memory").iter().map(|path| path.metadata().unwrap().len()).sum();
    assert!((1 << 20..(1 << 20) + 4096).contains(&bytes), "{bytes}");
}

#[test]
fn a_second_run_adds_to_the_folder_and_a_child_of_fork_does_not() {
    let studio = Studio::new();
    for _ in 0..2 {
        let warning = "libomptarget: warning: the launches of a child of `fork` are not recorded\n";
        assert_eq!(studio.record("forks").fails_with(0), warning);
    }
    assert_eq!(studio.verify(), 4);
}

#[test]
fn a_long_wait_for_a_turn_is_explained_and_goes_on() {
    let studio = Studio::new();
    let mut program =
        studio.record("queues_up").stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let warning = BufReader::new(program.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(studio.files("json").len(), 1);
    // This ends its input.
    assert!(program.wait().unwrap().success());
    assert_says(&warning, &["warning", "waiting for its turn", "being recorded"]);
    assert_eq!(studio.files("json").len(), 2);
}

#[test]
fn a_profile_leaves_out_what_the_recorder_copies() {
    let studio = Studio::new();
    let mut profile = offload();
    profile.args(["profile", "--"]).arg(&*PROGRAM).arg("saxpy").current_dir(studio.folder());
    let table = profile.env("LIBOMPTARGET_RECORD", "1").fails_with(0);
    let rows = table.lines().filter_map(|line| line.split_once("  copy out "));
    let calls: Vec<Vec<_>> = rows.map(|(_, row)| row.split_whitespace().take(2).collect()).collect();
    assert!(calls.contains(&vec!["y", "1"]) && calls.iter().all(|row| row[0] != "x"), "{table}");
    assert_eq!(studio.verify(), 1);
}

#[test]
fn openacc_says_that_it_is_not_recorded() {
    let studio = Studio::new();
    let (source, program) = (studio.0.path("acc.c"), studio.0.path("acc"));
    fs::write(&source, "int main(void) {\n#pragma acc serial\n{}\n}\n").unwrap();
    let mut gcc = isolated("gcc");
    gcc.args(["-fopenacc", "-foffload=disable"]).arg(source).arg("-o").arg(&program);
    gcc.arg("-L").arg(prefix().join("lib")).arg("-loffload-acc").succeeds();
    assert_says(&studio.record_program(&program, "").fails_with(0), &["OpenACC's regions are not recorded"]);
    assert!(studio.files("").is_empty());
}

#[test]
fn a_kernel_that_crashes_is_recorded_and_crashes_again() {
    let studio = Studio::new();
    assert_eq!(studio.record("crash").output().unwrap().status.signal(), Some(libc::SIGABRT));
    assert_says(&studio.replay("").fails_with(TROUBLE), &["SIGABRT"]);
}

#[test]
fn a_kernels_name_stays_out_of_paths_and_terminals() {
    let studio = Studio::with("hostile");
    let name = studio.path().file_stem().unwrap().to_str().unwrap().to_owned();
    assert!(name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter)), "{name}");
    assert_says(&studio.replay("--verify").succeeds(), &[r"../../a\u{1b}[2J $(b) c", "verified"]);
}

#[test]
fn a_folder_that_cannot_be_written_is_an_error_that_the_program_survives() {
    let studio = Studio::new();
    fs::write(studio.folder().join("file"), "").unwrap();
    let error = studio.record("saxpy").env("LIBOMPTARGET_RECORD_DIR", "file/inner").fails_with(0);
    assert_says(
        &error,
        &["libomptarget: error: cannot record device 0", "\"file/inner\"", "Not a directory"],
    );
    // Not even root can make a file there.
    let error = studio.record("steps").env("LIBOMPTARGET_RECORD_DIR", "/proc").fails_with(0);
    assert_says(&error, &["the recording of device 0 stops here: cannot write \"/proc/"]);
    assert_eq!(error.lines().count(), 1);
}

/// A limit on the size of files fails a write part of the way, as a full disk does, and needs no privileges.
#[test]
fn a_write_that_fails_leaves_no_part_of_a_file() {
    let studio = Studio::new();
    let mut record = studio.record("steps");
    // SAFETY: both calls are safe between `fork` and `exec`.
    unsafe {
        record.pre_exec(|| {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: 512 << 10, rlim_max: 512 << 10 });
            Ok(())
        })
    };
    assert_says(&record.fails_with(0), &["stops here: cannot write", "File too large"]);
    let is_whole = |path: &PathBuf| {
        path.extension().is_some_and(|it| it != "json") && path.metadata().unwrap().len() < 512 << 10
    };
    assert!(studio.files("").iter().all(is_whole), "{:?}", studio.files(""));

    let error = studio.record("saxpy").env("LIBOMPTARGET_RECORD_REPORT_FILENAME", "/dev/full").fails_with(0);
    assert_says(&error, &["cannot write the report: No space left on device"]);
}

#[test]
fn a_remote_device_says_that_it_cannot_be_recorded() {
    let studio = Studio::new();
    let mut record = studio.record("saxpy");
    let error = record.env("OFFLOAD_BACKENDS", "remote,host").env("OFFLOAD_REMOTE", "local").fails_with(0);
    assert_says(&error, &["cannot record device 0: only local CPU and CUDA devices"]);
    assert!(studio.files("").is_empty());
}

#[test]
fn so_does_a_device_that_uses_the_hosts_memory() {
    let studio = Studio::new();
    assert_says(
        &studio.record("shares_memory").fails_with(0),
        &["cannot record device 0", "host's memory in place"],
    );
    assert!(studio.files("").is_empty());
}

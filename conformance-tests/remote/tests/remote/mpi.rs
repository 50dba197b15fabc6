//! Jobs under Open MPI, started by `offload run --mpi` and by `mpirun`.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use common::harness::once;

use crate::client::{Client, MPI, Running, SUITE, offload};
use crate::process::{Process, Signal};

/// What `mpi_regions.c` exits with.
const STATUS: Option<i32> = Some(3);

fn command(words: &[&str]) -> Client {
    Client::new(words.iter().map(Into::into).collect())
}

fn openmp(source: &str, argument: &str) -> Client {
    let program = once(source, |output| {
        let mut clang =
            SUITE.compile(if source == "own_mpi.c" { "mpicc" } else { "clang-22" }, source, output);
        clang.env("OMPI_CC", "clang-22").args([
            "-fopenmp",
            "-fopenmp-targets=x86_64-pc-linux-gnu",
            "-rdynamic",
            "-lm",
        ]);
        clang
    });
    Client::new(vec![program.into(), argument.into()])
}

/// The line that docs/mpi.md gives.
fn under_mpirun(client: Client, clients: usize, servers: usize) -> Client {
    let servers = if servers > 0 { format!(r#": -n {servers} "$0" serve --mpi"#) } else { String::new() };
    let script = format!(r#"exec mpirun -n {clients} "$0" run -- "$@" {servers}"#);
    let shell: [OsString; 4] = ["sh".into(), "-c".into(), script.into(), offload().into()];
    client.under(shell).envs(MPI.iter().cloned()).peers("mpi")
}

#[track_caller]
fn ends_with(status: Option<i32>, client: Client) -> Running {
    let mut run = client.start();
    assert_eq!(run.finish().code(), status, "{run}");
    run
}

#[test]
fn the_program_keeps_its_arguments_streams_signals_and_status() {
    let script = r#"read line; printf '[%s]' "$line" "$OFFLOAD_REMOTE" "$@"; printf error >&2
        trap 'exit 42' INT; echo at trap; while :; do sleep 0.01; done"#;
    let arguments = [&b"sh"[..], b"-c", script.as_bytes(), b"sh", b":", b"-n", b"", b"a $b;*\xff"];
    let arguments = arguments.map(|bytes| OsStr::from_bytes(bytes).to_owned());
    let mut run = Client::new(arguments.into()).peers("local").over_mpi(1).start();
    let job = run.send(b"in\n").reach("trap").process().descendants();
    run.process().signal(Signal::INT);
    assert_eq!(run.finish().code(), Some(42), "{run}");
    assert_eq!(run.stdout_bytes(), b"[in][local,mpi][:][-n][][a $b;*\xff]at trap\n");
    assert_eq!(run.stderr(), "error");
    job.iter().for_each(Process::assert_ends);
}

#[test]
fn the_command_says_why_it_cannot_start() {
    let nowhere = tempfile::tempdir().unwrap();
    let no_mpi = command(&["/bin/true"]).over_mpi(1).env("PATH", nowhere.path());
    ends_with(Some(125), no_mpi).assert_warns(&["cannot run mpirun"]);
    let refused = command(&["true"]).over_mpi(2).env("OMPI_MCA_plm", "no_such_component");
    ends_with(Some(125), refused).assert_warns(&["no_such_component", "mpirun did not start the job"]);
    ends_with(Some(2), command(&["true"]).over_mpi(0)).assert_warns(&["--mpi"]);
}

#[test]
fn regions_work_until_the_program_is_gone_and_its_child_takes_no_rank() {
    let library = once("fragile_mpi.c", |output| {
        let mut mpicc = SUITE.compile("mpicc", "fragile_mpi.c", output);
        mpicc.args(["-shared", "-fPIC"]);
        mpicc
    });
    let client = openmp("mpi_regions.c", "main,own device,child,handler,destructor").over_mpi(1);
    let run = ends_with(STATUS, client.env("OFFLOAD_MPI_LIBRARY", library));
    let places = "main: elsewhere\nmain: here\nhandler: elsewhere\ndestructor: elsewhere\n";
    assert_eq!(run.stdout(), format!("library: loaded\n{places}"));
    run.assert_warns(&["the process that started this one holds its MPI rank"]);
}

#[test]
fn mpirun_gives_the_status_of_a_program_that_never_offloads() {
    let run = ends_with(STATUS, under_mpirun(openmp("mpi_regions.c", "never"), 1, 1));
    assert!(!run.stderr().contains("without"), "it left MPI out, or unfinalised: {run}");
}

#[test]
fn a_program_with_no_job_or_no_servers_is_told_so_and_uses_its_own_devices() {
    let client = || openmp("mpi_regions.c", "main").peers("mpi");
    let with_library = |name| client().env("PMI_RANK", "0").env("OFFLOAD_MPI_LIBRARY", name);
    for (client, why) in [
        (client(), "no MPI launcher started this process"),
        (with_library("libno_such_mpi.so"), "cannot load OFFLOAD_MPI_LIBRARY: libno_such_mpi.so"),
        (with_library("libm.so.6"), "the MPI library has no MPI_Initialized"),
        (under_mpirun(client(), 1, 0), "the MPI job has no server ranks"),
    ] {
        let run = ends_with(STATUS, client);
        assert_eq!(run.values("main"), ["here"]);
        run.assert_warns(&["peer mpi cannot be reached", why]);
    }
    let server = Command::new(offload()).args(["serve", "--mpi"]).env_clear().output().unwrap();
    assert!(!server.status.success() && String::from_utf8_lossy(&server.stderr).contains("no MPI launcher"));
}

#[test]
fn ranks_with_their_own_mpi_share_the_servers_and_a_copy_bypasses_its_client() {
    let run = under_mpirun(openmp("own_mpi.c", ""), 2, 3).succeed();
    let mut ranks = run.values("rank");
    ranks.sort();
    assert_eq!(ranks, ["0 of 2 has 2 of 3 servers", "1 of 2 has 1 of 3 servers"]);
    let copies = ["MiB sent to a rank", "KiB sent between ranks", "copy"].map(|name| run.values(name));
    assert_eq!(copies.concat(), ["3", "0", "right"]);
}

#[test]
fn a_program_that_departs_from_the_recipe_is_told_so() {
    let job = |mistake| under_mpirun(openmp("own_mpi.c", mistake), 1, 1);
    let impatient = |mistake| job(mistake).env("OFFLOAD_MPI_TIMEOUT", "300");
    job("one thread").succeed().assert_warns(&["must initialise MPI with MPI_THREAD_MULTIPLE"]);
    ends_with(Some(1), impatient("no split")).assert_warns(&["ending the MPI job", "MPI_Comm_split"]);
    // On a busy machine the split may be late too, which ends the job.
    let mut run = impatient("no question").start();
    let status = run.finish();
    run.assert_warns(&["ask for its devices"]);
    assert_eq!(status.success(), run.stderr().contains("MPI rank 1 stops serving"), "{run}");
}

#[test]
fn sixteen_ranks_work_at_once() {
    let run = Client::case("ranks.c", "all_at_once").over_mpi(16).succeed();
    assert_eq!(run.values("peer"), Vec::from_iter((1..=16).map(|rank| format!("mpi:{rank}"))));
    let servers = std::collections::HashSet::<_>::from_iter(run.values("server"));
    assert_eq!((servers.len(), run.stderr()), (16, String::new()));
}

#[test]
fn copies_of_any_length_arrive() {
    Client::case("ranks.c", "copies_of_many_lengths").over_mpi(1).succeed();
}

#[test]
fn the_monte_carlo_example_counts_the_same_on_any_devices() {
    let example = || openmp("../../../examples/monte_carlo.c", "1000003");
    let (alone, spread) = (example().succeed().stdout(), example().over_mpi(2).succeed().stdout());
    let (hits, _) = alone.split_once("on 1 devices").unwrap_or_else(|| panic!("{alone}"));
    assert!(spread.starts_with(&format!("{hits}on 3 devices")), "{alone}{spread}");
}

#[test]
fn a_kernels_crash_leaves_the_job_and_the_other_ranks_running() {
    let run = Client::case("faults.c", "missing_map").over_mpi(2).succeed();
    run.assert_failures(3, &["mpi:1", "store", "SIGSEGV"]);
}

#[test]
fn a_killed_rank_ends_the_job() {
    let mut run = Client::case("faults.c", "waiters").over_mpi(2).start();
    let job = run.reach("waiting").process().descendants();
    run.server().signal(Signal::KILL);
    assert!(!run.finish().success(), "{run}");
    run.assert_warns(&["rank 1", "signal 9"]);
    job.iter().for_each(Process::assert_ends);
}

#[test]
fn nothing_outlives_a_killed_client_or_a_killed_command() {
    for victim in ["faults.c", "offload"] {
        let folder = tempfile::tempdir().unwrap();
        let client = Client::case("faults.c", "endless_kernel").over_mpi(1).env("TMPDIR", folder.path());
        let mut run = client.env("OMPI_MCA_btl_vader_backing_directory", folder.path()).start();
        let job = [vec![run.reach("ready").process()], run.process().descendants()].concat();
        let files = || Vec::from_iter(fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name()));
        assert!(!files().is_empty());

        job.iter().find(|process| process.read("comm").trim() == victim).unwrap().signal(Signal::KILL);
        assert_eq!(run.finish().signal(), Some(Signal::KILL.as_raw()), "{run}");
        job.iter().for_each(Process::assert_ends);
        assert_eq!(files(), [""; 0], "after {victim} was killed");
    }
}

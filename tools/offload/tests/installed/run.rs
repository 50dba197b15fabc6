use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{CLANG, Expect, Scratch, fixture, isolated, offload, prefix};

fn shell(script: &str) -> Command {
    let mut command = offload();
    command.args(["run", "--", "sh", "-c", script]);
    command
}

fn run_from(tree: &Path, program: impl AsRef<OsStr>) -> Command {
    let mut command = isolated(tree.join("bin/offload"));
    command.args(["run", "--"]).arg(program);
    command
}

/// Builds against LLVM's runtime, as a user who has never heard of ours would.
fn openmp_program(scratch: &Scratch, link_args: &[&str]) -> PathBuf {
    let triple = Command::new(CLANG).arg("-print-target-triple").succeeds();
    let program = scratch.path("which_runtime");
    Command::new(CLANG)
        .args(["-Wall", "-Werror", "-fopenmp", &format!("-fopenmp-targets={}", triple.trim())])
        .arg(fixture("programs/which_runtime.c"))
        .args(link_args)
        .arg("-o")
        .arg(&program)
        .succeeds();
    program
}

fn program_with_llvm_in_its_rpath(scratch: &Scratch) -> PathBuf {
    let library = Command::new(CLANG).arg("-print-file-name=libomptarget.so").succeeds();
    let folder = Path::new(library.trim()).parent().unwrap().to_str().unwrap();
    openmp_program(scratch, &["-Wl,--disable-new-dtags", "-rpath", folder])
}

/// LLVM always has four CPU devices, so three shows that libomp, too, is talking to our runtime.
#[track_caller]
fn assert_uses_runtime_of(tree: &Path, run: &mut Command) {
    let said = run.env("OFFLOAD_HOST_DEVICES", "3").succeeds();
    assert!(said.starts_with(&format!("3 devices from {}/lib/libomptarget.so", tree.display())), "{said}");
}

#[test]
fn a_program_runs_on_the_tree_that_holds_the_command() {
    let scratch = Scratch::new();
    let tree = scratch.copy_of_prefix("moved tree");
    let link = scratch.path("link to offload");
    symlink(tree.join("bin/offload"), &link).unwrap();
    assert_uses_runtime_of(&tree, isolated(link).args(["run", "--"]).arg(openmp_program(&scratch, &[])));
}

#[test]
fn an_rpath_that_names_llvm_does_not_win() {
    let scratch = Scratch::new();
    // The checkout's own path may have a space in it.
    let tree = scratch.copy_of_prefix("tree");
    let program = program_with_llvm_in_its_rpath(&scratch);
    assert_uses_runtime_of(&tree, &mut run_from(&tree, &program));
    assert_uses_runtime_of(&tree, run_from(&tree, "which_runtime").env("PATH", scratch.path("")));
}

#[test]
fn a_tree_that_cannot_be_preloaded_is_refused_rather_than_skipped() {
    let scratch = Scratch::new();
    let tree = scratch.copy_of_prefix("moved tree");
    let message = run_from(&tree, program_with_llvm_in_its_rpath(&scratch)).fails_with(125);
    assert!(message.contains("cannot take ' ' in LD_PRELOAD"), "{message}");
}

#[test]
fn a_tree_that_the_loader_cannot_search_is_refused() {
    let scratch = Scratch::new();
    for (name, special) in [("a:b", ':'), ("a;b", ';'), ("$LIB", '$')] {
        let message = run_from(&scratch.copy_of_prefix(name), "true").fails_with(125);
        assert!(message.contains(&format!("cannot take '{special}' in LD_LIBRARY_PATH")), "{message}");
    }
}

#[test]
fn a_tree_without_its_libraries_is_refused() {
    let scratch = Scratch::new();
    let tree = scratch.copy_of_prefix("tree");
    fs::remove_dir_all(tree.join("lib")).unwrap();
    assert!(run_from(&tree, "true").fails_with(125).contains("there is no libomptarget.so in"));
}

#[test]
fn the_search_path_gains_one_entry_and_nothing_is_preloaded() {
    let lib = prefix().join("lib").display().to_string();
    let show = || shell(r#"printf %s "$LD_LIBRARY_PATH${LD_PRELOAD+ and a preload}""#);
    assert_eq!(show().succeeds(), lib);
    assert_eq!(show().env("LD_LIBRARY_PATH", "").succeeds(), lib);
    assert_eq!(show().env("LD_LIBRARY_PATH", "/a:/b").succeeds(), format!("{lib}:/a:/b"));
}

#[test]
fn arguments_arrive_unchanged() {
    let args = [&b"--help"[..], b"--", b"", b"a $b;*", b"\xff"].map(OsStr::from_bytes);
    let output = run_from(&prefix(), "printf").arg("[%s]").args(args).output().unwrap();
    assert_eq!(output.stdout, b"[--help][--][][a $b;*][\xff]");
}

#[test]
fn streams_and_the_exit_status_pass_on() {
    let scratch = Scratch::new();
    fs::write(scratch.path("input"), "in").unwrap();
    let input = File::open(scratch.path("input")).unwrap();
    let output = shell("cat; printf err >&2; exit 42").stdin(input).output().unwrap();
    assert_eq!((&*output.stdout, &*output.stderr), (&b"in"[..], &b"err"[..]));
    assert_eq!(output.status.code(), Some(42));
}

#[test]
fn sigpipe_ends_the_program_by_default() {
    assert_eq!(shell("kill -PIPE $$").status().unwrap().signal(), Some(libc::SIGPIPE));
}

#[test]
fn sigpipe_stays_ignored_when_the_parent_ignores_it() {
    let script = r#"trap '' PIPE; exec "$0" run -- sh -c 'kill -PIPE $$; echo alive'"#;
    assert_eq!(isolated("sh").args(["-c", script]).arg(prefix().join("bin/offload")).succeeds(), "alive\n");
}

#[test]
fn a_program_that_is_not_found_gives_127() {
    let message = run_from(&prefix(), "no such program").fails_with(127);
    assert!(message.starts_with("offload: cannot run 'no such program': No such file"), "{message}");
}

#[test]
fn a_file_that_is_not_executable_gives_126() {
    let message = run_from(&prefix(), prefix().join("lib/pkgconfig/offload.pc")).fails_with(126);
    assert!(message.contains("offload.pc': Permission denied"), "{message}");
}

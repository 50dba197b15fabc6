//! `offload check` on each program of `bugs/`, and on its corrected twin. `bugs/bug.h` says how they are written.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::check::{CLEAN, check, compile, has_flang, outcome};
use crate::support::fixture;

/// A compiler takes most of a second to link, so the C programs share one executable, which takes a name.
static C_PROGRAMS: [LazyLock<PathBuf>; 2] =
    [LazyLock::new(|| link_together(false)), LazyLock::new(|| link_together(true))];

fn output_path(name: &str, is_fixed: bool) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join(format!("{}-{name}", if is_fixed { "fixed" } else { "buggy" }))
}

fn build(source: &Path, name: &str, is_fixed: bool) -> PathBuf {
    let program = output_path(name, is_fixed);
    compile(source, &["-g", if is_fixed { "-DFIXED" } else { "-DBUGGY" }], &program);
    program
}

fn link_together(is_fixed: bool) -> PathBuf {
    let (mut text, mut choices) = (String::new(), String::new());
    for name in FILES.iter().filter_map(|file| file.strip_suffix(".c")) {
        let path = fixture("bugs").join(name).with_extension("c");
        text += &format!("#define main {name}\n#include {path:?}\n#undef main\n");
        choices += &format!("  if (!strcmp(argv[1], {name:?})) return {name}();\n");
    }
    let source = output_path("programs.c", is_fixed);
    fs::write(&source, format!("{text}int main(int argc, char **argv) {{\n{choices}  return 99;\n}}\n"))
        .unwrap();
    build(&source, "programs", is_fixed)
}

fn checked(file: &str, is_fixed: bool) -> Command {
    match file.strip_suffix(".c") {
        Some(name) => {
            let mut command = check(&*C_PROGRAMS[usize::from(is_fixed)]);
            command.arg(name);
            command
        }
        None => check(build(&fixture("bugs").join(file), file, is_fixed)),
    }
}

fn has_protection_keys() -> bool {
    fs::read_to_string("/proc/cpuinfo").unwrap().contains(" ospke")
}

fn finds_the_bug_and_passes_the_twin(file: &str) {
    if file.ends_with(".f90") && !has_flang() {
        return eprintln!("skipped: flang-22 is not installed");
    }
    assert_eq!(outcome(&mut checked(file, true)), (Some(0), CLEAN.into()), "the twin");

    let source = fs::read_to_string(fixture("bugs").join(file)).unwrap();
    let (index, marked) =
        source.lines().enumerate().find(|(_, line)| line.contains("reported here")).unwrap();
    let mut expected =
        source.lines().filter_map(|line| line.strip_prefix("//! ").or(line.strip_prefix("!! ")));
    let (severity, headline) = expected.next().unwrap().split_once(": ").unwrap();
    if marked.ends_with("only with keys") && !has_protection_keys() {
        return eprintln!("skipped: the processor has no memory protection keys");
    }

    let (status, said) = outcome(&mut checked(file, false));
    let first = said.lines().next().unwrap_or_default();
    assert!(first.starts_with(&format!("offload check: {severity}: ")) && first.contains(headline), "{said}");
    if has_protection_keys() || !marked.ends_with("with keys") {
        assert!(
            first.contains(&format!("{file}:{}: {headline}", index + 1)),
            "not at line {}: {said}",
            index + 1
        );
        expected.for_each(|words| assert!(said.contains(words), "no `{words}` in: {said}"));
    }
    let is_about_a_kernel = !headline.ends_with("at exit") && !headline.starts_with("a routine");
    let function = file.split('.').next().filter(|_| file.ends_with(".c")).unwrap_or_default();
    let names_kernel =
        |line: &str| line.contains("kernel __omp_offloading_") && line.contains(&format!("{function}_l"));
    assert_eq!(
        said.lines().filter(|line| names_kernel(line)).count(),
        usize::from(is_about_a_kernel),
        "{said}"
    );
    let (summary, code) =
        if severity == "error" { ("1 error, 0 warnings", 1) } else { ("0 errors, 1 warning", 0) };
    assert!(
        said.ends_with(&format!("offload check: {summary}\n")) && status == Some(code),
        "{status:?}: {said}"
    );
}

macro_rules! bugs {
    ($($name:ident.$extension:ident)*) => {
        const FILES: &[&str] = &[$(concat!(stringify!($name), ".", stringify!($extension))),*];
        $(
            #[test]
            fn $name() {
                finds_the_bug_and_passes_the_twin(concat!(stringify!($name), ".", stringify!($extension)));
            }
        )*
    };
}

bugs! {
    abort_in_a_kernel.c allocation_too_small.c array_overrun.f90 array_unwritten.f90
    copy_from_freed_memory.c copy_of_unwritten_memory.c copy_past_end.c counts_never_cleared.c
    dangling_attachment.c division_by_zero.c endless_recursion.c half_written.c input_not_copied.c
    last_element_unwritten.c late_write_before_start.c mapped_on_another_device.c mapped_once_too_often.c
    member_unwritten.c missing_update.c missing_update_behind_a_pointer.c missing_update_of_a_global.c
    null_pointer.c one_byte_before_start.c one_byte_past_end.c overrun_in_a_function.c
    overrun_in_one_thread.c overrun_with_nowait.c read_before_start.c read_past_end.c results_deleted.c
    results_dropped.c section_indexed_from_zero.c shallow_copy.c shallow_object.cpp unmapped_global.c
    unmapped_heap.c unmapped_member.c unmapped_stack.c update_of_unwritten_data.c use_after_free.c
    use_after_unmap.c write_before_start.c write_past_end.c
}

#[test]
fn every_program_is_listed() {
    let files = fs::read_dir(fixture("bugs")).unwrap().map(|file| file.unwrap().file_name());
    let unlisted: Vec<_> = files.filter(|file| !FILES.iter().any(|listed| file == listed)).collect();
    assert_eq!(unlisted, ["bug.h"]);
}

//! `offload check` on each program of `programs/`, and on its corrected twin. `bug.h` says how they are written.

#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::LazyLock;

use libtest_mimic::{Arguments, Completion, Trial};

use crate::support::openmp::{CLEAN, check, compile, outcome};

const NO_KEYS: &str = "the processor has no memory protection keys";

/// A compiler takes most of a second to link, so the C programs share one executable, which takes a name.
static C_PROGRAMS: [LazyLock<PathBuf>; 2] =
    [LazyLock::new(|| link_together(false)), LazyLock::new(|| link_together(true))];

fn main() -> ExitCode {
    let trial = |file: String| {
        Trial::ignorable_test(file.clone(), move || Ok(finds_the_bug_and_passes_the_twin(&file)))
    };
    libtest_mimic::run(&Arguments::from_args(), files().into_iter().map(trial).collect()).exit_code()
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bugs/programs")
}

fn files() -> Vec<String> {
    let names = fs::read_dir(folder()).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let mut programs: Vec<_> = names.filter(|name| name != "bug.h").collect();
    programs.sort();
    programs
}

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
    for name in files().iter().filter_map(|file| file.strip_suffix(".c")) {
        let path = folder().join(name).with_extension("c");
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
        None => check(build(&folder().join(file), file, is_fixed)),
    }
}

fn has_protection_keys() -> bool {
    fs::read_to_string("/proc/cpuinfo").unwrap().contains(" ospke")
}

fn finds_the_bug_and_passes_the_twin(file: &str) -> Completion {
    assert_eq!(outcome(&mut checked(file, true)), (Some(0), CLEAN.into()), "the twin");

    let source = fs::read_to_string(folder().join(file)).unwrap();
    let (index, marked) =
        source.lines().enumerate().find(|(_, line)| line.contains("reported here")).unwrap();
    let mut expected =
        source.lines().filter_map(|line| line.strip_prefix("//! ").or(line.strip_prefix("!! ")));
    let (severity, headline) = expected.next().unwrap().split_once(": ").unwrap();
    if marked.ends_with("only with keys") && !has_protection_keys() {
        return Completion::ignored_with(NO_KEYS);
    }

    let (status, said) = outcome(&mut checked(file, false));
    let first = said.lines().next().unwrap_or_default();
    assert!(first.starts_with(&format!("offload check: {severity}: ")) && first.contains(headline), "{said}");
    let knows_line = has_protection_keys() || !marked.ends_with("with keys");
    if knows_line {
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
    if knows_line {
        Completion::Completed
    } else {
        Completion::ignored_with(format!("found, but its line is not checked: {NO_KEYS}"))
    }
}

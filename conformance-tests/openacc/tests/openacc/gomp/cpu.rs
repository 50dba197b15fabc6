use std::fs;
use std::path::PathBuf;

use super::{NO_IMAGE, PTX, gpu_programs, on_plugin, program};
use crate::harness::build;

fn openacc() -> PathBuf {
    program("openacc.c", &["-fopenacc", NO_IMAGE])
}

fn opener() -> PathBuf {
    program("opener.c", &["-fopenmp", NO_IMAGE])
}

fn library(flags: &[&str]) -> PathBuf {
    program("library.c", &[&["-fopenmp", "-shared", "-fPIC"], flags].concat())
}

#[test]
fn a_missing_copy_shows_even_without_pie() {
    for (variant, pie) in [("gomp", "-pie"), ("gomp-fixed", "-no-pie")] {
        on_plugin(&build("missing_copy.c", variant, &["-fopenacc", NO_IMAGE, pie]))
            .succeed()
            .says(&["the host sees 1"]);
    }
}

#[test]
fn openmp_runs() {
    on_plugin(&program("openmp.c", &["-fopenmp", NO_IMAGE])).succeed().says(&["passed"]);
}

#[test]
fn openacc_runs() {
    on_plugin(&openacc()).succeed().says(&["passed"]);
}

#[test]
fn fortran_runs() {
    on_plugin(&program("both.f90", &["-fopenacc", "-fopenmp", NO_IMAGE])).succeed().says(&["passed"]);
}

#[test]
fn constructors_run_once() {
    let outcome = on_plugin(&program("objects.cpp", &["-fopenmp", NO_IMAGE])).succeed();
    assert_eq!(outcome.stdout, "constructed\nthe device counts 42\ndestroyed\n");
}

#[test]
fn programs_for_a_gpu_run() {
    for program in gpu_programs() {
        on_plugin(&program).succeed().says(&["passed"]);
    }
}

#[test]
fn a_queued_region_may_exit() {
    let outcome = on_plugin(&openacc()).arg("exit").finish();
    assert_eq!(outcome.says(&["buffered"]).status, 7, "{outcome}");
}

#[test]
fn closing_a_library_frees_its_image() {
    let outcome = on_plugin(&opener()).arg(library(&[PTX])).arg("late").succeed();
    assert_eq!(outcome.stdout, "1011 1012, images 1 then 0\n".repeat(2));
}

#[test]
fn a_library_with_no_image_has_variables_and_stays() {
    let outcome = on_plugin(&opener()).arg(library(&[NO_IMAGE])).succeed();
    assert_eq!(outcome.stdout, "1011 1012, images 1 then 1\n1013 1014, images 1 then 1\n");
}

#[test]
fn variables_that_cannot_have_a_copy_are_refused() {
    let runs = [
        (
            on_plugin(&opener()).arg(library(&[NO_IMAGE])).arg("late"),
            "was loaded after the devices were first used",
        ),
        (on_plugin(&opener()).arg(library(&[NO_IMAGE, "-DLINK"])), "declares a variable with `link`"),
        (on_plugin(&program("openmp.c", &["-fopenmp", NO_IMAGE, "-no-pie"])), "build it with -fPIE -pie"),
    ];
    for (run, message) in runs {
        let outcome = run.finish();
        assert_eq!(outcome.says(&[message]).status, 1, "{outcome}");
    }
}

#[test]
fn ours_outranks_a_plugin_in_the_programs_rpath() {
    let other = library(&[NO_IMAGE]);
    let folder = other.with_file_name("other-plugin");
    fs::create_dir_all(&folder).unwrap();
    fs::copy(other, folder.join("libgomp-plugin-nvptx.so.1")).unwrap();
    let flags = ["-fopenacc", NO_IMAGE, "-Wl,--disable-new-dtags,-rpath,$ORIGIN/other-plugin"];
    on_plugin(&build("missing_copy.c", "gomp-rpath", &flags)).succeed().says(&["the host sees 1"]);
}

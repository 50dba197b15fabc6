//! omptarget.h, the header for compilers.

use common::harness::{flag, once, prefix};

use crate::support::{Expect, STRICT, build, image_of, isolated, program};

#[test]
fn a_program_written_against_it_offloads_and_is_told_of_its_mistake() {
    let image = once("region.so", |output| image_of(&program("region.c"), &prefix().join("include"), output));
    // Named by its path, since clang's own folder has LLVM's library.
    let library = prefix().join("lib/libomptarget.so");
    let flags = ["-std=c11", "-fopenmp", library.to_str().unwrap()];
    let output = isolated(build("clang-22", &program("compiler.c"), &flags), "").arg(image).output().unwrap();

    let complaint = String::from_utf8_lossy(&output.stderr);
    assert_eq!(String::from_utf8_lossy(&output.stdout), "300 600 900 1200\n", "{complaint}");
    assert!(!output.status.success());
    assert!(
        ["program.src:12", "values", "present"].iter().all(|part| complaint.contains(part)),
        "{complaint}"
    );
}

#[test]
fn it_is_cpp_too_and_goes_with_omp_h() {
    let mut clang = isolated("clang++-22", "");
    clang.args(STRICT).arg(flag("-I", prefix().join("include"))).args(["-fopenmp", "-fsyntax-only", "-xc++"]);
    clang.args(["-include", "omp.h", "-include", "offload/omptarget.h", "/dev/null"]).succeeds();
}

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{Expect, Scratch, fixture, isolated, prefix};

#[track_caller]
fn assert_counts_devices(program: &mut Command) {
    assert_eq!(program.env("OFFLOAD_HOST_DEVICES", "3").succeeds(), "3\n");
}

fn dynamic_section(library: &str) -> String {
    isolated("readelf").arg("--dynamic").arg(prefix().join("lib").join(library)).succeeds()
}

#[test]
fn pkg_config_finds_a_moved_tree() {
    let scratch = Scratch::new();
    let lib = scratch.copy_of_prefix("moved tree").join("lib");
    let pkg_config = |options: &[&str]| {
        isolated("pkg-config")
            .env("PKG_CONFIG_PATH", lib.join("pkgconfig"))
            .args(options)
            .arg("offload")
            .succeeds()
    };
    assert_eq!(pkg_config(&["--modversion"]).trim(), env!("CARGO_PKG_VERSION"));

    let flags = pkg_config(&["--cflags", "--libs"]);
    assert_eq!(flags.matches(r"moved\ tree").count(), 3, "{flags}");
    // The compiler undoes pkg-config's escapes when the flags come in a response file.
    fs::write(scratch.path("flags"), flags).unwrap();
    isolated("cc")
        .current_dir(scratch.path(""))
        .args(["-Wall", "-Werror", "-o", "count_devices"])
        .arg(fixture("consumer/count_devices.c"))
        .arg("@flags")
        .succeeds();
    assert_counts_devices(isolated(scratch.path("count_devices")).env("LD_LIBRARY_PATH", lib));
}

#[test]
fn the_headers_hide_none_of_the_compilers() {
    let (scratch, include) = (Scratch::new(), prefix().join("include"));
    for header in ["openacc.h", "offload/openacc.h"] {
        fs::write(
            scratch.path("uses.c"),
            format!("#include <{header}>\nacc_device_t kind = acc_device_host;\n"),
        )
        .unwrap();
        let mut gcc = isolated("gcc");
        gcc.arg("-I").arg(&include).arg("-I").arg(include.join("offload"));
        gcc.args(["-fsyntax-only", "-Wall", "-Wpedantic", "-Werror"]).arg(scratch.path("uses.c")).succeeds();
    }
}

#[test]
fn cmake_finds_a_moved_tree() {
    let scratch = Scratch::new();
    let (tree, build) = (scratch.copy_of_prefix("moved tree"), scratch.path("build"));
    isolated("cmake")
        .env("CMAKE_PREFIX_PATH", &tree)
        .arg("-S")
        .arg(fixture("consumer"))
        .arg("-B")
        .arg(&build)
        .succeeds();
    isolated("cmake").arg("--build").arg(&build).succeeds();

    let program = build.join("count_devices");
    assert_counts_devices(&mut isolated(&program));
    assert_loads_liboffload_of(&tree, &program);
}

#[test]
fn every_name_of_libomptarget_finds_the_liboffload_beside_it() {
    let scratch = Scratch::new();
    let tree = scratch.copy_of_prefix("moved tree");
    for version in ["", ".19.1", ".22.1", ".23.1"] {
        assert_loads_liboffload_of(&tree, &tree.join(format!("lib/libomptarget.so{version}")));
    }
}

#[track_caller]
fn assert_loads_liboffload_of(tree: &Path, file: &Path) {
    let loaded = isolated("ldd").arg(file).succeeds();
    assert!(loaded.contains(&format!("=> {}/lib/liboffload.so.0", tree.display())), "{loaded}");
}

#[test]
fn the_libraries_are_named_and_stay_loaded() {
    for library in ["liboffload.so.0", "libomptarget.so.22.1"] {
        let section = dynamic_section(library);
        assert!(section.contains(&format!("soname: [{library}]")), "{section}");
        assert!(section.contains("NODELETE"), "{section}");
    }
}

/// Each one would slow the start of every program, and libomp is the program's to choose.
#[test]
fn the_libraries_bring_no_other_runtime() {
    for library in ["liboffload.so", "libomptarget.so"] {
        let section = dynamic_section(library);
        for runtime in ["[libomp.", "[libgcc_s.", "[libstdc++."] {
            assert!(!section.contains(runtime), "{section}");
        }
    }
}

//! Releases of libgomp that this machine does not have, each played by a mock.

use std::fs;

use common::harness::{Outcome, prefix};

use super::program;
use crate::harness::{build, run};

fn with_symbol_versions(versions: &[&str]) -> Outcome {
    let loader = program("mock_libgomp.c", &[]);
    let variant = versions.concat();
    let script = loader.with_file_name(format!("{variant}.map"));
    fs::write(&script, versions.iter().map(|name| format!("{name} {{}};\n")).collect::<String>()).unwrap();
    let script = format!("--version-script={}", script.display());
    let flags = ["-DLIBRARY", "-shared", "-fPIC", "-Wl,-soname,libgomp.so.1", "-Xlinker", &script];
    let plugin = prefix().join("lib/offload/gomp/libgomp-plugin-nvptx.so.1");
    run(loader).arg(build("gomp/mock_libgomp.c", &variant, &flags)).arg(plugin).succeed()
}

#[test]
fn gcc_14_and_16_get_version_3() {
    for newest in ["GOMP_5.1.2", "GOMP_6.0.1"] {
        with_symbol_versions(&["GOMP_5.1", newest, "GOMP_PLUGIN_1.4"])
            .says(&["version 3\n", "only unified_address"]);
    }
}

#[test]
fn others_are_refused_with_the_reason() {
    let cases = [
        (["GOMP_5.0", "GOMP_5.0.1"], "is older than GCC 12"),
        (["GOMP_5.1", "GOMP_5.1.1"], "is from GCC 13, and has version 2"),
        (["GOMP_6.0.1", "GOMP_6.0.2"], "is newer than GCC 16"),
        (["GOMP_6.0.1", "GOMP_PLUGIN_1.5"], "is newer than GCC 16"),
    ];
    for (versions, reason) in cases {
        with_symbol_versions(&versions).says(&[
            "version 0\n",
            reason,
            "serves version 1 (GCC 12) and version 3",
        ]);
    }
}

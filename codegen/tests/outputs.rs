//! What is generated from the real spec, held against the facts of LLVM's API.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use offload_codegen::Output;

static OUTPUTS: LazyLock<Vec<Output>> =
    LazyLock::new(|| offload_codegen::generate(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).unwrap());

fn output(suffix: &str) -> &'static str {
    &OUTPUTS.iter().find(|output| output.path.ends_with(suffix)).unwrap().contents
}

fn compile_abi_checks(compiler: &str, language: &str, standard: &str) {
    let include = tempfile::tempdir().unwrap();
    fs::write(include.path().join("OffloadAPI.h"), output("OffloadAPI.h")).unwrap();
    let result = Command::new(compiler)
        .args(["-x", language, standard, "-Wall", "-Wextra", "-Werror", "-pedantic", "-fsyntax-only", "-I"])
        .arg(include.path())
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/abi.c"))
        .output()
        .unwrap();
    assert!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
}

#[test]
fn header_is_clean_c11() {
    compile_abi_checks("cc", "c", "-std=c11");
}

#[test]
fn header_is_clean_cpp17() {
    compile_abi_checks("c++", "c++", "-std=c++17");
}

#[test]
fn every_export_is_declared_defined_and_documented() {
    let exports = output("exports.map").lines().filter_map(|line| line.trim().strip_suffix(';'));
    let exports: BTreeSet<&str> = exports.filter(|name| name.starts_with("ol")).collect();
    let functions: Vec<_> = exports.iter().filter_map(|name| name.strip_suffix("WithCodeLoc")).collect();
    assert_eq!(exports.len(), 2 * functions.len());

    for name in &exports {
        for file in ["OffloadAPI.h", "generated.rs", "generated/mod.rs"] {
            assert!(output(file).contains(&format!(" {name}(")), "{file} lacks {name}");
        }
    }
    let from_llvm = |name: &&&str| output("api.md").contains(&format!("### {name}\n\n*Since"));
    assert_eq!(functions.iter().filter(from_llvm).count(), 53);
}

#[test]
fn conditions_come_before_null_handles_and_those_before_null_pointers() {
    let (_, body) = output("generated/mod.rs").split_once("fn olMemAllocAlignedWithCodeLoc").unwrap();
    let (checks, _) = body.split_once("api::").unwrap();
    let conditions: Vec<&str> = checks.split('"').skip(1).step_by(2).collect();
    assert_eq!(
        conditions,
        [
            "Size == 0",
            "Alignment == 0 || (Alignment & (Alignment - 1)) != 0",
            "Type == OL_ALLOC_TYPE_HOST",
            "Context == NULL",
            "Device == NULL",
            "AllocationOut == NULL",
        ]
    );
}

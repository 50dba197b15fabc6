//! The emitters take what the spec may gain, with no change of their own.

use std::fs;

use common::harness::prefix;
use tempfile::TempDir;

use crate::support::{Expect, STRICT, checkout, isolated, program};

#[test]
fn new_declarations_reach_every_language() {
    let root = TempDir::new().unwrap();
    let run = |program| {
        let mut command = isolated(program, "");
        command.current_dir(&root);
        command
    };
    let sources = ["api-spec", "bindings", "rustfmt.toml"].map(|name| checkout().join(name));
    run("cp").arg("-R").args(sources).arg(".").succeeds();
    fs::copy(program("future.toml"), root.path().join("api-spec/future.toml")).unwrap();
    let index = root.path().join("api-spec/api.toml");
    fs::write(&index, fs::read_to_string(&index).unwrap().replacen(",\n]", ", 'future.toml']", 1)).unwrap();
    for output in offload_codegen::generate(root.path()).unwrap() {
        let file = root.path().join(output.path);
        fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, output.contents)).unwrap();
    }

    let cpp = "#include <offload/offload.hpp>\nauto weights = &offload::GraphNode::weights;";
    fs::write(root.path().join("user.cpp"), cpp).unwrap();
    run("g++").args(STRICT).args(["-std=c++17", "-fsyntax-only", "-Iinclude", "user.cpp"]).succeeds();

    fs::write(root.path().join("user.f90"), "use offload, only: ol_get_graph_node_weights\nend\n").unwrap();
    let fortran = ["-std=f2018", "-fsyntax-only", "include/offload/offload.f90", "user.f90"];
    run("gfortran").args(STRICT).args(fortran).succeeds();

    let mut python = run("python3");
    python.env("PYTHONPATH", "bindings/python").env("LD_LIBRARY_PATH", prefix().join("lib"));
    python.args(["-c", "import offload; offload.GraphNode.weights, offload.Recipe().from_"]).succeeds();
}

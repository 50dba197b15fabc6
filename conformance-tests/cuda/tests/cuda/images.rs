use std::path::Path;

use offload_cuda_tests::{Launch, Outcome, build, source};

use crate::{case, copies, kernels};

fn refuse(name: &str, images: &[&Path]) -> Outcome {
    images.iter().fold(case("api/kernels.c", name), |run, image| run.arg(image)).succeed()
}

#[test]
fn a_wrong_architecture_names_both_and_the_flag() {
    refuse("invalid", &[&build::cubin("kernels.ptx", "sm_80")]).says(&["sm_80", "--offload-arch=sm_90"]);
}

#[test]
fn bitcode_is_refused_with_advice() {
    refuse("invalid", &[&build::device_code("rpc.c", &["-c", "-emit-llvm"])])
        .says(&["LLVM bitcode", "rebuild"]);
}

#[test]
fn an_image_that_needs_rpc_is_refused_with_advice() {
    refuse("invalid", &[&build::device_code("rpc.c", &[])]).says(&["RPC server", "rebuild"]);
}

#[test]
fn the_compilers_and_the_linkers_logs_reach_the_user() {
    let (caller, callee) = (source("images/caller.ptx"), source("images/callee.ptx"));
    refuse("uncompilable", &[&caller]).says(&["Undefined reference to 'callee'"]);
    refuse("unlinkable", &[&caller, &source("images/kernels.ptx")])
        .says(&["Undefined reference to 'callee'"]);
    refuse("unlinkable", &[&callee, &callee]).says(&["Multiple definition of 'callee'"]);
}

#[test]
fn only_a_value_that_the_image_has_no_bytes_for_is_copied() {
    let outcome = case("api/kernels.c", "initial_values").arg(kernels()).with("SNAPSHOT", 4).succeed();
    assert_eq!(copies(&outcome.calls_between("start", "patched")), 0);
    assert_eq!(copies(&outcome.calls_between("patched", "end")), 1);
    let launch = &outcome.log.launches[0];
    assert_eq!((launch.global("seven")[0], launch.global("unset")[0]), (8, 9));
}

/// The functions between `<array>_start` and `<array>_end`.
fn functions_in<'a>(launch: &'a Launch, array: &str) -> Vec<&'a str> {
    let word = |bytes: &[u8]| u64::from_le_bytes(bytes.try_into().unwrap());
    let [start, end] = ["start", "end"].map(|bound| word(launch.global(&format!("{array}_{bound}"))));
    let name =
        |entry| &*launch.functions.iter().find(|function| function.address == word(entry)).unwrap().name;
    launch.bytes_between(start, end).chunks(8).map(name).collect()
}

#[test]
fn constructors_and_destructors_are_launched_in_order_of_priority() {
    for flags in [&[][..], &["-S"]] {
        let run = case("api/scenarios.c", "constructors").arg(build::device_code("constructors.c", flags));
        let outcome = run.with("SNAPSHOT", 4096).succeed();
        let [init, work, fini] = &outcome.log.launches[..] else { panic!("{:?}", outcome.log.launches) };
        assert_eq!(
            [&init.kernel, &work.kernel, &fini.kernel],
            ["nvptx$device$init", "work", "nvptx$device$fini"]
        );
        assert_eq!([init.grid, init.block, fini.grid, fini.block], [[1; 3]; 4]);
        assert_eq!(
            functions_in(init, "__init_array"),
            ["construct_first", "construct_second", "construct_last"]
        );
        // That kernel walks backwards.
        assert_eq!(functions_in(fini, "__fini_array"), ["destroy_last", "destroy_first"]);
    }
}

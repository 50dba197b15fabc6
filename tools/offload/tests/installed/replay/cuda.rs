//! On the CUDA driver's double. It runs no kernel, so these compare what a kernel would find.

use std::env;

use serde_json::json;

use super::*;
use crate::support::on_double;

static ON_GPU: LazyLock<PathBuf> = LazyLock::new(|| {
    let toolchains = PathBuf::from(env::var_os("OFFLOAD_TOOLCHAINS").expect("run `cargo xtask test tools`"));
    let llvm = toolchains.join("llvm-19/usr/lib/llvm-19/lib");
    let mut clang = isolated("clang-19");
    clang.args(["--offload-arch=sm_90", "-foffload-lto", "-Wno-unknown-cuda-version"]);
    clang.arg(format!("--cuda-path={}", toolchains.join("cuda/toolkit").display()));
    clang
        .arg("-idirafter")
        .arg(llvm.join("clang/19/include"))
        .arg("-L")
        .arg(prefix().join("lib"))
        .arg("-L")
        .arg(llvm);
    build("recorded_on_gpu", &mut clang)
});

/// What the command printed, and the double's account of each region's kernel.
fn launches(studio: &Studio, command: &mut Command) -> (String, Vec<Value>) {
    let log = studio.0.path("log");
    let output =
        on_double(command, "90").env("CUDA_DOUBLE_LOG", &log).env("CUDA_DOUBLE_SNAPSHOT", "4096").succeeds();
    let events = fs::read_to_string(&log).unwrap();
    fs::remove_file(log).unwrap();
    let events = events.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    (
        output,
        events.filter(|it| it["kernel"].as_str().is_some_and(|name| name.starts_with("__omp"))).collect(),
    )
}

fn record(studio: &Studio, case: &str) -> Vec<Value> {
    launches(studio, studio.record_program(&ON_GPU, case).env("OMP_NUM_TEAMS", "100")).1
}

fn hexadecimal(word: u64) -> String {
    word.to_le_bytes().iter().map(|byte| format!("{byte:02x}")).collect()
}

fn word(bytes: &Value, index: usize) -> u64 {
    u64::from_str_radix(&bytes.as_str().unwrap()[16 * index..][..16], 16).unwrap().swap_bytes()
}

#[track_caller]
fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|item| item["name"] == name).unwrap()
}

/// The bytes that the launch can reach at `address`.
#[track_caller]
fn bytes_at(launch: &Value, address: u64, size: usize) -> &str {
    let holder = |memory: &&Value| {
        address.wrapping_sub(memory["address"].as_u64().unwrap()) < memory["size"].as_u64().unwrap()
    };
    let memory = launch["memory"].as_array().unwrap().iter().find(holder).expect("the address is in reach");
    &memory["bytes"].as_str().unwrap()[2 * (address - memory["address"].as_u64().unwrap()) as usize..]
        [..2 * size]
}

#[test]
fn a_replay_has_the_same_geometry_addresses_and_contents() {
    let studio = Studio::new();
    let [recorded] = record(&studio, "linked").try_into().unwrap();
    let (output, replayed) = launches(&studio, &mut studio.replay("--verify"));
    let [replayed] = replayed.try_into().unwrap();
    assert_says(&output, &["on device 0 (sm_90)", "verified", "changes none"]);
    assert_eq!((&recorded["grid"], &recorded["shared"]), (&json!([100, 1, 1]), &json!(512)));
    for field in ["kernel", "grid", "block", "shared"] {
        assert_eq!(recorded[field], replayed[field], "{field}");
    }
    let arguments = |launch: &Value| launch["arguments"].as_array().unwrap()[1..].to_vec();
    assert_eq!(arguments(&recorded), arguments(&replayed));

    for launch in [&recorded, &replayed] {
        // The launch environment: two counters at zero, and the reduction's buffer.
        let environment = word(&launch["arguments"][0], 0);
        assert_eq!(bytes_at(launch, environment, 16), hexadecimal(0) + &hexadecimal(environment + 256));
    }
    let addresses = arguments(&replayed).iter().map(|argument| word(argument, 0)).collect::<Vec<_>>();
    let starts_with = |word| {
        addresses.iter().find(|&&it| it >> 40 == 0x20 && bytes_at(&replayed, it, 8) == hexadecimal(word))
    };
    assert!(starts_with(77).is_some(), "the firstprivate array");
    let second = word(&bytes_at(&replayed, *starts_with(1).expect("the list"), 16).into(), 1);
    assert_eq!(bytes_at(&replayed, second, 16), hexadecimal(2) + &hexadecimal(0));
}

#[test]
fn pointers_follow_the_variables_functions_and_managed_memory_that_move() {
    let studio = Studio::new();
    let [recorded] = record(&studio, "moving").try_into().unwrap();
    let [replayed] = launches(&studio, &mut studio.replay("--verify")).1.try_into().unwrap();
    let table = |launch: &Value| named(&launch["globals"], "table").clone();
    assert_eq!(word(&table(&replayed)["bytes"], 1), 42, "what the program sent");
    for launch in [&recorded, &replayed] {
        let pointers = &named(&launch["globals"], "pointers")["bytes"];
        assert_eq!(word(pointers, 0), table(launch)["address"].as_u64().unwrap() + 8);
        assert_eq!(word(pointers, 1), named(&launch["functions"], "twice")["address"]);
        assert_eq!(bytes_at(launch, word(pointers, 2), 8), hexadecimal(99));
    }
}

#[test]
fn what_a_lane_keeps_for_later_is_not_stored() {
    let studio = Studio::new();
    record(&studio, "two");
    for path in studio.files("json") {
        let memory = description(&path)["memory"].as_array().unwrap().clone();
        assert_eq!(memory.iter().filter(|it| it["kind"] != "variable").count(), 1);
    }
    assert_says(&launches(&studio, &mut studio.replay("--verify")).0, &["2 of 2 recordings verified"]);
}

#[test]
fn a_sweep_launches_each_shape() {
    let studio = Studio::new();
    record(&studio, "linked");
    let shapes = |options| {
        let (output, launches) = launches(&studio, &mut studio.replay(options));
        assert_says(&output, &["best: "]);
        let mut shapes: Vec<_> = launches
            .iter()
            .map(|it| [&it["grid"][0], &it["block"][0]].map(|it| it.as_u64().unwrap()))
            .collect();
        shapes.retain(|[teams, _]| *teams != 100);
        shapes
    };
    let chosen = [[200, 32], [200, 64], [400, 32], [400, 64]].map(|shape| [shape; 2]);
    assert_eq!(shapes("--teams 200..400 --threads 32,64 --repeat 1"), chosen.as_flattened());
    let usual = shapes("--sweep --repeat 1");
    assert!(usual.contains(&[132, 32]) && usual.contains(&[132 * 32, 128]), "{usual:?}");
}

#[test]
fn a_fault_a_taken_range_and_a_missing_card_are_errors() {
    let studio = Studio::new();
    record(&studio, "linked");
    let error =
        on_double(&mut studio.replay(""), "90").env("CUDA_DOUBLE_FAULT", "linked").fails_with(TROUBLE);
    assert_says(&error, &["faulted", "ILLEGAL_ADDRESS"]);
    assert_says(&on_double(&mut studio.replay(""), "80").fails_with(TROUBLE), &["it is for sm_90", "sm_80"]);
    studio.edit(|description| memory(description, "sum")["address"] = "0x7ff000000000".into());
    assert_says(
        &on_double(&mut studio.replay(""), "90").fails_with(TROUBLE),
        &["cannot have the addresses that it had"],
    );
}

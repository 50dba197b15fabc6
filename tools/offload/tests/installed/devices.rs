use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Expect, Scratch, offload, on_double};

fn devices(count: &str) -> Command {
    let mut command = offload();
    command.arg("devices").env("OFFLOAD_HOST_DEVICES", count);
    command
}

fn inventory(count: &str) -> Value {
    serde_json::from_str(&devices(count).arg("--json").succeeds()).unwrap()
}

#[test]
fn json_describes_each_device() {
    let inventory = inventory("3");
    let devices = inventory["devices"].as_array().unwrap();
    let uids: BTreeSet<_> = devices.iter().map(|device| device["uid"].as_str().unwrap()).collect();
    assert_eq!((devices.len(), uids.len()), (3, 3));
    for device in devices {
        assert_eq!(device["backend"], "host");
        for text in ["name", "product_name", "architecture"] {
            assert_ne!(device[text].as_str().unwrap(), "", "{text}");
        }
        for amount in ["compute_units", "memory_bytes"] {
            assert_ne!(device[amount].as_u64().unwrap(), 0, "{amount}");
        }
    }
    assert_eq!(
        inventory["unavailable"],
        json!(
            ["remote", "cuda", "amdgpu"]
                .map(|backend| json!({ "backend": backend, "reason": "OFFLOAD_BACKENDS leaves it out" }))
        )
    );
}

#[test]
fn the_table_lists_the_same_devices() {
    let (table, inventory) = (devices("2").succeeds(), inventory("2"));
    let first_column: Vec<_> = table
        .lines()
        .take_while(|line| !line.is_empty())
        .map(|line| line.split("  ").next().unwrap())
        .collect();
    let uid = |index: usize| inventory["devices"][index]["uid"].as_str().unwrap();
    assert_eq!(first_column, ["UID", uid(0), uid(1)]);
}

#[test]
fn a_back_end_with_no_devices_says_why() {
    let inventory = inventory("0");
    assert_eq!(inventory["devices"], json!([]));
    assert_eq!(inventory["unavailable"][3]["backend"], "host");
    let reason = inventory["unavailable"][3]["reason"].as_str().unwrap();
    assert!(reason.contains("OFFLOAD_HOST_DEVICES"), "{reason}");

    let expected = format!(
        "No devices.\n\nBack ends with no devices:\n  remote: OFFLOAD_BACKENDS leaves it out\n  \
         cuda: OFFLOAD_BACKENDS leaves it out\n  amdgpu: OFFLOAD_BACKENDS leaves it out\n  host: {reason}\n"
    );
    assert_eq!(devices("0").succeeds(), expected);
}

#[test]
fn gpus_come_before_cpu_devices() {
    let inventory: Value =
        serde_json::from_str(&on_double(&mut devices("1"), "90,80").arg("--json").succeeds()).unwrap();
    let listed = inventory["devices"].as_array().unwrap();
    assert_eq!(listed.iter().map(|device| &device["backend"]).collect::<Vec<_>>(), ["cuda", "cuda", "host"]);
    assert_eq!([&listed[0]["architecture"], &listed[1]["architecture"]], ["sm_90", "sm_80"]);
}

#[test]
fn peers_devices_come_before_gpus() {
    let mut command = devices("1");
    on_double(&mut command, "90").env("OFFLOAD_BACKENDS", "host,cuda,remote").env("OFFLOAD_REMOTE", "local");
    let inventory: Value = serde_json::from_str(&command.arg("--json").succeeds()).unwrap();
    let listed = inventory["devices"].as_array().unwrap();
    let uids: Vec<_> = listed.iter().map(|device| device["uid"].as_str().unwrap()).collect();
    assert_eq!((uids.len(), &listed[1]["backend"]), (3, &json!("cuda")));
    assert_eq!(uids[0], format!("local/{}", uids[2]));
    assert_eq!(listed[0]["product_name"], listed[2]["product_name"]);
}

#[test]
fn a_peer_that_gives_no_devices_is_explained() {
    // With no ssh on the path, no connection is attempted.
    for (peers, expected) in [("", "OFFLOAD_REMOTE"), ("ssh://far.invalid", "ssh://far.invalid")] {
        let mut command = devices("1");
        command
            .env("OFFLOAD_BACKENDS", "host,remote")
            .env("OFFLOAD_REMOTE", peers)
            .env("PATH", "/nonexistent");
        let table = command.succeeds();
        let reason = table.lines().find_map(|line| line.strip_prefix("  remote: "));
        assert!(reason.is_some_and(|it| it.contains(expected)), "{table}");
    }
}

#[test]
fn a_driver_that_gives_no_gpus_is_explained() {
    let scratch = Scratch::new();
    fs::write(scratch.path("libcuda.so.1"), "").unwrap();
    for (variable, value, expected) in [
        ("LD_LIBRARY_PATH", scratch.path(".").to_str().unwrap(), "libcuda.so.1"),
        ("CUDA_DOUBLE_VERSION", "10020", "10.2"),
        ("CUDA_DOUBLE_DEVICES", "0", "no GPU"),
    ] {
        let table = on_double(&mut devices("1"), "90").env(variable, value).succeeds();
        let (listed, reason) = table.split_once("\n  cuda: ").unwrap();
        assert!(listed.contains("x86_64-0") && reason.contains(expected), "{table}");
    }
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let output = devices("1").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_full_disk_is_an_error() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let message = devices("1").stdout(full).fails_with(1);
    assert!(message.starts_with("offload: cannot write to standard output: No space"), "{message}");
}

//! A recording of version 1, written by hand. It must run in every later release, so never change it.

use offload_recording::{Files, Folder};

use super::*;

const KERNEL: &str = "
    long total;
    void follow(void *environment, long **cell, long factor) { total += **cell *= factor; }
";

const DESCRIPTION: &str = r#"{
  "format": "offload-record",
  "version": 1,
  "kernel": "follow",
  "source": null,
  "device": {
    "number": 0,
    "architecture": "x86_64",
    "variables": {},
    "setup": {"cpu": {"image_address": "0x7f0000000000", "image_size": 65536, "libomp": null, "threads": 1, "teams": 0, "teams_thread_limit": 0}}
  },
  "image": {"file": "IMAGE", "indirect": []},
  "launch": {
    "arguments": ["0x200000000000", "0x3"], "environment": "first", "teams": [1, 0, 0], "threads": [0, 0, 0],
    "strict_teams": false, "strict_threads": false, "cooperative": false, "trip_count": 0, "group_memory": 0, "fallback": "abort"
  },
  "memory": [
    {"name": "cell", "kind": "fixed", "address": "0x200000000000", "size": 8, "before": {"file": "MEMORY", "offset": 0}, "after": {"file": "MEMORY", "offset": 0}},
    {"name": null, "kind": "managed", "address": "0x7e0000000008", "size": 8, "before": {"file": "MEMORY", "offset": 8}, "after": {"file": "MEMORY", "offset": 16}},
    {"name": "total", "kind": "variable", "address": "0x7d0000000000", "size": 8, "before": {"file": "MEMORY", "offset": 24}, "after": {"file": "MEMORY", "offset": 32}}
  ],
  "files": FILES
}"#;

const MEMORY: [u64; 5] = [0x7e00_0000_0008, 7, 21, 100, 121];

#[test]
fn it_verifies() {
    let (studio, mut files) = (Studio::new(), Files::new());
    let (source, image) = (studio.0.path("kernel.c"), studio.0.path("kernel.so"));
    fs::write(&source, KERNEL).unwrap();
    isolated(CLANG).args(["-shared", "-fPIC", "-nostdlib", "-o"]).arg(&image).arg(source).succeeds();
    let mut folder = Folder::create(&studio.folder()).unwrap();
    let image = folder.store(&fs::read(image).unwrap(), "image", &mut files).unwrap();
    let memory = folder.store(MEMORY.map(u64::to_le_bytes).as_flattened(), "memory", &mut files).unwrap();
    let files = serde_json::to_string(&files).unwrap();
    let text = DESCRIPTION.replace("IMAGE", &image).replace("MEMORY", &memory).replace("FILES", &files);
    fs::write(studio.folder().join("by-hand.json"), text).unwrap();
    assert_says(&studio.replay("--verify").succeeds(), &["verified 24 bytes, of which the kernel changes 2"]);
}

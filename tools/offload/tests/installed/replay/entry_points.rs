//! `__tgt_activate_record_replay` and `__tgt_target_kernel_replay`.

use super::*;

#[test]
fn a_program_can_start_its_own_recording_at_an_address_of_its_choice() {
    let studio = Studio::new();
    let second_call = studio.record("activates").env_remove("LIBOMPTARGET_RECORD").fails_with(0);
    assert_says(&second_call, &["it is being recorded already"]);
    assert_eq!(studio.description()["memory"][0]["address"], "0x300000000000");
    assert_eq!(studio.verify(), 1);
}

#[test]
fn a_tool_can_replay_a_block_of_memory() {
    let studio = Studio::new();
    let errors = studio.record("replays").env_remove("LIBOMPTARGET_RECORD").fails_with(0);
    assert_says(
        &errors,
        &["has not set the device up", "do not lie in the reserved range", "there cannot be -1 bytes"],
    );
    let [output] = studio.files(".replay.output").try_into().unwrap();
    let expected = [0x3000_0000_0010_u64, 5, 0, 42].map(u64::to_le_bytes);
    assert_eq!(fs::read(output).unwrap(), expected.as_flattened());
}

#[test]
fn llvms_own_tool_replays_on_this_runtime() {
    let studio = Studio::new();
    let write = |name: &str, contents: &[u8]| fs::write(studio.folder().join(name), contents).unwrap();
    write(
        "scale.c",
        b"void scale(void *environment, long *pair, long factor) { pair[1] = pair[0] * factor; }",
    );
    let mut clang = isolated(CLANG);
    clang
        .args(["-shared", "-fPIC", "-nostdlib", "scale.c", "-o", "scale.image"])
        .current_dir(studio.folder())
        .succeeds();
    let start = 0x3000_0000_0000_u64;
    let description = serde_json::json!({
        "Name": "scale", "DeviceId": 0, "NumTeamsClause": 1, "ThreadLimitClause": 1, "LoopTripCount": 0,
        "BumpAllocVAStart": start, "DeviceMemorySize": 16, "NumArgs": 3, "ArgPtrs": [0, start, 7], "ArgOffsets": [0, 0, 0],
    });
    let pair = |second| [6_u64, second].map(u64::to_le_bytes).concat();
    write("scale.json", description.to_string().as_bytes());
    write("scale.globals", &[]);
    write("scale.memory", &pair(0));
    write("scale.original.output", &pair(42));

    let tool = isolated(CLANG).arg("-print-prog-name=llvm-omp-kernel-replay").succeeds();
    let mut replay = offload();
    replay.args(["run", "--", tool.trim(), "--verify", "scale.json"]).current_dir(studio.folder());
    assert_says(&replay.succeeds(), &["verified"]);
    assert_eq!(fs::read(studio.folder().join("scale.replay.output")).unwrap(), pair(42));
}

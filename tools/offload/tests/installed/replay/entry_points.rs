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

//! `offload serve` with no client. The tests of remote devices give it one.

use crate::support::{Expect, offload};

#[test]
fn it_greets_and_ends_with_its_input() {
    let greeting = format!("offload-remote 2 {}\n", std::env::consts::ARCH);
    assert!(offload().arg("serve").succeeds().starts_with(&greeting));
}

#[test]
fn a_local_server_needs_its_parents_memory() {
    let message = offload().args(["serve", "--local"]).fails_with(1);
    assert!(message.starts_with("offload: ") && message.contains("no client"), "{message}");
}

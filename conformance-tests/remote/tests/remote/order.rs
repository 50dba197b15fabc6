//! When commands take effect, and on which memory.

use crate::client::Client;
use crate::mock::{PEER, RUN_HERE, Script};
use crate::process::eventually;

fn case(name: &str, peers: &str) -> Client {
    Client::case("order.c", name).peers(peers)
}

#[test]
fn random_commands_on_every_kind_of_memory_agree_with_a_model() {
    let (ssh, client) = (Script::new(), || Client::case("order.c", "random_commands").env("ROUNDS", "25"));
    client().peers("local").succeed();
    ssh.serve(client(), RUN_HERE).env("OFFLOAD_REMOTE", PEER).succeed();
}

#[test]
fn two_queues_may_wait_for_each_others_events_at_once() {
    case("crossed_waits", "local").succeed();
}

#[test]
fn a_queue_leaves_memory_alone_once_it_has_reported_its_peer_lost() {
    case("lost_behind_another_peer", "local,local").succeed().assert_failures(2, &["give_up"]);
}

#[test]
fn a_copy_that_nothing_waits_for_is_made() {
    let mut run = case("lone_copy", "local").start();
    run.reach("queued");
    assert!(eventually(|| run.stdout().contains("out 7")), "{run}");
    run.resume();
    run.succeed();
}

#[test]
fn registered_memory_is_not_mistaken_for_the_servers_own() {
    let ssh = Script::new();
    let client = ssh.serve(Client::case("order.c", "register_the_stack"), RUN_HERE);
    client.env("OFFLOAD_REMOTE", PEER).under(["setarch", "-R"]).succeed();
}

#[test]
fn a_crash_is_explained_to_a_program_that_blocks_signals() {
    case("crash_with_signals_blocked", "local").succeed().assert_failures(1, &["store", "at address 0x8"]);
}

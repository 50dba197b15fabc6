//! What goes over a connection, and what waits for what. No verdict here depends on time.

use crate::client::Client;
use crate::mock::{PEER, Script, Tap};
use crate::peers;
use crate::process::{KillOnDrop, Process, Signal, eventually};

/// Text in `programs/kernels.c`.
const FINGERPRINT: &str = "the fingerprint of the image";

#[test]
fn an_image_is_sent_once_and_released_with_its_last_program() {
    let tap = Tap::new();
    let mut run = tap.serve(Client::case("work.c", "load_several_times")).start();
    let relay = tap.relay();
    let server = run.reach("before").server();
    let images = |server: &Process| {
        server.read("maps").lines().filter(|it| it.contains("r-xp") && it.contains("memfd")).count()
    };
    assert!(eventually(|| images(&server) == 0));
    assert_eq!(relay.to_server.count(FINGERPRINT), 1);

    run.resume().reach("loaded");
    assert_eq!((relay.to_server.count(FINGERPRINT), images(&server)), (2, 3));
    run.resume().reach("destroyed");
    assert!(eventually(|| images(&server) == 0), "{}", server.read("maps"));
    run.resume();
    run.succeed();
    assert_eq!(relay.to_server.count(FINGERPRINT), 3, "the server kept the image");
}

/// The server computes the result before the client hears anything, and the client ends before the server hears more.
#[test]
fn a_warm_region_with_small_maps_is_one_round_trip() {
    let tap = Tap::new();
    let mut run = tap.serve(Client::case("work.c", "warm_region")).start();
    let relay = tap.relay();
    run.reach("warm");
    relay.to_client.hold();
    run.resume();
    assert!(eventually(|| relay.to_client.count("IN!ONE!TRIP") == 1), "the client waits for a reply: {run}");
    relay.to_server.hold();
    relay.to_client.release();
    run.reach("done");
    relay.to_server.release();
    run.resume();
    assert_eq!(run.succeed().values("result"), ["COLD", "IN!ONE!TRIP"]);
}

#[test]
fn an_endless_kernel_holds_up_neither_another_queue_nor_another_peer() {
    for peer in peers() {
        Client::case("work.c", "work_beside_a_busy_queue").peers(&format!("{peer},local")).succeed();
    }
}

#[test]
fn a_peer_that_takes_no_more_bytes_does_not_hold_up_another() {
    for peer in peers() {
        let mut run =
            Client::case("work.c", "work_beside_a_stalled_peer").peers(&format!("{peer},local")).start();
        let server = KillOnDrop(run.reach("ready").server());
        server.0.stop();
        run.resume().reach("the other peer worked");
        server.0.signal(Signal::CONT);
        run.resume();
        run.succeed();
    }
}

#[test]
fn a_copy_of_128_mib_takes_little_memory_on_either_side() {
    const ALLOWED: usize = 32 << 20;
    for peer in peers() {
        let mut run = Client::case("work.c", "copy_much").peers(&peer).start();
        let sides = [run.reach("both ends are in memory").process(), run.server()];
        let before = sides.each_ref().map(Process::peak_memory);
        run.resume().reach("copied");
        for (side, before) in sides.iter().zip(before) {
            let growth = side.peak_memory().saturating_sub(before);
            assert!(before > 128 << 20 && growth < ALLOWED, "over {peer}, {before} bytes grew by {growth}");
        }
        run.resume();
        run.succeed();
    }
}

#[test]
fn two_peers_may_give_the_same_address() {
    let ssh = Script::new();
    let client = ssh.serve(Client::case("work.c", "equal_addresses"), r#"exec setarch -R sh -c "$command""#);
    let client = client.env("OFFLOAD_REMOTE", format!("{PEER},{PEER}"));
    // Threads' stacks and heaps come in any order, so now and then the servers differ.
    let is_equal = |_| client.succeed().values("addresses") == ["equal"];
    assert!((0..50).any(is_equal), "the addresses were never equal");
}

//! What must not be mistaken for a silent peer. Each lasts longer than the default timeout.

use std::thread::sleep;
use std::time::Duration;

use crate::client::{Client, Running};
use crate::mock::{PEER, RUN_HERE, Script, Tap};
use crate::peers;
use crate::process::{KillOnDrop, Signal};

const LONG: Duration = Duration::from_secs(2);

fn case(name: &str) -> Client {
    Client::case("faults.c", name).default_timeout()
}

#[test]
fn a_long_kernel_and_a_long_rest() {
    let runs = ["long_kernel", "long_rest"].map(|name| peers().map(|peer| case(name).peers(&peer).start()));
    runs.into_iter().flatten().for_each(|run| drop(run.succeed()));
}

/// As when the user types a password.
#[test]
fn a_slow_login() {
    let ssh = Script::new();
    let client = ssh.serve(Client::case("work.c", "list").default_timeout(), &format!("sleep 2; {RUN_HERE}"));
    let run = client.env("OFFLOAD_REMOTE", PEER).succeed();
    assert_eq!(run.values("device"), [PEER, "here"], "{run}");
}

#[test]
fn a_link_so_slow_that_no_frame_ends() {
    let tap = Tap::new();
    let mut run = tap.serve(case("download")).start();
    let relay = tap.relay();
    run.reach("ready");
    relay.to_client.hold();
    run.resume();
    for _ in 0..20 {
        sleep(LONG / 20);
        relay.to_client.drip(100);
    }
    relay.to_client.release();
    run.succeed();
}

/// A debugger stops the client alone. The shell's job control stops its children too, and they wake in any order.
#[test]
fn a_pause_of_the_client_with_or_without_its_children() {
    let pause = |peer: &str, with_children: bool| -> (Running, Vec<KillOnDrop>) {
        let mut run = case("idle").peers(peer).start();
        let client = run.reach("ready").process();
        let children = if with_children { client.descendants() } else { Vec::new() };
        [&client].into_iter().chain(&children).for_each(|process| process.stop());
        (run, children.into_iter().map(KillOnDrop).collect())
    };
    let paused: Vec<_> = peers().iter().flat_map(|peer| [pause(peer, false), pause(peer, true)]).collect();
    sleep(LONG);
    for (mut run, children) in paused {
        run.process().signal(Signal::CONT);
        run.resume();
        sleep(Duration::from_millis(50));
        children.iter().for_each(|child| child.0.signal(Signal::CONT));
        run.succeed();
    }
}

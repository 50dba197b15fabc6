//! A peer that crashes, dies or falls silent. Each case goes on to use the other devices.

use std::time::{Duration, Instant};

use crate::client::{Client, Running};
use crate::mock::{Flow, PEER, Tap};
use crate::peers;
use crate::process::{KillOnDrop, Signal};

const PROMISED: Duration = Duration::from_secs(2);
/// The errors of the case `waiters`: five ways to wait, and two later calls.
const WAITERS: usize = 5 + 2;

fn case(name: &str, first_peer: &str) -> Client {
    Client::case("faults.c", name).peers(&format!("{first_peer},local"))
}

/// A busy machine can make any one attempt late, but not a late runtime early.
fn assert_in_time(attempt: impl Fn() -> Duration) {
    let mut times = Vec::new();
    let is_in_time = (0..5).any(|_| {
        times.push(attempt());
        times.last() < Some(&PROMISED)
    });
    assert!(is_in_time, "the waiters failed after {times:?}");
}

/// Gives the time from the fault until every waiter had its error, and the server.
fn time_to_fail(
    mut run: Running,
    peer: &str,
    errors: usize,
    fault: impl FnOnce(&Running),
) -> (Duration, KillOnDrop) {
    let server = KillOnDrop(run.reach("waiting").server());
    let start = Instant::now();
    fault(&run);
    run.resume().reach("woken");
    let time = start.elapsed();
    // A stopped server would keep its ssh, and so the client's standard error.
    server.0.signal(Signal::CONT);
    run.resume();
    run.succeed().assert_failures(errors, &[peer]);
    (time, server)
}

fn time_to_fail_and_end(run: Running, peer: &str, errors: usize, fault: impl FnOnce(&Running)) -> Duration {
    let (time, server) = time_to_fail(run, peer, errors, fault);
    server.0.assert_ends();
    time
}

/// `fault` is done to both directions.
fn time_to_fail_in_relay(client: Client, fault: fn(&Flow)) -> Duration {
    let tap = Tap::new();
    let run = tap.serve(client).start();
    let relay = tap.relay();
    let flows = [&relay.to_client, &relay.to_server];
    let (time, server) = time_to_fail(run, PEER, WAITERS, |_| flows.into_iter().for_each(fault));
    // A server cannot tell a silent link from a stopped client, so it lasts until its sshd gives up.
    flows.into_iter().for_each(Flow::cut);
    server.0.assert_ends();
    time
}

#[test]
fn a_missing_map_faults_and_the_program_lives() {
    for peer in peers() {
        let run = case("missing_map", &peer).succeed();
        run.assert_failures(3, &[&peer, "store", "SIGSEGV", &run.values("address")[0]]);
    }
}

/// A debugger turns randomisation off, and a server that inherited that would have a stack at the same address.
#[test]
fn a_missing_map_faults_even_with_fixed_addresses() {
    case("missing_map", "local").under(["setarch", "-R"]).succeed().assert_failures(3, &["store", "SIGSEGV"]);
}

#[test]
fn a_kernel_that_aborts_overflows_its_stack_or_exits_ends_only_its_server() {
    for peer in peers() {
        case("abort", &peer).succeed().assert_failures(3, &[&peer, "give_up", "SIGABRT"]);
        case("overflow", &peer).succeed().assert_failures(3, &[&peer, "recurse", "SIGSEGV"]);
        case("exit", &peer).succeed().assert_failures(3, &[&peer, "status: 7"]);
    }
}

#[test]
fn what_a_kernel_printed_before_it_crashed_arrives() {
    for peer in peers() {
        case("last_words", &peer).succeed().assert_warns(&["last words\n"]);
    }
}

#[test]
fn a_restart_of_the_library_brings_a_new_server() {
    for peer in peers() {
        case("restart_after_a_crash", &peer).succeed();
    }
}

#[test]
fn a_killed_server_fails_every_waiter_in_time() {
    for peer in peers() {
        let kill = |run: &Running| run.server().signal(Signal::KILL);
        assert_in_time(|| time_to_fail_and_end(case("waiters", &peer).start(), &peer, WAITERS, kill));
    }
}

#[test]
fn a_cut_link_fails_every_waiter_in_time() {
    assert_in_time(|| time_to_fail_in_relay(Client::case("faults.c", "waiters"), Flow::cut));
}

#[test]
fn a_link_that_drops_everything_fails_every_waiter_in_time() {
    assert_in_time(|| {
        time_to_fail_in_relay(Client::case("faults.c", "waiters").default_timeout(), Flow::hold)
    });
}

#[test]
fn a_stopped_server_fails_every_waiter_in_time() {
    std::thread::scope(|scope| {
        for peer in peers() {
            for (name, errors) in [("waiters", WAITERS), ("stall_in_a_copy", 3)] {
                let peer = peer.clone();
                let attempt = move || {
                    let run = case(name, &peer).default_timeout().start();
                    time_to_fail_and_end(run, &peer, errors, |run| run.server().stop())
                };
                scope.spawn(|| assert_in_time(attempt));
            }
        }
    });
}

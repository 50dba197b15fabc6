//! The greeting and the frames, when the other end gets them wrong.

use std::env::consts::ARCH;
use std::io::Write;

use crate::client::{Client, Running, offload};
use crate::mock::{PEER, RUN_HERE, Script, Tap, frame_header, greeting};
use crate::process::eventually;

const FRAME_LIMIT: u32 = 16 << 20;

/// Each with what the error must say.
fn bad_greetings() -> [(String, Vec<&'static str>); 2] {
    [
        (format!("offload-remote 999 {ARCH}\n"), vec!["version", "999"]),
        ("offload-remote 2 s390x\n".into(), vec!["s390x", ARCH]),
    ]
}

fn bad_frames() -> [Vec<u8>; 6] {
    [
        frame_header(FRAME_LIMIT + 1, 0),
        frame_header(1, FRAME_LIMIT + 1),
        frame_header(u32::MAX, u32::MAX),
        frame_header(0, 0),
        // No message has this number, and no number has this form.
        [frame_header(2, 0), vec![0xff, 0x7f]].concat(),
        [frame_header(16, 0), vec![0xff; 16]].concat(),
    ]
}

/// Lists the devices, with a first peer that says `bytes` and then nothing.
fn list_with_server_saying(bytes: &[u8]) -> Running {
    let tap = Tap::new();
    let run = tap.serve(Client::case("work.c", "list")).start();
    let mut stream = tap.accept();
    // The client may hang up before the end.
    _ = stream.write_all(bytes);
    let run = run.succeed();
    assert_eq!(run.values("device"), ["local", "here"], "{run}");
    run.assert_warns(&[PEER]);
    run
}

/// Runs a server whose client says `bytes` and then nothing.
fn serve_client_saying(bytes: &[u8]) -> Running {
    let mut server = Client::new(vec![offload().into(), "serve".into()]).start();
    assert!(eventually(|| server.stdout().starts_with(&greeting())), "{server}");
    assert_eq!(server.send(bytes).finish().code(), Some(1), "after {bytes:x?}: {server}");
    assert!(!server.stderr().is_empty() && !server.stderr().contains("panic"), "{server}");
    server
}

#[test]
fn a_client_refuses_another_version_or_architecture() {
    for (greeting, reasons) in bad_greetings() {
        list_with_server_saying(greeting.as_bytes()).assert_warns(&reasons);
    }
}

#[test]
fn a_server_refuses_another_version_or_architecture() {
    for (greeting, reasons) in bad_greetings() {
        serve_client_saying(greeting.as_bytes()).assert_warns(&reasons);
    }
}

#[test]
fn what_a_login_prints_before_the_greeting_does_no_harm() {
    for noise in [r"Welcome\n\nYou have mail\n", r"no newline", r"\033[1m\377\0\r\n"] {
        let (ssh, action) = (Script::new(), format!("printf '{noise}'; {RUN_HERE}"));
        let run = ssh.serve(Client::case("work.c", "list"), &action).env("OFFLOAD_REMOTE", PEER).succeed();
        assert_eq!(run.values("device"), [PEER, "here"], "after {noise}: {run}");
    }
}

#[test]
fn endless_noise_is_not_waited_out() {
    list_with_server_saying(&b"y\n".repeat(4 << 20));
    list_with_server_saying(&b"y".repeat(8 << 20));
}

#[test]
fn a_client_drops_a_server_whose_first_frame_is_bad() {
    for frame in bad_frames() {
        list_with_server_saying(&[greeting().into_bytes(), frame].concat());
    }
}

#[test]
fn a_server_ends_with_an_error_at_a_bad_frame() {
    for frame in bad_frames() {
        serve_client_saying(&[greeting().into_bytes(), frame].concat());
    }
}

#[test]
fn a_bad_frame_in_either_direction_ends_that_connection_alone() {
    for (frame, to_client) in bad_frames().iter().flat_map(|frame| [(frame, true), (frame, false)]) {
        let tap = Tap::new();
        let mut run = tap.serve(Client::case("faults.c", "use_until_failure")).start();
        let relay = tap.relay();
        let server = run.reach("ready").server();
        (if to_client { &relay.to_client } else { &relay.to_server }).insert(frame);
        run.resume();
        run.succeed().assert_failures(3, &[PEER]);
        server.assert_ends();
    }
}

#[test]
fn the_limit_of_a_frame_is_stated() {
    let frame = [greeting().into_bytes(), frame_header(1, FRAME_LIMIT + 1)].concat();
    for run in [list_with_server_saying(&frame), serve_client_saying(&frame)] {
        assert!(["16 MiB", &FRAME_LIMIT.to_string()].iter().any(|it| run.stderr().contains(it)), "{run}");
    }
}

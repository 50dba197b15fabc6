//! `OFFLOAD_REMOTE` as people type it, and what ssh is asked to do with it.

use std::fs;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;

use common::harness::prefix;

use crate::client::{Client, Running, SSHD, offload};
use crate::mock::{PEER, RUN_HERE, Script};

fn list() -> Client {
    Client::case("work.c", "list")
}

/// Returns the run, and ssh's arguments but for the remote command.
fn list_with_mock(peers: &str, action: &str) -> (Running, Vec<Vec<String>>) {
    let ssh = Script::new();
    let run = ssh.serve(list(), action).env("OFFLOAD_REMOTE", peers).succeed();
    let mut calls = ssh.calls();
    calls.iter_mut().for_each(|call| drop(call.pop()));
    (run, calls)
}

#[test]
fn peers_devices_are_numbered_first_in_the_order_of_the_list() {
    let run = list().peers(&format!("local,{},local", SSHD.peer())).succeed();
    assert_eq!(run.values("device"), ["local", &SSHD.peer(), "local#2", "here"], "{run}");
    assert_eq!(run.stderr(), "");
}

#[test]
fn spaces_case_quotes_and_stray_commas_do_not_matter() {
    for (peers, count) in [
        ("", 0),
        ("  ", 0),
        (" local ", 1),
        ("LOCAL", 1),
        ("Local,", 1),
        ("local\r\n", 1),
        ("\"local\"", 1),
        ("'local, local'", 2),
        ("local local", 2),
        ("local;local", 2),
        (",local ,,\tlocal", 2),
    ] {
        let run = list().peers(peers).succeed();
        assert_eq!(run.values("device"), [&["local", "local#2"][..count], &["here"]].concat(), "{run}");
        assert_eq!(run.stderr(), "", "for {peers:?}");
    }
}

#[test]
fn an_entry_becomes_these_arguments() {
    for (entry, expected) in [
        ("ssh://far.invalid", "-- far.invalid"),
        ("SSH://Far.invalid", "-- Far.invalid"),
        (" ssh://far.invalid/ ", "-- far.invalid"),
        ("ssh://Ann_B.c@far.invalid:2222", "-p 2222 -l Ann_B.c -- far.invalid"),
        ("ssh://ann@realm@far.invalid", "-l ann@realm -- far.invalid"),
        ("ssh://[::1]:22", "-p 22 -- ::1"),
    ] {
        let (run, calls) = list_with_mock(entry, RUN_HERE);
        assert_eq!(calls, [Vec::from_iter(format!("-T -e none {expected}").split(' '))], "{run}");
        assert_eq!(run.values("device"), [entry.trim_matches([' ', '/']), "here"], "{run}");
    }
}

#[test]
fn a_bad_entry_is_named_in_a_warning_and_no_peer_takes_its_number() {
    for entry in [
        "locale",
        "far.invalid",
        "ann@far.invalid",
        "tcp://far.invalid",
        "ssh:far.invalid",
        "ssh://",
        "ssh://ann@",
        "ssh://far.invalid:ssh",
        "ssh://far.invalid:70000",
        "ssh://[::1",
    ] {
        let (run, calls) = list_with_mock(&format!("{entry},local"), "exit 255");
        assert!(calls.is_empty(), "{calls:?}: {run}");
        assert_eq!(run.values("device"), ["here"], "{run}");
        run.assert_warns(&["OFFLOAD_REMOTE", entry]);
    }
}

/// ssh itself gives these names to a shell, if the user's configuration has a `ProxyCommand`.
#[test]
fn a_host_or_user_that_could_be_an_option_or_shell_text_never_reaches_ssh() {
    for name in ["-oProxyCommand=true", "-V", "a;true", "a b", "$(true)", "`true`", "a|b", "a'b", "a\nb"] {
        for entry in [format!("ssh://{name}"), format!("ssh://{name}@far.invalid")] {
            let (run, calls) = list_with_mock(&entry, "exit 255");
            assert!(calls.is_empty(), "{calls:?}: {run}");
            run.assert_warns(&["OFFLOAD_REMOTE"]);
        }
    }
}

#[test]
fn the_path_of_a_far_server_is_used_unless_a_shell_could_misread_it() {
    let (folder, ssh) = (tempfile::tempdir().unwrap(), Script::new());
    let path = folder.path().join("offload-0.1_x");
    std::os::unix::fs::symlink(offload(), &path).unwrap();
    let entry = format!("{PEER}{}", path.display());
    let run = ssh.serve(list(), RUN_HERE).env("OFFLOAD_REMOTE", &entry).succeed();
    assert_eq!(run.values("device"), [&entry, "here"], "{run}");
    assert!(ssh.calls()[0].last().unwrap().contains(path.to_str().unwrap()));

    for name in ["a;true", "$(true)", "`true`", "a|b", "a'b", "a\"b", "*", "a\\b", "a>b"] {
        let (run, calls) = list_with_mock(&format!("{PEER}/{name}"), "exit 255");
        assert!(calls.is_empty(), "{calls:?}: {run}");
        run.assert_warns(&["OFFLOAD_REMOTE"]);
    }
}

#[test]
fn a_far_shell_without_offload_is_told_of_this_tree_unless_it_could_misread_the_path() {
    let folder = tempfile::tempdir().unwrap();
    let (plain, odd) = (folder.path().join("tree"), folder.path().join("it's `true` & more"));
    let list_from = |tree: &Path| {
        let ssh = Script::new();
        let client = ssh.serve(list(), &format!("PATH=/usr/bin:/bin; {RUN_HERE}"));
        let client = client.env("OFFLOAD_REMOTE", format!("{PEER},local"));
        (client.env("LD_LIBRARY_PATH", tree.join("lib")).succeed(), ssh.calls().concat().concat())
    };
    assert!(Command::new("cp").arg("-a").arg(prefix()).arg(&plain).status().unwrap().success());
    let (run, _) = list_from(&plain);
    assert_eq!(run.values("device"), [PEER, "local", "here"], "{run}");

    fs::rename(plain, &odd).unwrap();
    let (run, arguments) = list_from(&odd);
    assert!(run.values("device").ends_with(&["local".into(), "here".into()]), "{run}");
    assert!(arguments.contains("serve") && !arguments.contains("true"), "{arguments}");
}

#[test]
fn a_peer_that_cannot_be_reached_is_named_with_the_reason_and_the_others_work() {
    let (run, _) = list_with_mock(&format!("{PEER},local"), "echo No route to host >&2; exit 255");
    assert_eq!(run.values("device"), ["local", "here"], "{run}");
    run.assert_warns(&[PEER, "No route to host"]);

    // The near end of a connection holds a port that nothing can listen on.
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let reserved = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let closed = format!("ssh://127.0.0.1:{}", reserved.local_addr().unwrap().port());
    let no_server = format!("{}/no/such/offload", SSHD.peer());
    for (peer, reason) in [(closed, "refused"), (no_server, "/no/such/offload")] {
        let run = list().peers(&format!("{peer},local")).succeed();
        assert_eq!(run.values("device"), ["local", "here"], "{run}");
        run.assert_warns(&[&peer, reason]);
    }
}

#[test]
fn a_machine_without_ssh_is_told_so() {
    let run = list().env("OFFLOAD_REMOTE", format!("{PEER},local")).env("PATH", "/nonexistent").succeed();
    assert_eq!(run.values("device"), ["local", "here"], "{run}");
    run.assert_warns(&[PEER, "ssh"]);
}

#[test]
fn no_peer_is_started_when_the_back_end_is_left_out() {
    let ssh = Script::new();
    let run =
        ssh.serve(list(), RUN_HERE).env("OFFLOAD_REMOTE", PEER).env("OFFLOAD_BACKENDS", "host").succeed();
    assert_eq!(run.values("device"), ["here"]);
    assert!(ssh.calls().is_empty());
}

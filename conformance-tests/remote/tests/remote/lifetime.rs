//! What a client and its server hold, and that none of it outlives the client.

use std::fs;

use crate::client::{Client, Running};
use crate::peers;
use crate::process::{Process, Signal};

/// The files that a process has open or mapped, and that a name in a temporary folder would keep after it.
fn lasting_files(process: &Process) -> Vec<String> {
    let maps = process.read("maps");
    let mapped = maps.lines().filter(|line| line.contains(" rw-s ")).filter_map(|line| line.split_once(" /"));
    let files = mapped.map(|(_, path)| format!("/{path}")).chain(process.open_files());
    let lasts = |path: &String| path.starts_with("/SYSV") || fs::metadata(path).is_ok_and(|it| it.is_file());
    files.filter(lasts).collect()
}

fn start(case: &str, peer: &str) -> Running {
    Client::case("faults.c", case).peers(peer).start()
}

#[test]
fn nothing_outlives_a_killed_client() {
    for (case, peer) in
        ["idle", "endless_kernel", "endless_output"].iter().flat_map(|case| peers().map(|peer| (case, peer)))
    {
        let folder = tempfile::tempdir().unwrap();
        let mut run = Client::case("faults.c", case).peers(&peer).env("TMPDIR", folder.path()).start();
        let (client, server) = (run.reach("ready").process(), run.server());
        assert_eq!([lasting_files(&client), lasting_files(&server)].concat(), [""; 0]);
        let children = client.descendants();
        assert!(!children.is_empty());
        client.signal(Signal::KILL);
        children.iter().chain([&server]).for_each(Process::assert_ends);
        assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
    }
}

#[test]
fn a_forked_child_does_not_keep_a_killed_clients_server() {
    for peer in peers() {
        let mut run = start("forked_child", &peer);
        let server = run.reach("ready").server();
        run.process().signal(Signal::KILL);
        server.assert_ends();
    }
}

#[test]
fn an_endless_kernel_neither_holds_up_exit_nor_outlives_it() {
    for (case, peer) in
        ["endless_kernel", "endless_output"].iter().flat_map(|case| peers().map(|peer| (case, peer)))
    {
        let mut run = start(case, &peer);
        let server = run.reach("ready").server();
        run.resume().finish();
        server.assert_ends();
        run.succeed();
    }
}

#[test]
fn a_server_ends_when_its_client_becomes_another_program() {
    for peer in peers() {
        let mut run = start("exec", &peer);
        let server = run.reach("ready").server();
        run.resume();
        server.assert_ends();
        assert!(run.process().is_alive());
    }
}

#[test]
fn a_program_may_close_its_streams_and_ignore_its_children() {
    for peer in peers() {
        start("closed_streams_and_ignored_children", &peer).succeed();
    }
}

#[test]
fn shutting_down_ends_the_server_and_reaps_the_child() {
    for peer in peers() {
        let mut run = start("shut_down", &peer);
        run.reach("shut down").server().assert_ends();
        assert!(run.process().descendants().is_empty(), "{run}");
        run.resume();
        run.succeed();
    }
}

#[test]
fn a_server_outlives_the_thread_that_started_it() {
    for peer in peers() {
        start("started_by_a_thread_that_ends", &peer).succeed();
    }
}

#[test]
fn neither_end_has_a_port_or_listens_on_a_socket() {
    /// The flag of a Unix socket that accepts connections.
    const LISTENING: &str = " 00010000 ";
    for peer in peers() {
        let mut run = start("idle", &peer);
        for process in [run.reach("ready").process(), run.server()] {
            let tables =
                ["tcp", "udp", "tcp6", "udp6"].map(|it| fs::read_to_string(format!("/proc/net/{it}")));
            let (internet, unix) =
                (String::from_iter(tables.into_iter().flatten()), process.read("net/unix"));
            let forbidden: Vec<_> =
                internet.lines().chain(unix.lines().filter(|it| it.contains(LISTENING))).collect();
            assert!(forbidden.len() > 1, "the tables lack even the sshd");
            for inode in
                process.open_files().iter().filter_map(|it| it.strip_prefix("socket:[")?.strip_suffix(']'))
            {
                let entry = forbidden.iter().find(|line| line.split(' ').any(|word| word == inode));
                assert_eq!(entry, None, "over {peer}");
            }
        }
    }
}

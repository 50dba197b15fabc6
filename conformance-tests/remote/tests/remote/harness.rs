//! The sshd that the other tests rely on.

use std::net::TcpStream;
use std::path::Path;
use std::process::Command;

use offload_remote_tests::Sshd;

#[test]
fn the_sshd_runs_a_command_and_leaves_nothing() {
    let mut sshd = Sshd::start(Path::new("/a tree"), &[("WORD", "one two".as_ref())]).unwrap();
    sshd.share_connection().unwrap();
    let output = Command::new(sshd.ssh()).args(["anywhere", "echo $WORD $PATH"]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "one two /a tree/bin:/usr/bin:/bin\n", "{output:?}");

    let (ssh, peer) = (sshd.ssh(), sshd.peer());
    drop(sshd);
    assert!(!ssh.exists());
    assert!(TcpStream::connect(peer.trim_start_matches("ssh://")).is_err());
}

//! A real sshd on a free loopback port, with keys that last as long as it does.
//!
//! It runs as the present user, and neither it nor its `ssh` reads anything of that user's or of the system's.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, bail, ensure};

use crate::path_with;

const START_LIMIT: Duration = Duration::from_secs(30);

/// Runs sshd until standard input ends, which it does however this process ends, and then removes the folder.
const KEEPER: &str =
    r#""$0" -D -f "$1/sshd_config" -E "$1/log" & read _; kill $! 2>/dev/null; wait; rm -rf "$1""#;

pub struct Sshd {
    folder: PathBuf,
    port: u16,
    /// Each ends when its standard input does.
    processes: Vec<Child>,
}

pub fn sshd_program() -> Result<PathBuf> {
    which::which_in("sshd", Some(path_with(Path::new("/usr/sbin"))), "/").context("cannot find sshd")
}

impl Sshd {
    /// Its sessions find `offload` in the tree `prefix`, and have `variables` as well as the client's `*_DOUBLE_*`.
    pub fn start(prefix: &Path, variables: &[(&str, &OsStr)]) -> Result<Self> {
        if rustix::process::geteuid().is_root() {
            // Root's sshd confines its children here, and expects the system's service to have made it.
            fs::create_dir_all("/run/sshd").context("cannot create /run/sshd")?;
        }
        let mut log = String::new();
        // Another process may take the port before sshd does.
        for _ in 0..5 {
            let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
            let folder = tempfile::Builder::new().prefix("sshd").tempdir()?;
            write_keys(folder.path())?;
            write_server_config(folder.path(), port, prefix, variables)?;
            write_client(folder.path(), port)?;

            let mut keeper = Command::new("sh");
            keeper.args(["-c", KEEPER]).arg(sshd_program()?).arg(folder.path());
            // In a group of its own it outlives a Ctrl-C, and so can clean up.
            let keeper = keeper.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
            let sshd = Self { folder: folder.keep(), port, processes: vec![keeper] };

            let start = Instant::now();
            loop {
                log = sshd.log();
                if log.contains("Server listening") {
                    return Ok(sshd);
                } else if log.contains("Cannot bind") {
                    break;
                }
                ensure!(start.elapsed() < START_LIMIT, "sshd did not start:\n{log}");
                thread::sleep(Duration::from_millis(5));
            }
        }
        bail!("sshd found no free port:\n{log}")
    }

    /// From now on every `ssh` is a session of one connection, and skips the key exchange.
    pub fn share_connection(&mut self) -> Result<()> {
        let mut ssh = Command::new(self.ssh());
        ssh.args(["-M", "-T", "127.0.0.1", "echo connected; exec cat"]);
        // ssh makes its streams non-blocking, for everybody who shares them.
        ssh.stderr(File::options().append(true).open(self.folder.join("log"))?);
        let mut master = ssh.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut answer = String::new();
        BufReader::new(master.stdout.as_mut().expect("it is piped")).read_line(&mut answer)?;
        self.processes.push(master);
        ensure!(answer == "connected\n", "cannot log in to sshd:\n{}", self.log());
        Ok(())
    }

    /// The entry for `OFFLOAD_REMOTE`.
    pub fn peer(&self) -> String {
        format!("ssh://127.0.0.1:{}", self.port)
    }

    /// The real ssh with this server's keys. It connects to loopback whatever host it is given.
    pub fn ssh(&self) -> PathBuf {
        self.folder.join("bin/ssh")
    }

    /// What makes a program use this server as its one peer.
    pub fn environment(&self) -> [(&'static str, OsString); 2] {
        [("PATH", path_with(&self.folder.join("bin"))), ("OFFLOAD_REMOTE", self.peer().into())]
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder.join("log")).unwrap_or_default()
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        // A shared connection would wait for sessions that a failed test left.
        self.processes.iter_mut().skip(1).for_each(|master| drop(master.kill()));
        self.processes.iter_mut().rev().for_each(|process| drop(process.wait()));
    }
}

fn write_keys(folder: &Path) -> Result<()> {
    for name in ["host_key", "user_key"] {
        let mut keygen = Command::new("ssh-keygen");
        keygen.args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(folder.join(name));
        ensure!(keygen.status().context("cannot run ssh-keygen")?.success(), "ssh-keygen failed");
    }
    let host_key = fs::read_to_string(folder.join("host_key.pub"))?;
    Ok(fs::write(folder.join("known_hosts"), format!("throw-away {host_key}"))?)
}

fn write_server_config(folder: &Path, port: u16, prefix: &Path, variables: &[(&str, &OsStr)]) -> Result<()> {
    let path = env::join_paths([&prefix.join("bin"), Path::new("/usr/bin"), Path::new("/bin")])?;
    // With another home, the login shell reads none of the user's start-up files.
    let own = [("PATH", path.as_os_str()), ("HOME", folder.as_os_str())];
    let setting = |(name, value): &(&str, &OsStr)| format!(" \"{name}={}\"", value.display());
    let settings: String = own.iter().chain(variables).map(setting).collect();
    let config = format!(
        r#"ListenAddress 127.0.0.1:{port}
HostKey "{0}/host_key"
AuthorizedKeysFile "{0}/user_key.pub"
AuthenticationMethods publickey
PidFile none
StrictModes no
UsePAM no
PermitUserRC no
DisableForwarding yes
MaxSessions 100
MaxStartups 100
AcceptEnv *_DOUBLE_*
SetEnv{settings}
"#,
        folder.display()
    );
    Ok(fs::write(folder.join("sshd_config"), config)?)
}

fn write_client(folder: &Path, port: u16) -> Result<()> {
    let config = format!(
        r#"HostName 127.0.0.1
Port {port}
HostKeyAlias throw-away
UserKnownHostsFile "{0}/known_hosts"
GlobalKnownHostsFile /dev/null
UpdateHostKeys no
IdentityFile "{0}/user_key"
IdentitiesOnly yes
IdentityAgent none
BatchMode yes
ConnectTimeout 30
KexAlgorithms curve25519-sha256
ControlPath "{0}/shared"
SendEnv *_DOUBLE_*
"#,
        folder.display()
    );
    fs::write(folder.join("ssh_config"), config)?;

    let (ssh, wrapper) = (which::which("ssh").context("cannot find ssh")?, folder.join("bin/ssh"));
    fs::create_dir(folder.join("bin"))?;
    let script = format!("#!/bin/sh\nexec '{}' -F '{}/ssh_config' \"$@\"\n", ssh.display(), folder.display());
    fs::write(&wrapper, script)?;
    Ok(fs::set_permissions(wrapper, Permissions::from_mode(0o755))?)
}

//! Leaves the layout of generated Rust to rustfmt.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

pub fn format(root: &Path, code: &str) -> io::Result<String> {
    let mut rustfmt = Command::new("rustfmt")
        .args(["--edition", "2024", "--config-path"])
        .arg(root.join("rustfmt.toml"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    // rustfmt reads all its input before it writes, so the pipes cannot deadlock.
    let sent = rustfmt.stdin.take().expect("stdin is piped").write_all(code.as_bytes());
    let output = rustfmt.wait_with_output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr)));
    }
    sent?;
    String::from_utf8(output.stdout).map_err(io::Error::other)
}

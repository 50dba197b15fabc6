//! Remote devices as a user meets them: small C programs on the installed tree, over real and mock transports.

mod client;
mod faults;
mod harness;
mod lifetime;
mod listing;
mod mock;
mod mpi;
mod order;
mod output;
mod patience;
mod process;
mod protocol;
mod traffic;

/// One of each transport that needs no launcher.
fn peers() -> [String; 2] {
    ["local".into(), client::SSHD.peer()]
}

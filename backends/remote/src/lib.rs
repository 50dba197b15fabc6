//! Devices that live elsewhere: in a child process, behind ssh, or on the other ranks of an MPI job.
//!
//! `client` is the back end and `server` its far end. They speak `protocol` over any `transport`.

mod client;
mod entry;
mod installation;
mod libraries;
mod mirrors;
mod pages;
pub mod protocol;
mod server;
mod transport;

pub use client::RemotePlatform;
pub use entry::Entry;
pub use server::serve;
// With `protocol`, these let the fuzz target stand at either end.
pub use server::{Job, Server};
pub use transport::{Connection, Ending, Link, Receiver, Sender};

//! The ranks of an MPI job: the program's are clients, and those of `offload serve --mpi` their servers.
//!
//! Everything goes over `MPI_COMM_WORLD`, which a program that uses MPI leaves to us.

mod api;
mod channel;
mod client;
mod destructors;
mod hydra;
mod job;
mod library;
mod server;
mod wait;

use std::fmt::Arguments;
use std::io::{self, Write};

pub use client::{connect, may_connect};
pub use server::accept;

use super::{Connection, Link};
use channel::Channel;

/// The mesh has the tags below these. MPI promises those up to 32,767.
mod tags {
    use super::api::Tag;

    pub const FIRST: Tag = 32_000;
    pub const OFFER: Tag = FIRST;
    pub const CLAIM: Tag = FIRST + 1;
    pub const LETTER: Tag = FIRST + 2;
    pub const PARCEL: Tag = FIRST + 3;
}

fn link(channel: &'static Channel, connection: impl Connection + 'static) -> Link {
    Link {
        sender: Box::new(channel),
        receiver: Box::new(channel),
        connection: Box::new(connection),
        shared_file: None,
    }
}

fn warn(text: Arguments<'_>) {
    // One write, so that the lines of many ranks do not mix. A closed stderr is no reason to fail.
    let _ = io::stderr().write_all(format!("liboffload: warning: {text}\n").as_bytes());
}

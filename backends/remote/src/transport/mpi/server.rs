//! A server's end: finds its client, and reaches the other servers.

use std::ffi::c_int;
use std::sync::Arc;
use std::time::Duration;
use std::{io, process};

use super::api::{Mpi, Rank, Request, Tag};
use super::channel::Channel;
use super::job::{Job, Note, RECIPE, SERVERS};
use super::{hydra, link, tags, wait, warn};
use crate::transport::{Connection, Ending, Link, Mesh};

/// MPI counts bytes in an `int`.
const LARGEST_MESSAGE: usize = 1 << 30;

/// Waits for this rank's client. If that turns out not to want it, the process ends here with the job, and succeeds.
pub fn accept() -> io::Result<Link> {
    let job = Job::join()?;
    job.check_threads()?;
    let servers = job.split(SERVERS)?;
    let clients: Vec<Rank> =
        (0..job.mpi.size()?).filter(|rank| servers.binary_search(rank).is_err()).collect();
    if clients.is_empty() {
        job.mpi.finalise();
        return Err(io::Error::other(
            "the MPI job has only servers; start it as `mpirun -n 1 PROGRAM : ...`",
        ));
    }

    let rank = job.mpi.rank()?;
    let index = servers.partition_point(|&server| server < rank);
    let (client, share) = client_of(index, servers.len(), clients.len());
    job.tell(clients[client], tags::OFFER, Note { from: rank, servers: share as c_int })?;
    for &left_out in clients.iter().skip(servers.len() + index).step_by(servers.len()) {
        job.tell(left_out, tags::OFFER, Note { from: rank, servers: 0 })?;
    }

    let channel = Channel::open(job.mpi, clients[client]);
    match job.hear(tags::CLAIM)? {
        Some(claim) if claim.servers > 0 => return Ok(link(channel, ToClient { mpi: job.mpi, channel })),
        // The client says why.
        Some(_) => {}
        None => {
            warn(format_args!(
                "MPI rank {rank} stops serving, as rank {} has not claimed it: {RECIPE}",
                channel.peer
            ));
            channel.send_end()?;
        }
    }
    job.mpi.finalise();
    process::exit(0)
}

/// The client of a server, and how many servers that has. Each takes a run of neighbours, the first ones a longer run.
fn client_of(server: usize, servers: usize, clients: usize) -> (usize, usize) {
    let (short, long_runs) = (servers / clients, servers % clients);
    match server.checked_sub(long_runs * (short + 1)) {
        None => (server / (short + 1), short + 1),
        Some(rest) => (long_runs + rest / short, short),
    }
}

struct ToClient {
    mpi: &'static Mpi,
    channel: &'static Channel,
}

impl Connection for ToClient {
    fn close(&self, ending: Ending) -> Option<String> {
        if ending == Ending::Broken || self.channel.send_end().and_then(|()| self.channel.drain()).is_err() {
            self.mpi.end_job();
        }
        hydra::sign_off_after(|| self.mpi.finalise());
        None
    }

    fn rank(&self) -> Option<u32> {
        self.mpi.rank().ok().map(|rank| rank as u32)
    }

    fn mesh(&self) -> Option<Arc<dyn Mesh>> {
        Some(Arc::new(Ranks(self.mpi)))
    }
}

struct Ranks(&'static Mpi);

impl Ranks {
    fn finish(&self, mut request: Request, length: usize) -> io::Result<()> {
        wait::until(Duration::MAX, length, || self.0.has_ended(&mut request)).map(drop)
    }
}

/// A negative rank would be one of MPI's wildcards.
fn address(rank: u32, tag: u16) -> io::Result<(Rank, Tag)> {
    match Rank::try_from(rank) {
        Ok(rank) if Tag::from(tag) < tags::FIRST => Ok((rank, tag.into())),
        _ => Err(io::Error::other(format!("MPI rank {rank} or tag {tag} is out of range"))),
    }
}

impl Mesh for Ranks {
    fn send(&self, to: u32, tag: u16, bytes: &[u8]) -> io::Result<()> {
        let (to, tag) = address(to, tag)?;
        bytes.chunks(LARGEST_MESSAGE).try_for_each(|message| {
            // SAFETY: `finish` waits for the request.
            self.finish(unsafe { self.0.send(to, tag, message) }?, message.len())
        })
    }

    fn receive(&self, from: u32, tag: u16, into: &mut [u8]) -> io::Result<()> {
        let (from, tag) = address(from, tag)?;
        into.chunks_mut(LARGEST_MESSAGE).try_for_each(|message| {
            // SAFETY: `finish` waits for the request.
            self.finish(unsafe { self.0.receive(Some(from), tag, message) }?, message.len())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::client_of;

    #[test]
    fn clients_share_the_servers_evenly() {
        let shares =
            |servers, clients| (0..servers).map(|n| client_of(n, servers, clients)).collect::<Vec<_>>();
        assert_eq!(shares(3, 1), [(0, 3); 3]);
        assert_eq!(shares(5, 3), [(0, 2), (0, 2), (1, 2), (1, 2), (2, 1)]);
        assert_eq!(shares(2, 4), [(0, 1), (1, 1)]);
    }
}

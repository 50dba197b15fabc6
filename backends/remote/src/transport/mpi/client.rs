//! The program's end: claims its servers, and parts from them before MPI is finalised.

use std::ffi::c_int;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, process};

use super::api::{Mpi, Rank};
use super::channel::Channel;
use super::job::{CLIENTS, Job, Note, RECIPE};
use super::library::{Handle, Library};
use super::{destructors, hydra, link, tags, warn};
use crate::transport::{Connection, Ending, Link};

struct Client {
    job: Job,
    farewell: fn(),
    process: u32,
}

static CLIENT: OnceLock<Client> = OnceLock::new();
/// The servers that have not agreed to end. `MPI_Finalize` would wait for them for ever.
static SERVING: AtomicUsize = AtomicUsize::new(0);

/// False while the program has an MPI library that it has not initialised, and may be about to.
pub fn may_connect() -> bool {
    Library::present().and_then(|library| Mpi::of(library).ok()).is_none_or(|mpi| mpi.is_initialised())
}

/// Gives this rank's share of the servers, in rank order. `farewell` must close them all, and runs before MPI ends.
pub fn connect(farewell: fn()) -> io::Result<Vec<Link>> {
    if CLIENT.get().is_some() {
        return Err(io::Error::other("a process can join its MPI job only once"));
    }
    let job = destructors::hold_back_at_exit(Job::join)?;
    CLIENT.get_or_init(|| Client { job, farewell, process: process::id() });
    // Keeps the linker from leaving it out.
    std::hint::black_box(&AT_EXIT);
    job.mpi.before_finalising(program_finalises)?;

    let clients = if job.is_ours { job.split(CLIENTS)?.len() } else { 1 };
    if clients == job.mpi.size()? as usize {
        return Err(io::Error::other("the MPI job has no server ranks; add `: -n N offload serve --mpi`"));
    }
    let servers = hear_offers(job)?;
    let is_able = job.check_threads();
    let claim =
        Note { from: job.mpi.rank()?, servers: if is_able.is_ok() { servers.len() as c_int } else { 0 } };
    servers.iter().try_for_each(|&server| job.tell(server, tags::CLAIM, claim))?;
    is_able?;

    SERVING.store(servers.len(), Ordering::Relaxed);
    let channels = servers.into_iter().map(|server| Channel::open(job.mpi, server));
    Ok(channels.map(|channel| link(channel, ToServer(channel))).collect())
}

fn hear_offers(job: Job) -> io::Result<Vec<Rank>> {
    let mut servers = Vec::new();
    loop {
        let offer = job.hear(tags::OFFER)?.ok_or_else(|| {
            io::Error::other(format!(
                "no server rank answered: the job needs `offload serve --mpi`, and {RECIPE}"
            ))
        })?;
        if offer.servers == 0 {
            return Err(io::Error::other(
                "the MPI job has fewer servers than clients, and none for this rank",
            ));
        }
        servers.push(offer.from);
        if servers.len() == offer.servers as usize {
            servers.sort_unstable();
            return Ok(servers);
        }
    }
}

struct ToServer(&'static Channel);

impl Connection for ToServer {
    fn close(&self, ending: Ending) -> Option<String> {
        self.0.close();
        if ending == Ending::Agreed && self.0.send_end().and_then(|()| self.0.drain()).is_ok() {
            SERVING.fetch_sub(1, Ordering::Relaxed);
        }
        None
    }

    fn rank(&self) -> Option<u32> {
        Some(self.0.peer as u32)
    }
}

/// Gives the job, and whether every server has agreed to end. The child of a `fork` has no part in it.
fn part() -> Option<(Job, bool)> {
    let client = CLIENT.get().filter(|client| client.process == process::id())?;
    (client.farewell)();
    Some((client.job, SERVING.load(Ordering::Relaxed) == 0))
}

extern "C" fn program_finalises(_: Handle, _: c_int, _: usize, _: usize) -> c_int {
    match part() {
        Some((job, true)) => drop(job.mpi.retire()),
        Some((job, false)) => {
            warn(format_args!(
                "ending the MPI job, which cannot be finalised without the servers that it lost"
            ));
            job.mpi.end_job();
        }
        None => {}
    }
    0
}

// An exit handler would be too early for regions in the program's destructors.
// SAFETY: the section holds C functions that run as the process ends.
#[unsafe(link_section = ".fini_array")]
#[used]
static AT_EXIT: extern "C" fn() = finalise;

/// With a server lost, the rank exits unfinalised. The launcher then ends the job, and keeps the program's status.
extern "C" fn finalise() {
    if let Some((job, true)) = part()
        && job.is_ours
    {
        destructors::release();
        hydra::sign_off_after(|| job.mpi.finalise());
    }
}

//! Joins the job, and tells its clients from its servers.
//!
//! Every rank takes part in one split of the world, which a program that uses MPI makes itself. From it the servers
//! learn who they are. Each then makes an offer to one client, which claims it.

use std::ffi::c_int;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, io};

use offload_process::env::Environment;
use offload_process::thread;

use super::api::{Mpi, Rank, THREAD_MULTIPLE, Tag};
use super::library::Library;
use super::{wait, warn};

/// Unlike any colour that a program would choose.
pub const SERVERS: c_int = 0x0ff1_0ad0;
pub const CLIENTS: c_int = SERVERS + 1;

pub const RECIPE: &str = "right after MPI_Init_thread, each rank of a program that uses MPI must call \
                          MPI_Comm_split on MPI_COMM_WORLD, and then ask for its devices";

/// Every launcher sets one of them. Without a launcher, MPI would make a job of this process alone, or abort.
const RANK_VARIABLES: [&str; 7] =
    ["OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PMI_ID", "SLURM_PROCID", "PALS_RANKID", "ALPS_APP_PE"];

/// Our children inherit the launcher's variables, and must not take our rank again.
const RANK_TAKEN: &str = "OFFLOAD_MPI_RANK_TAKEN";

#[derive(Clone, Copy)]
pub struct Job {
    pub mpi: &'static Mpi,
    /// Whether we initialised MPI, rather than the program.
    pub is_ours: bool,
    /// How long a rank waits for the others to do their part, once MPI has started.
    patience: Duration,
}

impl Job {
    pub fn join() -> io::Result<Self> {
        let mpi = match Library::present().map(Mpi::of).transpose()? {
            Some(mpi) if mpi.is_initialised() => mpi,
            present => {
                check_launcher()?;
                present.map_or_else(|| Mpi::of(Library::load()?), Ok)?
            }
        };
        if mpi.is_finalised() {
            return Err(io::Error::other("the program has already finalised MPI"));
        }
        let is_ours = !mpi.is_initialised();
        // SAFETY: no less safe than `MPI_Init_thread`, which sets variables too.
        unsafe { env::set_var(RANK_TAKEN, "1") };
        if is_ours {
            mpi.initialise()?;
        }
        let patience = match Environment::of("liboffload").number("OFFLOAD_MPI_TIMEOUT", 0..=i32::MAX.into())
        {
            Some(0) => Duration::from_secs(u32::MAX.into()),
            milliseconds => Duration::from_millis(milliseconds.unwrap_or(20_000) as u64),
        };
        Ok(Self { mpi: Box::leak(Box::new(mpi)), is_ours, patience })
    }

    pub fn check_threads(self) -> io::Result<()> {
        match self.mpi.thread_level()? {
            THREAD_MULTIPLE => Ok(()),
            _ if self.is_ours => Err(io::Error::other("this MPI library lacks MPI_THREAD_MULTIPLE")),
            _ => Err(io::Error::other("the program must initialise MPI with MPI_THREAD_MULTIPLE")),
        }
    }

    /// Gives the ranks of this colour. A split cannot be called off, so one that others never join ends the job.
    pub fn split(self, colour: c_int) -> io::Result<Vec<Rank>> {
        let (_splitting, split_ended) = mpsc::channel::<()>();
        thread::spawn(c"offload-mpi", thread::PLAIN_STACK, move || {
            if split_ended.recv_timeout(self.patience) == Err(RecvTimeoutError::Timeout) {
                warn(format_args!("ending the MPI job, as some rank has not joined in: {RECIPE}"));
                self.mpi.end_job();
            }
        })?;
        self.mpi.split(colour)
    }

    pub fn tell(self, to: Rank, tag: Tag, note: Note) -> io::Result<()> {
        let bytes = [note.from, note.servers].map(c_int::to_le_bytes);
        // SAFETY: the request ends here.
        let mut request = unsafe { self.mpi.send(to, tag, bytes.as_flattened()) }?;
        wait::until(Duration::MAX, 0, || self.mpi.has_ended(&mut request)).map(drop)
    }

    /// Gives `None` if no rank sends one in time.
    pub fn hear(self, tag: Tag) -> io::Result<Option<Note>> {
        let mut bytes = Box::new([[0; 4]; 2]);
        // SAFETY: the request ends here, or the buffer is never freed.
        let mut request = unsafe { self.mpi.receive(None, tag, bytes.as_flattened_mut()) }?;
        if !wait::until(self.patience, 0, || self.mpi.has_ended(&mut request))? {
            Box::leak(bytes);
            return self.mpi.cancel(&mut request).map(|()| None);
        }
        let [from, servers] = bytes.map(c_int::from_le_bytes);
        Ok(Some(Note { from, servers }))
    }
}

/// An offer or a claim.
#[derive(Clone, Copy)]
pub struct Note {
    pub from: Rank,
    /// How many the client has in all.
    pub servers: c_int,
}

fn check_launcher() -> io::Result<()> {
    if !RANK_VARIABLES.iter().any(|name| env::var_os(name).is_some()) {
        return Err(io::Error::other(
            "no MPI launcher started this process; use `offload run --mpi N -- PROGRAM`, mpirun or srun",
        ));
    }
    if env::var_os(RANK_TAKEN).is_some() {
        return Err(io::Error::other("the process that started this one holds its MPI rank"));
    }
    Ok(())
}

//! The far end: carries out one client's orders on this machine's devices.
//!
//! It trusts the client, whose code it runs anyway. A frame that makes no sense ends the process.

mod arch;
mod calls;
mod crash;
mod dispatch;
mod guards;
mod herald;
mod memory;
mod orders;
mod output;
mod programs;

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use offload_hal::{self as hal, Error};
use offload_process::sync::Mutex;
use offload_process::thread;
use offload_sys::ol_transport_t;

use self::dispatch::Dispatch;
use self::memory::Memory;
pub use self::orders::Job;
use self::output::Output;
use self::programs::Programs;
use crate::protocol::{Broken, Failure, Inbox, LaneId, Outbox, Reply};
use crate::transport::{Connection, Ending, Link, local, mpi, streams};

pub struct Server {
    platforms: Vec<Box<dyn hal::Platform>>,
    /// Set when the client asks for them, since a driver may take longer to start than the client bears silence.
    devices: OnceLock<Vec<Arc<dyn hal::Device>>>,
    dispatch: Dispatch,
    outbox: Mutex<Outbox>,
    /// The outbox may hold something that has not been sent.
    has_held_back: AtomicBool,
    connection: Box<dyn Connection>,
    memory: Memory,
    programs: Programs,
    output: Output,
    born: Instant,
}

static SERVER: OnceLock<Server> = OnceLock::new();

/// Ends the process when the client leaves. It returns only if serving cannot begin.
pub fn serve(transport: ol_transport_t, platforms: Vec<Box<dyn hal::Platform>>) -> io::Error {
    match start(transport, platforms) {
        Ok(server) => server.lead(),
        Err(error) => error,
    }
}

fn start(transport: ol_transport_t, platforms: Vec<Box<dyn hal::Platform>>) -> io::Result<&'static Server> {
    if SERVER.get().is_some() {
        return Err(io::Error::other("this process is a server already"));
    }
    let link = match transport {
        ol_transport_t::LOCAL => local::accept(),
        ol_transport_t::MPI => mpi::accept(),
        _ => streams::accept(),
    }?;
    // SAFETY: nothing else reads the environment yet, and ignoring a signal runs no code. An interrupt from the terminal is
    // for the client to act on.
    unsafe {
        // A kernel may call a library that offloads.
        std::env::remove_var("OFFLOAD_REMOTE");
        for signal in [libc::SIGPIPE, libc::SIGXFSZ, libc::SIGINT] {
            libc::signal(signal, libc::SIG_IGN);
        }
    }
    let mut server = Server::new(link, platforms)?;
    // A local server's streams are the client's own.
    server.output.capture(transport != ol_transport_t::LOCAL)?;
    let server = SERVER.get_or_init(|| server);
    server.flush();
    let alarm = crash::catch()?;
    thread::spawn(c"offload-herald", thread::PLAIN_STACK, move || server.herald(alarm))?;
    thread::spawn(c"offload-deputy", thread::PLAIN_STACK, || server.deputise())?;
    Ok(server)
}

impl Server {
    pub fn new(link: Link, platforms: Vec<Box<dyn hal::Platform>>) -> io::Result<Self> {
        Ok(Self {
            platforms,
            devices: OnceLock::new(),
            dispatch: Dispatch::new(Inbox::new(link.receiver, None)),
            outbox: Mutex::new(Outbox::new(link.sender)),
            has_held_back: true.into(),
            connection: link.connection,
            memory: Memory::new(link.shared_file),
            programs: Programs::default(),
            output: Output::new()?,
            born: Instant::now(),
        })
    }

    fn device(&self, index: u32) -> hal::Result<&dyn hal::Device> {
        let device = self.devices.get().and_then(|devices| devices.get(index as usize));
        device.map(|device| &**device).ok_or_else(|| unknown("device", index))
    }

    /// Gives false if the frame is too large.
    #[inline]
    fn post(&self, reply: &Reply, payload: &[u8], flush: bool) -> bool {
        let (mut outbox, go_on) = (self.outbox.lock(), || Ok(()));
        let sent = outbox
            .post(reply, payload, go_on)
            .and_then(|fits| if flush { outbox.flush(go_on).map(|()| fits) } else { Ok(fits) });
        self.has_held_back.store(!flush, Ordering::Relaxed);
        drop(outbox);
        sent.unwrap_or_else(|broken| self.give_up(&broken))
    }

    fn send(&self, reply: &Reply, payload: &[u8]) {
        self.post(reply, payload, true);
    }

    #[inline]
    fn flush(&self) {
        if self.has_held_back.load(Ordering::Relaxed) {
            let mut outbox = self.outbox.lock();
            self.has_held_back.store(false, Ordering::Relaxed);
            outbox.flush(|| Ok(())).unwrap_or_else(|broken| self.give_up(&broken));
        }
    }

    #[inline]
    fn reply(&self, lane: LaneId, outcome: hal::Result<&[u8]>, flush: bool) {
        let failure = match outcome {
            Ok(payload) if self.post(&Reply::Done(lane), payload, flush) => return,
            Ok(_) => Error::InvalidValue("the answer is too large to send".into()),
            Err(error) => error,
        };
        if !self.post(&Reply::Failed(lane, failure.into()), &[], true) {
            self.send(&Reply::Failed(lane, Failure::OutOfMemory), &[]);
        }
    }

    /// Kernels that are still running end with the process.
    fn say_goodbye(&self) -> ! {
        if self.dispatch.falls_idle() {
            self.programs.unload_all();
        }
        self.forward_output();
        self.send(&Reply::Goodbye, &[]);
        self.end(Ending::Agreed, 0)
    }

    #[cold]
    fn give_up(&self, broken: &Broken) -> ! {
        if let Broken::Closed = broken {
            self.end(Ending::Broken, 0);
        }
        let _ = writeln!(self.output.own_errors(), "offload: the client cannot be served: {broken}");
        self.end(Ending::Broken, 1)
    }

    fn end(&self, ending: Ending, status: i32) -> ! {
        static ENDING: Mutex<()> = Mutex::new(());
        let _only_thread = ENDING.lock();
        self.connection.close(ending);
        // SAFETY: it takes any number. Exit handlers would pull libraries from under the threads that are left.
        unsafe { libc::_exit(status) }
    }
}

fn unknown(what: &str, number: impl std::fmt::Display) -> Error {
    Error::InvalidValue(format!("the server has no {what} {number}"))
}

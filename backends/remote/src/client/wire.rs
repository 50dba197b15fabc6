//! One connection: who sends and listens on it, and how it ends.
//!
//! No thread is set aside to read. Whoever waits takes the inbox and handles replies for everybody, so a lone caller hears its
//! own answer with no hand-off. The [`keeper`](super::keeper) looks in when nobody waits.

use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use offload_hal::{Error, Fault, Result};
use offload_process::fork::ForkSensor;
use offload_process::sync::{Condvar, Mutex, MutexGuard, unpoisoned};

use super::keeper;
use super::ledger::Ledgers;
use crate::mirrors::Mirrors;
use crate::protocol::{Broken, Inbox, LARGEST_FRAME, LaneId, Outbox, Reply, Request, SLICE, Stream};
use crate::transport::{Connection, Ending, Link};

pub struct Wire {
    pub name: String,
    pub mirrors: Mirrors,
    pub connection: Box<dyn Connection>,
    pub fault: OnceLock<Fault>,
    outbox: Mutex<Outbox>,
    /// The outbox may hold orders that nobody is sending.
    holds_back: AtomicBool,
    state: Mutex<State>,
    heard: Condvar,
    forked: ForkSensor,
}

pub struct State {
    /// `None` while a thread listens, and after the end.
    inbox: Option<Box<Inbox>>,
    /// The threads that wait for the one that listens.
    followers: usize,
    /// Set only by the thread that listens, so nothing lands in a caller's memory afterwards.
    end: Option<Error>,
    pub ledgers: Ledgers,
}

impl State {
    pub fn has_ended(&self) -> bool {
        self.end.is_some()
    }
}

pub type Locked<'a> = MutexGuard<'a, State>;

enum Heard {
    Nothing,
    Something,
    Reply(LaneId, Option<Box<Error>>),
    LastWord(String),
}

/// Why a frame was not sent.
enum Unsent {
    Transport,
    Ended(Error),
}

impl From<std::io::Error> for Unsent {
    fn from(_: std::io::Error) -> Self {
        Self::Transport
    }
}

impl Wire {
    pub fn new(name: String, link: Link, longest_silence: Option<Duration>) -> Self {
        let forked = ForkSensor::unarmed();
        forked.arm();
        let state = State {
            inbox: Some(Box::new(Inbox::new(link.receiver, longest_silence))),
            followers: 0,
            end: None,
            ledgers: Ledgers::default(),
        };
        Self {
            name,
            mirrors: Mirrors::default(),
            connection: link.connection,
            fault: OnceLock::new(),
            outbox: Mutex::new(Outbox::new(link.sender)),
            holds_back: false.into(),
            state: Mutex::new(state),
            heard: Condvar::new(),
            forked,
        }
    }

    /// Call it before taking any of a peer's locks, which a `fork` may have left held.
    #[inline]
    pub fn check_process(&self) -> Result<()> {
        #[cold]
        fn refusal(name: &str) -> Error {
            Error::forked(&format!("peer {name}"))
        }
        if self.forked.is_tripped() { Err(refusal(&self.name)) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn lock(&self) -> Result<Locked<'_>> {
        self.check_process().map(|()| self.state.lock())
    }

    /// Fails once the connection has ended.
    #[inline(always)]
    pub fn alive<'a>(&self, state: Locked<'a>) -> Result<Locked<'a>> {
        #[cold]
        fn report(state: Locked<'_>) -> Error {
            let end = state.end.clone().expect("it has ended");
            drop(state);
            keeper::give_way_to_exit();
            end
        }
        if state.end.is_none() { Ok(state) } else { Err(report(state)) }
    }

    pub fn check(&self) -> Result<()> {
        self.alive(self.lock()?).map(drop)
    }

    pub fn has_ended(&self) -> bool {
        self.lock().map_or(true, |state| state.has_ended())
    }

    /// Fails with [`Error::InvalidValue`], having sent nothing, if the frame is too large.
    ///
    /// A small copy waits for the next other request, wait or poll, so that a region's orders travel together.
    #[inline]
    pub fn send(&self, request: &Request, payload: &[u8]) -> Result<()> {
        let (mut outbox, can_wait) = (self.outbox.lock(), request.is_small_copy(payload));
        // Cleared before a long send, so that waiters do not queue for the outbox.
        self.holds_back.store(can_wait, Ordering::Relaxed);
        let fits = outbox.post(request, payload, || self.on_stall()).map_err(|it| self.explain(it))?;
        if !can_wait {
            self.flush(&mut outbox)?;
        }
        fits.then_some(()).ok_or_else(|| {
            Error::InvalidValue(format!("a peer takes at most {LARGEST_FRAME} bytes in one message"))
        })
    }

    #[inline]
    fn flush(&self, outbox: &mut Outbox) -> Result<()> {
        outbox.flush(|| self.on_stall()).map_err(|unsent| self.explain(unsent))
    }

    /// A failure ends the connection, which the caller is about to look at.
    fn send_what_is_held(&self) {
        if self.holds_back.load(Ordering::Relaxed) {
            let mut outbox = self.outbox.lock();
            self.holds_back.store(false, Ordering::Relaxed);
            let _ = self.flush(&mut outbox);
        }
    }

    /// The server may be stuck sending to us.
    #[cold]
    fn on_stall(&self) -> std::result::Result<(), Unsent> {
        self.take_in().and_then(|state| self.alive(state)).map(drop).map_err(Unsent::Ended)
    }

    #[cold]
    fn explain(&self, unsent: Unsent) -> Error {
        let Unsent::Ended(error) = unsent else {
            let error = self.await_end(Duration::from_millis(500), "it takes no more orders");
            keeper::give_way_to_exit();
            return error;
        };
        error
    }

    /// Listens until `is_done`.
    #[inline(always)]
    pub fn wait<'a>(
        &'a self,
        mut state: Locked<'a>,
        is_done: impl Fn(&Ledgers) -> bool,
    ) -> Result<Locked<'a>> {
        while !is_done(&state.ledgers) {
            state = self.alive(state)?;
            state = if self.holds_back.load(Ordering::Relaxed) {
                drop(state);
                self.send_what_is_held();
                self.state.lock()
            } else {
                self.listen(state, SLICE).0
            };
        }
        Ok(state)
    }

    /// Sends and receives what it can without waiting for the server's work.
    pub fn poll(&self) -> Result<Locked<'_>> {
        self.check_process()?;
        self.send_what_is_held();
        self.take_in()
    }

    /// Handles the replies that have come, unless another thread is doing so.
    fn take_in(&self) -> Result<Locked<'_>> {
        const MOST_AT_ONCE: usize = 4096;
        let mut state = self.lock()?;
        for _ in 0..MOST_AT_ONCE {
            let has_heard;
            (state, has_heard) = self.listen(state, Duration::ZERO);
            if !has_heard {
                break;
            }
        }
        Ok(state)
    }

    /// What the server said before it went tells more than a failure to reach it.
    #[cold]
    pub fn await_end(&self, patience: Duration, otherwise: &str) -> Error {
        let (start, mut state) = (Instant::now(), self.state.lock());
        loop {
            if let Some(end) = &state.end {
                return end.clone();
            }
            state = match state.inbox.take_if(|_| start.elapsed() > patience) {
                Some(_) => self.end(state, Ending::Broken, otherwise.into()),
                None => self.listen(state, SLICE).0,
            };
        }
    }

    /// Handles one frame, or waits for the thread that is doing so. Tells whether it handled one.
    #[inline]
    pub fn listen<'a>(&'a self, mut state: Locked<'a>, patience: Duration) -> (Locked<'a>, bool) {
        let Some(mut inbox) = state.inbox.take() else {
            if !patience.is_zero() && state.end.is_none() {
                state.followers += 1;
                state = unpoisoned(self.heard.wait_timeout(state, patience)).0;
                state.followers -= 1;
            }
            return (state, false);
        };
        drop(state);
        let heard = self.hear(&mut inbox, patience);
        let mut state = self.state.lock();
        let has_heard = !matches!(heard, Ok(Heard::Nothing));
        let outcome = match heard {
            Ok(Heard::Nothing | Heard::Something) => Ok(()),
            Ok(Heard::Reply(lane, failure)) => state.ledgers.settle(lane, failure),
            Ok(Heard::LastWord(why)) => return (self.end(state, Ending::Agreed, why), false),
            Err(broken) => Err(broken),
        };
        if let Err(broken) = outcome {
            return (self.end(state, Ending::Broken, broken.to_string()), false);
        }
        state.inbox = Some(inbox);
        if state.followers > 0 {
            self.heard.notify_all();
        }
        (state, has_heard)
    }

    #[inline]
    fn hear(&self, inbox: &mut Inbox, patience: Duration) -> std::result::Result<Heard, Broken> {
        let Some((reply, length)) = inbox.next(patience)? else { return Ok(Heard::Nothing) };
        Ok(match reply {
            Reply::Done(lane) => {
                if length > 0 {
                    let landing = self.state.lock().ledgers.next_landing(lane).map(std::mem::take)?;
                    landing.receive(inbox, length)?;
                }
                Heard::Reply(lane, None)
            }
            Reply::Patch(address) => {
                self.mirrors.apply(address, &inbox.payload(length)?);
                Heard::Something
            }
            Reply::Printed(stream) => {
                print(stream, &inbox.payload(length)?);
                Heard::Something
            }
            _ if length > 0 => {
                return Err(Broken::Malformed("it has a payload that its message does not take"));
            }
            Reply::Failed(lane, failure) => Heard::Reply(lane, Some(Box::new(failure.into()))),
            Reply::Heartbeat => Heard::Something,
            Reply::Faulted(fault) => {
                self.fault.get_or_init(|| *fault);
                Heard::Something
            }
            Reply::Crashed(why) => Heard::LastWord(why),
            Reply::Goodbye => Heard::LastWord("the program has said goodbye to it".into()),
        })
    }

    /// The caller has the inbox.
    #[cold]
    fn end<'a>(&'a self, state: Locked<'a>, ending: Ending, why: String) -> Locked<'a> {
        let has_answered = state.ledgers.has_had_a_reply();
        drop(state);
        let fate = self.connection.close(ending).filter(|_| ending == Ending::Broken);
        let why = fate.map_or(why.clone(), |fate| format!("{why}; {fate}"));
        let mut state = self.state.lock();
        state.end = Some(match has_answered {
            true => Error::Fault(format!("peer {} is lost: {why}", self.name)),
            false => Error::Unavailable(format!("peer {} cannot be reached: {why}", self.name)),
        });
        state.ledgers.parked.end();
        self.heard.notify_all();
        state
    }
}

/// What the program cannot print is lost, as it would be from a kernel in this process.
#[cold]
fn print(stream: Stream, text: &[u8]) {
    unsafe extern "C" {
        static stdout: *mut libc::FILE;
    }
    let _ = match stream {
        Stream::Buffered => {
            // SAFETY: the text has that length, and the stream is the C library's.
            unsafe { libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout) };
            Ok(())
        }
        Stream::Output => std::io::stdout().write_all(text).and_then(|()| std::io::stdout().flush()),
        Stream::Error => std::io::stderr().write_all(text),
    };
}

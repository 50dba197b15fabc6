//! The profiler's state, from the start of the process to its end.

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use offload::activity::{self, Subscriber};
use offload_ledger::trace::TraceFile;
use offload_ledger::{FOLDER_VARIABLE, Mapped, TRACE_VARIABLE};
use offload_process::env::{self, Environment};
use offload_process::fork::{self, Release, Side};
use offload_process::sync::Mutex;
use offload_source::Sources;
use rustc_hash::FxHashMap;

use crate::activities::{self, Underway};
use crate::book::Book;
use crate::memory::Memory;
use crate::trace::Trace;

pub const ENVIRONMENT: Environment = Environment::of("libomptarget");

pub struct Profiler {
    pub book: Book,
    pub trace: Option<Trace>,
    pub sources: Sources,
    pub memory: Memory,
    /// By the activity's id.
    pub underway: FxHashMap<u64, Underway>,
}

struct Outputs {
    ledgers: Option<PathBuf>,
    trace: Option<TraceFile>,
}

static OUTPUTS: OnceLock<Outputs> = OnceLock::new();
/// Made on first use, so that a process that never offloads leaves nothing.
static PROFILER: Mutex<Option<Box<Profiler>>> = Mutex::new(None);

thread_local! {
    /// Set while the thread works for the profiler, which must not hear of that, nor meet itself in a signal handler.
    static IS_BUSY: Cell<bool> = const { Cell::new(false) };
    static THREAD: Cell<u32> = const { Cell::new(0) };
}

#[inline]
pub fn is_on() -> bool {
    OUTPUTS.get().is_some()
}

/// Starts profiling if the environment asks for it. Only the first call does anything.
pub fn start() {
    static IS_ASKED: AtomicBool = AtomicBool::new(false);
    // SAFETY: it only reads what the kernel gave the process.
    let is_privileged = unsafe { libc::getauxval(libc::AT_SECURE) } != 0;
    if is_privileged || IS_ASKED.swap(true, Ordering::Relaxed) {
        return;
    }
    let ledgers = std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let trace = trace_path().and_then(|path| {
        let refuse =
            |error: &_| ENVIRONMENT.warn(format_args!("ignoring {TRACE_VARIABLE}={path:?}: {error}"));
        TraceFile::join(&path).inspect_err(refuse).ok()
    });
    if ledgers.is_none() && trace.is_none() {
        return;
    }
    OUTPUTS.get_or_init(|| Outputs { ledgers, trace });
    fork::hold_last_across_fork(hold_across_fork);
    match Subscriber::new(&activities::hear) {
        Ok(for_ever) => std::mem::forget(for_ever),
        Err(error) => ENVIRONMENT.warn(format_args!("the profile will be incomplete: {error}")),
    }
    // SAFETY: the library is never unloaded.
    unsafe { libc::atexit(collect_stragglers) };
}

/// Spaces and quotes around a relative path go. The command passes an absolute one, which must stay as it is.
fn trace_path() -> Option<PathBuf> {
    let value = std::env::var_os(TRACE_VARIABLE)?;
    let path =
        value.to_str().filter(|text| !text.starts_with('/')).map_or(&*value, |text| env::trim(text).as_ref());
    (!path.is_empty()).then(|| path.into())
}

/// Runs `work` so that the profiler ignores what it does. A tool's calls are not the program's.
pub fn ignoring<T>(work: impl FnOnce() -> T) -> T {
    let was_busy = IS_BUSY.replace(true);
    let outcome = work();
    IS_BUSY.set(was_busy);
    outcome
}

/// The same for the profiler's own work. `None` if this thread is being ignored already.
pub fn unheard<T>(work: impl FnOnce() -> T) -> Option<T> {
    (!IS_BUSY.get()).then(|| ignoring(work))
}

/// Holds the profiler's one lock, so `work` must not copy, wait or read much.
pub fn with<T>(work: impl FnOnce(&mut Profiler) -> Option<T>) -> Option<T> {
    let outputs = OUTPUTS.get()?;
    unheard(|| {
        let mut profiler = PROFILER.lock();
        if profiler.is_none() {
            *profiler = Profiler::new(outputs);
        }
        work(profiler.as_mut()?)
    })?
}

impl Profiler {
    #[cold]
    fn new(outputs: &'static Outputs) -> Option<Box<Self>> {
        let shared = outputs.ledgers.as_ref().and_then(|folder| {
            // A process keeps its id across `exec`.
            let path = folder.join(format!("{}-{}", std::process::id(), now()));
            let refuse =
                |error: &_| ENVIRONMENT.warn(format_args!("cannot leave a profile in {folder:?}: {error}"));
            Mapped::create(&path).inspect_err(refuse).ok()
        });
        let trace = outputs.trace.as_ref().map(|file| Trace::new(file, shared.is_some()));
        let book = Book::new(shared.or_else(|| Mapped::private().ok())?);
        let (sources, memory, underway) = Default::default();
        Some(Box::new(Self { book, trace, sources, memory, underway }))
    }
}

/// The activities' clock. A queue's host function may read it, which must not call liboffload.
pub fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the only pointer is the output.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

pub fn thread_id() -> u32 {
    if THREAD.get() == 0 {
        // SAFETY: it takes no arguments.
        THREAD.set(unsafe { libc::syscall(libc::SYS_gettid) } as u32);
    }
    THREAD.get()
}

/// A child starts a profile of its own.
fn hold_across_fork() -> Release {
    let profiler = (!IS_BUSY.get()).then(|| PROFILER.lock());
    Box::new(move |side| {
        if let (Side::Child, Some(mut profiler)) = (side, profiler) {
            *profiler = None;
            THREAD.set(0);
        }
    })
}

/// Work that is done but was never waited for. It must be asked for while liboffload still answers.
extern "C" fn collect_stragglers() {
    if !IS_BUSY.get() {
        // The program is ending, and there is nobody to tell.
        let _ = activity::flush(false);
    }
}

// SAFETY: the section holds C functions that run when the process exits, after the program's destructors.
#[unsafe(link_section = ".fini_array")]
#[used]
static AT_THE_VERY_END: extern "C" fn() = close_books;

extern "C" fn close_books() {
    if is_on() {
        unheard(|| {
            if let Some(Profiler { book, trace, memory, .. }) = PROFILER.lock().as_deref_mut() {
                memory.end_all(book);
                trace.iter_mut().for_each(|trace| trace.write_through(&mut book.ledger));
            }
        });
    }
}

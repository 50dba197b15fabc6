//! Contexts, and each thread's stack of them.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use crate::abi::Handle;
use crate::objects::{Leak, Table};
use crate::settings::SETTINGS;
use crate::status::{Result, breach, ensure, require};
use crate::stream::{EVENTS, Queue, STREAMS};
use crate::{lock, memory, module};

const FIRST_PRIMARY: Handle = 0xd0b1_0000_0000;

static CONTEXTS: Table<Context> = Table::new("context");
/// Held while a primary context is made or destroyed.
static PRIMARIES: Mutex<()> = Mutex::new(());
/// What died with its context.
static SWEPT: Mutex<Vec<Leak>> = Mutex::new(Vec::new());
static PUSHES: AtomicUsize = AtomicUsize::new(0);

pub struct Context {
    pub handle: Handle,
    pub device: usize,
    retains: AtomicUsize,
    pub faulted: AtomicBool,
    pub default_queue: Arc<Queue>,
    pub peers: Mutex<Vec<Arc<Context>>>,
    /// The stack, the `printf` buffer and the heap, by `CUlimit`.
    pub limits: Mutex<[usize; 3]>,
    /// A kernel that calls `malloc` has been launched, which fixes the heap's size.
    pub heap_in_use: AtomicBool,
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Context {
    pub fn create(handle: Handle, device: usize) -> Handle {
        let context = Self {
            handle,
            device,
            retains: AtomicUsize::new(1),
            faulted: AtomicBool::new(false),
            default_queue: Arc::default(),
            peers: Mutex::default(),
            limits: Mutex::new([1024, 8650752, 8 << 20]),
            heap_in_use: AtomicBool::new(false),
        };
        CONTEXTS.insert(handle, context)
    }

    pub fn get(handle: Handle) -> Result<Arc<Self>> {
        CONTEXTS
            .find(handle)
            .ok_or_else(|| breach!(CONTEXT_IS_DESTROYED, "{handle:#x} is not a live context"))
    }

    /// Gives the error that a kernel's fault leaves behind.
    pub fn check(&self) -> Result {
        ensure!(!self.faulted.load(SeqCst), ILLEGAL_ADDRESS);
        Ok(())
    }

    pub fn require_current(&self, owned: &str) -> Result {
        let current = current()?;
        require!(
            *current == *self,
            INVALID_CONTEXT,
            "the {owned} belongs to a context on device {}, but another, on device {}, is current",
            self.device,
            current.device
        );
        Ok(())
    }

    pub fn wait(&self) {
        let streams = STREAMS.all().into_iter().filter(|stream| *stream.context == *self);
        streams.for_each(|stream| stream.queue.tail().wait());
        self.default_queue.tail().wait();
    }

    pub fn destroy(&self) {
        self.wait();
        self.default_queue.close();
        CONTEXTS.remove(self.handle);
        lock(&self.peers).clear();
        let leaks = self.sweep();
        lock(&SWEPT).extend(leaks);
    }

    fn sweep(&self) -> Vec<Leak> {
        let leaks = [STREAMS.sweep(self), EVENTS.sweep(self), module::sweep(self), memory::sweep(self)];
        // After a fault every release fails, so nothing could have been given back.
        if self.check().is_ok() { leaks.concat() } else { Vec::new() }
    }
}

/// A primary context keeps its handle while it is destroyed and made again.
fn primary_handle(device: usize) -> Handle {
    FIRST_PRIMARY + 16 * device as Handle
}

pub fn is_primary(handle: Handle) -> bool {
    (0..SETTINGS.devices).any(|device| primary_handle(device) == handle)
}

pub fn primary_is_active(device: usize) -> bool {
    CONTEXTS.find(primary_handle(device)).is_some()
}

pub fn retain_primary(device: usize) -> Handle {
    let _guard = lock(&PRIMARIES);
    let handle = primary_handle(device);
    match CONTEXTS.find(handle) {
        Some(context) => _ = context.retains.fetch_add(1, SeqCst),
        None => _ = Context::create(handle, device),
    }
    handle
}

pub fn release_primary(device: usize) -> Result {
    let _guard = lock(&PRIMARIES);
    let unretained = || breach!(INVALID_CONTEXT, "the primary context of device {device} is not retained");
    let context = CONTEXTS.find(primary_handle(device)).ok_or_else(unretained)?;
    if context.retains.fetch_sub(1, SeqCst) == 1 {
        context.destroy();
    }
    Ok(())
}

/// All that was never released. It empties the tables, so it is for the end of the process.
pub fn leaks() -> Vec<Leak> {
    let mut leaks = lock(&SWEPT).clone();
    for context in CONTEXTS.all() {
        leaks.extend(context.sweep());
        let retain = Leak { kind: "context", what: format!("on device {}", context.device) };
        leaks.extend(vec![retain; context.retains.load(SeqCst)]);
    }
    leaks.extend(crate::virtual_memory::leaks());
    leaks.extend(vec![Leak { kind: "push", what: "with no pop".into() }; PUSHES.load(SeqCst)]);
    leaks
}

struct Frame {
    handle: Handle,
    /// Made by `cuCtxPushCurrent`, and so owed a pop.
    pushed: bool,
}

thread_local! {
    // Never dropped, because calls still arrive after a thread's destructors have run.
    static STACK: ManuallyDrop<RefCell<Vec<Frame>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

pub fn current_handle() -> Option<Handle> {
    STACK.with(|stack| stack.borrow().last().map(|frame| frame.handle))
}

pub fn current_device() -> Option<usize> {
    Some(CONTEXTS.find(current_handle()?)?.device)
}

/// The calling thread's context, which must exist and be sound.
pub fn current() -> Result<Arc<Context>> {
    let handle =
        current_handle().ok_or_else(|| breach!(INVALID_CONTEXT, "the thread has no current context"))?;
    let context = Context::get(handle)?;
    context.check()?;
    Ok(context)
}

pub fn push(handle: Handle, pushed: bool) {
    if pushed {
        PUSHES.fetch_add(1, SeqCst);
    }
    STACK.with(|stack| stack.borrow_mut().push(Frame { handle, pushed }));
}

pub fn pop() -> Option<Handle> {
    let frame = STACK.with(|stack| stack.borrow_mut().pop())?;
    if frame.pushed {
        PUSHES.fetch_sub(1, SeqCst);
    }
    Some(frame.handle)
}

pub fn replace_top(handle: Handle) {
    if STACK.with(|stack| stack.borrow_mut().last_mut().map(|top| top.handle = handle)).is_none() {
        push(handle, false);
    }
}

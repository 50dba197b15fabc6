//! OpenACC's profiling interface, with the layouts of GCC's `acc_prof.h`.

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};

use offload_process::sync::Mutex;

use crate::devices::NOT_HOST;
use crate::error::{Error, Result};

/// An event that starts something has the number before the one that ends it.
#[derive(Clone, Copy)]
pub enum Event {
    InitStart = 1,
    ShutdownStart = 3,
    RuntimeShutdown = 5,
    Create,
    Delete,
    Alloc,
    Free,
    EnterDataStart,
    ExitDataStart = 12,
    UpdateStart = 14,
    ComputeStart = 16,
    LaunchStart = 18,
    UploadStart = 20,
    UploadEnd,
    DownloadStart,
    DownloadEnd,
    WaitStart,
}

/// `acc_ev_none`, by which a toggle means all events.
const ALL: usize = 0;
const EVENTS: usize = 26;

#[derive(Clone, Copy, PartialEq)]
pub enum Construct {
    /// GCC does not tell `kernels` and `serial` from it.
    Parallel = 0,
    Data = 3,
    EnterData,
    ExitData,
    Declare = 8,
    Update = 12,
    Wait = 14,
    Routine,
}

#[derive(Clone, Copy)]
pub enum Details {
    Other,
    Data {
        size: usize,
        host: usize,
        device: usize,
    },
    /// Gangs, workers and vector length, as far as GCC passes them.
    Launch([i32; 3]),
}

#[repr(C)]
pub struct ProfInfo {
    event: c_int,
    valid_bytes: c_int,
    version: c_int,
    device_type: c_int,
    device_number: c_int,
    thread: c_int,
    queues: [isize; 2],
    file_and_function: [usize; 2],
    lines: [c_int; 4],
}

#[repr(C)]
pub struct EventInfo {
    event: c_int,
    valid_bytes: c_int,
    construct: c_int,
    is_implicit: c_int,
    tool_word: usize,
    /// A name that is not known, and three numbers.
    details: [usize; 4],
}

#[repr(C)]
pub struct ApiInfo {
    api: c_int,
    valid_bytes: c_int,
    device_type: c_int,
    vendor: c_int,
    handles: [usize; 3],
}

pub type Callback = unsafe extern "C" fn(*mut ProfInfo, *mut EventInfo, *mut ApiInfo);

struct Subscription {
    event: usize,
    callback: Callback,
    count: usize,
    is_on: bool,
}

struct Tools {
    subscriptions: Vec<Subscription>,
    is_on: [bool; EVENTS],
}

static TOOLS: Mutex<Tools> = Mutex::new(Tools { subscriptions: Vec::new(), is_on: [true; EVENTS] });
static HAS_TOOLS: AtomicBool = AtomicBool::new(false);

thread_local! {
    static THREAD_IS_ON: Cell<bool> = const { Cell::new(true) };
    static THREAD: c_int = {
        static THREADS: AtomicI32 = AtomicI32::new(0);
        THREADS.fetch_add(1, Ordering::Relaxed)
    };
}

/// `acc_prof_register` or `acc_prof_unregister`.
pub fn subscribe(is_added: bool, event: c_int, callback: Option<Callback>, how: c_int) -> Result<()> {
    const REGISTER: c_int = 0;
    const TOGGLE: c_int = 1;
    const TOGGLE_THREAD: c_int = 2;

    let index = usize::try_from(event).ok().filter(|&index| index < EVENTS);
    let index = index.ok_or_else(|| Error::misuse(format_args!("{event} is no event")))?;
    let mut tools = TOOLS.lock();
    let is_it = |it: &Subscription| {
        it.event == index && callback.is_some_and(|own| std::ptr::fn_addr_eq(own, it.callback))
    };
    match (how, callback, tools.subscriptions.iter().position(is_it)) {
        (TOGGLE_THREAD, None, _) if index == ALL => THREAD_IS_ON.set(is_added),
        (TOGGLE, None, _) => tools.is_on[index] = is_added,
        (TOGGLE, Some(_), Some(known)) => tools.subscriptions[known].is_on = is_added,
        (REGISTER, Some(_), Some(known)) if is_added => tools.subscriptions[known].count += 1,
        (REGISTER, Some(_), Some(known)) => {
            tools.subscriptions[known].count -= 1;
            tools.subscriptions.retain(|it| it.count > 0);
        }
        (REGISTER, Some(callback), None) if is_added && index != ALL => {
            tools.subscriptions.push(Subscription { event: index, callback, count: 1, is_on: true });
            HAS_TOOLS.store(true, Ordering::Relaxed);
        }
        // The specification gives the rest no effect.
        _ => {}
    }
    Ok(())
}

/// Where events come from.
#[derive(Clone, Copy)]
pub struct Origin {
    pub device: usize,
    pub construct: Construct,
    pub queue: i32,
}

impl Origin {
    /// Gives back the word that tools may keep from a start to its end.
    pub fn tell(&self, event: Event, details: Details, tool_word: usize) -> usize {
        self.dispatch(event as usize, details, tool_word)
    }

    pub fn around<T>(&self, start: Event, details: Details, work: impl FnOnce() -> T) -> T {
        let tool_word = self.tell(start, details, 0);
        let outcome = work();
        self.dispatch(start as usize + 1, details, tool_word);
        outcome
    }

    fn dispatch(&self, event: usize, details: Details, tool_word: usize) -> usize {
        const OPENACC_2_6: c_int = 201711;
        const OTHER_API: c_int = 4;

        if !HAS_TOOLS.load(Ordering::Relaxed) || !THREAD_IS_ON.get() {
            return tool_word;
        }
        let tools = TOOLS.lock();
        let wanted =
            |it: &&Subscription| it.event == event && it.is_on && tools.is_on[ALL] && tools.is_on[event];
        let mut callbacks: Vec<_> = tools.subscriptions.iter().filter(wanted).map(|it| it.callback).collect();
        drop(tools);
        // So that the intervals of several tools nest.
        if matches!(event, 2 | 4) || (event > Event::EnterDataStart as usize && event % 2 == 1) {
            callbacks.reverse();
        }

        let (numbers, valid_bytes) = match details {
            Details::Other => ([0; 3], std::mem::offset_of!(EventInfo, details)),
            Details::Data { size, host, device } => ([size, host, device], size_of::<EventInfo>()),
            Details::Launch(dimensions) => (dimensions.map(|it| it.max(1) as usize), size_of::<EventInfo>()),
        };
        let is_for_data = (Event::EnterDataStart as usize..Event::UpdateStart as usize).contains(&event);
        let mut profile = ProfInfo {
            event: event as c_int,
            valid_bytes: size_of::<ProfInfo>() as c_int,
            version: OPENACC_2_6,
            device_type: NOT_HOST,
            device_number: self.device as c_int,
            thread: THREAD.with(|&number| number),
            queues: [self.queue as isize; 2],
            file_and_function: [0; 2],
            lines: [-1; 4],
        };
        let mut info = EventInfo {
            event: event as c_int,
            valid_bytes: valid_bytes as c_int,
            construct: self.construct as c_int,
            is_implicit: (is_for_data && self.construct == Construct::Parallel).into(),
            tool_word,
            details: [0, numbers[0], numbers[1], numbers[2]],
        };
        let valid_bytes = size_of::<ApiInfo>() as c_int;
        let mut api =
            ApiInfo { api: OTHER_API, valid_bytes, device_type: NOT_HOST, vendor: -1, handles: [0; 3] };
        for callback in callbacks {
            // SAFETY: a tool registered it for this event.
            unsafe { callback(&mut profile, &mut info, &mut api) };
        }
        info.tool_word
    }
}

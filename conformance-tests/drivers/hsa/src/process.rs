//! The runtime's life in a process: loading, `hsa_init`, `fork`, `hsa_shut_down` and exit.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, Once};

use common::lock;
use common::report::Leak;

use crate::settings::SETTINGS;
use crate::status::{Result, require};
use crate::{call, engine, executable, handlers, hiding, machine, memory};

static USERS: AtomicUsize = AtomicUsize::new(0);
static FORKED: AtomicBool = AtomicBool::new(false);
/// What the last `hsa_shut_down` destroyed is a leak: another user of the runtime would have kept it alive.
/// Its lock also keeps starts and ends apart.
static SWEPT: Mutex<Vec<Leak>> = Mutex::new(Vec::new());

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = load;

#[used]
#[unsafe(link_section = ".fini_array")]
static DESTRUCTOR: extern "C" fn() = report_exit;

extern "C" fn load() {
    _ = common::NAME.set("hsa");
    hiding::apply();
}

pub fn initialize() {
    static START: Once = Once::new();
    START.call_once(|| {
        // SAFETY: the handler lives as long as the process, since the library is never unloaded.
        unsafe { libc::pthread_atfork(None, None, Some(enter_child)) };
        common::spawn(engine::serve);
        common::spawn(handlers::serve);
    });
    let _turn = lock(&SWEPT);
    USERS.fetch_add(1, SeqCst);
}

pub fn shut_down() -> Result {
    require!(!handlers::is_this_thread(), ERROR, "a handler shut the runtime down, which waits for handlers");
    let mut swept = lock(&SWEPT);
    if USERS.load(SeqCst) == 1 {
        // ROCr joins the handlers' thread.
        let mut machine = machine::lock();
        while machine.handlers.is_running {
            machine = machine::wait(machine, None);
        }
        swept.extend(machine.leaks().into_iter().chain(executable::leaks()).chain(memory::leaks()));
        *machine = Default::default();
        machine::wake();
        executable::clear();
        memory::clear();
    }
    USERS.fetch_sub(1, SeqCst);
    Ok(())
}

pub fn check_stage(function: &str) -> Result {
    require!(!FORKED.load(SeqCst), NOT_INITIALIZED, "a child of fork used its parent's runtime");
    require!(
        USERS.load(SeqCst) > 0 || function == "hsa_init",
        NOT_INITIALIZED,
        "the runtime is not initialized"
    );
    Ok(())
}

extern "C" fn enter_child() {
    FORKED.store(true, SeqCst);
}

/// Calls still work after this, as ROCr's do.
extern "C" fn report_exit() {
    if FORKED.load(SeqCst) {
        return;
    }
    SETTINGS.policy.exit(call::count(), || {
        let unmatched =
            vec![Leak { kind: "runtime", what: "with no hsa_shut_down".into() }; USERS.load(SeqCst)];
        let swept = lock(&SWEPT).clone();
        let in_machine = machine::lock().leaks();
        [swept, in_machine, executable::leaks(), memory::leaks(), unmatched].concat()
    });
}

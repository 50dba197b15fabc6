//! Messages to the user, and the end of a program that cannot go on.

use std::fmt::Display;
use std::io::Write;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::{check, libomp, registry};

/// If the process is still there after this long, it may be waiting for the thread that failed.
const REST_OF_EXIT: Duration = Duration::from_secs(5);

static FAILED: Once = Once::new();
static EXITING: AtomicBool = AtomicBool::new(false);

/// Whether the program is ending because of an error that has been reported.
pub fn is_failing() -> bool {
    FAILED.is_completed()
}

/// In one write, so that the lines of different threads do not mix.
pub fn print(severity: &str, message: impl Display) {
    // A closed stderr is no reason to fail.
    let _ = std::io::stderr().write_all(format!("libomptarget: {severity}: {message}\n").as_bytes());
}

#[cold]
pub fn warning(message: impl Display) {
    print("warning", message);
}

/// What fails after a fatal error is most likely its echo: a lost device fails every thread and every exit handler.
#[cold]
pub fn error(message: impl Display) {
    if !is_failing() && !check::explains() {
        print("error", message);
    }
}

#[cold]
pub fn fatal(message: impl Display) -> ! {
    unsafe extern "C" {
        fn fcloseall() -> libc::c_int;
    }

    // A GPU's driver shuts down under the threads that `exit` has yet to end. That is no reason to change its status.
    if libomp::is_another_thread_exiting() && registry::is_empty() && !is_failing() {
        std::thread::sleep(REST_OF_EXIT);
    }
    FAILED.call_once(|| {
        let message = message.to_string();
        if !check::explains_fatal(&message) {
            print("error", message);
        }
    });
    // SAFETY: these calls take no pointers, and the process ends here.
    unsafe {
        // libomp's exit handlers wait for its own threads, so on one of those they would never finish.
        if libc::gettid() == libc::getpid() && !EXITING.swap(true, Ordering::Relaxed) {
            libc::exit(1);
        }
        crate::devices::started().for_each(crate::ompt::flush_trace);
        fcloseall();
        libc::_exit(1)
    }
}

//! The state of the process, which each case has to itself.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{env, mem};

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::stdio::dup2_stderr;

use crate::Outcome;
use crate::harness::time_limit_seconds;

/// To be called only before the library has started a platform, or after it has stopped.
pub fn set_variable(name: &str, value: &str) {
    // SAFETY: with no platform running, no other thread reads the environment.
    unsafe { env::set_var(name, value) };
}

/// To be called only before the library has started a platform, or after it has stopped.
pub fn remove_variable(name: &str) {
    // SAFETY: with no platform running, no other thread reads the environment.
    unsafe { env::remove_var(name) };
}

/// Sets a variable that both drivers' doubles have, such as `LEAKS`. The rule of [`set_variable`] holds.
pub fn tell_doubles(setting: &str, value: &str) {
    for double in ["CUDA", "HSA"] {
        set_variable(&format!("{double}_DOUBLE_{setting}"), value);
    }
}

pub fn stderr_of(work: impl FnOnce() -> Outcome) -> Outcome<String> {
    let original = rustix::io::dup(io::stderr())?;
    let mut capture = File::from(memfd_create("stderr", MemfdFlags::CLOEXEC)?);
    dup2_stderr(&capture)?;
    work()?;
    dup2_stderr(original)?;
    let mut text = String::new();
    capture.rewind()?;
    capture.read_to_string(&mut text)?;
    Ok(text)
}

/// Runs `check` during `exit`, after any handler that is registered later, such as the library's.
pub fn at_exit(check: impl FnOnce() -> Outcome + Send + 'static) {
    type Check = Box<dyn FnOnce() -> Outcome + Send>;
    static CHECKS: Mutex<Vec<Check>> = Mutex::new(Vec::new());

    extern "C" fn run_checks() {
        for check in mem::take(&mut *CHECKS.lock().unwrap()) {
            check().unwrap();
        }
    }

    CHECKS.lock().unwrap().push(Box::new(check));
    // SAFETY: the function is part of the executable, so it is still there at exit.
    assert_eq!(unsafe { libc::atexit(run_checks) }, 0);
}

/// Runs `check` in a forked child, and waits for it to pass.
pub fn in_fork(check: impl FnOnce() -> Outcome) {
    assert_eq!(status_of_fork(check), 0, "the wait status of the forked child");
}

pub fn status_of_fork(check: impl FnOnce() -> Outcome) -> i32 {
    let mut status = 0;
    // SAFETY: the child ends without returning, and the status has room.
    unsafe {
        let child = libc::fork();
        assert!(child >= 0, "cannot fork: {}", io::Error::last_os_error());
        if child == 0 {
            // An alarm is not inherited. This one comes first, so that the parent can report it.
            libc::alarm(time_limit_seconds() / 2);
            check().unwrap();
            libc::_exit(0);
        }
        assert_eq!(libc::waitpid(child, &mut status, 0), child);
    }
    status
}

/// The name of the mapping that holds `address`, which is empty for an anonymous one.
pub fn mapping_at(address: usize) -> Outcome<Option<String>> {
    mapping_in(&fs::read_to_string("/proc/self/maps")?, address)
}

pub(crate) fn mapping_in(maps: &str, address: usize) -> Outcome<Option<String>> {
    for line in maps.lines() {
        let fields: Vec<_> = line.splitn(6, ' ').collect();
        let (start, end) = fields[0].split_once('-').ok_or("a mapping starts with its range")?;
        if (usize::from_str_radix(start, 16)?..usize::from_str_radix(end, 16)?).contains(&address) {
            return Ok(Some(fields.get(5).map_or("", |name| name.trim()).into()));
        }
    }
    Ok(None)
}

pub(crate) fn statistic_in(text: &str, name: &str) -> Outcome<usize> {
    let value = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.strip_suffix("kB"));
    Ok(value.ok_or("no such statistic")?.trim().parse::<usize>()? * 1024)
}

/// Leaks `value`, but where a leak checker still finds it. It takes no lock, which a forked child could find held.
pub fn keep<T>(value: T) -> &'static mut T {
    static NEWEST: AtomicPtr<()> = AtomicPtr::new(std::ptr::null_mut());
    let link = Box::leak(Box::new((std::ptr::null_mut(), value)));
    link.0 = NEWEST.swap(std::ptr::from_mut(link).cast(), Ordering::Relaxed);
    &mut link.1
}

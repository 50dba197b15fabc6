//! What the operating system says about this machine. Only the memory size is read unasked.

use std::sync::atomic::{AtomicU32, Ordering};

use offload_process::thread;
use rustix::thread::{sched_getaffinity, sched_setaffinity};

/// RAM and swap together: the most that could ever be backed.
pub fn memory_size() -> usize {
    let system = rustix::system::sysinfo();
    (system.totalram + system.totalswap) as usize * system.mem_unit as usize
}

/// How many processors this back end's threads may use, even if the calling thread is pinned to one.
#[inline]
pub fn processor_count() -> u32 {
    // Not a lock, which a fork could leave held.
    static COUNT: AtomicU32 = AtomicU32::new(0);
    if COUNT.load(Ordering::Relaxed) == 0 {
        let _ = COUNT.compare_exchange(0, count_processors(), Ordering::Relaxed, Ordering::Relaxed);
    }
    COUNT.load(Ordering::Relaxed)
}

#[cold]
fn count_processors() -> u32 {
    let own = sched_getaffinity(None).inspect(|_| thread::use_first_processors());
    let count = std::thread::available_parallelism().map_or(1, |count| count.get() as u32);
    let _ = own.and_then(|own| sched_setaffinity(None, &own));
    count
}

pub fn processor_name() -> Option<String> {
    processor_field("model name")
}

pub fn processor_vendor() -> Option<String> {
    processor_field("vendor_id")
}

pub fn clock_megahertz() -> Option<u32> {
    processor_field("cpu MHz")?.parse::<f64>().ok().map(|rate| rate as u32)
}

pub fn kernel_release() -> String {
    rustix::system::uname().release().to_string_lossy().into_owned()
}

fn processor_field(name: &str) -> Option<String> {
    let text = std::fs::read_to_string("/proc/cpuinfo").ok()?;
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim().to_owned())
}

//! What the operating system says about this machine. Only the memory size is read unasked.

/// RAM and swap together: the most that could ever be backed.
pub fn memory_size() -> usize {
    let system = rustix::system::sysinfo();
    (system.totalram + system.totalswap) as usize * system.mem_unit as usize
}

pub fn processor_count() -> u32 {
    std::thread::available_parallelism().map_or(1, |count| count.get() as u32)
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

//! What an image's device runtime is told about its device when the image is loaded.

use std::ffi::CStr;
use std::ops::Range;

use offload::Address;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DeviceEnvironment {
    pub debug_kind: u32,
    pub device_count: u32,
    pub device_number: u32,
    /// The bytes of dynamic group memory that every launch has at least.
    pub group_memory: u32,
    pub clock_frequency: u64,
    /// Where the [`call_table`] is, and how many rows it has.
    pub call_table: (Address, usize),
    pub hardware_parallelism: u64,
}

impl DeviceEnvironment {
    pub const NAME: &CStr = c"__omp_rtl_device_environment";

    pub fn encode(&self) -> Vec<u8> {
        let narrow = [self.debug_kind, self.device_count, self.device_number, self.group_memory];
        let wide = [
            self.clock_frequency,
            self.call_table.0 as u64,
            self.call_table.1 as u64,
            self.hardware_parallelism,
        ];
        narrow
            .into_iter()
            .flat_map(u32::to_le_bytes)
            .chain(wide.into_iter().flat_map(u64::to_le_bytes))
            .collect()
    }
}

/// The memory from which clang 19's kernels `malloc`, on a device whose driver has no heap. They never give any back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryPool {
    pub address: Address,
    pub size: usize,
}

impl MemoryPool {
    pub const NAME: &CStr = c"__omp_rtl_device_memory_pool";
    pub const USUAL_SIZE: usize = 512 << 20;

    /// The pool's variable, and that of its statistics: the count, total, least and most of what was asked for.
    pub fn encode(self) -> [(&'static CStr, Vec<u8>); 2] {
        let bytes = |words: &[usize]| words.iter().flat_map(|word| word.to_le_bytes()).collect();
        [
            (Self::NAME, bytes(&[self.address, self.size])),
            (c"__omp_rtl_device_memory_pool_tracker", bytes(&[0, 0, u32::MAX as usize, 0])),
        ]
    }
}

/// The rows by which a kernel turns the host's address of a function, or of any word of a virtual table, into its own.
/// Each target is a range on the host and its start on the device.
pub fn call_table(targets: impl IntoIterator<Item = (Range<usize>, Address)>) -> Vec<[usize; 2]> {
    let rows = |(host, device): (Range<usize>, Address)| {
        let start = host.start;
        host.step_by(size_of::<usize>()).map(move |word| [word, device + (word - start)])
    };
    let mut table: Vec<_> = targets.into_iter().flat_map(rows).collect();
    // The kernel searches it by halves.
    table.sort_by_key(|[host, _]| *host);
    table
}

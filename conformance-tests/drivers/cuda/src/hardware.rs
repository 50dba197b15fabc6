//! The figures of an H100.

use crate::image::Kernel;
use crate::settings::SETTINGS;
use crate::status::{Result, ensure};

pub const NAME: &str = "CUDA double";
pub const WARP: u32 = 32;
pub const MAX_THREADS: u32 = 1024;
pub const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
pub const MULTIPROCESSORS: u32 = 132;
pub const MAX_PITCH: usize = i32::MAX as usize;
pub const SHARED_PER_BLOCK: u32 = 48 << 10;
pub const SHARED_OPT_IN: u32 = 227 << 10;
pub const SHARED_RESERVED: u32 = 1 << 10;
pub const MAX_STACK: usize = 512 << 10;
const SHARED_PER_MULTIPROCESSOR: u32 = 228 << 10;
const REGISTERS: u32 = 64 << 10;
const THREADS_PER_MULTIPROCESSOR: u32 = 2048;
const BLOCKS_PER_MULTIPROCESSOR: u32 = 32;
const LAST_ATTRIBUTE: u32 = 135;

pub fn device(ordinal: i32) -> Result<usize> {
    ensure!((0..SETTINGS.devices as i32).contains(&ordinal), INVALID_DEVICE);
    Ok(ordinal as usize)
}

/// The value of a `CUdevice_attribute`. Features that the double lacks are 0.
pub fn attribute(device: usize, attribute: u32) -> Result<u32> {
    ensure!((1..=LAST_ATTRIBUTE).contains(&attribute), INVALID_VALUE);
    Ok(match attribute {
        1 => MAX_THREADS,
        2..=4 => MAX_BLOCK[attribute as usize - 2],
        5..=7 => MAX_GRID[attribute as usize - 5],
        8 => SHARED_PER_BLOCK,
        9 => 64 << 10, // TOTAL_CONSTANT_MEMORY
        10 => WARP,
        11 => MAX_PITCH as u32,
        12 | 82 => REGISTERS,
        13 => 1_980_000, // CLOCK_RATE
        14 => 512,       // TEXTURE_ALIGNMENT
        16 => MULTIPROCESSORS,
        33 => 0x18 + device as u32, // PCI_BUS_ID
        36 => 2_619_000,            // MEMORY_CLOCK_RATE
        37 => 5120,                 // GLOBAL_MEMORY_BUS_WIDTH
        38 => 50 << 20,             // L2_CACHE_SIZE
        39 => THREADS_PER_MULTIPROCESSOR,
        40 => 3, // ASYNC_ENGINE_COUNT
        75 => SETTINGS.capability(device) / 10,
        76 => SETTINGS.capability(device) % 10,
        81 => SHARED_PER_MULTIPROCESSOR,
        87 => 2, // SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO
        88 => SETTINGS.pageable_access.into(),
        97 => SHARED_OPT_IN,
        106 => BLOCKS_PER_MULTIPROCESSOR,
        111 => SHARED_RESERVED,
        // Overlap, mapped host memory, concurrent kernels, ECC, unified addresses and L1 caches.
        15 | 19 | 31 | 32 | 41 | 79 | 80 => 1,
        // Managed memory, preemption, registered memory, cooperative launch, virtual memory and memory pools.
        83 | 89 | 90 | 91 | 95 | 99 | 102 | 115 => 1,
        _ => 0,
    })
}

/// The threads that the registers of one multiprocessor hold. Warps get theirs four at a time.
pub fn threads_by_registers(kernel: &Kernel) -> u32 {
    REGISTERS / kernel.registers.max(1).next_multiple_of(8) / (4 * WARP) * (4 * WARP)
}

pub fn max_threads(kernel: &Kernel) -> u32 {
    MAX_THREADS.min(threads_by_registers(kernel)).min(kernel.max_threads.unwrap_or(u32::MAX))
}

/// The blocks that fit on one multiprocessor at once.
pub fn resident_blocks(kernel: &Kernel, threads: u32, dynamic_shared: usize) -> u32 {
    if threads > max_threads(kernel) {
        return 0;
    }
    let shared = dynamic_shared.saturating_add((kernel.shared + SHARED_RESERVED) as usize);
    let by_threads =
        THREADS_PER_MULTIPROCESSOR.min(threads_by_registers(kernel)) / threads.next_multiple_of(WARP);
    BLOCKS_PER_MULTIPROCESSOR.min(by_threads).min((SHARED_PER_MULTIPROCESSOR as usize / shared) as u32)
}

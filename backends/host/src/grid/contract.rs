//! Version 1 of what `<offload/device.h>` builds into a kernel. The header says what each part means.

use std::ffi::{c_char, c_void};
use std::sync::atomic::AtomicBool;

pub type Entry = unsafe extern "C" fn(arguments: *const *mut c_void, work: *const Work);

pub type Barrier =
    unsafe extern "C" fn(work: *const Work, group: u32, item: u32, file: *const c_char, line: u32);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Work {
    pub num_groups: [u32; 3],
    pub group_size: [u32; 3],
    pub first_group: [u32; 3],
    pub end_group: u32,
    pub first_item: [u32; 3],
    pub end_item: [u32; 3],
    pub shared_memory: *mut c_void,
    pub barrier: Barrier,
    pub has_failed: *const AtomicBool,
}

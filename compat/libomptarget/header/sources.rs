//! What cbindgen reads for include/offload/omptarget.h. This file is not compiled.

#[path = "../src/abi/descriptor.rs"]
mod descriptor;
#[path = "../src/abi/launch.rs"]
mod launch;
#[path = "../src/abi/maps.rs"]
mod maps;
#[path = "../src/abi/source.rs"]
mod source;

#[path = "../src/exports/registration.rs"]
mod registration;

#[path = "../src/exports/constructs.rs"]
mod constructs;

#[path = "../src/exports/interop.rs"]
mod interop;

/// What a mapper is called with, and hands back with each component.
pub struct Expansion;

/// What an `omp_interop_t` points to.
pub struct Interop;

/// libomp's record of one dependence.
pub struct Dependence;

// A macro in constructs.rs defines these, and cbindgen expands none. The tests call each through the header.
unsafe extern "C" {
    /// `target enter data`, or the start of `target data`.
    pub fn __tgt_target_data_begin_mapper(
        source: Source, device: i64, count: u32, bases: *mut usize, begins: *const usize,
        sizes: *const i64, types: *const u64, names: *const usize, mappers: *const usize,
    );

    /// The same with `nowait`, from the construct's task.
    pub fn __tgt_target_data_begin_nowait_mapper(
        source: Source, device: i64, count: u32, bases: *mut usize, begins: *const usize,
        sizes: *const i64, types: *const u64, names: *const usize, mappers: *const usize,
    );

    /// `target exit data`, or the end of `target data`.
    pub fn __tgt_target_data_end_mapper(
        source: Source, device: i64, count: u32, bases: *mut usize, begins: *const usize,
        sizes: *const i64, types: *const u64, names: *const usize, mappers: *const usize,
    );

    /// The same with `nowait`, from the construct's task.
    pub fn __tgt_target_data_end_nowait_mapper(
        source: Source, device: i64, count: u32, bases: *mut usize, begins: *const usize,
        sizes: *const i64, types: *const u64, names: *const usize, mappers: *const usize,
    );

    /// `target update`.
    pub fn __tgt_target_data_update_mapper(
        source: Source, device: i64, count: u32, bases: *mut usize, begins: *const usize,
        sizes: *const i64, types: *const u64, names: *const usize, mappers: *const usize,
    );

    /// The same with `nowait`, from the construct's task.
    pub fn __tgt_target_data_update_nowait_mapper(
        source: Source, device: i64, count: u32, bases: *mut usize, begins: *const usize,
        sizes: *const i64, types: *const u64, names: *const usize, mappers: *const usize,
    );
}

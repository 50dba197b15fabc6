//! The callbacks of `omp-tools.h` that concern devices. Addresses are passed as the words that they are.

use std::ffi::{c_char, c_int, c_uint, c_void};

/// `ompt_data_t`
pub type Data = u64;
/// `ompt_id_t`
pub type Id = u64;

pub const BEGIN: c_int = 1;
pub const END: c_int = 2;

pub trait Callback: Copy {
    /// Its `ompt_callbacks_t`.
    const NUMBER: c_int;
}

macro_rules! callbacks {
    ($($name:ident = $number:literal ($($parameter:ident: $type:ty),*);)*) => {$(
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $name(pub unsafe extern "C" fn($($parameter: $type),*));

        impl Callback for $name {
            const NUMBER: c_int = $number;
        }
    )*};
}

callbacks! {
    DeviceInitialize = 12 (device: c_int, kind: *const c_char, handle: *const c_void, lookup: super::Lookup, documentation: *const c_char);
    DeviceFinalize = 13 (device: c_int);
    DeviceLoad = 14 (device: c_int, file: *const c_char, offset: i64, in_file: usize, bytes: usize, on_host: usize, on_device: usize, module: u64);
    DeviceUnload = 15 (device: c_int, module: u64);

    Target = 8 (kind: c_int, endpoint: c_int, device: c_int, task: *mut Data, target: Id, code: usize);
    TargetEmi = 33 (kind: c_int, endpoint: c_int, device: c_int, task: *mut Data, target_task: *mut Data, target: *mut Data, code: usize);

    DataOp = 9 (target: Id, operation: Id, kind: c_int, from: usize, from_device: c_int, to: usize, to_device: c_int, bytes: usize, code: usize);
    DataOpEmi = 34 (
        endpoint: c_int, target_task: *mut Data, target: *mut Data, operation: *mut Id, kind: c_int,
        from: usize, from_device: c_int, to: usize, to_device: c_int, bytes: usize, code: usize
    );

    Submit = 10 (target: Id, operation: Id, teams: c_uint);
    SubmitEmi = 35 (endpoint: c_int, target: *mut Data, operation: *mut Id, teams: c_uint);

    Map = 22 (target: Id, count: c_uint, host: *mut usize, device: *mut usize, bytes: *mut usize, flags: *mut c_uint, code: usize);
    MapEmi = 36 (target: *mut Data, count: c_uint, host: *mut usize, device: *mut usize, bytes: *mut usize, flags: *mut c_uint, code: usize);
}

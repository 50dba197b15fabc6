//! The questions that libgomp, which takes every thread for the host's, would answer wrongly inside a region.

use std::ffi::{CStr, c_int};

use offload::Import;

pub const MOST_DEVICES: usize = 16;

const NOT_HOST: c_int = 4;
const NVIDIA: c_int = 5;

extern "C" fn constant<const VALUE: c_int>() -> c_int {
    VALUE
}

extern "C" fn on_device(kind: c_int) -> c_int {
    matches!(kind, NOT_HOST | NVIDIA).into()
}

extern "C" fn on_device_for_fortran(kind: &c_int) -> c_int {
    on_device(*kind)
}

/// What a twin on device `number` calls in place of libgomp.
pub fn imports(number: usize) -> [Import<'static>; 6] {
    macro_rules! constants {
        ($($value:literal)*) => { [$(constant::<$value> as *const ()),*] };
    }
    let constants: [_; MOST_DEVICES] = constants!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    let import =
        |name: &'static CStr, function: *const ()| Import { name, address: function.expose_provenance() };
    [
        import(c"omp_is_initial_device", constants[0]),
        import(c"omp_is_initial_device_", constants[0]),
        import(c"omp_get_device_num", constants[number]),
        import(c"omp_get_device_num_", constants[number]),
        import(c"acc_on_device", on_device as *const ()),
        import(c"acc_on_device_h_", on_device_for_fortran as *const ()),
    ]
}

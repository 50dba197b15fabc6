use crate::abi::{Descriptor, REQUIRES_SHARED_MEMORY};
use crate::{check, devices, info, libomp, ompt, registry, report};

/// Makes images and entries known, before any construct uses them. Devices load them when they are next used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tgt_register_lib(descriptor: Descriptor) {
    libomp::fit_helpers_to_processors();
    libomp::connect();
    check::announce();
    // SAFETY: the compiler unregisters it before it goes away.
    unsafe { registry::register(descriptor) };
    ompt::start_tool_libraries();
}

/// Takes them back. They must stay in memory until then.
#[unsafe(no_mangle)]
pub extern "C" fn __tgt_unregister_lib(descriptor: Descriptor) {
    registry::unregister(descriptor);
}

/// Compilers before clang 19 say this here, rather than in the entry table.
#[unsafe(no_mangle)]
pub extern "C" fn __tgt_register_requires(flags: u64) {
    if flags & REQUIRES_SHARED_MEMORY != 0 {
        devices::require_shared_memory();
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn __tgt_rtl_init() {
    libomp::connect();
}

/// The runtime starts by itself and stays to the end, so the reference that this would drop is never taken.
#[unsafe(no_mangle)]
pub extern "C" fn __tgt_rtl_deinit() {}

/// Starts every device now, so that no later construct pays for it.
#[unsafe(no_mangle)]
pub extern "C" fn __tgt_init_all_rtls() {
    let count = devices::count();
    for device in devices::known().take(count) {
        if let Err(error) = device.ready() {
            report::warning(format_args!("device {} cannot start: {error}", device.number));
        }
    }
}

/// Takes the place of `LIBOMPTARGET_INFO`.
#[unsafe(no_mangle)]
pub extern "C" fn __tgt_set_info_flag(level: u32) {
    info::set_level(level);
}

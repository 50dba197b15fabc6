//! The routines that allocate device memory and ask about mappings.

use std::ffi::{c_int, c_void};
use std::ptr::{null_mut, with_exposed_provenance_mut};

use offload::{Address, MemoryKind};
use offload_process::aside;
use offload_process::sync::Mutex;
use offload_support::{Label, Origin, Section};

use super::{FAILURE, SUCCESS, or_report};
use crate::device::Started;
use crate::error::{Error, Result};
use crate::ompt::{DataOperation, Endpoint, Session};
use crate::{devices, direct, heap, profile, report, transfer};

/// `$alloc` and `$free`, for one kind of memory.
macro_rules! allocators {
    ($($alloc:ident, $free:ident => $kind:ident;)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $alloc(size: usize, number: c_int) -> *mut c_void {
            let in_general = move || or_report(stringify!($alloc), number, 0, || allocate(MemoryKind::$kind, size, number));
            let address = direct::allocate(number, MemoryKind::$kind, size);
            with_exposed_provenance_mut(address.unwrap_or_else(move || aside(in_general)))
        }

        /// It cannot return failure, and a program that frees wrongly has lost track of its memory.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $free(pointer: *mut c_void, number: c_int) {
            let outcome = direct::free(number, pointer.addr());
            if matches!(outcome, Some(Ok(MemoryKind::$kind))) {
                return;
            }
            // SAFETY: the caller's pointer.
            aside(move || match outcome.map_or_else(|| unsafe { free(pointer, number) }, |kind| kind.map(Some)) {
                Ok(Some(kind)) if kind != MemoryKind::$kind => warn_of_kind(stringify!($free), pointer, number, kind),
                Ok(_) => {}
                Err(error) => report::fatal(format_args!("{} on device {number}: {error}", stringify!($free))),
            })
        }
    )*};
}

allocators! {
    omp_target_alloc, omp_target_free => Device;
    llvm_omp_target_alloc_device, llvm_omp_target_free_device => Device;
    llvm_omp_target_alloc_host, llvm_omp_target_free_host => Host;
    llvm_omp_target_alloc_shared, llvm_omp_target_free_shared => Managed;
}

fn allocate(kind: MemoryKind, size: usize, number: c_int) -> Result<Address> {
    match devices::ready(number)? {
        _ if size == 0 => Ok(0),
        Some(device) => {
            let _profiled = profile::routine();
            device.allocate(kind, size)
        }
        None => heap::allocate_on_host(size),
    }
}

/// Returns the kind of memory that it was, if a device's.
unsafe fn free(pointer: *mut c_void, number: c_int) -> Result<Option<MemoryKind>> {
    if pointer.is_null() {
        return Ok(None);
    }
    match devices::ready(number)? {
        Some(device) => {
            let _profiled = profile::routine();
            device.free(pointer.addr()).map(Some)
        }
        // SAFETY: the host's allocations come from `malloc`.
        None => unsafe { heap::free_on_host(pointer.expose_provenance()) }.map(|()| None),
    }
}

/// Not an error, since LLVM's CPU device takes any pairing and programs have come to rely on it. So it is said once for
/// each pairing, too.
#[cold]
fn warn_of_kind(routine: &'static str, pointer: *mut c_void, number: c_int, kind: MemoryKind) {
    static SAID: Mutex<Vec<(&str, MemoryKind)>> = Mutex::new(Vec::new());
    let mut said = SAID.lock();
    if said.contains(&(routine, kind)) {
        return;
    }
    said.push((routine, kind));
    drop(said);
    let (memory, proper) = match kind {
        MemoryKind::Device => ("device", "omp_target_free"),
        MemoryKind::Host => ("host", "llvm_omp_target_free_host"),
        MemoryKind::Managed => ("shared", "llvm_omp_target_free_shared"),
    };
    report::warning(format_args!(
        "{routine} on device {number}: {pointer:p} is {memory} memory, which is for {proper}; it is freed all the same"
    ));
}

/// Only a kernel has dynamic group memory.
#[unsafe(no_mangle)]
pub extern "C" fn llvm_omp_target_dynamic_shared_alloc() -> *mut c_void {
    null_mut()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn llvm_omp_target_lock_mem(
    pointer: *mut c_void,
    size: usize,
    number: c_int,
) -> *mut c_void {
    or_report("llvm_omp_target_lock_mem", number, null_mut(), || match devices::ready(number)? {
        _ if size == 0 => Ok(null_mut()),
        Some(device) => {
            // SAFETY: the caller unlocks the memory before it frees it.
            Ok(with_exposed_provenance_mut(unsafe { device.handle.pin(pointer.expose_provenance(), size) }?))
        }
        None => Ok(pointer),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn llvm_omp_target_unlock_mem(pointer: *mut c_void, number: c_int) {
    or_report("llvm_omp_target_unlock_mem", number, (), || {
        Ok(devices::ready(number)?.map_or(Ok(()), |device| device.handle.unpin(pointer.addr()))?)
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_target_is_present(pointer: *const c_void, number: c_int) -> c_int {
    or_report("omp_target_is_present", number, 0, || {
        let is_present = |device: &Started| device.environment.mapping_at(pointer.addr()).is_some();
        Ok((devices::ready(number)?.is_none_or(is_present) && !pointer.is_null()).into())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_mapped_ptr(pointer: *mut c_void, number: c_int) -> *mut c_void {
    or_report("omp_get_mapped_ptr", number, null_mut(), || {
        let Some(device) = devices::ready(number)? else { return Ok(pointer) };
        Ok(match device.environment.mapping_at(pointer.addr()) {
            Some(mapping) => {
                offload_profile::lend(device.handle, mapping.device);
                with_exposed_provenance_mut(mapping.translate(pointer.addr()))
            }
            None if device.shares_memory() => pointer,
            None => null_mut(),
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_target_is_accessible(pointer: *const c_void, size: usize, number: c_int) -> c_int {
    or_report("omp_target_is_accessible", number, 0, || {
        let accessible = match devices::ready(number)? {
            _ if pointer.is_null() => false,
            Some(device) if !device.runs_in_process() => {
                device.environment.context().is_accessible(device.handle, pointer.addr(), size)?
            }
            _ => true,
        };
        Ok(accessible.into())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_target_associate_ptr(
    host: *const c_void,
    memory: *const c_void,
    size: usize,
    offset: usize,
    number: c_int,
) -> c_int {
    or_report("omp_target_associate_ptr", number, FAILURE, || {
        let device = only_device(number)?;
        let fits = host.addr().checked_add(size).is_some() && memory.addr().checked_add(offset).is_some();
        if host.is_null() || memory.is_null() || size == 0 || !fits {
            return Err(Error::routine(format_args!(
                "cannot associate {size} bytes at {host:p} with {memory:p}"
            )));
        }
        transfer::check_extent(device, "association", memory.addr(), offset, size)?;
        let section = Section { start: host.expose_provenance(), size, label: Label::default() };
        let address = memory.addr() + offset;
        let ends = || (Endpoint::on(None, section.start), Endpoint::on(Some(device), address));
        let associate = || device.environment.associate(section, address, Origin::Associated);
        Session::around(device, DataOperation::Associate, ends, size, associate).map_err(Error::routine)?;
        Ok(SUCCESS)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_target_disassociate_ptr(host: *const c_void, number: c_int) -> c_int {
    or_report("omp_target_disassociate_ptr", number, FAILURE, || {
        let device = only_device(number)?;
        let gone =
            device.environment.disassociate(host.addr(), Origin::Associated).map_err(Error::routine)?;
        let ends = || (Endpoint::on(None, gone.host.start), Endpoint::on(Some(device), gone.device));
        Session::around(device, DataOperation::Disassociate, ends, gone.host.size, || ());
        Ok(SUCCESS)
    })
}

fn only_device(number: c_int) -> Result<&'static Started> {
    devices::ready(number)?.ok_or_else(|| Error::routine("that is the host, which has no device copies"))
}

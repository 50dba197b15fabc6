//! What compilers call for `target` and the data constructs.
//!
//! A `nowait` form is called from inside a task that libomp has already ordered, so the dependence lists that
//! follow its other parameters are left undeclared.

use std::ffi::{c_int, c_void};

use offload_process::aside;

use super::{FAILURE, SUCCESS};
use crate::abi::{Expansion, KernelArguments, Launch, Maps, RawItem, Source};
use crate::construct::{Construct, Kind};
use crate::device::Started;
use crate::devices::{self, INITIAL_OR_DEFAULT};
use crate::error::Result;
use crate::{direct, nowait, region};

/// Failure makes the compiled code run the region on the host.
///
/// Each way decodes the launch for itself, so that the short one reads only what it needs.
#[inline(always)]
unsafe fn region(
    source: Source,
    device: i64,
    key: usize,
    decode: impl Fn() -> Result<Launch> + Copy,
) -> c_int {
    let Some(device) = Kind::Region.device(source, device, devices::meant_by(device)) else { return FAILURE };
    let outcome = match decode() {
        // SAFETY: the compiler's arguments.
        Ok(launch) => unsafe { direct::region(device, key, &launch) },
        Err(_) => None,
    };
    match outcome {
        Some(Ok(())) => {}
        // SAFETY: the compiler's arguments.
        outcome => aside(move || unsafe { pursue_region(source, device, key, decode, outcome) }),
    }
    SUCCESS
}

/// Takes over where the short way has not tried, or has failed.
#[inline(never)]
unsafe fn pursue_region(
    source: Source,
    device: &'static Started,
    key: usize,
    decode: impl Fn() -> Result<Launch>,
    outcome: Option<Result<()>>,
) {
    let construct = |nowait| Construct { kind: Kind::Region, source, nowait, device };
    let launch = decode().unwrap_or_else(|error| construct(false).fail(source.place(), &error));
    let construct = construct(launch.nowait);
    // SAFETY: the compiler's arguments.
    unsafe {
        if let Err(error) = outcome.unwrap_or_else(|| region::start(construct, key, &launch)) {
            let kernel = device.programs.kernel_name(key);
            construct.fail(launch.maps.place(source, kernel.as_deref()), &error)
        }
    }
}

#[inline(never)]
unsafe fn legacy_region(source: Source, device: i64, key: usize, launch: &Launch) -> c_int {
    // SAFETY: the compiler's arguments.
    unsafe { region(source, device, key, || Ok(*launch)) }
}

/// libomp polls a `nowait` construct with this, until the slot is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tgt_target_nowait_query(slot: &mut *mut c_void) {
    // SAFETY: libomp's argument.
    unsafe { nowait::poll(slot) }
}

/// Runs the region whose entry has the address `key`. Unless it returns 0, the caller must run the host's version.
/// `teams` and `threads` count only with version 1 of the arguments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tgt_target_kernel(
    source: Source,
    device: i64,
    teams: i32,
    threads: i32,
    key: usize,
    arguments: *const KernelArguments,
) -> c_int {
    // SAFETY: the compiler's arguments.
    unsafe {
        region(
            source,
            device,
            key,
            #[inline(always)]
            move || Launch::decode(arguments, teams, threads),
        )
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tgt_target_kernel_nowait(
    source: Source,
    device: i64,
    teams: i32,
    threads: i32,
    key: usize,
    arguments: *const KernelArguments,
) -> c_int {
    // SAFETY: the compiler's arguments.
    unsafe { __tgt_target_kernel(source, device, teams, threads, key, arguments) }
}

#[inline(always)]
unsafe fn data(kind: Kind, source: Source, nowait: bool, number: i64, maps: Maps) {
    let number = match (kind, number) {
        (Kind::ExitData, INITIAL_OR_DEFAULT) => maps.began_on().unwrap_or(number),
        _ => number,
    };
    let meant = devices::meant_by(number);
    if (kind, number) == (Kind::EnterData, INITIAL_OR_DEFAULT) {
        maps.begin_on(meant);
    }
    let Some(device) = kind.device(source, number, meant) else { return };
    // SAFETY: the compiler's arguments.
    unsafe {
        match direct::data(kind, device, &maps) {
            Some(Ok(())) => {}
            outcome => aside(move || pursue_data(Construct { kind, source, nowait, device }, &maps, outcome)),
        }
    }
}

/// What [`pursue_region`] is to a region.
#[inline(never)]
unsafe fn pursue_data(construct: Construct, maps: &Maps, outcome: Option<Result<()>>) {
    // SAFETY: the compiler's arguments.
    unsafe {
        if let Err(error) = outcome.unwrap_or_else(|| construct.move_data(maps)) {
            construct.fail(maps.place(construct.source, None), &error)
        }
    }
}

/// Declares an entry point twice: with a source location, names and mappers, and in the older form without.
macro_rules! with_and_without_mappers {
    (
        $new:ident, $old:ident ($($before:ident: $before_type:ty),*; $($after:ident: $after_type:ty),*) $(-> $result:ty)?,
        |$source:ident, $maps:ident| $body:expr
    ) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $new(
            $source: Source, $($before: $before_type,)* count: u32, bases: *mut usize, begins: *const usize,
            sizes: *const i64, types: *const u64, names: *const usize, mappers: *const usize, $($after: $after_type),*
        ) $(-> $result)? {
            let $maps = Maps { count: count as usize, bases, begins, sizes, types, names, mappers };
            // SAFETY: the compiler's arguments.
            unsafe { $body }
        }

        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $old(
            $($before: $before_type,)* count: u32, bases: *mut usize, begins: *const usize,
            sizes: *const i64, types: *const u64, $($after: $after_type),*
        ) $(-> $result)? {
            let none = std::ptr::null();
            // SAFETY: the compiler's arguments.
            unsafe { $new(Source::UNKNOWN, $($before,)* count, bases, begins, sizes, types, none, none, $($after),*) }
        }
    };
}

macro_rules! data_constructs {
    ($($new:ident, $old:ident => $kind:ident, $nowait:expr;)*) => {$(
        with_and_without_mappers!($new, $old (device: i64;), |source, maps| data(Kind::$kind, source, $nowait, device, maps));
    )*};
}

data_constructs! {
    __tgt_target_data_begin_mapper, __tgt_target_data_begin => EnterData, false;
    __tgt_target_data_begin_nowait_mapper, __tgt_target_data_begin_nowait => EnterData, true;
    __tgt_target_data_end_mapper, __tgt_target_data_end => ExitData, false;
    __tgt_target_data_end_nowait_mapper, __tgt_target_data_end_nowait => ExitData, true;
    __tgt_target_data_update_mapper, __tgt_target_data_update => Update, false;
    __tgt_target_data_update_nowait_mapper, __tgt_target_data_update_nowait => Update, true;
}

macro_rules! legacy_regions {
    ($($new:ident, $old:ident ($($parameter:ident),*) => $teams:expr, $threads:expr, $nowait:expr;)*) => {$(
        with_and_without_mappers!($new, $old (device: i64, key: usize; $($parameter: i32),*) -> c_int, |source, maps| {
            legacy_region(source, device, key, &Launch::legacy(maps, $teams, $threads, $nowait))
        });
    )*};
}

legacy_regions! {
    __tgt_target_mapper, __tgt_target () => -1, 0, false;
    __tgt_target_nowait_mapper, __tgt_target_nowait () => -1, 0, true;
    __tgt_target_teams_mapper, __tgt_target_teams (teams, threads) => teams, threads, false;
    __tgt_target_teams_nowait_mapper, __tgt_target_teams_nowait (teams, threads) => teams, threads, true;
}

/// A hint for the next legacy launch, which LLVM's runtime drops as well.
#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_push_target_tripcount_mapper(_: Source, _device: i64, _trips: u64) {}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_push_target_tripcount(_device: i64, _trips: u64) {}

/// How many components a mapper has pushed so far.
#[unsafe(no_mangle)]
pub extern "C" fn __tgt_mapper_num_components(expansion: &Expansion<'_, '_>) -> i64 {
    expansion.components() as i64
}

/// What a mapper calls for each part of its item.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tgt_push_mapper_component(
    expansion: &mut Expansion<'_, '_>,
    base: usize,
    begin: usize,
    size: i64,
    kind: u64,
    name: usize,
) {
    // SAFETY: the mapper's arguments.
    unsafe { expansion.push(RawItem::new(base, begin, size, kind, name)) }
}

//! Recording and replay, with the parameters that LLVM 19 to 22 give them.

use std::ffi::c_int;
use std::os::fd::FromRawFd;
use std::os::unix::net::UnixStream;

use super::{FAILURE, SUCCESS, or_report};
use crate::abi::Source;
use crate::device::Started;
use crate::devices;
use crate::error::{Error, Result};
use crate::record::replay::{self, raw};
use crate::record::{self, Recorder};
use crate::settings::RecordSettings;

fn device(number: i64) -> Result<&'static Started> {
    devices::for_construct(number)?.ok_or_else(|| Error::routine("that is the host"))
}

/// Memory gets exactly the `address` that is asked for, or the call fails. So pointers never need an `offset`.
#[unsafe(no_mangle)]
pub extern "C" fn __tgt_activate_record_replay(
    number: i64,
    size: usize,
    address: usize,
    records: bool,
    saves_outputs: bool,
    offset: Option<&mut u64>,
) -> c_int {
    or_report("__tgt_activate_record_replay", number as c_int, FAILURE, || {
        let (device, address) = (device(number)?, (address != 0).then_some(address));
        if records {
            let settings = RecordSettings { memory_size: size, saves_outputs, ..RecordSettings::read() };
            record::begin(Recorder::new(device, address, &settings)?);
        } else {
            raw::activate(device, address, size, saves_outputs)?;
        }
        offset.into_iter().for_each(|offset| *offset = 0);
        Ok(SUCCESS)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tgt_target_kernel_replay(
    _: Source,
    number: i64,
    key: usize,
    memory: *const u8,
    size: i64,
    arguments: *const usize,
    offsets: *const isize,
    count: i32,
    teams: i32,
    threads: i32,
    trip_count: u64,
) -> c_int {
    // SAFETY: each array has the length that comes with it.
    or_report("__tgt_target_kernel_replay", number as c_int, FAILURE, || unsafe {
        let (arguments, offsets) =
            (array(arguments, count.into(), "arguments")?, array(offsets, count.into(), "offsets")?);
        let call = raw::Call {
            key,
            memory: array(memory, size, "bytes of memory")?,
            arguments: arguments
                .iter()
                .zip(offsets)
                .map(|(word, &offset)| word.wrapping_add_signed(offset))
                .collect(),
            teams: teams.try_into().unwrap_or(1),
            threads: threads.try_into().unwrap_or(0),
            trip_count,
        };
        raw::run(device(number)?, &call).map(|()| SUCCESS)
    })
}

/// # Safety
/// `start` is null or has `length` elements.
unsafe fn array<'a, T>(start: *const T, length: i64, what: &str) -> Result<&'a [T]> {
    match usize::try_from(length) {
        Ok(0) => Ok(&[]),
        // SAFETY: as promised.
        Ok(length) if !start.is_null() => Ok(unsafe { std::slice::from_raw_parts(start, length) }),
        _ => Err(Error::routine(format_args!("there cannot be {length} {what} at {start:p}"))),
    }
}

/// The way in for `offload replay`. An image's destructors are left out: they would find what the recording put there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __offload_replay_1(socket: c_int) -> ! {
    // SAFETY: the command hands over the socket, and a process with one thread.
    unsafe {
        // It ends when the command hangs up.
        let _ = replay::serve(UnixStream::from_raw_fd(socket));
        libc::_exit(0)
    }
}

const _: offload_recording::protocol::EntryPoint = __offload_replay_1;

//! Replay for a tool that reads a recording itself. Its memory is one block, at the start of a range that it chose.

use std::path::Path;
use std::sync::Arc;

use offload::Address;
use offload_process::sync::Mutex;
use offload_recording::{Environment, Fallback, Folder, Launch as Request, Word};

use super::launch_on;
use super::memory::write;
use crate::abi::{Launch, Literals};
use crate::device::Started;
use crate::error::{Error, Result};
use crate::record::read;
use crate::record::recorder::explain;
use crate::registry;

struct Range {
    device: usize,
    context: offload::Context,
    start: Address,
    saves_output: bool,
    /// Whether an earlier replay's block is still there.
    is_filled: Mutex<bool>,
}

static RANGES: Mutex<Vec<Arc<Range>>> = Mutex::new(Vec::new());

pub struct Call<'a> {
    pub key: usize,
    pub memory: &'a [u8],
    /// All the kernel's parameters, its launch environment among them.
    pub arguments: Vec<usize>,
    pub teams: u32,
    pub threads: u32,
    pub trip_count: u64,
}

pub fn activate(device: &Started, address: Option<Address>, size: usize, saves_output: bool) -> Result<()> {
    let earlier: Vec<_> = RANGES.lock().extract_if(.., |range| range.device == device.number).collect();
    drop(earlier);
    let context = offload::Context::new(&[device.handle])?;
    let start = context.reserve(device.handle, address, size).map_err(explain)?;
    let range = Range { device: device.number, context, start, saves_output, is_filled: Mutex::new(false) };
    RANGES.lock().push(Arc::new(range));
    Ok(())
}

/// The memory stays, for the caller to read.
///
/// # Safety
/// The arguments and the memory are what the kernel expects.
pub unsafe fn run(device: &'static Started, call: &Call<'_>) -> Result<()> {
    let range = RANGES.lock().iter().find(|range| range.device == device.number).cloned();
    let range = range
        .ok_or_else(|| Error::routine("__tgt_activate_record_replay has not set the device up to replay"))?;
    let request = request(device, call)?;
    if std::mem::take(&mut *range.is_filled.lock()) {
        range.context.free(range.start)?;
    }
    if !call.memory.is_empty() {
        range.context.allocate_at(device.handle, range.start, call.memory.len())?;
        *range.is_filled.lock() = true;
    }
    // SAFETY: the block was just allocated, and the rest is promised.
    unsafe {
        write(device, range.start, call.memory)?;
        launch_on(device, call.key, &Launch::from_record(&request, &mut Literals::default()))?;
    }
    if !range.saves_output {
        return Ok(());
    }
    let name = Folder::stem(&device.programs.kernel_name(call.key).unwrap_or_default()) + ".replay.output";
    let output = read(device, range.start, call.memory.len())?;
    Folder::create(Path::new("."))
        .and_then(|folder| folder.overwrite(Path::new(&name), &output))
        .map_err(Error::routine)
}

/// A GPU's launch environment is in the recorded memory. A CPU kernel that has any use for one gets its own.
fn request(device: &Started, call: &Call<'_>) -> Result<Request> {
    let (kernel, all) = (device.programs.kernel(call.key)?, call.arguments.as_slice());
    let takes_array = || registry::library_at(call.key).and_then(|it| it.passes_pointers()) == Some(true);
    let (environment, arguments) = match all {
        [_, rest @ ..] if kernel.league.is_some() => (Environment::First, rest),
        [rest @ .., _] if device.is_cpu() && takes_array() => (Environment::Last, rest),
        _ => (Environment::None, all),
    };
    Ok(Request {
        arguments: arguments.iter().copied().map(Word).collect(),
        environment,
        teams: [call.teams, 0, 0],
        threads: [call.threads, 0, 0],
        strict_teams: false,
        strict_threads: false,
        cooperative: false,
        trip_count: call.trip_count,
        group_memory: 0,
        fallback: Fallback::Abort,
    })
}

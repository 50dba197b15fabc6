//! Checking a launch, and recording it when its turn comes.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use serde_json::json;

use crate::abi::Handle;
use crate::hardware::{self, MAX_BLOCK, MAX_GRID, MAX_THREADS, MULTIPROCESSORS};
use crate::image::Kernel;
use crate::module::{FUNCTIONS, Function};
use crate::settings::SETTINGS;
use crate::status::{Result, breach, ensure, require};
use crate::stream::Stream;
use crate::{call, context, log, memory, snapshot};

pub struct Geometry {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared: u32,
    pub cooperative: bool,
}

impl Geometry {
    fn check(&self, function: &Function) -> Result {
        let kernel = &function.kernel;
        let within =
            |sizes: [u32; 3], limits: [u32; 3]| (0..3).all(|axis| (1..=limits[axis]).contains(&sizes[axis]));
        ensure!(within(self.grid, MAX_GRID) && within(self.block, MAX_BLOCK), INVALID_VALUE);
        let threads: u32 = self.block.iter().product();
        ensure!(threads <= kernel.max_threads.unwrap_or(MAX_THREADS).min(MAX_THREADS), INVALID_VALUE);
        ensure!(kernel.required_block.is_none_or(|block| block == self.block), INVALID_VALUE);
        ensure!(threads <= hardware::threads_by_registers(kernel), LAUNCH_OUT_OF_RESOURCES);
        ensure!(self.shared <= function.max_dynamic_shared.load(SeqCst), INVALID_VALUE);
        if self.cooperative {
            let resident = hardware::resident_blocks(kernel, threads, self.shared as usize) * MULTIPROCESSORS;
            let blocks: u64 = self.grid.iter().copied().map(u64::from).product();
            ensure!(blocks <= resident.into(), COOPERATIVE_LAUNCH_TOO_LARGE);
        }
        Ok(())
    }
}

/// # Safety
/// `parameters` and `extra` must be as `cuLaunchKernel` describes them.
pub unsafe fn launch(
    function: Handle,
    geometry: Geometry,
    stream: Handle,
    parameters: *mut *mut u8,
    extra: *mut usize,
) -> Result {
    let function = FUNCTIONS.get(function)?;
    log::note("symbol", || Some(&function.kernel.name));
    // `cuLaunchKernel` takes its context from the stream, which LLVM relies on.
    ensure!(
        !geometry.cooperative || context::current_handle() == Some(function.context.handle),
        INVALID_CONTEXT
    );
    let stream = Stream::get(stream)?;
    require!(
        stream.context == function.context,
        INVALID_HANDLE,
        "the stream and the kernel are of different contexts"
    );
    geometry.check(&function)?;
    // SAFETY: the caller's promise.
    let arguments = unsafe { read_arguments(&function.kernel, parameters, extra) }?;
    if function.symbols.uses_heap {
        function.context.heap_in_use.store(true, SeqCst);
    }
    if SETTINGS.quick {
        fault_if_asked(&function);
        return Ok(());
    }
    let words = arguments.iter().flat_map(|argument| crate::abi::words(argument));
    let in_use = (function.symbols.launches.clone(), words.filter_map(memory::find).collect::<Vec<Arc<_>>>());
    let (call, handle) = (call::number(), stream.handle);
    stream.submit(move || {
        log::write(|| {
            let mut record = json!({
                "event": "launch", "call": call, "device": function.context.device, "stream": handle,
                "kernel": function.kernel.name, "grid": geometry.grid, "block": geometry.block,
                "shared": geometry.shared, "cooperative": geometry.cooperative,
                "arguments": arguments.iter().map(|argument| log::hex(argument)).collect::<Vec<_>>(),
            });
            if SETTINGS.snapshot > 0 {
                snapshot::add(&mut record, &function.symbols, &arguments);
            }
            record
        });
        fault_if_asked(&function);
        drop(in_use);
    });
    Ok(())
}

fn fault_if_asked(function: &Function) {
    if SETTINGS.fault.as_ref().is_some_and(|name| function.kernel.name.contains(name)) {
        function.context.faulted.store(true, SeqCst);
    }
}

/// The bytes of each parameter. Quick mode checks the arrays and keeps nothing.
///
/// # Safety
/// `parameters` and `extra` are each null, or what `cuLaunchKernel` asks for this kernel.
unsafe fn read_arguments(
    kernel: &Kernel,
    parameters: *mut *mut u8,
    extra: *mut usize,
) -> Result<Vec<Vec<u8>>> {
    require!(parameters.is_null() || extra.is_null(), INVALID_VALUE, "both kernelParams and extra are given");
    let name = &kernel.name;
    let mut buffer = 0;
    if !extra.is_null() {
        let needed = kernel.parameters.last().map_or(0, |last| last.end);
        let size;
        // SAFETY: the caller's promise.
        (buffer, size) = unsafe { read_extra(extra) }?;
        // The driver takes a short buffer, and the kernel then reads what happens to follow.
        require!(size >= needed, INVALID_VALUE, "{name} takes {needed} bytes of arguments and got {size}");
        ensure!(size <= needed, LAUNCH_OUT_OF_RESOURCES);
    }
    let mut arguments = Vec::new();
    for (index, parameter) in kernel.parameters.iter().enumerate() {
        let start = match parameters.is_null() {
            // SAFETY: the array has an entry for each parameter.
            false => unsafe { *parameters.add(index) },
            true if buffer != 0 => (buffer + parameter.start) as *mut u8,
            true => std::ptr::null_mut(),
        };
        require!(!start.is_null(), INVALID_VALUE, "{name} got nothing for parameter {index}");
        if !SETTINGS.quick {
            // SAFETY: the caller gave as many bytes as the parameter has.
            arguments.push(unsafe { std::slice::from_raw_parts(start, parameter.len()) }.to_vec());
        }
    }
    Ok(arguments)
}

/// The address and size of a packed buffer of arguments.
///
/// # Safety
/// `extra` holds pairs of a key and a value up to `END`. The value of `BUFFER_SIZE` is null or points to a size.
unsafe fn read_extra(mut extra: *mut usize) -> Result<(usize, usize)> {
    const END: usize = 0;
    const BUFFER_POINTER: usize = 1;
    const BUFFER_SIZE: usize = 2;
    let (mut buffer, mut size) = (0, 0);
    // SAFETY: the array is pairs of a key and a value up to `END`, and the size is given by its address.
    unsafe {
        while *extra != END {
            match (*extra, *extra.add(1)) {
                (BUFFER_POINTER, value) => buffer = value,
                (BUFFER_SIZE, value) if value != 0 => size = *(value as *const usize),
                (key, value) => return Err(breach!(INVALID_VALUE, "extra holds {key:#x} with {value:#x}")),
            }
            extra = extra.add(2);
        }
    }
    Ok((buffer, size))
}

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use crate::abi::{Handle, Optional, OptionalOut, Out};
use crate::hardware::{self, MULTIPROCESSORS, SHARED_OPT_IN, WARP};
use crate::launch::{Geometry, launch};
use crate::log;
use crate::module::{FUNCTIONS, Function};
use crate::settings::SETTINGS;
use crate::status::{INVALID_VALUE, Result, breach, ensure, require};

const MAX_DYNAMIC_SHARED_SIZE_BYTES: u32 = 8;
const PREFERRED_SHARED_MEMORY_CARVEOUT: u32 = 9;

type SharedForBlock = Optional<extern "C" fn(i32) -> usize>;

fn current_function(handle: Handle) -> Result<Arc<Function>> {
    let function = FUNCTIONS.get(handle)?;
    log::note("symbol", || Some(&function.kernel.name));
    function.context.require_current("kernel").map(|()| function)
}

/// Nothing fits if the kernel has not opted in to that much shared memory.
fn resident_blocks(function: &Function, threads: u32, shared: usize) -> u32 {
    let allowed = shared <= function.max_dynamic_shared.load(SeqCst) as usize;
    if allowed { hardware::resident_blocks(&function.kernel, threads, shared) } else { 0 }
}

entry_points! {
    fn cuFuncGetAttribute(pi: Out<u32>, attrib: u32, hfunc: Handle) {
        let function = current_function(hfunc)?;
        pi.set(match attrib {
            0 => hardware::max_threads(&function.kernel),
            1 => function.kernel.shared,
            4 => function.kernel.registers,
            5 | 6 => SETTINGS.capability(function.context.device),
            MAX_DYNAMIC_SHARED_SIZE_BYTES => function.max_dynamic_shared.load(SeqCst),
            2..=15 => 0,
            _ => return Err(breach!(INVALID_VALUE, "{attrib} is not a kernel's attribute")),
        })
    }

    fn cuFuncSetAttribute(hfunc: Handle, attrib: u32, value: i32) {
        let function = current_function(hfunc)?;
        if attrib == MAX_DYNAMIC_SHARED_SIZE_BYTES {
            ensure!(value >= 0 && value as u32 + function.kernel.shared <= SHARED_OPT_IN, INVALID_VALUE);
            function.max_dynamic_shared.store(value as u32, SeqCst);
        } else {
            require!(
                attrib == PREFERRED_SHARED_MEMORY_CARVEOUT,
                INVALID_VALUE,
                "attribute {attrib} cannot be set"
            );
        }
        Ok(())
    }

    fn cuFuncGetParamInfo(
        func: Handle,
        paramIndex: usize,
        paramOffset: Out<usize>,
        paramSize: OptionalOut<usize>,
    ) {
        let function = FUNCTIONS.get(func)?;
        let parameter = function.kernel.parameters.get(paramIndex).ok_or(INVALID_VALUE)?;
        paramOffset.set(parameter.start)?;
        paramSize.set(parameter.len())
    }

    fn cuLaunchKernel(
        f: Handle,
        gridDimX: u32,
        gridDimY: u32,
        gridDimZ: u32,
        blockDimX: u32,
        blockDimY: u32,
        blockDimZ: u32,
        sharedMemBytes: u32,
        hStream: Handle,
        kernelParams: *mut *mut u8,
        extra: *mut usize,
    ) {
        let (grid, block) = ([gridDimX, gridDimY, gridDimZ], [blockDimX, blockDimY, blockDimZ]);
        let geometry = Geometry { grid, block, shared: sharedMemBytes, cooperative: false };
        // SAFETY: the arrays are the caller's.
        unsafe { launch(f, geometry, hStream, kernelParams, extra) }
    }

    fn cuLaunchCooperativeKernel(
        f: Handle,
        gridDimX: u32,
        gridDimY: u32,
        gridDimZ: u32,
        blockDimX: u32,
        blockDimY: u32,
        blockDimZ: u32,
        sharedMemBytes: u32,
        hStream: Handle,
        kernelParams: *mut *mut u8,
    ) {
        let (grid, block) = ([gridDimX, gridDimY, gridDimZ], [blockDimX, blockDimY, blockDimZ]);
        let geometry = Geometry { grid, block, shared: sharedMemBytes, cooperative: true };
        // SAFETY: the array is the caller's.
        unsafe { launch(f, geometry, hStream, kernelParams, std::ptr::null_mut()) }
    }

    fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
        numBlocks: Out<u32>,
        func: Handle,
        blockSize: i32,
        dynamicSMemSize: usize,
    ) {
        let function = current_function(func)?;
        ensure!(blockSize > 0, INVALID_VALUE);
        numBlocks.set(resident_blocks(&function, blockSize as u32, dynamicSMemSize))
    }

    fn cuOccupancyMaxPotentialBlockSize(
        minGridSize: Out<u32>,
        blockSize: Out<u32>,
        func: Handle,
        blockSizeToDynamicSMemSize: SharedForBlock,
        dynamicSMemSize: usize,
        blockSizeLimit: i32,
    ) {
        let function = current_function(func)?;
        ensure!(blockSizeLimit >= 0, INVALID_VALUE);
        let limit = if blockSizeLimit == 0 { u32::MAX } else { blockSizeLimit as u32 };
        let limit = limit.min(hardware::max_threads(&function.kernel));
        let candidates = (1..=limit.div_ceil(WARP)).map(|warps| (warps * WARP).min(limit)).map(|threads| {
            let shared = blockSizeToDynamicSMemSize.0.map_or(dynamicSMemSize, |size| size(threads as i32));
            (resident_blocks(&function, threads, shared), threads)
        });
        let fitting = candidates.filter(|(blocks, _)| *blocks > 0);
        let (blocks, threads) = fitting.max_by_key(|(blocks, threads)| blocks * threads).unwrap_or_default();
        blockSize.set(threads)?;
        minGridSize.set(blocks * MULTIPROCESSORS)
    }
}

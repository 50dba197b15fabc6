//! One valid call of every entry point that needs the library to be running, but `olServe`, which would not return.

use std::ffi::c_void;
use std::ptr;

use offload_api_tests::*;

use super::argument::Optional;
use super::call::{Arguments, Call, role_of};
use crate::platform::serve_nothing;

macro_rules! calls {
    (|$w:ident| $($name:ident($($argument:expr),*);)*) => {
        #[allow(unused, reason = "some entry points need no world, or no arguments")]
        pub const CALLS: &[Call] = &[$(Call {
            name: stringify!($name),
            roles: |$w| vec![$(role_of($argument)),*],
            invoke: |$w, forgery, location| {
                let mut arguments = Arguments::new(forgery);
                // SAFETY: the arguments below are valid, and a forgery is a null or a handle.
                unsafe {
                    match location {
                        None => ol!($name($(arguments.pass($argument)),*)),
                        Some(location) => pastey::paste! {
                            ol!([<$name WithCodeLoc>]($(arguments.pass($argument),)* location))
                        },
                    }
                }
            },
        }),*];
    };
}

extern "C" fn stop<T>(_: *mut T, _: *mut c_void) -> bool {
    false
}

extern "C" fn stop_at_image(_: *const c_void, _: usize, _: *mut c_void) -> bool {
    false
}

extern "C" fn stop_at_image_symbol(_: *const ol_image_symbol_t, _: *mut c_void) -> bool {
    false
}

extern "C" fn do_nothing(_: *mut c_void) {}

/// An input. C declares some arrays without `const` that the library only reads.
fn at<T>(value: &T) -> *mut T {
    ptr::from_ref(value).cast_mut()
}

const PLATFORM_VISITOR: ol_platform_iterate_cb_t = Some(stop);
const DEVICE_VISITOR: ol_device_iterate_cb_t = Some(stop);
const SYMBOL_VISITOR: ol_symbol_iterate_cb_t = Some(stop);
const IMAGE_VISITOR: ol_image_iterate_cb_t = Some(stop_at_image);
const IMAGE_SYMBOL_VISITOR: ol_image_symbol_iterate_cb_t = Some(stop_at_image_symbol);
const HOST_FUNCTION: ol_host_function_cb_t = Some(do_nothing);
const RPC_HANDLER: ol_platform_rpc_cb_t = Some(serve_nothing);
const NO_DATA: Optional<*mut c_void> = Optional(ptr::null_mut());
const NO_FLAGS: u32 = 0;
const POISON: u32 = 0xdead_beef;
const NONE: usize = 0;
const ONE: usize = 1;
const WORD: usize = 4;
const SIZE: usize = 8;
const SMALL_STACK: usize = 1024;
const ONE_ROW: ol_strided_copy_t = ol_strided_copy_t {
    Size: size_of::<ol_strided_copy_t>(),
    Width: SIZE,
    Rows: 1,
    Planes: 1,
    DstRowPitch: SIZE,
    DstPlanePitch: SIZE,
    SrcRowPitch: SIZE,
    SrcPlanePitch: SIZE,
};

calls! { |w|
    olKeepAliveAtExit();

    olIteratePlatforms(PLATFORM_VISITOR, NO_DATA);
    olPlatformRegisterRPCCallback(w.platform, RPC_HANDLER);
    olGetPlatformInfo(w.platform, OL_PLATFORM_INFO_BACKEND, SIZE, w.out::<c_void>());
    olGetPlatformInfoSize(w.platform, OL_PLATFORM_INFO_BACKEND, w.out::<usize>());

    olIterateDevices(DEVICE_VISITOR, NO_DATA);
    olGetDeviceInfo(w.device, OL_DEVICE_INFO_TYPE, SIZE, w.out::<c_void>());
    olGetDeviceInfoSize(w.device, OL_DEVICE_INFO_TYPE, w.out::<usize>());
    olSetDeviceLimit(w.device, OL_DEVICE_LIMIT_STACK_SIZE, SMALL_STACK);
    olGetDeviceLimit(w.device, OL_DEVICE_LIMIT_STACK_SIZE, w.out::<usize>());

    olCreateContext(ONE, at(&w.device.raw()), w.out::<ol_context_handle_t>());
    olDestroyContext(w.context);
    olGetContextInfo(w.context, OL_CONTEXT_INFO_PLATFORM, SIZE, w.out::<c_void>());
    olGetContextInfoSize(w.context, OL_CONTEXT_INFO_PLATFORM, w.out::<usize>());

    olMemAlloc(w.context, w.device, OL_ALLOC_TYPE_DEVICE, SIZE, w.out::<*mut c_void>());
    olMemAllocHost(w.context, w.device, SIZE, w.out::<*mut c_void>());
    olMemAllocAligned(w.context, w.device, OL_ALLOC_TYPE_DEVICE, SIZE, SIZE, w.out::<*mut c_void>());
    olMemAllocAlignedHost(w.context, w.device, SIZE, SIZE, w.out::<*mut c_void>());
    olMemFree(w.context, w.memory.raw());
    olMemTrim(w.context);
    olMemReserve(w.context, w.device, NO_DATA, SIZE, w.out::<*mut c_void>());
    olMemAllocAt(w.context, w.device, w.memory.raw(), SIZE);
    olGuardMemory(w.context, POISON);
    olGetFaultInfo(w.device, OL_FAULT_INFO_ADDRESS, SIZE, w.out::<c_void>());
    olGetFaultInfoSize(w.device, OL_FAULT_INFO_ADDRESS, w.out::<usize>());
    olMemcpy(Optional(w.queue), w.memory.raw(), Optional(w.device), w.host.raw(), Optional(Device::NULL), SIZE);
    olMemcpyBatch(
        Optional(w.queue), Optional(Device::NULL), Optional(w.device), ONE,
        at(&ol_copy_t { DstPtr: w.host.raw(), SrcPtr: w.memory.raw(), Size: SIZE })
    );
    olMemcpyStrided(
        Optional(w.queue), w.host.raw(), Optional(Device::NULL), w.memory.raw(), Optional(w.device), at(&ONE_ROW)
    );
    olMemFill(w.queue, w.memory.raw(), ONE, w.host.raw(), SIZE);
    olMemPrefetch(w.queue, ONE, at(&w.memory.raw().cast_const()), at(&SIZE), NO_FLAGS);
    olMemRegister(w.device, w.host.raw(), SIZE, NO_FLAGS, w.out::<*mut c_void>());
    olMemUnregister(w.device, w.host.raw(), NO_FLAGS);
    olMemIsAccessible(Optional(w.context), w.device, w.memory.raw(), SIZE, w.out::<bool>());
    olGetMemInfo(w.context, w.memory.raw(), OL_MEM_INFO_SIZE, SIZE, w.out::<c_void>());
    olGetMemInfoSize(w.context, w.memory.raw(), OL_MEM_INFO_SIZE, w.out::<usize>());

    olCreateQueue(w.context, w.device, w.out::<ol_queue_handle_t>());
    olDestroyQueue(w.queue);
    olSyncQueue(w.queue);
    olQueryQueue(w.queue, Optional(w.out::<bool>()));
    olWaitEvents(w.queue, at(&w.event.raw()), ONE);
    olLaunchHostFunction(w.queue, HOST_FUNCTION, NO_DATA);
    olGetQueueInfo(w.queue, OL_QUEUE_INFO_DEVICE, SIZE, w.out::<c_void>());
    olGetQueueInfoSize(w.queue, OL_QUEUE_INFO_DEVICE, w.out::<usize>());

    olCreateEvent(w.queue, NO_FLAGS, w.out::<ol_event_handle_t>());
    olRecordEvent(w.untimed_event);
    olDestroyEvent(w.event);
    olSyncEvent(w.event);
    olGetEventElapsedTime(w.event, w.event, w.out::<f32>());
    olGetEventInfo(w.event, OL_EVENT_INFO_QUEUE, SIZE, w.out::<c_void>());
    olGetEventInfoSize(w.event, OL_EVENT_INFO_QUEUE, w.out::<usize>());

    olCreateProgram(w.context, w.device, w.image_start(), w.image.len(), w.out::<ol_program_handle_t>());
    olCreateProgramWithImports(
        w.context, w.device, w.image_start(), w.image.len(), NONE, Optional(ptr::null::<ol_import_t>()),
        w.out::<ol_program_handle_t>()
    );
    olBuildProgram(
        w.context, w.device, ONE, at(&ol_module_t { Data: w.image_start(), Size: w.image.len() }),
        NONE, Optional(ptr::null::<ol_initial_value_t>()), w.out::<ol_program_handle_t>()
    );
    olRunDestructors(w.program);
    olDestroyProgram(w.program);
    olIsValidBinary(w.device, w.image_start(), w.image.len(), w.out::<bool>());
    olCheckBinary(w.device, w.image_start(), w.image.len());
    olIterateCompatibleDevices(w.image_start(), w.image.len(), DEVICE_VISITOR, NO_DATA);
    olGetProgramInfo(w.program, OL_PROGRAM_INFO_IMAGE_SIZE, SIZE, w.out::<c_void>());
    olGetProgramInfoSize(w.program, OL_PROGRAM_INFO_IMAGE_SIZE, w.out::<usize>());

    olIterateImages(w.image_start(), w.image.len(), IMAGE_VISITOR, NO_DATA);
    olIterateImageSymbols(w.image_start(), w.image.len(), IMAGE_SYMBOL_VISITOR, NO_DATA);
    olGetImageInfo(w.image_start(), w.image.len(), OL_IMAGE_INFO_FORMAT, SIZE, w.out::<c_void>());
    olGetImageInfoSize(w.image_start(), w.image.len(), OL_IMAGE_INFO_FORMAT, w.out::<usize>());
    olReadImageGlobal(w.image_start(), w.image.len(), c"counter".as_ptr(), WORD, w.out::<c_void>());
    olWriteImageGlobal(w.draft.raw(), w.draft.size, c"primes".as_ptr(), 4 * WORD, at(&[0u32; 4]).cast::<c_void>());

    olGetSymbol(w.program, c"count".as_ptr(), OL_SYMBOL_KIND_KERNEL, w.out::<ol_symbol_handle_t>());
    olIterateSymbols(w.program, OL_SYMBOL_KIND_KERNEL, SYMBOL_VISITOR, NO_DATA);
    olGetSymbolInfo(w.kernel, OL_SYMBOL_INFO_KIND, SIZE, w.out::<c_void>());
    olGetSymbolInfoSize(w.kernel, OL_SYMBOL_INFO_KIND, w.out::<usize>());
    olReadGlobal(w.variable, WORD, w.out::<c_void>());
    olWriteGlobal(w.variable, WORD, w.host.raw());

    olLaunchKernel(
        Optional(w.queue), w.device, w.kernel, at(&w.geometry), Optional(ptr::null::<ol_kernel_launch_prop_t>()),
        NONE, Optional(ptr::null_mut::<*mut c_void>()), Optional(ptr::null::<usize>())
    );
    olCalculateOptimalOccupancy(w.device, w.kernel, NONE, w.out::<usize>());
    olGetKernelMaxCooperativeGroupCount(w.device, w.kernel, at(&w.geometry), w.out::<u32>());
}

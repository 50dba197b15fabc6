//! LLVM's names and values, written out apart from the spec so that a change to the spec cannot move them.

use std::collections::BTreeSet;

use object::{Object, ObjectSymbol};
use offload_api_tests::*;

const LLVM_ENTRY_POINTS: &str = "
    olInit olShutDown olIteratePlatforms olPlatformRegisterRPCCallback olIterateDevices olCreateContext
    olDestroyContext olGetPlatformInfo olGetPlatformInfoSize olGetDeviceInfo olGetDeviceInfoSize
    olGetContextInfo olGetContextInfoSize olGetMemInfo olGetMemInfoSize olGetQueueInfo olGetQueueInfoSize
    olGetEventInfo olGetEventInfoSize olGetProgramInfo olGetProgramInfoSize olGetSymbolInfo olGetSymbolInfoSize
    olMemAlloc olMemAllocHost olMemAllocAligned olMemAllocAlignedHost olMemFree olMemcpy olMemFill olMemPrefetch
    olMemRegister olMemUnregister olMemIsAccessible olCreateQueue olDestroyQueue olSyncQueue olQueryQueue
    olWaitEvents olLaunchHostFunction olCreateEvent olDestroyEvent olSyncEvent olGetEventElapsedTime
    olCreateProgram olDestroyProgram olIsValidBinary olIterateCompatibleDevices olGetSymbol olIterateSymbols
    olLaunchKernel olCalculateOptimalOccupancy olGetKernelMaxCooperativeGroupCount";

/// Enumerators in order. They count from 0, except that those of a `_flag_t` are bits.
const LLVM_ENUMS: &str = "
    ol_errc_t: SUCCESS UNKNOWN HOST_IO INVALID_BINARY INVALID_NULL_POINTER INVALID_ARGUMENT NOT_FOUND
        OUT_OF_RESOURCES INVALID_SIZE INVALID_ENUMERATION HOST_TOOL_NOT_FOUND INVALID_VALUE UNIMPLEMENTED
        UNSUPPORTED ASSEMBLE_FAILURE COMPILE_FAILURE LINK_FAILURE BACKEND_FAILURE UNINITIALIZED
        INVALID_NULL_HANDLE INVALID_PLATFORM INVALID_DEVICE INVALID_QUEUE INVALID_EVENT INVALID_CONTEXT
        SYMBOL_KIND;
    ol_platform_backend_t: UNKNOWN CUDA AMDGPU LEVEL_ZERO HOST;
    ol_platform_info_t: NAME VENDOR_NAME VERSION BACKEND ACTIVE;
    ol_device_type_t: DEFAULT ALL GPU CPU HOST;
    ol_device_info_t: TYPE PLATFORM NAME PRODUCT_NAME UID VENDOR DRIVER_VERSION MAX_WORK_GROUP_SIZE
        MAX_WORK_GROUP_SIZE_PER_DIMENSION MAX_WORK_SIZE MAX_WORK_SIZE_PER_DIMENSION VENDOR_ID NUM_COMPUTE_UNITS
        MAX_CLOCK_FREQUENCY MEMORY_CLOCK_RATE ADDRESS_BITS MAX_MEM_ALLOC_SIZE GLOBAL_MEM_SIZE
        WORK_GROUP_LOCAL_MEM_SIZE NUM_LANES SINGLE_FP_CONFIG DOUBLE_FP_CONFIG HALF_FP_CONFIG
        NATIVE_VECTOR_WIDTH_CHAR NATIVE_VECTOR_WIDTH_SHORT NATIVE_VECTOR_WIDTH_INT NATIVE_VECTOR_WIDTH_LONG
        NATIVE_VECTOR_WIDTH_FLOAT NATIVE_VECTOR_WIDTH_DOUBLE NATIVE_VECTOR_WIDTH_HALF SINGLE_FP_SUPPORT
        DOUBLE_FP_SUPPORT HALF_FP_SUPPORT COOPERATIVE_LAUNCH_SUPPORT DRIVER_ID COMPUTE_UNIT_KIND
        TIMESTAMP_FREQUENCY HARDWARE_PARALLELISM LAUNCH_DEFAULT_WORK_GROUP_SIZE LAUNCH_DEFAULT_NUM_WORK_GROUPS
        LAUNCH_MAX_NUM_WORK_GROUPS LAUNCH_MAX_GRID_SIZE NATIVE_HANDLE NATIVE_PLATFORM_HANDLE
        PREFERRED_LOCATION_HOST MAX_DIRECT_WRITE_SIZE;
    ol_context_info_t: NUM_DEVICES DEVICES PLATFORM NATIVE_HANDLE;
    ol_alloc_type_t: HOST DEVICE MANAGED;
    ol_mem_info_t: DEVICE BASE SIZE TYPE;
    ol_queue_info_t: DEVICE CONTEXT EMPTY NATIVE_HANDLE;
    ol_event_flags_t: NONE ENABLE_PROFILING;
    ol_event_info_t: QUEUE IS_COMPLETE;
    ol_program_info_t: IMAGE_BASE IMAGE_SIZE;
    ol_symbol_kind_t: KERNEL GLOBAL_VARIABLE;
    ol_symbol_info_t: KIND GLOBAL_VARIABLE_ADDRESS GLOBAL_VARIABLE_SIZE NAME KERNEL_STATIC_BLOCK_MEM_SIZE
        KERNEL_MAX_THREADS GLOBAL_VARIABLE_HOST_ADDRESS;
    ol_kernel_launch_prop_type_t: NONE IS_COOPERATIVE;
    ol_memory_register_flag_t: LOCK_MEMORY UNLOCK_MEMORY;
    ol_mem_migration_flag_t: HOST_TO_DEVICE DEVICE_TO_HOST;
    ol_device_fp_capability_flag_t: CORRECTLY_ROUNDED_DIVIDE_SQRT ROUND_TO_NEAREST ROUND_TO_ZERO ROUND_TO_INF
        INF_NAN DENORM FMA SOFT_FLOAT";

const FIRST_EXTENSION: u32 = 0x1000;

fn exports() -> Outcome<BTreeSet<String>> {
    let bytes = std::fs::read(library_path()?)?;
    let library = object::read::elf::ElfFile64::<object::Endianness>::parse(&*bytes)?;
    let defined = library.dynamic_symbols().filter(|symbol| symbol.is_definition());
    defined.map(|symbol| Ok(symbol.name()?.into())).collect()
}

#[apply(case)]
fn all_106_llvm_symbols_are_exported() -> Outcome {
    let with_twin = |name: &str| [name.into(), format!("{name}WithCodeLoc")];
    let expected: BTreeSet<_> = LLVM_ENTRY_POINTS.split_whitespace().flat_map(with_twin).collect();
    assert_eq!(expected.len(), 106);
    assert_eq!(&expected - &exports()?, BTreeSet::new());
    Ok(())
}

#[apply(case)]
fn the_exports_are_exactly_what_the_header_declares() -> Outcome {
    let declared: BTreeSet<_> = ENTRY_POINTS.iter().map(|name| name.to_string()).collect();
    assert_eq!(&declared ^ &exports()?, BTreeSet::new());
    Ok(())
}

#[apply(case)]
fn enumerators_have_llvms_values() -> Outcome {
    for definition in LLVM_ENUMS.split(';') {
        let (name, members) = definition.trim().split_once(':').ok_or("an enum starts with its name")?;
        let prefix = name.trim_end_matches('t').to_uppercase();
        let value = |index: u32| if name.ends_with("_flag_t") { 1 << index } else { index };
        let expected = members
            .split_whitespace()
            .zip(0..)
            .map(|(member, index)| (value(index), prefix.clone() + member));
        let declared = enumerators(name).into_iter().filter(|&(value, _)| value < FIRST_EXTENSION);
        assert_eq!(
            Vec::from_iter(declared.map(|(value, name)| (value, name.into()))),
            Vec::from_iter(expected)
        );
    }
    Ok(())
}

#[apply(case)]
fn structs_have_llvms_sizes() -> Outcome {
    assert_eq!(size_of::<ol_error_struct_t>(), 16);
    assert_eq!(size_of::<ol_code_location_t>(), 24);
    assert_eq!(size_of::<ol_dimensions_t>(), 12);
    assert_eq!(size_of::<ol_init_args_t>(), 24);
    assert_eq!(size_of::<ol_kernel_launch_size_args_t>(), 40);
    assert_eq!(size_of::<ol_kernel_launch_prop_t>(), 16);
    Ok(())
}

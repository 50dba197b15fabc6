// Generated from api-spec/ by `cargo xtask generate`. Do not edit.

//! How the API's types appear in a trace.

use std::ffi::c_void;

use offload_sys::*;

use crate::trace::{self, Fields, Property, Show, show_as_debug};

show_as_debug!(
    ol_platform_handle_t,
    ol_device_handle_t,
    ol_context_handle_t,
    ol_queue_handle_t,
    ol_event_handle_t,
    ol_program_handle_t,
    ol_symbol_handle_t,
    ol_subscriber_handle_t,
    ol_errc_t,
    ol_platform_backend_t,
    ol_transport_t,
    ol_device_type_t,
    ol_device_limit_t,
    ol_device_fp_capability_flags_t,
    ol_alloc_type_t,
    ol_memory_register_flags_t,
    ol_mem_migration_flags_t,
    ol_event_flags_t,
    ol_symbol_kind_t,
    ol_kernel_launch_prop_type_t,
    ol_image_format_t,
    ol_image_storage_t,
    ol_fault_access_t,
    ol_activity_kind_t,
    ol_activity_phase_t,
    ol_platform_info_t,
    ol_device_info_t,
    ol_context_info_t,
    ol_mem_info_t,
    ol_queue_info_t,
    ol_event_info_t,
    ol_program_info_t,
    ol_symbol_info_t,
    ol_image_info_t,
    ol_fault_info_t
);

impl Show for ol_error_struct_t {
    unsafe fn show(self) -> String {
        // SAFETY: the caller vouches for the pointers in the struct.
        unsafe { Fields::default().value("Code", self.code).value("Details", self.details).braced() }
    }
}

impl Show for ol_code_location_t {
    unsafe fn show(self) -> String {
        // SAFETY: the caller vouches for the pointers in the struct.
        unsafe {
            Fields::default()
                .value("FunctionName", self.function_name)
                .value("SourceFile", self.source_file)
                .value("LineNumber", self.line_number)
                .value("ColumnNumber", self.column_number)
                .braced()
        }
    }
}

impl Show for ol_dimensions_t {
    unsafe fn show(self) -> String {
        // SAFETY: the caller vouches for the pointers in the struct.
        unsafe { Fields::default().value("x", self.x).value("y", self.y).value("z", self.z).braced() }
    }
}

impl Show for ol_init_args_t {
    unsafe fn show(self) -> String {
        // SAFETY: the caller vouches for the pointers in the struct.
        unsafe {
            Fields::default()
                .value("Size", self.size)
                .value("NumPlatforms", self.num_platforms)
                .array("Platforms", self.platforms, self.num_platforms as usize)
                .braced()
        }
    }
}

impl Show for ol_copy_t {
    unsafe fn show(self) -> String {
        // SAFETY: the caller vouches for the pointers in the struct.
        unsafe {
            Fields::default()
                .value("DstPtr", self.dst_ptr)
                .value("SrcPtr", self.src_ptr)
                .value("Size", self.size)
                .braced()
        }
    }
}

impl Show for ol_strided_copy_t {
    unsafe fn show(self) -> String {
        // SAFETY: the caller vouches for the pointers in the struct.
        unsafe {
            Fields::default()
                .value("Size", self.size)
                .value("Width", self.width)
                .value("Rows", self.rows)
                .value("Planes", self.planes)
                .value("DstRowPitch", self.dst_row_pitch)
                .value("DstPlanePitch", self.dst_plane_pitch)
                .value("SrcRowPitch", self.src_row_pitch)
                .value("SrcPlanePitch", self.src_plane_pitch)
                .braced()
        }
    }
}

impl Show for ol_import_t {
    unsafe fn show(self) -> String {
        // SAFETY: the caller vouches for the pointers in the struct.
        unsafe { Fields::default().value("Name", self.name).value("Address", self.address).braced() }
    }
}

impl Show for ol_module_t {
    unsafe fn show(self) -> String {
        // SAFETY: the caller vouches for the pointers in the struct.
        unsafe { Fields::default().value("Data", self.data).value("Size", self.size).braced() }
    }
}

impl Show for ol_initial_value_t {
    unsafe fn show(self) -> String {
        // SAFETY: the caller vouches for the pointers in the struct.
        unsafe {
            Fields::default()
                .value("Name", self.name)
                .value("Value", self.value)
                .value("Size", self.size)
                .value("Optional", self.optional)
                .braced()
        }
    }
}

impl Show for ol_kernel_parameter_t {
    unsafe fn show(self) -> String {
        // SAFETY: the caller vouches for the pointers in the struct.
        unsafe { Fields::default().value("Offset", self.offset).value("Size", self.size).braced() }
    }
}

impl Show for ol_kernel_launch_size_args_t {
    unsafe fn show(self) -> String {
        // SAFETY: the caller vouches for the pointers in the struct.
        unsafe {
            Fields::default()
                .value("Dimensions", self.dimensions)
                .value("NumGroups", self.num_groups)
                .value("GroupSize", self.group_size)
                .value("DynSharedMemory", self.dyn_shared_memory)
                .braced()
        }
    }
}

impl Show for ol_kernel_launch_prop_t {
    unsafe fn show(self) -> String {
        // SAFETY: the caller vouches for the pointers in the struct.
        unsafe { Fields::default().value("type", self.r#type).value("data", self.data).braced() }
    }
}

impl Show for ol_image_symbol_t {
    unsafe fn show(self) -> String {
        // SAFETY: the caller vouches for the pointers in the struct.
        unsafe {
            Fields::default()
                .value("Size", self.size)
                .value("Name", self.name)
                .value("Kind", self.kind)
                .value("KnowsParameters", self.knows_parameters)
                .value("NumParameters", self.num_parameters)
                .array("Parameters", self.parameters, self.num_parameters)
                .value("VariableSize", self.variable_size)
                .value("Storage", self.storage)
                .value("ValueSize", self.value_size)
                .value("Value", self.value)
                .braced()
        }
    }
}

impl Show for ol_activity_t {
    unsafe fn show(self) -> String {
        // SAFETY: the caller vouches for the pointers in the struct.
        unsafe {
            Fields::default()
                .value("Size", self.size)
                .value("Kind", self.kind)
                .value("Phase", self.phase)
                .value("Id", self.id)
                .value("CorrelationId", self.correlation_id)
                .value("ThreadId", self.thread_id)
                .value("CodeLocation", self.code_location)
                .value("Device", self.device)
                .value("Queue", self.queue)
                .value("Status", self.status)
                .value("CallTime", self.call_time)
                .value("StartTime", self.start_time)
                .value("EndTime", self.end_time)
                .value("Bytes", self.bytes)
                .value("Dst", self.dst)
                .value("DstDevice", self.dst_device)
                .value("Src", self.src)
                .value("SrcDevice", self.src_device)
                .value("Shape", self.shape)
                .value("AllocType", self.alloc_type)
                .value("Program", self.program)
                .value("Symbol", self.symbol)
                .value("SymbolName", self.symbol_name)
                .value("LaunchSize", self.launch_size)
                .value("NumArgs", self.num_args)
                .array("ArgPtrs", self.arg_ptrs, self.num_args)
                .array("ArgSizes", self.arg_sizes, self.num_args)
                .braced()
        }
    }
}

impl Property for ol_platform_info_t {
    unsafe fn show_answer(self, answer: *const c_void, size: usize) -> String {
        // SAFETY: the answer has the type that the spec gives the property.
        unsafe {
            match self {
                Self::NAME | Self::VENDOR_NAME | Self::VERSION | Self::UNAVAILABLE_REASON => {
                    trace::text(answer, size)
                }
                Self::BACKEND => trace::one::<ol_platform_backend_t>(answer, size),
                Self::ACTIVE => trace::one::<bool>(answer, size),
                _ => answer.show(),
            }
        }
    }
}

impl Property for ol_device_info_t {
    unsafe fn show_answer(self, answer: *const c_void, size: usize) -> String {
        // SAFETY: the answer has the type that the spec gives the property.
        unsafe {
            match self {
                Self::TYPE => trace::one::<ol_device_type_t>(answer, size),
                Self::PLATFORM => trace::one::<ol_platform_handle_t>(answer, size),
                Self::NAME
                | Self::PRODUCT_NAME
                | Self::UID
                | Self::VENDOR
                | Self::DRIVER_VERSION
                | Self::COMPUTE_UNIT_KIND
                | Self::PEER => trace::text(answer, size),
                Self::MAX_WORK_GROUP_SIZE
                | Self::MAX_WORK_SIZE
                | Self::VENDOR_ID
                | Self::NUM_COMPUTE_UNITS
                | Self::MAX_CLOCK_FREQUENCY
                | Self::MEMORY_CLOCK_RATE
                | Self::ADDRESS_BITS
                | Self::NUM_LANES
                | Self::NATIVE_VECTOR_WIDTH_CHAR
                | Self::NATIVE_VECTOR_WIDTH_SHORT
                | Self::NATIVE_VECTOR_WIDTH_INT
                | Self::NATIVE_VECTOR_WIDTH_LONG
                | Self::NATIVE_VECTOR_WIDTH_FLOAT
                | Self::NATIVE_VECTOR_WIDTH_DOUBLE
                | Self::NATIVE_VECTOR_WIDTH_HALF
                | Self::DRIVER_ID
                | Self::LAUNCH_DEFAULT_WORK_GROUP_SIZE
                | Self::LAUNCH_DEFAULT_NUM_WORK_GROUPS
                | Self::LAUNCH_MAX_NUM_WORK_GROUPS => trace::one::<u32>(answer, size),
                Self::MAX_WORK_GROUP_SIZE_PER_DIMENSION | Self::MAX_WORK_SIZE_PER_DIMENSION => {
                    trace::one::<ol_dimensions_t>(answer, size)
                }
                Self::MAX_MEM_ALLOC_SIZE
                | Self::GLOBAL_MEM_SIZE
                | Self::WORK_GROUP_LOCAL_MEM_SIZE
                | Self::TIMESTAMP_FREQUENCY
                | Self::HARDWARE_PARALLELISM
                | Self::LAUNCH_MAX_GRID_SIZE
                | Self::MAX_DIRECT_WRITE_SIZE => trace::one::<u64>(answer, size),
                Self::SINGLE_FP_CONFIG | Self::DOUBLE_FP_CONFIG | Self::HALF_FP_CONFIG => {
                    trace::one::<ol_device_fp_capability_flags_t>(answer, size)
                }
                Self::SINGLE_FP_SUPPORT
                | Self::DOUBLE_FP_SUPPORT
                | Self::HALF_FP_SUPPORT
                | Self::COOPERATIVE_LAUNCH_SUPPORT
                | Self::PREFERRED_LOCATION_HOST => trace::one::<bool>(answer, size),
                Self::NATIVE_HANDLE | Self::NATIVE_PLATFORM_HANDLE => trace::one::<*mut c_void>(answer, size),
                Self::BACKEND => trace::one::<ol_platform_backend_t>(answer, size),
                _ => answer.show(),
            }
        }
    }
}

impl Property for ol_context_info_t {
    unsafe fn show_answer(self, answer: *const c_void, size: usize) -> String {
        // SAFETY: the answer has the type that the spec gives the property.
        unsafe {
            match self {
                Self::NUM_DEVICES => trace::one::<usize>(answer, size),
                Self::DEVICES => trace::many::<ol_device_handle_t>(answer, size),
                Self::PLATFORM => trace::one::<ol_platform_handle_t>(answer, size),
                Self::NATIVE_HANDLE => trace::one::<*mut c_void>(answer, size),
                _ => answer.show(),
            }
        }
    }
}

impl Property for ol_mem_info_t {
    unsafe fn show_answer(self, answer: *const c_void, size: usize) -> String {
        // SAFETY: the answer has the type that the spec gives the property.
        unsafe {
            match self {
                Self::DEVICE => trace::one::<ol_device_handle_t>(answer, size),
                Self::BASE => trace::one::<*mut c_void>(answer, size),
                Self::SIZE => trace::one::<usize>(answer, size),
                Self::TYPE => trace::one::<ol_alloc_type_t>(answer, size),
                _ => answer.show(),
            }
        }
    }
}

impl Property for ol_queue_info_t {
    unsafe fn show_answer(self, answer: *const c_void, size: usize) -> String {
        // SAFETY: the answer has the type that the spec gives the property.
        unsafe {
            match self {
                Self::DEVICE => trace::one::<ol_device_handle_t>(answer, size),
                Self::CONTEXT => trace::one::<ol_context_handle_t>(answer, size),
                Self::EMPTY => trace::one::<bool>(answer, size),
                Self::NATIVE_HANDLE => trace::one::<*mut c_void>(answer, size),
                _ => answer.show(),
            }
        }
    }
}

impl Property for ol_event_info_t {
    unsafe fn show_answer(self, answer: *const c_void, size: usize) -> String {
        // SAFETY: the answer has the type that the spec gives the property.
        unsafe {
            match self {
                Self::QUEUE => trace::one::<ol_queue_handle_t>(answer, size),
                Self::IS_COMPLETE => trace::one::<bool>(answer, size),
                _ => answer.show(),
            }
        }
    }
}

impl Property for ol_program_info_t {
    unsafe fn show_answer(self, answer: *const c_void, size: usize) -> String {
        // SAFETY: the answer has the type that the spec gives the property.
        unsafe {
            match self {
                Self::IMAGE_BASE => trace::one::<*mut c_void>(answer, size),
                Self::IMAGE_SIZE => trace::one::<usize>(answer, size),
                _ => answer.show(),
            }
        }
    }
}

impl Property for ol_symbol_info_t {
    unsafe fn show_answer(self, answer: *const c_void, size: usize) -> String {
        // SAFETY: the answer has the type that the spec gives the property.
        unsafe {
            match self {
                Self::KIND => trace::one::<ol_symbol_kind_t>(answer, size),
                Self::GLOBAL_VARIABLE_ADDRESS | Self::GLOBAL_VARIABLE_HOST_ADDRESS | Self::KERNEL_ADDRESS => {
                    trace::one::<*mut c_void>(answer, size)
                }
                Self::GLOBAL_VARIABLE_SIZE => trace::one::<usize>(answer, size),
                Self::NAME => trace::text(answer, size),
                Self::KERNEL_STATIC_BLOCK_MEM_SIZE | Self::KERNEL_MAX_THREADS => {
                    trace::one::<u32>(answer, size)
                }
                Self::KERNEL_PARAMETERS => trace::many::<ol_kernel_parameter_t>(answer, size),
                _ => answer.show(),
            }
        }
    }
}

impl Property for ol_image_info_t {
    unsafe fn show_answer(self, answer: *const c_void, size: usize) -> String {
        // SAFETY: the answer has the type that the spec gives the property.
        unsafe {
            match self {
                Self::FORMAT => trace::one::<ol_image_format_t>(answer, size),
                Self::ARCHITECTURE => trace::text(answer, size),
                Self::BACKEND => trace::one::<ol_platform_backend_t>(answer, size),
                _ => answer.show(),
            }
        }
    }
}

impl Property for ol_fault_info_t {
    unsafe fn show_answer(self, answer: *const c_void, size: usize) -> String {
        // SAFETY: the answer has the type that the spec gives the property.
        unsafe {
            match self {
                Self::CAUSE => trace::text(answer, size),
                Self::ACCESS => trace::one::<ol_fault_access_t>(answer, size),
                Self::ADDRESS => trace::one::<*mut c_void>(answer, size),
                Self::CALL_STACK => trace::many::<usize>(answer, size),
                _ => answer.show(),
            }
        }
    }
}

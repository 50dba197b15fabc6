// Generated from api-spec/ by `cargo xtask generate`. Do not edit.

use core::ffi::{c_char, c_uint, c_void};
use core::ptr;

use crate::ol_result_t;

pub const OL_VERSION_MAJOR: u32 = 0;
pub const OL_VERSION_MINOR: u32 = 0;
pub const OL_VERSION_PATCH: u32 = 1;

handles! {
    /// One back end and its devices.
    ol_platform_handle_t;
    /// A processor that runs kernels, with its memory.
    ol_device_handle_t;
    /// A group of devices, and the owner of the allocations, queues and programs made on them.
    ol_context_handle_t;
    /// An ordered stream of work for one device.
    ol_queue_handle_t;
    /// A point in a queue, complete once the work before it is done.
    ol_event_handle_t;
    /// An image loaded on one device.
    ol_program_handle_t;
    /// A kernel or global variable of a program.
    ol_symbol_handle_t;
    /// (Extension) A callback that hears of activities. It outlives `olShutDown`.
    ol_subscriber_handle_t;
}

enumeration! {
    /// The kind of a failure.
    ol_errc_t, "OL_ERRC_" {
        /// No failure. A call that succeeds returns `OL_SUCCESS`, not a record with this code.
        SUCCESS = 0,
        /// A failure that fits no other code, such as a bug in the library.
        UNKNOWN = 1,
        /// The host could not read or write a file.
        HOST_IO = 2,
        /// An image is damaged, or was built for another device.
        INVALID_BINARY = 3,
        /// A required pointer or callback is null.
        INVALID_NULL_POINTER = 4,
        /// An argument is wrong in a way that has no code of its own.
        INVALID_ARGUMENT = 5,
        /// Nothing has that name or address.
        NOT_FOUND = 6,
        /// Memory or another resource ran out.
        OUT_OF_RESOURCES = 7,
        /// A size or count is out of range.
        INVALID_SIZE = 8,
        /// An enumerator or flag is unknown, or not allowed here.
        INVALID_ENUMERATION = 9,
        /// A program that the back end runs, such as a linker, is missing.
        HOST_TOOL_NOT_FOUND = 10,
        /// The back end rejected a value.
        INVALID_VALUE = 11,
        /// The back end could do this, but has no code for it.
        UNIMPLEMENTED = 12,
        /// The device or its back end cannot do this.
        UNSUPPORTED = 13,
        /// An image did not assemble.
        ASSEMBLE_FAILURE = 14,
        /// An image did not compile.
        COMPILE_FAILURE = 15,
        /// An image did not link.
        LINK_FAILURE = 16,
        /// The vendor's runtime or the device failed.
        BACKEND_FAILURE = 17,
        /// The library is not running.
        UNINITIALIZED = 18,
        /// A required handle is null.
        INVALID_NULL_HANDLE = 19,
        /// A handle names no platform.
        INVALID_PLATFORM = 20,
        /// A handle names no device, or one that does not go with the other arguments.
        INVALID_DEVICE = 21,
        /// A handle names no queue.
        INVALID_QUEUE = 22,
        /// A handle names no event.
        INVALID_EVENT = 23,
        /// A handle names no context.
        INVALID_CONTEXT = 24,
        /// A kernel was given where a variable is needed, or the reverse.
        SYMBOL_KIND = 25,
    }
}

enumeration! {
    /// The family of devices that a platform drives.
    ol_platform_backend_t, "OL_PLATFORM_BACKEND_" {
        /// None of the others.
        UNKNOWN = 0,
        /// NVIDIA GPUs.
        CUDA = 1,
        /// AMD GPUs.
        AMDGPU = 2,
        /// Intel GPUs.
        LEVEL_ZERO = 3,
        /// The CPU that runs the program.
        HOST = 4,
        /// (Extension) The devices of the peers that `OFFLOAD_REMOTE` lists.
        REMOTE = 0x1000,
    }
}

/// An error record. It belongs to the library and is never freed.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ol_error_struct_t {
    /// The kind of failure.
    pub code: ol_errc_t,
    /// What went wrong, for a person to read. Never null.
    pub details: *const c_char,
}

/// The place in the caller's source where a call was made.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ol_code_location_t {
    /// The calling function.
    pub function_name: *const c_char,
    /// The file that holds it.
    pub source_file: *const c_char,
    /// The line of the call.
    pub line_number: u32,
    /// The column of the call.
    pub column_number: u32,
}

/// An extent along three axes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ol_dimensions_t {
    /// The first axis.
    pub x: u32,
    /// The second axis.
    pub y: u32,
    /// The third axis.
    pub z: u32,
}

/// Options for starting the library.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ol_init_args_t {
    /// The size of this struct in bytes.
    pub size: usize,
    /// The length of `Platforms`; 0 selects every back end.
    pub num_platforms: u32,
    /// The back ends to use. The host is always added; repeated and unknown entries are ignored.
    pub platforms: *const ol_platform_backend_t,
}

/// The default options: every back end.
pub const OL_INIT_ARGS_INIT: ol_init_args_t =
    ol_init_args_t { size: size_of::<ol_init_args_t>(), num_platforms: 0, platforms: ptr::null() };

enumeration! {
    /// (Extension) The way by which a server reaches its client.
    ol_transport_t, "OL_TRANSPORT_" {
        /// Standard input and output, as under ssh.
        STREAMS = 0,
        /// Memory that the parent process shares through standard input. Only the CPU is offered.
        LOCAL = 1,
        /// The MPI job that the process is part of.
        MPI = 2,
    }
}

enumeration! {
    /// The properties of a platform.
    ol_platform_info_t, "OL_PLATFORM_INFO_" {
        /// `char[]`: The platform's name.
        NAME = 0,
        /// `char[]`: Who makes its devices.
        VENDOR_NAME = 1,
        /// `char[]`: The version of the API, as `v0.0.1`.
        VERSION = 2,
        /// `ol_platform_backend_t`: The family of its devices.
        BACKEND = 3,
        /// `bool`: Whether it has started and has a device.
        ACTIVE = 4,
        /// `char[]`: (Extension) Why it has no devices; empty if it has some. Asking starts the
        /// platform.
        UNAVAILABLE_REASON = 0x1000,
    }
}

/// Visits a platform, and returns whether to go on.
pub type ol_platform_iterate_cb_t =
    Option<unsafe extern "C" fn(platform: ol_platform_handle_t, user_data: *mut c_void) -> bool>;

/// Serves a request from device code, and returns the status of the RPC protocol.
pub type ol_platform_rpc_cb_t = Option<unsafe extern "C" fn(port: *mut c_void, num_lanes: c_uint) -> c_uint>;

enumeration! {
    /// The class of a device. Devices report only `GPU`, `HOST`, or `CPU` for a peer's processors.
    ol_device_type_t, "OL_DEVICE_TYPE_" {
        /// Whichever class the platform prefers.
        DEFAULT = 0,
        /// Any class.
        ALL = 1,
        /// A GPU.
        GPU = 2,
        /// A CPU other than the host.
        CPU = 3,
        /// The CPU that runs the program.
        HOST = 4,
    }
}

enumeration! {
    /// (Extension) Memory that a device sets aside for its kernels.
    ol_device_limit_t, "OL_DEVICE_LIMIT_" {
        /// The stack of each thread. On an AMD GPU, only of kernels whose need the compiler cannot
        /// tell. On a CPU device, only of kernels written with `<offload/device.h>`.
        STACK_SIZE = 0,
        /// The heap behind `malloc` in kernels. Set it before the first kernel that calls `malloc`.
        /// Only an NVIDIA GPU has one.
        HEAP_SIZE = 1,
    }
}

flags! {
    /// What a device can do in one floating-point format.
    ol_device_fp_capability_flags_t, "OL_DEVICE_FP_CAPABILITY_FLAG_" {
        /// Division and square root round as IEEE 754 requires.
        CORRECTLY_ROUNDED_DIVIDE_SQRT = 0x1,
        /// It can round to the nearest value.
        ROUND_TO_NEAREST = 0x2,
        /// It can round towards zero.
        ROUND_TO_ZERO = 0x4,
        /// It can round towards either infinity.
        ROUND_TO_INF = 0x8,
        /// It has infinities and NaNs.
        INF_NAN = 0x10,
        /// It has subnormal numbers.
        DENORM = 0x20,
        /// It has a fused multiply-add.
        FMA = 0x40,
        /// The format is emulated in software.
        SOFT_FLOAT = 0x80,
    }
}

enumeration! {
    /// The properties of a device.
    ol_device_info_t, "OL_DEVICE_INFO_" {
        /// `ol_device_type_t`: The device's class.
        TYPE = 0,
        /// `ol_platform_handle_t`: The platform it belongs to.
        PLATFORM = 1,
        /// `char[]`: Its name.
        NAME = 2,
        /// `char[]`: The name it is sold under.
        PRODUCT_NAME = 3,
        /// `char[]`: A text that tells it from every other device.
        UID = 4,
        /// `char[]`: Who makes it.
        VENDOR = 5,
        /// `char[]`: The version of its driver.
        DRIVER_VERSION = 6,
        /// `uint32_t`: The most threads in a group.
        MAX_WORK_GROUP_SIZE = 7,
        /// `ol_dimensions_t`: The most threads along each axis of a group.
        MAX_WORK_GROUP_SIZE_PER_DIMENSION = 8,
        /// `uint32_t`: The most threads in a launch.
        MAX_WORK_SIZE = 9,
        /// `ol_dimensions_t`: The most threads along each axis of a launch.
        MAX_WORK_SIZE_PER_DIMENSION = 10,
        /// `uint32_t`: The maker's number, such as its PCI vendor ID.
        VENDOR_ID = 11,
        /// `uint32_t`: How many cores, multiprocessors or compute units it has.
        NUM_COMPUTE_UNITS = 12,
        /// `uint32_t`: Their highest clock rate, in MHz.
        MAX_CLOCK_FREQUENCY = 13,
        /// `uint32_t`: The memory's clock rate, in MHz.
        MEMORY_CLOCK_RATE = 14,
        /// `uint32_t`: The width of a device address.
        ADDRESS_BITS = 15,
        /// `uint64_t`: The largest allocation, in bytes.
        MAX_MEM_ALLOC_SIZE = 16,
        /// `uint64_t`: The bytes of device memory.
        GLOBAL_MEM_SIZE = 17,
        /// `uint64_t`: The bytes of shared memory that a group may use.
        WORK_GROUP_LOCAL_MEM_SIZE = 18,
        /// `uint32_t`: The threads in a warp.
        NUM_LANES = 19,
        /// `ol_device_fp_capability_flags_t`: What it can do in single precision.
        SINGLE_FP_CONFIG = 20,
        /// `ol_device_fp_capability_flags_t`: What it can do in double precision.
        DOUBLE_FP_CONFIG = 21,
        /// `ol_device_fp_capability_flags_t`: What it can do in half precision.
        HALF_FP_CONFIG = 22,
        /// `uint32_t`: The elements in a native vector of `char`.
        NATIVE_VECTOR_WIDTH_CHAR = 23,
        /// `uint32_t`: The elements in a native vector of `short`.
        NATIVE_VECTOR_WIDTH_SHORT = 24,
        /// `uint32_t`: The elements in a native vector of `int`.
        NATIVE_VECTOR_WIDTH_INT = 25,
        /// `uint32_t`: The elements in a native vector of `long`.
        NATIVE_VECTOR_WIDTH_LONG = 26,
        /// `uint32_t`: The elements in a native vector of `float`.
        NATIVE_VECTOR_WIDTH_FLOAT = 27,
        /// `uint32_t`: The elements in a native vector of `double`.
        NATIVE_VECTOR_WIDTH_DOUBLE = 28,
        /// `uint32_t`: The elements in a native vector of half-precision numbers.
        NATIVE_VECTOR_WIDTH_HALF = 29,
        /// `bool`: Whether it has single precision.
        SINGLE_FP_SUPPORT = 30,
        /// `bool`: Whether it has double precision.
        DOUBLE_FP_SUPPORT = 31,
        /// `bool`: Whether it has half precision.
        HALF_FP_SUPPORT = 32,
        /// `bool`: Whether it takes cooperative launches.
        COOPERATIVE_LAUNCH_SUPPORT = 33,
        /// `uint32_t`: Which of the platform's drivers serves it. The devices of a context share
        /// one.
        DRIVER_ID = 34,
        /// `char[]`: Its architecture, such as `sm_80`.
        COMPUTE_UNIT_KIND = 35,
        /// `uint64_t`: The rate of the clock that kernels read, in Hz; 0 if the driver does not
        /// tell.
        TIMESTAMP_FREQUENCY = 36,
        /// `uint64_t`: How many warps can be resident at once.
        HARDWARE_PARALLELISM = 37,
        /// `uint32_t`: The group size to use when nothing suggests another.
        LAUNCH_DEFAULT_WORK_GROUP_SIZE = 38,
        /// `uint32_t`: The group count to use when nothing suggests another.
        LAUNCH_DEFAULT_NUM_WORK_GROUPS = 39,
        /// `uint32_t`: The most groups in a launch.
        LAUNCH_MAX_NUM_WORK_GROUPS = 40,
        /// `uint64_t`: The most threads in a launch's grid; 0 for no limit.
        LAUNCH_MAX_GRID_SIZE = 41,
        /// `void *`: The vendor runtime's handle for the device, such as a `CUdevice`.
        NATIVE_HANDLE = 42,
        /// `void *`: The vendor runtime's handle for its platform.
        NATIVE_PLATFORM_HANDLE = 43,
        /// `bool`: Whether using host memory in place beats copying it.
        PREFERRED_LOCATION_HOST = 44,
        /// `uint64_t`: The most bytes that the host should store straight into device memory; 0 for
        /// none.
        MAX_DIRECT_WRITE_SIZE = 45,
        /// `ol_platform_backend_t`: (Extension) The family that drives it where it is. Never
        /// `REMOTE`.
        BACKEND = 0x1000,
        /// `char[]`: (Extension) The name of the peer that has it; empty for a device of this
        /// process.
        PEER = 0x1001,
    }
}

/// Visits a device, and returns whether to go on.
pub type ol_device_iterate_cb_t =
    Option<unsafe extern "C" fn(device: ol_device_handle_t, user_data: *mut c_void) -> bool>;

enumeration! {
    /// The properties of a context.
    ol_context_info_t, "OL_CONTEXT_INFO_" {
        /// `size_t`: How many devices the context has.
        NUM_DEVICES = 0,
        /// `ol_device_handle_t[]`: Its devices.
        DEVICES = 1,
        /// `ol_platform_handle_t`: Their platform.
        PLATFORM = 2,
        /// `void *`: The vendor runtime's handle for the context, such as the primary `CUcontext`
        /// of its first device.
        NATIVE_HANDLE = 3,
    }
}

enumeration! {
    /// Where an allocation lives, and who can reach it.
    ol_alloc_type_t, "OL_ALLOC_TYPE_" {
        /// In host memory that the context's devices can reach.
        HOST = 0,
        /// In the memory of one device.
        DEVICE = 1,
        /// At one address for host and device, moving to whichever uses it.
        MANAGED = 2,
    }
}

flags! {
    /// Options for registering and unregistering host memory.
    ol_memory_register_flags_t, "OL_MEMORY_REGISTER_FLAG_" {
        /// Pin a range that is not yet pinned.
        LOCK_MEMORY = 0x1,
        /// Treat a range that is not registered as an error.
        UNLOCK_MEMORY = 0x2,
    }
}

flags! {
    /// The direction of a prefetch.
    ol_mem_migration_flags_t, "OL_MEM_MIGRATION_FLAG_" {
        /// Towards the queue's device. This is the default.
        HOST_TO_DEVICE = 0x1,
        /// Towards the host. It wins if both are set.
        DEVICE_TO_HOST = 0x2,
    }
}

enumeration! {
    /// The properties of an allocation.
    ol_mem_info_t, "OL_MEM_INFO_" {
        /// `ol_device_handle_t`: The device that owns the allocation. Reading it for a host
        /// allocation gives `INVALID_ARGUMENT`, though the size query succeeds.
        DEVICE = 0,
        /// `void *`: Its first byte.
        BASE = 1,
        /// `size_t`: Its size in bytes.
        SIZE = 2,
        /// `ol_alloc_type_t`: Its type.
        TYPE = 3,
    }
}

/// (Extension) One of the copies of a batch.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ol_copy_t {
    /// Where to write.
    pub dst_ptr: *mut c_void,
    /// Where to read.
    pub src_ptr: *const c_void,
    /// The bytes to copy, which may be 0.
    pub size: usize,
}

/// (Extension) The shape of a strided copy: planes of rows of contiguous bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ol_strided_copy_t {
    /// The size of this struct in bytes.
    pub size: usize,
    /// The bytes in a row.
    pub width: usize,
    /// The rows in a plane.
    pub rows: usize,
    /// The number of planes.
    pub planes: usize,
    /// The bytes from the start of one destination row to the next.
    pub dst_row_pitch: usize,
    /// The bytes from the start of one destination plane to the next.
    pub dst_plane_pitch: usize,
    /// The bytes from the start of one source row to the next.
    pub src_row_pitch: usize,
    /// The bytes from the start of one source plane to the next.
    pub src_plane_pitch: usize,
}

enumeration! {
    /// The properties of a queue.
    ol_queue_info_t, "OL_QUEUE_INFO_" {
        /// `ol_device_handle_t`: The device that runs the queue's work.
        DEVICE = 0,
        /// `ol_context_handle_t`: The context that owns it.
        CONTEXT = 1,
        /// `bool`: Whether all its work is done.
        EMPTY = 2,
        /// `void *`: The vendor runtime's handle for the queue, such as a `CUstream`.
        NATIVE_HANDLE = 3,
    }
}

/// Work that a queue runs on the host.
pub type ol_host_function_cb_t = Option<unsafe extern "C" fn(user_data: *mut c_void)>;

enumeration! {
    /// Options for an event. Despite the name, these are not bits.
    ol_event_flags_t, "OL_EVENT_FLAGS_" {
        /// An event that only orders work.
        NONE = 0,
        /// An event that also records when it completes.
        ENABLE_PROFILING = 1,
    }
}

enumeration! {
    /// The properties of an event.
    ol_event_info_t, "OL_EVENT_INFO_" {
        /// `ol_queue_handle_t`: The queue the event was created on.
        QUEUE = 0,
        /// `bool`: Whether the work before it is done.
        IS_COMPLETE = 1,
    }
}

enumeration! {
    /// The properties of a program.
    ol_program_info_t, "OL_PROGRAM_INFO_" {
        /// `void *`: The library's copy of the image, which the host may read while the program
        /// lives.
        IMAGE_BASE = 0,
        /// `size_t`: The bytes in the image.
        IMAGE_SIZE = 1,
    }
}

/// (Extension) Something of the caller's that stands in for a symbol which an image uses but does
/// not define.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ol_import_t {
    /// The symbol's name.
    pub name: *const c_char,
    /// The host function or variable that it is to mean.
    pub address: *mut c_void,
}

/// (Extension) One of the images of a program.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ol_module_t {
    /// The image.
    pub data: *const c_void,
    /// The bytes in it.
    pub size: usize,
}

/// (Extension) The value with which a variable starts, in place of the image's.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ol_initial_value_t {
    /// The variable's name.
    pub name: *const c_char,
    /// Its value.
    pub value: *const c_void,
    /// The bytes in the value, which must be those of the variable.
    pub size: usize,
    /// Whether a program that has no such variable is fine.
    pub optional: bool,
}

enumeration! {
    /// What a symbol names.
    ol_symbol_kind_t, "OL_SYMBOL_KIND_" {
        /// A function that the host can launch.
        KERNEL = 0,
        /// A variable in device memory.
        GLOBAL_VARIABLE = 1,
    }
}

enumeration! {
    /// The properties of a symbol.
    ol_symbol_info_t, "OL_SYMBOL_INFO_" {
        /// `ol_symbol_kind_t`: What the symbol names.
        KIND = 0,
        /// `void *`: A variable's address on the device.
        GLOBAL_VARIABLE_ADDRESS = 1,
        /// `size_t`: A variable's size in bytes.
        GLOBAL_VARIABLE_SIZE = 2,
        /// `char[]`: The symbol's name.
        NAME = 3,
        /// `uint32_t`: The bytes of shared memory that a kernel declares.
        KERNEL_STATIC_BLOCK_MEM_SIZE = 4,
        /// `uint32_t`: The most threads in a group of a kernel.
        KERNEL_MAX_THREADS = 5,
        /// `void *`: A variable's initial value in the library's copy of the image; null if the
        /// image holds no bytes for it.
        GLOBAL_VARIABLE_HOST_ADDRESS = 6,
        /// `ol_kernel_parameter_t[]`: (Extension) A kernel's parameters, in order.
        KERNEL_PARAMETERS = 0x1000,
        /// `void *`: (Extension) The address by which other code on a CPU device can call a plain
        /// kernel.
        KERNEL_ADDRESS = 0x1001,
    }
}

/// (Extension) The place of one parameter, when all of a kernel's are laid out as a struct.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ol_kernel_parameter_t {
    /// The bytes before it.
    pub offset: usize,
    /// The bytes in it.
    pub size: usize,
}

/// Visits a symbol, and returns whether to go on.
pub type ol_symbol_iterate_cb_t =
    Option<unsafe extern "C" fn(symbol: ol_symbol_handle_t, user_data: *mut c_void) -> bool>;

enumeration! {
    /// Which option a launch property sets.
    ol_kernel_launch_prop_type_t, "OL_KERNEL_LAUNCH_PROP_TYPE_" {
        /// The end of the list.
        NONE = 0,
        /// `data` is a `bool *`: whether all groups run at once, so that they can wait for each
        /// other.
        IS_COOPERATIVE = 1,
        /// (Extension) `data` is a `bool *`: whether a CPU device calls a plain kernel as a C
        /// function with one integer or pointer parameter, of at most 8 bytes, for each argument.
        /// For other kernels it lets an argument be wider than its parameter.
        WORD_ARGUMENTS = 0x1000,
        /// (Extension) `data` is a `uint64_t *`: with `WORD_ARGUMENTS`, bit `i` says that a plain
        /// kernel's parameter `i` is a `float` or a `double`. Other kernels ignore it.
        FLOAT_ARGUMENTS = 0x1001,
    }
}

/// The geometry of a launch.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ol_kernel_launch_size_args_t {
    /// How many axes matter. A launch uses all three regardless, so set the rest to 1.
    pub dimensions: usize,
    /// The groups along each axis of the grid.
    pub num_groups: ol_dimensions_t,
    /// The threads along each axis of a group.
    pub group_size: ol_dimensions_t,
    /// The bytes of shared memory for each group, beyond what the kernel declares.
    pub dyn_shared_memory: usize,
}

/// One option of a launch.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ol_kernel_launch_prop_t {
    /// Which option.
    pub r#type: ol_kernel_launch_prop_type_t,
    /// Its value.
    pub data: *mut c_void,
}

/// The last element of a list of launch properties.
pub const OL_KERNEL_LAUNCH_PROP_END: ol_kernel_launch_prop_t =
    ol_kernel_launch_prop_t { r#type: ol_kernel_launch_prop_type_t(0), data: ptr::null_mut() };

enumeration! {
    /// (Extension) How an image encodes its code.
    ol_image_format_t, "OL_IMAGE_FORMAT_" {
        /// Machine code: a CPU's shared object, a cubin, or an AMD code object.
        ELF = 0,
        /// NVIDIA's assembly text, with or without a final NUL.
        PTX = 1,
        /// Cubins and PTX for several of NVIDIA's architectures.
        FAT_BINARY = 2,
        /// LLVM bitcode.
        BITCODE = 3,
        /// SPIR-V.
        SPIRV = 4,
    }
}

enumeration! {
    /// (Extension) How an image holds a variable's initial value.
    ol_image_storage_t, "OL_IMAGE_STORAGE_" {
        /// As it will be in memory. Only such a value can be written.
        PLAIN = 0,
        /// With placeholders for addresses that the loader fills in.
        RELOCATED = 1,
        /// Not at all: it is zeros.
        ZERO = 2,
        /// As PTX text, or in compressed code.
        ENCODED = 3,
        /// As a PTX expression that only the driver evaluates. It cannot be read.
        UNKNOWN = 4,
    }
}

enumeration! {
    /// (Extension) The properties of an image.
    ol_image_info_t, "OL_IMAGE_INFO_" {
        /// `ol_image_format_t`: How it encodes its code.
        FORMAT = 0,
        /// `char[]`: What it was built for, such as `x86_64`, `sm_90a` or `gfx90a:xnack+`. A fat
        /// binary lists all of its own: `sm_80, sm_90`.
        ARCHITECTURE = 1,
        /// `ol_platform_backend_t`: The family of devices that it is for.
        BACKEND = 2,
    }
}

/// (Extension) A kernel or global variable of an image. The fields of the other kind are zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ol_image_symbol_t {
    /// The size of this struct in bytes.
    pub size: usize,
    /// The name as the image spells it.
    pub name: *const c_char,
    /// What it names.
    pub kind: ol_symbol_kind_t,
    /// Whether the image tells a kernel's parameters. Only those of a plain CPU kernel are unknown.
    pub knows_parameters: bool,
    /// The length of `Parameters`.
    pub num_parameters: usize,
    /// A kernel's parameters; null if there are none.
    pub parameters: *const ol_kernel_parameter_t,
    /// A variable's size in bytes.
    pub variable_size: usize,
    /// How the image holds a variable's initial value.
    pub storage: ol_image_storage_t,
    /// The bytes at `Value`; at most `VariableSize`.
    pub value_size: usize,
    /// The start of that value, whose other bytes are zeros; null if `ValueSize` is 0.
    pub value: *const c_void,
}

/// (Extension) Visits an image, and returns whether to go on.
pub type ol_image_iterate_cb_t =
    Option<unsafe extern "C" fn(image: *const c_void, image_size: usize, user_data: *mut c_void) -> bool>;

/// (Extension) Visits a symbol of an image, and returns whether to go on.
pub type ol_image_symbol_iterate_cb_t =
    Option<unsafe extern "C" fn(symbol: *const ol_image_symbol_t, user_data: *mut c_void) -> bool>;

enumeration! {
    /// (Extension) What a kernel was doing with the address at which it faulted.
    ol_fault_access_t, "OL_FAULT_ACCESS_" {
        /// The fault has no address, or the device cannot tell it.
        UNKNOWN = 0,
        /// Reading it.
        READ = 1,
        /// Writing it.
        WRITE = 2,
        /// Running code there.
        EXECUTE = 3,
    }
}

enumeration! {
    /// (Extension) The properties of the fault that has stopped a device.
    ol_fault_info_t, "OL_FAULT_INFO_" {
        /// `char[]`: A few words, such as a signal's name. Empty until a call has failed because of
        /// a fault, and on a device that keeps no record.
        CAUSE = 0,
        /// `ol_fault_access_t`: What the kernel was doing with `ADDRESS`.
        ACCESS = 1,
        /// `void *`: The address, unless `ACCESS` is `UNKNOWN`.
        ADDRESS = 2,
        /// `size_t[]`: A device address in the faulting instruction, then one in each call that led
        /// there. Empty if the fault was noticed only later.
        CALL_STACK = 3,
    }
}

enumeration! {
    /// (Extension) What an activity does. Ignore kinds that you do not know.
    ol_activity_kind_t, "OL_ACTIVITY_KIND_" {
        /// Creates `Program` from `Bytes` bytes of images.
        LOAD = 0,
        /// Destroys `Program`.
        UNLOAD = 1,
        /// Allocates `Bytes` bytes of `AllocType` at `Dst`.
        ALLOC = 2,
        /// Frees `Bytes` bytes of `AllocType` at `Dst`.
        FREE = 3,
        /// Copies `Bytes` bytes from `Src` to `Dst`, or reads or writes a global.
        COPY = 4,
        /// Fills `Bytes` bytes at `Dst`.
        FILL = 5,
        /// Runs the kernel `Symbol`.
        LAUNCH = 6,
        /// Holds up the caller until `Queue`, or one of its events, is done.
        WAIT = 7,
        /// Runs a host function in its turn on `Queue`.
        HOST_FUNCTION = 8,
    }
}

enumeration! {
    /// (Extension) Which of an activity's two records this is.
    ol_activity_phase_t, "OL_ACTIVITY_PHASE_" {
        /// The call has been made.
        BEGIN = 0,
        /// The work is over.
        END = 1,
    }
}

/// (Extension) One record. It and all that it points to are valid during the callback only. Fields
/// that do not apply are zero, and those that are results are zero until `END`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ol_activity_t {
    /// The size of this struct in bytes.
    pub size: usize,
    /// What it does.
    pub kind: ol_activity_kind_t,
    /// Which record.
    pub phase: ol_activity_phase_t,
    /// The same in both records, and in no other activity's.
    pub id: u64,
    /// What the caller's thread last gave to `olSetCorrelationId`.
    pub correlation_id: u64,
    /// The caller's thread, as `gettid` names it.
    pub thread_id: u64,
    /// In `BEGIN`, what was given to a `WithCodeLoc` function.
    pub code_location: *const ol_code_location_t,
    /// The device. For a copy with no queue it is `DstDevice`, or else `SrcDevice`.
    pub device: ol_device_handle_t,
    /// The queue, which by `END` may have been destroyed.
    pub queue: ol_queue_handle_t,
    /// How it ended.
    pub status: ol_errc_t,
    /// When the call was made.
    pub call_time: u64,
    /// When the work started.
    pub start_time: u64,
    /// When the work ended.
    pub end_time: u64,
    /// The bytes concerned. A strided copy's gaps do not count.
    pub bytes: usize,
    /// The memory that is written, allocated or freed.
    pub dst: *mut c_void,
    /// A copy's destination, as the caller gave it; null for the host.
    pub dst_device: ol_device_handle_t,
    /// The memory that a copy reads.
    pub src: *const c_void,
    /// A copy's source, as the caller gave it; null for the host.
    pub src_device: ol_device_handle_t,
    /// The shape of a strided copy.
    pub shape: *const ol_strided_copy_t,
    /// The kind of memory that is allocated or freed.
    pub alloc_type: ol_alloc_type_t,
    /// The program that is created or destroyed.
    pub program: ol_program_handle_t,
    /// The kernel that is launched, or the global that is read or written.
    pub symbol: ol_symbol_handle_t,
    /// Its name.
    pub symbol_name: *const c_char,
    /// A launch's geometry.
    pub launch_size: ol_kernel_launch_size_args_t,
    /// In `BEGIN`, the number of a launch's arguments.
    pub num_args: usize,
    /// The address of each argument's value.
    pub arg_ptrs: *mut *mut c_void,
    /// The bytes in each argument.
    pub arg_sizes: *const usize,
}

/// (Extension) Hears of an activity.
pub type ol_activity_cb_t =
    Option<unsafe extern "C" fn(activity: *const ol_activity_t, user_data: *mut c_void)>;

unsafe extern "C" {
    /// Takes a reference to the library, and starts it if this is the first.
    ///
    /// Only the call that starts the library reads `InitArgs`; the others ignore it, even if it is
    /// invalid. A call that fails takes no reference. No vendor runtime is loaded until a platform
    /// is first used.
    pub fn olInit(init_args: *const ol_init_args_t) -> ol_result_t;
    /// [`olInit`], with the place in the caller's source.
    pub fn olInitWithCodeLoc(
        init_args: *const ol_init_args_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Drops a reference to the library, and stops it if this is the last.
    ///
    /// Stopping releases every object and invalidates every handle, even when a platform reports an
    /// error, which is then returned. `olInit` can start the library again. When the process ends,
    /// an exit handler makes later calls fail with `UNINITIALIZED`; it waits for nothing and frees
    /// nothing. After that this function succeeds and does nothing.
    pub fn olShutDown() -> ol_result_t;
    /// [`olShutDown`], with the place in the caller's source.
    pub fn olShutDownWithCodeLoc(code_location: *mut ol_code_location_t) -> ol_result_t;

    /// (Extension) Makes the exit handler leave the library running, for the rest of the process.
    ///
    /// A language runtime needs this when it is called from destructors, which may run after the
    /// handler.
    pub fn olKeepAliveAtExit() -> ol_result_t;
    /// [`olKeepAliveAtExit`], with the place in the caller's source.
    pub fn olKeepAliveAtExitWithCodeLoc(code_location: *mut ol_code_location_t) -> ol_result_t;

    /// Visits each selected platform, whether or not it has devices, and starts none. Stopping
    /// early is a success.
    pub fn olIteratePlatforms(callback: ol_platform_iterate_cb_t, user_data: *mut c_void) -> ol_result_t;
    /// [`olIteratePlatforms`], with the place in the caller's source.
    pub fn olIteratePlatformsWithCodeLoc(
        callback: ol_platform_iterate_cb_t,
        user_data: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Adds a handler that sees the requests of device code before the library does.
    pub fn olPlatformRegisterRPCCallback(
        platform: ol_platform_handle_t,
        callback: ol_platform_rpc_cb_t,
    ) -> ol_result_t;
    /// [`olPlatformRegisterRPCCallback`], with the place in the caller's source.
    pub fn olPlatformRegisterRPCCallbackWithCodeLoc(
        platform: ol_platform_handle_t,
        callback: ol_platform_rpc_cb_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Turns this process into the far end of remote devices, as `offload serve` does.
    /// It runs any code that the client sends.
    ///
    /// It takes over the standard streams and the fault signals, and ends the process when the
    /// client leaves. It returns only an error.
    pub fn olServe(transport: ol_transport_t) -> ol_result_t;
    /// [`olServe`], with the place in the caller's source.
    pub fn olServeWithCodeLoc(
        transport: ol_transport_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Reads a property of a platform.
    pub fn olGetPlatformInfo(
        platform: ol_platform_handle_t,
        prop_name: ol_platform_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olGetPlatformInfo`], with the place in the caller's source.
    pub fn olGetPlatformInfoWithCodeLoc(
        platform: ol_platform_handle_t,
        prop_name: ol_platform_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Gives the size of a property of a platform.
    pub fn olGetPlatformInfoSize(
        platform: ol_platform_handle_t,
        prop_name: ol_platform_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olGetPlatformInfoSize`], with the place in the caller's source.
    pub fn olGetPlatformInfoSizeWithCodeLoc(
        platform: ol_platform_handle_t,
        prop_name: ol_platform_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Visits every device, the host's included. Stopping early is a success.
    ///
    /// Each platform starts as the walk reaches it. One that fails to start ends the walk with its
    /// error.
    pub fn olIterateDevices(callback: ol_device_iterate_cb_t, user_data: *mut c_void) -> ol_result_t;
    /// [`olIterateDevices`], with the place in the caller's source.
    pub fn olIterateDevicesWithCodeLoc(
        callback: ol_device_iterate_cb_t,
        user_data: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Sets a limit for every context of a device, and for the program's own use of it.
    /// It may wait for the device's work.
    pub fn olSetDeviceLimit(
        device: ol_device_handle_t,
        limit: ol_device_limit_t,
        value: usize,
    ) -> ol_result_t;
    /// [`olSetDeviceLimit`], with the place in the caller's source.
    pub fn olSetDeviceLimitWithCodeLoc(
        device: ol_device_handle_t,
        limit: ol_device_limit_t,
        value: usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Reads a limit of a device.
    pub fn olGetDeviceLimit(
        device: ol_device_handle_t,
        limit: ol_device_limit_t,
        value: *mut usize,
    ) -> ol_result_t;
    /// [`olGetDeviceLimit`], with the place in the caller's source.
    pub fn olGetDeviceLimitWithCodeLoc(
        device: ol_device_handle_t,
        limit: ol_device_limit_t,
        value: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Reads a property of a device.
    pub fn olGetDeviceInfo(
        device: ol_device_handle_t,
        prop_name: ol_device_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olGetDeviceInfo`], with the place in the caller's source.
    pub fn olGetDeviceInfoWithCodeLoc(
        device: ol_device_handle_t,
        prop_name: ol_device_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Gives the size of a property of a device.
    pub fn olGetDeviceInfoSize(
        device: ol_device_handle_t,
        prop_name: ol_device_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olGetDeviceInfoSize`], with the place in the caller's source.
    pub fn olGetDeviceInfoSizeWithCodeLoc(
        device: ol_device_handle_t,
        prop_name: ol_device_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Creates a context over devices of one platform.
    pub fn olCreateContext(
        devices_count: usize,
        devices: *mut ol_device_handle_t,
        context: *mut ol_context_handle_t,
    ) -> ol_result_t;
    /// [`olCreateContext`], with the place in the caller's source.
    pub fn olCreateContextWithCodeLoc(
        devices_count: usize,
        devices: *mut ol_device_handle_t,
        context: *mut ol_context_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Waits for the work of all the context's queues, destroyed ones included, then releases it
    /// and all it owns.
    ///
    /// The handles of its queues, events, programs and symbols become invalid.
    pub fn olDestroyContext(context: ol_context_handle_t) -> ol_result_t;
    /// [`olDestroyContext`], with the place in the caller's source.
    pub fn olDestroyContextWithCodeLoc(
        context: ol_context_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Reads a property of a context.
    pub fn olGetContextInfo(
        context: ol_context_handle_t,
        prop_name: ol_context_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olGetContextInfo`], with the place in the caller's source.
    pub fn olGetContextInfoWithCodeLoc(
        context: ol_context_handle_t,
        prop_name: ol_context_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Gives the size of a property of a context.
    pub fn olGetContextInfoSize(
        context: ol_context_handle_t,
        prop_name: ol_context_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olGetContextInfoSize`], with the place in the caller's source.
    pub fn olGetContextInfoSizeWithCodeLoc(
        context: ol_context_handle_t,
        prop_name: ol_context_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Allocates device or managed memory.
    pub fn olMemAlloc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        size: usize,
        allocation_out: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olMemAlloc`], with the place in the caller's source.
    pub fn olMemAllocWithCodeLoc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        size: usize,
        allocation_out: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Allocates host memory that the context's devices can reach. No device owns it.
    pub fn olMemAllocHost(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        size: usize,
        allocation_out: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olMemAllocHost`], with the place in the caller's source.
    pub fn olMemAllocHostWithCodeLoc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        size: usize,
        allocation_out: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Allocates device or managed memory with a given alignment.
    pub fn olMemAllocAligned(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        size: usize,
        alignment: usize,
        allocation_out: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olMemAllocAligned`], with the place in the caller's source.
    pub fn olMemAllocAlignedWithCodeLoc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        size: usize,
        alignment: usize,
        allocation_out: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Allocates host memory that the context's devices can reach, with a given alignment.
    pub fn olMemAllocAlignedHost(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        size: usize,
        alignment: usize,
        allocation_out: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olMemAllocAlignedHost`], with the place in the caller's source.
    pub fn olMemAllocAlignedHostWithCodeLoc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        size: usize,
        alignment: usize,
        allocation_out: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Frees an allocation of any type.
    ///
    /// It does not wait for the queues that use the memory, whose work may then write to its next
    /// owner.
    ///
    /// The memory goes to the context's cache. When the cache gives some back, a GPU's driver waits
    /// for all of the device's work.
    pub fn olMemFree(context: ol_context_handle_t, address: *mut c_void) -> ol_result_t;
    /// [`olMemFree`], with the place in the caller's source.
    pub fn olMemFreeWithCodeLoc(
        context: ol_context_handle_t,
        address: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Gives the memory that a context has cached for later allocations back to its
    /// devices. Live allocations stay.
    pub fn olMemTrim(context: ol_context_handle_t) -> ol_result_t;
    /// [`olMemTrim`], with the place in the caller's source.
    pub fn olMemTrimWithCodeLoc(
        context: ol_context_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Copies bytes between any two of the host and the devices.
    ///
    /// A copy from host to host keeps its place in the queue like any other. Between devices with
    /// no direct path, the call may wait for the queue and copy through the host.
    pub fn olMemcpy(
        queue: ol_queue_handle_t,
        dst_ptr: *mut c_void,
        dst_device: ol_device_handle_t,
        src_ptr: *const c_void,
        src_device: ol_device_handle_t,
        size: usize,
    ) -> ol_result_t;
    /// [`olMemcpy`], with the place in the caller's source.
    pub fn olMemcpyWithCodeLoc(
        queue: ol_queue_handle_t,
        dst_ptr: *mut c_void,
        dst_device: ol_device_handle_t,
        src_ptr: *const c_void,
        src_device: ol_device_handle_t,
        size: usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Does what a call of `olMemcpy` for each copy does, in order, at less cost for
    /// each.
    ///
    /// It stops at the first copy that fails, and the error says which that was. Those before it
    /// have been made or queued.
    pub fn olMemcpyBatch(
        queue: ol_queue_handle_t,
        dst_device: ol_device_handle_t,
        src_device: ol_device_handle_t,
        num_copies: usize,
        copies: *const ol_copy_t,
    ) -> ol_result_t;
    /// [`olMemcpyBatch`], with the place in the caller's source.
    pub fn olMemcpyBatchWithCodeLoc(
        queue: ol_queue_handle_t,
        dst_device: ol_device_handle_t,
        src_device: ol_device_handle_t,
        num_copies: usize,
        copies: *const ol_copy_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Copies a box of up to three dimensions, as `olMemcpy` copies a range. A box with
    /// a zero extent copies nothing.
    pub fn olMemcpyStrided(
        queue: ol_queue_handle_t,
        dst_ptr: *mut c_void,
        dst_device: ol_device_handle_t,
        src_ptr: *const c_void,
        src_device: ol_device_handle_t,
        shape: *const ol_strided_copy_t,
    ) -> ol_result_t;
    /// [`olMemcpyStrided`], with the place in the caller's source.
    pub fn olMemcpyStridedWithCodeLoc(
        queue: ol_queue_handle_t,
        dst_ptr: *mut c_void,
        dst_device: ol_device_handle_t,
        src_ptr: *const c_void,
        src_device: ol_device_handle_t,
        shape: *const ol_strided_copy_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Repeats a pattern over memory of the queue's device.
    ///
    /// With a pattern that is not 1, 2 or 4 bytes long, the call may wait for the queue.
    pub fn olMemFill(
        queue: ol_queue_handle_t,
        ptr: *mut c_void,
        pattern_size: usize,
        pattern_ptr: *const c_void,
        fill_size: usize,
    ) -> ol_result_t;
    /// [`olMemFill`], with the place in the caller's source.
    pub fn olMemFillWithCodeLoc(
        queue: ol_queue_handle_t,
        ptr: *mut c_void,
        pattern_size: usize,
        pattern_ptr: *const c_void,
        fill_size: usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Hints that ranges of managed memory should move. A range that is empty or cannot move is
    /// ignored.
    pub fn olMemPrefetch(
        queue: ol_queue_handle_t,
        count: usize,
        mems: *mut *const c_void,
        sizes: *const usize,
        flags: ol_mem_migration_flags_t,
    ) -> ol_result_t;
    /// [`olMemPrefetch`], with the place in the caller's source.
    pub fn olMemPrefetchWithCodeLoc(
        queue: ol_queue_handle_t,
        count: usize,
        mems: *mut *const c_void,
        sizes: *const usize,
        flags: ol_mem_migration_flags_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Registers a range of host memory with a device, for faster copies.
    ///
    /// Each device counts uses: a range inside a registered one adds a use to it. Memory that the
    /// vendor's runtime has already pinned is adopted. Any other range is pinned if `Flags` has
    /// `LOCK_MEMORY`; without it the call succeeds, records nothing and gives a null `PinnedPtr`.
    pub fn olMemRegister(
        device: ol_device_handle_t,
        ptr: *mut c_void,
        size: usize,
        flags: ol_memory_register_flags_t,
        pinned_ptr: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olMemRegister`], with the place in the caller's source.
    pub fn olMemRegisterWithCodeLoc(
        device: ol_device_handle_t,
        ptr: *mut c_void,
        size: usize,
        flags: ol_memory_register_flags_t,
        pinned_ptr: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Drops a use of a registered range. The last one unpins the range, whatever the flags, unless
    /// it was adopted.
    pub fn olMemUnregister(
        device: ol_device_handle_t,
        ptr: *mut c_void,
        flags: ol_memory_register_flags_t,
    ) -> ol_result_t;
    /// [`olMemUnregister`], with the place in the caller's source.
    pub fn olMemUnregisterWithCodeLoc(
        device: ol_device_handle_t,
        ptr: *mut c_void,
        flags: ol_memory_register_flags_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Tells whether a device can reach a whole range, without reading it.
    ///
    /// It can if the range lies in a host or managed allocation of the context, or in a device
    /// allocation made on `Device`. For any other range the back end decides, and one that cannot
    /// tell says no.
    pub fn olMemIsAccessible(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        ptr: *const c_void,
        size: usize,
        is_accessible: *mut bool,
    ) -> ol_result_t;
    /// [`olMemIsAccessible`], with the place in the caller's source.
    pub fn olMemIsAccessibleWithCodeLoc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        ptr: *const c_void,
        size: usize,
        is_accessible: *mut bool,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Reads a property of an allocation.
    pub fn olGetMemInfo(
        context: ol_context_handle_t,
        ptr: *const c_void,
        prop_name: ol_mem_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olGetMemInfo`], with the place in the caller's source.
    pub fn olGetMemInfoWithCodeLoc(
        context: ol_context_handle_t,
        ptr: *const c_void,
        prop_name: ol_mem_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Gives the size of a property of an allocation.
    pub fn olGetMemInfoSize(
        context: ol_context_handle_t,
        ptr: *const c_void,
        prop_name: ol_mem_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olGetMemInfoSize`], with the place in the caller's source.
    pub fn olGetMemInfoSizeWithCodeLoc(
        context: ol_context_handle_t,
        ptr: *const c_void,
        prop_name: ol_mem_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Sets a range of addresses aside until the context is destroyed. It takes no
    /// memory until something is allocated in it.
    ///
    /// The context's `DEVICE` allocations on the device then lie in the range, and fail when it is
    /// full. On a CPU device, so do the other types. Call it before the first allocation: memory
    /// that the context already draws on stays in use.
    ///
    /// On CUDA, the kernels of other devices cannot reach the range.
    pub fn olMemReserve(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        address: *mut c_void,
        size: usize,
        start: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olMemReserve`], with the place in the caller's source.
    pub fn olMemReserveWithCodeLoc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        address: *mut c_void,
        size: usize,
        start: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Allocates device memory at a given address in the context's reserved range.
    /// `olMemFree` frees it.
    ///
    /// It takes whole pages, which have up to 2 MiB, and shares them with no other allocation.
    pub fn olMemAllocAt(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        address: *mut c_void,
        size: usize,
    ) -> ol_result_t;
    /// [`olMemAllocAt`], with the place in the caller's source.
    pub fn olMemAllocAtWithCodeLoc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        address: *mut c_void,
        size: usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Creates a queue.
    pub fn olCreateQueue(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        queue: *mut ol_queue_handle_t,
    ) -> ol_result_t;
    /// [`olCreateQueue`], with the place in the caller's source.
    pub fn olCreateQueueWithCodeLoc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        queue: *mut ol_queue_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Destroys a queue without waiting. Its work still runs, and its events stay usable.
    pub fn olDestroyQueue(queue: ol_queue_handle_t) -> ol_result_t;
    /// [`olDestroyQueue`], with the place in the caller's source.
    pub fn olDestroyQueueWithCodeLoc(
        queue: ol_queue_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Waits for the work submitted to a queue so far. Other threads may submit more meanwhile.
    pub fn olSyncQueue(queue: ol_queue_handle_t) -> ol_result_t;
    /// [`olSyncQueue`], with the place in the caller's source.
    pub fn olSyncQueueWithCodeLoc(
        queue: ol_queue_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Tells whether a queue has finished its work, without waiting. Unfinished work is not an
    /// error.
    pub fn olQueryQueue(queue: ol_queue_handle_t, is_queue_work_completed: *mut bool) -> ol_result_t;
    /// [`olQueryQueue`], with the place in the caller's source.
    pub fn olQueryQueueWithCodeLoc(
        queue: ol_queue_handle_t,
        is_queue_work_completed: *mut bool,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Holds back a queue's later work until some events are complete. The caller does not wait.
    pub fn olWaitEvents(
        queue: ol_queue_handle_t,
        events: *mut ol_event_handle_t,
        num_events: usize,
    ) -> ol_result_t;
    /// [`olWaitEvents`], with the place in the caller's source.
    pub fn olWaitEventsWithCodeLoc(
        queue: ol_queue_handle_t,
        events: *mut ol_event_handle_t,
        num_events: usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Queues a call on the host. Later work on the queue waits until it returns.
    pub fn olLaunchHostFunction(
        queue: ol_queue_handle_t,
        callback: ol_host_function_cb_t,
        user_data: *mut c_void,
    ) -> ol_result_t;
    /// [`olLaunchHostFunction`], with the place in the caller's source.
    pub fn olLaunchHostFunctionWithCodeLoc(
        queue: ol_queue_handle_t,
        callback: ol_host_function_cb_t,
        user_data: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Reads a property of a queue.
    pub fn olGetQueueInfo(
        queue: ol_queue_handle_t,
        prop_name: ol_queue_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olGetQueueInfo`], with the place in the caller's source.
    pub fn olGetQueueInfoWithCodeLoc(
        queue: ol_queue_handle_t,
        prop_name: ol_queue_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Gives the size of a property of a queue.
    pub fn olGetQueueInfoSize(
        queue: ol_queue_handle_t,
        prop_name: ol_queue_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olGetQueueInfoSize`], with the place in the caller's source.
    pub fn olGetQueueInfoSizeWithCodeLoc(
        queue: ol_queue_handle_t,
        prop_name: ol_queue_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Creates an event that completes with the work submitted to a queue so far.
    pub fn olCreateEvent(
        queue: ol_queue_handle_t,
        flags: ol_event_flags_t,
        event: *mut ol_event_handle_t,
    ) -> ol_result_t;
    /// [`olCreateEvent`], with the place in the caller's source.
    pub fn olCreateEventWithCodeLoc(
        queue: ol_queue_handle_t,
        flags: ol_event_flags_t,
        event: *mut ol_event_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Moves an event to the end of the work that its queue has now, which costs less
    /// than making a new one.
    ///
    /// Queues that were told to wait for it keep to its earlier place.
    pub fn olRecordEvent(event: ol_event_handle_t) -> ol_result_t;
    /// [`olRecordEvent`], with the place in the caller's source.
    pub fn olRecordEventWithCodeLoc(
        event: ol_event_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Destroys an event, complete or not, without waiting.
    pub fn olDestroyEvent(event: ol_event_handle_t) -> ol_result_t;
    /// [`olDestroyEvent`], with the place in the caller's source.
    pub fn olDestroyEventWithCodeLoc(
        event: ol_event_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Waits until an event is complete. Any number of threads may wait, any number of times.
    pub fn olSyncEvent(event: ol_event_handle_t) -> ol_result_t;
    /// [`olSyncEvent`], with the place in the caller's source.
    pub fn olSyncEventWithCodeLoc(
        event: ol_event_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Measures the time between the completion of two events.
    pub fn olGetEventElapsedTime(
        start_event: ol_event_handle_t,
        end_event: ol_event_handle_t,
        elapsed_time: *mut f32,
    ) -> ol_result_t;
    /// [`olGetEventElapsedTime`], with the place in the caller's source.
    pub fn olGetEventElapsedTimeWithCodeLoc(
        start_event: ol_event_handle_t,
        end_event: ol_event_handle_t,
        elapsed_time: *mut f32,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Reads a property of an event.
    pub fn olGetEventInfo(
        event: ol_event_handle_t,
        prop_name: ol_event_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olGetEventInfo`], with the place in the caller's source.
    pub fn olGetEventInfoWithCodeLoc(
        event: ol_event_handle_t,
        prop_name: ol_event_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Gives the size of a property of an event.
    pub fn olGetEventInfoSize(
        event: ol_event_handle_t,
        prop_name: ol_event_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olGetEventInfoSize`], with the place in the caller's source.
    pub fn olGetEventInfoSizeWithCodeLoc(
        event: ol_event_handle_t,
        prop_name: ol_event_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Loads an image on a device and runs its global constructors.
    pub fn olCreateProgram(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        prog_data: *const c_void,
        prog_data_size: usize,
        program: *mut ol_program_handle_t,
    ) -> ol_result_t;
    /// [`olCreateProgram`], with the place in the caller's source.
    pub fn olCreateProgramWithCodeLoc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        prog_data: *const c_void,
        prog_data_size: usize,
        program: *mut ol_program_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Like `olCreateProgram`, but binds some of the image's imports as the caller
    /// says, before its constructors run.
    ///
    /// Names that the image does not import are ignored. Only a CPU device takes imports. A remote
    /// one cannot call into this process, so give it the addresses of other programs' symbols on
    /// that device.
    pub fn olCreateProgramWithImports(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        prog_data: *const c_void,
        prog_data_size: usize,
        num_imports: usize,
        imports: *const ol_import_t,
        program: *mut ol_program_handle_t,
    ) -> ol_result_t;
    /// [`olCreateProgramWithImports`], with the place in the caller's source.
    pub fn olCreateProgramWithImportsWithCodeLoc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        prog_data: *const c_void,
        prog_data_size: usize,
        num_imports: usize,
        imports: *const ol_import_t,
        program: *mut ol_program_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Like `olCreateProgram`, but links several PTX modules into one program, and
    /// gives variables their first values.
    ///
    /// A value is written into the library's copy of an ELF image, so it costs no transfer. If the
    /// image holds no bytes for the variable, it is copied after loading: before the constructors
    /// run on a GPU, but after them on a CPU device.
    pub fn olBuildProgram(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        num_modules: usize,
        modules: *const ol_module_t,
        num_values: usize,
        values: *const ol_initial_value_t,
        program: *mut ol_program_handle_t,
    ) -> ol_result_t;
    /// [`olBuildProgram`], with the place in the caller's source.
    pub fn olBuildProgramWithCodeLoc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        num_modules: usize,
        modules: *const ol_module_t,
        num_values: usize,
        values: *const ol_initial_value_t,
        program: *mut ol_program_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Runs a GPU program's global destructors now, rather than when it is destroyed.
    /// They run once, and the program stays loaded.
    ///
    /// It is for a program that is still needed while the process exits. A CPU device runs them at
    /// exit by itself, so there this does nothing.
    pub fn olRunDestructors(program: ol_program_handle_t) -> ol_result_t;
    /// [`olRunDestructors`], with the place in the caller's source.
    pub fn olRunDestructorsWithCodeLoc(
        program: ol_program_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Runs a program's global destructors and unloads it. The handles of its symbols become
    /// invalid.
    ///
    /// Queued work that uses the program still runs. It is then unloaded by the first wait or poll,
    /// on that queue or one of its events, that finds the work done.
    pub fn olDestroyProgram(program: ol_program_handle_t) -> ol_result_t;
    /// [`olDestroyProgram`], with the place in the caller's source.
    pub fn olDestroyProgramWithCodeLoc(
        program: ol_program_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Tells whether a device takes an image. An empty or damaged image is a no, not an error.
    pub fn olIsValidBinary(
        device: ol_device_handle_t,
        prog_data: *const c_void,
        prog_data_size: usize,
        valid: *mut bool,
    ) -> ol_result_t;
    /// [`olIsValidBinary`], with the place in the caller's source.
    pub fn olIsValidBinaryWithCodeLoc(
        device: ol_device_handle_t,
        prog_data: *const c_void,
        prog_data_size: usize,
        valid: *mut bool,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Makes the test of `olIsValidBinary`, and turns a no into an error that says why.
    pub fn olCheckBinary(
        device: ol_device_handle_t,
        prog_data: *const c_void,
        prog_data_size: usize,
    ) -> ol_result_t;
    /// [`olCheckBinary`], with the place in the caller's source.
    pub fn olCheckBinaryWithCodeLoc(
        device: ol_device_handle_t,
        prog_data: *const c_void,
        prog_data_size: usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Visits the devices that take an image. Stopping early is a success.
    ///
    /// A platform that has no use for the image's format is not started.
    pub fn olIterateCompatibleDevices(
        prog_data: *const c_void,
        prog_data_size: usize,
        callback: ol_device_iterate_cb_t,
        user_data: *mut c_void,
    ) -> ol_result_t;
    /// [`olIterateCompatibleDevices`], with the place in the caller's source.
    pub fn olIterateCompatibleDevicesWithCodeLoc(
        prog_data: *const c_void,
        prog_data_size: usize,
        callback: ol_device_iterate_cb_t,
        user_data: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Reads a property of a program.
    pub fn olGetProgramInfo(
        program: ol_program_handle_t,
        prop_name: ol_program_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olGetProgramInfo`], with the place in the caller's source.
    pub fn olGetProgramInfoWithCodeLoc(
        program: ol_program_handle_t,
        prop_name: ol_program_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Gives the size of a property of a program.
    pub fn olGetProgramInfoSize(
        program: ol_program_handle_t,
        prop_name: ol_program_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olGetProgramInfoSize`], with the place in the caller's source.
    pub fn olGetProgramInfoSizeWithCodeLoc(
        program: ol_program_handle_t,
        prop_name: ol_program_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Finds a symbol by name.
    pub fn olGetSymbol(
        program: ol_program_handle_t,
        name: *const c_char,
        kind: ol_symbol_kind_t,
        symbol: *mut ol_symbol_handle_t,
    ) -> ol_result_t;
    /// [`olGetSymbol`], with the place in the caller's source.
    pub fn olGetSymbolWithCodeLoc(
        program: ol_program_handle_t,
        name: *const c_char,
        kind: ol_symbol_kind_t,
        symbol: *mut ol_symbol_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Visits a program's symbols of one kind. Stopping early is a success.
    pub fn olIterateSymbols(
        program: ol_program_handle_t,
        kind: ol_symbol_kind_t,
        callback: ol_symbol_iterate_cb_t,
        user_data: *mut c_void,
    ) -> ol_result_t;
    /// [`olIterateSymbols`], with the place in the caller's source.
    pub fn olIterateSymbolsWithCodeLoc(
        program: ol_program_handle_t,
        kind: ol_symbol_kind_t,
        callback: ol_symbol_iterate_cb_t,
        user_data: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Reads a whole variable from its device before returning. It waits for no queue.
    pub fn olReadGlobal(symbol: ol_symbol_handle_t, size: usize, value: *mut c_void) -> ol_result_t;
    /// [`olReadGlobal`], with the place in the caller's source.
    pub fn olReadGlobalWithCodeLoc(
        symbol: ol_symbol_handle_t,
        size: usize,
        value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Writes a whole variable on its device before returning. It waits for no queue.
    pub fn olWriteGlobal(symbol: ol_symbol_handle_t, size: usize, value: *const c_void) -> ol_result_t;
    /// [`olWriteGlobal`], with the place in the caller's source.
    pub fn olWriteGlobalWithCodeLoc(
        symbol: ol_symbol_handle_t,
        size: usize,
        value: *const c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Reads a property of a symbol.
    pub fn olGetSymbolInfo(
        symbol: ol_symbol_handle_t,
        prop_name: ol_symbol_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olGetSymbolInfo`], with the place in the caller's source.
    pub fn olGetSymbolInfoWithCodeLoc(
        symbol: ol_symbol_handle_t,
        prop_name: ol_symbol_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Gives the size of a property of a symbol.
    pub fn olGetSymbolInfoSize(
        symbol: ol_symbol_handle_t,
        prop_name: ol_symbol_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olGetSymbolInfoSize`], with the place in the caller's source.
    pub fn olGetSymbolInfoSizeWithCodeLoc(
        symbol: ol_symbol_handle_t,
        prop_name: ol_symbol_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Runs a kernel. The values of its arguments are read before the call returns.
    pub fn olLaunchKernel(
        queue: ol_queue_handle_t,
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        launch_size_args: *const ol_kernel_launch_size_args_t,
        properties: *const ol_kernel_launch_prop_t,
        num_args: usize,
        arg_ptrs: *mut *mut c_void,
        arg_sizes: *const usize,
    ) -> ol_result_t;
    /// [`olLaunchKernel`], with the place in the caller's source.
    pub fn olLaunchKernelWithCodeLoc(
        queue: ol_queue_handle_t,
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        launch_size_args: *const ol_kernel_launch_size_args_t,
        properties: *const ol_kernel_launch_prop_t,
        num_args: usize,
        arg_ptrs: *mut *mut c_void,
        arg_sizes: *const usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Finds the group size at which a kernel keeps a device busiest.
    pub fn olCalculateOptimalOccupancy(
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        shared_memory: usize,
        group_size: *mut usize,
    ) -> ol_result_t;
    /// [`olCalculateOptimalOccupancy`], with the place in the caller's source.
    pub fn olCalculateOptimalOccupancyWithCodeLoc(
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        shared_memory: usize,
        group_size: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// Finds how many groups a cooperative launch of a kernel may have.
    pub fn olGetKernelMaxCooperativeGroupCount(
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        launch_size_args: *const ol_kernel_launch_size_args_t,
        max_group_count: *mut u32,
    ) -> ol_result_t;
    /// [`olGetKernelMaxCooperativeGroupCount`], with the place in the caller's source.
    pub fn olGetKernelMaxCooperativeGroupCountWithCodeLoc(
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        launch_size_args: *const ol_kernel_launch_size_args_t,
        max_group_count: *mut u32,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Visits the images in an executable, a shared library, an object file or an
    /// offload container. Stopping early is a success.
    ///
    /// A bare image is visited itself, and so is a shared library that holds none, since a CPU
    /// device could load it.
    pub fn olIterateImages(
        file: *const c_void,
        file_size: usize,
        callback: ol_image_iterate_cb_t,
        user_data: *mut c_void,
    ) -> ol_result_t;
    /// [`olIterateImages`], with the place in the caller's source.
    pub fn olIterateImagesWithCodeLoc(
        file: *const c_void,
        file_size: usize,
        callback: ol_image_iterate_cb_t,
        user_data: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Visits an image's kernels, and then its global variables. Stopping early is a
    /// success.
    ///
    /// Every function that a CPU image exports counts as a kernel.
    pub fn olIterateImageSymbols(
        image: *const c_void,
        image_size: usize,
        callback: ol_image_symbol_iterate_cb_t,
        user_data: *mut c_void,
    ) -> ol_result_t;
    /// [`olIterateImageSymbols`], with the place in the caller's source.
    pub fn olIterateImageSymbolsWithCodeLoc(
        image: *const c_void,
        image_size: usize,
        callback: ol_image_symbol_iterate_cb_t,
        user_data: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Reads the initial value of a variable. Where the loader will put an address, it
    /// gives the image's placeholder.
    pub fn olReadImageGlobal(
        image: *const c_void,
        image_size: usize,
        name: *const c_char,
        size: usize,
        value: *mut c_void,
    ) -> ol_result_t;
    /// [`olReadImageGlobal`], with the place in the caller's source.
    pub fn olReadImageGlobalWithCodeLoc(
        image: *const c_void,
        image_size: usize,
        name: *const c_char,
        size: usize,
        value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Changes the initial value of a variable, so that programs made from the image
    /// afterwards start with it.
    ///
    /// In a fat binary it changes the code for every architecture. A call that fails changes
    /// nothing.
    pub fn olWriteImageGlobal(
        image: *mut c_void,
        image_size: usize,
        name: *const c_char,
        size: usize,
        value: *const c_void,
    ) -> ol_result_t;
    /// [`olWriteImageGlobal`], with the place in the caller's source.
    pub fn olWriteImageGlobalWithCodeLoc(
        image: *mut c_void,
        image_size: usize,
        name: *const c_char,
        size: usize,
        value: *const c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Reads a property of an image.
    pub fn olGetImageInfo(
        image: *const c_void,
        image_size: usize,
        prop_name: ol_image_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olGetImageInfo`], with the place in the caller's source.
    pub fn olGetImageInfoWithCodeLoc(
        image: *const c_void,
        image_size: usize,
        prop_name: ol_image_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Gives the size of a property of an image.
    pub fn olGetImageInfoSize(
        image: *const c_void,
        image_size: usize,
        prop_name: ol_image_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olGetImageInfoSize`], with the place in the caller's source.
    pub fn olGetImageInfoSizeWithCodeLoc(
        image: *const c_void,
        image_size: usize,
        prop_name: ol_image_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Guards the `DEVICE` memory that the context allocates from now on.
    ///
    /// A kernel that runs off either end of such an allocation, or uses it once it is freed, stops
    /// the device as a crash does. docs/check.md says exactly which accesses are caught. The memory
    /// is neither cached nor aligned more strictly than was asked, and is gone when `olMemFree`
    /// returns, even if queued work names it. A copy beyond its ends fails in its turn.
    pub fn olGuardMemory(context: ol_context_handle_t, poison: u32) -> ol_result_t;
    /// [`olGuardMemory`], with the place in the caller's source.
    pub fn olGuardMemoryWithCodeLoc(
        context: ol_context_handle_t,
        poison: u32,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Reads a property of the fault that has stopped a device.
    pub fn olGetFaultInfo(
        device: ol_device_handle_t,
        prop_name: ol_fault_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olGetFaultInfo`], with the place in the caller's source.
    pub fn olGetFaultInfoWithCodeLoc(
        device: ol_device_handle_t,
        prop_name: ol_fault_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Gives the size of a property of the fault that has stopped a device.
    pub fn olGetFaultInfoSize(
        device: ol_device_handle_t,
        prop_name: ol_fault_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olGetFaultInfoSize`], with the place in the caller's source.
    pub fn olGetFaultInfoSizeWithCodeLoc(
        device: ol_device_handle_t,
        prop_name: ol_fault_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Has a callback hear of the activities that begin from now on.
    pub fn olSubscribe(
        callback: ol_activity_cb_t,
        user_data: *mut c_void,
        subscriber: *mut ol_subscriber_handle_t,
    ) -> ol_result_t;
    /// [`olSubscribe`], with the place in the caller's source.
    pub fn olSubscribeWithCodeLoc(
        callback: ol_activity_cb_t,
        user_data: *mut c_void,
        subscriber: *mut ol_subscriber_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Ends a subscription. Activities that are under way give it no `END`, so flush
    /// first to have them.
    ///
    /// The call waits for other threads to leave the callback, unless it is made from a callback
    /// itself.
    pub fn olUnsubscribe(subscriber: ol_subscriber_handle_t) -> ol_result_t;
    /// [`olUnsubscribe`], with the place in the caller's source.
    pub fn olUnsubscribeWithCodeLoc(
        subscriber: ol_subscriber_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Delivers the `END` records of all queued work that is done. A failure of that
    /// work goes into its record.
    ///
    /// The call also waits for other threads to deliver the records that they have taken. From a
    /// callback it does nothing.
    pub fn olFlushActivities(wait: bool) -> ol_result_t;
    /// [`olFlushActivities`], with the place in the caller's source.
    pub fn olFlushActivitiesWithCodeLoc(wait: bool, code_location: *mut ol_code_location_t) -> ol_result_t;

    /// (Extension) Sets the number that marks this thread's activities from now on. A thread starts
    /// with 0.
    pub fn olSetCorrelationId(id: u64, previous: *mut u64) -> ol_result_t;
    /// [`olSetCorrelationId`], with the place in the caller's source.
    pub fn olSetCorrelationIdWithCodeLoc(
        id: u64,
        previous: *mut u64,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

    /// (Extension) Reads the clock that activities are timed by.
    pub fn olGetTimestamp(nanoseconds: *mut u64) -> ol_result_t;
    /// [`olGetTimestamp`], with the place in the caller's source.
    pub fn olGetTimestampWithCodeLoc(
        nanoseconds: *mut u64,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;

}

// Generated from api-spec/ by `cargo xtask generate`. Do not edit.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_API_H
#define OFFLOAD_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define OL_VERSION_MAJOR 0
#define OL_VERSION_MINOR 0
#define OL_VERSION_PATCH 1

#ifndef OL_APICALL
#define OL_APICALL
#endif

#ifndef OL_APIEXPORT
#define OL_APIEXPORT
#endif

/// For a function of your own whose result should not be ignored.
#ifndef OL_NODISCARD
#if defined(__cplusplus) && __cplusplus >= 201703L
#define OL_NODISCARD [[nodiscard]]
#elif defined(__GNUC__)
#define OL_NODISCARD __attribute__((warn_unused_result))
#else
#define OL_NODISCARD
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// What every function returns: `OL_SUCCESS`, or an error record that the library owns.
///
/// Beside the errors listed with it, a function gives `OL_ERRC_UNINITIALIZED` when the library is
/// not running, and `OL_ERRC_INVALID_NULL_HANDLE` or `OL_ERRC_INVALID_NULL_POINTER` for a null
/// argument that is not optional. A call that fails leaves its outputs untouched.
typedef const struct ol_error_struct_t *ol_result_t;

#define OL_SUCCESS NULL

/// One back end and its devices.
typedef struct ol_platform_impl_t *ol_platform_handle_t;

/// A processor that runs kernels, with its memory.
typedef struct ol_device_impl_t *ol_device_handle_t;

/// A group of devices, and the owner of the allocations, queues and programs made on them.
typedef struct ol_context_impl_t *ol_context_handle_t;

/// An ordered stream of work for one device.
typedef struct ol_queue_impl_t *ol_queue_handle_t;

/// A point in a queue, complete once the work before it is done.
typedef struct ol_event_impl_t *ol_event_handle_t;

/// An image loaded on one device.
typedef struct ol_program_impl_t *ol_program_handle_t;

/// A kernel or global variable of a program.
typedef struct ol_symbol_impl_t *ol_symbol_handle_t;

/// (Extension) A callback that hears of activities. It outlives `olShutDown`.
typedef struct ol_subscriber_impl_t *ol_subscriber_handle_t;

// == Library ======================================================================================
//
// Results, shared types, and starting and stopping the library.

/// The kind of a failure.
typedef enum ol_errc_t {
  /// No failure. A call that succeeds returns `OL_SUCCESS`, not a record with this code.
  OL_ERRC_SUCCESS = 0,
  /// A failure that fits no other code, such as a bug in the library.
  OL_ERRC_UNKNOWN = 1,
  /// The host could not read or write a file.
  OL_ERRC_HOST_IO = 2,
  /// An image is damaged, or was built for another device.
  OL_ERRC_INVALID_BINARY = 3,
  /// A required pointer or callback is null.
  OL_ERRC_INVALID_NULL_POINTER = 4,
  /// An argument is wrong in a way that has no code of its own.
  OL_ERRC_INVALID_ARGUMENT = 5,
  /// Nothing has that name or address.
  OL_ERRC_NOT_FOUND = 6,
  /// Memory or another resource ran out.
  OL_ERRC_OUT_OF_RESOURCES = 7,
  /// A size or count is out of range.
  OL_ERRC_INVALID_SIZE = 8,
  /// An enumerator or flag is unknown, or not allowed here.
  OL_ERRC_INVALID_ENUMERATION = 9,
  /// A program that the back end runs, such as a linker, is missing.
  OL_ERRC_HOST_TOOL_NOT_FOUND = 10,
  /// The back end rejected a value.
  OL_ERRC_INVALID_VALUE = 11,
  /// The back end could do this, but has no code for it.
  OL_ERRC_UNIMPLEMENTED = 12,
  /// The device or its back end cannot do this.
  OL_ERRC_UNSUPPORTED = 13,
  /// An image did not assemble.
  OL_ERRC_ASSEMBLE_FAILURE = 14,
  /// An image did not compile.
  OL_ERRC_COMPILE_FAILURE = 15,
  /// An image did not link.
  OL_ERRC_LINK_FAILURE = 16,
  /// The vendor's runtime or the device failed.
  OL_ERRC_BACKEND_FAILURE = 17,
  /// The library is not running.
  OL_ERRC_UNINITIALIZED = 18,
  /// A required handle is null.
  OL_ERRC_INVALID_NULL_HANDLE = 19,
  /// A handle names no platform.
  OL_ERRC_INVALID_PLATFORM = 20,
  /// A handle names no device, or one that does not go with the other arguments.
  OL_ERRC_INVALID_DEVICE = 21,
  /// A handle names no queue.
  OL_ERRC_INVALID_QUEUE = 22,
  /// A handle names no event.
  OL_ERRC_INVALID_EVENT = 23,
  /// A handle names no context.
  OL_ERRC_INVALID_CONTEXT = 24,
  /// A kernel was given where a variable is needed, or the reverse.
  OL_ERRC_SYMBOL_KIND = 25,
  OL_ERRC_LAST = 26,
  OL_ERRC_FORCE_UINT32 = 0x7fffffff
} ol_errc_t;

/// The family of devices that a platform drives.
typedef enum ol_platform_backend_t {
  /// None of the others.
  OL_PLATFORM_BACKEND_UNKNOWN = 0,
  /// NVIDIA GPUs.
  OL_PLATFORM_BACKEND_CUDA = 1,
  /// AMD GPUs.
  OL_PLATFORM_BACKEND_AMDGPU = 2,
  /// Intel GPUs.
  OL_PLATFORM_BACKEND_LEVEL_ZERO = 3,
  /// The CPU that runs the program.
  OL_PLATFORM_BACKEND_HOST = 4,
  /// (Extension) The devices of the peers that `OFFLOAD_REMOTE` lists.
  OL_PLATFORM_BACKEND_REMOTE = 0x1000,
  OL_PLATFORM_BACKEND_LAST = 5,
  OL_PLATFORM_BACKEND_FORCE_UINT32 = 0x7fffffff
} ol_platform_backend_t;

/// An error record. It belongs to the library and is never freed.
typedef struct ol_error_struct_t {
  /// The kind of failure.
  ol_errc_t Code;
  /// What went wrong, for a person to read. Never null.
  const char *Details;
} ol_error_struct_t;

/// The place in the caller's source where a call was made.
typedef struct ol_code_location_t {
  /// The calling function.
  const char *FunctionName;
  /// The file that holds it.
  const char *SourceFile;
  /// The line of the call.
  uint32_t LineNumber;
  /// The column of the call.
  uint32_t ColumnNumber;
} ol_code_location_t;

/// An extent along three axes.
typedef struct ol_dimensions_t {
  /// The first axis.
  uint32_t x;
  /// The second axis.
  uint32_t y;
  /// The third axis.
  uint32_t z;
} ol_dimensions_t;

/// Options for starting the library.
typedef struct ol_init_args_t {
  /// The size of this struct in bytes.
  size_t Size;
  /// The length of `Platforms`; 0 selects every back end.
  uint32_t NumPlatforms;
  /// The back ends to use. The host is always added; repeated and unknown entries are ignored.
  const ol_platform_backend_t *Platforms;
} ol_init_args_t;

/// The default options: every back end.
#define OL_INIT_ARGS_INIT {sizeof(ol_init_args_t), 0, NULL}

/// Takes a reference to the library, and starts it if this is the first.
///
/// Only the call that starts the library reads `InitArgs`; the others ignore it, even if it is
/// invalid. A call that fails takes no reference. No vendor runtime is loaded until a platform is
/// first used.
///
/// @param InitArgs The options; null for the defaults. Optional.
/// @retval OL_ERRC_INVALID_NULL_POINTER `InitArgs->NumPlatforms` is not 0 and `InitArgs->Platforms`
///     is null.
/// @retval OL_ERRC_INVALID_SIZE `InitArgs->Size` is less than the size of the struct.
/// @retval OL_ERRC_UNINITIALIZED The exit handler has already stopped the library.
OL_APIEXPORT ol_result_t OL_APICALL olInit(const ol_init_args_t *InitArgs);

/// Drops a reference to the library, and stops it if this is the last.
///
/// Stopping releases every object and invalidates every handle, even when a platform reports an
/// error, which is then returned. `olInit` can start the library again. When the process ends, an
/// exit handler makes later calls fail with `UNINITIALIZED`; it waits for nothing and frees
/// nothing. After that this function succeeds and does nothing.
///
/// @retval OL_ERRC_UNINITIALIZED No reference is held.
OL_APIEXPORT ol_result_t OL_APICALL olShutDown(void);

/// (Extension) Makes the exit handler leave the library running, for the rest of the process.
///
/// A language runtime needs this when it is called from destructors, which may run after the
/// handler.
OL_APIEXPORT ol_result_t OL_APICALL olKeepAliveAtExit(void);

// == Platforms ====================================================================================
//
// A platform loads its vendor's runtime when it is first used. Without that runtime or the
// hardware, it has no devices.

/// (Extension) The way by which a server reaches its client.
typedef enum ol_transport_t {
  /// Standard input and output, as under ssh.
  OL_TRANSPORT_STREAMS = 0,
  /// Memory that the parent process shares through standard input. Only the CPU is offered.
  OL_TRANSPORT_LOCAL = 1,
  /// The MPI job that the process is part of.
  OL_TRANSPORT_MPI = 2,
  OL_TRANSPORT_LAST = 3,
  OL_TRANSPORT_FORCE_UINT32 = 0x7fffffff
} ol_transport_t;

/// Visits a platform, and returns whether to go on.
typedef bool (*ol_platform_iterate_cb_t)(ol_platform_handle_t Platform, void *UserData);

/// Serves a request from device code, and returns the status of the RPC protocol.
typedef unsigned (*ol_platform_rpc_cb_t)(void *Port, unsigned NumLanes);

/// The properties of a platform.
typedef enum ol_platform_info_t {
  /// `char[]`: The platform's name.
  OL_PLATFORM_INFO_NAME = 0,
  /// `char[]`: Who makes its devices.
  OL_PLATFORM_INFO_VENDOR_NAME = 1,
  /// `char[]`: The version of the API, as `v0.0.1`.
  OL_PLATFORM_INFO_VERSION = 2,
  /// `ol_platform_backend_t`: The family of its devices.
  OL_PLATFORM_INFO_BACKEND = 3,
  /// `bool`: Whether it has started and has a device.
  OL_PLATFORM_INFO_ACTIVE = 4,
  /// `char[]`: (Extension) Why it has no devices; empty if it has some. Asking starts the platform.
  OL_PLATFORM_INFO_UNAVAILABLE_REASON = 0x1000,
  OL_PLATFORM_INFO_LAST = 5,
  OL_PLATFORM_INFO_FORCE_UINT32 = 0x7fffffff
} ol_platform_info_t;

/// Visits each selected platform, whether or not it has devices, and starts none. Stopping early is
/// a success.
///
/// @param Callback Called for each platform.
/// @param UserData Passed to `Callback`. Optional.
OL_APIEXPORT ol_result_t OL_APICALL olIteratePlatforms(
    ol_platform_iterate_cb_t Callback,
    void *UserData);

/// Adds a handler that sees the requests of device code before the library does.
///
/// @param Platform The platform whose devices make the requests.
/// @param Callback The handler.
/// @retval OL_ERRC_UNSUPPORTED Always: no back end serves requests from device code.
OL_APIEXPORT ol_result_t OL_APICALL olPlatformRegisterRPCCallback(
    ol_platform_handle_t Platform,
    ol_platform_rpc_cb_t Callback);

/// (Extension) Turns this process into the far end of remote devices, as `offload serve` does. It
/// runs any code that the client sends.
///
/// It takes over the standard streams and the fault signals, and ends the process when the client
/// leaves. It returns only an error.
///
/// @param Transport Where the client is.
/// @retval OL_ERRC_INVALID_ENUMERATION `Transport` is unknown.
/// @retval OL_ERRC_BACKEND_FAILURE There is no client on that transport, or it cannot be served.
OL_APIEXPORT ol_result_t OL_APICALL olServe(ol_transport_t Transport);

/// Reads a property of a platform.
///
/// @param Platform The platform. Only `UNAVAILABLE_REASON` starts it.
/// @param PropName Which property.
/// @param PropSize The bytes of room at `PropValue`.
/// @param[out] PropValue The value of the property.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
/// @retval OL_ERRC_INVALID_SIZE The value does not fit in `PropSize` bytes.
OL_APIEXPORT ol_result_t OL_APICALL olGetPlatformInfo(
    ol_platform_handle_t Platform,
    ol_platform_info_t PropName,
    size_t PropSize,
    void *PropValue);

/// Gives the size of a property of a platform.
///
/// @param Platform The platform. Only `UNAVAILABLE_REASON` starts it.
/// @param PropName Which property.
/// @param[out] PropSizeRet The size in bytes.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetPlatformInfoSize(
    ol_platform_handle_t Platform,
    ol_platform_info_t PropName,
    size_t *PropSizeRet);

// == Devices ======================================================================================
//
// Devices belong to their platform, and their handles last until the library stops.

/// The class of a device. Devices report only `GPU`, `HOST`, or `CPU` for a peer's processors.
typedef enum ol_device_type_t {
  /// Whichever class the platform prefers.
  OL_DEVICE_TYPE_DEFAULT = 0,
  /// Any class.
  OL_DEVICE_TYPE_ALL = 1,
  /// A GPU.
  OL_DEVICE_TYPE_GPU = 2,
  /// A CPU other than the host.
  OL_DEVICE_TYPE_CPU = 3,
  /// The CPU that runs the program.
  OL_DEVICE_TYPE_HOST = 4,
  OL_DEVICE_TYPE_LAST = 5,
  OL_DEVICE_TYPE_FORCE_UINT32 = 0x7fffffff
} ol_device_type_t;

/// (Extension) Memory that a device sets aside for its kernels.
typedef enum ol_device_limit_t {
  /// The stack of each thread. On an AMD GPU, only of kernels whose need the compiler cannot tell.
  /// On a CPU device, only of kernels written with `<offload/device.h>`.
  OL_DEVICE_LIMIT_STACK_SIZE = 0,
  /// The heap behind `malloc` in kernels. Set it before the first kernel that calls `malloc`. Only
  /// an NVIDIA GPU has one.
  OL_DEVICE_LIMIT_HEAP_SIZE = 1,
  OL_DEVICE_LIMIT_LAST = 2,
  OL_DEVICE_LIMIT_FORCE_UINT32 = 0x7fffffff
} ol_device_limit_t;

/// What a device can do in one floating-point format.
typedef uint32_t ol_device_fp_capability_flags_t;

/// The bits of `ol_device_fp_capability_flags_t`.
typedef enum ol_device_fp_capability_flag_t {
  /// Division and square root round as IEEE 754 requires.
  OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT = 0x1,
  /// It can round to the nearest value.
  OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST = 0x2,
  /// It can round towards zero.
  OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO = 0x4,
  /// It can round towards either infinity.
  OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF = 0x8,
  /// It has infinities and NaNs.
  OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN = 0x10,
  /// It has subnormal numbers.
  OL_DEVICE_FP_CAPABILITY_FLAG_DENORM = 0x20,
  /// It has a fused multiply-add.
  OL_DEVICE_FP_CAPABILITY_FLAG_FMA = 0x40,
  /// The format is emulated in software.
  OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT = 0x80,
  OL_DEVICE_FP_CAPABILITY_FLAG_LAST = 256,
  OL_DEVICE_FP_CAPABILITY_FLAG_FORCE_UINT32 = 0x7fffffff
} ol_device_fp_capability_flag_t;

/// Visits a device, and returns whether to go on.
typedef bool (*ol_device_iterate_cb_t)(ol_device_handle_t Device, void *UserData);

/// The properties of a device.
typedef enum ol_device_info_t {
  /// `ol_device_type_t`: The device's class.
  OL_DEVICE_INFO_TYPE = 0,
  /// `ol_platform_handle_t`: The platform it belongs to.
  OL_DEVICE_INFO_PLATFORM = 1,
  /// `char[]`: Its name.
  OL_DEVICE_INFO_NAME = 2,
  /// `char[]`: The name it is sold under.
  OL_DEVICE_INFO_PRODUCT_NAME = 3,
  /// `char[]`: A text that tells it from every other device.
  OL_DEVICE_INFO_UID = 4,
  /// `char[]`: Who makes it.
  OL_DEVICE_INFO_VENDOR = 5,
  /// `char[]`: The version of its driver.
  OL_DEVICE_INFO_DRIVER_VERSION = 6,
  /// `uint32_t`: The most threads in a group.
  OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE = 7,
  /// `ol_dimensions_t`: The most threads along each axis of a group.
  OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION = 8,
  /// `uint32_t`: The most threads in a launch.
  OL_DEVICE_INFO_MAX_WORK_SIZE = 9,
  /// `ol_dimensions_t`: The most threads along each axis of a launch.
  OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION = 10,
  /// `uint32_t`: The maker's number, such as its PCI vendor ID.
  OL_DEVICE_INFO_VENDOR_ID = 11,
  /// `uint32_t`: How many cores, multiprocessors or compute units it has.
  OL_DEVICE_INFO_NUM_COMPUTE_UNITS = 12,
  /// `uint32_t`: Their highest clock rate, in MHz.
  OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY = 13,
  /// `uint32_t`: The memory's clock rate, in MHz.
  OL_DEVICE_INFO_MEMORY_CLOCK_RATE = 14,
  /// `uint32_t`: The width of a device address.
  OL_DEVICE_INFO_ADDRESS_BITS = 15,
  /// `uint64_t`: The largest allocation, in bytes.
  OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE = 16,
  /// `uint64_t`: The bytes of device memory.
  OL_DEVICE_INFO_GLOBAL_MEM_SIZE = 17,
  /// `uint64_t`: The bytes of shared memory that a group may use.
  OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE = 18,
  /// `uint32_t`: The threads in a warp.
  OL_DEVICE_INFO_NUM_LANES = 19,
  /// `ol_device_fp_capability_flags_t`: What it can do in single precision.
  OL_DEVICE_INFO_SINGLE_FP_CONFIG = 20,
  /// `ol_device_fp_capability_flags_t`: What it can do in double precision.
  OL_DEVICE_INFO_DOUBLE_FP_CONFIG = 21,
  /// `ol_device_fp_capability_flags_t`: What it can do in half precision.
  OL_DEVICE_INFO_HALF_FP_CONFIG = 22,
  /// `uint32_t`: The elements in a native vector of `char`.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR = 23,
  /// `uint32_t`: The elements in a native vector of `short`.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT = 24,
  /// `uint32_t`: The elements in a native vector of `int`.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT = 25,
  /// `uint32_t`: The elements in a native vector of `long`.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG = 26,
  /// `uint32_t`: The elements in a native vector of `float`.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT = 27,
  /// `uint32_t`: The elements in a native vector of `double`.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE = 28,
  /// `uint32_t`: The elements in a native vector of half-precision numbers.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF = 29,
  /// `bool`: Whether it has single precision.
  OL_DEVICE_INFO_SINGLE_FP_SUPPORT = 30,
  /// `bool`: Whether it has double precision.
  OL_DEVICE_INFO_DOUBLE_FP_SUPPORT = 31,
  /// `bool`: Whether it has half precision.
  OL_DEVICE_INFO_HALF_FP_SUPPORT = 32,
  /// `bool`: Whether it takes cooperative launches.
  OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT = 33,
  /// `uint32_t`: Which of the platform's drivers serves it. The devices of a context share one.
  OL_DEVICE_INFO_DRIVER_ID = 34,
  /// `char[]`: Its architecture, such as `sm_80`.
  OL_DEVICE_INFO_COMPUTE_UNIT_KIND = 35,
  /// `uint64_t`: The rate of the clock that kernels read, in Hz; 0 if the driver does not tell.
  OL_DEVICE_INFO_TIMESTAMP_FREQUENCY = 36,
  /// `uint64_t`: How many warps can be resident at once.
  OL_DEVICE_INFO_HARDWARE_PARALLELISM = 37,
  /// `uint32_t`: The group size to use when nothing suggests another.
  OL_DEVICE_INFO_LAUNCH_DEFAULT_WORK_GROUP_SIZE = 38,
  /// `uint32_t`: The group count to use when nothing suggests another.
  OL_DEVICE_INFO_LAUNCH_DEFAULT_NUM_WORK_GROUPS = 39,
  /// `uint32_t`: The most groups in a launch.
  OL_DEVICE_INFO_LAUNCH_MAX_NUM_WORK_GROUPS = 40,
  /// `uint64_t`: The most threads in a launch's grid; 0 for no limit.
  OL_DEVICE_INFO_LAUNCH_MAX_GRID_SIZE = 41,
  /// `void *`: The vendor runtime's handle for the device, such as a `CUdevice`.
  OL_DEVICE_INFO_NATIVE_HANDLE = 42,
  /// `void *`: The vendor runtime's handle for its platform.
  OL_DEVICE_INFO_NATIVE_PLATFORM_HANDLE = 43,
  /// `bool`: Whether using host memory in place beats copying it.
  OL_DEVICE_INFO_PREFERRED_LOCATION_HOST = 44,
  /// `uint64_t`: The most bytes that the host should store straight into device memory; 0 for none.
  OL_DEVICE_INFO_MAX_DIRECT_WRITE_SIZE = 45,
  /// `ol_platform_backend_t`: (Extension) The family that drives it where it is. Never `REMOTE`.
  OL_DEVICE_INFO_BACKEND = 0x1000,
  /// `char[]`: (Extension) The name of the peer that has it; empty for a device of this process.
  OL_DEVICE_INFO_PEER = 0x1001,
  OL_DEVICE_INFO_LAST = 46,
  OL_DEVICE_INFO_FORCE_UINT32 = 0x7fffffff
} ol_device_info_t;

/// Visits every device, the host's included. Stopping early is a success.
///
/// Each platform starts as the walk reaches it. One that fails to start ends the walk with its
/// error.
///
/// @param Callback Called for each device.
/// @param UserData Passed to `Callback`. Optional.
OL_APIEXPORT ol_result_t OL_APICALL olIterateDevices(
    ol_device_iterate_cb_t Callback,
    void *UserData);

/// (Extension) Sets a limit for every context of a device, and for the program's own use of it. It
/// may wait for the device's work.
///
/// @param Device The device.
/// @param Limit Which limit.
/// @param Value Its size in bytes, which the device may round.
/// @retval OL_ERRC_OUT_OF_RESOURCES The device lacks the memory.
/// @retval OL_ERRC_INVALID_ENUMERATION `Limit` is unknown.
/// @retval OL_ERRC_INVALID_VALUE The device does not take the value, or no longer takes any.
/// @retval OL_ERRC_UNSUPPORTED The device has no such limit.
OL_APIEXPORT ol_result_t OL_APICALL olSetDeviceLimit(
    ol_device_handle_t Device,
    ol_device_limit_t Limit,
    size_t Value);

/// (Extension) Reads a limit of a device.
///
/// @param Device The device.
/// @param Limit Which limit.
/// @param[out] Value Its size in bytes.
/// @retval OL_ERRC_INVALID_ENUMERATION `Limit` is unknown.
/// @retval OL_ERRC_UNSUPPORTED The device has no such limit.
OL_APIEXPORT ol_result_t OL_APICALL olGetDeviceLimit(
    ol_device_handle_t Device,
    ol_device_limit_t Limit,
    size_t *Value);

/// Reads a property of a device.
///
/// @param Device The device.
/// @param PropName Which property.
/// @param PropSize The bytes of room at `PropValue`.
/// @param[out] PropValue The value of the property.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`
/// @retval OL_ERRC_UNIMPLEMENTED The back end has no value for this property.
/// @retval OL_ERRC_UNSUPPORTED The back end has no such native handle.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
/// @retval OL_ERRC_INVALID_SIZE The value does not fit in `PropSize` bytes.
OL_APIEXPORT ol_result_t OL_APICALL olGetDeviceInfo(
    ol_device_handle_t Device,
    ol_device_info_t PropName,
    size_t PropSize,
    void *PropValue);

/// Gives the size of a property of a device.
///
/// @param Device The device.
/// @param PropName Which property.
/// @param[out] PropSizeRet The size in bytes.
/// @retval OL_ERRC_UNIMPLEMENTED The back end has no value for this property.
/// @retval OL_ERRC_UNSUPPORTED The back end has no such native handle.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetDeviceInfoSize(
    ol_device_handle_t Device,
    ol_device_info_t PropName,
    size_t *PropSizeRet);

// == Contexts =====================================================================================
//
// Two contexts over the same device are independent: neither sees the other's objects.

/// The properties of a context.
typedef enum ol_context_info_t {
  /// `size_t`: How many devices the context has.
  OL_CONTEXT_INFO_NUM_DEVICES = 0,
  /// `ol_device_handle_t[]`: Its devices.
  OL_CONTEXT_INFO_DEVICES = 1,
  /// `ol_platform_handle_t`: Their platform.
  OL_CONTEXT_INFO_PLATFORM = 2,
  /// `void *`: The vendor runtime's handle for the context, such as the primary `CUcontext` of its
  /// first device.
  OL_CONTEXT_INFO_NATIVE_HANDLE = 3,
  OL_CONTEXT_INFO_LAST = 4,
  OL_CONTEXT_INFO_FORCE_UINT32 = 0x7fffffff
} ol_context_info_t;

/// Creates a context over devices of one platform.
///
/// @param DevicesCount The length of `Devices`.
/// @param Devices The devices. The array is copied.
/// @param[out] Context The new context.
/// @retval OL_ERRC_INVALID_SIZE `DevicesCount == 0`
/// @retval OL_ERRC_INVALID_NULL_HANDLE An element of `Devices` is null.
/// @retval OL_ERRC_INVALID_DEVICE The devices differ in platform or in `DRIVER_ID`.
OL_APIEXPORT ol_result_t OL_APICALL olCreateContext(
    size_t DevicesCount,
    ol_device_handle_t *Devices,
    ol_context_handle_t *Context);

/// Waits for the work of all the context's queues, destroyed ones included, then releases it and
/// all it owns.
///
/// The handles of its queues, events, programs and symbols become invalid.
///
/// @param Context The context.
OL_APIEXPORT ol_result_t OL_APICALL olDestroyContext(ol_context_handle_t Context);

/// Reads a property of a context.
///
/// @param Context The context.
/// @param PropName Which property.
/// @param PropSize The bytes of room at `PropValue`.
/// @param[out] PropValue The value of the property.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`
/// @retval OL_ERRC_UNSUPPORTED The back end has no such native handle.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
/// @retval OL_ERRC_INVALID_SIZE The value does not fit in `PropSize` bytes.
OL_APIEXPORT ol_result_t OL_APICALL olGetContextInfo(
    ol_context_handle_t Context,
    ol_context_info_t PropName,
    size_t PropSize,
    void *PropValue);

/// Gives the size of a property of a context.
///
/// @param Context The context.
/// @param PropName Which property.
/// @param[out] PropSizeRet The size in bytes.
/// @retval OL_ERRC_UNSUPPORTED The back end has no such native handle.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetContextInfoSize(
    ol_context_handle_t Context,
    ol_context_info_t PropName,
    size_t *PropSizeRet);

// == Memory =======================================================================================
//
// Allocations belong to a context. The library knows their bounds, so a copy or fill that runs past
// one, or touches one that was freed, fails instead of corrupting memory. Once freed memory has
// gone back to the system, or a program is unloaded, its addresses count as the caller's own again
// and are not checked.

/// Where an allocation lives, and who can reach it.
typedef enum ol_alloc_type_t {
  /// In host memory that the context's devices can reach.
  OL_ALLOC_TYPE_HOST = 0,
  /// In the memory of one device.
  OL_ALLOC_TYPE_DEVICE = 1,
  /// At one address for host and device, moving to whichever uses it.
  OL_ALLOC_TYPE_MANAGED = 2,
  OL_ALLOC_TYPE_LAST = 3,
  OL_ALLOC_TYPE_FORCE_UINT32 = 0x7fffffff
} ol_alloc_type_t;

/// Options for registering and unregistering host memory.
typedef uint32_t ol_memory_register_flags_t;

/// The bits of `ol_memory_register_flags_t`.
typedef enum ol_memory_register_flag_t {
  /// Pin a range that is not yet pinned.
  OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY = 0x1,
  /// Treat a range that is not registered as an error.
  OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY = 0x2,
  OL_MEMORY_REGISTER_FLAG_LAST = 4,
  OL_MEMORY_REGISTER_FLAG_FORCE_UINT32 = 0x7fffffff
} ol_memory_register_flag_t;

/// The direction of a prefetch.
typedef uint32_t ol_mem_migration_flags_t;

/// The bits of `ol_mem_migration_flags_t`.
typedef enum ol_mem_migration_flag_t {
  /// Towards the queue's device. This is the default.
  OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE = 0x1,
  /// Towards the host. It wins if both are set.
  OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST = 0x2,
  OL_MEM_MIGRATION_FLAG_LAST = 4,
  OL_MEM_MIGRATION_FLAG_FORCE_UINT32 = 0x7fffffff
} ol_mem_migration_flag_t;

/// (Extension) One of the copies of a batch.
typedef struct ol_copy_t {
  /// Where to write.
  void *DstPtr;
  /// Where to read.
  const void *SrcPtr;
  /// The bytes to copy, which may be 0.
  size_t Size;
} ol_copy_t;

/// (Extension) The shape of a strided copy: planes of rows of contiguous bytes.
typedef struct ol_strided_copy_t {
  /// The size of this struct in bytes.
  size_t Size;
  /// The bytes in a row.
  size_t Width;
  /// The rows in a plane.
  size_t Rows;
  /// The number of planes.
  size_t Planes;
  /// The bytes from the start of one destination row to the next.
  size_t DstRowPitch;
  /// The bytes from the start of one destination plane to the next.
  size_t DstPlanePitch;
  /// The bytes from the start of one source row to the next.
  size_t SrcRowPitch;
  /// The bytes from the start of one source plane to the next.
  size_t SrcPlanePitch;
} ol_strided_copy_t;

/// The properties of an allocation.
typedef enum ol_mem_info_t {
  /// `ol_device_handle_t`: The device that owns the allocation. Reading it for a host allocation
  /// gives `INVALID_ARGUMENT`, though the size query succeeds.
  OL_MEM_INFO_DEVICE = 0,
  /// `void *`: Its first byte.
  OL_MEM_INFO_BASE = 1,
  /// `size_t`: Its size in bytes.
  OL_MEM_INFO_SIZE = 2,
  /// `ol_alloc_type_t`: Its type.
  OL_MEM_INFO_TYPE = 3,
  OL_MEM_INFO_LAST = 4,
  OL_MEM_INFO_FORCE_UINT32 = 0x7fffffff
} ol_mem_info_t;

/// Allocates device or managed memory.
///
/// @param Context The context that will own the allocation.
/// @param Device The device to allocate on.
/// @param Type `DEVICE` or `MANAGED`.
/// @param Size The bytes to allocate.
/// @param[out] AllocationOut The address of the allocation.
/// @retval OL_ERRC_INVALID_SIZE `Size == 0`
/// @retval OL_ERRC_INVALID_ENUMERATION `Type == OL_ALLOC_TYPE_HOST`
/// @retval OL_ERRC_OUT_OF_RESOURCES Memory ran out, or no allocation can be that large.
/// @retval OL_ERRC_INVALID_ENUMERATION `Type` is unknown.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not in `Context`.
OL_APIEXPORT ol_result_t OL_APICALL olMemAlloc(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    ol_alloc_type_t Type,
    size_t Size,
    void **AllocationOut);

/// Allocates host memory that the context's devices can reach. No device owns it.
///
/// @param Context The context that will own the allocation.
/// @param Device A device of the context, whose back end makes the allocation.
/// @param Size The bytes to allocate.
/// @param[out] AllocationOut The address of the allocation.
/// @retval OL_ERRC_INVALID_SIZE `Size == 0`
/// @retval OL_ERRC_OUT_OF_RESOURCES Memory ran out, or no allocation can be that large.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not in `Context`.
OL_APIEXPORT ol_result_t OL_APICALL olMemAllocHost(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    size_t Size,
    void **AllocationOut);

/// Allocates device or managed memory with a given alignment.
///
/// @param Context The context that will own the allocation.
/// @param Device The device to allocate on.
/// @param Type `DEVICE` or `MANAGED`.
/// @param Size The bytes to allocate.
/// @param Alignment What the address must be a multiple of.
/// @param[out] AllocationOut The address of the allocation.
/// @retval OL_ERRC_INVALID_SIZE `Size == 0`
/// @retval OL_ERRC_INVALID_ARGUMENT `Alignment == 0 || (Alignment & (Alignment - 1)) != 0`
/// @retval OL_ERRC_INVALID_ENUMERATION `Type == OL_ALLOC_TYPE_HOST`
/// @retval OL_ERRC_OUT_OF_RESOURCES Memory ran out, or no allocation can be that large.
/// @retval OL_ERRC_INVALID_ENUMERATION `Type` is unknown.
/// @retval OL_ERRC_UNSUPPORTED The back end cannot meet the alignment.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not in `Context`.
OL_APIEXPORT ol_result_t OL_APICALL olMemAllocAligned(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    ol_alloc_type_t Type,
    size_t Size,
    size_t Alignment,
    void **AllocationOut);

/// Allocates host memory that the context's devices can reach, with a given alignment.
///
/// @param Context The context that will own the allocation.
/// @param Device A device of the context, whose back end makes the allocation.
/// @param Size The bytes to allocate.
/// @param Alignment What the address must be a multiple of.
/// @param[out] AllocationOut The address of the allocation.
/// @retval OL_ERRC_INVALID_SIZE `Size == 0`
/// @retval OL_ERRC_INVALID_ARGUMENT `Alignment == 0 || (Alignment & (Alignment - 1)) != 0`
/// @retval OL_ERRC_OUT_OF_RESOURCES Memory ran out, or no allocation can be that large.
/// @retval OL_ERRC_UNSUPPORTED The back end cannot meet the alignment.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not in `Context`.
OL_APIEXPORT ol_result_t OL_APICALL olMemAllocAlignedHost(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    size_t Size,
    size_t Alignment,
    void **AllocationOut);

/// Frees an allocation of any type.
///
/// It does not wait for the queues that use the memory, whose work may then write to its next
/// owner.
///
/// The memory goes to the context's cache. When the cache gives some back, a GPU's driver waits for
/// all of the device's work.
///
/// @param Context The context that owns the allocation.
/// @param Address The start of the allocation.
/// @retval OL_ERRC_NOT_FOUND No allocation of `Context` starts at `Address`: it is unknown,
///     interior, already freed or another context's.
OL_APIEXPORT ol_result_t OL_APICALL olMemFree(ol_context_handle_t Context, void *Address);

/// (Extension) Gives the memory that a context has cached for later allocations back to its
/// devices. Live allocations stay.
///
/// @param Context The context.
OL_APIEXPORT ol_result_t OL_APICALL olMemTrim(ol_context_handle_t Context);

/// Copies bytes between any two of the host and the devices.
///
/// A copy from host to host keeps its place in the queue like any other. Between devices with no
/// direct path, the call may wait for the queue and copy through the host.
///
/// @param Queue The queue to copy on; null to copy before returning. Optional.
/// @param DstPtr Where to write.
/// @param DstDevice The device of `DstPtr`; null or a host device for host memory. Optional.
/// @param SrcPtr Where to read.
/// @param SrcDevice The device of `SrcPtr`; null or a host device for host memory. Optional.
/// @param Size The bytes to copy, which may be 0.
/// @retval OL_ERRC_INVALID_ARGUMENT A range touches freed memory, or the destination is a constant
///     of a program.
/// @retval OL_ERRC_INVALID_SIZE A range runs past its allocation.
OL_APIEXPORT ol_result_t OL_APICALL olMemcpy(
    ol_queue_handle_t Queue,
    void *DstPtr,
    ol_device_handle_t DstDevice,
    const void *SrcPtr,
    ol_device_handle_t SrcDevice,
    size_t Size);

/// (Extension) Does what a call of `olMemcpy` for each copy does, in order, at less cost for each.
///
/// It stops at the first copy that fails, and the error says which that was. Those before it have
/// been made or queued.
///
/// @param Queue The queue to copy on; null to copy before returning. Optional.
/// @param DstDevice The device of every `DstPtr`; null or a host device for host memory. Optional.
/// @param SrcDevice The device of every `SrcPtr`; null or a host device for host memory. Optional.
/// @param NumCopies The number of copies.
/// @param Copies The copies. May be null if `NumCopies` is 0.
/// @retval OL_ERRC_INVALID_NULL_POINTER A copy has a null pointer.
/// @retval OL_ERRC_INVALID_ARGUMENT A range touches freed memory, or a destination is a constant of
///     a program.
/// @retval OL_ERRC_INVALID_SIZE A range runs past its allocation.
OL_APIEXPORT ol_result_t OL_APICALL olMemcpyBatch(
    ol_queue_handle_t Queue,
    ol_device_handle_t DstDevice,
    ol_device_handle_t SrcDevice,
    size_t NumCopies,
    const ol_copy_t *Copies);

/// (Extension) Copies a box of up to three dimensions, as `olMemcpy` copies a range. A box with a
/// zero extent copies nothing.
///
/// @param Queue The queue to copy on; null to copy before returning. Optional.
/// @param DstPtr The first byte to write.
/// @param DstDevice The device of `DstPtr`; null or a host device for host memory. Optional.
/// @param SrcPtr The first byte to read.
/// @param SrcDevice The device of `SrcPtr`; null or a host device for host memory. Optional.
/// @param Shape The extents of the box, and its pitches on each side.
/// @retval OL_ERRC_INVALID_ARGUMENT The box touches freed memory, or the destination is a constant
///     of a program.
/// @retval OL_ERRC_INVALID_SIZE `Shape->Size` is less than the size of the struct, or the box
///     overflows an address or runs past its allocation.
OL_APIEXPORT ol_result_t OL_APICALL olMemcpyStrided(
    ol_queue_handle_t Queue,
    void *DstPtr,
    ol_device_handle_t DstDevice,
    const void *SrcPtr,
    ol_device_handle_t SrcDevice,
    const ol_strided_copy_t *Shape);

/// Repeats a pattern over memory of the queue's device.
///
/// With a pattern that is not 1, 2 or 4 bytes long, the call may wait for the queue.
///
/// @param Queue The queue to fill on.
/// @param Ptr The first byte to write.
/// @param PatternSize The bytes in the pattern.
/// @param PatternPtr The pattern, in host memory.
/// @param FillSize The bytes to write.
/// @retval OL_ERRC_INVALID_SIZE `PatternSize == 0`
/// @retval OL_ERRC_INVALID_SIZE `FillSize % PatternSize != 0`
/// @retval OL_ERRC_INVALID_ARGUMENT The range touches freed memory, or is a constant of a program.
/// @retval OL_ERRC_INVALID_SIZE The range runs past its allocation.
OL_APIEXPORT ol_result_t OL_APICALL olMemFill(
    ol_queue_handle_t Queue,
    void *Ptr,
    size_t PatternSize,
    const void *PatternPtr,
    size_t FillSize);

/// Hints that ranges of managed memory should move. A range that is empty or cannot move is
/// ignored.
///
/// @param Queue The queue to move them on.
/// @param Count The number of ranges.
/// @param Mems The start of each range. May be null if `Count` is 0.
/// @param Sizes The bytes in each range. May be null if `Count` is 0.
/// @param Flags The direction.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Count > 0 && Mems == NULL`
/// @retval OL_ERRC_INVALID_NULL_POINTER `Count > 0 && Sizes == NULL`
/// @retval OL_ERRC_INVALID_ENUMERATION `(Flags & ~0x3) != 0`
OL_APIEXPORT ol_result_t OL_APICALL olMemPrefetch(
    ol_queue_handle_t Queue,
    size_t Count,
    const void **Mems,
    const size_t *Sizes,
    ol_mem_migration_flags_t Flags);

/// Registers a range of host memory with a device, for faster copies.
///
/// Each device counts uses: a range inside a registered one adds a use to it. Memory that the
/// vendor's runtime has already pinned is adopted. Any other range is pinned if `Flags` has
/// `LOCK_MEMORY`; without it the call succeeds, records nothing and gives a null `PinnedPtr`.
///
/// @param Device The device that will reach the range.
/// @param Ptr The start of the range.
/// @param Size The bytes in the range.
/// @param Flags Whether to pin it.
/// @param[out] PinnedPtr The address of `Ptr` on the device.
/// @retval OL_ERRC_INVALID_SIZE `Size == 0`
/// @retval OL_ERRC_INVALID_ARGUMENT The range lies partly inside a registered one.
OL_APIEXPORT ol_result_t OL_APICALL olMemRegister(
    ol_device_handle_t Device,
    void *Ptr,
    size_t Size,
    ol_memory_register_flags_t Flags,
    void **PinnedPtr);

/// Drops a use of a registered range. The last one unpins the range, whatever the flags, unless it
/// was adopted.
///
/// @param Device The device it is registered with.
/// @param Ptr Any address in the range.
/// @param Flags Whether an unknown address is an error.
/// @retval OL_ERRC_INVALID_ARGUMENT No registered range holds `Ptr`, and `Flags` has
///     `UNLOCK_MEMORY`.
OL_APIEXPORT ol_result_t OL_APICALL olMemUnregister(
    ol_device_handle_t Device,
    void *Ptr,
    ol_memory_register_flags_t Flags);

/// Tells whether a device can reach a whole range, without reading it.
///
/// It can if the range lies in a host or managed allocation of the context, or in a device
/// allocation made on `Device`. For any other range the back end decides, and one that cannot tell
/// says no.
///
/// @param Context The context whose allocations count. Optional.
/// @param Device The device.
/// @param Ptr The start of the range.
/// @param Size The bytes in the range.
/// @param[out] IsAccessible The answer.
/// @retval OL_ERRC_INVALID_DEVICE `Context` is given and `Device` is not in it.
OL_APIEXPORT ol_result_t OL_APICALL olMemIsAccessible(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    const void *Ptr,
    size_t Size,
    bool *IsAccessible);

/// Reads a property of an allocation.
///
/// @param Context The context that owns the allocation.
/// @param Ptr Any address in the allocation.
/// @param PropName Which property.
/// @param PropSize The bytes of room at `PropValue`.
/// @param[out] PropValue The value of the property.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`
/// @retval OL_ERRC_NOT_FOUND No allocation of `Context` holds `Ptr`. This is checked before
///     `PropName`.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
/// @retval OL_ERRC_INVALID_SIZE The value does not fit in `PropSize` bytes.
OL_APIEXPORT ol_result_t OL_APICALL olGetMemInfo(
    ol_context_handle_t Context,
    const void *Ptr,
    ol_mem_info_t PropName,
    size_t PropSize,
    void *PropValue);

/// Gives the size of a property of an allocation.
///
/// @param Context The context that owns the allocation.
/// @param Ptr Any address in the allocation.
/// @param PropName Which property.
/// @param[out] PropSizeRet The size in bytes.
/// @retval OL_ERRC_NOT_FOUND No allocation of `Context` holds `Ptr`. This is checked before
///     `PropName`.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetMemInfoSize(
    ol_context_handle_t Context,
    const void *Ptr,
    ol_mem_info_t PropName,
    size_t *PropSizeRet);

// == Reserved addresses ===========================================================================
//
// A context can confine its allocations to a range of addresses, and make one at a chosen place in
// it. So data that holds pointers can be saved, and put back by another process. Local CPU devices
// and CUDA can do this.

/// (Extension) Sets a range of addresses aside until the context is destroyed. It takes no memory
/// until something is allocated in it.
///
/// The context's `DEVICE` allocations on the device then lie in the range, and fail when it is
/// full. On a CPU device, so do the other types. Call it before the first allocation: memory that
/// the context already draws on stays in use.
///
/// On CUDA, the kernels of other devices cannot reach the range.
///
/// @param Context The context.
/// @param Device The device whose addresses they are.
/// @param Address Where the range must start, a multiple of 2 MiB; null for anywhere. Optional.
/// @param Size The bytes in the range. It is rounded up to a multiple of 2 MiB.
/// @param[out] Start Where the range starts.
/// @retval OL_ERRC_INVALID_SIZE `Size == 0`
/// @retval OL_ERRC_INVALID_ARGUMENT `Address` is not aligned, or `Context` already has a range on
///     `Device`.
/// @retval OL_ERRC_OUT_OF_RESOURCES Some of the addresses are taken, or there are not that many.
/// @retval OL_ERRC_UNSUPPORTED The back end cannot reserve addresses.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not in `Context`.
OL_APIEXPORT ol_result_t OL_APICALL olMemReserve(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    void *Address,
    size_t Size,
    void **Start);

/// (Extension) Allocates device memory at a given address in the context's reserved range.
/// `olMemFree` frees it.
///
/// It takes whole pages, which have up to 2 MiB, and shares them with no other allocation.
///
/// @param Context The context that will own the allocation.
/// @param Device The device to allocate on.
/// @param Address The address of the allocation.
/// @param Size The bytes to allocate.
/// @retval OL_ERRC_INVALID_SIZE `Size == 0`
/// @retval OL_ERRC_INVALID_ARGUMENT The allocation would not lie in the range.
/// @retval OL_ERRC_OUT_OF_RESOURCES Memory ran out, or another allocation has one of the pages.
/// @retval OL_ERRC_UNSUPPORTED `Context` has no reserved range on `Device`.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not in `Context`.
OL_APIEXPORT ol_result_t OL_APICALL olMemAllocAt(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    void *Address,
    size_t Size);

// == Queues =======================================================================================
//
// A queue runs its work in order, alongside the caller and other queues. That holds on the CPU
// device too, so memory that queued work uses must stay valid until the work is done.

/// Work that a queue runs on the host.
typedef void (*ol_host_function_cb_t)(void *UserData);

/// The properties of a queue.
typedef enum ol_queue_info_t {
  /// `ol_device_handle_t`: The device that runs the queue's work.
  OL_QUEUE_INFO_DEVICE = 0,
  /// `ol_context_handle_t`: The context that owns it.
  OL_QUEUE_INFO_CONTEXT = 1,
  /// `bool`: Whether all its work is done.
  OL_QUEUE_INFO_EMPTY = 2,
  /// `void *`: The vendor runtime's handle for the queue, such as a `CUstream`.
  OL_QUEUE_INFO_NATIVE_HANDLE = 3,
  OL_QUEUE_INFO_LAST = 4,
  OL_QUEUE_INFO_FORCE_UINT32 = 0x7fffffff
} ol_queue_info_t;

/// Creates a queue.
///
/// @param Context The context that will own the queue.
/// @param Device The device that will run its work.
/// @param[out] Queue The new queue.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not in `Context`.
OL_APIEXPORT ol_result_t OL_APICALL olCreateQueue(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    ol_queue_handle_t *Queue);

/// Destroys a queue without waiting. Its work still runs, and its events stay usable.
///
/// @param Queue The queue.
OL_APIEXPORT ol_result_t OL_APICALL olDestroyQueue(ol_queue_handle_t Queue);

/// Waits for the work submitted to a queue so far. Other threads may submit more meanwhile.
///
/// @param Queue The queue.
OL_APIEXPORT ol_result_t OL_APICALL olSyncQueue(ol_queue_handle_t Queue);

/// Tells whether a queue has finished its work, without waiting. Unfinished work is not an error.
///
/// @param Queue The queue.
/// @param[out] IsQueueWorkCompleted The answer. Optional.
OL_APIEXPORT ol_result_t OL_APICALL olQueryQueue(
    ol_queue_handle_t Queue,
    bool *IsQueueWorkCompleted);

/// Holds back a queue's later work until some events are complete. The caller does not wait.
///
/// @param Queue The queue to hold back.
/// @param Events The events, from any devices of the queue's platform. May be null if `NumEvents`
///     is 0.
/// @param NumEvents The length of `Events`.
/// @retval OL_ERRC_INVALID_NULL_HANDLE An element of `Events` is null.
/// @retval OL_ERRC_INVALID_EVENT An event is another platform's.
OL_APIEXPORT ol_result_t OL_APICALL olWaitEvents(
    ol_queue_handle_t Queue,
    ol_event_handle_t *Events,
    size_t NumEvents);

/// Queues a call on the host. Later work on the queue waits until it returns.
///
/// @param Queue The queue.
/// @param Callback The function, which must call neither this library nor the vendor's runtime.
/// @param UserData Passed to `Callback`. Optional.
OL_APIEXPORT ol_result_t OL_APICALL olLaunchHostFunction(
    ol_queue_handle_t Queue,
    ol_host_function_cb_t Callback,
    void *UserData);

/// Reads a property of a queue.
///
/// @param Queue The queue.
/// @param PropName Which property.
/// @param PropSize The bytes of room at `PropValue`.
/// @param[out] PropValue The value of the property.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`
/// @retval OL_ERRC_UNSUPPORTED The back end has no such native handle.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
/// @retval OL_ERRC_INVALID_SIZE The value does not fit in `PropSize` bytes.
OL_APIEXPORT ol_result_t OL_APICALL olGetQueueInfo(
    ol_queue_handle_t Queue,
    ol_queue_info_t PropName,
    size_t PropSize,
    void *PropValue);

/// Gives the size of a property of a queue.
///
/// @param Queue The queue.
/// @param PropName Which property.
/// @param[out] PropSizeRet The size in bytes.
/// @retval OL_ERRC_UNSUPPORTED The back end has no such native handle.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetQueueInfoSize(
    ol_queue_handle_t Queue,
    ol_queue_info_t PropName,
    size_t *PropSizeRet);

// == Events =======================================================================================
//
// Events order work between queues and time it. They outlive their queue.

/// Options for an event. Despite the name, these are not bits.
typedef enum ol_event_flags_t {
  /// An event that only orders work.
  OL_EVENT_FLAGS_NONE = 0,
  /// An event that also records when it completes.
  OL_EVENT_FLAGS_ENABLE_PROFILING = 1,
  OL_EVENT_FLAGS_LAST = 2,
  OL_EVENT_FLAGS_FORCE_UINT32 = 0x7fffffff
} ol_event_flags_t;

/// The properties of an event.
typedef enum ol_event_info_t {
  /// `ol_queue_handle_t`: The queue the event was created on.
  OL_EVENT_INFO_QUEUE = 0,
  /// `bool`: Whether the work before it is done.
  OL_EVENT_INFO_IS_COMPLETE = 1,
  OL_EVENT_INFO_LAST = 2,
  OL_EVENT_INFO_FORCE_UINT32 = 0x7fffffff
} ol_event_info_t;

/// Creates an event that completes with the work submitted to a queue so far.
///
/// @param Queue The queue.
/// @param Flags Whether to record the time. An unknown value is not an error.
/// @param[out] Event The new event.
OL_APIEXPORT ol_result_t OL_APICALL olCreateEvent(
    ol_queue_handle_t Queue,
    ol_event_flags_t Flags,
    ol_event_handle_t *Event);

/// (Extension) Moves an event to the end of the work that its queue has now, which costs less than
/// making a new one.
///
/// Queues that were told to wait for it keep to its earlier place.
///
/// @param Event The event.
/// @retval OL_ERRC_INVALID_ARGUMENT The event was created with `ENABLE_PROFILING`.
OL_APIEXPORT ol_result_t OL_APICALL olRecordEvent(ol_event_handle_t Event);

/// Destroys an event, complete or not, without waiting.
///
/// @param Event The event.
OL_APIEXPORT ol_result_t OL_APICALL olDestroyEvent(ol_event_handle_t Event);

/// Waits until an event is complete. Any number of threads may wait, any number of times.
///
/// @param Event The event.
OL_APIEXPORT ol_result_t OL_APICALL olSyncEvent(ol_event_handle_t Event);

/// Measures the time between the completion of two events.
///
/// @param StartEvent The earlier event.
/// @param EndEvent The later event.
/// @param[out] ElapsedTime The time in milliseconds.
/// @retval OL_ERRC_INVALID_ARGUMENT An event was created without `ENABLE_PROFILING`.
/// @retval OL_ERRC_INVALID_DEVICE The events are of different devices.
OL_APIEXPORT ol_result_t OL_APICALL olGetEventElapsedTime(
    ol_event_handle_t StartEvent,
    ol_event_handle_t EndEvent,
    float *ElapsedTime);

/// Reads a property of an event.
///
/// @param Event The event.
/// @param PropName Which property.
/// @param PropSize The bytes of room at `PropValue`.
/// @param[out] PropValue The value of the property.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
/// @retval OL_ERRC_INVALID_SIZE The value does not fit in `PropSize` bytes.
OL_APIEXPORT ol_result_t OL_APICALL olGetEventInfo(
    ol_event_handle_t Event,
    ol_event_info_t PropName,
    size_t PropSize,
    void *PropValue);

/// Gives the size of a property of an event.
///
/// @param Event The event.
/// @param PropName Which property.
/// @param[out] PropSizeRet The size in bytes.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetEventInfoSize(
    ol_event_handle_t Event,
    ol_event_info_t PropName,
    size_t *PropSizeRet);

// == Programs =====================================================================================
//
// An image is compiled device code in host memory, such as an ELF file, or for CUDA a cubin, a fat
// binary or PTX text. Each load of one has its own global variables. A GPU's driver may wait for
// all of the device's work to load or unload one.

/// (Extension) Something of the caller's that stands in for a symbol which an image uses but does
/// not define.
typedef struct ol_import_t {
  /// The symbol's name.
  const char *Name;
  /// The host function or variable that it is to mean.
  void *Address;
} ol_import_t;

/// (Extension) One of the images of a program.
typedef struct ol_module_t {
  /// The image.
  const void *Data;
  /// The bytes in it.
  size_t Size;
} ol_module_t;

/// (Extension) The value with which a variable starts, in place of the image's.
typedef struct ol_initial_value_t {
  /// The variable's name.
  const char *Name;
  /// Its value.
  const void *Value;
  /// The bytes in the value, which must be those of the variable.
  size_t Size;
  /// Whether a program that has no such variable is fine.
  bool Optional;
} ol_initial_value_t;

/// The properties of a program.
typedef enum ol_program_info_t {
  /// `void *`: The library's copy of the image, which the host may read while the program lives.
  OL_PROGRAM_INFO_IMAGE_BASE = 0,
  /// `size_t`: The bytes in the image.
  OL_PROGRAM_INFO_IMAGE_SIZE = 1,
  OL_PROGRAM_INFO_LAST = 2,
  OL_PROGRAM_INFO_FORCE_UINT32 = 0x7fffffff
} ol_program_info_t;

/// Loads an image on a device and runs its global constructors.
///
/// @param Context The context that will own the program.
/// @param Device The device to load it on.
/// @param ProgData The image. It is copied.
/// @param ProgDataSize The bytes in the image.
/// @param[out] Program The new program.
/// @retval OL_ERRC_INVALID_BINARY The image is empty, truncated, built for another architecture, or
///     does not load.
/// @retval OL_ERRC_COMPILE_FAILURE The image needs compiling for the device, and that failed.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not in `Context`.
OL_APIEXPORT ol_result_t OL_APICALL olCreateProgram(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    const void *ProgData,
    size_t ProgDataSize,
    ol_program_handle_t *Program);

/// (Extension) Like `olCreateProgram`, but binds some of the image's imports as the caller says,
/// before its constructors run.
///
/// Names that the image does not import are ignored. Only a CPU device takes imports. A remote one
/// cannot call into this process, so give it the addresses of other programs' symbols on that
/// device.
///
/// @param Context The context that will own the program.
/// @param Device The device to load it on.
/// @param ProgData The image. It is copied.
/// @param ProgDataSize The bytes in the image.
/// @param NumImports The number of imports.
/// @param Imports The imports. May be null if `NumImports` is 0.
/// @param[out] Program The new program.
/// @retval OL_ERRC_INVALID_BINARY The image is empty, truncated, built for another architecture, or
///     does not load.
/// @retval OL_ERRC_INVALID_NULL_POINTER An import has no name.
/// @retval OL_ERRC_UNSUPPORTED There are imports, and the device cannot reach them.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not in `Context`.
OL_APIEXPORT ol_result_t OL_APICALL olCreateProgramWithImports(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    const void *ProgData,
    size_t ProgDataSize,
    size_t NumImports,
    const ol_import_t *Imports,
    ol_program_handle_t *Program);

/// (Extension) Like `olCreateProgram`, but links several PTX modules into one program, and gives
/// variables their first values.
///
/// A value is written into the library's copy of an ELF image, so it costs no transfer. If the
/// image holds no bytes for the variable, it is copied after loading: before the constructors run
/// on a GPU, but after them on a CPU device.
///
/// @param Context The context that will own the program.
/// @param Device The device to load it on.
/// @param NumModules The number of images.
/// @param Modules The images. A single one may have any format that the device takes.
/// @param NumValues The number of values.
/// @param Values The values. May be null if `NumValues` is 0.
/// @param[out] Program The new program.
/// @retval OL_ERRC_INVALID_SIZE `NumModules == 0`
/// @retval OL_ERRC_INVALID_BINARY An image is empty, truncated, built for another architecture, or
///     does not load.
/// @retval OL_ERRC_INVALID_NULL_POINTER A module or value has a null pointer.
/// @retval OL_ERRC_NOT_FOUND The program lacks a variable whose value is not optional.
/// @retval OL_ERRC_INVALID_SIZE A value's size is not its variable's.
/// @retval OL_ERRC_UNSUPPORTED There are several images, and the device cannot link.
/// @retval OL_ERRC_COMPILE_FAILURE An image needs compiling for the device, and that failed.
/// @retval OL_ERRC_LINK_FAILURE The images do not link.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not in `Context`.
OL_APIEXPORT ol_result_t OL_APICALL olBuildProgram(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    size_t NumModules,
    const ol_module_t *Modules,
    size_t NumValues,
    const ol_initial_value_t *Values,
    ol_program_handle_t *Program);

/// (Extension) Runs a GPU program's global destructors now, rather than when it is destroyed. They
/// run once, and the program stays loaded.
///
/// It is for a program that is still needed while the process exits. A CPU device runs them at exit
/// by itself, so there this does nothing.
///
/// @param Program The program.
OL_APIEXPORT ol_result_t OL_APICALL olRunDestructors(ol_program_handle_t Program);

/// Runs a program's global destructors and unloads it. The handles of its symbols become invalid.
///
/// Queued work that uses the program still runs. It is then unloaded by the first wait or poll, on
/// that queue or one of its events, that finds the work done.
///
/// @param Program The program.
OL_APIEXPORT ol_result_t OL_APICALL olDestroyProgram(ol_program_handle_t Program);

/// Tells whether a device takes an image. An empty or damaged image is a no, not an error.
///
/// @param Device The device.
/// @param ProgData The image.
/// @param ProgDataSize The bytes in the image.
/// @param[out] Valid The answer.
OL_APIEXPORT ol_result_t OL_APICALL olIsValidBinary(
    ol_device_handle_t Device,
    const void *ProgData,
    size_t ProgDataSize,
    bool *Valid);

/// (Extension) Makes the test of `olIsValidBinary`, and turns a no into an error that says why.
///
/// @param Device The device.
/// @param ProgData The image.
/// @param ProgDataSize The bytes in the image.
/// @retval OL_ERRC_INVALID_BINARY The device does not take the image.
OL_APIEXPORT ol_result_t OL_APICALL olCheckBinary(
    ol_device_handle_t Device,
    const void *ProgData,
    size_t ProgDataSize);

/// Visits the devices that take an image. Stopping early is a success.
///
/// A platform that has no use for the image's format is not started.
///
/// @param ProgData The image.
/// @param ProgDataSize The bytes in the image.
/// @param Callback Called for each device.
/// @param UserData Passed to `Callback`. Optional.
OL_APIEXPORT ol_result_t OL_APICALL olIterateCompatibleDevices(
    const void *ProgData,
    size_t ProgDataSize,
    ol_device_iterate_cb_t Callback,
    void *UserData);

/// Reads a property of a program.
///
/// @param Program The program.
/// @param PropName Which property.
/// @param PropSize The bytes of room at `PropValue`.
/// @param[out] PropValue The value of the property.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
/// @retval OL_ERRC_INVALID_SIZE The value does not fit in `PropSize` bytes.
OL_APIEXPORT ol_result_t OL_APICALL olGetProgramInfo(
    ol_program_handle_t Program,
    ol_program_info_t PropName,
    size_t PropSize,
    void *PropValue);

/// Gives the size of a property of a program.
///
/// @param Program The program.
/// @param PropName Which property.
/// @param[out] PropSizeRet The size in bytes.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetProgramInfoSize(
    ol_program_handle_t Program,
    ol_program_info_t PropName,
    size_t *PropSizeRet);

// == Symbols ======================================================================================
//
// A program owns its symbols. Each has one handle, however often it is looked up, which lasts as
// long as the program.

/// What a symbol names.
typedef enum ol_symbol_kind_t {
  /// A function that the host can launch.
  OL_SYMBOL_KIND_KERNEL = 0,
  /// A variable in device memory.
  OL_SYMBOL_KIND_GLOBAL_VARIABLE = 1,
  OL_SYMBOL_KIND_LAST = 2,
  OL_SYMBOL_KIND_FORCE_UINT32 = 0x7fffffff
} ol_symbol_kind_t;

/// (Extension) The place of one parameter, when all of a kernel's are laid out as a struct.
typedef struct ol_kernel_parameter_t {
  /// The bytes before it.
  size_t Offset;
  /// The bytes in it.
  size_t Size;
} ol_kernel_parameter_t;

/// Visits a symbol, and returns whether to go on.
typedef bool (*ol_symbol_iterate_cb_t)(ol_symbol_handle_t Symbol, void *UserData);

/// The properties of a symbol.
typedef enum ol_symbol_info_t {
  /// `ol_symbol_kind_t`: What the symbol names.
  OL_SYMBOL_INFO_KIND = 0,
  /// `void *`: A variable's address on the device.
  OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS = 1,
  /// `size_t`: A variable's size in bytes.
  OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE = 2,
  /// `char[]`: The symbol's name.
  OL_SYMBOL_INFO_NAME = 3,
  /// `uint32_t`: The bytes of shared memory that a kernel declares.
  OL_SYMBOL_INFO_KERNEL_STATIC_BLOCK_MEM_SIZE = 4,
  /// `uint32_t`: The most threads in a group of a kernel.
  OL_SYMBOL_INFO_KERNEL_MAX_THREADS = 5,
  /// `void *`: A variable's initial value in the library's copy of the image; null if the image
  /// holds no bytes for it.
  OL_SYMBOL_INFO_GLOBAL_VARIABLE_HOST_ADDRESS = 6,
  /// `ol_kernel_parameter_t[]`: (Extension) A kernel's parameters, in order.
  OL_SYMBOL_INFO_KERNEL_PARAMETERS = 0x1000,
  /// `void *`: (Extension) The address by which other code on a CPU device can call a plain kernel.
  OL_SYMBOL_INFO_KERNEL_ADDRESS = 0x1001,
  OL_SYMBOL_INFO_LAST = 7,
  OL_SYMBOL_INFO_FORCE_UINT32 = 0x7fffffff
} ol_symbol_info_t;

/// Finds a symbol by name.
///
/// @param Program The program to search.
/// @param Name The name as the image spells it.
/// @param Kind The kind of symbol to find.
/// @param[out] Symbol The symbol.
/// @retval OL_ERRC_INVALID_BINARY A variable lies outside the image, or has another size on the
///     device than in the image.
/// @retval OL_ERRC_NOT_FOUND The program has no such symbol.
/// @retval OL_ERRC_INVALID_ENUMERATION `Kind` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbol(
    ol_program_handle_t Program,
    const char *Name,
    ol_symbol_kind_t Kind,
    ol_symbol_handle_t *Symbol);

/// Visits a program's symbols of one kind. Stopping early is a success.
///
/// @param Program The program.
/// @param Kind The kind of symbol to visit.
/// @param Callback Called for each symbol. It may call `olGetSymbol`.
/// @param UserData Passed to `Callback`. Optional.
/// @retval OL_ERRC_INVALID_BINARY The image does not parse.
/// @retval OL_ERRC_INVALID_ENUMERATION `Kind` is unknown.
/// @retval OL_ERRC_UNSUPPORTED The back end cannot list symbols of that kind.
OL_APIEXPORT ol_result_t OL_APICALL olIterateSymbols(
    ol_program_handle_t Program,
    ol_symbol_kind_t Kind,
    ol_symbol_iterate_cb_t Callback,
    void *UserData);

/// (Extension) Reads a whole variable from its device before returning. It waits for no queue.
///
/// @param Symbol The variable.
/// @param Size The bytes in `Value`.
/// @param Value Receives the value.
/// @retval OL_ERRC_INVALID_SIZE `Size` is not the variable's.
/// @retval OL_ERRC_SYMBOL_KIND `Symbol` is a kernel.
OL_APIEXPORT ol_result_t OL_APICALL olReadGlobal(
    ol_symbol_handle_t Symbol,
    size_t Size,
    void *Value);

/// (Extension) Writes a whole variable on its device before returning. It waits for no queue.
///
/// @param Symbol The variable.
/// @param Size The bytes in `Value`.
/// @param Value The value.
/// @retval OL_ERRC_INVALID_ARGUMENT The variable is read-only.
/// @retval OL_ERRC_INVALID_SIZE `Size` is not the variable's.
/// @retval OL_ERRC_SYMBOL_KIND `Symbol` is a kernel.
OL_APIEXPORT ol_result_t OL_APICALL olWriteGlobal(
    ol_symbol_handle_t Symbol,
    size_t Size,
    const void *Value);

/// Reads a property of a symbol.
///
/// @param Symbol The symbol.
/// @param PropName Which property.
/// @param PropSize The bytes of room at `PropValue`.
/// @param[out] PropValue The value of the property.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`
/// @retval OL_ERRC_UNSUPPORTED The image does not describe the kernel's parameters, as for a plain
///     CPU kernel; or the kernel is any other, and has no address.
/// @retval OL_ERRC_SYMBOL_KIND The property is a variable's and the symbol is a kernel, or the
///     reverse.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
/// @retval OL_ERRC_INVALID_SIZE The value does not fit in `PropSize` bytes.
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolInfo(
    ol_symbol_handle_t Symbol,
    ol_symbol_info_t PropName,
    size_t PropSize,
    void *PropValue);

/// Gives the size of a property of a symbol.
///
/// @param Symbol The symbol.
/// @param PropName Which property.
/// @param[out] PropSizeRet The size in bytes.
/// @retval OL_ERRC_UNSUPPORTED The image does not describe the kernel's parameters, as for a plain
///     CPU kernel; or the kernel is any other, and has no address.
/// @retval OL_ERRC_SYMBOL_KIND The property is a variable's and the symbol is a kernel, or the
///     reverse.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolInfoSize(
    ol_symbol_handle_t Symbol,
    ol_symbol_info_t PropName,
    size_t *PropSizeRet);

// == Kernels ======================================================================================
//
// A launch runs a kernel over a grid of groups of threads. One that is written with
// `<offload/device.h>` does so on every device. Any other function of a CPU image is `void f(void
// **ArgPtrs)`, a plain kernel, called once whatever the grid.
// On a CPU device, a barrier that not all threads of a group reach ends the launch with
// `BACKEND_FAILURE`, which names the kernel. If the launch was queued, every later wait for that
// queue reports it.
// A GPU kernel that faults stops its device for the rest of the process. Whichever call learns of
// it, and every later one, fails with `BACKEND_FAILURE` and names the kernels that were running.

/// Which option a launch property sets.
typedef enum ol_kernel_launch_prop_type_t {
  /// The end of the list.
  OL_KERNEL_LAUNCH_PROP_TYPE_NONE = 0,
  /// `data` is a `bool *`: whether all groups run at once, so that they can wait for each other.
  OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE = 1,
  /// (Extension) `data` is a `bool *`: whether a CPU device calls a plain kernel as a C function
  /// with one integer or pointer parameter, of at most 8 bytes, for each argument. For other
  /// kernels it lets an argument be wider than its parameter.
  OL_KERNEL_LAUNCH_PROP_TYPE_WORD_ARGUMENTS = 0x1000,
  /// (Extension) `data` is a `uint64_t *`: with `WORD_ARGUMENTS`, bit `i` says that a plain
  /// kernel's parameter `i` is a `float` or a `double`. Other kernels ignore it.
  OL_KERNEL_LAUNCH_PROP_TYPE_FLOAT_ARGUMENTS = 0x1001,
  OL_KERNEL_LAUNCH_PROP_TYPE_LAST = 2,
  OL_KERNEL_LAUNCH_PROP_TYPE_FORCE_UINT32 = 0x7fffffff
} ol_kernel_launch_prop_type_t;

/// The geometry of a launch.
typedef struct ol_kernel_launch_size_args_t {
  /// How many axes matter. A launch uses all three regardless, so set the rest to 1.
  size_t Dimensions;
  /// The groups along each axis of the grid.
  ol_dimensions_t NumGroups;
  /// The threads along each axis of a group.
  ol_dimensions_t GroupSize;
  /// The bytes of shared memory for each group, beyond what the kernel declares.
  size_t DynSharedMemory;
} ol_kernel_launch_size_args_t;

/// One option of a launch.
typedef struct ol_kernel_launch_prop_t {
  /// Which option.
  ol_kernel_launch_prop_type_t type;
  /// Its value.
  void *data;
} ol_kernel_launch_prop_t;

/// The last element of a list of launch properties.
#define OL_KERNEL_LAUNCH_PROP_END {OL_KERNEL_LAUNCH_PROP_TYPE_NONE, NULL}

/// Runs a kernel. The values of its arguments are read before the call returns.
///
/// @param Queue The queue to run it on; null to run it before returning. Optional.
/// @param Device The device to run it on.
/// @param Kernel The kernel.
/// @param LaunchSizeArgs The geometry.
/// @param Properties Further options. Ends with `OL_KERNEL_LAUNCH_PROP_END`. Optional.
/// @param NumArgs The number of arguments.
/// @param ArgPtrs The address of each argument's value. May be null if `NumArgs` is 0.
/// @param ArgSizes The bytes in each argument. May be null if `NumArgs` is 0.
/// @retval OL_ERRC_INVALID_ARGUMENT `ArgPtrs == NULL && ArgSizes != NULL`
/// @retval OL_ERRC_INVALID_ARGUMENT `ArgPtrs != NULL && ArgSizes == NULL`
/// @retval OL_ERRC_INVALID_ARGUMENT `NumArgs > 0 && ArgPtrs == NULL`
/// @retval OL_ERRC_INVALID_ARGUMENT The back end can tell that the arguments do not fit the kernel,
///     or the grid, a group or its shared memory is beyond the limits of the kernel or the device.
/// @retval OL_ERRC_INVALID_SIZE An argument has more than 1 MiB.
/// @retval OL_ERRC_INVALID_ENUMERATION A property is unknown.
/// @retval OL_ERRC_UNSUPPORTED The launch is cooperative and the device has no such launches, or
///     the kernel is a plain one.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not the device of `Queue`.
/// @retval OL_ERRC_INVALID_CONTEXT `Kernel` and `Queue` belong to different contexts.
/// @retval OL_ERRC_SYMBOL_KIND `Kernel` is a variable.
OL_APIEXPORT ol_result_t OL_APICALL olLaunchKernel(
    ol_queue_handle_t Queue,
    ol_device_handle_t Device,
    ol_symbol_handle_t Kernel,
    const ol_kernel_launch_size_args_t *LaunchSizeArgs,
    const ol_kernel_launch_prop_t *Properties,
    size_t NumArgs,
    void **ArgPtrs,
    const size_t *ArgSizes);

/// Finds the group size at which a kernel keeps a device busiest.
///
/// @param Device The device.
/// @param Kernel The kernel.
/// @param SharedMemory The bytes of dynamic shared memory that each group will use.
/// @param[out] GroupSize The threads to put in a group.
/// @retval OL_ERRC_UNSUPPORTED The back end cannot work it out, or the kernel is a plain one.
/// @retval OL_ERRC_SYMBOL_KIND `Kernel` is a variable.
OL_APIEXPORT ol_result_t OL_APICALL olCalculateOptimalOccupancy(
    ol_device_handle_t Device,
    ol_symbol_handle_t Kernel,
    size_t SharedMemory,
    size_t *GroupSize);

/// Finds how many groups a cooperative launch of a kernel may have.
///
/// @param Device The device.
/// @param Kernel The kernel.
/// @param LaunchSizeArgs The launch's `GroupSize` and `DynSharedMemory`. Axes past `Dimensions`
///     count as 1.
/// @param[out] MaxGroupCount The most groups.
/// @retval OL_ERRC_UNSUPPORTED The device has no cooperative launches, or the kernel is a plain
///     one.
/// @retval OL_ERRC_SYMBOL_KIND `Kernel` is a variable.
OL_APIEXPORT ol_result_t OL_APICALL olGetKernelMaxCooperativeGroupCount(
    ol_device_handle_t Device,
    ol_symbol_handle_t Kernel,
    const ol_kernel_launch_size_args_t *LaunchSizeArgs,
    uint32_t *MaxGroupCount);

// == Images =======================================================================================
//
// These functions read and change images in the caller's memory. They load nothing and start no
// platform. Of a fat binary, they describe the code for its newest architecture.

/// (Extension) How an image encodes its code.
typedef enum ol_image_format_t {
  /// Machine code: a CPU's shared object, a cubin, or an AMD code object.
  OL_IMAGE_FORMAT_ELF = 0,
  /// NVIDIA's assembly text, with or without a final NUL.
  OL_IMAGE_FORMAT_PTX = 1,
  /// Cubins and PTX for several of NVIDIA's architectures.
  OL_IMAGE_FORMAT_FAT_BINARY = 2,
  /// LLVM bitcode.
  OL_IMAGE_FORMAT_BITCODE = 3,
  /// SPIR-V.
  OL_IMAGE_FORMAT_SPIRV = 4,
  OL_IMAGE_FORMAT_LAST = 5,
  OL_IMAGE_FORMAT_FORCE_UINT32 = 0x7fffffff
} ol_image_format_t;

/// (Extension) How an image holds a variable's initial value.
typedef enum ol_image_storage_t {
  /// As it will be in memory. Only such a value can be written.
  OL_IMAGE_STORAGE_PLAIN = 0,
  /// With placeholders for addresses that the loader fills in.
  OL_IMAGE_STORAGE_RELOCATED = 1,
  /// Not at all: it is zeros.
  OL_IMAGE_STORAGE_ZERO = 2,
  /// As PTX text, or in compressed code.
  OL_IMAGE_STORAGE_ENCODED = 3,
  /// As a PTX expression that only the driver evaluates. It cannot be read.
  OL_IMAGE_STORAGE_UNKNOWN = 4,
  OL_IMAGE_STORAGE_LAST = 5,
  OL_IMAGE_STORAGE_FORCE_UINT32 = 0x7fffffff
} ol_image_storage_t;

/// (Extension) A kernel or global variable of an image. The fields of the other kind are zero.
typedef struct ol_image_symbol_t {
  /// The size of this struct in bytes.
  size_t Size;
  /// The name as the image spells it.
  const char *Name;
  /// What it names.
  ol_symbol_kind_t Kind;
  /// Whether the image tells a kernel's parameters. Only those of a plain CPU kernel are unknown.
  bool KnowsParameters;
  /// The length of `Parameters`.
  size_t NumParameters;
  /// A kernel's parameters; null if there are none.
  const ol_kernel_parameter_t *Parameters;
  /// A variable's size in bytes.
  size_t VariableSize;
  /// How the image holds a variable's initial value.
  ol_image_storage_t Storage;
  /// The bytes at `Value`; at most `VariableSize`.
  size_t ValueSize;
  /// The start of that value, whose other bytes are zeros; null if `ValueSize` is 0.
  const void *Value;
} ol_image_symbol_t;

/// (Extension) Visits an image, and returns whether to go on.
typedef bool (*ol_image_iterate_cb_t)(const void *Image, size_t ImageSize, void *UserData);

/// (Extension) Visits a symbol of an image, and returns whether to go on.
typedef bool (*ol_image_symbol_iterate_cb_t)(const ol_image_symbol_t *Symbol, void *UserData);

/// (Extension) The properties of an image.
typedef enum ol_image_info_t {
  /// `ol_image_format_t`: How it encodes its code.
  OL_IMAGE_INFO_FORMAT = 0,
  /// `char[]`: What it was built for, such as `x86_64`, `sm_90a` or `gfx90a:xnack+`. A fat binary
  /// lists all of its own: `sm_80, sm_90`.
  OL_IMAGE_INFO_ARCHITECTURE = 1,
  /// `ol_platform_backend_t`: The family of devices that it is for.
  OL_IMAGE_INFO_BACKEND = 2,
  OL_IMAGE_INFO_LAST = 3,
  OL_IMAGE_INFO_FORCE_UINT32 = 0x7fffffff
} ol_image_info_t;

/// (Extension) Visits the images in an executable, a shared library, an object file or an offload
/// container. Stopping early is a success.
///
/// A bare image is visited itself, and so is a shared library that holds none, since a CPU device
/// could load it.
///
/// @param File The file's contents. The callback must not change them.
/// @param FileSize The bytes in the file.
/// @param Callback Called for each image.
/// @param UserData Passed to `Callback`. Optional.
/// @retval OL_ERRC_INVALID_BINARY The file is empty, truncated, damaged, or none of those things.
OL_APIEXPORT ol_result_t OL_APICALL olIterateImages(
    const void *File,
    size_t FileSize,
    ol_image_iterate_cb_t Callback,
    void *UserData);

/// (Extension) Visits an image's kernels, and then its global variables. Stopping early is a
/// success.
///
/// Every function that a CPU image exports counts as a kernel.
///
/// @param Image The image. The callback must not change it.
/// @param ImageSize The bytes in the image.
/// @param Callback Called for each symbol.
/// @param UserData Passed to `Callback`. Optional.
/// @retval OL_ERRC_INVALID_BINARY The image does not parse.
/// @retval OL_ERRC_UNSUPPORTED The image is LLVM bitcode or SPIR-V.
OL_APIEXPORT ol_result_t OL_APICALL olIterateImageSymbols(
    const void *Image,
    size_t ImageSize,
    ol_image_symbol_iterate_cb_t Callback,
    void *UserData);

/// (Extension) Reads the initial value of a variable. Where the loader will put an address, it
/// gives the image's placeholder.
///
/// @param Image The image.
/// @param ImageSize The bytes in the image.
/// @param Name The variable's name.
/// @param Size The bytes in the variable.
/// @param Value Receives `Size` bytes. It must not lie in the image.
/// @retval OL_ERRC_INVALID_BINARY The image does not parse.
/// @retval OL_ERRC_NOT_FOUND The image has no such variable.
/// @retval OL_ERRC_INVALID_SIZE The variable has another size.
/// @retval OL_ERRC_UNSUPPORTED The image is LLVM bitcode or SPIR-V, or the value's storage is
///     `OL_IMAGE_STORAGE_UNKNOWN`.
OL_APIEXPORT ol_result_t OL_APICALL olReadImageGlobal(
    const void *Image,
    size_t ImageSize,
    const char *Name,
    size_t Size,
    void *Value);

/// (Extension) Changes the initial value of a variable, so that programs made from the image
/// afterwards start with it.
///
/// In a fat binary it changes the code for every architecture. A call that fails changes nothing.
///
/// @param Image The image, which is changed in place.
/// @param ImageSize The bytes in the image.
/// @param Name The variable's name.
/// @param Size The bytes in the variable.
/// @param Value The new value. Neither it nor `Name` may lie in the image.
/// @retval OL_ERRC_INVALID_BINARY The image does not parse.
/// @retval OL_ERRC_NOT_FOUND The image has no such variable.
/// @retval OL_ERRC_INVALID_SIZE The variable has another size.
/// @retval OL_ERRC_UNSUPPORTED The image is LLVM bitcode or SPIR-V, or the value's storage is not
///     `OL_IMAGE_STORAGE_PLAIN`.
OL_APIEXPORT ol_result_t OL_APICALL olWriteImageGlobal(
    void *Image,
    size_t ImageSize,
    const char *Name,
    size_t Size,
    const void *Value);

/// (Extension) Reads a property of an image.
///
/// @param Image The image.
/// @param ImageSize The bytes in the image.
/// @param PropName Which property.
/// @param PropSize The bytes of room at `PropValue`.
/// @param[out] PropValue The value of the property.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`
/// @retval OL_ERRC_INVALID_BINARY The image is empty, truncated or in an unknown format.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
/// @retval OL_ERRC_INVALID_SIZE The value does not fit in `PropSize` bytes.
OL_APIEXPORT ol_result_t OL_APICALL olGetImageInfo(
    const void *Image,
    size_t ImageSize,
    ol_image_info_t PropName,
    size_t PropSize,
    void *PropValue);

/// (Extension) Gives the size of a property of an image.
///
/// @param Image The image.
/// @param ImageSize The bytes in the image.
/// @param PropName Which property.
/// @param[out] PropSizeRet The size in bytes.
/// @retval OL_ERRC_INVALID_BINARY The image is empty, truncated or in an unknown format.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetImageInfoSize(
    const void *Image,
    size_t ImageSize,
    ol_image_info_t PropName,
    size_t *PropSizeRet);

// == Guarded memory and faults ====================================================================
//
// For tools that look for bugs in kernels. A CPU device of a remote peer has these, and no other
// device.

/// (Extension) What a kernel was doing with the address at which it faulted.
typedef enum ol_fault_access_t {
  /// The fault has no address, or the device cannot tell it.
  OL_FAULT_ACCESS_UNKNOWN = 0,
  /// Reading it.
  OL_FAULT_ACCESS_READ = 1,
  /// Writing it.
  OL_FAULT_ACCESS_WRITE = 2,
  /// Running code there.
  OL_FAULT_ACCESS_EXECUTE = 3,
  OL_FAULT_ACCESS_LAST = 4,
  OL_FAULT_ACCESS_FORCE_UINT32 = 0x7fffffff
} ol_fault_access_t;

/// (Extension) The properties of the fault that has stopped a device.
typedef enum ol_fault_info_t {
  /// `char[]`: A few words, such as a signal's name. Empty until a call has failed because of a
  /// fault, and on a device that keeps no record.
  OL_FAULT_INFO_CAUSE = 0,
  /// `ol_fault_access_t`: What the kernel was doing with `ADDRESS`.
  OL_FAULT_INFO_ACCESS = 1,
  /// `void *`: The address, unless `ACCESS` is `UNKNOWN`.
  OL_FAULT_INFO_ADDRESS = 2,
  /// `size_t[]`: A device address in the faulting instruction, then one in each call that led
  /// there. Empty if the fault was noticed only later.
  OL_FAULT_INFO_CALL_STACK = 3,
  OL_FAULT_INFO_LAST = 4,
  OL_FAULT_INFO_FORCE_UINT32 = 0x7fffffff
} ol_fault_info_t;

/// (Extension) Guards the `DEVICE` memory that the context allocates from now on.
///
/// A kernel that runs off either end of such an allocation, or uses it once it is freed, stops the
/// device as a crash does. docs/check.md says exactly which accesses are caught. The memory is
/// neither cached nor aligned more strictly than was asked, and is gone when `olMemFree` returns,
/// even if queued work names it. A copy beyond its ends fails in its turn.
///
/// @param Context The context.
/// @param Poison What new memory holds at every address that is a multiple of four.
/// @retval OL_ERRC_INVALID_VALUE Another context has given the device another poison.
/// @retval OL_ERRC_UNSUPPORTED One of the context's devices cannot guard memory.
OL_APIEXPORT ol_result_t OL_APICALL olGuardMemory(ol_context_handle_t Context, uint32_t Poison);

/// (Extension) Reads a property of the fault that has stopped a device.
///
/// @param Device The device.
/// @param PropName Which property.
/// @param PropSize The bytes of room at `PropValue`.
/// @param[out] PropValue The value of the property.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
/// @retval OL_ERRC_INVALID_SIZE The value does not fit in `PropSize` bytes.
OL_APIEXPORT ol_result_t OL_APICALL olGetFaultInfo(
    ol_device_handle_t Device,
    ol_fault_info_t PropName,
    size_t PropSize,
    void *PropValue);

/// (Extension) Gives the size of a property of the fault that has stopped a device.
///
/// @param Device The device.
/// @param PropName Which property.
/// @param[out] PropSizeRet The size in bytes.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetFaultInfoSize(
    ol_device_handle_t Device,
    ol_fault_info_t PropName,
    size_t *PropSizeRet);

// == Subscribers ==================================================================================
//
// A subscriber hears of every load, allocation, copy, fill, launch, host function and wait, on
// every device. Each such *activity* gives it a `BEGIN` record and then an `END` record. There may
// be any number of subscribers, even before `olInit`.
// `BEGIN` comes on the caller's thread, before the work is handed over. A call that fails its first
// checks is no activity.
// `END` comes once the work is known to be done or to have failed. For a call that does not use a
// queue, that is before it returns. For queued work it is during a later call, on any thread: at
// the latest a wait for that queue or one of its events, a query that finds them done,
// `olFlushActivities`, the end of its context or the last `olShutDown`. A wait or a query may
// return while another thread is still delivering the record; `olFlushActivities` does not.
// No lock is held during a callback, and several threads may be in it at once. It may call this
// library; such calls are no activities.
// Times are nanoseconds of `CLOCK_MONOTONIC`. Launches and queued work are timed by the device, and
// put on that clock to within the latency of a submission. Everything else is timed around the
// call.
// To subscribe to an unchanged program, name a shared library in `OFFLOAD_TOOL_LIBRARIES` that
// exports `void offload_tool_start(void)`. The process's first `olInit` calls that just before it
// returns. Exit handlers may still use devices, so a tool with static destructors must flush and
// unsubscribe in them.

/// (Extension) What an activity does. Ignore kinds that you do not know.
typedef enum ol_activity_kind_t {
  /// Creates `Program` from `Bytes` bytes of images.
  OL_ACTIVITY_KIND_LOAD = 0,
  /// Destroys `Program`.
  OL_ACTIVITY_KIND_UNLOAD = 1,
  /// Allocates `Bytes` bytes of `AllocType` at `Dst`.
  OL_ACTIVITY_KIND_ALLOC = 2,
  /// Frees `Bytes` bytes of `AllocType` at `Dst`.
  OL_ACTIVITY_KIND_FREE = 3,
  /// Copies `Bytes` bytes from `Src` to `Dst`, or reads or writes a global.
  OL_ACTIVITY_KIND_COPY = 4,
  /// Fills `Bytes` bytes at `Dst`.
  OL_ACTIVITY_KIND_FILL = 5,
  /// Runs the kernel `Symbol`.
  OL_ACTIVITY_KIND_LAUNCH = 6,
  /// Holds up the caller until `Queue`, or one of its events, is done.
  OL_ACTIVITY_KIND_WAIT = 7,
  /// Runs a host function in its turn on `Queue`.
  OL_ACTIVITY_KIND_HOST_FUNCTION = 8,
  OL_ACTIVITY_KIND_LAST = 9,
  OL_ACTIVITY_KIND_FORCE_UINT32 = 0x7fffffff
} ol_activity_kind_t;

/// (Extension) Which of an activity's two records this is.
typedef enum ol_activity_phase_t {
  /// The call has been made.
  OL_ACTIVITY_PHASE_BEGIN = 0,
  /// The work is over.
  OL_ACTIVITY_PHASE_END = 1,
  OL_ACTIVITY_PHASE_LAST = 2,
  OL_ACTIVITY_PHASE_FORCE_UINT32 = 0x7fffffff
} ol_activity_phase_t;

/// (Extension) One record. It and all that it points to are valid during the callback only. Fields
/// that do not apply are zero, and those that are results are zero until `END`.
typedef struct ol_activity_t {
  /// The size of this struct in bytes.
  size_t Size;
  /// What it does.
  ol_activity_kind_t Kind;
  /// Which record.
  ol_activity_phase_t Phase;
  /// The same in both records, and in no other activity's.
  uint64_t Id;
  /// What the caller's thread last gave to `olSetCorrelationId`.
  uint64_t CorrelationId;
  /// The caller's thread, as `gettid` names it.
  uint64_t ThreadId;
  /// In `BEGIN`, what was given to a `WithCodeLoc` function.
  const ol_code_location_t *CodeLocation;
  /// The device. For a copy with no queue it is `DstDevice`, or else `SrcDevice`.
  ol_device_handle_t Device;
  /// The queue, which by `END` may have been destroyed.
  ol_queue_handle_t Queue;
  /// How it ended.
  ol_errc_t Status;
  /// When the call was made.
  uint64_t CallTime;
  /// When the work started.
  uint64_t StartTime;
  /// When the work ended.
  uint64_t EndTime;
  /// The bytes concerned. A strided copy's gaps do not count.
  size_t Bytes;
  /// The memory that is written, allocated or freed.
  void *Dst;
  /// A copy's destination, as the caller gave it; null for the host.
  ol_device_handle_t DstDevice;
  /// The memory that a copy reads.
  const void *Src;
  /// A copy's source, as the caller gave it; null for the host.
  ol_device_handle_t SrcDevice;
  /// The shape of a strided copy.
  const ol_strided_copy_t *Shape;
  /// The kind of memory that is allocated or freed.
  ol_alloc_type_t AllocType;
  /// The program that is created or destroyed.
  ol_program_handle_t Program;
  /// The kernel that is launched, or the global that is read or written.
  ol_symbol_handle_t Symbol;
  /// Its name.
  const char *SymbolName;
  /// A launch's geometry.
  ol_kernel_launch_size_args_t LaunchSize;
  /// In `BEGIN`, the number of a launch's arguments.
  size_t NumArgs;
  /// The address of each argument's value.
  void **ArgPtrs;
  /// The bytes in each argument.
  const size_t *ArgSizes;
} ol_activity_t;

/// (Extension) Hears of an activity.
typedef void (*ol_activity_cb_t)(const ol_activity_t *Activity, void *UserData);

/// (Extension) Has a callback hear of the activities that begin from now on.
///
/// @param Callback Called with each record.
/// @param UserData Passed to `Callback`. Optional.
/// @param[out] Subscriber The new subscriber.
OL_APIEXPORT ol_result_t OL_APICALL olSubscribe(
    ol_activity_cb_t Callback,
    void *UserData,
    ol_subscriber_handle_t *Subscriber);

/// (Extension) Ends a subscription. Activities that are under way give it no `END`, so flush first
/// to have them.
///
/// The call waits for other threads to leave the callback, unless it is made from a callback
/// itself.
///
/// @param Subscriber The subscriber.
OL_APIEXPORT ol_result_t OL_APICALL olUnsubscribe(ol_subscriber_handle_t Subscriber);

/// (Extension) Delivers the `END` records of all queued work that is done. A failure of that work
/// goes into its record.
///
/// The call also waits for other threads to deliver the records that they have taken. From a
/// callback it does nothing.
///
/// @param Wait Whether to wait first for the work submitted so far.
OL_APIEXPORT ol_result_t OL_APICALL olFlushActivities(bool Wait);

/// (Extension) Sets the number that marks this thread's activities from now on. A thread starts
/// with 0.
///
/// @param Id Any number.
/// @param[out] Previous The number until now. Optional.
OL_APIEXPORT ol_result_t OL_APICALL olSetCorrelationId(uint64_t Id, uint64_t *Previous);

/// (Extension) Reads the clock that activities are timed by.
///
/// @param[out] Nanoseconds The time.
OL_APIEXPORT ol_result_t OL_APICALL olGetTimestamp(uint64_t *Nanoseconds);

// == Source locations =============================================================================
//
// Each function again, with the place in the caller's source last.

OL_APIEXPORT ol_result_t OL_APICALL olInitWithCodeLoc(
    const ol_init_args_t *InitArgs,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olShutDownWithCodeLoc(ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olKeepAliveAtExitWithCodeLoc(ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olIteratePlatformsWithCodeLoc(
    ol_platform_iterate_cb_t Callback,
    void *UserData,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olPlatformRegisterRPCCallbackWithCodeLoc(
    ol_platform_handle_t Platform,
    ol_platform_rpc_cb_t Callback,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olServeWithCodeLoc(
    ol_transport_t Transport,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetPlatformInfoWithCodeLoc(
    ol_platform_handle_t Platform,
    ol_platform_info_t PropName,
    size_t PropSize,
    void *PropValue,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetPlatformInfoSizeWithCodeLoc(
    ol_platform_handle_t Platform,
    ol_platform_info_t PropName,
    size_t *PropSizeRet,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olIterateDevicesWithCodeLoc(
    ol_device_iterate_cb_t Callback,
    void *UserData,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olSetDeviceLimitWithCodeLoc(
    ol_device_handle_t Device,
    ol_device_limit_t Limit,
    size_t Value,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetDeviceLimitWithCodeLoc(
    ol_device_handle_t Device,
    ol_device_limit_t Limit,
    size_t *Value,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetDeviceInfoWithCodeLoc(
    ol_device_handle_t Device,
    ol_device_info_t PropName,
    size_t PropSize,
    void *PropValue,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetDeviceInfoSizeWithCodeLoc(
    ol_device_handle_t Device,
    ol_device_info_t PropName,
    size_t *PropSizeRet,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olCreateContextWithCodeLoc(
    size_t DevicesCount,
    ol_device_handle_t *Devices,
    ol_context_handle_t *Context,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olDestroyContextWithCodeLoc(
    ol_context_handle_t Context,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetContextInfoWithCodeLoc(
    ol_context_handle_t Context,
    ol_context_info_t PropName,
    size_t PropSize,
    void *PropValue,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetContextInfoSizeWithCodeLoc(
    ol_context_handle_t Context,
    ol_context_info_t PropName,
    size_t *PropSizeRet,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olMemAllocWithCodeLoc(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    ol_alloc_type_t Type,
    size_t Size,
    void **AllocationOut,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olMemAllocHostWithCodeLoc(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    size_t Size,
    void **AllocationOut,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olMemAllocAlignedWithCodeLoc(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    ol_alloc_type_t Type,
    size_t Size,
    size_t Alignment,
    void **AllocationOut,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olMemAllocAlignedHostWithCodeLoc(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    size_t Size,
    size_t Alignment,
    void **AllocationOut,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olMemFreeWithCodeLoc(
    ol_context_handle_t Context,
    void *Address,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olMemTrimWithCodeLoc(
    ol_context_handle_t Context,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olMemcpyWithCodeLoc(
    ol_queue_handle_t Queue,
    void *DstPtr,
    ol_device_handle_t DstDevice,
    const void *SrcPtr,
    ol_device_handle_t SrcDevice,
    size_t Size,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olMemcpyBatchWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_device_handle_t DstDevice,
    ol_device_handle_t SrcDevice,
    size_t NumCopies,
    const ol_copy_t *Copies,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olMemcpyStridedWithCodeLoc(
    ol_queue_handle_t Queue,
    void *DstPtr,
    ol_device_handle_t DstDevice,
    const void *SrcPtr,
    ol_device_handle_t SrcDevice,
    const ol_strided_copy_t *Shape,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olMemFillWithCodeLoc(
    ol_queue_handle_t Queue,
    void *Ptr,
    size_t PatternSize,
    const void *PatternPtr,
    size_t FillSize,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olMemPrefetchWithCodeLoc(
    ol_queue_handle_t Queue,
    size_t Count,
    const void **Mems,
    const size_t *Sizes,
    ol_mem_migration_flags_t Flags,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olMemRegisterWithCodeLoc(
    ol_device_handle_t Device,
    void *Ptr,
    size_t Size,
    ol_memory_register_flags_t Flags,
    void **PinnedPtr,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olMemUnregisterWithCodeLoc(
    ol_device_handle_t Device,
    void *Ptr,
    ol_memory_register_flags_t Flags,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olMemIsAccessibleWithCodeLoc(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    const void *Ptr,
    size_t Size,
    bool *IsAccessible,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetMemInfoWithCodeLoc(
    ol_context_handle_t Context,
    const void *Ptr,
    ol_mem_info_t PropName,
    size_t PropSize,
    void *PropValue,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetMemInfoSizeWithCodeLoc(
    ol_context_handle_t Context,
    const void *Ptr,
    ol_mem_info_t PropName,
    size_t *PropSizeRet,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olMemReserveWithCodeLoc(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    void *Address,
    size_t Size,
    void **Start,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olMemAllocAtWithCodeLoc(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    void *Address,
    size_t Size,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olCreateQueueWithCodeLoc(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    ol_queue_handle_t *Queue,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olDestroyQueueWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olSyncQueueWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olQueryQueueWithCodeLoc(
    ol_queue_handle_t Queue,
    bool *IsQueueWorkCompleted,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olWaitEventsWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_event_handle_t *Events,
    size_t NumEvents,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olLaunchHostFunctionWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_host_function_cb_t Callback,
    void *UserData,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetQueueInfoWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_queue_info_t PropName,
    size_t PropSize,
    void *PropValue,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetQueueInfoSizeWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_queue_info_t PropName,
    size_t *PropSizeRet,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olCreateEventWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_event_flags_t Flags,
    ol_event_handle_t *Event,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olRecordEventWithCodeLoc(
    ol_event_handle_t Event,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olDestroyEventWithCodeLoc(
    ol_event_handle_t Event,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olSyncEventWithCodeLoc(
    ol_event_handle_t Event,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetEventElapsedTimeWithCodeLoc(
    ol_event_handle_t StartEvent,
    ol_event_handle_t EndEvent,
    float *ElapsedTime,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetEventInfoWithCodeLoc(
    ol_event_handle_t Event,
    ol_event_info_t PropName,
    size_t PropSize,
    void *PropValue,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetEventInfoSizeWithCodeLoc(
    ol_event_handle_t Event,
    ol_event_info_t PropName,
    size_t *PropSizeRet,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olCreateProgramWithCodeLoc(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    const void *ProgData,
    size_t ProgDataSize,
    ol_program_handle_t *Program,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olCreateProgramWithImportsWithCodeLoc(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    const void *ProgData,
    size_t ProgDataSize,
    size_t NumImports,
    const ol_import_t *Imports,
    ol_program_handle_t *Program,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olBuildProgramWithCodeLoc(
    ol_context_handle_t Context,
    ol_device_handle_t Device,
    size_t NumModules,
    const ol_module_t *Modules,
    size_t NumValues,
    const ol_initial_value_t *Values,
    ol_program_handle_t *Program,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olRunDestructorsWithCodeLoc(
    ol_program_handle_t Program,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olDestroyProgramWithCodeLoc(
    ol_program_handle_t Program,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olIsValidBinaryWithCodeLoc(
    ol_device_handle_t Device,
    const void *ProgData,
    size_t ProgDataSize,
    bool *Valid,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olCheckBinaryWithCodeLoc(
    ol_device_handle_t Device,
    const void *ProgData,
    size_t ProgDataSize,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olIterateCompatibleDevicesWithCodeLoc(
    const void *ProgData,
    size_t ProgDataSize,
    ol_device_iterate_cb_t Callback,
    void *UserData,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetProgramInfoWithCodeLoc(
    ol_program_handle_t Program,
    ol_program_info_t PropName,
    size_t PropSize,
    void *PropValue,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetProgramInfoSizeWithCodeLoc(
    ol_program_handle_t Program,
    ol_program_info_t PropName,
    size_t *PropSizeRet,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolWithCodeLoc(
    ol_program_handle_t Program,
    const char *Name,
    ol_symbol_kind_t Kind,
    ol_symbol_handle_t *Symbol,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olIterateSymbolsWithCodeLoc(
    ol_program_handle_t Program,
    ol_symbol_kind_t Kind,
    ol_symbol_iterate_cb_t Callback,
    void *UserData,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olReadGlobalWithCodeLoc(
    ol_symbol_handle_t Symbol,
    size_t Size,
    void *Value,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olWriteGlobalWithCodeLoc(
    ol_symbol_handle_t Symbol,
    size_t Size,
    const void *Value,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolInfoWithCodeLoc(
    ol_symbol_handle_t Symbol,
    ol_symbol_info_t PropName,
    size_t PropSize,
    void *PropValue,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolInfoSizeWithCodeLoc(
    ol_symbol_handle_t Symbol,
    ol_symbol_info_t PropName,
    size_t *PropSizeRet,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olLaunchKernelWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_device_handle_t Device,
    ol_symbol_handle_t Kernel,
    const ol_kernel_launch_size_args_t *LaunchSizeArgs,
    const ol_kernel_launch_prop_t *Properties,
    size_t NumArgs,
    void **ArgPtrs,
    const size_t *ArgSizes,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olCalculateOptimalOccupancyWithCodeLoc(
    ol_device_handle_t Device,
    ol_symbol_handle_t Kernel,
    size_t SharedMemory,
    size_t *GroupSize,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetKernelMaxCooperativeGroupCountWithCodeLoc(
    ol_device_handle_t Device,
    ol_symbol_handle_t Kernel,
    const ol_kernel_launch_size_args_t *LaunchSizeArgs,
    uint32_t *MaxGroupCount,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olIterateImagesWithCodeLoc(
    const void *File,
    size_t FileSize,
    ol_image_iterate_cb_t Callback,
    void *UserData,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olIterateImageSymbolsWithCodeLoc(
    const void *Image,
    size_t ImageSize,
    ol_image_symbol_iterate_cb_t Callback,
    void *UserData,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olReadImageGlobalWithCodeLoc(
    const void *Image,
    size_t ImageSize,
    const char *Name,
    size_t Size,
    void *Value,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olWriteImageGlobalWithCodeLoc(
    void *Image,
    size_t ImageSize,
    const char *Name,
    size_t Size,
    const void *Value,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetImageInfoWithCodeLoc(
    const void *Image,
    size_t ImageSize,
    ol_image_info_t PropName,
    size_t PropSize,
    void *PropValue,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetImageInfoSizeWithCodeLoc(
    const void *Image,
    size_t ImageSize,
    ol_image_info_t PropName,
    size_t *PropSizeRet,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGuardMemoryWithCodeLoc(
    ol_context_handle_t Context,
    uint32_t Poison,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetFaultInfoWithCodeLoc(
    ol_device_handle_t Device,
    ol_fault_info_t PropName,
    size_t PropSize,
    void *PropValue,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetFaultInfoSizeWithCodeLoc(
    ol_device_handle_t Device,
    ol_fault_info_t PropName,
    size_t *PropSizeRet,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olSubscribeWithCodeLoc(
    ol_activity_cb_t Callback,
    void *UserData,
    ol_subscriber_handle_t *Subscriber,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olUnsubscribeWithCodeLoc(
    ol_subscriber_handle_t Subscriber,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olFlushActivitiesWithCodeLoc(
    bool Wait,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olSetCorrelationIdWithCodeLoc(
    uint64_t Id,
    uint64_t *Previous,
    ol_code_location_t *CodeLocation);

OL_APIEXPORT ol_result_t OL_APICALL olGetTimestampWithCodeLoc(
    uint64_t *Nanoseconds,
    ol_code_location_t *CodeLocation);

// == Parameters ===================================================================================
//
// The addresses of each function's arguments, for tools that see calls.

typedef struct ol_init_params_t {
  const ol_init_args_t **pInitArgs;
} ol_init_params_t;

typedef struct ol_iterate_platforms_params_t {
  ol_platform_iterate_cb_t *pCallback;
  void **pUserData;
} ol_iterate_platforms_params_t;

typedef struct ol_platform_register_rpc_callback_params_t {
  ol_platform_handle_t *pPlatform;
  ol_platform_rpc_cb_t *pCallback;
} ol_platform_register_rpc_callback_params_t;

typedef struct ol_serve_params_t {
  ol_transport_t *pTransport;
} ol_serve_params_t;

typedef struct ol_get_platform_info_params_t {
  ol_platform_handle_t *pPlatform;
  ol_platform_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_platform_info_params_t;

typedef struct ol_get_platform_info_size_params_t {
  ol_platform_handle_t *pPlatform;
  ol_platform_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_platform_info_size_params_t;

typedef struct ol_iterate_devices_params_t {
  ol_device_iterate_cb_t *pCallback;
  void **pUserData;
} ol_iterate_devices_params_t;

typedef struct ol_set_device_limit_params_t {
  ol_device_handle_t *pDevice;
  ol_device_limit_t *pLimit;
  size_t *pValue;
} ol_set_device_limit_params_t;

typedef struct ol_get_device_limit_params_t {
  ol_device_handle_t *pDevice;
  ol_device_limit_t *pLimit;
  size_t **pValue;
} ol_get_device_limit_params_t;

typedef struct ol_get_device_info_params_t {
  ol_device_handle_t *pDevice;
  ol_device_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_device_info_params_t;

typedef struct ol_get_device_info_size_params_t {
  ol_device_handle_t *pDevice;
  ol_device_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_device_info_size_params_t;

typedef struct ol_create_context_params_t {
  size_t *pDevicesCount;
  ol_device_handle_t **pDevices;
  ol_context_handle_t **pContext;
} ol_create_context_params_t;

typedef struct ol_destroy_context_params_t {
  ol_context_handle_t *pContext;
} ol_destroy_context_params_t;

typedef struct ol_get_context_info_params_t {
  ol_context_handle_t *pContext;
  ol_context_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_context_info_params_t;

typedef struct ol_get_context_info_size_params_t {
  ol_context_handle_t *pContext;
  ol_context_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_context_info_size_params_t;

typedef struct ol_mem_alloc_params_t {
  ol_context_handle_t *pContext;
  ol_device_handle_t *pDevice;
  ol_alloc_type_t *pType;
  size_t *pSize;
  void ***pAllocationOut;
} ol_mem_alloc_params_t;

typedef struct ol_mem_alloc_host_params_t {
  ol_context_handle_t *pContext;
  ol_device_handle_t *pDevice;
  size_t *pSize;
  void ***pAllocationOut;
} ol_mem_alloc_host_params_t;

typedef struct ol_mem_alloc_aligned_params_t {
  ol_context_handle_t *pContext;
  ol_device_handle_t *pDevice;
  ol_alloc_type_t *pType;
  size_t *pSize;
  size_t *pAlignment;
  void ***pAllocationOut;
} ol_mem_alloc_aligned_params_t;

typedef struct ol_mem_alloc_aligned_host_params_t {
  ol_context_handle_t *pContext;
  ol_device_handle_t *pDevice;
  size_t *pSize;
  size_t *pAlignment;
  void ***pAllocationOut;
} ol_mem_alloc_aligned_host_params_t;

typedef struct ol_mem_free_params_t {
  ol_context_handle_t *pContext;
  void **pAddress;
} ol_mem_free_params_t;

typedef struct ol_mem_trim_params_t {
  ol_context_handle_t *pContext;
} ol_mem_trim_params_t;

typedef struct ol_memcpy_params_t {
  ol_queue_handle_t *pQueue;
  void **pDstPtr;
  ol_device_handle_t *pDstDevice;
  const void **pSrcPtr;
  ol_device_handle_t *pSrcDevice;
  size_t *pSize;
} ol_memcpy_params_t;

typedef struct ol_memcpy_batch_params_t {
  ol_queue_handle_t *pQueue;
  ol_device_handle_t *pDstDevice;
  ol_device_handle_t *pSrcDevice;
  size_t *pNumCopies;
  const ol_copy_t **pCopies;
} ol_memcpy_batch_params_t;

typedef struct ol_memcpy_strided_params_t {
  ol_queue_handle_t *pQueue;
  void **pDstPtr;
  ol_device_handle_t *pDstDevice;
  const void **pSrcPtr;
  ol_device_handle_t *pSrcDevice;
  const ol_strided_copy_t **pShape;
} ol_memcpy_strided_params_t;

typedef struct ol_mem_fill_params_t {
  ol_queue_handle_t *pQueue;
  void **pPtr;
  size_t *pPatternSize;
  const void **pPatternPtr;
  size_t *pFillSize;
} ol_mem_fill_params_t;

typedef struct ol_mem_prefetch_params_t {
  ol_queue_handle_t *pQueue;
  size_t *pCount;
  const void ***pMems;
  const size_t **pSizes;
  ol_mem_migration_flags_t *pFlags;
} ol_mem_prefetch_params_t;

typedef struct ol_mem_register_params_t {
  ol_device_handle_t *pDevice;
  void **pPtr;
  size_t *pSize;
  ol_memory_register_flags_t *pFlags;
  void ***pPinnedPtr;
} ol_mem_register_params_t;

typedef struct ol_mem_unregister_params_t {
  ol_device_handle_t *pDevice;
  void **pPtr;
  ol_memory_register_flags_t *pFlags;
} ol_mem_unregister_params_t;

typedef struct ol_mem_is_accessible_params_t {
  ol_context_handle_t *pContext;
  ol_device_handle_t *pDevice;
  const void **pPtr;
  size_t *pSize;
  bool **pIsAccessible;
} ol_mem_is_accessible_params_t;

typedef struct ol_get_mem_info_params_t {
  ol_context_handle_t *pContext;
  const void **pPtr;
  ol_mem_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_mem_info_params_t;

typedef struct ol_get_mem_info_size_params_t {
  ol_context_handle_t *pContext;
  const void **pPtr;
  ol_mem_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_mem_info_size_params_t;

typedef struct ol_mem_reserve_params_t {
  ol_context_handle_t *pContext;
  ol_device_handle_t *pDevice;
  void **pAddress;
  size_t *pSize;
  void ***pStart;
} ol_mem_reserve_params_t;

typedef struct ol_mem_alloc_at_params_t {
  ol_context_handle_t *pContext;
  ol_device_handle_t *pDevice;
  void **pAddress;
  size_t *pSize;
} ol_mem_alloc_at_params_t;

typedef struct ol_create_queue_params_t {
  ol_context_handle_t *pContext;
  ol_device_handle_t *pDevice;
  ol_queue_handle_t **pQueue;
} ol_create_queue_params_t;

typedef struct ol_destroy_queue_params_t {
  ol_queue_handle_t *pQueue;
} ol_destroy_queue_params_t;

typedef struct ol_sync_queue_params_t {
  ol_queue_handle_t *pQueue;
} ol_sync_queue_params_t;

typedef struct ol_query_queue_params_t {
  ol_queue_handle_t *pQueue;
  bool **pIsQueueWorkCompleted;
} ol_query_queue_params_t;

typedef struct ol_wait_events_params_t {
  ol_queue_handle_t *pQueue;
  ol_event_handle_t **pEvents;
  size_t *pNumEvents;
} ol_wait_events_params_t;

typedef struct ol_launch_host_function_params_t {
  ol_queue_handle_t *pQueue;
  ol_host_function_cb_t *pCallback;
  void **pUserData;
} ol_launch_host_function_params_t;

typedef struct ol_get_queue_info_params_t {
  ol_queue_handle_t *pQueue;
  ol_queue_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_queue_info_params_t;

typedef struct ol_get_queue_info_size_params_t {
  ol_queue_handle_t *pQueue;
  ol_queue_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_queue_info_size_params_t;

typedef struct ol_create_event_params_t {
  ol_queue_handle_t *pQueue;
  ol_event_flags_t *pFlags;
  ol_event_handle_t **pEvent;
} ol_create_event_params_t;

typedef struct ol_record_event_params_t {
  ol_event_handle_t *pEvent;
} ol_record_event_params_t;

typedef struct ol_destroy_event_params_t {
  ol_event_handle_t *pEvent;
} ol_destroy_event_params_t;

typedef struct ol_sync_event_params_t {
  ol_event_handle_t *pEvent;
} ol_sync_event_params_t;

typedef struct ol_get_event_elapsed_time_params_t {
  ol_event_handle_t *pStartEvent;
  ol_event_handle_t *pEndEvent;
  float **pElapsedTime;
} ol_get_event_elapsed_time_params_t;

typedef struct ol_get_event_info_params_t {
  ol_event_handle_t *pEvent;
  ol_event_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_event_info_params_t;

typedef struct ol_get_event_info_size_params_t {
  ol_event_handle_t *pEvent;
  ol_event_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_event_info_size_params_t;

typedef struct ol_create_program_params_t {
  ol_context_handle_t *pContext;
  ol_device_handle_t *pDevice;
  const void **pProgData;
  size_t *pProgDataSize;
  ol_program_handle_t **pProgram;
} ol_create_program_params_t;

typedef struct ol_create_program_with_imports_params_t {
  ol_context_handle_t *pContext;
  ol_device_handle_t *pDevice;
  const void **pProgData;
  size_t *pProgDataSize;
  size_t *pNumImports;
  const ol_import_t **pImports;
  ol_program_handle_t **pProgram;
} ol_create_program_with_imports_params_t;

typedef struct ol_build_program_params_t {
  ol_context_handle_t *pContext;
  ol_device_handle_t *pDevice;
  size_t *pNumModules;
  const ol_module_t **pModules;
  size_t *pNumValues;
  const ol_initial_value_t **pValues;
  ol_program_handle_t **pProgram;
} ol_build_program_params_t;

typedef struct ol_run_destructors_params_t {
  ol_program_handle_t *pProgram;
} ol_run_destructors_params_t;

typedef struct ol_destroy_program_params_t {
  ol_program_handle_t *pProgram;
} ol_destroy_program_params_t;

typedef struct ol_is_valid_binary_params_t {
  ol_device_handle_t *pDevice;
  const void **pProgData;
  size_t *pProgDataSize;
  bool **pValid;
} ol_is_valid_binary_params_t;

typedef struct ol_check_binary_params_t {
  ol_device_handle_t *pDevice;
  const void **pProgData;
  size_t *pProgDataSize;
} ol_check_binary_params_t;

typedef struct ol_iterate_compatible_devices_params_t {
  const void **pProgData;
  size_t *pProgDataSize;
  ol_device_iterate_cb_t *pCallback;
  void **pUserData;
} ol_iterate_compatible_devices_params_t;

typedef struct ol_get_program_info_params_t {
  ol_program_handle_t *pProgram;
  ol_program_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_program_info_params_t;

typedef struct ol_get_program_info_size_params_t {
  ol_program_handle_t *pProgram;
  ol_program_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_program_info_size_params_t;

typedef struct ol_get_symbol_params_t {
  ol_program_handle_t *pProgram;
  const char **pName;
  ol_symbol_kind_t *pKind;
  ol_symbol_handle_t **pSymbol;
} ol_get_symbol_params_t;

typedef struct ol_iterate_symbols_params_t {
  ol_program_handle_t *pProgram;
  ol_symbol_kind_t *pKind;
  ol_symbol_iterate_cb_t *pCallback;
  void **pUserData;
} ol_iterate_symbols_params_t;

typedef struct ol_read_global_params_t {
  ol_symbol_handle_t *pSymbol;
  size_t *pSize;
  void **pValue;
} ol_read_global_params_t;

typedef struct ol_write_global_params_t {
  ol_symbol_handle_t *pSymbol;
  size_t *pSize;
  const void **pValue;
} ol_write_global_params_t;

typedef struct ol_get_symbol_info_params_t {
  ol_symbol_handle_t *pSymbol;
  ol_symbol_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_symbol_info_params_t;

typedef struct ol_get_symbol_info_size_params_t {
  ol_symbol_handle_t *pSymbol;
  ol_symbol_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_symbol_info_size_params_t;

typedef struct ol_launch_kernel_params_t {
  ol_queue_handle_t *pQueue;
  ol_device_handle_t *pDevice;
  ol_symbol_handle_t *pKernel;
  const ol_kernel_launch_size_args_t **pLaunchSizeArgs;
  const ol_kernel_launch_prop_t **pProperties;
  size_t *pNumArgs;
  void ***pArgPtrs;
  const size_t **pArgSizes;
} ol_launch_kernel_params_t;

typedef struct ol_calculate_optimal_occupancy_params_t {
  ol_device_handle_t *pDevice;
  ol_symbol_handle_t *pKernel;
  size_t *pSharedMemory;
  size_t **pGroupSize;
} ol_calculate_optimal_occupancy_params_t;

typedef struct ol_get_kernel_max_cooperative_group_count_params_t {
  ol_device_handle_t *pDevice;
  ol_symbol_handle_t *pKernel;
  const ol_kernel_launch_size_args_t **pLaunchSizeArgs;
  uint32_t **pMaxGroupCount;
} ol_get_kernel_max_cooperative_group_count_params_t;

typedef struct ol_iterate_images_params_t {
  const void **pFile;
  size_t *pFileSize;
  ol_image_iterate_cb_t *pCallback;
  void **pUserData;
} ol_iterate_images_params_t;

typedef struct ol_iterate_image_symbols_params_t {
  const void **pImage;
  size_t *pImageSize;
  ol_image_symbol_iterate_cb_t *pCallback;
  void **pUserData;
} ol_iterate_image_symbols_params_t;

typedef struct ol_read_image_global_params_t {
  const void **pImage;
  size_t *pImageSize;
  const char **pName;
  size_t *pSize;
  void **pValue;
} ol_read_image_global_params_t;

typedef struct ol_write_image_global_params_t {
  void **pImage;
  size_t *pImageSize;
  const char **pName;
  size_t *pSize;
  const void **pValue;
} ol_write_image_global_params_t;

typedef struct ol_get_image_info_params_t {
  const void **pImage;
  size_t *pImageSize;
  ol_image_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_image_info_params_t;

typedef struct ol_get_image_info_size_params_t {
  const void **pImage;
  size_t *pImageSize;
  ol_image_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_image_info_size_params_t;

typedef struct ol_guard_memory_params_t {
  ol_context_handle_t *pContext;
  uint32_t *pPoison;
} ol_guard_memory_params_t;

typedef struct ol_get_fault_info_params_t {
  ol_device_handle_t *pDevice;
  ol_fault_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_fault_info_params_t;

typedef struct ol_get_fault_info_size_params_t {
  ol_device_handle_t *pDevice;
  ol_fault_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_fault_info_size_params_t;

typedef struct ol_subscribe_params_t {
  ol_activity_cb_t *pCallback;
  void **pUserData;
  ol_subscriber_handle_t **pSubscriber;
} ol_subscribe_params_t;

typedef struct ol_unsubscribe_params_t {
  ol_subscriber_handle_t *pSubscriber;
} ol_unsubscribe_params_t;

typedef struct ol_flush_activities_params_t {
  bool *pWait;
} ol_flush_activities_params_t;

typedef struct ol_set_correlation_id_params_t {
  uint64_t *pId;
  uint64_t **pPrevious;
} ol_set_correlation_id_params_t;

typedef struct ol_get_timestamp_params_t {
  uint64_t **pNanoseconds;
} ol_get_timestamp_params_t;

#ifdef __cplusplus
}
#endif

#endif // OFFLOAD_API_H

// Generated from api-spec/ by `cargo xtask generate`. Do not edit.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// liboffload for C++17. Each `ol*` function is a member of the handle that it takes first, or else a function of the
// namespace. A failure throws `offload::Error`. `Queue` owns a queue, and `QueueRef` only names one.

#ifndef OFFLOAD_OFFLOAD_HPP
#define OFFLOAD_OFFLOAD_HPP

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <deque>
#include <exception>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <memory>
#include <mutex>
#include <ostream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "OffloadAPI.h"

namespace offload {
namespace detail {

template <class Enum> std::ostream &print(std::ostream &out, Enum value) {
  const char *name = name_of(value);
  return name ? out << name : out << static_cast<uint32_t>(value);
}

template <class Flags> std::ostream &print_bits(std::ostream &out, Flags flags) {
  uint32_t rest = static_cast<uint32_t>(flags);
  do {
    uint32_t lowest = rest & (0 - rest);
    rest -= lowest;
    print(out, static_cast<Flags>(lowest)) << (rest ? " | " : "");
  } while (rest);
  return out;
}

} // namespace detail

/// The kind of a failure.
enum class Errc : uint32_t {
  /// No failure. A call that succeeds returns `OL_SUCCESS`, not a record with this code.
  success = OL_ERRC_SUCCESS,
  /// A failure that fits no other code, such as a bug in the library.
  unknown = OL_ERRC_UNKNOWN,
  /// The host could not read or write a file.
  host_io = OL_ERRC_HOST_IO,
  /// An image is damaged, or was built for another device.
  invalid_binary = OL_ERRC_INVALID_BINARY,
  /// A required pointer or callback is null.
  invalid_null_pointer = OL_ERRC_INVALID_NULL_POINTER,
  /// An argument is wrong in a way that has no code of its own.
  invalid_argument = OL_ERRC_INVALID_ARGUMENT,
  /// Nothing has that name or address.
  not_found = OL_ERRC_NOT_FOUND,
  /// Memory or another resource ran out.
  out_of_resources = OL_ERRC_OUT_OF_RESOURCES,
  /// A size or count is out of range.
  invalid_size = OL_ERRC_INVALID_SIZE,
  /// An enumerator or flag is unknown, or not allowed here.
  invalid_enumeration = OL_ERRC_INVALID_ENUMERATION,
  /// A program that the back end runs, such as a linker, is missing.
  host_tool_not_found = OL_ERRC_HOST_TOOL_NOT_FOUND,
  /// The back end rejected a value.
  invalid_value = OL_ERRC_INVALID_VALUE,
  /// The back end could do this, but has no code for it.
  unimplemented = OL_ERRC_UNIMPLEMENTED,
  /// The device or its back end cannot do this.
  unsupported = OL_ERRC_UNSUPPORTED,
  /// An image did not assemble.
  assemble_failure = OL_ERRC_ASSEMBLE_FAILURE,
  /// An image did not compile.
  compile_failure = OL_ERRC_COMPILE_FAILURE,
  /// An image did not link.
  link_failure = OL_ERRC_LINK_FAILURE,
  /// The vendor's runtime or the device failed.
  backend_failure = OL_ERRC_BACKEND_FAILURE,
  /// The library is not running.
  uninitialized = OL_ERRC_UNINITIALIZED,
  /// A required handle is null.
  invalid_null_handle = OL_ERRC_INVALID_NULL_HANDLE,
  /// A handle names no platform.
  invalid_platform = OL_ERRC_INVALID_PLATFORM,
  /// A handle names no device, or one that does not go with the other arguments.
  invalid_device = OL_ERRC_INVALID_DEVICE,
  /// A handle names no queue.
  invalid_queue = OL_ERRC_INVALID_QUEUE,
  /// A handle names no event.
  invalid_event = OL_ERRC_INVALID_EVENT,
  /// A handle names no context.
  invalid_context = OL_ERRC_INVALID_CONTEXT,
  /// A kernel was given where a variable is needed, or the reverse.
  symbol_kind = OL_ERRC_SYMBOL_KIND,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(Errc value) noexcept {
  switch (value) {
  case Errc::success: return "OL_ERRC_SUCCESS";
  case Errc::unknown: return "OL_ERRC_UNKNOWN";
  case Errc::host_io: return "OL_ERRC_HOST_IO";
  case Errc::invalid_binary: return "OL_ERRC_INVALID_BINARY";
  case Errc::invalid_null_pointer: return "OL_ERRC_INVALID_NULL_POINTER";
  case Errc::invalid_argument: return "OL_ERRC_INVALID_ARGUMENT";
  case Errc::not_found: return "OL_ERRC_NOT_FOUND";
  case Errc::out_of_resources: return "OL_ERRC_OUT_OF_RESOURCES";
  case Errc::invalid_size: return "OL_ERRC_INVALID_SIZE";
  case Errc::invalid_enumeration: return "OL_ERRC_INVALID_ENUMERATION";
  case Errc::host_tool_not_found: return "OL_ERRC_HOST_TOOL_NOT_FOUND";
  case Errc::invalid_value: return "OL_ERRC_INVALID_VALUE";
  case Errc::unimplemented: return "OL_ERRC_UNIMPLEMENTED";
  case Errc::unsupported: return "OL_ERRC_UNSUPPORTED";
  case Errc::assemble_failure: return "OL_ERRC_ASSEMBLE_FAILURE";
  case Errc::compile_failure: return "OL_ERRC_COMPILE_FAILURE";
  case Errc::link_failure: return "OL_ERRC_LINK_FAILURE";
  case Errc::backend_failure: return "OL_ERRC_BACKEND_FAILURE";
  case Errc::uninitialized: return "OL_ERRC_UNINITIALIZED";
  case Errc::invalid_null_handle: return "OL_ERRC_INVALID_NULL_HANDLE";
  case Errc::invalid_platform: return "OL_ERRC_INVALID_PLATFORM";
  case Errc::invalid_device: return "OL_ERRC_INVALID_DEVICE";
  case Errc::invalid_queue: return "OL_ERRC_INVALID_QUEUE";
  case Errc::invalid_event: return "OL_ERRC_INVALID_EVENT";
  case Errc::invalid_context: return "OL_ERRC_INVALID_CONTEXT";
  case Errc::symbol_kind: return "OL_ERRC_SYMBOL_KIND";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, Errc value) { return detail::print(out, value); }

/// The family of devices that a platform drives.
enum class PlatformBackend : uint32_t {
  /// None of the others.
  unknown = OL_PLATFORM_BACKEND_UNKNOWN,
  /// NVIDIA GPUs.
  cuda = OL_PLATFORM_BACKEND_CUDA,
  /// AMD GPUs.
  amdgpu = OL_PLATFORM_BACKEND_AMDGPU,
  /// Intel GPUs.
  level_zero = OL_PLATFORM_BACKEND_LEVEL_ZERO,
  /// The CPU that runs the program.
  host = OL_PLATFORM_BACKEND_HOST,
  /// (Extension) The devices of the peers that `OFFLOAD_REMOTE` lists.
  remote = OL_PLATFORM_BACKEND_REMOTE,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(PlatformBackend value) noexcept {
  switch (value) {
  case PlatformBackend::unknown: return "OL_PLATFORM_BACKEND_UNKNOWN";
  case PlatformBackend::cuda: return "OL_PLATFORM_BACKEND_CUDA";
  case PlatformBackend::amdgpu: return "OL_PLATFORM_BACKEND_AMDGPU";
  case PlatformBackend::level_zero: return "OL_PLATFORM_BACKEND_LEVEL_ZERO";
  case PlatformBackend::host: return "OL_PLATFORM_BACKEND_HOST";
  case PlatformBackend::remote: return "OL_PLATFORM_BACKEND_REMOTE";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, PlatformBackend value) { return detail::print(out, value); }

/// (Extension) The way by which a server reaches its client.
enum class Transport : uint32_t {
  /// Standard input and output, as under ssh.
  streams = OL_TRANSPORT_STREAMS,
  /// Memory that the parent process shares through standard input. Only the CPU is offered.
  local = OL_TRANSPORT_LOCAL,
  /// The MPI job that the process is part of.
  mpi = OL_TRANSPORT_MPI,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(Transport value) noexcept {
  switch (value) {
  case Transport::streams: return "OL_TRANSPORT_STREAMS";
  case Transport::local: return "OL_TRANSPORT_LOCAL";
  case Transport::mpi: return "OL_TRANSPORT_MPI";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, Transport value) { return detail::print(out, value); }

/// The properties of a platform.
enum class PlatformInfo : uint32_t {
  /// The platform's name.
  name = OL_PLATFORM_INFO_NAME,
  /// Who makes its devices.
  vendor_name = OL_PLATFORM_INFO_VENDOR_NAME,
  /// The version of the API, as `v0.0.1`.
  version = OL_PLATFORM_INFO_VERSION,
  /// The family of its devices.
  backend = OL_PLATFORM_INFO_BACKEND,
  /// Whether it has started and has a device.
  active = OL_PLATFORM_INFO_ACTIVE,
  /// (Extension) Why it has no devices; empty if it has some. Asking starts the platform.
  unavailable_reason = OL_PLATFORM_INFO_UNAVAILABLE_REASON,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(PlatformInfo value) noexcept {
  switch (value) {
  case PlatformInfo::name: return "OL_PLATFORM_INFO_NAME";
  case PlatformInfo::vendor_name: return "OL_PLATFORM_INFO_VENDOR_NAME";
  case PlatformInfo::version: return "OL_PLATFORM_INFO_VERSION";
  case PlatformInfo::backend: return "OL_PLATFORM_INFO_BACKEND";
  case PlatformInfo::active: return "OL_PLATFORM_INFO_ACTIVE";
  case PlatformInfo::unavailable_reason: return "OL_PLATFORM_INFO_UNAVAILABLE_REASON";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, PlatformInfo value) { return detail::print(out, value); }

/// The class of a device. Devices report only `GPU`, `HOST`, or `CPU` for a peer's processors.
enum class DeviceType : uint32_t {
  /// Whichever class the platform prefers.
  default_ = OL_DEVICE_TYPE_DEFAULT,
  /// Any class.
  all = OL_DEVICE_TYPE_ALL,
  /// A GPU.
  gpu = OL_DEVICE_TYPE_GPU,
  /// A CPU other than the host.
  cpu = OL_DEVICE_TYPE_CPU,
  /// The CPU that runs the program.
  host = OL_DEVICE_TYPE_HOST,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(DeviceType value) noexcept {
  switch (value) {
  case DeviceType::default_: return "OL_DEVICE_TYPE_DEFAULT";
  case DeviceType::all: return "OL_DEVICE_TYPE_ALL";
  case DeviceType::gpu: return "OL_DEVICE_TYPE_GPU";
  case DeviceType::cpu: return "OL_DEVICE_TYPE_CPU";
  case DeviceType::host: return "OL_DEVICE_TYPE_HOST";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, DeviceType value) { return detail::print(out, value); }

/// (Extension) Memory that a device sets aside for its kernels.
enum class DeviceLimit : uint32_t {
  /// The stack of each thread. On an AMD GPU, only of kernels whose need the compiler cannot tell.
  /// On a CPU device, only of kernels written with `<offload/device.h>`.
  stack_size = OL_DEVICE_LIMIT_STACK_SIZE,
  /// The heap behind `malloc` in kernels. Set it before the first kernel that calls `malloc`. Only
  /// an NVIDIA GPU has one.
  heap_size = OL_DEVICE_LIMIT_HEAP_SIZE,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(DeviceLimit value) noexcept {
  switch (value) {
  case DeviceLimit::stack_size: return "OL_DEVICE_LIMIT_STACK_SIZE";
  case DeviceLimit::heap_size: return "OL_DEVICE_LIMIT_HEAP_SIZE";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, DeviceLimit value) { return detail::print(out, value); }

/// What a device can do in one floating-point format.
enum class DeviceFpCapabilityFlags : uint32_t {
  /// Division and square root round as IEEE 754 requires.
  correctly_rounded_divide_sqrt = OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT,
  /// It can round to the nearest value.
  round_to_nearest = OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST,
  /// It can round towards zero.
  round_to_zero = OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO,
  /// It can round towards either infinity.
  round_to_inf = OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF,
  /// It has infinities and NaNs.
  inf_nan = OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN,
  /// It has subnormal numbers.
  denorm = OL_DEVICE_FP_CAPABILITY_FLAG_DENORM,
  /// It has a fused multiply-add.
  fma = OL_DEVICE_FP_CAPABILITY_FLAG_FMA,
  /// The format is emulated in software.
  soft_float = OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(DeviceFpCapabilityFlags value) noexcept {
  switch (value) {
  case DeviceFpCapabilityFlags::correctly_rounded_divide_sqrt: return "OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT";
  case DeviceFpCapabilityFlags::round_to_nearest: return "OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST";
  case DeviceFpCapabilityFlags::round_to_zero: return "OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO";
  case DeviceFpCapabilityFlags::round_to_inf: return "OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF";
  case DeviceFpCapabilityFlags::inf_nan: return "OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN";
  case DeviceFpCapabilityFlags::denorm: return "OL_DEVICE_FP_CAPABILITY_FLAG_DENORM";
  case DeviceFpCapabilityFlags::fma: return "OL_DEVICE_FP_CAPABILITY_FLAG_FMA";
  case DeviceFpCapabilityFlags::soft_float: return "OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, DeviceFpCapabilityFlags value) { return detail::print_bits(out, value); }

constexpr DeviceFpCapabilityFlags operator|(DeviceFpCapabilityFlags a, DeviceFpCapabilityFlags b) noexcept {
  return static_cast<DeviceFpCapabilityFlags>(static_cast<uint32_t>(a) | static_cast<uint32_t>(b));
}

constexpr DeviceFpCapabilityFlags operator&(DeviceFpCapabilityFlags a, DeviceFpCapabilityFlags b) noexcept {
  return static_cast<DeviceFpCapabilityFlags>(static_cast<uint32_t>(a) & static_cast<uint32_t>(b));
}

/// The properties of a device.
enum class DeviceInfo : uint32_t {
  /// The device's class.
  type = OL_DEVICE_INFO_TYPE,
  /// The platform it belongs to.
  platform = OL_DEVICE_INFO_PLATFORM,
  /// Its name.
  name = OL_DEVICE_INFO_NAME,
  /// The name it is sold under.
  product_name = OL_DEVICE_INFO_PRODUCT_NAME,
  /// A text that tells it from every other device.
  uid = OL_DEVICE_INFO_UID,
  /// Who makes it.
  vendor = OL_DEVICE_INFO_VENDOR,
  /// The version of its driver.
  driver_version = OL_DEVICE_INFO_DRIVER_VERSION,
  /// The most threads in a group.
  max_work_group_size = OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE,
  /// The most threads along each axis of a group.
  max_work_group_size_per_dimension = OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION,
  /// The most threads in a launch.
  max_work_size = OL_DEVICE_INFO_MAX_WORK_SIZE,
  /// The most threads along each axis of a launch.
  max_work_size_per_dimension = OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION,
  /// The maker's number, such as its PCI vendor ID.
  vendor_id = OL_DEVICE_INFO_VENDOR_ID,
  /// How many cores, multiprocessors or compute units it has.
  num_compute_units = OL_DEVICE_INFO_NUM_COMPUTE_UNITS,
  /// Their highest clock rate, in MHz.
  max_clock_frequency = OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY,
  /// The memory's clock rate, in MHz.
  memory_clock_rate = OL_DEVICE_INFO_MEMORY_CLOCK_RATE,
  /// The width of a device address.
  address_bits = OL_DEVICE_INFO_ADDRESS_BITS,
  /// The largest allocation, in bytes.
  max_mem_alloc_size = OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE,
  /// The bytes of device memory.
  global_mem_size = OL_DEVICE_INFO_GLOBAL_MEM_SIZE,
  /// The bytes of shared memory that a group may use.
  work_group_local_mem_size = OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE,
  /// The threads in a warp.
  num_lanes = OL_DEVICE_INFO_NUM_LANES,
  /// What it can do in single precision.
  single_fp_config = OL_DEVICE_INFO_SINGLE_FP_CONFIG,
  /// What it can do in double precision.
  double_fp_config = OL_DEVICE_INFO_DOUBLE_FP_CONFIG,
  /// What it can do in half precision.
  half_fp_config = OL_DEVICE_INFO_HALF_FP_CONFIG,
  /// The elements in a native vector of `char`.
  native_vector_width_char = OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR,
  /// The elements in a native vector of `short`.
  native_vector_width_short = OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT,
  /// The elements in a native vector of `int`.
  native_vector_width_int = OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT,
  /// The elements in a native vector of `long`.
  native_vector_width_long = OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG,
  /// The elements in a native vector of `float`.
  native_vector_width_float = OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT,
  /// The elements in a native vector of `double`.
  native_vector_width_double = OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE,
  /// The elements in a native vector of half-precision numbers.
  native_vector_width_half = OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF,
  /// Whether it has single precision.
  single_fp_support = OL_DEVICE_INFO_SINGLE_FP_SUPPORT,
  /// Whether it has double precision.
  double_fp_support = OL_DEVICE_INFO_DOUBLE_FP_SUPPORT,
  /// Whether it has half precision.
  half_fp_support = OL_DEVICE_INFO_HALF_FP_SUPPORT,
  /// Whether it takes cooperative launches.
  cooperative_launch_support = OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT,
  /// Which of the platform's drivers serves it. The devices of a context share one.
  driver_id = OL_DEVICE_INFO_DRIVER_ID,
  /// Its architecture, such as `sm_80`.
  compute_unit_kind = OL_DEVICE_INFO_COMPUTE_UNIT_KIND,
  /// The rate of the clock that kernels read, in Hz; 0 if the driver does not tell.
  timestamp_frequency = OL_DEVICE_INFO_TIMESTAMP_FREQUENCY,
  /// How many warps can be resident at once.
  hardware_parallelism = OL_DEVICE_INFO_HARDWARE_PARALLELISM,
  /// The group size to use when nothing suggests another.
  launch_default_work_group_size = OL_DEVICE_INFO_LAUNCH_DEFAULT_WORK_GROUP_SIZE,
  /// The group count to use when nothing suggests another.
  launch_default_num_work_groups = OL_DEVICE_INFO_LAUNCH_DEFAULT_NUM_WORK_GROUPS,
  /// The most groups in a launch.
  launch_max_num_work_groups = OL_DEVICE_INFO_LAUNCH_MAX_NUM_WORK_GROUPS,
  /// The most threads in a launch's grid; 0 for no limit.
  launch_max_grid_size = OL_DEVICE_INFO_LAUNCH_MAX_GRID_SIZE,
  /// The vendor runtime's handle for the device, such as a `CUdevice`.
  native_handle = OL_DEVICE_INFO_NATIVE_HANDLE,
  /// The vendor runtime's handle for its platform.
  native_platform_handle = OL_DEVICE_INFO_NATIVE_PLATFORM_HANDLE,
  /// Whether using host memory in place beats copying it.
  preferred_location_host = OL_DEVICE_INFO_PREFERRED_LOCATION_HOST,
  /// The most bytes that the host should store straight into device memory; 0 for none.
  max_direct_write_size = OL_DEVICE_INFO_MAX_DIRECT_WRITE_SIZE,
  /// (Extension) The family that drives it where it is. Never `REMOTE`.
  backend = OL_DEVICE_INFO_BACKEND,
  /// (Extension) The name of the peer that has it; empty for a device of this process.
  peer = OL_DEVICE_INFO_PEER,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(DeviceInfo value) noexcept {
  switch (value) {
  case DeviceInfo::type: return "OL_DEVICE_INFO_TYPE";
  case DeviceInfo::platform: return "OL_DEVICE_INFO_PLATFORM";
  case DeviceInfo::name: return "OL_DEVICE_INFO_NAME";
  case DeviceInfo::product_name: return "OL_DEVICE_INFO_PRODUCT_NAME";
  case DeviceInfo::uid: return "OL_DEVICE_INFO_UID";
  case DeviceInfo::vendor: return "OL_DEVICE_INFO_VENDOR";
  case DeviceInfo::driver_version: return "OL_DEVICE_INFO_DRIVER_VERSION";
  case DeviceInfo::max_work_group_size: return "OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE";
  case DeviceInfo::max_work_group_size_per_dimension: return "OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION";
  case DeviceInfo::max_work_size: return "OL_DEVICE_INFO_MAX_WORK_SIZE";
  case DeviceInfo::max_work_size_per_dimension: return "OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION";
  case DeviceInfo::vendor_id: return "OL_DEVICE_INFO_VENDOR_ID";
  case DeviceInfo::num_compute_units: return "OL_DEVICE_INFO_NUM_COMPUTE_UNITS";
  case DeviceInfo::max_clock_frequency: return "OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY";
  case DeviceInfo::memory_clock_rate: return "OL_DEVICE_INFO_MEMORY_CLOCK_RATE";
  case DeviceInfo::address_bits: return "OL_DEVICE_INFO_ADDRESS_BITS";
  case DeviceInfo::max_mem_alloc_size: return "OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE";
  case DeviceInfo::global_mem_size: return "OL_DEVICE_INFO_GLOBAL_MEM_SIZE";
  case DeviceInfo::work_group_local_mem_size: return "OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE";
  case DeviceInfo::num_lanes: return "OL_DEVICE_INFO_NUM_LANES";
  case DeviceInfo::single_fp_config: return "OL_DEVICE_INFO_SINGLE_FP_CONFIG";
  case DeviceInfo::double_fp_config: return "OL_DEVICE_INFO_DOUBLE_FP_CONFIG";
  case DeviceInfo::half_fp_config: return "OL_DEVICE_INFO_HALF_FP_CONFIG";
  case DeviceInfo::native_vector_width_char: return "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR";
  case DeviceInfo::native_vector_width_short: return "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT";
  case DeviceInfo::native_vector_width_int: return "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT";
  case DeviceInfo::native_vector_width_long: return "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG";
  case DeviceInfo::native_vector_width_float: return "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT";
  case DeviceInfo::native_vector_width_double: return "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE";
  case DeviceInfo::native_vector_width_half: return "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF";
  case DeviceInfo::single_fp_support: return "OL_DEVICE_INFO_SINGLE_FP_SUPPORT";
  case DeviceInfo::double_fp_support: return "OL_DEVICE_INFO_DOUBLE_FP_SUPPORT";
  case DeviceInfo::half_fp_support: return "OL_DEVICE_INFO_HALF_FP_SUPPORT";
  case DeviceInfo::cooperative_launch_support: return "OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT";
  case DeviceInfo::driver_id: return "OL_DEVICE_INFO_DRIVER_ID";
  case DeviceInfo::compute_unit_kind: return "OL_DEVICE_INFO_COMPUTE_UNIT_KIND";
  case DeviceInfo::timestamp_frequency: return "OL_DEVICE_INFO_TIMESTAMP_FREQUENCY";
  case DeviceInfo::hardware_parallelism: return "OL_DEVICE_INFO_HARDWARE_PARALLELISM";
  case DeviceInfo::launch_default_work_group_size: return "OL_DEVICE_INFO_LAUNCH_DEFAULT_WORK_GROUP_SIZE";
  case DeviceInfo::launch_default_num_work_groups: return "OL_DEVICE_INFO_LAUNCH_DEFAULT_NUM_WORK_GROUPS";
  case DeviceInfo::launch_max_num_work_groups: return "OL_DEVICE_INFO_LAUNCH_MAX_NUM_WORK_GROUPS";
  case DeviceInfo::launch_max_grid_size: return "OL_DEVICE_INFO_LAUNCH_MAX_GRID_SIZE";
  case DeviceInfo::native_handle: return "OL_DEVICE_INFO_NATIVE_HANDLE";
  case DeviceInfo::native_platform_handle: return "OL_DEVICE_INFO_NATIVE_PLATFORM_HANDLE";
  case DeviceInfo::preferred_location_host: return "OL_DEVICE_INFO_PREFERRED_LOCATION_HOST";
  case DeviceInfo::max_direct_write_size: return "OL_DEVICE_INFO_MAX_DIRECT_WRITE_SIZE";
  case DeviceInfo::backend: return "OL_DEVICE_INFO_BACKEND";
  case DeviceInfo::peer: return "OL_DEVICE_INFO_PEER";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, DeviceInfo value) { return detail::print(out, value); }

/// The properties of a context.
enum class ContextInfo : uint32_t {
  /// How many devices the context has.
  num_devices = OL_CONTEXT_INFO_NUM_DEVICES,
  /// Its devices.
  devices = OL_CONTEXT_INFO_DEVICES,
  /// Their platform.
  platform = OL_CONTEXT_INFO_PLATFORM,
  /// The vendor runtime's handle for the context, such as the primary `CUcontext` of its first
  /// device.
  native_handle = OL_CONTEXT_INFO_NATIVE_HANDLE,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(ContextInfo value) noexcept {
  switch (value) {
  case ContextInfo::num_devices: return "OL_CONTEXT_INFO_NUM_DEVICES";
  case ContextInfo::devices: return "OL_CONTEXT_INFO_DEVICES";
  case ContextInfo::platform: return "OL_CONTEXT_INFO_PLATFORM";
  case ContextInfo::native_handle: return "OL_CONTEXT_INFO_NATIVE_HANDLE";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, ContextInfo value) { return detail::print(out, value); }

/// Where an allocation lives, and who can reach it.
enum class AllocType : uint32_t {
  /// In host memory that the context's devices can reach.
  host = OL_ALLOC_TYPE_HOST,
  /// In the memory of one device.
  device = OL_ALLOC_TYPE_DEVICE,
  /// At one address for host and device, moving to whichever uses it.
  managed = OL_ALLOC_TYPE_MANAGED,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(AllocType value) noexcept {
  switch (value) {
  case AllocType::host: return "OL_ALLOC_TYPE_HOST";
  case AllocType::device: return "OL_ALLOC_TYPE_DEVICE";
  case AllocType::managed: return "OL_ALLOC_TYPE_MANAGED";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, AllocType value) { return detail::print(out, value); }

/// Options for registering and unregistering host memory.
enum class MemoryRegisterFlags : uint32_t {
  /// Pin a range that is not yet pinned.
  lock_memory = OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY,
  /// Treat a range that is not registered as an error.
  unlock_memory = OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(MemoryRegisterFlags value) noexcept {
  switch (value) {
  case MemoryRegisterFlags::lock_memory: return "OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY";
  case MemoryRegisterFlags::unlock_memory: return "OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, MemoryRegisterFlags value) { return detail::print_bits(out, value); }

constexpr MemoryRegisterFlags operator|(MemoryRegisterFlags a, MemoryRegisterFlags b) noexcept {
  return static_cast<MemoryRegisterFlags>(static_cast<uint32_t>(a) | static_cast<uint32_t>(b));
}

constexpr MemoryRegisterFlags operator&(MemoryRegisterFlags a, MemoryRegisterFlags b) noexcept {
  return static_cast<MemoryRegisterFlags>(static_cast<uint32_t>(a) & static_cast<uint32_t>(b));
}

/// The direction of a prefetch.
enum class MemMigrationFlags : uint32_t {
  /// Towards the queue's device. This is the default.
  host_to_device = OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE,
  /// Towards the host. It wins if both are set.
  device_to_host = OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(MemMigrationFlags value) noexcept {
  switch (value) {
  case MemMigrationFlags::host_to_device: return "OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE";
  case MemMigrationFlags::device_to_host: return "OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, MemMigrationFlags value) { return detail::print_bits(out, value); }

constexpr MemMigrationFlags operator|(MemMigrationFlags a, MemMigrationFlags b) noexcept {
  return static_cast<MemMigrationFlags>(static_cast<uint32_t>(a) | static_cast<uint32_t>(b));
}

constexpr MemMigrationFlags operator&(MemMigrationFlags a, MemMigrationFlags b) noexcept {
  return static_cast<MemMigrationFlags>(static_cast<uint32_t>(a) & static_cast<uint32_t>(b));
}

/// The properties of an allocation.
enum class MemInfo : uint32_t {
  /// The device that owns the allocation. Reading it for a host allocation gives
  /// `INVALID_ARGUMENT`, though the size query succeeds.
  device = OL_MEM_INFO_DEVICE,
  /// Its first byte.
  base = OL_MEM_INFO_BASE,
  /// Its size in bytes.
  size = OL_MEM_INFO_SIZE,
  /// Its type.
  type = OL_MEM_INFO_TYPE,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(MemInfo value) noexcept {
  switch (value) {
  case MemInfo::device: return "OL_MEM_INFO_DEVICE";
  case MemInfo::base: return "OL_MEM_INFO_BASE";
  case MemInfo::size: return "OL_MEM_INFO_SIZE";
  case MemInfo::type: return "OL_MEM_INFO_TYPE";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, MemInfo value) { return detail::print(out, value); }

/// The properties of a queue.
enum class QueueInfo : uint32_t {
  /// The device that runs the queue's work.
  device = OL_QUEUE_INFO_DEVICE,
  /// The context that owns it.
  context = OL_QUEUE_INFO_CONTEXT,
  /// Whether all its work is done.
  empty = OL_QUEUE_INFO_EMPTY,
  /// The vendor runtime's handle for the queue, such as a `CUstream`.
  native_handle = OL_QUEUE_INFO_NATIVE_HANDLE,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(QueueInfo value) noexcept {
  switch (value) {
  case QueueInfo::device: return "OL_QUEUE_INFO_DEVICE";
  case QueueInfo::context: return "OL_QUEUE_INFO_CONTEXT";
  case QueueInfo::empty: return "OL_QUEUE_INFO_EMPTY";
  case QueueInfo::native_handle: return "OL_QUEUE_INFO_NATIVE_HANDLE";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, QueueInfo value) { return detail::print(out, value); }

/// Options for an event. Despite the name, these are not bits.
enum class EventFlags : uint32_t {
  /// An event that only orders work.
  none = OL_EVENT_FLAGS_NONE,
  /// An event that also records when it completes.
  enable_profiling = OL_EVENT_FLAGS_ENABLE_PROFILING,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(EventFlags value) noexcept {
  switch (value) {
  case EventFlags::none: return "OL_EVENT_FLAGS_NONE";
  case EventFlags::enable_profiling: return "OL_EVENT_FLAGS_ENABLE_PROFILING";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, EventFlags value) { return detail::print(out, value); }

/// The properties of an event.
enum class EventInfo : uint32_t {
  /// The queue the event was created on.
  queue = OL_EVENT_INFO_QUEUE,
  /// Whether the work before it is done.
  is_complete = OL_EVENT_INFO_IS_COMPLETE,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(EventInfo value) noexcept {
  switch (value) {
  case EventInfo::queue: return "OL_EVENT_INFO_QUEUE";
  case EventInfo::is_complete: return "OL_EVENT_INFO_IS_COMPLETE";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, EventInfo value) { return detail::print(out, value); }

/// The properties of a program.
enum class ProgramInfo : uint32_t {
  /// The library's copy of the image, which the host may read while the program lives.
  image_base = OL_PROGRAM_INFO_IMAGE_BASE,
  /// The bytes in the image.
  image_size = OL_PROGRAM_INFO_IMAGE_SIZE,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(ProgramInfo value) noexcept {
  switch (value) {
  case ProgramInfo::image_base: return "OL_PROGRAM_INFO_IMAGE_BASE";
  case ProgramInfo::image_size: return "OL_PROGRAM_INFO_IMAGE_SIZE";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, ProgramInfo value) { return detail::print(out, value); }

/// What a symbol names.
enum class SymbolKind : uint32_t {
  /// A function that the host can launch.
  kernel = OL_SYMBOL_KIND_KERNEL,
  /// A variable in device memory.
  global_variable = OL_SYMBOL_KIND_GLOBAL_VARIABLE,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(SymbolKind value) noexcept {
  switch (value) {
  case SymbolKind::kernel: return "OL_SYMBOL_KIND_KERNEL";
  case SymbolKind::global_variable: return "OL_SYMBOL_KIND_GLOBAL_VARIABLE";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, SymbolKind value) { return detail::print(out, value); }

/// The properties of a symbol.
enum class SymbolInfo : uint32_t {
  /// What the symbol names.
  kind = OL_SYMBOL_INFO_KIND,
  /// A variable's address on the device.
  global_variable_address = OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS,
  /// A variable's size in bytes.
  global_variable_size = OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE,
  /// The symbol's name.
  name = OL_SYMBOL_INFO_NAME,
  /// The bytes of shared memory that a kernel declares.
  kernel_static_block_mem_size = OL_SYMBOL_INFO_KERNEL_STATIC_BLOCK_MEM_SIZE,
  /// The most threads in a group of a kernel.
  kernel_max_threads = OL_SYMBOL_INFO_KERNEL_MAX_THREADS,
  /// A variable's initial value in the library's copy of the image; null if the image holds no
  /// bytes for it.
  global_variable_host_address = OL_SYMBOL_INFO_GLOBAL_VARIABLE_HOST_ADDRESS,
  /// (Extension) A kernel's parameters, in order.
  kernel_parameters = OL_SYMBOL_INFO_KERNEL_PARAMETERS,
  /// (Extension) The address by which other code on a CPU device can call a plain kernel.
  kernel_address = OL_SYMBOL_INFO_KERNEL_ADDRESS,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(SymbolInfo value) noexcept {
  switch (value) {
  case SymbolInfo::kind: return "OL_SYMBOL_INFO_KIND";
  case SymbolInfo::global_variable_address: return "OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS";
  case SymbolInfo::global_variable_size: return "OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE";
  case SymbolInfo::name: return "OL_SYMBOL_INFO_NAME";
  case SymbolInfo::kernel_static_block_mem_size: return "OL_SYMBOL_INFO_KERNEL_STATIC_BLOCK_MEM_SIZE";
  case SymbolInfo::kernel_max_threads: return "OL_SYMBOL_INFO_KERNEL_MAX_THREADS";
  case SymbolInfo::global_variable_host_address: return "OL_SYMBOL_INFO_GLOBAL_VARIABLE_HOST_ADDRESS";
  case SymbolInfo::kernel_parameters: return "OL_SYMBOL_INFO_KERNEL_PARAMETERS";
  case SymbolInfo::kernel_address: return "OL_SYMBOL_INFO_KERNEL_ADDRESS";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, SymbolInfo value) { return detail::print(out, value); }

/// Which option a launch property sets.
enum class KernelLaunchPropType : uint32_t {
  /// The end of the list.
  none = OL_KERNEL_LAUNCH_PROP_TYPE_NONE,
  /// `data` is a `bool *`: whether all groups run at once, so that they can wait for each other.
  is_cooperative = OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE,
  /// (Extension) `data` is a `bool *`: whether a CPU device calls a plain kernel as a C function
  /// with one integer or pointer parameter, of at most 8 bytes, for each argument. For other
  /// kernels it lets an argument be wider than its parameter.
  word_arguments = OL_KERNEL_LAUNCH_PROP_TYPE_WORD_ARGUMENTS,
  /// (Extension) `data` is a `uint64_t *`: with `WORD_ARGUMENTS`, bit `i` says that a plain
  /// kernel's parameter `i` is a `float` or a `double`. Other kernels ignore it.
  float_arguments = OL_KERNEL_LAUNCH_PROP_TYPE_FLOAT_ARGUMENTS,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(KernelLaunchPropType value) noexcept {
  switch (value) {
  case KernelLaunchPropType::none: return "OL_KERNEL_LAUNCH_PROP_TYPE_NONE";
  case KernelLaunchPropType::is_cooperative: return "OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE";
  case KernelLaunchPropType::word_arguments: return "OL_KERNEL_LAUNCH_PROP_TYPE_WORD_ARGUMENTS";
  case KernelLaunchPropType::float_arguments: return "OL_KERNEL_LAUNCH_PROP_TYPE_FLOAT_ARGUMENTS";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, KernelLaunchPropType value) { return detail::print(out, value); }

/// (Extension) How an image encodes its code.
enum class ImageFormat : uint32_t {
  /// Machine code: a CPU's shared object, a cubin, or an AMD code object.
  elf = OL_IMAGE_FORMAT_ELF,
  /// NVIDIA's assembly text, with or without a final NUL.
  ptx = OL_IMAGE_FORMAT_PTX,
  /// Cubins and PTX for several of NVIDIA's architectures.
  fat_binary = OL_IMAGE_FORMAT_FAT_BINARY,
  /// LLVM bitcode.
  bitcode = OL_IMAGE_FORMAT_BITCODE,
  /// SPIR-V.
  spirv = OL_IMAGE_FORMAT_SPIRV,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(ImageFormat value) noexcept {
  switch (value) {
  case ImageFormat::elf: return "OL_IMAGE_FORMAT_ELF";
  case ImageFormat::ptx: return "OL_IMAGE_FORMAT_PTX";
  case ImageFormat::fat_binary: return "OL_IMAGE_FORMAT_FAT_BINARY";
  case ImageFormat::bitcode: return "OL_IMAGE_FORMAT_BITCODE";
  case ImageFormat::spirv: return "OL_IMAGE_FORMAT_SPIRV";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, ImageFormat value) { return detail::print(out, value); }

/// (Extension) How an image holds a variable's initial value.
enum class ImageStorage : uint32_t {
  /// As it will be in memory. Only such a value can be written.
  plain = OL_IMAGE_STORAGE_PLAIN,
  /// With placeholders for addresses that the loader fills in.
  relocated = OL_IMAGE_STORAGE_RELOCATED,
  /// Not at all: it is zeros.
  zero = OL_IMAGE_STORAGE_ZERO,
  /// As PTX text, or in compressed code.
  encoded = OL_IMAGE_STORAGE_ENCODED,
  /// As a PTX expression that only the driver evaluates. It cannot be read.
  unknown = OL_IMAGE_STORAGE_UNKNOWN,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(ImageStorage value) noexcept {
  switch (value) {
  case ImageStorage::plain: return "OL_IMAGE_STORAGE_PLAIN";
  case ImageStorage::relocated: return "OL_IMAGE_STORAGE_RELOCATED";
  case ImageStorage::zero: return "OL_IMAGE_STORAGE_ZERO";
  case ImageStorage::encoded: return "OL_IMAGE_STORAGE_ENCODED";
  case ImageStorage::unknown: return "OL_IMAGE_STORAGE_UNKNOWN";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, ImageStorage value) { return detail::print(out, value); }

/// (Extension) The properties of an image.
enum class ImageInfo : uint32_t {
  /// How it encodes its code.
  format = OL_IMAGE_INFO_FORMAT,
  /// What it was built for, such as `x86_64`, `sm_90a` or `gfx90a:xnack+`. A fat binary lists all
  /// of its own: `sm_80, sm_90`.
  architecture = OL_IMAGE_INFO_ARCHITECTURE,
  /// The family of devices that it is for.
  backend = OL_IMAGE_INFO_BACKEND,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(ImageInfo value) noexcept {
  switch (value) {
  case ImageInfo::format: return "OL_IMAGE_INFO_FORMAT";
  case ImageInfo::architecture: return "OL_IMAGE_INFO_ARCHITECTURE";
  case ImageInfo::backend: return "OL_IMAGE_INFO_BACKEND";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, ImageInfo value) { return detail::print(out, value); }

/// (Extension) What a kernel was doing with the address at which it faulted.
enum class FaultAccess : uint32_t {
  /// The fault has no address, or the device cannot tell it.
  unknown = OL_FAULT_ACCESS_UNKNOWN,
  /// Reading it.
  read = OL_FAULT_ACCESS_READ,
  /// Writing it.
  write = OL_FAULT_ACCESS_WRITE,
  /// Running code there.
  execute = OL_FAULT_ACCESS_EXECUTE,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(FaultAccess value) noexcept {
  switch (value) {
  case FaultAccess::unknown: return "OL_FAULT_ACCESS_UNKNOWN";
  case FaultAccess::read: return "OL_FAULT_ACCESS_READ";
  case FaultAccess::write: return "OL_FAULT_ACCESS_WRITE";
  case FaultAccess::execute: return "OL_FAULT_ACCESS_EXECUTE";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, FaultAccess value) { return detail::print(out, value); }

/// (Extension) The properties of the fault that has stopped a device.
enum class FaultInfo : uint32_t {
  /// A few words, such as a signal's name. Empty until a call has failed because of a fault, and on
  /// a device that keeps no record.
  cause = OL_FAULT_INFO_CAUSE,
  /// What the kernel was doing with `ADDRESS`.
  access = OL_FAULT_INFO_ACCESS,
  /// The address, unless `ACCESS` is `UNKNOWN`.
  address = OL_FAULT_INFO_ADDRESS,
  /// A device address in the faulting instruction, then one in each call that led there. Empty if
  /// the fault was noticed only later.
  call_stack = OL_FAULT_INFO_CALL_STACK,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(FaultInfo value) noexcept {
  switch (value) {
  case FaultInfo::cause: return "OL_FAULT_INFO_CAUSE";
  case FaultInfo::access: return "OL_FAULT_INFO_ACCESS";
  case FaultInfo::address: return "OL_FAULT_INFO_ADDRESS";
  case FaultInfo::call_stack: return "OL_FAULT_INFO_CALL_STACK";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, FaultInfo value) { return detail::print(out, value); }

/// (Extension) What an activity does. Ignore kinds that you do not know.
enum class ActivityKind : uint32_t {
  /// Creates `Program` from `Bytes` bytes of images.
  load = OL_ACTIVITY_KIND_LOAD,
  /// Destroys `Program`.
  unload = OL_ACTIVITY_KIND_UNLOAD,
  /// Allocates `Bytes` bytes of `AllocType` at `Dst`.
  alloc = OL_ACTIVITY_KIND_ALLOC,
  /// Frees `Bytes` bytes of `AllocType` at `Dst`.
  free = OL_ACTIVITY_KIND_FREE,
  /// Copies `Bytes` bytes from `Src` to `Dst`, or reads or writes a global.
  copy = OL_ACTIVITY_KIND_COPY,
  /// Fills `Bytes` bytes at `Dst`.
  fill = OL_ACTIVITY_KIND_FILL,
  /// Runs the kernel `Symbol`.
  launch = OL_ACTIVITY_KIND_LAUNCH,
  /// Holds up the caller until `Queue`, or one of its events, is done.
  wait = OL_ACTIVITY_KIND_WAIT,
  /// Runs a host function in its turn on `Queue`.
  host_function = OL_ACTIVITY_KIND_HOST_FUNCTION,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(ActivityKind value) noexcept {
  switch (value) {
  case ActivityKind::load: return "OL_ACTIVITY_KIND_LOAD";
  case ActivityKind::unload: return "OL_ACTIVITY_KIND_UNLOAD";
  case ActivityKind::alloc: return "OL_ACTIVITY_KIND_ALLOC";
  case ActivityKind::free: return "OL_ACTIVITY_KIND_FREE";
  case ActivityKind::copy: return "OL_ACTIVITY_KIND_COPY";
  case ActivityKind::fill: return "OL_ACTIVITY_KIND_FILL";
  case ActivityKind::launch: return "OL_ACTIVITY_KIND_LAUNCH";
  case ActivityKind::wait: return "OL_ACTIVITY_KIND_WAIT";
  case ActivityKind::host_function: return "OL_ACTIVITY_KIND_HOST_FUNCTION";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, ActivityKind value) { return detail::print(out, value); }

/// (Extension) Which of an activity's two records this is.
enum class ActivityPhase : uint32_t {
  /// The call has been made.
  begin = OL_ACTIVITY_PHASE_BEGIN,
  /// The work is over.
  end = OL_ACTIVITY_PHASE_END,
};

/// The name in C; null if the value has none.
constexpr const char *name_of(ActivityPhase value) noexcept {
  switch (value) {
  case ActivityPhase::begin: return "OL_ACTIVITY_PHASE_BEGIN";
  case ActivityPhase::end: return "OL_ACTIVITY_PHASE_END";
  }
  return nullptr;
}

inline std::ostream &operator<<(std::ostream &out, ActivityPhase value) { return detail::print(out, value); }

/// An error record. It belongs to the library and is never freed.
using ErrorStruct = ol_error_struct_t;

/// The place in the caller's source where a call was made.
using CodeLocation = ol_code_location_t;

/// An extent along three axes.
using Dimensions = ol_dimensions_t;

/// Options for starting the library.
using InitArgs = ol_init_args_t;

/// (Extension) One of the copies of a batch.
using Copy = ol_copy_t;

/// (Extension) The shape of a strided copy: planes of rows of contiguous bytes.
using StridedCopy = ol_strided_copy_t;

/// (Extension) Something of the caller's that stands in for a symbol which an image uses but does
/// not define.
using Import = ol_import_t;

/// (Extension) One of the images of a program.
using Module = ol_module_t;

/// (Extension) The value with which a variable starts, in place of the image's.
using InitialValue = ol_initial_value_t;

/// (Extension) The place of one parameter, when all of a kernel's are laid out as a struct.
using KernelParameter = ol_kernel_parameter_t;

/// The geometry of a launch.
using KernelLaunchSizeArgs = ol_kernel_launch_size_args_t;

/// One option of a launch.
using KernelLaunchProp = ol_kernel_launch_prop_t;

/// (Extension) A kernel or global variable of an image. The fields of the other kind are zero.
using ImageSymbol = ol_image_symbol_t;

/// (Extension) One record. It and all that it points to are valid during the callback only. Fields
/// that do not apply are zero, and those that are results are zero until `END`.
using Activity = ol_activity_t;

/// What every function throws when it fails.
class Error : public std::runtime_error {
public:
  Error(Errc code, const std::string &details) : std::runtime_error(details), code_(code) {}
  Errc code() const noexcept { return code_; }

private:
  Errc code_;
};

/// Throws if a function of the C API has failed.
inline void check(ol_result_t result) {
  if (result)
    throw Error(static_cast<Errc>(result->Code), result->Details);
}

namespace detail {
template <class Container> using ElementOf = std::remove_pointer_t<decltype(std::data(std::declval<Container &>()))>;

/// True of an owning handle and the one that it extends.
template <class Element, class T>
constexpr bool is_laid_out_as = std::is_convertible_v<Element *, const T *> && sizeof(Element) == sizeof(T);
} // namespace detail

/// Elements that a call reads: a contiguous container, a list in braces, or a pointer and a count.
template <class T> class Span {
public:
  Span() = default;
  Span(const T *data, size_t size) : data_(data), size_(size) {}
  Span(std::initializer_list<T> list) : Span(list.begin(), list.size()) {}
  template <class Container, class Element = detail::ElementOf<const Container>,
            class = std::enable_if_t<detail::is_laid_out_as<Element, T>>>
  Span(const Container &container) : Span(std::data(container), std::size(container)) {}

  const T *data() const noexcept { return data_; }
  size_t size() const noexcept { return size_; }

private:
  const T *data_ = nullptr;
  size_t size_ = 0;
};

/// Bytes that a call reads: those of a contiguous container, or a pointer and a count.
class Bytes {
public:
  Bytes() = default;
  Bytes(const void *data, size_t size) : data_(data), size_(size) {}
  template <class Container, class Element = detail::ElementOf<const Container>,
            class = std::enable_if_t<std::is_trivially_copyable_v<Element>>>
  Bytes(const Container &container) : Bytes(std::data(container), std::size(container) * sizeof(Element)) {}

  const void *data() const noexcept { return data_; }
  size_t size() const noexcept { return size_; }

private:
  const void *data_ = nullptr;
  size_t size_ = 0;
};

/// Memory of a context. Before it is freed, it waits for the queues that it was given to.
class Allocation {
public:
  Allocation() = default;
  /// Takes over what `olMemAlloc` or one of its kin has given.
  Allocation(ol_context_handle_t context, void *address, size_t size) : state_(new State{context, address, size, {}, {}}) {}

  /// The first byte. Work that is given a bare address is not waited for.
  template <class T = void> T *data() const noexcept { return static_cast<T *>(state_ ? state_->address : nullptr); }
  size_t size() const noexcept { return state_ ? state_->size : 0; }
  explicit operator bool() const noexcept { return state_ != nullptr; }
  void reset() noexcept { state_.reset(); }

  /// The device that has it; null for host memory.
  ol_device_handle_t raw_device() const {
    void *address = lend(nullptr);
    ol_alloc_type_t type{};
    ol_device_handle_t device = nullptr;
    check(olGetMemInfo(state_->context, address, OL_MEM_INFO_TYPE, sizeof type, &type));
    if (type != OL_ALLOC_TYPE_HOST)
      check(olGetMemInfo(state_->context, address, OL_MEM_INFO_DEVICE, sizeof device, &device));
    return device;
  }

  /// The first byte, for work on `queue`, which may be null.
  void *lend(ol_queue_handle_t queue) const {
    if (!state_)
      throw Error(Errc::invalid_null_pointer, "the allocation is empty, or was moved from");
    if (queue) {
      std::lock_guard<std::mutex> lock(state_->mutex);
      state_->queues.insert(queue);
    }
    return state_->address;
  }

private:
  struct State {
    ol_context_handle_t context;
    void *address;
    size_t size;
    std::mutex mutex;
    std::unordered_set<ol_queue_handle_t> queues;

    // A queue or a context that is gone has done its waiting.
    ~State() {
      for (ol_queue_handle_t queue : queues)
        olSyncQueue(queue);
      olMemFree(context, address);
    }
  };
  std::unique_ptr<State> state_;
};

/// An allocation or a pointer, as an argument.
template <class Void> class BasicAddress {
public:
  BasicAddress(Void *pointer) : pointer_(pointer) {}
  BasicAddress(const Allocation &allocation) : allocation_(&allocation) {}
  Void *lend(ol_queue_handle_t queue) const { return allocation_ ? allocation_->lend(queue) : pointer_; }

private:
  Void *pointer_ = nullptr;
  const Allocation *allocation_ = nullptr;
};

using Address = BasicAddress<void>;
using ConstAddress = BasicAddress<const void>;

namespace detail {

/// How long the library uses a callback, and so where its exception goes.
enum class Use {
  /// Until the call returns, which throws it again.
  visit,
  /// Once, in a queue, whose `sync` throws it again.
  queued,
  /// From now on. There is no caller to tell, so it is printed.
  lasting,
};

inline void report(const std::exception_ptr &failure) noexcept {
  try {
    if (failure)
      std::rethrow_exception(failure);
  } catch (const std::exception &exception) {
    std::fprintf(stderr, "offload: a callback threw: %s\n", exception.what());
  } catch (...) {
    std::fputs("offload: a callback threw\n", stderr);
  }
}

inline thread_local int callback_depth = 0;

struct AnyClosure {
  explicit AnyClosure(Use kind) : use(kind) {}
  virtual ~AnyClosure() { report(failure); }

  void rethrow() {
    if (failure)
      std::rethrow_exception(std::exchange(failure, nullptr));
  }

  const Use use;
  std::exception_ptr failure;
  std::atomic<bool> has_run{false};
};

template <class Signature> struct Closure;

template <class Result, class... Params> struct Closure<Result(Params...)> : AnyClosure {
  Closure(Use kind, std::function<Result(Params...)> body) : AnyClosure(kind), function(std::move(body)) {}

  static Result call(void *data, Params... params) noexcept {
    struct Running {
      Closure &self;
      ~Running() {
        --callback_depth;
        self.has_run = true;
      }
    } running{*static_cast<Closure *>(data)};
    ++callback_depth;
    try {
      return running.self.function(params...);
    } catch (...) {
      if (running.self.use == Use::lasting)
        report(std::current_exception());
      else
        running.self.failure = std::current_exception();
      return Result();
    }
  }

  std::function<Result(Params...)> function;
};

/// The closures that the library may still call, by the handle that they end with. None is destroyed under the lock.
class Closures {
public:
  static void keep(const void *owner, std::shared_ptr<AnyClosure> closure) {
    List spent;
    std::lock_guard<std::mutex> lock(all().mutex);
    List &list = all().lists[owner];
    for (; !list.empty() && is_spent(list.front()) && !list.front()->failure; list.pop_front())
      spent.push_back(std::move(list.front()));
    list.push_back(std::move(closure));
  }

  /// Throws the first exception of the host functions that have run.
  static void rethrow(const void *queue) {
    for (const auto &closure : take(queue, is_spent))
      closure->rethrow();
  }

  /// From within a callback, one may still be running, and so stays.
  static void forget(const void *owner) {
    take(owner, [](const auto &closure) { return callback_depth == 0 || is_spent(closure); });
  }

private:
  using List = std::deque<std::shared_ptr<AnyClosure>>;

  static bool is_spent(const std::shared_ptr<AnyClosure> &closure) { return closure->use == Use::queued && closure->has_run; }

  template <class Predicate> static std::vector<std::shared_ptr<AnyClosure>> take(const void *owner, Predicate is_taken) {
    std::vector<std::shared_ptr<AnyClosure>> taken;
    std::lock_guard<std::mutex> lock(all().mutex);
    if (auto found = all().lists.find(owner); found != all().lists.end()) {
      List left;
      for (auto &closure : found->second)
        is_taken(closure) ? taken.push_back(std::move(closure)) : left.push_back(std::move(closure));
      if (found->second = std::move(left); found->second.empty())
        all().lists.erase(found);
    }
    return taken;
  }

  /// Never destroyed, since handles may be static too.
  static Closures &all() {
    static Closures *closures = new Closures;
    return *closures;
  }

  std::mutex mutex;
  std::unordered_map<const void *, List> lists;
};

template <class Count> Count common_count(std::initializer_list<size_t> sizes) {
  if (std::min(sizes) != std::max(sizes))
    throw Error(Errc::invalid_size, "arrays that go together differ in length");
  if (std::max(sizes) > std::numeric_limits<Count>::max())
    throw Error(Errc::invalid_size, "an array is too long");
  return static_cast<Count>(*sizes.begin());
}

template <class T> auto raw_handles(Span<T> handles) {
  std::vector<typename T::Raw> raw;
  for (size_t i = 0; i < handles.size(); i++)
    raw.push_back(handles.data()[i].raw());
  return raw;
}

template <class T> std::vector<T> terminated(Span<T> values) {
  std::vector<T> list(values.data(), values.data() + values.size());
  list.emplace_back();
  return list;
}

template <class T, class Raw, class Query, class... Args> T one(Query query, Args... args) {
  Raw value{};
  check(query(args..., sizeof value, &value));
  return T(value);
}

template <class T, class Raw, class Size, class Query, class... Args>
std::vector<T> many(Size size, Query query, Args... args) {
  size_t bytes = 0;
  check(size(args..., &bytes));
  std::vector<Raw> values(bytes / sizeof(Raw));
  if (bytes)
    check(query(args..., bytes, values.data()));
  std::vector<T> answer;
  for (const Raw &value : values)
    answer.push_back(T(value));
  return answer;
}

template <class... Args> std::string text(Args... args) { return many<char, char>(args...).data(); }

} // namespace detail

/// Names an object, or none. Once the object is gone, using the handle throws.
template <class RawHandle> class Handle {
public:
  using Raw = RawHandle;

  Handle() = default;
  explicit Handle(Raw handle) noexcept : raw_(handle) {}

  Raw raw() const noexcept { return raw_; }
  explicit operator bool() const noexcept { return raw_ != nullptr; }
  friend bool operator==(Handle a, Handle b) noexcept { return a.raw_ == b.raw_; }
  friend bool operator!=(Handle a, Handle b) noexcept { return a.raw_ != b.raw_; }

protected:
  /// Some functions would take null to mean something.
  Raw self() const {
    if (!raw_)
      throw Error(Errc::invalid_null_handle, "the handle is empty, or was moved from");
    return raw_;
  }

  Raw raw_ = nullptr;
};

/// A handle that destroys its object. They may go in any order. A queue first waits for its work.
template <class Ref> class Owned : public Ref {
public:
  using typename Ref::Raw;

  Owned() = default;
  explicit Owned(Raw handle) noexcept : Ref(handle) {}
  Owned(Owned &&other) noexcept : Ref(other.release()) {}
  Owned &operator=(Owned &&other) noexcept {
    reset(other.release());
    return *this;
  }
  ~Owned() { reset(); }

  /// Gives up the object without destroying it.
  Raw release() noexcept { return std::exchange(this->raw_, nullptr); }

  void reset(Raw handle = nullptr) noexcept {
    if (Raw old = std::exchange(this->raw_, handle)) {
      if constexpr (std::is_same_v<Raw, ol_queue_handle_t>)
        olSyncQueue(old);
      Ref::destroy(old);
      detail::Closures::forget(old);
    }
  }
};

class Platform;
class Device;
class ContextRef;
using Context = Owned<ContextRef>;
class QueueRef;
using Queue = Owned<QueueRef>;
class EventRef;
using Event = Owned<EventRef>;
class ProgramRef;
using Program = Owned<ProgramRef>;
class Symbol;
class SubscriberRef;
using Subscriber = Owned<SubscriberRef>;

/// One back end and its devices.
class Platform : public Handle<ol_platform_handle_t> {
public:
  using Handle::Handle;

  /// Adds a handler that sees the requests of device code before the library does.
  /// @param callback The handler.
  /// @throws Error `Errc::unsupported`: Always: no back end serves requests from device code.
  void register_rpc_callback(ol_platform_rpc_cb_t callback) const;

  /// The platform's name.
  std::string name() const;

  /// Who makes its devices.
  std::string vendor_name() const;

  /// The version of the API, as `v0.0.1`.
  std::string version() const;

  /// The family of its devices.
  PlatformBackend backend() const;

  /// Whether it has started and has a device.
  bool active() const;

  /// (Extension) Why it has no devices; empty if it has some. Asking starts the platform.
  std::string unavailable_reason() const;
};

/// A processor that runs kernels, with its memory.
class Device : public Handle<ol_device_handle_t> {
public:
  using Handle::Handle;

  /// (Extension) Sets a limit for every context of a device, and for the program's own use of it.
  /// It may wait for the device's work.
  /// @param limit Which limit.
  /// @param value Its size in bytes, which the device may round.
  /// @throws Error `Errc::out_of_resources`: The device lacks the memory.
  /// @throws Error `Errc::invalid_enumeration`: `limit` is unknown.
  /// @throws Error `Errc::invalid_value`: The device does not take the value, or no longer takes
  ///     any.
  /// @throws Error `Errc::unsupported`: The device has no such limit.
  void set_limit(DeviceLimit limit, size_t value) const;

  /// (Extension) Reads a limit of a device.
  /// @param limit Which limit.
  /// @throws Error `Errc::invalid_enumeration`: `limit` is unknown.
  /// @throws Error `Errc::unsupported`: The device has no such limit.
  size_t get_limit(DeviceLimit limit) const;

  /// The device's class.
  DeviceType type() const;

  /// The platform it belongs to.
  Platform platform() const;

  /// Its name.
  std::string name() const;

  /// The name it is sold under.
  std::string product_name() const;

  /// A text that tells it from every other device.
  std::string uid() const;

  /// Who makes it.
  std::string vendor() const;

  /// The version of its driver.
  std::string driver_version() const;

  /// The most threads in a group.
  uint32_t max_work_group_size() const;

  /// The most threads along each axis of a group.
  Dimensions max_work_group_size_per_dimension() const;

  /// The most threads in a launch.
  uint32_t max_work_size() const;

  /// The most threads along each axis of a launch.
  Dimensions max_work_size_per_dimension() const;

  /// The maker's number, such as its PCI vendor ID.
  uint32_t vendor_id() const;

  /// How many cores, multiprocessors or compute units it has.
  uint32_t num_compute_units() const;

  /// Their highest clock rate, in MHz.
  uint32_t max_clock_frequency() const;

  /// The memory's clock rate, in MHz.
  uint32_t memory_clock_rate() const;

  /// The width of a device address.
  uint32_t address_bits() const;

  /// The largest allocation, in bytes.
  uint64_t max_mem_alloc_size() const;

  /// The bytes of device memory.
  uint64_t global_mem_size() const;

  /// The bytes of shared memory that a group may use.
  uint64_t work_group_local_mem_size() const;

  /// The threads in a warp.
  uint32_t num_lanes() const;

  /// What it can do in single precision.
  DeviceFpCapabilityFlags single_fp_config() const;

  /// What it can do in double precision.
  DeviceFpCapabilityFlags double_fp_config() const;

  /// What it can do in half precision.
  DeviceFpCapabilityFlags half_fp_config() const;

  /// The elements in a native vector of `char`.
  uint32_t native_vector_width_char() const;

  /// The elements in a native vector of `short`.
  uint32_t native_vector_width_short() const;

  /// The elements in a native vector of `int`.
  uint32_t native_vector_width_int() const;

  /// The elements in a native vector of `long`.
  uint32_t native_vector_width_long() const;

  /// The elements in a native vector of `float`.
  uint32_t native_vector_width_float() const;

  /// The elements in a native vector of `double`.
  uint32_t native_vector_width_double() const;

  /// The elements in a native vector of half-precision numbers.
  uint32_t native_vector_width_half() const;

  /// Whether it has single precision.
  bool single_fp_support() const;

  /// Whether it has double precision.
  bool double_fp_support() const;

  /// Whether it has half precision.
  bool half_fp_support() const;

  /// Whether it takes cooperative launches.
  bool cooperative_launch_support() const;

  /// Which of the platform's drivers serves it. The devices of a context share one.
  uint32_t driver_id() const;

  /// Its architecture, such as `sm_80`.
  std::string compute_unit_kind() const;

  /// The rate of the clock that kernels read, in Hz; 0 if the driver does not tell.
  uint64_t timestamp_frequency() const;

  /// How many warps can be resident at once.
  uint64_t hardware_parallelism() const;

  /// The group size to use when nothing suggests another.
  uint32_t launch_default_work_group_size() const;

  /// The group count to use when nothing suggests another.
  uint32_t launch_default_num_work_groups() const;

  /// The most groups in a launch.
  uint32_t launch_max_num_work_groups() const;

  /// The most threads in a launch's grid; 0 for no limit.
  uint64_t launch_max_grid_size() const;

  /// The vendor runtime's handle for the device, such as a `CUdevice`.
  void *native_handle() const;

  /// The vendor runtime's handle for its platform.
  void *native_platform_handle() const;

  /// Whether using host memory in place beats copying it.
  bool preferred_location_host() const;

  /// The most bytes that the host should store straight into device memory; 0 for none.
  uint64_t max_direct_write_size() const;

  /// (Extension) The family that drives it where it is. Never `REMOTE`.
  PlatformBackend backend() const;

  /// (Extension) The name of the peer that has it; empty for a device of this process.
  std::string peer() const;

  /// Registers a range of host memory with a device, for faster copies.
  ///
  /// Each device counts uses: a range inside a registered one adds a use to it. Memory that the
  /// vendor's runtime has already pinned is adopted. Any other range is pinned if `flags` has
  /// `LOCK_MEMORY`; without it the call succeeds, records nothing and gives a null `PinnedPtr`.
  /// @param ptr The start of the range.
  /// @param size The bytes in the range.
  /// @param flags Whether to pin it.
  /// @throws Error `Errc::invalid_size`: `Size == 0`
  /// @throws Error `Errc::invalid_argument`: The range lies partly inside a registered one.
  void *mem_register(Address ptr, size_t size, MemoryRegisterFlags flags) const;

  /// Drops a use of a registered range. The last one unpins the range, whatever the flags, unless
  /// it was adopted.
  /// @param ptr Any address in the range.
  /// @param flags Whether an unknown address is an error.
  /// @throws Error `Errc::invalid_argument`: No registered range holds `ptr`, and `flags` has
  ///     `UNLOCK_MEMORY`.
  void mem_unregister(Address ptr, MemoryRegisterFlags flags) const;

  /// Tells whether a device takes an image. An empty or damaged image is a no, not an error.
  /// @param prog_data The image.
  bool is_valid_binary(Bytes prog_data) const;

  /// (Extension) Makes the test of `olIsValidBinary`, and turns a no into an error that says why.
  /// @param prog_data The image.
  /// @throws Error `Errc::invalid_binary`: The device does not take the image.
  void check_binary(Bytes prog_data) const;

  /// Finds the group size at which a kernel keeps a device busiest.
  /// @param kernel The kernel.
  /// @param shared_memory The bytes of dynamic shared memory that each group will use.
  /// @throws Error `Errc::unsupported`: The back end cannot work it out, or the kernel is a plain
  ///     one.
  /// @throws Error `Errc::symbol_kind`: `kernel` is a variable.
  size_t calculate_optimal_occupancy(Symbol kernel, size_t shared_memory) const;

  /// Finds how many groups a cooperative launch of a kernel may have.
  /// @param kernel The kernel.
  /// @param launch_size_args The launch's `GroupSize` and `DynSharedMemory`. Axes past `Dimensions`
  ///     count as 1.
  /// @throws Error `Errc::unsupported`: The device has no cooperative launches, or the kernel is a
  ///     plain one.
  /// @throws Error `Errc::symbol_kind`: `kernel` is a variable.
  uint32_t get_kernel_max_cooperative_group_count(Symbol kernel, const KernelLaunchSizeArgs &launch_size_args) const;

  /// A few words, such as a signal's name. Empty until a call has failed because of a fault, and on
  /// a device that keeps no record.
  std::string fault_cause() const;

  /// What the kernel was doing with `ADDRESS`.
  FaultAccess fault_access() const;

  /// The address, unless `ACCESS` is `UNKNOWN`.
  void *fault_address() const;

  /// A device address in the faulting instruction, then one in each call that led there. Empty if
  /// the fault was noticed only later.
  std::vector<size_t> fault_call_stack() const;
};

/// A group of devices, and the owner of the allocations, queues and programs made on them.
class ContextRef : public Handle<ol_context_handle_t> {
public:
  using Handle::Handle;

  /// How many devices the context has.
  size_t num_devices() const;

  /// Its devices.
  std::vector<Device> devices() const;

  /// Their platform.
  Platform platform() const;

  /// The vendor runtime's handle for the context, such as the primary `CUcontext` of its first
  /// device.
  void *native_handle() const;

  /// Allocates device or managed memory.
  /// @param device The device to allocate on.
  /// @param type `DEVICE` or `MANAGED`.
  /// @param size The bytes to allocate.
  /// @throws Error `Errc::invalid_size`: `Size == 0`
  /// @throws Error `Errc::invalid_enumeration`: `Type == OL_ALLOC_TYPE_HOST`
  /// @throws Error `Errc::out_of_resources`: Memory ran out, or no allocation can be that large.
  /// @throws Error `Errc::invalid_enumeration`: `type` is unknown.
  /// @throws Error `Errc::invalid_device`: `device` is not in `Context`.
  [[nodiscard]] Allocation mem_alloc(Device device, AllocType type, size_t size) const;

  /// Allocates host memory that the context's devices can reach. No device owns it.
  /// @param device A device of the context, whose back end makes the allocation.
  /// @param size The bytes to allocate.
  /// @throws Error `Errc::invalid_size`: `Size == 0`
  /// @throws Error `Errc::out_of_resources`: Memory ran out, or no allocation can be that large.
  /// @throws Error `Errc::invalid_device`: `device` is not in `Context`.
  [[nodiscard]] Allocation mem_alloc_host(Device device, size_t size) const;

  /// Allocates device or managed memory with a given alignment.
  /// @param device The device to allocate on.
  /// @param type `DEVICE` or `MANAGED`.
  /// @param size The bytes to allocate.
  /// @param alignment What the address must be a multiple of.
  /// @throws Error `Errc::invalid_size`: `Size == 0`
  /// @throws Error `Errc::invalid_argument`: `Alignment == 0 || (Alignment & (Alignment - 1)) != 0`
  /// @throws Error `Errc::invalid_enumeration`: `Type == OL_ALLOC_TYPE_HOST`
  /// @throws Error `Errc::out_of_resources`: Memory ran out, or no allocation can be that large.
  /// @throws Error `Errc::invalid_enumeration`: `type` is unknown.
  /// @throws Error `Errc::unsupported`: The back end cannot meet the alignment.
  /// @throws Error `Errc::invalid_device`: `device` is not in `Context`.
  [[nodiscard]] Allocation mem_alloc_aligned(Device device, AllocType type, size_t size, size_t alignment) const;

  /// Allocates host memory that the context's devices can reach, with a given alignment.
  /// @param device A device of the context, whose back end makes the allocation.
  /// @param size The bytes to allocate.
  /// @param alignment What the address must be a multiple of.
  /// @throws Error `Errc::invalid_size`: `Size == 0`
  /// @throws Error `Errc::invalid_argument`: `Alignment == 0 || (Alignment & (Alignment - 1)) != 0`
  /// @throws Error `Errc::out_of_resources`: Memory ran out, or no allocation can be that large.
  /// @throws Error `Errc::unsupported`: The back end cannot meet the alignment.
  /// @throws Error `Errc::invalid_device`: `device` is not in `Context`.
  [[nodiscard]] Allocation mem_alloc_aligned_host(Device device, size_t size, size_t alignment) const;

  /// (Extension) Gives the memory that a context has cached for later allocations back to its
  /// devices. Live allocations stay.
  void mem_trim() const;

  /// Tells whether a device can reach a whole range, without reading it.
  ///
  /// It can if the range lies in a host or managed allocation of the context, or in a device
  /// allocation made on `device`. For any other range the back end decides, and one that cannot
  /// tell says no.
  /// @param device The device.
  /// @param ptr The start of the range.
  /// @param size The bytes in the range.
  /// @throws Error `Errc::invalid_device`: `Context` is given and `device` is not in it.
  bool mem_is_accessible(Device device, ConstAddress ptr, size_t size) const;

  /// The device that owns the allocation. Reading it for a host allocation gives
  /// `INVALID_ARGUMENT`, though the size query succeeds.
  /// @param ptr Any address in the allocation.
  Device mem_device(ConstAddress ptr) const;

  /// Its first byte.
  /// @param ptr Any address in the allocation.
  void *mem_base(ConstAddress ptr) const;

  /// Its size in bytes.
  /// @param ptr Any address in the allocation.
  size_t mem_size(ConstAddress ptr) const;

  /// Its type.
  /// @param ptr Any address in the allocation.
  AllocType mem_type(ConstAddress ptr) const;

  /// (Extension) Sets a range of addresses aside until the context is destroyed. It takes no memory
  /// until something is allocated in it.
  ///
  /// The context's `DEVICE` allocations on the device then lie in the range, and fail when it is
  /// full. On a CPU device, so do the other types. Call it before the first allocation: memory that
  /// the context already draws on stays in use.
  ///
  /// On CUDA, the kernels of other devices cannot reach the range.
  /// @param device The device whose addresses they are.
  /// @param address Where the range must start, a multiple of 2 MiB; null for anywhere.
  /// @param size The bytes in the range. It is rounded up to a multiple of 2 MiB.
  /// @throws Error `Errc::invalid_size`: `Size == 0`
  /// @throws Error `Errc::invalid_argument`: `address` is not aligned, or `Context` already has a
  ///     range on `device`.
  /// @throws Error `Errc::out_of_resources`: Some of the addresses are taken, or there are not that
  ///     many.
  /// @throws Error `Errc::unsupported`: The back end cannot reserve addresses.
  /// @throws Error `Errc::invalid_device`: `device` is not in `Context`.
  void *mem_reserve(Device device, Address address, size_t size) const;

  /// (Extension) Allocates device memory at a given address in the context's reserved range.
  /// `olMemFree` frees it.
  ///
  /// It takes whole pages, which have up to 2 MiB, and shares them with no other allocation.
  /// @param device The device to allocate on.
  /// @param address The address of the allocation.
  /// @param size The bytes to allocate.
  /// @throws Error `Errc::invalid_size`: `Size == 0`
  /// @throws Error `Errc::invalid_argument`: The allocation would not lie in the range.
  /// @throws Error `Errc::out_of_resources`: Memory ran out, or another allocation has one of the
  ///     pages.
  /// @throws Error `Errc::unsupported`: `Context` has no reserved range on `device`.
  /// @throws Error `Errc::invalid_device`: `device` is not in `Context`.
  [[nodiscard]] Allocation mem_alloc_at(Device device, Address address, size_t size) const;

  /// Creates a queue.
  /// @param device The device that will run its work.
  /// @throws Error `Errc::invalid_device`: `device` is not in `Context`.
  [[nodiscard]] Queue create_queue(Device device) const;

  /// Loads an image on a device and runs its global constructors.
  /// @param device The device to load it on.
  /// @param prog_data The image. It is copied.
  /// @throws Error `Errc::invalid_binary`: The image is empty, truncated, built for another
  ///     architecture, or does not load.
  /// @throws Error `Errc::compile_failure`: The image needs compiling for the device, and that
  ///     failed.
  /// @throws Error `Errc::invalid_device`: `device` is not in `Context`.
  [[nodiscard]] Program create_program(Device device, Bytes prog_data) const;

  /// (Extension) Like `olCreateProgram`, but binds some of the image's imports as the caller says,
  /// before its constructors run.
  ///
  /// Names that the image does not import are ignored. Only a CPU device takes imports. A remote
  /// one cannot call into this process, so give it the addresses of other programs' symbols on that
  /// device.
  /// @param device The device to load it on.
  /// @param prog_data The image. It is copied.
  /// @param imports The imports.
  /// @throws Error `Errc::invalid_binary`: The image is empty, truncated, built for another
  ///     architecture, or does not load.
  /// @throws Error `Errc::invalid_null_pointer`: An import has no name.
  /// @throws Error `Errc::unsupported`: There are imports, and the device cannot reach them.
  /// @throws Error `Errc::invalid_device`: `device` is not in `Context`.
  [[nodiscard]] Program create_program_with_imports(Device device, Bytes prog_data, Span<Import> imports = {}) const;

  /// (Extension) Like `olCreateProgram`, but links several PTX modules into one program, and gives
  /// variables their first values.
  ///
  /// A value is written into the library's copy of an ELF image, so it costs no transfer. If the
  /// image holds no bytes for the variable, it is copied after loading: before the constructors run
  /// on a GPU, but after them on a CPU device.
  /// @param device The device to load it on.
  /// @param modules The images. A single one may have any format that the device takes.
  /// @param values The values.
  /// @throws Error `Errc::invalid_size`: `NumModules == 0`
  /// @throws Error `Errc::invalid_binary`: An image is empty, truncated, built for another
  ///     architecture, or does not load.
  /// @throws Error `Errc::invalid_null_pointer`: A module or value has a null pointer.
  /// @throws Error `Errc::not_found`: The program lacks a variable whose value is not optional.
  /// @throws Error `Errc::invalid_size`: A value's size is not its variable's.
  /// @throws Error `Errc::unsupported`: There are several images, and the device cannot link.
  /// @throws Error `Errc::compile_failure`: An image needs compiling for the device, and that
  ///     failed.
  /// @throws Error `Errc::link_failure`: The images do not link.
  /// @throws Error `Errc::invalid_device`: `device` is not in `Context`.
  [[nodiscard]] Program build_program(Device device, Span<Module> modules, Span<InitialValue> values = {}) const;

  /// (Extension) Guards the `DEVICE` memory that the context allocates from now on.
  ///
  /// A kernel that runs off either end of such an allocation, or uses it once it is freed, stops
  /// the device as a crash does. docs/check.md says exactly which accesses are caught. The memory
  /// is neither cached nor aligned more strictly than was asked, and is gone when `olMemFree`
  /// returns, even if queued work names it. A copy beyond its ends fails in its turn.
  /// @param poison What new memory holds at every address that is a multiple of four.
  /// @throws Error `Errc::invalid_value`: Another context has given the device another poison.
  /// @throws Error `Errc::unsupported`: One of the context's devices cannot guard memory.
  void guard_memory(uint32_t poison) const;

protected:
  /// Waits for the work of all the context's queues, destroyed ones included, then releases it and
  /// all it owns.
  ///
  /// The handles of its queues, events, programs and symbols become invalid.
  static constexpr auto destroy = olDestroyContext;
};

/// An ordered stream of work for one device.
class QueueRef : public Handle<ol_queue_handle_t> {
public:
  using Handle::Handle;

  /// Copies bytes between any two of the host and the devices.
  ///
  /// A copy from host to host keeps its place in the queue like any other. Between devices with no
  /// direct path, the call may wait for the queue and copy through the host.
  /// @param dst_ptr Where to write.
  /// @param dst_device The device of `dst_ptr`; null or a host device for host memory.
  /// @param src_ptr Where to read.
  /// @param src_device The device of `src_ptr`; null or a host device for host memory.
  /// @param size The bytes to copy, which may be 0.
  /// @throws Error `Errc::invalid_argument`: A range touches freed memory, or the destination is a
  ///     constant of a program.
  /// @throws Error `Errc::invalid_size`: A range runs past its allocation.
  void memcpy(Address dst_ptr, Device dst_device, ConstAddress src_ptr, Device src_device, size_t size) const;

  /// (Extension) Does what a call of `olMemcpy` for each copy does, in order, at less cost for
  /// each.
  ///
  /// It stops at the first copy that fails, and the error says which that was. Those before it have
  /// been made or queued.
  /// @param dst_device The device of every `DstPtr`; null or a host device for host memory.
  /// @param src_device The device of every `SrcPtr`; null or a host device for host memory.
  /// @param copies The copies.
  /// @throws Error `Errc::invalid_null_pointer`: A copy has a null pointer.
  /// @throws Error `Errc::invalid_argument`: A range touches freed memory, or a destination is a
  ///     constant of a program.
  /// @throws Error `Errc::invalid_size`: A range runs past its allocation.
  void memcpy_batch(Device dst_device, Device src_device, Span<Copy> copies = {}) const;

  /// (Extension) Copies a box of up to three dimensions, as `olMemcpy` copies a range. A box with a
  /// zero extent copies nothing.
  /// @param dst_ptr The first byte to write.
  /// @param dst_device The device of `dst_ptr`; null or a host device for host memory.
  /// @param src_ptr The first byte to read.
  /// @param src_device The device of `src_ptr`; null or a host device for host memory.
  /// @param shape The extents of the box, and its pitches on each side.
  /// @throws Error `Errc::invalid_argument`: The box touches freed memory, or the destination is a
  ///     constant of a program.
  /// @throws Error `Errc::invalid_size`: `Shape->Size` is less than the size of the struct, or the
  ///     box overflows an address or runs past its allocation.
  void memcpy_strided(
      Address dst_ptr,
      Device dst_device,
      ConstAddress src_ptr,
      Device src_device,
      const StridedCopy &shape) const;

  /// Repeats a pattern over memory of the queue's device.
  ///
  /// With a pattern that is not 1, 2 or 4 bytes long, the call may wait for the queue.
  /// @param ptr The first byte to write.
  /// @param pattern_ptr The pattern, in host memory.
  /// @param fill_size The bytes to write.
  /// @throws Error `Errc::invalid_size`: `PatternSize == 0`
  /// @throws Error `Errc::invalid_size`: `FillSize % PatternSize != 0`
  /// @throws Error `Errc::invalid_argument`: The range touches freed memory, or is a constant of a
  ///     program.
  /// @throws Error `Errc::invalid_size`: The range runs past its allocation.
  void mem_fill(Address ptr, Bytes pattern_ptr, size_t fill_size) const;

  /// Hints that ranges of managed memory should move. A range that is empty or cannot move is
  /// ignored.
  /// @param mems The start of each range.
  /// @param sizes The bytes in each range.
  /// @param flags The direction.
  /// @throws Error `Errc::invalid_null_pointer`: `Count > 0 && Mems == NULL`
  /// @throws Error `Errc::invalid_null_pointer`: `Count > 0 && Sizes == NULL`
  /// @throws Error `Errc::invalid_enumeration`: `(Flags & ~0x3) != 0`
  void mem_prefetch(Span<const void *> mems, Span<size_t> sizes, MemMigrationFlags flags) const;

  /// Waits for the work submitted to a queue so far. Other threads may submit more meanwhile.
  void sync() const;

  /// Tells whether a queue has finished its work, without waiting. Unfinished work is not an error.
  bool query() const;

  /// Holds back a queue's later work until some events are complete. The caller does not wait.
  /// @param events The events, from any devices of the queue's platform.
  /// @throws Error `Errc::invalid_null_handle`: An element of `events` is null.
  /// @throws Error `Errc::invalid_event`: An event is another platform's.
  void wait_events(Span<EventRef> events = {}) const;

  /// Queues a call on the host. Later work on the queue waits until it returns.
  /// @param callback The function, which must call neither this library nor the vendor's runtime.
  void launch_host_function(std::function<void()> callback) const;

  /// The device that runs the queue's work.
  Device device() const;

  /// The context that owns it.
  ContextRef context() const;

  /// Whether all its work is done.
  bool empty() const;

  /// The vendor runtime's handle for the queue, such as a `CUstream`.
  void *native_handle() const;

  /// Creates an event that completes with the work submitted to a queue so far.
  /// @param flags Whether to record the time. An unknown value is not an error.
  [[nodiscard]] Event create_event(EventFlags flags) const;

  /// Runs a kernel. The values of its arguments are read before the call returns.
  /// @param device The device to run it on.
  /// @param kernel The kernel.
  /// @param launch_size_args The geometry.
  /// @param properties Further options.
  /// @param arg_ptrs The address of each argument's value.
  /// @param arg_sizes The bytes in each argument.
  /// @throws Error `Errc::invalid_argument`: `ArgPtrs == NULL && ArgSizes != NULL`
  /// @throws Error `Errc::invalid_argument`: `ArgPtrs != NULL && ArgSizes == NULL`
  /// @throws Error `Errc::invalid_argument`: `NumArgs > 0 && ArgPtrs == NULL`
  /// @throws Error `Errc::invalid_argument`: The back end can tell that the arguments do not fit
  ///     the kernel, or the grid, a group or its shared memory is beyond the limits of the kernel
  ///     or the device.
  /// @throws Error `Errc::invalid_size`: An argument has more than 1 MiB.
  /// @throws Error `Errc::invalid_enumeration`: A property is unknown.
  /// @throws Error `Errc::unsupported`: The launch is cooperative and the device has no such
  ///     launches, or the kernel is a plain one.
  /// @throws Error `Errc::invalid_device`: `device` is not the device of `Queue`.
  /// @throws Error `Errc::invalid_context`: `kernel` and `Queue` belong to different contexts.
  /// @throws Error `Errc::symbol_kind`: `kernel` is a variable.
  void launch_kernel(
      Device device,
      Symbol kernel,
      const KernelLaunchSizeArgs &launch_size_args,
      Span<KernelLaunchProp> properties = {},
      Span<void *> arg_ptrs = {},
      Span<size_t> arg_sizes = {}) const;

protected:
  /// Destroys a queue without waiting. Its work still runs, and its events stay usable.
  static constexpr auto destroy = olDestroyQueue;
};

/// A point in a queue, complete once the work before it is done.
class EventRef : public Handle<ol_event_handle_t> {
public:
  using Handle::Handle;

  /// (Extension) Moves an event to the end of the work that its queue has now, which costs less
  /// than making a new one.
  ///
  /// Queues that were told to wait for it keep to its earlier place.
  /// @throws Error `Errc::invalid_argument`: The event was created with `ENABLE_PROFILING`.
  void record() const;

  /// Waits until an event is complete. Any number of threads may wait, any number of times.
  void sync() const;

  /// Measures the time between the completion of two events.
  /// @param end_event The later event.
  /// @throws Error `Errc::invalid_argument`: An event was created without `ENABLE_PROFILING`.
  /// @throws Error `Errc::invalid_device`: The events are of different devices.
  float get_elapsed_time(EventRef end_event) const;

  /// The queue the event was created on.
  QueueRef queue() const;

  /// Whether the work before it is done.
  bool is_complete() const;

protected:
  /// Destroys an event, complete or not, without waiting.
  static constexpr auto destroy = olDestroyEvent;
};

/// An image loaded on one device.
class ProgramRef : public Handle<ol_program_handle_t> {
public:
  using Handle::Handle;

  /// (Extension) Runs a GPU program's global destructors now, rather than when it is destroyed.
  /// They run once, and the program stays loaded.
  ///
  /// It is for a program that is still needed while the process exits. A CPU device runs them at
  /// exit by itself, so there this does nothing.
  void run_destructors() const;

  /// The library's copy of the image, which the host may read while the program lives.
  void *image_base() const;

  /// The bytes in the image.
  size_t image_size() const;

  /// Finds a symbol by name.
  /// @param name The name as the image spells it.
  /// @param kind The kind of symbol to find.
  /// @throws Error `Errc::invalid_binary`: A variable lies outside the image, or has another size
  ///     on the device than in the image.
  /// @throws Error `Errc::not_found`: The program has no such symbol.
  /// @throws Error `Errc::invalid_enumeration`: `kind` is unknown.
  Symbol get_symbol(const std::string &name, SymbolKind kind) const;

  /// Visits a program's symbols of one kind. Stopping early is a success.
  /// @param kind The kind of symbol to visit.
  /// @throws Error `Errc::invalid_binary`: The image does not parse.
  /// @throws Error `Errc::invalid_enumeration`: `kind` is unknown.
  /// @throws Error `Errc::unsupported`: The back end cannot list symbols of that kind.
  std::vector<Symbol> symbols(SymbolKind kind) const;

protected:
  /// Runs a program's global destructors and unloads it. The handles of its symbols become invalid.
  ///
  /// Queued work that uses the program still runs. It is then unloaded by the first wait or poll,
  /// on that queue or one of its events, that finds the work done.
  static constexpr auto destroy = olDestroyProgram;
};

/// A kernel or global variable of a program.
class Symbol : public Handle<ol_symbol_handle_t> {
public:
  using Handle::Handle;

  /// (Extension) Reads a whole variable from its device before returning. It waits for no queue.
  /// @param size The bytes in `value`.
  /// @param value Receives the value.
  /// @throws Error `Errc::invalid_size`: `size` is not the variable's.
  /// @throws Error `Errc::symbol_kind`: `Symbol` is a kernel.
  void read_global(size_t size, Address value) const;

  /// (Extension) Writes a whole variable on its device before returning. It waits for no queue.
  /// @param value The value.
  /// @throws Error `Errc::invalid_argument`: The variable is read-only.
  /// @throws Error `Errc::invalid_size`: `Size` is not the variable's.
  /// @throws Error `Errc::symbol_kind`: `Symbol` is a kernel.
  void write_global(Bytes value) const;

  /// What the symbol names.
  SymbolKind kind() const;

  /// A variable's address on the device.
  void *global_variable_address() const;

  /// A variable's size in bytes.
  size_t global_variable_size() const;

  /// The symbol's name.
  std::string name() const;

  /// The bytes of shared memory that a kernel declares.
  uint32_t kernel_static_block_mem_size() const;

  /// The most threads in a group of a kernel.
  uint32_t kernel_max_threads() const;

  /// A variable's initial value in the library's copy of the image; null if the image holds no
  /// bytes for it.
  void *global_variable_host_address() const;

  /// (Extension) A kernel's parameters, in order.
  std::vector<KernelParameter> kernel_parameters() const;

  /// (Extension) The address by which other code on a CPU device can call a plain kernel.
  void *kernel_address() const;
};

/// (Extension) A callback that hears of activities. It outlives `olShutDown`.
class SubscriberRef : public Handle<ol_subscriber_handle_t> {
public:
  using Handle::Handle;

protected:
  /// (Extension) Ends a subscription. Activities that are under way give it no `END`, so flush
  /// first to have them.
  ///
  /// The call waits for other threads to leave the callback, unless it is made from a callback
  /// itself.
  static constexpr auto destroy = olUnsubscribe;
};

/// Takes a reference to the library, and starts it if this is the first.
///
/// Only the call that starts the library reads `init_args`; the others ignore it, even if it is
/// invalid. A call that fails takes no reference. No vendor runtime is loaded until a platform is
/// first used.
/// @param init_args The options; null for the defaults.
/// @throws Error `Errc::invalid_null_pointer`: `InitArgs->NumPlatforms` is not 0 and
///     `InitArgs->Platforms` is null.
/// @throws Error `Errc::invalid_size`: `InitArgs->Size` is less than the size of the struct.
/// @throws Error `Errc::uninitialized`: The exit handler has already stopped the library.
inline void init(const InitArgs *init_args = {}) {
  check(olInit(init_args));
}

/// Drops a reference to the library, and stops it if this is the last.
///
/// Stopping releases every object and invalidates every handle, even when a platform reports an
/// error, which is then returned. `olInit` can start the library again. When the process ends, an
/// exit handler makes later calls fail with `UNINITIALIZED`; it waits for nothing and frees
/// nothing. After that this function succeeds and does nothing.
/// @throws Error `Errc::uninitialized`: No reference is held.
inline void shut_down() {
  check(olShutDown());
}

/// (Extension) Makes the exit handler leave the library running, for the rest of the process.
///
/// A language runtime needs this when it is called from destructors, which may run after the
/// handler.
inline void keep_alive_at_exit() {
  check(olKeepAliveAtExit());
}

/// Visits each selected platform, whether or not it has devices, and starts none. Stopping early is
/// a success.
inline std::vector<Platform> platforms() {
  std::vector<Platform> found_;
  auto callback = [&](Platform each) { return found_.push_back(each), true; };
  using Closure = detail::Closure<bool(Platform)>;
  auto closure_ = std::make_shared<Closure>(detail::Use::visit, std::move(callback));
  auto thunk_ = [](ol_platform_handle_t platform, void *user_data) {
    return Closure::call(user_data, Platform(platform));
  };
  check(olIteratePlatforms(thunk_, closure_.get()));
  closure_->rethrow();
  return found_;
}

inline void Platform::register_rpc_callback(ol_platform_rpc_cb_t callback) const {
  check(olPlatformRegisterRPCCallback(self(), callback));
}

/// (Extension) Turns this process into the far end of remote devices, as `offload serve` does. It
/// runs any code that the client sends.
///
/// It takes over the standard streams and the fault signals, and ends the process when the client
/// leaves. It returns only an error.
/// @param transport Where the client is.
/// @throws Error `Errc::invalid_enumeration`: `transport` is unknown.
/// @throws Error `Errc::backend_failure`: There is no client on that transport, or it cannot be
///     served.
inline void serve(Transport transport) {
  check(olServe(static_cast<ol_transport_t>(transport)));
}

inline std::string Platform::name() const {
  return detail::text(olGetPlatformInfoSize, olGetPlatformInfo, self(), OL_PLATFORM_INFO_NAME);
}

inline std::string Platform::vendor_name() const {
  return detail::text(olGetPlatformInfoSize, olGetPlatformInfo, self(), OL_PLATFORM_INFO_VENDOR_NAME);
}

inline std::string Platform::version() const {
  return detail::text(olGetPlatformInfoSize, olGetPlatformInfo, self(), OL_PLATFORM_INFO_VERSION);
}

inline PlatformBackend Platform::backend() const {
  return detail::one<PlatformBackend, ol_platform_backend_t>(olGetPlatformInfo, self(), OL_PLATFORM_INFO_BACKEND);
}

inline bool Platform::active() const {
  return detail::one<bool, bool>(olGetPlatformInfo, self(), OL_PLATFORM_INFO_ACTIVE);
}

inline std::string Platform::unavailable_reason() const {
  return detail::text(olGetPlatformInfoSize, olGetPlatformInfo, self(), OL_PLATFORM_INFO_UNAVAILABLE_REASON);
}

/// Visits every device, the host's included. Stopping early is a success.
///
/// Each platform starts as the walk reaches it. One that fails to start ends the walk with its
/// error.
inline std::vector<Device> devices() {
  std::vector<Device> found_;
  auto callback = [&](Device each) { return found_.push_back(each), true; };
  using Closure = detail::Closure<bool(Device)>;
  auto closure_ = std::make_shared<Closure>(detail::Use::visit, std::move(callback));
  auto thunk_ = [](ol_device_handle_t device, void *user_data) {
    return Closure::call(user_data, Device(device));
  };
  check(olIterateDevices(thunk_, closure_.get()));
  closure_->rethrow();
  return found_;
}

inline void Device::set_limit(DeviceLimit limit, size_t value) const {
  check(olSetDeviceLimit(self(), static_cast<ol_device_limit_t>(limit), value));
}

inline size_t Device::get_limit(DeviceLimit limit) const {
  size_t out_{};
  check(olGetDeviceLimit(self(), static_cast<ol_device_limit_t>(limit), &out_));
  return out_;
}

inline DeviceType Device::type() const {
  return detail::one<DeviceType, ol_device_type_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_TYPE);
}

inline Platform Device::platform() const {
  return detail::one<Platform, ol_platform_handle_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_PLATFORM);
}

inline std::string Device::name() const {
  return detail::text(olGetDeviceInfoSize, olGetDeviceInfo, self(), OL_DEVICE_INFO_NAME);
}

inline std::string Device::product_name() const {
  return detail::text(olGetDeviceInfoSize, olGetDeviceInfo, self(), OL_DEVICE_INFO_PRODUCT_NAME);
}

inline std::string Device::uid() const {
  return detail::text(olGetDeviceInfoSize, olGetDeviceInfo, self(), OL_DEVICE_INFO_UID);
}

inline std::string Device::vendor() const {
  return detail::text(olGetDeviceInfoSize, olGetDeviceInfo, self(), OL_DEVICE_INFO_VENDOR);
}

inline std::string Device::driver_version() const {
  return detail::text(olGetDeviceInfoSize, olGetDeviceInfo, self(), OL_DEVICE_INFO_DRIVER_VERSION);
}

inline uint32_t Device::max_work_group_size() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE);
}

inline Dimensions Device::max_work_group_size_per_dimension() const {
  return detail::one<Dimensions, ol_dimensions_t>(
      olGetDeviceInfo,
      self(),
      OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION);
}

inline uint32_t Device::max_work_size() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_MAX_WORK_SIZE);
}

inline Dimensions Device::max_work_size_per_dimension() const {
  return detail::one<Dimensions, ol_dimensions_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION);
}

inline uint32_t Device::vendor_id() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_VENDOR_ID);
}

inline uint32_t Device::num_compute_units() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_NUM_COMPUTE_UNITS);
}

inline uint32_t Device::max_clock_frequency() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY);
}

inline uint32_t Device::memory_clock_rate() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_MEMORY_CLOCK_RATE);
}

inline uint32_t Device::address_bits() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_ADDRESS_BITS);
}

inline uint64_t Device::max_mem_alloc_size() const {
  return detail::one<uint64_t, uint64_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE);
}

inline uint64_t Device::global_mem_size() const {
  return detail::one<uint64_t, uint64_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_GLOBAL_MEM_SIZE);
}

inline uint64_t Device::work_group_local_mem_size() const {
  return detail::one<uint64_t, uint64_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE);
}

inline uint32_t Device::num_lanes() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_NUM_LANES);
}

inline DeviceFpCapabilityFlags Device::single_fp_config() const {
  return detail::one<DeviceFpCapabilityFlags, ol_device_fp_capability_flags_t>(
      olGetDeviceInfo,
      self(),
      OL_DEVICE_INFO_SINGLE_FP_CONFIG);
}

inline DeviceFpCapabilityFlags Device::double_fp_config() const {
  return detail::one<DeviceFpCapabilityFlags, ol_device_fp_capability_flags_t>(
      olGetDeviceInfo,
      self(),
      OL_DEVICE_INFO_DOUBLE_FP_CONFIG);
}

inline DeviceFpCapabilityFlags Device::half_fp_config() const {
  return detail::one<DeviceFpCapabilityFlags, ol_device_fp_capability_flags_t>(
      olGetDeviceInfo,
      self(),
      OL_DEVICE_INFO_HALF_FP_CONFIG);
}

inline uint32_t Device::native_vector_width_char() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR);
}

inline uint32_t Device::native_vector_width_short() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT);
}

inline uint32_t Device::native_vector_width_int() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT);
}

inline uint32_t Device::native_vector_width_long() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG);
}

inline uint32_t Device::native_vector_width_float() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT);
}

inline uint32_t Device::native_vector_width_double() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE);
}

inline uint32_t Device::native_vector_width_half() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF);
}

inline bool Device::single_fp_support() const {
  return detail::one<bool, bool>(olGetDeviceInfo, self(), OL_DEVICE_INFO_SINGLE_FP_SUPPORT);
}

inline bool Device::double_fp_support() const {
  return detail::one<bool, bool>(olGetDeviceInfo, self(), OL_DEVICE_INFO_DOUBLE_FP_SUPPORT);
}

inline bool Device::half_fp_support() const {
  return detail::one<bool, bool>(olGetDeviceInfo, self(), OL_DEVICE_INFO_HALF_FP_SUPPORT);
}

inline bool Device::cooperative_launch_support() const {
  return detail::one<bool, bool>(olGetDeviceInfo, self(), OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT);
}

inline uint32_t Device::driver_id() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_DRIVER_ID);
}

inline std::string Device::compute_unit_kind() const {
  return detail::text(olGetDeviceInfoSize, olGetDeviceInfo, self(), OL_DEVICE_INFO_COMPUTE_UNIT_KIND);
}

inline uint64_t Device::timestamp_frequency() const {
  return detail::one<uint64_t, uint64_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_TIMESTAMP_FREQUENCY);
}

inline uint64_t Device::hardware_parallelism() const {
  return detail::one<uint64_t, uint64_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_HARDWARE_PARALLELISM);
}

inline uint32_t Device::launch_default_work_group_size() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_LAUNCH_DEFAULT_WORK_GROUP_SIZE);
}

inline uint32_t Device::launch_default_num_work_groups() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_LAUNCH_DEFAULT_NUM_WORK_GROUPS);
}

inline uint32_t Device::launch_max_num_work_groups() const {
  return detail::one<uint32_t, uint32_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_LAUNCH_MAX_NUM_WORK_GROUPS);
}

inline uint64_t Device::launch_max_grid_size() const {
  return detail::one<uint64_t, uint64_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_LAUNCH_MAX_GRID_SIZE);
}

inline void *Device::native_handle() const {
  return detail::one<void *, void *>(olGetDeviceInfo, self(), OL_DEVICE_INFO_NATIVE_HANDLE);
}

inline void *Device::native_platform_handle() const {
  return detail::one<void *, void *>(olGetDeviceInfo, self(), OL_DEVICE_INFO_NATIVE_PLATFORM_HANDLE);
}

inline bool Device::preferred_location_host() const {
  return detail::one<bool, bool>(olGetDeviceInfo, self(), OL_DEVICE_INFO_PREFERRED_LOCATION_HOST);
}

inline uint64_t Device::max_direct_write_size() const {
  return detail::one<uint64_t, uint64_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_MAX_DIRECT_WRITE_SIZE);
}

inline PlatformBackend Device::backend() const {
  return detail::one<PlatformBackend, ol_platform_backend_t>(olGetDeviceInfo, self(), OL_DEVICE_INFO_BACKEND);
}

inline std::string Device::peer() const {
  return detail::text(olGetDeviceInfoSize, olGetDeviceInfo, self(), OL_DEVICE_INFO_PEER);
}

/// Creates a context over devices of one platform.
/// @param devices The devices. The array is copied.
/// @throws Error `Errc::invalid_size`: `DevicesCount == 0`
/// @throws Error `Errc::invalid_null_handle`: An element of `devices` is null.
/// @throws Error `Errc::invalid_device`: The devices differ in platform or in `DRIVER_ID`.
[[nodiscard]] inline Context create_context(Span<Device> devices) {
  ol_context_handle_t out_{};
  check(olCreateContext(devices.size(), detail::raw_handles(devices).data(), &out_));
  return Context(out_);
}

inline size_t ContextRef::num_devices() const {
  return detail::one<size_t, size_t>(olGetContextInfo, self(), OL_CONTEXT_INFO_NUM_DEVICES);
}

inline std::vector<Device> ContextRef::devices() const {
  return detail::many<Device, ol_device_handle_t>(
      olGetContextInfoSize,
      olGetContextInfo,
      self(),
      OL_CONTEXT_INFO_DEVICES);
}

inline Platform ContextRef::platform() const {
  return detail::one<Platform, ol_platform_handle_t>(olGetContextInfo, self(), OL_CONTEXT_INFO_PLATFORM);
}

inline void *ContextRef::native_handle() const {
  return detail::one<void *, void *>(olGetContextInfo, self(), OL_CONTEXT_INFO_NATIVE_HANDLE);
}

inline Allocation ContextRef::mem_alloc(Device device, AllocType type, size_t size) const {
  void *out_{};
  check(olMemAlloc(self(), device.raw(), static_cast<ol_alloc_type_t>(type), size, &out_));
  return Allocation(raw_, out_, size);
}

inline Allocation ContextRef::mem_alloc_host(Device device, size_t size) const {
  void *out_{};
  check(olMemAllocHost(self(), device.raw(), size, &out_));
  return Allocation(raw_, out_, size);
}

inline Allocation ContextRef::mem_alloc_aligned(Device device, AllocType type, size_t size, size_t alignment) const {
  void *out_{};
  check(olMemAllocAligned(self(), device.raw(), static_cast<ol_alloc_type_t>(type), size, alignment, &out_));
  return Allocation(raw_, out_, size);
}

inline Allocation ContextRef::mem_alloc_aligned_host(Device device, size_t size, size_t alignment) const {
  void *out_{};
  check(olMemAllocAlignedHost(self(), device.raw(), size, alignment, &out_));
  return Allocation(raw_, out_, size);
}

inline void ContextRef::mem_trim() const {
  check(olMemTrim(self()));
}

inline void QueueRef::memcpy(Address dst_ptr, Device dst_device, ConstAddress src_ptr, Device src_device, size_t size) const {
  check(olMemcpy(self(), dst_ptr.lend(raw_), dst_device.raw(), src_ptr.lend(raw_), src_device.raw(), size));
}

/// Copies bytes between any two of the host and the devices.
///
/// A copy from host to host keeps its place in the queue like any other. Between devices with no
/// direct path, the call may wait for the queue and copy through the host.
/// @param dst_ptr Where to write.
/// @param dst_device The device of `dst_ptr`; null or a host device for host memory.
/// @param src_ptr Where to read.
/// @param src_device The device of `src_ptr`; null or a host device for host memory.
/// @param size The bytes to copy, which may be 0.
/// @throws Error `Errc::invalid_argument`: A range touches freed memory, or the destination is a
///     constant of a program.
/// @throws Error `Errc::invalid_size`: A range runs past its allocation.
inline void memcpy(Address dst_ptr, Device dst_device, ConstAddress src_ptr, Device src_device, size_t size) {
  check(olMemcpy(nullptr, dst_ptr.lend(nullptr), dst_device.raw(), src_ptr.lend(nullptr), src_device.raw(), size));
}

inline void QueueRef::memcpy_batch(Device dst_device, Device src_device, Span<Copy> copies) const {
  check(olMemcpyBatch(self(), dst_device.raw(), src_device.raw(), copies.size(), copies.data()));
}

/// (Extension) Does what a call of `olMemcpy` for each copy does, in order, at less cost for each.
///
/// It stops at the first copy that fails, and the error says which that was. Those before it have
/// been made or queued.
/// @param dst_device The device of every `DstPtr`; null or a host device for host memory.
/// @param src_device The device of every `SrcPtr`; null or a host device for host memory.
/// @param copies The copies.
/// @throws Error `Errc::invalid_null_pointer`: A copy has a null pointer.
/// @throws Error `Errc::invalid_argument`: A range touches freed memory, or a destination is a
///     constant of a program.
/// @throws Error `Errc::invalid_size`: A range runs past its allocation.
inline void memcpy_batch(Device dst_device, Device src_device, Span<Copy> copies = {}) {
  check(olMemcpyBatch(nullptr, dst_device.raw(), src_device.raw(), copies.size(), copies.data()));
}

inline void QueueRef::memcpy_strided(
    Address dst_ptr,
    Device dst_device,
    ConstAddress src_ptr,
    Device src_device,
    const StridedCopy &shape) const {
  check(olMemcpyStrided(self(), dst_ptr.lend(raw_), dst_device.raw(), src_ptr.lend(raw_), src_device.raw(), &shape));
}

/// (Extension) Copies a box of up to three dimensions, as `olMemcpy` copies a range. A box with a
/// zero extent copies nothing.
/// @param dst_ptr The first byte to write.
/// @param dst_device The device of `dst_ptr`; null or a host device for host memory.
/// @param src_ptr The first byte to read.
/// @param src_device The device of `src_ptr`; null or a host device for host memory.
/// @param shape The extents of the box, and its pitches on each side.
/// @throws Error `Errc::invalid_argument`: The box touches freed memory, or the destination is a
///     constant of a program.
/// @throws Error `Errc::invalid_size`: `Shape->Size` is less than the size of the struct, or the
///     box overflows an address or runs past its allocation.
inline void memcpy_strided(
    Address dst_ptr,
    Device dst_device,
    ConstAddress src_ptr,
    Device src_device,
    const StridedCopy &shape) {
  check(olMemcpyStrided(
      nullptr,
      dst_ptr.lend(nullptr),
      dst_device.raw(),
      src_ptr.lend(nullptr),
      src_device.raw(),
      &shape));
}

inline void QueueRef::mem_fill(Address ptr, Bytes pattern_ptr, size_t fill_size) const {
  check(olMemFill(self(), ptr.lend(raw_), pattern_ptr.size(), pattern_ptr.data(), fill_size));
}

inline void QueueRef::mem_prefetch(Span<const void *> mems, Span<size_t> sizes, MemMigrationFlags flags) const {
  check(olMemPrefetch(
      self(),
      detail::common_count<size_t>({mems.size(), sizes.size()}),
      const_cast<const void **>(mems.data()),
      sizes.data(),
      static_cast<ol_mem_migration_flags_t>(flags)));
}

inline void *Device::mem_register(Address ptr, size_t size, MemoryRegisterFlags flags) const {
  void *out_{};
  check(olMemRegister(self(), ptr.lend(nullptr), size, static_cast<ol_memory_register_flags_t>(flags), &out_));
  return out_;
}

inline void Device::mem_unregister(Address ptr, MemoryRegisterFlags flags) const {
  check(olMemUnregister(self(), ptr.lend(nullptr), static_cast<ol_memory_register_flags_t>(flags)));
}

inline bool ContextRef::mem_is_accessible(Device device, ConstAddress ptr, size_t size) const {
  bool out_{};
  check(olMemIsAccessible(self(), device.raw(), ptr.lend(nullptr), size, &out_));
  return out_;
}

/// Tells whether a device can reach a whole range, without reading it.
///
/// It can if the range lies in a host or managed allocation of the context, or in a device
/// allocation made on `device`. For any other range the back end decides, and one that cannot tell
/// says no.
/// @param device The device.
/// @param ptr The start of the range.
/// @param size The bytes in the range.
/// @throws Error `Errc::invalid_device`: `Context` is given and `device` is not in it.
inline bool mem_is_accessible(Device device, ConstAddress ptr, size_t size) {
  bool out_{};
  check(olMemIsAccessible(nullptr, device.raw(), ptr.lend(nullptr), size, &out_));
  return out_;
}

inline Device ContextRef::mem_device(ConstAddress ptr) const {
  return detail::one<Device, ol_device_handle_t>(olGetMemInfo, self(), ptr.lend(nullptr), OL_MEM_INFO_DEVICE);
}

inline void *ContextRef::mem_base(ConstAddress ptr) const {
  return detail::one<void *, void *>(olGetMemInfo, self(), ptr.lend(nullptr), OL_MEM_INFO_BASE);
}

inline size_t ContextRef::mem_size(ConstAddress ptr) const {
  return detail::one<size_t, size_t>(olGetMemInfo, self(), ptr.lend(nullptr), OL_MEM_INFO_SIZE);
}

inline AllocType ContextRef::mem_type(ConstAddress ptr) const {
  return detail::one<AllocType, ol_alloc_type_t>(olGetMemInfo, self(), ptr.lend(nullptr), OL_MEM_INFO_TYPE);
}

inline void *ContextRef::mem_reserve(Device device, Address address, size_t size) const {
  void *out_{};
  check(olMemReserve(self(), device.raw(), address.lend(nullptr), size, &out_));
  return out_;
}

inline Allocation ContextRef::mem_alloc_at(Device device, Address address, size_t size) const {
  check(olMemAllocAt(self(), device.raw(), address.lend(nullptr), size));
  return Allocation(raw_, address.lend(nullptr), size);
}

inline Queue ContextRef::create_queue(Device device) const {
  ol_queue_handle_t out_{};
  check(olCreateQueue(self(), device.raw(), &out_));
  return Queue(out_);
}

inline void QueueRef::sync() const {
  check(olSyncQueue(self()));
  detail::Closures::rethrow(raw_);
}

inline bool QueueRef::query() const {
  bool out_{};
  check(olQueryQueue(self(), &out_));
  return out_;
}

inline void QueueRef::wait_events(Span<EventRef> events) const {
  check(olWaitEvents(self(), detail::raw_handles(events).data(), events.size()));
}

inline void QueueRef::launch_host_function(std::function<void()> callback) const {
  using Closure = detail::Closure<void()>;
  auto closure_ = std::make_shared<Closure>(detail::Use::queued, std::move(callback));
  auto thunk_ = [](void *user_data) {
    return Closure::call(user_data);
  };
  detail::Closures::keep(self(), closure_);
  check(olLaunchHostFunction(self(), thunk_, closure_.get()));
}

inline Device QueueRef::device() const {
  return detail::one<Device, ol_device_handle_t>(olGetQueueInfo, self(), OL_QUEUE_INFO_DEVICE);
}

inline ContextRef QueueRef::context() const {
  return detail::one<ContextRef, ol_context_handle_t>(olGetQueueInfo, self(), OL_QUEUE_INFO_CONTEXT);
}

inline bool QueueRef::empty() const {
  return detail::one<bool, bool>(olGetQueueInfo, self(), OL_QUEUE_INFO_EMPTY);
}

inline void *QueueRef::native_handle() const {
  return detail::one<void *, void *>(olGetQueueInfo, self(), OL_QUEUE_INFO_NATIVE_HANDLE);
}

inline Event QueueRef::create_event(EventFlags flags) const {
  ol_event_handle_t out_{};
  check(olCreateEvent(self(), static_cast<ol_event_flags_t>(flags), &out_));
  return Event(out_);
}

inline void EventRef::record() const {
  check(olRecordEvent(self()));
}

inline void EventRef::sync() const {
  check(olSyncEvent(self()));
}

inline float EventRef::get_elapsed_time(EventRef end_event) const {
  float out_{};
  check(olGetEventElapsedTime(self(), end_event.raw(), &out_));
  return out_;
}

inline QueueRef EventRef::queue() const {
  return detail::one<QueueRef, ol_queue_handle_t>(olGetEventInfo, self(), OL_EVENT_INFO_QUEUE);
}

inline bool EventRef::is_complete() const {
  return detail::one<bool, bool>(olGetEventInfo, self(), OL_EVENT_INFO_IS_COMPLETE);
}

inline Program ContextRef::create_program(Device device, Bytes prog_data) const {
  ol_program_handle_t out_{};
  check(olCreateProgram(self(), device.raw(), prog_data.data(), prog_data.size(), &out_));
  return Program(out_);
}

inline Program ContextRef::create_program_with_imports(Device device, Bytes prog_data, Span<Import> imports) const {
  ol_program_handle_t out_{};
  check(olCreateProgramWithImports(
      self(),
      device.raw(),
      prog_data.data(),
      prog_data.size(),
      imports.size(),
      imports.data(),
      &out_));
  return Program(out_);
}

inline Program ContextRef::build_program(Device device, Span<Module> modules, Span<InitialValue> values) const {
  ol_program_handle_t out_{};
  check(olBuildProgram(self(), device.raw(), modules.size(), modules.data(), values.size(), values.data(), &out_));
  return Program(out_);
}

inline void ProgramRef::run_destructors() const {
  check(olRunDestructors(self()));
}

inline bool Device::is_valid_binary(Bytes prog_data) const {
  bool out_{};
  check(olIsValidBinary(self(), prog_data.data(), prog_data.size(), &out_));
  return out_;
}

inline void Device::check_binary(Bytes prog_data) const {
  check(olCheckBinary(self(), prog_data.data(), prog_data.size()));
}

/// Visits the devices that take an image. Stopping early is a success.
///
/// A platform that has no use for the image's format is not started.
/// @param prog_data The image.
inline std::vector<Device> compatible_devices(Bytes prog_data) {
  std::vector<Device> found_;
  auto callback = [&](Device each) { return found_.push_back(each), true; };
  using Closure = detail::Closure<bool(Device)>;
  auto closure_ = std::make_shared<Closure>(detail::Use::visit, std::move(callback));
  auto thunk_ = [](ol_device_handle_t device, void *user_data) {
    return Closure::call(user_data, Device(device));
  };
  check(olIterateCompatibleDevices(prog_data.data(), prog_data.size(), thunk_, closure_.get()));
  closure_->rethrow();
  return found_;
}

inline void *ProgramRef::image_base() const {
  return detail::one<void *, void *>(olGetProgramInfo, self(), OL_PROGRAM_INFO_IMAGE_BASE);
}

inline size_t ProgramRef::image_size() const {
  return detail::one<size_t, size_t>(olGetProgramInfo, self(), OL_PROGRAM_INFO_IMAGE_SIZE);
}

inline Symbol ProgramRef::get_symbol(const std::string &name, SymbolKind kind) const {
  ol_symbol_handle_t out_{};
  check(olGetSymbol(self(), name.c_str(), static_cast<ol_symbol_kind_t>(kind), &out_));
  return Symbol(out_);
}

inline std::vector<Symbol> ProgramRef::symbols(SymbolKind kind) const {
  std::vector<Symbol> found_;
  auto callback = [&](Symbol each) { return found_.push_back(each), true; };
  using Closure = detail::Closure<bool(Symbol)>;
  auto closure_ = std::make_shared<Closure>(detail::Use::visit, std::move(callback));
  auto thunk_ = [](ol_symbol_handle_t symbol, void *user_data) {
    return Closure::call(user_data, Symbol(symbol));
  };
  check(olIterateSymbols(self(), static_cast<ol_symbol_kind_t>(kind), thunk_, closure_.get()));
  closure_->rethrow();
  return found_;
}

inline void Symbol::read_global(size_t size, Address value) const {
  check(olReadGlobal(self(), size, value.lend(nullptr)));
}

inline void Symbol::write_global(Bytes value) const {
  check(olWriteGlobal(self(), value.size(), value.data()));
}

inline SymbolKind Symbol::kind() const {
  return detail::one<SymbolKind, ol_symbol_kind_t>(olGetSymbolInfo, self(), OL_SYMBOL_INFO_KIND);
}

inline void *Symbol::global_variable_address() const {
  return detail::one<void *, void *>(olGetSymbolInfo, self(), OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS);
}

inline size_t Symbol::global_variable_size() const {
  return detail::one<size_t, size_t>(olGetSymbolInfo, self(), OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE);
}

inline std::string Symbol::name() const {
  return detail::text(olGetSymbolInfoSize, olGetSymbolInfo, self(), OL_SYMBOL_INFO_NAME);
}

inline uint32_t Symbol::kernel_static_block_mem_size() const {
  return detail::one<uint32_t, uint32_t>(olGetSymbolInfo, self(), OL_SYMBOL_INFO_KERNEL_STATIC_BLOCK_MEM_SIZE);
}

inline uint32_t Symbol::kernel_max_threads() const {
  return detail::one<uint32_t, uint32_t>(olGetSymbolInfo, self(), OL_SYMBOL_INFO_KERNEL_MAX_THREADS);
}

inline void *Symbol::global_variable_host_address() const {
  return detail::one<void *, void *>(olGetSymbolInfo, self(), OL_SYMBOL_INFO_GLOBAL_VARIABLE_HOST_ADDRESS);
}

inline std::vector<KernelParameter> Symbol::kernel_parameters() const {
  return detail::many<KernelParameter, ol_kernel_parameter_t>(
      olGetSymbolInfoSize,
      olGetSymbolInfo,
      self(),
      OL_SYMBOL_INFO_KERNEL_PARAMETERS);
}

inline void *Symbol::kernel_address() const {
  return detail::one<void *, void *>(olGetSymbolInfo, self(), OL_SYMBOL_INFO_KERNEL_ADDRESS);
}

inline void QueueRef::launch_kernel(
    Device device,
    Symbol kernel,
    const KernelLaunchSizeArgs &launch_size_args,
    Span<KernelLaunchProp> properties,
    Span<void *> arg_ptrs,
    Span<size_t> arg_sizes) const {
  check(olLaunchKernel(
      self(),
      device.raw(),
      kernel.raw(),
      &launch_size_args,
      detail::terminated(properties).data(),
      detail::common_count<size_t>({arg_ptrs.size(), arg_sizes.size()}),
      const_cast<void **>(arg_ptrs.data()),
      arg_sizes.data()));
}

/// Runs a kernel. The values of its arguments are read before the call returns.
/// @param device The device to run it on.
/// @param kernel The kernel.
/// @param launch_size_args The geometry.
/// @param properties Further options.
/// @param arg_ptrs The address of each argument's value.
/// @param arg_sizes The bytes in each argument.
/// @throws Error `Errc::invalid_argument`: `ArgPtrs == NULL && ArgSizes != NULL`
/// @throws Error `Errc::invalid_argument`: `ArgPtrs != NULL && ArgSizes == NULL`
/// @throws Error `Errc::invalid_argument`: `NumArgs > 0 && ArgPtrs == NULL`
/// @throws Error `Errc::invalid_argument`: The back end can tell that the arguments do not fit the
///     kernel, or the grid, a group or its shared memory is beyond the limits of the kernel or the
///     device.
/// @throws Error `Errc::invalid_size`: An argument has more than 1 MiB.
/// @throws Error `Errc::invalid_enumeration`: A property is unknown.
/// @throws Error `Errc::unsupported`: The launch is cooperative and the device has no such
///     launches, or the kernel is a plain one.
/// @throws Error `Errc::invalid_device`: `device` is not the device of `Queue`.
/// @throws Error `Errc::invalid_context`: `kernel` and `Queue` belong to different contexts.
/// @throws Error `Errc::symbol_kind`: `kernel` is a variable.
inline void launch_kernel(
    Device device,
    Symbol kernel,
    const KernelLaunchSizeArgs &launch_size_args,
    Span<KernelLaunchProp> properties = {},
    Span<void *> arg_ptrs = {},
    Span<size_t> arg_sizes = {}) {
  check(olLaunchKernel(
      nullptr,
      device.raw(),
      kernel.raw(),
      &launch_size_args,
      detail::terminated(properties).data(),
      detail::common_count<size_t>({arg_ptrs.size(), arg_sizes.size()}),
      const_cast<void **>(arg_ptrs.data()),
      arg_sizes.data()));
}

inline size_t Device::calculate_optimal_occupancy(Symbol kernel, size_t shared_memory) const {
  size_t out_{};
  check(olCalculateOptimalOccupancy(self(), kernel.raw(), shared_memory, &out_));
  return out_;
}

inline uint32_t Device::get_kernel_max_cooperative_group_count(
    Symbol kernel,
    const KernelLaunchSizeArgs &launch_size_args) const {
  uint32_t out_{};
  check(olGetKernelMaxCooperativeGroupCount(self(), kernel.raw(), &launch_size_args, &out_));
  return out_;
}

/// (Extension) Visits the images in an executable, a shared library, an object file or an offload
/// container. Stopping early is a success.
///
/// A bare image is visited itself, and so is a shared library that holds none, since a CPU device
/// could load it.
/// @param file The file's contents. The callback must not change them.
/// @param callback Called for each image.
/// @throws Error `Errc::invalid_binary`: The file is empty, truncated, damaged, or none of those
///     things.
inline void iterate_images(Bytes file, std::function<bool(Bytes)> callback) {
  using Closure = detail::Closure<bool(Bytes)>;
  auto closure_ = std::make_shared<Closure>(detail::Use::visit, std::move(callback));
  auto thunk_ = [](const void *image, size_t image_size, void *user_data) {
    return Closure::call(user_data, {image, image_size});
  };
  check(olIterateImages(file.data(), file.size(), thunk_, closure_.get()));
  closure_->rethrow();
}

/// (Extension) Visits an image's kernels, and then its global variables. Stopping early is a
/// success.
///
/// Every function that a CPU image exports counts as a kernel.
/// @param image The image. The callback must not change it.
/// @param callback Called for each symbol.
/// @throws Error `Errc::invalid_binary`: The image does not parse.
/// @throws Error `Errc::unsupported`: The image is LLVM bitcode or SPIR-V.
inline void iterate_image_symbols(Bytes image, std::function<bool(const ImageSymbol &)> callback) {
  using Closure = detail::Closure<bool(const ImageSymbol &)>;
  auto closure_ = std::make_shared<Closure>(detail::Use::visit, std::move(callback));
  auto thunk_ = [](const ol_image_symbol_t *symbol, void *user_data) {
    return Closure::call(user_data, *symbol);
  };
  check(olIterateImageSymbols(image.data(), image.size(), thunk_, closure_.get()));
  closure_->rethrow();
}

/// (Extension) Reads the initial value of a variable. Where the loader will put an address, it
/// gives the image's placeholder.
/// @param image The image.
/// @param name The variable's name.
/// @param size The bytes in the variable.
/// @param value Receives `size` bytes. It must not lie in the image.
/// @throws Error `Errc::invalid_binary`: The image does not parse.
/// @throws Error `Errc::not_found`: The image has no such variable.
/// @throws Error `Errc::invalid_size`: The variable has another size.
/// @throws Error `Errc::unsupported`: The image is LLVM bitcode or SPIR-V, or the value's storage
///     is `OL_IMAGE_STORAGE_UNKNOWN`.
inline void read_image_global(Bytes image, const std::string &name, size_t size, Address value) {
  check(olReadImageGlobal(image.data(), image.size(), name.c_str(), size, value.lend(nullptr)));
}

/// (Extension) Changes the initial value of a variable, so that programs made from the image
/// afterwards start with it.
///
/// In a fat binary it changes the code for every architecture. A call that fails changes nothing.
/// @param image The image, which is changed in place.
/// @param image_size The bytes in the image.
/// @param name The variable's name.
/// @param value The new value. Neither it nor `name` may lie in the image.
/// @throws Error `Errc::invalid_binary`: The image does not parse.
/// @throws Error `Errc::not_found`: The image has no such variable.
/// @throws Error `Errc::invalid_size`: The variable has another size.
/// @throws Error `Errc::unsupported`: The image is LLVM bitcode or SPIR-V, or the value's storage
///     is not `OL_IMAGE_STORAGE_PLAIN`.
inline void write_image_global(Address image, size_t image_size, const std::string &name, Bytes value) {
  check(olWriteImageGlobal(image.lend(nullptr), image_size, name.c_str(), value.size(), value.data()));
}

/// How it encodes its code.
/// @param image The image.
inline ImageFormat image_format(Bytes image) {
  return detail::one<ImageFormat, ol_image_format_t>(olGetImageInfo, image.data(), image.size(), OL_IMAGE_INFO_FORMAT);
}

/// What it was built for, such as `x86_64`, `sm_90a` or `gfx90a:xnack+`. A fat binary lists all of
/// its own: `sm_80, sm_90`.
/// @param image The image.
inline std::string image_architecture(Bytes image) {
  return detail::text(olGetImageInfoSize, olGetImageInfo, image.data(), image.size(), OL_IMAGE_INFO_ARCHITECTURE);
}

/// The family of devices that it is for.
/// @param image The image.
inline PlatformBackend image_backend(Bytes image) {
  return detail::one<PlatformBackend, ol_platform_backend_t>(
      olGetImageInfo,
      image.data(),
      image.size(),
      OL_IMAGE_INFO_BACKEND);
}

inline void ContextRef::guard_memory(uint32_t poison) const {
  check(olGuardMemory(self(), poison));
}

inline std::string Device::fault_cause() const {
  return detail::text(olGetFaultInfoSize, olGetFaultInfo, self(), OL_FAULT_INFO_CAUSE);
}

inline FaultAccess Device::fault_access() const {
  return detail::one<FaultAccess, ol_fault_access_t>(olGetFaultInfo, self(), OL_FAULT_INFO_ACCESS);
}

inline void *Device::fault_address() const {
  return detail::one<void *, void *>(olGetFaultInfo, self(), OL_FAULT_INFO_ADDRESS);
}

inline std::vector<size_t> Device::fault_call_stack() const {
  return detail::many<size_t, size_t>(olGetFaultInfoSize, olGetFaultInfo, self(), OL_FAULT_INFO_CALL_STACK);
}

/// (Extension) Has a callback hear of the activities that begin from now on.
/// @param callback Called with each record.
[[nodiscard]] inline Subscriber subscribe(std::function<void(const Activity &)> callback) {
  using Closure = detail::Closure<void(const Activity &)>;
  auto closure_ = std::make_shared<Closure>(detail::Use::lasting, std::move(callback));
  auto thunk_ = [](const ol_activity_t *activity, void *user_data) {
    return Closure::call(user_data, *activity);
  };
  ol_subscriber_handle_t out_{};
  check(olSubscribe(thunk_, closure_.get(), &out_));
  detail::Closures::keep(out_, closure_);
  return Subscriber(out_);
}

/// (Extension) Delivers the `END` records of all queued work that is done. A failure of that work
/// goes into its record.
///
/// The call also waits for other threads to deliver the records that they have taken. From a
/// callback it does nothing.
/// @param wait Whether to wait first for the work submitted so far.
inline void flush_activities(bool wait) {
  check(olFlushActivities(wait));
}

/// (Extension) Sets the number that marks this thread's activities from now on. A thread starts
/// with 0.
/// @param id Any number.
inline uint64_t set_correlation_id(uint64_t id) {
  uint64_t out_{};
  check(olSetCorrelationId(id, &out_));
  return out_;
}

/// (Extension) Reads the clock that activities are timed by.
inline uint64_t get_timestamp() {
  uint64_t out_{};
  check(olGetTimestamp(&out_));
  return out_;
}

/// Keeps the library running. Make one before anything else.
class Library {
public:
  explicit Library(const InitArgs *init_args = nullptr) { init(init_args); }
  Library(const Library &) = delete;
  Library &operator=(const Library &) = delete;
  ~Library() { olShutDown(); }
};

/// One to three axes. The rest are 1.
struct Extent : Dimensions {
  Extent(size_t first = 1, size_t second = 1, size_t third = 1) : Dimensions{narrow(first), narrow(second), narrow(third)} {}
  Extent(Dimensions dimensions) : Dimensions(dimensions) {}

private:
  static uint32_t narrow(size_t length) {
    if (length > UINT32_MAX)
      throw Error(Errc::invalid_size, "an axis of " + std::to_string(length) + " does not fit in 32 bits");
    return static_cast<uint32_t>(length);
  }
};

/// The geometry of a launch.
struct Grid {
  Extent groups = {};
  Extent group_size = {};
  size_t shared_memory = 0;
  bool cooperative = false;
};

namespace detail {

inline void *argument(const Allocation &allocation, ol_queue_handle_t queue) { return allocation.lend(queue); }

template <class T> const T &argument(const T &value, ol_queue_handle_t) {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_array_v<T>,
                "a kernel takes allocations and plain values; copy an array to an allocation first");
  return value;
}

template <class... Args> void launch(QueueRef queue, Device device, Symbol kernel, Grid grid, const Args &...args) {
  const KernelLaunchSizeArgs size{3, grid.groups, grid.group_size, grid.shared_memory};
  const KernelLaunchProp properties[] = {{OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, &grid.cooperative}, {}};
  std::array<void *, sizeof...(Args)> pointers{const_cast<void *>(static_cast<const void *>(std::addressof(args)))...};
  const std::array<size_t, sizeof...(Args)> sizes{sizeof(Args)...};
  check(olLaunchKernel(queue.raw(), device.raw(), kernel.raw(), &size, properties, sizes.size(),
                       sizes.empty() ? nullptr : pointers.data(), sizes.empty() ? nullptr : sizes.data()));
}

inline void copy(QueueRef queue, Address to, size_t room, Device to_device, ConstAddress from, size_t size, Device from_device) {
  if (size > room)
    throw Error(Errc::invalid_size, std::to_string(size) + " bytes do not fit in " + std::to_string(room));
  if (size)
    queue.memcpy(to, to_device, from, from_device, size);
  queue.sync();
}

} // namespace detail

/// Queues a kernel. An allocation is passed as its address, and any other argument by value, so it must have its parameter's type.
template <class... Args> void launch(QueueRef queue, Symbol kernel, const Grid &grid, const Args &...args) {
  detail::launch(queue, queue.device(), kernel, grid, detail::argument(args, queue.raw())...);
}

/// Runs a kernel before it returns.
template <class... Args> void launch(Device device, Symbol kernel, const Grid &grid, const Args &...args) {
  detail::launch({}, device, kernel, grid, detail::argument(args, nullptr)...);
}

/// Copies a container to the start of an allocation, in the queue's order, and waits. `QueueRef::memcpy` does not wait.
inline void copy(QueueRef queue, const Allocation &to, Bytes from) {
  detail::copy(queue, to, to.size(), Device(to.raw_device()), from.data(), from.size(), {});
}

/// The same, from all of another allocation.
inline void copy(QueueRef queue, const Allocation &to, const Allocation &from) {
  detail::copy(queue, to, to.size(), Device(to.raw_device()), from, from.size(), Device(from.raw_device()));
}

/// Fills a container from the start of an allocation, in the queue's order, and waits.
template <class Container, class = std::enable_if_t<std::is_trivially_copyable_v<detail::ElementOf<Container>>>>
void copy(QueueRef queue, Container &&to, const Allocation &from) {
  detail::copy(queue, std::data(to), from.size(), {}, from, Bytes(to).size(), Device(from.raw_device()));
}

} // namespace offload

inline std::ostream &operator<<(std::ostream &out, ol_errc_t value) {
  return out << static_cast<offload::Errc>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_platform_backend_t value) {
  return out << static_cast<offload::PlatformBackend>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_transport_t value) {
  return out << static_cast<offload::Transport>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_platform_info_t value) {
  return out << static_cast<offload::PlatformInfo>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_device_type_t value) {
  return out << static_cast<offload::DeviceType>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_device_limit_t value) {
  return out << static_cast<offload::DeviceLimit>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_device_fp_capability_flag_t value) {
  return out << static_cast<offload::DeviceFpCapabilityFlags>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_device_info_t value) {
  return out << static_cast<offload::DeviceInfo>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_context_info_t value) {
  return out << static_cast<offload::ContextInfo>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_alloc_type_t value) {
  return out << static_cast<offload::AllocType>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_memory_register_flag_t value) {
  return out << static_cast<offload::MemoryRegisterFlags>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_mem_migration_flag_t value) {
  return out << static_cast<offload::MemMigrationFlags>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_mem_info_t value) {
  return out << static_cast<offload::MemInfo>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_queue_info_t value) {
  return out << static_cast<offload::QueueInfo>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_event_flags_t value) {
  return out << static_cast<offload::EventFlags>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_event_info_t value) {
  return out << static_cast<offload::EventInfo>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_program_info_t value) {
  return out << static_cast<offload::ProgramInfo>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_symbol_kind_t value) {
  return out << static_cast<offload::SymbolKind>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_symbol_info_t value) {
  return out << static_cast<offload::SymbolInfo>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_kernel_launch_prop_type_t value) {
  return out << static_cast<offload::KernelLaunchPropType>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_image_format_t value) {
  return out << static_cast<offload::ImageFormat>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_image_storage_t value) {
  return out << static_cast<offload::ImageStorage>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_image_info_t value) {
  return out << static_cast<offload::ImageInfo>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_fault_access_t value) {
  return out << static_cast<offload::FaultAccess>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_fault_info_t value) {
  return out << static_cast<offload::FaultInfo>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_activity_kind_t value) {
  return out << static_cast<offload::ActivityKind>(value);
}

inline std::ostream &operator<<(std::ostream &out, ol_activity_phase_t value) {
  return out << static_cast<offload::ActivityPhase>(value);
}

#endif // OFFLOAD_OFFLOAD_HPP

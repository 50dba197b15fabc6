! Generated from api-spec/ by `cargo xtask generate`. Do not edit.
! SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
!
! liboffload for Fortran 2018. Compile this file with the program, and link with -loffload.
!
! Each function of the C API is here under its own name, as `olMemAlloc`, and as a subroutine, as `ol_mem_alloc`. Each
! property has a subroutine too, as `ol_get_device_name`. The subroutines end with an optional `stat` and `errmsg`, as
! `allocate` does: `stat` receives 0 or an `OL_ERRC_` code, and without it a failure ends the program.

module offload
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: ol_arg_t, ol_arg, ol_arg_at, ol_launch, ol_copy_to_device, ol_copy_from_device, ol_check

  !> One back end and its devices.
  type, bind(c), public :: ol_platform_handle_t
    integer(c_intptr_t) :: id = 0
  end type

  !> A processor that runs kernels, with its memory.
  type, bind(c), public :: ol_device_handle_t
    integer(c_intptr_t) :: id = 0
  end type

  !> A group of devices, and the owner of the allocations, queues and programs made on them.
  type, bind(c), public :: ol_context_handle_t
    integer(c_intptr_t) :: id = 0
  end type

  !> An ordered stream of work for one device.
  type, bind(c), public :: ol_queue_handle_t
    integer(c_intptr_t) :: id = 0
  end type

  !> A point in a queue, complete once the work before it is done.
  type, bind(c), public :: ol_event_handle_t
    integer(c_intptr_t) :: id = 0
  end type

  !> An image loaded on one device.
  type, bind(c), public :: ol_program_handle_t
    integer(c_intptr_t) :: id = 0
  end type

  !> A kernel or global variable of a program.
  type, bind(c), public :: ol_symbol_handle_t
    integer(c_intptr_t) :: id = 0
  end type

  !> (Extension) A callback that hears of activities. It outlives `olShutDown`.
  type, bind(c), public :: ol_subscriber_handle_t
    integer(c_intptr_t) :: id = 0
  end type

  ! `ol_errc_t`: The kind of a failure.
  !> No failure. A call that succeeds returns `OL_SUCCESS`, not a record with this code.
  integer(c_int32_t), parameter, public :: OL_ERRC_SUCCESS = 0
  !> A failure that fits no other code, such as a bug in the library.
  integer(c_int32_t), parameter, public :: OL_ERRC_UNKNOWN = 1
  !> The host could not read or write a file.
  integer(c_int32_t), parameter, public :: OL_ERRC_HOST_IO = 2
  !> An image is damaged, or was built for another device.
  integer(c_int32_t), parameter, public :: OL_ERRC_INVALID_BINARY = 3
  !> A required pointer or callback is null.
  integer(c_int32_t), parameter, public :: OL_ERRC_INVALID_NULL_POINTER = 4
  !> An argument is wrong in a way that has no code of its own.
  integer(c_int32_t), parameter, public :: OL_ERRC_INVALID_ARGUMENT = 5
  !> Nothing has that name or address.
  integer(c_int32_t), parameter, public :: OL_ERRC_NOT_FOUND = 6
  !> Memory or another resource ran out.
  integer(c_int32_t), parameter, public :: OL_ERRC_OUT_OF_RESOURCES = 7
  !> A size or count is out of range.
  integer(c_int32_t), parameter, public :: OL_ERRC_INVALID_SIZE = 8
  !> An enumerator or flag is unknown, or not allowed here.
  integer(c_int32_t), parameter, public :: OL_ERRC_INVALID_ENUMERATION = 9
  !> A program that the back end runs, such as a linker, is missing.
  integer(c_int32_t), parameter, public :: OL_ERRC_HOST_TOOL_NOT_FOUND = 10
  !> The back end rejected a value.
  integer(c_int32_t), parameter, public :: OL_ERRC_INVALID_VALUE = 11
  !> The back end could do this, but has no code for it.
  integer(c_int32_t), parameter, public :: OL_ERRC_UNIMPLEMENTED = 12
  !> The device or its back end cannot do this.
  integer(c_int32_t), parameter, public :: OL_ERRC_UNSUPPORTED = 13
  !> An image did not assemble.
  integer(c_int32_t), parameter, public :: OL_ERRC_ASSEMBLE_FAILURE = 14
  !> An image did not compile.
  integer(c_int32_t), parameter, public :: OL_ERRC_COMPILE_FAILURE = 15
  !> An image did not link.
  integer(c_int32_t), parameter, public :: OL_ERRC_LINK_FAILURE = 16
  !> The vendor's runtime or the device failed.
  integer(c_int32_t), parameter, public :: OL_ERRC_BACKEND_FAILURE = 17
  !> The library is not running.
  integer(c_int32_t), parameter, public :: OL_ERRC_UNINITIALIZED = 18
  !> A required handle is null.
  integer(c_int32_t), parameter, public :: OL_ERRC_INVALID_NULL_HANDLE = 19
  !> A handle names no platform.
  integer(c_int32_t), parameter, public :: OL_ERRC_INVALID_PLATFORM = 20
  !> A handle names no device, or one that does not go with the other arguments.
  integer(c_int32_t), parameter, public :: OL_ERRC_INVALID_DEVICE = 21
  !> A handle names no queue.
  integer(c_int32_t), parameter, public :: OL_ERRC_INVALID_QUEUE = 22
  !> A handle names no event.
  integer(c_int32_t), parameter, public :: OL_ERRC_INVALID_EVENT = 23
  !> A handle names no context.
  integer(c_int32_t), parameter, public :: OL_ERRC_INVALID_CONTEXT = 24
  !> A kernel was given where a variable is needed, or the reverse.
  integer(c_int32_t), parameter, public :: OL_ERRC_SYMBOL_KIND = 25

  ! `ol_platform_backend_t`: The family of devices that a platform drives.
  !> None of the others.
  integer(c_int32_t), parameter, public :: OL_PLATFORM_BACKEND_UNKNOWN = 0
  !> NVIDIA GPUs.
  integer(c_int32_t), parameter, public :: OL_PLATFORM_BACKEND_CUDA = 1
  !> AMD GPUs.
  integer(c_int32_t), parameter, public :: OL_PLATFORM_BACKEND_AMDGPU = 2
  !> Intel GPUs.
  integer(c_int32_t), parameter, public :: OL_PLATFORM_BACKEND_LEVEL_ZERO = 3
  !> The CPU that runs the program.
  integer(c_int32_t), parameter, public :: OL_PLATFORM_BACKEND_HOST = 4
  !> (Extension) The devices of the peers that `OFFLOAD_REMOTE` lists.
  integer(c_int32_t), parameter, public :: OL_PLATFORM_BACKEND_REMOTE = 4096

  !> An error record. It belongs to the library and is never freed.
  type, bind(c), public :: ol_error_struct_t
    !> The kind of failure.
    integer(c_int32_t) :: code = 0
    !> What went wrong, for a person to read. Never null.
    type(c_ptr) :: details = c_null_ptr
  end type

  !> The place in the caller's source where a call was made.
  type, bind(c), public :: ol_code_location_t
    !> The calling function.
    type(c_ptr) :: function_name = c_null_ptr
    !> The file that holds it.
    type(c_ptr) :: source_file = c_null_ptr
    !> The line of the call.
    integer(c_int32_t) :: line_number = 0
    !> The column of the call.
    integer(c_int32_t) :: column_number = 0
  end type

  !> An extent along three axes.
  type, bind(c), public :: ol_dimensions_t
    !> The first axis.
    integer(c_int32_t) :: x = 0
    !> The second axis.
    integer(c_int32_t) :: y = 0
    !> The third axis.
    integer(c_int32_t) :: z = 0
  end type

  !> Options for starting the library.
  type, bind(c), public :: ol_init_args_t
    !> The size of this struct in bytes.
    integer(c_size_t) :: size = 0
    !> The length of `Platforms`; 0 selects every back end.
    integer(c_int32_t) :: num_platforms = 0
    !> The back ends to use. The host is always added; repeated and unknown entries are ignored.
    type(c_ptr) :: platforms = c_null_ptr
  end type

  ! `ol_transport_t`: (Extension) The way by which a server reaches its client.
  !> Standard input and output, as under ssh.
  integer(c_int32_t), parameter, public :: OL_TRANSPORT_STREAMS = 0
  !> Memory that the parent process shares through standard input. Only the CPU is offered.
  integer(c_int32_t), parameter, public :: OL_TRANSPORT_LOCAL = 1
  !> The MPI job that the process is part of.
  integer(c_int32_t), parameter, public :: OL_TRANSPORT_MPI = 2

  ! `ol_platform_info_t`: The properties of a platform.
  !> `char[]`: The platform's name.
  integer(c_int32_t), parameter, public :: OL_PLATFORM_INFO_NAME = 0
  !> `char[]`: Who makes its devices.
  integer(c_int32_t), parameter, public :: OL_PLATFORM_INFO_VENDOR_NAME = 1
  !> `char[]`: The version of the API, as `v0.0.1`.
  integer(c_int32_t), parameter, public :: OL_PLATFORM_INFO_VERSION = 2
  !> `ol_platform_backend_t`: The family of its devices.
  integer(c_int32_t), parameter, public :: OL_PLATFORM_INFO_BACKEND = 3
  !> `bool`: Whether it has started and has a device.
  integer(c_int32_t), parameter, public :: OL_PLATFORM_INFO_ACTIVE = 4
  !> `char[]`: (Extension) Why it has no devices; empty if it has some. Asking starts the platform.
  integer(c_int32_t), parameter, public :: OL_PLATFORM_INFO_UNAVAILABLE_REASON = 4096

  public :: ol_platform_iterate_cb_t
  abstract interface
    !> Visits a platform, and returns whether to go on.
    logical(c_bool) function ol_platform_iterate_cb_t(platform, user_data) bind(c)
      import
      type(ol_platform_handle_t), value :: platform
      type(c_ptr), value :: user_data
    end function
  end interface

  public :: ol_platform_rpc_cb_t
  abstract interface
    !> Serves a request from device code, and returns the status of the RPC protocol.
    integer(c_int32_t) function ol_platform_rpc_cb_t(port, num_lanes) bind(c)
      import
      type(c_ptr), value :: port
      integer(c_int32_t), value :: num_lanes
    end function
  end interface

  ! `ol_device_type_t`: The class of a device. Devices report only `GPU`, `HOST`, or `CPU` for a
  ! peer's processors.
  !> Whichever class the platform prefers.
  integer(c_int32_t), parameter, public :: OL_DEVICE_TYPE_DEFAULT = 0
  !> Any class.
  integer(c_int32_t), parameter, public :: OL_DEVICE_TYPE_ALL = 1
  !> A GPU.
  integer(c_int32_t), parameter, public :: OL_DEVICE_TYPE_GPU = 2
  !> A CPU other than the host.
  integer(c_int32_t), parameter, public :: OL_DEVICE_TYPE_CPU = 3
  !> The CPU that runs the program.
  integer(c_int32_t), parameter, public :: OL_DEVICE_TYPE_HOST = 4

  ! `ol_device_limit_t`: (Extension) Memory that a device sets aside for its kernels.
  !> The stack of each thread. On an AMD GPU, only of kernels whose need the compiler cannot tell.
  !> On a CPU device, only of kernels written with `<offload/device.h>`.
  integer(c_int32_t), parameter, public :: OL_DEVICE_LIMIT_STACK_SIZE = 0
  !> The heap behind `malloc` in kernels. Set it before the first kernel that calls `malloc`. Only
  !> an NVIDIA GPU has one.
  integer(c_int32_t), parameter, public :: OL_DEVICE_LIMIT_HEAP_SIZE = 1

  ! `ol_device_fp_capability_flags_t`: What a device can do in one floating-point format.
  !> Division and square root round as IEEE 754 requires.
  integer(c_int32_t), parameter, public :: OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1
  !> It can round to the nearest value.
  integer(c_int32_t), parameter, public :: OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST = 2
  !> It can round towards zero.
  integer(c_int32_t), parameter, public :: OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO = 4
  !> It can round towards either infinity.
  integer(c_int32_t), parameter, public :: OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF = 8
  !> It has infinities and NaNs.
  integer(c_int32_t), parameter, public :: OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN = 16
  !> It has subnormal numbers.
  integer(c_int32_t), parameter, public :: OL_DEVICE_FP_CAPABILITY_FLAG_DENORM = 32
  !> It has a fused multiply-add.
  integer(c_int32_t), parameter, public :: OL_DEVICE_FP_CAPABILITY_FLAG_FMA = 64
  !> The format is emulated in software.
  integer(c_int32_t), parameter, public :: OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT = 128

  ! `ol_device_info_t`: The properties of a device.
  !> `ol_device_type_t`: The device's class.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_TYPE = 0
  !> `ol_platform_handle_t`: The platform it belongs to.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_PLATFORM = 1
  !> `char[]`: Its name.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_NAME = 2
  !> `char[]`: The name it is sold under.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_PRODUCT_NAME = 3
  !> `char[]`: A text that tells it from every other device.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_UID = 4
  !> `char[]`: Who makes it.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_VENDOR = 5
  !> `char[]`: The version of its driver.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_DRIVER_VERSION = 6
  !> `uint32_t`: The most threads in a group.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE = 7
  !> `ol_dimensions_t`: The most threads along each axis of a group.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION = 8
  !> `uint32_t`: The most threads in a launch.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_MAX_WORK_SIZE = 9
  !> `ol_dimensions_t`: The most threads along each axis of a launch.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION = 10
  !> `uint32_t`: The maker's number, such as its PCI vendor ID.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_VENDOR_ID = 11
  !> `uint32_t`: How many cores, multiprocessors or compute units it has.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_NUM_COMPUTE_UNITS = 12
  !> `uint32_t`: Their highest clock rate, in MHz.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY = 13
  !> `uint32_t`: The memory's clock rate, in MHz.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_MEMORY_CLOCK_RATE = 14
  !> `uint32_t`: The width of a device address.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_ADDRESS_BITS = 15
  !> `uint64_t`: The largest allocation, in bytes.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE = 16
  !> `uint64_t`: The bytes of device memory.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_GLOBAL_MEM_SIZE = 17
  !> `uint64_t`: The bytes of shared memory that a group may use.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE = 18
  !> `uint32_t`: The threads in a warp.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_NUM_LANES = 19
  !> `ol_device_fp_capability_flags_t`: What it can do in single precision.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_SINGLE_FP_CONFIG = 20
  !> `ol_device_fp_capability_flags_t`: What it can do in double precision.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_DOUBLE_FP_CONFIG = 21
  !> `ol_device_fp_capability_flags_t`: What it can do in half precision.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_HALF_FP_CONFIG = 22
  !> `uint32_t`: The elements in a native vector of `char`.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR = 23
  !> `uint32_t`: The elements in a native vector of `short`.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT = 24
  !> `uint32_t`: The elements in a native vector of `int`.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT = 25
  !> `uint32_t`: The elements in a native vector of `long`.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG = 26
  !> `uint32_t`: The elements in a native vector of `float`.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT = 27
  !> `uint32_t`: The elements in a native vector of `double`.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE = 28
  !> `uint32_t`: The elements in a native vector of half-precision numbers.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF = 29
  !> `bool`: Whether it has single precision.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_SINGLE_FP_SUPPORT = 30
  !> `bool`: Whether it has double precision.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_DOUBLE_FP_SUPPORT = 31
  !> `bool`: Whether it has half precision.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_HALF_FP_SUPPORT = 32
  !> `bool`: Whether it takes cooperative launches.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT = 33
  !> `uint32_t`: Which of the platform's drivers serves it. The devices of a context share one.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_DRIVER_ID = 34
  !> `char[]`: Its architecture, such as `sm_80`.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_COMPUTE_UNIT_KIND = 35
  !> `uint64_t`: The rate of the clock that kernels read, in Hz; 0 if the driver does not tell.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_TIMESTAMP_FREQUENCY = 36
  !> `uint64_t`: How many warps can be resident at once.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_HARDWARE_PARALLELISM = 37
  !> `uint32_t`: The group size to use when nothing suggests another.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_LAUNCH_DEFAULT_WORK_GROUP_SIZE = 38
  !> `uint32_t`: The group count to use when nothing suggests another.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_LAUNCH_DEFAULT_NUM_WORK_GROUPS = 39
  !> `uint32_t`: The most groups in a launch.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_LAUNCH_MAX_NUM_WORK_GROUPS = 40
  !> `uint64_t`: The most threads in a launch's grid; 0 for no limit.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_LAUNCH_MAX_GRID_SIZE = 41
  !> `void *`: The vendor runtime's handle for the device, such as a `CUdevice`.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_NATIVE_HANDLE = 42
  !> `void *`: The vendor runtime's handle for its platform.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_NATIVE_PLATFORM_HANDLE = 43
  !> `bool`: Whether using host memory in place beats copying it.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_PREFERRED_LOCATION_HOST = 44
  !> `uint64_t`: The most bytes that the host should store straight into device memory; 0 for none.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_MAX_DIRECT_WRITE_SIZE = 45
  !> `ol_platform_backend_t`: (Extension) The family that drives it where it is. Never `REMOTE`.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_BACKEND = 4096
  !> `char[]`: (Extension) The name of the peer that has it; empty for a device of this process.
  integer(c_int32_t), parameter, public :: OL_DEVICE_INFO_PEER = 4097

  public :: ol_device_iterate_cb_t
  abstract interface
    !> Visits a device, and returns whether to go on.
    logical(c_bool) function ol_device_iterate_cb_t(device, user_data) bind(c)
      import
      type(ol_device_handle_t), value :: device
      type(c_ptr), value :: user_data
    end function
  end interface

  ! `ol_context_info_t`: The properties of a context.
  !> `size_t`: How many devices the context has.
  integer(c_int32_t), parameter, public :: OL_CONTEXT_INFO_NUM_DEVICES = 0
  !> `ol_device_handle_t[]`: Its devices.
  integer(c_int32_t), parameter, public :: OL_CONTEXT_INFO_DEVICES = 1
  !> `ol_platform_handle_t`: Their platform.
  integer(c_int32_t), parameter, public :: OL_CONTEXT_INFO_PLATFORM = 2
  !> `void *`: The vendor runtime's handle for the context, such as the primary `CUcontext` of its
  !> first device.
  integer(c_int32_t), parameter, public :: OL_CONTEXT_INFO_NATIVE_HANDLE = 3

  ! `ol_alloc_type_t`: Where an allocation lives, and who can reach it.
  !> In host memory that the context's devices can reach.
  integer(c_int32_t), parameter, public :: OL_ALLOC_TYPE_HOST = 0
  !> In the memory of one device.
  integer(c_int32_t), parameter, public :: OL_ALLOC_TYPE_DEVICE = 1
  !> At one address for host and device, moving to whichever uses it.
  integer(c_int32_t), parameter, public :: OL_ALLOC_TYPE_MANAGED = 2

  ! `ol_memory_register_flags_t`: Options for registering and unregistering host memory.
  !> Pin a range that is not yet pinned.
  integer(c_int32_t), parameter, public :: OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY = 1
  !> Treat a range that is not registered as an error.
  integer(c_int32_t), parameter, public :: OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY = 2

  ! `ol_mem_migration_flags_t`: The direction of a prefetch.
  !> Towards the queue's device. This is the default.
  integer(c_int32_t), parameter, public :: OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE = 1
  !> Towards the host. It wins if both are set.
  integer(c_int32_t), parameter, public :: OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST = 2

  ! `ol_mem_info_t`: The properties of an allocation.
  !> `ol_device_handle_t`: The device that owns the allocation. Reading it for a host allocation
  !> gives `INVALID_ARGUMENT`, though the size query succeeds.
  integer(c_int32_t), parameter, public :: OL_MEM_INFO_DEVICE = 0
  !> `void *`: Its first byte.
  integer(c_int32_t), parameter, public :: OL_MEM_INFO_BASE = 1
  !> `size_t`: Its size in bytes.
  integer(c_int32_t), parameter, public :: OL_MEM_INFO_SIZE = 2
  !> `ol_alloc_type_t`: Its type.
  integer(c_int32_t), parameter, public :: OL_MEM_INFO_TYPE = 3

  !> (Extension) One of the copies of a batch.
  type, bind(c), public :: ol_copy_t
    !> Where to write.
    type(c_ptr) :: dst_ptr = c_null_ptr
    !> Where to read.
    type(c_ptr) :: src_ptr = c_null_ptr
    !> The bytes to copy, which may be 0.
    integer(c_size_t) :: size = 0
  end type

  !> (Extension) The shape of a strided copy: planes of rows of contiguous bytes.
  type, bind(c), public :: ol_strided_copy_t
    !> The size of this struct in bytes.
    integer(c_size_t) :: size = 0
    !> The bytes in a row.
    integer(c_size_t) :: width = 0
    !> The rows in a plane.
    integer(c_size_t) :: rows = 0
    !> The number of planes.
    integer(c_size_t) :: planes = 0
    !> The bytes from the start of one destination row to the next.
    integer(c_size_t) :: dst_row_pitch = 0
    !> The bytes from the start of one destination plane to the next.
    integer(c_size_t) :: dst_plane_pitch = 0
    !> The bytes from the start of one source row to the next.
    integer(c_size_t) :: src_row_pitch = 0
    !> The bytes from the start of one source plane to the next.
    integer(c_size_t) :: src_plane_pitch = 0
  end type

  ! `ol_queue_info_t`: The properties of a queue.
  !> `ol_device_handle_t`: The device that runs the queue's work.
  integer(c_int32_t), parameter, public :: OL_QUEUE_INFO_DEVICE = 0
  !> `ol_context_handle_t`: The context that owns it.
  integer(c_int32_t), parameter, public :: OL_QUEUE_INFO_CONTEXT = 1
  !> `bool`: Whether all its work is done.
  integer(c_int32_t), parameter, public :: OL_QUEUE_INFO_EMPTY = 2
  !> `void *`: The vendor runtime's handle for the queue, such as a `CUstream`.
  integer(c_int32_t), parameter, public :: OL_QUEUE_INFO_NATIVE_HANDLE = 3

  public :: ol_host_function_cb_t
  abstract interface
    !> Work that a queue runs on the host.
    subroutine ol_host_function_cb_t(user_data) bind(c)
      import
      type(c_ptr), value :: user_data
    end subroutine
  end interface

  ! `ol_event_flags_t`: Options for an event. Despite the name, these are not bits.
  !> An event that only orders work.
  integer(c_int32_t), parameter, public :: OL_EVENT_FLAGS_NONE = 0
  !> An event that also records when it completes.
  integer(c_int32_t), parameter, public :: OL_EVENT_FLAGS_ENABLE_PROFILING = 1

  ! `ol_event_info_t`: The properties of an event.
  !> `ol_queue_handle_t`: The queue the event was created on.
  integer(c_int32_t), parameter, public :: OL_EVENT_INFO_QUEUE = 0
  !> `bool`: Whether the work before it is done.
  integer(c_int32_t), parameter, public :: OL_EVENT_INFO_IS_COMPLETE = 1

  ! `ol_program_info_t`: The properties of a program.
  !> `void *`: The library's copy of the image, which the host may read while the program lives.
  integer(c_int32_t), parameter, public :: OL_PROGRAM_INFO_IMAGE_BASE = 0
  !> `size_t`: The bytes in the image.
  integer(c_int32_t), parameter, public :: OL_PROGRAM_INFO_IMAGE_SIZE = 1

  !> (Extension) Something of the caller's that stands in for a symbol which an image uses but does
  !> not define.
  type, bind(c), public :: ol_import_t
    !> The symbol's name.
    type(c_ptr) :: name = c_null_ptr
    !> The host function or variable that it is to mean.
    type(c_ptr) :: address = c_null_ptr
  end type

  !> (Extension) One of the images of a program.
  type, bind(c), public :: ol_module_t
    !> The image.
    type(c_ptr) :: data = c_null_ptr
    !> The bytes in it.
    integer(c_size_t) :: size = 0
  end type

  !> (Extension) The value with which a variable starts, in place of the image's.
  type, bind(c), public :: ol_initial_value_t
    !> The variable's name.
    type(c_ptr) :: name = c_null_ptr
    !> Its value.
    type(c_ptr) :: value = c_null_ptr
    !> The bytes in the value, which must be those of the variable.
    integer(c_size_t) :: size = 0
    !> Whether a program that has no such variable is fine.
    logical(c_bool) :: optional = .false.
  end type

  ! `ol_symbol_kind_t`: What a symbol names.
  !> A function that the host can launch.
  integer(c_int32_t), parameter, public :: OL_SYMBOL_KIND_KERNEL = 0
  !> A variable in device memory.
  integer(c_int32_t), parameter, public :: OL_SYMBOL_KIND_GLOBAL_VARIABLE = 1

  ! `ol_symbol_info_t`: The properties of a symbol.
  !> `ol_symbol_kind_t`: What the symbol names.
  integer(c_int32_t), parameter, public :: OL_SYMBOL_INFO_KIND = 0
  !> `void *`: A variable's address on the device.
  integer(c_int32_t), parameter, public :: OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS = 1
  !> `size_t`: A variable's size in bytes.
  integer(c_int32_t), parameter, public :: OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE = 2
  !> `char[]`: The symbol's name.
  integer(c_int32_t), parameter, public :: OL_SYMBOL_INFO_NAME = 3
  !> `uint32_t`: The bytes of shared memory that a kernel declares.
  integer(c_int32_t), parameter, public :: OL_SYMBOL_INFO_KERNEL_STATIC_BLOCK_MEM_SIZE = 4
  !> `uint32_t`: The most threads in a group of a kernel.
  integer(c_int32_t), parameter, public :: OL_SYMBOL_INFO_KERNEL_MAX_THREADS = 5
  !> `void *`: A variable's initial value in the library's copy of the image; null if the image
  !> holds no bytes for it.
  integer(c_int32_t), parameter, public :: OL_SYMBOL_INFO_GLOBAL_VARIABLE_HOST_ADDRESS = 6
  !> `ol_kernel_parameter_t[]`: (Extension) A kernel's parameters, in order.
  integer(c_int32_t), parameter, public :: OL_SYMBOL_INFO_KERNEL_PARAMETERS = 4096
  !> `void *`: (Extension) The address by which other code on a CPU device can call a plain kernel.
  integer(c_int32_t), parameter, public :: OL_SYMBOL_INFO_KERNEL_ADDRESS = 4097

  !> (Extension) The place of one parameter, when all of a kernel's are laid out as a struct.
  type, bind(c), public :: ol_kernel_parameter_t
    !> The bytes before it.
    integer(c_size_t) :: offset = 0
    !> The bytes in it.
    integer(c_size_t) :: size = 0
  end type

  public :: ol_symbol_iterate_cb_t
  abstract interface
    !> Visits a symbol, and returns whether to go on.
    logical(c_bool) function ol_symbol_iterate_cb_t(symbol, user_data) bind(c)
      import
      type(ol_symbol_handle_t), value :: symbol
      type(c_ptr), value :: user_data
    end function
  end interface

  ! `ol_kernel_launch_prop_type_t`: Which option a launch property sets.
  !> The end of the list.
  integer(c_int32_t), parameter, public :: OL_KERNEL_LAUNCH_PROP_TYPE_NONE = 0
  !> `data` is a `bool *`: whether all groups run at once, so that they can wait for each other.
  integer(c_int32_t), parameter, public :: OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE = 1
  !> (Extension) `data` is a `bool *`: whether a CPU device calls a plain kernel as a C function
  !> with one integer or pointer parameter, of at most 8 bytes, for each argument. For other
  !> kernels it lets an argument be wider than its parameter.
  integer(c_int32_t), parameter, public :: OL_KERNEL_LAUNCH_PROP_TYPE_WORD_ARGUMENTS = 4096
  !> (Extension) `data` is a `uint64_t *`: with `WORD_ARGUMENTS`, bit `i` says that a plain
  !> kernel's parameter `i` is a `float` or a `double`. Other kernels ignore it.
  integer(c_int32_t), parameter, public :: OL_KERNEL_LAUNCH_PROP_TYPE_FLOAT_ARGUMENTS = 4097

  !> The geometry of a launch.
  type, bind(c), public :: ol_kernel_launch_size_args_t
    !> How many axes matter. A launch uses all three regardless, so set the rest to 1.
    integer(c_size_t) :: dimensions = 0
    !> The groups along each axis of the grid.
    type(ol_dimensions_t) :: num_groups = ol_dimensions_t()
    !> The threads along each axis of a group.
    type(ol_dimensions_t) :: group_size = ol_dimensions_t()
    !> The bytes of shared memory for each group, beyond what the kernel declares.
    integer(c_size_t) :: dyn_shared_memory = 0
  end type

  !> One option of a launch.
  type, bind(c), public :: ol_kernel_launch_prop_t
    !> Which option.
    integer(c_int32_t) :: type = 0
    !> Its value.
    type(c_ptr) :: data = c_null_ptr
  end type

  ! `ol_image_format_t`: (Extension) How an image encodes its code.
  !> Machine code: a CPU's shared object, a cubin, or an AMD code object.
  integer(c_int32_t), parameter, public :: OL_IMAGE_FORMAT_ELF = 0
  !> NVIDIA's assembly text, with or without a final NUL.
  integer(c_int32_t), parameter, public :: OL_IMAGE_FORMAT_PTX = 1
  !> Cubins and PTX for several of NVIDIA's architectures.
  integer(c_int32_t), parameter, public :: OL_IMAGE_FORMAT_FAT_BINARY = 2
  !> LLVM bitcode.
  integer(c_int32_t), parameter, public :: OL_IMAGE_FORMAT_BITCODE = 3
  !> SPIR-V.
  integer(c_int32_t), parameter, public :: OL_IMAGE_FORMAT_SPIRV = 4

  ! `ol_image_storage_t`: (Extension) How an image holds a variable's initial value.
  !> As it will be in memory. Only such a value can be written.
  integer(c_int32_t), parameter, public :: OL_IMAGE_STORAGE_PLAIN = 0
  !> With placeholders for addresses that the loader fills in.
  integer(c_int32_t), parameter, public :: OL_IMAGE_STORAGE_RELOCATED = 1
  !> Not at all: it is zeros.
  integer(c_int32_t), parameter, public :: OL_IMAGE_STORAGE_ZERO = 2
  !> As PTX text, or in compressed code.
  integer(c_int32_t), parameter, public :: OL_IMAGE_STORAGE_ENCODED = 3
  !> As a PTX expression that only the driver evaluates. It cannot be read.
  integer(c_int32_t), parameter, public :: OL_IMAGE_STORAGE_UNKNOWN = 4

  ! `ol_image_info_t`: (Extension) The properties of an image.
  !> `ol_image_format_t`: How it encodes its code.
  integer(c_int32_t), parameter, public :: OL_IMAGE_INFO_FORMAT = 0
  !> `char[]`: What it was built for, such as `x86_64`, `sm_90a` or `gfx90a:xnack+`. A fat binary
  !> lists all of its own: `sm_80, sm_90`.
  integer(c_int32_t), parameter, public :: OL_IMAGE_INFO_ARCHITECTURE = 1
  !> `ol_platform_backend_t`: The family of devices that it is for.
  integer(c_int32_t), parameter, public :: OL_IMAGE_INFO_BACKEND = 2

  !> (Extension) A kernel or global variable of an image. The fields of the other kind are zero.
  type, bind(c), public :: ol_image_symbol_t
    !> The size of this struct in bytes.
    integer(c_size_t) :: size = 0
    !> The name as the image spells it.
    type(c_ptr) :: name = c_null_ptr
    !> What it names.
    integer(c_int32_t) :: kind = 0
    !> Whether the image tells a kernel's parameters. Only those of a plain CPU kernel are unknown.
    logical(c_bool) :: knows_parameters = .false.
    !> The length of `Parameters`.
    integer(c_size_t) :: num_parameters = 0
    !> A kernel's parameters; null if there are none.
    type(c_ptr) :: parameters = c_null_ptr
    !> A variable's size in bytes.
    integer(c_size_t) :: variable_size = 0
    !> How the image holds a variable's initial value.
    integer(c_int32_t) :: storage = 0
    !> The bytes at `Value`; at most `VariableSize`.
    integer(c_size_t) :: value_size = 0
    !> The start of that value, whose other bytes are zeros; null if `ValueSize` is 0.
    type(c_ptr) :: value = c_null_ptr
  end type

  public :: ol_image_iterate_cb_t
  abstract interface
    !> (Extension) Visits an image, and returns whether to go on.
    logical(c_bool) function ol_image_iterate_cb_t(image, image_size, user_data) bind(c)
      import
      type(c_ptr), value :: image
      integer(c_size_t), value :: image_size
      type(c_ptr), value :: user_data
    end function
  end interface

  public :: ol_image_symbol_iterate_cb_t
  abstract interface
    !> (Extension) Visits a symbol of an image, and returns whether to go on.
    logical(c_bool) function ol_image_symbol_iterate_cb_t(symbol, user_data) bind(c)
      import
      type(ol_image_symbol_t), intent(in) :: symbol
      type(c_ptr), value :: user_data
    end function
  end interface

  ! `ol_fault_access_t`: (Extension) What a kernel was doing with the address at which it faulted.
  !> The fault has no address, or the device cannot tell it.
  integer(c_int32_t), parameter, public :: OL_FAULT_ACCESS_UNKNOWN = 0
  !> Reading it.
  integer(c_int32_t), parameter, public :: OL_FAULT_ACCESS_READ = 1
  !> Writing it.
  integer(c_int32_t), parameter, public :: OL_FAULT_ACCESS_WRITE = 2
  !> Running code there.
  integer(c_int32_t), parameter, public :: OL_FAULT_ACCESS_EXECUTE = 3

  ! `ol_fault_info_t`: (Extension) The properties of the fault that has stopped a device.
  !> `char[]`: A few words, such as a signal's name. Empty until a call has failed because of a
  !> fault, and on a device that keeps no record.
  integer(c_int32_t), parameter, public :: OL_FAULT_INFO_CAUSE = 0
  !> `ol_fault_access_t`: What the kernel was doing with `ADDRESS`.
  integer(c_int32_t), parameter, public :: OL_FAULT_INFO_ACCESS = 1
  !> `void *`: The address, unless `ACCESS` is `UNKNOWN`.
  integer(c_int32_t), parameter, public :: OL_FAULT_INFO_ADDRESS = 2
  !> `size_t[]`: A device address in the faulting instruction, then one in each call that led
  !> there. Empty if the fault was noticed only later.
  integer(c_int32_t), parameter, public :: OL_FAULT_INFO_CALL_STACK = 3

  ! `ol_activity_kind_t`: (Extension) What an activity does. Ignore kinds that you do not know.
  !> Creates `Program` from `Bytes` bytes of images.
  integer(c_int32_t), parameter, public :: OL_ACTIVITY_KIND_LOAD = 0
  !> Destroys `Program`.
  integer(c_int32_t), parameter, public :: OL_ACTIVITY_KIND_UNLOAD = 1
  !> Allocates `Bytes` bytes of `AllocType` at `Dst`.
  integer(c_int32_t), parameter, public :: OL_ACTIVITY_KIND_ALLOC = 2
  !> Frees `Bytes` bytes of `AllocType` at `Dst`.
  integer(c_int32_t), parameter, public :: OL_ACTIVITY_KIND_FREE = 3
  !> Copies `Bytes` bytes from `Src` to `Dst`, or reads or writes a global.
  integer(c_int32_t), parameter, public :: OL_ACTIVITY_KIND_COPY = 4
  !> Fills `Bytes` bytes at `Dst`.
  integer(c_int32_t), parameter, public :: OL_ACTIVITY_KIND_FILL = 5
  !> Runs the kernel `Symbol`.
  integer(c_int32_t), parameter, public :: OL_ACTIVITY_KIND_LAUNCH = 6
  !> Holds up the caller until `Queue`, or one of its events, is done.
  integer(c_int32_t), parameter, public :: OL_ACTIVITY_KIND_WAIT = 7
  !> Runs a host function in its turn on `Queue`.
  integer(c_int32_t), parameter, public :: OL_ACTIVITY_KIND_HOST_FUNCTION = 8

  ! `ol_activity_phase_t`: (Extension) Which of an activity's two records this is.
  !> The call has been made.
  integer(c_int32_t), parameter, public :: OL_ACTIVITY_PHASE_BEGIN = 0
  !> The work is over.
  integer(c_int32_t), parameter, public :: OL_ACTIVITY_PHASE_END = 1

  !> (Extension) One record. It and all that it points to are valid during the callback only.
  !> Fields that do not apply are zero, and those that are results are zero until `END`.
  type, bind(c), public :: ol_activity_t
    !> The size of this struct in bytes.
    integer(c_size_t) :: size = 0
    !> What it does.
    integer(c_int32_t) :: kind = 0
    !> Which record.
    integer(c_int32_t) :: phase = 0
    !> The same in both records, and in no other activity's.
    integer(c_int64_t) :: id = 0
    !> What the caller's thread last gave to `olSetCorrelationId`.
    integer(c_int64_t) :: correlation_id = 0
    !> The caller's thread, as `gettid` names it.
    integer(c_int64_t) :: thread_id = 0
    !> In `BEGIN`, what was given to a `WithCodeLoc` function.
    type(c_ptr) :: code_location = c_null_ptr
    !> The device. For a copy with no queue it is `DstDevice`, or else `SrcDevice`.
    type(ol_device_handle_t) :: device = ol_device_handle_t()
    !> The queue, which by `END` may have been destroyed.
    type(ol_queue_handle_t) :: queue = ol_queue_handle_t()
    !> How it ended.
    integer(c_int32_t) :: status = 0
    !> When the call was made.
    integer(c_int64_t) :: call_time = 0
    !> When the work started.
    integer(c_int64_t) :: start_time = 0
    !> When the work ended.
    integer(c_int64_t) :: end_time = 0
    !> The bytes concerned. A strided copy's gaps do not count.
    integer(c_size_t) :: bytes = 0
    !> The memory that is written, allocated or freed.
    type(c_ptr) :: dst = c_null_ptr
    !> A copy's destination, as the caller gave it; null for the host.
    type(ol_device_handle_t) :: dst_device = ol_device_handle_t()
    !> The memory that a copy reads.
    type(c_ptr) :: src = c_null_ptr
    !> A copy's source, as the caller gave it; null for the host.
    type(ol_device_handle_t) :: src_device = ol_device_handle_t()
    !> The shape of a strided copy.
    type(c_ptr) :: shape = c_null_ptr
    !> The kind of memory that is allocated or freed.
    integer(c_int32_t) :: alloc_type = 0
    !> The program that is created or destroyed.
    type(ol_program_handle_t) :: program = ol_program_handle_t()
    !> The kernel that is launched, or the global that is read or written.
    type(ol_symbol_handle_t) :: symbol = ol_symbol_handle_t()
    !> Its name.
    type(c_ptr) :: symbol_name = c_null_ptr
    !> A launch's geometry.
    type(ol_kernel_launch_size_args_t) :: launch_size = ol_kernel_launch_size_args_t()
    !> In `BEGIN`, the number of a launch's arguments.
    integer(c_size_t) :: num_args = 0
    !> The address of each argument's value.
    type(c_ptr) :: arg_ptrs = c_null_ptr
    !> The bytes in each argument.
    type(c_ptr) :: arg_sizes = c_null_ptr
  end type

  public :: ol_activity_cb_t
  abstract interface
    !> (Extension) Hears of an activity.
    subroutine ol_activity_cb_t(activity, user_data) bind(c)
      import
      type(ol_activity_t), intent(in) :: activity
      type(c_ptr), value :: user_data
    end subroutine
  end interface

  public :: olInit, ol_init, olShutDown, ol_shut_down, olKeepAliveAtExit, ol_keep_alive_at_exit, olIteratePlatforms, &
    ol_iterate_platforms, ol_get_platforms, olPlatformRegisterRPCCallback, ol_platform_register_rpc_callback, olServe, &
    ol_serve, olGetPlatformInfo, ol_get_platform_name, ol_get_platform_vendor_name, ol_get_platform_version, &
    ol_get_platform_backend, ol_get_platform_active, ol_get_platform_unavailable_reason, olGetPlatformInfoSize, &
    olIterateDevices, ol_iterate_devices, ol_get_devices, olSetDeviceLimit, ol_set_device_limit, olGetDeviceLimit, &
    ol_get_device_limit, olGetDeviceInfo, ol_get_device_type, ol_get_device_platform, ol_get_device_name, &
    ol_get_device_product_name, ol_get_device_uid, ol_get_device_vendor, ol_get_device_driver_version, &
    ol_get_device_max_work_group_size, ol_get_device_max_work_group_size_per_dimension, ol_get_device_max_work_size, &
    ol_get_device_max_work_size_per_dimension
  public :: ol_get_device_vendor_id, ol_get_device_num_compute_units, ol_get_device_max_clock_frequency, &
    ol_get_device_memory_clock_rate, ol_get_device_address_bits, ol_get_device_max_mem_alloc_size, &
    ol_get_device_global_mem_size, ol_get_device_work_group_local_mem_size, ol_get_device_num_lanes, &
    ol_get_device_single_fp_config, ol_get_device_double_fp_config, ol_get_device_half_fp_config, &
    ol_get_device_native_vector_width_char, ol_get_device_native_vector_width_short, &
    ol_get_device_native_vector_width_int, ol_get_device_native_vector_width_long, &
    ol_get_device_native_vector_width_float, ol_get_device_native_vector_width_double, &
    ol_get_device_native_vector_width_half, ol_get_device_single_fp_support, ol_get_device_double_fp_support, &
    ol_get_device_half_fp_support, ol_get_device_cooperative_launch_support, ol_get_device_driver_id, &
    ol_get_device_compute_unit_kind, ol_get_device_timestamp_frequency, ol_get_device_hardware_parallelism, &
    ol_get_device_launch_default_work_group_size, ol_get_device_launch_default_num_work_groups, &
    ol_get_device_launch_max_num_work_groups, ol_get_device_launch_max_grid_size, ol_get_device_native_handle, &
    ol_get_device_native_platform_handle, ol_get_device_preferred_location_host, ol_get_device_max_direct_write_size, &
    ol_get_device_backend, ol_get_device_peer, olGetDeviceInfoSize, olCreateContext, ol_create_context
  public :: olDestroyContext, ol_destroy_context, olGetContextInfo, ol_get_context_num_devices, ol_get_context_devices, &
    ol_get_context_platform, ol_get_context_native_handle, olGetContextInfoSize, olMemAlloc, ol_mem_alloc, &
    olMemAllocHost, ol_mem_alloc_host, olMemAllocAligned, ol_mem_alloc_aligned, olMemAllocAlignedHost, &
    ol_mem_alloc_aligned_host, olMemFree, ol_mem_free, olMemTrim, ol_mem_trim, olMemcpy, ol_memcpy, olMemcpyBatch, &
    ol_memcpy_batch, olMemcpyStrided, ol_memcpy_strided, olMemFill, ol_mem_fill, olMemPrefetch, ol_mem_prefetch, &
    olMemRegister, ol_mem_register, olMemUnregister, ol_mem_unregister, olMemIsAccessible, ol_mem_is_accessible, &
    olGetMemInfo, ol_get_mem_device, ol_get_mem_base, ol_get_mem_size
  public :: ol_get_mem_type, olGetMemInfoSize, olMemReserve, ol_mem_reserve, olMemAllocAt, ol_mem_alloc_at, &
    olCreateQueue, ol_create_queue, olDestroyQueue, ol_destroy_queue, olSyncQueue, ol_sync_queue, olQueryQueue, &
    ol_query_queue, olWaitEvents, ol_wait_events, olLaunchHostFunction, ol_launch_host_function, olGetQueueInfo, &
    ol_get_queue_device, ol_get_queue_context, ol_get_queue_empty, ol_get_queue_native_handle, olGetQueueInfoSize, &
    olCreateEvent, ol_create_event, olRecordEvent, ol_record_event, olDestroyEvent, ol_destroy_event, olSyncEvent, &
    ol_sync_event, olGetEventElapsedTime, ol_get_event_elapsed_time, olGetEventInfo, ol_get_event_queue, &
    ol_get_event_is_complete, olGetEventInfoSize, olCreateProgram, ol_create_program
  public :: olCreateProgramWithImports, ol_create_program_with_imports, olBuildProgram, ol_build_program, &
    olRunDestructors, ol_run_destructors, olDestroyProgram, ol_destroy_program, olIsValidBinary, ol_is_valid_binary, &
    olCheckBinary, ol_check_binary, olIterateCompatibleDevices, ol_iterate_compatible_devices, &
    ol_get_compatible_devices, olGetProgramInfo, ol_get_program_image_base, ol_get_program_image_size, &
    olGetProgramInfoSize, olGetSymbol, ol_get_symbol, olIterateSymbols, ol_iterate_symbols, ol_get_symbols, &
    olReadGlobal, ol_read_global, olWriteGlobal, ol_write_global, olGetSymbolInfo, ol_get_symbol_kind, &
    ol_get_symbol_global_variable_address, ol_get_symbol_global_variable_size, ol_get_symbol_name, &
    ol_get_symbol_kernel_static_block_mem_size, ol_get_symbol_kernel_max_threads, &
    ol_get_symbol_global_variable_host_address, ol_get_symbol_kernel_parameters, ol_get_symbol_kernel_address, &
    olGetSymbolInfoSize, olLaunchKernel
  public :: ol_launch_kernel, olCalculateOptimalOccupancy, ol_calculate_optimal_occupancy, &
    olGetKernelMaxCooperativeGroupCount, ol_get_kernel_max_cooperative_group_count, olIterateImages, ol_iterate_images, &
    olIterateImageSymbols, ol_iterate_image_symbols, olReadImageGlobal, ol_read_image_global, olWriteImageGlobal, &
    ol_write_image_global, olGetImageInfo, ol_get_image_format, ol_get_image_architecture, ol_get_image_backend, &
    olGetImageInfoSize, olGuardMemory, ol_guard_memory, olGetFaultInfo, ol_get_fault_cause, ol_get_fault_access, &
    ol_get_fault_address, ol_get_fault_call_stack, olGetFaultInfoSize, olSubscribe, ol_subscribe, olUnsubscribe, &
    ol_unsubscribe, olFlushActivities, ol_flush_activities, olSetCorrelationId, ol_set_correlation_id, olGetTimestamp, &
    ol_get_timestamp

  !> One argument of a kernel, from `ol_arg` or `ol_arg_at`.
  type :: ol_arg_t
    private
    integer(c_int64_t) :: words(2) = 0
    type(c_ptr) :: address = c_null_ptr
    integer(c_size_t) :: bytes = 0
  end type

  !> A number or an address as an argument. Its kind must be that of the kernel's parameter.
  interface ol_arg
    module procedure arg_int8, arg_int16, arg_int32, arg_int64, arg_float, arg_double
    module procedure arg_float_complex, arg_double_complex, arg_bool, arg_pointer
  end interface

  !> The standard puts these two first in the descriptor of any array.
  type, bind(c) :: descriptor_start
    type(c_ptr) :: address
    integer(c_size_t) :: element_bytes
  end type

  !> The handles that an iteration has shown.
  type :: collection
    integer(c_intptr_t), allocatable :: ids(:)
  end type

  interface
    type(c_ptr) function read_descriptor(start, array, bytes) bind(c, name="memmove")
      import
      type(descriptor_start), intent(out) :: start
      type(*), intent(in) :: array(..)
      integer(c_size_t), value :: bytes
    end function

    integer(c_size_t) function text_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function

    type(c_ptr) function olInit(init_args) bind(c, name="olInit")
      import
      type(c_ptr), value :: init_args
    end function

    type(c_ptr) function olShutDown() bind(c, name="olShutDown")
      import
    end function

    type(c_ptr) function olKeepAliveAtExit() bind(c, name="olKeepAliveAtExit")
      import
    end function

    type(c_ptr) function olIteratePlatforms(callback, user_data) bind(c, name="olIteratePlatforms")
      import
      type(c_funptr), value :: callback
      type(c_ptr), value :: user_data
    end function

    type(c_ptr) function olPlatformRegisterRPCCallback(platform, callback) bind(c, name="olPlatformRegisterRPCCallback")
      import
      type(ol_platform_handle_t), value :: platform
      type(c_funptr), value :: callback
    end function

    type(c_ptr) function olServe(transport) bind(c, name="olServe")
      import
      integer(c_int32_t), value :: transport
    end function

    type(c_ptr) function olGetPlatformInfo(platform, prop_name, prop_size, prop_value) bind(c, name="olGetPlatformInfo")
      import
      type(ol_platform_handle_t), value :: platform
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), value :: prop_size
      type(c_ptr), value :: prop_value
    end function

    type(c_ptr) function olGetPlatformInfoSize(platform, prop_name, prop_size_ret) bind(c, name="olGetPlatformInfoSize")
      import
      type(ol_platform_handle_t), value :: platform
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), intent(inout) :: prop_size_ret
    end function

    type(c_ptr) function olIterateDevices(callback, user_data) bind(c, name="olIterateDevices")
      import
      type(c_funptr), value :: callback
      type(c_ptr), value :: user_data
    end function

    type(c_ptr) function olSetDeviceLimit(device, limit, value) bind(c, name="olSetDeviceLimit")
      import
      type(ol_device_handle_t), value :: device
      integer(c_int32_t), value :: limit
      integer(c_size_t), value :: value
    end function

    type(c_ptr) function olGetDeviceLimit(device, limit, value) bind(c, name="olGetDeviceLimit")
      import
      type(ol_device_handle_t), value :: device
      integer(c_int32_t), value :: limit
      integer(c_size_t), intent(inout) :: value
    end function

    type(c_ptr) function olGetDeviceInfo(device, prop_name, prop_size, prop_value) bind(c, name="olGetDeviceInfo")
      import
      type(ol_device_handle_t), value :: device
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), value :: prop_size
      type(c_ptr), value :: prop_value
    end function

    type(c_ptr) function olGetDeviceInfoSize(device, prop_name, prop_size_ret) bind(c, name="olGetDeviceInfoSize")
      import
      type(ol_device_handle_t), value :: device
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), intent(inout) :: prop_size_ret
    end function

    type(c_ptr) function olCreateContext(devices_count, devices, context) bind(c, name="olCreateContext")
      import
      integer(c_size_t), value :: devices_count
      type(ol_device_handle_t), intent(in) :: devices(*)
      type(ol_context_handle_t), intent(inout) :: context
    end function

    type(c_ptr) function olDestroyContext(context) bind(c, name="olDestroyContext")
      import
      type(ol_context_handle_t), value :: context
    end function

    type(c_ptr) function olGetContextInfo(context, prop_name, prop_size, prop_value) bind(c, name="olGetContextInfo")
      import
      type(ol_context_handle_t), value :: context
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), value :: prop_size
      type(c_ptr), value :: prop_value
    end function

    type(c_ptr) function olGetContextInfoSize(context, prop_name, prop_size_ret) bind(c, name="olGetContextInfoSize")
      import
      type(ol_context_handle_t), value :: context
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), intent(inout) :: prop_size_ret
    end function

    type(c_ptr) function olMemAlloc(context, device, type, size, allocation_out) bind(c, name="olMemAlloc")
      import
      type(ol_context_handle_t), value :: context
      type(ol_device_handle_t), value :: device
      integer(c_int32_t), value :: type
      integer(c_size_t), value :: size
      type(c_ptr), intent(inout) :: allocation_out
    end function

    type(c_ptr) function olMemAllocHost(context, device, size, allocation_out) bind(c, name="olMemAllocHost")
      import
      type(ol_context_handle_t), value :: context
      type(ol_device_handle_t), value :: device
      integer(c_size_t), value :: size
      type(c_ptr), intent(inout) :: allocation_out
    end function

    type(c_ptr) function olMemAllocAligned(context, device, type, size, alignment, allocation_out) bind(c, &
      name="olMemAllocAligned")
      import
      type(ol_context_handle_t), value :: context
      type(ol_device_handle_t), value :: device
      integer(c_int32_t), value :: type
      integer(c_size_t), value :: size
      integer(c_size_t), value :: alignment
      type(c_ptr), intent(inout) :: allocation_out
    end function

    type(c_ptr) function olMemAllocAlignedHost(context, device, size, alignment, allocation_out) bind(c, &
      name="olMemAllocAlignedHost")
      import
      type(ol_context_handle_t), value :: context
      type(ol_device_handle_t), value :: device
      integer(c_size_t), value :: size
      integer(c_size_t), value :: alignment
      type(c_ptr), intent(inout) :: allocation_out
    end function

    type(c_ptr) function olMemFree(context, address) bind(c, name="olMemFree")
      import
      type(ol_context_handle_t), value :: context
      type(c_ptr), value :: address
    end function

    type(c_ptr) function olMemTrim(context) bind(c, name="olMemTrim")
      import
      type(ol_context_handle_t), value :: context
    end function

    type(c_ptr) function olMemcpy(queue, dst_ptr, dst_device, src_ptr, src_device, size) bind(c, name="olMemcpy")
      import
      type(ol_queue_handle_t), value :: queue
      type(c_ptr), value :: dst_ptr
      type(ol_device_handle_t), value :: dst_device
      type(c_ptr), value :: src_ptr
      type(ol_device_handle_t), value :: src_device
      integer(c_size_t), value :: size
    end function

    type(c_ptr) function olMemcpyBatch(queue, dst_device, src_device, num_copies, copies) bind(c, name="olMemcpyBatch")
      import
      type(ol_queue_handle_t), value :: queue
      type(ol_device_handle_t), value :: dst_device
      type(ol_device_handle_t), value :: src_device
      integer(c_size_t), value :: num_copies
      type(c_ptr), value :: copies
    end function

    type(c_ptr) function olMemcpyStrided(queue, dst_ptr, dst_device, src_ptr, src_device, shape) bind(c, &
      name="olMemcpyStrided")
      import
      type(ol_queue_handle_t), value :: queue
      type(c_ptr), value :: dst_ptr
      type(ol_device_handle_t), value :: dst_device
      type(c_ptr), value :: src_ptr
      type(ol_device_handle_t), value :: src_device
      type(ol_strided_copy_t), intent(in) :: shape
    end function

    type(c_ptr) function olMemFill(queue, ptr, pattern_size, pattern_ptr, fill_size) bind(c, name="olMemFill")
      import
      type(ol_queue_handle_t), value :: queue
      type(c_ptr), value :: ptr
      integer(c_size_t), value :: pattern_size
      type(c_ptr), value :: pattern_ptr
      integer(c_size_t), value :: fill_size
    end function

    type(c_ptr) function olMemPrefetch(queue, count, mems, sizes, flags) bind(c, name="olMemPrefetch")
      import
      type(ol_queue_handle_t), value :: queue
      integer(c_size_t), value :: count
      type(c_ptr), value :: mems
      type(c_ptr), value :: sizes
      integer(c_int32_t), value :: flags
    end function

    type(c_ptr) function olMemRegister(device, ptr, size, flags, pinned_ptr) bind(c, name="olMemRegister")
      import
      type(ol_device_handle_t), value :: device
      type(c_ptr), value :: ptr
      integer(c_size_t), value :: size
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(inout) :: pinned_ptr
    end function

    type(c_ptr) function olMemUnregister(device, ptr, flags) bind(c, name="olMemUnregister")
      import
      type(ol_device_handle_t), value :: device
      type(c_ptr), value :: ptr
      integer(c_int32_t), value :: flags
    end function

    type(c_ptr) function olMemIsAccessible(context, device, ptr, size, is_accessible) bind(c, name="olMemIsAccessible")
      import
      type(ol_context_handle_t), value :: context
      type(ol_device_handle_t), value :: device
      type(c_ptr), value :: ptr
      integer(c_size_t), value :: size
      logical(c_bool), intent(inout) :: is_accessible
    end function

    type(c_ptr) function olGetMemInfo(context, ptr, prop_name, prop_size, prop_value) bind(c, name="olGetMemInfo")
      import
      type(ol_context_handle_t), value :: context
      type(c_ptr), value :: ptr
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), value :: prop_size
      type(c_ptr), value :: prop_value
    end function

    type(c_ptr) function olGetMemInfoSize(context, ptr, prop_name, prop_size_ret) bind(c, name="olGetMemInfoSize")
      import
      type(ol_context_handle_t), value :: context
      type(c_ptr), value :: ptr
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), intent(inout) :: prop_size_ret
    end function

    type(c_ptr) function olMemReserve(context, device, address, size, start) bind(c, name="olMemReserve")
      import
      type(ol_context_handle_t), value :: context
      type(ol_device_handle_t), value :: device
      type(c_ptr), value :: address
      integer(c_size_t), value :: size
      type(c_ptr), intent(inout) :: start
    end function

    type(c_ptr) function olMemAllocAt(context, device, address, size) bind(c, name="olMemAllocAt")
      import
      type(ol_context_handle_t), value :: context
      type(ol_device_handle_t), value :: device
      type(c_ptr), value :: address
      integer(c_size_t), value :: size
    end function

    type(c_ptr) function olCreateQueue(context, device, queue) bind(c, name="olCreateQueue")
      import
      type(ol_context_handle_t), value :: context
      type(ol_device_handle_t), value :: device
      type(ol_queue_handle_t), intent(inout) :: queue
    end function

    type(c_ptr) function olDestroyQueue(queue) bind(c, name="olDestroyQueue")
      import
      type(ol_queue_handle_t), value :: queue
    end function

    type(c_ptr) function olSyncQueue(queue) bind(c, name="olSyncQueue")
      import
      type(ol_queue_handle_t), value :: queue
    end function

    type(c_ptr) function olQueryQueue(queue, is_queue_work_completed) bind(c, name="olQueryQueue")
      import
      type(ol_queue_handle_t), value :: queue
      type(c_ptr), value :: is_queue_work_completed
    end function

    type(c_ptr) function olWaitEvents(queue, events, num_events) bind(c, name="olWaitEvents")
      import
      type(ol_queue_handle_t), value :: queue
      type(c_ptr), value :: events
      integer(c_size_t), value :: num_events
    end function

    type(c_ptr) function olLaunchHostFunction(queue, callback, user_data) bind(c, name="olLaunchHostFunction")
      import
      type(ol_queue_handle_t), value :: queue
      type(c_funptr), value :: callback
      type(c_ptr), value :: user_data
    end function

    type(c_ptr) function olGetQueueInfo(queue, prop_name, prop_size, prop_value) bind(c, name="olGetQueueInfo")
      import
      type(ol_queue_handle_t), value :: queue
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), value :: prop_size
      type(c_ptr), value :: prop_value
    end function

    type(c_ptr) function olGetQueueInfoSize(queue, prop_name, prop_size_ret) bind(c, name="olGetQueueInfoSize")
      import
      type(ol_queue_handle_t), value :: queue
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), intent(inout) :: prop_size_ret
    end function

    type(c_ptr) function olCreateEvent(queue, flags, event) bind(c, name="olCreateEvent")
      import
      type(ol_queue_handle_t), value :: queue
      integer(c_int32_t), value :: flags
      type(ol_event_handle_t), intent(inout) :: event
    end function

    type(c_ptr) function olRecordEvent(event) bind(c, name="olRecordEvent")
      import
      type(ol_event_handle_t), value :: event
    end function

    type(c_ptr) function olDestroyEvent(event) bind(c, name="olDestroyEvent")
      import
      type(ol_event_handle_t), value :: event
    end function

    type(c_ptr) function olSyncEvent(event) bind(c, name="olSyncEvent")
      import
      type(ol_event_handle_t), value :: event
    end function

    type(c_ptr) function olGetEventElapsedTime(start_event, end_event, elapsed_time) bind(c, &
      name="olGetEventElapsedTime")
      import
      type(ol_event_handle_t), value :: start_event
      type(ol_event_handle_t), value :: end_event
      real(c_float), intent(inout) :: elapsed_time
    end function

    type(c_ptr) function olGetEventInfo(event, prop_name, prop_size, prop_value) bind(c, name="olGetEventInfo")
      import
      type(ol_event_handle_t), value :: event
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), value :: prop_size
      type(c_ptr), value :: prop_value
    end function

    type(c_ptr) function olGetEventInfoSize(event, prop_name, prop_size_ret) bind(c, name="olGetEventInfoSize")
      import
      type(ol_event_handle_t), value :: event
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), intent(inout) :: prop_size_ret
    end function

    type(c_ptr) function olCreateProgram(context, device, prog_data, prog_data_size, program) bind(c, &
      name="olCreateProgram")
      import
      type(ol_context_handle_t), value :: context
      type(ol_device_handle_t), value :: device
      type(c_ptr), value :: prog_data
      integer(c_size_t), value :: prog_data_size
      type(ol_program_handle_t), intent(inout) :: program
    end function

    type(c_ptr) function olCreateProgramWithImports(context, device, prog_data, prog_data_size, num_imports, imports, &
      program) bind(c, name="olCreateProgramWithImports")
      import
      type(ol_context_handle_t), value :: context
      type(ol_device_handle_t), value :: device
      type(c_ptr), value :: prog_data
      integer(c_size_t), value :: prog_data_size
      integer(c_size_t), value :: num_imports
      type(c_ptr), value :: imports
      type(ol_program_handle_t), intent(inout) :: program
    end function

    type(c_ptr) function olBuildProgram(context, device, num_modules, modules, num_values, values, program) bind(c, &
      name="olBuildProgram")
      import
      type(ol_context_handle_t), value :: context
      type(ol_device_handle_t), value :: device
      integer(c_size_t), value :: num_modules
      type(ol_module_t), intent(in) :: modules(*)
      integer(c_size_t), value :: num_values
      type(c_ptr), value :: values
      type(ol_program_handle_t), intent(inout) :: program
    end function

    type(c_ptr) function olRunDestructors(program) bind(c, name="olRunDestructors")
      import
      type(ol_program_handle_t), value :: program
    end function

    type(c_ptr) function olDestroyProgram(program) bind(c, name="olDestroyProgram")
      import
      type(ol_program_handle_t), value :: program
    end function

    type(c_ptr) function olIsValidBinary(device, prog_data, prog_data_size, valid) bind(c, name="olIsValidBinary")
      import
      type(ol_device_handle_t), value :: device
      type(c_ptr), value :: prog_data
      integer(c_size_t), value :: prog_data_size
      logical(c_bool), intent(inout) :: valid
    end function

    type(c_ptr) function olCheckBinary(device, prog_data, prog_data_size) bind(c, name="olCheckBinary")
      import
      type(ol_device_handle_t), value :: device
      type(c_ptr), value :: prog_data
      integer(c_size_t), value :: prog_data_size
    end function

    type(c_ptr) function olIterateCompatibleDevices(prog_data, prog_data_size, callback, user_data) bind(c, &
      name="olIterateCompatibleDevices")
      import
      type(c_ptr), value :: prog_data
      integer(c_size_t), value :: prog_data_size
      type(c_funptr), value :: callback
      type(c_ptr), value :: user_data
    end function

    type(c_ptr) function olGetProgramInfo(program, prop_name, prop_size, prop_value) bind(c, name="olGetProgramInfo")
      import
      type(ol_program_handle_t), value :: program
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), value :: prop_size
      type(c_ptr), value :: prop_value
    end function

    type(c_ptr) function olGetProgramInfoSize(program, prop_name, prop_size_ret) bind(c, name="olGetProgramInfoSize")
      import
      type(ol_program_handle_t), value :: program
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), intent(inout) :: prop_size_ret
    end function

    type(c_ptr) function olGetSymbol(program, name, kind, symbol) bind(c, name="olGetSymbol")
      import
      type(ol_program_handle_t), value :: program
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), value :: kind
      type(ol_symbol_handle_t), intent(inout) :: symbol
    end function

    type(c_ptr) function olIterateSymbols(program, kind, callback, user_data) bind(c, name="olIterateSymbols")
      import
      type(ol_program_handle_t), value :: program
      integer(c_int32_t), value :: kind
      type(c_funptr), value :: callback
      type(c_ptr), value :: user_data
    end function

    type(c_ptr) function olReadGlobal(symbol, size, value) bind(c, name="olReadGlobal")
      import
      type(ol_symbol_handle_t), value :: symbol
      integer(c_size_t), value :: size
      type(c_ptr), value :: value
    end function

    type(c_ptr) function olWriteGlobal(symbol, size, value) bind(c, name="olWriteGlobal")
      import
      type(ol_symbol_handle_t), value :: symbol
      integer(c_size_t), value :: size
      type(c_ptr), value :: value
    end function

    type(c_ptr) function olGetSymbolInfo(symbol, prop_name, prop_size, prop_value) bind(c, name="olGetSymbolInfo")
      import
      type(ol_symbol_handle_t), value :: symbol
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), value :: prop_size
      type(c_ptr), value :: prop_value
    end function

    type(c_ptr) function olGetSymbolInfoSize(symbol, prop_name, prop_size_ret) bind(c, name="olGetSymbolInfoSize")
      import
      type(ol_symbol_handle_t), value :: symbol
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), intent(inout) :: prop_size_ret
    end function

    type(c_ptr) function olLaunchKernel(queue, device, kernel, launch_size_args, properties, num_args, arg_ptrs, &
      arg_sizes) bind(c, name="olLaunchKernel")
      import
      type(ol_queue_handle_t), value :: queue
      type(ol_device_handle_t), value :: device
      type(ol_symbol_handle_t), value :: kernel
      type(ol_kernel_launch_size_args_t), intent(in) :: launch_size_args
      type(c_ptr), value :: properties
      integer(c_size_t), value :: num_args
      type(c_ptr), value :: arg_ptrs
      type(c_ptr), value :: arg_sizes
    end function

    type(c_ptr) function olCalculateOptimalOccupancy(device, kernel, shared_memory, group_size) bind(c, &
      name="olCalculateOptimalOccupancy")
      import
      type(ol_device_handle_t), value :: device
      type(ol_symbol_handle_t), value :: kernel
      integer(c_size_t), value :: shared_memory
      integer(c_size_t), intent(inout) :: group_size
    end function

    type(c_ptr) function olGetKernelMaxCooperativeGroupCount(device, kernel, launch_size_args, max_group_count) bind(c, &
      name="olGetKernelMaxCooperativeGroupCount")
      import
      type(ol_device_handle_t), value :: device
      type(ol_symbol_handle_t), value :: kernel
      type(ol_kernel_launch_size_args_t), intent(in) :: launch_size_args
      integer(c_int32_t), intent(inout) :: max_group_count
    end function

    type(c_ptr) function olIterateImages(file, file_size, callback, user_data) bind(c, name="olIterateImages")
      import
      type(c_ptr), value :: file
      integer(c_size_t), value :: file_size
      type(c_funptr), value :: callback
      type(c_ptr), value :: user_data
    end function

    type(c_ptr) function olIterateImageSymbols(image, image_size, callback, user_data) bind(c, &
      name="olIterateImageSymbols")
      import
      type(c_ptr), value :: image
      integer(c_size_t), value :: image_size
      type(c_funptr), value :: callback
      type(c_ptr), value :: user_data
    end function

    type(c_ptr) function olReadImageGlobal(image, image_size, name, size, value) bind(c, name="olReadImageGlobal")
      import
      type(c_ptr), value :: image
      integer(c_size_t), value :: image_size
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: size
      type(c_ptr), value :: value
    end function

    type(c_ptr) function olWriteImageGlobal(image, image_size, name, size, value) bind(c, name="olWriteImageGlobal")
      import
      type(c_ptr), value :: image
      integer(c_size_t), value :: image_size
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: size
      type(c_ptr), value :: value
    end function

    type(c_ptr) function olGetImageInfo(image, image_size, prop_name, prop_size, prop_value) bind(c, &
      name="olGetImageInfo")
      import
      type(c_ptr), value :: image
      integer(c_size_t), value :: image_size
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), value :: prop_size
      type(c_ptr), value :: prop_value
    end function

    type(c_ptr) function olGetImageInfoSize(image, image_size, prop_name, prop_size_ret) bind(c, &
      name="olGetImageInfoSize")
      import
      type(c_ptr), value :: image
      integer(c_size_t), value :: image_size
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), intent(inout) :: prop_size_ret
    end function

    type(c_ptr) function olGuardMemory(context, poison) bind(c, name="olGuardMemory")
      import
      type(ol_context_handle_t), value :: context
      integer(c_int32_t), value :: poison
    end function

    type(c_ptr) function olGetFaultInfo(device, prop_name, prop_size, prop_value) bind(c, name="olGetFaultInfo")
      import
      type(ol_device_handle_t), value :: device
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), value :: prop_size
      type(c_ptr), value :: prop_value
    end function

    type(c_ptr) function olGetFaultInfoSize(device, prop_name, prop_size_ret) bind(c, name="olGetFaultInfoSize")
      import
      type(ol_device_handle_t), value :: device
      integer(c_int32_t), value :: prop_name
      integer(c_size_t), intent(inout) :: prop_size_ret
    end function

    type(c_ptr) function olSubscribe(callback, user_data, subscriber) bind(c, name="olSubscribe")
      import
      type(c_funptr), value :: callback
      type(c_ptr), value :: user_data
      type(ol_subscriber_handle_t), intent(inout) :: subscriber
    end function

    type(c_ptr) function olUnsubscribe(subscriber) bind(c, name="olUnsubscribe")
      import
      type(ol_subscriber_handle_t), value :: subscriber
    end function

    type(c_ptr) function olFlushActivities(wait) bind(c, name="olFlushActivities")
      import
      logical(c_bool), value :: wait
    end function

    type(c_ptr) function olSetCorrelationId(id, previous) bind(c, name="olSetCorrelationId")
      import
      integer(c_int64_t), value :: id
      type(c_ptr), value :: previous
    end function

    type(c_ptr) function olGetTimestamp(nanoseconds) bind(c, name="olGetTimestamp")
      import
      integer(c_int64_t), intent(inout) :: nanoseconds
    end function
  end interface

contains

  !> Treats the result of a function of the C API as the subroutines do.
  recursive subroutine ol_check(result, stat, errmsg)
    type(c_ptr), intent(in) :: result
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_error_struct_t), pointer :: record
    character(kind=c_char), pointer :: letters(:)
    character(:), allocatable :: details
    if (present(stat)) stat = 0
    if (.not. c_associated(result)) return
    call c_f_pointer(result, record)
    call c_f_pointer(record%details, letters, [text_length(record%details) + 1])
    call set_text(details, letters)
    call fail(record%code, details, stat, errmsg)
  end subroutine

  recursive subroutine fail(code, details, stat, errmsg)
    integer(c_int32_t), intent(in) :: code
    character(*), intent(in) :: details
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. present(stat)) error stop "offload: " // details
    stat = code
    if (present(errmsg)) errmsg = details
  end subroutine

  !> Says so if not.
  recursive logical function holds(condition, code, details, stat, errmsg)
    logical, intent(in) :: condition
    integer(c_int32_t), intent(in) :: code
    character(*), intent(in) :: details
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    holds = condition
    if (present(stat)) stat = 0
    if (.not. holds) call fail(code, details, stat, errmsg)
  end function

  recursive logical function is_whole(array, stat, errmsg)
    type(*), intent(in) :: array(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    is_whole = holds((is_contiguous(array) .or. size(array) == 0) .and. size(array, kind=c_size_t) >= 0, &
      OL_ERRC_INVALID_ARGUMENT, "the array is not contiguous, or has an assumed size", stat, errmsg)
  end function

  recursive integer(c_size_t) function bytes_in(array)
    type(*), intent(in) :: array(..)
    type(descriptor_start) :: start
    if (.not. c_associated(read_descriptor(start, array, c_sizeof(start)))) error stop
    bytes_in = start%element_bytes * size(array, kind=c_size_t)
  end function

  !> The same as `size`, for a procedure with an argument of that name.
  recursive integer(c_size_t) function elements_in(array)
    type(*), intent(in), optional :: array(:)
    elements_in = 0
    if (present(array)) elements_in = size(array, kind=c_size_t)
  end function

  recursive logical(c_bool) function collect(id, found) bind(c, name="")
    integer(c_intptr_t), value :: id
    type(c_ptr), value :: found
    type(collection), pointer :: list
    call c_f_pointer(found, list)
    list%ids = [list%ids, id]
    collect = .true.
  end function

  recursive logical function are_equal(length, other, stat, errmsg)
    integer(c_size_t), intent(in) :: length, other
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    are_equal = holds(length == other, OL_ERRC_INVALID_SIZE, "arrays that go together differ in length", stat, errmsg)
  end function

  !> Trailing blanks do not count.
  pure function c_text(text) result(letters)
    character(*), intent(in) :: text
    character(kind=c_char) :: letters(len_trim(text) + 1)
    integer :: i
    letters = c_null_char
    do i = 1, len_trim(text)
      letters(i) = text(i:i)
    end do
  end function

  !> The last of the letters is a null.
  pure subroutine set_text(text, letters)
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), intent(in) :: letters(:)
    integer :: i
    allocate(character(max(size(letters) - 1, 0)) :: text)
    do i = 1, len(text)
      text(i:i) = letters(i)
    end do
  end subroutine

  pure type(ol_arg_t) function arg_of(bytes)
    integer(c_int8_t), intent(in) :: bytes(:)
    integer(c_int8_t) :: padded(16)
    padded = 0
    padded(:size(bytes)) = bytes
    arg_of = ol_arg_t(transfer(padded, 0_c_int64_t, 2), c_null_ptr, size(bytes, kind=c_size_t))
  end function

  type(ol_arg_t) function arg_int8(value) result(arg)
    integer(c_int8_t), intent(in) :: value
    arg = arg_of(transfer(value, [0_c_int8_t]))
  end function

  type(ol_arg_t) function arg_int16(value) result(arg)
    integer(c_int16_t), intent(in) :: value
    arg = arg_of(transfer(value, [0_c_int8_t]))
  end function

  type(ol_arg_t) function arg_int32(value) result(arg)
    integer(c_int32_t), intent(in) :: value
    arg = arg_of(transfer(value, [0_c_int8_t]))
  end function

  type(ol_arg_t) function arg_int64(value) result(arg)
    integer(c_int64_t), intent(in) :: value
    arg = arg_of(transfer(value, [0_c_int8_t]))
  end function

  type(ol_arg_t) function arg_float(value) result(arg)
    real(c_float), intent(in) :: value
    arg = arg_of(transfer(value, [0_c_int8_t]))
  end function

  type(ol_arg_t) function arg_double(value) result(arg)
    real(c_double), intent(in) :: value
    arg = arg_of(transfer(value, [0_c_int8_t]))
  end function

  type(ol_arg_t) function arg_float_complex(value) result(arg)
    complex(c_float_complex), intent(in) :: value
    arg = arg_of(transfer(value, [0_c_int8_t]))
  end function

  type(ol_arg_t) function arg_double_complex(value) result(arg)
    complex(c_double_complex), intent(in) :: value
    arg = arg_of(transfer(value, [0_c_int8_t]))
  end function

  type(ol_arg_t) function arg_bool(value) result(arg)
    logical(c_bool), intent(in) :: value
    arg = arg_of(transfer(value, [0_c_int8_t]))
  end function

  type(ol_arg_t) function arg_pointer(value) result(arg)
    type(c_ptr), intent(in) :: value
    arg = arg_of(transfer(value, [0_c_int8_t]))
  end function

  !> The bytes at `address`, such as those of a struct, as an argument. They are read when the kernel is launched.
  type(ol_arg_t) function ol_arg_at(address, bytes)
    type(c_ptr), intent(in) :: address
    integer(c_size_t), intent(in) :: bytes
    ol_arg_at = ol_arg_t(0, address, bytes)
  end function

  !> Queues a kernel over `groups` groups of `group_size` items, each with one to three axes.
  recursive subroutine ol_launch(queue, kernel, groups, group_size, args, shared_memory, stat, errmsg)
    type(ol_queue_handle_t), intent(in) :: queue
    type(ol_symbol_handle_t), intent(in) :: kernel
    integer, intent(in) :: groups(:), group_size(:)
    type(ol_arg_t), intent(in), optional :: args(:)
    integer(c_size_t), intent(in), optional :: shared_memory
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_arg_t), allocatable, target :: copies(:)
    type(c_ptr), allocatable, target :: addresses(:)
    integer(c_size_t), allocatable, target :: sizes(:)
    type(ol_kernel_launch_size_args_t) :: geometry
    type(ol_device_handle_t) :: device
    integer :: i
    if (.not. holds(is_extent(groups) .and. is_extent(group_size), OL_ERRC_INVALID_SIZE, &
      "a launch has one to three axes, and none is negative", stat, errmsg)) return
    geometry = ol_kernel_launch_size_args_t(3, dimensions_of(groups), dimensions_of(group_size), 0)
    if (present(shared_memory)) geometry%dyn_shared_memory = shared_memory
    allocate(copies(elements_in(args)), addresses(elements_in(args)), sizes(elements_in(args)))
    do i = 1, size(copies)
      copies(i) = args(i)
      addresses(i) = merge(copies(i)%address, c_loc(copies(i)%words), c_associated(copies(i)%address))
      sizes(i) = copies(i)%bytes
    end do
    call ol_get_queue_device(queue, device, stat, errmsg)
    if (has_failed(stat)) return
    call ol_launch_kernel(queue, device, kernel, geometry, arg_ptrs=addresses, arg_sizes=sizes, stat=stat, errmsg=errmsg)
  end subroutine

  pure logical function is_extent(axes)
    integer, intent(in) :: axes(:)
    is_extent = size(axes) >= 1 .and. size(axes) <= 3 .and. all(axes >= 0)
  end function

  pure type(ol_dimensions_t) function dimensions_of(axes)
    integer, intent(in) :: axes(:)
    integer(c_int32_t) :: padded(3)
    padded = 1
    padded(:size(axes)) = int(axes, c_int32_t)
    dimensions_of = ol_dimensions_t(padded(1), padded(2), padded(3))
  end function

  pure logical function has_failed(stat)
    integer, intent(in), optional :: stat
    has_failed = .false.
    if (present(stat)) has_failed = stat /= 0
  end function

  !> Copies a contiguous array of any type to the queue's device, in the queue's order, and waits. `ol_memcpy` does not wait.
  recursive subroutine ol_copy_to_device(queue, to, array, stat, errmsg)
    type(ol_queue_handle_t), intent(in) :: queue
    type(c_ptr), intent(in) :: to
    type(*), intent(in), target :: array(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (is_whole(array, stat, errmsg)) call copy(queue, to, c_loc(array), bytes_in(array), .true., stat, errmsg)
  end subroutine

  !> Fills a contiguous array of any type from the queue's device, in the queue's order, and waits.
  recursive subroutine ol_copy_from_device(queue, array, from, stat, errmsg)
    type(ol_queue_handle_t), intent(in) :: queue
    type(*), intent(inout), target :: array(..)
    type(c_ptr), intent(in) :: from
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (is_whole(array, stat, errmsg)) call copy(queue, c_loc(array), from, bytes_in(array), .false., stat, errmsg)
  end subroutine

  recursive subroutine copy(queue, to, from, bytes, is_inward, stat, errmsg)
    type(ol_queue_handle_t), intent(in) :: queue
    type(c_ptr), intent(in) :: to, from
    integer(c_size_t), intent(in) :: bytes
    logical, intent(in) :: is_inward
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_device_handle_t) :: device, host
    call ol_get_queue_device(queue, device, stat, errmsg)
    if (has_failed(stat)) return
    if (bytes > 0) then
      call ol_memcpy(queue, to, merge(device, host, is_inward), from, merge(host, device, is_inward), bytes, stat, errmsg)
    end if
    if (.not. has_failed(stat)) call ol_sync_queue(queue, stat, errmsg)
  end subroutine

  !> Takes a reference to the library, and starts it if this is the first.
  !>
  !> Only the call that starts the library reads `InitArgs`; the others ignore it, even if it is
  !> invalid. A call that fails takes no reference. No vendor runtime is loaded until a platform is
  !> first used.
  !>
  !> `OL_ERRC_INVALID_NULL_POINTER`: `InitArgs->NumPlatforms` is not 0 and `InitArgs->Platforms` is
  !> null.
  !>
  !> `OL_ERRC_INVALID_SIZE`: `InitArgs->Size` is less than the size of the struct.
  !>
  !> `OL_ERRC_UNINITIALIZED`: The exit handler has already stopped the library.
  recursive subroutine ol_init(init_args, stat, errmsg)
    !> The options; null for the defaults.
    type(ol_init_args_t), intent(in), optional :: init_args
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_init_args_t), allocatable, target :: init_args_
    type(c_ptr) :: init_args_or_null_
    if (present(init_args)) allocate(init_args_, source=init_args)
    if (present(init_args)) init_args_%size = c_sizeof(init_args)
    init_args_or_null_ = c_null_ptr
    if (present(init_args)) init_args_or_null_ = c_loc(init_args_)
    call ol_check(olInit(init_args_or_null_), stat, errmsg)
  end subroutine

  !> Drops a reference to the library, and stops it if this is the last.
  !>
  !> Stopping releases every object and invalidates every handle, even when a platform reports an
  !> error, which is then returned. `olInit` can start the library again. When the process ends, an
  !> exit handler makes later calls fail with `UNINITIALIZED`; it waits for nothing and frees
  !> nothing. After that this function succeeds and does nothing.
  !>
  !> `OL_ERRC_UNINITIALIZED`: No reference is held.
  recursive subroutine ol_shut_down(stat, errmsg)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olShutDown(), stat, errmsg)
  end subroutine

  !> (Extension) Makes the exit handler leave the library running, for the rest of the process.
  !>
  !> A language runtime needs this when it is called from destructors, which may run after the
  !> handler.
  recursive subroutine ol_keep_alive_at_exit(stat, errmsg)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olKeepAliveAtExit(), stat, errmsg)
  end subroutine

  !> Visits each selected platform, whether or not it has devices, and starts none. Stopping early
  !> is a success.
  recursive subroutine ol_iterate_platforms(callback, user_data, stat, errmsg)
    !> Called for each platform.
    procedure(ol_platform_iterate_cb_t) :: callback
    !> Passed to `Callback`.
    type(c_ptr), intent(in), optional :: user_data
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: user_data_or_null_
    user_data_or_null_ = c_null_ptr
    if (present(user_data)) user_data_or_null_ = user_data
    call ol_check(olIteratePlatforms(c_funloc(callback), user_data_or_null_), stat, errmsg)
  end subroutine

  !> Gives all that `ol_iterate_platforms` would visit.
  recursive subroutine ol_get_platforms(found, stat, errmsg)
    !> The handles, in order.
    type(ol_platform_handle_t), allocatable, intent(out) :: found(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(collection), target :: found_
    allocate(found_%ids(0))
    call ol_check(olIteratePlatforms(c_funloc(collect), c_loc(found_)), stat, errmsg)
    allocate(found(elements_in(found_%ids)))
    found%id = found_%ids
  end subroutine

  !> Adds a handler that sees the requests of device code before the library does.
  !>
  !> `OL_ERRC_UNSUPPORTED`: Always: no back end serves requests from device code.
  recursive subroutine ol_platform_register_rpc_callback(platform, callback, stat, errmsg)
    !> The platform whose devices make the requests.
    type(ol_platform_handle_t), intent(in) :: platform
    !> The handler.
    procedure(ol_platform_rpc_cb_t) :: callback
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olPlatformRegisterRPCCallback(platform, c_funloc(callback)), stat, errmsg)
  end subroutine

  !> (Extension) Turns this process into the far end of remote devices, as `offload serve` does. It
  !> runs any code that the client sends.
  !>
  !> It takes over the standard streams and the fault signals, and ends the process when the client
  !> leaves. It returns only an error.
  !>
  !> `OL_ERRC_INVALID_ENUMERATION`: `Transport` is unknown.
  !>
  !> `OL_ERRC_BACKEND_FAILURE`: There is no client on that transport, or it cannot be served.
  recursive subroutine ol_serve(transport, stat, errmsg)
    !> Where the client is.
    integer(c_int32_t), intent(in) :: transport
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olServe(transport), stat, errmsg)
  end subroutine

  !> The platform's name.
  recursive subroutine ol_get_platform_name(platform, answer, stat, errmsg)
    !> The platform. Only `UNAVAILABLE_REASON` starts it.
    type(ol_platform_handle_t), intent(in) :: platform
    character(:), allocatable, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: bytes_
    character(kind=c_char), allocatable, target :: answer_(:)
    bytes_ = 0
    call ol_check(olGetPlatformInfoSize(platform, OL_PLATFORM_INFO_NAME, bytes_), stat, errmsg)
    allocate(answer_(bytes_), source=c_null_char)
    if (bytes_ > 0) call ol_check(olGetPlatformInfo(platform, OL_PLATFORM_INFO_NAME, bytes_, c_loc(answer_)), stat, &
      errmsg)
    call set_text(answer, answer_)
  end subroutine

  !> Who makes its devices.
  recursive subroutine ol_get_platform_vendor_name(platform, answer, stat, errmsg)
    !> The platform. Only `UNAVAILABLE_REASON` starts it.
    type(ol_platform_handle_t), intent(in) :: platform
    character(:), allocatable, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: bytes_
    character(kind=c_char), allocatable, target :: answer_(:)
    bytes_ = 0
    call ol_check(olGetPlatformInfoSize(platform, OL_PLATFORM_INFO_VENDOR_NAME, bytes_), stat, errmsg)
    allocate(answer_(bytes_), source=c_null_char)
    if (bytes_ > 0) call ol_check(olGetPlatformInfo(platform, OL_PLATFORM_INFO_VENDOR_NAME, bytes_, c_loc(answer_)), &
      stat, errmsg)
    call set_text(answer, answer_)
  end subroutine

  !> The version of the API, as `v0.0.1`.
  recursive subroutine ol_get_platform_version(platform, answer, stat, errmsg)
    !> The platform. Only `UNAVAILABLE_REASON` starts it.
    type(ol_platform_handle_t), intent(in) :: platform
    character(:), allocatable, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: bytes_
    character(kind=c_char), allocatable, target :: answer_(:)
    bytes_ = 0
    call ol_check(olGetPlatformInfoSize(platform, OL_PLATFORM_INFO_VERSION, bytes_), stat, errmsg)
    allocate(answer_(bytes_), source=c_null_char)
    if (bytes_ > 0) call ol_check(olGetPlatformInfo(platform, OL_PLATFORM_INFO_VERSION, bytes_, c_loc(answer_)), stat, &
      errmsg)
    call set_text(answer, answer_)
  end subroutine

  !> The family of its devices.
  recursive subroutine ol_get_platform_backend(platform, answer, stat, errmsg)
    !> The platform. Only `UNAVAILABLE_REASON` starts it.
    type(ol_platform_handle_t), intent(in) :: platform
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetPlatformInfo(platform, OL_PLATFORM_INFO_BACKEND, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> Whether it has started and has a device.
  recursive subroutine ol_get_platform_active(platform, answer, stat, errmsg)
    !> The platform. Only `UNAVAILABLE_REASON` starts it.
    type(ol_platform_handle_t), intent(in) :: platform
    logical, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical(c_bool), target :: answer_
    answer_ = .false.
    call ol_check(olGetPlatformInfo(platform, OL_PLATFORM_INFO_ACTIVE, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = logical(answer_)
  end subroutine

  !> (Extension) Why it has no devices; empty if it has some. Asking starts the platform.
  recursive subroutine ol_get_platform_unavailable_reason(platform, answer, stat, errmsg)
    !> The platform. Only `UNAVAILABLE_REASON` starts it.
    type(ol_platform_handle_t), intent(in) :: platform
    character(:), allocatable, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: bytes_
    character(kind=c_char), allocatable, target :: answer_(:)
    bytes_ = 0
    call ol_check(olGetPlatformInfoSize(platform, OL_PLATFORM_INFO_UNAVAILABLE_REASON, bytes_), stat, errmsg)
    allocate(answer_(bytes_), source=c_null_char)
    if (bytes_ > 0) call ol_check(olGetPlatformInfo(platform, OL_PLATFORM_INFO_UNAVAILABLE_REASON, bytes_, &
      c_loc(answer_)), stat, errmsg)
    call set_text(answer, answer_)
  end subroutine

  !> Visits every device, the host's included. Stopping early is a success.
  !>
  !> Each platform starts as the walk reaches it. One that fails to start ends the walk with its
  !> error.
  recursive subroutine ol_iterate_devices(callback, user_data, stat, errmsg)
    !> Called for each device.
    procedure(ol_device_iterate_cb_t) :: callback
    !> Passed to `Callback`.
    type(c_ptr), intent(in), optional :: user_data
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: user_data_or_null_
    user_data_or_null_ = c_null_ptr
    if (present(user_data)) user_data_or_null_ = user_data
    call ol_check(olIterateDevices(c_funloc(callback), user_data_or_null_), stat, errmsg)
  end subroutine

  !> Gives all that `ol_iterate_devices` would visit.
  recursive subroutine ol_get_devices(found, stat, errmsg)
    !> The handles, in order.
    type(ol_device_handle_t), allocatable, intent(out) :: found(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(collection), target :: found_
    allocate(found_%ids(0))
    call ol_check(olIterateDevices(c_funloc(collect), c_loc(found_)), stat, errmsg)
    allocate(found(elements_in(found_%ids)))
    found%id = found_%ids
  end subroutine

  !> (Extension) Sets a limit for every context of a device, and for the program's own use of it.
  !> It may wait for the device's work.
  !>
  !> `OL_ERRC_OUT_OF_RESOURCES`: The device lacks the memory.
  !>
  !> `OL_ERRC_INVALID_ENUMERATION`: `Limit` is unknown.
  !>
  !> `OL_ERRC_INVALID_VALUE`: The device does not take the value, or no longer takes any.
  !>
  !> `OL_ERRC_UNSUPPORTED`: The device has no such limit.
  recursive subroutine ol_set_device_limit(device, limit, value, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    !> Which limit.
    integer(c_int32_t), intent(in) :: limit
    !> Its size in bytes, which the device may round.
    integer(c_size_t), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olSetDeviceLimit(device, limit, value), stat, errmsg)
  end subroutine

  !> (Extension) Reads a limit of a device.
  !>
  !> `OL_ERRC_INVALID_ENUMERATION`: `Limit` is unknown.
  !>
  !> `OL_ERRC_UNSUPPORTED`: The device has no such limit.
  recursive subroutine ol_get_device_limit(device, limit, value, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    !> Which limit.
    integer(c_int32_t), intent(in) :: limit
    !> Its size in bytes.
    integer(c_size_t), intent(out) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t), target :: value_
    value_ = 0
    call ol_check(olGetDeviceLimit(device, limit, value_), stat, errmsg)
    value = value_
  end subroutine

  !> The device's class.
  recursive subroutine ol_get_device_type(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_TYPE, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> The platform it belongs to.
  recursive subroutine ol_get_device_platform(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    type(ol_platform_handle_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_platform_handle_t), target :: answer_
    answer_ = ol_platform_handle_t()
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_PLATFORM, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> Its name.
  recursive subroutine ol_get_device_name(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    character(:), allocatable, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: bytes_
    character(kind=c_char), allocatable, target :: answer_(:)
    bytes_ = 0
    call ol_check(olGetDeviceInfoSize(device, OL_DEVICE_INFO_NAME, bytes_), stat, errmsg)
    allocate(answer_(bytes_), source=c_null_char)
    if (bytes_ > 0) call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_NAME, bytes_, c_loc(answer_)), stat, errmsg)
    call set_text(answer, answer_)
  end subroutine

  !> The name it is sold under.
  recursive subroutine ol_get_device_product_name(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    character(:), allocatable, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: bytes_
    character(kind=c_char), allocatable, target :: answer_(:)
    bytes_ = 0
    call ol_check(olGetDeviceInfoSize(device, OL_DEVICE_INFO_PRODUCT_NAME, bytes_), stat, errmsg)
    allocate(answer_(bytes_), source=c_null_char)
    if (bytes_ > 0) call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_PRODUCT_NAME, bytes_, c_loc(answer_)), stat, &
      errmsg)
    call set_text(answer, answer_)
  end subroutine

  !> A text that tells it from every other device.
  recursive subroutine ol_get_device_uid(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    character(:), allocatable, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: bytes_
    character(kind=c_char), allocatable, target :: answer_(:)
    bytes_ = 0
    call ol_check(olGetDeviceInfoSize(device, OL_DEVICE_INFO_UID, bytes_), stat, errmsg)
    allocate(answer_(bytes_), source=c_null_char)
    if (bytes_ > 0) call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_UID, bytes_, c_loc(answer_)), stat, errmsg)
    call set_text(answer, answer_)
  end subroutine

  !> Who makes it.
  recursive subroutine ol_get_device_vendor(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    character(:), allocatable, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: bytes_
    character(kind=c_char), allocatable, target :: answer_(:)
    bytes_ = 0
    call ol_check(olGetDeviceInfoSize(device, OL_DEVICE_INFO_VENDOR, bytes_), stat, errmsg)
    allocate(answer_(bytes_), source=c_null_char)
    if (bytes_ > 0) call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_VENDOR, bytes_, c_loc(answer_)), stat, errmsg)
    call set_text(answer, answer_)
  end subroutine

  !> The version of its driver.
  recursive subroutine ol_get_device_driver_version(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    character(:), allocatable, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: bytes_
    character(kind=c_char), allocatable, target :: answer_(:)
    bytes_ = 0
    call ol_check(olGetDeviceInfoSize(device, OL_DEVICE_INFO_DRIVER_VERSION, bytes_), stat, errmsg)
    allocate(answer_(bytes_), source=c_null_char)
    if (bytes_ > 0) call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_DRIVER_VERSION, bytes_, c_loc(answer_)), stat, &
      errmsg)
    call set_text(answer, answer_)
  end subroutine

  !> The most threads in a group.
  recursive subroutine ol_get_device_max_work_group_size(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> The most threads along each axis of a group.
  recursive subroutine ol_get_device_max_work_group_size_per_dimension(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    type(ol_dimensions_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_dimensions_t), target :: answer_
    answer_ = ol_dimensions_t()
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION, c_sizeof(answer_), &
      c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> The most threads in a launch.
  recursive subroutine ol_get_device_max_work_size(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_MAX_WORK_SIZE, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> The most threads along each axis of a launch.
  recursive subroutine ol_get_device_max_work_size_per_dimension(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    type(ol_dimensions_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_dimensions_t), target :: answer_
    answer_ = ol_dimensions_t()
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION, c_sizeof(answer_), &
      c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> The maker's number, such as its PCI vendor ID.
  recursive subroutine ol_get_device_vendor_id(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_VENDOR_ID, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> How many cores, multiprocessors or compute units it has.
  recursive subroutine ol_get_device_num_compute_units(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_NUM_COMPUTE_UNITS, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> Their highest clock rate, in MHz.
  recursive subroutine ol_get_device_max_clock_frequency(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> The memory's clock rate, in MHz.
  recursive subroutine ol_get_device_memory_clock_rate(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_MEMORY_CLOCK_RATE, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> The width of a device address.
  recursive subroutine ol_get_device_address_bits(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_ADDRESS_BITS, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> The largest allocation, in bytes.
  recursive subroutine ol_get_device_max_mem_alloc_size(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int64_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> The bytes of device memory.
  recursive subroutine ol_get_device_global_mem_size(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int64_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_GLOBAL_MEM_SIZE, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> The bytes of shared memory that a group may use.
  recursive subroutine ol_get_device_work_group_local_mem_size(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int64_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE, c_sizeof(answer_), c_loc(answer_)), &
      stat, errmsg)
    answer = answer_
  end subroutine

  !> The threads in a warp.
  recursive subroutine ol_get_device_num_lanes(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_NUM_LANES, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> What it can do in single precision.
  recursive subroutine ol_get_device_single_fp_config(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_SINGLE_FP_CONFIG, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> What it can do in double precision.
  recursive subroutine ol_get_device_double_fp_config(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_DOUBLE_FP_CONFIG, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> What it can do in half precision.
  recursive subroutine ol_get_device_half_fp_config(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_HALF_FP_CONFIG, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> The elements in a native vector of `char`.
  recursive subroutine ol_get_device_native_vector_width_char(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR, c_sizeof(answer_), c_loc(answer_)), &
      stat, errmsg)
    answer = answer_
  end subroutine

  !> The elements in a native vector of `short`.
  recursive subroutine ol_get_device_native_vector_width_short(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT, c_sizeof(answer_), c_loc(answer_)), &
      stat, errmsg)
    answer = answer_
  end subroutine

  !> The elements in a native vector of `int`.
  recursive subroutine ol_get_device_native_vector_width_int(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT, c_sizeof(answer_), c_loc(answer_)), &
      stat, errmsg)
    answer = answer_
  end subroutine

  !> The elements in a native vector of `long`.
  recursive subroutine ol_get_device_native_vector_width_long(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG, c_sizeof(answer_), c_loc(answer_)), &
      stat, errmsg)
    answer = answer_
  end subroutine

  !> The elements in a native vector of `float`.
  recursive subroutine ol_get_device_native_vector_width_float(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT, c_sizeof(answer_), c_loc(answer_)), &
      stat, errmsg)
    answer = answer_
  end subroutine

  !> The elements in a native vector of `double`.
  recursive subroutine ol_get_device_native_vector_width_double(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE, c_sizeof(answer_), c_loc(answer_)), &
      stat, errmsg)
    answer = answer_
  end subroutine

  !> The elements in a native vector of half-precision numbers.
  recursive subroutine ol_get_device_native_vector_width_half(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF, c_sizeof(answer_), c_loc(answer_)), &
      stat, errmsg)
    answer = answer_
  end subroutine

  !> Whether it has single precision.
  recursive subroutine ol_get_device_single_fp_support(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    logical, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical(c_bool), target :: answer_
    answer_ = .false.
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_SINGLE_FP_SUPPORT, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = logical(answer_)
  end subroutine

  !> Whether it has double precision.
  recursive subroutine ol_get_device_double_fp_support(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    logical, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical(c_bool), target :: answer_
    answer_ = .false.
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_DOUBLE_FP_SUPPORT, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = logical(answer_)
  end subroutine

  !> Whether it has half precision.
  recursive subroutine ol_get_device_half_fp_support(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    logical, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical(c_bool), target :: answer_
    answer_ = .false.
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_HALF_FP_SUPPORT, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = logical(answer_)
  end subroutine

  !> Whether it takes cooperative launches.
  recursive subroutine ol_get_device_cooperative_launch_support(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    logical, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical(c_bool), target :: answer_
    answer_ = .false.
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT, c_sizeof(answer_), c_loc(answer_)), &
      stat, errmsg)
    answer = logical(answer_)
  end subroutine

  !> Which of the platform's drivers serves it. The devices of a context share one.
  recursive subroutine ol_get_device_driver_id(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_DRIVER_ID, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> Its architecture, such as `sm_80`.
  recursive subroutine ol_get_device_compute_unit_kind(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    character(:), allocatable, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: bytes_
    character(kind=c_char), allocatable, target :: answer_(:)
    bytes_ = 0
    call ol_check(olGetDeviceInfoSize(device, OL_DEVICE_INFO_COMPUTE_UNIT_KIND, bytes_), stat, errmsg)
    allocate(answer_(bytes_), source=c_null_char)
    if (bytes_ > 0) call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_COMPUTE_UNIT_KIND, bytes_, c_loc(answer_)), &
      stat, errmsg)
    call set_text(answer, answer_)
  end subroutine

  !> The rate of the clock that kernels read, in Hz; 0 if the driver does not tell.
  recursive subroutine ol_get_device_timestamp_frequency(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int64_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_TIMESTAMP_FREQUENCY, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> How many warps can be resident at once.
  recursive subroutine ol_get_device_hardware_parallelism(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int64_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_HARDWARE_PARALLELISM, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> The group size to use when nothing suggests another.
  recursive subroutine ol_get_device_launch_default_work_group_size(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_LAUNCH_DEFAULT_WORK_GROUP_SIZE, c_sizeof(answer_), &
      c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> The group count to use when nothing suggests another.
  recursive subroutine ol_get_device_launch_default_num_work_groups(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_LAUNCH_DEFAULT_NUM_WORK_GROUPS, c_sizeof(answer_), &
      c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> The most groups in a launch.
  recursive subroutine ol_get_device_launch_max_num_work_groups(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_LAUNCH_MAX_NUM_WORK_GROUPS, c_sizeof(answer_), c_loc(answer_)), &
      stat, errmsg)
    answer = answer_
  end subroutine

  !> The most threads in a launch's grid; 0 for no limit.
  recursive subroutine ol_get_device_launch_max_grid_size(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int64_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_LAUNCH_MAX_GRID_SIZE, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> The vendor runtime's handle for the device, such as a `CUdevice`.
  recursive subroutine ol_get_device_native_handle(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    type(c_ptr), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), target :: answer_
    answer_ = c_null_ptr
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_NATIVE_HANDLE, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> The vendor runtime's handle for its platform.
  recursive subroutine ol_get_device_native_platform_handle(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    type(c_ptr), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), target :: answer_
    answer_ = c_null_ptr
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_NATIVE_PLATFORM_HANDLE, c_sizeof(answer_), c_loc(answer_)), &
      stat, errmsg)
    answer = answer_
  end subroutine

  !> Whether using host memory in place beats copying it.
  recursive subroutine ol_get_device_preferred_location_host(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    logical, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical(c_bool), target :: answer_
    answer_ = .false.
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_PREFERRED_LOCATION_HOST, c_sizeof(answer_), c_loc(answer_)), &
      stat, errmsg)
    answer = logical(answer_)
  end subroutine

  !> The most bytes that the host should store straight into device memory; 0 for none.
  recursive subroutine ol_get_device_max_direct_write_size(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int64_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_MAX_DIRECT_WRITE_SIZE, c_sizeof(answer_), c_loc(answer_)), &
      stat, errmsg)
    answer = answer_
  end subroutine

  !> (Extension) The family that drives it where it is. Never `REMOTE`.
  recursive subroutine ol_get_device_backend(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_BACKEND, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> (Extension) The name of the peer that has it; empty for a device of this process.
  recursive subroutine ol_get_device_peer(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    character(:), allocatable, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: bytes_
    character(kind=c_char), allocatable, target :: answer_(:)
    bytes_ = 0
    call ol_check(olGetDeviceInfoSize(device, OL_DEVICE_INFO_PEER, bytes_), stat, errmsg)
    allocate(answer_(bytes_), source=c_null_char)
    if (bytes_ > 0) call ol_check(olGetDeviceInfo(device, OL_DEVICE_INFO_PEER, bytes_, c_loc(answer_)), stat, errmsg)
    call set_text(answer, answer_)
  end subroutine

  !> Creates a context over devices of one platform.
  !>
  !> `OL_ERRC_INVALID_SIZE`: `DevicesCount == 0`
  !>
  !> `OL_ERRC_INVALID_NULL_HANDLE`: An element of `Devices` is null.
  !>
  !> `OL_ERRC_INVALID_DEVICE`: The devices differ in platform or in `DRIVER_ID`.
  recursive subroutine ol_create_context(devices, context, stat, errmsg)
    !> The devices. The array is copied.
    type(ol_device_handle_t), intent(in) :: devices(:)
    !> The new context.
    type(ol_context_handle_t), intent(out) :: context
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_device_handle_t), allocatable, target :: devices_(:)
    type(ol_context_handle_t), target :: context_
    allocate(devices_, source=devices)
    context_ = ol_context_handle_t()
    call ol_check(olCreateContext(elements_in(devices), devices_, context_), stat, errmsg)
    context = context_
  end subroutine

  !> Waits for the work of all the context's queues, destroyed ones included, then releases it and
  !> all it owns.
  !>
  !> The handles of its queues, events, programs and symbols become invalid.
  recursive subroutine ol_destroy_context(context, stat, errmsg)
    !> The context.
    type(ol_context_handle_t), intent(in) :: context
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olDestroyContext(context), stat, errmsg)
  end subroutine

  !> How many devices the context has.
  recursive subroutine ol_get_context_num_devices(context, answer, stat, errmsg)
    !> The context.
    type(ol_context_handle_t), intent(in) :: context
    integer(c_size_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t), target :: answer_
    answer_ = 0
    call ol_check(olGetContextInfo(context, OL_CONTEXT_INFO_NUM_DEVICES, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> Its devices.
  recursive subroutine ol_get_context_devices(context, answer, stat, errmsg)
    !> The context.
    type(ol_context_handle_t), intent(in) :: context
    type(ol_device_handle_t), allocatable, intent(out) :: answer(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: bytes_
    type(ol_device_handle_t), allocatable, target :: answer_(:)
    bytes_ = 0
    call ol_check(olGetContextInfoSize(context, OL_CONTEXT_INFO_DEVICES, bytes_), stat, errmsg)
    allocate(answer_(8 * bytes_ / storage_size(answer_)))
    if (bytes_ > 0) call ol_check(olGetContextInfo(context, OL_CONTEXT_INFO_DEVICES, bytes_, c_loc(answer_)), stat, &
      errmsg)
    call move_alloc(answer_, answer)
  end subroutine

  !> Their platform.
  recursive subroutine ol_get_context_platform(context, answer, stat, errmsg)
    !> The context.
    type(ol_context_handle_t), intent(in) :: context
    type(ol_platform_handle_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_platform_handle_t), target :: answer_
    answer_ = ol_platform_handle_t()
    call ol_check(olGetContextInfo(context, OL_CONTEXT_INFO_PLATFORM, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> The vendor runtime's handle for the context, such as the primary `CUcontext` of its first
  !> device.
  recursive subroutine ol_get_context_native_handle(context, answer, stat, errmsg)
    !> The context.
    type(ol_context_handle_t), intent(in) :: context
    type(c_ptr), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), target :: answer_
    answer_ = c_null_ptr
    call ol_check(olGetContextInfo(context, OL_CONTEXT_INFO_NATIVE_HANDLE, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> Allocates device or managed memory.
  !>
  !> `OL_ERRC_INVALID_SIZE`: `Size == 0`
  !>
  !> `OL_ERRC_INVALID_ENUMERATION`: `Type == OL_ALLOC_TYPE_HOST`
  !>
  !> `OL_ERRC_OUT_OF_RESOURCES`: Memory ran out, or no allocation can be that large.
  !>
  !> `OL_ERRC_INVALID_ENUMERATION`: `Type` is unknown.
  !>
  !> `OL_ERRC_INVALID_DEVICE`: `Device` is not in `Context`.
  recursive subroutine ol_mem_alloc(context, device, type, size, allocation_out, stat, errmsg)
    !> The context that will own the allocation.
    type(ol_context_handle_t), intent(in) :: context
    !> The device to allocate on.
    type(ol_device_handle_t), intent(in) :: device
    !> `DEVICE` or `MANAGED`.
    integer(c_int32_t), intent(in) :: type
    !> The bytes to allocate.
    integer(c_size_t), intent(in) :: size
    !> The address of the allocation.
    type(c_ptr), intent(out) :: allocation_out
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), target :: allocation_out_
    allocation_out_ = c_null_ptr
    call ol_check(olMemAlloc(context, device, type, size, allocation_out_), stat, errmsg)
    allocation_out = allocation_out_
  end subroutine

  !> Allocates host memory that the context's devices can reach. No device owns it.
  !>
  !> `OL_ERRC_INVALID_SIZE`: `Size == 0`
  !>
  !> `OL_ERRC_OUT_OF_RESOURCES`: Memory ran out, or no allocation can be that large.
  !>
  !> `OL_ERRC_INVALID_DEVICE`: `Device` is not in `Context`.
  recursive subroutine ol_mem_alloc_host(context, device, size, allocation_out, stat, errmsg)
    !> The context that will own the allocation.
    type(ol_context_handle_t), intent(in) :: context
    !> A device of the context, whose back end makes the allocation.
    type(ol_device_handle_t), intent(in) :: device
    !> The bytes to allocate.
    integer(c_size_t), intent(in) :: size
    !> The address of the allocation.
    type(c_ptr), intent(out) :: allocation_out
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), target :: allocation_out_
    allocation_out_ = c_null_ptr
    call ol_check(olMemAllocHost(context, device, size, allocation_out_), stat, errmsg)
    allocation_out = allocation_out_
  end subroutine

  !> Allocates device or managed memory with a given alignment.
  !>
  !> `OL_ERRC_INVALID_SIZE`: `Size == 0`
  !>
  !> `OL_ERRC_INVALID_ARGUMENT`: `Alignment == 0 || (Alignment & (Alignment - 1)) != 0`
  !>
  !> `OL_ERRC_INVALID_ENUMERATION`: `Type == OL_ALLOC_TYPE_HOST`
  !>
  !> `OL_ERRC_OUT_OF_RESOURCES`: Memory ran out, or no allocation can be that large.
  !>
  !> `OL_ERRC_INVALID_ENUMERATION`: `Type` is unknown.
  !>
  !> `OL_ERRC_UNSUPPORTED`: The back end cannot meet the alignment.
  !>
  !> `OL_ERRC_INVALID_DEVICE`: `Device` is not in `Context`.
  recursive subroutine ol_mem_alloc_aligned(context, device, type, size, alignment, allocation_out, stat, errmsg)
    !> The context that will own the allocation.
    type(ol_context_handle_t), intent(in) :: context
    !> The device to allocate on.
    type(ol_device_handle_t), intent(in) :: device
    !> `DEVICE` or `MANAGED`.
    integer(c_int32_t), intent(in) :: type
    !> The bytes to allocate.
    integer(c_size_t), intent(in) :: size
    !> What the address must be a multiple of.
    integer(c_size_t), intent(in) :: alignment
    !> The address of the allocation.
    type(c_ptr), intent(out) :: allocation_out
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), target :: allocation_out_
    allocation_out_ = c_null_ptr
    call ol_check(olMemAllocAligned(context, device, type, size, alignment, allocation_out_), stat, errmsg)
    allocation_out = allocation_out_
  end subroutine

  !> Allocates host memory that the context's devices can reach, with a given alignment.
  !>
  !> `OL_ERRC_INVALID_SIZE`: `Size == 0`
  !>
  !> `OL_ERRC_INVALID_ARGUMENT`: `Alignment == 0 || (Alignment & (Alignment - 1)) != 0`
  !>
  !> `OL_ERRC_OUT_OF_RESOURCES`: Memory ran out, or no allocation can be that large.
  !>
  !> `OL_ERRC_UNSUPPORTED`: The back end cannot meet the alignment.
  !>
  !> `OL_ERRC_INVALID_DEVICE`: `Device` is not in `Context`.
  recursive subroutine ol_mem_alloc_aligned_host(context, device, size, alignment, allocation_out, stat, errmsg)
    !> The context that will own the allocation.
    type(ol_context_handle_t), intent(in) :: context
    !> A device of the context, whose back end makes the allocation.
    type(ol_device_handle_t), intent(in) :: device
    !> The bytes to allocate.
    integer(c_size_t), intent(in) :: size
    !> What the address must be a multiple of.
    integer(c_size_t), intent(in) :: alignment
    !> The address of the allocation.
    type(c_ptr), intent(out) :: allocation_out
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), target :: allocation_out_
    allocation_out_ = c_null_ptr
    call ol_check(olMemAllocAlignedHost(context, device, size, alignment, allocation_out_), stat, errmsg)
    allocation_out = allocation_out_
  end subroutine

  !> Frees an allocation of any type.
  !>
  !> It does not wait for the queues that use the memory, whose work may then write to its next
  !> owner.
  !>
  !> The memory goes to the context's cache. When the cache gives some back, a GPU's driver waits
  !> for all of the device's work.
  !>
  !> `OL_ERRC_NOT_FOUND`: No allocation of `Context` starts at `Address`: it is unknown, interior,
  !> already freed or another context's.
  recursive subroutine ol_mem_free(context, address, stat, errmsg)
    !> The context that owns the allocation.
    type(ol_context_handle_t), intent(in) :: context
    !> The start of the allocation.
    type(c_ptr), intent(in) :: address
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olMemFree(context, address), stat, errmsg)
  end subroutine

  !> (Extension) Gives the memory that a context has cached for later allocations back to its
  !> devices. Live allocations stay.
  recursive subroutine ol_mem_trim(context, stat, errmsg)
    !> The context.
    type(ol_context_handle_t), intent(in) :: context
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olMemTrim(context), stat, errmsg)
  end subroutine

  !> Copies bytes between any two of the host and the devices.
  !>
  !> A copy from host to host keeps its place in the queue like any other. Between devices with no
  !> direct path, the call may wait for the queue and copy through the host.
  !>
  !> `OL_ERRC_INVALID_ARGUMENT`: A range touches freed memory, or the destination is a constant of
  !> a program.
  !>
  !> `OL_ERRC_INVALID_SIZE`: A range runs past its allocation.
  recursive subroutine ol_memcpy(queue, dst_ptr, dst_device, src_ptr, src_device, size, stat, errmsg)
    !> The queue to copy on; null to copy before returning.
    type(ol_queue_handle_t), intent(in), optional :: queue
    !> Where to write.
    type(c_ptr), intent(in) :: dst_ptr
    !> The device of `DstPtr`; null or a host device for host memory.
    type(ol_device_handle_t), intent(in), optional :: dst_device
    !> Where to read.
    type(c_ptr), intent(in) :: src_ptr
    !> The device of `SrcPtr`; null or a host device for host memory.
    type(ol_device_handle_t), intent(in), optional :: src_device
    !> The bytes to copy, which may be 0.
    integer(c_size_t), intent(in) :: size
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_queue_handle_t) :: queue_or_null_
    type(ol_device_handle_t) :: dst_device_or_null_
    type(ol_device_handle_t) :: src_device_or_null_
    queue_or_null_ = ol_queue_handle_t()
    if (present(queue)) queue_or_null_ = queue
    dst_device_or_null_ = ol_device_handle_t()
    if (present(dst_device)) dst_device_or_null_ = dst_device
    src_device_or_null_ = ol_device_handle_t()
    if (present(src_device)) src_device_or_null_ = src_device
    call ol_check(olMemcpy(queue_or_null_, dst_ptr, dst_device_or_null_, src_ptr, src_device_or_null_, size), stat, &
      errmsg)
  end subroutine

  !> (Extension) Does what a call of `olMemcpy` for each copy does, in order, at less cost for
  !> each.
  !>
  !> It stops at the first copy that fails, and the error says which that was. Those before it have
  !> been made or queued.
  !>
  !> `OL_ERRC_INVALID_NULL_POINTER`: A copy has a null pointer.
  !>
  !> `OL_ERRC_INVALID_ARGUMENT`: A range touches freed memory, or a destination is a constant of a
  !> program.
  !>
  !> `OL_ERRC_INVALID_SIZE`: A range runs past its allocation.
  recursive subroutine ol_memcpy_batch(queue, dst_device, src_device, copies, stat, errmsg)
    !> The queue to copy on; null to copy before returning.
    type(ol_queue_handle_t), intent(in), optional :: queue
    !> The device of every `DstPtr`; null or a host device for host memory.
    type(ol_device_handle_t), intent(in), optional :: dst_device
    !> The device of every `SrcPtr`; null or a host device for host memory.
    type(ol_device_handle_t), intent(in), optional :: src_device
    !> The copies.
    type(ol_copy_t), intent(in), optional :: copies(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_queue_handle_t) :: queue_or_null_
    type(ol_device_handle_t) :: dst_device_or_null_
    type(ol_device_handle_t) :: src_device_or_null_
    type(ol_copy_t), allocatable, target :: copies_(:)
    type(c_ptr) :: copies_or_null_
    queue_or_null_ = ol_queue_handle_t()
    if (present(queue)) queue_or_null_ = queue
    dst_device_or_null_ = ol_device_handle_t()
    if (present(dst_device)) dst_device_or_null_ = dst_device
    src_device_or_null_ = ol_device_handle_t()
    if (present(src_device)) src_device_or_null_ = src_device
    if (present(copies)) allocate(copies_, source=copies)
    copies_or_null_ = c_null_ptr
    if (present(copies)) copies_or_null_ = c_loc(copies_)
    call ol_check(olMemcpyBatch(queue_or_null_, dst_device_or_null_, src_device_or_null_, elements_in(copies), &
      copies_or_null_), stat, errmsg)
  end subroutine

  !> (Extension) Copies a box of up to three dimensions, as `olMemcpy` copies a range. A box with a
  !> zero extent copies nothing.
  !>
  !> `OL_ERRC_INVALID_ARGUMENT`: The box touches freed memory, or the destination is a constant of
  !> a program.
  !>
  !> `OL_ERRC_INVALID_SIZE`: `Shape->Size` is less than the size of the struct, or the box
  !> overflows an address or runs past its allocation.
  recursive subroutine ol_memcpy_strided(queue, dst_ptr, dst_device, src_ptr, src_device, shape, stat, errmsg)
    !> The queue to copy on; null to copy before returning.
    type(ol_queue_handle_t), intent(in), optional :: queue
    !> The first byte to write.
    type(c_ptr), intent(in) :: dst_ptr
    !> The device of `DstPtr`; null or a host device for host memory.
    type(ol_device_handle_t), intent(in), optional :: dst_device
    !> The first byte to read.
    type(c_ptr), intent(in) :: src_ptr
    !> The device of `SrcPtr`; null or a host device for host memory.
    type(ol_device_handle_t), intent(in), optional :: src_device
    !> The extents of the box, and its pitches on each side.
    type(ol_strided_copy_t), intent(in) :: shape
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_queue_handle_t) :: queue_or_null_
    type(ol_device_handle_t) :: dst_device_or_null_
    type(ol_device_handle_t) :: src_device_or_null_
    type(ol_strided_copy_t), allocatable, target :: shape_
    queue_or_null_ = ol_queue_handle_t()
    if (present(queue)) queue_or_null_ = queue
    dst_device_or_null_ = ol_device_handle_t()
    if (present(dst_device)) dst_device_or_null_ = dst_device
    src_device_or_null_ = ol_device_handle_t()
    if (present(src_device)) src_device_or_null_ = src_device
    allocate(shape_, source=shape)
    shape_%size = c_sizeof(shape)
    call ol_check(olMemcpyStrided(queue_or_null_, dst_ptr, dst_device_or_null_, src_ptr, src_device_or_null_, shape_), &
      stat, errmsg)
  end subroutine

  !> Repeats a pattern over memory of the queue's device.
  !>
  !> With a pattern that is not 1, 2 or 4 bytes long, the call may wait for the queue.
  !>
  !> `OL_ERRC_INVALID_SIZE`: `PatternSize == 0`
  !>
  !> `OL_ERRC_INVALID_SIZE`: `FillSize % PatternSize != 0`
  !>
  !> `OL_ERRC_INVALID_ARGUMENT`: The range touches freed memory, or is a constant of a program.
  !>
  !> `OL_ERRC_INVALID_SIZE`: The range runs past its allocation.
  recursive subroutine ol_mem_fill(queue, ptr, pattern_ptr, fill_size, stat, errmsg)
    !> The queue to fill on.
    type(ol_queue_handle_t), intent(in) :: queue
    !> The first byte to write.
    type(c_ptr), intent(in) :: ptr
    !> The pattern, in host memory.
    type(*), intent(in), target :: pattern_ptr(..)
    !> The bytes to write.
    integer(c_size_t), intent(in) :: fill_size
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. is_whole(pattern_ptr, stat, errmsg)) return
    call ol_check(olMemFill(queue, ptr, bytes_in(pattern_ptr), c_loc(pattern_ptr), fill_size), stat, errmsg)
  end subroutine

  !> Hints that ranges of managed memory should move. A range that is empty or cannot move is
  !> ignored.
  !>
  !> `OL_ERRC_INVALID_NULL_POINTER`: `Count > 0 && Mems == NULL`
  !>
  !> `OL_ERRC_INVALID_NULL_POINTER`: `Count > 0 && Sizes == NULL`
  !>
  !> `OL_ERRC_INVALID_ENUMERATION`: `(Flags & ~0x3) != 0`
  recursive subroutine ol_mem_prefetch(queue, mems, sizes, flags, stat, errmsg)
    !> The queue to move them on.
    type(ol_queue_handle_t), intent(in) :: queue
    !> The start of each range.
    type(c_ptr), intent(in), optional :: mems(:)
    !> The bytes in each range.
    integer(c_size_t), intent(in), optional :: sizes(:)
    !> The direction.
    integer(c_int32_t), intent(in) :: flags
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), allocatable, target :: mems_(:)
    type(c_ptr) :: mems_or_null_
    integer(c_size_t), allocatable, target :: sizes_(:)
    type(c_ptr) :: sizes_or_null_
    if (.not. are_equal(elements_in(mems), elements_in(sizes), stat, errmsg)) return
    if (present(mems)) allocate(mems_, source=mems)
    mems_or_null_ = c_null_ptr
    if (present(mems)) mems_or_null_ = c_loc(mems_)
    if (present(sizes)) allocate(sizes_, source=sizes)
    sizes_or_null_ = c_null_ptr
    if (present(sizes)) sizes_or_null_ = c_loc(sizes_)
    call ol_check(olMemPrefetch(queue, elements_in(mems), mems_or_null_, sizes_or_null_, flags), stat, errmsg)
  end subroutine

  !> Registers a range of host memory with a device, for faster copies.
  !>
  !> Each device counts uses: a range inside a registered one adds a use to it. Memory that the
  !> vendor's runtime has already pinned is adopted. Any other range is pinned if `Flags` has
  !> `LOCK_MEMORY`; without it the call succeeds, records nothing and gives a null `PinnedPtr`.
  !>
  !> `OL_ERRC_INVALID_SIZE`: `Size == 0`
  !>
  !> `OL_ERRC_INVALID_ARGUMENT`: The range lies partly inside a registered one.
  recursive subroutine ol_mem_register(device, ptr, size, flags, pinned_ptr, stat, errmsg)
    !> The device that will reach the range.
    type(ol_device_handle_t), intent(in) :: device
    !> The start of the range.
    type(c_ptr), intent(in) :: ptr
    !> The bytes in the range.
    integer(c_size_t), intent(in) :: size
    !> Whether to pin it.
    integer(c_int32_t), intent(in) :: flags
    !> The address of `Ptr` on the device.
    type(c_ptr), intent(out) :: pinned_ptr
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), target :: pinned_ptr_
    pinned_ptr_ = c_null_ptr
    call ol_check(olMemRegister(device, ptr, size, flags, pinned_ptr_), stat, errmsg)
    pinned_ptr = pinned_ptr_
  end subroutine

  !> Drops a use of a registered range. The last one unpins the range, whatever the flags, unless
  !> it was adopted.
  !>
  !> `OL_ERRC_INVALID_ARGUMENT`: No registered range holds `Ptr`, and `Flags` has `UNLOCK_MEMORY`.
  recursive subroutine ol_mem_unregister(device, ptr, flags, stat, errmsg)
    !> The device it is registered with.
    type(ol_device_handle_t), intent(in) :: device
    !> Any address in the range.
    type(c_ptr), intent(in) :: ptr
    !> Whether an unknown address is an error.
    integer(c_int32_t), intent(in) :: flags
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olMemUnregister(device, ptr, flags), stat, errmsg)
  end subroutine

  !> Tells whether a device can reach a whole range, without reading it.
  !>
  !> It can if the range lies in a host or managed allocation of the context, or in a device
  !> allocation made on `Device`. For any other range the back end decides, and one that cannot
  !> tell says no.
  !>
  !> `OL_ERRC_INVALID_DEVICE`: `Context` is given and `Device` is not in it.
  recursive subroutine ol_mem_is_accessible(context, device, ptr, size, is_accessible, stat, errmsg)
    !> The context whose allocations count.
    type(ol_context_handle_t), intent(in), optional :: context
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    !> The start of the range.
    type(c_ptr), intent(in) :: ptr
    !> The bytes in the range.
    integer(c_size_t), intent(in) :: size
    !> The answer.
    logical, intent(out) :: is_accessible
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_context_handle_t) :: context_or_null_
    logical(c_bool), target :: is_accessible_
    context_or_null_ = ol_context_handle_t()
    if (present(context)) context_or_null_ = context
    is_accessible_ = .false.
    call ol_check(olMemIsAccessible(context_or_null_, device, ptr, size, is_accessible_), stat, errmsg)
    is_accessible = logical(is_accessible_)
  end subroutine

  !> The device that owns the allocation. Reading it for a host allocation gives
  !> `INVALID_ARGUMENT`, though the size query succeeds.
  recursive subroutine ol_get_mem_device(context, ptr, answer, stat, errmsg)
    !> The context that owns the allocation.
    type(ol_context_handle_t), intent(in) :: context
    !> Any address in the allocation.
    type(c_ptr), intent(in) :: ptr
    type(ol_device_handle_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_device_handle_t), target :: answer_
    answer_ = ol_device_handle_t()
    call ol_check(olGetMemInfo(context, ptr, OL_MEM_INFO_DEVICE, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> Its first byte.
  recursive subroutine ol_get_mem_base(context, ptr, answer, stat, errmsg)
    !> The context that owns the allocation.
    type(ol_context_handle_t), intent(in) :: context
    !> Any address in the allocation.
    type(c_ptr), intent(in) :: ptr
    type(c_ptr), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), target :: answer_
    answer_ = c_null_ptr
    call ol_check(olGetMemInfo(context, ptr, OL_MEM_INFO_BASE, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> Its size in bytes.
  recursive subroutine ol_get_mem_size(context, ptr, answer, stat, errmsg)
    !> The context that owns the allocation.
    type(ol_context_handle_t), intent(in) :: context
    !> Any address in the allocation.
    type(c_ptr), intent(in) :: ptr
    integer(c_size_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t), target :: answer_
    answer_ = 0
    call ol_check(olGetMemInfo(context, ptr, OL_MEM_INFO_SIZE, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> Its type.
  recursive subroutine ol_get_mem_type(context, ptr, answer, stat, errmsg)
    !> The context that owns the allocation.
    type(ol_context_handle_t), intent(in) :: context
    !> Any address in the allocation.
    type(c_ptr), intent(in) :: ptr
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetMemInfo(context, ptr, OL_MEM_INFO_TYPE, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> (Extension) Sets a range of addresses aside until the context is destroyed. It takes no memory
  !> until something is allocated in it.
  !>
  !> The context's `DEVICE` allocations on the device then lie in the range, and fail when it is
  !> full. On a CPU device, so do the other types. Call it before the first allocation: memory that
  !> the context already draws on stays in use.
  !>
  !> On CUDA, the kernels of other devices cannot reach the range.
  !>
  !> `OL_ERRC_INVALID_SIZE`: `Size == 0`
  !>
  !> `OL_ERRC_INVALID_ARGUMENT`: `Address` is not aligned, or `Context` already has a range on
  !> `Device`.
  !>
  !> `OL_ERRC_OUT_OF_RESOURCES`: Some of the addresses are taken, or there are not that many.
  !>
  !> `OL_ERRC_UNSUPPORTED`: The back end cannot reserve addresses.
  !>
  !> `OL_ERRC_INVALID_DEVICE`: `Device` is not in `Context`.
  recursive subroutine ol_mem_reserve(context, device, address, size, start, stat, errmsg)
    !> The context.
    type(ol_context_handle_t), intent(in) :: context
    !> The device whose addresses they are.
    type(ol_device_handle_t), intent(in) :: device
    !> Where the range must start, a multiple of 2 MiB; null for anywhere.
    type(c_ptr), intent(in), optional :: address
    !> The bytes in the range. It is rounded up to a multiple of 2 MiB.
    integer(c_size_t), intent(in) :: size
    !> Where the range starts.
    type(c_ptr), intent(out) :: start
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: address_or_null_
    type(c_ptr), target :: start_
    address_or_null_ = c_null_ptr
    if (present(address)) address_or_null_ = address
    start_ = c_null_ptr
    call ol_check(olMemReserve(context, device, address_or_null_, size, start_), stat, errmsg)
    start = start_
  end subroutine

  !> (Extension) Allocates device memory at a given address in the context's reserved range.
  !> `olMemFree` frees it.
  !>
  !> It takes whole pages, which have up to 2 MiB, and shares them with no other allocation.
  !>
  !> `OL_ERRC_INVALID_SIZE`: `Size == 0`
  !>
  !> `OL_ERRC_INVALID_ARGUMENT`: The allocation would not lie in the range.
  !>
  !> `OL_ERRC_OUT_OF_RESOURCES`: Memory ran out, or another allocation has one of the pages.
  !>
  !> `OL_ERRC_UNSUPPORTED`: `Context` has no reserved range on `Device`.
  !>
  !> `OL_ERRC_INVALID_DEVICE`: `Device` is not in `Context`.
  recursive subroutine ol_mem_alloc_at(context, device, address, size, stat, errmsg)
    !> The context that will own the allocation.
    type(ol_context_handle_t), intent(in) :: context
    !> The device to allocate on.
    type(ol_device_handle_t), intent(in) :: device
    !> The address of the allocation.
    type(c_ptr), intent(in) :: address
    !> The bytes to allocate.
    integer(c_size_t), intent(in) :: size
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olMemAllocAt(context, device, address, size), stat, errmsg)
  end subroutine

  !> Creates a queue.
  !>
  !> `OL_ERRC_INVALID_DEVICE`: `Device` is not in `Context`.
  recursive subroutine ol_create_queue(context, device, queue, stat, errmsg)
    !> The context that will own the queue.
    type(ol_context_handle_t), intent(in) :: context
    !> The device that will run its work.
    type(ol_device_handle_t), intent(in) :: device
    !> The new queue.
    type(ol_queue_handle_t), intent(out) :: queue
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_queue_handle_t), target :: queue_
    queue_ = ol_queue_handle_t()
    call ol_check(olCreateQueue(context, device, queue_), stat, errmsg)
    queue = queue_
  end subroutine

  !> Destroys a queue without waiting. Its work still runs, and its events stay usable.
  recursive subroutine ol_destroy_queue(queue, stat, errmsg)
    !> The queue.
    type(ol_queue_handle_t), intent(in) :: queue
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olDestroyQueue(queue), stat, errmsg)
  end subroutine

  !> Waits for the work submitted to a queue so far. Other threads may submit more meanwhile.
  recursive subroutine ol_sync_queue(queue, stat, errmsg)
    !> The queue.
    type(ol_queue_handle_t), intent(in) :: queue
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olSyncQueue(queue), stat, errmsg)
  end subroutine

  !> Tells whether a queue has finished its work, without waiting. Unfinished work is not an error.
  recursive subroutine ol_query_queue(queue, is_queue_work_completed, stat, errmsg)
    !> The queue.
    type(ol_queue_handle_t), intent(in) :: queue
    !> The answer.
    logical, intent(out) :: is_queue_work_completed
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical(c_bool), target :: is_queue_work_completed_
    is_queue_work_completed_ = .false.
    call ol_check(olQueryQueue(queue, c_loc(is_queue_work_completed_)), stat, errmsg)
    is_queue_work_completed = logical(is_queue_work_completed_)
  end subroutine

  !> Holds back a queue's later work until some events are complete. The caller does not wait.
  !>
  !> `OL_ERRC_INVALID_NULL_HANDLE`: An element of `Events` is null.
  !>
  !> `OL_ERRC_INVALID_EVENT`: An event is another platform's.
  recursive subroutine ol_wait_events(queue, events, stat, errmsg)
    !> The queue to hold back.
    type(ol_queue_handle_t), intent(in) :: queue
    !> The events, from any devices of the queue's platform.
    type(ol_event_handle_t), intent(in), optional :: events(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_event_handle_t), allocatable, target :: events_(:)
    type(c_ptr) :: events_or_null_
    if (present(events)) allocate(events_, source=events)
    events_or_null_ = c_null_ptr
    if (present(events)) events_or_null_ = c_loc(events_)
    call ol_check(olWaitEvents(queue, events_or_null_, elements_in(events)), stat, errmsg)
  end subroutine

  !> Queues a call on the host. Later work on the queue waits until it returns.
  recursive subroutine ol_launch_host_function(queue, callback, user_data, stat, errmsg)
    !> The queue.
    type(ol_queue_handle_t), intent(in) :: queue
    !> The function, which must call neither this library nor the vendor's runtime.
    procedure(ol_host_function_cb_t) :: callback
    !> Passed to `Callback`.
    type(c_ptr), intent(in), optional :: user_data
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: user_data_or_null_
    user_data_or_null_ = c_null_ptr
    if (present(user_data)) user_data_or_null_ = user_data
    call ol_check(olLaunchHostFunction(queue, c_funloc(callback), user_data_or_null_), stat, errmsg)
  end subroutine

  !> The device that runs the queue's work.
  recursive subroutine ol_get_queue_device(queue, answer, stat, errmsg)
    !> The queue.
    type(ol_queue_handle_t), intent(in) :: queue
    type(ol_device_handle_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_device_handle_t), target :: answer_
    answer_ = ol_device_handle_t()
    call ol_check(olGetQueueInfo(queue, OL_QUEUE_INFO_DEVICE, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> The context that owns it.
  recursive subroutine ol_get_queue_context(queue, answer, stat, errmsg)
    !> The queue.
    type(ol_queue_handle_t), intent(in) :: queue
    type(ol_context_handle_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_context_handle_t), target :: answer_
    answer_ = ol_context_handle_t()
    call ol_check(olGetQueueInfo(queue, OL_QUEUE_INFO_CONTEXT, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> Whether all its work is done.
  recursive subroutine ol_get_queue_empty(queue, answer, stat, errmsg)
    !> The queue.
    type(ol_queue_handle_t), intent(in) :: queue
    logical, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical(c_bool), target :: answer_
    answer_ = .false.
    call ol_check(olGetQueueInfo(queue, OL_QUEUE_INFO_EMPTY, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = logical(answer_)
  end subroutine

  !> The vendor runtime's handle for the queue, such as a `CUstream`.
  recursive subroutine ol_get_queue_native_handle(queue, answer, stat, errmsg)
    !> The queue.
    type(ol_queue_handle_t), intent(in) :: queue
    type(c_ptr), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), target :: answer_
    answer_ = c_null_ptr
    call ol_check(olGetQueueInfo(queue, OL_QUEUE_INFO_NATIVE_HANDLE, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> Creates an event that completes with the work submitted to a queue so far.
  recursive subroutine ol_create_event(queue, flags, event, stat, errmsg)
    !> The queue.
    type(ol_queue_handle_t), intent(in) :: queue
    !> Whether to record the time. An unknown value is not an error.
    integer(c_int32_t), intent(in) :: flags
    !> The new event.
    type(ol_event_handle_t), intent(out) :: event
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_event_handle_t), target :: event_
    event_ = ol_event_handle_t()
    call ol_check(olCreateEvent(queue, flags, event_), stat, errmsg)
    event = event_
  end subroutine

  !> (Extension) Moves an event to the end of the work that its queue has now, which costs less
  !> than making a new one.
  !>
  !> Queues that were told to wait for it keep to its earlier place.
  !>
  !> `OL_ERRC_INVALID_ARGUMENT`: The event was created with `ENABLE_PROFILING`.
  recursive subroutine ol_record_event(event, stat, errmsg)
    !> The event.
    type(ol_event_handle_t), intent(in) :: event
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olRecordEvent(event), stat, errmsg)
  end subroutine

  !> Destroys an event, complete or not, without waiting.
  recursive subroutine ol_destroy_event(event, stat, errmsg)
    !> The event.
    type(ol_event_handle_t), intent(in) :: event
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olDestroyEvent(event), stat, errmsg)
  end subroutine

  !> Waits until an event is complete. Any number of threads may wait, any number of times.
  recursive subroutine ol_sync_event(event, stat, errmsg)
    !> The event.
    type(ol_event_handle_t), intent(in) :: event
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olSyncEvent(event), stat, errmsg)
  end subroutine

  !> Measures the time between the completion of two events.
  !>
  !> `OL_ERRC_INVALID_ARGUMENT`: An event was created without `ENABLE_PROFILING`.
  !>
  !> `OL_ERRC_INVALID_DEVICE`: The events are of different devices.
  recursive subroutine ol_get_event_elapsed_time(start_event, end_event, elapsed_time, stat, errmsg)
    !> The earlier event.
    type(ol_event_handle_t), intent(in) :: start_event
    !> The later event.
    type(ol_event_handle_t), intent(in) :: end_event
    !> The time in milliseconds.
    real(c_float), intent(out) :: elapsed_time
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_float), target :: elapsed_time_
    elapsed_time_ = 0
    call ol_check(olGetEventElapsedTime(start_event, end_event, elapsed_time_), stat, errmsg)
    elapsed_time = elapsed_time_
  end subroutine

  !> The queue the event was created on.
  recursive subroutine ol_get_event_queue(event, answer, stat, errmsg)
    !> The event.
    type(ol_event_handle_t), intent(in) :: event
    type(ol_queue_handle_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_queue_handle_t), target :: answer_
    answer_ = ol_queue_handle_t()
    call ol_check(olGetEventInfo(event, OL_EVENT_INFO_QUEUE, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> Whether the work before it is done.
  recursive subroutine ol_get_event_is_complete(event, answer, stat, errmsg)
    !> The event.
    type(ol_event_handle_t), intent(in) :: event
    logical, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical(c_bool), target :: answer_
    answer_ = .false.
    call ol_check(olGetEventInfo(event, OL_EVENT_INFO_IS_COMPLETE, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = logical(answer_)
  end subroutine

  !> Loads an image on a device and runs its global constructors.
  !>
  !> `OL_ERRC_INVALID_BINARY`: The image is empty, truncated, built for another architecture, or
  !> does not load.
  !>
  !> `OL_ERRC_COMPILE_FAILURE`: The image needs compiling for the device, and that failed.
  !>
  !> `OL_ERRC_INVALID_DEVICE`: `Device` is not in `Context`.
  recursive subroutine ol_create_program(context, device, prog_data, program, stat, errmsg)
    !> The context that will own the program.
    type(ol_context_handle_t), intent(in) :: context
    !> The device to load it on.
    type(ol_device_handle_t), intent(in) :: device
    !> The image. It is copied.
    type(*), intent(in), target :: prog_data(..)
    !> The new program.
    type(ol_program_handle_t), intent(out) :: program
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_program_handle_t), target :: program_
    if (.not. is_whole(prog_data, stat, errmsg)) return
    program_ = ol_program_handle_t()
    call ol_check(olCreateProgram(context, device, c_loc(prog_data), bytes_in(prog_data), program_), stat, errmsg)
    program = program_
  end subroutine

  !> (Extension) Like `olCreateProgram`, but binds some of the image's imports as the caller says,
  !> before its constructors run.
  !>
  !> Names that the image does not import are ignored. Only a CPU device takes imports. A remote
  !> one cannot call into this process, so give it the addresses of other programs' symbols on that
  !> device.
  !>
  !> `OL_ERRC_INVALID_BINARY`: The image is empty, truncated, built for another architecture, or
  !> does not load.
  !>
  !> `OL_ERRC_INVALID_NULL_POINTER`: An import has no name.
  !>
  !> `OL_ERRC_UNSUPPORTED`: There are imports, and the device cannot reach them.
  !>
  !> `OL_ERRC_INVALID_DEVICE`: `Device` is not in `Context`.
  recursive subroutine ol_create_program_with_imports(context, device, prog_data, imports, program, stat, errmsg)
    !> The context that will own the program.
    type(ol_context_handle_t), intent(in) :: context
    !> The device to load it on.
    type(ol_device_handle_t), intent(in) :: device
    !> The image. It is copied.
    type(*), intent(in), target :: prog_data(..)
    !> The imports.
    type(ol_import_t), intent(in), optional :: imports(:)
    !> The new program.
    type(ol_program_handle_t), intent(out) :: program
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_import_t), allocatable, target :: imports_(:)
    type(c_ptr) :: imports_or_null_
    type(ol_program_handle_t), target :: program_
    if (.not. is_whole(prog_data, stat, errmsg)) return
    if (present(imports)) allocate(imports_, source=imports)
    imports_or_null_ = c_null_ptr
    if (present(imports)) imports_or_null_ = c_loc(imports_)
    program_ = ol_program_handle_t()
    call ol_check(olCreateProgramWithImports(context, device, c_loc(prog_data), bytes_in(prog_data), &
      elements_in(imports), imports_or_null_, program_), stat, errmsg)
    program = program_
  end subroutine

  !> (Extension) Like `olCreateProgram`, but links several PTX modules into one program, and gives
  !> variables their first values.
  !>
  !> A value is written into the library's copy of an ELF image, so it costs no transfer. If the
  !> image holds no bytes for the variable, it is copied after loading: before the constructors run
  !> on a GPU, but after them on a CPU device.
  !>
  !> `OL_ERRC_INVALID_SIZE`: `NumModules == 0`
  !>
  !> `OL_ERRC_INVALID_BINARY`: An image is empty, truncated, built for another architecture, or
  !> does not load.
  !>
  !> `OL_ERRC_INVALID_NULL_POINTER`: A module or value has a null pointer.
  !>
  !> `OL_ERRC_NOT_FOUND`: The program lacks a variable whose value is not optional.
  !>
  !> `OL_ERRC_INVALID_SIZE`: A value's size is not its variable's.
  !>
  !> `OL_ERRC_UNSUPPORTED`: There are several images, and the device cannot link.
  !>
  !> `OL_ERRC_COMPILE_FAILURE`: An image needs compiling for the device, and that failed.
  !>
  !> `OL_ERRC_LINK_FAILURE`: The images do not link.
  !>
  !> `OL_ERRC_INVALID_DEVICE`: `Device` is not in `Context`.
  recursive subroutine ol_build_program(context, device, modules, values, program, stat, errmsg)
    !> The context that will own the program.
    type(ol_context_handle_t), intent(in) :: context
    !> The device to load it on.
    type(ol_device_handle_t), intent(in) :: device
    !> The images. A single one may have any format that the device takes.
    type(ol_module_t), intent(in) :: modules(:)
    !> The values.
    type(ol_initial_value_t), intent(in), optional :: values(:)
    !> The new program.
    type(ol_program_handle_t), intent(out) :: program
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_module_t), allocatable, target :: modules_(:)
    type(ol_initial_value_t), allocatable, target :: values_(:)
    type(c_ptr) :: values_or_null_
    type(ol_program_handle_t), target :: program_
    allocate(modules_, source=modules)
    if (present(values)) allocate(values_, source=values)
    values_or_null_ = c_null_ptr
    if (present(values)) values_or_null_ = c_loc(values_)
    program_ = ol_program_handle_t()
    call ol_check(olBuildProgram(context, device, elements_in(modules), modules_, elements_in(values), values_or_null_, &
      program_), stat, errmsg)
    program = program_
  end subroutine

  !> (Extension) Runs a GPU program's global destructors now, rather than when it is destroyed.
  !> They run once, and the program stays loaded.
  !>
  !> It is for a program that is still needed while the process exits. A CPU device runs them at
  !> exit by itself, so there this does nothing.
  recursive subroutine ol_run_destructors(program, stat, errmsg)
    !> The program.
    type(ol_program_handle_t), intent(in) :: program
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olRunDestructors(program), stat, errmsg)
  end subroutine

  !> Runs a program's global destructors and unloads it. The handles of its symbols become invalid.
  !>
  !> Queued work that uses the program still runs. It is then unloaded by the first wait or poll,
  !> on that queue or one of its events, that finds the work done.
  recursive subroutine ol_destroy_program(program, stat, errmsg)
    !> The program.
    type(ol_program_handle_t), intent(in) :: program
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olDestroyProgram(program), stat, errmsg)
  end subroutine

  !> Tells whether a device takes an image. An empty or damaged image is a no, not an error.
  recursive subroutine ol_is_valid_binary(device, prog_data, valid, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    !> The image.
    type(*), intent(in), target :: prog_data(..)
    !> The answer.
    logical, intent(out) :: valid
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical(c_bool), target :: valid_
    if (.not. is_whole(prog_data, stat, errmsg)) return
    valid_ = .false.
    call ol_check(olIsValidBinary(device, c_loc(prog_data), bytes_in(prog_data), valid_), stat, errmsg)
    valid = logical(valid_)
  end subroutine

  !> (Extension) Makes the test of `olIsValidBinary`, and turns a no into an error that says why.
  !>
  !> `OL_ERRC_INVALID_BINARY`: The device does not take the image.
  recursive subroutine ol_check_binary(device, prog_data, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    !> The image.
    type(*), intent(in), target :: prog_data(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. is_whole(prog_data, stat, errmsg)) return
    call ol_check(olCheckBinary(device, c_loc(prog_data), bytes_in(prog_data)), stat, errmsg)
  end subroutine

  !> Visits the devices that take an image. Stopping early is a success.
  !>
  !> A platform that has no use for the image's format is not started.
  recursive subroutine ol_iterate_compatible_devices(prog_data, callback, user_data, stat, errmsg)
    !> The image.
    type(*), intent(in), target :: prog_data(..)
    !> Called for each device.
    procedure(ol_device_iterate_cb_t) :: callback
    !> Passed to `Callback`.
    type(c_ptr), intent(in), optional :: user_data
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: user_data_or_null_
    if (.not. is_whole(prog_data, stat, errmsg)) return
    user_data_or_null_ = c_null_ptr
    if (present(user_data)) user_data_or_null_ = user_data
    call ol_check(olIterateCompatibleDevices(c_loc(prog_data), bytes_in(prog_data), c_funloc(callback), &
      user_data_or_null_), stat, errmsg)
  end subroutine

  !> Gives all that `ol_iterate_compatible_devices` would visit.
  recursive subroutine ol_get_compatible_devices(prog_data, found, stat, errmsg)
    !> The image.
    type(*), intent(in), target :: prog_data(..)
    !> The handles, in order.
    type(ol_device_handle_t), allocatable, intent(out) :: found(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(collection), target :: found_
    if (.not. is_whole(prog_data, stat, errmsg)) return
    allocate(found_%ids(0))
    call ol_check(olIterateCompatibleDevices(c_loc(prog_data), bytes_in(prog_data), c_funloc(collect), c_loc(found_)), &
      stat, errmsg)
    allocate(found(elements_in(found_%ids)))
    found%id = found_%ids
  end subroutine

  !> The library's copy of the image, which the host may read while the program lives.
  recursive subroutine ol_get_program_image_base(program, answer, stat, errmsg)
    !> The program.
    type(ol_program_handle_t), intent(in) :: program
    type(c_ptr), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), target :: answer_
    answer_ = c_null_ptr
    call ol_check(olGetProgramInfo(program, OL_PROGRAM_INFO_IMAGE_BASE, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> The bytes in the image.
  recursive subroutine ol_get_program_image_size(program, answer, stat, errmsg)
    !> The program.
    type(ol_program_handle_t), intent(in) :: program
    integer(c_size_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t), target :: answer_
    answer_ = 0
    call ol_check(olGetProgramInfo(program, OL_PROGRAM_INFO_IMAGE_SIZE, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> Finds a symbol by name.
  !>
  !> `OL_ERRC_INVALID_BINARY`: A variable lies outside the image, or has another size on the device
  !> than in the image.
  !>
  !> `OL_ERRC_NOT_FOUND`: The program has no such symbol.
  !>
  !> `OL_ERRC_INVALID_ENUMERATION`: `Kind` is unknown.
  recursive subroutine ol_get_symbol(program, name, kind, symbol, stat, errmsg)
    !> The program to search.
    type(ol_program_handle_t), intent(in) :: program
    !> The name as the image spells it.
    character(*), intent(in) :: name
    !> The kind of symbol to find.
    integer(c_int32_t), intent(in) :: kind
    !> The symbol.
    type(ol_symbol_handle_t), intent(out) :: symbol
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_symbol_handle_t), target :: symbol_
    symbol_ = ol_symbol_handle_t()
    call ol_check(olGetSymbol(program, c_text(name), kind, symbol_), stat, errmsg)
    symbol = symbol_
  end subroutine

  !> Visits a program's symbols of one kind. Stopping early is a success.
  !>
  !> `OL_ERRC_INVALID_BINARY`: The image does not parse.
  !>
  !> `OL_ERRC_INVALID_ENUMERATION`: `Kind` is unknown.
  !>
  !> `OL_ERRC_UNSUPPORTED`: The back end cannot list symbols of that kind.
  recursive subroutine ol_iterate_symbols(program, kind, callback, user_data, stat, errmsg)
    !> The program.
    type(ol_program_handle_t), intent(in) :: program
    !> The kind of symbol to visit.
    integer(c_int32_t), intent(in) :: kind
    !> Called for each symbol. It may call `olGetSymbol`.
    procedure(ol_symbol_iterate_cb_t) :: callback
    !> Passed to `Callback`.
    type(c_ptr), intent(in), optional :: user_data
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: user_data_or_null_
    user_data_or_null_ = c_null_ptr
    if (present(user_data)) user_data_or_null_ = user_data
    call ol_check(olIterateSymbols(program, kind, c_funloc(callback), user_data_or_null_), stat, errmsg)
  end subroutine

  !> Gives all that `ol_iterate_symbols` would visit.
  recursive subroutine ol_get_symbols(program, kind, found, stat, errmsg)
    !> The program.
    type(ol_program_handle_t), intent(in) :: program
    !> The kind of symbol to visit.
    integer(c_int32_t), intent(in) :: kind
    !> The handles, in order.
    type(ol_symbol_handle_t), allocatable, intent(out) :: found(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(collection), target :: found_
    allocate(found_%ids(0))
    call ol_check(olIterateSymbols(program, kind, c_funloc(collect), c_loc(found_)), stat, errmsg)
    allocate(found(elements_in(found_%ids)))
    found%id = found_%ids
  end subroutine

  !> (Extension) Reads a whole variable from its device before returning. It waits for no queue.
  !>
  !> `OL_ERRC_INVALID_SIZE`: `Size` is not the variable's.
  !>
  !> `OL_ERRC_SYMBOL_KIND`: `Symbol` is a kernel.
  recursive subroutine ol_read_global(symbol, size, value, stat, errmsg)
    !> The variable.
    type(ol_symbol_handle_t), intent(in) :: symbol
    !> The bytes in `Value`.
    integer(c_size_t), intent(in) :: size
    !> Receives the value.
    type(c_ptr), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olReadGlobal(symbol, size, value), stat, errmsg)
  end subroutine

  !> (Extension) Writes a whole variable on its device before returning. It waits for no queue.
  !>
  !> `OL_ERRC_INVALID_ARGUMENT`: The variable is read-only.
  !>
  !> `OL_ERRC_INVALID_SIZE`: `Size` is not the variable's.
  !>
  !> `OL_ERRC_SYMBOL_KIND`: `Symbol` is a kernel.
  recursive subroutine ol_write_global(symbol, value, stat, errmsg)
    !> The variable.
    type(ol_symbol_handle_t), intent(in) :: symbol
    !> The value.
    type(*), intent(in), target :: value(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. is_whole(value, stat, errmsg)) return
    call ol_check(olWriteGlobal(symbol, bytes_in(value), c_loc(value)), stat, errmsg)
  end subroutine

  !> What the symbol names.
  recursive subroutine ol_get_symbol_kind(symbol, answer, stat, errmsg)
    !> The symbol.
    type(ol_symbol_handle_t), intent(in) :: symbol
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetSymbolInfo(symbol, OL_SYMBOL_INFO_KIND, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> A variable's address on the device.
  recursive subroutine ol_get_symbol_global_variable_address(symbol, answer, stat, errmsg)
    !> The symbol.
    type(ol_symbol_handle_t), intent(in) :: symbol
    type(c_ptr), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), target :: answer_
    answer_ = c_null_ptr
    call ol_check(olGetSymbolInfo(symbol, OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS, c_sizeof(answer_), c_loc(answer_)), &
      stat, errmsg)
    answer = answer_
  end subroutine

  !> A variable's size in bytes.
  recursive subroutine ol_get_symbol_global_variable_size(symbol, answer, stat, errmsg)
    !> The symbol.
    type(ol_symbol_handle_t), intent(in) :: symbol
    integer(c_size_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t), target :: answer_
    answer_ = 0
    call ol_check(olGetSymbolInfo(symbol, OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> The symbol's name.
  recursive subroutine ol_get_symbol_name(symbol, answer, stat, errmsg)
    !> The symbol.
    type(ol_symbol_handle_t), intent(in) :: symbol
    character(:), allocatable, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: bytes_
    character(kind=c_char), allocatable, target :: answer_(:)
    bytes_ = 0
    call ol_check(olGetSymbolInfoSize(symbol, OL_SYMBOL_INFO_NAME, bytes_), stat, errmsg)
    allocate(answer_(bytes_), source=c_null_char)
    if (bytes_ > 0) call ol_check(olGetSymbolInfo(symbol, OL_SYMBOL_INFO_NAME, bytes_, c_loc(answer_)), stat, errmsg)
    call set_text(answer, answer_)
  end subroutine

  !> The bytes of shared memory that a kernel declares.
  recursive subroutine ol_get_symbol_kernel_static_block_mem_size(symbol, answer, stat, errmsg)
    !> The symbol.
    type(ol_symbol_handle_t), intent(in) :: symbol
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetSymbolInfo(symbol, OL_SYMBOL_INFO_KERNEL_STATIC_BLOCK_MEM_SIZE, c_sizeof(answer_), &
      c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> The most threads in a group of a kernel.
  recursive subroutine ol_get_symbol_kernel_max_threads(symbol, answer, stat, errmsg)
    !> The symbol.
    type(ol_symbol_handle_t), intent(in) :: symbol
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetSymbolInfo(symbol, OL_SYMBOL_INFO_KERNEL_MAX_THREADS, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> A variable's initial value in the library's copy of the image; null if the image holds no
  !> bytes for it.
  recursive subroutine ol_get_symbol_global_variable_host_address(symbol, answer, stat, errmsg)
    !> The symbol.
    type(ol_symbol_handle_t), intent(in) :: symbol
    type(c_ptr), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), target :: answer_
    answer_ = c_null_ptr
    call ol_check(olGetSymbolInfo(symbol, OL_SYMBOL_INFO_GLOBAL_VARIABLE_HOST_ADDRESS, c_sizeof(answer_), &
      c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> (Extension) A kernel's parameters, in order.
  recursive subroutine ol_get_symbol_kernel_parameters(symbol, answer, stat, errmsg)
    !> The symbol.
    type(ol_symbol_handle_t), intent(in) :: symbol
    type(ol_kernel_parameter_t), allocatable, intent(out) :: answer(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: bytes_
    type(ol_kernel_parameter_t), allocatable, target :: answer_(:)
    bytes_ = 0
    call ol_check(olGetSymbolInfoSize(symbol, OL_SYMBOL_INFO_KERNEL_PARAMETERS, bytes_), stat, errmsg)
    allocate(answer_(8 * bytes_ / storage_size(answer_)))
    if (bytes_ > 0) call ol_check(olGetSymbolInfo(symbol, OL_SYMBOL_INFO_KERNEL_PARAMETERS, bytes_, c_loc(answer_)), &
      stat, errmsg)
    call move_alloc(answer_, answer)
  end subroutine

  !> (Extension) The address by which other code on a CPU device can call a plain kernel.
  recursive subroutine ol_get_symbol_kernel_address(symbol, answer, stat, errmsg)
    !> The symbol.
    type(ol_symbol_handle_t), intent(in) :: symbol
    type(c_ptr), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), target :: answer_
    answer_ = c_null_ptr
    call ol_check(olGetSymbolInfo(symbol, OL_SYMBOL_INFO_KERNEL_ADDRESS, c_sizeof(answer_), c_loc(answer_)), stat, &
      errmsg)
    answer = answer_
  end subroutine

  !> Runs a kernel. The values of its arguments are read before the call returns.
  !>
  !> `OL_ERRC_INVALID_ARGUMENT`: `ArgPtrs == NULL && ArgSizes != NULL`
  !>
  !> `OL_ERRC_INVALID_ARGUMENT`: `ArgPtrs != NULL && ArgSizes == NULL`
  !>
  !> `OL_ERRC_INVALID_ARGUMENT`: `NumArgs > 0 && ArgPtrs == NULL`
  !>
  !> `OL_ERRC_INVALID_ARGUMENT`: The back end can tell that the arguments do not fit the kernel, or
  !> the grid, a group or its shared memory is beyond the limits of the kernel or the device.
  !>
  !> `OL_ERRC_INVALID_SIZE`: An argument has more than 1 MiB.
  !>
  !> `OL_ERRC_INVALID_ENUMERATION`: A property is unknown.
  !>
  !> `OL_ERRC_UNSUPPORTED`: The launch is cooperative and the device has no such launches, or the
  !> kernel is a plain one.
  !>
  !> `OL_ERRC_INVALID_DEVICE`: `Device` is not the device of `Queue`.
  !>
  !> `OL_ERRC_INVALID_CONTEXT`: `Kernel` and `Queue` belong to different contexts.
  !>
  !> `OL_ERRC_SYMBOL_KIND`: `Kernel` is a variable.
  recursive subroutine ol_launch_kernel(queue, device, kernel, launch_size_args, properties, arg_ptrs, arg_sizes, stat, &
    errmsg)
    !> The queue to run it on; null to run it before returning.
    type(ol_queue_handle_t), intent(in), optional :: queue
    !> The device to run it on.
    type(ol_device_handle_t), intent(in) :: device
    !> The kernel.
    type(ol_symbol_handle_t), intent(in) :: kernel
    !> The geometry.
    type(ol_kernel_launch_size_args_t), intent(in) :: launch_size_args
    !> Further options.
    type(ol_kernel_launch_prop_t), intent(in), optional :: properties(:)
    !> The address of each argument's value.
    type(c_ptr), intent(in), optional :: arg_ptrs(:)
    !> The bytes in each argument.
    integer(c_size_t), intent(in), optional :: arg_sizes(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_queue_handle_t) :: queue_or_null_
    type(ol_kernel_launch_prop_t), allocatable, target :: properties_(:)
    type(c_ptr) :: properties_or_null_
    type(c_ptr), allocatable, target :: arg_ptrs_(:)
    type(c_ptr) :: arg_ptrs_or_null_
    integer(c_size_t), allocatable, target :: arg_sizes_(:)
    type(c_ptr) :: arg_sizes_or_null_
    queue_or_null_ = ol_queue_handle_t()
    if (present(queue)) queue_or_null_ = queue
    if (present(properties)) allocate(properties_, source=[properties, ol_kernel_launch_prop_t()])
    properties_or_null_ = c_null_ptr
    if (present(properties)) properties_or_null_ = c_loc(properties_)
    if (.not. are_equal(elements_in(arg_ptrs), elements_in(arg_sizes), stat, errmsg)) return
    if (present(arg_ptrs)) allocate(arg_ptrs_, source=arg_ptrs)
    arg_ptrs_or_null_ = c_null_ptr
    if (present(arg_ptrs)) arg_ptrs_or_null_ = c_loc(arg_ptrs_)
    if (present(arg_sizes)) allocate(arg_sizes_, source=arg_sizes)
    arg_sizes_or_null_ = c_null_ptr
    if (present(arg_sizes)) arg_sizes_or_null_ = c_loc(arg_sizes_)
    call ol_check(olLaunchKernel(queue_or_null_, device, kernel, launch_size_args, properties_or_null_, &
      elements_in(arg_ptrs), arg_ptrs_or_null_, arg_sizes_or_null_), stat, errmsg)
  end subroutine

  !> Finds the group size at which a kernel keeps a device busiest.
  !>
  !> `OL_ERRC_UNSUPPORTED`: The back end cannot work it out, or the kernel is a plain one.
  !>
  !> `OL_ERRC_SYMBOL_KIND`: `Kernel` is a variable.
  recursive subroutine ol_calculate_optimal_occupancy(device, kernel, shared_memory, group_size, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    !> The kernel.
    type(ol_symbol_handle_t), intent(in) :: kernel
    !> The bytes of dynamic shared memory that each group will use.
    integer(c_size_t), intent(in) :: shared_memory
    !> The threads to put in a group.
    integer(c_size_t), intent(out) :: group_size
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t), target :: group_size_
    group_size_ = 0
    call ol_check(olCalculateOptimalOccupancy(device, kernel, shared_memory, group_size_), stat, errmsg)
    group_size = group_size_
  end subroutine

  !> Finds how many groups a cooperative launch of a kernel may have.
  !>
  !> `OL_ERRC_UNSUPPORTED`: The device has no cooperative launches, or the kernel is a plain one.
  !>
  !> `OL_ERRC_SYMBOL_KIND`: `Kernel` is a variable.
  recursive subroutine ol_get_kernel_max_cooperative_group_count(device, kernel, launch_size_args, max_group_count, &
    stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    !> The kernel.
    type(ol_symbol_handle_t), intent(in) :: kernel
    !> The launch's `GroupSize` and `DynSharedMemory`. Axes past `Dimensions` count as 1.
    type(ol_kernel_launch_size_args_t), intent(in) :: launch_size_args
    !> The most groups.
    integer(c_int32_t), intent(out) :: max_group_count
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: max_group_count_
    max_group_count_ = 0
    call ol_check(olGetKernelMaxCooperativeGroupCount(device, kernel, launch_size_args, max_group_count_), stat, errmsg)
    max_group_count = max_group_count_
  end subroutine

  !> (Extension) Visits the images in an executable, a shared library, an object file or an offload
  !> container. Stopping early is a success.
  !>
  !> A bare image is visited itself, and so is a shared library that holds none, since a CPU device
  !> could load it.
  !>
  !> `OL_ERRC_INVALID_BINARY`: The file is empty, truncated, damaged, or none of those things.
  recursive subroutine ol_iterate_images(file, callback, user_data, stat, errmsg)
    !> The file's contents. The callback must not change them.
    type(*), intent(in), target :: file(..)
    !> Called for each image.
    procedure(ol_image_iterate_cb_t) :: callback
    !> Passed to `Callback`.
    type(c_ptr), intent(in), optional :: user_data
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: user_data_or_null_
    if (.not. is_whole(file, stat, errmsg)) return
    user_data_or_null_ = c_null_ptr
    if (present(user_data)) user_data_or_null_ = user_data
    call ol_check(olIterateImages(c_loc(file), bytes_in(file), c_funloc(callback), user_data_or_null_), stat, errmsg)
  end subroutine

  !> (Extension) Visits an image's kernels, and then its global variables. Stopping early is a
  !> success.
  !>
  !> Every function that a CPU image exports counts as a kernel.
  !>
  !> `OL_ERRC_INVALID_BINARY`: The image does not parse.
  !>
  !> `OL_ERRC_UNSUPPORTED`: The image is LLVM bitcode or SPIR-V.
  recursive subroutine ol_iterate_image_symbols(image, callback, user_data, stat, errmsg)
    !> The image. The callback must not change it.
    type(*), intent(in), target :: image(..)
    !> Called for each symbol.
    procedure(ol_image_symbol_iterate_cb_t) :: callback
    !> Passed to `Callback`.
    type(c_ptr), intent(in), optional :: user_data
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: user_data_or_null_
    if (.not. is_whole(image, stat, errmsg)) return
    user_data_or_null_ = c_null_ptr
    if (present(user_data)) user_data_or_null_ = user_data
    call ol_check(olIterateImageSymbols(c_loc(image), bytes_in(image), c_funloc(callback), user_data_or_null_), stat, &
      errmsg)
  end subroutine

  !> (Extension) Reads the initial value of a variable. Where the loader will put an address, it
  !> gives the image's placeholder.
  !>
  !> `OL_ERRC_INVALID_BINARY`: The image does not parse.
  !>
  !> `OL_ERRC_NOT_FOUND`: The image has no such variable.
  !>
  !> `OL_ERRC_INVALID_SIZE`: The variable has another size.
  !>
  !> `OL_ERRC_UNSUPPORTED`: The image is LLVM bitcode or SPIR-V, or the value's storage is
  !> `OL_IMAGE_STORAGE_UNKNOWN`.
  recursive subroutine ol_read_image_global(image, name, size, value, stat, errmsg)
    !> The image.
    type(*), intent(in), target :: image(..)
    !> The variable's name.
    character(*), intent(in) :: name
    !> The bytes in the variable.
    integer(c_size_t), intent(in) :: size
    !> Receives `Size` bytes. It must not lie in the image.
    type(c_ptr), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. is_whole(image, stat, errmsg)) return
    call ol_check(olReadImageGlobal(c_loc(image), bytes_in(image), c_text(name), size, value), stat, errmsg)
  end subroutine

  !> (Extension) Changes the initial value of a variable, so that programs made from the image
  !> afterwards start with it.
  !>
  !> In a fat binary it changes the code for every architecture. A call that fails changes nothing.
  !>
  !> `OL_ERRC_INVALID_BINARY`: The image does not parse.
  !>
  !> `OL_ERRC_NOT_FOUND`: The image has no such variable.
  !>
  !> `OL_ERRC_INVALID_SIZE`: The variable has another size.
  !>
  !> `OL_ERRC_UNSUPPORTED`: The image is LLVM bitcode or SPIR-V, or the value's storage is not
  !> `OL_IMAGE_STORAGE_PLAIN`.
  recursive subroutine ol_write_image_global(image, image_size, name, value, stat, errmsg)
    !> The image, which is changed in place.
    type(c_ptr), intent(in) :: image
    !> The bytes in the image.
    integer(c_size_t), intent(in) :: image_size
    !> The variable's name.
    character(*), intent(in) :: name
    !> The new value. Neither it nor `Name` may lie in the image.
    type(*), intent(in), target :: value(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. is_whole(value, stat, errmsg)) return
    call ol_check(olWriteImageGlobal(image, image_size, c_text(name), bytes_in(value), c_loc(value)), stat, errmsg)
  end subroutine

  !> How it encodes its code.
  recursive subroutine ol_get_image_format(image, answer, stat, errmsg)
    !> The image.
    type(*), intent(in), target :: image(..)
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    if (.not. is_whole(image, stat, errmsg)) return
    answer_ = 0
    call ol_check(olGetImageInfo(c_loc(image), bytes_in(image), OL_IMAGE_INFO_FORMAT, c_sizeof(answer_), &
      c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> What it was built for, such as `x86_64`, `sm_90a` or `gfx90a:xnack+`. A fat binary lists all
  !> of its own: `sm_80, sm_90`.
  recursive subroutine ol_get_image_architecture(image, answer, stat, errmsg)
    !> The image.
    type(*), intent(in), target :: image(..)
    character(:), allocatable, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: bytes_
    character(kind=c_char), allocatable, target :: answer_(:)
    if (.not. is_whole(image, stat, errmsg)) return
    bytes_ = 0
    call ol_check(olGetImageInfoSize(c_loc(image), bytes_in(image), OL_IMAGE_INFO_ARCHITECTURE, bytes_), stat, errmsg)
    allocate(answer_(bytes_), source=c_null_char)
    if (bytes_ > 0) call ol_check(olGetImageInfo(c_loc(image), bytes_in(image), OL_IMAGE_INFO_ARCHITECTURE, bytes_, &
      c_loc(answer_)), stat, errmsg)
    call set_text(answer, answer_)
  end subroutine

  !> The family of devices that it is for.
  recursive subroutine ol_get_image_backend(image, answer, stat, errmsg)
    !> The image.
    type(*), intent(in), target :: image(..)
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    if (.not. is_whole(image, stat, errmsg)) return
    answer_ = 0
    call ol_check(olGetImageInfo(c_loc(image), bytes_in(image), OL_IMAGE_INFO_BACKEND, c_sizeof(answer_), &
      c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> (Extension) Guards the `DEVICE` memory that the context allocates from now on.
  !>
  !> A kernel that runs off either end of such an allocation, or uses it once it is freed, stops
  !> the device as a crash does. docs/check.md says exactly which accesses are caught. The memory
  !> is neither cached nor aligned more strictly than was asked, and is gone when `olMemFree`
  !> returns, even if queued work names it. A copy beyond its ends fails in its turn.
  !>
  !> `OL_ERRC_INVALID_VALUE`: Another context has given the device another poison.
  !>
  !> `OL_ERRC_UNSUPPORTED`: One of the context's devices cannot guard memory.
  recursive subroutine ol_guard_memory(context, poison, stat, errmsg)
    !> The context.
    type(ol_context_handle_t), intent(in) :: context
    !> What new memory holds at every address that is a multiple of four.
    integer(c_int32_t), intent(in) :: poison
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olGuardMemory(context, poison), stat, errmsg)
  end subroutine

  !> A few words, such as a signal's name. Empty until a call has failed because of a fault, and on
  !> a device that keeps no record.
  recursive subroutine ol_get_fault_cause(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    character(:), allocatable, intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: bytes_
    character(kind=c_char), allocatable, target :: answer_(:)
    bytes_ = 0
    call ol_check(olGetFaultInfoSize(device, OL_FAULT_INFO_CAUSE, bytes_), stat, errmsg)
    allocate(answer_(bytes_), source=c_null_char)
    if (bytes_ > 0) call ol_check(olGetFaultInfo(device, OL_FAULT_INFO_CAUSE, bytes_, c_loc(answer_)), stat, errmsg)
    call set_text(answer, answer_)
  end subroutine

  !> What the kernel was doing with `ADDRESS`.
  recursive subroutine ol_get_fault_access(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_int32_t), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: answer_
    answer_ = 0
    call ol_check(olGetFaultInfo(device, OL_FAULT_INFO_ACCESS, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> The address, unless `ACCESS` is `UNKNOWN`.
  recursive subroutine ol_get_fault_address(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    type(c_ptr), intent(out) :: answer
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), target :: answer_
    answer_ = c_null_ptr
    call ol_check(olGetFaultInfo(device, OL_FAULT_INFO_ADDRESS, c_sizeof(answer_), c_loc(answer_)), stat, errmsg)
    answer = answer_
  end subroutine

  !> A device address in the faulting instruction, then one in each call that led there. Empty if
  !> the fault was noticed only later.
  recursive subroutine ol_get_fault_call_stack(device, answer, stat, errmsg)
    !> The device.
    type(ol_device_handle_t), intent(in) :: device
    integer(c_size_t), allocatable, intent(out) :: answer(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: bytes_
    integer(c_size_t), allocatable, target :: answer_(:)
    bytes_ = 0
    call ol_check(olGetFaultInfoSize(device, OL_FAULT_INFO_CALL_STACK, bytes_), stat, errmsg)
    allocate(answer_(8 * bytes_ / storage_size(answer_)))
    if (bytes_ > 0) call ol_check(olGetFaultInfo(device, OL_FAULT_INFO_CALL_STACK, bytes_, c_loc(answer_)), stat, &
      errmsg)
    call move_alloc(answer_, answer)
  end subroutine

  !> (Extension) Has a callback hear of the activities that begin from now on.
  recursive subroutine ol_subscribe(callback, user_data, subscriber, stat, errmsg)
    !> Called with each record.
    procedure(ol_activity_cb_t) :: callback
    !> Passed to `Callback`.
    type(c_ptr), intent(in), optional :: user_data
    !> The new subscriber.
    type(ol_subscriber_handle_t), intent(out) :: subscriber
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: user_data_or_null_
    type(ol_subscriber_handle_t), target :: subscriber_
    user_data_or_null_ = c_null_ptr
    if (present(user_data)) user_data_or_null_ = user_data
    subscriber_ = ol_subscriber_handle_t()
    call ol_check(olSubscribe(c_funloc(callback), user_data_or_null_, subscriber_), stat, errmsg)
    subscriber = subscriber_
  end subroutine

  !> (Extension) Ends a subscription. Activities that are under way give it no `END`, so flush
  !> first to have them.
  !>
  !> The call waits for other threads to leave the callback, unless it is made from a callback
  !> itself.
  recursive subroutine ol_unsubscribe(subscriber, stat, errmsg)
    !> The subscriber.
    type(ol_subscriber_handle_t), intent(in) :: subscriber
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olUnsubscribe(subscriber), stat, errmsg)
  end subroutine

  !> (Extension) Delivers the `END` records of all queued work that is done. A failure of that work
  !> goes into its record.
  !>
  !> The call also waits for other threads to deliver the records that they have taken. From a
  !> callback it does nothing.
  recursive subroutine ol_flush_activities(wait, stat, errmsg)
    !> Whether to wait first for the work submitted so far.
    logical, intent(in) :: wait
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call ol_check(olFlushActivities(logical(wait, c_bool)), stat, errmsg)
  end subroutine

  !> (Extension) Sets the number that marks this thread's activities from now on. A thread starts
  !> with 0.
  recursive subroutine ol_set_correlation_id(id, previous, stat, errmsg)
    !> Any number.
    integer(c_int64_t), intent(in) :: id
    !> The number until now.
    integer(c_int64_t), intent(out) :: previous
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), target :: previous_
    previous_ = 0
    call ol_check(olSetCorrelationId(id, c_loc(previous_)), stat, errmsg)
    previous = previous_
  end subroutine

  !> (Extension) Reads the clock that activities are timed by.
  recursive subroutine ol_get_timestamp(nanoseconds, stat, errmsg)
    !> The time.
    integer(c_int64_t), intent(out) :: nanoseconds
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), target :: nanoseconds_
    nanoseconds_ = 0
    call ol_check(olGetTimestamp(nanoseconds_), stat, errmsg)
    nanoseconds = nanoseconds_
  end subroutine

end module

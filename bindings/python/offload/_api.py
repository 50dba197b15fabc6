# Generated from api-spec/ by `cargo xtask generate`. Do not edit.
# mypy: no-warn-return-any

from __future__ import annotations

import dataclasses
import enum
from collections.abc import Callable, Sequence

from . import _calls, _objects
from . import _kinds as _k
from ._buffers import Buffer
from ._library import Error
from ._objects import Allocation


class Errc(enum.IntEnum):
    """The kind of a failure."""

    SUCCESS = 0
    """No failure. A call that succeeds returns `OL_SUCCESS`, not a record with this code."""
    UNKNOWN = 1
    """A failure that fits no other code, such as a bug in the library."""
    HOST_IO = 2
    """The host could not read or write a file."""
    INVALID_BINARY = 3
    """An image is damaged, or was built for another device."""
    INVALID_NULL_POINTER = 4
    """A required pointer or callback is null."""
    INVALID_ARGUMENT = 5
    """An argument is wrong in a way that has no code of its own."""
    NOT_FOUND = 6
    """Nothing has that name or address."""
    OUT_OF_RESOURCES = 7
    """Memory or another resource ran out."""
    INVALID_SIZE = 8
    """A size or count is out of range."""
    INVALID_ENUMERATION = 9
    """An enumerator or flag is unknown, or not allowed here."""
    HOST_TOOL_NOT_FOUND = 10
    """A program that the back end runs, such as a linker, is missing."""
    INVALID_VALUE = 11
    """The back end rejected a value."""
    UNIMPLEMENTED = 12
    """The back end could do this, but has no code for it."""
    UNSUPPORTED = 13
    """The device or its back end cannot do this."""
    ASSEMBLE_FAILURE = 14
    """An image did not assemble."""
    COMPILE_FAILURE = 15
    """An image did not compile."""
    LINK_FAILURE = 16
    """An image did not link."""
    BACKEND_FAILURE = 17
    """The vendor's runtime or the device failed."""
    UNINITIALIZED = 18
    """The library is not running."""
    INVALID_NULL_HANDLE = 19
    """A required handle is null."""
    INVALID_PLATFORM = 20
    """A handle names no platform."""
    INVALID_DEVICE = 21
    """A handle names no device, or one that does not go with the other arguments."""
    INVALID_QUEUE = 22
    """A handle names no queue."""
    INVALID_EVENT = 23
    """A handle names no event."""
    INVALID_CONTEXT = 24
    """A handle names no context."""
    SYMBOL_KIND = 25
    """A kernel was given where a variable is needed, or the reverse."""


_ol_errc_t = _k.Enumeration(Errc)


class UnknownError(Error):
    """A failure that fits no other code, such as a bug in the library."""

    code = Errc.UNKNOWN


class HostIoError(Error):
    """The host could not read or write a file."""

    code = Errc.HOST_IO


class InvalidBinaryError(Error):
    """An image is damaged, or was built for another device."""

    code = Errc.INVALID_BINARY


class InvalidNullPointerError(Error):
    """A required pointer or callback is null."""

    code = Errc.INVALID_NULL_POINTER


class InvalidArgumentError(Error):
    """An argument is wrong in a way that has no code of its own."""

    code = Errc.INVALID_ARGUMENT


class NotFoundError(Error):
    """Nothing has that name or address."""

    code = Errc.NOT_FOUND


class OutOfResourcesError(Error):
    """Memory or another resource ran out."""

    code = Errc.OUT_OF_RESOURCES


class InvalidSizeError(Error):
    """A size or count is out of range."""

    code = Errc.INVALID_SIZE


class InvalidEnumerationError(Error):
    """An enumerator or flag is unknown, or not allowed here."""

    code = Errc.INVALID_ENUMERATION


class HostToolNotFoundError(Error):
    """A program that the back end runs, such as a linker, is missing."""

    code = Errc.HOST_TOOL_NOT_FOUND


class InvalidValueError(Error):
    """The back end rejected a value."""

    code = Errc.INVALID_VALUE


class UnimplementedError(Error):
    """The back end could do this, but has no code for it."""

    code = Errc.UNIMPLEMENTED


class UnsupportedError(Error):
    """The device or its back end cannot do this."""

    code = Errc.UNSUPPORTED


class AssembleFailureError(Error):
    """An image did not assemble."""

    code = Errc.ASSEMBLE_FAILURE


class CompileFailureError(Error):
    """An image did not compile."""

    code = Errc.COMPILE_FAILURE


class LinkFailureError(Error):
    """An image did not link."""

    code = Errc.LINK_FAILURE


class BackendFailureError(Error):
    """The vendor's runtime or the device failed."""

    code = Errc.BACKEND_FAILURE


class UninitializedError(Error):
    """The library is not running."""

    code = Errc.UNINITIALIZED


class InvalidNullHandleError(Error):
    """A required handle is null."""

    code = Errc.INVALID_NULL_HANDLE


class InvalidPlatformError(Error):
    """A handle names no platform."""

    code = Errc.INVALID_PLATFORM


class InvalidDeviceError(Error):
    """A handle names no device, or one that does not go with the other arguments."""

    code = Errc.INVALID_DEVICE


class InvalidQueueError(Error):
    """A handle names no queue."""

    code = Errc.INVALID_QUEUE


class InvalidEventError(Error):
    """A handle names no event."""

    code = Errc.INVALID_EVENT


class InvalidContextError(Error):
    """A handle names no context."""

    code = Errc.INVALID_CONTEXT


class SymbolKindError(Error):
    """A kernel was given where a variable is needed, or the reverse."""

    code = Errc.SYMBOL_KIND


class PlatformBackend(enum.IntEnum):
    """The family of devices that a platform drives."""

    UNKNOWN = 0
    """None of the others."""
    CUDA = 1
    """NVIDIA GPUs."""
    AMDGPU = 2
    """AMD GPUs."""
    LEVEL_ZERO = 3
    """Intel GPUs."""
    HOST = 4
    """The CPU that runs the program."""
    REMOTE = 0x1000
    """(Extension) The devices of the peers that `OFFLOAD_REMOTE` lists."""


_ol_platform_backend_t = _k.Enumeration(PlatformBackend)


class Transport(enum.IntEnum):
    """(Extension) The way by which a server reaches its client."""

    STREAMS = 0
    """Standard input and output, as under ssh."""
    LOCAL = 1
    """Memory that the parent process shares through standard input. Only the CPU is offered."""
    MPI = 2
    """The MPI job that the process is part of."""


_ol_transport_t = _k.Enumeration(Transport)


class PlatformInfo(enum.IntEnum):
    """The properties of a platform."""

    NAME = 0
    """The platform's name."""
    VENDOR_NAME = 1
    """Who makes its devices."""
    VERSION = 2
    """The version of the API, as `v0.0.1`."""
    BACKEND = 3
    """The family of its devices."""
    ACTIVE = 4
    """Whether it has started and has a device."""
    UNAVAILABLE_REASON = 0x1000
    """(Extension) Why it has no devices; empty if it has some. Asking starts the platform."""


_ol_platform_info_t = _k.Enumeration(PlatformInfo)


class DeviceType(enum.IntEnum):
    """The class of a device. Devices report only `GPU`, `HOST`, or `CPU` for a peer's processors."""

    DEFAULT = 0
    """Whichever class the platform prefers."""
    ALL = 1
    """Any class."""
    GPU = 2
    """A GPU."""
    CPU = 3
    """A CPU other than the host."""
    HOST = 4
    """The CPU that runs the program."""


_ol_device_type_t = _k.Enumeration(DeviceType)


class DeviceLimit(enum.IntEnum):
    """(Extension) Memory that a device sets aside for its kernels."""

    STACK_SIZE = 0
    """The stack of each thread. On an AMD GPU, only of kernels whose need the compiler cannot tell. On
    a CPU device, only of kernels written with `<offload/device.h>`.
    """
    HEAP_SIZE = 1
    """The heap behind `malloc` in kernels. Set it before the first kernel that calls `malloc`. Only an
    NVIDIA GPU has one.
    """


_ol_device_limit_t = _k.Enumeration(DeviceLimit)


class DeviceFpCapabilityFlags(enum.IntFlag):
    """What a device can do in one floating-point format."""

    CORRECTLY_ROUNDED_DIVIDE_SQRT = 0x1
    """Division and square root round as IEEE 754 requires."""
    ROUND_TO_NEAREST = 0x2
    """It can round to the nearest value."""
    ROUND_TO_ZERO = 0x4
    """It can round towards zero."""
    ROUND_TO_INF = 0x8
    """It can round towards either infinity."""
    INF_NAN = 0x10
    """It has infinities and NaNs."""
    DENORM = 0x20
    """It has subnormal numbers."""
    FMA = 0x40
    """It has a fused multiply-add."""
    SOFT_FLOAT = 0x80
    """The format is emulated in software."""


_ol_device_fp_capability_flags_t = _k.Enumeration(DeviceFpCapabilityFlags)


class DeviceInfo(enum.IntEnum):
    """The properties of a device."""

    TYPE = 0
    """The device's class."""
    PLATFORM = 1
    """The platform it belongs to."""
    NAME = 2
    """Its name."""
    PRODUCT_NAME = 3
    """The name it is sold under."""
    UID = 4
    """A text that tells it from every other device."""
    VENDOR = 5
    """Who makes it."""
    DRIVER_VERSION = 6
    """The version of its driver."""
    MAX_WORK_GROUP_SIZE = 7
    """The most threads in a group."""
    MAX_WORK_GROUP_SIZE_PER_DIMENSION = 8
    """The most threads along each axis of a group."""
    MAX_WORK_SIZE = 9
    """The most threads in a launch."""
    MAX_WORK_SIZE_PER_DIMENSION = 10
    """The most threads along each axis of a launch."""
    VENDOR_ID = 11
    """The maker's number, such as its PCI vendor ID."""
    NUM_COMPUTE_UNITS = 12
    """How many cores, multiprocessors or compute units it has."""
    MAX_CLOCK_FREQUENCY = 13
    """Their highest clock rate, in MHz."""
    MEMORY_CLOCK_RATE = 14
    """The memory's clock rate, in MHz."""
    ADDRESS_BITS = 15
    """The width of a device address."""
    MAX_MEM_ALLOC_SIZE = 16
    """The largest allocation, in bytes."""
    GLOBAL_MEM_SIZE = 17
    """The bytes of device memory."""
    WORK_GROUP_LOCAL_MEM_SIZE = 18
    """The bytes of shared memory that a group may use."""
    NUM_LANES = 19
    """The threads in a warp."""
    SINGLE_FP_CONFIG = 20
    """What it can do in single precision."""
    DOUBLE_FP_CONFIG = 21
    """What it can do in double precision."""
    HALF_FP_CONFIG = 22
    """What it can do in half precision."""
    NATIVE_VECTOR_WIDTH_CHAR = 23
    """The elements in a native vector of `char`."""
    NATIVE_VECTOR_WIDTH_SHORT = 24
    """The elements in a native vector of `short`."""
    NATIVE_VECTOR_WIDTH_INT = 25
    """The elements in a native vector of `int`."""
    NATIVE_VECTOR_WIDTH_LONG = 26
    """The elements in a native vector of `long`."""
    NATIVE_VECTOR_WIDTH_FLOAT = 27
    """The elements in a native vector of `float`."""
    NATIVE_VECTOR_WIDTH_DOUBLE = 28
    """The elements in a native vector of `double`."""
    NATIVE_VECTOR_WIDTH_HALF = 29
    """The elements in a native vector of half-precision numbers."""
    SINGLE_FP_SUPPORT = 30
    """Whether it has single precision."""
    DOUBLE_FP_SUPPORT = 31
    """Whether it has double precision."""
    HALF_FP_SUPPORT = 32
    """Whether it has half precision."""
    COOPERATIVE_LAUNCH_SUPPORT = 33
    """Whether it takes cooperative launches."""
    DRIVER_ID = 34
    """Which of the platform's drivers serves it. The devices of a context share one."""
    COMPUTE_UNIT_KIND = 35
    """Its architecture, such as `sm_80`."""
    TIMESTAMP_FREQUENCY = 36
    """The rate of the clock that kernels read, in Hz; 0 if the driver does not tell."""
    HARDWARE_PARALLELISM = 37
    """How many warps can be resident at once."""
    LAUNCH_DEFAULT_WORK_GROUP_SIZE = 38
    """The group size to use when nothing suggests another."""
    LAUNCH_DEFAULT_NUM_WORK_GROUPS = 39
    """The group count to use when nothing suggests another."""
    LAUNCH_MAX_NUM_WORK_GROUPS = 40
    """The most groups in a launch."""
    LAUNCH_MAX_GRID_SIZE = 41
    """The most threads in a launch's grid; 0 for no limit."""
    NATIVE_HANDLE = 42
    """The vendor runtime's handle for the device, such as a `CUdevice`."""
    NATIVE_PLATFORM_HANDLE = 43
    """The vendor runtime's handle for its platform."""
    PREFERRED_LOCATION_HOST = 44
    """Whether using host memory in place beats copying it."""
    MAX_DIRECT_WRITE_SIZE = 45
    """The most bytes that the host should store straight into device memory; 0 for none."""
    BACKEND = 0x1000
    """(Extension) The family that drives it where it is. Never `REMOTE`."""
    PEER = 0x1001
    """(Extension) The name of the peer that has it; empty for a device of this process."""


_ol_device_info_t = _k.Enumeration(DeviceInfo)


class ContextInfo(enum.IntEnum):
    """The properties of a context."""

    NUM_DEVICES = 0
    """How many devices the context has."""
    DEVICES = 1
    """Its devices."""
    PLATFORM = 2
    """Their platform."""
    NATIVE_HANDLE = 3
    """The vendor runtime's handle for the context, such as the primary `CUcontext` of its first
    device.
    """


_ol_context_info_t = _k.Enumeration(ContextInfo)


class AllocType(enum.IntEnum):
    """Where an allocation lives, and who can reach it."""

    HOST = 0
    """In host memory that the context's devices can reach."""
    DEVICE = 1
    """In the memory of one device."""
    MANAGED = 2
    """At one address for host and device, moving to whichever uses it."""


_ol_alloc_type_t = _k.Enumeration(AllocType)


class MemoryRegisterFlags(enum.IntFlag):
    """Options for registering and unregistering host memory."""

    LOCK_MEMORY = 0x1
    """Pin a range that is not yet pinned."""
    UNLOCK_MEMORY = 0x2
    """Treat a range that is not registered as an error."""


_ol_memory_register_flags_t = _k.Enumeration(MemoryRegisterFlags)


class MemMigrationFlags(enum.IntFlag):
    """The direction of a prefetch."""

    HOST_TO_DEVICE = 0x1
    """Towards the queue's device. This is the default."""
    DEVICE_TO_HOST = 0x2
    """Towards the host. It wins if both are set."""


_ol_mem_migration_flags_t = _k.Enumeration(MemMigrationFlags)


class MemInfo(enum.IntEnum):
    """The properties of an allocation."""

    DEVICE = 0
    """The device that owns the allocation. Reading it for a host allocation gives `INVALID_ARGUMENT`,
    though the size query succeeds.
    """
    BASE = 1
    """Its first byte."""
    SIZE = 2
    """Its size in bytes."""
    TYPE = 3
    """Its type."""


_ol_mem_info_t = _k.Enumeration(MemInfo)


class QueueInfo(enum.IntEnum):
    """The properties of a queue."""

    DEVICE = 0
    """The device that runs the queue's work."""
    CONTEXT = 1
    """The context that owns it."""
    EMPTY = 2
    """Whether all its work is done."""
    NATIVE_HANDLE = 3
    """The vendor runtime's handle for the queue, such as a `CUstream`."""


_ol_queue_info_t = _k.Enumeration(QueueInfo)


class EventFlags(enum.IntEnum):
    """Options for an event. Despite the name, these are not bits."""

    NONE = 0
    """An event that only orders work."""
    ENABLE_PROFILING = 1
    """An event that also records when it completes."""


_ol_event_flags_t = _k.Enumeration(EventFlags)


class EventInfo(enum.IntEnum):
    """The properties of an event."""

    QUEUE = 0
    """The queue the event was created on."""
    IS_COMPLETE = 1
    """Whether the work before it is done."""


_ol_event_info_t = _k.Enumeration(EventInfo)


class ProgramInfo(enum.IntEnum):
    """The properties of a program."""

    IMAGE_BASE = 0
    """The library's copy of the image, which the host may read while the program lives."""
    IMAGE_SIZE = 1
    """The bytes in the image."""


_ol_program_info_t = _k.Enumeration(ProgramInfo)


class SymbolKind(enum.IntEnum):
    """What a symbol names."""

    KERNEL = 0
    """A function that the host can launch."""
    GLOBAL_VARIABLE = 1
    """A variable in device memory."""


_ol_symbol_kind_t = _k.Enumeration(SymbolKind)


class SymbolInfo(enum.IntEnum):
    """The properties of a symbol."""

    KIND = 0
    """What the symbol names."""
    GLOBAL_VARIABLE_ADDRESS = 1
    """A variable's address on the device."""
    GLOBAL_VARIABLE_SIZE = 2
    """A variable's size in bytes."""
    NAME = 3
    """The symbol's name."""
    KERNEL_STATIC_BLOCK_MEM_SIZE = 4
    """The bytes of shared memory that a kernel declares."""
    KERNEL_MAX_THREADS = 5
    """The most threads in a group of a kernel."""
    GLOBAL_VARIABLE_HOST_ADDRESS = 6
    """A variable's initial value in the library's copy of the image; null if the image holds no bytes
    for it.
    """
    KERNEL_PARAMETERS = 0x1000
    """(Extension) A kernel's parameters, in order."""
    KERNEL_ADDRESS = 0x1001
    """(Extension) The address by which other code on a CPU device can call a plain kernel."""


_ol_symbol_info_t = _k.Enumeration(SymbolInfo)


class KernelLaunchPropType(enum.IntEnum):
    """Which option a launch property sets."""

    NONE = 0
    """The end of the list."""
    IS_COOPERATIVE = 1
    """`data` is a `bool *`: whether all groups run at once, so that they can wait for each other."""
    WORD_ARGUMENTS = 0x1000
    """(Extension) `data` is a `bool *`: whether a CPU device calls a plain kernel as a C function with
    one integer or pointer parameter, of at most 8 bytes, for each argument. For other kernels it
    lets an argument be wider than its parameter.
    """
    FLOAT_ARGUMENTS = 0x1001
    """(Extension) `data` is a `uint64_t *`: with `WORD_ARGUMENTS`, bit `i` says that a plain kernel's
    parameter `i` is a `float` or a `double`. Other kernels ignore it.
    """


_ol_kernel_launch_prop_type_t = _k.Enumeration(KernelLaunchPropType)


class ImageFormat(enum.IntEnum):
    """(Extension) How an image encodes its code."""

    ELF = 0
    """Machine code: a CPU's shared object, a cubin, or an AMD code object."""
    PTX = 1
    """NVIDIA's assembly text, with or without a final NUL."""
    FAT_BINARY = 2
    """Cubins and PTX for several of NVIDIA's architectures."""
    BITCODE = 3
    """LLVM bitcode."""
    SPIRV = 4
    """SPIR-V."""


_ol_image_format_t = _k.Enumeration(ImageFormat)


class ImageStorage(enum.IntEnum):
    """(Extension) How an image holds a variable's initial value."""

    PLAIN = 0
    """As it will be in memory. Only such a value can be written."""
    RELOCATED = 1
    """With placeholders for addresses that the loader fills in."""
    ZERO = 2
    """Not at all: it is zeros."""
    ENCODED = 3
    """As PTX text, or in compressed code."""
    UNKNOWN = 4
    """As a PTX expression that only the driver evaluates. It cannot be read."""


_ol_image_storage_t = _k.Enumeration(ImageStorage)


class ImageInfo(enum.IntEnum):
    """(Extension) The properties of an image."""

    FORMAT = 0
    """How it encodes its code."""
    ARCHITECTURE = 1
    """What it was built for, such as `x86_64`, `sm_90a` or `gfx90a:xnack+`. A fat binary lists all of
    its own: `sm_80, sm_90`.
    """
    BACKEND = 2
    """The family of devices that it is for."""


_ol_image_info_t = _k.Enumeration(ImageInfo)


class FaultAccess(enum.IntEnum):
    """(Extension) What a kernel was doing with the address at which it faulted."""

    UNKNOWN = 0
    """The fault has no address, or the device cannot tell it."""
    READ = 1
    """Reading it."""
    WRITE = 2
    """Writing it."""
    EXECUTE = 3
    """Running code there."""


_ol_fault_access_t = _k.Enumeration(FaultAccess)


class FaultInfo(enum.IntEnum):
    """(Extension) The properties of the fault that has stopped a device."""

    CAUSE = 0
    """A few words, such as a signal's name. Empty until a call has failed because of a fault, and on a
    device that keeps no record.
    """
    ACCESS = 1
    """What the kernel was doing with `ADDRESS`."""
    ADDRESS = 2
    """The address, unless `ACCESS` is `UNKNOWN`."""
    CALL_STACK = 3
    """A device address in the faulting instruction, then one in each call that led there. Empty if the
    fault was noticed only later.
    """


_ol_fault_info_t = _k.Enumeration(FaultInfo)


class ActivityKind(enum.IntEnum):
    """(Extension) What an activity does. Ignore kinds that you do not know."""

    LOAD = 0
    """Creates `Program` from `Bytes` bytes of images."""
    UNLOAD = 1
    """Destroys `Program`."""
    ALLOC = 2
    """Allocates `Bytes` bytes of `AllocType` at `Dst`."""
    FREE = 3
    """Frees `Bytes` bytes of `AllocType` at `Dst`."""
    COPY = 4
    """Copies `Bytes` bytes from `Src` to `Dst`, or reads or writes a global."""
    FILL = 5
    """Fills `Bytes` bytes at `Dst`."""
    LAUNCH = 6
    """Runs the kernel `Symbol`."""
    WAIT = 7
    """Holds up the caller until `Queue`, or one of its events, is done."""
    HOST_FUNCTION = 8
    """Runs a host function in its turn on `Queue`."""


_ol_activity_kind_t = _k.Enumeration(ActivityKind)


class ActivityPhase(enum.IntEnum):
    """(Extension) Which of an activity's two records this is."""

    BEGIN = 0
    """The call has been made."""
    END = 1
    """The work is over."""


_ol_activity_phase_t = _k.Enumeration(ActivityPhase)


class Platform(_objects.Handle):
    """One back end and its devices."""

    def register_rpc_callback(self, callback: Callable[[int, int], int]) -> None:
        """Adds a handler that sees the requests of device code before the library does.

        Args:
            callback: The handler.

        Raises:
            UnsupportedError: Always: no back end serves requests from device code.
        """
        _olPlatformRegisterRPCCallback(platform=self, callback=callback)

    @property
    def name(self) -> str:
        """The platform's name."""
        return _olGetPlatformInfo.text(PlatformInfo.NAME, platform=self)

    @property
    def vendor_name(self) -> str:
        """Who makes its devices."""
        return _olGetPlatformInfo.text(PlatformInfo.VENDOR_NAME, platform=self)

    @property
    def version(self) -> str:
        """The version of the API, as `v0.0.1`."""
        return _olGetPlatformInfo.text(PlatformInfo.VERSION, platform=self)

    @property
    def backend(self) -> PlatformBackend:
        """The family of its devices."""
        return _olGetPlatformInfo.one(_ol_platform_backend_t, PlatformInfo.BACKEND, platform=self)

    @property
    def active(self) -> bool:
        """Whether it has started and has a device."""
        return _olGetPlatformInfo.one(_k.BOOL, PlatformInfo.ACTIVE, platform=self)

    @property
    def unavailable_reason(self) -> str:
        """(Extension) Why it has no devices; empty if it has some. Asking starts the platform."""
        return _olGetPlatformInfo.text(PlatformInfo.UNAVAILABLE_REASON, platform=self)


class Device(_objects.Handle):
    """A processor that runs kernels, with its memory."""

    def set_limit(self, limit: DeviceLimit, value: int) -> None:
        """(Extension) Sets a limit for every context of a device, and for the program's own use of it.
        It may wait for the device's work.

        Args:
            limit: Which limit.
            value: Its size in bytes, which the device may round.

        Raises:
            OutOfResourcesError: The device lacks the memory.
            InvalidEnumerationError: `limit` is unknown.
            InvalidValueError: The device does not take the value, or no longer takes any.
            UnsupportedError: The device has no such limit.
        """
        _olSetDeviceLimit(device=self, limit=limit, value=value)

    def get_limit(self, limit: DeviceLimit) -> int:
        """(Extension) Reads a limit of a device.

        Args:
            limit: Which limit.

        Returns:
            Its size in bytes.

        Raises:
            InvalidEnumerationError: `limit` is unknown.
            UnsupportedError: The device has no such limit.
        """
        return _olGetDeviceLimit(device=self, limit=limit)

    @property
    def type(self) -> DeviceType:
        """The device's class."""
        return _olGetDeviceInfo.one(_ol_device_type_t, DeviceInfo.TYPE, device=self)

    @property
    def platform(self) -> Platform:
        """The platform it belongs to."""
        return _olGetDeviceInfo.one(_ol_platform_handle_t, DeviceInfo.PLATFORM, device=self)

    @property
    def name(self) -> str:
        """Its name."""
        return _olGetDeviceInfo.text(DeviceInfo.NAME, device=self)

    @property
    def product_name(self) -> str:
        """The name it is sold under."""
        return _olGetDeviceInfo.text(DeviceInfo.PRODUCT_NAME, device=self)

    @property
    def uid(self) -> str:
        """A text that tells it from every other device."""
        return _olGetDeviceInfo.text(DeviceInfo.UID, device=self)

    @property
    def vendor(self) -> str:
        """Who makes it."""
        return _olGetDeviceInfo.text(DeviceInfo.VENDOR, device=self)

    @property
    def driver_version(self) -> str:
        """The version of its driver."""
        return _olGetDeviceInfo.text(DeviceInfo.DRIVER_VERSION, device=self)

    @property
    def max_work_group_size(self) -> int:
        """The most threads in a group."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.MAX_WORK_GROUP_SIZE, device=self)

    @property
    def max_work_group_size_per_dimension(self) -> Dimensions:
        """The most threads along each axis of a group."""
        return _olGetDeviceInfo.one(
            _ol_dimensions_t,
            DeviceInfo.MAX_WORK_GROUP_SIZE_PER_DIMENSION,
            device=self,
        )

    @property
    def max_work_size(self) -> int:
        """The most threads in a launch."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.MAX_WORK_SIZE, device=self)

    @property
    def max_work_size_per_dimension(self) -> Dimensions:
        """The most threads along each axis of a launch."""
        return _olGetDeviceInfo.one(_ol_dimensions_t, DeviceInfo.MAX_WORK_SIZE_PER_DIMENSION, device=self)

    @property
    def vendor_id(self) -> int:
        """The maker's number, such as its PCI vendor ID."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.VENDOR_ID, device=self)

    @property
    def num_compute_units(self) -> int:
        """How many cores, multiprocessors or compute units it has."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.NUM_COMPUTE_UNITS, device=self)

    @property
    def max_clock_frequency(self) -> int:
        """Their highest clock rate, in MHz."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.MAX_CLOCK_FREQUENCY, device=self)

    @property
    def memory_clock_rate(self) -> int:
        """The memory's clock rate, in MHz."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.MEMORY_CLOCK_RATE, device=self)

    @property
    def address_bits(self) -> int:
        """The width of a device address."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.ADDRESS_BITS, device=self)

    @property
    def max_mem_alloc_size(self) -> int:
        """The largest allocation, in bytes."""
        return _olGetDeviceInfo.one(_k.U64, DeviceInfo.MAX_MEM_ALLOC_SIZE, device=self)

    @property
    def global_mem_size(self) -> int:
        """The bytes of device memory."""
        return _olGetDeviceInfo.one(_k.U64, DeviceInfo.GLOBAL_MEM_SIZE, device=self)

    @property
    def work_group_local_mem_size(self) -> int:
        """The bytes of shared memory that a group may use."""
        return _olGetDeviceInfo.one(_k.U64, DeviceInfo.WORK_GROUP_LOCAL_MEM_SIZE, device=self)

    @property
    def num_lanes(self) -> int:
        """The threads in a warp."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.NUM_LANES, device=self)

    @property
    def single_fp_config(self) -> DeviceFpCapabilityFlags:
        """What it can do in single precision."""
        return _olGetDeviceInfo.one(
            _ol_device_fp_capability_flags_t,
            DeviceInfo.SINGLE_FP_CONFIG,
            device=self,
        )

    @property
    def double_fp_config(self) -> DeviceFpCapabilityFlags:
        """What it can do in double precision."""
        return _olGetDeviceInfo.one(
            _ol_device_fp_capability_flags_t,
            DeviceInfo.DOUBLE_FP_CONFIG,
            device=self,
        )

    @property
    def half_fp_config(self) -> DeviceFpCapabilityFlags:
        """What it can do in half precision."""
        return _olGetDeviceInfo.one(_ol_device_fp_capability_flags_t, DeviceInfo.HALF_FP_CONFIG, device=self)

    @property
    def native_vector_width_char(self) -> int:
        """The elements in a native vector of `char`."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.NATIVE_VECTOR_WIDTH_CHAR, device=self)

    @property
    def native_vector_width_short(self) -> int:
        """The elements in a native vector of `short`."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.NATIVE_VECTOR_WIDTH_SHORT, device=self)

    @property
    def native_vector_width_int(self) -> int:
        """The elements in a native vector of `int`."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.NATIVE_VECTOR_WIDTH_INT, device=self)

    @property
    def native_vector_width_long(self) -> int:
        """The elements in a native vector of `long`."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.NATIVE_VECTOR_WIDTH_LONG, device=self)

    @property
    def native_vector_width_float(self) -> int:
        """The elements in a native vector of `float`."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.NATIVE_VECTOR_WIDTH_FLOAT, device=self)

    @property
    def native_vector_width_double(self) -> int:
        """The elements in a native vector of `double`."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.NATIVE_VECTOR_WIDTH_DOUBLE, device=self)

    @property
    def native_vector_width_half(self) -> int:
        """The elements in a native vector of half-precision numbers."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.NATIVE_VECTOR_WIDTH_HALF, device=self)

    @property
    def single_fp_support(self) -> bool:
        """Whether it has single precision."""
        return _olGetDeviceInfo.one(_k.BOOL, DeviceInfo.SINGLE_FP_SUPPORT, device=self)

    @property
    def double_fp_support(self) -> bool:
        """Whether it has double precision."""
        return _olGetDeviceInfo.one(_k.BOOL, DeviceInfo.DOUBLE_FP_SUPPORT, device=self)

    @property
    def half_fp_support(self) -> bool:
        """Whether it has half precision."""
        return _olGetDeviceInfo.one(_k.BOOL, DeviceInfo.HALF_FP_SUPPORT, device=self)

    @property
    def cooperative_launch_support(self) -> bool:
        """Whether it takes cooperative launches."""
        return _olGetDeviceInfo.one(_k.BOOL, DeviceInfo.COOPERATIVE_LAUNCH_SUPPORT, device=self)

    @property
    def driver_id(self) -> int:
        """Which of the platform's drivers serves it. The devices of a context share one."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.DRIVER_ID, device=self)

    @property
    def compute_unit_kind(self) -> str:
        """Its architecture, such as `sm_80`."""
        return _olGetDeviceInfo.text(DeviceInfo.COMPUTE_UNIT_KIND, device=self)

    @property
    def timestamp_frequency(self) -> int:
        """The rate of the clock that kernels read, in Hz; 0 if the driver does not tell."""
        return _olGetDeviceInfo.one(_k.U64, DeviceInfo.TIMESTAMP_FREQUENCY, device=self)

    @property
    def hardware_parallelism(self) -> int:
        """How many warps can be resident at once."""
        return _olGetDeviceInfo.one(_k.U64, DeviceInfo.HARDWARE_PARALLELISM, device=self)

    @property
    def launch_default_work_group_size(self) -> int:
        """The group size to use when nothing suggests another."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.LAUNCH_DEFAULT_WORK_GROUP_SIZE, device=self)

    @property
    def launch_default_num_work_groups(self) -> int:
        """The group count to use when nothing suggests another."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.LAUNCH_DEFAULT_NUM_WORK_GROUPS, device=self)

    @property
    def launch_max_num_work_groups(self) -> int:
        """The most groups in a launch."""
        return _olGetDeviceInfo.one(_k.U32, DeviceInfo.LAUNCH_MAX_NUM_WORK_GROUPS, device=self)

    @property
    def launch_max_grid_size(self) -> int:
        """The most threads in a launch's grid; 0 for no limit."""
        return _olGetDeviceInfo.one(_k.U64, DeviceInfo.LAUNCH_MAX_GRID_SIZE, device=self)

    @property
    def native_handle(self) -> int:
        """The vendor runtime's handle for the device, such as a `CUdevice`."""
        return _olGetDeviceInfo.one(_k.ADDRESS, DeviceInfo.NATIVE_HANDLE, device=self)

    @property
    def native_platform_handle(self) -> int:
        """The vendor runtime's handle for its platform."""
        return _olGetDeviceInfo.one(_k.ADDRESS, DeviceInfo.NATIVE_PLATFORM_HANDLE, device=self)

    @property
    def preferred_location_host(self) -> bool:
        """Whether using host memory in place beats copying it."""
        return _olGetDeviceInfo.one(_k.BOOL, DeviceInfo.PREFERRED_LOCATION_HOST, device=self)

    @property
    def max_direct_write_size(self) -> int:
        """The most bytes that the host should store straight into device memory; 0 for none."""
        return _olGetDeviceInfo.one(_k.U64, DeviceInfo.MAX_DIRECT_WRITE_SIZE, device=self)

    @property
    def backend(self) -> PlatformBackend:
        """(Extension) The family that drives it where it is. Never `REMOTE`."""
        return _olGetDeviceInfo.one(_ol_platform_backend_t, DeviceInfo.BACKEND, device=self)

    @property
    def peer(self) -> str:
        """(Extension) The name of the peer that has it; empty for a device of this process."""
        return _olGetDeviceInfo.text(DeviceInfo.PEER, device=self)

    def mem_register(self, ptr: Allocation | int, size: int, flags: MemoryRegisterFlags) -> int:
        """Registers a range of host memory with a device, for faster copies.

        Each device counts uses: a range inside a registered one adds a use to it. Memory that the
        vendor's runtime has already pinned is adopted. Any other range is pinned if `flags` has
        `LOCK_MEMORY`; without it the call succeeds, records nothing and gives a null `PinnedPtr`.

        Args:
            ptr: The start of the range.
            size: The bytes in the range.
            flags: Whether to pin it.

        Returns:
            The address of `ptr` on the device.

        Raises:
            InvalidSizeError: `Size == 0`
            InvalidArgumentError: The range lies partly inside a registered one.
        """
        return _olMemRegister(device=self, ptr=ptr, size=size, flags=flags)

    def mem_unregister(self, ptr: Allocation | int, flags: MemoryRegisterFlags) -> None:
        """Drops a use of a registered range. The last one unpins the range, whatever the flags, unless
        it was adopted.

        Args:
            ptr: Any address in the range.
            flags: Whether an unknown address is an error.

        Raises:
            InvalidArgumentError: No registered range holds `ptr`, and `flags` has `UNLOCK_MEMORY`.
        """
        _olMemUnregister(device=self, ptr=ptr, flags=flags)

    def is_valid_binary(self, prog_data: Buffer) -> bool:
        """Tells whether a device takes an image. An empty or damaged image is a no, not an error.

        Args:
            prog_data: The image.

        Returns:
            The answer.
        """
        return _olIsValidBinary(device=self, prog_data=prog_data)

    def check_binary(self, prog_data: Buffer) -> None:
        """(Extension) Makes the test of `olIsValidBinary`, and turns a no into an error that says why.

        Args:
            prog_data: The image.

        Raises:
            InvalidBinaryError: The device does not take the image.
        """
        _olCheckBinary(device=self, prog_data=prog_data)

    def calculate_optimal_occupancy(self, kernel: Symbol, shared_memory: int) -> int:
        """Finds the group size at which a kernel keeps a device busiest.

        Args:
            kernel: The kernel.
            shared_memory: The bytes of dynamic shared memory that each group will use.

        Returns:
            The threads to put in a group.

        Raises:
            UnsupportedError: The back end cannot work it out, or the kernel is a plain one.
            SymbolKindError: `kernel` is a variable.
        """
        return _olCalculateOptimalOccupancy(device=self, kernel=kernel, shared_memory=shared_memory)

    def get_kernel_max_cooperative_group_count(
        self,
        kernel: Symbol,
        launch_size_args: KernelLaunchSizeArgs,
    ) -> int:
        """Finds how many groups a cooperative launch of a kernel may have.

        Args:
            kernel: The kernel.
            launch_size_args: The launch's `GroupSize` and `DynSharedMemory`. Axes past `Dimensions`
                count as 1.

        Returns:
            The most groups.

        Raises:
            UnsupportedError: The device has no cooperative launches, or the kernel is a plain one.
            SymbolKindError: `kernel` is a variable.
        """
        return _olGetKernelMaxCooperativeGroupCount(
            device=self,
            kernel=kernel,
            launch_size_args=launch_size_args,
        )

    @property
    def fault_cause(self) -> str:
        """A few words, such as a signal's name. Empty until a call has failed because of a fault, and
        on a device that keeps no record.
        """
        return _olGetFaultInfo.text(FaultInfo.CAUSE, device=self)

    @property
    def fault_access(self) -> FaultAccess:
        """What the kernel was doing with `ADDRESS`."""
        return _olGetFaultInfo.one(_ol_fault_access_t, FaultInfo.ACCESS, device=self)

    @property
    def fault_address(self) -> int:
        """The address, unless `ACCESS` is `UNKNOWN`."""
        return _olGetFaultInfo.one(_k.ADDRESS, FaultInfo.ADDRESS, device=self)

    @property
    def fault_call_stack(self) -> list[int]:
        """A device address in the faulting instruction, then one in each call that led there. Empty if
        the fault was noticed only later.
        """
        return _olGetFaultInfo.many(_k.SIZE, FaultInfo.CALL_STACK, device=self)


class Context(_objects.Handle, _objects.Owner):
    """A group of devices, and the owner of the allocations, queues and programs made on them."""

    _destroy = "olDestroyContext"

    @property
    def num_devices(self) -> int:
        """How many devices the context has."""
        return _olGetContextInfo.one(_k.SIZE, ContextInfo.NUM_DEVICES, context=self)

    @property
    def devices(self) -> list[Device]:
        """Its devices."""
        return _olGetContextInfo.many(_ol_device_handle_t, ContextInfo.DEVICES, context=self)

    @property
    def platform(self) -> Platform:
        """Their platform."""
        return _olGetContextInfo.one(_ol_platform_handle_t, ContextInfo.PLATFORM, context=self)

    @property
    def native_handle(self) -> int:
        """The vendor runtime's handle for the context, such as the primary `CUcontext` of its first
        device.
        """
        return _olGetContextInfo.one(_k.ADDRESS, ContextInfo.NATIVE_HANDLE, context=self)

    def mem_alloc(self, device: Device, type: AllocType, size: int) -> Allocation:
        """Allocates device or managed memory.

        Args:
            device: The device to allocate on.
            type: `DEVICE` or `MANAGED`.
            size: The bytes to allocate.

        Returns:
            The address of the allocation.

        Raises:
            InvalidSizeError: `Size == 0`
            InvalidEnumerationError: `Type == OL_ALLOC_TYPE_HOST`
            OutOfResourcesError: Memory ran out, or no allocation can be that large.
            InvalidEnumerationError: `type` is unknown.
            InvalidDeviceError: `device` is not in `Context`.
        """
        return _olMemAlloc(context=self, device=device, type=type, size=size)

    def mem_alloc_host(self, device: Device, size: int) -> Allocation:
        """Allocates host memory that the context's devices can reach. No device owns it.

        Args:
            device: A device of the context, whose back end makes the allocation.
            size: The bytes to allocate.

        Returns:
            The address of the allocation.

        Raises:
            InvalidSizeError: `Size == 0`
            OutOfResourcesError: Memory ran out, or no allocation can be that large.
            InvalidDeviceError: `device` is not in `Context`.
        """
        return _olMemAllocHost(context=self, device=device, size=size)

    def mem_alloc_aligned(self, device: Device, type: AllocType, size: int, alignment: int) -> Allocation:
        """Allocates device or managed memory with a given alignment.

        Args:
            device: The device to allocate on.
            type: `DEVICE` or `MANAGED`.
            size: The bytes to allocate.
            alignment: What the address must be a multiple of.

        Returns:
            The address of the allocation.

        Raises:
            InvalidSizeError: `Size == 0`
            InvalidArgumentError: `Alignment == 0 || (Alignment & (Alignment - 1)) != 0`
            InvalidEnumerationError: `Type == OL_ALLOC_TYPE_HOST`
            OutOfResourcesError: Memory ran out, or no allocation can be that large.
            InvalidEnumerationError: `type` is unknown.
            UnsupportedError: The back end cannot meet the alignment.
            InvalidDeviceError: `device` is not in `Context`.
        """
        return _olMemAllocAligned(context=self, device=device, type=type, size=size, alignment=alignment)

    def mem_alloc_aligned_host(self, device: Device, size: int, alignment: int) -> Allocation:
        """Allocates host memory that the context's devices can reach, with a given alignment.

        Args:
            device: A device of the context, whose back end makes the allocation.
            size: The bytes to allocate.
            alignment: What the address must be a multiple of.

        Returns:
            The address of the allocation.

        Raises:
            InvalidSizeError: `Size == 0`
            InvalidArgumentError: `Alignment == 0 || (Alignment & (Alignment - 1)) != 0`
            OutOfResourcesError: Memory ran out, or no allocation can be that large.
            UnsupportedError: The back end cannot meet the alignment.
            InvalidDeviceError: `device` is not in `Context`.
        """
        return _olMemAllocAlignedHost(context=self, device=device, size=size, alignment=alignment)

    def mem_trim(self) -> None:
        """(Extension) Gives the memory that a context has cached for later allocations back to its
        devices. Live allocations stay.
        """
        _olMemTrim(context=self)

    def mem_is_accessible(self, device: Device, ptr: Allocation | int, size: int) -> bool:
        """Tells whether a device can reach a whole range, without reading it.

        It can if the range lies in a host or managed allocation of the context, or in a device
        allocation made on `device`. For any other range the back end decides, and one that cannot
        tell says no.

        Args:
            device: The device.
            ptr: The start of the range.
            size: The bytes in the range.

        Returns:
            The answer.

        Raises:
            InvalidDeviceError: `Context` is given and `device` is not in it.
        """
        return _olMemIsAccessible(context=self, device=device, ptr=ptr, size=size)

    def mem_device(self, ptr: Allocation | int) -> Device:
        """The device that owns the allocation. Reading it for a host allocation gives
        `INVALID_ARGUMENT`, though the size query succeeds.

        Args:
            ptr: Any address in the allocation.
        """
        return _olGetMemInfo.one(_ol_device_handle_t, MemInfo.DEVICE, context=self, ptr=ptr)

    def mem_base(self, ptr: Allocation | int) -> int:
        """Its first byte.

        Args:
            ptr: Any address in the allocation.
        """
        return _olGetMemInfo.one(_k.ADDRESS, MemInfo.BASE, context=self, ptr=ptr)

    def mem_size(self, ptr: Allocation | int) -> int:
        """Its size in bytes.

        Args:
            ptr: Any address in the allocation.
        """
        return _olGetMemInfo.one(_k.SIZE, MemInfo.SIZE, context=self, ptr=ptr)

    def mem_type(self, ptr: Allocation | int) -> AllocType:
        """Its type.

        Args:
            ptr: Any address in the allocation.
        """
        return _olGetMemInfo.one(_ol_alloc_type_t, MemInfo.TYPE, context=self, ptr=ptr)

    def mem_reserve(self, device: Device, address: Allocation | int | None, size: int) -> int:
        """(Extension) Sets a range of addresses aside until the context is destroyed. It takes no
        memory until something is allocated in it.

        The context's `DEVICE` allocations on the device then lie in the range, and fail when it is
        full. On a CPU device, so do the other types. Call it before the first allocation: memory
        that the context already draws on stays in use.

        On CUDA, the kernels of other devices cannot reach the range.

        Args:
            device: The device whose addresses they are.
            address: Where the range must start, a multiple of 2 MiB; null for anywhere.
            size: The bytes in the range. It is rounded up to a multiple of 2 MiB.

        Returns:
            Where the range starts.

        Raises:
            InvalidSizeError: `Size == 0`
            InvalidArgumentError: `address` is not aligned, or `Context` already has a range on
                `device`.
            OutOfResourcesError: Some of the addresses are taken, or there are not that many.
            UnsupportedError: The back end cannot reserve addresses.
            InvalidDeviceError: `device` is not in `Context`.
        """
        return _olMemReserve(context=self, device=device, address=address, size=size)

    def mem_alloc_at(self, device: Device, address: Allocation | int, size: int) -> Allocation:
        """(Extension) Allocates device memory at a given address in the context's reserved range.
        `olMemFree` frees it.

        It takes whole pages, which have up to 2 MiB, and shares them with no other allocation.

        Args:
            device: The device to allocate on.
            address: The address of the allocation.
            size: The bytes to allocate.

        Raises:
            InvalidSizeError: `Size == 0`
            InvalidArgumentError: The allocation would not lie in the range.
            OutOfResourcesError: Memory ran out, or another allocation has one of the pages.
            UnsupportedError: `Context` has no reserved range on `device`.
            InvalidDeviceError: `device` is not in `Context`.
        """
        return _olMemAllocAt(context=self, device=device, address=address, size=size)

    def create_queue(self, device: Device) -> Queue:
        """Creates a queue.

        Args:
            device: The device that will run its work.

        Returns:
            The new queue.

        Raises:
            InvalidDeviceError: `device` is not in `Context`.
        """
        return _olCreateQueue(context=self, device=device)

    def create_program(self, device: Device, prog_data: Buffer) -> Program:
        """Loads an image on a device and runs its global constructors.

        Args:
            device: The device to load it on.
            prog_data: The image. It is copied.

        Returns:
            The new program.

        Raises:
            InvalidBinaryError: The image is empty, truncated, built for another architecture, or
                does not load.
            CompileFailureError: The image needs compiling for the device, and that failed.
            InvalidDeviceError: `device` is not in `Context`.
        """
        return _olCreateProgram(context=self, device=device, prog_data=prog_data)

    def create_program_with_imports(
        self,
        device: Device,
        prog_data: Buffer,
        imports: Sequence[Import] = (),
    ) -> Program:
        """(Extension) Like `olCreateProgram`, but binds some of the image's imports as the caller
        says, before its constructors run.

        Names that the image does not import are ignored. Only a CPU device takes imports. A remote
        one cannot call into this process, so give it the addresses of other programs' symbols on
        that device.

        Args:
            device: The device to load it on.
            prog_data: The image. It is copied.
            imports: The imports.

        Returns:
            The new program.

        Raises:
            InvalidBinaryError: The image is empty, truncated, built for another architecture, or
                does not load.
            InvalidNullPointerError: An import has no name.
            UnsupportedError: There are imports, and the device cannot reach them.
            InvalidDeviceError: `device` is not in `Context`.
        """
        return _olCreateProgramWithImports(context=self, device=device, prog_data=prog_data, imports=imports)

    def build_program(
        self,
        device: Device,
        modules: Sequence[Module],
        values: Sequence[InitialValue] = (),
    ) -> Program:
        """(Extension) Like `olCreateProgram`, but links several PTX modules into one program, and
        gives variables their first values.

        A value is written into the library's copy of an ELF image, so it costs no transfer. If the
        image holds no bytes for the variable, it is copied after loading: before the constructors
        run on a GPU, but after them on a CPU device.

        Args:
            device: The device to load it on.
            modules: The images. A single one may have any format that the device takes.
            values: The values.

        Returns:
            The new program.

        Raises:
            InvalidSizeError: `NumModules == 0`
            InvalidBinaryError: An image is empty, truncated, built for another architecture, or
                does not load.
            InvalidNullPointerError: A module or value has a null pointer.
            NotFoundError: The program lacks a variable whose value is not optional.
            InvalidSizeError: A value's size is not its variable's.
            UnsupportedError: There are several images, and the device cannot link.
            CompileFailureError: An image needs compiling for the device, and that failed.
            LinkFailureError: The images do not link.
            InvalidDeviceError: `device` is not in `Context`.
        """
        return _olBuildProgram(context=self, device=device, modules=modules, values=values)

    def guard_memory(self, poison: int) -> None:
        """(Extension) Guards the `DEVICE` memory that the context allocates from now on.

        A kernel that runs off either end of such an allocation, or uses it once it is freed, stops
        the device as a crash does. docs/check.md says exactly which accesses are caught. The memory
        is neither cached nor aligned more strictly than was asked, and is gone when `olMemFree`
        returns, even if queued work names it. A copy beyond its ends fails in its turn.

        Args:
            poison: What new memory holds at every address that is a multiple of four.

        Raises:
            InvalidValueError: Another context has given the device another poison.
            UnsupportedError: One of the context's devices cannot guard memory.
        """
        _olGuardMemory(context=self, poison=poison)


class Queue(_objects.QueueBase):
    """An ordered stream of work for one device."""

    _destroy = "olDestroyQueue"

    def memcpy(
        self,
        dst_ptr: Allocation | Buffer | int,
        dst_device: Device | None,
        src_ptr: Allocation | Buffer | int,
        src_device: Device | None,
        size: int | None = None,
    ) -> None:
        """Copies bytes between any two of the host and the devices.

        A copy from host to host keeps its place in the queue like any other. Between devices with
        no direct path, the call may wait for the queue and copy through the host.

        Args:
            dst_ptr: Where to write.
            dst_device: The device of `dst_ptr`; null or a host device for host memory.
            src_ptr: Where to read.
            src_device: The device of `src_ptr`; null or a host device for host memory.
            size: The bytes to copy, which may be 0.

        Raises:
            InvalidArgumentError: A range touches freed memory, or the destination is a constant of
                a program.
            InvalidSizeError: A range runs past its allocation.
        """
        _olMemcpy(
            queue=self,
            dst_ptr=dst_ptr,
            dst_device=dst_device,
            src_ptr=src_ptr,
            src_device=src_device,
            size=size,
        )

    def memcpy_batch(
        self,
        dst_device: Device | None,
        src_device: Device | None,
        copies: Sequence[Copy] = (),
    ) -> None:
        """(Extension) Does what a call of `olMemcpy` for each copy does, in order, at less cost for
        each.

        It stops at the first copy that fails, and the error says which that was. Those before it
        have been made or queued.

        Args:
            dst_device: The device of every `DstPtr`; null or a host device for host memory.
            src_device: The device of every `SrcPtr`; null or a host device for host memory.
            copies: The copies.

        Raises:
            InvalidNullPointerError: A copy has a null pointer.
            InvalidArgumentError: A range touches freed memory, or a destination is a constant of a
                program.
            InvalidSizeError: A range runs past its allocation.
        """
        _olMemcpyBatch(queue=self, dst_device=dst_device, src_device=src_device, copies=copies)

    def memcpy_strided(
        self,
        dst_ptr: Allocation | int,
        dst_device: Device | None,
        src_ptr: Allocation | int,
        src_device: Device | None,
        shape: StridedCopy,
    ) -> None:
        """(Extension) Copies a box of up to three dimensions, as `olMemcpy` copies a range. A box with
        a zero extent copies nothing.

        Args:
            dst_ptr: The first byte to write.
            dst_device: The device of `dst_ptr`; null or a host device for host memory.
            src_ptr: The first byte to read.
            src_device: The device of `src_ptr`; null or a host device for host memory.
            shape: The extents of the box, and its pitches on each side.

        Raises:
            InvalidArgumentError: The box touches freed memory, or the destination is a constant of
                a program.
            InvalidSizeError: `Shape->Size` is less than the size of the struct, or the box
                overflows an address or runs past its allocation.
        """
        _olMemcpyStrided(
            queue=self,
            dst_ptr=dst_ptr,
            dst_device=dst_device,
            src_ptr=src_ptr,
            src_device=src_device,
            shape=shape,
        )

    def mem_fill(
        self,
        ptr: Allocation | Buffer | int,
        pattern_ptr: Buffer,
        fill_size: int | None = None,
    ) -> None:
        """Repeats a pattern over memory of the queue's device.

        With a pattern that is not 1, 2 or 4 bytes long, the call may wait for the queue.

        Args:
            ptr: The first byte to write.
            pattern_ptr: The pattern, in host memory.
            fill_size: The bytes to write.

        Raises:
            InvalidSizeError: `PatternSize == 0`
            InvalidSizeError: `FillSize % PatternSize != 0`
            InvalidArgumentError: The range touches freed memory, or is a constant of a program.
            InvalidSizeError: The range runs past its allocation.
        """
        _olMemFill(queue=self, ptr=ptr, pattern_ptr=pattern_ptr, fill_size=fill_size)

    def mem_prefetch(
        self,
        mems: Sequence[Allocation | int],
        sizes: Sequence[int],
        flags: MemMigrationFlags,
    ) -> None:
        """Hints that ranges of managed memory should move. A range that is empty or cannot move is
        ignored.

        Args:
            mems: The start of each range.
            sizes: The bytes in each range.
            flags: The direction.

        Raises:
            InvalidNullPointerError: `Count > 0 && Mems == NULL`
            InvalidNullPointerError: `Count > 0 && Sizes == NULL`
            InvalidEnumerationError: `(Flags & ~0x3) != 0`
        """
        _olMemPrefetch(queue=self, mems=mems, sizes=sizes, flags=flags)

    def sync(self) -> None:
        """Waits for the work submitted to a queue so far. Other threads may submit more meanwhile."""
        _olSyncQueue(queue=self)

    def query(self) -> bool:
        """Tells whether a queue has finished its work, without waiting. Unfinished work is not an
        error.

        Returns:
            The answer.
        """
        return _olQueryQueue(queue=self)

    def wait_events(self, events: Sequence[Event] = ()) -> None:
        """Holds back a queue's later work until some events are complete. The caller does not wait.

        Args:
            events: The events, from any devices of the queue's platform.

        Raises:
            InvalidNullHandleError: An element of `events` is null.
            InvalidEventError: An event is another platform's.
        """
        _olWaitEvents(queue=self, events=events)

    def launch_host_function(self, callback: Callable[[], object]) -> None:
        """Queues a call on the host. Later work on the queue waits until it returns.

        Args:
            callback: The function, which must call neither this library nor the vendor's runtime.
        """
        _olLaunchHostFunction(queue=self, callback=callback)

    @property
    def device(self) -> Device:
        """The device that runs the queue's work."""
        return _olGetQueueInfo.one(_ol_device_handle_t, QueueInfo.DEVICE, queue=self)

    @property
    def context(self) -> Context:
        """The context that owns it."""
        return _olGetQueueInfo.one(_ol_context_handle_t, QueueInfo.CONTEXT, queue=self)

    @property
    def empty(self) -> bool:
        """Whether all its work is done."""
        return _olGetQueueInfo.one(_k.BOOL, QueueInfo.EMPTY, queue=self)

    @property
    def native_handle(self) -> int:
        """The vendor runtime's handle for the queue, such as a `CUstream`."""
        return _olGetQueueInfo.one(_k.ADDRESS, QueueInfo.NATIVE_HANDLE, queue=self)

    def create_event(self, flags: EventFlags) -> Event:
        """Creates an event that completes with the work submitted to a queue so far.

        Args:
            flags: Whether to record the time. An unknown value is not an error.

        Returns:
            The new event.
        """
        return _olCreateEvent(queue=self, flags=flags)

    def launch_kernel(
        self,
        device: Device,
        kernel: Symbol,
        launch_size_args: KernelLaunchSizeArgs,
        properties: Sequence[KernelLaunchProp] = (),
        arg_ptrs: Sequence[Allocation | int] = (),
        arg_sizes: Sequence[int] = (),
    ) -> None:
        """Runs a kernel. The values of its arguments are read before the call returns.

        Args:
            device: The device to run it on.
            kernel: The kernel.
            launch_size_args: The geometry.
            properties: Further options.
            arg_ptrs: The address of each argument's value.
            arg_sizes: The bytes in each argument.

        Raises:
            InvalidArgumentError: `ArgPtrs == NULL && ArgSizes != NULL`
            InvalidArgumentError: `ArgPtrs != NULL && ArgSizes == NULL`
            InvalidArgumentError: `NumArgs > 0 && ArgPtrs == NULL`
            InvalidArgumentError: The back end can tell that the arguments do not fit the kernel, or
                the grid, a group or its shared memory is beyond the limits of the kernel or the
                device.
            InvalidSizeError: An argument has more than 1 MiB.
            InvalidEnumerationError: A property is unknown.
            UnsupportedError: The launch is cooperative and the device has no such launches, or the
                kernel is a plain one.
            InvalidDeviceError: `device` is not the device of `Queue`.
            InvalidContextError: `kernel` and `Queue` belong to different contexts.
            SymbolKindError: `kernel` is a variable.
        """
        _olLaunchKernel(
            queue=self,
            device=device,
            kernel=kernel,
            launch_size_args=launch_size_args,
            properties=properties,
            arg_ptrs=arg_ptrs,
            arg_sizes=arg_sizes,
        )


class Event(_objects.Handle, _objects.Owner):
    """A point in a queue, complete once the work before it is done."""

    _destroy = "olDestroyEvent"

    def record(self) -> None:
        """(Extension) Moves an event to the end of the work that its queue has now, which costs less
        than making a new one.

        Queues that were told to wait for it keep to its earlier place.

        Raises:
            InvalidArgumentError: The event was created with `ENABLE_PROFILING`.
        """
        _olRecordEvent(event=self)

    def sync(self) -> None:
        """Waits until an event is complete. Any number of threads may wait, any number of times."""
        _olSyncEvent(event=self)

    def get_elapsed_time(self, end_event: Event) -> float:
        """Measures the time between the completion of two events.

        Args:
            end_event: The later event.

        Returns:
            The time in milliseconds.

        Raises:
            InvalidArgumentError: An event was created without `ENABLE_PROFILING`.
            InvalidDeviceError: The events are of different devices.
        """
        return _olGetEventElapsedTime(start_event=self, end_event=end_event)

    @property
    def queue(self) -> Queue:
        """The queue the event was created on."""
        return _olGetEventInfo.one(_ol_queue_handle_t, EventInfo.QUEUE, event=self)

    @property
    def is_complete(self) -> bool:
        """Whether the work before it is done."""
        return _olGetEventInfo.one(_k.BOOL, EventInfo.IS_COMPLETE, event=self)


class Program(_objects.Handle, _objects.Owner):
    """An image loaded on one device."""

    _destroy = "olDestroyProgram"

    def run_destructors(self) -> None:
        """(Extension) Runs a GPU program's global destructors now, rather than when it is destroyed.
        They run once, and the program stays loaded.

        It is for a program that is still needed while the process exits. A CPU device runs them at
        exit by itself, so there this does nothing.
        """
        _olRunDestructors(program=self)

    @property
    def image_base(self) -> int:
        """The library's copy of the image, which the host may read while the program lives."""
        return _olGetProgramInfo.one(_k.ADDRESS, ProgramInfo.IMAGE_BASE, program=self)

    @property
    def image_size(self) -> int:
        """The bytes in the image."""
        return _olGetProgramInfo.one(_k.SIZE, ProgramInfo.IMAGE_SIZE, program=self)

    def get_symbol(self, name: str, kind: SymbolKind) -> Symbol:
        """Finds a symbol by name.

        Args:
            name: The name as the image spells it.
            kind: The kind of symbol to find.

        Returns:
            The symbol.

        Raises:
            InvalidBinaryError: A variable lies outside the image, or has another size on the device
                than in the image.
            NotFoundError: The program has no such symbol.
            InvalidEnumerationError: `kind` is unknown.
        """
        return _olGetSymbol(program=self, name=name, kind=kind)

    def symbols(self, kind: SymbolKind) -> list[Symbol]:
        """Visits a program's symbols of one kind. Stopping early is a success.

        Args:
            kind: The kind of symbol to visit.

        Raises:
            InvalidBinaryError: The image does not parse.
            InvalidEnumerationError: `kind` is unknown.
            UnsupportedError: The back end cannot list symbols of that kind.
        """
        return _olIterateSymbols(program=self, kind=kind)


class Symbol(_objects.Handle):
    """A kernel or global variable of a program."""

    def read_global(self, value: Allocation | Buffer | int, size: int | None = None) -> None:
        """(Extension) Reads a whole variable from its device before returning. It waits for no queue.

        Args:
            value: Receives the value.
            size: The bytes in `value`.

        Raises:
            InvalidSizeError: `size` is not the variable's.
            SymbolKindError: `Symbol` is a kernel.
        """
        _olReadGlobal(symbol=self, value=value, size=size)

    def write_global(self, value: Buffer) -> None:
        """(Extension) Writes a whole variable on its device before returning. It waits for no queue.

        Args:
            value: The value.

        Raises:
            InvalidArgumentError: The variable is read-only.
            InvalidSizeError: `Size` is not the variable's.
            SymbolKindError: `Symbol` is a kernel.
        """
        _olWriteGlobal(symbol=self, value=value)

    @property
    def kind(self) -> SymbolKind:
        """What the symbol names."""
        return _olGetSymbolInfo.one(_ol_symbol_kind_t, SymbolInfo.KIND, symbol=self)

    @property
    def global_variable_address(self) -> int:
        """A variable's address on the device."""
        return _olGetSymbolInfo.one(_k.ADDRESS, SymbolInfo.GLOBAL_VARIABLE_ADDRESS, symbol=self)

    @property
    def global_variable_size(self) -> int:
        """A variable's size in bytes."""
        return _olGetSymbolInfo.one(_k.SIZE, SymbolInfo.GLOBAL_VARIABLE_SIZE, symbol=self)

    @property
    def name(self) -> str:
        """The symbol's name."""
        return _olGetSymbolInfo.text(SymbolInfo.NAME, symbol=self)

    @property
    def kernel_static_block_mem_size(self) -> int:
        """The bytes of shared memory that a kernel declares."""
        return _olGetSymbolInfo.one(_k.U32, SymbolInfo.KERNEL_STATIC_BLOCK_MEM_SIZE, symbol=self)

    @property
    def kernel_max_threads(self) -> int:
        """The most threads in a group of a kernel."""
        return _olGetSymbolInfo.one(_k.U32, SymbolInfo.KERNEL_MAX_THREADS, symbol=self)

    @property
    def global_variable_host_address(self) -> int:
        """A variable's initial value in the library's copy of the image; null if the image holds no
        bytes for it.
        """
        return _olGetSymbolInfo.one(_k.ADDRESS, SymbolInfo.GLOBAL_VARIABLE_HOST_ADDRESS, symbol=self)

    @property
    def kernel_parameters(self) -> list[KernelParameter]:
        """(Extension) A kernel's parameters, in order."""
        return _olGetSymbolInfo.many(_ol_kernel_parameter_t, SymbolInfo.KERNEL_PARAMETERS, symbol=self)

    @property
    def kernel_address(self) -> int:
        """(Extension) The address by which other code on a CPU device can call a plain kernel."""
        return _olGetSymbolInfo.one(_k.ADDRESS, SymbolInfo.KERNEL_ADDRESS, symbol=self)


class Subscriber(_objects.Handle, _objects.Owner):
    """(Extension) A callback that hears of activities. It outlives `olShutDown`."""

    _destroy = "olUnsubscribe"


@dataclasses.dataclass(frozen=True)
class ErrorStruct:
    """An error record. It belongs to the library and is never freed."""

    code: Errc
    """The kind of failure."""
    details: str
    """What went wrong, for a person to read. Never null."""


@dataclasses.dataclass(frozen=True)
class CodeLocation:
    """The place in the caller's source where a call was made."""

    function_name: str
    """The calling function."""
    source_file: str
    """The file that holds it."""
    line_number: int
    """The line of the call."""
    column_number: int
    """The column of the call."""


@dataclasses.dataclass(frozen=True)
class Dimensions:
    """An extent along three axes."""

    x: int
    """The first axis."""
    y: int
    """The second axis."""
    z: int
    """The third axis."""


@dataclasses.dataclass(frozen=True)
class InitArgs:
    """Options for starting the library."""

    platforms: Sequence[PlatformBackend] = ()
    """The back ends to use. The host is always added; repeated and unknown entries are ignored."""


@dataclasses.dataclass(frozen=True)
class Copy:
    """(Extension) One of the copies of a batch."""

    dst_ptr: int
    """Where to write."""
    src_ptr: int
    """Where to read."""
    size: int
    """The bytes to copy, which may be 0."""


@dataclasses.dataclass(frozen=True)
class StridedCopy:
    """(Extension) The shape of a strided copy: planes of rows of contiguous bytes."""

    width: int = 0
    """The bytes in a row."""
    rows: int = 0
    """The rows in a plane."""
    planes: int = 0
    """The number of planes."""
    dst_row_pitch: int = 0
    """The bytes from the start of one destination row to the next."""
    dst_plane_pitch: int = 0
    """The bytes from the start of one destination plane to the next."""
    src_row_pitch: int = 0
    """The bytes from the start of one source row to the next."""
    src_plane_pitch: int = 0
    """The bytes from the start of one source plane to the next."""


@dataclasses.dataclass(frozen=True)
class Import:
    """(Extension) Something of the caller's that stands in for a symbol which an image uses but does
    not define.
    """

    name: str
    """The symbol's name."""
    address: int
    """The host function or variable that it is to mean."""


@dataclasses.dataclass(frozen=True)
class Module:
    """(Extension) One of the images of a program."""

    data: Buffer
    """The image."""


@dataclasses.dataclass(frozen=True)
class InitialValue:
    """(Extension) The value with which a variable starts, in place of the image's."""

    name: str
    """The variable's name."""
    value: Buffer
    """Its value."""
    optional: bool
    """Whether a program that has no such variable is fine."""


@dataclasses.dataclass(frozen=True)
class KernelParameter:
    """(Extension) The place of one parameter, when all of a kernel's are laid out as a struct."""

    offset: int
    """The bytes before it."""
    size: int
    """The bytes in it."""


@dataclasses.dataclass(frozen=True)
class KernelLaunchSizeArgs:
    """The geometry of a launch."""

    dimensions: int
    """How many axes matter. A launch uses all three regardless, so set the rest to 1."""
    num_groups: Dimensions
    """The groups along each axis of the grid."""
    group_size: Dimensions
    """The threads along each axis of a group."""
    dyn_shared_memory: int
    """The bytes of shared memory for each group, beyond what the kernel declares."""


@dataclasses.dataclass(frozen=True)
class KernelLaunchProp:
    """One option of a launch."""

    type: KernelLaunchPropType
    """Which option."""
    data: int
    """Its value."""


@dataclasses.dataclass(frozen=True)
class ImageSymbol:
    """(Extension) A kernel or global variable of an image. The fields of the other kind are zero."""

    name: str = ""
    """The name as the image spells it."""
    kind: SymbolKind = _ol_symbol_kind_t.unpack(0)
    """What it names."""
    knows_parameters: bool = False
    """Whether the image tells a kernel's parameters. Only those of a plain CPU kernel are unknown."""
    parameters: Sequence[KernelParameter] = ()
    """A kernel's parameters; null if there are none."""
    variable_size: int = 0
    """A variable's size in bytes."""
    storage: ImageStorage = _ol_image_storage_t.unpack(0)
    """How the image holds a variable's initial value."""
    value: Buffer = b""
    """The start of that value, whose other bytes are zeros; null if `ValueSize` is 0."""


@dataclasses.dataclass(frozen=True)
class Activity:
    """(Extension) One record. It and all that it points to are valid during the callback only. Fields
    that do not apply are zero, and those that are results are zero until `END`.
    """

    kind: ActivityKind = _ol_activity_kind_t.unpack(0)
    """What it does."""
    phase: ActivityPhase = _ol_activity_phase_t.unpack(0)
    """Which record."""
    id: int = 0
    """The same in both records, and in no other activity's."""
    correlation_id: int = 0
    """What the caller's thread last gave to `olSetCorrelationId`."""
    thread_id: int = 0
    """The caller's thread, as `gettid` names it."""
    code_location: CodeLocation | None = None
    """In `BEGIN`, what was given to a `WithCodeLoc` function."""
    device: Device | None = None
    """The device. For a copy with no queue it is `DstDevice`, or else `SrcDevice`."""
    queue: Queue | None = None
    """The queue, which by `END` may have been destroyed."""
    status: Errc = _ol_errc_t.unpack(0)
    """How it ended."""
    call_time: int = 0
    """When the call was made."""
    start_time: int = 0
    """When the work started."""
    end_time: int = 0
    """When the work ended."""
    bytes: int = 0
    """The bytes concerned. A strided copy's gaps do not count."""
    dst: int = 0
    """The memory that is written, allocated or freed."""
    dst_device: Device | None = None
    """A copy's destination, as the caller gave it; null for the host."""
    src: int = 0
    """The memory that a copy reads."""
    src_device: Device | None = None
    """A copy's source, as the caller gave it; null for the host."""
    shape: StridedCopy | None = None
    """The shape of a strided copy."""
    alloc_type: AllocType = _ol_alloc_type_t.unpack(0)
    """The kind of memory that is allocated or freed."""
    program: Program | None = None
    """The program that is created or destroyed."""
    symbol: Symbol | None = None
    """The kernel that is launched, or the global that is read or written."""
    symbol_name: str = ""
    """Its name."""
    launch_size: KernelLaunchSizeArgs = KernelLaunchSizeArgs(0, Dimensions(0, 0, 0), Dimensions(0, 0, 0), 0)
    """A launch's geometry."""
    arg_ptrs: Sequence[Allocation | int] = ()
    """The address of each argument's value."""
    arg_sizes: Sequence[int] = ()
    """The bytes in each argument."""


def init(init_args: InitArgs | None = None) -> None:
    """Takes a reference to the library, and starts it if this is the first.

    Only the call that starts the library reads `init_args`; the others ignore it, even if it is
    invalid. A call that fails takes no reference. No vendor runtime is loaded until a platform is
    first used.

    Args:
        init_args: The options; null for the defaults.

    Raises:
        InvalidNullPointerError: `InitArgs->NumPlatforms` is not 0 and `InitArgs->Platforms` is
            null.
        InvalidSizeError: `InitArgs->Size` is less than the size of the struct.
        UninitializedError: The exit handler has already stopped the library.
    """
    _olInit(init_args=init_args)


def keep_alive_at_exit() -> None:
    """(Extension) Makes the exit handler leave the library running, for the rest of the process.

    A language runtime needs this when it is called from destructors, which may run after the
    handler.
    """
    _olKeepAliveAtExit()


def platforms() -> list[Platform]:
    """Visits each selected platform, whether or not it has devices, and starts none. Stopping early is
    a success.
    """
    return _olIteratePlatforms()


def serve(transport: Transport) -> None:
    """(Extension) Turns this process into the far end of remote devices, as `offload serve` does. It
    runs any code that the client sends.

    It takes over the standard streams and the fault signals, and ends the process when the client
    leaves. It returns only an error.

    Args:
        transport: Where the client is.

    Raises:
        InvalidEnumerationError: `transport` is unknown.
        BackendFailureError: There is no client on that transport, or it cannot be served.
    """
    _olServe(transport=transport)


def devices() -> list[Device]:
    """Visits every device, the host's included. Stopping early is a success.

    Each platform starts as the walk reaches it. One that fails to start ends the walk with its
    error.
    """
    return _olIterateDevices()


def create_context(devices: Sequence[Device]) -> Context:
    """Creates a context over devices of one platform.

    Args:
        devices: The devices. The array is copied.

    Returns:
        The new context.

    Raises:
        InvalidSizeError: `DevicesCount == 0`
        InvalidNullHandleError: An element of `devices` is null.
        InvalidDeviceError: The devices differ in platform or in `DRIVER_ID`.
    """
    return _olCreateContext(devices=devices)


def memcpy(
    dst_ptr: Allocation | Buffer | int,
    dst_device: Device | None,
    src_ptr: Allocation | Buffer | int,
    src_device: Device | None,
    size: int | None = None,
) -> None:
    """Copies bytes between any two of the host and the devices.

    A copy from host to host keeps its place in the queue like any other. Between devices with no
    direct path, the call may wait for the queue and copy through the host.

    Args:
        dst_ptr: Where to write.
        dst_device: The device of `dst_ptr`; null or a host device for host memory.
        src_ptr: Where to read.
        src_device: The device of `src_ptr`; null or a host device for host memory.
        size: The bytes to copy, which may be 0.

    Raises:
        InvalidArgumentError: A range touches freed memory, or the destination is a constant of a
            program.
        InvalidSizeError: A range runs past its allocation.
    """
    _olMemcpy(dst_ptr=dst_ptr, dst_device=dst_device, src_ptr=src_ptr, src_device=src_device, size=size)


def memcpy_batch(dst_device: Device | None, src_device: Device | None, copies: Sequence[Copy] = ()) -> None:
    """(Extension) Does what a call of `olMemcpy` for each copy does, in order, at less cost for each.

    It stops at the first copy that fails, and the error says which that was. Those before it have
    been made or queued.

    Args:
        dst_device: The device of every `DstPtr`; null or a host device for host memory.
        src_device: The device of every `SrcPtr`; null or a host device for host memory.
        copies: The copies.

    Raises:
        InvalidNullPointerError: A copy has a null pointer.
        InvalidArgumentError: A range touches freed memory, or a destination is a constant of a
            program.
        InvalidSizeError: A range runs past its allocation.
    """
    _olMemcpyBatch(dst_device=dst_device, src_device=src_device, copies=copies)


def memcpy_strided(
    dst_ptr: Allocation | int,
    dst_device: Device | None,
    src_ptr: Allocation | int,
    src_device: Device | None,
    shape: StridedCopy,
) -> None:
    """(Extension) Copies a box of up to three dimensions, as `olMemcpy` copies a range. A box with a
    zero extent copies nothing.

    Args:
        dst_ptr: The first byte to write.
        dst_device: The device of `dst_ptr`; null or a host device for host memory.
        src_ptr: The first byte to read.
        src_device: The device of `src_ptr`; null or a host device for host memory.
        shape: The extents of the box, and its pitches on each side.

    Raises:
        InvalidArgumentError: The box touches freed memory, or the destination is a constant of a
            program.
        InvalidSizeError: `Shape->Size` is less than the size of the struct, or the box overflows an
            address or runs past its allocation.
    """
    _olMemcpyStrided(
        dst_ptr=dst_ptr,
        dst_device=dst_device,
        src_ptr=src_ptr,
        src_device=src_device,
        shape=shape,
    )


def mem_is_accessible(device: Device, ptr: Allocation | int, size: int) -> bool:
    """Tells whether a device can reach a whole range, without reading it.

    It can if the range lies in a host or managed allocation of the context, or in a device
    allocation made on `device`. For any other range the back end decides, and one that cannot tell
    says no.

    Args:
        device: The device.
        ptr: The start of the range.
        size: The bytes in the range.

    Returns:
        The answer.

    Raises:
        InvalidDeviceError: `Context` is given and `device` is not in it.
    """
    return _olMemIsAccessible(device=device, ptr=ptr, size=size)


def compatible_devices(prog_data: Buffer) -> list[Device]:
    """Visits the devices that take an image. Stopping early is a success.

    A platform that has no use for the image's format is not started.

    Args:
        prog_data: The image.
    """
    return _olIterateCompatibleDevices(prog_data=prog_data)


def launch_kernel(
    device: Device,
    kernel: Symbol,
    launch_size_args: KernelLaunchSizeArgs,
    properties: Sequence[KernelLaunchProp] = (),
    arg_ptrs: Sequence[Allocation | int] = (),
    arg_sizes: Sequence[int] = (),
) -> None:
    """Runs a kernel. The values of its arguments are read before the call returns.

    Args:
        device: The device to run it on.
        kernel: The kernel.
        launch_size_args: The geometry.
        properties: Further options.
        arg_ptrs: The address of each argument's value.
        arg_sizes: The bytes in each argument.

    Raises:
        InvalidArgumentError: `ArgPtrs == NULL && ArgSizes != NULL`
        InvalidArgumentError: `ArgPtrs != NULL && ArgSizes == NULL`
        InvalidArgumentError: `NumArgs > 0 && ArgPtrs == NULL`
        InvalidArgumentError: The back end can tell that the arguments do not fit the kernel, or the
            grid, a group or its shared memory is beyond the limits of the kernel or the device.
        InvalidSizeError: An argument has more than 1 MiB.
        InvalidEnumerationError: A property is unknown.
        UnsupportedError: The launch is cooperative and the device has no such launches, or the
            kernel is a plain one.
        InvalidDeviceError: `device` is not the device of `Queue`.
        InvalidContextError: `kernel` and `Queue` belong to different contexts.
        SymbolKindError: `kernel` is a variable.
    """
    _olLaunchKernel(
        device=device,
        kernel=kernel,
        launch_size_args=launch_size_args,
        properties=properties,
        arg_ptrs=arg_ptrs,
        arg_sizes=arg_sizes,
    )


def images(file: Buffer) -> list[bytes]:
    """(Extension) Visits the images in an executable, a shared library, an object file or an offload
    container. Stopping early is a success.

    A bare image is visited itself, and so is a shared library that holds none, since a CPU device
    could load it.

    Args:
        file: The file's contents. The callback must not change them.

    Raises:
        InvalidBinaryError: The file is empty, truncated, damaged, or none of those things.
    """
    return _olIterateImages(file=file)


def image_symbols(image: Buffer) -> list[ImageSymbol]:
    """(Extension) Visits an image's kernels, and then its global variables. Stopping early is a
    success.

    Every function that a CPU image exports counts as a kernel.

    Args:
        image: The image. The callback must not change it.

    Raises:
        InvalidBinaryError: The image does not parse.
        UnsupportedError: The image is LLVM bitcode or SPIR-V.
    """
    return _olIterateImageSymbols(image=image)


def read_image_global(
    image: Buffer,
    name: str,
    value: Allocation | Buffer | int,
    size: int | None = None,
) -> None:
    """(Extension) Reads the initial value of a variable. Where the loader will put an address, it
    gives the image's placeholder.

    Args:
        image: The image.
        name: The variable's name.
        value: Receives `size` bytes. It must not lie in the image.
        size: The bytes in the variable.

    Raises:
        InvalidBinaryError: The image does not parse.
        NotFoundError: The image has no such variable.
        InvalidSizeError: The variable has another size.
        UnsupportedError: The image is LLVM bitcode or SPIR-V, or the value's storage is
            `OL_IMAGE_STORAGE_UNKNOWN`.
    """
    _olReadImageGlobal(image=image, name=name, value=value, size=size)


def write_image_global(
    image: Allocation | Buffer | int,
    name: str,
    value: Buffer,
    image_size: int | None = None,
) -> None:
    """(Extension) Changes the initial value of a variable, so that programs made from the image
    afterwards start with it.

    In a fat binary it changes the code for every architecture. A call that fails changes nothing.

    Args:
        image: The image, which is changed in place.
        name: The variable's name.
        value: The new value. Neither it nor `name` may lie in the image.
        image_size: The bytes in the image.

    Raises:
        InvalidBinaryError: The image does not parse.
        NotFoundError: The image has no such variable.
        InvalidSizeError: The variable has another size.
        UnsupportedError: The image is LLVM bitcode or SPIR-V, or the value's storage is not
            `OL_IMAGE_STORAGE_PLAIN`.
    """
    _olWriteImageGlobal(image=image, name=name, value=value, image_size=image_size)


def image_format(image: Buffer) -> ImageFormat:
    """How it encodes its code.

    Args:
        image: The image.
    """
    return _olGetImageInfo.one(_ol_image_format_t, ImageInfo.FORMAT, image=image)


def image_architecture(image: Buffer) -> str:
    """What it was built for, such as `x86_64`, `sm_90a` or `gfx90a:xnack+`. A fat binary lists all of
    its own: `sm_80, sm_90`.

    Args:
        image: The image.
    """
    return _olGetImageInfo.text(ImageInfo.ARCHITECTURE, image=image)


def image_backend(image: Buffer) -> PlatformBackend:
    """The family of devices that it is for.

    Args:
        image: The image.
    """
    return _olGetImageInfo.one(_ol_platform_backend_t, ImageInfo.BACKEND, image=image)


def subscribe(callback: Callable[[Activity], object]) -> Subscriber:
    """(Extension) Has a callback hear of the activities that begin from now on.

    Args:
        callback: Called with each record.

    Returns:
        The new subscriber.
    """
    return _olSubscribe(callback=callback)


def flush_activities(wait: bool) -> None:
    """(Extension) Delivers the `END` records of all queued work that is done. A failure of that work
    goes into its record.

    The call also waits for other threads to deliver the records that they have taken. From a
    callback it does nothing.

    Args:
        wait: Whether to wait first for the work submitted so far.
    """
    _olFlushActivities(wait=wait)


def set_correlation_id(id: int) -> int:
    """(Extension) Sets the number that marks this thread's activities from now on. A thread starts
    with 0.

    Args:
        id: Any number.

    Returns:
        The number until now.
    """
    return _olSetCorrelationId(id=id)


def get_timestamp() -> int:
    """(Extension) Reads the clock that activities are timed by.

    Returns:
        The time.
    """
    return _olGetTimestamp()


__all__ = [
    "Errc",
    "UnknownError",
    "HostIoError",
    "InvalidBinaryError",
    "InvalidNullPointerError",
    "InvalidArgumentError",
    "NotFoundError",
    "OutOfResourcesError",
    "InvalidSizeError",
    "InvalidEnumerationError",
    "HostToolNotFoundError",
    "InvalidValueError",
    "UnimplementedError",
    "UnsupportedError",
    "AssembleFailureError",
    "CompileFailureError",
    "LinkFailureError",
    "BackendFailureError",
    "UninitializedError",
    "InvalidNullHandleError",
    "InvalidPlatformError",
    "InvalidDeviceError",
    "InvalidQueueError",
    "InvalidEventError",
    "InvalidContextError",
    "SymbolKindError",
    "PlatformBackend",
    "Transport",
    "PlatformInfo",
    "DeviceType",
    "DeviceLimit",
    "DeviceFpCapabilityFlags",
    "DeviceInfo",
    "ContextInfo",
    "AllocType",
    "MemoryRegisterFlags",
    "MemMigrationFlags",
    "MemInfo",
    "QueueInfo",
    "EventFlags",
    "EventInfo",
    "ProgramInfo",
    "SymbolKind",
    "SymbolInfo",
    "KernelLaunchPropType",
    "ImageFormat",
    "ImageStorage",
    "ImageInfo",
    "FaultAccess",
    "FaultInfo",
    "ActivityKind",
    "ActivityPhase",
    "Platform",
    "Device",
    "Context",
    "Queue",
    "Event",
    "Program",
    "Symbol",
    "Subscriber",
    "ErrorStruct",
    "CodeLocation",
    "Dimensions",
    "InitArgs",
    "Copy",
    "StridedCopy",
    "Import",
    "Module",
    "InitialValue",
    "KernelParameter",
    "KernelLaunchSizeArgs",
    "KernelLaunchProp",
    "ImageSymbol",
    "Activity",
    "init",
    "keep_alive_at_exit",
    "platforms",
    "serve",
    "devices",
    "create_context",
    "memcpy",
    "memcpy_batch",
    "memcpy_strided",
    "mem_is_accessible",
    "compatible_devices",
    "launch_kernel",
    "images",
    "image_symbols",
    "read_image_global",
    "write_image_global",
    "image_format",
    "image_architecture",
    "image_backend",
    "subscribe",
    "flush_activities",
    "set_correlation_id",
    "get_timestamp",
]

_ol_platform_handle_t = _k.HandleOf(Platform)
_ol_device_handle_t = _k.HandleOf(Device)
_ol_context_handle_t = _k.HandleOf(Context)
_ol_queue_handle_t = _k.HandleOf(Queue)
_ol_event_handle_t = _k.HandleOf(Event)
_ol_program_handle_t = _k.HandleOf(Program)
_ol_symbol_handle_t = _k.HandleOf(Symbol)
_ol_subscriber_handle_t = _k.HandleOf(Subscriber)
_ol_error_struct_t = _k.Struct(ErrorStruct, {"code": _ol_errc_t, "details": _k.TEXT})
_ol_code_location_t = _k.Struct(CodeLocation, {
    "function_name": _k.TEXT,
    "source_file": _k.TEXT,
    "line_number": _k.U32,
    "column_number": _k.U32,
})
_ol_dimensions_t = _k.Struct(Dimensions, {"x": _k.U32, "y": _k.U32, "z": _k.U32})
_ol_init_args_t = _k.Struct(InitArgs, {
    "size": _k.SIZE,
    "num_platforms": _k.U32,
    "platforms": _k.Array(_ol_platform_backend_t, "num_platforms"),
}, sized=True)
_ol_platform_iterate_cb_t = _calls.Callback({
    "platform": _k.Nullable(_ol_platform_handle_t),
    "user_data": _k.ADDRESS,
}, _k.BOOL)
_ol_platform_rpc_cb_t = _calls.Callback({"port": _k.ADDRESS, "num_lanes": _k.U32}, _k.U32)
_ol_device_iterate_cb_t = _calls.Callback({
    "device": _k.Nullable(_ol_device_handle_t),
    "user_data": _k.ADDRESS,
}, _k.BOOL)
_ol_copy_t = _k.Struct(Copy, {"dst_ptr": _k.ADDRESS, "src_ptr": _k.ADDRESS, "size": _k.SIZE})
_ol_strided_copy_t = _k.Struct(StridedCopy, {
    "size": _k.SIZE,
    "width": _k.SIZE,
    "rows": _k.SIZE,
    "planes": _k.SIZE,
    "dst_row_pitch": _k.SIZE,
    "dst_plane_pitch": _k.SIZE,
    "src_row_pitch": _k.SIZE,
    "src_plane_pitch": _k.SIZE,
}, sized=True)
_ol_host_function_cb_t = _calls.Callback({"user_data": _k.ADDRESS})
_ol_import_t = _k.Struct(Import, {"name": _k.TEXT, "address": _k.ADDRESS})
_ol_module_t = _k.Struct(Module, {"data": _k.Bytes("size"), "size": _k.SIZE})
_ol_initial_value_t = _k.Struct(InitialValue, {
    "name": _k.TEXT,
    "value": _k.Bytes("size"),
    "size": _k.SIZE,
    "optional": _k.BOOL,
})
_ol_kernel_parameter_t = _k.Struct(KernelParameter, {"offset": _k.SIZE, "size": _k.SIZE})
_ol_symbol_iterate_cb_t = _calls.Callback({
    "symbol": _k.Nullable(_ol_symbol_handle_t),
    "user_data": _k.ADDRESS,
}, _k.BOOL)
_ol_kernel_launch_size_args_t = _k.Struct(KernelLaunchSizeArgs, {
    "dimensions": _k.SIZE,
    "num_groups": _ol_dimensions_t,
    "group_size": _ol_dimensions_t,
    "dyn_shared_memory": _k.SIZE,
})
_ol_kernel_launch_prop_t = _k.Struct(KernelLaunchProp, {
    "type": _ol_kernel_launch_prop_type_t,
    "data": _k.ADDRESS,
})
_ol_image_symbol_t = _k.Struct(ImageSymbol, {
    "size": _k.SIZE,
    "name": _k.TEXT,
    "kind": _ol_symbol_kind_t,
    "knows_parameters": _k.BOOL,
    "num_parameters": _k.SIZE,
    "parameters": _k.Array(_ol_kernel_parameter_t, "num_parameters"),
    "variable_size": _k.SIZE,
    "storage": _ol_image_storage_t,
    "value_size": _k.SIZE,
    "value": _k.Bytes("value_size"),
}, sized=True)
_ol_image_iterate_cb_t = _calls.Callback({
    "image": _k.Bytes("image_size"),
    "image_size": _k.SIZE,
    "user_data": _k.ADDRESS,
}, _k.BOOL)
_ol_image_symbol_iterate_cb_t = _calls.Callback({
    "symbol": _k.Nullable(_k.Pointer(_ol_image_symbol_t)),
    "user_data": _k.ADDRESS,
}, _k.BOOL)
_ol_activity_t = _k.Struct(Activity, {
    "size": _k.SIZE,
    "kind": _ol_activity_kind_t,
    "phase": _ol_activity_phase_t,
    "id": _k.U64,
    "correlation_id": _k.U64,
    "thread_id": _k.U64,
    "code_location": _k.Nullable(_k.Pointer(_ol_code_location_t)),
    "device": _k.Nullable(_ol_device_handle_t),
    "queue": _k.Nullable(_ol_queue_handle_t),
    "status": _ol_errc_t,
    "call_time": _k.U64,
    "start_time": _k.U64,
    "end_time": _k.U64,
    "bytes": _k.SIZE,
    "dst": _k.ADDRESS,
    "dst_device": _k.Nullable(_ol_device_handle_t),
    "src": _k.ADDRESS,
    "src_device": _k.Nullable(_ol_device_handle_t),
    "shape": _k.Nullable(_k.Pointer(_ol_strided_copy_t)),
    "alloc_type": _ol_alloc_type_t,
    "program": _k.Nullable(_ol_program_handle_t),
    "symbol": _k.Nullable(_ol_symbol_handle_t),
    "symbol_name": _k.TEXT,
    "launch_size": _ol_kernel_launch_size_args_t,
    "num_args": _k.SIZE,
    "arg_ptrs": _k.Array(_k.ADDRESS, "num_args"),
    "arg_sizes": _k.Array(_k.SIZE, "num_args"),
}, sized=True)
_ol_activity_cb_t = _calls.Callback({
    "activity": _k.Nullable(_k.Pointer(_ol_activity_t)),
    "user_data": _k.ADDRESS,
})
_olInit = _calls.Function("olInit", {"init_args": _k.Nullable(_k.Pointer(_ol_init_args_t))}, needs_init=False)
_olKeepAliveAtExit = _calls.Function("olKeepAliveAtExit", {})
_olIteratePlatforms = _calls.Iteration("olIteratePlatforms", {
    "callback": _ol_platform_iterate_cb_t,
    "user_data": _k.Nullable(_k.ADDRESS),
})
_olPlatformRegisterRPCCallback = _calls.Function("olPlatformRegisterRPCCallback", {
    "platform": _ol_platform_handle_t,
    "callback": _ol_platform_rpc_cb_t,
})
_olServe = _calls.Function("olServe", {"transport": _ol_transport_t}, needs_init=False)
_olGetPlatformInfo = _calls.Query("olGetPlatformInfo", {"platform": _ol_platform_handle_t})
_olIterateDevices = _calls.Iteration("olIterateDevices", {
    "callback": _ol_device_iterate_cb_t,
    "user_data": _k.Nullable(_k.ADDRESS),
})
_olSetDeviceLimit = _calls.Function("olSetDeviceLimit", {
    "device": _ol_device_handle_t,
    "limit": _ol_device_limit_t,
    "value": _k.SIZE,
})
_olGetDeviceLimit = _calls.Function("olGetDeviceLimit", {
    "device": _ol_device_handle_t,
    "limit": _ol_device_limit_t,
    "value": _k.Output(_k.SIZE),
})
_olGetDeviceInfo = _calls.Query("olGetDeviceInfo", {"device": _ol_device_handle_t})
_olCreateContext = _calls.Constructor("olCreateContext", {
    "devices_count": _k.SIZE,
    "devices": _k.Array(_ol_device_handle_t, "devices_count"),
    "context": _k.Output(_ol_context_handle_t),
})
_olGetContextInfo = _calls.Query("olGetContextInfo", {"context": _ol_context_handle_t})
_olMemAlloc = _calls.Allocator("olMemAlloc", {
    "context": _ol_context_handle_t,
    "device": _ol_device_handle_t,
    "type": _ol_alloc_type_t,
    "size": _k.SIZE,
    "allocation_out": _k.Output(_k.ADDRESS),
}, extent="size")
_olMemAllocHost = _calls.Allocator("olMemAllocHost", {
    "context": _ol_context_handle_t,
    "device": _ol_device_handle_t,
    "size": _k.SIZE,
    "allocation_out": _k.Output(_k.ADDRESS),
}, extent="size")
_olMemAllocAligned = _calls.Allocator("olMemAllocAligned", {
    "context": _ol_context_handle_t,
    "device": _ol_device_handle_t,
    "type": _ol_alloc_type_t,
    "size": _k.SIZE,
    "alignment": _k.SIZE,
    "allocation_out": _k.Output(_k.ADDRESS),
}, extent="size")
_olMemAllocAlignedHost = _calls.Allocator("olMemAllocAlignedHost", {
    "context": _ol_context_handle_t,
    "device": _ol_device_handle_t,
    "size": _k.SIZE,
    "alignment": _k.SIZE,
    "allocation_out": _k.Output(_k.ADDRESS),
}, extent="size")
_olMemTrim = _calls.Function("olMemTrim", {"context": _ol_context_handle_t})
_olMemcpy = _calls.Function("olMemcpy", {
    "queue": _k.Nullable(_ol_queue_handle_t),
    "dst_ptr": _k.Range("size", writable=True),
    "dst_device": _k.Nullable(_ol_device_handle_t),
    "src_ptr": _k.Range("size"),
    "src_device": _k.Nullable(_ol_device_handle_t),
    "size": _k.SIZE,
})
_olMemcpyBatch = _calls.Function("olMemcpyBatch", {
    "queue": _k.Nullable(_ol_queue_handle_t),
    "dst_device": _k.Nullable(_ol_device_handle_t),
    "src_device": _k.Nullable(_ol_device_handle_t),
    "num_copies": _k.SIZE,
    "copies": _k.Array(_ol_copy_t, "num_copies"),
})
_olMemcpyStrided = _calls.Function("olMemcpyStrided", {
    "queue": _k.Nullable(_ol_queue_handle_t),
    "dst_ptr": _k.ADDRESS,
    "dst_device": _k.Nullable(_ol_device_handle_t),
    "src_ptr": _k.ADDRESS,
    "src_device": _k.Nullable(_ol_device_handle_t),
    "shape": _k.Pointer(_ol_strided_copy_t),
})
_olMemFill = _calls.Function("olMemFill", {
    "queue": _ol_queue_handle_t,
    "ptr": _k.Range("fill_size", writable=True),
    "pattern_size": _k.SIZE,
    "pattern_ptr": _k.Bytes("pattern_size"),
    "fill_size": _k.SIZE,
})
_olMemPrefetch = _calls.Function("olMemPrefetch", {
    "queue": _ol_queue_handle_t,
    "count": _k.SIZE,
    "mems": _k.Array(_k.ADDRESS, "count"),
    "sizes": _k.Array(_k.SIZE, "count"),
    "flags": _ol_mem_migration_flags_t,
})
_olMemRegister = _calls.Function("olMemRegister", {
    "device": _ol_device_handle_t,
    "ptr": _k.ADDRESS,
    "size": _k.SIZE,
    "flags": _ol_memory_register_flags_t,
    "pinned_ptr": _k.Output(_k.ADDRESS),
})
_olMemUnregister = _calls.Function("olMemUnregister", {
    "device": _ol_device_handle_t,
    "ptr": _k.ADDRESS,
    "flags": _ol_memory_register_flags_t,
})
_olMemIsAccessible = _calls.Function("olMemIsAccessible", {
    "context": _k.Nullable(_ol_context_handle_t),
    "device": _ol_device_handle_t,
    "ptr": _k.ADDRESS,
    "size": _k.SIZE,
    "is_accessible": _k.Output(_k.BOOL),
})
_olGetMemInfo = _calls.Query("olGetMemInfo", {"context": _ol_context_handle_t, "ptr": _k.ADDRESS})
_olMemReserve = _calls.Function("olMemReserve", {
    "context": _ol_context_handle_t,
    "device": _ol_device_handle_t,
    "address": _k.Nullable(_k.ADDRESS),
    "size": _k.SIZE,
    "start": _k.Output(_k.ADDRESS),
})
_olMemAllocAt = _calls.Allocator("olMemAllocAt", {
    "context": _ol_context_handle_t,
    "device": _ol_device_handle_t,
    "address": _k.ADDRESS,
    "size": _k.SIZE,
}, extent="size")
_olCreateQueue = _calls.Constructor("olCreateQueue", {
    "context": _ol_context_handle_t,
    "device": _ol_device_handle_t,
    "queue": _k.Output(_ol_queue_handle_t),
})
_olSyncQueue = _calls.Function("olSyncQueue", {"queue": _ol_queue_handle_t})
_olQueryQueue = _calls.Function("olQueryQueue", {
    "queue": _ol_queue_handle_t,
    "is_queue_work_completed": _k.Output(_k.BOOL),
})
_olWaitEvents = _calls.Function("olWaitEvents", {
    "queue": _ol_queue_handle_t,
    "events": _k.Array(_ol_event_handle_t, "num_events"),
    "num_events": _k.SIZE,
})
_olLaunchHostFunction = _calls.Function("olLaunchHostFunction", {
    "queue": _ol_queue_handle_t,
    "callback": _ol_host_function_cb_t,
    "user_data": _k.Nullable(_k.ADDRESS),
})
_olGetQueueInfo = _calls.Query("olGetQueueInfo", {"queue": _ol_queue_handle_t})
_olCreateEvent = _calls.Constructor("olCreateEvent", {
    "queue": _ol_queue_handle_t,
    "flags": _ol_event_flags_t,
    "event": _k.Output(_ol_event_handle_t),
})
_olRecordEvent = _calls.Function("olRecordEvent", {"event": _ol_event_handle_t})
_olSyncEvent = _calls.Function("olSyncEvent", {"event": _ol_event_handle_t})
_olGetEventElapsedTime = _calls.Function("olGetEventElapsedTime", {
    "start_event": _ol_event_handle_t,
    "end_event": _ol_event_handle_t,
    "elapsed_time": _k.Output(_k.FLOAT),
})
_olGetEventInfo = _calls.Query("olGetEventInfo", {"event": _ol_event_handle_t})
_olCreateProgram = _calls.Constructor("olCreateProgram", {
    "context": _ol_context_handle_t,
    "device": _ol_device_handle_t,
    "prog_data": _k.Bytes("prog_data_size"),
    "prog_data_size": _k.SIZE,
    "program": _k.Output(_ol_program_handle_t),
})
_olCreateProgramWithImports = _calls.Constructor("olCreateProgramWithImports", {
    "context": _ol_context_handle_t,
    "device": _ol_device_handle_t,
    "prog_data": _k.Bytes("prog_data_size"),
    "prog_data_size": _k.SIZE,
    "num_imports": _k.SIZE,
    "imports": _k.Array(_ol_import_t, "num_imports"),
    "program": _k.Output(_ol_program_handle_t),
})
_olBuildProgram = _calls.Constructor("olBuildProgram", {
    "context": _ol_context_handle_t,
    "device": _ol_device_handle_t,
    "num_modules": _k.SIZE,
    "modules": _k.Array(_ol_module_t, "num_modules"),
    "num_values": _k.SIZE,
    "values": _k.Array(_ol_initial_value_t, "num_values"),
    "program": _k.Output(_ol_program_handle_t),
})
_olRunDestructors = _calls.Function("olRunDestructors", {"program": _ol_program_handle_t})
_olIsValidBinary = _calls.Function("olIsValidBinary", {
    "device": _ol_device_handle_t,
    "prog_data": _k.Bytes("prog_data_size"),
    "prog_data_size": _k.SIZE,
    "valid": _k.Output(_k.BOOL),
})
_olCheckBinary = _calls.Function("olCheckBinary", {
    "device": _ol_device_handle_t,
    "prog_data": _k.Bytes("prog_data_size"),
    "prog_data_size": _k.SIZE,
})
_olIterateCompatibleDevices = _calls.Iteration("olIterateCompatibleDevices", {
    "prog_data": _k.Bytes("prog_data_size"),
    "prog_data_size": _k.SIZE,
    "callback": _ol_device_iterate_cb_t,
    "user_data": _k.Nullable(_k.ADDRESS),
})
_olGetProgramInfo = _calls.Query("olGetProgramInfo", {"program": _ol_program_handle_t})
_olGetSymbol = _calls.Function("olGetSymbol", {
    "program": _ol_program_handle_t,
    "name": _k.TEXT,
    "kind": _ol_symbol_kind_t,
    "symbol": _k.Output(_ol_symbol_handle_t),
})
_olIterateSymbols = _calls.Iteration("olIterateSymbols", {
    "program": _ol_program_handle_t,
    "kind": _ol_symbol_kind_t,
    "callback": _ol_symbol_iterate_cb_t,
    "user_data": _k.Nullable(_k.ADDRESS),
})
_olReadGlobal = _calls.Function("olReadGlobal", {
    "symbol": _ol_symbol_handle_t,
    "size": _k.SIZE,
    "value": _k.Range("size", writable=True),
})
_olWriteGlobal = _calls.Function("olWriteGlobal", {
    "symbol": _ol_symbol_handle_t,
    "size": _k.SIZE,
    "value": _k.Bytes("size"),
})
_olGetSymbolInfo = _calls.Query("olGetSymbolInfo", {"symbol": _ol_symbol_handle_t})
_olLaunchKernel = _calls.Function("olLaunchKernel", {
    "queue": _k.Nullable(_ol_queue_handle_t),
    "device": _ol_device_handle_t,
    "kernel": _ol_symbol_handle_t,
    "launch_size_args": _k.Pointer(_ol_kernel_launch_size_args_t),
    "properties": _k.Terminated(_ol_kernel_launch_prop_t),
    "num_args": _k.SIZE,
    "arg_ptrs": _k.Array(_k.ADDRESS, "num_args"),
    "arg_sizes": _k.Array(_k.SIZE, "num_args"),
})
_olCalculateOptimalOccupancy = _calls.Function("olCalculateOptimalOccupancy", {
    "device": _ol_device_handle_t,
    "kernel": _ol_symbol_handle_t,
    "shared_memory": _k.SIZE,
    "group_size": _k.Output(_k.SIZE),
})
_olGetKernelMaxCooperativeGroupCount = _calls.Function("olGetKernelMaxCooperativeGroupCount", {
    "device": _ol_device_handle_t,
    "kernel": _ol_symbol_handle_t,
    "launch_size_args": _k.Pointer(_ol_kernel_launch_size_args_t),
    "max_group_count": _k.Output(_k.U32),
})
_olIterateImages = _calls.Iteration("olIterateImages", {
    "file": _k.Bytes("file_size"),
    "file_size": _k.SIZE,
    "callback": _ol_image_iterate_cb_t,
    "user_data": _k.Nullable(_k.ADDRESS),
})
_olIterateImageSymbols = _calls.Iteration("olIterateImageSymbols", {
    "image": _k.Bytes("image_size"),
    "image_size": _k.SIZE,
    "callback": _ol_image_symbol_iterate_cb_t,
    "user_data": _k.Nullable(_k.ADDRESS),
})
_olReadImageGlobal = _calls.Function("olReadImageGlobal", {
    "image": _k.Bytes("image_size"),
    "image_size": _k.SIZE,
    "name": _k.TEXT,
    "size": _k.SIZE,
    "value": _k.Range("size", writable=True),
})
_olWriteImageGlobal = _calls.Function("olWriteImageGlobal", {
    "image": _k.Range("image_size", writable=True),
    "image_size": _k.SIZE,
    "name": _k.TEXT,
    "size": _k.SIZE,
    "value": _k.Bytes("size"),
})
_olGetImageInfo = _calls.Query("olGetImageInfo", {"image": _k.Bytes("image_size"), "image_size": _k.SIZE})
_olGuardMemory = _calls.Function("olGuardMemory", {"context": _ol_context_handle_t, "poison": _k.U32})
_olGetFaultInfo = _calls.Query("olGetFaultInfo", {"device": _ol_device_handle_t})
_olSubscribe = _calls.Constructor("olSubscribe", {
    "callback": _ol_activity_cb_t,
    "user_data": _k.Nullable(_k.ADDRESS),
    "subscriber": _k.Output(_ol_subscriber_handle_t),
}, needs_init=False)
_olFlushActivities = _calls.Function("olFlushActivities", {"wait": _k.BOOL}, needs_init=False)
_olSetCorrelationId = _calls.Function("olSetCorrelationId", {
    "id": _k.U64,
    "previous": _k.Output(_k.U64),
}, needs_init=False)
_olGetTimestamp = _calls.Function("olGetTimestamp", {"nanoseconds": _k.Output(_k.U64)}, needs_init=False)

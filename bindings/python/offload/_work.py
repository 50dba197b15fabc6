"""Copies and launches that work out from their arguments what the C API must be told."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from . import _api
from ._api import AllocType, Context, Device, Dimensions, Queue, Symbol
from ._buffers import Buffer, Lent, address_of, contiguous_view_of, pack, unpack, view_of
from ._objects import Allocation


class _Axis(NamedTuple):
    length: int
    pitch: int


class _End(NamedTuple):
    """One end of a copy: runs of `width` bytes, repeated along `axes`, innermost first."""

    address: int
    device: Device | None
    nbytes: int
    width: int
    axes: Sequence[_Axis] = ()

    @property
    def is_regular(self) -> bool:
        """Whether a strided copy can describe it."""
        return len(self.axes) <= 2 and all(axis.pitch > 0 for axis in self.axes)


def copy(dst: Allocation | Buffer, src: Allocation | Buffer, *, queue: Queue | None = None) -> None:
    """Copies all the bytes of `src` to `dst`, which must have as many. An array's elements go in C's order.

    An array may have any strides. With a queue, the call returns at once and both are kept alive until the copy is done; leave
    their contents alone until then.
    """
    to, source = _end(dst, writable=True), _end(src, writable=False)
    if to.nbytes != source.nbytes:
        raise ValueError(f"the sizes differ: dst has {to.nbytes} bytes, and src has {source.nbytes}")
    if to.nbytes == 0:
        return
    runner = _api if queue is None else queue
    places = (to.address, to.device, source.address, source.device)
    if not source.is_regular or (to.axes and source.axes):
        packed, view = bytearray(source.nbytes), view_of(src)
        _in_turn(queue, lambda: pack(packed, view))
        copy(dst, packed, queue=queue)
    elif not to.is_regular:
        packed, view = bytearray(source.nbytes), view_of(dst, writable=True)
        copy(packed, src, queue=queue)
        _in_turn(queue, lambda: unpack(view, packed))
    elif to.axes or source.axes:
        runner.memcpy_strided(*places, _shape(to, source))
    else:
        runner.memcpy(*places, to.nbytes)


def _in_turn(queue: Queue | None, step: Callable[[], None]) -> None:
    if queue is None:
        step()
    else:
        queue.launch_host_function(step)


def _end(memory: Allocation | Buffer, *, writable: bool) -> _End:
    if isinstance(memory, Allocation):
        address = memory._borrow()
        is_hosts = not memory.nbytes or _type_of(memory) == AllocType.HOST
        return _End(address, None if is_hosts else _source(memory, Device), memory.nbytes, memory.nbytes)
    view = view_of(memory, writable=writable)
    if view.c_contiguous:
        return _End(address_of(view), None, view.nbytes, view.nbytes)
    width = view.itemsize
    axes: list[_Axis] = []
    for length, pitch in reversed(list(zip(view.shape or (), view.strides or (), strict=True))):
        if length == 1:
            continue
        if not axes and pitch == width:
            width *= length
        elif axes and pitch == axes[-1].length * axes[-1].pitch:
            axes[-1] = _Axis(axes[-1].length * length, axes[-1].pitch)
        else:
            axes.append(_Axis(length, pitch))
    return _End(address_of(view), None, view.nbytes, width, axes)


def _shape(to: _End, source: _End) -> _api.StridedCopy:
    strided = to if to.axes else source
    rows, planes = (*strided.axes, _Axis(1, strided.axes[0].length * strided.axes[0].pitch))[:2]
    gapped, packed = (rows.pitch, planes.pitch), (strided.width, strided.width * rows.length)
    pitches = (*gapped, *packed) if to.axes else (*packed, *gapped)
    return _api.StridedCopy(strided.width, rows.length, planes.length, *pitches)


def host_view(allocation: Allocation) -> memoryview:
    """The bytes of a host or managed allocation, for `numpy.frombuffer`. The memory lasts as long as the view."""
    address = allocation._borrow()
    if allocation.nbytes and _type_of(allocation) == AllocType.DEVICE:
        raise ValueError("the host cannot reach device memory; copy it instead")
    array: Any = (ctypes.c_ubyte * allocation.nbytes).from_address(address)
    array.lender = address
    return memoryview(array).cast("B")


def launch(
    kernel: Symbol,
    *args: Allocation | Buffer,
    groups: int | Sequence[int] = 1,
    group_size: int | Sequence[int] = 1,
    shared_memory: int = 0,
    cooperative: bool = False,
    queue: Queue | None = None,
) -> None:
    """Runs a kernel over `groups` groups of `group_size` items, each with up to three axes.

    An allocation is passed as its address, and lives until the kernel has run. Any other argument is passed by value, and must
    have its C type: `numpy.int32(n)`, `ctypes.c_float(x)`, a `ctypes.Structure`, or `bytes`.
    """
    if not isinstance(kernel, Symbol):
        raise TypeError(f"kernel: expected Symbol, not {type(kernel).__name__}")
    values = [_argument(index, value) for index, value in enumerate(args)]
    size = _api.KernelLaunchSizeArgs(3, _dimensions(groups), _dimensions(group_size), shared_memory)
    properties = []
    if cooperative:
        yes = address_of(memoryview(b"\1"))
        properties.append(_api.KernelLaunchProp(_api.KernelLaunchPropType.IS_COOPERATIVE, yes))
    if queue is not None:
        device = queue.device
    elif kernel._sources:
        device = _source(kernel._sources[0], Device)
    else:
        raise ValueError("a kernel from another language's program needs a queue")
    addresses, sizes = [address for address, _ in values], [nbytes for _, nbytes in values]
    (_api if queue is None else queue).launch_kernel(device, kernel, size, properties, addresses, sizes)


def _argument(index: int, value: Any) -> tuple[Lent, int]:
    """Its address and size."""
    if isinstance(value, Allocation):
        memory = value._borrow()
        pointer = ctypes.c_void_p(memory)
        return Lent(ctypes.addressof(pointer), (pointer, memory)), ctypes.sizeof(pointer)
    if type(value) in (bool, int, float):
        raise TypeError(f"argument {index} has no C type; write numpy.int32(n) or ctypes.c_float(x)")
    view = contiguous_view_of(value)
    if view.ndim and not isinstance(value, bytes):
        raise TypeError(f"argument {index} is an array on the host; copy it to an allocation, and pass that")
    return address_of(view), view.nbytes


def _dimensions(extent: int | Sequence[int]) -> Dimensions:
    axes = list(extent) if isinstance(extent, Sequence) else [extent]
    if not 1 <= len(axes) <= 3:
        raise ValueError(f"a launch has one to three axes, not {len(axes)}")
    return Dimensions(*[*axes, 1, 1][:3])


def _type_of(allocation: Allocation) -> AllocType:
    context: Context = _source(allocation, Context)
    return context.mem_type(allocation)


def _source(made: Any, cls: type) -> Any:
    return next(source for source in made._sources if isinstance(source, cls))

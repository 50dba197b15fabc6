"""The buffer protocol: where an object's bytes are, and whether the library may touch them."""

from __future__ import annotations

import ctypes
import re
from typing import Any, Protocol, TypeAlias


class _Exporter(Protocol):
    def __buffer__(self, flags: int, /) -> memoryview: ...


class _NumpyValue(Protocol):
    """NumPy's stubs declare `__buffer__` only from Python 3.12 on."""

    @property
    def __array_interface__(self) -> Any: ...


Buffer: TypeAlias = _Exporter | _NumpyValue
"""Host memory: a NumPy array, `bytes`, a `bytearray`, or anything else with the buffer protocol."""


class Lent(int):
    """An address, which keeps what it points into alive and in place."""

    lender: object

    def __new__(cls, address: int, lender: object) -> Lent:
        self = super().__new__(cls, address)
        self.lender = lender
        return self


def view_of(buffer: Any, *, writable: bool = False) -> memoryview:
    view = memoryview(buffer)
    if writable and view.readonly:
        raise ValueError("the buffer is read-only")
    # The names of a struct's fields stand between colons.
    if "O" in view.format and "O" in re.sub(":[^:]*:", "", view.format):
        raise TypeError("the buffer holds Python objects, not plain data")
    return view


def contiguous_view_of(buffer: Any, *, writable: bool = False) -> memoryview:
    view = view_of(buffer, writable=writable)
    if not view.c_contiguous:
        raise ValueError("the buffer is not contiguous in C's order; see numpy.ascontiguousarray")
    return view


class _PyBuffer(ctypes.Structure):
    """`Py_buffer` of the stable ABI. ctypes itself gives the address of writable, contiguous buffers only."""

    _fields_ = (("buf", ctypes.c_size_t), ("rest", ctypes.c_size_t * 9))


_PYBUF_RECORDS_RO = 0x1C
_get_buffer = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.POINTER(_PyBuffer), ctypes.c_int)(
    ("PyObject_GetBuffer", ctypes.pythonapi)
)
_release_buffer = ctypes.PYFUNCTYPE(None, ctypes.POINTER(_PyBuffer))(("PyBuffer_Release", ctypes.pythonapi))
_from_contiguous = ctypes.PYFUNCTYPE(
    ctypes.c_int, ctypes.POINTER(_PyBuffer), ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_char
)(("PyBuffer_FromContiguous", ctypes.pythonapi))


def address_of(view: memoryview) -> Lent:
    """That of the first element."""
    raw = _PyBuffer()
    _get_buffer(view, raw, _PYBUF_RECORDS_RO)
    address = Lent(raw.buf, view)
    _release_buffer(raw)
    return address


def pack(packed: bytearray, view: memoryview) -> None:
    """Gathers the elements in C's order."""
    memoryview(packed)[:] = view.tobytes()


def unpack(view: memoryview, packed: bytearray) -> None:
    """The reverse, which a `memoryview` can do for one axis only."""
    raw = _PyBuffer()
    _get_buffer(view, raw, _PYBUF_RECORDS_RO)
    try:
        _from_contiguous(raw, address_of(memoryview(packed)), view.nbytes, b"C")
    finally:
        _release_buffer(raw)

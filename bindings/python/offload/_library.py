"""Loads and starts liboffload, and turns its results into exceptions."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from ._api import Errc

_SONAME = "liboffload.so.0"

# The part of an installed tree that a wheel carries. A checkout has none, and leaves the search to the system's loader.
_TREE = Path(__file__).parent / "_tree"
_dll = ctypes.CDLL(str(_TREE / "lib" / _SONAME) if _TREE.is_dir() else _SONAME)


def get_include() -> str:
    """The folder that holds `offload/device.h`, to give to the compiler of a kernel with `-I`."""
    if not _TREE.is_dir():
        raise FileNotFoundError("only the package from the wheel carries the headers")
    return str(_TREE / "include")


class Error(Exception):
    """A call of the library failed. Each code has a subclass."""

    code: Errc
    _by_code: ClassVar[dict[int, type[Error]]] = {}

    def __init_subclass__(cls) -> None:
        if "code" in vars(cls):
            Error._by_code.setdefault(cls.code, cls)


class _Record(ctypes.Structure):
    _fields_ = (("code", ctypes.c_uint32), ("details", ctypes.c_char_p))


@functools.cache
def entry(name: str) -> Callable[..., int | None]:
    """A function of the library, which takes ctypes values. Other threads run meanwhile."""
    function = _dll[name]
    function.restype = ctypes.c_void_p
    return function


def check(result: int | None) -> None:
    if result:
        record = _Record.from_address(result)
        error = Error._by_code.get(record.code, Error)(record.details.decode(errors="replace"))
        error.code = getattr(error, "code", record.code)
        raise error


@functools.cache
def start() -> None:
    """Takes a reference that is never dropped, so that no order of destruction can outlive the library."""
    check(entry("olInit")(None))

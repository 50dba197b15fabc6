"""How each C type crosses between Python and the library. `_api` describes every signature with these."""

from __future__ import annotations

import ctypes
import dataclasses
import enum
import operator
from collections.abc import Mapping
from typing import Any

from ._buffers import address_of, contiguous_view_of
from ._lifetime import Resource
from ._objects import Allocation, Handle, Object


@dataclasses.dataclass
class Frame:
    """What one call has borrowed."""

    memory: list[object] = dataclasses.field(default_factory=list)
    handles: list[object] = dataclasses.field(default_factory=list)
    objects: list[Object] = dataclasses.field(default_factory=list)
    callbacks: list[Any] = dataclasses.field(default_factory=list)
    output: Any = None


class Kind:
    ctype: Any = ctypes.c_void_p

    def pack(self, value: Any, frame: Frame) -> Any:
        """Gives an instance of `ctype`."""
        raise NotImplementedError

    def unpack(self, raw: Any) -> Any:
        """Takes what ctypes makes of a `ctype` in a struct."""
        return raw


class Scalar(Kind):
    def __init__(self, ctype: Any) -> None:
        self.ctype = ctype

    def pack(self, value: Any, frame: Frame) -> Any:
        return self.ctype(value)


class Integer(Scalar):
    def pack(self, value: Any, frame: Frame) -> Any:
        number = operator.index(value)
        raw = self.ctype(number)
        if (raw.value or 0) != number:
            raise OverflowError(f"{number} does not fit in {ctypes.sizeof(raw)} bytes with no sign")
        return raw

    def unpack(self, raw: Any) -> Any:
        return raw or 0


class Enumeration(Integer):
    def __init__(self, cls: type[enum.Enum]) -> None:
        self.ctype, self.cls = ctypes.c_uint32, cls

    def pack(self, value: Any, frame: Frame) -> Any:
        if isinstance(value, enum.Enum) and not isinstance(value, self.cls):
            raise TypeError(f"expected {self.cls.__name__}, not {type(value).__name__}")
        return super().pack(value, frame)

    def unpack(self, raw: Any) -> Any:
        try:
            return self.cls(raw)
        except ValueError:  # From a later release.
            return raw


class Text(Kind):
    ctype = ctypes.c_char_p

    def pack(self, value: Any, frame: Frame) -> Any:
        encoded = str.encode(value, errors="surrogateescape")
        if b"\0" in encoded:
            raise ValueError("the text holds a null character")
        frame.memory.append(encoded)
        return ctypes.c_char_p(encoded)

    def unpack(self, raw: Any) -> Any:
        return (raw or b"").decode(errors="surrogateescape")


class Address(Integer):
    def pack(self, value: Any, frame: Frame) -> Any:
        # An array of one integer would pass for an index.
        if not isinstance(value, int | Allocation):
            raise TypeError(f"expected an Allocation or an address, not {type(value).__name__}")
        address = value._borrow() if isinstance(value, Allocation) else value
        frame.memory.append(address)
        return super().pack(address, frame)


BOOL, CHAR, FLOAT = Scalar(ctypes.c_bool), Scalar(ctypes.c_char), Scalar(ctypes.c_float)
U32, U64, SIZE = Integer(ctypes.c_uint32), Integer(ctypes.c_uint64), Integer(ctypes.c_size_t)
TEXT, ADDRESS = Text(), Address(ctypes.c_void_p)


class HandleOf(Kind):
    def __init__(self, cls: type[Handle]) -> None:
        self.cls = cls

    def pack(self, value: Any, frame: Frame) -> Any:
        if not isinstance(value, self.cls):
            raise TypeError(f"expected {self.cls.__name__}, not {type(value).__name__}")
        frame.handles.append(value._borrow())
        frame.objects.append(value)
        return ctypes.c_void_p(value._value)

    def unpack(self, raw: Any) -> Any:
        return raw and (Handle._known.get(raw) or self.cls._over(Resource(raw)))


class Nullable(Kind):
    def __init__(self, kind: Kind) -> None:
        self.ctype, self.kind = kind.ctype, kind

    def pack(self, value: Any, frame: Frame) -> Any:
        return self.ctype() if value is None else self.kind.pack(value, frame)

    def unpack(self, raw: Any) -> Any:
        return self.kind.unpack(raw) if raw else None


class Pointer(Kind):
    """To one value."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind

    def pack(self, value: Any, frame: Frame) -> Any:
        return _pack_array(self.kind, [value], frame)

    def unpack(self, raw: Any) -> Any:
        return unpack_array(self.kind, raw, 1)[0]


class Output(Pointer):
    """To room for the result."""

    def pack(self, value: Any, frame: Frame) -> Any:
        frame.output = (self.kind.ctype * 1)()
        return frame.output


class Terminated(Pointer):
    """To values of which the last is all zeros."""

    def pack(self, value: Any, frame: Frame) -> Any:
        return _pack_array(self.kind, list(value), frame, spare=1)


def _pack_array(kind: Kind, values: list[Any], frame: Frame, spare: int = 0) -> Any:
    array = (kind.ctype * (len(values) + spare))(*(kind.pack(value, frame) for value in values))
    frame.memory.append(array)
    return ctypes.c_void_p(ctypes.addressof(array) if len(array) else None)


def unpack_array(kind: Kind, address: int | None, count: int) -> list[Any]:
    return [kind.unpack(raw) for raw in (kind.ctype * count).from_address(address)] if address else []


class Counted(Kind):
    """A pointer whose extent is given by the sibling named `count`."""

    def __init__(self, count: str) -> None:
        self.count = count

    def pack_counted(self, value: Any, frame: Frame) -> tuple[Any, int | None]:
        """Gives the pointer, and how much lies there if that is known."""
        raise NotImplementedError

    def unpack_counted(self, raw: Any, count: int) -> Any:
        raise NotImplementedError


class Array(Counted):
    def __init__(self, kind: Kind, count: str) -> None:
        self.kind, self.count = kind, count

    def pack_counted(self, value: Any, frame: Frame) -> tuple[Any, int | None]:
        values = list(value)
        return _pack_array(self.kind, values, frame), len(values)

    def unpack_counted(self, raw: Any, count: int) -> Any:
        return unpack_array(self.kind, raw, count)


class Bytes(Counted):
    def __init__(self, count: str, *, writable: bool = False) -> None:
        self.count, self.writable = count, writable

    def pack_counted(self, value: Any, frame: Frame) -> tuple[Any, int | None]:
        view = contiguous_view_of(value, writable=self.writable)
        return ADDRESS.pack(address_of(view), frame), view.nbytes

    def unpack_counted(self, raw: Any, count: int) -> Any:
        return ctypes.string_at(raw, count) if raw else b""


class Range(Bytes):
    """A buffer, an allocation or a bare address."""

    def pack_counted(self, value: Any, frame: Frame) -> tuple[Any, int | None]:
        if isinstance(value, int | Allocation):
            return ADDRESS.pack(value, frame), value.nbytes if isinstance(value, Allocation) else None
        return super().pack_counted(value, frame)


class Members:
    """The fields of a struct, or the parameters of a function or callback."""

    def __init__(self, kinds: Mapping[str, Kind]) -> None:
        self.kinds = kinds
        self.counts = {kind.count for kind in kinds.values() if isinstance(kind, Counted)}

    def pack(self, values: Mapping[str, Any], frame: Frame) -> dict[str, Any]:
        """A count that is left out, or is None, is that of what it counts."""
        raw: dict[str, Any] = dict.fromkeys(self.kinds)
        found: dict[str, dict[str, int]] = {count: {} for count in self.counts}
        for name, kind in self.kinds.items():
            try:
                if isinstance(kind, Counted):
                    raw[name], count = kind.pack_counted(values[name], frame)
                    if count is not None:
                        found[kind.count][name] = count
                elif name not in found:
                    raw[name] = kind.pack(values.get(name), frame)
            except (TypeError, ValueError, OverflowError) as error:
                error.args = (f"{name}: {error}",)
                raise
        for name, extents in found.items():
            raw[name] = self.kinds[name].pack(_settle(name, values.get(name), extents), frame)
        return raw

    def unpack(self, raw: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: kind.unpack_counted(raw[name], raw[kind.count])
            if isinstance(kind, Counted)
            else kind.unpack(raw[name])
            for name, kind in self.kinds.items()
            if name not in self.counts
        }


def _settle(name: str, given: int | None, extents: dict[str, int]) -> int:
    if given is not None:
        for other, extent in extents.items():
            if given > extent:
                raise ValueError(f"{name} is {given}, but {other} has only {extent} bytes")
        return given
    if not extents:
        raise TypeError(f"{name} must be given with a bare address")
    if len(set(extents.values())) > 1:
        raise ValueError("the sizes differ: " + ", ".join(f"{it} has {n}" for it, n in extents.items()))
    return next(iter(extents.values()))


class Struct(Kind):
    """A dataclass. It has no field for a count, nor for the size with which a `sized` struct begins."""

    def __init__(self, cls: type, kinds: Mapping[str, Kind], *, sized: bool = False) -> None:
        self.cls, self.members = cls, Members(kinds)
        fields = [(name, kind.ctype) for name, kind in kinds.items()]
        self.ctype = type(cls.__name__, (ctypes.Structure,), {"_fields_": fields})
        self.implied = {"size": ctypes.sizeof(self.ctype)} if sized else {}

    def pack(self, value: Any, frame: Frame) -> Any:
        if not isinstance(value, self.cls):
            raise TypeError(f"expected {self.cls.__name__}, not {type(value).__name__}")
        return self.ctype(**self.members.pack(vars(value) | self.implied, frame))

    def unpack(self, raw: Any) -> Any:
        fields = self.members.unpack({name: getattr(raw, name) for name in self.members.kinds})
        return self.cls(**{name: value for name, value in fields.items() if name not in self.implied})

"""What the classes of handles have in common, and the class of allocations."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from ctypes import c_void_p
from typing import TYPE_CHECKING, ClassVar, NoReturn
from weakref import WeakValueDictionary

from . import _lifetime
from ._buffers import Lent
from ._library import check, entry
from ._lifetime import Resource

if TYPE_CHECKING:
    from typing_extensions import Self


class Object:
    _value: int
    _resource: Resource | None
    _sources: Sequence[Object]
    """The objects that it was made from, the one whose method made it first."""
    _children: WeakValueDictionary[int, Object]
    """Those that close with it."""

    def __init__(self) -> None:
        raise TypeError(f"{type(self).__name__} objects are made by the library's functions")

    @classmethod
    def _over(cls, resource: Resource, sources: Sequence[Object] = (), parent: Object | None = None) -> Self:
        self = cls.__new__(cls)
        self._value, self._resource, self._sources = resource.value, resource, sources
        self._children = WeakValueDictionary()
        if parent is not None:
            parent._children[id(self)] = self
        return self

    def _borrow(self) -> Lent:
        resource = self._resource
        if resource is None:
            raise ValueError(f"the {type(self).__name__.lower()} is closed")
        return Lent(self._value, resource)

    def _root(self) -> Object:
        """The outermost of the owners that it came from: for all that a context holds, the context."""
        return self._sources[0]._root() if self._sources and isinstance(self._sources[0], Owner) else self

    def _close(self) -> None:
        with ExitStack() as closing:
            closing.callback(setattr, self, "_resource", None)
            for reference in self._children.valuerefs():
                if (child := reference()) is not None:
                    closing.callback(child._close)

    def __repr__(self) -> str:
        return f"<offload.{type(self).__name__} {self._value:#x}{'' if self._resource else ', closed'}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"{type(self).__name__} objects cannot be copied or pickled")


class Handle(Object):
    # So that a query gives back the very object that was created.
    _known: ClassVar[WeakValueDictionary[int, Handle]] = WeakValueDictionary()

    @property
    def handle(self) -> int:
        """The C API's handle, for code in another language."""
        return int(self._borrow())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Handle) and self._value == other._value

    def __hash__(self) -> int:
        return hash(self._value)


class Owner(Object):
    """Released by `close`, at the end of a `with` block, or when it is collected."""

    _destroy: ClassVar[str]

    @classmethod
    def _releaser(cls, handle: int) -> Callable[[], object]:
        return _lifetime.destroyer(cls._destroy, handle)

    @property
    def closed(self) -> bool:
        return self._resource is None

    def close(self) -> None:
        """Closes it and all that it owns. What queued work or a view still uses is released when that is over."""
        _lifetime.admit_call()
        self._close()

    def __enter__(self) -> Self:
        self._borrow()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class QueueBase(Handle, Owner):
    _has_reported_failure = False

    @classmethod
    def _releaser(cls, handle: int) -> Callable[[], object]:
        destroy = super()._releaser(handle)

        def release() -> None:
            destroy()
            _lifetime.report_failures_of(handle)

        return release

    def _close(self) -> None:
        """Waits first, so that the end of a `with` block has the results, or the error."""
        resource, self._resource = self._resource, None
        if resource is not None:
            result = entry("olSyncQueue")(c_void_p(resource.value))
            _lifetime.let_go_of_finished_work()
            _lifetime.raise_failure_of(resource.value)
            if not self._has_reported_failure:
                check(result)


class Allocation(Owner):
    """Memory from `Context.mem_alloc` and its kin, which can stand wherever an address is wanted.

    A slice, counted in bytes, is a part of the same memory.
    """

    _nbytes: int

    @property
    def address(self) -> int:
        """The first byte. A bare address does not keep the memory alive."""
        return int(self._borrow())

    @property
    def nbytes(self) -> int:
        return self._nbytes

    def __getitem__(self, part: slice) -> Allocation:
        if not isinstance(part, slice) or part.step not in (None, 1):
            raise TypeError("an allocation takes only slices with no step")
        chosen, whole = range(self._nbytes)[part], self._borrow()
        piece = Allocation._over(Resource(whole + chosen.start, needs=whole), (*self._sources, self), self)
        piece._nbytes = len(chosen)
        return piece

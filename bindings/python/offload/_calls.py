"""Makes a call, and sees to what outlasts it: new objects, queued work and callbacks."""

from __future__ import annotations

import ctypes
import weakref
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

from . import _lifetime
from ._kinds import Frame, HandleOf, Kind, Members, Output, unpack_array
from ._library import Error, check, entry, start
from ._lifetime import Resource
from ._objects import Allocation, Handle, Owner, QueueBase

_for_ever: list[object] = []


class _Thunk:
    """A Python function with a C address. No exception leaves it."""

    def __init__(self, kind: Callback, function: Callable[..., Any], queue: int | None) -> None:
        self.kind, self.function, self.queue = kind, function, queue
        self.on_failure: Callable[[BaseException], None] = _lifetime.report
        if queue is not None:
            self.on_failure = lambda failure: _lifetime.failures.setdefault(queue, deque()).append(failure)
        # The code may have to outlast the function, since another thread may be on its way in.
        reference = weakref.ref(self)
        self.code = kind.prototype(lambda *raw: thunk._run(raw) if (thunk := reference()) else 0)

    def _run(self, raw: tuple[Any, ...]) -> Any:
        members, thread = self.kind.members, _lifetime.thread
        outer = thread.in_host_function
        try:
            thread.in_host_function = outer or self.queue is not None
            arguments = members.unpack(dict(zip(members.kinds, raw, strict=True)))
            result = self.function(*(value for name, value in arguments.items() if name != "user_data"))
            return self.kind.returns and self.kind.returns.pack(result, Frame()).value
        except BaseException as failure:
            self.on_failure(failure)
            return 0
        finally:
            thread.in_host_function = outer


class Callback(Kind):
    def __init__(self, kinds: Mapping[str, Kind], returns: Kind | None = None) -> None:
        self.members, self.returns = Members(kinds), returns
        result = returns.ctype if returns else None
        self.prototype = ctypes.CFUNCTYPE(result, *(kind.ctype for kind in kinds.values()))

    def pack(self, value: Any, frame: Frame) -> Any:
        if not callable(value):
            raise TypeError(f"expected a function, not {type(value).__name__}")
        queue = _queue_of(frame)
        thunk = _Thunk(self, value, queue._value if queue else None)
        frame.callbacks.append(thunk)
        # `ctypes.cast` would tie the code into a cycle.
        return ctypes.c_void_p.from_buffer_copy(thunk.code)


def _queue_of(frame: Frame) -> QueueBase | None:
    return frame.objects[0] if frame.objects and isinstance(frame.objects[0], QueueBase) else None


class Function:
    def __init__(self, name: str, kinds: Mapping[str, Kind], *, needs_init: bool = True) -> None:
        self.name, self.members, self.needs_init = name, Members(kinds), needs_init
        self.output = next((kind.kind for kind in kinds.values() if isinstance(kind, Output)), None)

    def __call__(self, /, **values: Any) -> Any:
        frame, arguments = self._prepare(values)
        try:
            check(entry(self.name)(*arguments.values()))
        except Error:
            if self.name.startswith("olSync") and (waited := _queue_behind(frame)):
                waited._has_reported_failure = True
            raise
        finally:
            self._conclude(frame)
        if self.name.startswith("olSync") and (waited := _queue_behind(frame)):
            _lifetime.raise_failure_of(waited._value)
        return self._receive(frame.output and frame.output[0], frame, arguments)

    def _prepare(self, values: Mapping[str, Any]) -> tuple[Frame, dict[str, Any]]:
        _lifetime.admit_call()
        if self.needs_init:
            start()
        frame = Frame()
        return frame, self.members.pack(values, frame)

    def _conclude(self, frame: Frame) -> None:
        """Even a call that has failed, or was interrupted, may have left work."""
        queue = _queue_of(frame)
        if queue is None:
            _for_ever.extend(thunk.code for thunk in frame.callbacks)
        elif frame.memory or frame.callbacks or len(frame.handles) > 1:
            _lifetime.hold_until_done(queue._value, frame)
            return
        _lifetime.let_go_of_finished_work()

    def _receive(self, raw: Any, frame: Frame, arguments: Mapping[str, Any]) -> Any:
        if _queue_of(frame) is None:
            _for_ever.extend(frame.callbacks)
        return self.output and _adopt(self.output, raw, frame)


def _queue_behind(frame: Frame) -> QueueBase | None:
    """The queue whose work a wait is for."""
    candidates = (each for waited in frame.objects[:1] for each in (waited, *waited._sources))
    return next((each for each in candidates if isinstance(each, QueueBase)), None)


def _adopt(kind: Kind, raw: Any, frame: Frame) -> Any:
    """A handle that an object gives out, such as a symbol, keeps that object alive and closes with it."""
    if not (raw and isinstance(kind, HandleOf) and frame.objects) or raw in Handle._known:
        return kind.unpack(raw)
    return _remember(kind.cls._over(Resource(raw, needs=frame.handles), frame.objects, frame.objects[0]))


def _remember(handle: Handle) -> Handle:
    Handle._known[handle._value] = handle
    return handle


class Constructor(Function):
    """Its output is a handle that the caller must destroy."""

    def _receive(self, raw: Any, frame: Frame, arguments: Mapping[str, Any]) -> Any:
        assert isinstance(self.output, HandleOf)
        cls = self.output.cls
        assert issubclass(cls, Owner)
        resource = Resource(raw, cls._releaser(raw), (frame.handles, frame.callbacks))
        if frame.callbacks:
            _lifetime.listeners.add(resource)
        parent = frame.objects[0]._root() if frame.objects else None
        return _remember(cls._over(resource, frame.objects, parent))


class Allocator(Function):
    """Its output, or else its `address`, is new memory of a context, of the size that `extent` names."""

    def __init__(self, name: str, kinds: Mapping[str, Kind], *, extent: str) -> None:
        super().__init__(name, kinds)
        self.extent = extent

    def _prepare(self, values: Mapping[str, Any]) -> tuple[Frame, dict[str, Any]]:
        prepared = super()._prepare(values)
        _lifetime.let_go_of_finished_work()
        return prepared

    def _receive(self, raw: Any, frame: Frame, arguments: Mapping[str, Any]) -> Any:
        context, raw = frame.objects[0], raw or arguments["address"].value
        resource = Resource(raw, _lifetime.destroyer("olMemFree", context._value, raw), frame.handles)
        allocation = Allocation._over(resource, frame.objects, context)
        allocation._nbytes = arguments[self.extent].value
        return allocation


class Iteration(Function):
    """Gives a list of what the callback would have been shown."""

    def __call__(self, /, **values: Any) -> Any:
        name, kind = next(item for item in self.members.kinds.items() if isinstance(item[1], Callback))
        assert isinstance(kind, Callback)
        found: list[Any] = []
        failures: list[BaseException] = []

        def visit(*seen: Any) -> bool:
            found.append(seen[0] if len(seen) == 1 else seen)
            return True

        frame, arguments = self._prepare({**values, name: visit})
        frame.callbacks[0].on_failure = failures.append
        check(entry(self.name)(*arguments.values()))
        if failures:
            raise failures[0]
        element = next(iter(kind.members.kinds.values()))
        return [_adopt(element, it._value, frame) if isinstance(it, Handle) else it for it in found]


class Query(Function):
    """`olGetXInfo`, with the parameters that come before the property."""

    def one(self, kind: Kind, name: int, /, **values: Any) -> Any:
        answer = (kind.ctype * 1)()
        self._ask(name, values, answer)
        return kind.unpack(answer[0])

    def many(self, kind: Kind, name: int, /, **values: Any) -> Any:
        answer = self._ask(name, values)
        return unpack_array(kind, ctypes.addressof(answer), len(answer) // ctypes.sizeof(kind.ctype))

    def text(self, name: int, /, **values: Any) -> Any:
        return self._ask(name, values).value.decode(errors="surrogateescape")

    def _ask(self, name: int, values: Mapping[str, Any], answer: Any = None) -> Any:
        _frame, arguments = self._prepare(values)
        question = (*arguments.values(), ctypes.c_uint32(name))
        if answer is None:
            size = ctypes.c_size_t()
            check(entry(f"{self.name}Size")(*question, ctypes.byref(size)))
            answer = ctypes.create_string_buffer(size.value)
        if len(answer):
            check(entry(self.name)(*question, ctypes.c_size_t(ctypes.sizeof(answer)), answer))
        return answer

"""Keeps everything alive for as long as the library may use it, whatever the program drops or closes.

A `Resource` is released with the last reference to it. The public object has one, and so has each resource that depends on
it, each call under way, each view of its memory, and each piece of queued work.
"""

from __future__ import annotations

import atexit
import os
import sys
import threading
import traceback
import weakref
from collections import deque
from collections.abc import Callable
from ctypes import byref, c_bool, c_size_t, c_uint32, c_void_p

from ._library import entry

_EVENT_INFO_IS_COMPLETE = 1


class _Thread(threading.local):
    in_host_function = False


thread = _Thread()

# The releases that the garbage collector asked for inside a host function, which may not call the library.
_postponed: deque[tuple[Callable[[], object], object]] = deque()


class Resource:
    # In the class, since a module's globals may be gone before the last `__del__`.
    exiting = False

    def __init__(self, value: int, release: Callable[[], object] | None = None, needs: object = ()) -> None:
        self.value, self.release, self.needs = value, release, needs

    def __del__(self) -> None:
        if self.release is None or self.exiting:
            return
        if thread.in_host_function:
            _postponed.append((self.release, self.needs))
        else:
            self.release()


def admit_call() -> None:
    if thread.in_host_function:
        raise RuntimeError("a host function may not call the library")
    while _postponed:
        try:
            release, _needs = _postponed.popleft()
        except IndexError:
            return
        release()


def destroyer(function: str, *handles: int) -> Callable[[], object]:
    return lambda: entry(function)(*map(c_void_p, handles))


# For each queue with work in flight, the event behind each piece. It holds what that piece uses.
_in_flight: dict[int, deque[Resource]] = {}
# Reentrant for the garbage collector's sake. The library is never called under it.
_lock = threading.RLock()


def hold_until_done(queue: int, used: object) -> None:
    """Keeps `used`, which includes the queue, until the work that `queue` has now is done."""
    event = c_void_p()
    if Resource.exiting or entry("olCreateEvent")(c_void_p(queue), c_uint32(0), byref(event)):
        entry("olSyncQueue")(c_void_p(queue))
        return
    assert event.value is not None
    work = Resource(event.value, destroyer("olDestroyEvent", event.value), used)
    with _lock:
        _in_flight.setdefault(queue, deque()).append(work)
    _let_go_of(queue)


def let_go_of_finished_work() -> None:
    for queue in list(_in_flight):
        _let_go_of(queue)


def _let_go_of(queue: int) -> None:
    while True:
        with _lock:
            pieces = _in_flight.get(queue)
            if not pieces:
                _in_flight.pop(queue, None)
                return
            oldest = pieces[0]
        if not _is_over(c_void_p(oldest.value)):
            return
        with _lock:
            if pieces and pieces[0] is oldest:
                pieces.popleft()
        del oldest


def _is_over(event: c_void_p) -> bool:
    complete = c_bool()
    if entry("olGetEventInfo")(event, c_uint32(_EVENT_INFO_IS_COMPLETE), c_size_t(1), byref(complete)):
        # The queue has failed, which the program learns from its own wait.
        entry("olSyncEvent")(event)
        return True
    return complete.value


# What each queue's host functions have raised, until a wait raises it again.
failures: dict[int, deque[BaseException]] = {}


def raise_failure_of(queue: int) -> None:
    if raised := failures.pop(queue, None):
        for later in list(raised)[1:]:
            report(later)
        raise raised[0]


def report_failures_of(queue: int) -> None:
    for failure in failures.pop(queue, ()):
        report(failure)


def report(failure: BaseException) -> None:
    """For an exception that has no caller to go to."""
    print("Exception in a callback of offload:", file=sys.stderr)
    traceback.print_exception(failure)


# Those through which the library calls Python, which must end before the interpreter does.
listeners: weakref.WeakSet[Resource] = weakref.WeakSet()


@atexit.register
def _finish() -> None:
    """Ends all that could reach the interpreter or its memory. The rest is left to the system."""
    Resource.exiting = True
    for pieces in list(_in_flight.values()):
        for work in list(pieces)[-1:]:
            entry("olSyncEvent")(c_void_p(work.value))
    for listener in list(listeners):
        if listener.release:
            listener.release()
    for queue in list(failures):
        report_failures_of(queue)


_parents_work: list[object] = []


def _disown_work() -> None:
    """The threads that would finish it are not in the child."""
    global _lock
    _lock = threading.RLock()
    _parents_work.extend(_in_flight.values())
    _in_flight.clear()
    failures.clear()


os.register_at_fork(after_in_child=_disown_work)

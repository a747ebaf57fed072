"""The clock of a job: a time limit that holds inside any Python code, sympy included, and in any thread.

A watcher thread raises an exception in the working thread when its time is up. That exception is no `Exception`, so
no library swallows it on the way out, and it becomes `OutOfTime` at the call that set the limit.

One operation on huge integers lets no other thread run, but does stop for signals. So in the main thread a timer
signal gives the watcher its turn. Compiled code that heeds neither is not stopped: only killing its process does that.
"""

from __future__ import annotations

import ctypes
import gc
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from threading import Event
from types import FrameType
from typing import Self, TypeVar

from symsig.errors import Undecided

T = TypeVar("T")

_REPEAT = 0.1  # seconds between exceptions: Python discards one that lands in a callback
_SOON = 0.002  # seconds before another look at a thread that could not be interrupted
_TICK = 0.1  # seconds of processor time

# An exception here would leave a lock held, a module half imported or a reference miscounted, or would be swallowed.
_DELICATE_FUNCTIONS = frozenset({"__enter__", "__exit__", "__del__", "from_param"})
_DELICATE_PACKAGES = frozenset({"importlib", "_frozen_importlib", "threading", "weakref", "_weakrefset"})

_HAS_ROOM = ContextVar("has room", default=False)


class OutOfTime(Undecided):
    """The time limit passed before the work was done."""


class _Interruption(BaseException):
    pass


def within(seconds: float, work: Callable[[], T]) -> T:
    """The result of `work`, or `OutOfTime`."""
    with Watch(seconds) as watch:
        return watch.run(work)


class Watch:
    """One limit, and one watcher, for all that is `run` inside its context by the thread that made it.

    Limits must not be nested, and `budget.Budget` sees to that. Until a new thread runs, it bears its parent's
    identity, so an outer limit could kill the watcher of an inner one.
    """

    def __init__(self, seconds: float) -> None:
        self._finish = time.monotonic() + seconds
        self._worker = ctypes.c_ulong(threading.get_ident())
        self._caller: FrameType | None = None  # of the work in hand
        self._finished = Event()
        self._is_started = self._is_ticking = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._finished.set()
        if self._is_ticking:
            _stop_ticking()

    def run(self, work: Callable[[], T]) -> T:
        if time.monotonic() < self._finish:
            if not self._is_started:
                self._is_started, self._is_ticking = True, _start_ticking()
                threading.Thread(target=self._watch, daemon=True).start()
            try:
                try:
                    self._caller = sys._getframe()
                    return with_room(work)
                finally:
                    self._caller = None
            except _Interruption:
                self._caller = None
        # Raised out here, it holds on to none of the interrupted frames, nor to their memory or locks.
        raise OutOfTime("the time limit was reached")

    def _watch(self) -> None:
        raise_in, interruption = ctypes.pythonapi.PyThreadState_SetAsyncExc, ctypes.py_object(_Interruption)
        delay = min(self._finish - time.monotonic(), threading.TIMEOUT_MAX)
        while not self._finished.wait(delay):
            delay = _SOON
            # The interpreter does not switch threads between the last test and the call, which keeps the GIL.
            if self._caller and _is_interruptible(self._worker.value, self._caller) and self._caller is not None:
                raise_in(self._worker, interruption)
                delay = _REPEAT


def with_room(work: Callable[[], T]) -> T:
    """CPython keeps frames in chunks of 16 KB, and maps and unmaps one whenever a call crosses the end of the last.

    An inner loop that happens to lie there runs many times slower. A frame that claims 256 KB, and never touches them,
    gets a chunk of twice that size, and all the calls of the work fit in the rest. Work inside that work shares it.
    """
    if _HAS_ROOM.get():
        return work()
    token = _HAS_ROOM.set(True)
    try:
        return _in_a_large_frame(work)
    finally:
        _HAS_ROOM.reset(token)


def _in_a_large_frame(work: Callable[[], T]) -> T:
    return work()


_in_a_large_frame.__code__ = _in_a_large_frame.__code__.replace(co_stacksize=1 << 15)


def _start_ticking() -> bool:
    """Starts the timer of processor time, if this is the main thread and the program does not use it."""
    if not hasattr(signal, "setitimer") or signal.getsignal(signal.SIGVTALRM) != signal.SIG_DFL:
        return False
    try:
        signal.signal(signal.SIGVTALRM, _tick)
    except ValueError:  # not the main thread of the main interpreter
        return False
    signal.siginterrupt(signal.SIGVTALRM, False)
    signal.setitimer(signal.ITIMER_VIRTUAL, _TICK, _TICK)
    return True


def _stop_ticking() -> None:
    """By default the signal ends the process. Ignoring it first discards a last one that is still on its way."""
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, signal.SIG_IGN)
    signal.signal(signal.SIGVTALRM, signal.SIG_DFL)


def _tick(number: int, frame: FrameType | None) -> None:
    """Entering any Python function lets other threads run, and raises an exception that is waiting."""


def _is_interruptible(thread: int, outermost: FrameType | None) -> bool:
    """Python 3.11 can deadlock if it collects garbage inside `sys._current_frames` (CPython's gh-106883)."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        frame = sys._current_frames().get(thread)
        while frame is not None and frame is not outermost:
            if _is_delicate(frame):
                return False
            frame = frame.f_back
        return True
    finally:
        if was_collecting:
            gc.enable()


def _is_delicate(frame: FrameType) -> bool:
    """A constructor of z3 takes the reference that its finaliser gives back."""
    package, function = str(frame.f_globals.get("__name__")).partition(".")[0], frame.f_code.co_name
    return package in _DELICATE_PACKAGES or function in _DELICATE_FUNCTIONS or (package, function) == ("z3", "__init__")

"""Time limits that hold inside any Python code, sympy included, and in any thread.

A watcher thread raises an exception in the working thread when its time is up. That exception is no `Exception`, so
no library swallows it on the way out, and it becomes `OutOfTime` at the call that set the limit.
"""

from __future__ import annotations

import ctypes
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

from symsig.errors import Undecided

T = TypeVar("T")

_REPEAT = 0.1  # seconds between attempts: Python discards an exception that lands in a finaliser


class OutOfTime(Undecided):
    """The time limit passed before the work was done."""


def within(seconds: float, work: Callable[[], T]) -> T:
    """The result of `work`, or `OutOfTime`. Limits may be nested."""
    if seconds <= 0:
        raise OutOfTime("the time limit was reached")

    class Interruption(BaseException):
        pass

    worker = ctypes.c_ulong(threading.get_ident())
    caller = sys._getframe()
    finished = threading.Event()
    running = [True]

    def watch() -> None:
        delay = min(seconds, threading.TIMEOUT_MAX)
        while not finished.wait(delay):
            delay = _REPEAT
            # The interpreter does not switch threads between the second test and the call, which keeps the GIL.
            if not _is_importing(worker.value, caller) and running[0]:
                raise_in(worker, interruption)

    raise_in, interruption = ctypes.pythonapi.PyThreadState_SetAsyncExc, ctypes.py_object(Interruption)
    try:
        try:
            threading.Thread(target=watch, daemon=True).start()
            return work()
        finally:
            running[0] = False
            finished.set()
    except Interruption:
        finished.set()
        raise OutOfTime("the time limit was reached") from None


def _is_importing(thread: int, outermost: FrameType) -> bool:
    """sympy imports as it goes, and a module that is left half imported stays broken."""
    frame = sys._current_frames().get(thread)
    while frame is not None and frame is not outermost:
        if frame.f_code.co_name == "<module>":
            return True
        frame = frame.f_back
    return False

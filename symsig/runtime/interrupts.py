"""Keeps Ctrl-C out of code that it would leave with a lock in hand.

A signal handler may raise between any two calls. Futures and events take their locks in Python code, so such an
exception can leave a lock held, and the next thread that needs it then waits for ever.
"""

from __future__ import annotations

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType

_PATIENCE = 1.0  # seconds


@contextmanager
def postponed() -> Iterator[None]:
    """The handlers of SIGINT and SIGTERM run after the block. If it is slow, a further signal is handled at once."""
    handlers: dict[int, Callable[[int, FrameType | None], object]] = {}
    waiting: dict[int, float] = {}
    is_over = False

    def handle(number: int, frame: FrameType | None) -> None:
        now = time.monotonic()
        if is_over or now - waiting.setdefault(number, now) > _PATIENCE:
            waiting.pop(number, None)
            handlers[number](number, frame)

    try:
        with suppress(ValueError):  # only the main thread may set handlers, and only it runs them
            for number in (signal.SIGINT, signal.SIGTERM):
                if callable(handler := signal.getsignal(number)):
                    handlers[number] = handler
                    signal.signal(number, handle)
        yield
    finally:
        is_over = True
        for each, handler in handlers.items():
            with suppress(ValueError):
                signal.signal(each, handler)
        for each in list(waiting):
            handlers[each](each, None)

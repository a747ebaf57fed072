"""Ctrl-C may come at any moment. Here it comes at each one in turn, and must never leave a future locked."""

import gc
import itertools
import signal
import sys
import threading
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import symsig
from symsig.api.parallel import atlas


class Idle(Executor):
    """Runs nothing. It is usable if another thread can still take the locks of its futures."""

    def __init__(self):
        self.futures = []

    def submit(self, *task):
        self.futures.append(Future())
        return self.futures[-1]

    def is_usable(self):
        locks = [future._condition for future in self.futures]
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(lambda: all(lock.acquire(blocking=False) for lock in locks)).result()


@contextmanager
def ctrl_c_at(moment, executor):
    """Moments are the calls and returns of functions from the first task on. Gives whether the work came to wait."""
    events, has_waited = itertools.count(), []

    def watch(frame, event, argument):
        if event == "return" and frame.f_code is threading.Event.wait.__code__:
            has_waited.append(True)
        if executor.futures and next(events) == moment:
            sys.setprofile(None)
            signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.disable()  # Python discards what is raised in a callback of the collector
    sys.setprofile(watch)
    try:
        yield has_waited
    finally:
        sys.setprofile(None)
        gc.enable()
        signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("work", ["batch", "atlas"])
def test_ctrl_c_at_any_moment_stops_the_work_and_leaves_no_future_locked(work, monkeypatch):
    monkeypatch.setattr("symsig.api.parallel.workers._SECONDS_PER_WAIT", 1e-4)
    for moment in itertools.count():
        executor = Idle()
        monkeypatch.setattr(atlas, "Workers", lambda count, seconds, executor=executor: executor)
        with pytest.raises(KeyboardInterrupt), ctrl_c_at(moment, executor) as has_waited:
            list(symsig.batch(["x", "2*x"], executor=executor)) if work == "batch" else atlas.atlas(["relu", "tanh"])
        assert executor.is_usable(), moment
        if len(has_waited) > 1:
            break
    assert moment > 50

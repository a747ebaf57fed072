"""An executor on processes, in which a task that crashes or hangs fails alone.

`ProcessPoolExecutor` breaks as a whole when one process dies, cannot stop a task, and imports the caller's script
again. Here each process is a fresh `python -m symsig.api.parallel.workers`, which reads tasks and writes
results as pickles.
"""

from __future__ import annotations

import faulthandler
import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
import weakref
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import suppress
from functools import partial
from typing import IO, Any, TypeVar, cast

from symsig.errors import SymsigError, summary
from symsig.runtime import interrupts

T = TypeVar("T")

_TASKS_PER_PROCESS = 200  # a fresh process then takes over, which frees all that the old one had cached
_LONGEST_WAIT = 1e6
_GRACE_FOR_AN_ORPHAN = 5
_KILLED = (-9, -15)  # the statuses after SIGKILL and SIGTERM, which come from outside
_SECONDS_PER_WAIT = 0.1  # how long Ctrl-C may be kept waiting


class WorkerLost(SymsigError):
    """The process of a task died, or was killed at its time limit."""


class WorkerCrashed(WorkerLost):
    """The process of a task ended by a fault of its own: nobody killed it."""


class Workers(Executor):
    """At most `count` processes, started when they are needed. One that spends `seconds` on a task is killed."""

    def __init__(self, count: int, seconds: float) -> None:
        self._tasks: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = queue.SimpleQueue()
        self._slots = [_Slot(min(seconds, _LONGEST_WAIT)) for _ in range(count)]
        self._threads = [threading.Thread(target=slot.serve, args=[self._tasks], daemon=True) for slot in self._slots]
        self._abort = weakref.finalize(self, _abort, self._slots, self._tasks)
        with interrupts.postponed():
            for thread in self._threads:
                thread.start()

    def submit(self, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        future: Future[T] = Future()
        self._tasks.put((future, partial(function, *arguments, **keywords)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Ends all processes now. Tasks that are not finished fail."""
        with interrupts.postponed():
            self._abort()
        # Once the interpreter is exiting, daemon threads are frozen, and Python 3.13 would wait for them for ever.
        for thread in self._threads if wait and not sys.is_finalizing() else ():
            thread.join()


def some_done(futures: Iterable[Future[T]]) -> set[Future[T]]:
    """Those that are done, after a short wait for the first. Unlike `wait` and `as_completed`, it survives Ctrl-C."""
    with interrupts.postponed():
        return wait(futures, _SECONDS_PER_WAIT, FIRST_COMPLETED).done


def _abort(slots: list[_Slot], tasks: queue.SimpleQueue[Any]) -> None:
    for slot in slots:
        slot.close()
        tasks.put(None)


class _Slot:
    """One process at a time, and the thread's side of the exchange with it."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._process: subprocess.Popen[bytes] | None = None
        self._served = 0
        self._is_closed = False
        self._starting = threading.Lock()

    def serve(self, tasks: queue.SimpleQueue[Any]) -> None:
        for future, task in iter(tasks.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(self._run(task))
                except Exception as failure:  # noqa: BLE001 - it is the future's to raise
                    future.set_exception(failure)
        self._retire()

    def close(self) -> None:
        with self._starting:
            self._is_closed = True
            if self._process is not None:
                self._process.kill()

    def _run(self, task: Callable[[], T]) -> T:
        message = pickle.dumps(task)
        process, is_late = self._ready(), threading.Event()
        requests, replies = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)

        def kill() -> None:
            is_late.set()
            process.kill()

        timer = threading.Timer(self._seconds, kill)
        timer.daemon = True
        try:
            timer.start()
            pickle.dump((self._seconds + _GRACE_FOR_AN_ORPHAN, message), requests)
            requests.flush()
            reply = pickle.load(replies)
        except (EOFError, OSError, pickle.UnpicklingError):
            self._retire()
            if is_late.is_set():
                raise WorkerLost(f"its process was killed after {self._seconds:g} s without an answer") from None
            kind = WorkerLost if process.returncode in _KILLED else WorkerCrashed
            raise kind(f"its process died, with status {process.returncode}") from None
        finally:
            timer.cancel()
        self._served += 1
        result, failure = pickle.loads(reply)
        if failure is not None:
            raise failure
        return result

    def _ready(self) -> subprocess.Popen[bytes]:
        if self._process is not None and (self._served >= _TASKS_PER_PROCESS or self._process.poll() is not None):
            self._retire()
        with self._starting:
            if self._is_closed:
                raise WorkerLost("the workers were shut down")
            if self._process is None:
                self._served = 0
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                    start_new_session=True,  # Ctrl-C is for the parent to act on
                )
            return self._process

    def _retire(self) -> None:
        with self._starting:
            process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process:
                process.kill()
            process.wait()


def _work() -> None:
    """The child's side. It ends when the parent does, or by itself if it hangs with no parent left to kill it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(200_000)
    with suppress(EOFError, BrokenPipeError), open(os.dup(1), "wb") as replies, open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        while True:
            seconds, message = pickle.load(sys.stdin.buffer)
            faulthandler.dump_traceback_later(seconds, file=nowhere, exit=True)
            try:
                reply = pickle.dumps((pickle.loads(message)(), None))
            except Exception as failure:  # noqa: BLE001 - it is the parent's to raise
                reply = _pickled_failure(failure)
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(reply, replies)
            replies.flush()


def _pickled_failure(failure: Exception) -> bytes:
    """A pickle has no traceback, so that goes along as a note."""
    failure.add_note("".join(["In its process:\n", *traceback.format_tb(failure.__traceback__)]))
    try:
        return pickle.dumps((None, failure))
    except (pickle.PicklingError, TypeError, AttributeError):
        return pickle.dumps((None, RuntimeError(summary(failure))))


if __name__ == "__main__":
    _work()

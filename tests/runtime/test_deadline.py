import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from symsig.runtime import deadline


def forever():
    while True:
        try:
            sum(range(100))
        except Exception:  # noqa: BLE001 - as libraries do
            continue


def test_endless_work_is_stopped_although_it_swallows_exceptions():
    with pytest.raises(deadline.OutOfTime):
        deadline.within(0.01, forever)


def test_the_limit_holds_in_another_thread():
    with ThreadPoolExecutor(1) as pool, pytest.raises(deadline.OutOfTime):
        pool.submit(deadline.within, 0.01, forever).result()


def test_finished_work_gives_its_result_or_its_error():
    assert deadline.within(float("inf"), lambda: 7) == 7
    with pytest.raises(ZeroDivisionError):
        deadline.within(1000, lambda: 1 / 0)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs timer signals")
def test_one_operation_on_huge_integers_is_stopped_and_the_signal_is_given_back():
    program = (
        "import signal, pytest\n"
        "from symsig.runtime import deadline\n"
        "exponent = 10**9\n"  # hours of work
        "pytest.raises(deadline.OutOfTime, deadline.within, 0.05, lambda: 3**exponent)\n"
        "print(signal.getitimer(signal.ITIMER_VIRTUAL), signal.getsignal(signal.SIGVTALRM).name)"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120, check=True)
    assert run.stdout == "(0.0, 0.0) SIG_DFL\n"


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs timer signals")
def test_the_programs_own_handler_and_timer_are_left_alone():
    def own(number, frame):
        pass

    before = signal.signal(signal.SIGVTALRM, own)
    signal.setitimer(signal.ITIMER_VIRTUAL, 5000)
    try:
        assert deadline.within(60, lambda: signal.getsignal(signal.SIGVTALRM)) is own
        assert signal.getsignal(signal.SIGVTALRM) is own
        assert signal.getitimer(signal.ITIMER_VIRTUAL)[0] > 4000
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def busy(seconds):
    finish = time.monotonic() + seconds
    while time.monotonic() < finish:
        pass


@pytest.mark.parametrize("slow", ["entering", "leaving"])
def test_a_limit_never_separates_a_context_manager_from_its_block(slow):
    steps = []

    @contextmanager
    def manager():
        steps.append("entered")
        busy(0.3 * (slow == "entering"))
        try:
            yield
        finally:
            busy(0.3 * (slow == "leaving"))
            steps.append("left")

    def work():
        with manager():
            pass
        forever()

    with pytest.raises(deadline.OutOfTime):
        deadline.within(0.1, work)
    assert steps in (["entered", "left"], [])  # a loaded machine may not have come to the block in time


def test_a_limit_lets_a_finaliser_finish():
    steps = []

    class Slow:
        def __del__(self):
            steps.append("begun")
            busy(0.3)
            steps.append("ended")

    with pytest.raises(deadline.OutOfTime):
        deadline.within(0.1, lambda: (bool(Slow()), forever()))
    assert steps.count("begun") == steps.count("ended")


def test_garbage_that_is_collected_while_the_watcher_looks_does_not_freeze_the_interpreter():
    """Freeing a thread-local object needs a lock that `sys._current_frames` holds while it may collect, on 3.11."""
    program = (
        "import gc, threading, pytest\n"
        "from symsig.runtime import deadline\n"
        "def litter():\n"
        "    while True:\n"
        "        cycle = [threading.local()]\n"
        "        cycle.append(cycle)\n"
        "        del cycle\n"
        "for attempt in range(200):\n"
        "    gc.set_threshold(2 + attempt % 8)\n"
        "    pytest.raises(deadline.OutOfTime, deadline.within, 0.001, litter)\n"
        "print(gc.isenabled())"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60, check=True)
    assert run.stdout == "True\n"


@pytest.mark.skipif(sys.platform != "linux", reason="counts page faults")
def test_calls_at_no_depth_map_memory_each_time():
    """Without room for frames, one of these depths has a page fault for each of its calls."""
    import resource

    def descend(depth):
        for _ in range(300):
            (lambda: None)()
        return depth and descend(depth - 1)

    before = resource.getrusage(resource.RUSAGE_THREAD).ru_minflt
    deadline.within(60, lambda: descend(800))
    assert resource.getrusage(resource.RUSAGE_THREAD).ru_minflt - before < 250

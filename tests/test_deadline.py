import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from symsig import deadline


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


def test_an_inner_limit_does_not_catch_the_outer_one():
    def patient():
        try:
            deadline.within(1000, forever)
        except deadline.OutOfTime:
            return "caught by the inner limit"

    with pytest.raises(deadline.OutOfTime):
        deadline.within(0.01, patient)


def test_finished_work_gives_its_result_or_its_error():
    assert deadline.within(float("inf"), lambda: 7) == 7
    with pytest.raises(ZeroDivisionError):
        deadline.within(1000, lambda: 1 / 0)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs timer signals")
def test_one_operation_on_huge_integers_is_stopped_and_the_timer_is_given_back():
    program = (
        "import signal, pytest\n"
        "from symsig import deadline\n"
        "exponent = 10**9\n"  # hours of work
        "pytest.raises(deadline.OutOfTime, deadline.within, 0.05, lambda: 3**exponent)\n"
        "print(signal.getitimer(signal.ITIMER_VIRTUAL))"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120, check=True)
    assert run.stdout == "(0.0, 0.0)\n"


def test_a_limit_that_passes_while_an_inner_one_starts_still_stops_the_work():
    def nested():
        while True:
            deadline.within(60, int)

    for _ in range(100):
        with pytest.raises(deadline.OutOfTime):
            deadline.within(0.002, nested)

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from symsig.errors import Undecided
from symsig.runtime.budget import WORK_PER_SECOND, Budget, OutOfWork, limited, spend
from symsig.runtime.deadline import OutOfTime

HOUR = 3600
WORK = HOUR * WORK_PER_SECOND


def endless():
    while True:
        with suppress(Exception):  # as libraries do
            spend(WORK / 1024)


def uncounted():
    while True:
        pass


def test_an_endless_part_takes_its_share_and_leaves_the_rest_to_the_others():
    budget = Budget(HOUR)
    for left in (WORK / 4, WORK / 16):
        with pytest.raises(OutOfWork):
            budget.attempt(endless, 0.75)
        assert budget.left == left
    assert budget.attempt(lambda: spend(5) or "done") == "done"
    assert budget.left == WORK / 16 - 5


def test_work_that_costs_too_much_is_not_begun_and_not_paid_for():
    budget, steps = Budget(HOUR), []

    def work():
        with suppress(OutOfWork):
            limited(lambda: (spend(60), spend(60), steps.append("dear")), most=100)
        steps.append("cheap")

    budget.attempt(work)
    assert (steps, budget.spent) == (["cheap"], 60)


@pytest.mark.parametrize(("work", "seconds", "stop"), [(endless, HOUR, OutOfWork), (uncounted, 0.01, OutOfTime)])
@pytest.mark.parametrize("inner", [lambda work: limited(work, most=2 * WORK), Budget(2 * HOUR).attempt])
def test_no_inner_attempt_catches_the_stop_of_the_job(work, seconds, stop, inner):
    def patient():
        with suppress(Undecided):
            inner(work)

    with pytest.raises(stop):
        Budget(seconds).attempt(patient)


def test_once_the_clock_has_run_out_no_part_is_started():
    budget = Budget(0.01)
    for work in (uncounted, pytest.fail):
        with pytest.raises(OutOfTime, match=r"time limit of 0\.01 s"):
            budget.attempt(work)


def test_a_job_inside_another_has_no_clock_and_spends_for_both():
    outer, inner = Budget(HOUR), Budget(HOUR / 2)
    assert outer.attempt(lambda: Budget(1e-9).attempt(lambda: 7)) == 7
    with pytest.raises(OutOfWork):
        outer.attempt(lambda: inner.attempt(endless))
    assert outer.spent == inner.spent == WORK / 2


def test_a_clock_that_runs_out_while_an_inner_job_starts_still_stops_the_work():
    def nested():
        while True:
            Budget(HOUR).attempt(int)

    for _ in range(100):
        with pytest.raises(OutOfTime):
            Budget(0.002).attempt(nested)


def test_each_thread_counts_its_own_work():
    budget = Budget(HOUR)
    with ThreadPoolExecutor(1) as pool:
        budget.attempt(lambda: pool.submit(spend, 2 * WORK).result())
    assert budget.spent == 0


def test_a_method_is_bounded_outside_any_job_too():
    with pytest.raises(OutOfWork):
        limited(endless, most=WORK)
    assert Budget(math.inf).attempt(lambda: limited(lambda: spend(WORK) or 7, 0.5)) == 7

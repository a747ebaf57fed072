import os
import signal
import threading
from functools import reduce
from itertools import combinations

import pytest
import z3

from symsig.checker.kernel import solver
from symsig.checker.kernel.nodes import FALSE, Node, equal, make, number
from symsig.runtime.budget import Budget
from symsig.runtime.deadline import OutOfTime


def pigeonhole_facts():
    """Fifteen pigeons in fourteen holes keep z3 busy."""
    pigeons = [Node("variable", data=f"p{index}") for index in range(15)]
    facts = [reduce(lambda p, q: make("or", p, q), (equal(p, number(hole)) for hole in range(14))) for p in pigeons]
    return facts + [~equal(p, q) for p, q in combinations(pigeons, 2)]


def test_the_backstop_ends_the_job_and_no_other_method_is_tried(monkeypatch):
    monkeypatch.setattr(solver, "METHODS", [("smt", 0), ("no such method", 0)])
    monkeypatch.setattr(solver, "_BACKSTOP", 50)
    with pytest.raises(OutOfTime, match="z3 reached its time limit"):
        Budget(600).attempt(lambda: solver.require_entailed(FALSE, pigeonhole_facts()))


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_while_z3_is_at_work_reaches_the_caller(monkeypatch):
    """z3 would take the signal for itself, and only give up."""
    facts = pigeonhole_facts()
    check, timer = z3.Solver.check, threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT])

    def interrupted_check(self):
        timer.start()
        answer = check(self)
        timer.join()
        return answer

    monkeypatch.setattr(z3.Solver, "check", interrupted_check)
    monkeypatch.setattr(solver, "METHODS", [("smt", 0)])
    monkeypatch.setattr(solver, "_BACKSTOP", 500)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            solver.require_entailed(FALSE, facts)
    finally:
        signal.signal(signal.SIGINT, before)


def test_a_question_leaves_nothing_behind_for_the_next():
    a, b = (Node("variable", data=name) for name in "ab")
    solver.require_entailed(equal(a, b), [make("<", a * a, number(0))])
    with pytest.raises(z3.Z3Exception):
        solver._counter_model("false) (assert (", 0, None)
    with pytest.raises(solver.DoesNotFollow):
        solver.require_entailed(make("<", a, b * b * b), [make("<", a, b)])

import os
import signal
import threading
from functools import reduce
from itertools import combinations

import pytest
import z3

from symsig.checker.kernel import solver
from symsig.checker.kernel.nodes import FALSE, Node, equal, make, number


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_while_z3_is_at_work_reaches_the_caller(monkeypatch):
    """z3 would take the signal for itself, and only give up. Fifteen pigeons in fourteen holes keep it busy."""
    pigeons = [Node("variable", data=f"p{index}") for index in range(15)]
    facts = [reduce(lambda p, q: make("or", p, q), (equal(p, number(hole)) for hole in range(14))) for p in pigeons]
    facts += [~equal(p, q) for p, q in combinations(pigeons, 2)]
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

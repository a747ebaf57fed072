"""To a program, a busy machine is one whose clock runs fast."""

import threading
import time

import pytest

import symsig
from symsig.runtime import deadline

SPEED = 10_000
PATIENT = 600 * SPEED
JOBS = {
    "signature": lambda: symsig.signature("x*Phi(x) + atan(x)", timeout=PATIENT),
    "derive": lambda: symsig.derive("x*sigmoid(x)", timeout=PATIENT),
    "critical": lambda: symsig.critical("tanh", "0.3", timeout=PATIENT),
    "evaluate": lambda: symsig.evaluate("sup(abs(sigmoid''(x))) + m2(gelu, 1)", timeout=PATIENT),
    "prove": lambda: symsig.prove("m2(relu, s) == s^2/2 for s > 0", timeout=PATIENT),
    "refute": lambda: symsig.prove("gelu(x) >= -0.16", timeout=PATIENT),
}


@pytest.fixture
def set_speed(monkeypatch):
    """Makes every reading of the clock, and every wait for it, run so many times as fast."""
    monotonic, start = time.monotonic, time.monotonic()

    def set_to(speed):
        class Event(threading.Event):
            def wait(self, timeout=None):
                return super().wait(timeout and min(timeout / speed, threading.TIMEOUT_MAX))

        monkeypatch.setattr(time, "monotonic", lambda: start + (monotonic() - start) * speed)
        monkeypatch.setattr(deadline, "Event", Event)
        symsig.clear_caches()

    return set_to


@pytest.mark.parametrize("job", JOBS)
def test_a_fast_clock_changes_no_verdict_and_no_closed_form(job, set_speed):
    expected = JOBS[job]().to_json()
    assert "time limit" not in expected
    set_speed(SPEED)
    assert JOBS[job]().to_json() == expected


def test_a_slow_quantity_is_ended_by_its_count_and_the_others_are_found(set_speed):
    set_speed(1 / SPEED)
    first, second = (symsig.signature("sin(exp(x))", timeout=1) for _ in range(2))
    assert "share of the work" in first.m2.reason
    assert (first.alpha_plus.exact, first.continuous, first.polynomial) == (0, True, False)
    assert first.to_json() == second.to_json()


def test_the_clock_keeps_what_was_finished_and_leaves_the_rest_unknown(set_speed):
    def hurry(label, share):
        if label == "TV(φ′)":
            set_speed(1e12)

    expected = symsig.signature("gelu", timeout=600)
    stopped = symsig.signature("gelu", timeout=600, progress=hurry)
    assert stopped.m2.exact == expected.m2.exact is not None
    for value in (stopped.tv, stopped.C, stopped.infimum):
        assert (value.kind, value.reason) == ("unknown", "the time limit of 600 s ran out")

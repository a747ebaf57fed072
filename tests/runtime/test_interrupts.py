import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from symsig.runtime import interrupts

SIGNALS = [signal.SIGINT, signal.SIGTERM]


@pytest.fixture
def handled():
    numbers = []
    before = {number: signal.signal(number, lambda number, _: numbers.append(number)) for number in SIGNALS}
    yield numbers
    for number, handler in before.items():
        signal.signal(number, handler)


def test_the_programs_handlers_run_once_after_the_outermost_block_and_are_put_back(handled, monkeypatch):
    monkeypatch.setattr(interrupts, "_PATIENCE", 3600)
    handlers = list(map(signal.getsignal, SIGNALS))
    with interrupts.postponed():
        with interrupts.postponed():
            for number in 2 * SIGNALS:
                signal.raise_signal(number)
        assert handled == []
    assert handled == SIGNALS
    assert list(map(signal.getsignal, SIGNALS)) == handlers


def test_a_further_signal_gets_through_to_a_slow_block(handled, monkeypatch):
    monkeypatch.setattr(
        "symsig.runtime.interrupts.time", type("Clock", (), {"monotonic": iter([0, 0.5, 1.5]).__next__})
    )
    with interrupts.postponed():
        for expected in ([], [], [signal.SIGINT]):
            signal.raise_signal(signal.SIGINT)
            assert handled == expected
    assert handled == [signal.SIGINT]


def test_an_ignored_signal_stays_ignored(handled):
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with interrupts.postponed():
        assert signal.getsignal(signal.SIGINT) == signal.SIG_IGN


def test_another_thread_leaves_the_handlers_alone(handled):
    def handler_inside():
        with interrupts.postponed():
            return signal.getsignal(signal.SIGINT)

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(handler_inside).result() is signal.getsignal(signal.SIGINT)

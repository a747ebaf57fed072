"""Work is counted, and the counts alone choose between methods. So a busy machine gives the same answers, later.

Code that does work calls `spend` before it. A job has a `Budget`, and runs each of its parts with `Budget.attempt`.
Code inside a job bounds a method that it can do without by `limited`. Only the job reads a clock: once that has run
out, the part in hand is stopped and no other is started.

Neither stop is an `Exception` on its way out. So no code in between takes it for the failure of a method, or keeps it
in a cache.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from symsig.errors import Undecided
from symsig.runtime.deadline import OutOfTime as OutOfTime
from symsig.runtime.deadline import Watch, within
from symsig.runtime.deadline import with_room as with_room

T = TypeVar("T")

# A unit of work is about a microsecond on the machine of docs/performance.md. A second of the time limit buys less
# than a second of work, so that the count ends a job before the clock does, on a somewhat slower machine too.
WORK_PER_SECOND = 750_000


class OutOfWork(Undecided):
    """The work that was allowed did not suffice. Unlike `OutOfTime`, this does not depend on the load."""


class _Spent(BaseException):
    """On its way to the attempt whose limit was reached."""


class _Stopped(BaseException):
    """On its way to the job."""


@dataclass(slots=True, eq=False)
class Receipt:
    """What a result cost: `units` of its own, and the cached results that it was made from."""

    units: float
    parts: tuple[Receipt, ...]


@dataclass(slots=True)
class _Meter:
    is_job: bool = False
    spent: float = 0
    limit: float = math.inf
    billed: float = 0  # the part of `spent` that is on some receipt
    paid: set[Receipt] = field(default_factory=set)
    used: dict[Receipt, None] = field(default_factory=dict)  # in order, by the result that is being computed


_METER: ContextVar[_Meter | None] = ContextVar("meter", default=None)


def spend(units: float) -> None:
    """Pays for work that is about to be done. If it costs more than the attempt has left, the attempt ends instead."""
    meter = _METER.get()
    if meter is not None:
        spent = meter.spent + units
        if spent > meter.limit:
            raise _Spent
        meter.spent = spent


def limited(work: Callable[[], T], share: float = 1, most: float = math.inf) -> T:
    """The result of `work`, or `OutOfWork` if it needs more than `most` units, or more than a `share` of what is left.

    If the enclosing attempt runs out first, that one ends.
    """
    meter = _METER.get()
    if meter is None:
        return _metered(_Meter(), lambda: limited(work, share, most))
    outer = meter.limit
    allowed = min(most, share * (outer - meter.spent))
    if allowed >= outer - meter.spent:
        return work()
    try:
        meter.limit = meter.spent + allowed
        return work()
    except _Spent:
        pass
    finally:
        meter.limit = outer
    raise OutOfWork("its share of the work that the time limit allows ran out")


class Budget:
    """What one job may spend: the work that `seconds` buy, and those seconds on the clock from now on.

    A job inside another has no clock of its own, and its work counts for both. Used as a context, a budget keeps
    one watcher for all its attempts, which saves a thread for each.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.spent = 0.0
        self._finish = time.monotonic() + seconds
        self._reason = f"the time limit of {seconds:g} s ran out"
        self._meter = _Meter(is_job=True)
        self._watch: Watch | None = None

    def __enter__(self) -> Self:
        self._watch = Watch(self._finish - time.monotonic())
        return self

    def __exit__(self, *failure: object) -> None:
        if watch := self._watch:
            self._watch = None
            watch.__exit__(*failure)

    @property
    def left(self) -> float:
        return self.seconds * WORK_PER_SECOND - self.spent

    def attempt(self, work: Callable[[], T], share: float = 1) -> T:
        """The result of `work`, which may spend a `share` of what is left. Raises `OutOfWork` or `OutOfTime`."""
        meter = _METER.get()
        if meter is None:
            return _metered(self._meter, lambda: self._on_the_clock(lambda: self.attempt(work, share)))
        before = meter.spent
        try:
            return limited(work, share, share * self.left)
        finally:
            self.spent += meter.spent - before

    def _on_the_clock(self, work: Callable[[], T]) -> T:
        try:
            seconds = self._finish - time.monotonic()
            return self._watch.run(work) if self._watch and seconds > 0 else within(seconds, work)
        except OutOfTime:
            pass
        except _Stopped as stop:
            self._reason = str(stop)
        self._finish = -math.inf
        raise OutOfTime(self._reason)


def stop_job(reason: str) -> None:
    """Ends the job, if there is one, as its clock would. For compiled code that only a clock of its own can stop."""
    meter = _METER.get()
    if meter is not None and meter.is_job:
        raise _Stopped(reason)


def with_receipt(function: Callable[..., T], /, *arguments: Any, **options: Any) -> tuple[T, Receipt | None]:
    """The result of a call, for a cache to keep, and its receipt unless it cost nothing."""
    meter = _METER.get()
    if meter is None:
        return _metered(_Meter(), lambda: with_receipt(function, *arguments, **options))
    earlier, unbilled = meter.used, meter.spent - meter.billed
    parts = meter.used = {}
    try:
        result = function(*arguments, **options)
    except BaseException:
        earlier |= parts  # a failure is not kept, so its cost goes on the caller's receipt
        raise
    finally:
        meter.used = earlier
    units = meter.spent - meter.billed - unbilled
    if not (units or parts):
        return result, None
    receipt = Receipt(units, tuple(parts))
    meter.billed += units
    meter.paid.add(receipt)
    return result, receipt


def pay(receipt: Receipt) -> None:
    """Spends what a cached result and its parts cost, except what this job has paid already."""
    meter = _METER.get()
    if meter is not None:
        if receipt not in meter.paid:
            _settle(receipt, meter)
        meter.used[receipt] = None


def _settle(receipt: Receipt, meter: _Meter) -> None:
    for part in receipt.parts:
        if part not in meter.paid:
            _settle(part, meter)
    if meter.spent + receipt.units > meter.limit:  # computing it would have used up what is left
        meter.spent = meter.limit
        raise _Spent
    meter.spent += receipt.units
    meter.billed += receipt.units
    meter.paid.add(receipt)


def _metered(meter: _Meter, work: Callable[[], T]) -> T:
    token = _METER.set(meter)
    try:
        return work()
    finally:
        _METER.reset(token)

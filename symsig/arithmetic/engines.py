"""The two arithmetics that evaluate an integrand at high precision: intervals on mpmath, and Arb's balls.

An engine turns intervals into its own numbers and back, and supplies the elementary functions and the Gauss–Legendre
rules. Every algorithm above it is the same for both.
"""

from __future__ import annotations

import importlib.util
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, lru_cache
from operator import mul
from typing import Any, Protocol

from mpmath import libmp

from symsig.arithmetic import elementary, legendre
from symsig.arithmetic.fixed import Fixed, Integer, floor
from symsig.arithmetic.interval import DOWN, NOTHING, UP, Float, Indeterminate, Interval
from symsig.arithmetic.table import TABLE
from symsig.errors import InputError
from symsig.runtime.budget import spend

Number = Any
Rule = tuple[list[Number], list[Number]]
Matrix = Callable[[list[Integer]], list[Integer]]


class Engine(Hashable, Protocol):
    name: str
    most_nodes: int
    cheap_nodes: int
    """So many nodes cost less than the bookkeeping and the bounds that might save some of them."""
    prefers_integers: bool
    """Whether its numbers are intervals, which are slower than `Scaled` integers."""
    functions: Mapping[str, Callable[[Number], Number]]

    def working(self, prec: int) -> AbstractContextManager[object]:
        """Arithmetic on this engine's numbers happens inside this context."""

    def number(self, interval: Interval) -> Number: ...

    def interval(self, number: Number, prec: int) -> Interval: ...

    def integer(self, value: int) -> Integer: ...

    def matrix(self, rows: list[list[Integer]]) -> Matrix:
        """The exact product of these rows with a column of their length."""

    def fixed(self, numbers: list[Number], prec: int) -> Fixed: ...

    def exponentials(self, column: Fixed, prec: int) -> Fixed:
        """To `prec` places, for a column with no positive value."""

    def rule(self, count: int, prec: int) -> Rule:
        """Enclosures of the nodes and weights of the Gauss–Legendre rule on [−1, 1], for an even count."""


class MpmathEngine:
    name = "mpmath"
    most_nodes = 256
    cheap_nodes = 32
    prefers_integers = True
    functions: Mapping[str, Callable[[Number], Number]] = elementary.FUNCTIONS

    def working(self, prec: int) -> AbstractContextManager[object]:
        return nullcontext()

    def number(self, interval: Interval) -> Number:
        return interval

    def interval(self, number: Number, prec: int) -> Interval:
        return number

    def integer(self, value: int) -> Integer:
        return value

    def matrix(self, rows: list[list[Integer]]) -> Matrix:
        return lambda column: [sum(map(mul, row, column)) for row in rows]

    def fixed(self, numbers: list[Number], prec: int) -> Fixed:
        return Fixed.of(numbers, prec)

    def exponentials(self, column: Fixed, prec: int) -> Fixed:
        error = column.exponential_error(prec)
        spend(len(column.values) * (10 + prec * prec // 22_000))
        arguments = (libmp.from_man_exp(value, column.unit) for value in column.values)
        bits = elementary.guarded(max(prec, column.size - column.unit))
        return Fixed([floor(libmp.mpf_exp(argument, bits), -prec) for argument in arguments], -prec, 1, error)

    def rule(self, count: int, prec: int) -> Rule:
        return _mirrored(legendre.half_rule(count, prec))


class FlintEngine:
    """Arb's precision is global to the process, so it is changed under a lock and always put back."""

    name = "flint"
    most_nodes = 768
    cheap_nodes = 56
    prefers_integers = False
    _lock = threading.RLock()

    def __init__(self) -> None:
        import flint

        self._arb, self._fmpz, self._context = flint.arb, flint.fmpz, flint.ctx
        self._matrix: Any = flint.fmpz_mat
        self._rule = lru_cache(maxsize=128)(self._fresh_rule)
        self.functions: Mapping[str, Callable[[Number], Number]] = {
            **{name: getattr(flint.arb, name) for name in TABLE if hasattr(flint.arb, name)},
            "inverse": lambda u: 1 / u,
            "sigmoid": lambda u: (small := u.exp()) / (1 + small) if u < 0 else 1 / (1 + (-u).exp()),
            "softplus": lambda u: u + (-u).exp().log1p() if u > 0 else u.exp().log1p(),
            "switch": flint.arb.sgn,
        }

    @contextmanager
    def working(self, prec: int) -> Iterator[None]:
        with self._lock, self._context.workprec(prec):
            yield

    def number(self, interval: Interval) -> Number:
        if not interval.finite:
            raise Indeterminate("no finite bound was found")
        low = self._exactly(interval.lo)
        return low if interval.lo == interval.hi else low.union(self._exactly(interval.hi))

    def _exactly(self, number: Float) -> Number:
        sign, whole, power, _ = number  # with gmpy2 installed, these integers are of a kind that flint refuses
        return self._arb((-int(whole) if sign else int(whole), int(power)))

    def interval(self, number: Number, prec: int) -> Interval:
        if not number.is_finite():
            raise Indeterminate("no finite bound was found")
        middle, radius = (libmp.from_man_exp(*map(int, part.man_exp())) for part in (number.mid(), number.rad()))
        radius = libmp.mpf_pos(radius, prec, UP)
        return Interval.rounded(middle, middle, prec) + Interval(libmp.mpf_neg(radius, prec, DOWN), radius, prec)

    def _size(self, number: Number) -> int:
        """An integer e with |number| <= 2**e."""
        if not number.is_finite():
            raise Indeterminate("no finite bound was found")
        whole, power = number.abs_upper().man_exp()
        return int(power) + whole.bit_length() if whole else NOTHING

    def integer(self, value: int) -> Integer:
        return self._fmpz(value)

    def matrix(self, rows: list[list[Integer]]) -> Matrix:
        left = self._matrix(rows)
        return lambda column: (left * self._matrix(len(column), 1, column)).entries()

    def fixed(self, numbers: list[Number], prec: int) -> Fixed:
        spend(len(numbers) * (3 + prec // 500))
        arb = self._arb
        unit = self._size(sum(map(abs, numbers))) + 1 - prec
        scaled = list(map(arb((1, -unit)).__mul__, numbers))
        # A middle has fewer than `prec` bits before the point, so its floor is exact.
        values = list(map(arb.unique_fmpz, map(arb.floor, map(arb.mid, scaled))))
        size = unit + max(1, max(values).bit_length(), min(values).bit_length())
        return Fixed(values, unit, size, unit + max(self._size(sum(map(arb.rad, scaled))), 0) + 1)

    def exponentials(self, column: Fixed, prec: int) -> Fixed:
        spend(len(column.values) * (2 + prec * prec // 400_000))
        error, unit = column.exponential_error(prec), self._arb((1, column.unit))
        found = self.fixed([(unit * value).exp() for value in column.values], prec)
        return Fixed(found.values, found.unit, found.size, max(found.error, error) + 1)

    def rule(self, count: int, prec: int) -> Rule:
        return self._rule(count, prec)

    def _fresh_rule(self, count: int, prec: int) -> Rule:
        with self.working(prec):
            return _mirrored([self._arb.legendre_p_root(count, k, weight=True) for k in range(count // 2)])


def _mirrored(half: list[tuple[Number, Number]]) -> Rule:
    nodes, weights = [node for node, _ in half], [weight for _, weight in half]
    return nodes + [-node for node in nodes], weights * 2


@cache
def engine_named(name: str) -> Engine:
    available = importlib.util.find_spec("flint") is not None
    if name == "mpmath" or (name == "auto" and not available):
        return MpmathEngine()
    if name not in ("auto", "flint"):
        raise InputError(f"there is no engine called {name!r}; type auto, mpmath or flint")
    if not available:
        raise InputError(
            "the flint engine needs python-flint; run `pip install python-flint`, or use the engine mpmath"
        )
    return engine_named("flint") if name == "auto" else FlintEngine()

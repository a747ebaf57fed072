"""Values that are formulas in other values, within a budget, with as many guard digits as the formula needs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial

import sympy
from sympy import Expr

from symsig.arithmetic import elementary
from symsig.arithmetic.interval import ENTIRE, ZERO, Indeterminate
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.program import Program
from symsig.certified.quantities.special import exact_value
from symsig.errors import Undecided
from symsig.exact.algebra.tidy import shortest
from symsig.runtime.budget import Budget
from symsig.values import Value

Source = Callable[[Accuracy], Iterable[Value]]
"""Yields a value each time it improves."""

_GUARD_DIGITS = 2
_SHARE = 0.5  # of the work that is left, the most that one ingredient may take


@dataclass
class Ingredients:
    """Each ingredient is a symbol. It is worked out when a formula first needs it, and fails by itself."""

    accuracy: Accuracy
    seconds: float
    _budget: Budget = field(init=False)
    _sources: dict[sympy.Symbol, Source] = field(default_factory=dict)
    _symbols: dict[object, sympy.Symbol] = field(default_factory=dict)
    _values: dict[tuple[sympy.Symbol, Accuracy], Value] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        """Grants the budget afresh."""
        self._budget = Budget(self.seconds)

    def at(self, accuracy: Accuracy) -> Ingredients:
        """The same ingredients and the same budget, for other digits."""
        other = copy(self)
        other.accuracy = accuracy
        return other

    def symbol(self, key: object, source: Source) -> sympy.Symbol:
        """Equal keys give one symbol, which may therefore cancel."""
        if key not in self._symbols:
            self._symbols[key] = sympy.Dummy(real=True)
            self._sources[self._symbols[key]] = source
        return self._symbols[key]

    def attempt(self, work: Callable[[], Iterable[Value]], accuracy: Accuracy) -> Value:
        """The last value that the work yields in its share of the budget. If it is cut short, that one says why."""
        found = [accuracy.unknown("nothing was found")]
        try:
            self._budget.attempt(partial(_collect, work, found), _SHARE)
        except Undecided as failure:
            return replace(found[-1], reason=str(failure)) if found[-1].kind == "unknown" else found[-1]
        except RecursionError:
            return accuracy.unknown("the formula is nested too deeply")
        return found[-1]

    def _ingredient(self, symbol: sympy.Symbol, accuracy: Accuracy) -> Value:
        if (symbol, accuracy) not in self._values:
            self._values[symbol, accuracy] = self.attempt(partial(self._sources[symbol], accuracy), accuracy)
        return self._values[symbol, accuracy]

    def value(self, formula: Expr, unbounded: Value | None = None) -> Value:
        """`unbounded` is the answer if an ingredient is infinite. Without it, such a formula is undefined."""
        accuracy, digits, result = self.accuracy, self.accuracy.digits + _GUARD_DIGITS, None
        for _ in range(3):
            values = {s: self._ingredient(s, Accuracy(digits)) for s in list(self._sources) if formula.has(s)}
            if result is not None and any(value.kind == "unknown" for value in values.values()):
                break
            for symbol, value in values.items():
                if value.kind == "undefined" or (value.kind == "infinite" and formula == symbol):
                    return replace(value, digits=accuracy.digits)
                if value.kind == "infinite":
                    return unbounded or accuracy.exact(sympy.nan, f"a part of it is infinite: {value.reason}")
            result = self._combined(formula, values, Accuracy(digits).bits + 16)
            if result.kind != "unknown" or any(value.kind == "unknown" for value in values.values()):
                break
            digits = 2 * digits + _GUARD_DIGITS
        return result or accuracy.unknown("nothing was found")

    def _combined(self, formula: Expr, values: dict[sympy.Symbol, Value], prec: int) -> Value:
        exact = {symbol: value.exact for symbol, value in values.items() if value.exact is not None}
        if len(exact) == len(values):
            found = self.attempt(lambda: [exact_value(_brief(formula.xreplace(exact)), self.accuracy)], self.accuracy)
            if found.kind == "exact":
                return found
        enclosures = {symbol: enclosure_of(value).at(prec) for symbol, value in values.items()}
        try:
            program = Program([formula], atomic=True)
            total = program.run(ZERO, lambda a: enclosures.get(a) or constants.enclose(a, prec), elementary.FUNCTIONS)[
                0
            ]
        except Indeterminate:
            total = ENTIRE
        reasons = (value.reason for value in values.values() if value.kind == "unknown" and value.reason)
        return self.accuracy.certified(total, next(reasons, "its parts cancel, or a divisor may be zero"))


def _brief(constant: Expr) -> Expr:
    """(−a − b)/(a + b) is −1."""
    return shortest([constant, sympy.factor_terms(constant)])


def _collect(work: Callable[[], Iterable[Value]], found: list[Value]) -> None:
    for value in work():
        found.append(value)

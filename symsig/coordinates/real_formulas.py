"""The value of a formula in `Real` atoms: exact if they all are, and otherwise with the guard digits it needs."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import sympy
from sympy import Expr

from symsig.arithmetic import elementary
from symsig.arithmetic.interval import ENTIRE, ZERO, Indeterminate, Interval
from symsig.certified.expressions import constants, priced
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.program import Program
from symsig.certified.expressions.reals import Real, is_number
from symsig.certified.quantities.special import exact_value
from symsig.errors import Undecided
from symsig.exact.algebra.tidy import shortest
from symsig.runtime.budget import Budget
from symsig.values import Value

_GUARD_DIGITS = 2
_ROUNDS = 3  # each has about twice the digits of the one before
_SHARE = 0.5  # of the work that is left, the most that the algebra of an exact value may take


def formula_value(formula: Expr, accuracy: Accuracy, budget: Budget) -> Value:
    """Infinite or undefined only if the formula is a multiple of one part that is shown to be.

    Any other formula with such a part is unknown: it stands for a quantity that may well have a value.
    """
    parts = sorted(formula.atoms(Real), key=sympy.default_sort_key)
    finer, result = Accuracy(accuracy.digits + _GUARD_DIGITS), accuracy.unknown("nothing was found")
    for done in range(_ROUNDS):
        values = {part: part.value(finer) for part in parts}
        is_stalled = any(value.kind == "unknown" for value in values.values())
        if done and is_stalled:
            break
        for part, value in values.items():
            if not is_number(value):
                return _without_number(formula, part, value, accuracy)
        result = _exact(formula, values, accuracy, budget) or _enclosed(formula, values, accuracy, finer.bits + 16)
        if result.kind != "unknown" or is_stalled:
            break
        finer = Accuracy(2 * finer.digits + _GUARD_DIGITS)
    return result


def _without_number(formula: Expr, part: Real, value: Value, accuracy: Accuracy) -> Value:
    factor, rest = formula.as_independent(Real, as_Add=False)
    with suppress(Undecided):
        if rest == part and (sign := constants.sign(factor)):
            if value.kind == "undefined":
                return replace(value, digits=accuracy.digits)
            return accuracy.exact(sign * sympy.S(float(value)), value.reason)
    return accuracy.unknown(f"its formula has {part.label}, which is {value.kind}: {value.reason}")


def _exact(formula: Expr, values: dict[Real, Value], accuracy: Accuracy, budget: Budget) -> Value | None:
    def work() -> Value:
        constant = inserted(formula, {part: value.exact for part, value in values.items()})
        return exact_value(shortest([constant, priced.factor_terms(constant)]), accuracy)  # (−a − b)/(a + b) is −1

    if all(value.exact is not None for value in values.values()):
        with suppress(Undecided, RecursionError):
            if (found := budget.attempt(work, _SHARE)).kind == "exact":
                return found
    return None


def _enclosed(formula: Expr, values: dict[Real, Value], accuracy: Accuracy, prec: int) -> Value:
    def enclosure(atom: Expr) -> Interval:
        return enclosure_of(values[atom]).at(prec) if atom in values else constants.enclose(atom, prec)

    try:
        total = Program([formula], atomic=True).run(ZERO, enclosure, elementary.FUNCTIONS)[0]
    except Indeterminate:
        total = ENTIRE
    reasons = (value.reason for value in values.values() if value.kind == "unknown" and value.reason)
    return accuracy.certified(total, next(reasons, "its parts cancel, or a divisor may be zero"))

"""The bounds and exact signs that reasons rest on. Each holds, or raises `Undecided`."""

from __future__ import annotations

import sympy
from sympy import Expr

from symsig.arithmetic.interval import ZERO, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.stable_forms import Switch, varies
from symsig.claims.regions.covers import ANY, Signs, Subject


def signs_of(enclosure: Interval) -> Signs:
    if enclosure.is_zero:
        return frozenset({0})
    if enclosure.sign:
        return frozenset({enclosure.sign})
    return frozenset({0, enclosure.weak_sign}) if enclosure.weak_sign else ANY


def taylor_range(function: Subject, box: Interval, order: int) -> Interval:
    """Encloses the function on the box, by Taylor's theorem about its middle with Lagrange's remainder.

    Where the same form shows the derivative to keep a sign, the values at the two ends bound the function.
    """
    over = function.series(box, order + 1)
    if order == 0:
        return over[0]
    if not over[1].weak_sign:
        centre = function.series(box.middle, order)
        terms, step = [*(centre[k] for k in range(order)), over[order]], box - box.middle
        slope = sum((terms[k] * step ** (k - 1) * k for k in range(1, order + 1)), ZERO)
        if not slope.weak_sign:
            return over[0].meet(sum((term * step**k for k, term in enumerate(terms)), ZERO))
    return over[0].meet(function.series(box.lower, 1)[0].hull(function.series(box.upper, 1)[0]))


def exact_value(function: Subject, point: Expr) -> Expr:
    return without_switches(function.exact_at(point))


def without_switches(constant: Expr) -> Expr:
    """The constant with each sign in it worked out."""
    return constant.replace(
        lambda part: isinstance(part, Switch) and not varies(part),
        lambda part: sympy.Integer(constants.sign(part.args[0])),
    )

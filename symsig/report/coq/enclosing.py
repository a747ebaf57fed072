"""Finds a call of CoqInterval that will show a term positive, by enclosing the term as it is written.

The call is given more bits and more bisections than were needed here.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from symsig.arithmetic.interval import ENTIRE, Indeterminate, Interval
from symsig.report.coq.reals import Real
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import PI, Expr, node, number, variable
from symsig.verify.algebra.signs import NONNEGATIVE
from symsig.verify.bounds.enclosures import taylor_range
from symsig.verify.bounds.ranges import Box, Ranges

Ends = Mapping[str, tuple[Real, Real]]

_SPARE_BITS = 16
_FEWEST_BITS = 64
_DEPTH = 40  # bisections of each variable. Coq uses only as many as it needs.
_DEEPEST = 20  # those that are tried here


@lru_cache(maxsize=1 << 14)
def _expression(term: Real) -> Expr:
    """With the same operations in the same order."""
    args = [_expression(arg) for arg in term.args]
    one = Fraction(1)
    match term.op:
        case "integer":
            return number(int(term.datum))
        case "variable":
            return variable(str(term.datum))
        case "PI":
            return PI
        case "+" | "-" | "neg":
            return node("sum", *args, data={"+": (one, one), "-": (one, -one), "neg": (-one,)}[term.op])
        case "*" | "/":
            return node("product", *args, data=(one, one if term.op == "*" else -one))
        case "^" | "sqrt":
            return node("product", *args, data=(Fraction(term.datum) if term.op == "^" else one / 2,))
    return node("log" if term.op == "ln" else term.op, *args)


def _enclosed(expr: Expr, box: Box, prec: int, degree: int = 0) -> Interval:
    """The whole line, unless each operation is seen to stay inside its domain. Coq's square root has no bound."""
    with suppress(Indeterminate):
        ranges = Ranges(box, prec)
        needs = [need for need in calculus.conditions(expr) if degree or need.signs != NONNEGATIVE]
        if all(ranges.of(part).sign in signs - {0} for part, signs in needs):
            return taylor_range(expr, box, degree, prec) if degree else ranges.of(expr)
    return ENTIRE


def value(constant: Real, prec: int = 256) -> Interval:
    return _enclosed(_expression(constant), {}, prec)


def _box(ends: Ends, prec: int) -> Box:
    return {name: value(low, prec).hull(value(high, prec)) for name, (low, high) in ends.items()}


def enclosure(term: Real, ends: Ends, prec: int) -> Interval:
    return _enclosed(_expression(term), _box(ends, prec), prec)


def interval_call(names: list[str], prec: int, degree: int = 0) -> str:
    options = [f"i_prec {prec + _SPARE_BITS}", *(f"i_bisect {name}" for name in names)]
    options += [f"i_depth {_DEPTH * len(names)}"] if names else []
    options += [f"i_taylor {names[0]}", f"i_degree {degree}"] if degree else []
    return f"interval with ({', '.join(options)})"


def tactic(term: Real, ends: Ends, prec: int, degree: int, pieces: int) -> str | None:
    """For the goal 0 < term, with Taylor forms of this degree if need be, and on at most this many pieces."""
    expr, names = _expression(term), sorted(ends)
    if not names:
        precs = (_FEWEST_BITS, prec, 4 * prec, 16 * prec)
        return next((interval_call([], bits) for bits in precs if value(term, bits).sign == 1), None)
    if enclosure(term, ends, _FEWEST_BITS).sign == 1:
        return interval_call(names, _FEWEST_BITS)
    degree = degree if len(names) == 1 else 0
    if _is_positive(lambda box, order: _enclosed(expr, box, prec, order), _box(ends, prec), prec, degree, pieces):
        return interval_call(names, prec, degree)
    return None


def _is_positive(enclose: Callable[[Box, int], Interval], whole: Box, prec: int, degree: int, pieces: int) -> bool:
    """The variables are halved in turn, as Coq halves them."""
    names, boxes = sorted(whole), [(whole, 0)]
    for _ in range(pieces):
        box, depth = boxes.pop()
        if enclose(box, degree).sign != 1:
            if depth == _DEEPEST * len(names) or ENTIRE in box.values():
                return False
            ends = {name: span.fractions() for name, span in box.items()}
            corners = ({name: Interval.of(pair[side], prec) for name, pair in ends.items()} for side in (0, 1))
            if any(enclose(corner, 0).sign != 1 for corner in corners):
                return False
            name = names[depth % len(names)]
            middle = (ends[name][0] + ends[name][1]) / 2
            halves = (ends[name][0], middle), (middle, ends[name][1])
            boxes += [({**box, name: Interval.between(*half, prec)}, depth + 1) for half in halves]
        if not boxes:
            return True
    return False

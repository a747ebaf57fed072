"""The verifier. A claim is proved only by a `Proof`, for which `verify` accepts a cover of each goal.

It trusts nothing that the search found. It checks that a cover has no gap, and works out from the certified layer
which signs each reason leaves possible. A reason that does not apply leaves all of them.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr, S

from symsig.certified.expressions import constants, priced
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import Switch, x
from symsig.certified.piecewise import Piecewise
from symsig.certified.smooth import Smooth, smooth
from symsig.certified.tails.ends import End
from symsig.certified.zeros import roots
from symsig.claims.regions import averages, bounds, covers
from symsig.claims.regions.covers import ANY, Cover, Goal, Region, Signs, Subject
from symsig.errors import Undecided

_ZERO: Signs = frozenset({0})
_REAL = sympy.Dummy(real=True)  # lets sympy take the root of a square


class Rejected(Undecided):
    """A cover that does not establish its goal."""


@dataclass(frozen=True)
class Proof:
    """Goals and their covers. There is no way to make one that the verifier has not accepted."""

    goals: Sequence[Goal]
    covers: Sequence[Cover]

    def __post_init__(self) -> None:
        if not self.goals or len(self.goals) != len(self.covers):
            raise Rejected("every goal needs one cover")
        for goal, cover in zip(self.goals, self.covers, strict=True):
            verify(goal, cover)


def verify(goal: Goal, cover: Cover) -> None:
    """Raises `Rejected` unless the cover shows that the function takes only the allowed signs."""
    if not signs_under(goal.function, goal.left, goal.right, cover, analytic=True) <= goal.allowed:
        raise Rejected("a reason does not settle its region")


def signs_under(function: Subject, left: Expr, right: Expr, cover: Cover, analytic: bool = False) -> Signs:
    """The signs that a cover leaves possible. Only a goal's own function is known to be `analytic` beforehand."""
    ends = [end for region in cover for end in (region.left, region.right)]
    if not cover or (ends[0], ends[-1]) != (left, right) or ends[1:-1:2] != ends[2::2]:
        raise Rejected("the cover has a gap")
    shape = [0] if left == right else [*(-1, 0) * (len(cover) // 2), -1]
    if [constants.compare(region.left, region.right) for region in cover] != shape:
        raise Rejected("the cover leaves out a point, or runs backwards")
    return frozenset().union(*(signs_on(function, region, analytic) for region in cover))


def signs_on(function: Subject, region: Region, analytic: bool = False) -> Signs:
    try:
        return _signs(function, region, analytic)
    except Rejected:
        raise
    except Undecided:
        return ANY


def _signs(function: Subject, region: Region, analytic: bool) -> Signs:
    left, right = region.left, region.right
    match region.reason:
        case covers.Exact() if left == right:
            return frozenset({constants.sign(bounds.exact_value(function, left))})
        case covers.Enclosure(order, prec) if order >= 0:
            return bounds.signs_of(bounds.taylor_range(function, constants.closure(left, right, prec), order))
        case covers.Touching(-1 | 1 as side, order, prec) if left != right and order > 0:
            # By Taylor's theorem at the end p, f(x) = f⁽ᵏ⁾(ξ)·(x − p)ᵏ/k!.
            sign = function.series(constants.closure(left, right, prec), order + 1)[order].sign
            touches = sign and _vanishes_at(function, right if side > 0 else left, order)
            return frozenset({sign * (-side) ** order}) if touches else ANY
        case covers.Averaged(method, inner):
            return _averaged(averages.even_part(function.expr, left, right, method), inner)
    return _smooth_signs(function, region, analytic) if isinstance(function, Smooth) and left != right else ANY


def _smooth_signs(function: Smooth, region: Region, analytic: bool) -> Signs:
    left, right = region.left, region.right
    match region.reason:
        case covers.Tail(-1 | 1 as side, size) if not constants.is_infinite(left if side > 0 else right):
            end, start = (End(right, 1), End(left, -1)) if side > 0 else (End(left, -1), End(right, 1))
            envelope, t = function.envelope(end, size), end.reached(start.outside(128))
            return bounds.signs_of(envelope.relative(t)) if t >= envelope.settled else ANY
        case covers.Identity(0):
            return _ZERO if any(map(constants.reduces_to_zero, _spellings(function.expr))) else ANY
        case covers.Identity(order, point) if analytic and order > 0 and not function.is_rough:
            inside = constants.compare(left, point) < 0 < constants.compare(right, point)
            is_flat = inside and constants.reduces_to_zero(priced.diff(function.expr, x, order))
            return _ZERO if is_flat and _vanishes_at(function, point, order) else ANY
        case covers.Periodic(period, start, cover) if constants.sign(period) > 0 and _has_period(function, period):
            analytic = analytic and constants.compare(left + period, right) < 0
            first = signs_under(function, S.Zero, S.Zero, start)
            return first | signs_under(function, S.Zero, period, cover, analytic)
        case covers.Rewritten(form, cover) if constants.reduces_to_zero(function.expr - form):
            return signs_under(smooth(form), left, right, cover)
        case covers.Parts(inner):
            return _combined(function.expr, left, right, inner)
        case covers.Cases(switch, cases) if switch in function.expr.atoms(Switch):
            given = {sign for sign, _ in cases}
            is_steady = analytic and len(given) == 1 and given == steady_signs(switch, left, right)
            if is_steady or given == ANY:
                branches = ((smooth(inserted(function.expr, {switch: S(sign)})), cover) for sign, cover in cases)
                return frozenset().union(*(signs_under(f, left, right, cover, is_steady) for f, cover in branches))
    return ANY


def _spellings(expr: Expr) -> Iterator[Expr]:
    """Beside an arcsine, each atan(v) is also tried as asin(v/√(1 + v²)), which it equals for every real v."""
    yield expr
    if expr.has(sympy.asin) and expr.has(sympy.atan):
        real = expr.xreplace({x: _REAL})
        arcsines = real.replace(sympy.atan, lambda v: sympy.asin(v / sympy.sqrt(priced.factor(1 + v**2))))
        yield arcsines.xreplace({_REAL: x})


def steady_signs(switch: Expr, left: Expr, right: Expr) -> Signs:
    """The one sign of the switch's argument on an interval, or all three."""
    if switch.args[0].has(Switch):
        return ANY
    first, *others = roots.sign_changes(switch.args[0], left, right)
    return ANY if others else frozenset({first[2]})


def _vanishes_at(function: Subject, point: Expr, count: int) -> bool:
    """Whether the first `count` derivatives, from the function itself on, are exactly 0."""
    for order in range(count):
        if order:
            if not isinstance(function, Smooth):
                return False
            function = function.derivative
        if constants.sign(bounds.exact_value(function, point)):
            return False
    return True


def _has_period(function: Smooth, period: Expr) -> bool:
    def opened(expr: Expr) -> Expr:
        is_wave = (sympy.sin, sympy.cos)
        return expr.replace(lambda part: part.func in is_wave, lambda wave: wave.func(priced.expand_mul(wave.args[0])))

    return bool(opened(inserted(function.expr, {x: x + period})) == opened(function.expr))


def operands(expr: Expr) -> tuple[Expr, ...]:
    """What `Parts` needs a cover for."""
    is_power = expr.is_Pow and expr.exp.is_Integer
    return expr.args[:1] if is_power else expr.args if expr.is_Add or expr.is_Mul else ()


def _combined(expr: Expr, left: Expr, right: Expr, inner: Sequence[Cover]) -> Signs:
    if not inner or len(inner) != len(operands(expr)):
        return ANY
    parts = [signs_under(smooth(part), left, right, cover) for part, cover in zip(operands(expr), inner, strict=True)]
    if ANY in parts:  # such a part has not even been shown to have a value
        return ANY
    if expr.is_Pow:
        return ANY if expr.exp < 0 and 0 in parts[0] else frozenset(sign ** abs(int(expr.exp)) for sign in parts[0])
    total = parts[0]
    for part in parts[1:]:
        pairs = list(itertools.product(total, part))
        if expr.is_Add and any(math.prod(pair) < 0 for pair in pairs):
            return ANY
        total = frozenset((first or second) if expr.is_Add else first * second for first, second in pairs)
    return total


def _averaged(pieces: Piecewise, inner: Sequence[Cover]) -> Signs:
    """The average of a function of one weak sign has that sign, strictly if the function does on some interval."""
    if len(pieces) != len(inner):
        return ANY
    signs: Signs = frozenset()
    is_strict = False
    for (left, right, expr), cover in zip(pieces, inner, strict=True):
        found = signs_under(smooth(expr), left, right, cover, analytic=True)
        is_seen = not smooth(expr).is_rough and roots.is_somewhere_nonzero(smooth(expr), left, right)
        is_strict = is_strict or is_seen or 0 not in found
        signs |= found
    return ANY if {-1, 1} <= signs else signs - _ZERO if is_strict else signs

"""What an expression with parameters does at the end of an interval: its limit, and whether it is integrable there."""

from __future__ import annotations

from collections.abc import Sequence

import sympy
from sympy import Expr, S

from symsig.arithmetic import rates
from symsig.certified.expressions.constants import is_infinite, shortened
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.program import classes_with
from symsig.certified.expressions.stable_forms import Switch, varies, x
from symsig.certified.piecewise import Piece
from symsig.certified.smooth import smooth
from symsig.certified.tails import monomials
from symsig.certified.tails.ends import End
from symsig.certified.tails.envelopes import Envelope
from symsig.certified.tails.monomials import CONSTANT, T
from symsig.exact.algebra.facts import NONNEGATIVE, POSITIVE, Facts
from symsig.exact.algebra.forms import NoClosedForm, parameters_in
from symsig.exact.algebra.separation import scaled

_ANALYTIC_ON_THE_LINE = classes_with(lambda row: row.is_typed and row.domain == "all")
_BOUNDED = classes_with(lambda row: row.is_typed and row.is_bounded)

# Anything slower than exp(t^1.9), to any power, is integrable against every Gaussian.
_NEARLY_GAUSSIAN = monomials.Monomial.exponential([(T ** sympy.Rational(19, 10), S.One)])
_PAST_GAUSSIAN = monomials.Monomial.exponential([(T ** sympy.Rational(21, 10), S.One)])


def is_regular(expr: Expr, point: Expr, facts: Facts) -> bool:
    """Whether the expression is shown to be analytic around a finite point."""
    if not varies(expr) or expr == x:
        return True
    if not all(is_regular(argument, point, facts) for argument in expr.args):
        return False
    if expr.is_Add or expr.is_Mul or expr.func in _ANALYTIC_ON_THE_LINE:
        return True
    if expr.is_Pow and expr.exp.is_Integer:
        return bool(expr.exp > 0 or facts.sign(inserted(expr.base, {x: point})))
    inner = inserted(expr.args[0], {x: point})
    if expr.is_Pow or expr.func is sympy.log:
        return facts.sign(inner) > 0
    return expr.func is sympy.asin and facts.sign(1 - inner**2) > 0


def _free_ends(expr: Expr, end: End, facts: Facts) -> list[tuple[Expr, Expr, End]]:
    """Each part's coefficient and function, with the end that this one becomes for it."""
    if not parameters_in(expr) and not end.point.free_symbols:
        return [(S.One, expr, end)]
    change = scaled(expr, facts)
    if (point := change.inner(end.point)).free_symbols:
        raise NoClosedForm(f"{shortened(expr)} is not shown to be analytic at {end.point}")
    return [(c, f, End(point, end.side * change.direction)) for c, f in change.parts]


def limit(expr: Expr, end: End, facts: Facts, over_x: bool = False) -> Expr:
    """The one-sided limit: an expression in the parameters, ±∞, or nan if it is shown not to exist.

    With `over_x`, it is the limit of expr/x at an infinite end.
    """
    if not end.is_infinite and is_regular(expr, end.point, facts):
        return inserted(expr, {x: end.point})
    parts = _free_ends(expr, end, facts)
    stretch = scaled(expr, facts).slope if over_x and parameters_in(expr) else S.One
    parts = [(c * stretch, f / x if over_x else f, inner) for c, f, inner in parts]
    limits = [(c, smooth(f).limit(inner)) for c, f, inner in parts]
    wild = [(c, value) for c, value in limits if not _is_finite(value) and facts.sign(c)]
    if not wild:
        return sympy.Add(*(c * value for c, value in limits if _is_finite(value)))
    signed = {facts.sign(c) * value for c, value in wild}
    if len(wild) == 1 or (len(signed) == 1 and sympy.nan not in signed):
        return signed.pop()
    return _by_leading_terms(parts, facts)


def _is_finite(value: Expr) -> bool:
    return not is_infinite(value) and value is not sympy.nan


def _by_leading_terms(parts: list[tuple[Expr, Expr, End]], facts: Facts) -> Expr:
    """The first exact term of the envelopes that does not cancel, if it lies above all that is only bounded."""
    envelopes = [(c, smooth(f).envelope(end, 5)) for c, f, end in parts]
    rests = [envelope.weight for _, envelope in envelopes if envelope.weight is not None]
    terms = rates.collected((m, c * d) for c, envelope in envelopes for m, d in envelope.terms if m.trend >= 0)
    for monomial, coefficient in terms:
        if varies(coefficient) or any(rates.compare(monomial, rest) <= 0 for rest in rests):
            break
        if monomial == CONSTANT:
            return coefficient
        if sign := facts.sign(coefficient):
            return sign * sympy.oo
    else:
        if all(rest.trend < 0 for rest in rests):
            return S.Zero
    raise NoClosedForm("the envelopes do not settle a limit")


def require_integrable(expr: Expr, left: Expr, right: Expr, facts: Facts) -> None:
    """Raises `NoClosedForm` unless E[|Zⁿ·expr|; left < Z < right] is shown to be finite for every n and Gaussian."""
    for end in (End(left, -1), End(right, 1)):
        if expr.has(Switch) or not _is_integrable(expr, end, facts):
            raise NoClosedForm(f"the integral is not shown to converge towards x = {shortened(end.point)}")


def divergence(pieces: Sequence[Piece], facts: Facts) -> Expr | None:
    """±∞ or nan, if the expectation is shown to be that under every Gaussian.

    Near a finite point the density is bounded below, and exp(|x|^2.1) outgrows it.
    """
    signs = set()
    for left, right, expr in pieces:
        for end in (End(left, -1), End(right, 1)):
            if _is_integrable(expr, end, facts):
                continue
            (coefficient, function, inner), *others = _free_ends(expr, end, facts)
            envelope = _envelope(function, inner).times(inner.stretch)
            diverges = (envelope.order / _PAST_GAUSSIAN).trend > 0 if end.is_infinite else envelope.is_not_integrable
            if others or not diverges or not envelope.sign:
                return None
            signs.add(envelope.sign * facts.sign(coefficient))
    signs -= {0}
    return sympy.nan if len(signs) == 2 else signs.pop() * sympy.oo if signs else None


def _is_integrable(expr: Expr, end: End, facts: Facts) -> bool:
    if end.is_infinite:
        return _is_slow(expr, end, facts)
    return is_regular(expr, end.point, facts) or all(
        _envelope(f, inner).times(inner.stretch).is_integrable for _, f, inner in _free_ends(expr, end, facts)
    )


def _envelope(function: Expr, end: End) -> Envelope:
    return smooth(function).leading(end)


def _is_slow(expr: Expr, end: End, facts: Facts) -> bool:
    """Whether the expression is O(exp(c·|x|^1.9)) for some c. Sums, products and powers keep that."""
    if not varies(expr) or expr == x or expr.func in _BOUNDED:
        return True
    if expr.is_Pow and expr.exp.is_Rational and expr.exp < 0 and expr.base.is_Add:
        floor, rest = expr.base.as_independent(x)
        if facts.possible(floor) == POSITIVE and facts.possible(rest) <= NONNEGATIVE:
            return True
    composite = expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Rational and expr.exp > 0)
    if composite and all(_is_slow(argument, end, facts) for argument in expr.args):
        return True
    envelopes = (_envelope(f, inner) for _, f, inner in _free_ends(expr, end, facts))
    return all((envelope.order / _NEARLY_GAUSSIAN).trend < 0 for envelope in envelopes)

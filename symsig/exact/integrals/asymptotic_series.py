"""Asymptotic expansions of E[f(Z)] for small and for large σ. They need not converge.

Both start from h(x) = f(μ + x) + f(μ − x), for which E[f(Z)] = ∫₀^∞ h(x)·exp(−x²/(2σ²)) dx/(σ√(2π)).

For small σ, Watson's lemma integrates the Taylor series of h term by term. For large σ, each power aⱼ·xʲ in the tail
of h gives a term in σʲ, and the Taylor series of the exponential gives terms in the moments ∫ x²ᵏ·h. Where such an
integral diverges, its finite part counts, and where the two kinds of term meet, a log σ appears.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import sympy
from sympy import Expr, Rational, S, oo

from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import Interval
from symsig.certified.expressions import constants, priced
from symsig.certified.expressions.constants import enclose, is_infinite
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.piecewise import Piece, Piecewise
from symsig.certified.quantities.antiderivatives import RunningIntegral
from symsig.certified.quantities.special import sealed
from symsig.certified.smooth import smooth
from symsig.certified.tails.ends import End
from symsig.certified.tails.monomials import CONSTANT, LOG
from symsig.errors import Undecided
from symsig.exact.algebra.exponentials import collapsed
from symsig.exact.algebra.facts import NO_FACTS, Facts
from symsig.exact.algebra.forms import SIGMA, NoClosedForm, parameters_in, require_overlap
from symsig.exact.algebra.tidy import tidy
from symsig.exact.integrals.primitives import Primitive, primitive
from symsig.exact.pieces import end_limits
from symsig.runtime.caches import remembered

_BITS = 64
_ROOT_TWO_PI = sympy.sqrt(2 * sympy.pi)


@dataclass(frozen=True)
class Expansion:
    """The sum of the terms, up to O(`remainder`). A coefficient with no closed form is a symbol in `numbers`."""

    terms: tuple[Expr, ...]
    remainder: Expr
    numbers: tuple[tuple[sympy.Symbol, Interval], ...] = ()


def _half_moment(power: int) -> Expr:
    """E[Gʲ; G > 0], continued to negative even j."""
    return 2 ** Rational(power - 2, 2) * sympy.gamma(Rational(power + 1, 2)) / sympy.sqrt(sympy.pi)


def small_sigma(
    pieces: Sequence[Piece], count: int, mean: Expr, facts: Facts, sample: Mapping[sympy.Symbol, Expr]
) -> Expansion:
    """Up to `count` terms. The Taylor coefficients are compared with enclosures at the `sample` of the symbols."""
    if mean.free_symbols and len(pieces) > 1:
        raise NoClosedForm("the expansion depends on which piece holds the mean; give the mean a value")
    length = 2 * count + 3
    sides = []
    for left, right, expr in pieces:
        end_limits.require_integrable(expr, left, right, facts)
        after, before = facts.compare(mean, left), facts.compare(right, mean)
        if after >= 0 and before >= 0:
            if not (after and before) and not end_limits.is_regular(expr, mean, facts):
                raise NoClosedForm("the function has no Taylor series at the mean")
            series = _taylor(expr, mean, length)
            enclosed = smooth(inserted(expr, sample)).series(enclose(inserted(mean, sample), 2 * _BITS), length)
            for power, coefficient in enumerate(series):
                require_overlap(enclose(inserted(coefficient, sample), _BITS), enclosed[power], "a Taylor coefficient")
            sides += [(side, series) for side, present in ((1, before), (-1, after)) if present]
    totals = ((n, tidy(_half_moment(n) * sum(side**n * series[n] for side, series in sides))) for n in range(length))
    found = [(power, short) for power, total in totals if (short := collapsed(total)) != 0]
    following = found[count][0] if len(found) > count else length
    return Expansion(tuple(total * SIGMA**power for power, total in found[:count]), SIGMA**following)


def _times(first: Sequence[Expr], second: Sequence[Expr]) -> tuple[Expr, ...]:
    return tuple(priced.expand_mul(sum(first[k] * second[n - k] for k in range(n + 1))) for n in range(len(first)))


@remembered(512)
def _taylor(expr: Expr, point: Expr, length: int) -> tuple[Expr, ...]:
    """The first Taylor coefficients of an expression whose every part is analytic at the point."""
    zeros = (S.Zero,) * length
    if not varies(expr) or expr == x:
        return (inserted(expr, {x: point}), S(int(expr == x)), *zeros[2:])
    if expr.is_Add or expr.is_Mul:
        parts = [_taylor(argument, point, length) for argument in expr.args]
        return tuple(map(sympy.Add, *parts)) if expr.is_Add else reduce(_times, parts)
    centre, *rest = _taylor(expr.args[0], point, length)
    outer, power, total = expr.func(x, *expr.args[1:]), (S.One, *zeros[1:]), zeros
    for order in range(length):
        value = inserted(outer, {x: centre})
        value = value.rewrite((sympy.tanh, sympy.sinh, sympy.cosh), sympy.exp) if centre.func is sympy.log else value
        total = tuple(priced.expand_mul(a + value * b) for a, b in zip(total, power, strict=True))
        outer, power = priced.expand_mul(priced.diff(outer, x) / (order + 1)), _times(power, (S.Zero, *rest))
    return total


def large_sigma(
    pieces: Sequence[Piece], count: int, mean: Expr, engine: Engine, primitives: Sequence[Piece] = ()
) -> Expansion:
    """Up to `count` terms, for a function whose tails are sums of whole powers of x and something far smaller.

    `primitives` are those of the pieces, if they are known.
    """
    if mean.free_symbols or any(parameters_in(part) for piece in pieces for part in piece):
        raise NoClosedForm("it needs values for the mean and the parameters")
    for left, right, expr in pieces:
        end_limits.require_integrable(expr, left, right, NO_FACTS)
    halves = Piecewise(pieces, NO_FACTS.compare).folded(mean)
    lowest = -2 * count - 1
    tail, is_whole = _tail(halves[-1].phi, lowest - 1)
    terms: list[Expr] = []
    numbers = []
    power = max([-1, *tail])
    while len(terms) < count and power >= lowest:
        total = tail.get(power, S.Zero) * _half_moment(power) if power >= 0 or power % 2 == 0 else S.Zero
        if power < 0 and power % 2:
            k = (-power - 1) // 2
            weight = Rational(-1, 2) ** k / (sympy.factorial(k) * _ROOT_TWO_PI)
            moment, enclosure = _finite_part(halves, 2 * k, tail, engine)
            if moment is None and k == 0 and primitives:
                moment = _increase(primitives, mean, enclosure)
            if moment is None:
                numbers.append((sympy.Dummy(), enclosure * enclose(weight, _BITS)))
            total = numbers[-1][0] if moment is None else weight * moment
            meeting = sympy.log(SIGMA) + (sympy.log(2) + sympy.harmonic(k) - sympy.EulerGamma) / 2
            total += weight * tail.get(power, S.Zero) * meeting
        if (total := tidy(total)) != 0:
            terms.append(priced.factor_terms(total) * SIGMA**power)
        power -= 1
    if power not in tail and (power >= 0 or power % 2 == 0):
        power -= 1
    may_have_logarithm = power < 0 and power % 2 and (power in tail or (not is_whole and power < lowest))
    return Expansion(tuple(terms), SIGMA**power * (sympy.log(SIGMA) if may_have_logarithm else 1), tuple(numbers))


def _tail(function: Expr, lowest: int) -> tuple[dict[int, Expr], bool]:
    """The coefficients of the powers of x at +∞ down to `lowest`, and whether all else falls faster than any power."""
    for size in (2, 5, 4 - lowest, 12 - 2 * lowest):
        envelope = smooth(function).envelope(End(oo, 1), size)
        powers = [(m, c) for m, c in envelope.terms if m.degree != -oo]
        if not all(
            not varies(c) and m.degree.is_Integer and (m == CONSTANT or [base for base, _ in m.exponent] == [LOG])
            for m, c in powers
        ):
            break
        rest = -oo if envelope.weight is None else envelope.weight.degree
        if constants.compare(rest, S(lowest)) < 0:
            return {int(m.degree): c for m, c in powers}, rest == -oo
    raise NoClosedForm("far out, the function is not a sum of whole powers of x")


def _finite_part(halves: Piecewise, degree: int, tail: dict[int, Expr], engine: Engine) -> tuple[Expr | None, Interval]:
    """∫₀ᴿ xⁿ·h without its powers of R and log R, as R → ∞: in closed form if there is one, and enclosed."""
    growing = {power + degree: c for power, c in tail.items() if power + degree >= -1}
    *parts, (start, _, last) = halves.map(lambda half: x**degree * half.phi)
    if start == 0 and -1 in growing:
        parts, start = [Piece(S.Zero, S.One, last)], S.One
    parts.append(Piece(start, oo, last - sympy.Add(*(c * x**power for power, c in growing.items()))))
    removed = sympy.Add(*(c * (start ** (n + 1) / (n + 1) if n >= 0 else sympy.log(start)) for n, c in growing.items()))

    running = RunningIntegral(_BITS, engine)
    for left, right, expr in parts:
        running.follow(smooth(expr), left, right)
    enclosure = running.value - enclose(removed, _BITS)
    try:
        exact = collapsed(tidy(sympy.Add(*_integrals(parts)) - removed))
        require_overlap(enclose(sealed(exact), _BITS), enclosure, "a moment in an expansion")
    except Undecided:
        return None, enclosure
    return exact, enclosure


def _increase(primitives: Sequence[Piece], mean: Expr, enclosure: Interval) -> Expr | None:
    """The finite part of ∫₀^∞ h, from its primitive F(μ + x) − F(μ − x)."""
    terms = []
    weighted = Piecewise(primitives, NO_FACTS.compare).map(lambda piece: (x - mean) * piece.phi)
    try:
        for left, right, expr in weighted.folded(mean):
            odd = sympy.Add(*(term / x for term in sympy.Add.make_args(expr)))
            last = (
                _tail(odd, -1)[0].get(0, S.Zero)
                if is_infinite(right)
                else end_limits.limit(odd, End(right, 1), NO_FACTS)
            )
            terms.append(last - end_limits.limit(odd, End(left, -1), NO_FACTS))
        exact = collapsed(tidy(sympy.Add(*terms)))
        require_overlap(enclose(sealed(exact), _BITS), enclosure, "a moment in an expansion")
    except Undecided:
        return None
    return exact


def _primitive(expr: Expr, left: Expr, right: Expr) -> Primitive:
    """Of the whole, or else term by term: the two mirror images in h may each need a shift of their own."""
    try:
        return primitive(expr, left, right)
    except NoClosedForm:
        parts = [primitive(term, left, right) for term in sympy.Add.make_args(priced.expand_mul(expr, deep=False))]
    return Primitive(sympy.Add(*(part.lasting for part in parts)), sympy.Add(*(part.fading for part in parts)))


def _integrals(parts: list[Piece]) -> Iterator[Expr]:
    for left, right, expr in parts:
        found = _primitive(expr, left, right)
        for point, sign in ((right, 1), (left, -1)):
            if is_infinite(point):
                yield end_limits.limit(found.lasting, End(oo, 1), NO_FACTS)
            elif end_limits.is_regular(expr, point, NO_FACTS):
                yield sign * inserted(found.lasting + found.fading, {x: point})
            else:
                raise NoClosedForm("the function is not analytic at a breakpoint")

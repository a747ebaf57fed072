"""E[f(u)·g(v)] for centred, jointly normal u and v, and piecewise analytic f and g, to a given number of digits.

For a correlation 0 < c < 1, and with s = u/σ₁ and t = v/σ₂, the joint density is

    √((1 + c)/(1 − c)) · N(0, 1 + c)(s) · N(0, 1 + c)(t) · exp(−c·(s − t)²/(2(1 − c²))).

The last factor lies between 0 and 1. So f and g, each with its own density, may be replaced by piecewise polynomials
that are close in L¹, and only `smoothing` has to cope with a narrow bell. A negative c is a reflection of g. At c = 0
and c = ±1 the integrals have one dimension. One analytic function at one variance is first tried on a `lattice`.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from sympy import Expr, S

from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import ENTIRE, UNIT, ZERO, Interval
from symsig.certified.expressions import constants, opaque
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.constants import enclose
from symsig.certified.integrals.curves import curve
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.piecewise import Piece, Piecewise, aligned
from symsig.certified.quantities import gaussian, lattice, smoothing
from symsig.certified.quantities.approximants import Approximant, approximant
from symsig.certified.quantities.gaussian import Stretch
from symsig.certified.smooth import smooth
from symsig.errors import Undecided
from symsig.values import Value

Function = tuple[Stretch, ...]
"""Consecutive stretches from −∞ to ∞, each with a curve of one function."""

_ROUNDS = 5
_MOST_BITS = 640  # the time grows as the fourth power, and the memory as the third
_QUICK_BITS = 192  # beyond this a rough enclosure comes first, in case the time runs out
_MARGIN = 14  # bits, for the errors of many segments and for mild cancellation


class Pair(NamedTuple):
    """Two centred normals, with their standard deviations and their correlation."""

    sigma1: Expr
    sigma2: Expr
    c: Expr

    @property
    def is_degenerate(self) -> bool:
        """Whether one is a multiple of the other."""
        return constants.compare(self.c**2, S.One) == 0


def expectation(f: Function, g: Function, pair: Pair, accuracy: Accuracy, engine: Engine) -> Iterator[Value]:
    """Yields the value each time it improves, so a caller may stop at any time."""
    side = constants.sign(pair.c)
    if pair.is_degenerate:
        stretches = list(along_line(f, g, side * pair.sigma2 / pair.sigma1))
        alike = all(
            len(stretch.curve.functions) == 2 and len(set(stretch.curve.functions)) == 1 for stretch in stretches
        )
        integrand, law = Integrand((2, 0) if alike else (1, 1)), Gaussian(S.Zero, pair.sigma1)
        yield from (value for _, value in gaussian.expectations(stretches, [integrand], law, accuracy, engine))
        return

    widening = opaque.quick_sqrt(1 + side * pair.c)
    for function, sigma in ((f, pair.sigma1), (g, pair.sigma2)):
        if verdict := gaussian.divergence(function, Integrand((1,)), Gaussian(S.Zero, sigma * widening)):
            raise Undecided(f"the expectation is not shown to exist, since for one factor alone {verdict[1]}")
    if not side:
        yield _independent(f, g, pair, accuracy, engine)
        return

    known, loss = ENTIRE, _MARGIN + _lost_bits(side * pair.c)
    if (bits := accuracy.bits + loss) > _QUICK_BITS:
        known = _enclosure(f, g, pair, side, _QUICK_BITS // 2, engine)
        yield accuracy.certified(known)
    for attempt in range(_ROUNDS):
        if bits > _MOST_BITS:
            limit = f"it needs more than {_MOST_BITS} bits, the limit for a kernel with no closed form"
            yield accuracy.certified(known, limit)
            return
        before, known = known, known.meet(_enclosure(f, g, pair, side, -(-bits // 8) * 8, engine))
        yield accuracy.certified(known)
        if known.has_bits(accuracy.bits - 2) or (attempt and accuracy.is_met(known)):
            return
        if attempt and known.width_exponent > before.width_exponent - 8:
            return
        if known.sign:
            bits += known.width_exponent - abs(known).lower.exponent + accuracy.bits + 8
        else:
            bits += max(accuracy.bits, min(2 * bits, known.width_exponent + accuracy.zero_bits))


def _lost_bits(c: Expr) -> int:
    """To the factor √((1 + c)/(1 − c)) of the density. A lattice loses none."""
    return enclose(1 / (1 - c)).exponent // 2


def _enclosure(f: Function, g: Function, pair: Pair, side: int, bits: int, engine: Engine) -> Interval:
    c = side * pair.c
    if f == g and len(f) == 1 and pair.sigma1 == pair.sigma2:
        found = lattice.expectation(f[0], pair.sigma1, c, side, max(_MARGIN, bits - _lost_bits(c)), engine)
        if found is not None:
            return found
    first, second = (
        approximant(function, sigma * opaque.quick_sqrt(1 + c), bits, engine)
        for function, sigma in ((f, pair.sigma1), (g, pair.sigma2))
    )
    rate = opaque.quick_sqrt(c / (1 - c) / (1 + c)) / 2
    (mu, mu_shift), (nu, nu_shift) = (
        _placed(first, rate / pair.sigma1, bits),
        _placed(second, side * rate / pair.sigma2, bits),
    )
    norms = [Interval.of(each.norm).shifted(each.unit) for each in (first, second)]
    # The slope of exp(−2d²) is less than 2 in size.
    error = (mu_shift + nu_shift) * norms[0] * norms[1] * 2
    error += first.error * norms[1] + second.error * (norms[0] + first.error)
    total = smoothing.paired(mu, nu, bits + 8) + error * (2 * UNIT - 1)
    return total * enclose(opaque.quick_sqrt((1 + c) / (1 - c)), bits + 16)


def _placed(measure: Approximant, scale: Expr, bits: int) -> tuple[Approximant, Interval]:
    """The image under x ↦ scale·x for a rational near the scale, and how far that rounding may move a point."""
    if not measure.segments:
        return measure, ZERO
    extent = Interval.of(max(-measure.segments[0].left, measure.segments[-1].right, Fraction(0)))
    factor = enclose(scale, bits + 16 + max(0, (extent * enclose(scale)).exponent))
    if not factor.sign:
        raise Undecided("the correlation could not be enclosed")
    return measure.scaled(factor.fractions()[0]), extent * abs(factor.upper - factor.lower)


def _independent(f: Function, g: Function, pair: Pair, accuracy: Accuracy, engine: Engine) -> Value:
    def product(bits: int) -> Interval:
        finer = Accuracy(bits * 3 // 10)
        first, second = (
            dict(gaussian.expectations(function, [Integrand((1,))], Gaussian(S.Zero, sigma), finer, engine))[0]
            for function, sigma in ((f, pair.sigma1), (g, pair.sigma2))
        )
        return enclosure_of(first) * enclosure_of(second)

    return accuracy.refined(product, "a mean could not be narrowed further")


def along_line(f: Function, g: Function, ratio: Expr) -> Iterator[Stretch]:
    """The stretches of x ↦ (f(x), g(ratio·x))."""
    own, other = (Piecewise(Piece(s.left, s.right, s.curve.functions[0].form) for s in each) for each in (f, g))
    for left, right, forms in aligned([own, other.pulled_back(ratio)]):
        yield Stretch(curve(tuple(map(smooth, forms))), left, right)

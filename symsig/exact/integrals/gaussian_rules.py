"""Integrals of polynomial × exp(quadratic) × ΠΦ(linear).

With Q the exponent, a polynomial is c + q′ + Q′·q for a constant c and a polynomial q. So by parts

    ∫ P·e^Q·ΠΦ = c·∫ e^Q·ΠΦ + [q·e^Q·ΠΦ] − ∫ q·e^Q·(ΠΦ)′,

and the last integral is of the same kind with one Φ less. Completing the square makes the first a probability.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import sympy
from sympy import Expr, I, S, pi

from symsig.certified.expressions import opaque, priced
from symsig.certified.expressions.constants import is_infinite
from symsig.certified.expressions.stable_forms import x
from symsig.certified.quantities.special import OwenT, Phi
from symsig.exact.algebra.facts import Facts
from symsig.exact.algebra.forms import NoClosedForm, Step
from symsig.exact.algebra.summands import Kernel
from symsig.runtime.caches import remembered

_ROOT_TWO_PI = sympy.sqrt(2 * pi)

_PARTS = Step("parts", "Powers of x are lowered one by one, by parts against the exponential.")
_DISTRIBUTION_PARTS = Step("parts on Φ", "Differentiating a factor Φ leaves a Gaussian, and one Φ less.")
_COMPLEX = Step("complex exponents", "A sine or cosine is the real part of a complex exponential.")
_SQUARE = Step("completing the square", "Each exponential joins the density, which moves its mean and variance.")
_ONE = Step("normal probability", "E Φ(aZ + b) and P(Z < r) are values of Φ.")
_ARCSINE = Step("arcsine", "Centred normals are all negative with a probability linear in the asin of correlations.")
_OWEN = Step("Owen's T", "The joint distribution function of two normals is written in Φ and Owen's T.")


@remembered(1 << 10)
def simple(expr: Expr) -> Expr:
    return expr if expr.is_Atom else priced.factor(expr) if not expr.has(I) else priced.expand(expr)


@dataclass(frozen=True)
class _Event:
    """noise·G < slope·Z + offset, for a standard normal G of its own."""

    slope: Expr
    offset: Expr
    noise: int


@dataclass
class Integrator:
    """Gathers the steps that it takes, and the conditions that its results need."""

    facts: Facts
    steps: list[Step] = field(default_factory=list)
    conditions: list[sympy.Rel] = field(default_factory=list)

    def expectation(
        self, kernel: Kernel, polynomial: list[Expr], ends: tuple[Expr, Expr], law: tuple[Expr, Expr]
    ) -> Expr:
        """E[P(Z)·kernel(Z); left < Z < right] for the law (mean, σ)."""
        mean, sigma = law
        room = priced.expand(1 - 2 * kernel.square * sigma**2)
        if (sign := self.facts.known(room)) is None:
            self.conditions.append(sympy.Gt(room, 0))
            self.facts = self.facts.assuming(room.as_content_primitive()[1], 1)
        elif sign <= 0:
            raise NoClosedForm("an exponential grows as fast as the density falls")
        if kernel.square != 0 or kernel.linear != 0:
            self.steps += [_COMPLEX, _SQUARE] if kernel.linear.has(I) else [_SQUARE]
        density = Kernel(-1 / (2 * sigma**2), mean / sigma**2, -(mean**2) / (2 * sigma**2))
        return self._integral(kernel * density, polynomial, *ends) / (sigma * _ROOT_TWO_PI)

    def primitive(self, kernel: Kernel, polynomial: list[Expr]) -> Expr:
        """An antiderivative in x."""
        if (sign := self.facts.sign(kernel.square)) > 0:
            raise NoClosedForm("no rule gives a primitive of a growing exp(x²)")
        if sign < 0:
            return self._integral(kernel, polynomial, -sympy.oo, x)
        rate = kernel.linear
        if self.facts.sign(rate.coeff(I, 0)) or self.facts.sign(rate.coeff(I)):
            q = [S.Zero] * (len(polynomial) + 1)
            for n in reversed(range(len(polynomial))):
                q[n] = simple((polynomial[n] - (n + 1) * q[n + 1]) * inverse_of(rate))
        else:
            q = [S.Zero, *(coefficient / (n + 1) for n, coefficient in enumerate(polynomial))]
        self.steps.append(_PARTS)
        rest = (weight * self.primitive(inner, q) for weight, inner in self._differentiated(kernel))
        return _polynomial(q, x) * kernel.at(x) - sympy.Add(*rest)

    def _differentiated(self, kernel: Kernel) -> list[tuple[Expr, Kernel]]:
        """The terms of e^Q·(ΠΦ)′."""
        found = []
        for a, b in dict.fromkeys(kernel.lines):
            others = list(kernel.lines)
            others.remove((a, b))
            inner = replace(kernel, lines=tuple(others)) * Kernel(-(a**2) / 2, -a * b, -(b**2) / 2)
            found.append((kernel.lines.count((a, b)) * a / _ROOT_TWO_PI, inner))
            self.steps.append(_DISTRIBUTION_PARTS)
        return found

    def _integral(self, kernel: Kernel, polynomial: list[Expr], left: Expr, right: Expr) -> Expr:
        """For a kernel whose x² term is negative, so that nothing is left at an infinite end."""
        variance = simple(-1 / (2 * kernel.square))
        centre = simple(kernel.linear * variance)
        q = [S.Zero] * (len(polynomial) + 1)
        for n in reversed(range(1, len(polynomial))):
            q[n - 1] = simple(variance * ((n + 1) * q[n + 1] - polynomial[n]) + centre * q[n])
        constant = simple(polynomial[0] - q[1] - kernel.linear * q[0])

        terms = []
        if constant != 0:
            mass = _ROOT_TWO_PI * self.facts.root(variance) * sympy.exp(kernel.constant + centre * kernel.linear / 2)
            terms.append(constant * mass * self._probability(kernel, left, right, centre, variance))
        if len(polynomial) > 1:
            self.steps.append(_PARTS)
            q = q[:-2]
            ends = ((right, 1), (left, -1))
            terms += [side * _polynomial(q, end) * kernel.at(end) for end, side in ends if not is_infinite(end)]
            terms += [-weight * self._integral(inner, q, left, right) for weight, inner in self._differentiated(kernel)]
        return sympy.Add(*terms)

    def _probability(self, kernel: Kernel, left: Expr, right: Expr, centre: Expr, variance: Expr) -> Expr:
        """E[ΠΦ; left < Z < right] for Z ~ N(centre, variance)."""

        def together(*bounds: _Event) -> Expr:
            return self._orthant([*(_Event(a, b, 1) for a, b in kernel.lines), *bounds], centre, variance)

        if is_infinite(left):
            return together() if is_infinite(right) else together(_Event(-S.One, right, 0))
        above = together(_Event(S.One, -left, 0))
        return above if is_infinite(right) else above - together(_Event(S.One, -right, 0))

    def _orthant(self, events: Sequence[_Event], centre: Expr, variance: Expr) -> Expr:
        levels = [event.slope * centre + event.offset for event in events]
        spreads = [event.noise + event.slope**2 * variance for event in events]
        return self.below(levels, spreads, [e.slope * f.slope * variance for e, f in combinations(events, 2)])

    def root(self, variance: Expr) -> Expr:
        return self.facts.root(variance)

    def below(self, levels: Sequence[Expr], spreads: Sequence[Expr], covariances: Sequence[Expr]) -> Expr:
        """The probability that centred normals with these variances, and covariances pair by pair, are below levels."""
        if not levels:
            return S.One
        levels, spreads, covariances = ([simple(each) for each in part] for part in (levels, spreads, covariances))
        heights = [level / self.root(spread) for level, spread in zip(levels, spreads, strict=True)]
        if len(levels) == 1:
            self.steps.append(_ONE)
            return Phi(heights[0])
        if any(level.has(I) for level in levels):
            raise NoClosedForm("no rule integrates a sine or cosine against two factors Φ, or one and a breakpoint")
        centred = [self.facts.known(level) == 0 for level in levels]
        if all(centred) and len(levels) <= 3:
            self.steps.append(_ARCSINE)
            pairs = zip(covariances, combinations(spreads, 2), strict=True)
            angles = (opaque.applied(sympy.asin, shared / self.root(s * t)) for shared, (s, t) in pairs)
            return (1 + 2 * sympy.Add(*angles) / pi) / 2 ** len(levels)
        if len(levels) > 2:
            raise NoClosedForm("no rule gives the joint distribution of three normals that are not centred, or of more")

        self.steps.append(_OWEN)
        (shared,) = covariances
        apart = self.root(spreads[0] * spreads[1] - shared**2)
        if any(centred):
            height = heights[centred.index(False)]
            return Phi(height) / 2 + OwenT(height, shared / apart)
        ratio = simple(levels[1] / levels[0])
        agreement: Expr | None = self.facts.known(ratio)
        if agreement is None:
            self.conditions += [sympy.Ne(level, 0) for level in levels if not self.facts.known(level)]
            agreement = opaque.applied(sympy.sign, ratio)
        sectors = (
            Phi(height) / 2 - OwenT(height, simple(other * spread - shared) / apart)
            for height, spread, other in zip(heights, spreads, (ratio, 1 / ratio), strict=True)
        )
        return sympy.Add(*sectors) - (1 - S(agreement)) / 4


def inverse_of(number: Expr) -> Expr:
    """With a real denominator, for a polynomial in i."""
    expanded = priced.expand(number)
    real, imaginary = expanded.coeff(I, 0), expanded.coeff(I)
    return 1 / simple(real) if imaginary == 0 else (real - I * imaginary) / simple(real**2 + imaginary**2)


def _polynomial(coefficients: Sequence[Expr], point: Expr) -> Expr:
    return sympy.Add(*(coefficient * point**power for power, coefficient in enumerate(coefficients)))

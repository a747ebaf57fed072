"""Gaussian integrals of rational functions, by partial fractions.

Let ρ be the density of N(m, σ²), and Jₖ = ∫ρ/(x − p)ᵏ over an interval away from the pole p. By parts,

    k·Jₖ₊₁ = −[ρ/(x − p)ᵏ] − (Jₖ₋₁ + (p − m)·Jₖ)/σ²,

so all that is new is J₁. Over the whole line it is a value of Φ at a complex point. From the mean to infinity it is
Goodwin and Staton's integral, in Dawson's function and Ei, if p is real; and in Φ and Ei if p − m is imaginary.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import sympy
from sympy import Expr, I, S, exp, pi

from symsig.certified.expressions import opaque, priced
from symsig.certified.expressions.constants import is_infinite, shortened
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.piecewise import Piece
from symsig.certified.quantities.special import Dawson, Phi
from symsig.exact.algebra.forms import NoClosedForm, Step
from symsig.exact.algebra.summands import Kernel, coefficients, is_covered
from symsig.exact.integrals.gaussian_rules import Integrator, inverse_of, simple

_HIGHEST_DEGREE = 16  # of a numerator or a denominator

_FRACTIONS = Step("partial fractions", "A rational function is a polynomial plus powers of 1/(x − p), for its poles p.")
_LOWERING = Step("parts at a pole", "Powers of 1/(x − p) are lowered one by one, by parts against the density.")
_WHOLE_LINE = Step("Faddeeva's integral", "The mean of 1/(Z − p), for a complex p, is a value of Φ.")
_HALF_LINE = Step(
    "Goodwin and Staton's integral", "From the mean on, 1/(Z − p) integrates to Ei, with Dawson's F or Φ."
)


def parted(expr: Expr) -> tuple[Expr, Expr] | None:
    """As a sum of terms that the Gaussian rules cover and a rational function, if it is one."""
    if _is_rational(expr):
        return S.Zero, expr
    for whole in (expr, *([priced.expand_mul(expr)] if expr.is_Mul else [])):
        terms = sympy.Add.make_args(whole)
        others = sympy.Add(*(term for term in terms if not _is_rational(term)))
        if is_covered(others):
            return others, sympy.Add(*filter(_is_rational, terms))
    return None


def _is_rational(expr: Expr) -> bool:
    if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
        return all(map(_is_rational, expr.args))
    return expr == x or not varies(expr)


@dataclass(frozen=True)
class RationalIntegral:
    """The mean under N(`mean`, `sigma`²) of a function that is rational on the piece, and zero outside it."""

    integrator: Integrator
    piece: Piece
    mean: Expr
    sigma: Expr

    def value(self) -> Expr:
        """An expression whose real part is the mean. Raises `NoClosedForm`."""
        above, below = priced.factor(self.piece.phi).as_numer_denom()
        scale, below = below.as_independent(x, as_Add=False)
        numerator, denominator = _coefficients(above / scale), _coefficients(below)
        poles = [pole for factor in sympy.Mul.make_args(below) if varies(factor) for pole in self._poles(factor)]
        if any(self._may_meet(first, second) for (first, _), (second, _) in combinations(poles, 2)):
            raise NoClosedForm("two poles meet, and factoring did not show it")
        if poles:
            self.integrator.steps.append(_FRACTIONS)
        terms = [self._polynomial(_quotient(numerator, denominator))]
        for pole, order in poles:
            # Around the pole the denominator starts with the power `order`. A complex one stands for its pair.
            near = _series_quotient(_shifted(numerator, pole), _shifted(denominator, pole)[order:], order)
            terms.append((2 if pole.has(I) else 1) * self._principal_part(pole, near))
        return sympy.Add(*terms)

    def _polynomial(self, polynomial: list[Expr]) -> Expr:
        ends = self.piece.left, self.piece.right
        return self.integrator.expectation(Kernel(), polynomial or [S.Zero], ends, (self.mean, self.sigma))

    def _poles(self, factor: Expr) -> Iterator[tuple[Expr, int]]:
        """The real zeros of a factor of the denominator, or that above the real line, with their order."""
        base, order = factor.as_base_exp()
        facts, polynomial = self.integrator.facts, _coefficients(base)
        if len(polynomial) > 3 or not facts.sign(polynomial[-1]):
            raise NoClosedForm(f"no rule gives the zeros of {shortened(base)}")
        if len(polynomial) == 2:
            zeros = [simple(-polynomial[0] / polynomial[1])]
        else:
            centre = simple(-polynomial[1] / (2 * polynomial[2]))
            square = simple(centre**2 - polynomial[0] / polynomial[2])
            if not (sign := facts.sign(square)):
                raise NoClosedForm(f"{shortened(base)} has a double zero that factoring did not show")
            distance = facts.root(sign * square)
            zeros = [centre + I * distance] if sign < 0 else [centre - distance, centre + distance]
        for zero in zeros:
            if not (
                zero.has(I) or facts.compare(zero, self.piece.left) < 0 or facts.compare(zero, self.piece.right) > 0
            ):
                raise NoClosedForm(f"the integrand may have a pole at {shortened(zero)}")
            yield zero, int(order)

    def _may_meet(self, first: Expr, second: Expr) -> bool:
        """Partial fractions divide by the distance of two poles. Neither lies below the real line."""
        gaps = first.coeff(I) ** 2 - second.coeff(I) ** 2, first.coeff(I, 0) - second.coeff(I, 0)
        return not any(self.integrator.facts.sign(simple(gap)) for gap in gaps)

    def _principal_part(self, pole: Expr, weights: Sequence[Expr]) -> Expr:
        """Σ weights[j]·Jₙ₋ⱼ. From the top, each Jₖ₊₁ passes its weight on to Jₖ and Jₖ₋₁."""
        weight, terms, variance = [S.Zero, *weights[::-1]], [], self.sigma**2
        for k in reversed(range(1, len(weights))):
            self.integrator.steps.append(_LOWERING)
            share = weight[k + 1] / k
            weight[k] = _plain(weight[k] - share * (pole - self.mean) / variance)
            weight[k - 1] = _plain(weight[k - 1] - share / variance)
            for end, side in ((self.piece.left, 1), (self.piece.right, -1)):
                if not is_infinite(end):
                    bell = exp(-((end - self.mean) ** 2) / (2 * variance)) / (self.sigma * sympy.sqrt(2 * pi))
                    terms.append(side * _plain(share * inverse_of(end - pole) ** k) * bell)
        first = weight[1] * self._first_order(pole) if weight[1] != 0 else S.Zero
        return sympy.Add(*terms, first, weight[0] * self._polynomial([S.One]))

    def _first_order(self, pole: Expr) -> Expr:
        """J₁."""
        left, right, _ = self.piece
        offset, facts = _plain((pole - self.mean) / self.sigma), self.integrator.facts
        bell = exp(priced.expand(-(offset**2) / 2)) / self.sigma
        whole_line = I * sympy.sqrt(2 * pi) * bell * Phi(_plain(I * offset))
        if is_infinite(left) and is_infinite(right):
            self.integrator.steps.append(_WHOLE_LINE)
            return whole_line
        end, side = (left, 1) if is_infinite(right) else (right, -1)
        if not (is_infinite(left) or is_infinite(right)) or facts.known(end - self.mean) != 0:
            raise NoClosedForm("no rule integrates a pole over a piece that is not the whole line, or half of it")
        if offset.has(I) and offset.coeff(I, 0) != 0:
            raise NoClosedForm("no rule integrates a complex pole over half the line, unless it lies above the mean")
        self.integrator.steps.append(_HALF_LINE)
        # 1/(t − p) = (t + p)/(t² − p²): the part that is odd in t gives Ei, and the even part half the whole line's.
        odd = -side * bell * sympy.Ei(simple(priced.expand(offset**2 / 2)), evaluate=False) / (2 * sympy.sqrt(2 * pi))
        if offset.has(I):
            return odd + whole_line / 2
        return odd + side * Dawson(-side * offset / opaque.sqrt(S(2))) / (self.sigma * sympy.sqrt(2))


def _coefficients(polynomial: Expr) -> list[Expr]:
    """Of 1, x, …, up to the last that is not zero."""
    found = coefficients(polynomial, _HIGHEST_DEGREE)
    while found and found[-1] == 0:
        found.pop()
    return found


def _plain(number: Expr) -> Expr:
    """As a + i·b, for a polynomial in i."""
    expanded = priced.expand(number)
    return simple(expanded.coeff(I, 0)) + I * simple(expanded.coeff(I))


def _shifted(polynomial: Sequence[Expr], point: Expr) -> list[Expr]:
    """The coefficients around the point, by Horner's rule."""
    found = list(polynomial)
    for done in range(len(found)):
        for n in reversed(range(done, len(found) - 1)):
            found[n] = priced.expand(found[n] + point * found[n + 1])
    return found


def _series_quotient(numerator: Sequence[Expr], denominator: Sequence[Expr], count: int) -> list[Expr]:
    """The first coefficients of the quotient of two power series."""
    inverse, found = inverse_of(denominator[0]), list[Expr]()
    for n in range(count):
        earlier = sympy.Add(*(a * b for a, b in zip(denominator[1:], found[::-1], strict=False)))
        found.append(_plain(((numerator[n] if n < len(numerator) else 0) - earlier) * inverse))
    return found


def _quotient(numerator: Sequence[Expr], denominator: Sequence[Expr]) -> list[Expr]:
    """The polynomial part, which is the start of the series at infinity."""
    return _series_quotient(numerator[::-1], denominator[::-1], len(numerator) - len(denominator) + 1)[::-1]

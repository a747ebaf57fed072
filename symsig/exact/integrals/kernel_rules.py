"""E[f(u)·f(v)] in closed form, for centred normals with a correlation strictly between −1 and 1.

f is a sum of polynomial × exp(quadratic) × factors that are Φ(linear) or the indicator of a half-line. An exponential
moves the mean and the covariance. Stein's identity, E[u·h] = E[u]·E[h] + Var(u)·E[∂ᵤh] + Cov(u, v)·E[∂ᵥh], lowers the
powers. The derivative of a factor is a density: it conditions the normals, and leaves one factor less. What remains is
the probability that some normals are below their levels.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, product

import sympy
from sympy import Expr, S

from symsig.activation.pieces.structure import Structure
from symsig.certified.expressions import priced
from symsig.certified.expressions.constants import is_infinite
from symsig.certified.expressions.opaque import inserted
from symsig.certified.piecewise import Piece
from symsig.certified.quantities.bivariate import Pair
from symsig.exact.algebra.facts import NO_FACTS, Facts
from symsig.exact.algebra.forms import Form, NoClosedForm, Step, distinct
from symsig.exact.algebra.summands import Kernel, summands
from symsig.exact.algebra.tidy import shortest, tidy
from symsig.exact.integrals import moments
from symsig.exact.integrals.gaussian_rules import Integrator, simple

SYMBOLIC = Pair(
    sympy.Symbol("sigma1", positive=True), sympy.Symbol("sigma2", positive=True), sympy.Symbol("c", real=True)
)

_MOST_TERMS = 12
_HIGHEST_DEGREE = 5

_SQUARE = Step(
    "completing the square", "Each exponential joins the joint density, which moves its mean and covariance."
)
_STEIN = Step("Stein's identity", "Powers of u and v are lowered one by one, by parts against the joint density.")
_CONDITION = Step("conditioning", "Differentiating Φ or a step leaves a density, and normals conditioned on it.")

Sum = dict[Expr, Expr]
"""For each transcendental factor, its coefficient."""


@dataclass(frozen=True)
class _Factor:
    """The probability that noise·G < slope·z + offset, where z is the first (0) or second (1) normal."""

    slope: Expr
    offset: Expr
    noise: int
    axis: int = 0


@dataclass(frozen=True)
class _Normals:
    mean: tuple[Expr, ...]
    covariance: tuple[tuple[Expr, ...], ...]

    def updated(self, axis: int, pull: Expr, squeeze: Expr) -> _Normals:
        """With k the covariances of that normal, the mean gains pull·k, and the covariance squeeze·k·kᵀ."""
        k = self.covariance[axis]
        return _Normals(
            tuple(simple(self.mean[i] + pull * k[i]) for i in (0, 1)),
            tuple(tuple(simple(self.covariance[i][j] + squeeze * k[i] * k[j]) for j in (0, 1)) for i in (0, 1)),
        )

    def level(self, factor: _Factor) -> Expr:
        return factor.slope * self.mean[factor.axis] + factor.offset

    def shared(self, first: _Factor, second: _Factor) -> Expr:
        return first.slope * second.slope * self.covariance[first.axis][second.axis]

    def spread(self, factor: _Factor) -> Expr:
        return factor.noise + self.shared(factor, factor)


@dataclass
class _JointIntegrator(Integrator):
    c: Expr = S.Zero
    allows_owen: bool = True
    known: dict[tuple[_Normals, tuple[_Factor, ...], tuple[int, ...]], Sum] = field(default_factory=dict)

    def root(self, variance: Expr) -> Expr:
        """No variance vanishes for |c| < 1, nor has a pole. So each of its factors keeps the sign it has at c = 0."""
        moving, still = [], []
        for factor in sympy.Mul.make_args(priced.factor(variance)):
            base, power = factor.as_base_exp() if factor.is_Pow and factor.exp.is_Integer else (factor, S.One)
            sign = self.facts.known(inserted(base, {self.c: S.Zero})) if base.has(self.c) else None
            moving += [(sign * base, power)] if sign else []
            still.append(S(sign) ** power if sign else factor)
        powers = dict(moving)
        if (both := powers.get(1 - self.c)) is not None and both == powers.get(1 + self.c):
            moving = [(1 - self.c**2, both), *(each for each in moving if each[0] not in (1 - self.c, 1 + self.c))]
        return sympy.Mul(self.facts.root(sympy.Mul(*still)), *(base ** (power / 2) for base, power in moving))

    def tilted(self, normals: _Normals, axis: int, kernel: Kernel) -> tuple[Expr, _Normals]:
        """The mean of the kernel's exponential at one normal, and the law that it leaves."""
        if kernel.square == 0 and kernel.linear == 0:
            return sympy.exp(kernel.constant), normals
        self.steps.append(_SQUARE)
        mean, variance = normals.mean[axis], normals.covariance[axis][axis]
        room = simple(1 - 2 * kernel.square * variance)
        if self.facts.sign(kernel.square) > 0 and self.facts.known(room) != 1:
            raise NoClosedForm("an exponential may grow as fast as the density falls")
        exponent = (kernel.square * mean**2 + kernel.linear * mean + kernel.linear**2 * variance / 2) / room
        pull = (kernel.linear + 2 * kernel.square * mean) / room
        mass = sympy.exp(kernel.constant + exponent) / self.root(room)
        return mass, normals.updated(axis, pull, 2 * kernel.square / room)

    def moment(self, normals: _Normals, factors: tuple[_Factor, ...], powers: tuple[int, ...]) -> Sum:
        """E[uᵐ·vⁿ·Π factors]."""
        if (key := (normals, factors, powers)) not in self.known:
            self.known[key] = self._lowered(*key) if any(powers) else {self._all_of(normals, factors): S.One}
        return self.known[key]

    def _all_of(self, normals: _Normals, factors: Sequence[_Factor]) -> Expr:
        levels = [normals.level(factor) for factor in factors]
        if len(factors) > 1 and not self.allows_owen and any(simple(level) != 0 for level in levels):
            raise NoClosedForm("it needs Owen's T")
        covariances = [normals.shared(*two) for two in combinations(factors, 2)]
        return self.below(levels, [normals.spread(factor) for factor in factors], covariances)

    def _lowered(self, normals: _Normals, factors: tuple[_Factor, ...], powers: tuple[int, ...]) -> Sum:
        self.steps.append(_STEIN)
        axis = 0 if powers[0] else 1
        rest, covariance = _less(powers, axis), normals.covariance[axis]
        parts = [(normals.mean[axis], S.One, normals, factors, rest)]
        parts += [(covariance[i] * rest[i], S.One, normals, factors, _less(rest, i)) for i in (0, 1)]
        for index, factor in enumerate(factors):
            self.steps.append(_CONDITION)
            level, spread = simple(normals.level(factor)), simple(normals.spread(factor))
            density = sympy.exp(-(level**2) / (2 * spread)) / (sympy.sqrt(2 * sympy.pi) * self.root(spread))
            given = normals.updated(factor.axis, -factor.slope * level / spread, -(factor.slope**2) / spread)
            others = factors[:index] + factors[index + 1 :]
            parts.append((covariance[factor.axis] * factor.slope, density, given, others, rest))

        total: Sum = defaultdict(lambda: S.Zero)
        for weight, density, law, kept, lower in parts:
            for part, coefficient in (self.moment(law, kept, lower) if weight != 0 else {}).items():
                total[density * part] += weight * coefficient
        return total


def _less(powers: tuple[int, ...], axis: int) -> tuple[int, ...]:
    return tuple(power - (index == axis) for index, power in enumerate(powers))


def _terms(pieces: Sequence[Piece]) -> list[tuple[Kernel, tuple[_Factor, ...], int, Expr]]:
    """f as a sum of exponential × factors × xⁿ × coefficient. A bounded piece is the difference of two half-lines."""
    total: dict[tuple[Kernel, tuple[_Factor, ...], int], Expr] = defaultdict(lambda: S.Zero)
    for left, right, expr in pieces:
        steps: list[tuple[int, tuple[_Factor, ...]]]
        if is_infinite(left):
            steps = [(1, () if is_infinite(right) else (_Factor(-S.One, right, 0),))]
        else:
            ends = ((1, left), (-1, right))
            steps = [(sign, (_Factor(S.One, -end, 0),)) for sign, end in ends if not is_infinite(end)]
        for (kernel, polynomial), (sign, step) in product(summands(expr).items(), steps):
            factors = (*(_Factor(a, b, 1) for a, b in kernel.lines), *step)
            for power, coefficient in enumerate(polynomial):
                total[kernel, factors, power] += sign * coefficient
    found = [(*key, coefficient) for key, coefficient in total.items() if coefficient != 0]
    if len(found) > _MOST_TERMS or any(power > _HIGHEST_DEGREE for _, _, power, _ in found):
        raise NoClosedForm("the formula has too many terms when it is multiplied out")
    return found


def kernel(structure: Structure, order: int, pair: Pair, facts: Facts = NO_FACTS, allows_owen: bool = True) -> Form:
    """For φ (order 0) or φ′ (order 1). The correlation is a symbol.

    Raises `NoClosedForm`. The formula also holds at c = ±1 wherever it is continuous there: f then has a
    finite second moment, which makes the kernel continuous.
    """
    structure, names = moments.abbreviated(structure, facts)
    pieces = moments.integrands(structure, "g1" if order else "m1")
    integrator = _JointIntegrator(facts, c=pair.c, allows_owen=allows_owen)
    shared = pair.c * pair.sigma1 * pair.sigma2
    start = _Normals((S.Zero, S.Zero), ((pair.sigma1**2, shared), (shared, pair.sigma2**2)))
    total = []
    for (first_kernel, own, m, a), (second_kernel, other, n, b) in product(_terms(pieces), repeat=2):
        mass, normals = integrator.tilted(start, 0, first_kernel)
        more, normals = integrator.tilted(normals, 1, second_kernel)
        found = integrator.moment(normals, (*own, *(replace(factor, axis=1) for factor in other)), (m, n))
        total += [a * b * coefficient * mass * more * part for part, coefficient in found.items()]
    nonzero = (factor for each in integrator.conditions for factor in sympy.Mul.make_args(priced.factor(each.lhs)))
    conditions = tuple(dict.fromkeys(sympy.Ne(factor, 0) for factor in nonzero if not facts.known(factor)))
    return Form(_polished(tidy(sympy.Add(*total)), pair), conditions, distinct(integrator.steps), names=names)


def _polished(formula: Expr, pair: Pair) -> Expr:
    """With polynomials ordered by powers of c, 1 − c² in one piece, and a common σ₁·σ₂ in front."""
    c = pair.c

    def brief(node: Expr) -> Expr:
        if node.is_Mul and c - 1 in node.args and c + 1 in node.args:
            return sympy.Mul(-1, 1 - c**2, *(part for part in node.args if part not in (c - 1, c + 1)))
        if not node.is_polynomial(*node.free_symbols) or not node.is_Add:
            return node
        return shortest(
            [node, sympy.collect(priced.expand(node), c, lambda part: shortest([part, priced.factor(part)]))]
        )

    formula = formula.xreplace({sympy.sign(1 / c): sympy.sign(c)}).replace(
        lambda node: (node.is_Add or node.is_Mul) and node.has(c), brief
    )
    scale = pair.sigma1 * pair.sigma2
    inner = sympy.Add(*(term / scale for term in sympy.Add.make_args(formula)))
    return scale * inner if formula.is_Add and scale.free_symbols and not inner.has(*scale.free_symbols) else formula

"""A combination of Gaussian averages as a single one, whose sign then follows from that of its integrand.

With Z = S·G, every average is E[h(Z)] for some h, and Sᵏ = E|Z|ᵏ/E|G|ᵏ. By linearity the combination is one average,
and by symmetry only the even part of its integrand counts. Stein's identity, E[Z·F(Z)] = S²·E[F′(Z)] for a continuous
F, may be applied first. Nothing here depends on the value of S, so the result holds for every σ at once.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cmp_to_key, lru_cache
from itertools import pairwise

import sympy
from sympy import Expr, S

from symsig.activation.pieces.structure import Piece
from symsig.certified.expressions import constants
from symsig.certified.expressions.constants import compare
from symsig.certified.expressions.reals import Between
from symsig.certified.expressions.stable_forms import Switch, varies, x
from symsig.certified.smooth import smooth
from symsig.certified.tails.ends import End
from symsig.certified.zeros import roots
from symsig.claims.terms.measured import Average
from symsig.coordinates.varying_variance import check_tame
from symsig.errors import Undecided

Pieces = Sequence[tuple[Expr, Expr, Expr]]

_SCALE = sympy.Symbol("S", positive=True)
_STEIN_ROUNDS = 3


def methods(difference: Expr) -> range:
    """Method 0 does without Stein's identity. The next apply it to one average each, and the last to the sum."""
    count = len(_averages(difference))
    return range(1 + count + _STEIN_ROUNDS if count else 0)


def _averages(difference: Expr) -> list[Average]:
    """Beside averages that vary, one at a fixed σ counts as a constant."""
    averages = sorted(difference.atoms(Average), key=str)
    return [average for average in averages if varies(average.sigma)] or averages


@lru_cache(maxsize=64)
def even_part(difference: Expr, left: Expr, right: Expr, method: int) -> Pieces:
    """Pieces of a function on x > 0 whose average has the sign of the difference, on the whole region."""
    averages = _averages(difference)
    if method not in methods(difference):
        raise Undecided("there is no such method")
    scale, difference = _in_scale(difference, averages[0].sigma, left, right)
    integrands = {average: _integrand(average, scale) for average in averages}
    if 0 < method <= len(averages):
        integrands[averages[method - 1]] = _by_stein(integrands[averages[method - 1]], scale)

    terms = [term.as_independent(*averages, as_Add=False) for term in sympy.Add.make_args(_linear(difference))]
    if any(part != 1 and part not in averages for _, part in terms):
        raise Undecided("the claim is not linear in its averages")
    unit = next((_SCALE ** factor.as_coeff_exponent(_SCALE)[1] for factor, part in terms if part != 1), S.One)
    total = _sum(
        [_times(factor / unit, integrands[part]) if part != 1 else _power(factor / unit) for factor, part in terms]
    )
    for _ in range(method - len(averages)):
        total = _by_stein(total, scale)
    mirrored = [(-b, -a, expr.xreplace({x: -x})) for a, b, expr in reversed(total)]
    folded = _sum([total, mirrored, [(-sympy.oo, S.Zero, S.Zero), (S.Zero, sympy.oo, S.Zero)]])
    any_scale = Between("σ", S.Zero, sympy.oo)
    return tuple((a, b, expr.xreplace({_SCALE: any_scale})) for a, b, expr in folded if constants.sign(a) >= 0)


def _in_scale(difference: Expr, sigma: Expr, left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """The scale S as a function of x, and the difference with x written in S."""
    if not any(varies(average.sigma) for average in difference.atoms(Average)) and not varies(difference):
        return S.One, difference
    factor, power = sigma.as_coeff_exponent(x)
    side = constants.sign(constants.rational(roots.interior_point(left, right))) if left != right else 0
    crosses_zero = compare(left, S.Zero) < 0 < compare(right, S.Zero)
    if varies(factor) or not power.is_Rational or power == 0 or crosses_zero or not side or (side < 0 and power != 1):
        raise Undecided("σ is not a power of the variable")
    return sigma, difference.xreplace({x: side * (_SCALE / (side * factor)) ** (1 / power)})


def _linear(difference: Expr) -> Expr:
    """Multiplied out. For a, b >= 0, a − b has the sign of aⁿ − bⁿ, which removes the roots of g2 and g4."""
    expanded = sympy.expand(difference)
    roots_taken = [power for power in expanded.atoms(sympy.Pow) if isinstance(power.base, Average)]
    degree = sympy.ilcm(1, 1, *(power.exp.q for power in roots_taken if power.exp.is_Rational))
    terms = sympy.Add.make_args(expanded)
    if degree == 1 or len(terms) > 2:
        return expanded
    total = S.Zero
    for term in terms:
        number, rest = term.as_independent(_SCALE, *expanded.atoms(Average), as_Add=False)
        powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(rest) if factor != 1]
        if not all(base == _SCALE or (base**power in roots_taken and not power.is_Integer) for base, power in powers):
            return expanded
        total += constants.sign(number) * (constants.sign(number) * term) ** degree
    return sympy.expand(total)


def _integrand(average: Average, scale: Expr) -> Pieces:
    """h with average = E[h(S·G)]."""
    ratio, mean = sympy.cancel(average.sigma / scale), average.scaled.mean
    if varies(ratio):
        raise Undecided("the values of σ are not multiples of each other")
    pieces = [(piece.left, piece.right, piece.phi) for piece in average.scaled.pieces]

    def moved(end: Expr) -> Expr:
        return end if constants.is_infinite(end) else (end - mean) / ratio

    return [(moved(a), moved(b), expr.xreplace({x: mean + ratio * x})) for a, b, expr in pieces]


def _times(factor: Expr, pieces: Pieces) -> Pieces:
    return [(a, b, factor * expr) for a, b, expr in pieces]


def _power(term: Expr) -> Pieces:
    """h with E[h(S·G)] = term."""
    factor, power = term.as_coeff_exponent(_SCALE)
    if factor.has(_SCALE) or not power.is_Integer or power <= 0:
        return [(-sympy.oo, sympy.oo, term)]
    factor *= sympy.sqrt(sympy.pi / 2**power) / sympy.gamma((power + 1) / 2)
    return [(-sympy.oo, S.Zero, factor * (-x) ** power), (S.Zero, sympy.oo, factor * x**power)]


def _sum(functions: Sequence[Pieces]) -> Pieces:
    ends = sorted({end for pieces in functions for a, b, _ in pieces for end in (a, b)}, key=cmp_to_key(compare))
    total = []
    for a, b in pairwise(ends):
        if compare(a, b):
            here = (next(expr for _, end, expr in pieces if compare(b, end) <= 0) for pieces in functions)
            total.append((a, b, sympy.Add(*here)))
    return total


def _by_stein(pieces: Pieces, scale: Expr) -> Pieces:
    """Writes h = x·F + R, where F holds the terms with a factor x, and returns S²·F′ + R."""
    inner, rest = [], []
    for a, b, expr in pieces:
        terms = sympy.Add.make_args(expr if _has_factor_x(expr) else sympy.expand_mul(expr))
        inner.append((a, b, sympy.Add(*(term / x for term in terms if _has_factor_x(term)))))
        rest.append(sympy.Add(*(term for term in terms if not _has_factor_x(term))))
    if all(expr == 0 for _, _, expr in inner) or any(expr.has(Switch) for _, _, expr in pieces):
        raise Undecided("Stein's identity does not apply")

    def bare(functions: Pieces) -> Pieces:
        return [(a, b, expr.xreplace({_SCALE: Between("σ", S.Zero, sympy.oo)})) for a, b, expr in functions]

    slopes = [(a, b, sympy.diff(expr, x)) for a, b, expr in inner]
    check_tame(Piece(*piece) for piece in bare([*inner, *slopes]))
    for (_, point, before), (_, _, after) in pairwise(bare(inner)):
        limits = smooth(before).limit(End(point, 1)), smooth(after).limit(End(point, -1))
        if any(limit is sympy.nan or constants.is_infinite(limit) for limit in limits) or compare(*limits):
            raise Undecided("Stein's identity needs a continuous function")
    variance = _SCALE**2 if varies(scale) else S.One
    return [(a, b, variance * slope + other) for (a, b, slope), other in zip(slopes, rest, strict=True)]


def _has_factor_x(term: Expr) -> bool:
    powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(term))
    return any(base == x and power.is_Integer and power > 0 for base, power in powers)

"""A combination of Gaussian averages as a single one, whose sign then follows from that of its integrand.

With Z = S·G, every average is E[h(Z)] for some h, and Sᵏ = E|Z|ᵏ/E|G|ᵏ. By linearity the combination is one average,
and by symmetry only the even part of its integrand counts. Stein's identity, E[Z·F(Z)] = S²·E[F′(Z)] for a continuous
F, may be applied first. Nothing here depends on the value of S, so the result holds for every σ at once.
"""

from __future__ import annotations

from itertools import pairwise

import sympy
from sympy import Expr, S

from symsig.certified.expressions import constants, priced
from symsig.certified.expressions.constants import compare
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.reals import Between
from symsig.certified.expressions.stable_forms import Switch, varies, x
from symsig.certified.piecewise import Piece, Piecewise, total
from symsig.certified.smooth import smooth
from symsig.certified.tails.ends import End
from symsig.certified.zeros import roots
from symsig.claims.terms.measured import Average
from symsig.coordinates.varying_variance import check_tame
from symsig.errors import Undecided
from symsig.runtime.caches import remembered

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


@remembered(64)
def even_part(difference: Expr, left: Expr, right: Expr, method: int) -> Piecewise:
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
    whole = total(
        [_times(factor / unit, integrands[part]) if part != 1 else _power(factor / unit) for factor, part in terms]
    )
    for _ in range(method - len(averages)):
        whole = _by_stein(whole, scale)
    return _at_any_scale(whole.folded())


def _at_any_scale(function: Piecewise) -> Piecewise:
    return function.map(lambda piece: inserted(piece.phi, {_SCALE: Between("σ", S.Zero, sympy.oo)}))


def _in_scale(difference: Expr, sigma: Expr, left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """The scale S as a function of x, and the difference with x written in S."""
    if not any(varies(average.sigma) for average in difference.atoms(Average)) and not varies(difference):
        return S.One, difference
    factor, power = sigma.as_coeff_exponent(x)
    side = constants.sign(constants.rational(roots.interior_point(left, right))) if left != right else 0
    crosses_zero = compare(left, S.Zero) < 0 < compare(right, S.Zero)
    if varies(factor) or not power.is_Rational or power == 0 or crosses_zero or not side or (side < 0 and power != 1):
        raise Undecided("σ is not a power of the variable")
    return sigma, inserted(difference, {x: side * (_SCALE / (side * factor)) ** (1 / power)})


def _linear(difference: Expr) -> Expr:
    """Multiplied out. For a, b >= 0, a − b has the sign of aⁿ − bⁿ, which removes the roots of g2 and g4."""
    expanded = priced.expand(difference)
    roots_taken = [power for power in expanded.atoms(sympy.Pow) if isinstance(power.base, Average)]
    degree = sympy.ilcm(1, 1, *(power.exp.q for power in roots_taken if power.exp.is_Rational))
    terms = sympy.Add.make_args(expanded)
    if degree == 1 or len(terms) > 2:
        return expanded
    raised = S.Zero
    for term in terms:
        number, rest = term.as_independent(_SCALE, *expanded.atoms(Average), as_Add=False)
        powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(rest) if factor != 1]
        if not all(base == _SCALE or (base**power in roots_taken and not power.is_Integer) for base, power in powers):
            return expanded
        raised += constants.sign(number) * (constants.sign(number) * term) ** degree
    return priced.expand(raised)


def _integrand(average: Average, scale: Expr) -> Piecewise:
    """h with average = E[h(S·G)]."""
    ratio, mean = priced.cancel(average.sigma / scale), average.scaled.mean
    if varies(ratio):
        raise Undecided("the values of σ are not multiples of each other")
    return Piecewise(average.scaled.pieces).pulled_back(ratio, mean)


def _times(factor: Expr, pieces: Piecewise) -> Piecewise:
    return pieces.map(lambda piece: factor * piece.phi)


def _power(term: Expr) -> Piecewise:
    """h with E[h(S·G)] = term."""
    factor, power = term.as_coeff_exponent(_SCALE)
    if factor.has(_SCALE) or not power.is_Integer or power <= 0:
        return Piecewise([Piece(-sympy.oo, sympy.oo, term)])
    factor *= sympy.sqrt(sympy.pi / 2**power) / sympy.gamma((power + 1) / 2)
    return Piecewise([Piece(-sympy.oo, S.Zero, factor * (-x) ** power), Piece(S.Zero, sympy.oo, factor * x**power)])


def _by_stein(pieces: Piecewise, scale: Expr) -> Piecewise:
    """Writes h = x·F + R, where F holds the terms with a factor x, and returns S²·F′ + R."""
    inner = pieces.map(lambda piece: sympy.Add(*(term / x for term in _terms(piece) if _has_factor_x(term))))
    rest = pieces.map(lambda piece: sympy.Add(*(term for term in _terms(piece) if not _has_factor_x(term))))
    if all(piece.phi == 0 for piece in inner) or any(piece.phi.has(Switch) for piece in pieces):
        raise Undecided("Stein's identity does not apply")
    slopes = inner.map(lambda piece: piece.dphi)
    check_tame([*_at_any_scale(inner), *_at_any_scale(slopes)])
    for (_, point, before), (_, _, after) in pairwise(_at_any_scale(inner)):
        limits = smooth(before).limit(End(point, 1)), smooth(after).limit(End(point, -1))
        if any(limit is sympy.nan or constants.is_infinite(limit) for limit in limits) or compare(*limits):
            raise Undecided("Stein's identity needs a continuous function")
    variance = _SCALE**2 if varies(scale) else S.One
    return total([_times(variance, slopes), rest])


def _terms(piece: Piece) -> tuple[Expr, ...]:
    return tuple(sympy.Add.make_args(piece.phi if _has_factor_x(piece.phi) else priced.expand_mul(piece.phi)))


def _has_factor_x(term: Expr) -> bool:
    powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(term))
    return any(base == x and power.is_Integer and power > 0 for base, power in powers)

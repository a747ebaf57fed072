"""What can be said of Gaussian coordinates that have no closed form: the expectation that is left, and relations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

import sympy
from sympy import Expr, S, oo

from symsig.activation.pieces.structure import Structure
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.piecewise import Piece, Piecewise
from symsig.errors import Undecided
from symsig.exact.algebra import brief_forms, rational
from symsig.exact.algebra.facts import Facts
from symsig.exact.algebra.forms import SIGMA, Form, Step
from symsig.exact.algebra.summands import is_covered
from symsig.exact.algebra.tidy import size
from symsig.exact.integrals.expectations import expectation
from symsig.exact.integrals.moments import integrands, stein_remainder
from symsig.exact.pieces import end_limits
from symsig.language.names.moments import MOMENTS

_LONGEST = 60  # of an integrand that is worth a normal form


class Expected(sympy.Function):
    """E[f(Z); left < Z < right], with the arguments f(x), left and right."""


@dataclass(frozen=True)
class Relation:
    """`name` = `constant` + Σ coefficient·other. Here g2 stands for its square."""

    name: str
    constant: Form
    terms: tuple[tuple[str, Expr], ...]
    rule: str


def reduced(structure: Structure, name: str, sigma: Expr, mean: Expr, facts: Facts) -> Form:
    """The coordinate (g2 squared) as a closed part plus `Expected` terms. A convergent one loses its odd part."""
    pieces = integrands(structure, name)
    closed, steps = Form(S.Zero), []
    direct = [piece for piece in pieces if is_covered(piece.phi)]
    try:
        closed = expectation(direct, sigma, mean, facts)
    except Undecided:
        direct = []
    if closed.formula != 0:
        steps += [*closed.steps, Step("pieces", "The pieces that the rules integrate give", closed.formula)]
    done = set(direct)
    others = [piece for piece in pieces if piece not in done]
    pairs = zip(pieces, _brief_integrands(structure, name), strict=True)
    written = [brief for piece, brief in pairs if piece not in done]
    with suppress(Undecided):
        if mean == 0 and (even := _even_part(others, written, facts)) is not None:
            written = [Piece(-oo, oo, even)]
            steps.append(Step("symmetry", "The integral converges, so only the even part counts:", even))
    parts = ((*expr.as_independent(x, as_Add=False), left, right) for left, right, expr in written)
    total = sympy.Add(closed.formula, *(scale * Expected(*rest) for scale, *rest in parts))
    return Form(total, closed.conditions, tuple(steps))


def _brief_integrands(structure: Structure, name: str) -> list[Piece]:
    row = MOMENTS[name]
    weight = row.weight(x, S.Zero, SIGMA)
    return [p.holding(weight * brief_forms.brief(p.phi, row.order) ** row.power) for p in structure.pieces]


def _even_part(pieces: list[Piece], written: list[Piece], facts: Facts) -> Expr | None:
    """The even part, on the whole line, unless it is the function itself or much longer."""
    if any(size(expr) > _LONGEST for _, _, expr in pieces):
        return None
    (left, right, both), *others = Piecewise(pieces, facts.compare).folded()
    is_analytic = (pieces[0].left, pieces[0].right) == (-oo, oo)
    if others or (left, right) != (0, oo) or (is_analytic and rational.is_zero(both - 2 * pieces[0].phi)):
        return None
    for low, high, expr in pieces:
        end_limits.require_integrable(expr, low, high, facts)
    even = brief_forms.brief(both / 2)
    if size(even) > sum(size(expr) for _, _, expr in written) + 8:
        return None
    return even if is_analytic else even.xreplace({x: sympy.Abs(x)}).replace(_is_even_power, lambda p: x**p.exp)


def _is_even_power(expr: Expr) -> bool:
    return bool(expr.is_Pow and expr.base == sympy.Abs(x) and expr.exp.is_even)


def relations(structure: Structure, names: Sequence[str], sigma: Expr, mean: Expr, facts: Facts) -> Iterator[Relation]:
    """Linear relations among the coordinates in `names`, which have no closed form."""
    if "eta" in names or "g1" in names:
        with suppress(Undecided):
            terms = (("g1", sigma**2), *([("m1", mean)] if mean != 0 else []))
            yield Relation("eta", Form(stein_remainder(structure, sigma, mean, facts)), terms, "Stein's identity")
    parts = {name: integrands(structure, name) for name in ("g1", "m1", "m2", "g2") if name in names}
    parts = {name: found for name, found in parts.items() if all(size(expr) <= _LONGEST for _, _, expr in found)}
    with suppress(Undecided):
        for left, right, expr in (piece for found in parts.values() for piece in found):
            end_limits.require_integrable(expr, left, right, facts)
        for weights in _proposals(list(parts.values()), mean, facts) if len(parts) > 1 else ():
            *others, (name, _) = [(name, weight) for name, weight in zip(parts, weights, strict=True) if weight]
            combined = [
                pieces[0].holding(sympy.Add(*(w * p.phi for w, p in zip(weights, pieces, strict=True))))
                for pieces in zip(*parts.values(), strict=True)
            ]
            with suppress(Undecided):
                constant = expectation(combined, sigma, mean, facts)
                yield Relation(name, constant, tuple((other, -weight) for other, weight in others), "algebra")


def _proposals(integrands: list[list[Piece]], mean: Expr, facts: Facts) -> list[list[Expr]]:
    """Rational weights, the last of them 1, with which the denominators of the integrands divide out."""
    if not mean.free_symbols:
        integrands = [list(Piecewise(pieces, facts.compare).folded(mean)) for pieces in integrands]
    rows = []
    for pieces in zip(*integrands, strict=True):
        fractions = rational.Fractions([expr for _, _, expr in pieces])
        common = reduce(lambda a, b: a.lcm(b), (element.denom for element in fractions.elements))
        divisor = common
        for generator, meaning in zip(common.ring.gens, fractions.generators, strict=False):
            while (meaning.func is sympy.exp or not varies(meaning)) and not divisor % generator:
                divisor //= generator
        remainders = [(element.numer * (common // element.denom)) % divisor for element in fractions.elements]
        monomials = sorted({monomial for remainder in remainders for monomial in remainder})
        rows += [[sympy.QQ.to_sympy(r.get(monomial, sympy.QQ.zero)) for r in remainders] for monomial in monomials]
    found = [list(vector) for vector in sympy.Matrix(rows).nullspace()] if rows else []
    return [weights for weights in found if sum(weight != 0 for weight in weights) > 1]

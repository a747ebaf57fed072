"""The Gaussian coordinates m1, g1, g2, m2 and η, with g4 and m2′, in closed form."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import sympy
from sympy import Expr, S

from symsig.activation.pieces.structure import Structure
from symsig.certified.expressions import opaque
from symsig.certified.expressions.constants import is_infinite
from symsig.certified.expressions.stable_forms import Switch, varies, x
from symsig.certified.piecewise import Piece
from symsig.certified.tails.ends import End
from symsig.exact.algebra.facts import NO_FACTS, Facts, Split
from symsig.exact.algebra.forms import SIGMA, Form, NoClosedForm, Step
from symsig.exact.algebra.tidy import size, tidy
from symsig.exact.integrals.expectations import expectation
from symsig.exact.pieces import end_limits
from symsig.language.names.moments import MOMENTS
from symsig.runtime.caches import remembered

_LONGEST_CONSTANT = 40

Names = tuple[tuple[sympy.Symbol, Expr], ...]


@remembered(64)
def abbreviated(structure: Structure, facts: Facts) -> tuple[Structure, Names]:
    """The same pieces with a positive symbol for each long constant factor, such as SELU's."""
    names: dict[Expr, sympy.Symbol] = {}
    taken = {symbol.name for piece in structure.pieces for symbol in piece.phi.free_symbols}
    fresh = (symbol for symbol in sympy.numbered_symbols("c", start=1, positive=True) if symbol.name not in taken)

    def shortened(expr: Expr) -> Expr:
        if not varies(expr):
            if (
                size(expr) <= _LONGEST_CONSTANT
                or expr.free_symbols
                or expr.is_Rational
                or not (sign := facts.sign(expr))
            ):
                return expr
            if sign * expr not in names:
                names[sign * expr] = next(fresh)
            return sign * names[sign * expr]
        if expr.is_Mul:
            constant, rest = expr.as_independent(x)
            return sympy.Mul(shortened(constant), *map(shortened, sympy.Mul.make_args(rest)))
        return sympy.Add(*map(shortened, expr.args)) if expr.is_Add else expr

    pieces = tuple(replace(piece, phi=shortened(piece.phi)) for piece in reversed(structure.pieces))[::-1]
    return replace(structure, pieces=pieces), tuple((symbol, constant) for constant, symbol in names.items())


def integrands(structure: Structure, name: str, sigma: Expr = SIGMA, mean: Expr = S.Zero) -> list[Piece]:
    """The function whose expectation is the coordinate, or the power of it that its root undoes."""
    if any(piece.phi.has(Switch) for piece in structure.pieces):
        raise NoClosedForm("the function has infinitely many kinks")
    row = MOMENTS[name]
    return [p.holding(row.integrand(p.phi, p.dphi if row.order else None, x, mean, sigma)) for p in structure.pieces]


@remembered(512)
def moment(structure: Structure, name: str, sigma: Expr = SIGMA, mean: Expr = S.Zero, facts: Facts = NO_FACTS) -> Form:
    """One of `MOMENTS` under N(mean, sigma²). Raises `NoClosedForm`."""
    sigma, mean = S(sigma), S(mean)
    structure, names = abbreviated(structure, facts)
    try:
        form = expectation(integrands(structure, name, sigma, mean), sigma, mean, facts)
    except Split:
        raise
    except NoClosedForm:
        if name not in ("eta", "g1") or (found := _by_stein(structure, name, sigma, mean, facts)) is None:
            raise
        form = found
    if (degree := MOMENTS[name].root) > 1:
        step = Step("root", f"E[φ′(Z)^{degree}] =", form.formula)
        form = replace(form, formula=root(form.formula, degree), steps=(*form.steps, step))
    return replace(form, names=names)


def hermite(structure: Structure, degree: int, sigma: Expr, mean: Expr, facts: Facts) -> Form:
    """E[φ(mean + σG)·Heₙ(G)]/√n!. By parts, a continuous φ gives σ·E[φ′·Heₙ₋₁]/√n! too. Raises `NoClosedForm`."""
    structure, names = abbreviated(structure, facts)

    def against(name: str, n: int) -> Form:
        weight = sympy.hermite_prob_poly(n, x).xreplace({x: (x - mean) / sigma}) * sigma ** (degree - n)
        return expectation((p.holding(weight * p.phi) for p in integrands(structure, name)), sigma, mean, facts)

    try:
        form = against("m1", degree)
    except Split:
        raise
    except NoClosedForm:
        if not degree or any(jump != 0 for _, jump in _jumps(structure, facts)):
            raise
        form = against("g1", degree - 1)
        form = replace(
            form, steps=(Step("Stein's identity", "E[φ·Heₙ] = σ·E[φ′·Heₙ₋₁], as φ has no jump."), *form.steps)
        )
    return replace(form, formula=form.formula / opaque.sqrt(sympy.factorial(degree)), names=names)


def root(expr: Expr, degree: int) -> Expr:
    """Left to itself, sympy would look for factors of a constant under the root, and for its sign."""
    if degree > 1 and expr.is_Add and not expr.free_symbols:
        return sympy.Pow(expr, sympy.Rational(1, degree), evaluate=False)
    if degree > 1 and expr.is_Mul and any(f.is_Pow and not f.exp.is_Integer and f.free_symbols for f in expr.args):
        # The base of a fractional power is positive, or the formula would not be real.
        radicals = [f for f in expr.args if f.is_Pow and not f.exp.is_Integer]
        return root(expr / sympy.Mul(*radicals), degree) * sympy.Mul(*(f.base ** (f.exp / degree) for f in radicals))
    return opaque.power(expr, sympy.Rational(1, degree))


def stein_remainder(structure: Structure, sigma: Expr, mean: Expr, facts: Facts) -> Expr:
    """η − μ·m1 − σ²·g1: by parts, σ² times each jump of φ, weighted by the density there.

    Raises `NoClosedForm` unless all three integrals are shown to converge.
    """
    bell = sigma * sympy.exp(-((x - mean) ** 2) / (2 * sigma**2)) / sympy.sqrt(2 * sympy.pi)
    return tidy(sympy.Add(*(jump * opaque.inserted(bell, {x: point}) for point, jump in _jumps(structure, facts))))


def _jumps(structure: Structure, facts: Facts) -> Iterator[tuple[Expr, Expr]]:
    """Each breakpoint at which φ may jump, and by how much. Raises `NoClosedForm` unless φ and φ′ are integrable."""
    for piece in structure.pieces:
        for function in (piece.phi, piece.dphi):
            end_limits.require_integrable(function, piece.left, piece.right, facts)
    for before, after in zip(structure.pieces, structure.pieces[1:], strict=False):
        point = before.right
        jump = end_limits.limit(after.phi, End(point, -1), facts) - end_limits.limit(before.phi, End(point, 1), facts)
        if jump is sympy.nan or is_infinite(jump):
            raise NoClosedForm("φ has no finite limits at a breakpoint")
        if jump.free_symbols or facts.known(jump) != 0:
            yield point, jump


def _by_stein(structure: Structure, name: str, sigma: Expr, mean: Expr, facts: Facts) -> Form | None:
    """η from g1, or g1 from η."""
    try:
        other = expectation(integrands(structure, "g1" if name == "eta" else "eta"), sigma, mean, facts)
        m1 = Form(S.Zero) if mean == 0 else expectation(integrands(structure, "m1"), sigma, mean, facts)
        rest = mean * m1.formula + stein_remainder(structure, sigma, mean, facts)
    except Split:
        raise
    except NoClosedForm:
        return None
    formula = sigma**2 * other.formula + rest if name == "eta" else (other.formula - rest) / sigma**2
    step = Step("Stein's identity", "η = μ·m1 + σ²·g1, plus a term for each jump of φ.")
    return Form(tidy(formula), (*other.conditions, *m1.conditions), (*other.steps, *m1.steps, step))

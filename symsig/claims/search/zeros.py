"""Where an expression vanishes: read off its form, or isolated by the certified layer."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from symsig.certified.expressions.stable_forms import x
from symsig.certified.zeros import roots
from symsig.claims.search import points
from symsig.claims.search.points import Point
from symsig.claims.terms.surds import recognised
from symsig.claims.terms.translation import Translator
from symsig.errors import Undecided
from symsig.runtime.budget import limited
from symsig.verify.algebra import calculus, normal_form
from symsig.verify.algebra.expressions import BOUND, PI, ZERO, Expr, expanded, is_positive, variable
from symsig.verify.algebra.functions import KEEPING_SIGN
from symsig.verify.algebra.signs import NEGATIVE, POSITIVE
from symsig.verify.bounds.enclosures import enclose, isolated
from symsig.verify.meaning.regions import Cell, Region

_WORK_FOR_A_CROSSING = 300_000


def plain_factors(expr: Expr) -> list[Expr]:
    """Simpler expressions, which vanish where this one does."""
    core = expr.primitive[1]
    if core.op == "product":
        return [factor for base, exponent in core.factors if exponent > 0 for factor in plain_factors(base)]
    if core.op in KEEPING_SIGN or core.op == "log":
        return plain_factors(core.args[0] - (1 if core.op == "log" else 0))
    return [] if is_positive(core) or not core.variables else [core]


def line(expr: Expr, name: str) -> tuple[Expr, Expr] | None:
    """(a, b), if the expression is a·variable + b."""
    is_polynomial = all(
        name not in part.variables or part.op in ("sum", "product", "variable") for part in expr.nodes()
    )
    with suppress(Undecided):
        if (
            is_polynomial
            and name in expr.variables
            and name not in (slope := calculus.derivative(expr, name)).variables
        ):
            return slope, calculus.substituted(expr, {name: ZERO})
    return None


def solution(expr: Expr, name: str) -> Expr | None:
    """The value of the variable at which the expression vanishes, if it is linear with a constant slope."""
    found = line(expr, name)
    if found and not found[0].variables and enclose(found[0]).sign:
        return expanded(-found[1] / found[0])
    return None


def zeros(expr: Expr, name: str, cell: Cell) -> list[Expr]:
    """In order, those inside the cell of an expression in one variable. Raises `Undecided` if there may be no last."""
    translator = Translator()
    function, low, high = (translator.to_sympy(part, {name: x}) for part in (expr, *cell[:2]))
    found = [] if normal_form.is_zero(expr) else roots.zeros(function, low, high)
    return [_as_zero(expr, name, cell, translator.from_sympy(recognised(zero), {})) for zero in found]


def crossing(expr: Expr, region: Region) -> Point | None:
    """A point of the region's cells at which an expression vanishes, if it is seen to change sign along an axis."""

    def search() -> Point | None:
        seen = {points.signs_at(expr, point): point for point in points.samples(region)}
        if NEGATIVE not in seen or POSITIVE not in seen:
            return None
        point = seen[NEGATIVE]
        for name, value in seen[POSITIVE].items():
            if points.signs_at(expr, {**point, name: value}) != NEGATIVE:
                along = calculus.substituted(expr, {other: own for other, own in point.items() if other != name})
                low, high = sorted((point[name], value), key=lambda end: end.data[0])
                return next(({**point, name: zero} for zero in zeros(along, name, Cell(low, high))), None)
            point = {**point, name: value}
        return None

    with suppress(Undecided):
        return None if calculus.integrals(expr) else limited(search, 0.1, _WORK_FOR_A_CROSSING)
    return None


def stationary(expr: Expr, region: Region) -> Point | None:
    """A point of the region's cells at which each slope vanishes that is linear in its own variable."""

    def search() -> Point | None:
        rest, solved = expr, dict[str, Expr]()
        for name in sorted(expr.variables):
            if value := solution(calculus.derivative(rest, name), name):
                solved = {other: calculus.substituted(own, {name: value}) for other, own in solved.items()}
                rest, solved[name] = calculus.substituted(rest, {name: value}), value
        start = points.some_point(region)
        point = {**start, **{name: calculus.substituted(value, start) for name, value in solved.items()}}
        return point if solved and points.is_in_cells(point, region) else None

    with suppress(Undecided):
        return None if calculus.integrals(expr) else limited(search, 0.1, _WORK_FOR_A_CROSSING)
    return None


def _as_zero(expr: Expr, name: str, cell: Cell, zero: Expr) -> Expr:
    """In a form for which the verifier sees that it is one: a closed form, or a root of this very expression."""
    for form in (*_at_simple_angles(expr, name, cell, zero), zero):
        if normal_form.is_zero(calculus.substituted(expr, {name: form})):
            return form
    for bits in (12, 24, 48, 96):
        low, high = enclose(zero, 2 * bits + 32).fractions()
        room = (abs(high) or Fraction(1)) / (1 << bits)
        with suppress(Undecided):
            bracket = points.rounded(low - 2 * room, low - room), points.rounded(high + room, high + 2 * room)
            return isolated(calculus.substituted(expr, {name: variable(BOUND)}), *bracket)
    return zero


def _at_simple_angles(expr: Expr, name: str, cell: Cell, zero: Expr) -> Iterator[Expr]:
    """An isolated root as the place where a wave's argument is a multiple of π/12, as at a crest of sin(1/x)."""
    angles = (part.args[0] for part in expr.nodes() if part.op in ("sin", "cos") and part.variables)
    for angle in angles if zero.op == "root" else ():
        with suppress(Undecided):
            twelfths = enclose(calculus.substituted(angle, {name: zero}) * 12 / PI, 128)
            whole = round(twelfths.fractions()[0])
            if not (twelfths - whole).sign and not any(part.op in ("sin", "cos") for part in angle.nodes()):
                yield from (
                    form for form in zeros(angle - PI * whole / 12, name, cell) if not enclose(form - zero, 128).sign
                )

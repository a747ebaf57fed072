"""Exact points, regions and formulas as short text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress

from symsig.certified.expressions.accuracy import Accuracy
from symsig.errors import Undecided
from symsig.numerals import decimals
from symsig.verify.algebra import calculus, printing
from symsig.verify.algebra.expressions import Expr
from symsig.verify.algebra.signs import Signs
from symsig.verify.bounds.enclosures import enclose
from symsig.verify.meaning.regions import Cell, Region
from symsig.verify.rules import assumptions

_LONGEST_FORMULA = 160
_LONGEST_CASE = 40


def relation(signs: Signs) -> str:
    return assumptions.RELATION_OF.get(signs, "!=").replace("==", "=")


def short_point(point: Expr) -> str:
    """Exact if that is short, and otherwise its first digits."""
    value = point.rational
    decimal = None if value is None else decimals.terminating(value.numerator, value.denominator, 12)
    text = formula_text(point) if decimal is None else str(decimal)
    return text if text and (len(text) <= 24 or point.variables) else leading_digits(point)


def leading_digits(constant: Expr) -> str:
    """Up to twelve digits that are certain, cut off rather than rounded; or bounds, where there are none."""
    with suppress(Undecided):
        enclosure = enclose(constant, 76 if calculus.integrals(constant) else 128)
        size = abs(enclosure)
        for digits in range(12, 0, -1) if enclosure.sign and enclosure.finite else ():
            low, high = (decimals.rounded(end, digits, "down") for end in (size.lo, size.hi))
            if low == high:
                return f"{'-' * (enclosure.sign < 0)}{low}".replace("e", "...e") + "..." * ("e" not in str(low))
        return Accuracy(3).unknown("", enclosure).text
    return "..."


def formula_text(expr: Expr) -> str | None:
    """None if it is too long to help. An isolated root stands as its first digits."""
    sizes: dict[Expr, int] = {}
    for part in expr.nodes(under_binders=True):
        sizes[part] = 1 + (0 if part.op == "root" else sum(sizes[arg] for arg in part.args))
    if sizes[expr] > _LONGEST_FORMULA:
        return None
    text = printing.text(expr)
    for root in (part for part in sizes if part.op == "root"):
        text = text.replace(printing.text(root), leading_digits(root))
    return text if len(text) <= _LONGEST_FORMULA else None


def cell_text(name: str, cell: Cell) -> str:
    return (
        f"{name} = {short_point(cell.low)}" if cell.low == cell.high else assumptions.cell_text(name, cell, short_point)
    )


def case_text(expr: Expr, signs: Signs) -> str:
    text = formula_text(expr)
    return f"{text if text and len(text) <= _LONGEST_CASE else 'an argument'} {relation(signs)} 0"


def region_text(region: Region, names: Iterable[str], hypotheses: Mapping[Expr, Signs]) -> str:
    places = [
        f"{name} = {short_point(region.fixed[name])}" if name in region.fixed else cell_text(name, region.cells[name])
        for name in names
    ]
    cases = [case_text(expr, signs) for expr, signs in hypotheses.items() if expr.variables]
    return ", ".join([*[place for place in places if not (cases and place.startswith("all "))], *cases])

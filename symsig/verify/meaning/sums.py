"""A long sum of kinks, tabulated once, so that its value on a region takes a search and not a pass over its terms.

The evaluator gives each term's expression on intervals with rational ends, and at those ends. Adding them up from left
to right gives the table. A term that is not of this kind is left to be evaluated as usual.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from symsig.errors import Undecided
from symsig.runtime.caches import remembered
from symsig.syntax.scoping import free_variables
from symsig.syntax.terms import Sum, Term
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import Expr, number, total, variable
from symsig.verify.algebra.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE
from symsig.verify.meaning.regions import LINE, Open, Region

FEW = 16
"""So many terms are simply added up."""

_T = "#"
_MOST_CUTS = 16  # of one term

Meaning = Callable[[Term, Region, Mapping[str, Expr]], Expr]


class Table(NamedTuple):
    """`values` are expressions in `_T` for the variable `name`: below the first cut, at it, beyond it, and so on.

    At a cut that is no jump, the values on both sides hold too.
    """

    name: str
    cuts: list[Fraction]
    jumps: set[Fraction]
    values: list[Expr]

    def at(self, point: Expr, decide: Callable[..., int]) -> Expr:
        low, high = 0, len(self.values) - 1
        while low < high:
            k = (low + high) // 4
            if self.cuts[k] in self.jumps:
                side = decide(point - self.cuts[k], NEGATIVE, NULL, POSITIVE)
            else:
                side = 2 * decide(point - self.cuts[k], NONPOSITIVE, NONNEGATIVE)
            low, high = ((low, 2 * k), (2 * k + 1, 2 * k + 1), (2 * k + 2, high))[side]
        return calculus.substituted(self.values[low], {_T: point})


@dataclass(frozen=True)
class _Key:
    """A term by its identity, since hashing it would be a pass over its terms."""

    identity: int
    term: Sum

    def __hash__(self) -> int:
        return self.identity


def tabulated(term: Sum, meaning: Meaning) -> tuple[list[Table], list[Term]]:
    """A table for each variable that has many kinks, and the other terms."""
    return _tabulated(_Key(id(term), term), meaning)


@remembered(16)
def _tabulated(key: _Key, meaning: Meaning) -> tuple[list[Table], list[Term]]:
    kinked: dict[str, list[tuple[Term, Table]]] = defaultdict(list)
    others = []
    for part in key.term.terms:
        table = None
        with suppress(Undecided):
            table = _table(part, min(names), meaning) if len(names := free_variables(part)) == 1 else None
        if table and table.cuts:
            kinked[table.name].append((part, table))
        else:
            others.append(part)
    others += [part for row in kinked.values() if len(row) <= FEW for part, _ in row]
    return [_added([table for _, table in row]) for row in kinked.values() if len(row) > FEW], others


def _table(term: Term, name: str, meaning: Meaning) -> Table:
    """Each expression is analytic on the whole line. Raises `Undecided` for any other term."""
    cuts: list[Fraction] = []
    values, pending = [], [LINE]
    while pending:
        cell = pending.pop()
        try:
            values.append(meaning(term, Region({_T: cell}), {name: variable(_T)}))
        except Open as question:
            slope, level = calculus.derivative(question.expr, _T).rational, _at(question.expr, Fraction(0)).rational
            if not slope or level is None or len(cuts) + len(pending) > _MOST_CUTS:
                raise
            pending += reversed(Region({_T: cell}).cut(_T, [number(-level / slope)]))
            continue
        if (end := cell.high.rational) is not None:
            cuts.append(end)
            values.append(meaning(term, Region({}), {name: cell.high}))
    if any(value.infinity or any(calculus.conditions(value)) for value in values):
        raise Undecided("a term of a sum has no table")
    jumps = {cut for k, cut in enumerate(cuts) if len({_at(value, cut) for value in values[2 * k : 2 * k + 3]}) > 1}
    return Table(name, cuts, jumps, values)


def _at(expr: Expr, point: Fraction) -> Expr:
    return calculus.substituted(expr, {_T: number(point)})


def _added(tables: list[Table]) -> Table:
    changes: dict[Fraction, list[list[Expr]]] = defaultdict(list)
    for table in tables:
        for k, cut in enumerate(table.cuts):
            changes[cut].append(table.values[2 * k : 2 * k + 3])
    cuts, values = sorted(changes), [total(table.values[0] for table in tables)]
    for cut in cuts:
        rest = total([values[-1], *(-change[0] for change in changes[cut])])
        values += [total([rest, *(change[k] for change in changes[cut])]) for k in (1, 2)]
    return Table(tables[0].name, cuts, set().union(*(table.jumps for table in tables)), values)

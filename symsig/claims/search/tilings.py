"""Cutting the variable of a quantity or a mean at the points where a task needs a different sign."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from symsig.claims.search import zeros
from symsig.claims.search.points import Counterexample
from symsig.errors import Undecided
from symsig.verify.algebra.expressions import Expr, expanded
from symsig.verify.algebra.signs import NONPOSITIVE, NONZERO, NULL, POSITIVE
from symsig.verify.meaning.regions import Cell, Open, Region, Unvalued
from symsig.verify.rules.steps import Lemma

_MOST_TILES = 2000

Answer = Callable[[Open | Unvalued, Region], tuple[Lemma, Region]]
"""A lemma that answers a question on a region, and the region with it. Raises `Counterexample` or `Undecided`."""


class Tile(NamedTuple):
    region: Region
    lemmas: tuple[Lemma, ...]


def tiled(name: str, cell: Cell, region: Region, task: Callable[[Region], object], answer: Answer) -> list[Tile]:
    """Intervals on which the task runs through, and the points between them.

    A question that is not about the new variable is passed on to the caller, which is to answer it and start again.
    """
    whole = region.with_variable(name, cell)
    done: list[Tile] = []
    pending = [Tile(whole, ())]
    while pending:
        tile, lemmas = pending.pop()
        try:
            task(tile)
            done.append(Tile(tile, lemmas))
            continue
        except (Open, Unvalued) as raised:
            question = raised
        asked = [question.expr] if isinstance(question, Open) else question.key[1]
        if not any(name in expr.variables for expr in asked):
            raise question
        cuts = _linear_cuts(question, name, tile) if isinstance(question, Open) else []
        if not cuts:
            with suppress(Counterexample, Undecided):
                lemma, tile = answer(question, tile)
                pending.append(Tile(tile, (*lemmas, lemma)))
                continue
            if (
                isinstance(question, Open)
                and question.expr.variables == {name}
                and not any(end.variables for end in tile.cells[name][:2])
            ):
                cuts = zeros.zeros(question.expr, name, tile.cells[name])
        if not cuts or len(done) + len(pending) > _MOST_TILES:
            raise Undecided("the pieces of a function were not found")
        *others, last = whole.within(name, tile.cells[name]).cut(name, cuts)
        pending.append(Tile(whole.within(name, last), ()))
        for part in reversed(others):
            pending += [Tile(whole.at(name, part.high), ()), Tile(whole.within(name, part), ())]
    return done


def points_of(tiles: list[Tile], name: str) -> tuple[Expr, ...]:
    return tuple(tile.region.fixed[name] for tile in tiles[1::2])


def _linear_cuts(question: Open, name: str, tile: Region) -> list[Expr]:
    """The zero of a linear factor, if it lies inside the cell."""
    cell = tile.cells[name]
    for factor in zeros.plain_factors(question.expr):
        if (found := zeros.line(factor, name)) and tile.decide(found[0], NONZERO, NULL) == 0:
            zero = expanded(-found[1] / found[0])
            if not any(tile.decide(gap, POSITIVE, NONPOSITIVE) for gap, _ in cell.constraints(zero)):
                return [zero]
    return []

"""The lemma that gives a quantity its value: from its pieces if the verifier can follow that, and else as assumed."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import cast

from symsig.claims.search import primitives, tilings, zeros
from symsig.claims.search.assuming import Engines
from symsig.claims.search.signs.rewritings import fresh_name
from symsig.claims.search.signs.strategies import SignSearch
from symsig.claims.search.varying_kernels import kernel_of
from symsig.errors import Undecided, Undefined
from symsig.exact.algebra.forms import NoClosedForm
from symsig.runtime.budget import limited
from symsig.syntax import terms
from symsig.syntax.scoping import free_variables, is_free
from symsig.syntax.terms import Mean, Quantity, Term
from symsig.syntax.traversal import children, walk
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import BOUND, ONE, ZERO, Expr, variable
from symsig.verify.algebra.functions import NAMES
from symsig.verify.meaning.evaluator import Evaluator, sign_on
from symsig.verify.meaning.regions import Key, Open, Region, Unvalued
from symsig.verify.rules import assumptions, steps
from symsig.verify.rules.integrals import Integral
from symsig.verify.rules.quantities import Subject
from symsig.verify.rules.steps import Lemma, Proof

_NUMBERS_OF_A_LONG_FIT = 30
_WORK_FOR_A_LONG_FIT = 1_500_000


@dataclass(frozen=True)
class Manner:
    """With `closed`, means are integrated exactly where the verifier can. With `assumed`, the engines come first."""

    closed: bool = True
    assumed: bool = False
    bits: int = 80


class Valuer:
    def __init__(self, search: SignSearch, engines: Engines, manner: Manner) -> None:
        self.search, self.engines, self.manner = search, engines, manner
        self.used_closed_form = False

    def answer(self, question: Open | Unvalued, region: Region) -> tuple[Lemma, Region]:
        """Raises `Open` or `Unvalued` for what has to be settled first."""
        if isinstance(question, Open):
            return self.search.answer(question, region)
        lemma, valued = self._valued(question, region)
        return lemma, self.search.learned(region, valued)

    def _valued(self, question: Unvalued, region: Region) -> tuple[Lemma, Region]:
        term, arguments = cast(Quantity | Mean, question.key[0]), question.key[1]
        varies = any(argument.variables for argument in arguments)
        if isinstance(term, Quantity) and term.name == "kernel" and (kernel := self._kernel(term, arguments, region)):
            return self._given(question.key, kernel, region)
        if not varies and self.manner.assumed:
            value = self.engines.value(term, arguments, region)
            if not arguments or all(part.op != "given" for part in value.nodes()):
                return self._given(question.key, value, region)
        try:
            return limited(lambda: self._from_pieces(term, arguments, region), 0.5, _worth(term, varies))
        except Undecided as failure:
            if isinstance(failure, Open | Unvalued) or varies:
                raise
        return self._given(question.key, self.engines.value(term, arguments, region), region)

    def _kernel(self, term: Quantity, arguments: tuple[Expr, ...], region: Region) -> Expr | None:
        """A closed form, plain means or a name. None for a constant that is left to the engines."""
        if not arguments:
            return None
        varies = any(argument.variables for argument in arguments)
        try:
            if varies and self.manner.closed:
                with suppress(NoClosedForm):
                    form = self.engines.value(term, arguments, region)
                    self.used_closed_form = True
                    return form
            self.engines.kernels[term.label] = partial(kernel_of, term, self.answer)
            kernel = self.engines.kernels[term.label](arguments, region)
        except Undecided as failure:
            if varies or isinstance(failure, Open | Unvalued | Undefined):
                raise
            return None
        if varies:
            return kernel.at(kernel.c) or assumptions.named(term, arguments)
        return None if self.manner.assumed else kernel.at(kernel.c)

    def _given(self, key: Key, value: Expr, region: Region) -> tuple[Lemma, Region]:
        term = cast(Quantity | Mean, key[0])
        conditions = tuple(_beyond_the_cells(region)) if any(argument.variables for argument in key[1]) else ()
        statement = assumptions.of_value(term, key[1], value, region, conditions)
        return steps.Given(term.label, key[1], value, statement, conditions), region.valuing(key, value)

    def _from_pieces(self, term: Quantity | Mean, arguments: tuple[Expr, ...], region: Region) -> tuple[Lemma, Region]:
        name = fresh_name("z", region)
        if isinstance(term, Quantity) and term.name == "integrate":
            return self._integrated(Integral(term, arguments, region, name), arguments)
        law = _law(term, dict(zip(free_variables(term), arguments, strict=True)), region, self.manner.assumed)
        subject = Subject(term, arguments, region, name, law)
        if subject.is_mean:
            law = subject.law  # σ has to be positive, whatever the function is
        tiles = tilings.tiled(name, subject.cell, region, subject.function, self.answer)
        regions = [tile.region for tile in tiles]
        value = subject.value(regions, self.manner.closed)
        if self.manner.assumed and calculus.has_varying_integral(value):
            with suppress(Undecided):
                return self._given((term, arguments), self.engines.closed_form(subject, regions), region)
        self.used_closed_form |= subject.is_mean and value != subject.value(regions, False)
        proofs = tuple(Proof(steps.Evident(), tile.lemmas) for tile in tiles)
        tiling = steps.Tiling(name, tilings.points_of(tiles, name), proofs)
        return steps.Valuation(term.label, arguments, tiling, *law, self.manner.closed), region.valuing(
            (term, arguments), value
        )

    def _integrated(self, integral: Integral, arguments: tuple[Expr, ...]) -> tuple[Lemma, Region]:
        name, term = integral.name, integral.term
        tiles = tilings.tiled(
            name, integral.cell, integral.region, lambda at: name in at.fixed or integral.function(at), self.answer
        )
        regions = [tile.region for tile in tiles[::2]]
        found = tuple(primitives.checked(integral, tile) if self.manner.closed else None for tile in regions)
        self.used_closed_form |= any(found)
        proofs = tuple(Proof(steps.Evident(), tile.lemmas) for tile in tiles)
        lemma = steps.Integration(
            term.label, arguments, steps.Tiling(name, tilings.points_of(tiles, name), proofs), found
        )
        return lemma, integral.region.valuing((term, arguments), integral.value(regions, found))


def _beyond_the_cells(region: Region) -> Iterator[steps.Condition]:
    """Every fact that may cut the cells down. One that was shown counts too, as it may rest on any of the others."""
    cells = Region(region.cells)
    for expr, signs in region.facts.items():
        is_a_condition = expr.variables and signs in assumptions.RELATION_OF
        if is_a_condition and (calculus.integrals(expr) or not cells.signs(expr) <= signs):
            yield steps.Condition(expr, signs)


def _worth(term: Quantity | Mean, varies: bool) -> float:
    """The work that its pieces deserve. A long fit of a curved function has more peaks than can be isolated."""
    if varies or not isinstance(term, Quantity) or term.name not in ("sup", "inf"):
        return math.inf
    parts = list(walk(term.function))
    is_curved = any(isinstance(part, terms.Call) and part.name in NAMES for part in parts)
    is_long = sum(isinstance(part, terms.Number) for part in parts) > _NUMBERS_OF_A_LONG_FIT
    return _WORK_FOR_A_LONG_FIT if is_curved and is_long else math.inf


def _law(term: Quantity | Mean, environment: dict[str, Expr], region: Region, is_whole: bool) -> tuple[Expr, Expr]:
    """The shift and the positive scale of the first shift + scale·G in a mean that has a variable in it.

    Unless it `is_whole`, a factor around that sum is left out, since it would not cancel without being multiplied out.
    """
    if not isinstance(term, Mean):
        return ZERO, ONE
    evaluator = Evaluator(region, {**environment, "G": variable(BOUND)})
    for part in reversed(list(walk(term.body))):
        is_outside_binders = free_variables(part).keys() <= evaluator.environment.keys()
        if is_outside_binders and _is_affine(part, is_whole) and (expr := evaluator.of(part)).variables - {BOUND}:
            line = zeros.line(expr, BOUND)
            if line and (side := sign_on(region, line[0])):
                return line[1], line[0] * side
    return ZERO, ONE


def _is_affine(term: Term, with_inner_sums: bool) -> bool:
    """Whether it is G, or a sum with or a multiple of something affine."""
    inside = [child for child in children(term) if is_free("G", child)]
    if len(inside) != 1 or not isinstance(term, terms.Sum | terms.Product | terms.Negation | terms.Quotient):
        return term == terms.Name("G")
    is_divisor = isinstance(term, terms.Quotient) and inside[0] is term.denominator
    return (
        not is_divisor
        and (with_inner_sums or not isinstance(inside[0], terms.Sum))
        and _is_affine(inside[0], with_inner_sums)
    )

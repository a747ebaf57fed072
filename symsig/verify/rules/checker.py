"""Follows a proof: its lemmas, the parts into which it divides a region, and the signs that it establishes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import reduce

from symsig.syntax.terms import Mean, Quantity
from symsig.verify.algebra import calculus, normal_form
from symsig.verify.algebra.expressions import ZERO, Expr, total, variable
from symsig.verify.algebra.signs import NONE, NULL, Signs, plus, times
from symsig.verify.meaning.regions import Cell, Region
from symsig.verify.rules import assumptions, averages, moves, reasons, steps
from symsig.verify.rules.integrals import Integral
from symsig.verify.rules.moves import require
from symsig.verify.rules.quantities import Subject
from symsig.verify.rules.steps import Proof, Step


class Checker:
    """`quantities` are those of the claim, by their text. `assumed` gathers the statements that were not redone."""

    def __init__(self, quantities: Mapping[str, Quantity | Mean]) -> None:
        self.quantities = quantities
        self.assumed: dict[str, None] = {}

    def after_lemmas(self, proof: Proof, region: Region) -> Region:
        return reduce(self.after, proof.lemmas, region)

    def after(self, region: Region, lemma: steps.Lemma) -> Region:
        """The region, with what the lemma shows."""
        if isinstance(lemma, steps.Fact):
            expr = region.put(lemma.expr)
            require(
                self.signs(expr, region, lemma.proof) <= lemma.signs, "a step does not show the sign that is needed"
            )
            return region.knowing(expr, lemma.signs)
        require(isinstance(lemma, steps.Valuation | steps.Integration | steps.Given), "a lemma is of no known kind")
        return self._valued(region, lemma)  # type: ignore[arg-type]

    def _valued(self, region: Region, lemma: steps.Valuation | steps.Integration | steps.Given) -> Region:
        require(lemma.label in self.quantities, "a lemma is about a quantity that is not in the claim")
        term, arguments = self.quantities[lemma.label], tuple(map(region.put, lemma.arguments))
        for argument in arguments:
            region.require_value(argument + ZERO)
        if isinstance(lemma, steps.Given):
            value = region.put(lemma.value)
            for atom in calculus.integrals(value):
                region.require_value(atom)
            self._assume(lemma.statement, assumptions.of_value(term, arguments, value, region, lemma.conditions))
        elif isinstance(lemma, steps.Integration):
            integral = Integral(term, arguments, region, lemma.tiling.variable)
            tiles = self._tiles(lemma.tiling, integral.cell, region)
            value = integral.value([self.after_lemmas(proof, tile) for tile, proof in tiles[::2]], lemma.primitives)
        else:
            law = region.put(lemma.shift), region.put(lemma.scale)
            subject = Subject(term, arguments, region, lemma.tiling.variable, law)
            tiles = self._tiles(lemma.tiling, subject.cell, region)
            value = subject.value([self.after_lemmas(proof, tile) for tile, proof in tiles], lemma.closed)
        return region.valuing((term, arguments), value)

    def _assume(self, stated: str, needed: str) -> None:
        require(stated == needed, "a step assumes something other than it says")
        self.assumed[stated] = None

    def _tiles(self, tiling: steps.Tiling, cell: Cell, region: Region) -> list[tuple[Region, Proof]]:
        return list(zip(moves.tiles(tiling.variable, cell, tiling.points, region), tiling.tiles, strict=True))

    def leaves(self, step: Step, region: Region) -> Iterator[tuple[Region, Step]]:
        """Parts that together hold every point of the region, each with the step that is to settle it."""
        if isinstance(step, steps.Absurd):
            require(region.is_excluded_by(region.put(step.expr)), "a region is not shown to be empty")
        elif isinstance(step, moves.Division):
            for part, proof in moves.parts(step, region):
                yield from self.leaves(proof.step, self.after_lemmas(proof, part))
        else:
            yield region, step

    def signs(self, expr: Expr, region: Region, proof: Proof) -> Signs:
        """Those that the expression may have. Raises `Undecided` unless it also has a value throughout."""
        region = self.after_lemmas(proof, region)
        region.require_value(expr + ZERO)
        leaves = self.leaves(proof.step, region)
        return NONE.union(*(self.settled(step, part.put(expr), part) for part, step in leaves))

    def settled(self, step: Step, expr: Expr, region: Region) -> Signs:
        """The signs that one step leaves possible, for an expression that has a value."""
        match step:
            case steps.Assumed(signs, statement) if signs in assumptions.RELATION_OF:
                self._assume(statement, assumptions.of_sign(expr, signs, region))
                require(signs & region.signs(expr), "an assumption is false")
                return signs
            case steps.Parts(summands, proofs):
                terms = [region.put(summand) for summand in summands]
                require(normal_form.is_zero(expr - total(terms)), "the parts do not add up to the whole")
                return reduce(plus, [self.signs(t, region, p) for t, p in zip(terms, proofs, strict=True)], NULL)
            case steps.Increasing(function, n, left, proof):
                return self.signs(moves.raised(function, n, region.put(left), expr, region), region, proof)
            case steps.Slope():
                return self._by_slope(step, expr, region)
            case steps.Periodic(name, period, proof):
                return self.signs(expr, moves.one_period(name, region.put(period), expr, region), proof)
            case steps.Abstracted(name, value, form, proof):
                wider = moves.abstracted(name, region.put(value), region)
                instance = calculus.substituted(wider.put(form), {name: region.put(value)})
                require(normal_form.is_zero(expr - instance), "an expression is not an instance of the form")
                return self.signs(wider.put(form), wider, proof)
            case steps.Averaged(integrals, primitives, scale, tiling):
                region.require_value(scale := region.put(scale))
                terms_of_mean = averages.shares(expr, [region.put(atom) for atom in integrals], primitives, region)
                found = []
                for tile, proof in self._tiles(tiling, averages.HALF_LINE, region)[::2]:
                    tile = self.after_lemmas(proof, tile)
                    integrand = averages.even_part(terms_of_mean, scale, tiling.variable, tile)
                    found.append(self.signs(integrand, tile, Proof(proof.step)))
                return averages.mean_signs(found)
        return reasons.signs_by(step, expr, region)

    def _by_slope(self, step: steps.Slope, expr: Expr, region: Region) -> Signs:
        """The mean value theorem. The function is continuous at both ends, where it has a value, and smooth between."""
        name, anchor = step.variable, region.put(step.anchor)
        between = self.after_lemmas(step.slope, moves.segment(name, anchor, region))
        between.require_value(expr, frozenset({name}))
        at_anchor = self.after_lemmas(step.start, region)
        moves.require_value_at(expr, name, anchor, at_anchor)
        start = self.signs(calculus.substituted(expr, {name: anchor}), at_anchor, Proof(step.start.step))
        slope = self.signs(calculus.derivative(expr, name), between, Proof(step.slope.step))
        distance = region.signs(variable(name) - anchor)
        return plus(start, times(distance, slope) | (distance & NULL))  # at the anchor, no point lies between

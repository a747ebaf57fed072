"""What the certified layer and the closed forms say, where the verifier has no argument. It is named as assumed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import sympy

from symsig.arithmetic.interval import COARSE
from symsig.certified.expressions import constants
from symsig.certified.expressions.reals import Between, first_look
from symsig.certified.expressions.stable_forms import x
from symsig.certified.piecewise import Piece
from symsig.certified.smooth import smooth
from symsig.certified.zeros import roots
from symsig.claims.search import enclosing, points, varying_means
from symsig.claims.search.points import Counterexample
from symsig.claims.search.signs.goals import Goal, Prover
from symsig.claims.search.varying_kernels import Kernel, law_of
from symsig.claims.search.varying_means import Share
from symsig.claims.terms import kernels, measured, quantities
from symsig.claims.terms.evaluator import TermValues
from symsig.claims.terms.measured import Average
from symsig.claims.terms.translation import Translator
from symsig.errors import DomainError, InputError, Undecided, Undefined
from symsig.exact.algebra.forms import SIGMA
from symsig.exact.integrals.kernel_rules import SYMBOLIC
from symsig.syntax.scoping import free_variables
from symsig.syntax.terms import Mean, Quantity
from symsig.verify.algebra import calculus, printing
from symsig.verify.algebra.expressions import BOUND, Expr, expanded, variable
from symsig.verify.bounds.enclosures import SPARE, enclose
from symsig.verify.meaning.evaluator import Evaluator
from symsig.verify.meaning.regions import Open, Region
from symsig.verify.rules import assumptions, steps
from symsig.verify.rules.quantities import Subject

_BITS_WITHOUT_ADVICE = 40


class Engines:
    """`values` works out closed terms. Those without a closed form are enclosed to `bits` bits."""

    def __init__(self, values: TermValues, bits: int) -> None:
        self.values, self.translator = values, Translator(bits)
        self.kernels: dict[str, Callable[[Sequence[Expr], Region], Kernel]] = {}  # by the text of each that is named

    def sign(self, goal: Goal, prover: Prover) -> steps.Step:
        """Raises `Counterexample` or `Undecided` unless the certified layer finds only allowed signs."""
        named = [part for part in goal.expr.nodes() if part.op == "named"]
        if named or calculus.has_varying_integral(goal.expr):
            box = enclosing.whole_box(goal.region, prover)
            try:
                series = {atom: self.kernels[atom.data[0]](atom.args, box) for atom in named}
            except Open:
                raise Undecided("a kernel is not shown to have one form on a whole box") from None
            return enclosing.covered(goal, series, cache(partial(self._shares, box)), prover)
        names = sorted(goal.expr.variables)
        symbols = {**self._parameters(goal.region), **dict.fromkeys(names[:1], x)}
        expr = self._with_averages(goal.expr, symbols)
        sample = points.some_point(goal.region)
        if not names:
            found = {constants.sign(expr)}
        elif 0 in goal.allowed and constants.reduces_to_zero(expr):
            found = {0}
        elif len(names) > 1 or any(end.variables for end in goal.region.cells[names[0]][:2]):
            raise Undecided("no argument applies there")
        else:
            found = self._signs_between(goal, expr, names[0], sample)
        if not found <= goal.allowed:
            raise Counterexample(sample) if not names else Undecided("no argument applies there")
        signs = frozenset(found)
        return steps.Assumed(signs, assumptions.of_sign(goal.expr, signs, goal.region))

    def _shares(self, region: Region, body: Expr, low: Expr, high: Expr) -> list[Share] | None:
        with suppress(Undecided):
            return varying_means.shares(body, low, high, region, self.translator, self.values.settings.engine)
        return None

    def bits_for_sign(self, constant: Expr) -> int | None:
        """The engines find a value long before the verifier's panels do."""
        with suppress(Undecided):
            expr = self._with_averages(constant, {})
            for prec in (96, 160):
                if (value := first_look(expr, prec)).sign:
                    return max(1, self._scale(constant) - abs(value).lower.exponent)
            return None
        return _BITS_WITHOUT_ADVICE

    def _scale(self, constant: Expr) -> int:
        """The exponent of what an error of 100 % in each integral would do to the constant."""
        return enclose(constant).width_exponent + COARSE - SPARE

    def _with_averages(self, expr: Expr, symbols: Mapping[str, sympy.Expr]) -> sympy.Expr:
        for atom in calculus.integrals(expr):
            body, low, high = atom.args
            if atom.op == "integral":
                piece = Piece(*(self.translator.to_sympy(part, {BOUND: x}) for part in (low, high, body)))
                self.translator.originals[atom] = measured.integral(printing.text(atom), [piece], self.values.settings)
                continue
            mean = varying_means.scaled_mean(body, low, high, BOUND, self.translator, self.values.settings.engine)
            self.translator.originals[atom] = Average(printing.text(atom), mean, sympy.S.One, self.values.settings)
        return self.translator.to_sympy(expr, symbols)

    def _signs_between(self, goal: Goal, expr: sympy.Expr, name: str, sample: points.Point) -> set[int]:
        cell = goal.region.cells[name]
        goal.region.require_value(goal.expr, frozenset({name}))
        low, high = (self.translator.to_sympy(end, {}) for end in cell[:2])
        found = {
            sign
            for side in (-1, 1)
            if cell.has_end(side)
            for sign in points.exact_signs_at(goal.expr, {name: cell.end(side)})
        }
        if 0 in goal.allowed and (taken := roots.signs_taken(smooth(expr), low, high)) <= goal.allowed:
            return found | taken | {0}
        for left, right, sign in roots.sign_changes(expr, low, high):
            if sign not in goal.allowed or (right != high and 0 not in goal.allowed):
                place = constants.rational(roots.interior_point(left, right)) if sign not in goal.allowed else right
                raise Counterexample({**sample, name: self.translator.from_sympy(place, {})})
            found |= {sign} if right == high else {sign, 0}
        return found

    def _parameters(self, region: Region) -> dict[str, sympy.Expr]:
        return {name: Between.over(name, span) for name, span in region.enclosures().box.items()}

    def value(self, term: Quantity | Mean, arguments: Sequence[Expr], region: Region) -> Expr:
        """Of a constant quantity, or of a kernel whose σ or correlation varies."""
        environment = dict(zip(free_variables(term), arguments, strict=True))
        if isinstance(term, Quantity) and term.name == "kernel" and any(argument.variables for argument in arguments):
            return self._kernel(term, Evaluator(region, environment))
        if any(argument.variables for argument in arguments):
            raise Undecided(f"{term.label} varies in a way that is not supported")
        term = replace(term, label=assumptions.subject_of(term, arguments))
        try:
            known = self.values.value(term, {name: self.translator.to_sympy(v, {}) for name, v in environment.items()})
        except InputError as failure:
            if not arguments:
                raise
            reason = failure.message.partition(". ")[0].rstrip(".")
            raise (Undefined if isinstance(failure, DomainError) else Undecided)(reason) from None
        return self.translator.from_sympy(known, {})

    def _kernel(self, term: Quantity, evaluator: Evaluator) -> Expr:
        law = law_of(term, evaluator)
        form = kernels.symbolic_form(term.label, *self.values.kernel_function(term), self.values.settings)
        return self.translator.from_sympy(form, dict(zip(SYMBOLIC, law, strict=True)))

    def closed_form(self, subject: Subject, tiles: Sequence[Region]) -> Expr:
        """Of a mean or moment that varies, from the pieces of its integrand."""
        shift, scale = subject.law
        symbols = self._parameters(subject.region)
        mean = Between("μ", -sympy.oo, sympy.oo) if shift.variables else self.translator.to_sympy(shift, {})
        pieces = [
            Piece(
                *(
                    self.translator.to_sympy(part, {**symbols, subject.name: x})
                    for part in (*cell[:2], _plainest(integrand))
                )
            )
            for _, cell, integrand in subject.integrands(tiles)
        ]
        average = quantities.average_of(subject.term.label, pieces, mean, self.values.settings)
        if (form := average.closed_form(SIGMA, self.values.settings)) is None:
            raise Undecided(f"{subject.term.label} has no closed form")
        names = {symbol: variable(name) for name, symbol in symbols.items()} | (
            {mean: shift} if shift.variables else {}
        )
        return self.translator.from_sympy(form, {**names, SIGMA: scale}) ** subject.exponent


def _plainest(expr: Expr) -> Expr:
    """Without the variables that cancel from the arguments of its functions."""
    if expr.op in ("sum", "product"):
        return calculus.rebuilt(expr, _plainest)
    return calculus.rebuilt(expr, lambda part: min(part, expanded(_plainest(part)), key=lambda e: len(e.variables)))

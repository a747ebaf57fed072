"""Deriving each quantity of an activation, case by case, and confirming every formula before it is kept."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import TypeVar

import sympy
from sympy import Expr, S

from symsig.activation import Activation
from symsig.activation.pieces.structure import Breakpoint, Structure
from symsig.activation.reading.sources import Reading
from symsig.arithmetic.engines import Engine
from symsig.certified.expressions import constants
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import Switch, x
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.quantities.bivariate import Pair
from symsig.coordinates.confirmation import ACCURACY, SAMPLE_MEANS
from symsig.coordinates.derivation.record import Answer, AsymptoticSeries, Definition, Kind, LinearIdentity
from symsig.coordinates.signature.closed_forms import SHAPES
from symsig.coordinates.signature.gaussian_values import GAUSSIAN_COORDINATES
from symsig.coordinates.signature.specimens import Specimen, at_values, certified
from symsig.errors import DomainError, Undecided
from symsig.exact.algebra import brief_forms, cases
from symsig.exact.algebra.cases import Case
from symsig.exact.algebra.facts import EVERY_RULE, Facts, Split
from symsig.exact.algebra.forms import MU, Form, NoClosedForm, Step
from symsig.exact.algebra.tidy import tidy
from symsig.exact.integrals import asymptotic_series, kernel_rules, moments, reduction
from symsig.exact.pieces import end_limits, parametric
from symsig.language.names.moments import MOMENTS

T = TypeVar("T")


@dataclass
class Deriver:
    """`activation` is None if the reading has free parameters. `law` may hold the symbols σ and μ."""

    reading: Reading
    activation: Activation | None
    law: Gaussian
    engine: Engine
    definitions: dict[sympy.Symbol, Definition] = field(default_factory=dict)

    @cached_property
    def parameters(self) -> tuple[sympy.Symbol, ...]:
        return tuple(map(parametric.parameter, self.reading.free))

    def _structure(self, facts: Facts) -> Structure:
        return self.activation.structure if self.activation else parametric.structure_in(self.reading.term, facts)

    def _specimen(self, facts: Facts) -> Specimen:
        if self.activation:
            return Specimen(self.activation, {}, self.law, self.engine)
        for values in cases.samples(self.parameters, facts):
            activation = at_values(self.reading, tuple((symbol.name, value) for symbol, value in values.items()))
            return Specimen(activation, values, self.law, self.engine)
        raise Undecided("no values of the parameters were found at which to confirm this case")

    def _by_cases(
        self, work: Callable[[Structure, Facts], T], failed: Callable[[str], T], is_same: Callable[[T, T, Facts], bool]
    ) -> list[tuple[sympy.Basic, T]]:
        """The outcome in each case in which φ is defined. A single case needs no condition."""

        def outcome(facts: Facts) -> T | None:
            try:
                structure = self._structure(facts)
            except DomainError:
                return None
            except Split:
                raise
            except Undecided as failure:
                return failed(str(failure))
            return work(structure, facts)

        def same(first: Case[T | None], second: Case[T | None]) -> bool:
            if first.outcome is None or second.outcome is None:
                return first.outcome is second.outcome
            return is_same(first.outcome, second.outcome, second.facts)

        found = cases.explore(outcome, lambda failure: failed(str(failure)), same, EVERY_RULE)
        kept = [(case.condition, case.outcome) for case in found if case.outcome is not None]
        return [(sympy.true, kept[0][1])] if len(kept) == 1 else kept

    def domain(self) -> sympy.Basic:
        """The values of the parameters that are not shown to leave φ undefined somewhere."""

        def is_allowed(facts: Facts) -> bool:
            try:
                self._structure(facts)
            except DomainError:
                return False
            except Split:
                raise
            except Undecided:
                pass
            return True

        found = cases.explore(is_allowed, lambda _: True, lambda first, second: first.outcome == second.outcome)
        return sympy.Or(*(case.condition for case in found if case.outcome))

    def _answers(self, work: Callable[[Structure, Facts], Answer]) -> tuple[Answer, ...]:
        found = self._by_cases(work, lambda reason: Answer("unknown", reason=reason), agree)
        return tuple(replace(answer, condition=sympy.And(case, answer.condition)) for case, answer in found)

    def _named(self, form: Form) -> Form:
        """Records the short names of constants. Among parameters, whose cases would disagree, they are written out."""
        if self.parameters:
            names = dict(form.names)
            steps = tuple(replace(s, formula=s.formula and inserted(s.formula, names)) for s in form.steps)
            return replace(form, formula=inserted(form.formula, names), steps=steps) if names else form
        for symbol, constant in form.names:
            self.definitions.setdefault(symbol, Definition(symbol, ACCURACY.exact(constant), constant))
        return form

    def function(self, order: int) -> tuple[Answer, ...]:
        """φ or a derivative. At a breakpoint a derivative is given its value from the left."""

        def work(structure: Structure, facts: Facts) -> Answer:
            short, names = moments.abbreviated(structure, facts)
            rows: list[tuple[Expr, sympy.Basic]] = []
            for piece, point in zip(short.pieces, (*structure.breakpoints, None), strict=True):
                formula = brief_forms.brief(piece.phi, order).replace(Switch, sympy.sign)
                if point is None:
                    rows.append((formula, sympy.true))
                elif order or _has_value(point, point.before.phi, facts):
                    rows.append((formula, sympy.Le(x, point.point)))
                else:
                    rows.append((formula, sympy.Lt(x, point.point)))
                    if not _has_value(point, point.after.phi, facts):
                        rows.append((point.value, sympy.Le(x, point.point)))
            rows = [row for row, following in pairwise((*rows, (None, None))) if row[0] != following[0]]
            formula = sympy.Piecewise(*rows, evaluate=False) if len(rows) > 1 else rows[0][0]
            return Answer(kind_of(formula), self._named(Form(formula, names=names)).formula)

        return self._answers(work)

    def quantity(self, name: str) -> tuple[Answer, ...]:
        return self._answers(partial(self._quantity, name))

    def _quantity(self, name: str, structure: Structure, facts: Facts) -> Answer:
        is_number = not self.parameters and (name in SHAPES or not (self.law.sigma + self.law.mean).free_symbols)
        try:
            form = (
                SHAPES[name](structure, facts)
                if name in SHAPES
                else mean_or_divergence(structure, name, self.law, facts)
            )
        except Split:
            raise
        except Undecided as failure:
            return self._without_form(name, structure, facts, str(failure), is_number)
        try:
            value = self._specimen(facts).confirm(name, form)
        except Undecided as failure:
            if is_number and facts.integrates_poles:
                return self._quantity(name, structure, replace(facts, integrates_poles=False))
            return Answer("unknown", reason=str(failure))
        form = self._named(form)
        reason = value.reason if value.kind in ("infinite", "undefined") and not self.parameters else None
        number = value if is_number else None
        return Answer(kind_of(form.formula), form.formula, sympy.And(*form.conditions), reason, number, form.steps)

    def _without_form(self, name: str, structure: Structure, facts: Facts, reason: str, is_number: bool) -> Answer:
        answer = Answer("none", reason=reason, steps=(Step("no rule", f"{reason[0].upper()}{reason[1:]}."),))
        if is_number and self.activation:
            with suppress(Undecided):
                answer = replace(answer, value=certified(self.activation, name, self.law, self.engine))
        if (value := answer.value) is not None and value.kind != "certified" and value.kind != "unknown":
            sign = 1 if value.upper is not None and value.upper > 0 else -1
            formula = {"infinite": sign * sympy.oo, "undefined": sympy.nan}.get(value.kind, value.exact)
            step = Step("envelope", f"The enclosures show it: {value.reason or 'the value is'}", formula)
            return Answer(kind_of(formula), formula, reason=value.reason, value=value, steps=(step,))
        if name not in SHAPES:
            with suppress(Undecided):
                form = reduction.reduced(structure, name, self.law.sigma, self.law.mean, facts)
                if form.steps:
                    self._specimen(facts).confirm_reduced(name, form)
                formula = moments.root(form.formula, MOMENTS[name].root)
                condition, steps = sympy.And(*form.conditions), (*answer.steps, *form.steps)
                return replace(answer, kind="reduced", formula=formula, condition=condition, steps=steps)
        return answer

    def kernel(self, order: int, pair: Pair, allows_owen: bool) -> tuple[Answer, ...]:
        """That of φ or φ′, for inputs with mean zero."""
        return self._confirmed(
            lambda structure, facts: kernel_rules.kernel(structure, order, pair, facts, allows_owen),
            lambda specimen, form: specimen.confirm_kernel(order, form, pair),
        )

    def hermite(self, degree: int) -> tuple[Answer, ...]:
        return self._confirmed(
            lambda structure, facts: moments.hermite(structure, degree, self.law.sigma, self.law.mean, facts),
            lambda specimen, form: specimen.confirm_hermite(degree, form),
        )

    def _confirmed(
        self, rule: Callable[[Structure, Facts], Form], check: Callable[[Specimen, Form], None]
    ) -> tuple[Answer, ...]:
        def work(structure: Structure, facts: Facts) -> Answer:
            try:
                form = rule(structure, facts)
            except Split:
                raise
            except Undecided as failure:
                return Answer("none", reason=str(failure))
            try:
                check(self._specimen(facts), form)
            except Undecided as failure:
                return Answer("unknown", reason=str(failure))
            form = self._named(form)
            return Answer(kind_of(form.formula), form.formula, sympy.And(*form.conditions), steps=form.steps)

        return self._answers(work)

    def _open(self, structure: Structure, facts: Facts) -> Iterator[str]:
        """The Gaussian coordinates that have no closed form."""
        for name in GAUSSIAN_COORDINATES:
            try:
                mean_or_divergence(structure, name, self.law, facts)
            except Split:
                raise
            except Undecided:
                yield name

    def relations(self) -> list[LinearIdentity]:
        def work(structure: Structure, facts: Facts) -> list[LinearIdentity]:
            found = []
            names = list(self._open(structure, facts))
            for relation in reduction.relations(structure, names, self.law.sigma, self.law.mean, facts):
                with suppress(Undecided):
                    self._specimen(facts).confirm_relation(relation)
                    right = relation.constant.formula + sum(c * _subject(other) for other, c in relation.terms)
                    condition = sympy.And(*relation.constant.conditions)
                    found.append(LinearIdentity(_subject(relation.name), right, relation.rule, condition))
            return found

        found = self._by_cases(work, lambda _: [], lambda first, second, _: first == second)
        return [replace(each, condition=sympy.And(case, each.condition)) for case, many in found for each in many]

    def expansions(self, name: str, limit: Expr, count: int) -> list[AsymptoticSeries]:
        """Nothing where the coordinate has a closed form, but for that of a rational piece, which cancels near 0."""
        blank = AsymptoticSeries(_subject(name), limit)

        def work(structure: Structure, facts: Facts) -> list[AsymptoticSeries]:
            if name not in self._open(structure, replace(facts, integrates_poles=False)):
                return []
            try:
                stretches = moments.integrands(structure, name)
                if limit == 0:
                    sample = {**self._specimen(facts).values, MU: SAMPLE_MEANS[0]}
                    found = asymptotic_series.small_sigma(stretches, count, self.law.mean, facts, sample)
                else:
                    primitives = moments.integrands(structure, "m1") if name == "g1" else ()
                    found = asymptotic_series.large_sigma(stretches, count, self.law.mean, self.engine, primitives)
            except Split:
                raise
            except Undecided as failure:
                return [replace(blank, reason=str(failure))]
            for symbol, enclosure in found.numbers:
                self.definitions[symbol] = Definition(symbol, replace(ACCURACY, digits=12).certified(enclosure))
            return [replace(blank, terms=found.terms, remainder=found.remainder)]

        found = self._by_cases(work, lambda reason: [replace(blank, reason=reason)], lambda a, b, _: a == b)
        return [replace(each, condition=case) for case, many in found for each in many]


def mean_or_divergence(structure: Structure, name: str, law: Gaussian, facts: Facts) -> Form:
    """A Gaussian coordinate in closed form, or ±∞ or nan. Raises `NoClosedForm`."""
    try:
        return moments.moment(structure, name, law.sigma, law.mean, facts)
    except Split:
        raise
    except NoClosedForm:
        if (found := end_limits.divergence(moments.integrands(structure, name), facts)) is None:
            raise
    return Form(found, steps=(Step("envelope", "The integral diverges, whatever sigma and the mean are."),))


def _subject(name: str) -> Expr:
    """The coordinate as a symbol, to the power that makes it an expectation."""
    return sympy.Symbol(name) ** MOMENTS[name].root


def kind_of(formula: Expr) -> Kind:
    if formula is sympy.nan or constants.is_infinite(formula):
        return "undefined" if formula is sympy.nan else "infinite"
    return "implicit" if formula.has(constants.Implicit) else "closed"


def _has_value(point: Breakpoint, phi: Expr, facts: Facts) -> bool:
    """Whether the piece's own formula gives φ at the breakpoint."""
    with suppress(Undecided):
        own = inserted(phi, {x: point.point})
        return not own.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo) and facts.known(own - point.value) == 0
    return False


def agree(first: Answer, second: Answer, facts: Facts) -> bool:
    """Whether the first answer, with the parameters that the second's case fixes, is the second."""
    fixed = dict(facts.fixed)
    if first.formula is None or second.formula is None:
        return first.formula is second.formula and first.kind == second.kind
    if inserted(first.condition, fixed) != second.condition or (first.kind == "undefined") != (
        second.kind == "undefined"
    ):
        return False
    if any(power.exp.is_negative and inserted(power.base, fixed) == 0 for power in first.formula.atoms(sympy.Pow)):
        return False
    formula = inserted(first.formula, fixed)
    if formula == second.formula:
        return True
    if any(side.has(sympy.Piecewise, sympy.nan, sympy.zoo, sympy.oo, -sympy.oo) for side in (formula, second.formula)):
        return False
    with suppress(NoClosedForm):
        return bool(tidy(formula - second.formula) == S.Zero)
    return False

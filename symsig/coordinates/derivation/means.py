"""Deriving a term that is made of means E[…], case by case. Each mean is confirmed before the term is kept."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import sympy
from sympy import Expr, S

from symsig.activation.pieces.cuts import Known
from symsig.activation.pieces.structure import structure_almost_everywhere
from symsig.arithmetic.engines import Engine
from symsig.certified.expressions import constants
from symsig.certified.expressions.opaque import inserted
from symsig.certified.integrals.curves import curve
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.quantities import gaussian
from symsig.certified.quantities.special import exact_value, sealed
from symsig.coordinates.confirmation import ACCURACY, confirm, holds
from symsig.coordinates.derivation.deriving import agree, kind_of, mean_or_divergence
from symsig.coordinates.derivation.record import Answer
from symsig.errors import DomainError, Undecided
from symsig.exact.algebra import cases
from symsig.exact.algebra.facts import EVERY_RULE, Facts, Split
from symsig.exact.algebra.forms import Form, NoClosedForm, Step, distinct
from symsig.exact.algebra.tidy import shortest, tidy
from symsig.exact.pieces import parametric, sign_charts
from symsig.syntax.scoping import free_variables, substituted
from symsig.syntax.terms import Mean, Name, Term
from symsig.syntax.traversal import map_children
from symsig.values import Value

_STANDARD = Gaussian(S.Zero, S.One)


@dataclass(frozen=True)
class _Derived:
    """A mean, with closed forms in place of those inside it. `integrand` is a term in x."""

    label: str
    integrand: Term
    form: Form

    @property
    def formula(self) -> Expr:
        return inserted(self.form.formula, dict(self.form.names))


@dataclass(frozen=True)
class MeanDeriver:
    """`term` is a core term whose spans index `source`. A parameter whose name starts with sigma is positive."""

    source: str
    term: Term
    engine: Engine

    @cached_property
    def parameters(self) -> tuple[sympy.Symbol, ...]:
        return tuple(map(parametric.parameter, free_variables(self.term)))

    @cached_property
    def assumed(self) -> Facts:
        positive = (symbol for symbol in self.parameters if symbol.name.startswith("sigma"))
        return replace(EVERY_RULE, signs=tuple((symbol, 1) for symbol in positive))

    def answers(self) -> tuple[Answer, ...]:
        """Raises `DomainError` for a term without parameters that has no value."""
        found = cases.explore(
            self._answer,
            lambda failure: Answer("unknown", reason=str(failure)),
            lambda first, second: agree(first.outcome, second.outcome, second.facts),
            self.assumed,
        )
        return tuple(replace(c.outcome, condition=sympy.And(c.condition, c.outcome.condition)) for c in found)

    def _answer(self, facts: Facts) -> Answer:
        parts: dict[Term, _Derived] = {}
        try:
            reduced = self._reduced(self.term, facts, parts)
            formula = reduced.value if isinstance(reduced, Known) else self._joined(reduced, facts, parts)
        except Split:
            raise
        except DomainError as failure:
            if not self.parameters:
                raise
            return Answer("undefined", sympy.nan, reason=failure.message.partition(". ")[0])
        except Undecided as failure:
            return self._without_form(str(failure))
        conditions = [condition for part in parts.values() for condition in part.form.conditions]
        try:
            self._confirm(list(parts.values()), facts, conditions)
        except Undecided as failure:
            return Answer("unknown", reason=str(failure))
        if not isinstance(reduced, Known):
            with suppress(NoClosedForm):
                formula = shortest([formula, tidy(formula)])
        steps = distinct(step for part in parts.values() for step in part.form.steps)
        value = None if self.parameters else exact_value(formula, ACCURACY)
        return Answer(kind_of(formula), formula, sympy.And(*conditions), value=value, steps=steps)

    def _reduced(self, term: Term, facts: Facts, parts: dict[Term, _Derived]) -> Term:
        """With a closed form for each mean, from the inside. They are added to `parts`."""
        inner = map_children(term, lambda child: self._reduced(child, facts, parts))
        if not isinstance(inner, Mean):
            return inner
        if inner not in parts:
            integrand = substituted(inner.body, {"G": Name("x")})
            structure = parametric.integrand_in(integrand, self.source, facts)
            parts[inner] = _Derived(inner.label, integrand, mean_or_divergence(structure, "m1", _STANDARD, facts))
        formula = parts[inner].formula
        if term is not self.term and (formula is sympy.nan or constants.is_infinite(formula)):
            raise NoClosedForm(f"{inner.label} is not finite")
        return Known(formula, span=term.span)

    def _joined(self, reduced: Term, facts: Facts, parts: Mapping[Term, _Derived]) -> Expr:
        """A divisor or radicand needs a sign, which is often plain from an integrand and not from its closed form."""
        for part in parts.values():
            pieces = parametric.integrand_in(part.integrand, self.source, facts).pieces
            with suppress(Undecided):
                if all(-1 not in facts.possible(piece.phi) for piece in pieces) and any(
                    signed.phi > 0 for piece in pieces for signed in sign_charts.sign_changes(piece, facts)
                ):
                    facts = facts.assuming(part.formula, 1)
        return parametric.value_in(reduced, facts)

    def _confirm(self, parts: list[_Derived], facts: Facts, conditions: list[sympy.Rel]) -> None:
        samples = (values for values in cases.samples(self.parameters, facts) if holds(conditions, values))
        if (values := next(samples, None)) is None:
            raise Undecided("no values of the parameters were found at which to confirm this case")
        for part in parts:
            confirm(part.label, inserted(part.formula, values), self._certified(_at(part.integrand, values)))

    def _certified(self, integrand: Term) -> Value:
        pieces = structure_almost_everywhere(integrand, self.source).pieces
        stretches = [gaussian.Stretch(curve((piece.function,)), piece.left, piece.right) for piece in pieces]
        return dict(gaussian.expectations(stretches, [Integrand((1,))], _STANDARD, ACCURACY, self.engine))[0]

    def _without_form(self, reason: str) -> Answer:
        """With the certified value, if the term is one mean of no parameter."""
        answer = Answer("none", reason=reason, steps=(Step("no rule", f"{reason[0].upper()}{reason[1:]}."),))
        if isinstance(self.term, Mean) and not self.parameters:
            with suppress(Undecided):
                body = self._reduced(self.term.body, self.assumed, {})
                if body == self.term.body:
                    return replace(answer, value=self._certified(substituted(body, {"G": Name("x")})))
        return answer


def _at(term: Term, values: Mapping[sympy.Symbol, Expr]) -> Term:
    if isinstance(term, Known):
        return Known(sealed(inserted(term.value, values)))
    if isinstance(term, Name) and parametric.parameter(term.name) in values:
        return Known(values[parametric.parameter(term.name)])
    return map_children(term, lambda child: _at(child, values))

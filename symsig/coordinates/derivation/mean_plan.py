"""Reading a term such as E[elu(sigma*G)^4], and putting its derivation together."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import TypeVar

import sympy
from sympy import S

from symsig.activation.reading.sources import given_values
from symsig.coordinates.derivation.means import MeanDeriver
from symsig.coordinates.derivation.plan import SECONDS, is_symbol, published
from symsig.coordinates.derivation.record import Answer, DerivationRecord, QuantityRecord
from symsig.coordinates.request import Request
from symsig.errors import InputError, Undecided
from symsig.exact.algebra.forms import MU, SIGMA
from symsig.language import claims
from symsig.language.names.moments import MOMENTS
from symsig.runtime.budget import Budget
from symsig.syntax import parse, to_text
from symsig.syntax.scoping import free_variables, substituted
from symsig.syntax.terms import (
    Comparison,
    Derivative,
    Expectation,
    Infinity,
    Logic,
    Mean,
    Name,
    Number,
    Power,
    Product,
    Quantity,
    Sum,
    Term,
)
from symsig.syntax.traversal import map_children, walk

Record = TypeVar("Record", bound=DerivationRecord)

MEAN = "mean"
"""The name of the one quantity in the record."""


def is_term_of_means(text: object) -> bool:
    """Whether a text holds a mean or a quantity of some function, and no x outside them as an activation would."""
    typed: Term = Name("x")
    try:
        typed = parse(text, claims.role) if isinstance(text, str) else typed
        term = claims.marked(claims.explicit_term(typed, "", {}))
        return "x" not in free_variables(term) and any(isinstance(node, Quantity | Mean) for node in walk(term))
    except InputError:
        return any(isinstance(node, Expectation) for node in walk(typed))


def mean_derivation(
    kind: type[Record],
    source: str,
    mean: object,
    sigma: object,
    parameters: Mapping[str, object] | None,
    engine: str,
    timeout: float | None,
) -> Record:
    """A `mean` other than 0, and a `sigma`, are values for the names mu and sigma. Raises `InputError`."""
    has_sigma, has_mean = not (sigma is None or is_symbol(sigma, SIGMA)), not is_symbol(mean, MU)
    request = Request.of(sigma if has_sigma else 1, mean if has_mean else 0, engine=engine, timeout=timeout)
    law = {**({"sigma": sigma} if has_sigma else {}), **({"mu": mean} if request.law.mean != 0 else {})}
    for name in sorted(law.keys() & (parameters or {}).keys()):
        raise InputError(f"{name} is given two values. Keep one.")
    text, term = _read(source, given_values({**(parameters or {}), **law}))
    deriver, budget = MeanDeriver(source, term, request.engine), Budget(SECONDS if timeout is None else request.seconds)
    try:
        answers = budget.attempt(deriver.answers)
    except Undecided as failure:
        answers = (Answer("unknown", reason=str(failure)),)
    except RecursionError:
        answers = (Answer("unknown", reason="the formula is nested too deeply"),)
    domain = sympy.And(*(symbol > 0 for symbol, _ in deriver.assumed.signs))
    record = kind(source, text, S.One, S.Zero, deriver.parameters, domain, {MEAN: QuantityRecord(MEAN, answers)})
    return published(record, budget)


def _read(source: str, given: Mapping[str, Term]) -> tuple[str, Term]:
    """The text as it was read, and a core term whose only quantities are means."""
    explicit = claims.explicit_term(parse(source, claims.role), source, given)
    if isinstance(explicit, Comparison | Logic):
        raise InputError("This is a claim, not a term. Use symsig prove.", source, explicit.span)
    term = _in_means(claims.core_term(explicit, source, frozenset()), source)
    for name, node in free_variables(term).items():
        if name in ("x", "G"):
            message = f"{name} has no value here. The variable of a mean is G, as in E[elu(sigma*G)^4]."
            raise InputError(message, source, node.span)
    return to_text(explicit), term


def _in_means(term: Term, source: str) -> Term:
    """With each Gaussian coordinate written as its definition."""
    inner = map_children(term, lambda child: _in_means(child, source))
    if isinstance(inner, Infinity) or (isinstance(inner, Quantity) and inner.name not in MOMENTS):
        message = "Only means and Gaussian coordinates are derived in a term. For the others, derive the activation."
        raise InputError(message, source, term.span)
    if isinstance(inner, Mean | Quantity) and free_variables(inner).keys() & {"x", "G"}:
        message = "A mean is over G alone, as in E[elu(sigma*G)^4], and cannot vary with an x or G around it."
        raise InputError(message, source, term.span)
    if not isinstance(inner, Quantity):
        return inner
    row, z = MOMENTS[inner.name], Sum((Product((inner.arguments[0], Name("G"))), *inner.arguments[1:]))
    level = Derivative(inner.function, z) if row.order else substituted(inner.function, {"x": z})
    body = Product((*[z] * row.input_power, Power(level, Number(Fraction(row.power)))))
    mean = Mean(body, inner.label, span=term.span)
    return mean if row.root == 1 else Power(mean, Number(Fraction(1, row.root)))

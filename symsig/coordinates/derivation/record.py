"""The record of what was derived for one activation. Its symbols carry no assumptions, so `Symbol("sigma")` matches."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

import sympy
from sympy import Expr

from symsig.certified.expressions.opaque import inserted
from symsig.certified.quantities.special import in_sympy
from symsig.exact.algebra.forms import Step
from symsig.values import Value

Kind = Literal["closed", "implicit", "infinite", "undefined", "reduced", "none", "unknown"]
"""`implicit` holds a named root, and `reduced` an expectation. `none`: no rule applies. `unknown`: the work stopped."""


@dataclass(frozen=True)
class Answer:
    """What is known of a quantity where `condition` holds. The `formula` is the one to show."""

    kind: Kind
    formula: Expr | None = None
    condition: sympy.Basic = sympy.true
    reason: str | None = None
    value: Value | None = None
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Definition:
    """A symbol for a long `constant`, for the root of an `equation` in it, or for a number known by its digits."""

    symbol: sympy.Symbol
    value: Value
    constant: Expr | None = None
    equation: tuple[Expr, Expr] | None = None


@dataclass(frozen=True)
class QuantityRecord:
    """A function or a coordinate, with one answer for each case of the parameters."""

    name: str
    answers: tuple[Answer, ...]
    definitions: tuple[Definition, ...] = ()

    @property
    def expression(self) -> Expr | None:
        """In sympy's own functions, and the symbols of named roots. It is nan where no condition holds."""
        constants = {each.symbol: each.constant for each in self.definitions if each.constant is not None}
        rows = []
        for answer in self.answers:
            if answer.formula is None or answer.kind == "reduced":
                return None
            rows.append((in_sympy(inserted(answer.formula, constants)), answer.condition))
        return rows[0][0] if len(rows) == 1 and rows[0][1] == sympy.true else sympy.Piecewise(*rows)

    @property
    def exact(self) -> Expr | None:
        """The closed form, or None if some case has none or the quantity does not exist."""
        kinds = {answer.kind for answer in self.answers}
        return self.expression if kinds - {"undefined"} and kinds <= {"closed", "infinite", "undefined"} else None


@dataclass(frozen=True)
class LinearIdentity:
    """An equation between coordinates, in symbols that bear their names."""

    left: Expr
    right: Expr
    rule: str
    condition: sympy.Basic = sympy.true


@dataclass(frozen=True)
class AsymptoticSeries:
    """`subject` ~ Σ terms + O(remainder) as σ → `limit`, which is 0 or ∞. Without a remainder, `reason` says why."""

    subject: Expr
    limit: Expr
    terms: tuple[Expr, ...] = ()
    remainder: Expr | None = None
    condition: sympy.Basic = sympy.true
    reason: str | None = None

    @property
    def expression(self) -> Expr | None:
        return None if self.remainder is None else in_sympy(sympy.Add(*self.terms))


@dataclass(frozen=True)
class DerivationRecord:
    """`quantities` holds phi, dphi, d2phi, the nine coordinates and lipschitz. `domain` restricts the parameters.

    For a module, or a name with defaults, `general` is the derivation with its parameters left free. With a `pair`
    (σ₁, σ₂, c), the quantities include kernel and derivative_kernel. Hermite coefficients are hermite_0 and so on.
    """

    activation: str
    formula: str
    sigma: Expr
    mean: Expr
    parameters: tuple[sympy.Symbol, ...]
    domain: sympy.Basic
    quantities: Mapping[str, QuantityRecord]
    relations: tuple[LinearIdentity, ...] = ()
    series: tuple[AsymptoticSeries, ...] = ()
    definitions: tuple[Definition, ...] = ()
    notes: tuple[str, ...] = ()
    general: Self | None = None
    pair: tuple[Expr, ...] = ()

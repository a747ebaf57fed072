"""`symsig.to_numpy`: φ, its derivatives and the closed forms as functions of numpy arrays."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from types import MappingProxyType
from typing import Any

import numpy as np
import sympy
from numpy.typing import ArrayLike, NDArray

from symsig.activation import Activation
from symsig.activation.reading.sources import read
from symsig.api.derivations import derive
from symsig.api.signatures import Act, Numeric, reading_terms
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import x as VARIABLE
from symsig.certified.smooth import Smooth
from symsig.certified.tails.ends import End
from symsig.coordinates.derivation.plan import FUNCTIONS
from symsig.coordinates.derivation.record import DerivationRecord, QuantityRecord
from symsig.coordinates.signature.gaussian_values import GAUSSIAN_COORDINATES
from symsig.coordinates.signature.result import COORDINATES
from symsig.errors import InputError, Undecided
from symsig.estimate.accurate import evaluate
from symsig.estimate.vectorised import Array, as_float
from symsig.report.derivations.derived import NoFormulaError
from symsig.runtime.precision import own_precision

QUANTITIES = (*FUNCTIONS, *COORDINATES, "lipschitz")

_RELATIONS = MappingProxyType(
    {"<": np.less, "<=": np.less_equal, "==": np.equal, "!=": np.not_equal, ">=": np.greater_equal, ">": np.greater}
)

Columns = Mapping[sympy.Symbol, Array]


@own_precision
@reading_terms
def to_numpy(
    act: Act | DerivationRecord,
    quantity: str = "phi",
    *,
    mean: Numeric = 0,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
) -> Callable[..., Any]:
    """A function of float64 arrays for "phi", "dphi", "d2phi", a coordinate's closed form, or "lipschitz".

    Its arguments are x, or for a moment sigma and, if `mean` is "mu", mu; then the parameters that have no value.
    Raises `NoFormulaError` if the quantity has no closed form.
    """
    if quantity not in QUANTITIES:
        raise InputError(f"There is no quantity {str(quantity)[:40]!r}. Type one of {', '.join(QUANTITIES)}.")
    if isinstance(act, DerivationRecord):
        if parameters or mean != 0:
            raise InputError("A derivation already has its mean and its parameters. Give them to derive.")
        return ClosedForm.of(act, quantity)
    if quantity in FUNCTIONS and isinstance(act, Activation) and not parameters:
        return Pieces(act, FUNCTIONS.index(quantity))
    if quantity in FUNCTIONS and not isinstance(act, Activation) and not (reading := read(act, parameters)).free:
        return Pieces(Activation(reading), FUNCTIONS.index(quantity))
    return ClosedForm.of(derive(act, mean, parameters=parameters, timeout=timeout), quantity)


@dataclass(frozen=True)
class Pieces:
    """Derivative number `order` of φ. At a breakpoint, φ has its own value and a derivative its limit from the left."""

    activation: Activation
    order: int

    def __call__(self, x: ArrayLike) -> Any:
        points = np.asarray(x, dtype=np.float64).ravel()
        values, start = np.full_like(points, np.nan), -math.inf
        for number, piece in enumerate(self.activation.pieces):
            function, end = piece.function, math.inf if piece.right == sympy.oo else as_float(piece.right)
            for _ in range(self.order):
                function = function.derivative
            inside = (start < points) & (points < end)
            values[inside] = evaluate(function.form, {VARIABLE: points[inside]})
            if number == 0 and (hit := points == -math.inf).any():
                values[hit] = _limit(function, End(piece.left, -1))
            if (hit := points == end).any():
                has_own_value = self.order == 0 and piece.right != sympy.oo
                own = self.activation.breakpoints[number].value if has_own_value else None
                values[hit] = _limit(function, End(piece.right, 1)) if own is None else as_float(own)
            start = end
        return values.reshape(np.shape(x))[()]


def _limit(function: Smooth, end: End) -> float:
    try:
        return evaluate(function.limit(end), {})[0]
    except Undecided:
        return math.nan


@dataclass(frozen=True, repr=False)
class ClosedForm:
    """A derived quantity as a function of `arguments`. It is nan where the quantity does not exist."""

    quantity: QuantityRecord
    arguments: tuple[str, ...]
    domain: sympy.Basic

    @classmethod
    def of(cls, derivation: DerivationRecord, name: str) -> ClosedForm:
        quantity = derivation.quantities[name]
        if quantity.expression is None and any(answer.kind != "undefined" for answer in quantity.answers):
            raise NoFormulaError(f"{name} of {derivation.activation} has no closed form here: use symsig.signature")
        law = [part for part in (derivation.sigma, derivation.mean) if part.is_Symbol]
        leading = [VARIABLE] if name in FUNCTIONS else law if name in GAUSSIAN_COORDINATES else []
        return cls(quantity, tuple(map(str, (*leading, *derivation.parameters))), derivation.domain)

    def __repr__(self) -> str:
        return f"<numpy function {self.quantity.name}({', '.join(self.arguments)})>"

    def __call__(self, *positional: ArrayLike, **named: ArrayLike) -> Any:
        if len(positional) > len(self.arguments) or set(named) != set(self.arguments[len(positional) :]):
            raise TypeError(f"{self.quantity.name} takes the arguments ({', '.join(self.arguments)})")
        given = dict(zip(self.arguments, positional, strict=False)) | named
        given |= {str(each.symbol): float(each.value) for each in self.quantity.definitions if each.constant is None}
        arrays = np.broadcast_arrays(0.0, *(np.asarray(array, dtype=np.float64) for array in given.values()))
        # The unnamed column carries the length when there is no argument.
        columns = {sympy.Symbol(name): array.ravel() for name, array in zip(("", *given), arrays, strict=True)}
        constants = {each.symbol: each.constant for each in self.quantity.definitions if each.constant is not None}
        cases = [
            (sympy.nan if answer.formula is None else inserted(answer.formula, constants), answer.condition)
            for answer in self.quantity.answers
        ]
        values = _by_cases(cases, columns)
        values[~_holds(self.domain, columns)] = np.nan
        if self.quantity.name in GAUSSIAN_COORDINATES and "sigma" in self.arguments:
            values[columns[sympy.Symbol("sigma")] < 0] = np.nan
        return values.reshape(arrays[0].shape)[()]


def _by_cases(cases: Any, columns: Columns) -> Array:
    """Each element takes the first formula whose condition holds for it."""
    is_open = _holds(sympy.true, columns)
    values = np.full(is_open.shape, np.nan)
    for formula, condition in cases:
        chosen = is_open & _holds(condition, columns)
        if chosen.any():
            part = {symbol: column[chosen] for symbol, column in columns.items()}
            is_piecewise = isinstance(formula, sympy.Piecewise)
            values[chosen] = _by_cases(formula.args, part) if is_piecewise else evaluate(formula, part)
        is_open &= ~chosen
    return values


def _holds(condition: sympy.Basic, columns: Columns) -> NDArray[np.bool_]:
    if condition.is_Relational:
        return _RELATIONS[condition.rel_op](evaluate(condition.lhs, columns), evaluate(condition.rhs, columns))
    parts = [_holds(part, columns) for part in condition.args]
    if isinstance(condition, sympy.Not):
        return ~parts[0]
    if parts:
        return reduce(operator.and_ if isinstance(condition, sympy.And) else operator.or_, parts)
    return np.full(len(next(iter(columns.values()))), bool(condition))

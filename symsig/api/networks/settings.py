"""The checked settings that the commands about networks share. Bad input raises `InputError`."""

from __future__ import annotations

import numbers
from dataclasses import replace
from typing import Any, get_args

from sympy import Expr, S

from symsig.activation import Activation
from symsig.activation.function import exact_number
from symsig.api.signatures import Numeric
from symsig.certified.expressions import constants
from symsig.coordinates.request import Request, scale
from symsig.errors import InputError, Undecided
from symsig.wiring import Norm, Wiring

MOST_LAYERS = 10_000
USUAL_LAYERS = 10
USUAL_C = "0.5"

_WIDEST = 10**12
_LAYERS_IN_A_TIME_LIMIT = 20


def whole_number(value: object, what: str, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise InputError(f"{what} must be a whole number from {least} to {most:,}.")
    return int(value)


def width_of(width: object) -> int | None:
    return None if width is None else whole_number(width, "width", 1, _WIDEST)


def with_time_for(layers: int, request: Request) -> Request:
    """The default time limit grows in proportion to the layers."""
    return replace(request, seconds=request.seconds * max(1, layers / _LAYERS_IN_A_TIME_LIMIT))


def correlation(c: Numeric) -> Expr:
    number = exact_number(c, "c")
    try:
        order, sign = constants.compare(number**2, S.One), constants.sign(number)
    except Undecided as failure:
        raise InputError(f"c could not be compared with -1, 0 and 1: {failure}. Type a simpler number.") from None
    if order > 0:
        raise InputError(f"c is {str(c)[:40]}. It is a correlation, not a covariance: type a number from -1 to 1.")
    return number if order and sign else S(sign)


def wiring_of(residual: bool, branch_scale: Numeric | None, norm: str | None, dropout: Numeric | None) -> Wiring:
    if branch_scale is not None and not residual:
        raise InputError("A branch scale belongs to a residual block. Ask for one too, or leave the scale out.")
    factor = scale(1 if branch_scale is None else branch_scale, "the branch scale", may_be_zero=False)
    return Wiring(bool(residual), factor, _norm(norm), _dropout(0 if dropout is None else dropout))


def _norm(name: object) -> Norm:
    """LayerNorm and rms_norm are read too."""
    word = str(name).strip().lower().removesuffix("norm").rstrip("_- ")
    known: tuple[Norm, ...] = get_args(Norm)
    if word not in known:
        raise InputError(f"There is no norm called {str(name)[:40]!r}. Type layer, rms or none.")
    return known[known.index(word)]


def _dropout(value: Numeric) -> Expr:
    rate = exact_number(value, "dropout")
    try:
        if (sign := constants.sign(rate)) >= 0 > constants.compare(rate, S.One):
            return rate if sign else S.Zero
    except Undecided:
        pass
    raise InputError(
        f"dropout is {str(value)[:40]}. It is the share of units dropped: type 0 or more, and less than 1."
    )


def first_variance(start: Numeric, wiring: Wiring) -> Expr:
    variance = scale(start, "the starting variance", may_be_zero=True)
    if variance == 0 and wiring.is_normalised:
        raise InputError("A starting variance of 0 cannot be normalised. Type a positive one.")
    return variance


def echo(activation: Activation, request: Request) -> dict[str, Any]:
    """The inputs that every result repeats."""
    digits, engine = request.accuracy.digits, request.engine.name
    return {"activation": activation.source, "formula": activation.formula, "digits": digits, "engine": engine}

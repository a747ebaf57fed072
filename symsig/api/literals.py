"""`symsig.literal`: correctly rounded constants to paste into a program."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

from symsig.api.claims import evaluate
from symsig.api.signatures import Numeric
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.quantities.special import exact_value
from symsig.coordinates import Request
from symsig.errors import InputError, Undecided
from symsig.numerals import floats
from symsig.report.literals import Literals
from symsig.runtime.budget import Budget
from symsig.runtime.precision import own_precision
from symsig.values import NoNumberError, Value

# The last is enough to show that a value rounds to zero in every format.
_DIGITS = (20, 60, 170)


@own_precision
def literal(
    term: str | Value,
    dtype: object = "float64",
    *,
    engine: str = "auto",
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
) -> str:
    """A short decimal for the number of `dtype` that is nearest the true value of a closed term or a `Value`.

    The digits are raised until the rounding is proved. A `Value` with no closed form has to have enough of them.
    Raises `NoNumberError` if the value is undefined or unknown, or its rounding is not settled.
    """
    target = floats.format_named(dtype)
    if isinstance(term, Value):
        value = _sharpened(term, target)
    else:
        value = literals(term, [target], engine, parameters=parameters, timeout=timeout).value
    return target.literal(value.rounded(target.name))


def literals(
    term: str,
    targets: Sequence[floats.FloatFormat] = floats.FORMATS,
    engine: str = "auto",
    *,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
) -> Literals:
    """The term with enough digits for each of the formats, if they are found in time."""
    if not isinstance(term, str):
        raise InputError(f"A term cannot be a {type(term).__name__}. Give text such as 'm2(gelu, 1)', or a Value.")
    budget = Budget(Request.of(timeout=timeout).seconds)
    to_digits = partial(evaluate, term, engine=engine, parameters=parameters, timeout=timeout)
    value = to_digits(_DIGITS[0])
    for digits in _DIGITS[1:]:
        if value.kind not in ("exact", "certified") or _is_settled(value, targets):
            break
        try:
            finer = budget.attempt(partial(to_digits, digits))
        except Undecided:
            break
        if finer.kind == "unknown":
            break
        value = finer
    return Literals(value.term, value, tuple(targets))


def _sharpened(value: Value, target: floats.FloatFormat) -> Value:
    for digits in _DIGITS:
        if value.kind == "exact" and not _is_settled(value, [target]):
            with suppress(Undecided):
                value = exact_value(value.exact, Accuracy(digits))
    return value


def _is_settled(value: Value, targets: Sequence[floats.FloatFormat]) -> bool:
    try:
        for target in targets:
            value.rounded(target.name)
    except NoNumberError:
        return False
    return True

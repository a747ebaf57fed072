"""The elementary functions, one row each: all that can be said of them without sympy.

Three other tables have a row for each: `float_table` for floats, `certified.expressions.boxes` for complex arguments,
and `certified.tails.expansion` for growing ones. A test fails if a function lacks any of these.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal

from symsig.arithmetic import elementary, series
from symsig.arithmetic.series import Recurrence, antiderivative_of, with_partner

EVEN, ODD = 1, -1


@dataclass(frozen=True)
class ElementaryFunction:
    name: str
    taylor: Recurrence
    """Its Taylor coefficients, from its derivative."""
    domain: Literal["all", "nonzero", "positive", "nonnegative", "from -1 to 1"] = "all"
    parity: int = 0
    sign: Literal["positive", "of its argument"] | None = None
    is_bounded: bool = False
    is_typed: bool = True
    """Whether a core term may call it by this name. The others are brought in to evaluate a formula well."""

    @property
    def interval(self) -> elementary.OfIntervals:
        """Encloses its range, or raises `Indeterminate` if the argument may leave the domain."""
        return elementary.FUNCTIONS[self.name]


_Row = ElementaryFunction
_KEPT: Literal["of its argument"] = "of its argument"

_ROWS = (
    _Row("inverse", series.inverse, "nonzero", ODD, _KEPT, is_typed=False),
    _Row("sqrt", series.root, "nonnegative", is_typed=False),
    _Row("exp", series.exponential, sign="positive"),
    _Row("log", antiderivative_of(lambda f, u: f["inverse"](u)), "positive"),
    _Row("sin", with_partner("cos", 1, -1), parity=ODD, is_bounded=True),
    _Row("cos", with_partner("sin", -1, 1), parity=EVEN, is_bounded=True),
    _Row("sinh", with_partner("cosh", 1, 1), parity=ODD, sign=_KEPT),
    _Row("cosh", with_partner("sinh", 1, 1), parity=EVEN, sign="positive"),
    _Row("tanh", series.tanh, parity=ODD, sign=_KEPT, is_bounded=True),
    _Row("sech", series.sech, parity=EVEN, sign="positive", is_bounded=True, is_typed=False),
    _Row("atan", antiderivative_of(lambda f, u: f["inverse"](u.one + u**2)), parity=ODD, sign=_KEPT, is_bounded=True),
    _Row(
        "asin",
        antiderivative_of(lambda f, u: f["inverse"](f["sqrt"](u.one - u**2))),
        "from -1 to 1",
        parity=ODD,
        sign=_KEPT,
        is_bounded=True,
    ),
    _Row("asinh", antiderivative_of(lambda f, u: f["inverse"](f["sqrt"](u.one + u**2))), parity=ODD, sign=_KEPT),
    _Row(
        "erf",
        antiderivative_of(lambda f, u: u.constant(f.erf_slope) * f["exp"](-(u**2))),
        parity=ODD,
        sign=_KEPT,
        is_bounded=True,
    ),
    _Row(
        "erfc",
        antiderivative_of(lambda f, u: u.constant(-f.erf_slope) * f["exp"](-(u**2))),
        sign="positive",
        is_bounded=True,
    ),
    _Row("sigmoid", series.sigmoid, sign="positive", is_bounded=True, is_typed=False),
    _Row("softplus", antiderivative_of(lambda f, u: f["sigmoid"](u)), sign="positive", is_typed=False),
    _Row("switch", series.switch, parity=ODD, sign=_KEPT, is_bounded=True, is_typed=False),
)

TABLE: Mapping[str, ElementaryFunction] = MappingProxyType({row.name: row for row in _ROWS})

TYPED = tuple(row for row in _ROWS if row.is_typed)

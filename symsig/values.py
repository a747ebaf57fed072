"""A real quantity together with what is known about it, and its text, which never claims more than that."""

from __future__ import annotations

import html
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import mpmath
import sympy
from mpmath import libmp
from sympy.printing.str import StrPrinter

from symsig.errors import SymsigError
from symsig.numerals import decimals, floats
from symsig.runtime.precision import own_precision

Kind = Literal["exact", "certified", "infinite", "undefined", "unknown", "estimate"]

# Rounding outward to D + 2 digits widens an enclosure by about 2·10^−(D+1) of its size at most, so one of relative
# width 10^−(D+1) is still narrower than 10^−D when printed.
_EXTRA_BOUND_DIGITS = 2
_FLOAT_DIGITS = 17
_RADIUS_DIGITS = 2
_LONGEST_LITERAL = 4000


class NoNumberError(SymsigError, ValueError):
    """A float was asked of a value that does not determine one."""


@dataclass(frozen=True)
class Value:
    """`lower <= true value <= upper` wherever the bounds are given. An infinite value has both at that infinity.

    An estimate has no bounds: both hold the estimate itself. Its `error` is the estimate minus the true value.
    """

    kind: Kind
    lower: mpmath.mpf | None = None
    upper: mpmath.mpf | None = None
    exact: sympy.Expr | None = None
    reason: str | None = None
    digits: int = 15
    standard_error: float | None = None
    error: float | None = None

    def to_dict(self) -> dict[str, str | None]:
        """The value as JSON holds it: decimal strings, with `lower` and `upper` rounded outward."""
        errors = {"standard_error": self.standard_error, "error": self.error} if self.kind == "estimate" else {}
        return {
            "kind": self.kind,
            "value": self._decimal(),
            "lower": self._bound(self.lower, "down"),
            "upper": self._bound(self.upper, "up"),
            "exact": None if self.exact is None else expression_text(self.exact),
            "reason": self.reason,
            **{name: None if size is None else f"{size:.3g}" for name, size in errors.items()},
        }

    @property
    def text(self) -> str:
        """What is known of the number: its digits, `0 +/- r`, `inf`, bounds `[a, b]`, or nothing at all."""
        decimal = self._decimal()
        lower, upper = self._bound(self.lower, "down"), self._bound(self.upper, "up")
        if decimal == "0" and lower != upper:
            ends = (libmp.mpf_abs(self._ends[0]), libmp.mpf_abs(self._ends[1]))
            radius = ends[0] if libmp.mpf_gt(*ends) else ends[1]
            return f"0 +/- {decimals.rounded(radius, _RADIUS_DIGITS, 'up').shortened()}"
        if decimal is not None:
            return decimal
        if self.kind == "undefined" or not any(map(decimals.is_finite, self._ends)):
            return ""
        return f"[{lower or '-inf'}, {upper or 'inf'}]"

    def __float__(self) -> float:
        """The float nearest the middle of the enclosure, or 0.0 if the enclosure contains zero."""
        lower, upper = self._ends
        if self.kind == "infinite":
            return libmp.to_float(upper)
        self._require_number()
        if self._contains_zero:
            return 0.0
        if isinstance(self.exact, sympy.Rational):
            return self.rounded()
        return nearest_float(decimals.midpoint(lower, upper, _FLOAT_DIGITS))

    def rounded(self, dtype: object = "float64") -> float:
        """The true value, correctly rounded to `dtype`. Raises `NoNumberError` unless the bounds settle it.

        Rounding never decreases, so where both bounds round to one number, so does all that lies between them.
        """
        target = floats.format_named(dtype)
        if self.kind == "estimate":
            raise NoNumberError("this value is an estimate, so its rounding has no guarantee")
        if self.kind == "exact" and isinstance(self.exact, sympy.Rational):
            return target.nearest_to_fraction(Fraction(int(self.exact.p), int(self.exact.q)))
        if self.kind != "infinite":
            self._require_number()
        lower, upper = map(target.nearest, self._ends)
        if lower != upper:
            raise NoNumberError(f"{self.digits} digits do not settle the nearest {target.name}: ask for more digits")
        return upper

    def _require_number(self) -> None:
        if not self._is_number:
            because = f": {self.reason}" if self.reason else ""
            raise NoNumberError(f"this value is {self.kind}, so it has no float{because}")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "exact": _taken_apart(self.exact)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, exact=_put_together(state["exact"]))

    def __str__(self) -> str:
        text, guarantee = self.text, str(self.kind)
        if self.exact is not None and self.kind == "exact" and expression_text(self.exact) != text:
            guarantee += f": {expression_text(self.exact)}"
        elif self.reason:
            guarantee += f": {self.reason}"
        return f"{text} ({guarantee})" if text else guarantee

    def __repr__(self) -> str:
        return f"<Value {self}>"

    def _repr_html_(self) -> str:
        return f'<code style="overflow-wrap: anywhere">{html.escape(str(self))}</code>'

    @property
    def _ends(self) -> tuple[decimals.Raw, decimals.Raw]:
        return (
            libmp.fninf if self.lower is None else self.lower._mpf_,
            libmp.finf if self.upper is None else self.upper._mpf_,
        )

    @property
    def _is_number(self) -> bool:
        return self.kind in ("exact", "certified", "estimate") and all(map(decimals.is_finite, self._ends))

    @property
    def _contains_zero(self) -> bool:
        lower, upper = self._ends
        return libmp.mpf_sign(lower) <= 0 <= libmp.mpf_sign(upper)

    def _terminating(self) -> decimals.Numeral | None:
        """The exact value, if it is a decimal that fits the digits."""
        if self.kind != "exact" or not isinstance(self.exact, sympy.Rational):
            return None
        return decimals.terminating(int(self.exact.p), int(self.exact.q), self.digits)

    def _decimal(self) -> str | None:
        """The number to `digits` digits, if the enclosure shows it right to one unit in the last place."""
        lower, upper = self._ends
        if self.kind == "infinite":
            return "-inf" if upper == libmp.fninf else "inf"
        if (short := self._terminating()) is not None:
            return str(short)
        if not self._is_number:
            return None
        if self._contains_zero:
            return "0"
        numeral = decimals.rounded(decimals.midpoint(lower, upper, self.digits), self.digits, "nearest")
        if decimals.rounded(lower, self.digits, "down") == decimals.rounded(upper, self.digits, "up"):
            return str(numeral.shortened())
        if self.kind == "estimate" or decimals.within_one_unit(numeral, lower, upper):
            return str(numeral)
        return None

    def _bound(self, bound: mpmath.mpf | None, direction: decimals.Direction) -> str | None:
        if (short := self._terminating()) is not None:
            return str(short)
        if bound is None or self.kind == "estimate" or bound._mpf_ == libmp.fnan:
            return None
        if not decimals.is_finite(bound._mpf_):
            return "inf" if bound._mpf_ == libmp.finf else "-inf"
        return str(decimals.rounded(bound._mpf_, self.digits + _EXTRA_BOUND_DIGITS, direction).shortened())


def nearest_float(number: decimals.Raw) -> float:
    return floats.FLOAT64.nearest(number)


def _taken_apart(expression: object) -> object:
    """sympy would evaluate an expression again as it is unpickled, and so undo a form chosen not to cancel."""
    if isinstance(expression, sympy.Add | sympy.Mul | sympy.Pow | sympy.Function):
        return [expression.func, *map(_taken_apart, expression.args)]
    return expression


def _put_together(parts: object) -> object:
    return parts[0](*map(_put_together, parts[1:]), evaluate=False) if isinstance(parts, list) else parts


@own_precision
def expression_text(expression: sympy.Expr) -> str:
    """Text that `sympy.sympify` reads back, however long the integers in it are."""
    return _LongIntegerPrinter().doprint(expression)


class _LongIntegerPrinter(StrPrinter):
    """Python neither prints nor reads an integer of more than 4,300 digits, so a long one is written as a sum."""

    def _print_Integer(self, number: sympy.Integer) -> str:
        return _literal(int(number.p))

    def _print_Rational(self, number: sympy.Rational) -> str:
        return f"{_literal(int(number.p))}/{_literal(int(number.q))}"


def _literal(number: int) -> str:
    high, low = divmod(abs(number), 10**_LONGEST_LITERAL)
    if high == 0:
        return str(number)
    return f"{'-' if number < 0 else ''}({_literal(high)}*10**{_LONGEST_LITERAL} + {low})"

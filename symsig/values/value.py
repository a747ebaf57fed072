"""A real quantity together with what is known about it, and its text, which never claims more than that."""

from __future__ import annotations

import html
import numbers
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal

import mpmath
import sympy
from mpmath import libmp

from symsig.arithmetic.interval import ENTIRE, Indeterminate, Interval
from symsig.numerals import decimals, floats
from symsig.runtime.precision import own_precision
from symsig.values.operands import NoNumberError, Operand, bits_for
from symsig.values.stored_forms import expression_text, put_together, taken_apart

Kind = Literal["exact", "certified", "infinite", "undefined", "unknown", "estimate"]

# Rounding outward to D + 2 digits widens an enclosure by about 2·10^−(D+1) of its size at most, so one of relative
# width 10^−(D+1) is still narrower than 10^−D when printed.
_EXTRA_BOUND_DIGITS = 2
_FLOAT_DIGITS = 17
_RADIUS_DIGITS = 2
_GUARD_DIGITS = 20  # so that the rounding of arithmetic is lost in the width of its operands


def _arithmetic(operation: Callable[[Any, Any], Any], is_reflected: bool = False) -> Callable[[Value, Any], Value]:
    def method(value: Value, other: Any) -> Value:
        if not isinstance(other, Value | numbers.Real | Decimal):
            return NotImplemented
        return _result(operation, other, value) if is_reflected else _result(operation, value, other)

    return method


def _order(*holding: int) -> Callable[[Value, Any], bool]:
    """The comparison that holds where the difference has one of these signs."""

    @own_precision
    def method(value: Value, other: Any) -> bool:
        if not isinstance(other, Value | numbers.Real | Decimal):
            return NotImplemented
        if any(isinstance(side, Value) and side.kind == "estimate" for side in (value, other)):
            raise NoNumberError("an estimate has no bounds, so it decides no comparison: compare its float")
        left, right = _operands(value, other)
        signs = {0} if value is other else left.signs_against(right)
        if any(side.box is ENTIRE for side in (left, right)) or (signs & {*holding} and signs - {*holding}):
            raise NoNumberError(f"the bounds do not decide how {value} compares with {other}")
        return signs <= {*holding}

    return method


@dataclass(frozen=True)
class Value:
    """`lower <= true value <= upper` wherever the bounds are given. An infinite value has both at that infinity.

    An estimate has no bounds: both hold the estimate itself. Its `error` is the estimate minus the true value.

    Arithmetic gives a value with the guarantee that its operands allow. A comparison that the bounds do not decide
    raises `NoNumberError`. Between two values, `==` asks whether they are the same record.
    """

    kind: Kind
    lower: mpmath.mpf | None = None
    upper: mpmath.mpf | None = None
    exact: sympy.Expr | None = None
    reason: str | None = None
    digits: int = 15
    standard_error: float | None = None
    error: float | None = None

    __add__, __radd__ = _arithmetic(operator.add), _arithmetic(operator.add, is_reflected=True)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, is_reflected=True)
    __mul__, __rmul__ = _arithmetic(operator.mul), _arithmetic(operator.mul, is_reflected=True)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv), _arithmetic(operator.truediv, is_reflected=True)
    __pow__, __rpow__ = _arithmetic(operator.pow), _arithmetic(operator.pow, is_reflected=True)
    __lt__, __le__, __ge__, __gt__ = _order(-1), _order(-1, 0), _order(0, 1), _order(1)

    def __pos__(self) -> Value:
        return self

    def __neg__(self) -> Value:
        return -1 * self

    def __abs__(self) -> Value:
        (operand,) = _operands(self)
        if sign := operand.box.weak_sign:
            return sign * self
        return _enclosed(Operand(abs(operand.box)), [self])

    def __eq__(self, other: object) -> bool:
        if isinstance(other, numbers.Real | Decimal):
            return self.kind != "undefined" and _order(0)(self, other)
        if type(other) is not type(self):
            return NotImplemented
        return all(getattr(self, own.name) == getattr(other, own.name) for own in fields(self) if own.compare)

    def __format__(self, spec: str) -> str:
        """As for a float, if both bounds give that text. Otherwise it is `str`, so no digit is made up."""
        if not re.search(r"\.\d|[eEfFgG%]$", spec):
            return format(str(self), spec)
        if self.kind in ("estimate", "infinite"):
            return format(float(self), spec)
        if self._is_number:
            ends = [Decimal(self._bound(self.lower, "down") or 0), Decimal(self._bound(self.upper, "up") or 0)]
            ends = [Decimal(0), *(end.copy_abs() for end in ends)] if self._contains_zero else ends
            if len(texts := {format(end, spec) for end in ends}) == 1:
                # A float is written a little differently, as in 1e-05. That is used where it is the same number.
                text, usual = texts.pop(), format(float(self), spec)
                return usual if _number_in(usual) == _number_in(text) else text
        return str(self)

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
        return {**vars(self), "exact": taken_apart(self.exact)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, exact=put_together(state["exact"]))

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


def _number_in(text: str) -> Decimal | None:
    found = re.search(r"\d[\d,_]*\.?\d*(?:[eE][-+]\d+)?", text)
    return found and Decimal(found[0].replace(",", ""))


def _operands(*parts: Any) -> list[Operand]:
    prec = bits_for(max(part.digits for part in parts if isinstance(part, Value)) + _GUARD_DIGITS)

    def operand(value: Value) -> Operand:
        if value.kind == "undefined":
            raise NoNumberError(f"this value is {value}")
        if value.lower is None and value.upper is None:
            return Operand(ENTIRE)
        exact = value.exact if value.kind == "exact" else None
        if isinstance(exact, sympy.Rational):
            return Operand.rational(exact, prec)
        return Operand(Interval(*value._ends, prec), exact)

    return [operand(part) if isinstance(part, Value) else Operand.of(part, prec) for part in parts]


@own_precision
def _result(operation: Callable[[Any, Any], Any], first: Any, second: Any) -> Value:
    values = [part for part in (first, second) if isinstance(part, Value)]
    left, right = _operands(first, second)
    if left.is_infinite or right.is_infinite:
        raise NoNumberError("arithmetic takes finite values, and this one is infinite")
    try:
        if not (left.box.finite and right.box.finite):
            raise Indeterminate(next((value.reason for value in values if value.reason), "an operand is unknown"))
        return _enclosed(left.combined(operation, right), values)
    except Indeterminate as failure:
        return Value("unknown", reason=str(failure), digits=min(value.digits for value in values))


def _enclosed(result: Operand, sources: list[Value]) -> Value:
    """With as many of the digits of its sources as the enclosure holds."""
    most, box = min(source.digits for source in sources), result.box
    if any(source.kind == "estimate" for source in sources):
        middle = mpmath.mp.make_mpf(box.middle.lo)
        return Value("estimate", middle, middle, reason="it is computed from an estimate", digits=most)
    lower, upper = mpmath.mp.make_mpf(box.lo), mpmath.mp.make_mpf(box.hi)
    if not (digits := result.digits_held(most)):
        return Value("unknown", lower, upper, reason="the bounds of the operands leave no digit", digits=most)
    if result.exact is not None and (box.sign or box.is_zero):
        return Value("exact", lower, upper, result.exact, digits=digits)
    return Value("certified", lower, upper, digits=digits)


def nearest_float(number: decimals.Raw) -> float:
    return floats.FLOAT64.nearest(number)

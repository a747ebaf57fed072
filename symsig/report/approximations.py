"""A polynomial approximation, in every output format."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from symsig.approximation.polynomials import ApproximationRecord, is_at_most
from symsig.certified.expressions.accuracy import enclosure_of
from symsig.numerals import decimals
from symsig.report.formats.document import Report
from symsig.report.formats.tables import Block, Code, Formula, Notes, Number, Table
from symsig.values import Value, expression_text

_LONGEST_DECIMAL = 2000
_FIELDS = ("kind", "value", "lower", "upper", "reason")


def _exact_text(number: Fraction) -> str:
    return str(decimals.terminating(number.numerator, number.denominator, _LONGEST_DECIMAL) or number)


def _input_text(value: Value) -> str:
    if value.exact is None:
        return value.text
    if value.exact.is_Rational:
        return _exact_text(Fraction(value.exact.p, value.exact.q))
    return expression_text(value.exact)


@dataclass(frozen=True, repr=False, kw_only=True)
class Approximation(Report, ApproximationRecord):
    """`formula` is the polynomial as text, `code` a Python function for it, and `coefficients` are exact fractions."""

    activation: str
    read_as: str
    range: tuple[Value, Value]
    relative: bool
    dtype: str | None
    allowed_error: Value | None
    digits: int

    @property
    def formula(self) -> str | None:
        if self.coefficients is None:
            return None
        text = ""
        for k, c in enumerate(self.coefficients):
            factors = [_exact_text(abs(c))] * (abs(c) != 1 or not k) + ["x" if k == 1 else f"x^{k}"] * bool(k)
            text += f" {'-' if c < 0 else '+'} {'*'.join(factors)}" if c else ""
        return "-" * text.startswith(" -") + text[3:] or "0"

    @property
    def code(self) -> str | None:
        """Horner's scheme. A float is written with the digits that it takes to read it back."""
        if self.coefficients is None:
            return None

        def literal(c: Fraction) -> str:
            return repr(float(c)) if self.dtype else _exact_text(c)

        highest = max((k for k, c in enumerate(self.coefficients) if c), default=0)
        top, *others = self.coefficients[highest::-1]
        steps = [f"y = y * x {'-' if c < 0 else '+'} {literal(abs(c))}" if c else "y = y * x" for c in others]
        lines = [f"y = {literal(top)}", *steps, "return y" if others else "return y + 0 * x"]
        return "\n    ".join(["def p(x):", *lines]) + "\n"

    @property
    def reaches_error(self) -> bool | None:
        """Whether the error is shown to be at most the one that was asked for."""
        return None if self.allowed_error is None else is_at_most(self.error, self.allowed_error)

    @property
    def is_least_degree(self) -> bool | None:
        """Whether it is also proved that no lower degree reaches that error."""
        if self.allowed_error is None:
            return None
        return bool(self.reaches_error) and (not self.degree or self._exceeds(self.lower_degree_error))

    @property
    def is_decided(self) -> bool:
        return "unknown" not in (self.error.kind, self.least_error.kind) and self.reaches_error is not False

    def _exceeds(self, value: Value | None) -> bool:
        return bool(value and self.allowed_error and enclosure_of(self.allowed_error).below(enclosure_of(value)))

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self._notes()) if self.coefficients is not None else ()

    def _notes(self) -> Iterator[str]:
        size = "|p(x)/f(x) - 1|" if self.relative else "|p(x) - f(x)|"
        yield (
            f"The error is the largest {size} for p as printed, in exact arithmetic. "
            "Rounding in the evaluation of p adds to it."
        )
        if self.zero_order:
            order = f" to order {self.zero_order}" * (self.zero_order > 1)
            yield f"f vanishes at 0{order}, so p must too. The point 0 itself is left out."
        if enclosure_of(self.least_error).sign:
            yield f"No polynomial of degree {self.degree} has an error below {self.least_error.to_dict()['lower']}."
        if self.dtype:
            yield f"Each coefficient is exactly a {self.dtype} number. The least error is that of real coefficients."
        if self.unrepresentable:
            powers = ", ".join(f"x^{k}" for k in self.unrepresentable)
            yield f"The best coefficients of {powers} are outside the range of {self.dtype}. Scale x to avoid that."
        if self.allowed_error is not None:
            yield self._on_the_degree(_input_text(self.allowed_error))

    def _on_the_degree(self, allowed: str) -> str:
        if not self.reaches_error:
            if self._exceeds(self.least_error):
                return f"It is proved that no polynomial up to degree {self.degree} reaches the error {allowed}."
            return f"No polynomial that was found is shown to reach the error {allowed}. One may still exist."
        if self.is_least_degree and self.degree and self.lower_degree_error:
            bound = self.lower_degree_error.to_dict()["lower"]
            return f"The degree is proved to be the least for {allowed}: below it, no error is less than {bound}."
        if self.is_least_degree:
            return f"A constant reaches the error {allowed}."
        return f"The error {allowed} is reached. It is not proved that no lower degree reaches it."

    @property
    def _values(self) -> dict[str, Value]:
        return {"error": self.error, "least error": self.least_error}

    def blocks(self) -> list[Block]:
        settings = {
            "activation": Formula(self.activation),
            "range": "[{}, {}]".format(*map(_input_text, self.range)),
            "degree": str(self.degree),
            "error": "relative" if self.relative else "absolute",
            "coefficients": self.dtype or "decimal",
            "read as": Formula(self.read_as),
        }
        rows = tuple(
            (name, Number(value.text), value.kind + (f": {value.reason}" if value.reason else ""))
            for name, value in self._values.items()
        )
        found: list[Block] = [
            Table(tuple(settings), (tuple(settings.values()),)),
            Table(("quantity", "value", "guarantee"), rows),
        ]
        if self.formula is not None and self.code is not None:
            found += [Table(("p(x)",), ((Formula(self.formula),),)), Code(tuple(self.code.splitlines()))]
        return [*found, Notes(self.notes)] if self.notes else found

    def records(self) -> Table:
        rows: list[tuple[str, ...]] = []
        for name, value in self._values.items():
            data = value.to_dict()
            cells = ((Number if key in _FIELDS[1:4] else str)(data.get(key) or "") for key in _FIELDS)
            rows.append((self.activation, name, *cells))
        for k, c in enumerate(self.coefficients or ()):
            rows.append((self.activation, f"coefficient {k}", "exact", Number(_exact_text(c)), "", "", ""))
        return Table(("activation", "quantity", *_FIELDS), tuple(rows))

    def to_data(self) -> dict[str, object]:
        return {
            "activation": self.activation,
            "read_as": self.read_as,
            "range": [_input_text(end) for end in self.range],
            "degree": self.degree,
            "relative": self.relative,
            "dtype": self.dtype,
            "digits": self.digits,
            "formula": self.formula,
            "coefficients": self.coefficients and [_exact_text(c) for c in self.coefficients],
            "code": self.code,
            "error": self.error.to_dict(),
            "least_error": self.least_error.to_dict(),
            "allowed_error": None if self.allowed_error is None else _input_text(self.allowed_error),
            "reaches_error": self.reaches_error,
            "is_least_degree": self.is_least_degree,
            "notes": list(self.notes),
        }

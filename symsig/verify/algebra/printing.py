"""An expression as text, in the notation of claims."""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping
from fractions import Fraction

from symsig.errors import Undecided
from symsig.numerals import decimals
from symsig.runtime.budget import spend
from symsig.verify.algebra.expressions import BOUND, ONE, Expr

_LONGEST_PLAIN = 13_000  # bits; Python refuses to print a much longer integer in one piece
_LONGEST_TEXT = 1_000_000  # shared parts are written out each time, so a small expression can have a vast text


def text(expr: Expr, names: Mapping[str, str] | None = None) -> str:
    """`names` says what to call the variables."""
    return _Printer({BOUND: "G", **(names or {})}).text(expr)


def rational_text(value: Fraction) -> str:
    """A decimal where that is no longer than the fraction."""
    fraction = _integer(value.numerator) + (f"/{_integer(value.denominator)}" if value.denominator > 1 else "")
    decimal = decimals.terminating(value.numerator, value.denominator, 2000)
    return str(decimal) if decimal is not None and len(str(decimal)) <= len(fraction) + 1 else fraction


def _outline(name: str) -> str:
    """The name of a given number, with `_` for each outermost pair of brackets. It must be one line, and balanced."""
    depth, kept = 0, []
    for character in name:
        depth -= character in ")]"
        if depth < 0:
            break
        if not depth:
            kept.append("_" if character in ")]" else character.strip("(["))
        depth += character in "(["
    if depth or not (name and name.isprintable()):
        raise Undecided("the name of a given number is not a term")
    return "".join(kept)


def _integer(value: int) -> str:
    return str(value) if value.bit_length() < _LONGEST_PLAIN else hex(value)


class _Printer:
    def __init__(self, names: Mapping[str, str]) -> None:
        self.names = names

    def text(self, expr: Expr) -> str:
        spend(10)
        if len(found := self._written(expr)) > _LONGEST_TEXT:
            raise Undecided("an expression is too long to write out")
        spend(len(found) // 100)
        return found

    def _written(self, expr: Expr) -> str:
        match expr.op:
            case "number":
                return rational_text(expr.data[0])
            case "variable":
                return self.names.get(expr.data[0], expr.data[0])
            case "given":
                return expr.data[0] if re.fullmatch(r"[\w.']+", _outline(expr.data[0])) else f"({expr.data[0]})"
            case "named":
                label, *names = expr.data
                pairs = zip(names, map(self.text, expr.args), strict=True)
                places = ", ".join(f"{name} = {value}" for name, value in pairs if value != name)
                is_plain = re.fullmatch(r"\w+", _outline(label)) and not places
                return label if is_plain else f"({label} at {places})" if places else f"({label})"
            case "pi" | "infinity":
                return "pi" if expr.op == "pi" else "inf" if expr.infinity > 0 else "-inf"
            case "root":
                equation = _Printer({BOUND: "x"}).text(expr.args[0])
                return f"root({equation}, {', '.join(map(rational_text, expr.data))})"
            case "gaussian":
                body, low, high = (
                    _Printer({**self.names, BOUND: "G"}).text(expr.args[0]),
                    *map(self.text, expr.args[1:]),
                )
                is_whole = expr.args[1].infinity and expr.args[2].infinity
                return f"E[{body}]" if is_whole else f"E[{body} if {low} < G < {high} else 0]"
            case "integral":
                taken = {self.names.get(name, name) for name in expr.variables}
                name = next(new for k in itertools.count() if (new := f"t{k or ''}") not in taken)
                body = _Printer({**self.names, BOUND: name}).text(expr.args[0])
                return f"integrate({body}, ({name}, {self.text(expr.args[1])}, {self.text(expr.args[2])}))"
            case "sum" | "product":
                signed = [(scale < 0, term == ONE, self._term(term, abs(scale))) for term, scale in expr.terms]
                parts = [(" - " if is_negative else " + ") + part for is_negative, _, part in sorted(signed)]
                return ("-" if parts[0][1] == "-" else "") + "".join(parts)[3:]
        return f"{expr.op}({', '.join(map(self.text, expr.args))})"

    def _term(self, term: Expr, scale: Fraction) -> str:
        if term == ONE:
            return rational_text(scale)
        above = sorted((self._power(base, n) for base, n in term.factors if n > 0), key=len)
        below = sorted((self._power(base, -n) for base, n in term.factors if n < 0), key=len)
        is_decimal = scale.denominator > 100 and "/" not in rational_text(scale)
        above[:0] = [rational_text(scale if is_decimal else Fraction(scale.numerator))]
        below[:0] = [_integer(scale.denominator)] if scale.denominator > 1 and not is_decimal else []
        top = "*".join(above[1:] if above[0] == "1" and above[1:] else above)
        return f"{top}/({'*'.join(below)})" if len(below) > 1 else f"{top}/{below[0]}" if below else top

    def _power(self, base: Expr, exponent: Fraction) -> str:
        inner = self.text(base)
        if exponent == Fraction(1, 2):
            return f"sqrt({inner})"
        inner = f"({inner})" if base.op in ("sum", "product") else inner
        return inner if exponent == 1 else f"{inner}^{exponent if exponent.denominator == 1 else f'({exponent})'}"

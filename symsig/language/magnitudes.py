"""Refuses constants and exponents that exact arithmetic could not finish with, before anything tries to.

The floating-point values here decide only whether a term is within the limits. No result is taken from them.
"""

from __future__ import annotations

import math
import threading
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import mpmath

from symsig.arithmetic.table import TABLE
from symsig.errors import InputError
from symsig.syntax import limits
from symsig.syntax.parsing.expressions import out_of_range
from symsig.syntax.terms import Call, Conditional, Name, Negation, Number, Power, Product, Quotient, Sum, Term
from symsig.syntax.traversal import children, walk

_LARGEST_LOGARITHM = (limits.MAX_MAGNITUDE + 1) * math.log(10)
_SELECTIONS = frozenset({"abs", "min", "max"})


@dataclass(frozen=True)
class _Size:
    exact: Fraction | None = None
    rough: Any = None
    """The value as an mpmath number, if the term is a real constant."""
    digits: float = 0
    """The digits of the rational numbers that a power of the term would multiply out."""
    degree: float = 0
    """The largest product of nested exponents over anything that is not constant."""


class _Thread(threading.local):
    """A context takes longer to make than a formula to read, and its functions change its precision as they work."""

    def __init__(self) -> None:
        self.context = mpmath.MPContext()
        self.context.prec = 256


_THREAD = _Thread()


def check_magnitudes(core: Term, source: str) -> None:
    _Survey(source).run(core)


class _Survey:
    def __init__(self, source: str) -> None:
        self.source = source
        self.context = _THREAD.context
        self.sizes: dict[int, _Size] = {}

    def run(self, core: Term) -> None:
        for node in walk(core):
            size = self.sizes[id(node)] = self._size(node, [self.sizes[id(child)] for child in children(node)])
            if size.rough and abs(self.context.mag(size.rough)) * math.log(2) > _LARGEST_LOGARITHM + 1:
                raise out_of_range(self.source, node.span)

    def _size(self, node: Term, parts: list[_Size]) -> _Size:
        if isinstance(node, Number):
            return self._rational(node.value, node)
        if isinstance(node, Name):
            return _Size(rough=+self.context.pi) if node.name == "pi" else _Size(degree=1)
        if isinstance(node, Power):
            return self._power(node, *parts)
        if isinstance(node, Call):
            return self._call(node, parts)
        if not parts:
            return _Size(degree=1)
        degree = max(part.degree for part in parts)
        lengths = [part.digits for part in parts]
        digits = sum(lengths) if isinstance(node, Product | Quotient) else max(lengths)
        if not isinstance(node, Sum | Negation | Product | Quotient):
            is_constant = isinstance(node, Conditional) and all(part.rough is not None for part in parts[1:])
            rough = max((part.rough for part in parts[1:]), key=abs) if is_constant and not degree else None
            return _Size(rough=rough, digits=digits, degree=degree)
        if isinstance(node, Product) and digits > limits.MAX_EXACT_DIGITS:
            raise self._too_long(node)
        if any(part.rough is None for part in parts) or (isinstance(node, Quotient) and not parts[1].rough):
            return _Size(digits=digits, degree=degree)
        if all(part.exact is not None for part in parts):
            return self._rational(self._combined(node, [part.exact for part in parts]), node)
        return _Size(rough=self._combined(node, [part.rough for part in parts]), digits=digits)

    def _combined(self, node: Term, values: list[Any]) -> Any:
        if isinstance(node, Negation):
            return -values[0]
        if isinstance(node, Quotient):
            return values[0] / values[1]
        total = values[0]
        for value in values[1:]:
            total = total + value if isinstance(node, Sum) else total * value
            if isinstance(total, Fraction):
                self._rational(total, node)
        return total

    def _rational(self, value: Fraction, node: Term) -> _Size:
        digits = math.log10(max(abs(value.numerator), value.denominator))
        if digits > limits.MAX_EXACT_DIGITS:
            raise self._too_long(node)
        return _Size(value, self.context.mpf(value.numerator) / value.denominator, digits)

    def _too_long(self, node: Term) -> InputError:
        message = f"Multiplied out, this passes the limit of {limits.MAX_EXACT_DIGITS:,} digits. Use smaller numbers."
        return InputError(message, self.source, node.span)

    def _power(self, node: Power, base: _Size, exponent: _Size) -> _Size:
        if exponent.rough is None:
            for summand in _summands(node.exponent):
                if (constant := self.sizes[id(summand)]).rough is not None:
                    self._power(node, base, constant)
            return _Size(degree=1)
        if base.rough and abs(exponent.rough * self.context.log(abs(base.rough))) > _LARGEST_LOGARITHM:
            raise out_of_range(self.source, node.span)
        degree = self._degree(node, base, exponent.rough)
        digits = float(base.digits * abs(exponent.rough))
        if digits > limits.MAX_EXACT_DIGITS:
            raise self._too_long(node)
        root = 1 if exponent.exact is None else exponent.exact.denominator
        most = limits.MAX_NUMERIC_ROOT if self._has_numeric_factor(node.base) else limits.MAX_ROOT
        if root > most:
            message = (
                f"The denominator of this exponent passes the limit of {most:,}. Round it, or type a fraction: 1/3."
            )
            raise InputError(message, self.source, node.exponent.span)
        if base.rough is None or not base.rough or (base.rough < 0 and (root > 1 or exponent.exact is None)):
            return _Size(digits=digits, degree=degree)
        if base.exact is not None and exponent.exact is not None and root == 1:
            return self._rational(base.exact**exponent.exact.numerator, node)
        return _Size(rough=self.context.re(self.context.power(base.rough, exponent.rough)), digits=digits)

    def _degree(self, node: Term, base: _Size, exponent: Any) -> float:
        degree = float(base.degree * abs(exponent))
        if max(degree, abs(exponent) if base.degree else 0) > limits.MAX_EXPONENT:
            message = (
                f"This exponent passes the limit of {limits.MAX_EXPONENT:,} (powers of powers multiply). Lower it."
            )
            raise InputError(message, self.source, node.span)
        return degree

    def _has_numeric_factor(self, term: Term) -> bool:
        if self.sizes[id(term)].rough is not None:
            return self.sizes[id(term)].digits > 0
        is_selection = isinstance(term, Call) and term.name in _SELECTIONS
        if is_selection or isinstance(term, Product | Quotient | Negation | Conditional):
            return any(self._has_numeric_factor(child) for child in children(term))
        return False

    def _call(self, node: Call, parts: list[_Size]) -> _Size:
        if node.name == "exp":
            self._check_hidden_powers(node)
        values = [part.rough for part in parts]
        is_constant = all(value is not None for value in values)
        if node.name in _SELECTIONS:
            digits, degree = max(part.digits for part in parts), max(part.degree for part in parts)
            if not is_constant:
                return _Size(digits=digits, degree=degree)
            rough = abs(values[0]) if node.name == "abs" else min(values) if node.name == "min" else max(values)
            return _Size(rough=rough, digits=digits, degree=degree)
        if not is_constant:
            return _Size(degree=1)
        (value,) = values
        exponential = abs(value) if node.name in ("exp", "sinh", "cosh") else 0
        if max(exponential, value**2 if node.name == "erfc" and value > 0 else 0) > _LARGEST_LOGARITHM:
            raise out_of_range(self.source, node.span)
        domain = TABLE[node.name].domain if node.name in TABLE else "all"
        if (domain == "positive" and value <= 0) or (domain == "from -1 to 1" and abs(value) > 1):
            return _Size()
        if node.name in ("erf", "erfc", "tanh"):
            value = max(-1000, min(value, 1000))
        rough = self.context.mpf(getattr(self.context, node.name)(value))
        return _Size(rough=rough, digits=math.log10(int(abs(rough)) + 1) if node.name == "floor" else 0)

    def _check_hidden_powers(self, node: Call) -> None:
        """exp(c*log(u)) is the power u^c, and sympy makes it one."""
        for summand in _summands(node.arguments[0]):
            factors = _factors(summand)
            logarithms = [
                factor for factor, sign in factors if isinstance(factor, Call) and factor.name == "log" and sign > 0
            ]
            others = [(self.sizes[id(factor)].exact, sign) for factor, sign in factors if factor not in logarithms[:1]]
            if logarithms and others and all(value for value, _ in others):
                coefficient = math.prod(Fraction(value or 1) ** sign for value, sign in others)
                base = logarithms[0].arguments[0]
                power = Power(base, summand, span=node.span)
                self._power(power, self.sizes[id(base)], self._rational(Fraction(coefficient), node))


def _summands(term: Term) -> list[Term]:
    if isinstance(term, Sum | Negation):
        return [summand for child in children(term) for summand in _summands(child)]
    return [term]


def _factors(term: Term, sign: int = 1) -> list[tuple[Term, int]]:
    """The factors of a term, with -1 for those that divide."""
    if isinstance(term, Quotient):
        return _factors(term.numerator, sign) + _factors(term.denominator, -sign)
    if isinstance(term, Product | Negation):
        return [factor for child in children(term) for factor in _factors(child, sign)]
    return [(term, sign)]

"""Real numbers that are known through enclosures alone, as atoms of exact formulas.

Equal atoms cancel exactly, and the precision of a formula that cancels only numerically rises as it does for any other
constant. Signs come from enclosures and zeros from algebra, so what is shown for an atom holds for every number that
its enclosures allow.
"""

from __future__ import annotations

import math
import uuid
from collections.abc import Callable
from typing import Self

import mpmath
import sympy
from sympy import Expr

from symsig.arithmetic import elementary
from symsig.arithmetic.interval import COARSE, ENTIRE, ZERO, Indeterminate, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.program import Program
from symsig.values import Value

_FEWEST_BITS = COARSE + 32  # so that one computation serves every coarse look
_DIGITS_OF_BOUNDS = 18


class Labelled(constants.Implicit):
    """A constant that has a label in place of a formula. Two with the same `key` are the same number."""

    __slots__ = ("key", "label")
    equation = sympy.S.Zero

    def __new__(cls, label: str, key: Expr) -> Self:
        constant = super().__new__(cls)
        constant.label, constant.key = label, key
        return constant

    def _hashable_content(self) -> tuple[Expr, ...]:
        return (self.key,)

    def _sympystr(self, printer: object) -> str:
        return str(self.label)

    def is_same(self, other: Expr) -> bool:
        return False


class Between(Labelled):
    """Any one number from `least` to `most`. What is shown for it holds for each of them."""

    __slots__ = ("least", "most")
    least: Expr
    most: Expr

    def __new__(cls, label: str, least: Expr, most: Expr) -> Self:
        constant = super().__new__(cls, label, sympy.Tuple(sympy.Symbol(label), least, most))
        constant.least, constant.most = least, most
        return constant

    def __getnewargs__(self) -> tuple[str, Expr, Expr]:
        return self.label, self.least, self.most

    @classmethod
    def over(cls, label: str, box: Interval) -> Self:
        """The ends are kept bit for bit as binary floats, since their exponents may be too large for a fraction."""
        return cls(label, *(sympy.Float(mpmath.mp.make_mpf(end), precision=max(end[3], 1)) for end in (box.lo, box.hi)))

    def enclosure(self, prec: int) -> Interval:
        def around(end: Expr) -> Interval:
            if end.is_Float:
                return Interval(end._mpf_, end._mpf_, prec)
            return ENTIRE if constants.is_infinite(end) else enclose(end, prec)

        return Interval(around(self.least).lo, around(self.most).hi, prec)


class Given(Labelled):
    """One number, of which an enclosure is all that is known. Equal bounds do not make two equal: the `token` does."""

    __slots__ = ("box", "token")
    box: Interval
    token: str

    def __new__(cls, label: str, token: str, box: Interval) -> Self:
        constant = super().__new__(cls, label, sympy.Symbol(f"{token} {hash((box.lo, box.hi))}"))
        constant.box, constant.token = box, token
        return constant

    def __getnewargs__(self) -> tuple[str, str, Interval]:
        return self.label, self.token, self.box

    @classmethod
    def within(cls, box: Interval) -> Self:
        """A number that is not known to equal any other."""
        return cls(bounds_text(box), uuid.uuid4().hex, box)

    def enclosure(self, prec: int) -> Interval:
        return Interval(self.box.lo, self.box.hi, prec)


def bounds_text(box: Interval) -> str:
    """As `[a, b]`, rounded outward."""
    return Accuracy(_DIGITS_OF_BOUNDS).unknown("", box).text


class Real(Labelled):
    """The result of a computation that is run when it is first needed, and again when more digits are.

    It may turn out to be infinite or undefined. Then it has no enclosure, and neither has a formula that holds it.
    """

    __slots__ = ("_best", "_bits", "_compute", "_most_bits", "_values")
    _best: Interval
    _bits: float
    _values: dict[Accuracy, Value]

    def __new__(cls, label: str, key: Expr, compute: Callable[[Accuracy], Value], most_bits: float = math.inf) -> Self:
        """`enclosure` asks for no more than `most_bits`."""
        constant = super().__new__(cls, label, sympy.Tuple(key, most_bits))
        constant._compute, constant._most_bits = compute, most_bits
        constant._values, constant._best, constant._bits = {}, ENTIRE, 0
        return constant

    def value(self, accuracy: Accuracy) -> Value:
        if accuracy not in self._values:
            self._values[accuracy] = value = self._compute(accuracy)
            if is_number(value):
                self._best = self._best.meet(enclosure_of(value))
        return self._values[accuracy]

    def enclosure(self, prec: int) -> Interval:
        bits = min(max(prec, _FEWEST_BITS), self._most_bits)
        if bits > self._bits:
            value = self.value(Accuracy(math.ceil(bits * math.log10(2))))
            if not is_number(value):
                raise Indeterminate(f"{self.label} is {value.kind}: {value.reason}")
            self._bits = self._most_bits if value.kind == "unknown" else bits
        return self._best


def is_number(value: Value) -> bool:
    """False if the value is shown to be infinite, or not to exist."""
    return value.kind not in ("infinite", "undefined")


def finite_enclosure(value: Value) -> Interval:
    """Raises `Indeterminate` unless the value is bounded on both sides, to however few digits."""
    if not is_number(value) or not enclosure_of(value).finite:
        raise Indeterminate(value.reason or "no finite bound was found")
    return enclosure_of(value)


def first_look(constant: Expr, prec: int = COARSE) -> Interval:
    """An enclosure at one precision, which does not rise if the constant cancels."""
    program = Program([constant], atomic=True)
    return program.run(ZERO, lambda atom: enclose(atom, prec), elementary.FUNCTIONS)[0]

"""Rectangles of complex numbers, for bounding a function near the real line.

A function of a box either raises `Indeterminate`, or is analytic on a neighbourhood of the box and has its values in
the result. Each name stands for one fixed branch, real on the real line, so what is shown on boxes that cover a
region holds for one analytic function on that region. The bounds are coarse: only their logarithm matters.
The sides of a box are both `Interval`s or both `Doubles`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

from symsig.arithmetic import doubles, elementary
from symsig.arithmetic.doubles import Doubles
from symsig.arithmetic.interval import NONNEGATIVE, ZERO, Indeterminate
from symsig.certified.expressions.enclosures import enclose, in_doubles
from symsig.certified.expressions.program import Program
from symsig.runtime.budget import spend

Side = Any

_CUT = "a branch cut may cross the region"


class Box:
    """Never changed once made."""

    __slots__ = ("im", "re")

    def __init__(self, re: Side, im: Side = None) -> None:
        self.re: Side = re
        self.im: Side = im if im is not None else doubles.ZERO if isinstance(re, Doubles) else ZERO

    def __repr__(self) -> str:
        return f"Box({self.re}, {self.im})"

    def __neg__(self) -> Box:
        return Box(-self.re, -self.im)

    def __add__(self, other: Box) -> Box:
        return Box(self.re + other.re, self.im + other.im)

    def __sub__(self, other: Box) -> Box:
        return Box(self.re - other.re, self.im - other.im)

    def __mul__(self, other: Box) -> Box:
        if self.im.is_zero:
            return Box(self.re * other.re, self.re * other.im)
        if other.im.is_zero:
            return Box(self.re * other.re, self.im * other.re)
        return Box(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)

    def __pow__(self, exponent: int) -> Box:
        if exponent == 1:
            return self
        if exponent % 2:
            return self * self ** (exponent - 1)
        return Box(self.re**2 - self.im**2, (self.re * self.im).shifted(1)) ** (exponent // 2)

    def shifted(self, exponent: int) -> Box:
        return Box(self.re.shifted(exponent), self.im.shifted(exponent))

    def turned(self) -> Box:
        """This times i."""
        return Box(-self.im, self.re)

    def hull(self, other: Box) -> Box:
        return Box(self.re.hull(other.re), self.im.hull(other.im))

    def plus_one(self) -> Box:
        return Box(self.re + 1, self.im)

    @property
    def norm(self) -> Side:
        """The squared modulus."""
        return self.re**2 + self.im**2


def _real(z: Box) -> Any:
    """The functions of its sides."""
    return doubles if isinstance(z.re, Doubles) else elementary


def _quotient(re: Side, im: Side, norm: Side) -> Box:
    """(re + i·im)/norm, given that its modulus is at most 1/√norm."""
    scale = norm.inverse()
    size = scale.sqrt()
    disc = size.hull(-size)
    return Box((re * scale).meet(disc), (im * scale).meet(disc))


def inverse(z: Box) -> Box:
    return _quotient(z.re, -z.im, z.norm)


def exp(z: Box) -> Box:
    real = _real(z)
    size = real.exp(z.re)
    return Box(size * real.cos(z.im), size * real.sin(z.im))


def log(z: Box) -> Box:
    real = _real(z)
    if z.re.sign > 0:
        angle = real.atan(z.im / z.re)
    elif z.im.sign:
        angle = real.pi(z.re.prec).shifted(-1) * z.im.sign - real.atan(z.re / z.im)
    elif isinstance(z.re, Doubles):
        raise z.re.failure(_CUT)
    else:
        raise Indeterminate(_CUT)
    return Box(real.log(z.norm).shifted(-1), angle)


def sqrt(z: Box) -> Box:
    return exp(log(z).shifted(-1))


def sin(z: Box) -> Box:
    real = _real(z)
    return Box(real.sin(z.re) * real.cosh(z.im), real.cos(z.re) * real.sinh(z.im))


def cos(z: Box) -> Box:
    real = _real(z)
    return Box(real.cos(z.re) * real.cosh(z.im), -real.sin(z.re) * real.sinh(z.im))


def sinh(z: Box) -> Box:
    return -sin(z.turned()).turned()


def cosh(z: Box) -> Box:
    return cos(z.turned())


def _by_halves(z: Box, right: Callable[[Box], Box], left: Callable[[Box], Box]) -> Box:
    """`right(z)` where Re z >= 0 and `left(−z)` where Re z <= 0, so that neither meets a large exponential."""
    nonnegative = doubles.NONNEGATIVE if isinstance(z.re, Doubles) else NONNEGATIVE
    parts = [
        function(Box(half.re.meet(nonnegative), half.im))
        for function, half in ((right, z), (left, -z))
        if half.re.sign >= 0
    ]
    return reduce(Box.hull, parts)


def _near_identity(z: Box) -> Box | None:
    """For small z, holds atan z, asinh z and log(1 + z): each is z·(1 + w) with |w| <= |z|.

    Their general formulas cancel there, and would lose how small the value is.
    """
    if not (z.re.finite and z.im.finite) or max(z.re.exponent, z.im.exponent) > -5:
        return None
    size = z.norm.sqrt()
    return z * Box(size.hull(-size), size.hull(-size)).plus_one()


def sigmoid(z: Box) -> Box:
    """With p and q its values at x and −x, it is p·(1 − 2q·sin²(y/2) + i·q·sin y)/D, of modulus p/√D.

    Here D = 1 − sech²(x/2)·sin²(y/2) is zero just at the poles.
    """
    real = _real(z)
    p, q, wave = real.sigmoid(z.re), real.sigmoid(-z.re), real.sin(z.im.shifted(-1)) ** 2
    norm = 1 - real.sech(z.re.shifted(-1)) ** 2 * wave
    return Box(p) * _quotient(1 - (q * wave).shifted(1), q * real.sin(z.im), norm)


def tanh(z: Box) -> Box:
    """(tanh x + i·sech²x·sin(2y)/2)/D, where D = |cosh z|²/cosh²x = 1 − sech²x·sin²y; and |sinh z| <= cosh x."""
    real = _real(z)
    square = real.sech(z.re) ** 2
    return _quotient(
        real.tanh(z.re), (square * real.sin(z.im.shifted(1))).shifted(-1), 1 - square * real.sin(z.im) ** 2
    )


def sech(z: Box) -> Box:
    """sech x·(cos y − i·tanh x·sin y)/D, with D as for tanh."""
    real = _real(z)
    size, wave = real.sech(z.re), real.sin(z.im)
    return Box(size) * _quotient(real.cos(z.im), -(real.tanh(z.re) * wave), 1 - (size * wave) ** 2)


def softplus(z: Box) -> Box:
    """The branch with cuts on the imaginary axis, from ±πi outward."""

    def left(w: Box) -> Box:
        small = exp(-w)
        return _near_identity(small) or log(small.plus_one())

    if not z.re.sign and not abs(z.im).below(_real(z).pi(z.re.prec)):
        raise Indeterminate(_CUT)
    return _by_halves(z, lambda w: w + left(w), left)


def atan(z: Box) -> Box:
    return _near_identity(z) or (log((-z.turned()).plus_one()) - log(z.turned().plus_one())).turned().shifted(-1)


def asinh(z: Box) -> Box:
    def right(w: Box) -> Box:
        return log(w + sqrt((w**2).plus_one()))

    return _near_identity(z) or _by_halves(z, right, lambda w: -right(w))


def asin(z: Box) -> Box:
    return -asinh(z.turned()).turned()


def _erf_offset(z: Box) -> Box:
    """Holds ±(erf z − erf Re z): the integral straight up from the real line is at most 2|y|·exp(y² − x²)."""
    size = (abs(z.im) * _real(z).exp(z.im**2 - z.re**2)).shifted(1)
    return Box(size.hull(-size), size.hull(-size))


def erf(z: Box) -> Box:
    return Box(_real(z).erf(z.re)) + _erf_offset(z)


def erfc(z: Box) -> Box:
    return Box(_real(z).erfc(z.re)) + _erf_offset(z)


def switch(z: Box) -> Box:
    if not z.re.sign:
        raise Indeterminate("a kink may lie in the region")
    return Box(_real(z).switch(z.re))


FUNCTIONS: dict[str, Callable[[Box], Box]] = {
    function.__name__: function
    for function in (
        *(inverse, sqrt, exp, log, sin, cos, sinh, cosh, tanh, sech),
        *(atan, asin, asinh, erf, erfc, sigmoid, softplus, switch),
    )
}


def through(program: Program, z: Box) -> list[Box]:
    if isinstance(z.re, Doubles):
        spend(6 * len(program))
        return program.run(z, lambda constant: Box(in_doubles(constant)), FUNCTIONS)
    return program.run(z, lambda constant: Box(enclose(constant, z.re.prec)), FUNCTIONS)

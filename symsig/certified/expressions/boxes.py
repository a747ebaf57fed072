"""Rectangles of complex numbers, for bounding a function near the real line.

A function of a box either raises `Indeterminate`, or is analytic on a neighbourhood of the box and has its values in
the result. Each name stands for one fixed branch, real on the real line, so what is shown on boxes that cover a
region holds for one analytic function on that region. The bounds are coarse: only their logarithm matters.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

from symsig.arithmetic import elementary as real
from symsig.arithmetic.interval import NONNEGATIVE, ONE, ZERO, Indeterminate, Interval
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.program import Program


@dataclass(frozen=True, slots=True)
class Box:
    re: Interval
    im: Interval = ZERO

    def __neg__(self) -> Box:
        return Box(-self.re, -self.im)

    def __add__(self, other: Box) -> Box:
        return Box(self.re + other.re, self.im + other.im)

    def __sub__(self, other: Box) -> Box:
        return Box(self.re - other.re, self.im - other.im)

    def __mul__(self, other: Box) -> Box:
        if self.im.is_zero:
            return Box(self.re * other.re, self.re * other.im)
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

    @property
    def norm(self) -> Interval:
        """The squared modulus."""
        return self.re**2 + self.im**2


_ONE = Box(ONE)


def inverse(z: Box) -> Box:
    scale = z.norm.inverse()
    size = scale.sqrt()
    disc = size.hull(-size)
    return Box((z.re * scale).meet(disc), (-z.im * scale).meet(disc))


def exp(z: Box) -> Box:
    size = real.exp(z.re)
    return Box(size * real.cos(z.im), size * real.sin(z.im))


def log(z: Box) -> Box:
    if z.re.sign > 0:
        angle = real.atan(z.im / z.re)
    elif z.im.sign:
        angle = real.pi(z.re.prec).shifted(-1) * z.im.sign - real.atan(z.re / z.im)
    else:
        raise Indeterminate("a branch cut may cross the region")
    return Box(real.log(z.norm).shifted(-1), angle)


def sqrt(z: Box) -> Box:
    return exp(log(z).shifted(-1))


def sin(z: Box) -> Box:
    return Box(real.sin(z.re) * real.cosh(z.im), real.cos(z.re) * real.sinh(z.im))


def cos(z: Box) -> Box:
    return Box(real.cos(z.re) * real.cosh(z.im), -real.sin(z.re) * real.sinh(z.im))


def sinh(z: Box) -> Box:
    return -sin(z.turned()).turned()


def cosh(z: Box) -> Box:
    return cos(z.turned())


def _by_halves(z: Box, right: Callable[[Box], Box], left: Callable[[Box], Box]) -> Box:
    """`right(z)` where Re z >= 0 and `left(−z)` where Re z <= 0, so that neither meets a large exponential."""
    parts = [
        function(Box(half.re.meet(NONNEGATIVE), half.im))
        for function, half in ((right, z), (left, -z))
        if half.re.sign >= 0
    ]
    return reduce(Box.hull, parts)


def _near_identity(z: Box) -> Box | None:
    """For small z, holds tanh z, atan z, asinh z and log(1 + z): each is z·(1 + w) with |w| <= |z|.

    Their general formulas cancel there, and would lose how small the value is.
    """
    if not (z.re.finite and z.im.finite) or max(z.re.exponent, z.im.exponent) > -5:
        return None
    size = z.norm.sqrt()
    return z * (_ONE + Box(size.hull(-size), size.hull(-size)))


def sigmoid(z: Box) -> Box:
    def right(w: Box) -> Box:
        return inverse(_ONE + exp(-w))

    def left(w: Box) -> Box:
        small = exp(-w)
        return small * inverse(_ONE + small)

    return _by_halves(z, right, left)


def tanh(z: Box) -> Box:
    def right(w: Box) -> Box:
        return inverse(_ONE + exp(-w.shifted(1))).shifted(1) - _ONE

    return _near_identity(z) or _by_halves(z, right, lambda w: -right(w))


def sech(z: Box) -> Box:
    def right(w: Box) -> Box:
        return exp(-w).shifted(1) * inverse(_ONE + exp(-w.shifted(1)))

    return _by_halves(z, right, right)


def softplus(z: Box) -> Box:
    """The branch with cuts on the imaginary axis, from ±πi outward."""

    def left(w: Box) -> Box:
        small = exp(-w)
        return _near_identity(small) or log(_ONE + small)

    if not z.re.sign and not abs(z.im).below(real.pi(z.re.prec)):
        raise Indeterminate("a branch cut may cross the region")
    return _by_halves(z, lambda w: w + left(w), left)


def atan(z: Box) -> Box:
    return _near_identity(z) or (log(_ONE - z.turned()) - log(_ONE + z.turned())).turned().shifted(-1)


def asinh(z: Box) -> Box:
    def right(w: Box) -> Box:
        return log(w + sqrt(w**2 + _ONE))

    return _near_identity(z) or _by_halves(z, right, lambda w: -right(w))


def asin(z: Box) -> Box:
    return -asinh(z.turned()).turned()


def _erf_offset(z: Box) -> Box:
    """Holds ±(erf z − erf Re z): the integral straight up from the real line is at most 2|y|·exp(y² − x²)."""
    size = (abs(z.im) * real.exp(z.im**2 - z.re**2)).shifted(1)
    return Box(size.hull(-size), size.hull(-size))


def erf(z: Box) -> Box:
    return Box(real.erf(z.re)) + _erf_offset(z)


def erfc(z: Box) -> Box:
    return Box(real.erfc(z.re)) + _erf_offset(z)


def switch(z: Box) -> Box:
    if not z.re.sign:
        raise Indeterminate("a kink may lie in the region")
    return Box(Interval.of(z.re.sign))


FUNCTIONS: dict[str, Callable[[Box], Box]] = {
    function.__name__: function
    for function in (
        *(inverse, sqrt, exp, log, sin, cos, sinh, cosh, tanh, sech),
        *(atan, asin, asinh, erf, erfc, sigmoid, softplus, switch),
    )
}


def through(program: Program, z: Box) -> list[Box]:
    return program.run(z, lambda constant: Box(enclose(constant, z.re.prec)), FUNCTIONS)

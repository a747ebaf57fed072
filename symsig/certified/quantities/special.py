"""The special functions in closed forms, and enclosures of constants that hold them.

They are Owen's T, the polylogarithm, the normal distribution function Φ, Dawson's function, Ei, ζ at whole numbers,
Euler's γ, and the real part of a complex constant. Each prints as text that `sympy.sympify` reads and can evaluate.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from operator import add, mul
from typing import Any

import mpmath
import sympy
from sympy import Expr, Function, S

from symsig.arithmetic.engines import engine_named
from symsig.arithmetic.interval import ONE, ZERO, Indeterminate, Interval
from symsig.certified.expressions import boxes, constants, opaque, priced
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.boxes import Box
from symsig.certified.expressions.enclosures import Holding
from symsig.certified.expressions.stable_forms import PLAIN, x
from symsig.certified.integrals.curves import curve
from symsig.certified.integrals.measures import Length
from symsig.certified.integrals.quadrature import Integrand, Quadrature, Tally
from symsig.certified.quantities import summation
from symsig.certified.smooth import smooth
from symsig.errors import Undecided
from symsig.runtime.caches import remembered
from symsig.values import Value


class _Special(Function):
    """sympy's floating-point evaluation, for users' own code. No result of symsig rests on it."""

    def spelled_out(self) -> Expr:
        """The same in sympy's own functions."""
        raise NotImplementedError

    def _eval_evalf(self, prec: int) -> Expr | None:
        try:
            return None if self.free_symbols else self.spelled_out().evalf(mpmath.libmp.prec_to_dps(prec) + 1)
        except OverflowError:  # mpmath's erfc, beyond the range of floats
            return None

    def _sympystr(self, printer: Any) -> str:
        return printer._print(self.spelled_out())


class Phi(_Special):
    """The standard normal distribution function. Unlike erfc, it keeps the sign of its argument."""

    @classmethod
    def eval(cls, u: Expr) -> Expr | None:
        return {S.Zero: S.Half, S.Infinity: S.One, S.NegativeInfinity: S.Zero}.get(u)

    def fdiff(self, argindex: int = 1) -> Expr:
        return sympy.exp(-(self.args[0] ** 2) / 2) / sympy.sqrt(2 * sympy.pi)

    def spelled_out(self) -> Expr:
        return sympy.erfc(-self.args[0] / sympy.sqrt(2)) / 2

    def _sympystr(self, printer: Any) -> str:
        return f"Phi({printer._print(self.args[0])})"


class OwenT(_Special):
    """T(h, a) = ∫₀ᵃ exp(−h²(1 + t²)/2)/(1 + t²) dt/(2π). sympy has no name for it, so it prints as that integral."""

    @classmethod
    def eval(cls, h: Expr, a: Expr) -> Expr | None:
        if h == 0 or a == 0:
            return sympy.atan(a) / (2 * sympy.pi)
        if h.could_extract_minus_sign():
            return cls(-h, a)
        if a.could_extract_minus_sign():
            return -cls(h, -a)
        return Phi(h) * Phi(-h) / 2 if a == 1 else None

    def spelled_out(self) -> Expr:
        h, a = self.args
        t = sympy.Symbol(sympy.core.symbol.uniquely_named_symbol("t", self).name)
        return sympy.Integral(sympy.exp(-(h**2) * (1 + t**2) / 2) / (2 * sympy.pi * (1 + t**2)), (t, 0, a))


class Polylog(_Special):
    """Liₛ(z) for a whole number s >= 2, and z off the ray from 1 to ∞."""

    @classmethod
    def eval(cls, order: Expr, z: Expr) -> Expr | None:
        return {S.Zero: S.Zero, S.NegativeOne: (2 ** (1 - order) - 1) * sympy.zeta(order)}.get(z)

    def spelled_out(self) -> Expr:
        return sympy.polylog(*self.args, evaluate=False)


class Dawson(_Special):
    """F(z) = exp(−z²)·∫₀ᶻ exp(t²) dt, for a real z. Unlike erfi, it is bounded."""

    @classmethod
    def eval(cls, z: Expr) -> Expr | None:
        return S.Zero if z == 0 else -cls(-z) if z.could_extract_minus_sign() else None

    def fdiff(self, argindex: int = 1) -> Expr:
        return 1 - 2 * self.args[0] * self

    def spelled_out(self) -> Expr:
        return sympy.sqrt(sympy.pi) * sympy.exp(-(self.args[0] ** 2)) * sympy.erfi(self.args[0], evaluate=False) / 2

    def _sympystr(self, printer: Any) -> str:
        return f"({printer._print(self.spelled_out())})"


class Re(_Special):
    """The real part, where every symbol is real."""

    @classmethod
    def eval(cls, z: Expr) -> Expr | None:
        if not z.has(sympy.I):
            return z
        return None if z.free_symbols or z.has(_Special, sympy.erfc, sympy.erf) else priced.expand(sympy.re(z))

    def spelled_out(self) -> Expr:
        return sympy.re(self.args[0], evaluate=False)


class Sealed(Holding, constants.Implicit):
    """A real special value as an atom, which the rest of the certified layer can enclose."""

    __slots__ = ()
    equation = S.Zero

    def _sympystr(self, printer: Any) -> str:
        return printer._print(self.content)

    def enclosure(self, prec: int) -> Interval:
        return _box(self.content, prec + 16).re

    def is_same(self, other: Expr) -> bool:
        return False  # it solves no equation, so nothing shows that another constant is this one


def in_sympy(expr: Expr) -> Expr:
    """With erfc for Φ, and sympy's own functions for sigmoid, softplus and the like."""
    arguments = tuple(map(in_sympy, expr.args))
    if expr.func is Phi:
        return Phi(*arguments, evaluate=False).spelled_out()
    if expr.func in PLAIN:
        return PLAIN[expr.func](*arguments)
    if expr.is_Pow and arguments[0].is_Add and arguments[0].is_number and not expr.exp.is_Integer:
        return sympy.Pow(*arguments, evaluate=False)  # sympy would evaluate the sum in floating point for its sign
    return expr if arguments == expr.args else opaque.applied(expr.func, *arguments)


@remembered(1 << 10)
def sealed(constant: Expr) -> Expr:
    """The same real constant, in a form that `constants.enclose`, `sign` and `compare` accept."""
    if constant.func is Phi and constant.args[0].is_number and _is_far(constant.args[0]):
        raise Undecided("Φ is taken too far out for a closed form")
    if constant.func is Phi or constant.func in PLAIN:
        return sealed(in_sympy(constant))
    if constant.func in (OwenT, Polylog, Re, sympy.zeta, *_REAL) or constant is sympy.EulerGamma:
        return Sealed(constant)
    arguments = tuple(map(sealed, constant.args))
    return constant if arguments == constant.args else opaque.applied(constant.func, *arguments)


def _is_far(point: Expr) -> bool:
    """Whether its square is beyond the floats. sympy evaluates erfc for a sign or an order, and overflows there."""
    if constants.is_infinite(point):
        return False
    try:
        box = constants.enclose(sealed(point))
    except Indeterminate:
        return False
    return box.finite and box.exponent > 500


def exact_value(constant: Expr, accuracy: Accuracy) -> Value:
    """As `Accuracy.exact`, for a constant that may hold special functions."""
    value = accuracy.exact(sealed(constant))
    if value.kind == "certified" and not constant.has(constants.Implicit):
        return replace(value, kind="exact", exact=in_sympy(constant))
    return value


def _owen(h: Expr, a: Expr, prec: int) -> Interval:
    """With t = a·x, T is a·exp(−h²/2)/(2π) times an integral over [0, 1] of size about 1/(1 + |a| + |ah|) or more."""
    tolerance = -prec - (abs(constants.enclose(a)) * (abs(constants.enclose(h)) + 1) + 1).exponent
    tally = Tally(Integrand((1,)), tolerance, prec + 16)
    integrand = smooth(sympy.exp(-((h * a * x) ** 2) / 2) / (1 + (a * x) ** 2))
    Quadrature(Length(), engine_named("auto")).add_integrals(curve((integrand,)), Fraction(0), Fraction(1), [tally])
    return tally.total * constants.enclose(a * sympy.exp(-(h**2) / 2) / (2 * sympy.pi), prec)


_REAL: dict[type, Callable[[Callable[[int], Interval], int], Interval]] = {
    Dawson: summation.dawson,
    sympy.Ei: summation.exponential_integral,
}

_COMPLEX: dict[type, Callable[[Box], Box]] = {
    sympy.exp: boxes.exp,
    sympy.log: boxes.log,
    sympy.erfc: lambda z: Box(ONE) - summation.erf(z),
    Re: lambda z: Box(z.re),
}


@remembered(256)
def _box(constant: Expr, prec: int) -> Box:
    parts = constant.args
    if constant is sympy.I:
        return Box(ZERO, ONE.at(prec))
    if constant is sympy.EulerGamma:
        return Box(summation.euler_gamma(prec))
    if constant.func in _REAL:
        return Box(_REAL[constant.func](partial(constants.enclose, sealed(parts[0])), prec))
    if constant.func is OwenT:
        return Box(_owen(sealed(parts[0]), sealed(parts[1]), prec))
    if constant.func is sympy.zeta and len(parts) == 1 and parts[0].is_Integer and parts[0] > 1:
        return Box(summation.zeta(int(parts[0]), prec))
    if constant.func is Polylog:
        return summation.polylog(int(parts[0]), _box(parts[1], prec), prec)
    if constant.func is not sympy.zeta and not constant.has(sympy.I):
        return Box(constants.enclose(sealed(constant), prec))
    if constant.func is Phi:
        return _box(constant.spelled_out(), prec)
    if constant.is_Add or constant.is_Mul:
        return reduce(add if constant.is_Add else mul, (_box(part, prec) for part in parts))
    if constant.is_Pow and constant.exp.is_Integer:
        power = _box(constant.base, prec) ** abs(int(constant.exp))
        return power if constant.exp > 0 else boxes.inverse(power)
    if constant.func is sympy.erfc:
        prec += summation.erf_loss(_box(parts[0], prec))
    if constant.func in _COMPLEX:
        return _COMPLEX[constant.func](_box(parts[0], prec))
    raise Undecided(f"the function {constant.func} has no enclosure")

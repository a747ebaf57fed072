"""The five Gaussian integrals by `mpmath.quad` and Arb's `acb.integral`, in the fastest forms that were found for them.

Each peer gets its own code for φ and φ′, with shared subexpressions, a finite range, the symmetry of an odd function,
and x or 0 in place of φ where the two agree to all the digits. Its answer accounts for none of this.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import mpmath
from flint import acb, arb, ctx

DIGITS = 100


@dataclass(frozen=True)
class Form:
    """`value` gives φ and `both` gives φ and φ′. φ counts as 0 below `core`, and as x above it.

    Each function below makes one, for a kind of number, a constant c in the formula and a number of digits.
    """

    value: Callable
    both: Callable
    core: tuple[float, float] = (-math.inf, math.inf)
    is_odd: bool = False


def _scaling(c):
    """Multiplication by c, which costs nothing if c is 1."""
    return (lambda x: x) if c == 1 else (lambda x: c * x)


def mish(number, c, digits):
    """Arb bounds its own tanh far better than a quotient, and so needs fewer nodes. mpmath prefers one exponential."""
    scaled = _scaling(c)

    def by_tanh(x):
        t = number.tanh(number.log(u := 1 + (e := number.exp(y := scaled(x)))))
        return x * t, t + y * (1 - t * t) * e / u

    def by_quotient(x):
        u = 1 + (e := number.exp(y := scaled(x)))
        t = 1 - (r := 2 / (1 + u * u))
        return x * t, t + y * r * r * u * e

    both = by_tanh if number is acb else by_quotient
    return Form(lambda x: x * number.tanh(number.log(1 + number.exp(scaled(x)))), both)


def telu(number, c, digits):
    scaled = _scaling(c)

    def both(x):
        t = number.tanh(e := number.exp(y := scaled(x)))
        return x * t, t + y * e * (1 - t * t)

    return Form(lambda x: x * number.tanh(number.exp(scaled(x))), both, (-math.inf, 5 if digits > 15 else 3))


def tanh(number, c, digits):
    scaled = _scaling(c)
    return Form(
        lambda x: number.tanh(scaled(x)), lambda x: (t := number.tanh(scaled(x)), scaled(1 - t * t)), is_odd=True
    )


def gelu_tanh(number, c, digits):
    a = (2 / number.pi()) ** 0.5
    b, half = a * c * 44715 / 1000000, a / a / 2

    def both(x):
        t = number.tanh(x * (a + (cubic := b * x * x)))
        return (value := x * (s := half + half * t)), s + value * (1 - t) * (a + 3 * cubic)

    core = (-15, 15) if digits > 15 else (-8, 8)
    return Form(lambda x: x * (half + half * number.tanh(x * (a + b * x * x))), both, core)


def kinked_tanh(number, c, digits):
    return Form(lambda x: c * number.tanh(x), lambda x: (c * (t := number.tanh(x)), c * (1 - t * t)), (-math.inf, 0))


def elu(number, c, digits):
    return Form(lambda x: c * number.exp(x) - c, lambda x: ((e := c * number.exp(x)) - c, e), (-math.inf, 0))


FORMS = {form.__name__: form for form in (mish, telu, tanh, gelu_tanh, kinked_tanh, elu)}
_LINE = Form(lambda x: x, lambda x: (x, 1))


def _ranges(form, sigma, digits):
    reach = math.ceil(sigma * math.ceil(math.sqrt(2 * math.log(10) * (digits + 2))))  # 22σ for 100 digits, 9σ for 15
    left, right = 0 if form.is_odd else max(-reach, form.core[0]), min(reach, form.core[1])
    return [(form, left, right), *([(_LINE, right, reach)] if right < reach else [])]


def _as(number, rational):
    return number(rational.numerator) / rational.denominator


def _points(left, right, *cuts):
    return [left, *(cut for cut in cuts if left < cut < right), right]


def _totals(form, sigma, digits, integrals):
    sums = [sum(parts) for parts in zip(*(integrals(*part) for part in _ranges(form, sigma, digits)), strict=True)]
    return [0, *(2 * total for total in sums)] if form.is_odd else sums


def with_mpmath_quad(name, sigma, c=1, digits=DIGITS):
    """The five calls meet the same nodes, so the values there are kept."""
    with mpmath.workdps(digits):
        form, s = FORMS[name](mpmath.mp, _as(mpmath.mpf, c), digits), _as(mpmath.mpf, sigma)
        rate = -1 / (2 * s * s)

        def integrals(part, left, right):
            @cache
            def at(x):
                (value, slope), density = part.both(x), mpmath.exp(rate * x * x)
                first, second = value * density, slope * density
                return first, second, slope * second, value * first, x * first

            points = _points(left, right, 0)
            return [
                mpmath.quad(lambda x, k=k: at(x)[k], points, method="gauss-legendre") for k in range(form.is_odd, 5)
            ]

        return [total / (s * mpmath.sqrt(2 * mpmath.pi)) for total in _totals(form, sigma, digits, integrals)]


def with_arb_integral(name, sigma, c=1, digits=DIGITS):
    with ctx.workdps(digits + 3):
        form, s = FORMS[name](acb, _as(acb, c), digits), _as(arb, sigma)
        rate = acb(-1 / (2 * s * s))

        def integrals(part, left, right):
            factors = [
                part.value,
                lambda x: part.both(x)[1],
                lambda x: (slope := part.both(x)[1]) * slope,
                lambda x: (value := part.value(x)) * value,
                lambda x: x * part.value(x),
            ]
            points = _points(left, right, *((-8, -4, -2, 0, 2, 4, 8) if digits > 15 else (0,)))
            return [
                sum(
                    acb.integral(lambda x, _, f=f: f(x) * (rate * x * x).exp(), a, b).real
                    for a, b in itertools.pairwise(points)
                )
                for f in factors[form.is_odd :]
            ]

        balls = [total / (s * (2 * arb.pi()).sqrt()) for total in _totals(form, sigma, digits, integrals)]
        with mpmath.workdps(digits + 3):
            return [mpmath.mpf(ball.mid().str(digits + 3, radius=False)) for ball in balls]

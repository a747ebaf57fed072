"""Signature records written out from known mathematics, so that the reports are tested alone."""

from dataclasses import replace

import mpmath
import sympy
from mpmath import libmp

from symsig.coordinates.signature.result import Jump
from symsig.report.signatures.results import Signature
from symsig.values import Value


def exact(text, digits=15):
    number = sympy.sympify(text)
    near = sympy.Rational(number.evalf(digits + 20))
    slack = abs(near) / 10 ** (digits + 5)
    ends = (libmp.from_rational(end.p, end.q, 4 * digits + 40, "n") for end in (near - slack, near + slack))
    return Value("exact", *map(mpmath.mp.make_mpf, ends), exact=number, digits=digits)


def certified(text, digits=15):
    return replace(exact(text, digits), kind="certified", exact=None)


def relu(digits=15, **changes):
    zero, half, one = (exact(text, digits) for text in ("0", "1/2", "1"))
    record = Signature(
        activation="relu",
        formula="max(x, 0)",
        sigma=sympy.Integer(1),
        mean=sympy.Integer(0),
        digits=digits,
        engine="mpmath",
        m1=exact("1/sqrt(2*pi)", digits),
        g1=half,
        g2=certified("1/sqrt(2)", digits),
        m2=half,
        eta=half,
        alpha_plus=one,
        alpha_minus=zero,
        tv=one,
        C=zero,
        taxonomy="A1",
        growth_exponent=one,
        lipschitz=one,
        infimum=zero,
        supremum=Value("infinite", mpmath.inf, mpmath.inf),
        g4=certified("2**(-1/4)", digits),
        m2_prime=one,
        dead_share=half,
        monotone=True,
        continuous=True,
        polynomial=False,
        jumps=(Jump(zero, zero, one),),
    )
    return replace(record, **changes)

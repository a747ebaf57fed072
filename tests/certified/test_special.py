"""Enclosures of the special functions in closed forms, against mpmath at a higher precision."""

import mpmath
import pytest
import sympy
from sympy import I, Rational, S

from symsig.certified.expressions.constants import enclose
from symsig.certified.quantities.special import OwenT, Phi, Polylog, Re, sealed
from symsig.errors import Undecided

mp = mpmath.mp.clone()
mp.prec = 400


def owen(h, a):
    integral = mp.quad(lambda t: mp.exp(-((h * t) ** 2) / 2) / (1 + t**2), mp.linspace(0, a, 9))
    return integral * mp.exp(-(mp.mpf(h) ** 2) / 2) / (2 * mp.pi)


@pytest.mark.parametrize(
    ("constant", "reference"),
    [
        (OwenT(S(2), Rational(1, 2)), lambda: owen(2, 0.5)),
        (OwenT(S(-20), S(-3) / 2), lambda: -owen(20, 1.5)),
        (Polylog(2, Rational(-1, 4)), lambda: mp.polylog(2, -0.25)),
        (Polylog(2, S(-7)), lambda: mp.polylog(2, -7).real),
        (Polylog(4, Rational(-3, 4)), lambda: mp.polylog(4, -0.75)),
        (Re((1 - I) * Polylog(2, -(1 + I) / 2)), lambda: ((1 - 1j) * mp.polylog(2, -0.5 - 0.5j)).real),
        (Re(I * Polylog(2, -3 + 2 * I)), lambda: -mp.polylog(2, -3 + 2j).imag),
        (Re(I * Phi(1 + 9 * I)), lambda: -mp.erfc(-(1 + 9j) / mp.sqrt(2)).imag / 2),
        (sympy.zeta(3), lambda: mp.zeta(3)),
        (sympy.EulerGamma, lambda: +mp.euler),
    ],
)
def test_a_special_value_is_enclosed_to_the_bits_asked_for(constant, reference):
    enclosure = enclose(sealed(constant), 160)
    assert mp.make_mpf(enclosure.lo) <= reference() <= mp.make_mpf(enclosure.hi)
    assert enclosure.has_bits(150)


def test_a_value_out_of_reach_is_undecided():
    with pytest.raises(Undecided):
        enclose(sealed(Re(I * Phi(1000 * I))))

import pytest
import sympy

from symsig import Activation
from symsig.arithmetic.engines import engine_named
from symsig.certified.quantities import lattice
from symsig.coordinates.signature.specimens import as_function
from tests.enclosures import check_encloses, mp

# E[f(u)·f(v)] at the variance q and the correlation c.
KERNELS = {
    "erf(x)": lambda q, c: 2 / mp.pi * mp.asin(2 * q * c / (1 + 2 * q)),
    "exp(x)": lambda q, c: mp.exp(q * (1 + c)),
    "sin(x) + 1": lambda q, c: 1 + mp.exp(-q) * mp.sinh(q * c),
    "x + x^2": lambda q, c: q * c + q * q * (1 + 2 * c * c),
}


def on_lattice(text, sigma, c, bits):
    (stretch,) = as_function(Activation(text), 0)
    return lattice.expectation(stretch, sigma, abs(c), int(sympy.sign(c)), bits, engine_named("auto"))


@pytest.mark.parametrize("text", KERNELS)
@pytest.mark.parametrize(("sigma", "c"), [("1/2", "7/10"), ("6/5", "-2/5"), ("1", "0." + "9" * 20)])
@pytest.mark.parametrize(("bits", "digits"), [(24, 3), (80, 19)])
def test_the_lattice_encloses_a_known_kernel(text, sigma, c, bits, digits):
    sigma, c = sympy.Rational(sigma), sympy.Rational(c)
    expected = KERNELS[text](mp.mpf(sigma.p) ** 2 / sigma.q**2, mp.mpf(c.p) / c.q)
    check_encloses(on_lattice(text, sigma, c, bits), expected, digits, 100)


@pytest.mark.parametrize("text", ["abs(sin(x))", "tanh(1000*x)", "exp(x^2/3)"])
def test_it_declines_kinks_near_poles_and_a_square_without_a_mean(text):
    assert on_lattice(text, sympy.S.One, sympy.S.Half, 60) is None

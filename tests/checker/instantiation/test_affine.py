"""The signature that the affine laws predict, against known values and mpmath."""

import mpmath
import pytest
import sympy

import symsig
from symsig import InputError


def encloses(value, number):
    """`number` itself is good to 28 decimals."""
    is_narrow = value.upper - value.lower <= 1e-15 * abs(number)
    return is_narrow and value.lower - number <= 1e-28 and number - value.upper <= 1e-28


@pytest.mark.parametrize(("a", "mean"), [(2, 0), (-2, 0.5)])
def test_the_predicted_moments_are_the_integrals_of_the_new_function(a, mean):
    change = symsig.affine("tanh", a=a, b="1/4", c=-3, d=1)
    predicted = change.predicted(sigma="1/2", mean=mean)

    def psi(x):
        return 1 - 3 * mpmath.tanh(a * x + 0.25)

    def slope(x):
        return -3 * a * mpmath.sech(a * x + 0.25) ** 2

    def average(f):
        return mpmath.quad(lambda x: f(x) * mpmath.npdf(x, mean, 0.5), mpmath.linspace(-8, 8, 17))

    with mpmath.workdps(30):
        assert encloses(predicted.m1, average(psi))
        assert encloses(predicted.m2, average(lambda x: psi(x) ** 2))
        assert encloses(predicted.g1, average(slope))
        assert encloses(predicted.g2, mpmath.sqrt(average(lambda x: slope(x) ** 2)))
        assert encloses(predicted.eta, average(lambda x: x * psi(x)))
        assert encloses(symsig.signature(change.activation, "1/2", mean).m1, average(psi))
    assert encloses(predicted.tv, 12)


def test_a_negative_scale_exchanges_the_slopes():
    predicted = symsig.affine("leaky_relu(alpha=0.25)", a=-2, c=3).predicted()
    assert (predicted.alpha_plus.exact, predicted.alpha_minus.exact) == (sympy.Rational(-3, 2), -6)


def test_the_law_for_the_compensation():
    assert symsig.affine("gelu", a=-2, c=3).predicted().C.exact == sympy.Rational(3, 8)
    assert symsig.affine("relu", b=1).predicted().C.kind == "infinite"
    assert symsig.affine("x", b=1, d=-1).predicted().C.exact == 0
    bounded = symsig.affine("sin(x)", a=2, b=1).predicted().C  # the true value is (1 + cos 1)/2
    assert bounded.kind == "unknown" and bounded.lower == 0 and 2 <= bounded.upper < 2.001


@pytest.mark.parametrize("numbers", [{"a": 0}, {"c": "1 - 1"}, {"b": "x"}])
def test_a_map_that_the_laws_do_not_cover_is_refused(numbers):
    with pytest.raises(InputError):
        symsig.affine("relu", **numbers)

import pytest
import sympy

from symsig import Activation
from symsig.certified.expressions.stable_forms import x
from symsig.exact.algebra import rational
from symsig.exact.algebra.forms import NoClosedForm


def test_a_normal_form_shows_an_identity_of_exponentials():
    assert rational.is_zero(sympy.tanh(x / 2) - 2 / (1 + sympy.exp(-x)) + 1)


def test_a_fraction_that_would_take_long_to_cancel_is_refused():
    (piece,) = Activation("asin(tanh(mish(1.3x - 1.8))/2)").pieces
    with pytest.raises(NoClosedForm, match="too large"):
        rational.factors(piece.function.derivative.derivative.expr)

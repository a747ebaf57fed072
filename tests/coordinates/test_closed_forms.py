"""Exact values in the signature, and the confirmation that stands before every closed form."""

from dataclasses import replace

import mpmath
import pytest
import sympy

from symsig import derive, signature
from symsig.coordinates.signature.closed_forms import SHAPES
from symsig.exact.algebra import rational
from symsig.exact.algebra.forms import Disagreement, Form
from symsig.exact.integrals import moments

mp = mpmath.mp.clone()
mp.dps = 80


def value(act, name, sigma=1, mean=0, digits=15):
    return getattr(signature(act, sigma, mean, digits, timeout=600), name)


def test_elu_at_a_large_sigma_is_evaluated_without_cancellation():
    found = value("elu", "m1", 100, digits=50)
    reference = 100 / mp.sqrt(2 * mp.pi) - 0.5 + mp.exp(5000) * mp.erfc(100 / mp.sqrt(2)) / 2
    assert found.kind == "exact"
    assert found.lower <= reference <= found.upper
    assert found.upper - found.lower < 1e-48
    assert float(sympy.sympify(found.to_dict()["exact"]).evalf(15)) == pytest.approx(float(reference), rel=1e-14)


def test_a_moment_far_in_the_tail_keeps_its_digits():
    found = value("relu", "m1", 1, -100)
    reference = mp.npdf(100) - 100 * mp.ncdf(-100)
    assert found.lower <= reference <= found.upper
    assert found.upper - found.lower < reference * 1e-15


def test_closed_forms_answer_where_quadrature_is_slow():
    assert value("exp(x)", "m1", "1e6").exact == sympy.exp(5 * 10**11)
    assert value("tanh", "m1").exact == 0
    assert value("selu", "m2").exact == 1


def test_owens_t_reads_back_through_sympy():
    found = value("gelu", "m2", 1, "0.5")
    reference = mp.quad(lambda z: (z * mp.ncdf(z)) ** 2 * mp.npdf(z, 0.5), [-16, -4, 0, 4, 16])
    assert found.lower <= reference <= found.upper
    assert float(sympy.sympify(found.to_dict()["exact"]).evalf(15)) == pytest.approx(float(reference), rel=1e-13)


@pytest.mark.parametrize(("act", "name"), [("exp(x^2)", "m1"), ("swish", "tv"), ("mish", "m2"), ("elu", "C")])
def test_there_is_no_exact_value_without_a_finite_closed_form(act, name):
    assert value(act, name).kind in ("certified", "infinite", "undefined")
    assert value(act, name).exact is None


def test_the_signature_of_gelu_is_exact_throughout():
    result = signature("x*(1 + erf(x/sqrt(2)))/2", timeout=600)
    assert {each.kind for each in result.coordinates.values()} == {"exact"}
    assert result.C.exact == sympy.Rational(1, 4)
    assert sympy.expand(result.m2.exact - sympy.sympify("1/3 + sqrt(3)/(6*pi)")) == 0


def test_a_long_formula_is_passed_over_without_any_algebra(monkeypatch):
    monkeypatch.setattr(rational, "Fractions", None)
    long = " + ".join(f"sigmoid({k}*x + 1)/{k + 1}" for k in range(1, 12))
    assert value(long, "m1").kind == "certified"


def test_a_wrong_moment_is_a_loud_error(monkeypatch):
    true = moments.moment

    def slightly_wrong(*arguments):
        form = true(*arguments)
        return replace(form, formula=form.formula * (1 + sympy.Rational(1, 10**12)))

    monkeypatch.setattr(moments, "moment", slightly_wrong)
    for act, sigma in (("5*relu(x)", 1), ("7*relu(x)", 1000)):
        with pytest.raises(Disagreement):
            value(act, "m2", sigma)
    with pytest.raises(Disagreement):
        derive("max(x, a*x)")


@pytest.mark.parametrize("wrong", [sympy.S(3), sympy.oo, sympy.nan])
def test_a_wrong_variation_is_a_loud_error(monkeypatch, wrong):
    monkeypatch.setitem(SHAPES, "tv", lambda *_: Form(wrong))
    with pytest.raises(Disagreement):
        derive("tanh")
    with pytest.raises(Disagreement):
        signature(f"tanh(x) + {len(str(wrong))}")

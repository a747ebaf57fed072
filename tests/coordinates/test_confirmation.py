"""Every command compares a closed form with an enclosure before it uses it, so a fault in a rule is a loud error."""

from dataclasses import replace

import pytest
import sympy

import symsig
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.reals import Between
from symsig.coordinates import kernels
from symsig.coordinates.confirmation import confirm, sample_parameters
from symsig.coordinates.varying_variance import ScaledMean
from symsig.errors import Undecided
from symsig.exact.algebra.forms import Disagreement
from symsig.exact.integrals import expectations, kernel_rules, moments

ACCURACY = Accuracy(15)

# Forms are cached, so each job has an activation that no other test uses.
FAULTS = {
    "signature": (moments, "moment", lambda: symsig.signature("101*relu(x)")),
    "derive": (moments, "moment", lambda: symsig.derive("103*max(x, a*x)")),
    "kernel": (kernel_rules, "kernel", lambda: symsig.kernel("107*relu(x)", 1, 2, "0.5")),
    "kernel at c = 1": (kernels, "expectation", lambda: symsig.kernel("109*relu(x)", 1, 2, 1)),
    "gated": (kernels, "expectation", lambda: symsig.gated("113*relu(x)", c="0.5")),
    "eval": (moments, "moment", lambda: symsig.evaluate("m1(127*relu(x))")),
    "eval of a mean": (expectations, "expectation", lambda: symsig.evaluate("E[131*G^2]")),
    "prove in the mean": (moments, "moment", lambda: symsig.prove("m1(relu, 1, mu) >= mu + 1")),
    "prove in sigma": (moments, "moment", lambda: symsig.prove("m1(relu, s) >= 1 for s > 0")),
    "prove in a parameter": (moments, "moment", lambda: symsig.prove("m2(a*relu(x)) >= 1 for a in [0.001, 0.002]")),
    "prove in a mean's parameter": (expectations, "expectation", lambda: symsig.prove("E[(G + a)^2] >= 2")),
    "prove in c": (
        kernel_rules,
        "kernel",
        lambda: symsig.prove("kernel(137*relu(x), 1, 1, c) < 9999 for c in [-1, 1]"),
    ),
}


@pytest.mark.parametrize(("module", "rule", "job"), FAULTS.values(), ids=FAULTS)
def test_a_rule_that_adds_one_is_a_loud_error(monkeypatch, module, rule, job):
    true = getattr(module, rule)

    def wrong(*arguments, **settings):
        form = true(*arguments, **settings)
        return replace(form, formula=form.formula + 1)

    monkeypatch.setattr(module, rule, wrong)
    with pytest.raises(Disagreement):
        job()


def test_a_form_that_cannot_be_compared_is_not_used(monkeypatch):
    monkeypatch.setattr(ScaledMean, "values", lambda self, integrands, sigma, accuracy: [accuracy.unknown("no bound")])
    assert symsig.evaluate("m2(139*relu(x))").kind == "unknown"


def test_a_form_is_confirmed_under_another_law_where_quadrature_fails(monkeypatch):
    true = ScaledMean.values

    def only_for_small_sigma(self, integrands, sigma, accuracy):
        return true(self, integrands, sigma, accuracy) if sigma < 2 else [accuracy.unknown("no bound")]

    monkeypatch.setattr(ScaledMean, "values", only_for_small_sigma)
    assert symsig.evaluate("m2(x, 30, 40)").exact == 2500


@pytest.mark.parametrize("derived", [sympy.S(2), sympy.oo, -sympy.oo, sympy.nan], ids=str)
@pytest.mark.parametrize("truth", [sympy.S(2), sympy.oo, -sympy.oo, sympy.nan], ids=str)
def test_a_number_an_infinity_and_no_value_each_agree_only_with_themselves(derived, truth):
    if derived is truth:
        assert confirm("it", derived, ACCURACY.exact(truth)) is None
    else:
        with pytest.raises(Disagreement):
            confirm("it", derived, ACCURACY.exact(truth))


def test_a_wide_enclosure_on_either_side_confirms_nothing():
    with pytest.raises(Undecided):
        confirm("it", sympy.S.One, ACCURACY.unknown("no bound"))
    with pytest.raises(Undecided):
        confirm("it", Between("a", sympy.S.Zero, sympy.S(2)), ACCURACY.exact(sympy.S.One))


@pytest.mark.parametrize("ends", ["-oo oo", "0 oo", "-oo -100", "100 101", "-1/1000 1/1000", "-oo 1/1000", "3 pi"])
def test_samples_lie_inside_their_ranges_and_differ(ends):
    least, most = map(sympy.S, ends.split())
    samples = set(sample_parameters([Between(name, least, most) for name in "abcd"]).values())
    assert len(samples) == 4
    assert all(least < sample < most for sample in samples)

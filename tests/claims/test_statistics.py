"""P, Var, std and hermite, and extremes up to an open end, against mpmath."""

import mpmath
import pytest

import symsig
from tests.enclosures import check_encloses

mp = mpmath.mp.clone()
mp.dps = 30


def average(function):
    return mp.quad(lambda z: function(z) * mp.npdf(z), mp.linspace(-12, 12, 7))


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("P(G > 1)", lambda: mp.ncdf(-1)),
        ("P[tanh(2*G) < 0.5 and G > -1]", lambda: mp.ncdf(mp.atanh(0.5) / 2) - mp.ncdf(-1)),
        ("Var[relu(G)]", lambda: (1 - 1 / mp.pi) / 2),
        ("std(relu, 2)", lambda: mp.sqrt(2 - 2 / mp.pi)),
        ("std(exp, sigma=0.5, mean=1)", lambda: mp.exp(1.125) * mp.sqrt(mp.expm1(0.25))),
        ("hermite(relu, 0)", lambda: mp.npdf(0)),
        ("hermite(exp, 6, 2)", lambda: mp.exp(2) * 64 / mp.sqrt(720)),
        ("hermite(tanh, 3)", lambda: average(lambda z: mp.tanh(z) * (z**3 - 3 * z)) / mp.sqrt(6)),
        ("inf(x*log(x), 0, inf)", lambda: -1 / mp.e),
        ("sup(2*sin(x)/x, 0, 1)", lambda: mp.mpf(2)),
        ("sup(log(x), 0, 3)", lambda: mp.log(3)),
    ],
)
def test_a_term_is_enclosed(term, expected):
    check_encloses(symsig.evaluate(term, timeout=600), expected(), 15)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Var[a*G + b] == a^2", "proved"),
        ("P(G > t) <= exp(-t^2/2) for t > 0", "proved"),
        ("hermite(relu, 1, s) == s/2 for s > 0", "proved"),
        ("sup(sin(x)/x, 0, 1) == 1", "proved"),
        ("inf(log(x), 0, 1) > -100", "refuted"),
        ("P(x + 1)^2 == P*(x + 1)^2", "proved"),
    ],
)
def test_a_claim_is_decided_with_nothing_assumed(claim, verdict):
    decision = symsig.prove(claim, timeout=600)
    assert (decision.verdict, decision.assumed) == (verdict, ())


@pytest.mark.parametrize(
    ("term", "cause"),
    [
        ("P(2*(G > 1))", "condition"),
        ("hermite(tanh, 1.5)", "whole number"),
        ("hermite(tanh, 101)", "whole number"),
        ("sup(log(x), -1, 1)", "not defined"),
    ],
)
def test_a_misuse_is_refused(term, cause):
    with pytest.raises(symsig.InputError, match=cause):
        symsig.evaluate(term)

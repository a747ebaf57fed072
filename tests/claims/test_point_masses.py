"""A mean of a derivative leaves out point masses, and says so. The gains are worked out by hand from the density."""

import re
from statistics import NormalDist

import pytest

import symsig
from tests.cli.test_commands import FORMATS, run

density = NormalDist().pdf


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_the_mass_that_is_left_out(form):
    result = run("eval", "E[relu''(G)]", "--format", form)
    assert result.exit_code == 0
    assert "0.3989" in result.stdout


@pytest.mark.parametrize(
    ("term", "gain"),
    [
        ("E[relu''(G)]", density(0)),
        ("g1(step)", density(0)),
        ("g1(step, 2, 1)", density(1 / 2) / 2),
        ("g1(sign, 0.5)", 2 * density(0) / 0.5),
        ("E[relu''(2*G + 1)]", density(1 / 2) / 2),
        ("E[relu''(1 - G/2)]", density(2) / 0.5),
        ("E[3*G^2*relu''(G - 1)]", 3 * density(1)),
        ("E[relu''(G^2 - 1)]", 2 * density(1) / 2),
        ("E[hardtanh''(G + 1)]", density(2) - density(0)),
        ("E[f''(G)] where f(t) = abs(t)", 2 * density(0)),
    ],
)
def test_the_value_is_zero_and_the_note_gives_the_gain(term, gain):
    value = symsig.evaluate(term)
    assert (value.kind, value.exact) == ("exact", 0)
    (note,) = value.notes
    assert float(re.search(r"would gain (\S+)\.$", note)[1]) == pytest.approx(gain, rel=1e-9)


@pytest.mark.parametrize(
    ("term", "words"), [("E[relu'''(G)]", "the derivative of a point mass."), ("E[relu''(G)^2]", "1 at 0.")]
)
def test_a_mass_without_a_mean_is_named_without_a_gain(term, words):
    (note,) = symsig.evaluate(term).notes
    assert note.endswith(words)


@pytest.mark.parametrize(
    "term", ["E[relu'(G)]", "g1(relu)", "E[elu''(G)]", "E[G*relu''(G)]", "E[relu''(G)] if 1 > 2 else 3"]
)
def test_there_is_no_note_where_nothing_is_left_out(term):
    value = symsig.evaluate(term)
    assert (value.kind != "unknown", value.notes) == (True, ())


@pytest.mark.parametrize(
    ("claim", "verdict", "words"),
    [
        ("E[relu''(G)] == 0", "proved", "gain 0.3989"),
        ("g1(step) > 0.3", "refuted", "gain 0.3989"),
        ("g1(step, s) == 0 for s > 0", "proved", "1 at 0"),
        ("E[leaky_relu''(G, alpha=a)] == 0", "proved", "wherever its function jumps"),
    ],
)
def test_a_verdict_has_the_note(claim, verdict, words):
    decision = symsig.prove(claim, timeout=600)
    (note,) = decision.notes
    assert (decision.verdict, words in note) == (verdict, True)


def test_a_parameter_alone_brings_no_note():
    decision = symsig.prove("E[leaky_relu'(G, alpha=a)] == (1 + a)/2", timeout=600)
    assert (decision.verdict, decision.notes) == ("proved", ())

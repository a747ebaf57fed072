"""With a fault in what is not trusted, a false claim is not proved, unless the faulty step is named as assumed.

Each claim is false, and would be true if the corrupted result were right.
"""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import pytest
import sympy

import symsig
from symsig.claims.search import witnesses
from symsig.claims.search.covering import Covering
from symsig.claims.search.signs.strategies import SignSearch
from symsig.claims.search.valuing import Valuer
from symsig.claims.terms import quantities
from symsig.claims.terms.translation import Translator
from symsig.exact import shape_rules
from symsig.exact.algebra.forms import Disagreement
from symsig.exact.integrals import expectations, moments
from symsig.runtime.caches import clear_caches
from symsig.verify.algebra.expressions import ZERO
from symsig.verify.rules import steps

# What is done to a number, and to the text of a term.
CORRUPTIONS = {
    "add 1": (lambda value: value + 1, "({}) + 1"),
    "flip a sign": (lambda value: value * -1, "-({})"),
    "scale": (lambda value: value * (1 + Fraction(1, 10**60)), "({})*(1 + 1e-60)"),
}
corruptions = pytest.mark.parametrize(("corrupt", "spelled"), CORRUPTIONS.values(), ids=CORRUPTIONS)


@pytest.fixture
def inject(monkeypatch):
    """Puts `fault(honest, ...)` in the place of a function, except inside itself. The test has to reach it."""
    calls, active = [], []

    def injected(owner, name, fault):
        honest = getattr(owner, name)

        def faulty(*arguments, **options):
            if active:
                return honest(*arguments, **options)
            calls.append(name)
            active.append(name)
            try:
                return fault(honest, *arguments, **options)
            finally:
                active.clear()

        monkeypatch.setattr(owner, name, faulty)

    clear_caches()
    yield injected
    monkeypatch.undo()
    clear_caches()
    assert calls


def decide(claim):
    return symsig.prove(claim, timeout=600)


def blind(covering):
    """It notices no failure of the claim."""
    return replace(covering, refute=lambda point: None, gaps=[])


def check_stopped_by_the_verifier(claim):
    decision = decide(claim)
    assert decision.verdict == "unknown"
    assert "not verified" in decision.reason


def check_not_proved_silently(claim, subject):
    decision = decide(claim)
    assert not decision or any(subject in statement for statement in decision.assumed), decision


@corruptions
@pytest.mark.parametrize(("left", "right"), [("tanh(x)", "2*sigmoid(2*x) - 1"), ("sin(x)^2", "1 - cos(x)^2")])
def test_a_search_that_proves_another_goal_is_stopped(inject, corrupt, spelled, left, right):
    """The claim is corrupted, and the search is given the true one."""
    true = symsig.prove(f"{left} == {right}").certificate.proof.lemmas[-1]
    inject(SignSearch, "prove", lambda honest, search, goal: honest(search, replace(goal, expr=true.expr)))
    check_stopped_by_the_verifier(f"{spelled.format(left)} == {right}")


@corruptions
@pytest.mark.parametrize(("term", "value"), [("m2(relu, s)", "s^2/2"), ("sup(-x^2 + 2)", "2"), ("E[G^4]", "3")])
def test_a_search_that_misvalues_a_quantity_is_stopped(inject, corrupt, spelled, term, value):
    def misvalued(honest, valuer, quantity, arguments, region):
        lemma, valued = honest(valuer, quantity, arguments, region)
        return lemma, region.valuing((quantity, arguments), corrupt(valued.value((quantity, arguments))))

    inject(Valuer, "_from_pieces", misvalued)
    check_stopped_by_the_verifier(f"{term} == {spelled.format(value)}" + " for s > 0" * ("s" in value))


@corruptions
def test_a_misplaced_cut_does_not_hide_the_point_at_which_a_claim_fails(inject, corrupt, spelled):
    def misplaced(honest, covering, name, cuts, region):
        split = honest(blind(covering), name, cuts, region)
        return replace(split, points=tuple(map(corrupt, cuts)), parts=(split.parts[0], None, split.parts[2]))

    inject(Covering, "_split", misplaced)
    check_stopped_by_the_verifier("(1 if x == 1 else 0) < 1")


@corruptions
def test_a_misplaced_witness_is_stopped(inject, corrupt, spelled):
    def moved(honest, *arguments):
        proof = honest(*arguments)
        return proof and replace(proof, step=replace(proof.step, values=tuple(map(corrupt, proof.step.values))))

    inject(witnesses, "simplest", moved)
    check_stopped_by_the_verifier("(x - 1)^2 > 0")


@pytest.mark.parametrize("filling", [(), (None,), (steps.Proof(steps.Evident()),), (steps.Proof(steps.Absurd(ZERO)),)])
@pytest.mark.parametrize(
    ("claim", "index"),
    [("relu(x) == x", 0), ("(1e-60 if x == 0 else 0) == 0", 1), ("x/x == 1", 1), ("relu(x)*1e-60 <= 0", 2)],
)
def test_a_search_that_drops_the_region_where_a_claim_fails_is_stopped(inject, claim, index, filling):
    def dropped(honest, covering, name, cuts, region):
        split = honest(blind(covering), name, cuts, region)
        return replace(split, parts=(*split.parts[:index], *filling, *split.parts[index + 1 :]))

    inject(Covering, "_split", dropped)
    check_stopped_by_the_verifier(claim)


CLOSED_FORMS = {
    "a moment": (moments, "moment", "m2(erf)", "2*asin(2/3)/pi", "m2(erf"),
    "a mean": (expectations, "expectation", "E[erf(G)^2]", "2*asin(2/3)/pi", "E[erf(G)^2]"),
    "C": (shape_rules, "compensation", "C(swish)", "pi^2/12", "C(swish"),
}
closed_forms = pytest.mark.parametrize(
    ("module", "rule", "term", "value", "subject"), CLOSED_FORMS.values(), ids=CLOSED_FORMS
)


def corrupted_form(corrupt):
    return lambda honest, *arguments: replace(form := honest(*arguments), formula=corrupt(form.formula))


@corruptions
@closed_forms
def test_a_wrong_closed_form_is_named_as_assumed(
    inject, monkeypatch, corrupt, spelled, module, rule, term, value, subject
):
    """The comparison with an enclosure is switched off, so that the wrong form gets as far as it can."""
    monkeypatch.setattr(quantities, "confirm", lambda *_: None)
    inject(module, rule, corrupted_form(corrupt))
    check_not_proved_silently(f"{term} == {spelled.format(value)}", subject)


def test_a_fault_too_small_to_see_is_proved_on_the_wrong_assumption(inject):
    inject(shape_rules, "compensation", corrupted_form(CORRUPTIONS["scale"][0]))
    decision = decide("C(swish) > pi^2/12")
    (statement,) = decision.assumed
    assert decision.verdict == "proved"
    assert statement.startswith("C(swish(x)) = ") and str(10**60 + 1) in statement


def test_a_closed_form_that_drops_a_piece_is_a_failure_of_symsig(inject):
    inject(expectations, "expectation", lambda honest, pieces, *law: honest(pieces[1:], *law))
    with pytest.raises(Disagreement):
        symsig.evaluate("E[exp(G) if G < 0 else G]")
    with suppress(Disagreement):
        assert not decide("E[exp(G) if G < 0 else G] == 1/sqrt(2*pi)")


def test_a_wrong_moment_in_a_varying_mean_proves_nothing(inject):
    inject(moments, "moment", corrupted_form(CORRUPTIONS["add 1"][0]))
    with pytest.raises(Disagreement):
        symsig.evaluate("m1(relu, 1, 2)")
    with suppress(Disagreement):
        assert not decide("m1(relu, 1, mu) >= mu + 1")


@corruptions
def test_a_wrong_translation_from_sympy_is_named_as_assumed(inject, corrupt, spelled):
    inject(Translator, "from_sympy", lambda honest, *arguments: corrupt(honest(*arguments)))
    check_not_proved_silently(f"C(swish) == {spelled.format('pi^2/12')}", "C(swish(x)) = ")


@pytest.mark.parametrize("corrupt", [*(row[0] for row in CORRUPTIONS.values()), lambda value: sympy.S.Zero])
def test_a_wrong_translation_to_sympy_is_named_as_assumed(inject, corrupt):
    inject(Translator, "to_sympy", lambda honest, *arguments: corrupt(honest(*arguments)))
    check_not_proved_silently("(2 + sqrt(5))^(1/3) - (sqrt(5) - 2)^(1/3) > 1", "(sqrt(5) - 2)^(1/3)")

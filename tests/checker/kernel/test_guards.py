"""Each guard of the kernel blocks a false statement. The side conditions are tried through scripts."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

from symsig.checker import kernel
from symsig.checker.kernel import calculus, convergence, expectation, gate, laws, logic, order
from symsig.checker.kernel.nodes import FLOOR, ONE, TRUE, ZERO, G, Node, Refused, X, curve, equal, make
from symsig.checker.tactics.prover import Prover
from tests.checker.replaying import block

a, F, G2 = Node("variable", data="a"), Node("function", data="F"), Node("gaussian", data=2)
W = Node("family", data=0)
A_IS_ZERO = logic.assume(equal(a, ZERO))


def mean(term):
    return make("mean", term)


def constant_has_its_mean():
    return Prover().prove(equal(mean(a), a))


def converging(f, value=ZERO):
    return logic.cite(make("implies", equal(ZERO, ZERO), make("tends", f, value)), "the test", ())


def bounded(f, start):
    return logic.cite(make("all", make("implies", make("<", start, X), make("<=", abs(f(X)), ONE))), "the test", ())


ESCAPING = curve(make("if", make("<", X, G), ONE, ZERO))

# What would follow without the guard, how to ask for it, and the words with which the guard refuses.
GUARDS = {
    "E[G] = 1, from G = 1": (lambda: logic.assume(equal(G, ONE)), "cannot speak of a Gaussian"),
    "anything at all": (
        lambda: logic.Theorem(frozenset(), equal(ONE, ZERO), frozenset(), object()),
        "only from a rule",
    ),
    "all a are 0": (lambda: logic.generalize(a, A_IS_ZERO), "not arbitrary"),
    "1 = 0, from a = 0": (lambda: logic.instantiate(A_IS_ZERO, {a: ONE}), "not arbitrary"),
    "E[G] = G": (lambda: logic.instantiate(constant_has_its_mean(), {a: G}), "captured"),
    "E[G] = G, under for all": (lambda: logic.specialize(logic.generalize(a, constant_has_its_mean()), G), "captured"),
    "E[1] = 0": (lambda: logic.instantiate(expectation.linear(ZERO), {ZERO: ONE}), "only a variable"),
    "an instance that a binder captures": (
        lambda: logic.specialize(logic.generalize(a, logic.arith(TRUE)), X),
        "belongs",
    ),
    "x is bounded by 0": (lambda: calculus.dominated(A_IS_ZERO, curve(X), curve(ZERO)), "not the bound"),
    "exp(G^3) is tame": (lambda: calculus.growth(curve(F(G)), curve(ZERO)), "hold no Gaussian"),
    "any function has a derivative": (lambda: calculus.derive(curve(F(X)), {}), "not known to be a primitive"),
    "a point mass is continuous": (
        lambda: calculus.derive(curve(make("if", equal(X, a), ONE, ZERO)), {}),
        "inequality",
    ),
    "E[G*G] = E[0]": (
        lambda: expectation.parts(calculus.derive(curve(G), {})),
        "do not hold themselves",
    ),
    "a strict bound from a disequation": (
        lambda: expectation.monotone(logic.arith(~equal(G * G, -ONE))),
        "only <= and ==",
    ),
    "E[G^2] = E[G^4]": (lambda: expectation.law(G * G, {G: G * G}), "linear form"),
    "E[G*G2] = E[G2*G2]": (lambda: expectation.law(G * G2, {G: G2}), "each Gaussian"),
    "E[G^2] = E[G]^2": (lambda: expectation.independent(G, G), "share a Gaussian"),
    "a mean that depends on G": (lambda: expectation.parts_above(curve(ONE), curve(ZERO), G), "hold no Gaussian"),
    "a score with a random scale": (lambda: expectation.score(curve(X), G), "hold no Gaussian"),
    "a density with a random function": (lambda: expectation.density(curve(G * X), curve(X)), "hold no Gaussian"),
    "E[G(0)] = G(0)": (lambda: logic.instantiate(constant_has_its_mean(), {a: W(ZERO)}), "captured"),
    "E[G(0)] = 1, from G(0) = 1": (lambda: logic.assume(equal(W(ZERO), ONE)), "cannot speak of a Gaussian"),
    "E[G(0)*G(0)] = E[G(0)]^2": (lambda: expectation.independent(W(ZERO), W(a)), "share a Gaussian"),
    "E[G(0)*G] = E[G*G]": (lambda: laws.member(W(ZERO) * G, W(ZERO), G), "does not hold yet"),
    "a member that is chosen by its value": (lambda: laws.member(W(ZERO), W(W(ZERO)), G), "holds no Gaussian"),
    "E[F(0)] = E[G]": (lambda: laws.member(F(ZERO), F(ZERO), G), "member of a family"),
    "a sign has the law of G": (lambda: laws.same_law(G, {G: G / abs(G)}, {G: G}), "linear form"),
    "1 has the law of G": (lambda: laws.same_law(G, {G: ONE}, {G: G}), "linear form"),
    "a product has the law of G": (lambda: laws.same_law(G, {G: G * G2}, {G: G}), "linear form"),
    "a sum of random length is Gaussian": (
        lambda: laws.same_law(G, {G: make("sum", curve(W(X)), G2)}, {G: G}),
        "linear form",
    ),
    "a chosen member is Gaussian": (lambda: laws.same_law(G, {G: W(W(ZERO))}, {G: G}), "linear form"),
    "E[G*G2] = E[G2*G2], by covariances": (lambda: laws.same_law(G * G2, {G: G}, {G: G2}), "each Gaussian"),
    "E[0] = E[G*G], by a tower": (lambda: laws.tower(curve(X * G), G), "does not hold yet"),
    "a bound that starts at a random point": (
        lambda: convergence.dominated_convergence(converging(ESCAPING), bounded(ESCAPING, G), ESCAPING, ONE, G),
        "hold no Gaussian",
    ),
    "convergence without a bound": (
        lambda: convergence.dominated_convergence(converging(ESCAPING), A_IS_ZERO, ESCAPING, ONE, ZERO),
        "not the bound",
    ),
    "the limit of another function": (
        lambda: convergence.dominated_convergence(
            converging(curve(ONE), ONE), bounded(ESCAPING, ZERO), ESCAPING, ONE, ZERO
        ),
        "does not give the limit",
    ),
    "a null set that moves with G": (
        lambda: convergence.almost_everywhere(curve(abs(X - G)), curve(ONE)),
        "hold no Gaussian",
    ),
    "one polynomial bound for all G": (lambda: calculus.polynomial_bound(curve(G)), "hold no Gaussian"),
    "induction over functions": (lambda: order.induction(Node("all_functions", (TRUE,))), "property of one number"),
    "a certified claim about floor": (
        lambda: logic.certify(equal(FLOOR(ONE), ZERO), lambda _: True),
        "cannot be certified",
    ),
    "a certified claim about any a": (lambda: logic.certify(equal(a, ZERO), lambda _: True), "without variables"),
    "a certified claim that is false": (lambda: logic.certify(equal(ONE, ZERO), lambda _: False), "is false"),
    "a = 0, by a hypothesis that is not stated": (
        lambda: gate.establish(gate.Statement((), equal(a, ZERO)), A_IS_ZERO, logic.arith(TRUE), {}, logic.arith(TRUE)),
        "does not conclude exactly",
    ),
}


@pytest.mark.parametrize("falsehood", GUARDS)
def test_a_guard_refuses(falsehood):
    attempt, words = GUARDS[falsehood]
    with pytest.raises(Refused, match=words):
        attempt()


STEP = "heaviside(x)"

# A false statement with the one side condition that it breaks, and beside it a true one that takes the same steps.
SIDE_CONDITIONS = {
    "pieces must meet": ("show ({} if x > 0 else 0) is a primitive of (1 if x > 0 else 0)", "x + 1", "x"),
    "a divisor has no zero": ("show true|have 1/({0}) is a primitive of -2*x/({0})/({0})", "x^2", "x^2 + 1"),
    "a root has a positive argument": ("show true|have sqrt({0}) is a primitive of x/sqrt({0})", "x^2", "x^2 + 1"),
    "parts needs a primitive": ("let f(x) = {}|show E[G*f(G)] == E[f'(G)]|qed by parts(f)", STEP, "relu(x)"),
    "parts needs tameness": (
        "function f|assume f is a primitive of f'|assume {}|show true|have E[G*f(G)] == E[f'(G)] by parts(f)",
        "true",
        "f' is tame",
    ),
    "linearity needs tameness": ("function f|assume {}|show true|have E[f(G) + 1] == E[f(G)] + 1", "true", "f is tame"),
    "order needs tameness": (
        "function f|assume {}|show true|have E[1] <= E[1 + abs(f(G))] by expect(1 <= 1 + abs(f(G)))",
        "true",
        "f is tame",
    ),
    "leibniz needs tameness": (
        "function f|assume f is a primitive of f'|assume {}|show true|have E[f(x + G)] is a primitive of E[f'(x + G)]",
        "true",
        "f' is tame",
    ),
    "the chain rule needs a bounded slope": (
        "function f|assume f is a primitive of f'|assume {}|show f(x^2) is a primitive of 2*x*f'(x^2)",
        "true",
        "f' is tame",
    ),
    "an inverse is not tame by its form": ("function f|assume f is tame|show true|have {} is tame", "1/f(x)", "f(x)/2"),
    "a primitive grows like its slope": (
        "function f|assume f is a primitive of f'|assume {}|show f is tame",
        "true",
        "f' is tame",
    ),
    "only a tame function has a primitive": (
        "function f|assume {}|show exists function F: F is a primitive of f|qed by antiderivative(f)",
        "true",
        "f is tame",
    ),
    "only one point is excepted": ("show x is a primitive of (5 if {} else 1)|qed by except_at(0)", "x <= 0", "x == 0"),
    "the mean value runs forwards": ("show 0*({0}) <= {0}|qed by mean_value(0*x, 0, {0}, 1)", "-1", "1"),
    "the slope stays below its bound": (
        "real t|assume t > 0|show t <= {0}*t|qed by mean_value(x, 0, t, {0})",
        "1/2",
        "2",
    ),
    "a zero needs a change of sign": (
        "show exists t: 0 <= t and t <= 2 and t*t + {0} == 0|qed by intermediate(x*x + {0}, 0, 2)",
        "1",
        "-2",
    ),
    "a law keeps the variance": ("show E[G^2] == E[({0}*G)^2]|qed by law(G^2, G = {0}*G)", "2", "(-1)"),
    "a law keeps independence": ("show E[G*G2] == E[G2*{0}]|qed by law(G*G2, G = {0})", "G2", "G3"),
    "a score needs a scale": (
        "let D = E[(G^2 - 1)*abs({0}*G)]/{0}|show true|have has_derivative(E[abs(x*G)], {0}, D) by score(abs(x), {0})",
        "0",
        "1",
    ),
    "induction needs its start": ("real n|assume n is whole|show n >= {0}|qed by induction(x >= {0}, n)", "1", "0"),
    "induction needs its step": ("real n|assume n is whole|show n <= {0}*n|qed by induction(x <= {0}*x, n)", "0", "2"),
    "induction reaches whole numbers only": (
        "real n|assume {}|show sum(1, i < n) == n|qed by induction(sum(1, i < x) == x, n)",
        "n >= 0",
        "n is whole",
    ),
    "a sum grows from a whole length": (
        "real n|assume {}|show sum(1, i < n + 1) == sum(1, i < n) + 1",
        "n < 5",
        "n is whole",
    ),
    "floor moves by whole steps": ("real t|show floor(t + {0}) == floor(t) + {0}", "1/2", "3"),
    "the terms of a sum are defined": ("show sum(1/(i - {0}), i < 3) == sum(1/(i - {0}), i < 3)", "2", "3"),
    "a supremum needs a bound": ("show true|obtain s with true by supremum(x {} 0, 0, 1)", ">=", "<="),
    "a supremum needs a member": ("show true|obtain s with true by supremum(x*x {} 0, 0, 1)", "<", "<="),
    "a whole family is not tame": ("show true|have {} is tame", "G(x)", "x*G(3)"),
    "a sum of random length is not tame": ("show true|have sum(exp(i), i < {}) is tame", "G", "5"),
    "the term of an average is defined": ("show average(0/({0}), G) == average(0/({0}), G)", "G", "2"),
    "a sum is as tame as its terms": (
        "function f|assume {}|show true|have sum(f(G(i)), i < 3) is tame",
        "true",
        "f is tame",
    ),
    "an average is as tame as its term": (
        "function f|assume {}|show average(f(G), G) == average(f(G), G)",
        "true",
        "f is tame",
    ),
    "exp grows moderately only of a linear term": (
        "show E[exp({0})] >= 0|qed by expect(0 <= exp({0}))",
        "G^2",
        "3*abs(G)",
    ),
    "moderate functions do not compose": ("function f|assume f is {}|show f(exp(x)) is moderate", "moderate", "tame"),
    "a product of Gaussians is not linear": ("show exp(x{}G) is moderate", "*", " + "),
    "a moderate function is not tame": ("function f|assume f is moderate|show f is {}", "tame", "moderate"),
    "only a tame function has a polynomial bound": (
        "function f|assume f is {}|show true|qed by polynomial_bound(f)",
        "moderate",
        "tame",
    ),
    "a logarithm has a positive argument": ("show true|have log({0}) is a primitive of 2*x/({0})", "x^2", "x^2 + 1"),
    "a power is a primitive for a positive exponent": ("show true|qed by power({})", "0", "1/3"),
    "one law needs equal covariances": (
        "show E[abs(G1)*abs({0})] == E[abs(G1)*abs(G2)]|qed by parts(1), parts(x), same_law(abs(G1)*abs(G2), G2 = {0})",
        "G1",
        "-G3",
    ),
    "a member is replaced where it stands": (
        "show E[G(0)*G({0})] == 0|qed by parts(1), member(G(0)*G({0}), G(0), G)",
        "1/2",
        "1",
    ),
    "a tower needs an integrable term": (
        "function f|assume {}|show true|qed by tower(f(G1*G2), G2)",
        "true",
        "f is tame",
    ),
    "dominated convergence needs an integrable bound": (
        "function f|assume {}|show true|have for all x > 1: abs(f(G)) <= abs(f(G))"
        '|have f(G) tends to f(G) as x -> oo by cite("it is constant")'
        "|qed by dominated_convergence(f(G), f(G), abs(f(G)), 1)",
        "true",
        "f is tame",
    ),
    "dominated convergence excepts a null set only": (
        'show true|have {0} == 0 implies 1 tends to 1 as x -> oo by cite("it is constant")'
        "|qed by dominated_convergence(1, 1, 1, 0, {0})",
        "1",
        "0*G",
    ),
    "only a primitive has a derivative": ("show true|qed by almost_everywhere({})", STEP, "relu(x)"),
    "tv bounds the variation from itself on": (
        "show variation_at_most(gelu', {0})|have 1.5 < tv(gelu) <= 2 by certify|qed by total_variation(gelu, {0})",
        "1.5",
        "2",
    ),
    "a density needs its primitive": (
        "function H|assume H is a primitive of {}|show H(x) - H(-x) tends to E[1] as x -> oo"
        '|example H = Phi by cite("the definition")|qed by density(1, H)',
        "2*gaussian_density(x)",
        "gaussian_density(x)",
    ),
}


@pytest.mark.parametrize("guard", SIDE_CONDITIONS)
def test_a_side_condition_tells_false_from_true(guard):
    script, false, true = SIDE_CONDITIONS[guard]
    assert block(*script.format(false).split("|")).verdict == "rejected"
    outcome = block(*script.format(true).split("|"))
    assert outcome.verdict == "proved", outcome.failure


# It is 0 everywhere, but only its first half is read as a power, so its slope at 0 counts as 9.
CANCELLING = "9*abs(x)^sqrt(1) - 9*(({}) if abs(x) == 0 else exp(log(abs(x))*sqrt(1)))".format(
    "1 if sqrt(1) == 0 else 0 if 0 < sqrt(1) else 1/0"
)


@pytest.mark.parametrize("function", ["x if x < 0 else 0 if x <= 0 else x", "selu", f"gelu(x) + {CANCELLING}"])
def test_tv_is_no_bound_for_a_slope_with_a_stray_value(function):
    """The first two slopes are positive, and count as 0 at 0."""
    outcome = block("show true", f"qed by total_variation({function}, 9)")
    assert outcome.verdict == "unknown" and "not between its two limits" in outcome.failure.message


def test_the_kernel_is_small_and_has_no_assert():
    sources = [path.read_text(encoding="utf-8") for path in Path(kernel.__file__).parent.glob("*.py")]
    assert sum(len(source.splitlines()) for source in sources) <= 1400
    assert not [node for source in sources for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Assert)]


WITHOUT_SYMPY = """
import sys, pathlib, symsig
from symsig.checker.replay.library import Library

library, script = Library(), pathlib.Path(sys.argv[1])
print([library.outcome(entry).verdict for entry in library.load(script).entries], "sympy" in sys.modules)
print([each.verdict for each in symsig.check(script, only="right")], "sympy" in sys.modules)
print([each.verdict for each in symsig.check(script)])
"""


def test_without_assertions_and_without_sympy_a_false_step_is_still_rejected(tmp_path):
    """Only the search for a counterexample, which `check` starts once a theorem has failed, may load sympy."""
    script = tmp_path / "both.proof"
    script.write_text("theorem right\n real x\n show x*x >= 0\n\ntheorem wrong\n real x\n show x/x == 1\n")
    command = [sys.executable, "-O", "-c", WITHOUT_SYMPY, script]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert run.stdout.splitlines() == ["['proved', 'rejected'] False", "['proved'] False", "['proved', 'rejected']"]

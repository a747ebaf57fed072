"""What each rule of the kernel concludes is true of random concrete functions, by an independent integrator."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

from symsig.checker.kernel import calculus, convergence, expectation, laws, logic, order
from symsig.checker.kernel.nodes import (
    EXP,
    FLOOR,
    LOG,
    ONE,
    ZERO,
    G,
    Node,
    Refused,
    X,
    curve,
    equal,
    make,
    number,
    replaced,
    whole,
)
from symsig.checker.kernel.normal import normal
from tests.checker.kernel.numerics import holds, value

F, f = (Node("function", data=name) for name in ("F", "f"))
a, b, c = (Node("variable", data=name) for name in "abc")
G2 = Node("gaussian", data=2)
ARGUMENT = Node("bound", data=1)  # x, from inside a sum or an average
W = Node("family", data=0)
OUTER, SLOPE = curve(F(X)), curve(f(X))
GIVEN = {normal(OUTER): SLOPE}
PRIMITIVE = logic.assume(make("primitive", OUTER, SLOPE))


@pytest.fixture(params=range(4))
def world(request):
    """F is a primitive of f, with a kink, a wave and a quadratic part."""
    generator = random.Random(request.param)
    p, q, r, k, *numbers = (generator.choice((-1, 1)) * generator.uniform(0.4, 1.4) for _ in range(7))
    return {
        F: lambda x: p * np.maximum(x - k, 0) + q * np.sin(2 * x + r) + r * x**2 / 4,
        f: lambda x: p * (x > k) + 2 * q * np.cos(2 * x + r) + r * x / 2,
        **dict(zip((a, b, c), numbers, strict=True)),
    }


def result(theorem):
    return theorem.conclusion.args[1] if theorem.conclusion.op == "implies" else theorem.conclusion


def derived(body):
    return logic.assume(result(calculus.derive(curve(body), GIVEN)))


def with_gaussians(body):
    """That the formal derivative is a true one at every value of the Gaussians, which no hypothesis may say."""
    rule = calculus.derive(curve(body), GIVEN)
    return logic.arith(result(rule), [rule, PRIMITIVE])


def with_gaussians_and_exp(body):
    rule = calculus.derive(curve(body), {normal(curve(EXP(X))): curve(EXP(X))})
    return logic.arith(result(rule), [rule, calculus.exponential()])


HALF, TWO, THREE = number(Fraction(1, 2)), number(2), number(3)
FORM = make("sum", curve(F(X) / THREE * W(X)), TWO)
LENGTH = make("root", F(ZERO) * F(ZERO) + F(ONE) * F(ONE)) / THREE
RULES = {
    "tame": lambda: calculus.tame(curve(F(a * X * X) * abs(f(X)) + make("root", ONE + X * X))),
    "growth": lambda: calculus.growth(OUTER, SLOPE),
    "derive: product and chain": lambda: calculus.derive(curve(F(a * X + b) * F(X * X) * X), GIVEN),
    "derive: inverse and root": lambda: calculus.derive(curve(X / make("root", ONE + F(X) * F(X))), GIVEN),
    "derive: pieces": lambda: calculus.derive(curve(abs(F(X) - b)), GIVEN),
    "except_at": lambda: calculus.except_at(OUTER, SLOPE, curve(make("if", equal(X, a), c, f(X))), a),
    "mean_value": lambda: calculus.mean_value(OUTER, SLOPE, a, a + ONE, number(6)),
    "exponential": calculus.exponential,
    "linear": lambda: expectation.linear((a * F(G) + b) * (G - c * f(G))),
    "monotone": lambda: expectation.monotone(logic.arith(make("<=", F(G) * G, abs(F(G) * G)))),
    "parts": lambda: expectation.parts(derived(F(a * X + b))),
    "parts: beside another Gaussian": lambda: expectation.parts(with_gaussians(F(a * X + G2))),
    "parts_above": lambda: expectation.parts_above(OUTER, SLOPE, a),
    "leibniz": lambda: expectation.leibniz(with_gaussians(F(X + a * G))),
    "law": lambda: expectation.law(F(G) * F(a * G), {G: (number(3) * G - number(4) * G2) / number(5)}),
    "independent": lambda: expectation.independent(F(a * G), F(G2 + b)),
    "score": lambda: expectation.score(OUTER, a),
    "tame: a sum and an average": lambda: calculus.tame(
        curve(make("sum", curve(F(X * ARGUMENT)), THREE) * make("average", curve(F(X + ARGUMENT))))
    ),
    "moderate": lambda: calculus.moderate(curve(EXP(a * abs(X) + b) * F(EXP(c * X)))),
    "derive: logarithm": lambda: calculus.derive(curve(LOG(ONE + F(X) * F(X))), GIVEN),
    "power": lambda: calculus.power(HALF + abs(a)),
    "parts: exponential growth": lambda: expectation.parts(with_gaussians_and_exp(EXP(a * X))),
    "floor": lambda: order.floor(F(a) * number(7)),
    "finite_sum": lambda: order.finite_sum(OUTER, THREE),
    "member": lambda: laws.member(F(W(ONE)) * W(ONE) * abs(W(ZERO)) + W(ONE) * FORM, W(ONE + HALF), G),
    "same_law": lambda: laws.same_law(F(G), {G: FORM}, {G: LENGTH * G}),
    "same_law: a pair": lambda: laws.same_law(F(G) * abs(G2), {G: G, G2: a * G + G2}, {G: -G2, G2: G - a * G2}),
    "tower": lambda: laws.tower(curve(F(a * G + X) * X), G2),
    "congruence": lambda: logic.congruence(make("<", c, F(a)), F, curve(X * X), curve(abs(X) * abs(X))),
    "specialize": lambda: logic.specialize(logic.generalize(a, logic.arith(make("<=", ZERO, a * a))), F(b) - c),
    "instantiate": lambda: logic.instantiate(logic.arith(make("<=", F(a), abs(F(a)))), {a: b * c, F: curve(f(X) * a)}),
    "discharge": lambda: logic.discharge(make("<", a, b), logic.assume(make("<", a, b))),
}


@pytest.mark.parametrize("name", RULES)
def test_a_conclusion_is_true(name, world):
    theorem = RULES[name]()
    assert holds(theorem.conclusion if name == "discharge" else result(theorem), world, tolerance=3e-3)


@pytest.mark.parametrize(
    "name", ["linear", "parts", "parts_above", "law", "independent", "member", "same_law", "tower"]
)
def test_the_integrator_notices_a_bent_conclusion(name, world):
    left, right = result(RULES[name]()).args
    assert not holds(equal(left, right * number(Fraction(101, 100)) + abs(right) + HALF), world, tolerance=3e-3)


def test_a_bound_makes_a_function_tame(world):
    wave = curve(F(X) / (ONE + X * X))
    bound = logic.assume(make("all", make("<=", abs(wave(X)), abs(F(X)))))
    assert holds(bound.conclusion, world)
    assert holds(result(calculus.dominated(bound, wave, curve(abs(F(X))))), world)
    assert not holds(make("tame", curve(EXP(X))), world)


def test_the_promised_primitive_and_zero_exist(world):
    promise = result(calculus.antiderivative(SLOPE)).args[0]
    assert holds(promise(OUTER).args[0], world)

    level = curve(F(X) - (F(-ONE) + F(ONE)) * HALF)
    rule = calculus.intermediate(level, SLOPE, -ONE, ONE)
    assert holds(rule.conclusion.args[0], world)
    grid = np.linspace(-1, 1, 200_001)
    zero = grid[np.argmin(np.abs(value(level.args[0], world, (grid,))))]
    assert holds(result(rule).args[0](c).args[0], world | {c: zero})


def test_a_mean_is_the_integral_against_the_density(world):
    H = Node("function", data="H")
    grid = np.linspace(-12, 12, 480_001)
    running = np.cumsum(world[F](grid) * np.exp(-(grid**2) / 2)) * (grid[1] - grid[0]) / math.sqrt(2 * math.pi)
    assert holds(
        expectation.density(OUTER, curve(H(X))).conclusion.args[0].args[1],
        world | {H: lambda x: np.interp(x, grid, running)},
    )
    assert holds(result(expectation.density(OUTER, curve(H(X)))), world | {H: lambda x: np.interp(x, grid, running)})


@pytest.mark.parametrize(("offset", "is_limit"), [(ZERO, True), (ONE, False)])
def test_the_definition_of_a_limit_tells_the_limit_from_another_number(world, offset, is_limit):
    claim, definition = calculus.limit(curve(a + EXP(-X * X * number(9))), a + offset).conclusion.args
    beyond = definition(HALF).args[1].args[0](ONE).args[0]
    assert holds(claim, world) == holds(beyond, world) == is_limit


@pytest.mark.parametrize("name", ["same_law", "same_law: a pair"])
def test_the_forms_of_these_tests_have_equal_covariances(name, world):
    assert holds(RULES[name]().conclusion.args[0], world, tolerance=3e-3)


@pytest.mark.parametrize(("last", "is_inductive"), [(100, True), (5, False)])
def test_induction_concludes_what_holds_and_its_step_fails_where_that_ends(world, last, is_inductive):
    total = make("sum", curve(F(X + ONE) - F(X)), X)
    P = make("all", make("and", equal(total, F(X) - F(ZERO)), make("<", X, number(last))))
    (base, step), conclusion = order.induction(P).conclusion.args[0].args, result(order.induction(P))
    assert holds(base, world) and not holds(whole(HALF), world)
    for formula in (step, conclusion):
        assert all(holds(formula(number(n)), world) for n in range(10)) == is_inductive


@pytest.mark.parametrize(("offset", "is_supremum"), [(0, True), (0.5, False), (-0.5, False)])
def test_a_supremum_is_told_from_other_numbers(world, offset, is_supremum):
    promise = result(order.supremum(make("all", make("<=", X * X, a * a)), ZERO, TWO)).args[0]
    upper, least = promise(c).args[0].args
    world = world | {c: abs(world[a]) + offset}
    assert (holds(upper, world) and holds(least(c - number(Fraction(1, 4))), world)) == is_supremum


def test_a_tame_function_has_the_promised_bound(world):
    promise = result(calculus.polynomial_bound(OUTER))
    for C, is_bound in ((number(6), True), (ZERO, False)):
        assert holds(promise.args[0](C).args[0].args[0](ONE).args[0], world) == is_bound


def test_a_primitive_has_its_derivative_away_from_its_kink(world):
    promise = result(convergence.almost_everywhere(OUTER, SLOPE)).args[0](curve(ZERO)).args[0]
    facts = (*promise.args[:2], promise.args[2](b), promise.args[2](c + ONE))
    assert all(holds(fact, world, tolerance=1e-2) for fact in facts)  # the quotients have steps of up to 3e-4


def test_means_converge_under_a_bound(world):
    """That the terms converge and have a bound is checked here, and handed to the rule on trust."""
    terms, g = curve(F(G + a / X)), number(9) + G * G
    limit = make("implies", equal(ZERO, ZERO), make("tends", terms, F(G)))
    bound = make("all", make("implies", make("<", ONE, X), make("<=", abs(terms(X)), g)))
    assert all(holds(replaced(fact, {G: b * THREE}), world) for fact in (limit, bound))
    premises = (logic.cite(fact, "the test", ()) for fact in (limit, bound))
    assert holds(result(convergence.dominated_convergence(*premises, terms, g, ONE)), world)


def random_term(generator, depth):
    if not depth:
        return generator.choice([a, b, c, number(Fraction(generator.randint(-6, 6), 2))])
    u, v = random_term(generator, depth - 1), random_term(generator, generator.randrange(depth))
    return generator.choice(
        [u + v, u - v, u * v, abs(u), F(u), u / (ONE + v * v), make("root", abs(u)), FLOOR(u + v + a / THREE)]
    )


def test_the_normal_form_keeps_the_value_of_a_term(world):
    generator = random.Random(world[a])
    for term in (random_term(generator, 4) for _ in range(100)):
        assert value(normal(term), world) == pytest.approx(value(term, world), rel=1e-6, abs=1e-6)


def test_arithmetic_accepts_only_true_bounds(world):
    generator, accepted = random.Random(world[a]), 0
    for left, right in ((random_term(generator, 1), random_term(generator, 2)) for _ in range(40)):
        try:
            logic.arith(make("<=", -abs(left), right))
        except Refused:
            continue
        accepted += 1
        assert -abs(value(left, world)) <= value(right, world) + 1e-12
    assert 5 <= accepted <= 35

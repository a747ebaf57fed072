"""What each rule of the kernel concludes is true of random concrete functions, by an independent integrator."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

from symsig.checker.kernel import calculus, expectation, logic
from symsig.checker.kernel.nodes import EXP, ONE, ZERO, G, Node, Refused, X, curve, equal, make, number
from symsig.checker.kernel.normal import normal
from tests.checker.numerics import holds, value

F, f = (Node("function", data=name) for name in ("F", "f"))
a, b, c = (Node("variable", data=name) for name in "abc")
G2 = Node("gaussian", data=2)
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


HALF = number(Fraction(1, 2))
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
    "congruence": lambda: logic.congruence(make("<", c, F(a)), F, curve(X * X), curve(abs(X) * abs(X))),
    "specialize": lambda: logic.specialize(logic.generalize(a, logic.arith(make("<=", ZERO, a * a))), F(b) - c),
    "instantiate": lambda: logic.instantiate(logic.arith(make("<=", F(a), abs(F(a)))), {a: b * c, F: curve(f(X) * a)}),
    "discharge": lambda: logic.discharge(make("<", a, b), logic.assume(make("<", a, b))),
}


@pytest.mark.parametrize("name", RULES)
def test_a_conclusion_is_true(name, world):
    theorem = RULES[name]()
    assert holds(theorem.conclusion if name == "discharge" else result(theorem), world, tolerance=3e-3)


@pytest.mark.parametrize("name", ["linear", "parts", "parts_above", "law", "independent"])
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


def random_term(generator, depth):
    if not depth:
        return generator.choice([a, b, c, number(Fraction(generator.randint(-6, 6), 2))])
    u, v = random_term(generator, depth - 1), random_term(generator, generator.randrange(depth))
    return generator.choice([u + v, u - v, u * v, abs(u), F(u), u / (ONE + v * v), make("root", abs(u))])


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

"""Tables, lists of cases and quantisers, against numpy and against plain Python on exact fractions."""

import math
import operator
import random
from fractions import Fraction

import numpy as np
import pytest
import sympy

from symsig import Activation, InputError
from symsig.activation.reading.sources import read
from tests.activation.float_values import value

QUARTERS = [k / 4 for k in range(-30, 31)]
RELATIONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">": operator.gt}


def values(formula, points=QUARTERS):
    reading = read(formula)
    assert read(reading.formula).term == reading.term
    return [value(reading.term, point) for point in points]


def piece_values(formula, points=QUARTERS):
    """From the pieces and breakpoints, which is how a signature sees the function."""
    activation = Activation(formula)
    known = {point.point: point.value for point in activation.breakpoints}
    found = []
    for point in map(sympy.Rational, points):
        piece = next(piece for piece in activation.pieces if point <= piece.right)
        found.append(
            float(known[point] if point in known else piece.phi.subs(dict.fromkeys(piece.phi.free_symbols, point)))
        )
    return found


@pytest.mark.parametrize("seed", range(12))
def test_interp_is_that_of_numpy(seed):
    chance = random.Random(seed)
    knots = sorted(chance.randint(-12, 12) / 2 for _ in range(chance.randint(2, 12)))
    levels = [chance.randint(-8, 8) / 4 for _ in knots]
    ends = {name: chance.randint(-3, 3) for name in ("left", "right") if chance.random() < 0.4}
    formula = f"interp(x, {knots}, {levels}{''.join(f', {name}={end}' for name, end in ends.items())})"
    expected = pytest.approx(list(np.interp(QUARTERS, knots, levels, **ends)), abs=1e-12)
    assert values(formula) == expected
    assert piece_values(formula) == expected


@pytest.mark.parametrize(
    ("formula", "function"),
    [
        ("interp(x, [0, pi/2, pi], [0, 1, e])", lambda x: np.interp(x, [0, np.pi / 2, np.pi], [0, 1, np.e])),
        ("np.interp(2*x, xp=np.array([-1, 1]), fp=(3, 5))", lambda x: np.interp(2 * x, [-1, 1], [3, 5])),
        (
            "interp(x, k, tanh(k/2)) where k = linspace(-3, 4, 6)",
            lambda x: np.interp(x, np.linspace(-3, 4, 6), np.tanh(np.linspace(-3, 4, 6) / 2)),
        ),
        ("polyval([2, 0, -1, 5], x)", lambda x: np.polyval([2, 0, -1, 5], x)),
        ("polyval(x, [2, 0, -1, 5])", lambda x: np.polynomial.polynomial.polyval(x, [2, 0, -1, 5])),
        ("np.polynomial.polynomial.polyval(x/2, [1, 2])", lambda x: 1 + x),
        ("polyval([7], x)", lambda x: 7 + 0 * x),
        ("polyval(x, [-1/3])", lambda x: np.polynomial.polynomial.polyval(x, [-1 / 3])),
        ("polyval(x, linspace(0, 1, 3))", lambda x: np.polynomial.polynomial.polyval(x, [0, 0.5, 1])),
        (
            "round(x) + 100*floor(x) + ceil(x)/64 + trunc(x)/8",
            lambda x: x.round() + 100 * (x // 1) - (-x // 1) / 64 + np.trunc(x) / 8,
        ),
        ("round(x/2, 1)", lambda x: np.array([float(round(Fraction(t) / 2, 1)) for t in x])),
        ("⌊x⌋ + 2⌈x⌉ + 4⌊x⌉", lambda x: np.floor(x) + 2 * np.ceil(x) + 4 * np.round(x)),
        (r"\left\lfloor \frac{x}{2} \right\rfloor", lambda x: x // 2),
    ],
)
def test_each_call_has_the_values_that_numpy_gives(formula, function):
    assert values(formula) == pytest.approx(list(function(np.array(QUARTERS))), abs=1e-12)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: np.interp(x, [-1, 0, 2], [0, 1, -1], right=3),
        lambda x: np.polyval([1, -2, 3], np.tanh(x)),
        lambda x: np.clip(np.round(2 * x), -4, 3) / 2,
        lambda x: np.clip(x, -2, 2).round(1) + np.clip(x, 0, 3) // 2,
    ],
)
def test_a_numpy_function_with_a_table_is_traced(function):
    points = [k / 8 + 1 / 64 for k in range(-30, 30)]
    assert piece_values(function, points) == pytest.approx(list(function(np.array(points))), abs=1e-12)


def random_condition(chance, subject, depth=1):
    if depth and chance.random() < 0.5:
        (a, f), (b, g) = (random_condition(chance, subject, depth - 1) for _ in "ab")
        return chance.choice(
            [
                (f"({a}) and ({b})", lambda x: f(x) and g(x)),
                (f"({a}) & ~({b})", lambda x: f(x) and not g(x)),
                (f"(({a}) or ({b})) and {subject} > 5", lambda x: (f(x) or g(x)) and x > 5),
            ]
        )
    symbol, number = chance.choice(["==", "==", *RELATIONS]), chance.randint(-12, 12) / 2
    holds = RELATIONS[symbol]
    return chance.choice(
        [
            (f"{subject} {symbol} {number}", lambda x: holds(x, number)),
            (f"{number} {symbol} {subject}", lambda x: holds(number, x)),
            (f"abs({subject}) {symbol} {number}", lambda x: holds(abs(x), number)),
        ]
    )


@pytest.mark.parametrize("subjects", [["x"], ["x", "(x + 0)"]], ids=["one subject", "two subjects"])
@pytest.mark.parametrize("seed", range(10))
def test_a_long_list_takes_the_first_case_that_holds(seed, subjects):
    chance = random.Random(seed)
    cases = [random_condition(chance, chance.choice(subjects)) for _ in range(200)]
    cases = sorted(cases, key=lambda case: sum(map(case[1], QUARTERS)) + 8 * chance.random())[::4]
    formula = f"Piecewise({', '.join(f'({k}, {text})' for k, (text, _) in enumerate(cases))}, (-1, True))"
    expected = [next((k for k, (_, holds) in enumerate(cases) if holds(x)), -1) for x in QUARTERS]
    assert len(set(expected)) > 4
    assert values(formula) == expected


def random_quantiser(chance, depth):
    if not depth:
        name, scale = chance.choice(["floor", "ceil", "round", "trunc"]), chance.choice([1, 2, -1])
        return f"{name}({scale}*x)", lambda x: getattr(math, name, round)(scale * x)
    (text, f), c = random_quantiser(chance, depth - 1), chance.choice([-5, -3, -1, 1, 2, 4, 7]) / 2
    return chance.choice(
        [
            (f"min({text}, {c})", lambda x: min(f(x), c)),
            (f"max({c}, {text})", lambda x: max(f(x), c)),
            (f"clip({text}, {c}, {c + 2})", lambda x: min(max(f(x), c), c + 2)),
            (f"({c} - {text})", lambda x: c - f(x)),
            (f"({c}*{text}/4)", lambda x: c * f(x) / 4),
            (f"abs({text})", lambda x: abs(f(x))),
            (f"sign({text})", lambda x: np.sign(f(x))),
            (f"({text} == {c})", lambda x: float(f(x) == c)),
            (f"({c} >= {text})", lambda x: float(f(x) <= c)),
        ]
    )


def test_clipping_after_rounding_keeps_the_values():
    chance = random.Random(1)
    for _ in range(150):
        text, function = random_quantiser(chance, chance.randint(1, 4))
        assert values(text) == [function(x) for x in QUARTERS], text


@pytest.mark.parametrize(
    ("formula", "function", "count"),
    [
        ("round(3*clip(x, 0, 1))/3", lambda x: round(3 * min(max(x, 0), 1)) / 3, 4),
        ("(clip(round(x/0.5) + 8, 0, 2^4 - 1) - 8)*0.5", lambda x: min(max(round(2 * x), -8), 7) / 2, 16),
        ("floor(4*tanh(x))", lambda x: math.floor(4 * math.tanh(x)), 8),
        ("ceil(3*x/(1 + abs(x)))", lambda x: math.ceil(3 * x / (1 + abs(x))), 6),
        ("floor(2*exp(-x^2))", lambda x: math.floor(2 * math.exp(-(x**2))), 4),
        ("floor(x) if 0 < x < 3 else 0", lambda x: math.floor(x) if 0 < x < 3 else 0, 4),
    ],
)
def test_a_quantiser_has_its_steps_as_pieces(formula, function, count):
    assert len(Activation(formula).pieces) == count
    assert piece_values(formula) == pytest.approx([function(x) for x in QUARTERS], abs=1e-12)


def test_a_table_of_4096_entries_is_within_the_limits():
    knots = [k / 256 - 8 for k in range(4096)]
    levels = [math.tanh(knot) for knot in knots]
    term = read(f"interp(x, {knots}, {levels})").term
    assert [value(term, x) for x in (-9, 0.3, 7.9)] == pytest.approx(list(np.interp([-9, 0.3, 7.9], knots, levels)))


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("floor(x)", "infinitely often"),
        ("max(round(x), 0)", "infinitely often"),
        ("floor(2*sin(x))", "infinitely often"),
        ("round(1e9*clip(x, 0, 1))", "limit of 10,000 steps"),
        ("lax.round(clip(x, 0, 3))", "a tie"),
        ("Math.round(clip(x, 0, 3))", "a tie"),
        ("round(clip(x, 0, 1), 0.5)", "whole number"),
        ("ROUND(clip(x, 0, 3), 0)", "a tie"),
        ("math.Round(clip(x, 0, 3))", "a tie"),
        ("Round[clip(x, 0, 3), 2]", "may be a step"),
        ("⌊x", "no partner"),
        ("⌊x)*(2⌋", "no partner"),
        ("⌊x, 2⌉", "no partner"),
        ("polyval([1 -2 -3], x)", "no list"),
        ("polyval(ones_like(linspace(0, 1, 3)), x)", "no list"),
        *(
            (call.format("f(" * 40 + inner + ")" * 40) + " where f(u) = u + u", "limit")
            for call, inner in [("interp({}, [0, 1], [0, 1])", "x"), ("round(x, {})", "1"), ("clip(x, 0, {})", "1")]
        ),
        ("interp(x, k, k) where k = linspace(0, 1, 60000)", "limit"),
        ("interp(x, [0, 2, 1], [0, 1, 0])", "1 follows 2"),
        ("interp(x, [0, pi, 1], [0, 1, 0])", "do not increase"),
        ("interp(x, [0, 1, 2], [0, 1])", "3 knots and 2 values"),
        ("interp(x, [0, 1], [0, 1], period=2)", "periodic"),
        ("interp(x, [0, 1, 2, 3], [0, 1]*2)", "4 knots and 1 value"),
        ("interp(x, [0, 1], [[0, 1], 2])", "exactly one value"),
        ("interp(x, linspace(0, 1, 1e9), linspace(0, 1, 1e9))", "limit"),
        ("interp(x, [0, 1], [0, 1/0])", "divides by zero"),
        ("x + linspace(0, 1, 3)", "is a list"),
        ("np.polyval(x, [1, 2])", "another order"),
        ("polyval([3], 1/x)", "divides by zero"),
        ("polyval(linspace(0, 1, 2000), x)", "limit"),
        (f"Piecewise({', '.join(f'({k}, x < {k})' for k in range(40))})", "No case holds at x = 39"),
        (f"Piecewise({', '.join(f'({k}, 2*x < {k})' for k in range(40))})", "no case holds"),
        (f"Piecewise({', '.join('(1, 1/x < 0 or 1/x >= 0)' for _ in range(40))})", "divides by zero"),
        ("f(f(f(f(x)))) where f(u) = interp(u, linspace(0, 1, 99), linspace(0, 2, 99))", "limit"),
    ],
    ids=lambda text: text[:40],
)
def test_a_table_that_has_no_meaning_is_refused_with_the_cause(formula, cause):
    with pytest.raises(InputError, match=cause):
        assert Activation(formula).pieces


@pytest.mark.parametrize("name", ["floor", "ceil", "ceiling", "round", "trunc", "interp"])
def test_the_name_of_a_rounding_may_be_a_parameter(name):
    reading = read(f"max(x, {name}) + {name}*x")
    assert reading.free == (name,)
    assert value(read(reading.formula, {name: 2}).term, 1) == 4

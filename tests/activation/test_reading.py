import contextlib
import math
import pickle
import random
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy

from symsig.activation.reading.sources import read, read_number
from symsig.errors import InputError
from symsig.syntax.terms import Call, Name, Number, Product, Quotient
from symsig.syntax.traversal import walk
from tests.activation.float_values import POINTS, agrees, leaky, normal_cdf, sigmoid, value
from tests.activation.test_spellings import CASES

X, Z, A = sympy.symbols("x z a")


def test_decimals_are_exact():
    assert read("0.1*x").term == Product((Number(Fraction(1, 10)), Name("x")))


def test_nothing_is_simplified_away():
    assert read("x/x").term == Quotient(Name("x"), Name("x"))
    assert read("0*log(x)").term == Product((Number(Fraction(0)), Call("log", (Name("x"),))))


def test_a_condition_is_not_evaluated_past_the_part_that_decides_it():
    assert agrees(read("x > 0 and log(x) > 0").term, lambda x: x > 1)
    assert agrees(read("x <= 0 or log(x) > 0").term, lambda x: x <= 0 or x > 1)


def test_cases_that_may_leave_a_gap_have_no_value_in_it():
    term = read("Piecewise((1, x > a), (2, x < a))").term
    assert [value(term, x, a=1) for x in (0, 2)] == [2, 1]
    with pytest.raises(ZeroDivisionError):
        value(term, 1, a=1)


def test_a_prime_differentiates_before_the_argument_is_put_in():
    def slope(x):
        return normal_cdf(x) + x * math.exp(-x * x / 2) / math.sqrt(2 * math.pi)

    assert agrees(read("gelu'(2x)").term, lambda x: slope(2 * x), tolerance=1e-6)
    assert agrees(read("sin″(x)").term, lambda x: -math.sin(x), tolerance=1e-4)
    assert agrees(read(read("square'(x + 1)").formula).term, lambda x: 2 * x + 2, tolerance=1e-6)


@pytest.mark.parametrize(
    "typed, parameters, formula",
    [
        ("leaky_relu", None, "x if x > 0 else 0.01*x"),
        ("swish", {"beta": 1.5}, "x*sigmoid(1.5*x)"),
        ("swish where β = 3/2", None, "x*sigmoid(3/2*x)"),
        ("swish(beta*x)", {"β": 2}, "swish(2*x)"),
        ("lambda z, b=2: b*z", {"b": "sqrt(2)"}, "sqrt(2)*x"),
        ("def f(x, alpha=0.5): return elu(x)", None, "x if x > 0 else exp(x) - 1"),
        ("gamma(x + 1)", {"gamma": 2}, "2*(x + 1)"),
        ("x if x > threshold else 0", {"threshold": 2}, "x if x > 2 else 0"),
        ("2*jax.nn.gelu(x) + tf.nn.leaky_relu(x)", None, "2*gelu_tanh(x) + leaky_relu(x, alpha=0.2)"),
    ],
)
def test_the_formula_shows_what_was_meant(typed, parameters, formula):
    reading = read(typed, parameters)
    assert (reading.source, reading.formula, reading.free) == (typed, formula, ())
    reading.require_closed()


def test_parameters_without_a_value_stay_in_the_term_in_order():
    reading = read("b*swish(x, beta=a) + c", {"c": 1})
    assert reading.free == ("b", "a")
    assert agrees(reading.term, lambda x: 2 * x * sigmoid(3 * x) + 1, b=2, a=3)
    assert read("threshold(t, v)").free == ("t", "v")


@pytest.mark.parametrize(
    "typed, parameters, cause",
    [
        ("relu", {"alpha": 1}, "no such parameter"),
        ("x*swish(x)", {"beta": 2}, r"swish\(x, beta=beta\)"),
        ("leaky_relu(alpha=0.1)", {"alpha": 0.2}, "two values"),
        ("a*x where a = 1", {"a": 2}, "Keep one"),
        ("x*σ(x + 1)", {"sigma": 2}, "cannot be called"),
        ("x^n", {"n": 10**6}, "limit"),
        ("a*x", {"a": "x"}, "the value of a"),
        ("x", {"x": 1}, "cannot be a parameter"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(typed, parameters, cause):
    with pytest.raises(InputError, match=cause):
        read(typed, parameters)


def test_nodes_of_a_definition_and_of_a_given_value_point_at_their_name():
    source = "x + k*log_sigmoid(x)"
    places = {source[slice(*node.span)] for node in walk(read(source, {"k": "sqrt(2)"}).term)}
    assert places == {"x", "k", "log_sigmoid(x)", "k*log_sigmoid(x)", source}


def test_a_reading_survives_pickling_with_its_spans():
    reading = read("1 + selu(x)")
    copy = pickle.loads(pickle.dumps(reading))
    assert copy == reading
    assert [node.span for node in walk(copy.term)] == [node.span for node in walk(reading.term)]


@pytest.mark.parametrize(
    "expression, function",
    [
        (X * sympy.tanh(sympy.exp(X)), lambda x: x * math.tanh(math.exp(x))),
        (-X / (2 + 2 * sympy.exp(-X)), lambda x: -x * sigmoid(x) / 2),
        (sympy.Piecewise((Z, Z > 0), (0.1 * Z, True)), leaky(0.1)),
        (sympy.Piecewise((1, (X > 0) & (X < 1)), (2, (X <= 0) | (X >= 1))), lambda x: 1 if 0 < x < 1 else 2),
        (sympy.Max(0, X, 2 * X - 1) + sympy.Min(X, 1), lambda x: max(0, x, 2 * x - 1) + min(x, 1)),
        (sympy.Heaviside(X), lambda x: (x > 0) + (x == 0) / 2),
        (sympy.sign(X) * sympy.sqrt(abs(X)), lambda x: math.copysign(math.sqrt(abs(x)), x)),
        (sympy.sech(sympy.Symbol("x", real=True)) * sympy.pi / sympy.E, lambda x: math.pi / math.e / math.cosh(x)),
        (sympy.Symbol("e") ** 2, lambda x: x * x),
        (sympy.Lambda(A, A / sympy.sqrt(1 + A**2)), lambda x: x / math.hypot(1, x)),
    ],
    ids=lambda value: str(value) if isinstance(value, sympy.Basic) else "",
)
def test_a_sympy_expression_is_read_by_its_structure(expression, function):
    reading = read(expression)
    assert reading.source == str(expression)
    assert agrees(reading.term, function)
    assert agrees(read(reading.formula).term, function)


def test_a_sympy_float_is_its_shortest_decimal():
    assert read(0.044715 * X).formula == "0.044715*x"
    assert read(sympy.Float("0.1", 50) * X).formula == "0.1*x"


def test_other_sympy_symbols_are_parameters():
    assert read(A * X).free == ("a",)
    assert read(A * Z, {"a": 2}).formula == "2*x"


@pytest.mark.parametrize(
    "act",
    [
        A * Z,
        sympy.I * X,
        sympy.oo * X,
        sympy.gamma(X),
        sympy.Function("exp")(X),
        X**10**6,
        X * sympy.Symbol("e"),
        np.spacing,
        None,
        sympy.Matrix([X]),
    ],
    ids=str,
)
def test_an_object_that_is_no_real_formula_is_refused(act):
    with pytest.raises(InputError):
        read(act)


@pytest.mark.parametrize(
    "given", ["0.1", " 1e-1 ", 0.1, np.float64(0.1), np.float32(0.1), Decimal("0.1"), mpmath.mpf(0.1), sympy.Float(0.1)]
)
def test_a_tenth_is_exact_in_every_type(given):
    assert read_number(given, "sigma") == Number(Fraction(1, 10))


@pytest.mark.parametrize(
    "given, expected",
    [
        ("sqrt(2)", 2**0.5),
        ("−π/2", -math.pi / 2),
        ("softplus(0)", math.log(2)),
        (np.int64(-3), -3),
        (Fraction(-1, 3), -1 / 3),
        (sympy.sqrt(2) / 3, 2**0.5 / 3),
        (0.0, 0),
    ],
)
def test_a_number_may_be_any_closed_term(given, expected):
    assert value(read_number(given, "mean")) == pytest.approx(expected, rel=1e-15)


@pytest.mark.parametrize(
    "given",
    [
        math.nan,
        math.inf,
        True,
        np.True_,
        1j,
        None,
        "",
        "inf",
        "x",
        "a",
        "relu",
        "0,5",
        "9^9^9",
        X,
        sympy.nan,
        Decimal("1e99999999"),
        mpmath.mpf("1e99999999"),
        mpmath.inf,
        pytest.param(10**5000, id="10**5000"),
    ],
)
def test_a_bad_number_is_refused_under_its_name(given):
    with pytest.raises(InputError, match="Cannot read sigma"):
        read_number(given, "sigma")


def _python_expression(generator, depth):
    """Text that Python and symsig must read alike, with as few brackets as chance gives."""
    if depth == 0:
        return generator.choice(["x", "x", "2", "0.5", "3."])
    parts = [_python_expression(generator, generator.randrange(depth)) for _ in range(3)]
    shapes = ["{} + {}", "{} - {}", "{}*{}", "{}/{}", "-{}", "({})**2", "2**-{}", "({})", "abs({})", "max({}, {})"]
    shapes += ["({} < {})", "({} <= {} < {})", "({} if {} else {})", "({} and {} or {})", "(not {})", "tanh({})"]
    return generator.choice(shapes).format(*parts)


def test_random_python_expressions_mean_what_python_says():
    generator = random.Random(1)
    compared = 0
    for _ in range(150):
        text = _python_expression(generator, 4)
        reading = read(text)
        assert read(reading.formula).term == reading.term, text
        for x in POINTS[1::3]:
            with contextlib.suppress(ArithmeticError):
                expected = eval(text, {"x": x, "tanh": math.tanh})
                assert value(reading.term, x) == pytest.approx(float(expected), rel=1e-9, abs=1e-12), text
                compared += 1
    assert compared > 600


def damaged(generator):
    text, other = generator.choice(CASES)[0], generator.choice(CASES)[0]
    for _ in range(generator.randint(1, 3)):
        place, start = generator.randrange(len(text) + 1), generator.randrange(len(other))
        text = text[:place] + other[start : start + generator.randrange(7)] + text[place + generator.randrange(4) :]
    return text


def test_damaged_text_is_refused_or_read_consistently():
    generator = random.Random(2)
    accepted = 0
    for _ in range(1500):
        text = damaged(generator)
        try:
            reading = read(text)
        except InputError as error:
            assert len(str(error)) < 600, text
        else:
            assert read(reading.formula).term == reading.term, text
            accepted += 1
    assert accepted > 50

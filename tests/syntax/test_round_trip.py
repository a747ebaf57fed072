import random
import subprocess
import sys
from fractions import Fraction

import pytest

from symsig.syntax import parse, terms, to_text
from symsig.syntax.terms import Call, Name, Negation, Number, Power, Product, Quotient, Sum

X, TWO = Name("x"), Number(Fraction(2))


@pytest.mark.parametrize(
    "text, term",
    [
        ("-x^2", Negation(Power(X, TWO))),
        ("2^x^2", Power(TWO, Power(X, TWO))),
        ("2^-x", Power(TWO, Negation(X))),
        ("x - 2 - x", Sum((X, Negation(TWO), Negation(X)))),
        ("x/2/x", Quotient(Quotient(X, TWO), X)),
        ("x/2*x", Product((Quotient(X, TWO), X))),
        ("2x(x)^2", Product((TWO, X, Power(X, TWO)))),
        ("gelu''(x, a=2)", Call("gelu", (X,), (("a", TWO),), 2)),
        ("4.4715e-2", Number(Fraction(44715, 10**6))),
    ],
)
def test_precedence_is_that_of_mathematics(text, term):
    assert parse(text) == term


@pytest.mark.parametrize("text", ["0", "100", "0.044715", "0.000001", "1e-7", "1.5e300", "0." + "123" * 600])
def test_a_decimal_prints_as_it_was_typed(text):
    assert to_text(parse(text)) == text


def test_a_number_without_a_decimal_keeps_its_value_inside_a_power():
    assert to_text(Power(Number(Fraction(-2)), Number(Fraction(1, 3)))) == "(-2)^(1/3)"


def _random_term(generator, depth):
    if depth == 0:
        number = Fraction(generator.randrange(1000), 8) * Fraction(10) ** generator.randint(-20, 20)
        return generator.choice([X, Name("e"), Name("beta"), Number(number), terms.Text("tanh")])
    a, b, c = (_random_term(generator, generator.randrange(depth)) for _ in range(3))
    return generator.choice(
        [
            *(Sum((a, b)), Sum((a, b, c)), Negation(a), Product((a, b)), Product((a, b, c)), Quotient(a, b)),
            *(Power(a, b), terms.Conditional(a, b, c), terms.Derivative(a, b), terms.Items((a, b))),
            terms.Comparison(generator.choice(["<", "<=", "==", "!=", ">=", ">"]), a, b),
            terms.Logic(generator.choice(["and", "or", "&", "|"]), (a, b)),
            terms.Logic(generator.choice(["not", "~"]), (a,)),
            Call("f", (a, b), (("alpha", c),), generator.randrange(3)),
            Call(".clamp", (a, b)),
        ]
    )


def test_printing_then_parsing_gives_the_same_term():
    generator = random.Random(0)
    for _ in range(400):
        term = _random_term(generator, 4)
        assert parse(to_text(term)) == term, to_text(term)


@pytest.mark.parametrize(
    "text",
    [
        "lambda z, b=2: b*z",
        "a*x + b where a = 2*b, b = 1",
        "f(x) = x*g(x) where g(t) = t^2",
        "def f(x):\n if x > 0:\n  y = x^2\n  return y\n return 0",
    ],
)
def test_definitions_come_back_from_their_text(text):
    assert parse(to_text(parse(text))) == parse(text)


def test_the_syntax_layer_does_not_load_sympy():
    script = "import sys, symsig.syntax; symsig.syntax.parse('x'); sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0

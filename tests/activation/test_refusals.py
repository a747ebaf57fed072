"""Input that must be refused, with the cause in the message and a mark under the place."""

import pytest

from symsig.activation.reading.sources import read
from symsig.errors import InputError
from symsig.syntax.limits import MAX_DEPTH
from tests.activation.float_values import agrees


@pytest.mark.parametrize(
    "typed, cause, place",
    [
        ("gleu", "Did you mean gelu", "gleu"),
        ("x*sigmod(x)", "Did you mean sigmoid", "sigmod"),
        ("x*sigmoid(x", "never closed", "("),
        ("relu(x]", "does not match", "]"),
        ("x*sigmoid(beta*x)", "--param beta=", "beta"),
        ("softmax", "not elementwise", "softmax"),
        ("F.log_softmax(x, dim=-1)", "not elementwise", "F.log_softmax"),
        ("SwiGLU", "gated", "SwiGLU"),
        ("x.__class__", "no code is run", ".__class__"),
        ("__import__('os')", "Unknown name", "__import__"),
        ("0,5*x", "Type 0.5", "0,5"),
        ("x*(10,25 + x)", "Type 10.25", "10,25"),
        ("max(0,25*x, x)", "Type 0.25", "0,25"),
        ("softplus(x-1,5)", "Type 1.5", "1,5"),
        ("leaky_relu(0,2)", "Type 0.2", "0,2"),
        ("0·5x", "decimal point", "·"),
        ("1/2x", "denominator", "2x"),
        ("x/2(1+x)", "denominator", "2(1+x)"),
        ("e^2x", "exponent ends", "e^2x"),
        ("1/(1+e^-βx)", "exponent ends", "e^-βx"),
        ("x/(1+e−x)", "lost its exponent", "e−x"),
        ("√2x", "root ends", "√2x"),
        ("sin x/2", "argument", "sin x"),
        (r"\sin{x}^2", "argument", r"\sin{x}^2"),
        ("sin^-1(x)", "inverse", "sin^-1"),
        ("2½x", "mixed number", "2½"),
        ("1 000*x", "operator is missing", "000"),
        ("|2|x|-1|", "two ways", "|"),
        ("x < 0 | x > 1", "'or'", "|"),
        ("x & 1", "conditions only", "x"),
        ("x*φ(x)", "density", "φ(x)"),
        ("x*s(x)", "call or a product", "s("),
        ("σ^2(x)", "function or a number", "σ^2(x)"),
        ("x + ax", "a*x", "ax"),
        ("x + x2", "x^2", "x2"),
        ("x*X", "both x and X", "X"),
        ("x[0]", "indexed", "x[0]"),
        ("exp -x", "needs an argument", "exp"),
        ("xor(x > 0, x > 1)", "Unknown name", "xor"),
        ("t*z", "no x", "t"),
        ("lambda z: z*x", "not the variable", "x"),
        ("np.max(x, 0)", "maximum", "np.max(x, 0)"),
        ("x + x.mul_(2)", "overwrites", "x.mul_(2)"),
        ("x.to(torch.int32)", "floating-point", "torch.int32"),
        ("mlx.nn.gelu", "conventions", "mlx.nn.gelu"),
        ("tf.keras.activations.hard_sigmoid", "keras2:", "tf.keras.activations.hard_sigmoid"),
        ("nn.Softplus(threshold=5)", "ideal", "nn.Softplus(threshold=5)"),
        ("elu(x, alfa=2)", "no parameter 'alfa'", "2"),
        ("elu(x, alpha=x)", "cannot depend on x", "x"),
        ("from jax.nn import gelu\ngelu(x)", "jax.nn.gelu", "from"),
        ("Piecewise((x, x > 0), (0, x < 0))", "No case holds at x = 0", "Piecewise((x, x > 0), (0, x < 0))"),
        ("x if x > 0", "no other case", "0"),
        ("relu\ngelu", "second formula", "gelu"),
        ("$x^2$\n$x^3$", "second formula", "x"),
        ("x where b = 2", "does not use", "b"),
        ("a*x where a = 2*a", "defined by itself", "a"),
        ("def f(x):\n if x > 0:\n  if x > 1:\n   return 1\n else:\n  return 2\n return 3", "no if inside", "if x > 1:"),
        ("x % 2", "Remainders", "%"),
        ("x // 2", "Floor division", "//"),
        ("2*х", "cyrillic", "х"),
        (r"\int x", "not supported", r"\int"),
        ("x + 9^9^9", "limit", "9^9^9"),
        ("1e999999999*x", "limit", "1e999999999"),
        ("x^1000000", "limit", "x^1000000"),
        ("(x^1000)^1000", "limit", "(x^1000)^1000"),
        ("x*2^(1/10^300)", "limit", "1/10^300"),
        ("x*exp(10^9*log(9))", "limit", "exp(10^9*log(9))"),
        ("exp(10^6*log(1 + x^2))", "limit", "exp(10^6*log(1 + x^2))"),
        ("9^(x - x + 9^9)", "limit", "9^(x - x + 9^9)"),
        ("x*abs(1.000000001)^(10^9)", "limit", "abs(1.000000001)^(10^9)"),
        ("x + exp(exp(exp(10)))", "limit", "exp(exp(10))"),
    ],
)
def test_the_error_names_the_cause_and_marks_the_place(typed, cause, place):
    with pytest.raises(InputError) as caught:
        read(typed).require_closed()
    assert cause in caught.value.message
    assert typed[slice(*caught.value.span)] == place


@pytest.mark.parametrize("typed", ["", " \r\n", "# a comment", "$$"])
def test_text_without_a_formula_is_called_empty(typed):
    with pytest.raises(InputError, match="empty"):
        read(typed)


DOUBLING = "f0(x) = x + x\n" + "".join(f"f{n + 1}(x) = f{n}(f{n}(x))\n" for n in range(30))
OVERSIZED = {
    "brackets": "(" * 5000 + "x" + ")" * 5000,
    "length": "x" + " " * 500_000,
    "signs": "-" * 1500 + "x",
    "quotients": "x" + "/2" * 1500,
    "methods": "x" + ".tanh()" * 1200,
    "bare arguments": "tanh " * 1200 + "x",
    "conjunctions": " and ".join(["x > 0"] * 300),
    "catalogue names": "mish(" * 40 + "x" + ")" * 40,
    "deep definitions": "sigmoid(" * 60 + "x" + ")" * 60,
    "assignments": "a0 = x\n" + "".join(f"a{n + 1} = a{n}*a{n}\n" for n in range(40)),
    "own functions": DOUBLING,
    "digits": "0." + "1" * 3000 + "*x",
    "denominators": "x + (" + " + ".join(f"1/{10**40 + n}" for n in range(200)) + ")",
}


@pytest.mark.parametrize("typed", OVERSIZED.values(), ids=OVERSIZED)
def test_input_past_a_limit_is_refused_with_a_short_message(typed):
    with pytest.raises(InputError, match="limit") as caught:
        read(typed)
    assert len(str(caught.value)) < 400


def test_a_sum_of_200_relus_is_within_the_limits():
    reading = read(" + ".join(f"{n}*relu(x - {n}/20)" for n in range(200)))
    assert agrees(reading.term, lambda x: sum(n * max(x - n / 20, 0) for n in range(200)))


def test_nesting_up_to_the_limit_is_read():
    levels = MAX_DEPTH - 1
    assert agrees(read("abs(" * levels + "x" + ")" * levels).term, abs)


@pytest.mark.parametrize("typed", ["x^1000", "exp(-1e6*(x - 50)^2)", "1e-1000*x", "9e1000*x", "abs(x)^0.044715"])
def test_large_and_small_numbers_within_the_limits_are_read(typed):
    assert read(read(typed).formula).term == read(typed).term

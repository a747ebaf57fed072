"""Formulas as people type or paste them, each against a Python function."""

import math
import re
from math import cos, e, exp, expm1, log, log1p, sin, sqrt, tanh
from pathlib import Path

import pytest

from symsig.activation.reading.sources import read
from symsig.errors import InputError
from symsig.syntax.traversal import walk
from tests.activation.float_values import agrees, gelu_tanh, leaky, normal_cdf, sigmoid, value

MISH_IN_A_FILE = '''\ufeffimport torch\r
\r
@torch.jit.script\r
def mish(x: torch.Tensor, *, inplace: bool = False) -> torch.Tensor:\r
    """x * tanh(softplus(x))."""\r
    soft = F.softplus(x)  # no overflow\r
\r
    return x * torch.tanh(\r
        soft\r
    )\r
'''

SPELLINGS = [
    (
        lambda x: x * sigmoid(x),
        ["SiLU", "nn.SiLU()", "F.silu(x)", "x*sigmoid(x)", "x/(1+e^(-x))", "x / (1 + np.exp(-x))", "x·σ(x)"],
        ["x * x.sigmoid()", "lambda z: z*torch.sigmoid(z)", "f(x) = x sigmoid(x)", r"\frac{x}{1+e^{-x}}"],
        ["x/(1+e⁻ˣ)", "x/(1+e^−x)", "x\u00a0×\u00a0σ(x)", "𝑥⋅𝜎(𝑥)", "ｘ＊ｓｉｇｍｏｉｄ（ｘ）", "x./(1.+exp(-x))"],
        ["z*sigmoid(z)", "X*expit(X)", "x ↦ x σ(x)", "x => x/(1 + Math.exp(-x))", "x / (1.0f + expf(-x));"],
        ["x s(x) where s(t) = 1/(1+e^-t)", "def s(u):\n  return 1/(1+exp(-u))\n\ndef f(x):\n  return x*s(x)"],
        [r"\[ \mathrm{SiLU}(x) = \dfrac{x}{1 + \mathrm{e}^{-x}}. \]", r"\\frac{x}{1+\\exp(-x)}", '"silu"', "`silu`"],
        ["x*sigmoid(βx), β = 1", "y = x*sigmoid(b*x); b = 1", "x.mul_(x.sigmoid())", "```python\nF.silu(x)\n```"],
    ),
    (
        lambda x: x * normal_cdf(x),
        ["GELU", "x*Phi(x)", "x Φ(x)", r"$x\Phi(x)$", "0.5x(1+erf(x/√2))", "jax.nn.gelu(x, approximate=False)"],
        [
            "½x[1 + erf(x/√2)]",
            "x*scipy.stats.norm.cdf(x)",
            r"\frac x2\left(1+\operatorname{erf}\frac{x}{\sqrt2}\right)",
        ],
        ["0.5*x*(1 + erff(x*M_SQRT1_2))", "def forward(self, input):\n return input*torch.special.ndtr(input)"],
    ),
    (
        gelu_tanh,
        ["jax:gelu", "hf:gelu_new", "nn.GELU(approximate='tanh')", "0.5*x*(1+Tanh(sqrt(2/π)*(x+0.044715*x³)))"],
        ["GELU(x) ≈ 0.5x(1+tanh[√(2/π)(x+0.044715x³)])", "F.gelu(x, approximate=“tanh”)", 'ACT2FN["gelu_new"]'],
        ["0.5 * x * (1.0 + torch.tanh(math.sqrt(2.0 / math.pi) * (x + 0.044715 * torch.pow(x, 3.0))))", "GELU (tanh)"],
    ),
    (
        leaky(0),
        ["max(0,x)", "(x+|x|)/2", "x*(x>0)", "np.where(x > 0, x, 0)", "torch.clamp(x, min=0)", "np.clip(x, 0, None)"],
        ["x.clamp(min=0, max=float('inf'))", "torch.max(x, torch.zeros_like(x))", "x.where(x > 0, 0)", "x_+", "x⁺"],
        [r"\max\{0,x\}", r"x\mathbb{1}_{x>0}", "x > 0 and x or 0", "x*~(x<0)", "(x > 0).float()*x", "x>0?x:0"],
        ["x if x>0, else 0", "x for x>0, 0 for x≤0", "if x>0 then x else 0", "{x, if x>0; 0, otherwise}", "Max[0, x]"],
        ["Piecewise((x, x > 0), (0, True))", "x*tf.cast(x > 0, tf.float32)", "nn.ReLU(True)", "x*np.heaviside(x, 0)"],
    ),
    (leaky(0.01), ["Leaky ReLU", "leaky-relu", "x if x>0 else 1e-2*x", "max(x, 10⁻²x)", "LeakyReLU", "max(.01x, x)"]),
    (
        lambda x: x * tanh(log1p(exp(x))),
        ["x*tanh(ln(1+exp(x)))", "x * F.softplus(x).tanh()", "x tanh softplus x", "xtanh(log1p(e^x))", MISH_IN_A_FILE],
        [r"\text{Mish}(x) = x\tanh\bigl(\ln(1+e^x)\bigr) % Misra", "x*tanh(u) where u = np.logaddexp(0, x)"],
    ),
    (
        lambda x: x if x > 0 else expm1(x),
        ["x if x > 0 else e^x − 1", "x if x ≥ 0 else α(eˣ−1) where α = 1", "x if not x <= 0 else expm1(x)"],
        [r"\begin{cases} x & \text{if } x > 0 \\ e^x - 1 & \text{otherwise} \end{cases}"],
        ["def elu(z, a=1.0):\n    if z > 0:\n        return z\n    else:\n        return a*(exp(z) - 1)"],
    ),
    (
        lambda x: 0 if x <= -3 else x if x >= 3 else x * (x + 3) / 6,
        ["Hard-Swish", "x*F.relu6(x + 3., inplace=True)/6.", "x*x.add(3).clamp_(0, 6).div_(6)"],
        [r"\left\{\begin{array}{ll}0, & x\le -3\\ x(x+3)/6, & -3<x<3 \\ x, & x\geq 3.\end{array}\right."],
        ["def f(x):\n if x <= -3:\n  return 0\n elif x >= 3:\n  return x\n return x*(x + 3)/6"],
    ),
    (lambda x: x + sin(x) ** 2, ["x + sin^2(x)", "x + sin(x)**2", "x + sin²x", r"x + \sin^{2}{\left(x \right)}"]),
    (lambda x: 0 < x < 1, ["0 < x < 1", "(x > 0) & (x < 1)", "x > 0 && x < 1", r"x > 0 \land x < 1"]),
    (lambda x: x < 0 or x > 1, ["(x < 0) | (x > 1)", "x < 0 || x > 1", "x < 0 or x > 1", "not 0 <= x <= 1"]),
    (lambda x: -(x**2), ["-x^2", "−x²", "-x**2", "-x x", "-square(x)", "x*-x"]),
    (lambda x: 512 * x, ["2^3^2*x", "5.12e2x", "5_12*x"]),
    (lambda x: exp(-x * x), ["e^-x^2", "E^(-x²)", r"e^{-x^2}", "np.e**-x**2"]),
    (lambda x: x * (1 + x) ** 2, ["x(1+x)^2", "(1+x)(1+x)x", "x(1+x)²"]),
    (lambda x: abs(abs(x) - 1) + 2 * abs(x), ["||x|-1| + 2|x|", r"\left|\lvert x\rvert-1\right| + 2\vert x\vert"]),
    (lambda x: sin(2 * x) * cos(x), ["sin 2x cos x", r"\sin 2x \cos x", "Sin[2x] Cos[x]"]),
    (lambda x: e**2 * x, ["e^2*x", "e²x", "e^{2}x"]),
    (lambda x: max(0, 5 * x), ["max(0,5*x)"]),
    (lambda x: max(x, 0) ** 2, ["ReLU²", "relu^2", "Squared ReLU"]),
    (lambda x: max(x, 0.5, -x, 2 * x - 3), ["max(x, 0.5, -x, 2x - 3)", "max([x, 0.5, -x, 2*x - 3])"]),
    (math.cbrt, ["cbrt(x)", "∛x", r"\sqrt[3]{x}"]),
    (lambda x: log(1 + 2**x, 2), [r"\log_2(1+2^x)", "log₂(1 + exp2(x))", "math.log(1 + 2**x, 2)"]),
    (lambda x: sorted([-1, x, 2])[1], ["tf.clip_by_value(x, -1, 2)", "jax.lax.clamp(-1., x, 2.)"]),
    (lambda x: x / sqrt(1 + x * x), ["x/√(1+x²)", "x*torch.rsqrt(1 + x.pow(2))", "x/hypot(1, x)"]),
]
CASES = [(typed, function) for function, *rows in SPELLINGS for row in rows for typed in row]


@pytest.mark.parametrize("typed, function", CASES, ids=[ascii(typed)[:50] for typed, _ in CASES])
def test_a_spelling_and_the_formula_shown_for_it_are_the_function_meant(typed, function):
    reading = read(typed)
    assert agrees(reading.term, function)
    assert read(reading.formula).term == reading.term
    assert all(0 <= node.span[0] <= node.span[1] <= len(typed) for node in walk(reading.term))


@pytest.mark.parametrize(
    "name, function",
    [(name, getattr(math, name)) for name in ("tan", "acos", "atanh", "acosh", "log1p", "log2", "log10", "sqrt")]
    + [("sech", lambda u: 1 / math.cosh(u)), ("csch", lambda u: 1 / math.sinh(u)), ("coth", lambda u: 1 / tanh(u))]
    + [("cot", lambda u: 1 / math.tan(u)), ("sec", lambda u: 1 / cos(u)), ("csc", lambda u: 1 / sin(u))]
    + [("logit", lambda u: log(u) - log(1 - u)), ("erfcx", lambda u: exp(u * u) * math.erfc(u))]
    + [("normal_pdf", lambda u: exp(-u * u / 2) / sqrt(2 * math.pi))],
)
def test_a_function_that_is_written_out_keeps_its_values_and_its_domain(name, function):
    term = read(f"{name}(x)").term
    for x in (-2.5, -1.0, -0.4, 0.0, 0.4, 1.0, 2.5):
        try:
            expected = function(x)
        except (ValueError, ZeroDivisionError):
            with pytest.raises((ValueError, ZeroDivisionError)):
                value(term, x)
        else:
            assert value(term, x) == pytest.approx(expected, abs=1e-14)


def _table_after(sentence):
    """The code in each row of the table that follows a sentence of the documentation."""
    page = (Path(__file__).parents[2] / "docs" / "formulas.md").read_text(encoding="utf-8")
    rows = page.partition(sentence)[2].split("\n\n")[1].splitlines()[2:]
    return [re.findall("`([^`]+)`", row) for row in rows]


def test_the_documented_conventions_and_refusals_hold():
    for typed, meant in _table_after("These follow the usual convention"):
        assert read(typed).term == read(meant).term
    for (typed,) in _table_after("## Pasted text"):
        assert read(typed).free == ()
    for typed, *_ in _table_after("These are refused"):
        with pytest.raises(InputError):
            read(typed)

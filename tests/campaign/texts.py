"""A fuzz of the grammar of formulas and claims. Any text must end in a result or in an `InputError`.

A formula that is read must also read back, from the text that is shown for it, as the same formula.
"""

import random

import symsig
from symsig.language.names.catalogue import entries

_SECONDS = 2
_NUMBERS = (
    *("0", "1", "2", "3", "0.5", "1/3", "-1", "1.702", "pi", "e", "π", "½", "20", "200", "1e-6", "1e6", "1_000", ".5f"),
    *("1e-300", "1e300", "1e999", "9^9^9", "0^0", "1000", "inf", "nan", "٣", "0x1f", "1e", "2j", "sqrt(2)", "True"),
)
_FUNCTIONS = (
    *("exp", "expm1", "exp2", "log", "log1p", "log2", "logit", "sqrt", "rsqrt", "cbrt", "sin", "cos", "tan", "cot"),
    *("sec", "asin", "acos", "atan", "sinh", "cosh", "coth", "sech", "asinh", "acosh", "atanh", "erf", "erfc", "erfcx"),
    *("Phi", "Φ", "normal_pdf", "abs", "sign", "heaviside", "np.exp", "F.relu", "jax.nn.gelu", "\\tanh", "TANH", "σ"),
    *(entry.name for entry in entries()),
)
_SHAPES = (
    *("{} + {}", "{} - {}", "{}*{}", "{}/{}", "({})^({})", "{}**{}", "-{}", "({})", "[{}]", "|{}|", "√({})", "({})²"),
    *("{} {}", "max({}, {})", "min({}, {}, {})", "clip({}, {}, {})", "hypot({}, {})", "log({}, {})", "({}).tanh()"),
    *("({} if {} > {} else {})", "({} < {} ? {} : {})", "where({} <= {}, {}, {})", "({} == {})", "({} and {})"),
    *("\\frac{{{}}}{{{}}}", "e^{{{}}}", "\\left({}\\right)", "\\sqrt[{}]{{{}}}", "derivative({}, {})", "({})_+"),
    *("Piecewise(({}, {} >= {}), ({}, True))", "elu({}, alpha={})", "logaddexp({}, {})", "({} < {} < {})"),
)
_FORMULAS = (
    *("{}",) * 8,
    *("f(x) = {}", "lambda x, a=2: a*({})", "a*({}) where a = {}", "s({}) where s(x) = {}", "x -> {}", "${}$"),
    "def f(x):\r\n    y = {}\r\n    if y > 0:\r\n        return {}\r\n    return y\r\n",
    "\\begin{{cases}} {} & \\text{{if }} x > {} \\\\ {} & \\text{{otherwise}} \\end{{cases}}",
)
_CLAIMS = (
    *("{} <= {}", "{} < {}", "{} == {}", "{} != {}", "{} ≥ {} for x > {}", "{} > {} for x in [{}, {}]", "{} < {} < {}"),
    *("{} > 0 or not {} > 0", "for all x: {} <= {}", "m2({}, sigma) > {} for sigma in (0, 2]", "{} = {} for x ≠ {}"),
    *("lipschitz({}) < {}", "tv({}) >= C({})", "g2({}, {}, {}) > 0", "sup({}, {}, {}) > 0", "E[{} where x = G] < 1"),
)
_TERMS = (
    "m1({}, {})",
    "eta({})",
    "inf({})",
    "alpha_plus({})",
    "E[tanh(G)*({})]",
    "C({})/tv({})",
    "{}",
    "g4({}, 2, {})",
)
_SCRAPS = (
    *"()[]{}|,;:=<>!?'\"^*/\\.#$&~_@%`\n\t\r \0−×·∞∈→≈²√​ ﻿́\ud800😀",
    *(" if ", " else ", " for ", " in ", " where ", "lambda ", "def ", "return ", "not ", "\\begin{", "\\right", "E["),
)


def _expression(rng, depth):
    roll = rng.random()
    if depth == 0 or roll < 0.15:
        return "x" if rng.random() < 0.6 else rng.choice(_NUMBERS[: rng.choice((9, len(_NUMBERS)))])
    if roll < 0.55:
        return f"{rng.choice(_FUNCTIONS)}{chr(39) * rng.choice((0,) * 12 + (1, 2))}({_expression(rng, depth - 1)})"
    return _filled(rng, rng.choice(_SHAPES), depth - 1)


def _filled(rng, pattern, depth):
    return pattern.format(*(_expression(rng, depth if k == 0 else rng.randint(0, depth)) for k in range(4)))


def damaged(rng, text):
    start = rng.randint(0, len(text))
    end = min(len(text), start + rng.choice((0, 1, 1, 3, 9)))
    roll, many = rng.random(), rng.choice((3, 20, 60, 500, 5000))
    if roll < 0.1:
        opener = rng.choice(("(", "-(", "exp(", "mish(", "abs(1-", "1/(1+", "x^(", "sqrt("))
        return opener * many + text + ")" * many
    if roll < 0.2:
        return text[:start] + text[start:end] * many + text[end:]
    return text[:start] + rng.choice(("", rng.choice(_SCRAPS), rng.choice(_SCRAPS), text[:end][-5:])) + text[end:]


def case(seed):
    rng = random.Random(seed)
    command, patterns = rng.choices((("signature", _FORMULAS), ("prove", _CLAIMS), ("eval", _TERMS)), (5, 4, 1))[0]
    text = _filled(rng, rng.choice(patterns), rng.choice((1, 1, 2, 2, 3)))
    for _ in range(rng.choice((0, 0, 1, 1, 2, 4))):
        text = damaged(rng, text)[:50_000]
    return command, text


def described(seed):
    command, text = case(seed)
    return {"input": f"{command} {text[:300]!a}"}


def trial(seed):
    command, text = case(seed)
    try:
        result = {"signature": symsig.signature, "prove": symsig.prove, "eval": symsig.evaluate}[command](
            text, digits=6, timeout=_SECONDS
        )
    except symsig.InputError as refusal:
        assert str(refusal)
        return {"outcome": "refused"}
    assert str(result)
    if command == "signature" and (again := symsig.Activation(result.formula).formula) != result.formula:
        return {"outcome": "wrong", "details": [f"{result.formula} reads back as {again}"]}
    return {"outcome": "answered"}

from math import erf, exp, expm1, log, log1p, sin, sqrt, tanh

import mpmath
import pytest

from symsig.activation.reading.sources import read
from symsig.language.names.catalogue import entries
from tests.activation.float_values import agrees, gelu_tanh, leaky, normal_cdf, sigmoid, value

# The constants that Klambauer et al. (2017) give, as PyTorch's documentation prints them.
SELU_ALPHA = 1.6732632423543772848170429916717
SELU_SCALE = 1.0507009873554804934193349852946

DEFINITIONS = {
    "identity": lambda x: x,
    "relu": leaky(0),
    "relu6": lambda x: 0 if x < 0 else 6 if x > 6 else x,
    "relu2": lambda x: x * x * (x > 0),
    "leaky_relu": leaky(0.01),
    "prelu": leaky(0.25),
    "elu": lambda x: x if x > 0 else expm1(x),
    "celu": lambda x: x if x > 0 else expm1(x),
    "selu": lambda x: SELU_SCALE * (x if x > 0 else SELU_ALPHA * expm1(x)),
    "gelu": lambda x: x * normal_cdf(x),
    "gelu_tanh": gelu_tanh,
    "gelu_fast": lambda x: 0.5 * x * (1 + tanh(x * 0.7978845608 * (1 + 0.044715 * x * x))),
    "quick_gelu": lambda x: x * sigmoid(1.702 * x),
    "gelu_10": lambda x: min(x * normal_cdf(x), 10),
    "swish": lambda x: x * sigmoid(x),
    "mish": lambda x: x * tanh(log1p(exp(x))),
    "telu": lambda x: x * tanh(exp(x)),
    "sigmoid": lambda x: (1 + tanh(x / 2)) / 2,
    "tanh": tanh,
    "erf": erf,
    "log_sigmoid": lambda x: -log1p(exp(-x)),
    "softplus": lambda x: log1p(exp(x)),
    "softsign": lambda x: x / (1 + abs(x)),
    "hardsigmoid": lambda x: 0 if x <= -3 else 1 if x >= 3 else (x + 3) / 6,
    "hardswish": lambda x: 0 if x <= -3 else x if x >= 3 else x * (x + 3) / 6,
    "hardtanh": lambda x: sorted([-1, x, 1])[1],
    "hardshrink": lambda x: x if x > 0.5 or x < -0.5 else 0,
    "softshrink": lambda x: x - 0.5 if x > 0.5 else x + 0.5 if x < -0.5 else 0,
    "tanhshrink": lambda x: x - tanh(x),
    "threshold": lambda x: x * (x > 1),
    "squareplus": lambda x: (x + sqrt(x * x + 4)) / 2,
    "sparse_plus": lambda x: x if x >= 1 else (x + 1) ** 2 / 4 if x > -1 else 0,
    "sparse_sigmoid": lambda x: 1 if x >= 1 else (x + 1) / 2 if x > -1 else 0,
    "exponential": exp,
    "snake": lambda x: x + sin(x) ** 2,
    "step": lambda x: x > 0,
    "laplace": lambda x: normal_cdf((x - 0.707107) / 0.282095),
    "sqrtsoftplus": lambda x: sqrt(log(1 + exp(x))),
    "xielu": lambda x: 0.8 * x * x + x / 2 if x > 0 else 0.8 * (expm1(x) - x) + x / 2,
}


def test_every_entry_has_an_independent_definition():
    assert sorted(entry.name for entry in entries()) == sorted(DEFINITIONS)


@pytest.mark.parametrize("entry", entries(), ids=lambda entry: entry.name)
def test_a_name_its_aliases_and_its_formula_read_as_the_definition(entry):
    reading = read(entry.name)
    assert agrees(reading.term, DEFINITIONS[entry.name])
    assert reading.free == ()
    assert read(reading.formula).term == reading.term
    assert agrees(read(entry.formula, entry.parameters).term, DEFINITIONS[entry.name])
    for spelling in (*entry.aliases, entry.name.upper(), f"{entry.name}(x)"):
        assert read(spelling).term == reading.term


@pytest.mark.parametrize("spelling, meaning", [item for entry in entries() for item in entry.frameworks.items()])
def test_a_listed_framework_name_means_what_the_list_says(spelling, meaning):
    assert read(spelling).term == read(meaning).term


def test_selu_has_mean_zero_and_second_moment_one():
    term = read("selu").term
    moments = [
        mpmath.quad(lambda x, power=power: value(term, float(x)) ** power * mpmath.npdf(x), [-12, 0, 12])
        for power in (1, 2)
    ]
    assert moments == pytest.approx([0, 1], abs=1e-12)


@pytest.mark.parametrize(
    "typed, function",
    [
        ("celu(alpha=2)", lambda x: x if x > 0 else 2 * expm1(x / 2)),
        ("elu(x, 2)", lambda x: x if x > 0 else 2 * expm1(x)),
        ("nn.Softplus(beta=2, threshold=20)", lambda x: log1p(exp(2 * x)) / 2),
        ("nn.Threshold(0.4, -2)", lambda x: x if x > 0.4 else -2),
        ("F.hardtanh(x, -2., 3.)", lambda x: sorted([-2, x, 3])[1]),
        ("keras.activations.soft_shrink(x, threshold=1)", lambda x: x - sorted([-1, x, 1])[1]),
        ("hardshrink(λ=1)", lambda x: x * (abs(x) > 1)),
        ("nn.LeakyReLU(0.2, inplace=True)", leaky(0.2)),
        ("nn.LeakyReLU(0.2)(x)", leaky(0.2)),
        ("F.leaky_relu(x, negative_slope=0.1)", leaky(0.1)),
        ("jax.nn.leaky_relu", leaky(0.01)),
        ("keras:leaky_relu", leaky(0.2)),
        ("tf.nn.leaky_relu(x)", leaky(0.2)),
        ("tf.keras.layers.LeakyReLU()", leaky(0.3)),
        ("keras.layers.PReLU()", leaky(0)),
        ("nn.PReLU(64)", leaky(0.25)),
        ("nn.PReLU(init=0.1)", leaky(0.1)),
        ("keras.activations.relu(x, 0.1)", leaky(0.1)),
        ("keras.layers.ReLU(6.0)(x)", DEFINITIONS["relu6"]),
        ("K.relu(x, alpha=0.5, max_value=3, threshold=1)", lambda x: min(x, 3) if x > 1 else (x - 1) / 2),
        ("keras:hard_sigmoid", DEFINITIONS["hardsigmoid"]),
        ("K.hard_sigmoid(x)", lambda x: 0 if x < -2.5 else 1 if x > 2.5 else x / 5 + 0.5),
        ("keras:gelu", DEFINITIONS["gelu"]),
        ("tf.nn.gelu", DEFINITIONS["gelu"]),
        ("nn.GELU()", DEFINITIONS["gelu"]),
        ("nn.gelu(x)", gelu_tanh),
        ("keras.ops.gelu(x)", gelu_tanh),
        ("tf.nn.gelu(x, approximate=True)", gelu_tanh),
    ],
)
def test_parameters_and_defaults_follow_the_framework(typed, function):
    reading = read(typed)
    assert agrees(reading.term, function)
    assert agrees(read(reading.formula).term, function)

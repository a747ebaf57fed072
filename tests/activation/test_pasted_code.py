"""Pasted code has its library's meaning, or is refused with the cause. The meanings follow each library's source."""

import math

import pytest

from symsig import InputError, prove
from symsig.activation.reading.sources import read
from tests.activation.float_values import agrees, gelu_tanh, normal_cdf, sigmoid


def relu(x):
    return max(x, 0)


def silu(x):
    return x * sigmoid(x)


MEANINGS = {
    "nn.SiLU(True)": silu,
    "alpha = 3\nF.leaky_relu(x, alpha)": lambda x: x if x > 0 else 3 * x,
    "alpha = 3; leaky_relu": lambda x: x if x > 0 else 3 * x,
    "F.leaky_relu(x) where alpha = 3": lambda x: x if x > 0 else 3 * x,
    "nn.SiLU(False)(x) + x": lambda x: silu(x) + x,
    "F.silu(x, True)": silu,
    "tf.nn.silu(x, 2)": lambda x: x * sigmoid(2 * x),
    "nn.LeakyReLU(0.5, True)": lambda x: max(x, x / 2),
    "x * F.relu6(x + 3, inplace=True) / 6": lambda x: x * min(relu(x + 3), 6) / 6,
    "F.relu(x, inplace=False) + x": lambda x: relu(x) + x,
    "F.relu(x.clone(), True) + x": lambda x: relu(x) + x,
    "x.mul_(x.sigmoid())": silu,
    "2*x.mul_(x.sigmoid())": lambda x: 2 * silu(x),
    "lambda x: x.sigmoid().mul_(x)": silu,
    "def f(x):\n    x = F.relu(x, inplace=True)\n    return x + x": lambda x: 2 * relu(x),
    "def f(x):\n    y = 2*x\n    return F.relu(x, inplace=True) + y": lambda x: relu(x) + 2 * x,
    'def f(x):\n    r"""Doc: $\\alpha$."""\n    return x + 1': lambda x: x + 1,
    "def f(x):\n    R'''Doc.'''\n    return x + 1": lambda x: x + 1,
    "@partial(jax.jit, inline=True)\n@staticmethod\ndef f(x):\n    return x + 1": lambda x: x + 1,
    "def forward(self, x):\n    return self.gain*x\nwhere gain = 2": lambda x: 2 * x,
    "def forward(self, x):\n    return self.beta*x where beta = 2": lambda x: 2 * x,
    "import torch.nn.functional as F\nimport jax.numpy as np\nF.gelu(np.tanh(x))": (
        lambda x: math.tanh(x) * normal_cdf(math.tanh(x))
    ),
    "def f(x):\n    'Doc.'\n    return x + 1": lambda x: x + 1,
    "def forward(self, x):\n    return F.relu(x, inplace=self.inplace)": relu,
    "x > 0 ? x^(1/2) : 1/2": lambda x: math.sqrt(x) if x > 0 else 0.5,
    "lax.max(x, 0.)": relu,
    "jax.lax.min(x, 0)": lambda x: min(x, 0),
    "lax.clamp(0., x, 1.)": lambda x: min(relu(x), 1),
    "torch.max(x, torch.tensor(0))": relu,
    "np.max([x, 0*x], axis=0)": relu,
    "max([x, 0])": relu,
    "scipy.special.logsumexp([x, 0*x], 0)": lambda x: math.log1p(math.exp(x)),
    "jax.nn.gelu(x, approximate=None)": lambda x: x * normal_cdf(x),
    "nn.activation.gelu(x)": gelu_tanh,
    "keras.backend.hard_sigmoid(x)": lambda x: min(relu(0.2 * x + 0.5), 1),
    "keras.activations.relu(x, threshold=-1)": lambda x: x * (x > -1),
    "keras.activations.relu(x, 0.5, 2, -1)": lambda x: min(relu(x * (x > -1)), 2) - 0.5 * relu(-1 - x),
    "(x > 0) + (x > 1)": lambda x: (x > 0) + (x > 1),
    "(x > 0).float() + (x > 1)": lambda x: (x > 0) + (x > 1),
    "2^(x > 0) + (x > 1)^2": lambda x: 2 ** (x > 0) + (x > 1),
    "x > 0 & x < 1": lambda x: 0 < x < 1,
    "(x < -1) | (x > 0) & (x < 1)": lambda x: x < -1 or 0 < x < 1,
    "x[x > 0]": relu,
    "1.0f/2*expf(x/2)": lambda x: math.exp(x / 2) / 2,
}

REFUSED = {
    "exclusive or": [
        "lambda x: (x > 0) ^ (x > 1)",
        "def f(x):\n    a = x > 0\n    b = x.gt(1)\n    return x*(a ^ b)",
        "(x > 0).int() ^ 1",
        "np.where(x > 0, 1, 0) ^ (2*(x > 1))",
        "x > 1 ^ x > 2 ? x : 0",
    ],
    "in place": [
        "F.relu(x, inplace=True) + x",
        "x * F.relu(x, True)",
        "nn.ReLU(True)(x) - x",
        "F.silu(input=x, inplace=1) + x",
        "F.relu(x.float(), inplace=True) + x",
        "x.contiguous().mul_(2) + x",
        "def f(x):\n    y = x\n    z = F.elu(y, 1.0, True)\n    return z + x",
        "def g(t):\n    return F.relu(t, inplace=True)\ndef f(x):\n    return g(x) + x",
        "def f(x):\n    x *= 2\n    return x",
    ],
    "two things": [
        "def forward(self, x, beta=3):\n    return x*torch.sigmoid(beta*x) + self.beta*x",
        "def forward(self, x):\n    a = 2*self.a\n    return a*x + self.a",
        "x*self.e",
        "x*self.x",
    ],
    "any function": ["def forward(self, x):\n    return x*self.sigmoid(x)", "self.relu(x)", "self.h(x + 1)"],
    "reduces": [
        "np.max([x, 0])",
        "jnp.min([x, 0*x], axis=1)",
        "x.max(0)",
        "tf.max(x, 0, 1)",
        "special.logsumexp([x, 0])",
    ],
    "two operands": ["np.maximum(x, 0, x)", "np.logaddexp(x, 0, x)"],
    "Too many": ["np.log(x, x)", "F.silu(x, 2)"],
    "'out'": ["np.exp(x, out=x)"],
    "counts as true": ["jax.nn.gelu(x, approximate='none')", "tf.nn.gelu(x, 'False')"],
    "means 'or'": ["np.tanh(x)*((x > 0) + (x > 1))", "np.add(x > 0, x > 1)", "x.gt(0) + x.gt(1)"],
    "binds": ["(x > 0) & (x < 1) == 0", "x > 0 & (x < 1)", "not (x > 0) & (x < 1)", "(x < 0) | (x > 1) and (x > 2)"],
    "an index": ["lambda x: x[x > 0]", "np.exp(z[0])"],
    "looks like C": [
        "x > 0 ? x : 1/10*x",
        "return 1/2*x;",
        "1/2*expf(x)",
        "x > 0 ? x : 1/(4 + 6)*x*1.0f",
        "0.f < x < 1.f ? x : 0.f",
    ],
    "imported as": ["import jax.nn as F\nF.gelu(x)", "import mlx.nn as nn\nnn.gelu(x)"],
    "'from'": ["from numpy import max\nmax(x, 0)"],
    "set after": ["a = 1\ndef g(t): return a*t\na = 2\ndef f(x): return g(x) + a"],
    "alpha is defined, but": ["alpha = 3\nF.elu(x)", "alpha = 3; nn.ELU()", "alpha = 3\ny = elu(x)"],
    "pass the object itself": ["class Swish(nn.Module):\n    def forward(self, x):\n        return x*x.sigmoid()"],
    "decorator": ["@jax.grad\ndef f(x):\n    return x**2"],
    "In this library": ["torch.select(x, 0, 1)", "torch.equal(x, x)", "x*torch.Tensor(1)", "sympy.cbrt(x)"],
    "integer": ["x*np.reciprocal(2)"],
    "truth values": ["np.full_like(x > 0, 0.5)*x"],
    "crossed": ["tf.clip_by_value(x, 1, -1)"],
    "negative": ["keras.activations.relu(x, max_value=-1)"],
}


@pytest.mark.parametrize("text", MEANINGS)
def test_code_has_the_meaning_that_its_library_gives_it(text):
    assert agrees(read(text).term, MEANINGS[text])


@pytest.mark.parametrize(("text", "cause"), [(text, cause) for cause, texts in REFUSED.items() for text in texts])
def test_code_that_means_something_else_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError) as refusal:
        read(text)
    assert cause in refusal.value.message


def test_an_attribute_may_be_copied_to_a_local_of_its_name():
    text = "def forward(self, x):\n    beta = self.beta\n    return beta*x + self.beta"
    assert agrees(read(text, {"beta": 2}).term, lambda x: 2 * x + 2)


def test_code_in_a_claim_is_refused_in_the_same_way():
    with pytest.raises(InputError, match="in place"):
        prove("F.relu(x, inplace=True) + x < 0 for x < 0")

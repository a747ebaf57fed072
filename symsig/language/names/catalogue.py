"""The catalogue of named activations, as data. An entry is a formula in x; nothing else is known about it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Entry:
    """`parameters` holds the defaults of the bare name, which follow PyTorch where PyTorch has the function.

    `frameworks` lists the spellings that mean something else: another entry, other defaults, or a formula in x.
    """

    name: str
    formula: str
    parameters: Mapping[str, str | None] = field(default_factory=dict, hash=False)
    aliases: tuple[str, ...] = ()
    frameworks: Mapping[str, str] = field(default_factory=dict, hash=False)


# The solution of m1 = 0 and m2 = 1 at sigma = 1.
_SELU_TAIL = "erfc(1/sqrt(2))*exp(1/2)"
_SELU_ALPHA = f"sqrt(2/pi)/(1 - {_SELU_TAIL})"
_SELU_SCALE = (
    f"(1 - {_SELU_TAIL})*sqrt(2*pi)"
    f"/sqrt(2*erfc(sqrt(2))*exp(2) + pi*erfc(1/sqrt(2))^2*exp(1) - 2*(2 + pi)*{_SELU_TAIL} + pi + 2)"
)


def entries() -> tuple[Entry, ...]:
    """Every entry. Names and aliases are matched without regard to letter case or underscores."""
    return (
        Entry("identity", "x", aliases=("linear",)),
        Entry("relu", "max(x, 0)"),
        Entry("relu6", "clip(x, 0, 6)"),
        Entry("relu2", "max(x, 0)^2", aliases=("squared_relu", "relu_squared")),
        Entry(
            "leaky_relu",
            "x if x > 0 else alpha*x",
            {"alpha": "0.01"},
            ("lrelu",),
            {
                "keras:leaky_relu": "leaky_relu(alpha=0.2)",
                "keras.layers.LeakyReLU": "leaky_relu(alpha=0.3)",
                "tf.nn.leaky_relu": "leaky_relu(alpha=0.2)",
            },
        ),
        Entry(
            "prelu",
            "x if x > 0 else alpha*x",
            {"alpha": "0.25"},
            ("parametric_relu",),
            {"keras:prelu": "prelu(alpha=0)", "jax:prelu": "prelu(alpha=0.01)"},
        ),
        Entry("elu", "x if x > 0 else alpha*(exp(x) - 1)", {"alpha": "1"}),
        Entry("celu", "x if x > 0 else alpha*(exp(x/alpha) - 1)", {"alpha": "1"}),
        Entry("selu", f"{_SELU_SCALE}*elu(x, alpha={_SELU_ALPHA})"),
        Entry(
            "gelu",
            "x*Phi(x)",
            aliases=("gelu_exact", "gelu_erf", "gelu_python"),
            frameworks={"jax:gelu": "gelu_tanh", "keras.ops.gelu": "gelu_tanh"},
        ),
        Entry(
            "gelu_tanh",
            "x*(1 + tanh(sqrt(2/pi)*(x + 0.044715*x^3)))/2",
            aliases=("gelu_new", "gelu_pytorch_tanh", "gelu_python_tanh", "gelu_accurate", "new_gelu", "tanh_gelu"),
        ),
        Entry("gelu_fast", "x*(1 + tanh(0.7978845608*(x + 0.044715*x^3)))/2", aliases=("fast_gelu",)),
        Entry("quick_gelu", "x*sigmoid(1.702*x)"),
        Entry("gelu_10", "clip(gelu(x), -10, 10)"),
        Entry("swish", "x*sigmoid(beta*x)", {"beta": "1"}, ("silu",)),
        Entry("mish", "x*tanh(softplus(x))"),
        Entry("telu", "x*tanh(exp(x))"),
        Entry("sigmoid", "1/(1 + exp(-x))", aliases=("logistic", "expit")),
        Entry("tanh", "tanh(x)"),
        Entry("erf", "erf(x)"),
        Entry("log_sigmoid", "log(sigmoid(x))", aliases=("log_expit",)),
        Entry("softplus", "log(1 + exp(beta*x))/beta", {"beta": "1"}),
        Entry("softsign", "x/(1 + abs(x))"),
        Entry("hardsigmoid", "clip(x/6 + 1/2, 0, 1)", frameworks={"keras2:hard_sigmoid": "clip(0.2*x + 0.5, 0, 1)"}),
        Entry("hardswish", "x*hardsigmoid(x)", aliases=("hard_silu", "hswish")),
        Entry("hardtanh", "clip(x, min_val, max_val)", {"min_val": "-1", "max_val": "1"}),
        Entry("hardshrink", "x if abs(x) > lambd else 0", {"lambd": "0.5"}),
        Entry("softshrink", "sign(x)*max(abs(x) - lambd, 0)", {"lambd": "0.5"}),
        Entry("tanhshrink", "x - tanh(x)"),
        Entry("threshold", "x if x > t else v", {"t": "1", "v": "0"}),
        Entry("squareplus", "(x + sqrt(x^2 + b))/2", {"b": "4"}),
        Entry("sparse_plus", "0 if x <= -1 else (x + 1)^2/4 if x < 1 else x"),
        Entry("sparse_sigmoid", "clip((x + 1)/2, 0, 1)"),
        Entry("exponential", "exp(x)"),
        Entry("snake", "x + sin(x)^2"),
        Entry("step", "1 if x > 0 else 0"),
        Entry("laplace", "Phi((x - 0.707107)/0.282095)"),
        Entry("sqrtsoftplus", "sqrt(softplus(x))"),
        Entry(
            "xielu",
            "beta*x + (alpha_p*x^2 if x > 0 else alpha_n*(exp(x) - 1 - x))",
            {"alpha_p": "0.8", "alpha_n": "0.8", "beta": "0.5"},
        ),
    )

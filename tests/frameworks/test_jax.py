import dataclasses

import numpy as np
import pytest

import symsig
from symsig.activation.reading.sources import read
from tests.frameworks.comparison import POINTS, check_reading, required

jax = required("jax")
jnp, lax = jax.numpy, jax.lax

MIXING = {"glu", "softmax", "log_softmax", "logsumexp", "logmeanexp", "standardize"}
OTHERS = {"dot_product_attention", "get_scaled_dot_general_config", "one_hot", "scaled_dot_general", "scaled_matmul"}
PUBLIC = {name for name, member in vars(jax.nn).items() if callable(member) and not name.startswith("_")}


def outputs(function):
    with jax.enable_x64(True):
        return np.asarray(jax.vmap(function)(jnp.asarray(POINTS)))


@pytest.mark.parametrize("name", sorted(PUBLIC - MIXING - OTHERS - {"log1mexp"}))
def test_an_activation_of_jax_is_read(name):
    check_reading(getattr(jax.nn, name), outputs(getattr(jax.nn, name)), tolerance=1e-12)


def test_log1mexp_is_read_and_has_no_value_below_zero():
    def shifted(x):
        return jax.nn.log1mexp(x * x + 0.1)

    check_reading(shifted, outputs(shifted))
    with pytest.raises(symsig.errors.DomainError):
        symsig.Activation(jax.nn.log1mexp)


@jax.tree_util.register_dataclass
@dataclasses.dataclass
class Mixture:
    w: jax.Array

    def __call__(self, x):
        return jnp.stack([jnp.tanh(x), jax.nn.relu(x)], -1) @ self.w


READ = {
    "exact gelu": lambda x: jax.nn.gelu(x, approximate=False),
    "polynomial": lambda x: jnp.polyval(jnp.array([0.5, 0.0, 1.0]), x),
    "quantiser": lambda x: (
        jnp.clip(jnp.round(x / 2), -1, 2) + lax.round(jnp.clip(x, -4, 4) / 2) + jnp.ceil(jnp.tanh(x) / 2)
    ),
    "cond": lambda x: lax.cond(x > 0, jnp.sin, jnp.tanh, x),
    "switch": lambda x: lax.switch((x > 0).astype(int) + (x > 1), [jnp.sin, jnp.tanh, jnp.cos], x),
    "piecewise": lambda x: jnp.piecewise(x, [x < 0, x > 1], [jnp.sin, 1.0, lambda x: x]),
    "loop": lambda x: lax.fori_loop(0, 3, lambda _, y: jnp.tanh(y) + x, x),
    "derivative": jax.grad(jax.nn.silu),
    "checkpoint": jax.checkpoint(jnp.tanh),
    "pytree": Mixture(np.array([0.25, 2.0])),
}


@pytest.mark.parametrize("name", READ)
def test_a_reading_agrees_with_the_function(name):
    check_reading(READ[name], outputs(lambda x: READ[name](x)), tolerance=1e-12)


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        *((getattr(jax.nn, name), "not elementwise") for name in sorted(MIXING)),
        (lambda x: x + jax.random.normal(jax.random.key(0), x.shape), "random"),
        (lambda x: x + jax.random.normal(jax.random.PRNGKey(0)), "random"),
        (lambda x: jnp.tanh(x) if x > 0 else jnp.sin(x), "branches"),
        (lambda x: jnp.tanh(x).astype(int), "computes in int"),
        (lax.lgamma, "lgamma"),
    ],
)
def test_what_is_no_formula_is_refused_with_the_cause(act, cause):
    with pytest.raises(symsig.InputError, match=cause):
        read(act)


def test_softplus_has_no_kink():
    assert symsig.Activation(jax.nn.mish) == symsig.Activation("mish")


def test_arguments_and_leaves_are_parameters():
    assert read(jax.nn.leaky_relu, {"negative_slope": jnp.float32(0.2)}).formula == "x if x >= 0 else 0.2*x"
    solution = symsig.solve(Mixture(jnp.array([0.0, 1.0])), "m2 == 2", {"w[1]": 1})
    assert float(solution.parameters["w_1"]) == pytest.approx(2, abs=1e-14)


def test_double_precision_stays_off():
    assert "0.7978845608028654" in read(jax.nn.gelu).formula
    assert not jax.config.jax_enable_x64 and jnp.ones(1).dtype == np.float32

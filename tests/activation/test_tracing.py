"""A function written with numpy is read as the formula that it computes, or refused with the cause."""

import functools
import math
import pickle
import random

import numpy as np
import pytest
import sympy
from scipy import special

import symsig
from symsig.activation.reading.sources import read
from symsig.activation.reading.tracer import _NUMERIC
from tests.activation.float_values import agrees


def masked_elu(x):
    out = np.empty_like(x)
    positive = x > 0
    out[positive] = x[positive]
    out[~positive] = np.exp(x[~positive]) - 1
    return out


def in_place(x):
    alias, kept = x, x.copy()
    alias *= 2
    x[kept < -1] *= 0.25
    np.maximum(x, -1, out=x, where=kept > -3)
    return alias + kept


def halved(x, *, by=2):
    same, other = np.asarray(x, dtype=float), np.array(x)
    same /= by
    return other


def converting(x):
    x = np.atleast_1d(np.asanyarray(x))
    return halved(x) * np.asarray(3) + x + np.asarray(x > 1, float)


def swish(x, beta=1.0):
    return x / (1 + np.exp(-beta * x))


class Layer:
    slope = np.float32(0.5)

    def __call__(self, z):
        return np.where(z >= 0, z, self.slope * z)


FUNCTIONS = {
    "mish": lambda x: x * np.tanh(np.log1p(np.exp(x))),
    "ufunc": np.tanh,
    "operators": lambda x: (2 - x) ** 2 / 3 + abs(-x) - 2**x + 1 / (1 + (+x) ** 4),
    "numpy scalars": lambda x: np.float64(0.5) * x + np.array(2) * np.int64(3) + np.array([0.25]),
    "indicator": lambda x: x * (x > 0) + (x < -1).astype(float) + 2 * (x >= 1) * (x <= 2),
    "logic": lambda x: np.where((x > -1) & ~(x > 1) | (x > 3) ^ (x > 4), x, np.logical_and(x, x < 0)),
    "clip": lambda x: np.clip(x, -1, 2) + np.clip(x, 0, None) + x.clip(max=0.5) + np.clip(x, -np.inf, 1),
    "crossed clip": lambda x: np.clip(x, 1, -1) * x,
    "guarded log": lambda x: np.where(x > 1, np.log(x), x - 1),
    "select": lambda x: np.select([x < 0, x < 1], [-x, x**2], default=3),
    "piecewise": lambda x: np.piecewise(x, [x < 1, x < 0], [np.sin, -2, lambda t: t * t]),
    "piecewise without default": lambda x: np.piecewise(x, [x > 1], [np.sqrt]),
    "polyval": lambda x: np.polyval([1, 0, -0.5], x) + np.sinc(x) + np.full_like(x, 2) * np.ones_like(x),
    "masks": masked_elu,
    "in place": in_place,
    "conversions": converting,
    "conversions in a partial": functools.partial(halved, by=4),
    "default": swish,
    "partial": functools.partial(swish, beta=1.5),
    "object": Layer(),
    "constant": lambda x: 2.5,
}


def as_numpy_computes(function):
    def at(point):
        with np.errstate(all="ignore"):
            return float(np.ravel(function(np.array([float(point)])))[0])

    return at


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_formula_has_the_values_that_numpy_computes(name):
    activation = symsig.Activation(FUNCTIONS[name])
    assert agrees(activation.reading.term, as_numpy_computes(FUNCTIONS[name]))
    assert agrees(read(activation.formula).term, as_numpy_computes(FUNCTIONS[name]))


@pytest.mark.parametrize("name", [name for name in _NUMERIC if hasattr(np, name)])
def test_each_ufunc_of_numpy_has_its_own_formula(name):
    ufunc = getattr(np, name)

    def function(x):
        inside = 0.5 + np.tanh(x) / 4 + (name == "arccosh")
        return ufunc(*(inside, np.sin(x + 0.1))[: ufunc.nin])

    assert agrees(read(function).term, as_numpy_computes(function))


def test_a_ufunc_of_another_library_is_known_by_its_name():
    assert agrees(read(special.erf).term, math.erf)
    assert agrees(read(special.expit).term, lambda x: 1 / (1 + math.exp(-x)))
    assert agrees(read(special.ndtr).term, lambda x: math.erfc(-x / math.sqrt(2)) / 2)
    with pytest.raises(symsig.InputError, match="gammaln"):
        read(special.gammaln)


def test_floats_are_their_shortest_decimals_and_sympy_constants_are_exact():
    assert read(lambda x: 0.1 * x + np.float32(0.2)).formula == "0.1*x + 0.2"
    assert read(lambda x: x * sympy.pi).formula == "x*pi"


def test_further_arguments_are_parameters():
    assert read(swish, {"beta": "1.702"}).formula == "x/(1 + exp(-1.702*x))"
    assert read(lambda z, a: np.maximum(z, a * z)).free == ("a",)
    with pytest.raises(symsig.InputError, match="gamma"):
        read(swish, {"gamma": 1})


def test_a_parameter_goes_with_masked_elements():
    def leaky(x, a):
        x[x < 0] *= 2 * a
        x[x > 1] = a
        return x

    assert agrees(read(leaky, {"a": 0.25}).term, lambda x: x / 2 if x < 0 else 0.25 if x > 1 else x)


def swallowing(x):
    try:
        return math.exp(x)
    except Exception:  # noqa: BLE001 - it must not become the constant 0
        return 0


def half_filled(x):
    out = np.empty_like(x)
    out[x > 0] = 1
    return out


REFUSED = {
    "if": (lambda x: x if x > 0 else 0, "np.where"),
    "max": (lambda x: max(x, 0), "np.maximum"),
    "chain": (lambda x: x * (0 < x < 1), "chained"),
    "math": (lambda x: math.exp(x), "math.exp"),
    "builtin": (math.tanh, "math.exp"),
    "swallowed": (swallowing, "math.exp"),
    "vectorize": (np.vectorize(math.exp), "np.vectorize"),
    "stacked": (lambda x: np.array([x, 2 * x]), "plain array"),
    "softmax": (lambda x: np.exp(x) / np.sum(np.exp(x)), "np.sum"),
    "method": (lambda x: x - x.mean(), ".mean"),
    "reduction": (lambda x: np.add.reduce(x), "add.reduce"),
    "np.max": (lambda x: np.max(x, 0), "np.max"),
    "index": (lambda x: x[0], "indexes"),
    "loop": (lambda x: [2 * t for t in x], "loop"),
    "remainder": (lambda x: x % 1, "remainder"),
    "integer": (lambda x: x.astype(int), "int"),
    "vector": (lambda x: x * np.array([1, 2]), "several numbers"),
    "two conditions": (lambda x: (x > 0) + (x > 1), "astype"),
    "two masks": (lambda x: x[x > 0] + x[x < 0], "masks"),
    "some elements": (lambda x: x[x > 0], "some of the elements"),
    "never assigned": (half_filled, "divi"),
    "random": (lambda x: x * random.random(), "twice"),
    "no result": (lambda x: None, "NoneType"),
    "complex": (lambda x: 1j * x, "complex"),
    "nan": (lambda x: np.where(x > 0, x, np.nan), "nan"),
    "attribute": (lambda x: x.squash(), "AttributeError"),
    "no argument": (lambda: 1, "TypeError"),
    "domain": (np.log, "log"),
    "deep": (lambda x: functools.reduce(lambda y, _: np.sin(y), range(5000), x), "limit"),
    "large": (lambda x: functools.reduce(lambda y, _: y * y, range(60), x), "limit"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_traced_is_refused_with_its_cause(name):
    function, cause = REFUSED[name]
    with pytest.raises(symsig.InputError) as refusal:
        symsig.Activation(function)
    assert cause in str(refusal.value)


def test_every_function_that_takes_an_activation_takes_a_callable():
    def relu(x):
        return np.maximum(x, 0)

    assert (symsig.signature(relu, 2).activation, float(symsig.signature(relu, 2).m2)) == ("relu", 2)
    assert [float(each.g1) for each in symsig.compare([relu, lambda x, a: a * x], parameters={"a": 3})] == [0.5, 3]
    assert symsig.derive(relu).m2.exact == sympy.Symbol("sigma") ** 2 / 2
    assert [float(point.q) for point in symsig.propagate(relu, 1, 1).fixed_points] == [2]
    assert float(symsig.critical(relu)[0].sigma_w2) == 2
    assert float(symsig.gains(relu)[0].gain) == math.sqrt(2)
    assert pickle.loads(pickle.dumps(symsig.Activation(relu))) == symsig.Activation("relu")


def test_an_array_of_values_goes_to_its_entries():
    assert read("w_0*x + w_1", {"w": np.float32([0.1, 2])}).formula == "0.1*x + 2"
    with pytest.raises(symsig.InputError, match="two values"):
        read("w_0*x + w_1", {"w": [1, 2], "w[1]": 3})
    with pytest.raises(symsig.InputError, match="holds 2 numbers"):
        symsig.signature("relu", mean=np.ones(2))

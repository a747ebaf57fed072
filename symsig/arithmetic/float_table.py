"""The elementary functions of float64 arrays, for estimates and plots. Nothing here bounds an error."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


class InFloats(NamedTuple):
    value: Callable[[Array], Array]
    slope: Callable[[Array, Array], Array | float]
    """About the size of its derivative, from its argument and its value."""


def _bell(u: Array, f: Array) -> Array:
    return 2 / math.sqrt(math.pi) * np.exp(-u * u)


FLOAT_TABLE: Mapping[str, InFloats] = {
    "inverse": InFloats(lambda u: 1 / u, lambda u, f: f * f),
    "sqrt": InFloats(np.sqrt, lambda u, f: 0.5 / f),
    "exp": InFloats(np.exp, lambda u, f: f),
    "log": InFloats(np.log, lambda u, f: 1 / u),
    "sin": InFloats(np.sin, lambda u, f: 1.0),
    "cos": InFloats(np.cos, lambda u, f: 1.0),
    "sinh": InFloats(np.sinh, lambda u, f: 1 + np.abs(f)),
    "cosh": InFloats(np.cosh, lambda u, f: f),
    "tanh": InFloats(np.tanh, lambda u, f: 1 - f * f),
    "sech": InFloats(lambda u: 1 / np.cosh(u), lambda u, f: f),
    "atan": InFloats(np.arctan, lambda u, f: 1 / (1 + u * u)),
    "asin": InFloats(np.arcsin, lambda u, f: 1 / np.sqrt(1 - u * u)),
    "asinh": InFloats(np.arcsinh, lambda u, f: 1 / np.hypot(1, u)),
    "erf": InFloats(np.vectorize(math.erf, otypes=[np.float64]), _bell),
    "erfc": InFloats(np.vectorize(math.erfc, otypes=[np.float64]), _bell),
    "sigmoid": InFloats(lambda u: 1 / (1 + np.exp(-u)), lambda u, f: f * (1 - f)),
    "softplus": InFloats(lambda u: np.logaddexp(0, u), lambda u, f: np.minimum(f, 1)),
    "switch": InFloats(np.sign, lambda u, f: 0.0),
}

OF_FLOATS: Mapping[str, Callable[[Array], Array]] = {name: row.value for name, row in FLOAT_TABLE.items()}

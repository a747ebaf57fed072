"""A function of JAX as a `Subject`, through its jaxpr. If it is a pytree, as an Equinox module is, leaves are stored.

It is run in double precision, so that its constants keep their digits. That setting is local to the thread.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any

import jax
import numpy as np

from symsig.activation.reading.float_values import Floats
from symsig.activation.reading.tensors import elements
from symsig.activation.reading.tensors.elements import Elements
from symsig.activation.reading.tensors.jaxprs import interpreted
from symsig.activation.reading.tensors.subject import Recorded, Stored
from symsig.activation.reading.tracer import Untraceable
from symsig.language.python_numbers import array_values

_NEEDS_NUMBERS = (jax.errors.ConcretizationTypeError, jax.errors.TracerArrayConversionError)


class JaxSubject:
    """`arguments` are those of the function that take a value. A plain number is stored only if it `is_given` one."""

    def __init__(self, act: Callable[..., Any], arguments: Collection[str], is_given: Callable[[str], bool]) -> None:
        self._arguments = arguments
        leaves, self._tree = jax.tree_util.tree_flatten_with_path(act)
        self._leaves = {jax.tree_util.keystr(path, simple=True, separator="."): leaf for path, leaf in leaves}
        self.stored = {name: Stored(None) for name in arguments}
        for path, leaf in self._leaves.items():
            is_array = isinstance(leaf, jax.Array | np.ndarray) and jax.numpy.issubdtype(leaf.dtype, np.floating)
            if is_array or (isinstance(leaf, int | float) and is_given(path)):
                self.stored[path] = Stored(array_values(leaf), is_array)

    def computed(self, points: Floats, values: Mapping[str, Floats]) -> Floats:
        with jax.enable_x64(True):
            return np.asarray(self._called(*jax.tree.map(jax.numpy.asarray, (points, dict(values)))))

    def recorded(
        self, points: Floats, values: Mapping[str, Floats], symbols: Mapping[str, Elements], free: Collection[str]
    ) -> Recorded:
        paths = list(values)
        with jax.enable_x64(True):
            try:
                graph = jax.make_jaxpr(lambda x, *rest: self._called(x, dict(zip(paths, rest, strict=True))))(
                    points, *values.values()
                )
            except jax.errors.NonConcreteBooleanIndexError:
                raise Untraceable("it indexes by a condition, which JAX cannot trace. Use jnp.where") from None
            except _NEEDS_NUMBERS:
                raise Untraceable(
                    "it branches on x or a parameter, or takes one out of JAX. Use jnp.where, and the functions of jnp"
                ) from None
            (output,) = interpreted(graph, [elements.variables(points.shape), *(symbols[path] for path in paths)])
        return Recorded(output)

    def _called(self, x: Any, values: Mapping[str, Any]) -> Any:
        function = self._tree.unflatten(values.get(path, leaf) for path, leaf in self._leaves.items())
        output = function(x, **{name: values[name] for name in self._arguments})
        if not isinstance(output, jax.Array):
            raise Untraceable(f"it returns a {type(output).__name__}, and not one array")
        return output

"""Which framework a name such as `jax:gelu`, `F.silu` or `keras.layers.ReLU` belongs to."""

from __future__ import annotations

import re
from dataclasses import dataclass
from types import MappingProxyType

_ROOTS = MappingProxyType(
    {"torch": "torch", "pytorch": "torch", "th": "torch", "F": "torch", "functional": "torch", "nn": "torch"}
    | {"jax": "jax", "jnp": "jax", "jnn": "jax", "lax": "jax", "flax": "jax", "nnx": "jax", "linen": "jax"}
    | {"keras": "keras", "keras3": "keras", "layers": "keras", "activations": "keras", "ops": "keras"}
    | {"keras2": "keras2", "tf_keras": "keras2", "K": "keras2", "tf": "tf", "tensorflow": "tf"}
    | {"hf": "hf", "transformers": "hf", "np": "numpy", "numpy": "numpy", "cp": "numpy", "cupy": "numpy"}
    | dict.fromkeys(("math", "Math", "std", "scipy", "special", "stats", "norm", "sp", "sympy", "mpmath", "mp"), "math")
)
_MODULES = frozenset(
    {"nn", "functional", "special", "math", "numpy", "scipy", "lax", "linen", "nnx", "keras", "layers", "activations"}
    | {"activation", "ops", "backend", "stats", "norm", "modules", "compat", "v1", "experimental", "polynomial"}
)


@dataclass(frozen=True)
class Path:
    """A function's own name, and the frameworks whose conventions apply to it, the most specific first."""

    name: str
    frameworks: tuple[str, ...] = ()
    is_layer: bool = False

    @property
    def has_arrays(self) -> bool:
        """Whether it is of an array library, where a further argument is an axis or a place for the result."""
        return bool(self.frameworks) and "math" not in self.frameworks


def split_path(spelling: str) -> Path | None:
    """None if the library is not one whose conventions are known."""
    if spelling.startswith("."):
        return Path(spelling[1:], ("method", "torch"))
    *modules, name = re.split(r"[.:]", spelling)
    if not modules:
        return Path(name)
    framework = _ROOTS.get(modules[0]) or _ROOTS.get(modules[0].lower() if ":" in spelling else "")
    if framework is None or not _MODULES.issuperset(modules[1:]):
        return None
    if "norm" in modules:
        name = f"normal_{name}"
    is_layer = name[0].isupper()
    if "polynomial" in modules:
        return Path(name, ("polynomial", framework)) if name == "polyval" else None
    if "lax" in modules:
        return Path(name, ("lax", "jax"), is_layer)
    if modules[0] in ("sp", "sympy", "mpmath", "mp") and len(modules) == 1:
        return Path(name, ("sympy", "math"), is_layer)
    if modules in (["nn"], ["nn", "activation"]) and not is_layer:
        return Path(name, ("jax",))  # PyTorch's nn holds classes only, so this is Flax's
    if framework == "tf" and "keras" in modules:
        return Path(name, ("tf.keras", *_keras(modules, is_layer)), is_layer)
    if framework in ("keras", "keras2"):
        is_old = framework == "keras2" or "backend" in modules  # Keras 3 has no activations in its backend
        return Path(name, ("keras2",) * is_old + _keras(modules, is_layer), is_layer)
    return Path(name, (framework,), is_layer)


def _keras(modules: list[str], is_layer: bool) -> tuple[str, ...]:
    if "ops" in modules:
        return "keras.ops", "keras"
    return ("keras.layers", "keras") if is_layer or "layers" in modules else ("keras",)

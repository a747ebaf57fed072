"""A symbolic-numeric proof assistant for activation functions. An answer may be wide or unknown, and is never wrong.

The public names load on first use, so that importing the package does not import sympy.
"""

from importlib import import_module
from types import MappingProxyType
from typing import TYPE_CHECKING

from symsig.errors import InputError, SymsigError

__version__ = "0.1.0"

__all__ = [
    "Activation",
    "Comparison",
    "Decision",
    "Derivation",
    "Evaluation",
    "InputError",
    "NoNumberError",
    "Row",
    "Signature",
    "SymsigError",
    "Value",
    "__version__",
    "affine",
    "audit",
    "batch",
    "check",
    "compare",
    "correlation_map",
    "critical",
    "derive",
    "evaluate",
    "gains",
    "gated",
    "hermite",
    "hessian_bounds",
    "kernel",
    "kernels",
    "literal",
    "load",
    "loads",
    "plot",
    "propagate",
    "prove",
    "recursion",
    "signature",
    "solve",
    "sweep",
    "to_numpy",
]

_HOMES = MappingProxyType(
    {
        "Activation": "symsig.activation",
        "Comparison": "symsig.report.results",
        "NoNumberError": "symsig.values",
        "Signature": "symsig.report.results",
        "Value": "symsig.values",
        "affine": "symsig.api.affine_maps",
        "audit": "symsig.api.audits",
        "check": "symsig.api.checks",
        "compare": "symsig.api.signatures",
        "critical": "symsig.api.networks",
        "gains": "symsig.api.networks",
        "propagate": "symsig.api.networks",
        "evaluate": "symsig.api.claims",
        "prove": "symsig.api.claims",
        "Decision": "symsig.report.claims",
        "Evaluation": "symsig.report.claims",
        "Derivation": "symsig.report.derivations",
        "derive": "symsig.api.derivations",
        "signature": "symsig.api.signatures",
        "Row": "symsig.report.results",
        "batch": "symsig.api.batches",
        "correlation_map": "symsig.api.kernels",
        "gated": "symsig.api.kernels",
        "hermite": "symsig.api.kernels",
        "hessian_bounds": "symsig.api.kernels",
        "kernel": "symsig.api.kernels",
        "kernels": "symsig.api.kernels",
        "literal": "symsig.api.literals",
        "load": "symsig.api.loading",
        "loads": "symsig.api.loading",
        "to_numpy": "symsig.api.arrays",
        "solve": "symsig.api.solutions",
        "recursion": "symsig.api.networks",
        "plot": "symsig.api.plots",
        "sweep": "symsig.api.sweeps",
    }
)

if TYPE_CHECKING:
    from symsig.activation import Activation
    from symsig.api.affine_maps import affine
    from symsig.api.arrays import to_numpy
    from symsig.api.audits import audit
    from symsig.api.batches import batch
    from symsig.api.checks import check
    from symsig.api.claims import evaluate, prove
    from symsig.api.derivations import derive
    from symsig.api.kernels import correlation_map, gated, hermite, hessian_bounds, kernel, kernels
    from symsig.api.literals import literal
    from symsig.api.loading import load, loads
    from symsig.api.networks import critical, gains, propagate, recursion
    from symsig.api.plots import plot
    from symsig.api.signatures import compare, signature
    from symsig.api.solutions import solve
    from symsig.api.sweeps import sweep
    from symsig.report.claims import Decision, Evaluation
    from symsig.report.derivations import Derivation
    from symsig.report.results import Comparison, Row, Signature
    from symsig.values import NoNumberError, Value
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'symsig' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

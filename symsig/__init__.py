"""A symbolic-numeric proof assistant for activation functions. An answer may be wide or unknown, and is never wrong.

The public names load on first use, so that importing the package does not import sympy.
"""

from importlib import import_module
from types import MappingProxyType, ModuleType
from typing import TYPE_CHECKING

from symsig.errors import InputError, SymsigError
from symsig.version import __version__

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
    "Verification",
    "__version__",
    "affine",
    "approximate",
    "audit",
    "batch",
    "check",
    "clear_caches",
    "compare",
    "correlation_map",
    "critical",
    "depth",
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
    "shape",
    "signature",
    "solve",
    "sweep",
    "theorems",
    "to_numpy",
    "verify",
]

_HOMES = MappingProxyType(
    {
        "Activation": "symsig.activation",
        "Comparison": "symsig.report.signatures.results",
        "NoNumberError": "symsig.values",
        "Signature": "symsig.report.signatures.results",
        "Value": "symsig.values",
        "Verification": "symsig.report.verifications",
        "affine": "symsig.api.affine_maps",
        "approximate": "symsig.api.networks.approximations",
        "audit": "symsig.api.proofs.audits",
        "check": "symsig.api.proofs.checks",
        "theorems": "symsig.api.proofs.theorems",
        "clear_caches": "symsig.runtime.caches",
        "compare": "symsig.api.signatures",
        "critical": "symsig.api.networks.fixed_points",
        "depth": "symsig.api.networks.depths",
        "gains": "symsig.api.networks.fixed_points",
        "propagate": "symsig.api.networks.fixed_points",
        "evaluate": "symsig.api.claims",
        "prove": "symsig.api.claims",
        "Decision": "symsig.report.claims",
        "Evaluation": "symsig.report.claims",
        "Derivation": "symsig.report.derivations.derived",
        "derive": "symsig.api.derivations",
        "signature": "symsig.api.signatures",
        "Row": "symsig.report.signatures.results",
        "batch": "symsig.api.parallel.batches",
        "correlation_map": "symsig.api.networks.kernels",
        "gated": "symsig.api.networks.kernels",
        "hermite": "symsig.api.networks.kernels",
        "hessian_bounds": "symsig.api.networks.kernels",
        "kernel": "symsig.api.networks.kernels",
        "kernels": "symsig.api.networks.kernels",
        "literal": "symsig.api.literals",
        "load": "symsig.api.loading",
        "loads": "symsig.api.loading",
        "to_numpy": "symsig.api.arrays",
        "shape": "symsig.api.networks.shapings",
        "solve": "symsig.api.networks.solutions",
        "recursion": "symsig.api.networks.fixed_points",
        "plot": "symsig.api.networks.plots",
        "sweep": "symsig.api.networks.sweeps",
    }
)

if TYPE_CHECKING:
    from symsig.activation import Activation
    from symsig.api.affine_maps import affine
    from symsig.api.arrays import to_numpy
    from symsig.api.certificates import verify
    from symsig.api.claims import evaluate, prove
    from symsig.api.derivations import derive
    from symsig.api.literals import literal
    from symsig.api.loading import load, loads
    from symsig.api.networks.approximations import approximate
    from symsig.api.networks.depths import depth
    from symsig.api.networks.fixed_points import critical, gains, propagate, recursion
    from symsig.api.networks.kernels import correlation_map, gated, hermite, hessian_bounds, kernel, kernels
    from symsig.api.networks.plots import plot
    from symsig.api.networks.shapings import shape
    from symsig.api.networks.solutions import solve
    from symsig.api.networks.sweeps import sweep
    from symsig.api.parallel.batches import batch
    from symsig.api.proofs.audits import audit
    from symsig.api.proofs.checks import check
    from symsig.api.proofs.theorems import theorems
    from symsig.api.signatures import compare, signature
    from symsig.report.claims import Decision, Evaluation
    from symsig.report.derivations.derived import Derivation
    from symsig.report.signatures.results import Comparison, Row, Signature
    from symsig.report.verifications import Verification
    from symsig.runtime.caches import clear_caches
    from symsig.values import NoNumberError, Value
else:

    class _CallablePackage(ModuleType):
        """`symsig.verify` names both the verifier's package and the function of the command."""

        def __call__(self, *arguments: object, **options: object) -> object:
            return import_module("symsig.api.certificates").verify(*arguments, **options)

    import_module("symsig.verify").__class__ = _CallablePackage

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'symsig' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

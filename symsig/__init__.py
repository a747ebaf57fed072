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
    "Signature",
    "SymsigError",
    "Value",
    "__version__",
    "compare",
    "critical",
    "derive",
    "evaluate",
    "gains",
    "propagate",
    "prove",
    "signature",
]

_HOMES = MappingProxyType(
    {
        "Activation": "symsig.activation",
        "Comparison": "symsig.report.results",
        "NoNumberError": "symsig.values",
        "Signature": "symsig.report.results",
        "Value": "symsig.values",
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
    }
)

if TYPE_CHECKING:
    from symsig.activation import Activation
    from symsig.api.claims import evaluate, prove
    from symsig.api.derivations import derive
    from symsig.api.networks import critical, gains, propagate
    from symsig.api.signatures import compare, signature
    from symsig.report.claims import Decision, Evaluation
    from symsig.report.derivations import Derivation
    from symsig.report.results import Comparison, Signature
    from symsig.values import NoNumberError, Value
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'symsig' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

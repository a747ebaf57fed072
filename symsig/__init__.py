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
    "InputError",
    "NoNumberError",
    "Signature",
    "SymsigError",
    "Value",
    "__version__",
    "compare",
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
        "signature": "symsig.api.signatures",
    }
)

if TYPE_CHECKING:
    from symsig.activation import Activation
    from symsig.api.signatures import compare, signature
    from symsig.report.results import Comparison, Signature
    from symsig.values import NoNumberError, Value
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'symsig' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

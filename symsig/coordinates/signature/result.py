"""The signature of one activation under one Gaussian."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import sympy

from symsig.errors import InputError
from symsig.values import Value

Taxonomy = Literal["A0", "A1", "A>1"]

COORDINATES = ("m1", "g1", "g2", "m2", "eta", "alpha_plus", "alpha_minus", "tv", "C")
NUMERIC_PROPERTIES = ("growth_exponent", "lipschitz", "infimum", "supremum", "g4", "m2_prime", "dead_share")
TRUTH_PROPERTIES = ("monotone", "continuous", "polynomial")
QUANTITIES = (*COORDINATES, "class", *NUMERIC_PROPERTIES, *TRUTH_PROPERTIES, "jumps")
"""The names that `only` takes."""

Only = tuple[str, ...] | None
NOT_ASKED = "it was not asked for"

_SPELLINGS = {
    **{name.lower(): name for name in QUANTITIES},
    "η": "eta",
    "α₊": "alpha_plus",
    "α₋": "alpha_minus",
    "alpha+": "alpha_plus",
    "alpha_": "alpha_minus",
    "taxonomy": "class",
    "m2'": "m2_prime",
}


def selection(only: str | Iterable[str] | None) -> Only:
    """The quantities that were named, once each and in the order of a signature. A text may list several."""
    if only is None:
        return None
    choices = f"Type one of {', '.join(QUANTITIES)}."
    texts = list(only) if isinstance(only, Iterable) and not isinstance(only, str) else [only]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"only takes names of quantities, as text. {choices}")
    found = set()
    for name in " ".join(texts).replace(",", " ").split():
        if (key := name.lower().replace("-", "_")) not in _SPELLINGS:
            close = "".join(f" Did you mean {_SPELLINGS[c]}?" for c in difflib.get_close_matches(key, _SPELLINGS, 1))
            raise InputError(f"A signature has no quantity called {name[:40]!r}.{close} {choices}")
        found.add(_SPELLINGS[key])
    if not found:
        raise InputError(f"only names no quantity. {choices}")
    return tuple(name for name in QUANTITIES if name in found)


def asked(names: Iterable[str], only: Only) -> tuple[str, ...]:
    return tuple(name for name in names if only is None or name in only)


def blanks(reason: str, digits: int) -> dict[str, Any]:
    """The fields of a record of which nothing is known."""
    values = dict.fromkeys((*COORDINATES, *NUMERIC_PROPERTIES), Value("unknown", reason=reason, digits=digits))
    return {**values, **dict.fromkeys(("taxonomy", *TRUTH_PROPERTIES))}


@dataclass(frozen=True)
class Jump:
    """At the breakpoint `at`, the right limit minus the left limit of φ and of φ′."""

    at: Value
    phi: Value
    dphi: Value


@dataclass(frozen=True)
class SignatureRecord:
    """The nine coordinates, class and properties. `notes` says why a class or truth property is None, and more.

    If `only` names some quantities, the others were not computed: they are unknown or None, and no format shows them.
    """

    activation: str
    formula: str
    sigma: sympy.Expr
    mean: sympy.Expr
    digits: int
    engine: str

    m1: Value
    g1: Value
    g2: Value
    m2: Value
    eta: Value
    alpha_plus: Value
    alpha_minus: Value
    tv: Value
    C: Value

    taxonomy: Taxonomy | None
    growth_exponent: Value
    lipschitz: Value
    infimum: Value
    supremum: Value
    g4: Value
    m2_prime: Value
    dead_share: Value
    monotone: bool | None
    continuous: bool | None
    polynomial: bool | None

    jumps: tuple[Jump, ...] = ()
    notes: tuple[str, ...] = ()
    only: Only = field(default=None, kw_only=True)

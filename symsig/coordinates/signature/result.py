"""The signature of one activation under one Gaussian."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import sympy

from symsig.values import Value

Taxonomy = Literal["A0", "A1", "A>1"]

COORDINATES = ("m1", "g1", "g2", "m2", "eta", "alpha_plus", "alpha_minus", "tv", "C")
NUMERIC_PROPERTIES = ("growth_exponent", "lipschitz", "infimum", "supremum", "g4", "m2_prime", "dead_share")
TRUTH_PROPERTIES = ("monotone", "continuous", "polynomial")


@dataclass(frozen=True)
class Jump:
    """At the breakpoint `at`, the right limit minus the left limit of φ and of φ′."""

    at: Value
    phi: Value
    dphi: Value


@dataclass(frozen=True)
class SignatureRecord:
    """The nine coordinates, class and properties. `notes` says why a class or truth property is None, and more."""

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

"""A real quantity together with what is known about it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import mpmath
import sympy

Kind = Literal["exact", "certified", "infinite", "undefined", "unknown", "estimate"]


@dataclass(frozen=True)
class Value:
    """`lower <= true value <= upper` wherever the bounds are given. An infinite value has both at that infinity."""

    kind: Kind
    lower: mpmath.mpf | None = None
    upper: mpmath.mpf | None = None
    exact: sympy.Expr | None = None
    reason: str | None = None
    digits: int = 15

"""Truncated Taylor series, by the recurrences that each function's differential equation gives.

Over intervals, coefficient k encloses f⁽ᵏ⁾(u)/k! at every u of the starting interval, and success shows that f is
smooth there. Over sympy expressions the coefficients are exact.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from symsig.arithmetic.series import Scalar
from symsig.arithmetic.series import Series as Series
from symsig.arithmetic.table import TABLE


@dataclass(frozen=True)
class Rules:
    """The functions of a series, given those of a scalar and the scalar 2/√π."""

    scalar: Mapping[str, Callable[[Scalar], Scalar]]
    erf_slope: Scalar

    def __getitem__(self, name: str) -> Callable[[Series], Series]:
        return partial(self.apply, name)

    def apply(self, name: str, u: Series) -> Series:
        value = self.scalar[name](u[0])
        return Series([value] if len(u.terms) == 1 else TABLE[name].taylor(self, u, value), u.length)

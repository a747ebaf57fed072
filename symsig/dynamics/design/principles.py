"""Where a signature stands on the five design principles of the paper. They are advice, and guarantee nothing.

Each principle is read as a test on the signature's values. A verdict is given only where their bounds or closed forms
settle it. The bounds are the decimal ones that are saved, so a signature that was loaded gets the same verdicts.
"""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal

import sympy
from sympy import Expr, S

from symsig.arithmetic.interval import ENTIRE, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.reals import is_number
from symsig.coordinates.signature.result import SignatureRecord, asked
from symsig.errors import Undecided
from symsig.numerals import decimals
from symsig.runtime.budget import limited
from symsig.values import Value

Verdict = Literal["meets", "borderline", "misses", "unknown"]

TESTS = MappingProxyType(
    {
        "contraction": "g2 < 0.8",
        # With σ_w² = σ²/m2 and no bias, q = σ² is a fixed point of the variance map, of slope σ·m2′/(2·m2).
        "variance": "sigma*m2_prime < 2*m2",
        "bias_drift": "m1 = 0",
        "kernel": "tv < 5",
        "tails": "C < inf",
    }
)

_NEEDS = {
    "contraction": ("g2",),
    "variance": ("m2", "m2_prime"),
    "bias_drift": ("m1",),
    "kernel": ("tv",),
    "tails": ("C",),
}
_MOST_WORK = 2_000_000  # for a tie between closed forms
_BELOW: Mapping[int | None, Verdict] = MappingProxyType({-1: "meets", 0: "borderline", 1: "misses", None: "unknown"})
_ZERO: Mapping[int | None, Verdict] = MappingProxyType({-1: "misses", 0: "meets", 1: "misses", None: "unknown"})


def verdicts(signature: SignatureRecord) -> dict[str, Verdict]:
    """Under the names of `TESTS`. A value that is infinite or undefined misses, and a tie is borderline.

    A principle is left out if a quantity that it needs was not asked for.
    """
    found: dict[str, Verdict] = {
        "contraction": _judged(_BELOW, -sympy.Rational(4, 5), (S.One, signature.g2)),
        "variance": _judged(_BELOW, S.Zero, (signature.sigma, signature.m2_prime), (S(-2), signature.m2)),
        "bias_drift": _judged(_ZERO, S.Zero, (S.One, signature.m1)),
        "kernel": _judged(_BELOW, S(-5), (S.One, signature.tv)),
        "tails": "misses" if not is_number(signature.C) else "meets" if _bounds(signature.C).finite else "unknown",
    }
    return {name: verdict for name, verdict in found.items() if asked(_NEEDS[name], signature.only) == _NEEDS[name]}


def _bounds(value: Value) -> Interval:
    """An estimate has none."""
    saved = value.to_dict()
    lower, upper = saved["lower"], saved["upper"]
    low = ENTIRE.lo if lower is None or "inf" in lower else decimals.Numeral.read(lower).binary("down")
    high = ENTIRE.hi if upper is None or "inf" in upper else decimals.Numeral.read(upper).binary("up")
    return Interval(low, high, 4 * value.digits + 64)


def _judged(by_sign: Mapping[int | None, Verdict], constant: Expr, *terms: tuple[Expr, Value]) -> Verdict:
    """By the sign of the constant plus the sum of factor·value."""
    if any(not is_number(value) for _, value in terms):
        return "misses"
    prec = 4 * terms[0][1].digits + 64
    try:
        parts = (constants.enclose(factor, prec) * _bounds(value) for factor, value in terms)
        if sign := sum(parts, constants.enclose(constant, prec)).sign:
            return by_sign[sign]
        if any(value.exact is None for _, value in terms):
            return "unknown"
        total = constant + sum(factor * value.exact for factor, value in terms)
        return by_sign[0 if total == 0 else limited(lambda: constants.sign(total), most=_MOST_WORK)]
    except Undecided:
        return "unknown"

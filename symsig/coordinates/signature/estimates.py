"""Floating-point estimates of the Gaussian quantities, each beside its true error where that is known."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

import mpmath

from symsig.activation import Activation
from symsig.arithmetic.interval import Interval
from symsig.certified.expressions.accuracy import enclosure_of
from symsig.coordinates.request import Request
from symsig.values import Value, nearest_float

if TYPE_CHECKING:
    from symsig.estimate.methods import Method

FLOAT_DIGITS = 15


def estimates(activation: Activation, request: Request, method: Method) -> dict[str, Value]:
    from symsig.estimate.vectorised import as_float  # numpy is loaded only when it is asked for

    values, digits = {}, min(request.accuracy.digits, FLOAT_DIGITS)
    for name, found in method.moments(activation, as_float(request.law.mean), as_float(request.law.sigma)).items():
        if not math.isfinite(found.value) or not math.isfinite(found.standard_error or 0):
            values[name] = request.accuracy.unknown(f"{method} met a value that is no finite float")
            continue
        point = mpmath.mp.make_mpf(mpmath.libmp.from_float(found.value))
        values[name] = Value("estimate", point, point, None, str(method), digits, found.standard_error)
    return values


def judged(estimate: Value, truth: Value) -> Value:
    """The estimate with its true error. A finite estimate of something shown not to be finite gives way to that."""
    if truth.kind in ("infinite", "undefined"):
        return truth
    if estimate.kind != "estimate" or truth.kind == "unknown":
        return estimate
    error = Interval.of(Fraction(float(estimate)), 128) - enclosure_of(truth)
    return replace(estimate, error=nearest_float(error.middle.lo) if error.sign else 0.0)

"""One seed, one formula: its signature against the other engine at more digits, and against floats."""

import random
from contextlib import suppress
from fractions import Fraction

import mpmath
import numpy as np

from symsig import Activation
from symsig.coordinates import Request
from symsig.coordinates.signature import gaussian_values, shape
from symsig.coordinates.signature.assembly import compute
from symsig.coordinates.signature.compensation import compensation
from symsig.coordinates.signature.result import COORDINATES, NUMERIC_PROPERTIES, TRUTH_PROPERTIES
from symsig.errors import Undecided
from symsig.language.names.moments import MOMENTS
from symsig.runtime.budget import WORK_PER_SECOND, limited
from tests.campaign import fine_oracle, oracle
from tests.campaign.formulas import formula
from tests.enclosures import check_digits
from tests.random_formulas import number

_INTEGRALS = tuple(MOMENTS)
_NO_CLOCK = 10**6
SECONDS = 60  # the default, as counted work and with no clock, so that a busy machine gives the same counts


def case(seed):
    """A formula, σ, the mean, the digits, and the engines in order."""
    rng = random.Random(seed)
    function = formula(rng, rng.choices((1, 2, 3), (1, 6, 2))[0])
    power = rng.randint(-6, 5) if rng.random() < 0.12 else rng.choice((-1, -1, 0))
    sigma = number(rng, 1, 9.9) * Fraction(10) ** power
    mean = rng.choices((0, number(rng, -3, 3), number(rng, -100, 100)), (9, 10, 1))[0]
    digits = rng.choices((rng.randint(1, 8), 15, rng.randint(9, 40), rng.randint(41, 100)), (6, 6, 7, 1))[0]
    return function, sigma, mean, digits, rng.sample(("flint", "mpmath"), 2)


def described(seed):
    function, sigma, mean, digits, engines = case(seed)
    command = f'signature "{function.text}" --sigma {sigma} --mean {mean} --digits {digits} --engine {engines[0]}'
    return {"input": command, "tame": "fast" not in function.traits}


def _without_closed_forms(activation, request, first):
    """Quadrature and root isolation alone, for what the first run decided."""
    decided = [name for name in _INTEGRALS if first[name].kind != "unknown"]
    jobs = {
        "tv": lambda: shape.slope_variation(activation, request.accuracy),
        "C": lambda: compensation(activation, request.accuracy, request.engine),
    }
    found = {}

    def work():
        found.update((name, job()) for name, job in jobs.items() if first[name].kind != "unknown")
        found.update(gaussian_values.moments(activation, decided, request) if decided else ())

    with suppress(Undecided):
        limited(work, most=SECONDS * WORK_PER_SECOND / 12)
    return found


def _ends(value):
    return (-mpmath.inf, mpmath.inf) if value.lower is None else (value.lower, value.upper)


def _contradicts(value, other):
    """`other` is a value, a pair of bounds, or a class or truth value."""
    if not hasattr(value, "kind"):
        return value is not None and value != other
    if isinstance(other, tuple):
        kinds, (c, d) = {value.kind, "certified"}, map(float, other)
    else:
        kinds, (c, d) = {value.kind, other.kind}, _ends(other)
    a, b = _ends(value)
    return b < c or d < a or ("undefined" in kinds and bool(kinds - {"undefined", "unknown"}))


def _diverges(name, value):
    return name in _INTEGRALS and value.kind in ("infinite", "undefined")


def _to_ten_digits(function, values):
    """What floats give for a finite TV and C. A grid may miss a narrow feature, so a dispute goes to a finer one."""
    finite = {name: values[name] for name in ("tv", "C") if values[name].kind in ("exact", "certified")}
    if not finite or function.traits - {"singular"}:
        return {}
    for fineness in (1, 32):
        found = {name: bounds for name, bounds in fine_oracle.shape(function, fineness).items() if name in finite}
        if not any(_contradicts(finite[name], bounds) for name, bounds in found.items()):
            break
    return found


def trial(seed):
    function, sigma, mean, digits, engines = case(seed)
    activation = Activation(function.text)
    work = SECONDS * WORK_PER_SECOND
    signature = limited(lambda: compute(activation, sigma, mean, digits, engines[0], timeout=_NO_CLOCK), most=work)
    values = {name: getattr(signature, name) for name in (*COORDINATES, *NUMERIC_PROPERTIES)}
    first = values | {name: getattr(signature, name) for name in ("taxonomy", *TRUTH_PROPERTIES)}
    for value in values.values():
        if value.kind in ("exact", "certified"):
            check_digits(value, digits)

    second = _without_closed_forms(activation, Request.of(sigma, mean, digits + 10, engines[1]), first)
    with np.errstate(all="ignore"):
        floats = oracle.moments(function, float(sigma), float(mean)) | oracle.shape(function)
        longer = first | {name: value for name, value in second.items() if value.kind != "unknown"}
        fine = _to_ten_digits(function, longer)
    if "fast" in function.traits:  # an integral may diverge beyond the range that floats cover
        floats = {name: found for name, found in floats.items() if not _diverges(name, first[name])}
    pairs = [(name, first[name], other) for name, other in (*second.items(), *floats.items(), *fine.items())]
    pairs += [(name, longer[name], other) for name, other in fine.items()]
    wrong = [f"{name}: {value} against {other}" for name, value, other in pairs if _contradicts(value, other)]
    unknown = {name: value.reason for name, value in values.items() if value.kind == "unknown"}
    unknown |= {name: "" for name, value in first.items() if value is None}
    return {
        "outcome": "wrong" if wrong else "unknown" if unknown.keys() & COORDINATES else "decided",
        "details": wrong,
        "unknown": unknown,
        "compared": {
            "engines": sum(first[name].kind != "exact" for name in second),
            "closed forms": sum(first[name].kind == "exact" for name in second),
            "floats": len(floats),
            **{f"floats, {name} to 10 digits": int(high - low < 2e-10 * low) for name, (low, high) in fine.items()},
        },
    }

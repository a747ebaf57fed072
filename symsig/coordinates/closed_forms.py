"""Exact values for the signature: a closed form, confirmed once for the activation, and evaluated at the request."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

import sympy
from sympy import Expr, S

from symsig import deadline
from symsig.activation import Activation
from symsig.activation.pieces import Structure
from symsig.certified import constants
from symsig.certified.engines import Engine
from symsig.certified.measures import Gaussian
from symsig.certified.special import exact_value, sealed
from symsig.coordinates.confirmation import Witness, certified, holds
from symsig.coordinates.request import Request
from symsig.errors import Undecided
from symsig.exact import moments, shape
from symsig.exact.facts import NO_FACTS, Facts
from symsig.exact.forms import MU, SIGMA, Form
from symsig.exact.summands import is_covered
from symsig.exact.tidy import in_tails, size
from symsig.values import Value

SHAPES: dict[str, Callable[[Structure, Facts], Form]] = {
    "alpha_plus": lambda structure, facts: shape.slope(structure, 1, facts),
    "alpha_minus": lambda structure, facts: shape.slope(structure, -1, facts),
    "tv": shape.variation,
    "C": shape.compensation,
    "lipschitz": shape.lipschitz,
    "infimum": lambda structure, facts: shape.extreme(structure, -1, facts),
    "supremum": lambda structure, facts: shape.extreme(structure, 1, facts),
}
"""The quantities that do not depend on σ."""

_PATIENCE = 1.5  # seconds for a derivation; the signature has its enclosure without one
_LONGEST = 2000  # of a formula that is worth showing beside its digits
_LONGEST_TO_SQUARE = 16
_LARGEST_SHIFT = 1000


def closed_form(activation: Activation, request: Request, name: str) -> Value | None:
    """The exact value of a Gaussian coordinate or property, or of one of `SHAPES`; None if no rule gives a finite one.

    Raises `Mismatch` if the form disagrees with a certified enclosure.
    """
    law = request.law
    means = (S.Zero,) if law.mean == 0 or name in SHAPES else (MU, law.mean)
    for mean in means:
        if (form := _confirmed(activation, name, mean, request.engine)) is not None:
            with suppress(Undecided):
                if holds(form.conditions, {SIGMA: law.sigma, MU: law.mean}):
                    seconds = _PATIENCE * (1 + request.accuracy.digits / 100)
                    return deadline.within(seconds, partial(_evaluated, form, name, request))
    return None


@lru_cache(maxsize=512)
def _confirmed(activation: Activation, name: str, mean: Expr, engine: Engine) -> Form | None:
    witness = Witness(activation, {}, Gaussian(mean, SIGMA), engine)
    try:
        if name in SHAPES:
            if certified(activation, name, witness.law, engine).kind not in ("exact", "certified"):
                return None
            work = partial(SHAPES[name], activation.structure, replace(NO_FACTS, isolates=False))
        elif _is_promising(activation, name):
            work = partial(moments.moment, activation.structure, name, SIGMA, mean)
        else:
            return None
        form = deadline.within(_PATIENCE, work)
        if form.formula.has(constants.Implicit) or size(form.formula) > _LONGEST:
            return None
        witness.confirm(name, form)
    except (Undecided, RecursionError):
        return None
    return form


def _is_promising(activation: Activation, name: str) -> bool:
    """Symmetry settles squares and fourth powers of short formulas only, and the attempt costs time on long ones."""
    if name in ("m1", "g1", "eta"):
        return True
    functions = (piece.dphi if name in moments.ROOTS else piece.phi for piece in activation.pieces)
    return all(size(function) <= _LONGEST_TO_SQUARE or is_covered(function) for function in functions)


def _evaluated(form: Form, name: str, request: Request) -> Value | None:
    law, degree = request.law, moments.ROOTS.get(name, 1)
    constant = form.formula
    if name not in SHAPES:
        # sympy works out exp(n·log 2) as a whole number, however large n is.
        has_base = any(power.has(sympy.log) for power in constant.atoms(sympy.exp))
        if has_base and constants.compare(law.mean**2 + law.sigma**4, S(_LARGEST_SHIFT**2)) > 0:
            return None
        constant = in_tails((constant**degree).xreplace({SIGMA: law.sigma, MU: law.mean}))
    constant = constant.xreplace(dict(form.names))
    if form.names:
        constant = _as_whole_number(constant)
    value = exact_value(moments.root(constant, degree), request.accuracy)
    return value if value.kind == "exact" else None


def _as_whole_number(constant: Expr) -> Expr:
    """Long constants are often chosen to make a moment 0 or 1. Algebra must show it."""
    low, high = constants.enclose(sealed(constant)).fractions()
    whole = round(low)
    return S(whole) if low <= whole <= high and constants.reduces_to_zero(sealed(constant) - whole) else constant

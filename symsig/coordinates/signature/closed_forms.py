"""Exact values for the signature: closed forms, evaluated at the request and compared with certified enclosures.

Whether a form is tried depends on the structure and the length of the formula, and never on a clock.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import sympy
from sympy import Expr, S

from symsig.activation import Activation
from symsig.activation.pieces.structure import Structure
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.reals import Given
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.quantities.special import exact_value, sealed
from symsig.coordinates.confirmation import ACCURACY, confirm, holds
from symsig.coordinates.request import Request
from symsig.coordinates.signature import gaussian_values as quadrature
from symsig.errors import Undecided
from symsig.exact import shape_rules
from symsig.exact.algebra.facts import NO_FACTS, Facts
from symsig.exact.algebra.forms import MU, SIGMA, Form
from symsig.exact.algebra.tidy import in_tails, size
from symsig.exact.integrals import feasibility, moments
from symsig.language.names.moments import MOMENTS
from symsig.runtime.caches import remembered
from symsig.values import Value

SHAPES: dict[str, Callable[[Structure, Facts], Form]] = {
    "alpha_plus": lambda structure, facts: shape_rules.slope(structure, 1, facts),
    "alpha_minus": lambda structure, facts: shape_rules.slope(structure, -1, facts),
    "tv": shape_rules.variation,
    "C": shape_rules.compensation,
    "lipschitz": shape_rules.lipschitz,
    "infimum": lambda structure, facts: shape_rules.extreme(structure, -1, facts),
    "supremum": lambda structure, facts: shape_rules.extreme(structure, 1, facts),
}
"""The quantities that do not depend on σ."""

_LONGEST = 1000  # of a formula that is worth showing beside its digits
_LARGEST_SHIFT = 1000
_WIDEST = 30  # beyond this σ or mean, quadrature may be slow or fail where a closed form has no trouble


def exact_moments(activation: Activation, names: Sequence[str], request: Request) -> Iterator[tuple[str, Value]]:
    """Those of the Gaussian quantities that have a finite closed form. Raises `Mismatch` if one is wrong.

    A value is compared with an enclosure under the same law. Where there is none, the form is compared under another.
    """
    found = {name: pair for name in names if (pair := _exact_moment(activation, name, request))}
    enclosures: dict[str, Value] = {}
    if found and constants.compare(request.law.mean**2 + request.law.sigma**2, S(_WIDEST**2)) <= 0:
        with suppress(Undecided):
            enclosures.update(quadrature.moments(activation, list(found), replace(request, accuracy=ACCURACY)))
    for name, (form, law, value) in found.items():
        with suppress(Undecided):
            if name in enclosures and enclosures[name].kind != "unknown":
                confirm(f"{name} of {activation.formula}", enclosure_of(value), enclosures[name])
            else:
                from symsig.coordinates.signature.specimens import Specimen  # seldom needed, and slow to load

                Specimen(activation, {}, law, request.engine).confirm(name, form)
            yield name, value


def exact_shape(activation: Activation, name: str, certified: Value) -> Value:
    """One of `SHAPES` as a closed form if a rule gives one, and otherwise as it came. Raises `Mismatch`."""
    if certified.kind != "certified" or (form := _shape_form(activation.structure, name)) is None:
        return certified
    with suppress(Undecided):
        constant = _written_out(form.formula, form)
        confirm(f"{name} of {activation.formula}", constant, certified)
        if (value := exact_value(constant, Accuracy(certified.digits))).kind == "exact":
            return value
    return certified


def _exact_moment(activation: Activation, name: str, request: Request) -> tuple[Form, Gaussian, Value] | None:
    """A form, the law in its symbols, and its value. One in a symbolic mean serves every later request."""
    law = request.law
    for mean in (S.Zero,) if law.mean == 0 else (MU, law.mean):
        with suppress(Undecided, RecursionError):
            form = _moment_form(activation.structure, name, mean)
            if form is not None and holds(form.conditions, {SIGMA: law.sigma, MU: law.mean}):
                value = _evaluated(form, name, request)
                return None if value is None else (form, Gaussian(mean, SIGMA), value)
    return None


@remembered(512)
def _moment_form(structure: Structure, name: str, mean: Expr) -> Form | None:
    with suppress(Undecided, RecursionError):
        if feasibility.for_moment(structure, name, mean):
            return _if_plain(moments.moment(structure, name, SIGMA, mean, replace(NO_FACTS, is_read=False)))
    return None


@remembered(512)
def _shape_form(structure: Structure, name: str) -> Form | None:
    with suppress(Undecided, RecursionError):
        if feasibility.for_shape(structure, name):
            return _if_plain(SHAPES[name](structure, replace(NO_FACTS, isolates=False)))
    return None


def _if_plain(form: Form) -> Form | None:
    return None if form.formula.has(constants.Implicit) or size(form.formula) > _LONGEST else form


def _evaluated(form: Form, name: str, request: Request) -> Value | None:
    law, degree = request.law, MOMENTS[name].root
    # sympy works out exp(n·log 2) as a whole number, however large n is.
    has_base = any(power.has(sympy.log) for power in form.formula.atoms(sympy.exp))
    if has_base and constants.compare(law.mean**2 + law.sigma**4, S(_LARGEST_SHIFT**2)) > 0:
        return None
    constant = in_tails(inserted(form.formula**degree, {SIGMA: law.sigma, MU: law.mean}))
    value = exact_value(moments.root(_written_out(constant, form), degree), request.accuracy)
    # Of a σ that is known by its bounds, a formula keeps more digits than quadrature does.
    return value if value.kind == "exact" or (value.kind == "certified" and constant.has(Given)) else None


def _written_out(constant: Expr, form: Form) -> Expr:
    """Without short names. Long constants are often chosen to make a moment 0 or 1, which algebra must show."""
    if not form.names:
        return constant
    constant = inserted(constant, dict(form.names))
    low, high = constants.enclose(sealed(constant)).fractions()
    whole = round(low)
    return S(whole) if low <= whole <= high and constants.reduces_to_zero(sealed(constant) - whole) else constant

"""The quantity kernel(f, σ₁, σ₂, c): a confirmed closed form, or a constant that can be enclosed ever more closely."""

from __future__ import annotations

import sympy
from sympy import Expr

from symsig.activation import Activation
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.quantities import special
from symsig.certified.quantities.bivariate import Pair
from symsig.claims.terms.measured import measure
from symsig.claims.terms.settings import Settings
from symsig.coordinates.kernels import kernel_constant, kernel_form
from symsig.coordinates.signature.specimens import enclosed_kernel
from symsig.exact.algebra.forms import NoClosedForm
from symsig.values import Value


def symbolic_form(label: str, activation: Activation, order: int, settings: Settings) -> Expr:
    """In the symbols of `SYMBOLIC`."""
    if (form := kernel_form(activation, order, settings.engine)) is None:
        raise NoClosedForm(f"{label} has no short closed form")
    return form.value


def kernel_value(label: str, activation: Activation, order: int, pair: Pair, settings: Settings) -> Expr:
    """That of φ (order 0) or φ′ (order 1)."""
    if (constant := kernel_constant(activation, order, pair, settings.engine)) is not None:
        return special.sealed(constant)

    def compute(accuracy: Accuracy) -> Value:
        *_, value = enclosed_kernel(activation, order, pair, accuracy, settings.engine)
        return value

    pieces = ((piece.left, piece.right, piece.phi) for piece in activation.pieces)
    sigmas = sorted(pair[:2], key=sympy.default_sort_key)  # the kernel is symmetric in them
    key = sympy.Tuple(sympy.Symbol("kernel"), order, *pieces, *sigmas, pair.c)
    return measure(label, key, compute, settings, Accuracy(15))

"""The kernels of φ and φ′, and other Gaussian averages, exact where a short closed form is found."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

import sympy
from sympy import Expr, S

from symsig.activation import Activation
from symsig.arithmetic.engines import Engine
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import Switch
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.piecewise import Piece
from symsig.certified.quantities.bivariate import Function, Pair, along_line
from symsig.certified.quantities.gaussian import Stretch
from symsig.certified.quantities.special import exact_value
from symsig.coordinates.confirmation import ACCURACY, confirm
from symsig.coordinates.signature.specimens import KERNELS, Specimen, as_function, enclosed_kernel
from symsig.errors import Undecided
from symsig.exact.algebra.facts import NO_FACTS
from symsig.exact.algebra.forms import Form
from symsig.exact.algebra.tidy import in_tails, size
from symsig.exact.integrals import kernel_rules, moments
from symsig.exact.integrals.expectations import expectation
from symsig.exact.integrals.kernel_rules import SYMBOLIC
from symsig.runtime.caches import remembered
from symsig.values import Value

_LONGEST = 300  # of a formula that is worth showing beside its digits
_LONGEST_INTEGRAND = 600
_WIDEST = 30  # beyond this σ, or nearer to ±1 than `_CLOSEST`, a closed form is confirmed elsewhere
_CLOSEST = sympy.Rational(1, 10**6)


def kernel_values(
    activation: Activation, order: int, pair: Pair, accuracy: Accuracy, engine: Engine
) -> Iterator[Value]:
    """That of φ (order 0) or φ′ (order 1), each time it improves. Raises `Undecided`."""
    if (constant := kernel_constant(activation, order, pair, engine)) is not None:
        with suppress(Undecided):
            if (value := exact_value(constant, accuracy)).kind == "exact":
                yield value
                return
    yield from enclosed_kernel(activation, order, pair, accuracy, engine)


@remembered(256)
def kernel_constant(activation: Activation, order: int, pair: Pair, engine: Engine) -> Expr | None:
    """A short closed form that an enclosure has confirmed. Raises `Mismatch` if the enclosure refutes it."""
    with suppress(Undecided, RecursionError):
        is_ordinary = constants.compare(pair.sigma1**2 + pair.sigma2**2, S(_WIDEST**2)) <= 0
        if pair.is_degenerate or pair.c == 0:
            function = as_function(activation, order)
            constant = product_constant((activation, activation), (function, function), pair)
        elif (form := kernel_form(activation, order, engine)) is not None and not _has_base(form.formula):
            constant = _if_short(in_tails(inserted(form.formula, dict(zip(SYMBOLIC, pair, strict=True)))))
            if not is_ordinary or constants.compare(1 - pair.c**2, _CLOSEST) < 0:
                return constant
        else:
            return None
        if constant is not None:
            *_, enclosure = enclosed_kernel(activation, order, pair, ACCURACY, engine)
            confirm(f"{KERNELS[order]} of {activation.formula}", constant, enclosure)
            return constant
    return None


@remembered(64)
def kernel_form(activation: Activation, order: int, engine: Engine) -> Form | None:
    """A closed form in `SYMBOLIC` with no conditions, long constants or Owen's T, confirmed at one pair."""
    with suppress(Undecided, RecursionError):
        form = kernel_rules.kernel(activation.structure, order, SYMBOLIC, allows_owen=False)
        if not form.conditions and not form.names:
            Specimen(activation, {}, Gaussian(S.Zero, S.One), engine).confirm_kernel(order, form, SYMBOLIC)
            return form
    return None


def product_constant(sources: Sequence[Activation], factors: Sequence[Function], pair: Pair) -> Expr | None:
    """As `average_constant`, for E[f(u)·g(v)] at a correlation of −1, 0 or 1. Each factor is made from its source."""
    if pair.is_degenerate:
        if moments.abbreviated(sources[1].structure, NO_FACTS)[1]:
            return None
        parts = along_line(factors[0], factors[1], constants.sign(pair.c) * pair.sigma2 / pair.sigma1)
        return average_constant(sources[0], _pieces(parts), pair.sigma1)
    means = list(map(average_constant, sources, map(_pieces, factors), pair[:2]))
    return None if None in means else sympy.Mul(*means)


def _pieces(stretches: Iterable[Stretch]) -> list[Piece]:
    return [Piece(part.left, part.right, sympy.Mul(*(f.expr for f in part.curve.functions))) for part in stretches]


def average_constant(activation: Activation, pieces: Sequence[Piece], sigma: Expr) -> Expr | None:
    """A short closed form for the mean under N(0, σ²) of a function that is made from φ. It is yet to be confirmed."""
    exprs = [expr for _, _, expr in pieces]
    if sum(map(size, exprs)) > _LONGEST_INTEGRAND or any(expr.has(Switch) or _has_base(expr) for expr in exprs):
        return None
    with suppress(Undecided, RecursionError):
        if not moments.abbreviated(activation.structure, NO_FACTS)[1]:
            form = expectation(pieces, sigma)
            return None if form.conditions else _if_short(in_tails(form.formula))
    return None


def made_exact(value: Value, closed_form: Callable[[], Expr | None], subject: str) -> Value:
    """The closed form of a certified value if there is one, and otherwise the value. Raises `Mismatch`."""
    if value.kind == "certified" and (constant := closed_form()) is not None:
        with suppress(Undecided):
            confirm(subject, constant, value)
            if (found := exact_value(constant, Accuracy(value.digits))).exact is not None:
                return found
    return value


def _if_short(constant: Expr) -> Expr | None:
    return None if constant.has(constants.Implicit) or size(constant) > _LONGEST else constant


def _has_base(expr: Expr) -> bool:
    """sympy works out exp(n·log 2) as a whole number, however large n is."""
    return any(power.has(sympy.log) for power in expr.atoms(sympy.exp))

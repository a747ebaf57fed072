"""From the number tv(φ) of a concrete function to the formula `variation_at_most(φ', M)`. This module is trusted.

tv(φ) is the variation of φ′ between its breakpoints, plus its jumps. The φ′ of a script also has a value at each
breakpoint, which adds nothing if it lies between the two limits there. The variation up to x is then the nondecreasing
function that the formula asks for.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

import sympy

from symsig.activation import Activation
from symsig.certified.expressions import constants
from symsig.checker.elaboration import built_in, concrete, printing
from symsig.checker.elaboration.derivatives import formal_derivative, primed
from symsig.checker.kernel import logic
from symsig.checker.kernel.logic import Theorem
from symsig.checker.kernel.nodes import EXP, LOG, ZERO, Node, X, bind, make
from symsig.checker.kernel.normal import normal
from symsig.coordinates.signature import shape
from symsig.errors import Undecided
from symsig.syntax.terms import Call, Term

_x, _y, _M = (Node("variable", data=name) for name in "xyM")
_V = Node("function", data="V")


def bounds(typed: Term, function: Node, declared: Collection[str]) -> Theorem:
    """That every M from tv(φ) on bounds the variation of φ′, for the function φ that is `typed`."""
    total, slope = built_in.quantity(Call("tv", (typed,)), declared), formal_derivative(function)
    in_range = bind("all", _x, make("and", make("<=", ZERO, _V(_x)), make("<=", _V(_x), _M)))
    covers = make("implies", make("<=", _x, _y), make("<=", abs(slope(_y) - slope(_x)), _V(_y) - _V(_x)))
    at_most = ~bind("all", _V, ~make("and", in_range, bind("all", _x, bind("all", _y, covers))))
    formula = bind("all", _M, make("implies", make("<=", total, _M), at_most))
    return logic.certify(formula, lambda _: _adds_nothing(function, slope))


def _adds_nothing(function: Node, slope: Node) -> bool:
    activation = Activation(f"lambda x: {printing.text(function(_x))}")
    if not shape.is_continuous(activation):
        raise Undecided("the two variations are connected only for a continuous function")
    for left, value, right in _at_breakpoints(function, slope, activation):
        is_finite = all(side is not sympy.nan and not constants.is_infinite(side) for side in (left, right))
        if not is_finite or constants.compare(left, value) * constants.compare(value, right) < 0:
            raise Undecided("at a breakpoint, the derivative has a value that is not between its two limits")
    return True


def _at_breakpoints(function: Node, slope: Node, activation: Activation) -> Iterator[tuple[sympy.Expr, ...]]:
    """The limit of the slope from the left, its value and its limit from the right."""
    body = normal(function(X))
    heads = {part for part in body.walk() if part.op == "known"} - {EXP, LOG}
    if any(str(head.data).endswith("'") for head in heads):
        raise Undecided("the two variations are connected only for a function without primes")
    # Parts that cancel in the function need not cancel in its slope. That of a known function counts as 0 at a kink.
    if any((body, normal(slope(X))) == (head(X), primed(head)(X)) for head in heads):
        for left, right in (point.slopes for point in activation.breakpoints):
            yield left, left if left == right else sympy.S.Zero, right
    elif any(concrete.breakpoints(head) for head in heads):
        raise Undecided("the two variations are not connected for a formula around a named function with breakpoints")
    else:
        for point in Activation(f"lambda x: {printing.text(slope(_x))}").breakpoints:
            yield point.limits[0], point.value, point.limits[1]

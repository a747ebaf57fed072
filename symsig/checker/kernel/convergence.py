"""Lebesgue's two theorems on limits that hold almost surely: outside the event N != 0, for an N with E[|N|] = 0."""

from __future__ import annotations

from symsig.checker.kernel.calculus import _fixed
from symsig.checker.kernel.logic import Theorem, _theorem, _whole
from symsig.checker.kernel.nodes import (
    ZERO,
    G,
    Node,
    Refused,
    X,
    curve,
    equal,
    exists,
    integrable,
    make,
    nonzero,
    symbol,
)


def dominated_convergence(limit: Theorem, bound: Theorem, f: Node, g: Node, start: Node) -> Theorem:
    """From `N == 0 implies f tends to L`, and |f(x)| <= g for all x > start: E[f(x)] tends to E[L].

    Both facts hold at every value of the Gaussians.
    """
    _whole("lrr", f, g, start)
    _fixed(start)
    if bound.conclusion != make("all", make("implies", make("<", start, X), make("<=", abs(f(X)), g))):
        raise Refused("the fact is not the bound |f(x)| <= g for all x beyond the start")
    match limit.conclusion:
        case Node("implies", (Node("==", (null, zero)), Node("tends", (same, value)))) if (zero, same) == (ZERO, f):
            result = make("tends", curve(make("mean", f(X))), make("mean", value))
            needs = [integrable(curve(g)), integrable(curve(null)), equal(make("mean", abs(null)), ZERO)]
            return _theorem("dominated_convergence", result, [limit, bound], needs)
    raise Refused("the fact does not give the limit of f wherever some term is 0")


def almost_everywhere(F: Node, f: Node) -> Theorem:
    """A primitive of f has the derivative f outside a set of length 0, whose indicator is N.

    The derivative at y is given as the limit of x (F(y + v/x) - F(y)), for every step v.
    """
    _whole("ll", F, f)
    _fixed(F, f)

    def N(binders: int, point: Node) -> Node:
        return Node("bound_function", data=binders)(point)

    v, y = symbol("bound", 1), symbol("bound", 2)  # as seen from inside the quotient
    derivative = make("tends", curve(X * (F(y + v / X) - F(y))), X * f(symbol("bound", 1)))
    facts = (
        make("tame", curve(N(1, X))),
        make("all", make("implies", nonzero(X), equal(make("mean", abs(N(1, X * G))), ZERO))),
        make("all", make("all", make("implies", equal(N(2, symbol("bound", 1)), ZERO), derivative))),
    )
    return _theorem("almost_everywhere", exists(make("and", *facts), "all_functions"), needs=[make("primitive", F, f)])

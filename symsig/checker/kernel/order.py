"""The rules for the order of the line: whole numbers, induction, finite sums and least upper bounds.

A property of one number is handed over as the formula that says it of all numbers.
"""

from __future__ import annotations

from symsig.checker.kernel.logic import Theorem, _theorem, _whole
from symsig.checker.kernel.nodes import FLOOR, ONE, ZERO, Node, Refused, X, equal, exists, make, symbol, whole

_OUTER = symbol("bound", 1)


def _require_property(P: Node) -> None:
    _whole("p", P)
    if P.op != "all":
        raise Refused("this rule takes a property of one number")


def floor(term: Node) -> Theorem:
    """floor(t) is an integer, and t lies less than 1 above it. The normal form has floor(t + 1) = floor(t) + 1."""
    _whole("r", term)
    below = FLOOR(term)
    facts = make("<=", below, term), make("<", term, below + ONE), equal(FLOOR(below), below)
    return _theorem("floor", make("and", *facts))


def induction(P: Node) -> Theorem:
    """What holds of 0, and passes from each whole number to the next, holds of all of them."""
    _require_property(P)
    step = Node("all", (make("implies", whole(X), make("implies", P(X), P(X + ONE))),), hint=P.hint)
    result = Node("all", (make("implies", whole(X), P(X)),), hint=P.hint)
    return _theorem("induction", result, needs=[P(ZERO), step])


def finite_sum(f: Node, count: Node) -> Theorem:
    """An empty sum is 0, and a sum grows by one term at a time."""
    _whole("lr", f, count)
    step = equal(make("sum", f, count + ONE), make("sum", f, count) + f(count))
    return _theorem("finite_sum", make("and", equal(make("sum", f, ZERO), ZERO), make("implies", whole(count), step)))


def supremum(P: Node, member: Node, bound: Node) -> Theorem:
    """Numbers with a property, if there is one and they have a bound, have a least upper bound."""
    _require_property(P)
    _whole("rr", member, bound)
    is_upper = make("all", make("implies", P(X), make("<=", X, _OUTER)))
    is_least = make("all", make("implies", make("<", X, _OUTER), exists(make("and", P(X), make("<", _OUTER, X)))))
    needs = [P(member), make("all", make("implies", P(X), make("<=", X, bound)))]
    return _theorem("supremum", exists(make("and", is_upper, is_least)), needs=needs)

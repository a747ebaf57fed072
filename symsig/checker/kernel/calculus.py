"""The rules for growth, primitives and limits. Each gives `side conditions implies result`."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import cache
from typing import Literal

from symsig.checker.kernel.logic import Theorem, _theorem, _whole
from symsig.checker.kernel.nodes import (
    EXP,
    LOG,
    ONE,
    ZERO,
    Node,
    Refused,
    X,
    bind,
    curve,
    equal,
    exists,
    fresh,
    integrable,
    make,
    nonzero,
    number,
    symbol,
)
from symsig.checker.kernel.normal import normal

_OUTER, _OUTERMOST = symbol("bound", 1), symbol("bound", 2)
_SOME_FUNCTION = curve(symbol("bound_function", 1)(X))


def _fixed(*nodes: Node) -> None:
    if any(node.gaussians for node in nodes):
        raise Refused("this rule takes functions and numbers that hold no Gaussian")


def tame(f: Node, given: Collection[Node] = ()) -> Theorem:
    """Polynomial growth passes to sums, products, roots, conditionals, compositions, means and finite sums.

    The side conditions are the parts that are left: those whose normal form is `given`, functions, and inverses.
    """
    _whole("l", f)

    def needs(term: Node) -> list[Node]:
        if not term.args or not (term.loose or term.gaussians):
            return []
        if term.op == "inverse" or normal(curve(term)) in given:
            return [make("tame", curve(term))]
        if term.op == "average":
            return needs(term.args[0](fresh("gaussian", term)))
        if term.op == "sum" or term.args[0].op == "family":
            return _needs_of_indexed(term, "tame")
        if term.op == "apply":
            return [make("tame", curve(term.args[0](X))), *needs(term.args[1])]
        return [need for arg in term.args if arg.sort == "r" for need in needs(arg)]

    return _theorem("tame", make("tame", f), needs=needs(f(X)))


def _needs_of_indexed(term: Node, rate: str) -> list[Node]:
    """A member of a family, or a finite sum. Nothing is known of it unless its index or its length stays fixed."""
    if term.args[1].loose or term.args[1].gaussians:
        return [make(rate, curve(term))]
    index = fresh("variable", term)
    return [bind("all", index, make(rate, curve(term.args[0](index))))] if term.op == "sum" else []


def _grows_linearly(term: Node) -> bool:
    """Whether its form shows |term| <= C (1 + |x| + the sizes of finitely many Gaussians)."""
    varying = [arg for arg in term.args if arg.sort == "r" and (arg.loose or arg.gaussians)]
    if not term.args or not (term.loose or term.gaussians) or (term.args[0].op == "family" and not varying):
        return True
    is_linear = term.op in ("add", "if") or (term.op == "multiply" and len(varying) == 1)
    return is_linear and all(map(_grows_linearly, varying))


def moderate(f: Node, given: Collection[Node] = ()) -> Theorem:
    """Exponential growth passes on as polynomial growth does, except in a composition.

    There the outer function is tame, or the inner one grows at most linearly.
    """
    _whole("l", f)

    def needs(term: Node) -> list[Node]:
        if not term.args or not (term.loose or term.gaussians):
            return []
        if term.op == "inverse" or normal(curve(term)) in given:
            return [integrable(curve(term))]
        if term.op == "average":
            return needs(term.args[0](fresh("gaussian", term)))
        if term.op == "sum" or term.args[0].op == "family":
            return _needs_of_indexed(term, "moderate")
        if term.op == "apply" and _grows_linearly(term.args[1]):
            return [] if term.args[0] == EXP else [integrable(curve(term.args[0](X)))]
        if term.op == "apply":
            return [make("tame", curve(term.args[0](X))), *needs(term.args[1])]
        return [need for arg in term.args if arg.sort == "r" for need in needs(arg)]

    return _theorem("moderate", make("moderate", f), needs=needs(f(X)))


def polynomial_bound(f: Node) -> Theorem:
    """What it means to be tame: for some C and r >= 0, |f(x)| <= C (1 + x^2)^r everywhere."""
    _whole("l", f)
    _fixed(f)
    bound = make("all", make("<=", abs(f(X)), _OUTERMOST * EXP(_OUTER * LOG(ONE + X * X))))
    return _theorem(
        "polynomial_bound", exists(exists(make("and", make("<=", ZERO, X), bound))), needs=[make("tame", f)]
    )


def dominated(bound: Theorem, f: Node, g: Node, rate: Literal["tame", "moderate"] = "tame") -> Theorem:
    """From |f(x)| <= g(x) for all x, and so at every value of the Gaussians: f is tame, or moderate, if g is."""
    _whole("ll", f, g)
    if rate not in ("tame", "moderate"):
        raise Refused("a bound passes on a rate of growth, and nothing else")
    if bound.conclusion != make("all", make("<=", abs(f(X)), g(X))):
        raise Refused("the fact is not the bound |f(x)| <= g(x) for all x")
    return _theorem("dominated", make(rate, f), [bound], [make(rate, g)])


def growth(F: Node, f: Node) -> Theorem:
    """A primitive of a tame function is tame."""
    _fixed(F, f)
    return _theorem("growth", make("tame", F), needs=[make("primitive", F, f), make("tame", f)])


def derive(F: Node, given: Mapping[Node, Node]) -> Theorem:
    """F is a primitive of its formal derivative. `given` proposes derivatives, by the normal form of a function."""
    _whole("l" * (len(given) + 1), F, *given.values())
    needs: list[Node] = []

    def proposed(function: Node) -> Node:
        if normal(function) not in given:
            raise Refused("a part of it is not known to be a primitive")
        needs.append(make("primitive", function, given[normal(function)]))
        return given[normal(function)]

    def slope(term: Node) -> Node:
        if not term.loose or term == X:
            return ONE if term == X else ZERO
        if term.op in ("mean", "average", "sum") or normal(curve(term)) in given:
            return proposed(curve(term))(X)
        if term.op == "add":
            return make("add", *map(slope, term.args))
        if term.op == "multiply":
            others = [term.args[:i] + term.args[i + 1 :] for i in range(len(term.args))]
            return make("add", *(make("multiply", slope(u), *rest) for u, rest in zip(term.args, others, strict=True)))
        return glued(*term.args) if term.op == "if" else chained(term, term.args[-1], normal(slope(term.args[-1])))

    def chained(term: Node, inner: Node, inner_slope: Node) -> Node:
        if term.op == "inverse":
            needs.append(make("all", nonzero(inner)))
            return -inner_slope * term * term
        if term.op == "root" or term.args[0] == LOG:
            needs.append(make("all", make("<", ZERO, inner)))
            return inner_slope / (number(2) * term if term.op == "root" else inner)
        f = proposed(curve(term.args[0](X)))
        if inner_slope.loose:  # the chain rule needs an affine inner function, or a locally bounded outer derivative
            _fixed(f)
            needs.append(make("or", make("tame", f), exists(make("primitive", f, _SOME_FUNCTION), "all_functions")))
        return f(inner) * inner_slope

    def glued(condition: Node, then: Node, otherwise: Node) -> Node:
        if condition.loose:  # the branches must meet wherever the two continuous sides of the condition do
            if condition.op not in ("<", "<="):
                raise Refused("pieces are joined only along one inequality at a time")
            slope(condition.args[0] - condition.args[1])
            needs.append(make("all", make("implies", equal(*condition.args), equal(then, otherwise))))
        return make("if", condition, slope(then), slope(otherwise))

    result = make("primitive", F, curve(slope(F(X))))
    return _theorem("derive", result, needs=needs)


def except_at(F: Node, f: Node, g: Node, point: Node) -> Theorem:
    """The value of a derivative at one point does not matter."""
    _whole("lllr", F, f, g, point)
    agree = make("all", make("or", equal(X, point), equal(f(X), g(X))))
    return _theorem("except_at", make("primitive", F, g), needs=[make("primitive", F, f), agree])


def antiderivative(f: Node) -> Theorem:
    """A tame function has a primitive."""
    _whole("l", f)
    result = exists(make("primitive", _SOME_FUNCTION, f), "all_functions")
    return _theorem("antiderivative", result, needs=[make("tame", f)])


def mean_value(F: Node, f: Node, a: Node, b: Node, bound: Node) -> Theorem:
    """If f <= bound between a and b, then F(b) - F(a) <= bound * (b - a)."""
    _whole("llrrr", F, f, a, b, bound)
    below = make("all", make("implies", make("and", make("<", a, X), make("<", X, b)), make("<=", f(X), bound)))
    result = make("<=", F(b) - F(a), bound * (b - a))
    return _theorem("mean_value", result, needs=[make("primitive", F, f), make("<=", a, b), below])


def intermediate(F: Node, f: Node, a: Node, b: Node) -> Theorem:
    """A primitive whose sign changes from a to b has a zero there."""
    _whole("llrr", F, f, a, b)
    result = exists(make("and", make("<=", a, X), make("<=", X, b), equal(F(X), ZERO)))
    needs = [make("primitive", F, f), make("<=", a, b), make("<=", F(a) * F(b), ZERO)]
    return _theorem("intermediate", result, needs=needs)


def limit(f: Node, value: Node) -> Theorem:
    """The definition of a limit: for all eps > 0 there is R such that |f(x) - value| < eps for all x > R."""
    _whole("lr", f, value)
    close = make("all", make("implies", make("<", _OUTER, X), make("<", abs(f(X) - value), _OUTERMOST)))
    definition = make("all", make("implies", make("<", ZERO, X), exists(close)))
    return _theorem("limit", make("iff", make("tends", f, value), definition))


@cache
def exponential() -> Theorem:
    """The laws that fix exp and log, and that a real power of 1 + x^2 grows at most polynomially."""
    facts = (
        make("primitive", curve(EXP(X)), curve(EXP(X))),
        equal(EXP(ZERO), ONE),
        make("all", make("<", ZERO, EXP(X))),
        make("all", make("all", equal(EXP(_OUTER + X), EXP(_OUTER) * EXP(X)))),
        make("all", make("implies", make("<", ZERO, X), equal(EXP(LOG(X)), X))),
        make("all", make("tame", curve(EXP(_OUTER * LOG(ONE + X * X))))),
    )
    return _theorem("exponential", make("and", *facts))


def power(exponent: Node) -> Theorem:
    """For r > 0, x^r is a primitive of r x^r / x from 0 on, even where that is unbounded."""
    _whole("r", exponent)
    value = EXP(exponent * LOG(X))
    F, f = (curve(make("if", make("<", ZERO, X), term, ZERO)) for term in (value, exponent * value / X))
    return _theorem("power", make("primitive", F, f), needs=[make("<", ZERO, exponent)])

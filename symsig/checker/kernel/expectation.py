"""The rules for E[...]. Tame and moderate terms are integrable, and so are their products with polynomials."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import combinations_with_replacement

from symsig.checker.kernel.calculus import _fixed
from symsig.checker.kernel.logic import Theorem, _theorem, _whole
from symsig.checker.kernel.nodes import (
    EXP,
    ONE,
    PI,
    ZERO,
    G,
    Node,
    Refused,
    X,
    curve,
    equal,
    integrable,
    make,
    nonzero,
    number,
    replaced,
)
from symsig.checker.kernel.normal import normal, polynomial


def _mean(term: Node) -> Node:
    return make("mean", term)


def _integrable(*terms: Node) -> list[Node]:
    return [integrable(curve(term)) for term in terms]


def _density(point: Node) -> Node:
    return EXP(-point * point / number(2)) / make("root", number(2) * PI)


def _primitive(theorem: Theorem) -> tuple[Node, Node, list[Node]]:
    if theorem.conclusion.op != "primitive":
        raise Refused("the fact does not say that one function is a primitive of another")
    F, f = theorem.conclusion.args
    return F, f, [integrable(F), integrable(f)]


def _split(term: Node) -> list[tuple[Node, tuple[Node, ...]]]:
    """The summands of a term, each as a coefficient without Gaussians and the factors that hold some."""
    return [
        (
            make("multiply", number(c), *(u for u in factors if not u.gaussians)),
            tuple(u for u in factors if u.gaussians),
        )
        for factors, c in polynomial(term)
    ]


def linear(term: Node) -> Theorem:
    """E passes through sums and through factors without Gaussians, and E[1] = 1."""
    _whole("r", term)
    summands = [(c, normal(make("multiply", *random))) for c, random in _split(term)]
    expanded = make("add", *(c * _mean(part) if part.gaussians else c for c, part in summands))
    return _theorem("linear", equal(_mean(term), expanded), needs=_integrable(*(part for _, part in summands)))


def monotone(theorem: Theorem) -> Theorem:
    """From s <= t at every value of the Gaussians: E[s] <= E[t]. The same for ==, but not for <."""
    if theorem.conclusion.op not in ("<=", "=="):
        raise Refused("only <= and == pass to expectations")
    sides = theorem.conclusion.args
    return _theorem("monotone", make(theorem.conclusion.op, *map(_mean, sides)), [theorem], _integrable(*sides))


def parts(theorem: Theorem, gaussian: Node = G) -> Theorem:
    """From F a primitive of f, where both may hold other Gaussians: E[G F(G)] = E[f(G)]."""
    F, f, needs = _primitive(theorem)
    if gaussian.op != "gaussian" or gaussian in F.gaussians | f.gaussians:
        raise Refused("integration by parts is in one Gaussian, which the two functions do not hold themselves")
    return _theorem("parts", equal(_mean(gaussian * F(gaussian)), _mean(f(gaussian))), [theorem], needs)


def parts_above(F: Node, f: Node, point: Node) -> Theorem:
    """Integration by parts on a half-line: the mean of G F(G) - f(G) over G > c is F(c) times the density at c."""
    _whole("llr", F, f, point)
    _fixed(F, f, point)
    result = equal(_mean((G * F(G) - f(G)) * make("if", make("<", point, G), ONE, ZERO)), F(point) * _density(point))
    return _theorem("parts_above", result, needs=[make("primitive", F, f), make("tame", f)])


def leibniz(theorem: Theorem) -> Theorem:
    """From F a primitive of f at every value of the Gaussians: E[F] is a primitive of E[f], by Fubini's theorem."""
    F, f, needs = _primitive(theorem)
    return _theorem("leibniz", make("primitive", curve(_mean(F(X))), curve(_mean(f(X)))), [theorem], needs)


def law(term: Node, images: Mapping[Node, Node]) -> Theorem:
    """Orthonormal linear forms in the Gaussians are independent standard normals, and can stand for those of a term."""
    _whole("r" * (len(images) + 1), term, *images.values())
    if {gaussian for gaussian in term.gaussians if gaussian.op == "gaussian"} != set(images):
        raise Refused("each Gaussian of the term needs one linear form")
    rows = [_split(image) for image in images.values()]
    if any(len(random) != 1 or random[0].op != "gaussian" for row in rows for _, random in row):
        raise Refused("a Gaussian can only be replaced by a linear form in the Gaussians")
    needs = [
        equal(make("add", *(c * d for c, u in rows[i] for d, v in rows[j] if u == v)), number(i == j))
        for i, j in combinations_with_replacement(range(len(rows)), 2)
    ]
    return _theorem("law", equal(_mean(term), _mean(replaced(term, images))), needs=needs)


def independent(left: Node, right: Node) -> Theorem:
    """The mean of a product of terms in different Gaussians is the product of their means."""
    _whole("rr", left, right)
    if left.gaussians & right.gaussians:
        raise Refused("the two terms share a Gaussian")
    result = equal(_mean(left * right), _mean(left) * _mean(right))
    return _theorem("independent", result, needs=_integrable(left, right))


def density(f: Node, H: Node) -> Theorem:
    """E[f(G)] is an integral: if H is a primitive of f times the density, H(x) - H(-x) tends to it."""
    _whole("ll", f, H)
    _fixed(f, H)
    needs = [integrable(f), make("primitive", H, curve(f(X) * _density(X)))]
    return _theorem("density", make("tends", curve(H(X) - H(-X)), _mean(f(G))), needs=needs)


def score(f: Node, scale: Node) -> Theorem:
    """The density is smooth in its scale: at s != 0, E[f(s G)] has the derivative E[(G^2 - 1) f(s G)] / s.

    The derivative is the limit of the difference quotients with steps 1/x and -1/x.
    """
    _whole("lr", f, scale)
    _fixed(f, scale)
    value = _mean((G * G - ONE) * f(scale * G)) / scale
    quotients = [sign * X * (_mean(f((scale + sign / X) * G)) - _mean(f(scale * G))) for sign in (ONE, -ONE)]
    result = make("and", *(make("tends", curve(quotient), value) for quotient in quotients))
    return _theorem("score", result, needs=[make("tame", f), nonzero(scale)])

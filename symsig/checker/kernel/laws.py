"""The rules for the joint law of many Gaussians: members of a family, covariances, and means taken in two stages."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import combinations_with_replacement

from symsig.checker.kernel.logic import Theorem, _theorem, _whole
from symsig.checker.kernel.nodes import FLOOR, ZERO, Node, Refused, X, curve, equal, integrable, make, replaced
from symsig.checker.kernel.normal import normal


def _require_new(gaussian: Node, node: Node) -> None:
    if gaussian.op != "gaussian" or gaussian in node.gaussians:
        raise Refused("this rule takes a single Gaussian that the term does not hold yet")


def member(term: Node, chosen: Node, gaussian: Node) -> Theorem:
    """One member of a family is a Gaussian like any other, so a new one can take its place throughout a mean."""
    _whole("rr", term, chosen)
    _require_new(gaussian, term)
    if chosen.op != "apply" or chosen.args[0].op != "family" or chosen.args[1].gaussians:
        raise Refused("a member of a family is chosen by an index that holds no Gaussian")
    family, index = chosen.args
    image = curve(make("if", equal(FLOOR(X), FLOOR(index)), gaussian, family(X)))
    return _theorem("member", equal(make("mean", term), make("mean", replaced(term, {family: image}))))


def _is_linear(term: Node) -> bool:
    """Whether a normal term is a finite linear form in the Gaussians, without a constant."""
    args, random = term.args, [arg for arg in term.args if arg.gaussians]
    match term.op:
        case "add":
            return all(map(_is_linear, args))
        case "multiply":
            return len(random) == 1 and _is_linear(random[0])
        case "apply":
            return args[0].op == "family" and not args[1].gaussians
        case "sum":
            return not args[1].gaussians and _is_linear(args[0].args[0])
    return term.op == "gaussian" or term == ZERO


def same_law(term: Node, left: Mapping[Node, Node], right: Mapping[Node, Node]) -> Theorem:
    """Two lists of linear forms with the same covariances have the same law, and give a term the same mean."""
    _whole("r" * (1 + len(left) + len(right)), term, *left.values(), *right.values())
    if not term.gaussians == set(left) == set(right) or any(gaussian.op != "gaussian" for gaussian in left):
        raise Refused("each Gaussian of the term is a single one, and needs a linear form on either side")
    if not all(_is_linear(normal(form)) for form in (*left.values(), *right.values())):
        raise Refused("a Gaussian can only be replaced by a linear form in the Gaussians")
    pairs = combinations_with_replacement(left, 2)
    needs = [equal(make("mean", left[u] * left[v]), make("mean", right[u] * right[v])) for u, v in pairs]
    return _theorem("same_law", equal(*(make("mean", replaced(term, side)) for side in (left, right))), needs=needs)


def tower(f: Node, gaussian: Node) -> Theorem:
    """The mean of an average over one Gaussian is the mean over all, by Fubini's theorem."""
    _whole("l", f)
    _require_new(gaussian, f)
    result = equal(make("mean", make("average", f)), make("mean", f(gaussian)))
    return _theorem("tower", result, needs=[integrable(curve(f(gaussian)))])

"""Hints on one mean from the law of the Gaussians: integration by parts, the two half-lines, and symmetry."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from symsig.checker.kernel import calculus, expectation
from symsig.checker.kernel.logic import Theorem
from symsig.checker.kernel.nodes import EXP, ONE, ZERO, G, Node, X, curve, equal, make, number, replaced, substituted
from symsig.checker.kernel.normal import normal, polynomial
from symsig.checker.tactics import functions
from symsig.checker.tactics.auto.hints import Hint, Searcher
from symsig.checker.tactics.auto.patterns import function_in
from symsig.checker.tactics.auto.pointwise import averaged, factors_of, is_size
from symsig.checker.tactics.auto.spelling import call, spelled
from symsig.checker.tactics.derived_rules import parts

_ABOVE, _AT_ZERO = make("if", make("<", ZERO, G), ONE, ZERO), make("if", equal(G, ZERO), ONE, ZERO)


def simplifying(searcher: Searcher, mean: Node) -> Iterator[Hint | None]:
    """Hints that lead to simpler means, down to numbers for a polynomial on each half-line."""
    factors = factors_of(mean)
    others = [factor for factor in factors if factor.op != "gaussian"]
    gaussians = list(dict.fromkeys(factor for factor in factors if factor.op == "gaussian"))
    steps = [factor for factor in others if _threshold(factor) is not None]
    if sizes := [factor for factor in others if factors.count(factor) > 1 and is_size(factor)]:
        inside = sizes[0].args[2]
        yield averaged(searcher, equal(mean.args[0], normal(_without(factors, sizes[0], sizes[0]) * inside * inside)))
    elif gaussians and len(others) == len(steps) == 1 and mean.args[0].gaussians == {G}:
        yield from _above(searcher, _without(factors, G, *steps), _threshold(steps[0]) or ZERO)
    elif factors and mean.args[0].gaussians == {G} and _has_two_halves(mean.args[0]):
        yield from _by_halves(searcher, mean.args[0])
    elif others or len(gaussians) == 1:  # any step splits a product of powers by itself
        yield from (_parts(searcher, _without(factors, gaussian), gaussian) for gaussian in gaussians)


def parts_backwards(searcher: Searcher, mean: Node) -> Iterator[Hint | None]:
    """Trades a derivative for its primitive, at the price of a Gaussian."""
    factors = factors_of(mean)
    for factor in (factor for factor in dict.fromkeys(factors) if factor.op == "apply" and factor.gaussians == {G}):
        for fact in searcher.facts_about("primitive"):
            F, f = fact.conclusion.args
            if normal(f(factor.args[1])) == factor:
                yield _parts(searcher, _without(factors, factor) * F(factor.args[1]), G)


def symmetries(searcher: Searcher, mean: Node) -> Iterator[Hint | None]:
    """A change of sign, an exchange of two Gaussians, and a linear form of unit length in place of one."""
    term = mean.args[0]
    gaussians = sorted((each for each in term.gaussians if each.op == "gaussian"), key=lambda each: each.key)
    if all(factor.op == "gaussian" for factor in factors_of(mean)):
        return
    yield from (law(searcher, term, {gaussian: -gaussian}) for gaussian in gaussians)
    if len(gaussians) == 2:
        yield law(searcher, term, dict(zip(gaussians, gaussians[::-1], strict=True)))
        yield law(searcher, term, {gaussian: -gaussian for gaussian in gaussians})
    arguments = (part.args[1] for part in term.walk() if part.op == "apply" and len(part.gaussians) > 1)
    for argument in dict.fromkeys(arguments):
        yield from _as_one_gaussian(searcher, term, argument)


def law(searcher: Searcher, term: Node, images: dict[Node, Node]) -> Hint | None:
    kept = {each: each for each in sorted(term.gaussians, key=lambda each: each.key) if each.op == "gaussian"}
    reason = call("law", term, *(f"{spelled(gaussian)} = {spelled(image)}" for gaussian, image in images.items()))
    return searcher.hint(reason, lambda prover: prover.discharged(expectation.law(term, kept | images)))


def _as_one_gaussian(searcher: Searcher, term: Node, argument: Node) -> Iterator[Hint | None]:
    """For a term in the one argument s*u + b, where u is a linear form: it has the mean of the term in s*G + b."""
    random = [(monomial, c) for monomial, c in polynomial(argument) if any(u.gaussians for u in monomial)]
    common = [u for u in dict.fromkeys(random[0][0]) if u.op == "variable" and all(u in other for other, _ in random)]
    form = make("add", *(number(c) * _without(monomial, *common) for monomial, c in random))
    weights = [number(c) * make("multiply", *(u for u in m if not u.gaussians)) for m, c in polynomial(form)]
    length = make("root", normal(make("add", *(weight * weight for weight in weights))))
    shift, scale = normal(argument - make("multiply", form, *common)), make("multiply", *common)
    for size in (ONE, *_scales(searcher, length)):
        single = replaced(term, {argument: normal(scale * size * G + shift)})
        if single.gaussians == {G} and (rotated := law(searcher, single, {G: form if size == ONE else form / size})):
            yield from (rotated, averaged(searcher, equal(replaced(single, {G: form / size}), term)))
            return


def _scales(searcher: Searcher, length: Node) -> list[Node]:
    """What the length of a linear form may be called."""
    variables = {leaf for fact in searcher.hand if fact.conclusion.op == "==" for leaf in fact.conclusion.variables}
    squares = [number(size) for size in range(2, 30) if length.args[0] == number(size * size)]
    return [*squares, *sorted((leaf for leaf in variables if leaf.sort == "r"), key=lambda leaf: leaf.key), length]


def _without(factors: Sequence[Node], *dropped: Node) -> Node:
    rest = list(factors)
    for factor in dropped:
        rest.remove(factor)
    return make("multiply", *rest) if rest else ONE


def _parts(searcher: Searcher, term: Node, gaussian: Node) -> Hint | None:
    return searcher.rule("parts", function_in(gaussian, term), *([] if gaussian == G else [gaussian]))


def _threshold(factor: Node) -> Node | None:
    """c, if the factor is 1 for G > c and else 0."""
    if factor.op != "if" or factor.args[1:] != (ONE, ZERO) or factor.args[0].op != "<":
        return None
    point = normal(factor.args[0].args[0] + G)
    return None if point.gaussians else point


def _above(searcher: Searcher, power: Node, point: Node) -> Iterator[Hint | None]:
    yield searcher.rule("parts_above", function_in(G, power), point)
    if point == ZERO:
        laws = parts(calculus.exponential())
        yield from (searcher.known(each, ("exponential",)) for each in laws if each.conclusion == equal(EXP(ZERO), ONE))


def _tests(term: Node) -> list[Node]:
    return [part.args[0] for part in term.walk() if part.op == "if" and part.args[0].gaussians]


def _has_two_halves(term: Node) -> bool:
    """Whether there are conditions on G, and each compares two terms that agree at 0."""
    tests = [part for test in _tests(term) for part in test.walk() if part.op in ("<", "<=", "==") and part.gaussians]
    return bool(tests) and all(normal(replaced(test.args[0] - test.args[1], {G: ZERO})) == ZERO for test in tests)


def _on_half(term: Node, sign: Node) -> Node:
    """The term with each condition on G decided as it is at 1, or at -1."""
    if not term.gaussians:
        return term
    if term.sort == "p":
        return replaced(term, {G: sign})
    return Node(term.op, tuple(map(partial(_on_half, sign=sign), term.args)), term.data)


def _by_halves(searcher: Searcher, term: Node) -> Iterator[Hint | None]:
    if term == normal(_ABOVE):
        mirrored = replaced(_ABOVE, {G: -G})
        yield from (law(searcher, _ABOVE, {G: -G}), averaged(searcher, equal(_ABOVE + mirrored + _AT_ZERO, ONE)))
    elif term == normal(_AT_ZERO):
        yield searcher.hint("no_atom(0)", _no_atom)
    else:
        halves = [normal(_on_half(term, sign)) for sign in (ONE, -ONE)]
        simple = [normal(_if_positive(half)) for half in halves]
        yield _joined(searcher, term, *simple) or _joined(searcher, term, *map(_lifted, halves))


def _joined(searcher: Searcher, term: Node, right: Node, left: Node) -> Hint | None:
    at_zero = normal(replaced(term - left, {G: ZERO}))
    summands = (normal(right - left) * _ABOVE, normal(left), at_zero * _AT_ZERO)
    return averaged(searcher, equal(term, make("add", *(part for part in summands if normal(part) != ZERO))))


def _if_positive(term: Node) -> Node:
    """The term with its conditions decided as they are when each variable is 1. That is often good for all values."""
    if term.sort == "p":
        return substituted(term, {variable: ONE for variable in term.variables if variable.sort == "r"})
    return Node(term.op, tuple(map(_if_positive, term.args)), term.data) if term.gaussians else term


def _lifted(term: Node) -> Node:
    """The term with its Gaussians taken out of the conditionals: a if c else b is a*[c] + b*(1 - [c])."""
    if not term.gaussians or term.op not in ("if", "add", "multiply"):
        return term
    if term.op != "if":
        return make(term.op, *map(_lifted, term.args))
    condition, then, otherwise = term.args
    return _lifted(otherwise) + (_lifted(then) - _lifted(otherwise)) * make("if", condition, ONE, ZERO)


def _no_atom(prover: Searcher) -> Theorem:
    flat = functions.primitive(prover, curve(ZERO), curve(replaced(_AT_ZERO, {G: X})), (ZERO,))
    return prover.discharged(expectation.parts(flat))

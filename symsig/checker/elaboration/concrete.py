"""Concrete functions in scripts, and the door through which the numerical layers vouch for claims about them.

This module is trusted. A `known` function is a formula in x that has a value everywhere. Each prime after the formula
takes a derivative, which counts as 0 at the breakpoints where there is none. After `=` stands a finite constant.
"""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

import sympy

from symsig import claims
from symsig.activation import Activation
from symsig.activation.pieces.structure import structure_of
from symsig.activation.reading.sources import read
from symsig.certified.expressions import constants
from symsig.certified.tails.ends import End
from symsig.checker.elaboration import printing
from symsig.checker.kernel import calculus
from symsig.checker.kernel.nodes import COMPARISONS, LOG, ONE, ZERO, Node, X, bind, curve, make, substituted
from symsig.checker.kernel.normal import conjuncts, normal
from symsig.coordinates.signature import shape
from symsig.errors import DomainError, InputError, Undecided
from symsig.runtime.caches import remembered
from symsig.syntax import terms, to_text
from symsig.syntax.terms import Term
from symsig.values import expression_text

_SECONDS = 600  # a block's own time limit comes first, unless it is raised past this
_FAR_OUT = (1, 2**20)  # a limit needs its term to be defined only from some point on


@lru_cache(maxsize=256)
def _activation(formula: str) -> Activation:
    activation = Activation(formula)
    activation.structure  # noqa: B018 (raises unless the formula is shown to have a value everywhere)
    return activation


def function(formula: str) -> Node:
    """The known function with a formula in x. Raises `InputError` if it is undefined somewhere."""
    _activation(formula)
    return Node("known", data=formula)


@lru_cache(maxsize=256)
def _value(term: Term, seeks_forms: bool = False) -> claims.EvaluationRecord:
    settings = replace(claims.Settings.of(timeout=_SECONDS), seeks_forms=seeks_forms)
    value: claims.EvaluationRecord = claims.evaluate(term, settings)
    if value.kind == "unknown":
        raise Undecided(f"{to_text(term)} is not decided: {value.reason}")
    if value.kind not in ("exact", "certified"):
        raise InputError(f"{to_text(term)} is {value.kind}, and a term of a script is a real number.")
    return value


def constant(term: Term) -> Node:
    """A closed term of `claims`, such as tv(gelu). Raises `InputError` unless it is finite."""
    node = Node("known", data=f"={to_text(term)}")(ZERO)
    _value(printing.term(node))
    return node


def holds(formula: Node) -> bool:
    """Whether a formula without variables is true. Raises `Undecided` if that is not established either way."""
    return _finding(formula)[0]


def assumed(formula: Node) -> tuple[str, ...]:
    """The statements behind a certified formula that the verifier did not check."""
    try:
        return _finding(formula)[1]
    except Undecided:  # it was certified by another argument, as in `variation`
        return (printing.text(formula),)


@remembered(1 << 12)
def _finding(formula: Node) -> tuple[bool, tuple[str, ...]]:
    try:
        if formula.op == "tame":
            return _is_tame(formula.args[0]), (printing.text(formula),)
        if formula.op == "primitive":
            return _is_primitive(*formula.args), (printing.text(formula),)
        if formula.op == "tends":
            return _tends(*formula.args), (printing.text(formula),)
        return _compares(formula)
    except InputError as error:
        raise Undecided(f"the numerical layers do not take this claim: {error.message}") from None


def _formula_of(function: Node) -> tuple[str, int]:
    """A formula in x, and how many derivatives of it give the function."""
    body = normal(function).args[0]
    if body.op == "apply" and body.args[1] == X and body.args[0].op == "known":
        name = str(body.args[0].data)
        return name.rstrip("'"), len(name) - len(name.rstrip("'"))
    if any(part.op in ("mean", "gaussian") for part in body.walk()):
        raise Undecided("a function that holds an expectation is outside what can be certified")
    return f"lambda x: {printing.text(function(Node('variable', data='x')))}", 0


def _is_tame(function: Node) -> bool:
    """A function that is analytic between finitely many breakpoints is tame if it is so towards each end."""
    formula, order = _formula_of(function)
    pieces = _activation(formula).pieces
    for piece in pieces:
        smooth = piece.function
        for _ in range(order):
            smooth = smooth.derivative
        for end in (End(piece.left, -1), End(piece.right, 1)):
            if not end.is_infinite and smooth.is_regular_at(end.point):
                continue
            envelope = smooth.leading(end)
            if envelope.is_zero or envelope.order.trend <= 0 or (end.is_infinite and envelope.order.degree.is_finite):
                continue
            if envelope.is_sharp:
                return False
            raise Undecided("the envelope bounds the growth from above only")
    return True


def _is_primitive(F: Node, f: Node) -> bool:
    """A continuous function with analytic pieces is the integral of its derivative, if that is locally bounded."""
    formula, order = _formula_of(F)
    if _formula_of(f) != (formula, order + 1):
        raise Undecided("only a named function and its own derivative are certified to be primitive and derivative")
    if order == 1 and any(_differ(*point.slopes) for point in _activation(formula).breakpoints):
        return False
    activation = _activation(printing.text(F(Node("variable", data="x"))) if order else formula)
    if not shape.is_continuous(activation):
        return False
    for before, after in pairwise(activation.pieces):
        for piece, end in ((before, End(before.right, 1)), (after, End(after.left, -1))):
            slope = piece.function.derivative
            if not slope.is_regular_at(end.point) and slope.leading(end).order.trend > 0:
                raise Undecided("the derivative is not shown to be bounded near a breakpoint")
    return True


def _differ(left: sympy.Expr, right: sympy.Expr) -> bool:
    return sympy.nan in (left, right) or constants.compare(left, right) != 0


def breakpoints(head: Node) -> list[Fraction | None]:
    """Those of a known function, with None for one that is not rational."""
    points = [each.point for each in _activation(str(head.data).rstrip("'")).breakpoints]
    return [Fraction(int(point.p), int(point.q)) if point.is_Rational else None for point in points]


def jumps(function: Node) -> list[tuple[str, str]]:
    """The place and the size of each jump, as text. Raises `Undecided` or `InputError` if they are not found."""
    if function.variables:
        raise Undecided("the function has variables")
    formula, order = _formula_of(function)
    points = _activation(formula).breakpoints
    sides = [each.slopes if order else each.limits for each in points]
    if points and (order > 1 or any(side in (sympy.nan, sympy.oo, -sympy.oo) for pair in sides for side in pair)):
        raise Undecided("the function is not shown to have finite limits at its breakpoints")
    return [
        (expression_text(each.point), expression_text(right - left))
        for each, (left, right) in zip(points, sides, strict=True)
        if _differ(left, right)
    ]


def limit(function: Node) -> sympy.Expr:
    """The limit at +∞ of a function without variables: a constant, ±∞, or nan if there is none."""
    x = Node("variable", data="x")
    if any(part.op in ("mean", "gaussian") for part in function.walk()):
        raise Undecided("a function that holds an expectation is outside what can be certified")
    reading = read(f"lambda x: {printing.text(function(x))}")
    for start in _FAR_OUT:
        try:
            last = structure_of(reading.term, reading.source, left=sympy.Integer(start)).pieces[-1]
        except DomainError:
            continue
        return last.function.limit(End(sympy.oo, 1))
    raise Undecided("the term is not shown to be defined far out")


def _tends(function: Node, value: Node) -> bool:
    _require_real(value)
    found, claimed = limit(function), _value(printing.term(value), seeks_forms=True).exact
    if claimed is None:
        raise Undecided("the claimed limit has no exact form")
    return found is not sympy.nan and not constants.is_infinite(found) and constants.compare(found, claimed) == 0


def _compares(formula: Node) -> tuple[bool, tuple[str, ...]]:
    """`for all ...: range implies comparisons`, with or without the quantifiers and the range."""
    ranges: list[Node] = []
    variables: list[Node] = []
    while formula.op in ("all", "implies"):
        if formula.op == "implies":
            ranges, formula = ranges + conjuncts(formula.args[0]), formula.args[1]
        else:
            variables.append(Node("variable", data=f"t{len(variables) + 1}" if variables else "t"))
            formula = formula(variables[-1])
    links = conjuncts(formula)
    if not links or not all(link.is_plain for link in links + ranges):
        raise Undecided("a certified claim is a comparison, or a comparison for all values in a range")
    unchecked = [statement for part in links + ranges for statement in _require_real(part)]
    unchecked += [statement for part in ranges for statement in _require_defined(part)]
    claim = printing.term(make("and", *map(_compared, links)))
    decision = _decision(terms.Ranged(claim, printing.term(make("and", *ranges))) if ranges else claim)
    if decision.verdict == "unknown":
        raise Undecided(f"symsig prove leaves it open: {decision.reason}")
    return decision.verdict == "proved", (*unchecked, *decision.assumed)


def _decision(claim: Term) -> claims.DecisionRecord:
    return claims.decide(claim, claims.Settings.of(timeout=_SECONDS), explains=False)


def _require_defined(condition: Node) -> tuple[str, ...]:
    """`claims` leaves out of a range the points where its condition has no value. For the kernel it has one there.

    Returns what was assumed.
    """
    if not any(part.op in ("inverse", "root", "apply") for part in condition.walk()):
        return ()
    decision = _decision(printing.term(make("<=", ZERO, make("if", condition, ONE, ZERO))))
    if decision.verdict != "proved":
        raise Undecided(f"the range {to_text(printing.term(condition))} is not shown to be defined everywhere")
    return decision.assumed


def _compared(link: Node) -> Node:
    if link.op == "not" and link.args[0].op in COMPARISONS[:2]:
        return Node("<=" if link.args[0].op == "<" else "<", link.args[0].args[::-1])
    return link


def _require_real(node: Node) -> list[str]:
    """`claims` knows infinite values, and the kernel does not: every mean is of a tame term, and no constant is ∞.

    Returns those facts, which the verifier does not check.
    """
    facts = []
    for part in node.walk():
        if part.op == "known" and str(part.data).startswith("="):
            _value(printing.term(part(ZERO)))
            facts.append(f"{printing.text(part(ZERO))} is finite")
        if part.op != "mean":
            continue
        if len(part.args[0].gaussians) != 1 or any(inner.op == "mean" for inner in part.args[0].walk()):
            raise Undecided("only a mean over one Gaussian can be certified")
        (gaussian,), y = part.args[0].gaussians, Node("variable", data="y")
        integrand = bind("lambda", y, substituted(part.args[0], {gaussian: y}))
        rule = calculus.tame(integrand).conclusion
        needs = conjuncts(rule.args[0]) if rule.op == "implies" else []
        by_parts = all(
            not need.variables and need.args[0] != curve(LOG(X)) and _is_tame(need.args[0]) for need in needs
        )
        if not by_parts and (integrand.variables or not _is_tame(integrand)):
            raise Undecided("the term under an expectation is not shown to be tame")
        facts += map(printing.text, needs if by_parts else [make("tame", integrand)])
    return facts

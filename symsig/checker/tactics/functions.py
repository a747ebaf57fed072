"""Routine facts about functions: that one is tame, and what it is a primitive of."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from symsig.checker.elaboration.derivatives import formal_derivative, primed
from symsig.checker.elaboration.printing import text
from symsig.checker.kernel import calculus, expectation, logic
from symsig.checker.kernel.logic import Theorem, arith
from symsig.checker.kernel.nodes import (
    COMPARISONS,
    EXP,
    LOG,
    ZERO,
    Node,
    Refused,
    X,
    curve,
    equal,
    integrable,
    make,
    substituted,
)
from symsig.checker.kernel.normal import conjuncts, normal
from symsig.checker.tactics.context import UNSETTLED, Context
from symsig.checker.tactics.derived_rules import detached, parts, transported

_HOLE = Node("function", data="?")
_HOLE_CURVE = curve(_HOLE(X))
_tame = lru_cache(maxsize=1 << 10)(calculus.tame)  # the steps of a proof speak of the same functions


def certified(formula: Node) -> Theorem:
    """A claim about concrete functions. One made of several comparisons is decided from the truth of each."""
    from symsig.checker.elaboration import concrete

    if not formula.is_plain or (formula.args[0] if formula.op == "not" else formula).op in COMPARISONS:
        return logic.certify(formula, concrete.holds)
    facts = []
    for part in formula.args[0].args if formula.op == "not" else formula.args:
        try:
            facts.append(certified(part))
        except Refused:
            facts.append(certified(part.args[0] if part.op == "not" else ~part))
    return arith(formula, facts)


def tame(prover: Context, f: Node, trying: frozenset[Node] = frozenset()) -> Theorem:
    """By the form of f, down to parts that are tame by a fact in hand, by growth, or by a bound."""
    goal = make("tame", f)
    if found := prover.in_hand(goal):
        return found
    if normal(f) in trying:
        raise Refused(f"{text(f)} is not known to be tame")
    rule = _tame(f, frozenset([normal(fact.conclusion).args[0] for fact in prover.facts_about("tame")]))
    if rule.conclusion == goal:
        return rule
    needs, trying = conjuncts(rule.conclusion.args[0]), trying | {normal(f)}
    if [normal(need) for need in needs] == [normal(goal)]:
        return _tame_part(prover, f, trying)
    try:
        return detached(rule, [_growth(prover, need, trying) for need in needs])
    except Refused as failure:
        with suppress(Refused):
            return _tame_part(prover, f, trying)
        raise failure from None


def _growth(prover: Context, need: Node, trying: frozenset[Node]) -> Theorem:
    """A side condition of `tame` or `moderate`. That of a finite sum speaks of all its terms."""
    if need.op == "or":
        return of_integrable_growth(prover, need.args[0].args[0], trying)
    return (
        prover.prove(need)
        if need.op == "all"
        else (tame if need.op == "tame" else moderate)(prover, need.args[0], trying)
    )


def of_integrable_growth(prover: Context, f: Node, trying: frozenset[Node] = frozenset()) -> Theorem:
    """That f is tame or moderate. If it is neither, the failure to be tame is the one to report."""
    goal = integrable(f)
    if found := prover.in_hand(goal) or prover.in_hand(goal.args[1]):
        return arith(goal, [found])
    is_exponential = EXP.key in f.key or bool(prover.facts_about("moderate"))
    with suppress(Refused, *UNSETTLED):
        if is_exponential and normal(f) not in trying:
            return arith(goal, [_moderate_by_form(prover, f, trying)])
    return arith(goal, [tame(prover, f, trying - {normal(f)})])


def moderate(prover: Context, f: Node, trying: frozenset[Node] = frozenset()) -> Theorem:
    """By the form of f, or else because it is tame."""
    if found := prover.in_hand(make("moderate", f)):
        return found
    try:
        return _moderate_by_form(prover, f, trying)
    except (Refused, *UNSETTLED):
        rule = calculus.moderate(f, {normal(f)})
        with suppress(Refused):
            return detached(rule, [arith(integrable(f), [tame(prover, f)])])
        raise Refused(f"{text(f)} is not known to be moderate") from None


def _moderate_by_form(prover: Context, f: Node, trying: frozenset[Node]) -> Theorem:
    if normal(f) in trying:
        raise Refused(f"{text(f)} is not known to be moderate")
    given = {normal(fact.conclusion).args[0] for op in ("tame", "moderate") for fact in prover.facts_about(op)}
    rule = calculus.moderate(f, given)
    if rule.conclusion.op != "implies":
        return rule
    return detached(rule, [_growth(prover, need, trying | {normal(f)}) for need in conjuncts(rule.conclusion.args[0])])


def _tame_part(prover: Context, f: Node, trying: frozenset[Node]) -> Theorem:
    goal = make("tame", f)
    for fact in prover.facts_about("primitive"):
        if normal(fact.conclusion.args[0]) == normal(f):
            with suppress(Refused):
                slope = fact.conclusion.args[1]
                return arith(goal, [calculus.growth(f, slope), fact, tame(prover, slope, trying)])
    for fact in prover.facts_about("all"):
        bound = fact.conclusion.args[0]
        if bound.op == "<=" and normal(bound.args[0]) == normal(abs(f(X))):
            with suppress(Refused):
                return dominated(prover, f, curve(bound.args[1]), fact, trying)
    if not (f.variables or f.gaussians):
        with suppress(Refused):
            return certified(goal)
    raise Refused(f"{text(f)} is not known to be tame")


def dominated(prover: Context, f: Node, g: Node, bound: Theorem, trying: frozenset[Node] = frozenset()) -> Theorem:
    exact = arith(make("all", make("<=", abs(f(X)), g(X))), [bound])
    return detached(calculus.dominated(exact, f, g), [tame(prover, g, trying)])


def derivatives_in_hand(prover: Context) -> dict[Node, Node]:
    return {normal(fact.conclusion.args[0]): fact.conclusion.args[1] for fact in prover.facts_about("primitive")}


def derived(prover: Context, F: Node) -> Theorem:
    """That F is a primitive of the derivative that the rules and the facts in hand give it."""
    given = derivatives_in_hand(prover)
    for fact in reversed(prover.facts_about("primitive")):
        if normal(fact.conclusion.args[0]) == normal(F):
            return arith(make("primitive", F, fact.conclusion.args[1]), [fact])
    extra: list[Theorem] = []
    for part in dict.fromkeys(_leaves(F(X), given)):
        function = curve(part if part.op == "mean" else part.args[0](X))
        if normal(function) not in given:
            extra.append(_under_mean(prover, part) if part.op == "mean" else _of_head(part.args[0]))
            given[normal(function)] = extra[-1].conclusion.args[1]
    return prover.citing(extra).discharged(calculus.derive(F, given))


def _leaves(term: Node, given: dict[Node, Node]) -> Iterator[Node]:
    """The applications and means that `derive` needs a derivative for."""
    if not term.loose or (term.sort == "r" and normal(curve(term)) in given):
        return
    if term.op == "mean" or (term.op == "apply" and term.args[0] != LOG):
        yield term
    if term.op not in ("mean", "sum", "average"):
        yield from (leaf for arg in term.args for leaf in _leaves(arg, given))


def _under_mean(prover: Context, mean: Node) -> Theorem:
    return prover.discharged(expectation.leibniz(derived(prover, curve(mean.args[0]))))


def _of_head(head: Node) -> Theorem:
    if head == EXP:
        return parts(calculus.exponential())[0]
    function = curve(head(X))
    if head.op == "known":
        with suppress(Refused):
            return certified(make("primitive", function, curve(primed(head)(X))))
    raise Refused(f"{text(function)} is not known to be a primitive")


def primitive(prover: Context, F: Node, f: Node, exceptions: tuple[Node, ...] = ()) -> Theorem:
    """The derivative that `derived` finds may differ from f in form, and at the exceptional points in value."""
    if (theorem := _of_an_equal_function(prover, F, f)) is not None:
        return theorem
    theorem = derived(prover, F)
    for point in exceptions:
        old = theorem.conclusion.args[1]
        new = curve(make("if", equal(X, point), f(point), old(X)))
        theorem = prover.citing([theorem]).discharged(calculus.except_at(F, old, new, point))
    return _same(prover, theorem, make("primitive", F, _HOLE_CURVE), theorem.conclusion.args[1], f)


def _of_an_equal_function(prover: Context, F: Node, f: Node) -> Theorem | None:
    """From a cited primitive of f, if a cited fact says that it equals F everywhere."""
    equations = {normal(fact.conclusion) for fact in prover.cited if fact.conclusion.op == "all"}
    for fact in prover.cited:
        if fact.conclusion.op == "primitive" and normal(fact.conclusion.args[1]) == normal(f):
            old, slope = fact.conclusion.args
            if normal(make("all", equal(old(X), F(X)))) in equations:
                return _same(prover, fact, make("primitive", _HOLE_CURVE, slope), old, F)
    return None


def tends(prover: Context, f: Node, value: Node) -> Theorem:
    """From a cited limit of an equal function, whose value is equal too."""
    failure = Refused("no limit is cited; cite one, or prove this one in steps that start with 'fix eps'")
    for fact in reversed([fact for fact in prover.cited if fact.conclusion.op == "tends"]):
        old, old_value = fact.conclusion.args
        try:
            moved = _same(prover, fact, make("tends", _HOLE_CURVE, old_value), old, f)
            return _same(prover, moved, make("tends", f, _HOLE(ZERO)), curve(old_value), curve(value))
        except Refused as error:
            failure = error
    raise failure


def _same(prover: Context, theorem: Theorem, pattern: Node, old: Node, new: Node) -> Theorem:
    if normal(old) == normal(new):
        return arith(substituted(pattern, {_HOLE: new}), [theorem])
    return transported(theorem, pattern, _HOLE, prover.prove(make("all", equal(old(X), new(X)))), old, new)


def slope_of(prover: Context, F: Node) -> Node:
    return formal_derivative(F, derivatives_in_hand(prover))

"""Proves one goal from the facts that a step cites: it takes the goal apart, and leaves arithmetic to z3."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from symsig.checker.kernel import logic
from symsig.checker.kernel.logic import Theorem, arith
from symsig.checker.kernel.nodes import FALSE, ONE, TRUE, ZERO, Node, Refused, X, curve, make, symbol
from symsig.checker.kernel.normal import conjuncts, normal
from symsig.checker.tactics import functions, means
from symsig.checker.tactics.context import UNSETTLED, Context
from symsig.checker.tactics.derived_rules import UNIVERSAL, generalized, is_integrability, negated, pushed_in, witnessed
from symsig.checker.tactics.matching import atoms, instances

_MANY_FACTS = 36
_CONNECTIVES = ("implies", "iff", "or", "not")


class Prover(Context):
    def prove(self, goal: Node) -> Theorem:
        if found := self.in_hand(goal):
            return found
        if normal(goal) == TRUE:
            return arith(goal)
        if goal.op == "and":
            return arith(goal, [self.prove(part) for part in conjuncts(goal)])
        if goal.is_plain:
            return self._by_arithmetic(goal)
        try:
            return self._by_structure(goal)
        except (Refused, *UNSETTLED):
            # The goal may still be a part of a cited fact, or of an instance of one.
            held = {part for fact in self._ground_facts(goal) for part in _opaque(normal(fact.conclusion))}
            if held.intersection(_opaque(normal(goal))):
                quiet = replace(self, setbacks=[])
                is_growth = goal.op == "tame" or is_integrability(goal)  # the laws of E would ask for it again
                settle = partial(arith, facts=self._ground_facts(goal)) if is_growth else quiet._by_arithmetic
                if found := quiet.attempt(partial(settle, goal)):
                    return found
            raise

    def _by_structure(self, goal: Node) -> Theorem:
        args = goal.args
        match goal.op:
            case "tame":
                return functions.tame(self, args[0])
            case "moderate":
                return functions.moderate(self, args[0])
            case "or" if is_integrability(goal):
                return functions.of_integrable_growth(self, args[0].args[0])
            case "primitive":
                return arith(goal, [functions.primitive(self, args[0], args[1], self.exceptions)])
            case "tends":
                return arith(goal, [functions.tends(self, *args)])
            case "all" | "all_functions":
                name = f"{goal.hint.partition('#')[0]}#{next(self.serials)}"
                variable = symbol("variable" if goal.op == "all" else "function", name)
                value = variable if goal.op == "all" else curve(variable(X))
                inner = replace(self, variables=(*self.variables, variable)) if goal.op == "all" else self
                return generalized(goal, variable, inner.prove(goal(value)))
            case "implies" if not args[0].gaussians:
                return logic.discharge(args[0], self.citing([logic.assume(args[0])]).prove(args[1]))
            case "implies":  # a premise about a Gaussian cannot be supposed, but some parts hold without it
                closed = [part for part in _opaque(args[1]) if part.op != "not" and not part.gaussians]
                proofs = [self.attempt(partial(self.prove, part)) for part in closed]
                return self.citing(filter(None, proofs))._by_arithmetic(goal)
            case "iff":
                return arith(goal, [self.prove(make("implies", *sides)) for sides in (args, args[::-1])])
            case "or":
                for side in sorted(args, key=lambda side: not side.is_plain):
                    if found := self.attempt(partial(self.prove, side)):
                        return arith(goal, [found])
            case "not":
                return self._denied(goal, args[0])
        return self._by_arithmetic(goal)

    def _denied(self, goal: Node, claim: Node) -> Theorem:
        if claim.op in UNIVERSAL:
            return self._existence(goal, claim)
        if (inner := pushed_in(claim)) is not None:
            return arith(goal, [self.prove(inner)])
        return arith(goal, [logic.discharge(claim, self.citing([logic.assume(claim)]).prove(FALSE))])

    def _existence(self, goal: Node, universal: Node) -> Theorem:
        if self.witnesses:
            value, rest = self.witnesses[0], replace(self, witnesses=self.witnesses[1:])
            if value.sort == "r" and universal.op == "all_functions":
                value = curve(value)
            elif value.sort == "l" and universal.op == "all":
                raise Refused("a function is given as the witness for a number")
            return witnessed(goal, value, rest.prove(negated(universal(value))))
        body = universal.args[0]
        if universal.op == "all":
            guesses = [ZERO, ONE]
        else:
            wants_slope = body.op == "not" and body.args[0].op == "primitive" and not body.args[0].args[0].loose
            guesses = [functions.slope_of(self, body.args[0].args[0])] if wants_slope else [curve(ZERO)]
        quiet = replace(self, setbacks=[])
        for guess in guesses:
            if found := quiet.attempt(partial(quiet.prove, negated(universal(guess)))):
                return witnessed(goal, guess, found)
        raise Refused("a value has to be given for 'exists', by witness(...) or 'take'")

    def _by_arithmetic(self, goal: Node) -> Theorem:
        if len(self.cited) > _MANY_FACTS:  # a step of a long block seldom needs them all
            nearby = replace(self, cited=_nearest(goal, self.cited), setbacks=[])
            if found := nearby.attempt(partial(nearby._by_arithmetic, goal)):
                return found
        facts = self._ground_facts(goal)
        return arith(goal, facts + means.background(self, [goal, *(fact.conclusion for fact in facts)]))

    def _ground_facts(self, goal: Node) -> list[Theorem]:
        facts = list(self.cited)
        if universal := [fact for fact in facts if fact.conclusion.op == "all"]:
            ground = atoms([goal, *(fact.conclusion for fact in facts)])
            facts += [instance for fact in universal for instance in instances(fact, ground, self.variables)]
        return _needed(goal, facts, self.hand)


def _nearest(goal: Node, facts: Sequence[Theorem]) -> tuple[Theorem, ...]:
    """The first facts, the last ones, and of those between, the last that share the goal's rarest parts."""
    count = _MANY_FACTS // 6
    parts = [part.key for part in (*atoms([goal]), *goal.variables)]
    keys = [normal(fact.conclusion).key for fact in facts]
    sharing = [[index for index, key in enumerate(keys) if part in key] for part in sorted(parts)]
    related = [index for indices in sorted(filter(None, sharing), key=len)[:4] for index in indices[-count // 2 :]]
    return tuple(facts[index] for index in sorted({*range(count), *related, *range(len(facts) - count, len(facts))}))


def _opaque(formula: Node) -> Iterator[Node]:
    """The parts of a formula that z3 takes as unknown truth values, with and without a `not` before them."""
    if formula.op in (*_CONNECTIVES, "and"):
        yield from (part for arg in formula.args for part in _opaque(arg))
    elif not formula.is_plain:
        yield from (formula, ~formula)


def _needed(goal: Node, facts: Sequence[Theorem], hand: Sequence[Theorem]) -> list[Theorem]:
    """z3 cannot see into a fact about functions, so it gets one only if a connective elsewhere holds that very fact."""
    compound = [fact for fact in facts if fact.conclusion.op in (*_CONNECTIVES, "and") or fact.conclusion.is_plain]
    held = {part for formula in (goal, *(fact.conclusion for fact in compound)) for part in _opaque(normal(formula))}
    return compound + [fact for fact in (*facts, *hand) if normal(fact.conclusion) in held] if held else compound

"""Proves one goal from the facts that a step cites: it takes the goal apart, and leaves arithmetic to z3."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import count

from symsig.checker.elaboration.printing import text
from symsig.checker.kernel import logic
from symsig.checker.kernel.logic import Theorem, arith
from symsig.checker.kernel.normal import conjuncts, normal
from symsig.checker.kernel.terms import FALSE, ONE, TRUE, ZERO, GaveUp, Node, Refused, X, curve, make
from symsig.checker.tactics import functions, means
from symsig.checker.tactics.instances import atoms, instances
from symsig.checker.tactics.logic import UNIVERSAL, detached, generalized, negated, parts, pushed_in, witnessed
from symsig.errors import Undecided

UNSETTLED = (GaveUp, Undecided)
_CONNECTIVES = ("implies", "iff", "or", "not")


@dataclass(frozen=True)
class Prover:
    """Arithmetic sees the `cited` facts alone. The others in `hand` serve only to meet a goal word for word.

    `variables` are the values tried in a universal fact that suggests none, `witnesses` those tried in an existential
    goal, and `exceptions` the points at which a derivative need not match. `setbacks` collects the failures that the
    search went on from, to explain a later one.
    """

    hand: tuple[Theorem, ...] = ()
    cited: tuple[Theorem, ...] = ()
    variables: tuple[Node, ...] = ()
    witnesses: tuple[Node, ...] = ()
    exceptions: tuple[Node, ...] = ()
    setbacks: list[Exception] = field(default_factory=list)
    serials: Iterator[int] = field(default_factory=count)

    def citing(self, theorems: Iterable[Theorem]) -> Prover:
        new = tuple(part for theorem in theorems for part in parts(theorem))
        return replace(self, hand=self.hand + new, cited=self.cited + new) if new else self

    @cached_property
    def _by_formula(self) -> Mapping[Node, Theorem]:
        return {normal(fact.conclusion): fact for fact in reversed(self.hand)}

    def in_hand(self, goal: Node) -> Theorem | None:
        fact = self._by_formula.get(normal(goal))
        return fact and (fact if fact.conclusion == goal else arith(goal, [fact]))

    def facts_about(self, op: str) -> list[Theorem]:
        return [fact for fact in self.hand if fact.conclusion.op == op]

    def attempt(self, work: Callable[[], Theorem]) -> Theorem | None:
        try:
            return work()
        except (Refused, *UNSETTLED) as failure:
            self.setbacks.append(failure)
            return None

    def discharged(self, rule: Theorem) -> Theorem:
        """What a rule concludes, once its side conditions are proved."""
        if rule.conclusion.op != "implies":
            return rule
        helper = replace(self, witnesses=(), exceptions=()) if self.witnesses or self.exceptions else self
        return detached(rule, [helper._side_condition(need) for need in conjuncts(rule.conclusion.args[0])])

    def _side_condition(self, goal: Node) -> Theorem:
        try:
            return self.prove(goal)
        except Refused as failure:
            if goal.op != "tame":
                failure.add_note(f"It is needed that {text(goal)}.")
            raise

    def prove(self, goal: Node) -> Theorem:
        """A theorem that concludes exactly the goal. Raises `Refused`, or one of `UNSETTLED`."""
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
                if found := quiet.attempt(lambda: quiet._by_arithmetic(goal)):
                    return found
            raise

    def _by_structure(self, goal: Node) -> Theorem:
        args = goal.args
        match goal.op:
            case "tame":
                return functions.tame(self, args[0])
            case "primitive":
                return arith(goal, [functions.primitive(self, args[0], args[1], self.exceptions)])
            case "tends":
                return arith(goal, [functions.tends(self, *args)])
            case "all" | "all_functions":
                name = f"{goal.hint.partition('#')[0]}#{next(self.serials)}"
                variable = Node("variable" if goal.op == "all" else "function", data=name)
                value = variable if goal.op == "all" else curve(variable(X))
                inner = replace(self, variables=(*self.variables, variable)) if goal.op == "all" else self
                return generalized(goal, variable, inner.prove(goal(value)))
            case "implies" if not args[0].gaussians:
                return logic.discharge(args[0], self.citing([logic.assume(args[0])]).prove(args[1]))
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
        facts = self._ground_facts(goal)
        return arith(goal, facts + means.background(self, [goal, *(fact.conclusion for fact in facts)]))

    def _ground_facts(self, goal: Node) -> list[Theorem]:
        facts = list(self.cited)
        ground = atoms([goal, *(fact.conclusion for fact in facts)])
        universal = [fact for fact in facts if fact.conclusion.op == "all"]
        facts += [instance for fact in universal for instance in instances(fact, ground, self.variables)]
        return _needed(goal, facts, self.hand)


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
    return compound + [fact for fact in (*facts, *hand) if held and normal(fact.conclusion) in held]

"""The reasons after `by`: facts in hand, theorems, and the rules that a script can name."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from symsig.checker.elaboration.scope import ScriptScope, Template
from symsig.checker.kernel import calculus, expectation, laws, logic
from symsig.checker.kernel.logic import Theorem, arith
from symsig.checker.kernel.nodes import Node, Refused, X, make
from symsig.checker.kernel.normal import conjuncts, normal
from symsig.checker.tactics import functions
from symsig.checker.tactics.derived_rules import UNIVERSAL, is_existential, parts
from symsig.checker.tactics.prover import Prover
from symsig.checker.tactics.rules import KINDS, RULES
from symsig.syntax.terms import Call, Name, Term, Text

Lookup = Callable[[str], tuple[Template, Theorem]]
"""The statement of an earlier theorem, with its variables, and the theorem. Raises `Refused` if there is none."""


class NoEarlierBlock(Refused):
    """No block before this one has the name, which may still be that of a rule."""


RESERVED = (
    *RULES,
    "law",
    "same_law",
    "expect",
    "dominated",
    "except_at",
    "witness",
    "total_variation",
    "certify",
    "cite",
)


@dataclass(frozen=True)
class Reasons:
    """Turns the reasons of one step into theorems. `named` holds the facts in hand that have a name."""

    scope: ScriptScope
    named: Mapping[str, Theorem]
    lookup: Lookup

    def is_rule(self, name: str) -> bool:
        """A fact or an earlier block hides the rule of its name, so that a new rule breaks no stored script."""
        return name in RESERVED and name not in self.named and not self._is_block(name)

    def _is_block(self, name: str) -> bool:
        try:
            self.lookup(name)
        except NoEarlierBlock:
            return False
        return True

    def prove(self, prover: Prover, goal: Node, reasons: Sequence[Call]) -> Theorem:
        special = {reason.name: reason for reason in reasons if self.is_rule(reason.name)}
        if "cite" in special:
            source = special["cite"].arguments[0]
            return logic.cite(goal, source.text if isinstance(source, Text) else "", prover.hand)
        prover = self.applied(prover, reasons)
        if "dominated" in special:
            (g,) = self._arguments(special["dominated"], "f")
            if goal.op not in ("tame", "moderate"):
                raise Refused("dominated(g) shows that a function is tame or moderate")
            bound = prover.prove(make("all", make("<=", abs(goal.args[0](X)), g(X))))
            if goal.op == "moderate":
                return prover.discharged(calculus.dominated(bound, goal.args[0], g, "moderate"))
            return functions.dominated(prover, goal.args[0], g, bound)
        if "certify" in special and not special["certify"].arguments:
            return arith(goal, [functions.certified(part) for part in conjuncts(goal)])
        return prover.prove(goal)

    def applied(self, prover: Prover, reasons: Sequence[Call]) -> Prover:
        """The prover with every reason cited. Named facts come first; the others see the reasons before them."""
        is_bare = [reason.name in self.named and not reason.arguments for reason in reasons]
        prover = prover.citing(self.named[reason.name] for reason, bare in zip(reasons, is_bare, strict=True) if bare)
        for reason, bare in zip(reasons, is_bare, strict=True):
            rule = reason.name if self.is_rule(reason.name) else None
            if rule == "witness":
                prover = replace(prover, witnesses=(*prover.witnesses, *map(self.value, reason.arguments)))
            elif rule == "except_at":
                prover = replace(prover, exceptions=(*prover.exceptions, *map(self.scope.real, reason.arguments)))
            elif bare:
                if (result := _opened(prover, self.named[reason.name])) is not self.named[reason.name]:
                    prover = prover.citing([result])
            elif rule != "dominated" and (rule != "certify" or reason.arguments):
                prover = prover.citing([self.theorem(prover, reason)])
        return prover

    def value(self, term: Term) -> Node:
        """A number, or the name of a function."""
        meaning = self.scope.names.get(term.name) if isinstance(term, Name | Call) else None
        is_function = isinstance(meaning, Node) and meaning.sort == "l" and not getattr(term, "arguments", ())
        return self.scope.function(term) if is_function else self.scope.real(term)

    def theorem(self, prover: Prover, reason: Call) -> Theorem:
        if reason.name in self.named:
            return self._instance(prover, self.named[reason.name], reason)
        if not self.is_rule(reason.name):
            template, theorem = self.lookup(reason.name)
            values = self.scope.filled(template, reason, lambda F: functions.slope_of(prover, F))
            return _opened(prover, logic.instantiate(theorem, values))
        if reason.name in RULES:
            kinds, rule = RULES[reason.name]
            return rule(prover, *self._arguments(reason, kinds))
        match reason:
            case Call("expect", (Name(name) | Call(name) as fact,), ()) if self._is_fact(name):
                inner = self.theorem(prover, fact if isinstance(fact, Call) else Call(name, ()))
                return _averaged(prover, inner)
            case Call("expect", (formula,), ()):
                return _averaged(prover, prover.prove(self.scope.formula(formula)))
            case Call("certify", (formula,), ()):
                return self.prove(prover, self.scope.formula(formula), [Call("certify", ())])
            case Call("total_variation", (function, bound), ()):
                from symsig.checker.elaboration import variation

                bounds = variation.bounds(function, self.scope.function(function), self.scope.names.keys())
                return prover.discharged(logic.specialize(bounds, self.scope.real(bound)))
            case Call("law", (term,), images):
                forms = {self.scope.real(Name(name)): self.scope.real(image) for name, image in images}
                body = self.scope.real(term)
                singles = {gaussian: gaussian for gaussian in _ordered(body.gaussians) if gaussian.op == "gaussian"}
                return prover.discharged(expectation.law(body, singles | forms))
            case Call("same_law", (term,), images):
                body = self.scope.real(term)
                return prover.discharged(laws.same_law(body, *self._two_sides(body, images)))
        raise Refused(f"{reason.name} does not take these arguments; docs/proofs.md lists its form")

    def _is_fact(self, name: str) -> bool:
        """Whether a name is that of a fact or a theorem. One of those wins over an imported definition."""
        is_imported = name in self.scope.names and name not in self.scope.given
        return name not in self.scope.names or (is_imported and (name in self.named or self._is_block(name)))

    def _two_sides(self, term: Node, images: Sequence[tuple[str, Term]]) -> list[dict[Node, Node]]:
        """The first form that is given for a Gaussian, and the second. Where one is missing, it stands for itself."""
        forms: dict[Node, list[Node]] = {gaussian: [] for gaussian in _ordered(term.gaussians)}
        for name, image in images:
            forms.setdefault(self.scope.real(Name(name)), []).append(self.scope.real(image))
        if any(len(given) > 2 for given in forms.values()):
            raise Refused("same_law takes at most two forms for each Gaussian")
        return [{gaussian: [*given, gaussian, gaussian][side] for gaussian, given in forms.items()} for side in (0, 1)]

    def _arguments(self, reason: Call, kinds: str) -> list[Node]:
        least = sum(kind.islower() for kind in kinds)
        if reason.keywords or not least <= len(reason.arguments) <= len(kinds):
            wanted = ", ".join(KINDS[kind] for kind in kinds[:least])
            raise Refused(f"{reason.name} takes {wanted or 'no arguments'}")
        read = {"f": self.scope.function, "t": self.scope.real, "p": self.scope.predicate}
        return [read[kind](term) for kind, term in zip(kinds.lower(), reason.arguments, strict=False)]

    def _instance(self, prover: Prover, theorem: Theorem, reason: Call) -> Theorem:
        """A fact at the given values. A limit counts as its definition, which starts `for all eps > 0`."""
        if reason.keywords:
            raise Refused(f"{reason.name} is a fact in hand, and takes values in order, without names")
        for argument in reason.arguments:
            while theorem.conclusion.op not in UNIVERSAL:
                theorem = _unfolded(prover, theorem, reason.name)
            is_real = theorem.conclusion.op == "all"
            theorem = logic.specialize(theorem, self.scope.real(argument) if is_real else self.scope.function(argument))
        return _opened(prover, theorem)


def _ordered(nodes: frozenset[Node]) -> list[Node]:
    return sorted(nodes, key=lambda node: node.key)


def _unfolded(prover: Prover, theorem: Theorem, name: str) -> Theorem:
    formula = theorem.conclusion
    if formula.op == "implies":
        return prover.discharged(theorem)
    if formula.op == "tends":
        definition = calculus.limit(*formula.args)
        return arith(definition.conclusion.args[1], [definition, theorem])
    universal = [part for part in parts(theorem) if part.conclusion.op in UNIVERSAL] if formula.op == "and" else []
    if len(universal) != 1:
        raise Refused(f"{name} is given more values than it has variables after 'for all'")
    return universal[0]


def _opened(prover: Prover, theorem: Theorem) -> Theorem:
    """The conclusion of an implication whose premises can be proved. One that is all arithmetic is left to z3."""
    while theorem.conclusion.op == "implies":
        premise, conclusion = theorem.conclusion.args
        if theorem.conclusion.is_plain and conjuncts(premise) and conclusion.op != "and":
            evident = [prover.in_hand(part) for part in conjuncts(premise)]
            return arith(conclusion, [theorem, *filter(None, evident)]) if all(evident) else theorem
        if not (result := prover.attempt(partial(prover.discharged, theorem))):
            break
        theorem = result
    return theorem


def _averaged(prover: Prover, theorem: Theorem) -> Theorem:
    """Each comparison of a fact passes to the means of its sides."""
    if theorem.conclusion.op == "implies":
        theorem = prover.discharged(theorem)
    if theorem.conclusion.op == "all":
        raise Refused("the fact starts with 'for all'; give it a value, as in expect(name(G))")
    results = [prover.discharged(expectation.monotone(_weakened(part))) for part in parts(theorem)]
    return arith(make("and", *(result.conclusion for result in results)), results)


def _weakened(theorem: Theorem) -> Theorem:
    return arith(make("<=", *theorem.conclusion.args), [theorem]) if theorem.conclusion.op == "<" else theorem


def existence(prover: Prover, before: Prover) -> Theorem:
    """The last fact that a step's reasons added and that says `exists`."""
    for fact in reversed(prover.cited[len(before.cited) :]):
        if is_existential(fact.conclusion):
            return fact
        if is_existential(normal(fact.conclusion)):
            return arith(normal(fact.conclusion), [fact])
    raise Refused("none of the reasons says that a value exists")

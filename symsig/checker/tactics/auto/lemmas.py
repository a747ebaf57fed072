"""Instances of earlier theorems that speak of the parts of a goal, and whose hypotheses can be proved."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product

from symsig.checker.elaboration.printing import shown_name
from symsig.checker.elaboration.scope import Template, derivatives_in
from symsig.checker.kernel import logic
from symsig.checker.kernel.logic import Theorem
from symsig.checker.kernel.nodes import ONE, ZERO, GaveUp, Node, Refused, X, curve, substituted
from symsig.checker.kernel.normal import conjuncts, normal
from symsig.checker.tactics import functions
from symsig.checker.tactics.auto.hints import Hint, Searcher
from symsig.checker.tactics.auto.patterns import Values, matches, unknown, unknowns
from symsig.checker.tactics.auto.spelling import call, spelled
from symsig.checker.tactics.context import UNSETTLED
from symsig.checker.tactics.derived_rules import detached
from symsig.checker.tactics.matching import atoms

_MOST_MATCHES = 8  # of one lemma


@dataclass(frozen=True, eq=False)
class Lemma:
    """`template` has a theorem's statement. `theorem` checks its proof, and raises `Refused` if that does not hold."""

    template: Template
    theorem: Callable[[], Theorem]

    @cached_property
    def pattern(self) -> Node:
        """The statement, with unknowns for its variables."""
        stand_ins = {variable: unknown(variable) for variable in self.template.body.variables}
        return substituted(self.template.body, {old: _as_value(new) for old, new in stand_ins.items()})

    @cached_property
    def opened(self) -> tuple[Node, tuple[Node, ...]]:
        """The conclusion without its leading quantifiers, and the unknowns in the place of their variables."""
        body, places = self.pattern.args[1], list[Node]()
        while body.op == "all":
            places.append(Node("variable", data=f"?{body.hint.partition('#')[0]}#?{len(places)}"))
            body = body(places[-1])
        return body, tuple(places)


Shelf = Callable[[], Sequence[Lemma]]
"""Some lemmas, which are read when they are first asked for."""


@dataclass(frozen=True)
class Use:
    """A lemma with values for all its unknowns. `body` is its conclusion at those of its leading quantifiers."""

    lemma: Lemma
    values: Values
    statement: Node
    body: Node


def _as_value(variable: Node) -> Node:
    return variable if variable.sort == "r" else curve(variable(X))


def about(searcher: Searcher, lemmas: Iterable[Lemma], ground: Sequence[Node]) -> list[Use]:
    """The uses that speak of the `ground` atoms. Those that speak of the most, and of the fewest others, come first."""
    ranked, present = [], set(ground)
    for lemma in lemmas:
        body, _ = lemma.opened
        triggers = sorted(atoms([body]), key=lambda atom: -len(unknowns(atom)))
        starts = _triggered(triggers, ground, {}) if unknowns(body) else [{}] if present & set(triggers) else []
        for use in _completed(searcher, lemma, (values for values in starts if values or not unknowns(body)), ground):
            own = set(atoms([use.body]))
            if own & present:
                ranked.append((len(own - present) - 3 * len(own & present), use))
    return [use for _, use in sorted(ranked, key=lambda each: each[0])]


def concluding(searcher: Searcher, lemmas: Iterable[Lemma], goal: Node) -> Iterator[Use]:
    """The uses that have the goal among the parts of their conclusion."""
    for lemma in lemmas:
        for part in conjuncts(lemma.pattern.args[1]):
            if part.op == goal.op:
                yield from _completed(searcher, lemma, matches(part, goal, {}), atoms([goal]))


def describing(searcher: Searcher, lemmas: Iterable[Lemma], function: Node) -> Iterator[Use]:
    """The uses of lemmas on one function that say something of it at all points."""
    for lemma in lemmas:
        subjects = [variable for parameter, variable in lemma.template.parameters if parameter.is_function]
        if len(subjects) == 1 and lemma.pattern.args[1].op == "all":
            yield from _completed(searcher, lemma, [{unknown(subjects[0]): function}], ())


def _triggered(triggers: Sequence[Node], ground: Sequence[Node], values: Values) -> Iterator[Values]:
    """Each trigger matches a ground atom, or is passed over."""
    triggers = [trigger for trigger in triggers if not unknowns(trigger) <= values.keys()]
    if not triggers:
        yield values
        return
    for atom in ground:
        if atom.op == triggers[0].op:
            for found in islice(matches(triggers[0], atom, values), _MOST_MATCHES):
                yield from islice(_triggered(triggers[1:], ground, found), 2)
    yield from _triggered(triggers[1:4], ground, values)


def _completed(searcher: Searcher, lemma: Lemma, starts: Iterable[Values], ground: Sequence[Node]) -> Iterator[Use]:
    """The unknowns that are left come from the hypotheses, or are guessed."""
    hypotheses = [part for part in conjuncts(lemma.pattern.args[0]) if part.op != "tame"]
    hypotheses.sort(key=lambda part: part.is_plain)
    seen = set()
    with suppress(Refused, GaveUp):  # a value that the lemma cannot take, such as a function without a derivative
        for start in islice(starts, 2 * _MOST_MATCHES):
            for values in islice(_from_hand(searcher, hypotheses, start), 2):
                for guess in _guessed(searcher, lemma, values, ground):
                    if (key := frozenset((name, normal(value)) for name, value in guess.items())) not in seen:
                        seen.add(key)
                        yield Use(lemma, guess, substituted(lemma.pattern, guess), substituted(lemma.opened[0], guess))


def _from_hand(searcher: Searcher, hypotheses: Sequence[Node], values: Values) -> Iterator[Values]:
    if not hypotheses:
        yield values
        return
    if not unknowns(hypotheses[0]) <= values.keys():
        for fact in searcher.facts_about(hypotheses[0].op):
            for found in islice(matches(hypotheses[0], fact.conclusion, values), 2):
                yield from _from_hand(searcher, hypotheses[1:], found)
    yield from _from_hand(searcher, hypotheses[1:], values)


def _guessed(searcher: Searcher, lemma: Lemma, values: Values, ground: Sequence[Node]) -> Iterator[Values]:
    values = dict(values)
    for _, variable in lemma.template.parameters:
        for earlier, later in derivatives_in(lemma.template.body, variable):
            if unknown(earlier) in values and unknown(later) not in values:
                values[unknown(later)] = functions.slope_of(searcher, values[unknown(earlier)])
    left = sorted((unknowns(lemma.pattern) | set(lemma.opened[1])) - values.keys(), key=lambda each: each.key)
    if len(left) > 2 or any(each.sort != "r" for each in left):
        return
    formulas = (*ground, *(fact.conclusion for fact in searcher.hand))
    named = {shown_name(leaf): leaf for node in formulas for leaf in sorted(node.variables, key=lambda leaf: leaf.key)}
    options = []
    for each in left:
        namesake = named.get(shown_name(each).removeprefix("?"))
        options.append([*([namesake] if namesake and namesake.sort == "r" else []), ZERO, ONE][:2])
    yield from (values | dict(zip(left, chosen, strict=True)) for chosen in product(*options))


def hint_of(searcher: Searcher, use: Use, is_opened: bool) -> Hint | None:
    """The conclusion of a use, if its hypotheses can be proved. It `is_opened` at the values of its quantifiers."""
    helper = replace(searcher, used=[], setbacks=[], is_aside=True)
    try:
        hypotheses, fact = use.statement.args[0], use.body if is_opened else use.statement.args[1]
        reason = _spelled(searcher, use)
        premises = [helper.prove(part) for part in sorted(conjuncts(hypotheses), key=lambda part: not part.is_plain)]
    except (Refused, *UNSETTLED):
        return None
    places = [use.values[place] for place in use.lemma.opened[1]] if is_opened else []

    def proof() -> Theorem:
        values = {variable: use.values[unknown(variable)] for variable in use.lemma.template.body.variables}
        theorem = detached(logic.instantiate(use.lemma.theorem(), values), premises)
        for value in places:
            theorem = logic.specialize(theorem, value)
        return theorem

    return Hint(fact, (*helper.used, reason), proof, searcher.routine(fact))


def _spelled(searcher: Searcher, use: Use) -> str:
    template, values = use.lemma.template, use.values
    arguments: list[Node | str] = [values.get(unknown(variable), ZERO) for _, variable in template.parameters]
    for _, variable in template.parameters:
        for earlier, later in derivatives_in(template.body, variable):
            slope = functions.slope_of(searcher, values.get(unknown(earlier), curve(ZERO)))
            if unknown(later) in values and normal(slope) != normal(values[unknown(later)]):
                arguments.append(f"{shown_name(later)} = {spelled(values[unknown(later)])}")
    return call(template.name, *arguments)

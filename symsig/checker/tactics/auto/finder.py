"""The search itself: which hints are tried for a goal, and in which order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Self

from symsig.checker.kernel import calculus
from symsig.checker.kernel.logic import Theorem, arith
from symsig.checker.kernel.nodes import (
    AVERAGING,
    EXP,
    FLOOR,
    LOG,
    ONE,
    ZERO,
    G,
    GaveUp,
    Node,
    Refused,
    X,
    curve,
    make,
    number,
    replaced,
)
from symsig.checker.kernel.normal import conjuncts, normal
from symsig.checker.tactics import functions
from symsig.checker.tactics.auto import domination, gaussian_laws, in_hand, inductions, lemmas, pointwise, slopes
from symsig.checker.tactics.auto.hints import Hint, Searcher, needed
from symsig.checker.tactics.auto.lemmas import Lemma, Shelf, Use
from symsig.checker.tactics.auto.spelling import as_steps, call, spelled
from symsig.checker.tactics.context import UNSETTLED
from symsig.checker.tactics.derived_rules import negated, parts, witnessed
from symsig.checker.tactics.matching import atoms
from symsig.checker.tactics.prover import Prover
from symsig.errors import Undecided
from symsig.runtime.budget import OutOfWork, limited

MOST_WORK = 25_000_000
_DEPTH = 3  # how many lemmas may stand one on another
_MOST_HINTS, _MOST_TRIES, _MOST_USES = 250, 150, 20

Source = Callable[[Searcher, Node], Iterable[Hint | None]]

# Each plan lists the sources that are asked about every mean so far, in turn.
_PLANS: tuple[tuple[Source, ...], ...] = (
    (pointwise.bounds,),
    (gaussian_laws.symmetries, pointwise.bounds),
    (gaussian_laws.parts_backwards, pointwise.bounds),
    (gaussian_laws.parts_backwards, gaussian_laws.symmetries, pointwise.bounds),
    (pointwise.bounds, pointwise.bounds),
    (pointwise.projections,),
    (pointwise.projections, pointwise.bounds),
    (pointwise.projections, gaussian_laws.symmetries, pointwise.bounds),
)


class NotFound(Refused):
    def __init__(self) -> None:
        super().__init__("auto finds no proof")


def found(
    prover: Prover, goal: Node, named: Mapping[str, Theorem], shelves: Sequence[Shelf]
) -> tuple[Theorem, list[str]]:
    """A proof of the goal, and the reasons and steps that give it in a script."""
    cited = {fact.conclusion for fact in prover.cited}
    labels = {part: (name,) for name, fact in named.items() for part in conjuncts(fact.conclusion)}
    finder = Finder(
        hand=prover.hand,
        cited=prover.cited,
        variables=prover.variables,
        witnesses=prover.witnesses,
        exceptions=prover.exceptions,
        serials=prover.serials,
        labels={part: label for part, label in labels.items() if part.op == "all" or part not in cited},
        names=frozenset(name for name, fact in named.items() if fact.conclusion.op == "all"),
        shelves=tuple(shelves),
    )
    if any(part == EXP for part in goal.walk()):
        finder = finder.with_fact(calculus.exponential(), ("exponential",))
    try:
        theorem = limited(lambda: finder.knowing_growth(goal).prove(goal), most=MOST_WORK)
    except OutOfWork:
        raise Undecided("auto finds no proof within its share of work") from None
    except Refused:
        raise NotFound from None
    return theorem, finder.used


@dataclass(frozen=True)
class Finder(Searcher):
    """At `depth` 0 it has only the facts in hand, and side conditions get the `depth_aside`."""

    shelves: tuple[Shelf, ...] = ()
    depth: int = _DEPTH
    depth_aside: int = 0

    @property
    def shallow(self) -> Self:
        return replace(self, depth=self.depth_aside, depth_aside=0, shelves=())

    def with_fact(self, theorem: Theorem, reasons: tuple[str, ...]) -> Self:
        new = parts(theorem)
        return replace(self, hand=(*self.hand, *new), labels={**self.labels, **{p.conclusion: reasons for p in new}})

    def knowing_growth(self, goal: Node) -> Self:
        """With the fact that each function and quotient under a mean is tame, where a bound or a lemma shows it."""
        finder, means = self, [part for part in goal.walk() if part.op in AVERAGING]
        quotients = [part for mean in means for part in mean.walk() if part.op == "inverse" and part.gaussians]
        for term in dict.fromkeys([*(head(X) for head in _functions_in(*means)), *quotients]):
            claim = make("tame", curve(term))
            if not (claim.loose or finder.holds(claim)) and (proof := finder.attempt(partial(finder.prove, claim))):
                finder = finder.with_fact(proof, ())
        return finder

    def prove(self, goal: Node) -> Theorem:
        before = len(self.used)
        try:
            if self.in_hand(goal):
                self.used.extend(self.labels.get(goal, ()))
            return super().prove(goal)
        except (Refused, *UNSETTLED):
            del self.used[before:]
            raise

    def _by_structure(self, goal: Node) -> Theorem:
        before = len(self.used)
        if (
            self.depth
            and goal.op == "all"
            and any(map(_is_opaque, goal.walk()))
            and (certain := self._first(goal, self._by_numbers(goal)))
        ):
            return certain
        if self.is_aside and goal.op == "all":
            theorem = replace(self, is_aside=False)._by_structure(goal)
            self.used[before:] = self.used[before:] and as_steps(f"have {spelled(goal)}", self.used[before:])
            return theorem
        try:
            return super()._by_structure(goal)
        except (Refused, *UNSETTLED):
            del self.used[before:]
            if self.depth and (proof := self._first(goal, self._for_a_property(goal))):
                return proof
            raise

    def _existence(self, goal: Node, universal: Node) -> Theorem:
        if self.depth and universal.op == "all" and not self.witnesses:
            variables = sorted((leaf for leaf in goal.variables if leaf.sort == "r"), key=lambda leaf: leaf.key)
            near = [normal(variable + step) for variable in variables for step in (ZERO, ONE, -ONE)]
            for guess in (ZERO, *(number(size * sign) for size in (1, 2, 10) for sign in (1, -1)), *near):
                helper = self.aside()
                if proof := helper.attempt(partial(helper.prove, negated(universal(guess)))):
                    self.used.extend([*helper.used, call("witness", guess)])
                    return witnessed(goal, guess, proof)
        return super()._existence(goal, universal)

    def _by_arithmetic(self, goal: Node) -> Theorem:
        if theorem := self._first(goal, self._for_a_comparison(goal)):
            return theorem
        raise NotFound

    def _first(self, goal: Node, offers: Iterable[Sequence[Hint | None]]) -> Theorem | None:
        """The goal, from the first list of hints that suffices."""
        routine = self.routine(goal)
        for offer in offers:
            hints = list({hint.fact: hint for hint in offer[::-1] if hint}.values())[::-1]
            while (chosen := needed(goal, routine, hints)) is not None:
                proofs = {hint: proof for hint in chosen if (proof := self.attempt(hint.proof))}
                if len(proofs) == len(chosen):
                    self.used.extend(reason for hint in chosen for reason in hint.reasons)
                    return arith(
                        goal, [*routine, *proofs.values(), *(fact for hint in chosen for fact in hint.routine)]
                    )
                hints = [hint for hint in hints if hint in proofs or hint not in chosen]  # a lemma's own proof fails
        return None

    def _for_a_comparison(self, goal: Node) -> Iterator[Sequence[Hint | None]]:
        base = in_hand.facts(self)
        if self.facts_about("all"):
            base += in_hand.instances(self, atoms([goal, *(hint.fact for hint in base)]))
        yield base
        if not self.depth:
            return
        if self.facts_about("all"):
            yield base + in_hand.instances(self, atoms([goal, *(hint.fact for hint in base)]))
        has_means = any(atom.op == "mean" for atom in self._atoms(goal, base))
        yield from [self._extended(goal, base)] if has_means else []
        yield from self._by_numbers(goal)
        yield from self._for_means(goal, base) if has_means and self.depth == _DEPTH else []
        for shelf in self.shelves[:1]:
            yield from self._by_lemmas(goal, base, shelf())
        if self.depth == _DEPTH:
            yield list(inductions.hints(replace(self, depth_aside=1), goal))
        if self.depth > 1:
            yield [*base, *slopes.mean_values(replace(self, depth_aside=2 * (self.depth == _DEPTH)), goal)]
        for shelf in self.shelves[1:]:
            yield from self._by_lemmas(goal, base, shelf())

    def _for_means(self, goal: Node, base: list[Hint]) -> Iterator[Sequence[Hint | None]]:
        simple = self._extended(goal, base)
        for index, plan in enumerate(_PLANS):
            yield self._extended(goal, simple, *plan)
            if index == 1:
                yield from self._as_one_mean(goal, simple)

    def _by_numbers(self, goal: Node) -> Iterator[Sequence[Hint | None]]:
        if not (goal.variables or goal.gaussians) and any(part.op in ("known", "mean") for part in goal.walk()):
            yield [self.hint(call("certify", goal), lambda _: functions.certified(goal))]

    def _as_one_mean(self, goal: Node, base: list[Hint]) -> Iterator[Sequence[Hint]]:
        """The goal at every value of the Gaussians, as it stands or added to its mirror image."""
        terms = list(dict.fromkeys(pointwise.integrands(goal)))
        hints = list(filter(None, (pointwise.ordered(self, term, ZERO) for term in terms)))
        yield from [self._extended(goal, base + hints)] if hints else []
        for term in (term for term in terms if term.gaussians == {G}):
            if both := pointwise.ordered(self, normal(term + replaced(term, {G: -G})), ZERO):
                hints += filter(None, (both, gaussian_laws.law(self, term, {G: -G})))
                yield self._extended(goal, base + hints)

    def _by_lemmas(self, goal: Node, base: list[Hint], shelf: Sequence[Lemma]) -> Iterator[Sequence[Hint | None]]:
        """Each lemma alone, then with what bounds its means, then all together."""
        simple, together = self._extended(goal, base), []
        uses = lemmas.about(self, shelf, self._atoms(goal, [hint for hint in base if hint.fact.is_plain]))
        hints = (self._hint_of(use, is_opened=True) for use in uses[:_MOST_TRIES])
        for hint in islice(filter(None, hints), _MOST_USES):
            together.append(hint)
            yield self._extended(goal, [*simple, hint])
        if self.depth < _DEPTH:
            return
        if together:
            yield from (self._extended(goal, [*simple, hint], pointwise.bounds) for hint in together[:6])
            yield self._extended(goal, simple + together[:8])
        if backwards := [
            hint for hint in self._extended(goal, simple, gaussian_laws.parts_backwards) if hint not in simple
        ]:
            yield from replace(self, depth=self.depth - 1)._by_lemmas(goal, base + backwards, shelf)
        wiser = self._with_consequences(goal, shelf)
        if len(wiser.hand) > len(self.hand) and any(atom.op == "mean" for atom in atoms([goal])):
            yield from wiser._for_means(goal, base)

    def _with_consequences(self, goal: Node, shelf: Sequence[Lemma]) -> Self:
        finder = self
        for head in _functions_in(goal):
            for use in islice(lemmas.describing(self, shelf, curve(head(X))), _MOST_TRIES):
                hint = lemmas.hint_of(self.shallow, use, is_opened=False)
                if hint and not finder.in_hand(hint.fact) and (theorem := self.attempt(hint.proof)):
                    finder = finder.with_fact(theorem, hint.reasons)
        return finder

    def _hint_of(self, use: Use, is_opened: bool) -> Hint | None:
        depth = min(self.depth - 1, 1) if is_opened else self.depth - 1
        helper = replace(self, depth=depth, shelves=() if is_opened else self.shelves[:1], witnesses=(), exceptions=())
        return lemmas.hint_of(helper, use, is_opened)

    def _for_a_property(self, goal: Node) -> Iterator[Sequence[Hint | None]]:
        """For a goal that z3 cannot see into, such as a limit."""
        if goal.op == "tends":
            yield from ([self._as_known_limit(goal, fact)] for fact in self.facts_about("tends"))
        if goal.op == "tame":
            yield from ([hint] for hint in domination.hints(self, goal.args[0]))
        yield from self._by_numbers(goal)
        for shelf in self.shelves:
            uses = (use for use in lemmas.concluding(self, shelf(), goal) if not _is_circular(use, goal))
            yield from ([hint] for use in islice(uses, _MOST_USES) if (hint := self._hint_of(use, is_opened=False)))

    def _as_known_limit(self, goal: Node, limit: Theorem) -> Hint | None:
        return self.hint(
            ", ".join(self.labels.get(limit.conclusion, ())), lambda aide: aide.citing([limit]).prove(goal)
        )

    def _atoms(self, goal: Node, hints: Sequence[Hint]) -> list[Node]:
        routine = (fact.conclusion for fact in self.routine(goal))
        return atoms([goal, *routine, *(formula for hint in hints for formula in hint.formulas)])

    def _extended(self, goal: Node, hints: Sequence[Hint], *sources: Source) -> list[Hint]:
        """The hints with what each source adds, and all that simplifies the means on the way."""
        hints = self._simplified(goal, list(hints))
        for source in sources:
            means = [atom for atom in self._atoms(goal, hints) if atom.op == "mean"]
            hints = self._simplified(goal, hints + [hint for mean in means for hint in self._asking(source, mean)])
        return hints

    def _simplified(self, goal: Node, hints: list[Hint]) -> list[Hint]:
        pending, seen = self._atoms(goal, hints), set()
        while pending and len(hints) < _MOST_HINTS:
            if (atom := pending.pop()).op == "mean" and atom not in seen:
                seen.add(atom)
                new = [hint for hint in self._asking(gaussian_laws.simplifying, atom) if hint not in hints]
                hints += new
                pending += atoms([formula for hint in new for formula in hint.formulas])
        return hints

    def _asking(self, source: Source, mean: Node) -> list[Hint]:
        def answer() -> list[Hint]:
            with suppress(Refused, GaveUp):
                return list(filter(None, source(self, mean))) if pointwise.factors_of(mean) else []
            return []

        return self.memory.recall((source, mean, self.hand), answer)


def _is_opaque(node: Node) -> bool:
    """Whether the node is a function of which only `certify` knows anything."""
    return node.op == "known" and node not in (EXP, LOG, FLOOR)


def _functions_in(*nodes: Node) -> list[Node]:
    return sorted({leaf for node in nodes for leaf in node.variables if leaf.op == "function"}, key=lambda f: f.key)


def _is_circular(use: Use, goal: Node) -> bool:
    return normal(goal) in map(normal, conjuncts(use.statement.args[0]))

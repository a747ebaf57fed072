"""Values to try for the variables of a theorem: simple formulas, the catalogue and small numbers.

They are sifted in floating point. Each that is left goes into a block, which is checked like any other.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, product, takewhile

import numpy as np
from numpy.typing import NDArray

from symsig.checker.elaboration.printing import opened, shown_name, text
from symsig.checker.elaboration.reminders import bare
from symsig.checker.elaboration.scripts import STATEMENT, STEPS, ScriptBlock, ScriptLine, read_script
from symsig.checker.kernel.nodes import COMPARISONS, FALSE, GaveUp, Node, Refused, curve, make, substituted
from symsig.checker.kernel.normal import conjuncts
from symsig.checker.kernel.solver import DoesNotFollow, require_entailed
from symsig.checker.replay import blocks
from symsig.checker.replay.loading import PlacedBlock
from symsig.checker.replay.logbook import AUTO, Logbook
from symsig.checker.replay.outcomes import Failure, Outcome
from symsig.checker.replay.sampling import OPEN, Floats, Sample
from symsig.checker.tactics.context import UNSETTLED
from symsig.errors import InputError
from symsig.language.names.catalogue import entries
from symsig.runtime.budget import Budget, spend

Check = Callable[[PlacedBlock], Outcome]

_MOST_WORK = 5_000_000  # for the sifting

_FORMULAS = (
    *("x", "0", "1", "-1", "-x", "x^2", "abs(x)", "relu", "x + 1", "2*x", "x/2", "x^3", "-x^2", "-abs(x)", "2"),
    *("1 if x > 0 else 0", "sign(x)", "x - 1", "1/2", "x^2 - 1", "min(x, 0)", "hardtanh", "max(0, min(x, 1))"),
    *("max(0, 1 - abs(x))", "x^4", "10*x", "sin(x)", "cos(x)", "exp(-x^2)"),
)
_NUMBERS = tuple(map(Fraction, ("1", "0", "-1", "2", "1/2", "-2", "-1/2", "3", "10", "1/10", "-10")))
_MOST_ROWS, _MOST_FUNCTIONS, _MOST_BLOCKS = 700, 400, 6


@dataclass(frozen=True)
class _Trial:
    """`values` are those of the declared variables, and `points` those of the conclusion's leading quantifiers."""

    values: Mapping[str, str]
    points: Mapping[str, str]
    truth: float

    @property
    def assignments(self) -> str:
        return ", ".join(f"{name} = {value}" for name, value in self.values.items())


def counterexample(entry: PlacedBlock, check: Check, seconds: float) -> tuple[Mapping[str, str], Outcome] | None:
    """Values at which a theorem fails, with the outcome of the refutation that shows it."""
    for trial in _clear_first(_sifted(entry, seconds, is_example=False)):
        steps = [f"take {point}" for point in trial.points.values()]
        lines = _lines("refutation", f"witness {trial.assignments}", *steps, f"qed by {AUTO}")
        outcome = check(_with_proof(entry, "refutation", lines))
        if outcome.verdict == "refuted" and not outcome.cites:
            return {**trial.values, **trial.points}, outcome
    return None


def example(entry: PlacedBlock, check: Check, seconds: float) -> str | None:
    """A line with values that meet the hypotheses of a theorem, and with the reasons that they need."""
    for trial in _sifted(entry, seconds, is_example=True):
        line = f"example {trial.assignments}"
        lines = _lines("theorem", "show true", f"{line} by {AUTO}")
        outcome = check(_with_proof(entry, "theorem", lines))
        if all(failure.line != lines[-1].number and not failure.is_open for failure in outcome.failures):
            reasons = [
                reason for each in outcome.found if each.line == lines[-1].number for reason in each.reasons or ()
            ]
            return f"{line} by {', '.join(reasons)}" if reasons else line
    return None


def with_example(block: ScriptBlock, line: str) -> ScriptBlock:
    """`auto` finds the line's reasons again, since the block may lack their imports."""
    (added,) = _lines("theorem", line.partition(" by ")[0])
    return replace(block, lines=(replace(added, number=block.number), *block.lines))


def _clear_first(trials: Iterator[_Trial]) -> Iterator[_Trial]:
    """Of the trials at which the sides are too near to tell apart, one comes last."""
    doubtful = []
    for trial in trials:
        if trial.truth < OPEN:
            yield trial
        else:
            doubtful.append(trial)
    yield from sorted(doubtful, key=lambda trial: trial.truth)[:1]


def _with_proof(entry: PlacedBlock, kind: str, lines: Sequence[ScriptLine]) -> PlacedBlock:
    """The statement of a block with other lines for a proof. A `show` line among them replaces its own."""
    kept = {*STATEMENT, "let"} - {line.keyword for line in lines}
    statement = takewhile(lambda line: line.keyword not in STEPS, entry.block.lines)
    own = [replace(line, label=None) for line in statement if line.keyword in kept]
    return replace(entry, block=replace(entry.block, kind=kind, lines=(*own, *lines)))


def _lines(kind: str, *texts: str) -> tuple[ScriptLine, ...]:
    """Lines that stand in no script. Their numbers are negative."""
    shown = [] if texts[0].startswith("show") else ["show true"]
    (block,) = read_script("\n".join([f"{kind} trial", *shown, *texts]), "").blocks
    return tuple(replace(line, number=-line.number) for line in block.lines[len(shown) :])


def _sifted(entry: PlacedBlock, seconds: float, is_example: bool) -> Iterator[_Trial]:
    """At most one trial for each choice of the functions, and only a few that are clear."""
    budget, clear = Budget(seconds), 0
    with suppress(Failure, Refused, RecursionError, *UNSETTLED):
        header = budget.attempt(lambda: blocks.read_header(Logbook(entry.block), entry.definitions))
        sieve = budget.attempt(lambda: _Sieve.of(header, is_example))
        for functions in _choices(header):
            if trial := budget.attempt(sieve.trying(functions)):
                yield trial
                clear += is_example or trial.truth < OPEN
            if clear == _MOST_BLOCKS or budget.spent > _MOST_WORK:
                return


def _choices(header: blocks.Header) -> Iterator[dict[str, str]]:
    """Formulas for the functions. Those that a hypothesis compares something with at every x are tried too."""
    names = [parameter.name for parameter, _ in header.parameters if parameter.is_function]
    bodies = [part.args[0] for part in conjuncts(make("and", *header.statement.hypotheses)) if part.op == "all"]
    sides = [side for body in bodies for part in conjuncts(body) if part.op in COMPARISONS for side in part.args]
    typed = [text(curve(side)) for side in sides if not side.variables]
    catalogue = [entry.name for entry in entries() if None not in entry.parameters.values()]
    pool = list(dict.fromkeys([*_FORMULAS, *typed, *catalogue]))
    for indices in islice(_simplest_first(len(pool), len(names)), _MOST_FUNCTIONS):
        yield {name: pool[index] for name, index in zip(names, indices, strict=True)}


def _simplest_first(size: int, length: int) -> Iterator[tuple[int, ...]]:
    """The tuples of indices below `size`, by their largest one."""
    if not length:
        yield ()
    for largest in range(size if length else 0):
        yield from (each for each in product(range(largest + 1), repeat=length) if largest in each)


def _from_z3(hypotheses: Sequence[Node], conclusion: Node, variables: Sequence[Node]) -> Iterator[tuple[Fraction, ...]]:
    """The numbers at which z3 sees the conclusion fail, if it has rational ones."""
    with suppress(GaveUp, ValueError):
        try:
            require_entailed(conclusion, hypotheses, effort=4)
        except DoesNotFollow as failure:
            yield tuple(Fraction(failure.model.get(variable, "1")) for variable in variables)


@dataclass(frozen=True)
class _Sieve:
    """`rows` holds the values to try for the `reals` and then the `places` of the leading quantifiers."""

    header: blocks.Header
    conclusion: Node | None
    reals: tuple[Node, ...]
    places: tuple[Node, ...]
    rows: tuple[tuple[Fraction, ...], ...]

    @classmethod
    def of(cls, header: blocks.Header, is_example: bool) -> _Sieve:
        reals = [variable for parameter, variable in header.parameters if not parameter.is_function]
        conclusion, places = header.statement.conclusion, list[Node]()
        while conclusion.op == "all" and not is_example:
            place, conclusion = opened(conclusion, [*places, *(variable for _, variable in header.parameters)])
            places.append(place)
        typed = [part.data for part in header.statement.formula.walk() if isinstance(part.data, Fraction)]
        near = [value + step for value in dict.fromkeys(typed) for step in (0, 1, -1) if abs(value) > 1]
        pool = list(dict.fromkeys([*_NUMBERS[:5], *near[:6], *_NUMBERS]))
        indices = islice(_simplest_first(len(pool), len(reals) + len(places)), _MOST_ROWS)
        rows = tuple(tuple(pool[index] for index in row) for row in indices)
        rows += tuple(_from_z3(header.statement.hypotheses, FALSE if is_example else conclusion, [*reals, *places]))
        return cls(header, None if is_example else conclusion, tuple(reals), tuple(places), rows)

    def trying(self, functions: Mapping[str, str]) -> Callable[[], _Trial | None]:
        def trial() -> _Trial | None:
            with suppress(Refused, InputError, OverflowError, RecursionError, *UNSETTLED):
                return self._best(functions)
            return None

        return trial

    def _best(self, functions: Mapping[str, str]) -> _Trial | None:
        spend(3_000)
        (line,) = _lines("theorem", f"example {_Trial(functions, {}, 0).assignments}")
        given = blocks.values_of(self.header, line)
        values = {variable: bare(value) for variable, value in given.items() if variable.op == "function"}
        variables, table = (*self.reals, *self.places), np.array(self.rows, dtype=float)

        def truth(formula: Node, rows: NDArray[np.intp]) -> Floats:
            sample = Sample(dict(zip(variables, table[rows].T, strict=True)), (len(rows),))
            return sample.truth(substituted(formula, values))

        rows = np.arange(len(table))
        for condition in (*self.header.statement.hypotheses, self.header.statement.definedness):
            rows = rows[truth(condition, rows) > 0] if len(rows) else rows
        if not len(rows):
            return None
        truths = np.zeros(1) if self.conclusion is None else truth(self.conclusion, rows)
        if truths.min() == 1:
            return None
        numbers = dict(zip(variables, map(str, self.rows[rows[truths.argmin()]]), strict=True))
        declared = {
            parameter.name: functions[parameter.name] if parameter.is_function else numbers[variable]
            for parameter, variable in self.header.parameters
        }
        return _Trial(declared, {shown_name(place): numbers[place] for place in self.places}, truths.min())

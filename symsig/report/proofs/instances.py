"""The result of `symsig check --activation`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict

from symsig.checker.elaboration.printing import text
from symsig.checker.instantiation.hypotheses import Instance
from symsig.checker.instantiation.sides import BothSides
from symsig.exact.algebra.tidy import size
from symsig.report.formats import formulas
from symsig.report.formats.tables import Block, Formula, Heading, Notes, Number, Sentence, Table
from symsig.report.proofs import typesetting, written_blocks
from symsig.report.proofs.checks import failure_notes
from symsig.report.proofs.verdicts import Verdicts, standing
from symsig.report.verifications import assumption_notes

_LONGEST_FORM = 300
_LEADS = {"holds": "Holds", "fails": "Fails", "unknown": "Not decided", "kept": "Kept"}


class Instances(Verdicts[Instance]):
    """Theorems at one activation. One is rejected if the activation breaks a hypothesis."""

    def __init__(self, source: str, formula: str, instances: Iterable[Instance], strict: bool = False) -> None:
        super().__init__(instances, strict)
        self.formula = formula
        self._name = source if re.fullmatch(r"[A-Za-z]\w+", source) else "phi"

    def blocks(self) -> list[Block]:
        decided = dict.fromkeys(each for item in self for each in item.hypotheses if each.status != "kept")
        rows = tuple((Formula(each.text), ": ".join(filter(None, (each.status, each.reason)))) for each in decided)
        blocks: list[Block] = [Table((f"hypothesis, for phi(x) = {self.formula}", "verdict"), rows)] if rows else []
        for item in self:
            blocks.append(Heading(f"{item.name}: {standing(item)}"))
            general = item.general
            notes = Notes(tuple(_notes(item, self._name)))
            blocks += [failure_notes(general.path, failure) for failure in general.failures] or [notes]
        return [*blocks, Notes((f"{self.summary}.", *self._strictness))]

    def records(self) -> Table:
        rows = tuple(
            (
                *(self.formula, item.name, standing(item), text(item.conclusion) if item.conclusion else ""),
                *("; ".join(each.text for each in item.hypotheses if each.status == status) for status in _LEADS),
                "; ".join(item.cites),
                " ".join(item.notes),
                "; ".join(item.assumed),
            )
            for item in self
        )
        return Table(("activation", "name", "verdict", "conclusion", *_LEADS, "cites", "notes", "assumed"), rows)

    def to_data(self) -> list[dict[str, object]]:
        return [
            {
                "name": item.name,
                "verdict": item.verdict,
                "standing": standing(item),
                "cites": list(item.cites),
                "notes": list(item.notes),
                "assumed": list(item.assumed),
                "activation": self.formula,
                "hypotheses": [asdict(hypothesis) for hypothesis in item.hypotheses],
                "conclusion": item.conclusion and text(item.conclusion),
                "limits": dict(item.limits),
                "comparisons": [_comparison_data(comparison) for comparison in item.comparisons],
            }
            for item in self
        ]


def _notes(item: Instance, name: str) -> Iterator[str]:
    """The statement as its script has it, with `name` for phi."""

    def named(words: str) -> str:
        return re.sub(r"\bphi\b", name, words)

    for hypothesis in item.hypotheses:
        if hypothesis.status in ("fails", "unknown"):
            yield Sentence(
                f"{_LEADS[hypothesis.status]}: ", Formula(named(hypothesis.text)), f", as {hypothesis.reason}."
            )
    if item.conclusion is None:
        return
    for line in written_blocks.statement_lines(item.general.block, "let", "show"):
        formula = Formula(named(line.text), typesetting.line(line))
        yield Sentence("Let " if line.keyword == "let" else "Then ", formula)
    if item.limits:
        yield Sentence("with ", Formula(", ".join(f"{variable} = {value}" for variable, value in item.limits)))
    if kept := [named(hypothesis.text) for hypothesis in item.hypotheses if hypothesis.status == "kept"]:
        yield Sentence("provided that ", Formula(" and ".join(map(_bracketed, kept))))
    for comparison in item.comparisons:
        if comparison.forms:
            form = min(comparison.forms, key=size)
            shown = formulas.shown(form) if size(form) <= _LONGEST_FORM else "a long closed form, which the JSON holds"
            yield Sentence("Verified symbolically: both sides are ", shown)
        place = ", ".join(f"{name} = {value}" for name, value in comparison.at.items())
        left, right = (Number(value.text) if value.text else value.kind for value in comparison.values)
        yield Sentence(*(["At ", Formula(place), " the"] if place else ["The"]), " sides are ", left, " and ", right)
    yield from map(named, written_blocks.noted(item.notes))
    yield from (f"Cited: {source}" for source in item.cites)
    yield from assumption_notes(item.assumed)


def _bracketed(condition: str) -> str:
    return f"({condition})" if re.search(r":|\b(?:or|implies|iff)\b", condition) else condition


def _comparison_data(comparison: BothSides) -> dict[str, object]:
    return {
        "formula": text(comparison.formula),
        "at": dict(comparison.at),
        "left": comparison.values[0].to_dict(),
        "right": comparison.values[1].to_dict(),
        "closed_forms": comparison.forms and [formulas.readable(form) for form in comparison.forms],
    }

"""The results of `symsig eval` and `symsig prove`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict

from symsig.claims import decision, evaluation
from symsig.errors import Undecided
from symsig.report.coq.files import coq_file
from symsig.report.formats.document import Report
from symsig.report.formats.tables import Block, Formula, Notes, Number, Table
from symsig.report.verifications import assumption_notes
from symsig.values import Value, expression_text

_LONGEST_FORM = 200
_VALUE_FIELDS = ("kind", "value", "lower", "upper", "exact", "reason")


def _value_row(label: str, value: Value) -> tuple[str, ...]:
    """A label, the digits, and the guarantee with its closed form or reason."""
    form = None if value.exact is None else expression_text(value.exact)
    detail = form if form not in (None, value.text) else value.reason
    if form and len(form) > _LONGEST_FORM:
        detail = "a long closed form, which the JSON and CSV formats hold"
    return label, Number(value.text), value.kind + (f": {detail}" if detail else "")


def _value_cells(value: Value | None) -> tuple[str, ...]:
    data = value.to_dict() if value else {}
    return tuple((Number if key in ("value", "lower", "upper") else str)(data.get(key) or "") for key in _VALUE_FIELDS)


def _value_data(value: Value | None) -> dict[str, str | None] | None:
    return None if value is None else value.to_dict()


class Evaluation(Report, evaluation.EvaluationRecord):
    """A value, with `locations` for its extremes and, if a printed constant was given, `against`."""

    def blocks(self) -> list[Block]:
        rows = [_value_row(Formula(self.term), self)]
        notes = [*self._location_notes(), *self.notes, *assumption_notes(self.assumed)]
        if self.against:
            against = self.against
            rows.append((f"error of {against.constant}", Number(against.error.text), against.error.kind))
            share = "All" if against.holding == against.printed else f"{against.holding} of the"
            if against.printed:
                notes.append(f"{share} {against.printed} significant digits of {against.constant} hold.")
        return [Table(("term", "value", "guarantee"), tuple(rows)), *([Notes(tuple(notes))] if notes else [])]

    def _location_notes(self) -> Iterator[str]:
        for quantity in dict.fromkeys(location.quantity for location in self.locations):
            own = [location for location in self.locations if location.quantity == quantity]
            places = "; ".join(map(_place_text, own))
            if all(location.is_certain for location in own):
                yield f"{quantity} is {places}."
            else:
                yield f"{quantity} is one or more of these, whose values agree to every digit shown: {places}."

    def records(self) -> Table:
        rows = [(self.term, "value", *_value_cells(self))]
        for location in self.locations:
            parts = {location.how: location.x, "up to": location.end, "period": location.period}
            rows += [(location.quantity, name, *_value_cells(value)) for name, value in parts.items() if value]
        if self.against:
            rows.append((self.against.constant, "error", *_value_cells(self.against.error)))
            rows.append((self.against.constant, "digits that hold", "exact", Number(self.against.holding), *[""] * 4))
        rows += [(text, item, *_value_cells(None)) for item in ("assumed", "notes") for text in getattr(self, item)]
        return Table(("term", "quantity", *_VALUE_FIELDS), tuple(rows))

    def to_data(self) -> dict[str, object]:
        locations = [
            {
                "quantity": location.quantity,
                "how": location.how,
                "x": location.x.to_dict(),
                "end": _value_data(location.end),
                "period": _value_data(location.period),
                "certain": location.is_certain,
            }
            for location in self.locations
        ]
        against = self.against and {
            "constant": self.against.constant,
            "printed": self.against.printed,
            "digits": self.against.holding,
            "error": self.against.error.to_dict(),
        }
        data = {
            **self.to_dict(),
            "term": self.term,
            "locations": locations,
            "against": against,
            "notes": list(self.notes),
        }
        return data | ({"assumed": list(self.assumed)} if self.certificate else {})


def _point_text(value: Value) -> str:
    form = None if value.exact is None or value.exact.is_Rational else expression_text(value.exact)
    return f"{form} = {value.text}" if form and len(form) <= 60 else value.text


def _place_text(location: evaluation.Location) -> str:
    point = _point_text(location.x)
    if location.end:
        return f"reached for all x between {point} and {_point_text(location.end)}"
    if location.how == "at":
        return f"reached at x = {point}" + (f", with period {_point_text(location.period)}" if location.period else "")
    return f"approached as x tends to {point}" + ("" if location.x.kind == "infinite" else f" {location.how}")


class Decision(Report, decision.DecisionRecord):
    """A verdict, with its argument or witness. It is true only if the claim is proved."""

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def to_coq(self, timeout: float | None = None) -> str:
        """A Coq file that proves the claim, or its negation. Raises `Undecided` outside the fragment, or if unknown."""
        if self.certificate is None:
            raise Undecided(self.reason or "the claim is not decided")
        return coq_file(self.claim, self.certificate.proof, timeout)

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Table(("verdict", "claim"), ((self.verdict, Formula(self.claim)),))]
        if self.left and self.right:
            place = ", ".join(f"{name} = {text}" for name, text in (self.witness or {}).items())
            rows = (_value_row("left", self.left), _value_row("right", self.right))
            blocks.append(Table((f"at {place}" if place else "side", "value", "guarantee"), rows))
        if self.steps:
            rows_of_steps = tuple((". " * step.depth + step.region, step.argument) for step in self.steps)
            blocks.append(Table(("where", "argument"), rows_of_steps))
        notes = [f"Not decided: {self.reason}."] if self.reason else []
        notes += [f"Left open: {'; '.join(self.remaining)}."] if self.remaining else []
        notes += [*self.notes, *assumption_notes(self.assumed)]
        return [*blocks, Notes(tuple(notes))] if notes else blocks

    def records(self) -> Table:
        rows = [("witness", name, text, *_value_cells(None)) for name, text in (self.witness or {}).items()]
        sides = {"left": self.left, "right": self.right}
        rows += [("side", name, "", *_value_cells(value)) for name, value in sides.items() if value]
        rows += [("step", step.region, step.argument, *_value_cells(None)) for step in self.steps]
        rows += [("open", region, "", *_value_cells(None)) for region in self.remaining]
        rows += [("assumed", "", text, *_value_cells(None)) for text in self.assumed]
        rows += [("note", "", text, *_value_cells(None)) for text in self.notes]
        rows.insert(0, ("verdict", "", self.reason or "", *_value_cells(None)))
        header = ("claim", "verdict", "item", "name", "text", *_VALUE_FIELDS)
        return Table(header, tuple((self.claim, self.verdict, *row) for row in rows))

    def to_data(self) -> dict[str, object]:
        return {
            "verdict": self.verdict,
            "claim": self.claim,
            "witness": self.witness,
            "left": _value_data(self.left),
            "right": _value_data(self.right),
            "steps": [asdict(step) for step in self.steps],
            "reason": self.reason,
            "remaining": list(self.remaining),
            "agreeing_digits": self.agreeing_digits,
            "assumed": list(self.assumed),
            "notes": list(self.notes),
        }

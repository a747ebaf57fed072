"""The parameters that solve a system of equations, in every output format."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from sympy import Expr

from symsig.dynamics.design.solving import Verdict
from symsig.report.formats.document import Report
from symsig.report.formats.tables import Block, Formula, Notes, Number, Table
from symsig.report.networks.listings import heading
from symsig.report.signatures.signature_data import input_text, value_cells
from symsig.values import Value


class FoundParameters:
    """What the reports of a search for parameters share."""

    verdict: Verdict
    parameters: dict[str, Value]
    unique_within: Fraction | None
    message: str

    def __getitem__(self, name: str) -> Value:
        return self.parameters[name]

    @property
    def is_decided(self) -> bool:
        return all(value.kind != "unknown" for value in self.parameters.values())

    def records(self) -> Table:
        rows = tuple((name, *value_cells(value)) for name, value in self.parameters.items())
        return Table(("parameter", "kind", "value", "lower", "upper", "exact", "reason"), rows)

    def _parameter_table(self) -> Table:
        rows = tuple((name, Number(value.text), value.kind) for name, value in self.parameters.items())
        return Table(("parameter", "value", "guarantee"), rows)

    def _messages(self) -> tuple[str, ...]:
        reasons = (value.reason for value in self.parameters.values() if value.reason)
        return tuple(dict.fromkeys((self.message, *reasons)))

    def _outcome_data(self) -> dict[str, object]:
        return {
            "verdict": self.verdict,
            "parameters": {name: value.to_dict() for name, value in self.parameters.items()},
            "unique_within": None if self.unique_within is None else f"{float(self.unique_within):g}",
            "message": self.message,
        }


@dataclass(frozen=True, repr=False)
class Solution(FoundParameters, Report):
    """`solution["a"]` is the value of the parameter a. It prints as a table.

    If it is solved, `parameters` enclose a solution, and no other is within `unique_within` in all of them.
    """

    activation: str
    formula: str
    equations: tuple[str, ...]
    sigma: Expr | None
    mean: Expr | None
    digits: int
    engine: str
    verdict: Verdict
    parameters: dict[str, Value]
    unique_within: Fraction | None
    message: str

    def blocks(self) -> list[Block]:
        return [
            *([heading(self, {"sigma": self.sigma, "mean": self.mean})] if self.activation else []),
            Table(("equation",), tuple((Formula(text),) for text in self.equations)),
            self._parameter_table(),
            Notes(self._messages()),
        ]

    def to_data(self) -> dict[str, object]:
        return {
            "activation": self.activation,
            "formula": self.formula,
            "equations": list(self.equations),
            "sigma": None if self.sigma is None else input_text(self.sigma),
            "mean": None if self.mean is None else input_text(self.mean),
            "digits": self.digits,
            "engine": self.engine,
            **self._outcome_data(),
        }

"""The result of `derive` for a term such as E[elu(sigma*G)^4]."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from symsig.coordinates.derivation.mean_plan import MEAN
from symsig.report.derivations import derivation_tables
from symsig.report.derivations.derived import Derivation, DerivedQuantity, NoFormulaError
from symsig.report.formats.formulas import readable
from symsig.report.formats.tables import Block


@dataclass(frozen=True, repr=False)
class MeanDerivation(Derivation):
    """A derivation whose one quantity is the term. `exact` is its closed form in sympy, or None."""

    def quantity(self, name: str) -> DerivedQuantity:
        if name != MEAN:
            raise NoFormulaError(f"{name} belongs to an activation, and this is the term {self.formula}. Use .exact.")
        return super().quantity(name)

    @property
    def exact(self) -> sympy.Expr | None:
        return self.quantity(MEAN).exact

    @property
    def text(self) -> str:
        return self.quantity(MEAN).text

    @property
    def latex(self) -> str:
        return self.quantity(MEAN).latex

    def _sympy_(self) -> sympy.Expr:
        return sympy.sympify(self.quantity(MEAN))

    def blocks(self) -> list[Block]:
        return derivation_tables.blocks(self, self.shows_steps, subject="term")

    def to_data(self) -> dict[str, object]:
        return {
            "term": self.activation,
            "formula": self.formula,
            "parameters": list(map(str, self.parameters)),
            "domain": None if self.domain == sympy.true else readable(self.domain),
            **self.quantity(MEAN).to_data(),
            "names": self._names_data(),
        }

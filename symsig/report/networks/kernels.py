"""Kernels and gated units, in every output format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import NamedTuple

from sympy import Expr

from symsig.certified.quantities.bivariate import Pair
from symsig.dynamics.covariance.correlation_map import KernelPoint
from symsig.dynamics.covariance.curvature import BOUNDS
from symsig.dynamics.covariance.gated import GatedMoments
from symsig.dynamics.covariance.limiting_correlation import FixedCorrelation
from symsig.report.formats.document import Report
from symsig.report.formats.formulas import shown
from symsig.report.formats.tables import Block, Formula, Notes, Number, Table
from symsig.report.signatures.signature_data import input_text, value_cells
from symsig.values import Value

_VALUE_HEADER = ("kind", "value", "lower", "upper", "exact", "reason")
_POINT = tuple(field.name for field in fields(KernelPoint))[1:]
_MEANINGS = {
    "mean": "E[y], for y = a*phi(b)",
    "second_moment": "E[y^2]",
    "variance": "E[y^2] - E[y]^2",
    "value_gain": "E[(dy/da)^2]",
    "gate_gain": "E[(dy/db)^2]",
    "input_gain": "E[|dy/dx|^2], for a = w.x and b = v.x",
}


class Setting(NamedTuple):
    activation: str
    formula: str
    digits: int
    engine: str


def _heading(setting: Setting, inputs: Mapping[str, str], label: str) -> Table:
    row = (Formula(setting.activation), *inputs.values(), str(setting.digits), setting.engine, Formula(setting.formula))
    return Table(("activation", *inputs, "digits", "engine", label), (row,))


def _table(labels: tuple[str, ...], rows: Iterable[tuple[tuple[str, ...], Value]]) -> Table:
    """Each row's labels, its number, its guarantee, and its closed form if that says more than the number."""

    def cells(value: Value) -> tuple[str, ...]:
        is_plain = value.exact is None or (value.exact.is_Rational and input_text(value.exact) == value.text)
        return Number(value.text), value.kind, "" if is_plain else shown(value.exact)

    body = [(*names, *cells(value)) for names, value in rows]
    table = Table((*labels, "value", "guarantee", "closed form"), tuple(body), optional=(len(labels) + 2,))
    return table if any(row[-1] for row in body) else table.select(list(range(len(labels) + 2)))


def _notes(values: Iterable[tuple[str, Value]], *sentences: str) -> list[Block]:
    """The sentences, and each reason once, after the quantities that it applies to."""
    subjects: dict[str, list[str]] = {}
    for name, value in values:
        if value.reason:
            subjects.setdefault(f"{value.kind}: {value.reason}.", []).append(name)
    reasons = (f"{', '.join(names)} {'are' if names[1:] else 'is'} {why}" for why, names in subjects.items())
    return [Notes((*sentences, *reasons))]


@dataclass(frozen=True, repr=False)
class Kernels(Report):
    """`points` has one entry for each c. `hermite` is at sigma1, and `hermite2` at sigma2. It prints as tables."""

    setting: Setting
    sigma1: Expr
    sigma2: Expr
    sigma_w: Expr
    sigma_b: Expr
    points: tuple[KernelPoint, ...]
    hermite: tuple[Value, ...]
    hermite2: tuple[Value, ...]
    hessian_bounds: Mapping[str, Value]
    fixed_point: FixedCorrelation | None

    @property
    def _inputs(self) -> dict[str, str]:
        return {name: input_text(getattr(self, name)) for name in ("sigma1", "sigma2", "sigma_w", "sigma_b")}

    @property
    def _limit(self) -> dict[str, Value]:
        return vars(self.fixed_point) if self.fixed_point else {}

    def _point_rows(self) -> list[tuple[tuple[str, ...], Value]]:
        return [((input_text(point.c), name), getattr(point, name)) for point in self.points for name in _POINT]

    def _hermite_rows(self) -> list[tuple[tuple[str, ...], Value]]:
        series = {self.sigma1: self.hermite, self.sigma2: self.hermite2}
        return [((str(n), input_text(s)), value) for s, values in series.items() for n, value in enumerate(values)]

    def _values(self) -> Iterator[tuple[str, str, str, Value]]:
        """The quantity, and its c or its σ."""
        yield from ((name, c, "", value) for (c, name), value in self._point_rows())
        yield from ((f"hermite_{n}", "", sigma, value) for (n, sigma), value in self._hermite_rows())
        yield from ((f"hessian_bound_{name}", "", "", value) for name, value in self.hessian_bounds.items())
        yield from ((f"fixed_point_{name}", "", "", value) for name, value in self._limit.items())

    @property
    def is_decided(self) -> bool:
        return all(value.kind != "unknown" for *_, value in self._values())

    def blocks(self) -> list[Block]:
        found: list[Block] = [_heading(self.setting, self._inputs, "read as")]
        found.append(_table(("c", "quantity"), self._point_rows()))
        sentences = [
            "kernel is E[phi(u)*phi(v)], and derivative_kernel the same for phi'.",
            "correlation is that of the two inputs after one wide layer, and slope its derivative in c.",
        ]
        if self.hermite:
            found.append(_table(("Hermite degree", "sigma"), self._hermite_rows()))
            sentences.append("The Hermite coefficient of degree n is E[phi(sigma*G)*He_n(G)]/sqrt(n!).")
        if self.hessian_bounds:
            rows = (((name, Formula(BOUNDS[name])), value) for name, value in self.hessian_bounds.items())
            found.append(_table(("Hessian bound", "formula"), rows))
            sentences.append("Each bound is on the norm of the kernel's mixed Hessian, at |x| = sigma1, |y| = sigma2.")
        if self._limit:
            found.append(_table(("fixed point",), (((name,), value) for name, value in self._limit.items())))
            sentences.append("The fixed point is that of a network only if its layers keep the variance sigma1^2.")
        named = ((f"{name} at c = {c}" if c else name, value) for name, c, _, value in self._values())
        return [*found, *_notes(named, *sentences)]

    def records(self) -> Table:
        inputs = {"activation": self.setting.activation, **self._inputs}
        rows = ((*inputs.values(), *labels, *value_cells(value)) for *labels, value in self._values())
        return Table((*inputs, "quantity", "c", "sigma", *_VALUE_HEADER), tuple(rows))

    def to_data(self) -> dict[str, object]:
        return {
            **self.setting._asdict(),
            **self._inputs,
            "points": [
                {"c": input_text(point.c), **{name: getattr(point, name).to_dict() for name in _POINT}}
                for point in self.points
            ],
            "hermite": [value.to_dict() for value in self.hermite],
            "hermite2": [value.to_dict() for value in self.hermite2],
            "hessian_bounds": {name: value.to_dict() for name, value in self.hessian_bounds.items()},
            "fixed_point": {name: value.to_dict() for name, value in self._limit.items()} or None,
        }


@dataclass(frozen=True, repr=False)
class GatedUnit(Report, GatedMoments):
    """The moments and gradient gains of a gated unit, as attributes. It prints as a table."""

    setting: Setting
    branches: Pair
    value_function: str = "x"
    """The formula of the function psi on the value branch."""

    @property
    def _inputs(self) -> dict[str, str]:
        value, gate, c = map(input_text, self.branches)
        return {"sigma": gate, "sigma_value": value, "c": c}

    @property
    def values(self) -> dict[str, Value]:
        return {name: getattr(self, name) for name in _MEANINGS}

    @property
    def is_decided(self) -> bool:
        return all(value.kind != "unknown" for value in self.values.values())

    def blocks(self) -> list[Block]:
        is_plain = self.value_function == "x"
        meanings = _MEANINGS if is_plain else {**_MEANINGS, "mean": "E[y], for y = psi(a)*phi(b)"}
        rows = (((name, meanings[name]), value) for name, value in self.values.items())
        law = "The gate b has the deviation sigma, the value a has sigma_value, and c is their correlation."
        heading = _heading(
            self.setting,
            self._inputs if is_plain else {**self._inputs, "value psi": Formula(self.value_function)},
            "gate phi",
        )
        return [heading, _table(("quantity", "meaning"), rows), *_notes(self.values.items(), law)]

    def records(self) -> Table:
        inputs = {"activation": self.setting.activation, **self._inputs}
        inputs |= {} if self.value_function == "x" else {"value_function": self.value_function}
        rows = ((*inputs.values(), name, *value_cells(value)) for name, value in self.values.items())
        return Table((*inputs, "quantity", *_VALUE_HEADER), tuple(rows))

    def to_data(self) -> dict[str, object]:
        values = {name: value.to_dict() for name, value in self.values.items()}
        return {**self.setting._asdict(), **self._inputs, "value_function": self.value_function, **values}

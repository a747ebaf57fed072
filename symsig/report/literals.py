"""A value, correctly rounded to each float format."""

from __future__ import annotations

import re
from dataclasses import dataclass

from symsig.numerals.floats import FloatFormat
from symsig.report.formats.document import Report
from symsig.report.formats.tables import Block, Formula, Notes, Number, Table
from symsig.values import NoNumberError, Value

_HEADER = ("format", "literal", "hexadecimal")


@dataclass(frozen=True, repr=False)
class Literals(Report):
    term: str
    value: Value
    targets: tuple[FloatFormat, ...]

    def _rounded(self, target: FloatFormat) -> tuple[str | None, str | None, str | None]:
        """The decimal literal and the hexadecimal one, or the reason why there are none."""
        try:
            number = self.value.rounded(target.name)
        except NoNumberError as failure:
            return None, None, str(failure)
        return target.literal(number), re.sub(r"\.?0*p", "p", number.hex()), None

    @property
    def is_decided(self) -> bool:
        return self.value.kind == "undefined" or all(self._rounded(target)[0] for target in self.targets)

    def blocks(self) -> list[Block]:
        row = (Formula(self.term), Number(self.value.text), self.value.kind)
        rows = tuple((name, *map(Formula, texts)) for _, name, *texts, _ in self.records().rows)
        reasons = tuple(dict.fromkeys(row[-1] for row in self.records().rows if row[-1]))
        tables = [Table(("term", "value", "guarantee"), (row,)), Table(_HEADER, rows)]
        return [*tables, Notes(reasons)] if reasons else [*tables]

    def records(self) -> Table:
        rows = ((self.term, target.name, *(cell or "" for cell in self._rounded(target))) for target in self.targets)
        return Table(("term", *_HEADER, "reason"), tuple(rows))

    def to_data(self) -> dict[str, object]:
        keys = (*_HEADER[1:], "reason")
        rounded = {target.name: dict(zip(keys, self._rounded(target), strict=True)) for target in self.targets}
        return {"term": self.term, "value": self.value.to_dict(), "literals": rounded}

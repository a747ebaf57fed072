"""The atlas: reference values for the named activations, as one JSON document."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from symsig.coordinates.derivation.plan import FUNCTIONS
from symsig.coordinates.signature.result import COORDINATES, NUMERIC_PROPERTIES, TRUTH_PROPERTIES
from symsig.language.names.catalogue import Entry
from symsig.report.atlas import pages
from symsig.report.derivations import derivation_tables
from symsig.report.derivations.derived import Derivation
from symsig.report.formats import terminal
from symsig.report.formats.document import Report
from symsig.report.formats.formulas import shown
from symsig.report.formats.tables import Block, Table
from symsig.report.networks.fixed_points import Criticality
from symsig.report.signatures.results import Signature
from symsig.report.signatures.saved import restored
from symsig.report.signatures.signature_data import value_cells, verdict_kind
from symsig.values import Value

Data = Mapping[str, Any]
Finding = Value | str | bool | None
"""A value, or a verdict such as a class. None is a verdict that was not reached."""


def entry_data(entry: Entry, derived: Derivation, signatures: Sequence[Signature], critical: Criticality) -> Data:
    forms: Data = derived.to_data()
    quantities = {**forms["coordinates"], **forms["properties"]}
    tables = [block for block in derivation_tables.blocks(derived, steps=False)[1:] if isinstance(block, Table)]
    return {
        "formula": entry.formula,
        "aliases": list(entry.aliases),
        "parameters": dict(entry.parameters),
        "closed_forms": {
            "domain": forms["domain"] and str(shown(derived.domain)),
            "exact": {name: forms[name] for name in FUNCTIONS} | {k: each["exact"] for k, each in quantities.items()},
            "unknown": list(derived.unknown),
            "text": terminal.write(tables).splitlines(),
        },
        "signatures": [signature.to_data() for signature in signatures],
        "gains": [gain for gain in critical.gains.to_data() if gain["name"] != "critical"],
        "critical": {
            "points": critical.to_data(),
            "complete": critical.complete,
            "searched": ["inf" if end is None else str(end) for end in critical.searched],
            "coverage": critical.coverage,
            "notes": list(critical.notes),
        },
    }


def label(quantity: str, sigma: str) -> str:
    return f"{quantity} at sigma={sigma}"


def findings(entry: Data) -> dict[str, Finding]:
    """Every value and verdict of one activation, under a label that says what it is."""
    found: dict[str, Finding] = {}
    for data in entry["signatures"]:
        signature, sigma = restored(data), data["sigma"]
        found[label("class", sigma)] = signature.taxonomy
        for name in (*COORDINATES, *NUMERIC_PROPERTIES, *TRUTH_PROPERTIES):
            found[label(name, sigma)] = getattr(signature, name)
    records = {f"the gain {gain['name']}": gain for gain in entry["gains"]}
    records |= {f"critical point {number}": point for number, point in enumerate(entry["critical"]["points"], start=1)}
    for subject, record in records.items():
        found |= {f"{name} of {subject}": restored(cell) for name, cell in record.items() if name != "name"}
    return found


def is_unknown(finding: Finding) -> bool:
    return finding.kind == "unknown" if isinstance(finding, Value) else finding in (None, "unknown")


@dataclass(frozen=True, repr=False)
class Atlas(Report):
    """It prints as an overview. All that it writes comes from `data`, so the pages cannot differ from the JSON."""

    data: Data

    @property
    def unknown(self) -> list[str]:
        """The numbers and closed forms on which the work stopped. A search that says how far it went is not one."""
        names = []
        for name, entry in self.data["activations"].items():
            values = (key for key, each in findings(entry).items() if isinstance(each, Value) and is_unknown(each))
            forms = (f"the closed form of {quantity}" for quantity in entry["closed_forms"]["unknown"])
            names += [f"{name}: {key}" for key in (*values, *forms, *([] if entry["gains"] else ["the gains"]))]
        return names

    def files(self) -> dict[str, str]:
        """The text of each file, by its name."""
        entries = {f"{name}.md": pages.page(name, entry) for name, entry in self.data["activations"].items()}
        return {pages.JSON_FILE: self.to_json(), "README.md": pages.index(self.data), **entries}

    def blocks(self) -> list[Block]:
        return list(pages.overview(self.data).values())

    def records(self) -> Table:
        def cells(finding: Finding) -> tuple[str, ...]:
            if isinstance(finding, Value):
                return value_cells(finding)
            if is_unknown(finding):
                return "unknown", *[""] * 5
            return verdict_kind(finding), str(finding).lower() if isinstance(finding, bool) else str(finding), *[""] * 4

        entries = self.data["activations"].items()
        rows = ((name, key, *cells(finding)) for name, entry in entries for key, finding in findings(entry).items())
        return Table(("activation", "quantity", "kind", "value", "lower", "upper", "exact", "reason"), tuple(rows))

    def to_data(self) -> Data:
        return self.data

    def to_json(self) -> str:
        return _with_a_line_for_each_value(self.data, "") + "\n"


def _with_a_line_for_each_value(data: object, indent: str) -> str:
    """JSON in which a value can be found, and a change to it seen, by line."""
    if isinstance(data, dict) and data and "kind" not in data:
        brackets, items = "{}", [(f"{json.dumps(key)}: ", part) for key, part in data.items()]
    elif isinstance(data, list) and data:
        brackets, items = "[]", [("", part) for part in data]
    else:
        return json.dumps(data)
    lines = ",\n".join(f"{indent} {key}{_with_a_line_for_each_value(part, indent + ' ')}" for key, part in items)
    return f"{brackets[0]}\n{lines}\n{indent}{brackets[1]}"

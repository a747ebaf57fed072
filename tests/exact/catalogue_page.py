"""Writes docs/closed-form-catalogue.md. Run it as `python -m tests.exact.catalogue_page`."""

from pathlib import Path

import sympy

from symsig.api.derivations import derive
from symsig.language.names.catalogue import entries
from symsig.report.derivations import derivation_tables
from symsig.report.formats import terminal
from symsig.report.formats.formulas import shown
from symsig.report.formats.tables import Table

PAGE = Path(__file__).parents[2] / "docs" / "closed-form-catalogue.md"

INTRODUCTION = """\
# Closed forms of the catalogue

This is what `symsig derive` gives for each named activation, under Z ~ N(0, sigma²). Parameters are left free.
`Phi` is the standard normal distribution function, and `Li2` the dilogarithm. Derivatives are taken between the
breakpoints. [closed-forms.md](closed-forms.md) explains the notation and the rules.

`python -m tests.exact.catalogue_page` writes this page, and a test fails when it is out of date.
"""


def section(entry):
    result = derive(entry.formula, timeout=600)
    tables = [block for block in derivation_tables.blocks(result, steps=False)[1:] if isinstance(block, Table)]
    defaults = ", ".join(f"`{name} = {value}`" for name, value in entry.parameters.items())
    facts = [f"The defaults are {defaults}."] if defaults else []
    if result.domain != sympy.true:
        facts.append(f"It is defined for `{shown(result.domain)}`.")
    paragraphs = [f"## {entry.name}", *([" ".join(facts)] if facts else []), f"```text\n{terminal.write(tables)}```"]
    return "\n" + "\n\n".join(paragraphs) + "\n"


if __name__ == "__main__":
    PAGE.write_text(INTRODUCTION + "".join(map(section, entries())), encoding="utf-8")

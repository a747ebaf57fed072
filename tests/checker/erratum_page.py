"""Writes docs/erratum.md from a fresh audit: `python -m tests.checker.erratum_page`."""

import symsig
from symsig.report.formats import markdown
from symsig.report.formats.tables import Heading, Notes
from symsig.report.proofs import audits, table_4
from symsig.report.proofs.verdicts import standing
from tests.transcripts import DOCS

PAGE = DOCS / "erratum.md"
INTRODUCTION = """# The paper, checked

The signature comes from *Integral Signatures of Activation Functions: A 9-Dimensional Taxonomy and Stability Theory
for Deep Learning*, by Mali, Hall, Williams and Richards. symsig is built on its definitions, and most of its results
hold. This page lists what does not hold and what holds instead, and then the rest. The statements are in our words.

Each verdict comes from a script that the kernel replays; [audit.md](audit.md) says what the verdicts mean, and
`symsig audit ID` prints a claim with its proof. `python -m tests.checker.erratum_page` writes this page, and a test
fails when it is out of date.

All entries are held to [one standard](audit.md#the-standard): a sentence that is false as printed is `refuted`, however
small the slip. An entry says so if it rests on `certify`, and so on symsig's numerical layers beside the kernel.
"""
SECTIONS = {"refuted": "What does not hold", "proved": "What holds"}


def page(audit):
    parts = [INTRODUCTION, markdown.write([Notes(tuple(audit.headlines))])]
    for verdict, title in SECTIONS.items():
        parts.append(f"## {title}\n")
        for finding in (finding for finding in audit if finding.verdict == verdict):
            blocks = [
                Heading(finding.id if standing(finding) == verdict else f"{finding.id}: {standing(finding)}"),
                Notes(tuple(audits.account(finding))),
            ]
            if finding.id == audits.TABLE:
                blocks += table_4.comparison(audit.table4)
            parts.append(markdown.write(blocks))
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(symsig.audit()), encoding="utf-8")

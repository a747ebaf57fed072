"""The whole file for a decided claim."""

from __future__ import annotations

import re
from importlib.resources import files
from textwrap import indent

from symsig.report.coq.cases import Cases
from symsig.report.coq.hints import constant, hints
from symsig.report.coq.reals import Outside, Real, Relation, variable
from symsig.report.coq.statements import Statement
from symsig.runtime.budget import Budget
from symsig.verify.rules.steps import Proof, Witness

_SECONDS = 60
_PRELUDES = (("roots.v", "root_is_"), ("slopes.v", "check_derivative"))  # each with a word that shows its use
_IMPORTS = "From Coq Require Import Reals Lra.\nFrom Interval Require Import Tactic.\nOpen Scope R_scope.\n"


def coq_file(claim: str, proof: Proof, seconds: float | None = None) -> str:
    """Its theorem is the claim or, if the proof is a witness, the negation. Raises `Undecided` if there is none."""
    try:
        return Budget(seconds or _SECONDS).attempt(lambda: _file(claim, proof), 1)
    except RecursionError:
        raise Outside("a term that is nested this deeply") from None


def _file(claim: str, proof: Proof) -> str:
    statement = Statement(claim)
    cases = Cases(hints(proof, statement.names))
    if isinstance(proof.step, Witness):
        script = _refutation(statement, [constant(value) for value in proof.step.values], cases)
        verdict, theorem = "Refuted", f"~ ({statement})"
    else:
        conditions, links = ([*map(statement.unfolded, each)] for each in (statement.conditions, statement.links))
        opening = f"intros {' '.join(statement.names.values())}. " if statement.names else ""
        script = f"{opening}{statement.unfolding}.\n{cases.proof(conditions, links)}"
        verdict, theorem = "Proved", str(statement)
    body = cases.lemmas.before(f"Theorem claim : {theorem}.\nProof.\n{indent(script, '  ')}\nQed.\n")
    definitions = "".join(
        f"Definition {name} ({' '.join(map(str, each.parameters))} : R) : R := {each.body}.\n"
        for name, each in statement.definitions.items()
    )
    preludes = ["prelude.v", *(name for name, word in _PRELUDES if word in body)]
    texts = [files(__package__).joinpath(name).read_text("utf-8") for name in preludes]
    heading = f"(* {verdict} by symsig: {comment(claim)}\n   The theorem is at the end. *)\n"
    return "\n".join(filter(None, [heading, _IMPORTS, definitions, *texts, body]))


def _refutation(statement: Statement, witness: list[Real], cases: Cases) -> str:
    point = dict(zip(map(variable, statement.names.values()), witness, strict=True))

    def shown(relation: Relation) -> str:
        there = relation.replaced(point)
        proof = f"{statement.unfolding}.\n{cases.proof([], [statement.unfolded(there)])}"
        return f"assert ({there}).\n{{ {indent(proof, '  ').lstrip()} }}\n"

    in_range = "".join(map(shown, statement.conditions))
    instance = " ".join(["holds'", *(value.within(0) for value in witness)])
    failures = []
    for link in statement.links:
        try:
            return f"intros holds'.\n{in_range}{shown(link.opposite)}generalize ({instance}). clear holds'. lra."
        except Outside as failure:
            failures.append(failure)
    raise failures[0]


def comment(text: str) -> str:
    """Coq reads comment brackets and quotation marks even inside a comment."""
    line = " ".join(text.replace('"', "'").split()).encode("ascii", "backslashreplace").decode()
    return re.sub(r"(?<=\()(?=\*)|(?<=\*)(?=\))", " ", line)

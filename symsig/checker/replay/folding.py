"""Goals and facts in the words of their block: what it typed as `m2(phi, s)` is shown so, and not as a mean."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from symsig.checker.elaboration.printing import opened, text
from symsig.checker.elaboration.scope import ScriptScope
from symsig.checker.elaboration.scripts import ScriptBlock
from symsig.checker.kernel.nodes import BINDERS, Node, Refused, bind, curve, make
from symsig.checker.kernel.normal import normal
from symsig.checker.tactics.context import UNSETTLED
from symsig.errors import InputError
from symsig.syntax import to_text
from symsig.syntax.terms import Call, Name, Term
from symsig.syntax.traversal import walk

# The printer knows no formula that is a mere name. One passes through it as "NAME is tame", with this after the name.
_END_OF_FORMULA = "\0"


def uses_in(block: ScriptBlock) -> list[Term]:
    """The parts of a block's formulas that call a function or a definition, or that name a `let` line."""
    lets = {assignment.name for line in block.lines_with("let") for assignment in line.assignments}
    typed = [term for line in block.lines for term in (*line.terms, *(each.body for each in line.assignments))]
    parts = (part for term in typed for part in walk(term))
    uses = (part for part in parts if isinstance(part, Call) or (isinstance(part, Name) and part.name in lets))
    return list(dict.fromkeys(uses))


class Folder:
    """Folds the parts of a formula that one of the `uses` denotes in a scope."""

    def __init__(self, uses: list[Term], scope: ScriptScope) -> None:
        self._uses, self._scope = uses, scope

    def text(self, node: Node) -> str:
        return text(self._folded(node)).replace(f"{_END_OF_FORMULA} is tame", "")

    @cached_property
    def _spellings(self) -> dict[Node, str]:
        return {meaning: to_text(use) for use in self._uses[::-1] for meaning in self._meanings(use) if meaning.args}

    def _meanings(self, use: Term) -> Iterator[Node]:
        """Nothing for a use that speaks of a name outside this scope. z3 reports a mean in its normal form."""
        for reading in (self._scope.real, self._scope.formula):
            with suppress(Refused, InputError, *UNSETTLED):
                meaning = reading(use)
                if text(meaning) != to_text(use):
                    yield from (meaning, normal(meaning)) if meaning.op == "mean" else (meaning,)
                return

    def _folded(self, node: Node) -> Node:
        if spelling := self._spellings.get(node):
            name = Node("variable", data=spelling + _END_OF_FORMULA * (node.sort == "p"))
            return make("tame", curve(name)) if node.sort == "p" else name
        if node.op in BINDERS:
            variable, body = opened(Node("lambda", node.args) if node.op == "lambda" else node)
            inner = Folder(self._uses, self._scope.with_name(str(variable.data), variable))
            return bind("lambda" if node.op == "lambda" else "all", variable, inner._folded(body))
        args = tuple(map(self._folded, node.args))
        return node if node.op == "if" and not args[0].is_plain else Node(node.op, args, node.data)

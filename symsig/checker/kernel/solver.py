"""Real arithmetic, decided by z3. Only the answer `unsat` establishes anything.

z3 sees numbers, sums, products, comparisons and connectives. Every other part is an unknown, of which it is told only
what `_Problem` lists. No text of a script reaches z3: the unknowns are numbered.
"""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from types import MappingProxyType
from typing import Any

from symsig.checker.kernel.nodes import GaveUp, Node, Refused
from symsig.checker.kernel.normal import conjuncts, normal
from symsig.runtime import interrupts
from symsig.runtime.budget import stop_job

# Each method is a chain of z3's tactics, with a budget in z3's own units of work, which do not depend on the machine
# or its load. The first has hardly any preparation, and answers nearly every question.
METHODS = (
    ("simplify elim-term-ite tseitin-cnf nlsat", 10_000),
    ("qfnra-nlsat", 60_000),
    ("smt", 60_000),
    ("qfnra-nlsat", 1_500_000),
    ("smt", 1_500_000),
)
_BACKSTOP = 10_000  # milliseconds, for the parts of z3 that do not count their work
_THREAD = threading.local()

_OPERATORS = MappingProxyType(
    {"add": "+", "multiply": "*", "if": "ite", "<": "<", "<=": "<=", "==": "="}
    | {"not": "not", "and": "and", "or": "or", "implies": "=>", "iff": "="}
)


class DoesNotFollow(Refused):
    """z3 found values for its unknowns that meet the facts and break the goal. No real function need take them."""

    def __init__(self, model: Mapping[Node, str]) -> None:
        super().__init__("it does not follow from the facts cited")
        self.model = model


class _Problem:
    def __init__(self) -> None:
        self.unknowns: dict[Node, str] = {}
        self.assertions: list[str] = []

    def text(self, node: Node) -> str:
        if type(node.data) is Fraction:
            top, bottom = node.data.as_integer_ratio()
            size = f"{abs(top)}.0" if bottom == 1 else f"(/ {abs(top)}.0 {bottom}.0)"
            return f"(- {size})" if top < 0 else size
        if node.op in ("and", "or") and not node.args:
            return "true" if node.op == "and" else "false"
        if node.op in _OPERATORS:
            return f"({_OPERATORS[node.op]} {' '.join(map(self.text, node.args))})"
        if node not in self.unknowns:
            earlier = list(self.unknowns.items())
            name = self.unknowns[node] = f"u{len(earlier)}"
            self._describe(node, name, earlier)
        return self.unknowns[node]

    def _describe(self, node: Node, name: str, earlier: list[tuple[Node, str]]) -> None:
        if node.op == "pi":
            self.assertions.append(f"(< 3.14159265 {name} 3.14159266)")
        if node.op not in ("inverse", "root", "apply", "sum"):
            return
        inner = self.text(node.args[-1])
        if node.op == "inverse":
            self.assertions.append(f"(or (= {inner} 0.0) (= (* {name} {inner}) 1.0))")
        if node.op == "root":
            self.assertions.append(f"(or (< {inner} 0.0) (and (>= {name} 0.0) (= (* {name} {name}) {inner})))")
        for other, other_name in earlier:
            if node.op == other.op and node.op in ("apply", "sum") and other.args[0] == node.args[0]:
                self.assertions.append(f"(=> (= {inner} {self.text(other.args[1])}) (= {name} {other_name}))")


def _is_evident(goal: Node, facts: list[Node]) -> bool:
    """Whether each part of the goal is a part of a fact, or of what one round of modus ponens gives.

    One side of an `or` is enough.
    """
    if goal in facts:
        return True
    known = {part for fact in facts for part in conjuncts(fact)}
    rules = [fact.args for fact in known if fact.op == "implies" and known.issuperset(conjuncts(fact.args[0]))]
    known = known.union(*(conjuncts(result) for _, result in rules))
    return all(part in known or (part.op == "or" and not known.isdisjoint(part.args)) for part in conjuncts(goal))


def _tactic(method: str, context: Any) -> Any:
    import z3

    return reduce(z3.Then, [z3.Tactic(name, context) for name in method.split()])


def _kept_tactic(method: str) -> Any:
    """In the thread's own context."""
    import z3

    kept = vars(_THREAD)
    if method not in kept:
        kept["context"] = kept.get("context") or z3.Context()
        kept[method] = _tactic(method, kept["context"])
    return kept[method]


@lru_cache(maxsize=1 << 11)
def _counter_model(script: str, effort: int | None = None) -> Mapping[str, str] | None:
    """None if the assertions cannot all hold."""
    import z3

    for attempt, (method, budget) in enumerate(METHODS[:effort]):
        # A new context is slow to make, but keeps a hard question independent of those before it.
        solver = (_kept_tactic(method) if attempt < 2 else _tactic(method, z3.Context())).solver()
        solver.set(rlimit=budget, timeout=_BACKSTOP, ctrl_c=False)
        solver.from_string(script)
        if (answer := solver.check()) != z3.unknown:
            return None if answer == z3.unsat else {key.name(): str(solver.model()[key]) for key in solver.model()}
        is_late = solver.reason_unknown() == "timeout"
        del solver  # a traceback would keep its memory
        if is_late:  # going on to another method would let the load choose it
            stop_job(f"z3 reached its time limit of {_BACKSTOP / 1000:g} s for one step")
    raise GaveUp("z3 gave up")


def require_entailed(goal: Node, facts: Sequence[Node], effort: int | None = None) -> None:
    """Returns only if the facts imply the goal. Raises `DoesNotFollow`, or `GaveUp` if z3 gives up.

    With an `effort`, only that many of the methods are tried.
    """
    goal, premises = normal(goal), list(dict.fromkeys(map(normal, facts)))
    if _is_evident(goal, premises):
        return
    problem = _Problem()
    claims = [f"(not {problem.text(goal)})", *map(problem.text, premises)]
    sorts = {name: "Real" if node.sort == "r" else "Bool" for node, name in problem.unknowns.items()}
    script = [f"(declare-const {name} {sort})" for name, sort in sorts.items()]
    script += [f"(assert {claim})" for claim in claims + problem.assertions]
    with interrupts.postponed():  # z3's finalisers would swallow Ctrl-C
        values = _counter_model("".join(script), effort)
    if values is not None:
        raise DoesNotFollow({node: values[name] for node, name in problem.unknowns.items() if name in values})

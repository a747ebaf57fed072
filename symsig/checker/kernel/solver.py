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
    ("simplify elim-term-ite tseitin-cnf nlsat", 20_000),
    ("smt", 5_000),
    ("qfnra-nlsat", 60_000),
    ("smt", 20_000),
    ("qfnra-nlsat", 600_000),
    ("qfnra-nlsat", 1_500_000),
    ("smt", 1_500_000),
)
_QUICK = 5  # methods. For each of the others a new context keeps a hard question independent of those before it.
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
        self._texts: dict[str, str] = {}

    def text(self, node: Node) -> str:
        return self._texts.get(node.key) or self._texts.setdefault(node.key, self._written(node))

    def _written(self, node: Node) -> str:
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
            name = self.unknowns[node] = f"{node.sort}{len(earlier)}"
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


class _Session:
    """A context of z3, with its parser and solvers. Making these takes longer than most answers."""

    def __init__(self) -> None:
        import z3

        self._context = z3.Context()
        self._parser, self._declared = z3.ParserContext(self._context), 0
        self._solvers: dict[tuple[str, int, int], Any] = {}

    def answer(self, formula: str, count: int, method: str, budget: int) -> Mapping[str, str] | str | None:
        """A model of a formula in `count` unknowns; or why z3 gave up; or None if there is no model."""
        import z3

        if (key := (method, budget, _BACKSTOP)) not in self._solvers:
            self._solvers[key] = reduce(z3.Then, [z3.Tactic(name, self._context) for name in method.split()]).solver()
            self._solvers[key].set(rlimit=budget, timeout=_BACKSTOP, ctrl_c=False)
        new = "".join(f"(declare-const r{k} Real)(declare-const p{k} Bool)" for k in range(self._declared, count))
        (assertion,), solver = self._parser.from_string(f"{new}(assert {formula})"), self._solvers[key]
        self._declared = max(self._declared, count)
        solver.reset()
        z3.Z3_solver_assert(self._context.ref(), solver.solver, assertion.ast)
        if (answer := solver.check()) == z3.sat:
            return {unknown.name(): str(solver.model()[unknown]) for unknown in solver.model()}
        return None if answer == z3.unsat else str(solver.reason_unknown())


@lru_cache(maxsize=1 << 11)
def _counter_model(formula: str, count: int, effort: int | None) -> Mapping[str, str] | None:
    """None if it cannot hold. A session is kept once it has answered, so none holds what an exception left behind."""
    for attempt, (method, budget) in enumerate(METHODS[:effort]):
        with interrupts.postponed():  # z3's finalisers would swallow Ctrl-C
            kept = vars(_THREAD) if attempt < _QUICK else {}
            session: _Session = kept.pop("session", None) or _Session()
            answer, kept["session"] = session.answer(formula, count, method, budget), session
            del kept, session
        if not isinstance(answer, str):
            return answer
        if answer == "timeout":  # going on to another method would let the load choose it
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
    values = _counter_model(f"(and true {' '.join(claims + problem.assertions)})", len(problem.unknowns), effort)
    if values is not None:
        raise DoesNotFollow({node: values[name] for node, name in problem.unknowns.items() if name in values})

"""Operations in place, such as `x.mul_(2)` and `F.relu(x, inplace=True)`, are read as their plain twins.

That is right unless an array is used again after it has been overwritten. So the code is followed in Python's order,
with the set of arrays that each value may be. An overwritten array is retired, and its result counts as a new one.
"""

from __future__ import annotations

from collections.abc import Mapping

from symsig.errors import InputError
from symsig.language.calls import operations
from symsig.language.calls.arguments import INPUT, truth_value
from symsig.language.names import vocabulary
from symsig.syntax.terms import Call, Conditional, Function, Let, Logic, Name, Term
from symsig.syntax.traversal import children, walk

Arrays = frozenset[object]

_CALLERS = "an array that a helper function shares with its caller"


def check_overwrites(term: Term, source: str) -> None:
    if any(_target(node) for node in walk(term)):
        _Run(source).arrays(term.body if isinstance(term, Function) else term, {})


def _input(call: Call) -> Term | None:
    return next(iter([*call.arguments, *(value for name, value in call.keywords if name in INPUT.split("|"))]), None)


def _target(term: Term) -> Term | None:
    """The argument that a call overwrites, or may overwrite."""
    if not isinstance(term, Call) or (function := vocabulary.function_name(term.name)) is None:
        return None
    is_flagged = any(name == "inplace" and truth_value(value) is not False for name, value in term.keywords)
    has_true = function != "gelu" and any(map(truth_value, term.arguments[1:]))
    return _input(term) if term.name.endswith("_") or is_flagged or has_true else None


class _Run:
    def __init__(self, source: str) -> None:
        self._source = source
        self._retired: dict[object, Term] = {}  # with the call that overwrote each

    def arrays(self, term: Term, scope: Mapping[str, Arrays], in_helper: bool = False) -> Arrays:
        match term:
            case Name(name):
                return self._current(scope.get(name, frozenset({_CALLERS if in_helper else name})))
            case Function(_, body):
                self.arrays(body, {}, in_helper=True)
                return frozenset({_CALLERS})
            case Let(name, value, body):
                return self.arrays(body, {**scope, name: self.arrays(value, scope, in_helper)}, in_helper)
        operands = {id(child): self.arrays(child, scope, in_helper) for child in children(term)}
        every = self._current(frozenset().union(*operands.values()))
        if (target := _target(term)) is not None:
            self._retired |= dict.fromkeys(operands[id(target)], term)
            if _CALLERS in operands[id(target)] or any(_CALLERS in arrays for arrays in scope.values()):
                self._current(operands[id(target)])  # a helper may read it at any time
        elif _may_hand_on(term):
            return every | {object()}
        return frozenset({object()})

    def _current(self, arrays: Arrays) -> Arrays:
        for call in (call for array, call in self._retired.items() if array in arrays):
            message = (
                "This overwrites its input in place, which changes the other uses of that input. "
                "Remove inplace=True or the trailing _, and type the value that each use should have."
            )
            raise InputError(message, self._source, call.span)
        return arrays


def _may_hand_on(term: Term) -> bool:
    """Whether the result may be an operand itself, and no new array. A function of the text may return anything."""
    if isinstance(term, Call):
        return vocabulary.function_name(term.name) in (None, "identity", *operations.WITHOUT_COPY)
    return isinstance(term, Conditional | Logic)

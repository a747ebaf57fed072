"""Continuity that can be read off a formula, without looking at any breakpoint."""

from __future__ import annotations

from itertools import islice

from sympy import S

from symsig.activation.pieces.cuts import Cutter
from symsig.certified.expressions import constants
from symsig.errors import DomainError, Undecided
from symsig.syntax.scoping import is_free
from symsig.syntax.terms import Call, Comparison, Conditional, Derivative, Term
from symsig.syntax.traversal import children, map_children, walk

_JUMPING = ("sign", "floor")
_LARGEST = 500  # parts of a conditional; for a table it is cheaper to look at the breakpoints


def may_jump(term: Term) -> bool:
    """False if the term, where it is defined, is a composition of continuous functions."""
    if isinstance(term, Conditional) and isinstance(term.condition, Comparison):
        parts = (term.condition.left, term.condition.right, term.then, term.otherwise)
        return not _branches_meet(term, term.condition) or any(map(may_jump, parts))
    if isinstance(term, Comparison | Conditional | Derivative) or (isinstance(term, Call) and term.name in _JUMPING):
        return is_free("x", term)
    return any(map(may_jump, children(term)))


def _branches_meet(term: Conditional, condition: Comparison) -> bool:
    """Whether both branches are functions of the one side that varies, with one value where the two sides are equal."""
    if any(islice(walk(term), _LARGEST, None)):
        return False
    varying, level = sorted((condition.left, condition.right), key=lambda side: not is_free("x", side))

    def at_level(part: Term) -> Term:
        if part == varying:
            return level
        return map_children(part, at_level) if is_free("x", part) else part  # a constant may bind an x of its own

    branches = [at_level(term.then), at_level(term.otherwise)]
    if is_free("x", level) or any(is_free("x", branch) for branch in branches):
        return False
    try:
        return constants.compare(*(Cutter("").value(branch, S.Zero) for branch in branches)) == 0
    except (DomainError, Undecided):
        return False

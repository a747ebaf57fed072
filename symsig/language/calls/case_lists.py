"""A list of cases, from `Piecewise` or LaTeX, as nested conditionals. The first case that holds is taken."""

from __future__ import annotations

import operator
from fractions import Fraction
from itertools import pairwise
from types import MappingProxyType

from symsig.language.calls.arguments import CallSite, truth_value
from symsig.syntax import to_text
from symsig.syntax.limits import MAX_DEPTH
from symsig.syntax.terms import Call, Comparison, Conditional, Items, Logic, Name, Negation, Number, Quotient, Term
from symsig.syntax.traversal import check_extent, too_deep, walk

_RELATIONS = MappingProxyType(
    {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">=": operator.ge, ">": operator.gt}
)
_OPPOSITES = MappingProxyType({"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<="})
_MOST_THRESHOLDS = 100


class _NotSimple(Exception):
    """A condition does more than compare x or |x| with numbers."""


def conditional(site: CallSite) -> Term:
    """Where no case holds, the function has no value: that is refused here, or else left as 0/0."""
    pairs = [case.items for case in site.arguments if isinstance(case, Items) and len(case.items) == 2]
    if site.keywords or not pairs or len(pairs) != len(site.arguments):
        raise site.error("Type the cases as pairs: Piecewise((x, x > 0), (0, True)).")
    if len(pairs) > MAX_DEPTH:
        raise too_deep(site.source, site.span)
    check_extent(Items(site.arguments, span=site.span), site.source)
    default = next((index for index, (_, condition) in enumerate(pairs) if truth_value(condition)), None)
    if default is None and _covers([condition for _, condition in pairs], site):
        default = len(pairs) - 1
    result = _undefined(site) if default is None else pairs[default][0]
    for value, condition in reversed(pairs[:default]):
        result = Conditional(condition, value, result, span=site.span)
    return result


def _undefined(site: CallSite) -> Term:
    zero = Number(Fraction(0), span=site.span)
    return Quotient(zero, zero, span=site.span)


def _covers(conditions: list[Term], site: CallSite) -> bool:
    """Simple conditions are constant between their numbers, so those and one point in each gap decide."""
    last = conditions[-1]
    if isinstance(last, Comparison) and Comparison(_OPPOSITES[last.operator], last.left, last.right) in conditions:
        return True
    numbers = {node.value for condition in conditions for node in walk(condition) if isinstance(node, Number)}
    if len(numbers) > _MOST_THRESHOLDS:
        return False
    ends = sorted(numbers | {-number for number in numbers} | {Fraction(0)})
    for point in [*ends, ends[0] - 1, ends[-1] + 1, *((left + right) / 2 for left, right in pairwise(ends))]:
        try:
            truths = [_holds(condition, point) for condition in conditions]
        except _NotSimple:
            return False
        if not any(truths):
            raise site.error(
                f"No case holds at x = {to_text(Number(point))[:40]}. Widen one, or add an otherwise case."
            )
    return True


def _holds(condition: Term, point: Fraction) -> bool:
    match condition:
        case Comparison(relation, left, right):
            return bool(_RELATIONS[relation](_side(left, point), _side(right, point)))
        case Logic(word, operands):
            truths = [_holds(operand, point) for operand in operands]
            return all(truths) if word in ("and", "&") else any(truths) if word in ("or", "|") else not truths[0]
    raise _NotSimple


def _side(term: Term, point: Fraction) -> Fraction:
    match term:
        case Number(value):
            return value
        case Name("x"):
            return point
        case Negation(operand):
            return -_side(operand, point)
        case Call("abs", (operand,), primes=0):
            return abs(_side(operand, point))
    raise _NotSimple

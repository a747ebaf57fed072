"""A list of cases, from `Piecewise` or LaTeX, as conditionals. The first case that holds is taken.

A short list is a chain. A long one stays a flat call until it is lowered, and then becomes a balanced tree.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from itertools import groupby
from operator import and_, or_
from types import MappingProxyType

from symsig.language.calls.arguments import CallSite, literal_value, truth_value
from symsig.syntax import to_text
from symsig.syntax.terms import Call, Comparison, Conditional, Items, Logic, Name, Number, Quotient, Term
from symsig.syntax.traversal import Span

Case = tuple[Term, Term]
"""A value and its condition."""
Cut = tuple[str, Term]
"""`<` or `<=`, and what a term is compared with."""

_OPPOSITES = MappingProxyType({"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<="})
_MIRRORED = MappingProxyType({"<": ">", "<=": ">=", "==": "==", "!=": "!=", ">=": "<=", ">": "<"})
_LONGEST_CHAIN = 16
_ALWAYS = Number(Fraction(1))


class _NotSimple(Exception):
    """The conditions do more than compare one term, or its size, with rational numbers."""


def conditional(site: CallSite) -> Term:
    """Where no case holds, the function has no value: that is refused here, or else left as 0/0."""
    cases = [(c.items[0], c.items[1]) for c in site.arguments if isinstance(c, Items) and len(c.items) == 2]
    if site.keywords or not cases or len(cases) != len(site.arguments):
        raise site.error("Type the cases as pairs: Piecewise((x, x > 0), (0, True)).")
    default = next(
        (k for k, (_, condition) in enumerate(cases) if truth_value(condition) or condition == _ALWAYS), None
    )
    if default is None and _covers([condition for _, condition in cases], site):
        default = len(cases) - 1
    if default is not None:
        cases[default:] = [(cases[default][0], Number(Fraction(1), span=site.span))]
    if len(cases) > _LONGEST_CHAIN:
        return Call("Piecewise", tuple(Items(case, span=site.span) for case in cases), span=site.span)
    result = undefined(site.span) if default is None else cases.pop()[0]
    for value, condition in reversed(cases):
        result = Conditional(condition, value, result, span=site.span)
    return result


def written_out(call: Call) -> Term:
    """A flat call as a tree. Conditions on one term need a number of comparisons that is logarithmic."""
    cases = [(case.items[0], case.items[1]) for case in call.arguments if isinstance(case, Items)]
    otherwise = cases.pop()[0] if cases[-1][1] == _ALWAYS else undefined(call.span)
    try:
        cells = _Cells([condition for _, condition in cases])
    except _NotSimple:
        return _in_halves(cases, otherwise, call.span)
    runs = [(index, [*run][-1][0]) for index, run in groupby(enumerate(cells.taken), lambda cell: cell[1])]
    runs *= 2 if len(runs) == 1 else 1  # the term that is compared must still have a value
    ends = [min(last, len(cells.taken) - 2) for _, last in runs[:-1]]
    cuts = [("<=" if end % 2 else "<", Number(cells.numbers[end // 2], span=call.span)) for end in ends]
    return search(cells.subject, cuts, [otherwise if k is None else cases[k][0] for k, _ in runs], call.span)


def search(subject: Term, cuts: Sequence[Cut], values: Sequence[Term], span: Span) -> Term:
    """The value before the first cut that holds of the subject, or else the last. Each cut implies the later ones."""
    if not cuts:
        return values[0]
    k = len(cuts) // 2
    below, above = (
        search(subject, cuts[:k], values[: k + 1], span),
        search(subject, cuts[k + 1 :], values[k + 1 :], span),
    )
    return Conditional(Comparison(cuts[k][0], subject, cuts[k][1], span=span), below, above, span=span)


def undefined(span: Span) -> Term:
    zero = Number(Fraction(0), span=span)
    return Quotient(zero, zero, span=span)


def is_gap(term: Quotient) -> bool:
    """Whether a quotient was made by `undefined`, and not typed."""
    return term.span is not None and term.denominator.span == term.span and term == undefined(None)


def _in_halves(cases: Sequence[Case], otherwise: Term, span: Span) -> Term:
    """The conditions are still looked at in order, and only up to the first that holds."""

    def any_holds(part: Sequence[Case]) -> Term:
        half = len(part) // 2
        return Conditional(any_holds(part[:half]), _ALWAYS, any_holds(part[half:]), span=span) if half else part[0][1]

    def first(part: Sequence[Case]) -> Term:
        half = len(part) // 2
        return (
            Conditional(any_holds(part[:half]), first(part[:half]), first(part[half:]), span=span)
            if half
            else part[0][0]
        )

    return first([*cases, (otherwise, _ALWAYS)])


def _covers(conditions: list[Term], site: CallSite) -> bool:
    last = conditions[-1]
    if isinstance(last, Comparison) and Comparison(_OPPOSITES[last.operator], last.left, last.right) in conditions:
        return True
    try:
        cells = _Cells(conditions)
    except _NotSimple:
        return False
    gaps = [cell for cell, case in enumerate(cells.taken) if case is None]
    if gaps and cells.subject == Name("x"):
        point = to_text(Number(cells.point_in(min(gaps, key=lambda cell: 1 - cell % 2))))
        raise site.error(f"No case holds at x = {point[:40]}. Widen one, or add an otherwise case.")
    return cells.subject == Name("x")


class _Cells:
    """The `numbers` of the conditions part the values of their `subject` into cells, on which each is constant.

    Cell 2k + 1 is the kth number, and the even cells are the open intervals. A set of cells is the bits of an integer.
    `taken` has the first condition that holds on each cell, if any does.
    """

    def __init__(self, conditions: Sequence[Term]) -> None:
        tests = [test for condition in conditions for test in _tests(condition)]
        self.subject = tests[0][0]
        if any(subject != self.subject for subject, *_ in tests):
            raise _NotSimple
        self.numbers = sorted({side * number for _, is_size, _, number in tests for side in (1, -1)[: 1 + is_size]})
        self._places = {number: 2 * k + 1 for k, number in enumerate(self.numbers)}
        self.taken: list[int | None] = [None] * (2 * len(self.numbers) + 1)
        left = self._all = (1 << len(self.taken)) - 1
        for index, condition in enumerate(conditions):
            new = self._holding(condition) & left
            left ^= new
            while new:
                self.taken[cell := new.bit_length() - 1] = index
                new ^= 1 << cell

    def point_in(self, cell: int) -> Fraction:
        ends = [self.numbers[0] - 2, *self.numbers, self.numbers[-1] + 2]
        return (ends[(cell + 1) // 2] + ends[cell // 2 + 1]) / 2

    def _holding(self, condition: Term) -> int:
        if isinstance(condition, Logic):
            parts = [self._holding(operand) for operand in condition.operands]
            word = condition.operator
            return self._all ^ parts[0] if word == "not" else reduce(and_ if word == "and" else or_, parts)
        ((_, is_size, relation, number),) = _tests(condition)
        below = (1 << self._places[number]) - 1
        up_to = 2 * below + 1
        if is_size:
            beyond = (1 << self._places[-number]) - 1
            below, up_to = below & ~(2 * beyond + 1), up_to & ~beyond
        holding = {"<": below, "<=": up_to, "==": up_to ^ below}
        return holding[relation] if relation in holding else self._all ^ holding[_OPPOSITES[relation]]


def _tests(condition: Term) -> list[tuple[Term, bool, str, Fraction]]:
    """For each comparison: a term, whether its size is what is compared, the relation, and the number."""
    if isinstance(condition, Logic):
        return [test for operand in condition.operands for test in _tests(operand)]
    if not isinstance(condition, Comparison):
        raise _NotSimple
    side, relation, number = condition.left, condition.operator, literal_value(condition.right)
    if number is None:
        side, relation, number = condition.right, _MIRRORED[relation], literal_value(condition.left)
    if number is None:
        raise _NotSimple
    if isinstance(side, Call) and side.name == "abs" and not side.primes:
        return [(side.arguments[0], True, relation, number)]
    return [(side, False, relation, number)]

"""The calls that take lists of numbers: `interp` and `polyval` as numpy defines them, and `linspace` to make a list.

A list is typed out, or is a formula in `linspace(...)`, which is taken entry by entry. It stays a list in the explicit
term. `written_out` gives the same function in sums and conditionals, so no later stage knows of lists.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from types import MappingProxyType

from symsig.errors import InputError
from symsig.language.calls import case_lists
from symsig.language.calls.arguments import CallSite, literal_value
from symsig.syntax import terms, to_text
from symsig.syntax.limits import MAX_EXPONENT, MAX_WRITTEN_SIZE
from symsig.syntax.terms import Call, Items, Name, Negation, Number, Power, Product, Quotient, Sum, Term
from symsig.syntax.traversal import Span, check_extent, children, map_children, too_many_entries, walk

_LISTS = MappingProxyType({"interp": slice(1, 3), "polyval": slice(0, 1), "Piecewise": slice(None)})
_NEAR = 200  # characters of space after a bracket
_NONE = Name("None")

NAMES = frozenset({*_LISTS, "linspace"})
"""In an explicit term."""


def numbers_of(term: Term) -> list[Term]:
    """The children of a node, without those that are meant to be lists."""
    parts = children(term)
    if isinstance(term, Call) and term.name in _LISTS:
        del parts[_LISTS[term.name]]
    return parts


def interp(site: CallSite) -> Term:
    values = site.bound(["x", "xp", "fp", "left", "right", "period"], 3)
    options = {name: values[name] for name in ("left", "right", "period") if values.get(name, _NONE) != _NONE}
    if "period" in options:
        raise site.error("A periodic table has infinitely many kinks, which is not supported.", options["period"])
    knots, levels = (_length(values[name], site) for name in ("xp", "fp"))
    if knots != levels or knots < 2 or _is_list(values["x"]):
        counts = f"This table has {knots:,} knot{'s' * (knots != 1)} and {levels:,} value{'s' * (levels != 1)}."
        raise site.error(f"{counts} Type interp(x, [knots], [values]), with two lists of one length, and commas.")
    return Call("interp", (values["x"], values["xp"], values["fp"]), tuple(options.items()), span=site.span)


def polyval(site: CallSite) -> Term:
    """As in numpy, a list that comes first starts with the highest power, and one that comes second with the lowest."""
    is_rising = "polynomial" in site.path.frameworks
    if not site.path.frameworks and len(site.arguments) == 2:
        p, q = site.arguments
        is_rising = not _is_list(p) and (_is_list(q) or (_is_lone(q, site) and not _is_lone(p, site)))
    values = site.bound(["x", "c"] if is_rising else ["c|p|coeffs", "x"], 2)
    listed = values["c"]
    if _is_list(values["x"]):
        usage = "(x, [c0, c1, c2])" if is_rising else "([c2, c1, c0], x)"
        raise site.error(f"In this library the arguments have another order. Type polyval{usage}.")
    if not (_is_list(listed) or _is_lone(listed, site)):
        raise site.error("This is no list of coefficients. Part them by commas, as in polyval([1, -2, 3], x).", listed)
    if _length(listed, site) - 1 > MAX_EXPONENT:
        raise site.error(f"This degree passes the limit of {MAX_EXPONENT:,}. Lower it.")
    entries = _entries(listed, site.source)
    ordered = entries[::-1] if is_rising else entries
    ordered = ordered if ordered[1:] else [Number(Fraction(0), span=site.span), *ordered]  # so it prints as a list
    return Call("polyval", (Items(tuple(ordered), span=listed.span), values["x"]), span=site.span)


def linspace(site: CallSite) -> Term:
    values = site.bound(["start", "stop|end", "num|steps"], 3)
    count = literal_value(values["num"])
    if count is None or count.denominator != 1 or count < 2:
        raise site.error("The number of points is a whole number, at least 2.", values["num"])
    return Call("linspace", (values["start"], values["stop"], Number(count, span=site.span)), span=site.span)


def _is_list(term: Term) -> bool:
    return isinstance(term, Items) or any(_grids(term))


def _is_lone(term: Term, site: CallSite) -> bool:
    """Whether it is the only entry between square brackets. A sum or product may be MATLAB's [1 -2] or [2 pi]."""
    if not term.span or any(isinstance(part, Sum | Product) for part in walk(term)):
        return False
    return site.source[max(0, term.span[0] - _NEAR) : term.span[0]].rstrip().endswith("[")


def _grids(term: Term) -> Iterator[Call]:
    """The calls of `linspace` that make a term a list. Under a binder, or in an inner table, there are none."""
    if isinstance(term, Call) and term.name == "linspace":
        yield term
    elif not _is_closed_off(term):
        yield from (grid for child in children(term) for grid in _grids(child))


def _is_closed_off(term: Term) -> bool:
    return isinstance(term, terms.Quantity | terms.Expectation | Items) or (
        isinstance(term, Call) and term.name in _LISTS
    )


def _count(grid: Call) -> int:
    return int(literal_value(grid.arguments[2]) or 0)


def _length(column: Term, site: CallSite) -> int:
    """Brackets around one value are no list to the parser, so any other term is a list of one."""
    if isinstance(column, Items):
        if not column.items:
            raise site.error("This list is empty.", column)
        return len(column.items)
    counts = {_count(grid) for grid in _grids(column)} or {1}
    if len(counts) > 1:
        raise site.error("These lists have different lengths.", column)
    return counts.pop()


def _entries(column: Term, source: str) -> list[Term]:
    if isinstance(column, Items):
        return list(column.items)
    count = next(map(_count, _grids(column)), 1)
    if count * check_extent(column, source) > MAX_WRITTEN_SIZE:
        raise too_many_entries(source, column.span)
    return [_entry(column, Fraction(k, count - 1)) for k in range(count)] if count > 1 else [column]


def _entry(column: Term, share: Fraction) -> Term:
    if isinstance(column, Call) and column.name == "linspace":
        first, last, _ = column.arguments
        zero, one, point = (Number(Fraction(value), span=column.span) for value in (0, 1, share))
        level = _line(point, (zero, one), (first, last), column.span)
        return level if (value := literal_value(level)) is None else Number(value, span=column.span)
    return column if _is_closed_off(column) else map_children(column, lambda part: _entry(part, share))


def written_size(term: Term, size: Callable[[Term], int]) -> int:
    """About that of `written_out`, from the `size` of the argument, and without making any entry."""
    match term:
        case Call("interp", (point, knots, _)):
            count = len(knots.items) if isinstance(knots, Items) else next(map(_count, _grids(knots)))
            return count * (7 + 2 * size(point))
        case Call("polyval", (Items(coefficients), point)):
            return sum(4 + size(point) for coefficient in coefficients if literal_value(coefficient) != 0)
        case terms.Derivative(function):
            return written_size(function, size)
    return 0


def written_out(call: Call, source: str) -> Term:
    """One step: the entries themselves are left as they are."""
    if call.name == "Piecewise":
        return case_lists.written_out(call)
    if call.name == "polyval":
        return _polynomial(_entries(call.arguments[0], source)[::-1], call.arguments[1], call.span)
    if call.name == "interp":
        knots, levels = (_entries(column, source) for column in call.arguments[1:])
        if len(knots) == len(levels):  # or else a list stands inside a quantity
            return _interpolant(call, knots, levels, source)
    raise InputError("linspace is a list. It stands for the knots or the values of interp.", source, call.span)


def _polynomial(coefficients: Sequence[Term], point: Term, span: Span) -> Term:
    """The first power always stays, since the point has to have a value."""
    summands = [coefficients[0]]
    for k, coefficient in enumerate(coefficients[1:], 1):
        if k == 1 or literal_value(coefficient) != 0:
            power = point if k == 1 else Power(point, Number(Fraction(k), span=span), span=span)
            summands.append(Product((coefficient, power), span=span))
    return Sum(tuple(summands), span=span)


def _interpolant(call: Call, knots: list[Term], levels: list[Term], source: str) -> Term:
    """At a knot that is listed twice the later value holds. Knots that are not all rational must increase strictly."""
    point, options, span = call.arguments[0], dict(call.keywords), call.span
    cuts: list[case_lists.Cut] = [("<", knots[0])]
    values = [options.get("left", levels[0])]
    order = []
    for ends, heights in zip(pairwise(knots), pairwise(levels), strict=True):
        low, high = map(literal_value, ends)
        if low is None or high is None:
            order.append(terms.Comparison("<", *ends, span=span))
        elif low > high:
            message = f"The knots must increase, and {to_text(Number(high))[:40]} follows {to_text(Number(low))[:40]}."
            raise InputError(message, source, ends[1].span)
        elif low == high:
            continue
        cuts.append(("<", ends[1]))
        values.append(_line(point, ends, heights, span))
    values.append(levels[-1])
    if "right" in options:
        cuts.append(("<=", knots[-1]))
        values.append(options["right"])
    table = case_lists.search(point, cuts, values, span)
    if not order:
        return table
    return terms.Conditional(
        Product(tuple(order), span=span) if order[1:] else order[0], table, case_lists.undefined(span), span=span
    )


def _line(point: Term, ends: tuple[Term, Term], heights: tuple[Term, Term], span: Span) -> Term:
    """Through two points. Rational numbers are worked out."""
    a, b, u, v = map(literal_value, (*ends, *heights))
    if a is None or b is None or u is None or v is None:
        rise, run, way = (Sum((p, Negation(q, span=span)), span=span) for q, p in (heights, ends, (ends[0], point)))
        return Sum((heights[0], Quotient(Product((rise, way), span=span), run, span=span)), span=span)
    slope = (v - u) / (b - a)
    level = Number(u - slope * a, span=span)
    return Sum((level, Product((Number(slope, span=span), point), span=span)), span=span) if slope else level

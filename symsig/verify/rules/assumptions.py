"""What a step that the verifier cannot redo asserts, in words. The result names each such statement."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from symsig.errors import Undecided
from symsig.syntax.scoping import free_variables
from symsig.syntax.terms import Mean, Quantity
from symsig.verify.algebra.expressions import Expr, node, variable
from symsig.verify.algebra.printing import rational_text, text
from symsig.verify.algebra.signs import ANY, RELATIONS, Signs
from symsig.verify.meaning.regions import Cell, Region
from symsig.verify.rules.steps import Condition

RELATION_OF = {signs: relation for relation, signs in RELATIONS.items()}


def of_sign(expr: Expr, signs: Signs, region: Region) -> str:
    """It is asserted on the cells of its variables, wherever the expression has a value."""
    return f"{text(expr)} {RELATION_OF[signs]} 0{_scope([expr], region)}"


def subject_of(term: Quantity | Mean, arguments: Sequence[Expr]) -> str:
    pairs = zip(free_variables(term), arguments, strict=True)
    places = [f"{name} = {text(argument)}" for name, argument in pairs if argument != variable(name)]
    return f"({term.label} at {', '.join(places)})" if places else term.label


def named(term: Quantity | Mean, arguments: Sequence[Expr]) -> Expr:
    """The quantity as a function of which nothing is known but what is assumed."""
    return node("named", *arguments, data=(term.label, *free_variables(term)))


def of_value(
    term: Quantity | Mean, arguments: Sequence[Expr], value: Expr, region: Region, conditions: Sequence[Condition] = ()
) -> str:
    """It is asserted on the part of the cells where the conditions hold, which has to contain the region."""
    subject = subject_of(term, arguments)
    if not all(each.signs in RELATION_OF and region.facts.get(each.expr, ANY) <= each.signs for each in conditions):
        raise Undecided("a condition of an assumed value is not known to hold")
    if value.op == "given" and value.data[0] == subject:
        if any(argument.variables for argument in arguments):
            raise Undecided("a quantity that varies is not one number")
        return f"{subject} lies in {_bounds(value)}"
    if value == named(term, arguments):
        return f"{subject} is finite{_scope([value], region, conditions)}"
    return f"{subject} = {text(value)}{_scope([value, *arguments], region, conditions)}"


def cell_text(name: str, cell: Cell, show: Callable[[Expr], str] = text) -> str:
    above, below = ("<=" if cell.has_end(side) else "<" for side in (-1, 1))
    if cell.low.infinity:
        return f"all {name}" if cell.high.infinity else f"{name} {below} {show(cell.high)}"
    if cell.high.infinity:
        return f"{name} {above.replace('<', '>')} {show(cell.low)}"
    return f"{show(cell.low)} {above} {name} {below} {show(cell.high)}"


def _scope(exprs: list[Expr], region: Region, conditions: Sequence[Condition] = ()) -> str:
    exprs = exprs + [each.expr for each in conditions]
    names = frozenset().union(*(expr.variables for expr in exprs))
    cells = [cell_text(name, cell) for name, cell in region.cells.items() if name in names]
    cells += [f"{text(each.expr)} {RELATION_OF[each.signs]} 0" for each in conditions]
    given = {part for expr in exprs for part in expr.nodes(under_binders=True) if part.op == "given"}
    numbers = sorted(f"{'the constant ' if cells else ''}{part.data[0]} in {_bounds(part)}" for part in given)
    return (f" for {', '.join(cells)}" if cells else "") + (f", with {', '.join(numbers)}" if numbers else "")


def _bounds(given: Expr) -> str:
    return f"[{rational_text(given.data[1])}, {rational_text(given.data[2])}]"

"""From a claim to goals that imply it: one for each point and each open interval on which the sides are analytic.

This is trusted. Where a side has no value there is a hole instead of a goal, and a claim with a hole is not proved.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

import sympy
from sympy import Expr, S

from symsig.activation.pieces.cuts import Cutter, Known
from symsig.activation.pieces.holes import Hole
from symsig.certified.expressions import constants
from symsig.certified.expressions.reals import Between
from symsig.certified.piecewise import Piece
from symsig.certified.smooth import smooth
from symsig.certified.zeros import roots
from symsig.claims.regions import bounds
from symsig.claims.regions.covers import ALLOWED, Goal, Signs, Subject
from symsig.claims.regions.dependence import Dependence
from symsig.claims.regions.enclosed_terms import Profile, Scaled
from symsig.claims.terms import cells
from symsig.claims.terms.cells import Undefined
from symsig.claims.terms.evaluator import Evaluator, at_values
from symsig.claims.terms.measured import Average
from symsig.errors import DomainError, InputError, Undecided
from symsig.language.claims import Claim, Link
from symsig.syntax import terms
from symsig.syntax.scoping import free_variables, substituted
from symsig.syntax.terms import Name, Number, Quantity, Term
from symsig.syntax.traversal import children, map_children, walk

Cell = tuple[Expr, Expr]


@dataclass
class Layout:
    """The goals of one link, in the variable `variable`. Any other variable is a `Between` in them."""

    link: Link
    variable: str | None
    goals: list[Goal] = field(default_factory=list)
    holes: list[Hole] = field(default_factory=list)
    forms: dict[str, Expr] = field(default_factory=dict)


def range_of(claim: Claim, name: str, evaluator: Evaluator) -> list[Cell]:
    """Where the conditions on this variable alone hold. Raises `InputError` if that is nowhere."""
    own = [condition for condition in claim.conditions if free_variables(condition).keys() <= {name}]
    condition: Term = Number(Fraction(1))
    for part in reversed(own):
        condition = terms.Conditional(evaluator.reduced(part), condition, Number(Fraction(0)))
    if any(isinstance(node, Quantity | terms.Expectation) for node in walk(condition)):
        raise Undecided("a range in which a quantity varies is not supported")
    if found := cells.where_true(substituted(condition, {name: Name("x")})):
        return found
    message = f"No value of {name} is in this range, so the claim says nothing. Type the lower end first."
    raise InputError(message, claim.source, own[0].span)


def difference(link: Link, evaluator: Evaluator, variables: Mapping[str, Expr]) -> Term:
    """A finite term with the sign of left − right, and values put in for these variables."""
    left, right = children(evaluator.reduced(at_values(link.comparison, variables)))
    return terms.Sum((left, terms.Negation(right)))


def difference_at(link: Link, evaluator: Evaluator, variables: Mapping[str, Expr]) -> Expr:
    """Raises `Undefined` if a side has no value there."""
    try:
        return evaluator.value(difference(link, evaluator, variables))
    except DomainError as failure:
        if not variables:
            raise
        raise Undefined(failure.message.partition(". ")[0].rstrip(".")) from None
    except InputError as failure:
        if not variables:
            raise
        raise Undecided(failure.message.partition(". ")[0]) from None


def layout_of(claim: Claim, link: Link, evaluator: Evaluator) -> Layout:
    allowed = ALLOWED[link.comparison.operator]
    free = list(free_variables(link.comparison))
    if not free:
        try:
            return Layout(link, None, [Goal(smooth(difference_at(link, evaluator, {})), S.Zero, S.Zero, allowed)])
        except Undefined as failure:
            return Layout(link, None, holes=[Hole(S.Zero, S.Zero, str(failure))])

    in_sigma = [
        name
        for node in walk(link.comparison)
        if isinstance(node, Quantity) and node.arguments
        for name in free_variables(node.arguments[0])
    ]
    variable = next(name for name in (*in_sigma, "x", *free) if name in free)
    ranges = {name: range_of(claim, name, evaluator) for name in free}
    others = {name: Between(name, found[0][0], found[-1][1]) for name, found in ranges.items()}
    dependence = Dependence(evaluator, others.pop(variable))
    layout = Layout(link, variable, forms=dependence.forms)
    try:
        term = dependence.rewritten(difference(link, evaluator, others))
    except Undefined as failure:
        layout.holes += [Hole(*cell, str(failure)) for cell in ranges[variable]]
        return layout

    def exact_at(point: Expr) -> Expr:
        return difference_at(link, evaluator, {**others, variable: point})

    for left, right in ranges[variable]:
        parts = [] if left == right else list(_intervals(term, dependence, left, right))
        for item in _with_points(parts) if parts else [left]:
            if isinstance(item, Hole):
                layout.holes.append(item)
            elif isinstance(item, Piece):
                profile = Profile(term, item.left, item.right, exact_at, evaluator.settings)
                function = _plainest(profile) if item.phi is None else smooth(item.phi)
                layout.goals.append(Goal(function, item.left, item.right, allowed))
            elif _is_clear(profile := Profile(term, item, item, exact_at, evaluator.settings), allowed):
                layout.goals.append(Goal(profile, item, item, allowed))
            else:
                try:
                    layout.goals.append(Goal(smooth(exact_at(item)), item, item, allowed))
                except Undecided as failure:
                    layout.holes.append(Hole(item, item, str(failure), isinstance(failure, Undefined)))
    return layout


def _is_clear(point: Profile, allowed: Signs) -> bool:
    """Whether an enclosure will do at an isolated root. The exact value would take slow algebra at a kink."""
    with suppress(Undecided):
        if point.left.has(roots.Root):
            return bounds.signs_of(point.series(constants.enclose(point.left), 1)[0]) <= allowed
    return False


def _plainest(profile: Profile) -> Subject:
    """An ordinary expression, if the averages cancel."""
    with suppress(Undecided):
        if not profile.expr.has(Average):
            return smooth(profile.expr)
    return profile


def _with_points(parts: Sequence[Piece | Hole]) -> Iterator[Piece | Hole | Expr]:
    for index, part in enumerate(parts):
        if index:
            yield part.left
        yield part


def _intervals(term: Term, dependence: Dependence, left: Expr, right: Expr) -> Iterator[Piece | Hole]:
    """Consecutive open intervals. A part has no expression if averages in it vary."""
    cutter = Cutter(dependence.evaluator.source)
    zero = Number(Fraction(0))
    tests = [terms.Comparison(">", sigma, zero) for sigma in dependence.sigmas]
    tests += [terms.Comparison("!=", scale, zero) for scale in dependence.scales]
    for part in cutter.intervals(terms.Product((Number(Fraction(1)), *tests)), left, right):
        if isinstance(part, Hole):
            yield part
        elif part.phi != 1:
            is_shown = part.phi == 0 and not dependence.scales
            yield Hole(part.left, part.right, "σ is a standard deviation, and must be positive", is_shown)
        elif not any(isinstance(node, Scaled) for node in walk(term)):
            yield from cutter.intervals(term, part.left, part.right)
        else:
            found: Sequence[Piece | Hole] = [part]
            with suppress(Undecided):
                found = cutter.intervals(_skeleton(term), part.left, part.right)
            yield from (item if isinstance(item, Hole) else item.holding(None) for item in found)


def _skeleton(term: Term) -> Term:
    """With any number for each average, which shows the kinks and holes that do not depend on them."""
    if isinstance(term, Scaled):
        return Known(Between(term.label, -sympy.oo, sympy.oo))
    return map_children(term, _skeleton)


@dataclass(frozen=True)
class Refutation:
    """Values of the variables, in the claim's range, at which a link is shown to fail. There is no other kind."""

    claim: Claim
    link: Link
    witness: Mapping[str, Expr]
    evaluator: Evaluator

    def __post_init__(self) -> None:
        if not all(constants.sign(self.evaluator.value(part, self.witness)) for part in self.claim.conditions):
            raise Undecided("the witness is outside the range")
        sign = constants.sign(difference_at(self.link, self.evaluator, self.witness))
        if sign in ALLOWED[self.link.comparison.operator]:
            raise Undecided("the claim holds at the witness")

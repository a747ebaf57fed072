"""A verified cover as a short argument: the regions, and what settled each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

import sympy
from sympy import Expr, S

from symsig.certified.expressions import constants
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.reals import Labelled
from symsig.certified.smooth import Smooth, smooth
from symsig.certified.tails.ends import End
from symsig.certified.zeros import roots
from symsig.claims.account.wording import formula_text, leading_digits, region_text, short_point
from symsig.claims.regions import averages, covers, verifier
from symsig.claims.regions.covers import Cover, Goal, Region, Subject
from symsig.errors import Undecided

_RELATIONS = {signs: relation.replace("==", "=") for relation, signs in covers.ALLOWED.items()}


@dataclass(frozen=True)
class Step:
    """`depth` counts the steps that this one is a part of."""

    region: str
    argument: str
    depth: int = 0


def value_text(constant: Expr) -> str:
    """Its closed form if that is short, and its first digits."""
    if constant.is_Rational or constants.is_infinite(constant):
        return short_point(constant)
    form = None if constant.has(Labelled, roots.Root) else formula_text(constant)
    return " = ".join(text for text in (form, leading_digits(constant)) if text)


def goal_steps(goal: Goal, cover: Cover, variable: str | None) -> Iterator[Step]:
    """The argument is about d = left − right."""
    function = goal.function
    where = region_text(variable, goal.left, goal.right) if variable else "difference"
    if isinstance(function, Smooth) and function.is_constant and not isinstance(cover[0].reason, covers.Averaged):
        relation = _RELATIONS[verifier.signs_on(function, cover[0])]
        if relation == "=":
            yield Step(where, "d reduces to 0 by identities" if goal.left != goal.right else "d = 0 exactly")
        else:
            yield Step(where, f"d {relation} 0" + (f": it is {text}" if (text := value_text(function.form)) else ""))
        return
    writer = _Writer(variable or "x", "d")
    formula = formula_text(function.expr, writer.variable) if isinstance(function, Smooth) and variable else None
    steps = list(writer.cover(function, cover, 0))
    if sum(step.depth == 0 for step in steps) == 1:
        yield Step(where, (f"d = {formula}; " if formula else "") + steps[0].argument)
        yield from steps[1:]
    elif formula:
        yield Step(where, f"d = {formula}")
        yield from (Step(step.region, step.argument, step.depth + 1) for step in steps)
    else:
        yield from steps


@dataclass(frozen=True)
class _Writer:
    variable: str
    name: str

    def cover(self, function: Subject, cover: Cover, depth: int) -> Iterator[Step]:
        for is_plain, group in groupby(cover, key=lambda region: isinstance(region.reason, covers.Enclosure)):
            regions = list(group)
            if is_plain:
                yield self._enclosures(function, regions, depth)
            else:
                yield from (step for region in regions for step in self._region(function, region, depth))

    def _sign(self, function: Subject, region: Region) -> str:
        return f"{self.name} {_RELATIONS.get(verifier.signs_on(function, region, analytic=True), '!=')} 0"

    def _enclosures(self, function: Subject, regions: Sequence[Region], depth: int) -> Step:
        first, last = regions[0], regions[-1]
        where = region_text(self.variable, first.left, last.right, (first.left == first.right, last.left == last.right))
        boxes = [region for region in regions if region.left != region.right]
        signs = frozenset().union(*(verifier.signs_on(function, region) for region in regions))
        if not boxes:
            method = "by an enclosure"
        elif not isinstance(function, Smooth):
            method = "by enclosures of the averages for every σ"
        elif trend := _trend(function, boxes):
            slope = f"{_derivative(self.name, 1)} {'>=' if trend > 0 else '<='} 0"
            method = f"from its values at the ends, since {slope} by interval arithmetic"
        elif any(region.reason.order for region in boxes if isinstance(region.reason, covers.Enclosure)):
            method = "by Taylor bounds"
        else:
            method = "by interval arithmetic"
        count = f" on {len(boxes)} boxes" if len(boxes) > 1 else ""
        return Step(where, f"{self.name} {_RELATIONS[signs]} 0, {method}{count}", depth)

    def _region(self, function: Subject, region: Region, depth: int) -> Iterator[Step]:
        left, right, name = region.left, region.right, self.name
        where, sign = region_text(self.variable, left, right), self._sign(function, region)
        inner: list[tuple[str, Expr, Cover]] = []
        match region.reason:
            case covers.Exact():
                text = f"{sign} exactly" if " = " in sign else f"{sign}, by its exact value"
            case covers.Touching(side, order):
                point = short_point(right if side > 0 else left)
                zeros = " = ".join(_derivative(name, k) for k in range(order)) if order < 5 else ""
                zeros = f"{zeros} = 0" if zeros else f"{name} and its first {order - 1} derivatives are 0"
                text = f"{sign}: {zeros} at {point}, and {_derivative(name, order)} keeps one sign"
            case covers.Tail(side, size) if isinstance(function, Smooth):
                text = f"{sign}: {self._tail(function, End(right if side > 0 else left, side), size)}"
            case covers.Identity(0):
                text = f"{name} reduces to 0 by identities"
            case covers.Identity(order, point):
                lower = " = ".join(_derivative(name, k) for k in range(order))
                text = f"{_derivative(name, order)} reduces to 0 by identities, and {lower} = 0 at {short_point(point)}"
            case covers.Periodic(period, start, cover):
                yield Step(where, f"{name} has the period {short_point(period)}, so one period is enough", depth)
                yield from self.cover(function, (*start, *cover), depth + 1)
                return
            case covers.Rewritten(form, cover):
                yield Step(where, f"{name} = {formula_text(form, self.variable) or 'its normal form'}", depth)
                yield from self.cover(smooth(form), cover, depth + 1)
                return
            case covers.Parts(parts):
                text = f"{sign}, by the signs of its {'terms' if function.expr.is_Add else 'factors'}"
                inner = [("u", *pair) for pair in zip(verifier.operands(function.expr), parts, strict=True)]
            case covers.Cases(switch, cases):
                argument = formula_text(switch.args[0], self.variable) or "a kink's argument"
                text = f"{sign}, for each sign that {argument} may take"
                inner = [("u", inserted(function.expr, {switch: S(case)}), cover) for case, cover in cases]
            case covers.Averaged(method, parts):
                stein = ", Stein's identity" if method else ""
                text = f"{sign}: by linearity{stein} and symmetry, it has the sign of an average of h over z > 0"
                pieces = averages.even_part(function.expr, left, right, method)
                inner = [("h", expr, cover) for (_, _, expr), cover in zip(pieces, parts, strict=True)]
        yield Step(where, text, depth)
        for symbol, expr, cover in inner:
            writer = _Writer("z" if symbol == "h" else self.variable, symbol)
            formula = formula_text(expr, writer.variable)
            if formula and len(cover) > 1:
                yield Step(
                    region_text(writer.variable, cover[0].left, cover[-1].right), f"{symbol} = {formula}", depth + 1
                )
            for index, step in enumerate(writer.cover(smooth(expr), cover, depth + 1 + (len(cover) > 1))):
                prefix = f"{symbol} = {formula}; " if formula and len(cover) == 1 and not index else ""
                yield Step(step.region, prefix + step.argument, step.depth)

    def _tail(self, function: Smooth, end: End, size: int) -> str:
        envelope = function.envelope(end, size)
        position = sympy.Symbol("x")
        t = end.side * position if end.is_infinite else end.side / (end.point - position)
        leading = formula_text(envelope.split(1)[0].formula(t), self.variable) if envelope.terms else None
        towards = f"towards {self.variable} = {short_point(end.point)}"
        return f"{towards}, the leading term {leading} outweighs the rest" if leading else f"by its envelope {towards}"


def _trend(function: Smooth, boxes: Sequence[Region]) -> int:
    """The weak sign of the derivative, if that is what settled some of these enclosures and holds on all."""
    reasons = [box.reason for box in boxes if isinstance(box.reason, covers.Enclosure)]
    with suppress(Undecided):
        closures = (constants.closure(box.left, box.right, why.prec) for box, why in zip(boxes, reasons, strict=True))
        trends = {function.series(closure, 2)[1].weak_sign for closure in closures}
        return trends.pop() if len(trends) == 1 and any(why.order for why in reasons) else 0
    return 0


def _derivative(name: str, order: int) -> str:
    return name + "'" * order if order < 4 else f"{name}^({order})"

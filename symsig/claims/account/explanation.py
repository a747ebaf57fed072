"""A verified proof as a short argument: the regions, and what settled each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from symsig.claims.account.wording import cell_text, formula_text, leading_digits, region_text, relation, short_point
from symsig.claims.search.covering import Covering, Shown
from symsig.verify.algebra.expressions import Expr
from symsig.verify.algebra.signs import RELATIONS
from symsig.verify.meaning.regions import Cell, Region
from symsig.verify.rules import steps
from symsig.verify.rules.averages import HALF_LINE
from symsig.verify.rules.steps import Proof

_MOST_STEPS = 200
_IMAGES = {"exp": "exponentials", "power": "powers", "log": "logarithms", "sin": "sines"}


@dataclass(frozen=True)
class Step:
    """`depth` counts the steps that this one is a part of."""

    region: str
    argument: str
    depth: int = 0


def argument(covering: Covering) -> tuple[Step, ...]:
    found: list[Step] = []
    for index, link in enumerate(covering.claim.links):
        goal = f"d {link.comparison.operator} 0, for d = left - right in {link.text}"
        is_clipped = link.sides != (link.comparison.left, link.comparison.right)
        found.append(Step("to show", goal + ", with its rounding clipped where that keeps the sign of d" * is_clipped))
        found += dict.fromkeys(_quantities(covering)) if index == 0 else ()
        found += [step for shown in covering.shown if shown.link is link for step in _region(shown, covering)]
    rest = [Step("and so on", f"{len(found) - _MOST_STEPS} more steps, which the certificate holds")]
    return tuple(found if len(found) <= _MOST_STEPS else found[:_MOST_STEPS] + rest)


def _quantities(covering: Covering) -> Iterator[Step]:
    for lemma, region in covering.valued:
        if isinstance(lemma, steps.Valuation | steps.Integration | steps.Given):
            value = next(v for (term, own), v in reversed(list(region.values.items())) if own == lemma.arguments)
            how = "as assumed" if isinstance(lemma, steps.Given) else "from the pieces of its function"
            yield Step("quantity", f"{lemma.label} = {_value_text(value)}, {how}")


def _value_text(value: Expr) -> str:
    """Its formula if that is short, and the first digits of a constant."""
    if value.rational is not None or value.infinity:
        return short_point(value)
    is_plain = all(part.op not in ("given", "root") for part in value.nodes())
    texts = (
        formula_text(value) if is_plain or value.variables else None,
        None if value.variables else leading_digits(value),
    )
    return " = ".join(text for text in texts if text) or "a long formula"


def _region(shown: Shown, covering: Covering) -> Iterator[Step]:
    region, expr = shown.region, shown.expr
    where = region_text(region, covering.claim.variables, covering.valuer.search.hypotheses(region)) or "difference"
    sign = f"d {relation(RELATIONS[shown.link.comparison.operator])} 0"
    if not expr.variables and isinstance(shown.proof.step, steps.Evident | steps.Enclosure | steps.Identity):
        is_zero = region.signs(expr) == {0}
        yield Step(
            where,
            ("d reduces to 0 by identities" if region.cells else "d = 0 exactly")
            if is_zero
            else f"{sign}: it is {_value_text(expr)}",
        )
        return
    first, *others = _Writer(region, "d").proof(shown.proof, where, sign, 0)
    formula = formula_text(expr)
    if any(step.depth == 0 for step in others) or first.region != where:
        yield Step(where, f"d = {formula}" if formula else sign)
        yield from (Step(step.region, step.argument, step.depth + 1) for step in (first, *others))
    else:
        yield from (Step(where, (f"d = {formula}; " if formula else "") + first.argument), *others)


def _leaves(proof: Proof | None) -> list[steps.Step]:
    if proof is not None and isinstance(proof.step, steps.Split):
        return [leaf for part in proof.step.parts for leaf in _leaves(part)]
    return [] if proof is None else [proof.step]


def _is_plain(proof: Proof | None) -> bool:
    return all(isinstance(leaf, steps.Evident | steps.Enclosure | steps.Absurd) for leaf in _leaves(proof))


@dataclass(frozen=True)
class _Writer:
    """`name` is what the expression is called."""

    region: Region
    name: str

    def proof(self, proof: Proof, where: str, sign: str, depth: int) -> Iterator[Step]:
        step = proof.step
        if _is_plain(proof):
            facts = [
                lemma for lemma in proof.lemmas if isinstance(lemma, steps.Fact) and isinstance(step, steps.Evident)
            ]
            yield Step(where, f"{sign}, {'by the signs of its parts' if facts else _method(_leaves(proof))}", depth)
            for fact in facts:
                yield from self._inner(fact.proof, fact.expr, "u", where, f"u {relation(fact.signs)} 0", depth)
        elif {type(leaf) for leaf in _leaves(proof)} == {steps.Assumed, steps.Absurd}:
            yield Step(where, f"{sign}, as assumed on boxes that cover this case", depth)
        elif isinstance(step, steps.Split):
            yield from self._split(step, sign, depth)
        elif isinstance(step, steps.Cases):
            for signs, part in zip(step.signs, step.parts, strict=True):
                yield from self.proof(
                    part, f"{formula_text(step.expr) or 'an argument'} {relation(signs)} 0", sign, depth
                )
        else:
            yield Step(where, self._reason(step, sign), depth)
            yield from self._further(step, where, sign, depth)

    def _split(self, step: steps.Split, sign: str, depth: int) -> Iterator[Step]:
        whole = self.region.cells[step.variable]
        cells = [Cell(*pair) for pair in pairwise([whole.low, *step.points, whole.high])]
        tiles = [tile for cell in cells for tile in (cell, Cell(cell.high, cell.high, True, True))]
        for is_plain, run in groupby(zip(tiles, step.parts, strict=False), key=lambda pair: _is_plain(pair[1])):
            group = list(run)
            first, last = group[0][0], group[-1][0]
            if is_plain:
                leaves = [leaf for cell, part in group if cell.low != cell.high for leaf in _leaves(part)]
                where = cell_text(step.variable, Cell(first.low, last.high, first.has_low, last.has_high))
                yield Step(where, f"{sign}, {_method(leaves)}", depth)
            for cell, part in () if is_plain else group:
                inside = _Writer(self.region.within(step.variable, cell), self.name)
                yield from inside.proof(part, cell_text(step.variable, cell), sign, depth) if part else ()

    def _reason(self, step: steps.Step, sign: str) -> str:
        name = self.name
        match step:
            case steps.Touching(variable, side, order):
                zeros = " = ".join(_derivative(name, k) for k in range(order)) + " = 0"
                zeros = zeros if order < 5 else f"{name} and its first {order - 1} derivatives are 0"
                point = short_point(self.region.cells[variable].end(side))
                return f"{sign}: {zeros} at {point}, and {_derivative(name, order)} keeps one sign"
            case steps.Tail(variable, side):
                end = short_point(self.region.cells[variable].end(side))
                return f"{sign}: towards {variable} = {end}, its leading term outweighs the rest"
            case steps.Identity():
                return f"{name} reduces to 0 by identities"
            case steps.Assumed():
                return f"{sign}, as assumed"
            case steps.Parts(summands):
                return f"{sign}, " + ("in an equal form" if len(summands) == 1 else "by the signs of its parts")
            case steps.Increasing(function):
                return f"{sign}, since it has the sign of u, the difference of the {_IMAGES[function]} of its two sides"
            case steps.Slope(variable, anchor):
                return f"{sign}, from its value at {variable} = {short_point(anchor)} and the sign of its slope"
            case steps.Periodic(_, period):
                return f"{name} has the period {short_point(period)}, so one period is enough"
            case steps.Abstracted(variable, value):
                return f"{sign}, for every value {variable} of {formula_text(value) or 'one of its parts'}"
            case steps.Averaged(_, primitives):
                parts = ", integration by parts" if primitives else ""
                return f"{sign}: by linearity{parts} and symmetry, it has the sign of an average of h"
        return sign

    def _further(self, step: steps.Step, where: str, sign: str, depth: int) -> Iterator[Step]:
        match step:
            case steps.Parts(summands, proofs):
                for summand, proof in zip(summands, proofs, strict=True):
                    yield from self._inner(proof, summand, "u", where, "u keeps its sign", depth)
            case steps.Increasing(proof=proof):
                yield from self._inner(proof, None, "u", where, sign.replace(self.name, "u", 1), depth)
            case steps.Slope(variable, anchor, start, slope):
                yield from self._inner(start, None, self.name, f"{variable} = {short_point(anchor)}", "it holds", depth)
                yield from self._inner(slope, None, f"{self.name}'", where, "the slope keeps its sign", depth)
            case steps.Periodic(variable, period, proof):
                yield from self._on(variable, Cell(period / -4, period), proof, self.name, sign, depth)
            case steps.Abstracted(variable, _, form, proof):
                yield Step(
                    f"all such {variable}",
                    f"{formula_text(form) or self.name} keeps its sign, {_method(_leaves(proof))}",
                    depth + 1,
                )
            case steps.Averaged(tiling=tiling):
                for ends, proof in zip(
                    pairwise([HALF_LINE.low, *tiling.points, HALF_LINE.high]), tiling.tiles[::2], strict=True
                ):
                    yield from self._on(tiling.variable, Cell(*ends), proof, "h", "h keeps its sign", depth)

    def _on(self, variable: str, cell: Cell, proof: Proof, name: str, sign: str, depth: int) -> Iterator[Step]:
        return _Writer(self.region.within(variable, cell), name).proof(
            proof, cell_text(variable, cell), sign, depth + 1
        )

    def _inner(self, proof: Proof, expr: Expr | None, name: str, where: str, sign: str, depth: int) -> Iterator[Step]:
        formula = formula_text(expr) if expr else None
        first, *others = _Writer(self.region, name).proof(proof, where, sign, depth + 1)
        yield from (
            Step(first.region, (f"{name} = {formula}; " if formula else "") + first.argument, first.depth),
            *others,
        )


def _method(leaves: Sequence[steps.Step]) -> str:
    if leaves and all(isinstance(leaf, steps.Absurd) for leaf in leaves):
        return "since no point of this case lies there"
    has_order = any(not isinstance(leaf, steps.Evident | steps.Absurd) and getattr(leaf, "order", 1) for leaf in leaves)
    method = "by Taylor bounds" if has_order else "by interval arithmetic" if leaves else "by its value"
    return method + (f" on {len(leaves)} boxes" if len(leaves) > 1 else "")


def _derivative(name: str, order: int) -> str:
    return name + "'" * order if order < 4 else f"{name}^({order})"

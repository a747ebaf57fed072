"""sup and inf on a bounded range. Taylor models give the value, and say where algebra has to look for its form."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce

import sympy

from symsig.activation import Activation
from symsig.activation.pieces.structure import structure_of
from symsig.activation.reading.sources import Reading
from symsig.arithmetic.interval import Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.reals import Real, first_look
from symsig.certified.extremes.branches import NAME, Branch, branches, with_negatives
from symsig.certified.extremes.peaks import Candidate, Peak, Supremum
from symsig.claims.terms import extremes, quantities
from symsig.claims.terms.extremes import Extreme, Place
from symsig.claims.terms.measured import measure
from symsig.claims.terms.settings import Settings
from symsig.claims.terms.translation import Translator
from symsig.coordinates.signature import shape
from symsig.errors import Undecided
from symsig.runtime.budget import limited
from symsig.syntax.terms import Call, Quantity, Term
from symsig.syntax.traversal import children
from symsig.values import Value
from symsig.verify.algebra import calculus, normal_form
from symsig.verify.algebra.expressions import Expr
from symsig.verify.algebra.polynomials import coefficients
from symsig.verify.bounds.enclosures import constant_signs, enclose

_SPARE_BITS = 96  # of a number that is known through enclosures alone
_LONGEST_FOR_ALGEBRA = 32  # parts of an expression
_MOST_BRANCHES_FOR_ALGEBRA = 200
_WORK_FOR_A_LONG_FORM = 400_000
_MOST_WINDOWS = 4
_MOST_PLACES = 40
_BITS_OF_A_PLACE = 40  # two peaks that agree to so many count as one


def extreme_value(
    node: Quantity,
    ends: tuple[sympy.Expr, sympy.Expr],
    held: Callable[[], Reading],
    settings: Settings,
) -> tuple[sympy.Expr, Extreme | None]:
    """The value, and where it lies if that is found. `held` gives the function, held constant outside the range.

    Raises `Undecided` where the models fall short, as at a pole.
    """
    extreme = _Extreme(node.name, node.function, *ends, settings)
    first = extreme.value(quantities.FIRST_ACCURACY)

    def compute(accuracy: Accuracy) -> Value:
        with suppress(Undecided):
            return first if accuracy == quantities.FIRST_ACCURACY else extreme.value(accuracy)
        return shape.extreme(Activation(held()), extreme.direction, accuracy)

    value = measure(node.label, extreme.key, compute, settings, quantities.FIRST_ACCURACY)
    try:
        found = extreme.located(value, held)
    except Undecided:
        return value, None
    form = value if found.value is value else quantities.confirmed(found.value, value)
    return value if form is None else form, replace(found, value=form)


class _Extreme:
    """Of a term in x. Raises `Undecided` if its branches are not found."""

    def __init__(self, name: str, function: Term, low: sympy.Expr, high: sympy.Expr, settings: Settings) -> None:
        self.name, self.direction, self.settings = name, 1 if name == "sup" else -1, settings
        self._translator = Translator(settings.accuracy.bits + _SPARE_BITS)
        self._ends = self._translator.from_sympy(low, {}), self._translator.from_sympy(high, {})
        is_size = name == "sup" and isinstance(function, Call) and function.name == "abs"  # that needs no guards
        inner = children(function)[0] if is_size else function
        found = branches(inner, *self._ends, lambda known: self._translator.from_sympy(known.value, {}))
        self._branches = with_negatives(found) if is_size else found
        self._search = Supremum(self._branches, self.direction, is_patient=False)
        self.key = sympy.Tuple(sympy.Symbol(f"{name} {_digest(self._branches)}"), *self._translator.originals.values())

    def value(self, accuracy: Accuracy) -> Value:
        return accuracy.certified(self._search.enclosure(accuracy.bits + 4) * self.direction)

    def located(self, value: sympy.Expr, held: Callable[[], Reading]) -> Extreme:
        """Raises `Undecided`."""
        survivors = self._search.survivors()

        def by_algebra() -> Extreme:
            reading, windows = held(), [map(constants.rational, window) for window in self._windows(survivors)]
            structures = [structure_of(reading.term, reading.source, low, high) for low, high in windows]
            return extremes.locate(structures, self.name, first_look(value), self.settings.accuracy.bits)

        long = [each.expr for each in survivors if len(list(each.expr.nodes())) > _LONGEST_FOR_ALGEBRA]
        if len(self._branches) <= _MOST_BRANCHES_FOR_ALGEBRA and all(coefficients(expr, NAME) for expr in long):
            with suppress(Undecided):
                return limited(by_algebra, 0.5, _WORK_FOR_A_LONG_FORM if long else math.inf)
        return self._by_peaks(survivors, value)

    def _windows(self, survivors: Sequence[Candidate]) -> list[tuple[Fraction, Fraction]]:
        """Open intervals with round ends, which hold the survivors with room to spare."""
        unit = Fraction(2) ** (enclose(self._ends[1] - self._ends[0], 256).exponent - 8)
        windows: list[tuple[Fraction, Fraction]] = []
        for low, high in sorted(each.stretch.span(256).fractions() for each in survivors):
            start, stop = (low // unit - 1) * unit, (high // unit + 2) * unit
            if windows and start <= windows[-1][1]:
                start, stop = windows[-1][0], max(stop, windows.pop()[1])
            windows.append((start, stop))
        return windows if len(windows) <= _MOST_WINDOWS else [(windows[0][0], windows[-1][1])]

    def _by_peaks(self, survivors: Sequence[Candidate], value: sympy.Expr) -> Extreme:
        peaks = [each for each in survivors if isinstance(each, Peak)]
        if len(peaks) < len(survivors) or not all(peak.is_placed for peak in peaks) or len(peaks) > _MOST_PLACES:
            raise Undecided("the places of the extreme were not listed")
        levels = {peak: _level(peak) for peak in peaks if peak.distance is None or peak.distance.is_zero}
        places = dict(self._fixed_places(levels))
        moving = self._moving_places([peak for peak in peaks if peak not in levels])
        first = next(iter(places.values()), None)
        exact = value if len(places) + len(moving) == 1 else None
        if first and not moving and all(level and normal_form.is_zero(level - first) for level in places.values()):
            exact = self._translator.to_sympy(first * self.direction, {})
        order = sorted([*places, *moving], key=lambda place: first_look(place.point).fractions())
        return Extreme(exact, tuple(order))

    def _fixed_places(self, levels: dict[Peak, Expr | None]) -> Iterator[tuple[Place, Expr | None]]:
        """A limit is left out if the function takes that very value at the point."""
        taken = {peak.stretch.low: level for peak, level in levels.items() if peak.stretch.low == peak.stretch.high}
        for peak, level in levels.items():
            point, is_point = peak.stretch.point(peak.share), peak.stretch.low == peak.stretch.high
            side = 0 if is_point or peak.share.denominator > 1 else 1 if peak.share else -1
            if not (side and level and (own := taken.get(point)) and normal_form.is_zero(own - level)):
                yield Place(self._translator.to_sympy(point, {}), side), level

    def _moving_places(self, peaks: Sequence[Peak]) -> list[Place]:
        """One peak can lie on the border of two stretches."""
        groups: list[tuple[Interval, list[Peak]]] = []
        for peak in peaks:
            near = self._search.position(peak, _BITS_OF_A_PLACE)
            if (group := next((members for seen, members in groups if not (seen - near).sign), None)) is None:
                groups.append((near, group := []))
            group.append(peak)

        def position(group: list[Peak]) -> Callable[[Accuracy], Value]:
            return lambda accuracy: accuracy.refined(
                lambda bits: reduce(Interval.hull, [self._search.position(peak, bits) for peak in group]),
                "the place could not be narrowed",
            )

        keys = (sympy.Tuple(self.key, *map(constants.rational, near.fractions())) for near, _ in groups)
        most = self.settings.most_bits
        return [Place(Real(NAME, key, position(group), most)) for key, (_, group) in zip(keys, groups, strict=True)]


def _level(peak: Peak) -> Expr | None:
    """The exact value of a peak whose place is known exactly, unless it is a limit of the form 0/0."""
    at_peak = partial(calculus.substituted, values={NAME: peak.stretch.point(peak.share)})
    has_value = all(constant_signs(at_peak(part)) <= signs for part, signs in calculus.conditions(peak.expr))
    return at_peak(peak.expr) if has_value else None


def _digest(found: Sequence[Branch]) -> str:
    """The same for equal branches in any order."""
    known: dict[Expr | None, str] = {None: ""}

    def of(expr: Expr | None) -> str:
        if expr not in known and expr:
            data = [d if isinstance(d, str) else f"{d.numerator:x}/{d.denominator:x}" for d in expr.data]
            known[expr] = hashlib.sha256(repr((expr.op, data, [*map(of, expr.args)])).encode()).hexdigest()
        return known[expr]

    rows = [(of(b.low), of(b.high), of(b.expr), [(of(expr), sorted(signs)) for expr, signs in b.guards]) for b in found]
    return hashlib.sha256(repr(sorted(rows)).encode()).hexdigest()

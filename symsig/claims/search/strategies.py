"""The search for a cover or a counterexample. Nothing here is trusted: the verifier checks whatever it proposes."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import sympy
from sympy import Expr, S

from symsig.arithmetic.interval import COARSE
from symsig.certified.expressions import constants, priced
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import Switch, varies
from symsig.certified.smooth import Smooth, smooth
from symsig.certified.tails import oscillation
from symsig.certified.zeros import roots
from symsig.claims.regions import averages, covers, verifier
from symsig.claims.regions.covers import ANY, Cover, Goal, Reason, Region
from symsig.claims.search import splitting
from symsig.claims.search.splitting import Box, Counterexample
from symsig.claims.terms.measured import Average
from symsig.errors import Undecided
from symsig.runtime.budget import limited

MOST_BOXES = 4000

_FIRST_BOXES = 150  # before other forms of the function are tried
_BOXES_FOR_A_PART = 200
_DEEPEST_NESTING = 6
_LARGEST_TO_FACTOR = 120  # operations
_WORK_TO_FACTOR = 2_000_000


class Search:
    """One goal's search. `open` holds the boxes that are not settled, also after the search was cut short."""

    def __init__(self, goal: Goal, nesting: int = 0, analytic: bool = True, boxes: int = MOST_BOXES) -> None:
        self.goal, self.nesting, self.analytic, self.boxes = goal, nesting, analytic, boxes
        self.open: deque[Box] = deque([Box(goal.left, goal.right)])
        self._settled: list[Region] = []
        self._abandoned: list[Box] = []

    @property
    def remaining(self) -> list[Box]:
        return [*self._abandoned, *self.open]

    def run(self) -> Cover:
        """Raises `Counterexample`, or `Undecided`."""
        goal = self.goal
        if goal.left == goal.right:
            return (self._point(),)
        splitting.probe(goal)
        for strategy in (self._at_once, self._identity, self._averaged, self._periodic):
            if cover := self._attempt(strategy):
                return cover
        if goal.allowed == {0} and not self.nesting:
            splitting.probe_ends(goal)
        if goal.allowed == {0} and not (isinstance(goal.function, Smooth) and goal.function.is_rough):
            raise Undecided("no identity reduces the difference of the sides to 0")

        if not splitting.oscillates(goal) and self._bisect(min(_FIRST_BOXES, self.boxes)):
            return splitting.in_order(self._settled)
        for strategy in (self._by_parts, self._simpler, self._factored, self._by_cases):
            if cover := self._attempt(strategy):
                return cover
        if self._bisect(self.boxes):
            return splitting.in_order(self._settled)
        raise Undecided("the budget of boxes was spent" if self.open else "no argument applies there")

    def _attempt(self, strategy: Callable[[], Iterator[Reason]]) -> Cover | None:
        with suppress(Undecided):
            for reason in strategy():
                if self._holds(region := Region(self.goal.left, self.goal.right, reason)):
                    return (region,)
        return None

    def _holds(self, region: Region) -> bool:
        return verifier.signs_on(self.goal.function, region, self.analytic) <= self.goal.allowed

    def _point(self) -> Region:
        goal = self.goal
        with suppress(Undecided):
            return splitting.point_region(goal, goal.left, quick=True)
        cover = self._attempt(self._averaged)
        return cover[0] if cover else splitting.point_region(goal, goal.left)

    def _bisect(self, count: int) -> bool:
        """Works through the boxes, the widest first. True once all are settled."""
        for _ in range(count):
            if not self.open:
                break
            box = self.open[0]
            regions = (Region(box.left, box.right, reason) for reason in self._reasons(box))
            if region := next(filter(self._holds, regions), None):
                self._settled.append(region)
            elif halves := splitting.halves(self.goal, box):
                self._settled.append(halves[1])
                self.open += (halves[0], halves[2])
            else:
                self._abandoned.append(box)
            self.open.popleft()
        return not self.remaining

    def _reasons(self, box: Box) -> Iterator[Reason]:
        function = self.goal.function
        yield from splitting.plain_reasons(function, box)
        if not (isinstance(function, Smooth) and self.nesting < _DEEPEST_NESTING):
            return
        if function.is_rough and box.is_bounded and self.analytic:
            with suppress(Undecided):
                switch = splitting.innermost_switch(function)
                if box.is_short and len(signs := verifier.steady_signs(switch, box.left, box.right)) == 1:
                    branch = smooth(inserted(function.expr, {switch: S(min(signs))}))
                    goal = Goal(branch, box.left, box.right, self.goal.allowed)
                    yield covers.Cases(switch, ((min(signs), self._inner(goal, analytic=True).run()),))
        elif not box.is_bounded and box.depth == 4 and self.analytic:
            far = self._inner(replace(self.goal, left=box.left, right=box.right), self.analytic)
            for strategy in (far._factored, far._by_parts, far._by_cases):
                with suppress(Undecided):
                    yield from strategy()

    def _inner(self, goal: Goal, analytic: bool = False) -> Search:
        if self.nesting >= _DEEPEST_NESTING:
            raise Undecided("the argument is nested too deeply")
        return Search(goal, self.nesting + 1, analytic, _BOXES_FOR_A_PART)

    def _part(self, expr: Expr, allowed: covers.Signs) -> Cover:
        """A cover for another function on the goal's interval. A counterexample to that says nothing of the goal."""
        return _without_counterexample(self._inner(Goal(smooth(expr), self.goal.left, self.goal.right, allowed)))

    def _at_once(self) -> Iterator[Reason]:
        yield covers.Enclosure(0, COARSE)

    def _identity(self) -> Iterator[Reason]:
        function, left, right = self.goal.function, self.goal.left, self.goal.right
        if not isinstance(function, Smooth) or 0 not in self.goal.allowed:
            return
        if function.is_constant or splitting.may_vanish(function, left, right):
            yield covers.Identity(0, S.Zero)
            points = [S.Zero, S.One, S.NegativeOne, constants.rational(roots.interior_point(left, right))]
            yield from (covers.Identity(order, point) for order in (1, 2) for point in dict.fromkeys(points))

    def _averaged(self) -> Iterator[Reason]:
        goal = self.goal
        if self.nesting or not goal.function.expr.has(Average):
            return
        sides = [{0}] if goal.allowed == {0} else [{0, sign} for sign in goal.allowed - {0}]
        for method in averages.methods(goal.function.expr):
            for allowed in map(frozenset, sides):
                with suppress(Undecided):
                    pieces = averages.even_part(goal.function.expr, goal.left, goal.right, method)
                    searches = [self._inner(Goal(smooth(expr), a, b, allowed), True) for a, b, expr in pieces]
                    yield covers.Averaged(method, tuple(map(_without_counterexample, searches)))

    def _periodic(self) -> Iterator[Reason]:
        goal = self.goal
        if not isinstance(goal.function, Smooth) or oscillation.periodic_profile(goal.function.expr) is None:
            return
        wave = oscillation.as_wave(goal.function.expr)
        period = 2 * sympy.pi / wave.frequency if wave else S.Zero
        if Box(goal.left, goal.right).is_bounded and constants.compare(goal.right - goal.left, 4 * period) < 0:
            return
        try:
            searches = [self._inner(replace(goal, left=S.Zero, right=end), self.analytic) for end in (S.Zero, period)]
            for search in searches:
                search.boxes = self.boxes
            yield covers.Periodic(period, searches[0].run(), searches[1].run())
        except Counterexample as found:
            middle = constants.rational(roots.interior_point(goal.left, goal.right))
            turns = int(constants.enclose(middle / period).fractions()[0])
            shifted = (found.point + (turns + more) * period for more in (0, 1, -1, 2, -2))
            raise Counterexample(next(p for p in shifted if Box(goal.left, goal.right).holds(p))) from None

    def _rewritten(self, rewrite: Callable[[Expr], Expr], is_better: Callable[[Expr], bool]) -> Iterator[Reason]:
        function = self.goal.function
        if isinstance(function, Smooth) and self.analytic and sympy.count_ops(function.expr) <= _LARGEST_TO_FACTOR:
            with suppress(sympy.polys.polyerrors.BasePolynomialError):
                form = limited(lambda: rewrite(function.expr), most=_WORK_TO_FACTOR)
                if smooth(form) is not function and is_better(form):
                    yield covers.Rewritten(form, self._part(form, self.goal.allowed))

    def _simpler(self) -> Iterator[Reason]:
        return self._rewritten(
            priced.expand, lambda form: sympy.count_ops(form) < sympy.count_ops(self.goal.function.expr)
        )

    def _factored(self) -> Iterator[Reason]:
        def is_product(form: Expr) -> bool:
            return not form.is_Add and not form.as_coeff_Mul()[1].is_Add

        return self._rewritten(priced.factor, is_product) if self.goal.function.expr.is_Add else iter(())

    def _by_parts(self) -> Iterator[Reason]:
        goal = self.goal
        expr = goal.function.expr
        parts = verifier.operands(expr) if isinstance(goal.function, Smooth) else ()
        if not parts or goal.allowed == {0}:
            return
        signs = [splitting.typical_sign(smooth(part), goal.left, goal.right) for part in parts]
        if expr.is_Add and (len(set(signs)) > 1 or signs[0] not in goal.allowed):
            return
        found = []
        for part, sign in zip(parts, signs, strict=True):
            with suppress(Undecided):
                if 0 not in goal.allowed or not varies(part) or part.as_base_exp()[1].is_negative:
                    found.append(self._part(part, frozenset({sign})))
                    continue
            found.append(self._part(part, frozenset({0, sign})))
        yield covers.Parts(tuple(found))

    def _by_cases(self) -> Iterator[Reason]:
        function = self.goal.function
        if isinstance(function, Smooth) and function.is_rough:
            switch: Switch = splitting.innermost_switch(function)
            branches = ((sign, inserted(function.expr, {switch: S(sign)})) for sign in sorted(ANY))
            yield covers.Cases(switch, tuple((sign, self._part(expr, self.goal.allowed)) for sign, expr in branches))


def _without_counterexample(search: Search) -> Cover:
    try:
        return search.run()
    except Counterexample:
        raise Undecided("a part does not keep its sign") from None

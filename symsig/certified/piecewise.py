"""Functions of x that are given piece by piece, and their algebra.

Nothing here evaluates a number. The order of two points comes from `compare`, the sign oracle: enclosures where the
points are constants, and the facts of a case where they hold parameters. Each operation takes about n·log n
comparisons for n pieces.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, cmp_to_key
from itertools import pairwise

import sympy
from sympy import Expr, S

from symsig.certified.expressions import constants, priced
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import x
from symsig.certified.smooth import Smooth, smooth
from symsig.runtime.caches import remembered_property

FEW_OPERANDS = 8
"""A longer sum is taken in halves, so that no piece of the result has to look at every operand."""


@dataclass(frozen=True)
class Piece:
    """φ on the open interval from `left` to `right` or, where they are equal, at that point. It unpacks as the three.

    An end is exact, infinite or an isolated root.
    """

    left: Expr
    right: Expr
    phi: Expr

    def __iter__(self) -> Iterator[Expr]:
        return iter((self.left, self.right, self.phi))

    def holding(self, phi: Expr) -> Piece:
        """Another expression between the same ends."""
        return Piece(self.left, self.right, phi)

    @remembered_property
    def dphi(self) -> Expr:
        return priced.diff(self.phi, x)

    @remembered_property
    def d2phi(self) -> Expr:
        return priced.diff(self.dphi, x)

    @cached_property
    def function(self) -> Smooth:
        """φ in the form that enclosures are computed from."""
        return smooth(self.phi)


class Piecewise:
    """Pieces that do not overlap, from left to right. The function is zero where there is none.

    `compare` gives the sign of the difference of two points, either of which may be infinite.
    """

    def __init__(self, pieces: Iterable[Piece], compare: Callable[[Expr, Expr], int] = constants.compare) -> None:
        self.pieces, self.compare = tuple(pieces), compare

    def __iter__(self) -> Iterator[Piece]:
        return iter(self.pieces)

    def __len__(self) -> int:
        return len(self.pieces)

    def __getitem__(self, index: int) -> Piece:
        return self.pieces[index]

    def map(self, change: Callable[[Piece], Expr]) -> Piecewise:
        return Piecewise((piece.holding(change(piece)) for piece in self), self.compare)

    def around(self, point: Expr) -> Piece | None:
        """The piece that has the point strictly inside."""
        index = bisect_left(self.pieces, 0, key=lambda piece: self.compare(piece.right, point))
        if index < len(self) and self.compare(self[index].left, point) < 0 < self.compare(self[index].right, point):
            return self[index]
        return None

    def within(self, low: Expr, high: Expr) -> Piecewise:
        """The restriction to an open interval."""
        kept = [piece for piece in self if self.compare(low, piece.right) < 0 < self.compare(high, piece.left)]
        if kept and self.compare(low, kept[0].left) >= 0:
            kept[0] = replace(kept[0], left=low)
        if kept and self.compare(high, kept[-1].right) <= 0:
            kept[-1] = replace(kept[-1], right=high)
        return Piecewise(kept, self.compare)

    def pulled_back(self, scale: Expr, shift: Expr = S.Zero) -> Piecewise:
        """x ↦ f(scale·x + shift), for a scale that is not zero."""
        direction = self.compare(scale, S.Zero)

        def moved(piece: Piece) -> Piece:
            ends = (piece.left, piece.right)[::direction]
            left, right = (direction * end if constants.is_infinite(end) else (end - shift) / scale for end in ends)
            return Piece(left, right, inserted(piece.phi, {x: scale * x + shift}))

        return Piecewise(map(moved, self.pieces[::direction]), self.compare)

    def folded(self, centre: Expr = S.Zero) -> Piecewise:
        """f(centre + x) + f(centre − x) for x > 0."""
        return total([self.pulled_back(side, centre).within(S.Zero, sympy.oo) for side in (S.One, S.NegativeOne)])


def aligned(functions: Sequence[Piecewise]) -> Iterator[tuple[Expr, Expr, list[Expr]]]:
    """The common refinement, from the first end of any piece to the last, with the expression of each function."""
    first = functions[0]
    if all(len(each) == 1 and (each[0].left, each[0].right) == (first[0].left, first[0].right) for each in functions):
        yield first[0].left, first[0].right, [each[0].phi for each in functions]
        return

    # Each end that is passed takes its function one step along 0, φ₁, 0, φ₂, ..., 0.
    owners: dict[Expr, list[int]] = defaultdict(list)
    for index, function in enumerate(functions):
        for piece in function:
            owners[piece.left].append(index)
            owners[piece.right].append(index)
    cuts: list[tuple[Expr, list[int]]] = []
    for point in sorted(owners, key=cmp_to_key(first.compare)):
        if not cuts or first.compare(cuts[-1][0], point):
            cuts.append((point, []))
        cuts[-1][1].extend(owners[point])

    passed = [0] * len(functions)
    for (left, advancing), (right, _) in pairwise(cuts):
        for index in advancing:
            passed[index] += 1
        yield left, right, [each[n // 2].phi if n % 2 else S.Zero for each, n in zip(functions, passed, strict=True)]


def combined(operation: Callable[..., Expr], functions: Sequence[Piecewise]) -> Piecewise:
    """The operation, applied to the functions' expressions on each piece of their common refinement."""
    return Piecewise((Piece(a, b, operation(*operands)) for a, b, operands in aligned(functions)), functions[0].compare)


def total(functions: Sequence[Piecewise]) -> Piecewise:
    if len(functions) > FEW_OPERANDS:
        half = len(functions) // 2
        functions = [total(functions[:half]), total(functions[half:])]
    return combined(sympy.Add, functions)

"""What the search hands to the verifier: a cover of a goal's interval, with a reason for each region.

These are plain data and assert nothing. A reason only names the argument that the verifier is to carry out.
"""

from __future__ import annotations

from dataclasses import dataclass
from types import MappingProxyType

from sympy import Expr

from symsig.certified.smooth import Smooth
from symsig.claims.regions.enclosed_terms import Profile

Signs = frozenset[int]
Subject = Smooth | Profile

ANY: Signs = frozenset({-1, 0, 1})
ALLOWED = MappingProxyType(
    {"<": frozenset({-1}), "<=": frozenset({-1, 0}), "==": frozenset({0})}
    | {">": frozenset({1}), ">=": frozenset({0, 1}), "!=": frozenset({-1, 1})}
)
"""The signs of left − right for which a comparison holds."""


@dataclass(frozen=True)
class Goal:
    """The function takes only `allowed` signs on the open interval or, where `left` equals `right`, at that point."""

    function: Subject
    left: Expr
    right: Expr
    allowed: Signs


@dataclass(frozen=True)
class Reason:
    pass


@dataclass(frozen=True)
class Region:
    """An open interval, or a point where `left` equals `right`."""

    left: Expr
    right: Expr
    reason: Reason


Cover = tuple[Region, ...]
"""From left to right: open intervals, and between each two the point that they share."""


@dataclass(frozen=True)
class Exact(Reason):
    """At a point: the sign of the exact value."""


@dataclass(frozen=True)
class Enclosure(Reason):
    """Interval arithmetic at `prec` bits, on a Taylor form of this order."""

    order: int
    prec: int


@dataclass(frozen=True)
class Touching(Reason):
    """At the end on this side the function vanishes to this order, and the next derivative keeps a strict sign."""

    side: int
    order: int
    prec: int


@dataclass(frozen=True)
class Tail(Reason):
    """The envelope of `size` terms, towards the infinite or singular end on this side."""

    side: int
    size: int


@dataclass(frozen=True)
class Identity(Reason):
    """The derivative of this order reduces to 0, and the lower ones vanish at `point`."""

    order: int
    point: Expr


@dataclass(frozen=True)
class Periodic(Reason):
    """The function has this period. `start` and `cover` cover 0 and the rest of one period."""

    period: Expr
    start: Cover
    cover: Cover


@dataclass(frozen=True)
class Rewritten(Reason):
    """The function equals `form`, which `cover` covers."""

    form: Expr
    cover: Cover


@dataclass(frozen=True)
class Parts(Reason):
    """The function is a sum, product or power. There is a cover for each term, each factor, or the base."""

    covers: tuple[Cover, ...]


@dataclass(frozen=True)
class Cases(Reason):
    """A cover for each sign that the argument of `switch` may take on the region."""

    switch: Expr
    covers: tuple[tuple[int, Cover], ...]


@dataclass(frozen=True)
class Averaged(Reason):
    """The function is one Gaussian average, after the `method` of `averages.even_part`. Each piece has a cover."""

    method: int
    covers: tuple[Cover, ...]

"""A proof as plain data. These records assert nothing: each names an argument for the verifier to carry out.

A proof speaks of a region, and of either the whole claim or the sign of one expression d there.
"""

from __future__ import annotations

from dataclasses import dataclass

from symsig.verify.algebra.expressions import Expr
from symsig.verify.algebra.signs import Signs


@dataclass(frozen=True)
class Step:
    pass


@dataclass(frozen=True)
class Proof:
    """Each lemma adds to what is known of the region, for the later ones and for the step."""

    step: Step
    lemmas: tuple[Lemma, ...] = ()


@dataclass(frozen=True)
class Lemma:
    pass


@dataclass(frozen=True)
class Fact(Lemma):
    """The expression has a value, and one of these signs."""

    expr: Expr
    signs: Signs
    proof: Proof


@dataclass(frozen=True)
class Tiling:
    """A new variable is cut at the points. There is a proof for each interval, and between them for each point."""

    variable: str
    points: tuple[Expr, ...]
    tiles: tuple[Proof, ...]


@dataclass(frozen=True)
class Valuation(Lemma):
    """The quantity with this text, at these values of its free variables, is worked out from its pieces.

    Under E[...], the variable of the tiling is shift + scale·G. With `closed`, each piece of a mean that is a
    polynomial times exponentials is integrated exactly.
    """

    label: str
    arguments: tuple[Expr, ...]
    tiling: Tiling
    shift: Expr
    scale: Expr
    closed: bool


@dataclass(frozen=True)
class Integration(Lemma):
    """The integral with this text is worked out from its pieces, each with a primitive or else left to the panels."""

    label: str
    arguments: tuple[Expr, ...]
    tiling: Tiling
    primitives: tuple[Expr | None, ...]


@dataclass(frozen=True)
class Condition:
    """One of a region's facts."""

    expr: Expr
    signs: Signs


@dataclass(frozen=True)
class Given(Lemma):
    """The quantity is assumed to have this value where the conditions hold, as `statement` says."""

    label: str
    arguments: tuple[Expr, ...]
    value: Expr
    statement: str
    conditions: tuple[Condition, ...] = ()


# Steps that divide the region.


@dataclass(frozen=True)
class Split(Step):
    """A proof for each interval, and between them for each point. A point without one joins the interval before it."""

    variable: str
    points: tuple[Expr, ...]
    parts: tuple[Proof | None, ...]


@dataclass(frozen=True)
class Threshold(Step):
    """A proof for the values below the point, and one for the others."""

    variable: str
    point: Expr
    below: Proof
    onward: Proof


@dataclass(frozen=True)
class Cases(Step):
    """A proof for each part of the region in which the expression has certain signs."""

    expr: Expr
    signs: tuple[Signs, ...]
    parts: tuple[Proof, ...]


@dataclass(frozen=True)
class Solved(Step):
    """The variable equals `value` throughout the region, and is replaced by it."""

    variable: str
    value: Expr
    proof: Proof


@dataclass(frozen=True)
class Absurd(Step):
    """The region is empty: what is known leaves no sign for the expression."""

    expr: Expr


# Steps that settle it.


@dataclass(frozen=True)
class Evident(Step):
    """By what is known, the rules of signs, and plain interval arithmetic."""


@dataclass(frozen=True)
class Enclosure(Step):
    """By a Taylor form of this order, at `prec` bits."""

    order: int
    prec: int


@dataclass(frozen=True)
class Touching(Step):
    """At the end on this side d vanishes to this order, exactly, and the next derivative keeps a strict sign."""

    variable: str
    side: int
    order: int
    prec: int


@dataclass(frozen=True)
class Tail(Step):
    """By an asymptote of `size` terms, towards the infinite or singular end on this side."""

    variable: str
    side: int
    size: int


@dataclass(frozen=True)
class Identity(Step):
    """The normal form of d is 0."""


@dataclass(frozen=True)
class Assumed(Step):
    """d is assumed to have these signs, as `statement` says."""

    signs: Signs
    statement: str


# Steps that pass to other expressions.


@dataclass(frozen=True)
class Parts(Step):
    """By the normal form, d is the sum of these expressions. There is a proof for each."""

    summands: tuple[Expr, ...]
    proofs: tuple[Proof, ...]


@dataclass(frozen=True)
class Increasing(Step):
    """With d = left − right, the sign is that of f(left) − f(right), for f one of exp(n·u), uⁿ, log u and sin u."""

    function: str
    n: int
    left: Expr
    proof: Proof


@dataclass(frozen=True)
class Slope(Step):
    """d = d(anchor) + (variable − anchor)·d′, for the derivative at some point in between."""

    variable: str
    anchor: Expr
    start: Proof
    slope: Proof


@dataclass(frozen=True)
class Periodic(Step):
    """d has this period, and the proof is for the variable between −period/4 and the period."""

    variable: str
    period: Expr
    proof: Proof


@dataclass(frozen=True)
class Abstracted(Step):
    """d is `form`, with `value` for a new variable. The proof is for every number that the value may be."""

    variable: str
    value: Expr
    form: Expr
    proof: Proof


@dataclass(frozen=True)
class Primitive:
    """F on an interval of the standard normal G. By parts, the mean of F′ − G·F there is F·density between the ends."""

    function: Expr
    low: Expr
    high: Expr


@dataclass(frozen=True)
class Averaged(Step):
    """d is linear in these integrals, and so one mean. Each tile has the sign of its integrand's even part.

    The variable of the tiling is scale·G, for G > 0. Each primitive adds to the integrand a term with mean 0.
    """

    integrals: tuple[Expr, ...]
    primitives: tuple[Primitive, ...]
    scale: Expr
    tiling: Tiling


@dataclass(frozen=True)
class Witness(Step):
    """The claim fails at these values of its variables. The proof is that of the signs which show it."""

    values: tuple[Expr, ...]
    proof: Proof

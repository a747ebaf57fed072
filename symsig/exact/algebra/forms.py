"""What the rules return: a formula, the conditions under which it holds, and the steps that led to it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import sympy
from sympy import Expr

from symsig.arithmetic.interval import Interval
from symsig.certified.expressions.constants import shortened
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import x
from symsig.certified.quantities.special import in_sympy
from symsig.errors import Undecided
from symsig.runtime.caches import remembered_property

SIGMA = sympy.Symbol("sigma", positive=True)
MU = sympy.Symbol("mu", real=True)


class NoClosedForm(Undecided):
    """The rules do not apply. A closed form may still exist."""


class Uncovered(NoClosedForm):
    """Its arguments are a message with {} in it, and an expression. Printing that is slow, and is seldom needed."""

    def __str__(self) -> str:
        return str(self.args[0].format(shortened(self.args[1])))


class Disagreement(ArithmeticError):
    """A derived formula and a certified enclosure disagree, so one of them is wrong."""

    def __init__(self, subject: str, derived: object, certified: object) -> None:
        super().__init__(f"a bug in symsig: for {subject}, the rules give {derived} and the enclosure is {certified}")


def require_overlap(derived: Interval, certified: Interval, subject: str) -> None:
    if derived.below(certified) or certified.below(derived):
        raise Disagreement(subject, derived, certified)


@dataclass(frozen=True)
class Step:
    """One use of a rule. `formula` completes the sentence in `text`."""

    rule: str
    text: str
    formula: Expr | None = None

    def __str__(self) -> str:
        return f"{self.rule}: {self.text}" + ("" if self.formula is None else f" {self.formula}")


@dataclass(frozen=True)
class Form:
    """`formula` is the one to show: it may hold Φ, and the short `names` of long constants. nan is "does not exist".

    For a supremum, `places` lists the points where it is reached or approached.
    """

    formula: Expr
    conditions: tuple[sympy.Rel, ...] = ()
    steps: tuple[Step, ...] = ()
    places: tuple[Expr, ...] = ()
    names: tuple[tuple[sympy.Symbol, Expr], ...] = ()

    @remembered_property
    def value(self) -> Expr:
        """The formula with erfc for Φ, and every constant written out."""
        return in_sympy(inserted(self.formula, dict(self.names)))


def parameters_in(expr: Expr) -> set[sympy.Symbol]:
    return expr.free_symbols - {x}


def distinct(steps: Iterable[Step]) -> tuple[Step, ...]:
    return tuple(dict.fromkeys(steps))


def interval_text(left: Expr, right: Expr) -> str:
    return "the whole line" if (left, right) == (-sympy.oo, sympy.oo) else f"({shortened(left)}, {shortened(right)})"

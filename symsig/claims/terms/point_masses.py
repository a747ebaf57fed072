"""Notes on what a mean of a derivative leaves out.

A derivative is taken between the breakpoints of its function. Where that function jumps by J, the literature often
means a distribution, with a point mass J there: E[relu″(G)] is 0 here, and 0.3989 with the mass.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

import sympy
from sympy import Expr, S

from symsig.activation.pieces.cuts import Cutter
from symsig.certified.expressions import constants, opaque
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.piecewise import Piece
from symsig.certified.smooth import smooth
from symsig.certified.tails.ends import End
from symsig.certified.zeros import roots
from symsig.claims.terms.evaluator import TermValues
from symsig.errors import InputError, Undecided
from symsig.syntax.scoping import free_variables, is_free, substituted
from symsig.syntax.terms import Derivative, Mean, Name, Negation, Number, Product, Quantity, Quotient, Sum, Term
from symsig.syntax.traversal import children, map_children, walk

_G = Name("G")
_SHOWN = Accuracy(10)
_SAMPLE = Number(Fraction(4, 11))  # for a parameter; a jump is unlikely to close just there


def notes(terms: Iterable[Term], values: TermValues) -> tuple[str, ...]:
    found: list[str] = []
    for node in dict.fromkeys(part for term in terms for part in walk(term) if isinstance(part, Mean | Quantity)):
        for body, derivative in _averaged_derivatives(node):
            with suppress(Undecided, InputError):
                found += _note(node.label, body, derivative, values)
    return tuple(dict.fromkeys(found))


def _averaged_derivatives(node: Mean | Quantity) -> Iterator[tuple[Term, Derivative]]:
    """Each outermost derivative at a point that varies with G, with the term that is averaged."""
    if isinstance(node, Mean):
        pending = [node.body]
        while pending:
            if isinstance(part := pending.pop(), Derivative) and is_free("G", part.argument):
                yield node.body, part
            elif not isinstance(part, Mean | Quantity):
                pending += children(part)
    elif node.name == "g1":
        slope = Derivative(node.function, Sum((Product((node.arguments[0], _G)), *node.arguments[1:])))
        yield slope, slope


def _note(label: str, body: Term, derivative: Derivative, values: TermValues) -> Iterator[str]:
    lead = f"{label} takes a derivative between the breakpoints, and so leaves out"
    if parameters := free_variables(derivative.function).keys() - {"x"}:
        if _jumps(substituted(derivative.function, dict.fromkeys(parameters, _SAMPLE)), values):
            yield f"{lead} a point mass wherever its function jumps."
        return
    if not (jumps := _jumps(derivative.function, values)):
        inner = derivative.function
        while isinstance(inner, Derivative):
            if _jumps(inner := inner.function, values):
                yield f"{lead} the derivative of a point mass."
                return
        return
    masses = ", ".join(f"{_SHOWN.exact(size).text} at {_SHOWN.exact(point).text}" for point, size in jumps)
    share = ""
    with suppress(Undecided, InputError):
        if (total := _share(body, derivative, jumps, values)) == 0:
            return
        share = f" With it, the mean would gain {_SHOWN.certified(constants.enclose(total)).text}."
    yield f"{lead} the point mass of each jump of its function: {masses}.{share}"


def _jumps(function: Term, values: TermValues) -> list[tuple[Expr, Expr]]:
    """Their places and sizes."""
    cells = Cutter(values.source).intervals(values.reduced(function), -sympy.oo, sympy.oo)
    found = []
    for before, after in pairwise(cell for cell in cells if isinstance(cell, Piece)):
        if before.right == after.left:
            limits = smooth(before.phi).limit(End(after.left, 1)), smooth(after.phi).limit(End(after.left, -1))
            if not any(limit is sympy.nan or constants.is_infinite(limit) for limit in limits) and constants.compare(
                *limits
            ):
                found.append((after.left, limits[1] - limits[0]))
    return found


def _share(body: Term, derivative: Derivative, jumps: list[tuple[Expr, Expr]], values: TermValues) -> Expr:
    """For a term w(G)·f′(a(G)) + r(G), it is Σ w·J·density/|a′| over the points where a(G) meets a jump."""
    if free_variables(body).keys() != {"G"} or not _is_linear_in(derivative, body):
        raise Undecided("the term is not linear in the derivative")
    cutter = Cutter(values.source)
    argument, *others = cutter.intervals(
        substituted(values.reduced(derivative.argument), {"G": Name("x")}), -sympy.oo, sympy.oo
    )
    if others or not isinstance(argument, Piece) or not varies(argument.phi):
        raise Undecided("the point of the derivative is not one analytic piece")
    total = S.Zero
    for level, size in jumps:
        for g in roots.zeros(argument.phi - level, -sympy.oo, sympy.oo):
            with_it, without = (values.value(_replaced(body, derivative, k), {"G": g}) for k in (1, 0))
            if not (side := constants.sign(slope := opaque.inserted(sympy.diff(argument.phi, x), {x: g}))):
                raise Undecided("the point of the derivative only touches the jump")
            total += (with_it - without) * size * opaque.applied(sympy.exp, -(g**2) / 2) / (slope * side)
    return total / sympy.sqrt(2 * sympy.pi)


def _is_linear_in(part: Term, whole: Term) -> bool:
    holding = [child for child in children(whole) if any(node is part for node in walk(child))]
    if whole is part or isinstance(whole, Sum | Negation):
        return whole is part or all(_is_linear_in(part, child) for child in holding)
    is_factor = isinstance(whole, Product) or (isinstance(whole, Quotient) and holding[0] is whole.numerator)
    return is_factor and len(holding) == 1 and _is_linear_in(part, holding[0])


def _replaced(term: Term, part: Term, value: int) -> Term:
    return Number(Fraction(value)) if term is part else map_children(term, lambda child: _replaced(child, part, value))

"""What an expression looks like it needs: terms of a tail, an order of contact, an order of Taylor form."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

from symsig.arithmetic.interval import COARSE
from symsig.errors import Undecided
from symsig.runtime.caches import remembered
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import Expr
from symsig.verify.bounds.enclosures import Enclosures, enclose
from symsig.verify.tails import approach

_HIGHEST_CONTACT = 40


@remembered(256)
def tail_size(expr: Expr, name: str, end: Expr, side: int) -> int:
    """The fewest terms with which the asymptote shows a sign, strict or else weak; or 0."""
    weak = 0
    for found in approach.asymptotes(expr, name, end, side):
        if found.sign or found.is_zero:
            return found.size
        weak = weak or (found.size if not found.terms and found.rest.weak_sign else 0)
        if found.size >= 4 and any(part.op in ("sin", "cos") for part in expr.nodes()) and end.infinity:
            break
    return weak


@remembered(1024)
def contact(expr: Expr, name: str, point: Expr) -> int:
    """The number of derivatives, from the function itself on, that look like zero at a point."""
    with suppress(Undecided):
        for length, prec in ((1, COARSE), *[(2, 128)] * (point.op == "root"), (5, 320), (_HIGHEST_CONTACT, 320)):
            prec = COARSE if calculus.integrals(expr) else prec
            series = Enclosures({name: enclose(point, prec)}, prec).series(expr, name, length)
            if (order := next((k for k in range(length) if series[k].sign), None)) is not None:
                return order
    return 0


@remembered(256)
def degree(expr: Expr) -> int:
    """Of the longest polynomial in it. A Taylor form of a higher order holds that polynomial exactly."""
    degrees: dict[Expr, Fraction] = {}
    for part in expr.nodes():
        if part.op in ("sum", "product"):
            inside = [
                degrees[arg] * (n if part.op == "product" else 1) for arg, n in zip(part.args, part.data, strict=True)
            ]
            degrees[part] = max(inside) if part.op == "sum" else sum((d for d in inside if d > 0), Fraction(0))
        else:
            degrees[part] = Fraction(part.op == "variable")
    return min(int(max(degrees.values())), 48)

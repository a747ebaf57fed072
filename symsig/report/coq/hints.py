"""What a certificate tells the Coq proof: where to split, the degree of the Taylor forms, and the precision."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from functools import reduce
from operator import add, mul

from symsig.report.coq.reals import FUNCTIONS, ONE, PI, Outside, Real, call, rational
from symsig.verify.algebra import printing
from symsig.verify.algebra.expressions import Expr
from symsig.verify.rules import steps

_LEAST_DEGREE = 6
_LEAST_BITS = 64


@dataclass(frozen=True)
class Hints:
    """`contact` is the highest order to which the sides touch."""

    points: Mapping[str, list[Real]]
    degree: int
    contact: int
    prec: int


def hints(proof: steps.Proof, names: Mapping[str, str]) -> Hints:
    """`names` has the identifier of each variable."""
    points: dict[str, dict[Real, None]] = {word: {} for word in names.values()}
    degree, contact, prec = _LEAST_DEGREE, 0, _LEAST_BITS
    for record in _records(proof):
        match record:
            case steps.Split(name, cuts) if name in names:
                for cut in cuts:
                    with suppress(Outside):
                        points[names[name]][constant(cut)] = None
            case steps.Enclosure():
                degree, prec = max(degree, record.order), max(prec, record.prec)
            case steps.Touching():
                contact, prec = max(contact, record.order), max(prec, record.prec)
    return Hints({name: list(cuts) for name, cuts in points.items()}, degree, contact, prec)


def _records(data: object) -> Iterator[object]:
    if isinstance(data, tuple):
        for part in data:
            yield from _records(part)
    elif is_dataclass(data):
        yield data
        yield from _records(tuple(getattr(data, field.name) for field in fields(data)))


def constant(expr: Expr) -> Real:
    """A point of a certificate."""
    if expr.rational is not None:
        return rational(expr.rational)
    if expr.op == "pi":
        return PI
    if expr.op == "sum":
        return reduce(add, (constant(term) if c == 1 else rational(c) * constant(term) for term, c in expr.terms))
    if expr.op == "product" and all(n.denominator <= 2 for n in expr.data):
        roots = [(constant(u) if n.denominator == 1 else call("sqrt", constant(u)), n) for u, n in expr.factors]
        return reduce(mul, (root**n.numerator if n > 0 else ONE / root**-n.numerator for root, n in roots))
    if (name := "ln" if expr.op == "log" else expr.op) in FUNCTIONS:
        return call(name, constant(expr.args[0]))
    raise Outside(f"the point {printing.text(expr)}")

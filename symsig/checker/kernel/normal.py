"""A normal form that keeps the value of every term and the truth of every formula.

Sums and products are multiplied out, at every depth, so `f(a*(x + 1))` and `f(a*x + a)` become one term. Nothing is
cancelled: x * (1/x) stays as it is.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import product
from operator import attrgetter

from symsig.checker.kernel.nodes import (
    COMPARISONS,
    FALSE,
    FLOOR,
    ONE,
    TRUE,
    ZERO,
    GaveUp,
    Node,
    make,
    number,
    require_short,
)
from symsig.syntax.limits import MAX_SIZE

Monomial = tuple[Node, ...]
Polynomial = tuple[tuple[Monomial, Fraction], ...]
_UNIT, _KEY = Fraction(1), attrgetter("key")


def _collected(parts: Iterable[tuple[Monomial, Fraction]]) -> Polynomial:
    sums: dict[tuple[str, ...], tuple[Monomial, Fraction]] = {}
    for factors, coefficient in parts:
        monomial = tuple(sorted(factors, key=_KEY)) if len(factors) > 1 else factors
        earlier = sums.get(keys := tuple(map(_KEY, monomial)))
        sums[keys] = (earlier[0], earlier[1] + coefficient) if earlier else (monomial, coefficient)
    return tuple([sums[keys] for keys in sorted(sums, reverse=True) if sums[keys][1]])


@lru_cache(maxsize=1 << 13)
def polynomial(term: Node) -> Polynomial:
    """The term as a sum of rational multiples of products of normal terms that are neither sums nor products."""
    if type(term.data) is Fraction:
        return (((), term.data),) if term.data else ()
    if term.op == "add":
        return _collected(part for arg in term.args for part in polynomial(arg))
    if term.op == "multiply":
        result, *factors = map(polynomial, term.args or (ONE,))
        for factor in factors:
            if sum(len(part[0]) + 1 for part in result) * len(factor) > 10 * MAX_SIZE:
                raise GaveUp("a product has too many terms to multiply out")
            result = _collected((m + n, c if d is _UNIT else c * d) for (m, c), (n, d) in product(result, factor))
            require_short(result[0][1] if result else _UNIT)
        return result
    if term.op == "inverse" and len(divisor := polynomial(term.args[0])) == 1:
        # With 1/0 = 0, the inverse of a product is the product of the inverses.
        return _collected([(tuple(make("inverse", factor) for factor in divisor[0][0]), 1 / divisor[0][1])])
    if term.op == "apply" and term.args[0] == FLOOR:  # floor(t + k) = floor(t) + k for an integer k
        shift = dict(polynomial(term.args[1])).get((), Fraction(0)) // 1
        rest = normal(term.args[1] - number(shift))
        return _collected([((), Fraction(shift)), *([] if rest.op == "number" else [((FLOOR(rest),), _UNIT)])])
    args = tuple(map(normal, term.args))
    if term.op == "if" and (args[0] in (TRUE, FALSE) or args[1] == args[2]):
        return polynomial(args[1] if args[0] == TRUE else args[2])
    return (((make(term.op, *args) if args else term,), _UNIT),)


def _written(parts: Polynomial) -> Node:
    terms = [m[0] if c == 1 and len(m) == 1 else make("multiply", number(c), *m) if m else number(c) for m, c in parts]
    return ZERO if not terms else terms[0] if len(terms) == 1 else make("add", *terms)


@lru_cache(maxsize=1 << 13)
def normal(node: Node) -> Node:
    if node.sort == "r":
        return _written(polynomial(node))
    if node.op in COMPARISONS:
        left, right = map(polynomial, node.args)
        parts = _collected([*left, *((monomial, -c) for monomial, c in right)]) if right else left
        leading = parts[0][1] if parts else Fraction(0)
        if not parts or not parts[0][0]:
            return TRUE if {"<": leading < 0, "<=": leading <= 0, "==": leading == 0}[node.op] else FALSE
        scale = leading if node.op == "==" or leading.numerator > 0 else -leading
        return make(node.op, _written(parts if scale == 1 else tuple((m, c / scale) for m, c in parts)), ZERO)
    args = tuple(map(normal, node.args))
    if node.op in ("and", "or"):
        args = tuple(part for arg in args for part in (arg.args if arg.op == node.op else (arg,)))
        return args[0] if len(args) == 1 else make(node.op, *args)
    if node.op == "not" and args[0] in (TRUE, FALSE):
        return FALSE if args[0] == TRUE else TRUE
    if node.op == "not" and args[0].op == "not":
        return args[0].args[0]
    return make(node.op, *args) if args else node


def conjuncts(formula: Node) -> list[Node]:
    return [part for arg in formula.args for part in conjuncts(arg)] if formula.op == "and" else [formula]

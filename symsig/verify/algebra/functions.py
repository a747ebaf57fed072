"""The elementary functions of an expression, with their symmetries and their exact values."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from functools import partial
from types import MappingProxyType

from symsig.arithmetic import interval, table, taylor
from symsig.errors import Undecided
from symsig.verify.algebra.expressions import (
    BOUND,
    ONE,
    PI,
    ZERO,
    Expr,
    combination,
    exp,
    expanded,
    is_positive,
    node,
    number,
    product,
    total,
)

NAMES = frozenset(row.name for row in table.TYPED) | {"sigmoid", "softplus"}
ODD, EVEN = (frozenset(name for name in NAMES if table.TABLE[name].parity == p) for p in (table.ODD, table.EVEN))
KEEPING_SIGN = frozenset(name for name in NAMES if table.TABLE[name].sign == "of its argument")

_HALF = Fraction(1, 2)
_ROOT_2, _ROOT_3 = number(2) ** _HALF, number(3) ** _HALF

# sin(qπ) for 0 <= q <= 1/2.
_SINES = MappingProxyType(
    {Fraction(0): ZERO, Fraction(1, 6): ONE / 2, Fraction(1, 4): _ROOT_2 / 2, Fraction(1, 3): _ROOT_3 / 2, _HALF: ONE}
)
_ANGLES = MappingProxyType(
    {("asin", sine): PI * q for q, sine in _SINES.items()}
    | {("atan", sine / _SINES[_HALF - q]): PI * q for q, sine in _SINES.items() if q < _HALF}
)


def apply(name: str, u: Expr) -> Expr:
    if name not in NAMES or u.infinity:
        raise Undecided(f"{name} cannot be applied here")
    if name in ("exp", "log"):
        return exp(u) if name == "exp" else _log(u)
    if name in ("sin", "cos"):
        return _wave(name, u)
    if u == ZERO and name == "softplus":
        return _log(number(2))
    if u == ZERO and (value := table.TABLE[name].interval(interval.ZERO)).lo == value.hi:
        return number(value.fractions()[0])
    for side in (1, -1) if name in ("asin", "atan") and not u.variables else ():
        if (name, u * side) in _ANGLES:
            return _ANGLES[name, u * side] * side
    if u.primitive[0] < 0 and name in ODD | EVEN:
        return node(name, -u) * (-1 if name in ODD else 1)
    return node(name, u)


def _log(u: Expr) -> Expr:
    if u.rational is not None and u.rational <= 0:
        raise Undecided("an expression takes the logarithm of a number that is not positive")
    if u.op in ("exp", "sigmoid"):
        return u.args[0] if u.op == "exp" else -apply("softplus", -u.args[0])
    if u.op == "product" and sum(not is_positive(base) for base in u.args) == 0:
        return combination((_log(base), exponent) for base, exponent in u.factors)
    if (inner := _one_plus_exp(u)) is not None:
        return apply("softplus", inner)
    return ZERO if u == ONE else node("log", u)


def _one_plus_exp(u: Expr) -> Expr | None:
    """v, if u is 1 + exp(v)."""
    is_such = u.op == "sum" and u.data == (1, 1) and u.args[0].op == "exp" and u.args[1] == ONE
    return u.args[0].args[0] if is_such else None


def inverse(u: Expr) -> Expr:
    """1/(1 + exp v) is sigmoid(−v), which has closer bounds."""
    inner = _one_plus_exp(u)
    return u**-1 if inner is None else apply("sigmoid", -inner)


def _wave(name: str, u: Expr) -> Expr:
    """Whole quarter turns are taken out of the argument, so that a period shows in the form."""
    with suppress(Undecided):
        u = expanded(u, 16)
    turn = dict(u.terms).get(PI, Fraction(0))
    rest = u - PI * turn
    if name == "cos":  # from here on, the function is sin(rest + turn·π)
        turn += _HALF
    if rest.primitive[0] < 0:
        rest, turn = -rest, 1 - turn
    quarters, part = divmod(turn, _HALF)
    side = -1 if quarters % 4 > 1 else 1
    if rest == ZERO and part in _SINES:
        return _SINES[_HALF - part if quarters % 2 else part] * side
    angle = rest + PI * part
    if angle.op == "asin":
        return ((1 - angle.args[0] ** 2) ** _HALF if quarters % 2 else angle.args[0]) * side
    if angle.op == "atan":
        return (ONE if quarters % 2 else angle.args[0]) * (1 + angle.args[0] ** 2) ** -_HALF * side
    return node("cos" if quarters % 2 else "sin", angle) * side


def density(g: Expr) -> Expr:
    """Of the standard normal, which is 0 at ±∞."""
    return ZERO if g.infinity else exp(g**2 * -_HALF) * (PI * 2) ** -_HALF


def mass(low: Expr, high: Expr) -> Expr:
    """The probability that a standard normal lies between two points."""
    above = [number(1 - end.infinity) if end.infinity else apply("erfc", end / _ROOT_2) for end in (low, high)]
    return total([above[0], -above[1]]) / 2


def weight(op: str, g: Expr) -> Expr:
    """What an integral of this kind is taken against."""
    return density(g) if op == "gaussian" else ONE


def integral(op: str, body: Expr, low: Expr, high: Expr) -> Expr:
    """That of body·weight over low < `BOUND` < high, with constant factors in front."""
    content, core = body.primitive
    if not content or low == high:
        return ZERO
    inside = product(pair for pair in core.factors if BOUND in pair[0].variables)
    outside = product(pair for pair in core.factors if BOUND not in pair[0].variables) * content
    if inside == ONE:
        return outside * (mass(low, high) if op == "gaussian" else high - low)
    return outside * node(op, inside, low, high)


EXACT = taylor.Rules(
    {name: partial(apply, name) for name in NAMES}
    | {"inverse": inverse, "sqrt": lambda u: u**_HALF, "sech": lambda u: apply("cosh", u) ** -1},
    PI**-_HALF * 2,
)
"""Taylor series whose coefficients are expressions."""

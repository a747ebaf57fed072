"""Real expressions, and their sums, products and powers.

Like terms are collected as an expression is built, and nothing is multiplied out. Every rule keeps the value wherever
the parts have one, and may give a value where they had none: x/x is 1. So the evaluator asks about a domain before it
builds the expression, and `calculus.conditions` lists what an expression that was built still needs.
"""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

from symsig.arithmetic.table import TABLE
from symsig.errors import Undecided
from symsig.runtime.budget import spend
from symsig.runtime.caches import remembered

Rational = int | Fraction

BOUND = "#"
"""The variable of an integral or of a root's equation. No claim can spell it."""

INTEGRALS = ("gaussian", "integral")
_BINDERS = ("root", *INTEGRALS)

_REMEMBERED = 1 << 13  # a term is evaluated again on each region, mostly to the same parts
_MOST_BITS = 1 << 17  # of an exact number
_LARGEST_EXPONENT = 10**7
_SMALL_PRIMES = tuple(n for n in range(2, 200) if all(n % k for k in range(2, n)))


class Expr:
    """Never changed once made. Only the functions of this package make one.

    | `op` | `args` | `data` |
    | --- | --- | --- |
    | number, variable, pi, infinity | | the value, the name, nothing, or the sign |
    | sum | its terms, where `ONE` stands for the constant | their rational coefficients |
    | product | its bases | their rational exponents; the base of a fractional one is never negative |
    | exp, log, ... | the argument | |
    | max | two constants that could not be put in order | |
    | root | an expression in `BOUND` | the ends of an interval in which it has exactly one zero |
    | gaussian | body, low, high: the integral of body·density over low < `BOUND` < high | |
    | integral | the same without the density | |
    | named | the values of its free variables | the text of a quantity, and their names |
    | given | | a name, and two bounds: any one number between them |
    """

    __slots__ = ("_primitive", "args", "data", "key", "op", "variables")

    def __init__(self, op: str, args: tuple[Expr, ...], data: tuple[Any, ...]) -> None:
        self.op, self.args, self.data = op, args, data
        # The key orders terms, so it is the same in every process.
        parts = [zlib.crc32(d.encode()) if isinstance(d, str) else (2 * d.numerator, d.denominator) for d in data]
        self.key: int = hash((zlib.crc32(op.encode()), *parts, *[arg.key for arg in args]))
        inside = [arg.variables for arg in args]
        if op in _BINDERS:
            inside[0] -= {BOUND}
        self.variables: frozenset[str] = frozenset(data if op == "variable" else ()).union(*inside)
        self._primitive: tuple[Fraction, Expr] | None = None

    def __hash__(self) -> int:
        return self.key

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        is_like = isinstance(other, Expr) and self.key == other.key
        return is_like and (self.op, self.data, self.args) == (other.op, other.data, other.args)  # type: ignore[attr-defined]

    def __add__(self, other: Expr | Rational) -> Expr:
        return combination([(self, 1), (lifted(other), 1)])

    def __sub__(self, other: Expr | Rational) -> Expr:
        return combination([(self, 1), (lifted(other), -1)])

    def __rsub__(self, other: Rational) -> Expr:
        return combination([(self, -1), (ONE, other)])

    def __neg__(self) -> Expr:
        return combination([(self, -1)])

    def __mul__(self, other: Expr | Rational) -> Expr:
        return product([(self, 1), (other, 1)]) if isinstance(other, Expr) else combination([(self, other)])

    def __truediv__(self, other: Expr | Rational) -> Expr:
        return product([(self, 1), (lifted(other), -1)])

    def __pow__(self, exponent: Rational) -> Expr:
        return product([(self, exponent)])

    __radd__, __rmul__ = __add__, __mul__

    @property
    def rational(self) -> Fraction | None:
        return self.data[0] if self.op == "number" else None

    @property
    def infinity(self) -> int:
        """1 or -1 for ±∞, and 0 for a real expression."""
        return self.data[0] if self.op == "infinity" else 0

    @property
    def terms(self) -> Iterable[tuple[Expr, Fraction]]:
        if self.op == "number":
            return [(ONE, self.data[0])] if self.data[0] else []
        return zip(self.args, self.data, strict=True) if self.op == "sum" else [(self, _UNIT)]

    @property
    def factors(self) -> Iterable[tuple[Expr, Fraction]]:
        return zip(self.args, self.data, strict=True) if self.op == "product" else [(self, _UNIT)] * (self != ONE)

    @property
    def primitive(self) -> tuple[Fraction, Expr]:
        """(c, p) with self = c·p, where p is the same for all rational multiples."""
        if self.op == "number":
            return self.data[0], ONE
        if self.op != "sum":
            return _UNIT, self
        if self._primitive is None:
            size = reduce(_common_measure, self.data, Fraction(0))
            content = size if self.data[0] > 0 else -size
            # Not by `combination`: its work would count only for the job that asks first.
            scales = tuple([_checked(scale / content) for scale in self.data])
            self._primitive = content, self.args[0] if scales == (_UNIT,) else _shared(Expr("sum", self.args, scales))
        return self._primitive

    def nodes(self, under_binders: bool = False) -> Iterator[Expr]:
        """Each subexpression once, the inner ones first."""
        seen: set[Expr] = set()
        stack = [(self, False)]
        while stack:
            node, is_expanded = stack.pop()
            if is_expanded:
                yield node
            elif node not in seen:
                spend(2)
                seen.add(node)
                is_hidden = node.op in _BINDERS and not under_binders
                stack += [(node, True), *[(arg, False) for arg in node.args[is_hidden:]]]


def node(op: str, *args: Expr, data: tuple[Any, ...] = ()) -> Expr:
    """A node as it is, without any rule applied."""
    spend(8 + 4 * len(args))
    return _shared(Expr(op, args, data))


@lru_cache(maxsize=1 << 16)
def _shared(expr: Expr) -> Expr:
    """An equal expression that was made before, which makes comparing them quick."""
    return expr


@remembered(_REMEMBERED)
def number(value: Rational) -> Expr:
    return node("number", data=(_checked(Fraction(value)),))


def _checked(value: Fraction) -> Fraction:
    if (bits := max(value.numerator.bit_length(), value.denominator.bit_length())) > 1000:
        if bits > _MOST_BITS:
            raise Undecided("an exact number grows too long")
        spend(bits * bits // 100_000)
    return value


def _common_measure(a: Fraction, b: Fraction) -> Fraction:
    """The largest number of which both are whole multiples."""
    return _checked(Fraction(math.gcd(a.numerator, b.numerator), math.lcm(a.denominator, b.denominator)))


def lifted(value: Expr | Rational) -> Expr:
    return value if isinstance(value, Expr) else number(value)


def variable(name: str) -> Expr:
    return node("variable", data=(name,))


def infinity(sign: int) -> Expr:
    return node("infinity", data=(1 if sign > 0 else -1,))


_UNIT = Fraction(1)
ZERO, ONE, PI = number(0), number(1), node("pi")


def combination(terms: Iterable[tuple[Expr, Rational]]) -> Expr:
    """Σ coefficient·term."""
    spend(3)
    return _combination(tuple(terms))


@remembered(_REMEMBERED)
def _combination(terms: tuple[tuple[Expr, Rational], ...]) -> Expr:
    gathered: dict[Expr, Fraction] = {}
    for term, scale in terms:
        if term.op == "infinity":
            raise Undecided("this operation on an infinite quantity is not supported")
        for part, coefficient in term.terms:
            share = coefficient if scale == 1 else coefficient * scale
            gathered[part] = gathered[part] + share if part in gathered else share
    spend(4 * len(gathered))
    kept = sorted((part for part in gathered if gathered[part]), key=lambda part: (part.op == "number", part.key))
    if not kept or kept == [ONE]:
        return number(gathered.get(ONE, 0))
    if len(kept) == 1 and gathered[kept[0]] == 1:
        return kept[0]
    return node("sum", *kept, data=tuple([_checked(gathered[part]) for part in kept]))


def total(terms: Iterable[Expr]) -> Expr:
    return combination((term, 1) for term in terms)


def product(factors: Iterable[tuple[Expr, Rational]]) -> Expr:
    """Π base^exponent. The base of a fractional exponent must not be negative."""
    spend(3)
    return _product(tuple(factors))


@remembered(_REMEMBERED)
def _product(factors: tuple[tuple[Expr, Rational], ...]) -> Expr:
    scale = _UNIT
    powers: dict[Expr, Fraction] = {}
    for factor, outer in factors:
        for base, exponent in _irreducible(factor, Fraction(outer)):
            if base.op == "number" and exponent.denominator == 1:
                scale = _checked(scale * _rational_power(base.data[0], exponent.numerator))
            else:
                powers[base] = powers[base] + exponent if base in powers else exponent
    powers = {base: exponent for base, exponent in powers.items() if exponent}
    if not (scale and powers):
        return number(scale)

    growth = [(base.args[0], exponent) for base, exponent in powers.items() if base.op == "exp"]
    if len(growth) > 1 or (growth and growth[0][1] != 1):
        others = [pair for pair in powers.items() if pair[0].op != "exp"]
        return product([*others, (exp(combination(growth)), 1)]) * scale
    if any(list(_irreducible(*pair)) != [pair] or _is_whole(*pair) for pair in powers.items()):  # as √u·√u is
        return product(powers.items()) * scale
    bases = sorted(powers, key=hash)
    is_plain = len(bases) == 1 and powers[bases[0]] == 1
    whole = bases[0] if is_plain else node("product", *bases, data=tuple([powers[base] for base in bases]))
    return whole if scale == 1 else whole * scale


def _is_whole(base: Expr, exponent: Fraction) -> bool:
    return base.op == "number" and exponent.denominator == 1


def _rational_power(base: Fraction, exponent: int) -> Fraction:
    if exponent < 0 and not base:
        raise Undecided("an expression divides by zero")
    if abs(exponent) * (max(abs(base.numerator), base.denominator).bit_length() - 1) > _MOST_BITS:
        raise Undecided("an exact number grows too long")
    return base**exponent


def _irreducible(base: Expr, exponent: Fraction) -> Iterator[tuple[Expr, Fraction]]:
    """Powers whose product is base^exponent."""
    if base.op == "infinity" or max(abs(exponent.numerator), exponent.denominator) > _LARGEST_EXPONENT:
        raise Undecided("a power is infinite, or its exponent is too long")
    is_whole = exponent.denominator == 1
    if base.op == "number" and not is_whole:
        yield from _radical(base.data[0], exponent)
    elif base.op == "sum" and (content := base.primitive[0] if is_whole else abs(base.primitive[0])) != 1:
        yield from _irreducible(number(content), exponent)
        yield from _irreducible(base.primitive[1] if content == base.primitive[0] else -base.primitive[1], exponent)
    elif base.op == "product" and (is_whole or _has_no_negative_factor(base)):
        for inner, power in base.factors:
            yield from _irreducible(inner, power * exponent)
    else:
        yield base, exponent


def _has_no_negative_factor(base: Expr) -> bool:
    """For a product that is not negative: all bases but one are positive, and that one's power keeps its sign."""
    others = [power for inner, power in base.factors if not is_positive(inner)]
    return len(others) <= 1 and all(power % 2 for power in others)


def is_positive(expr: Expr) -> bool:
    """By its form, wherever it has a value."""
    if expr.op == "sum":
        squares = [term for term in expr.args if not is_positive(term)]
        are_squares = all(n % 2 == 0 or is_positive(base) for term in squares for base, n in term.factors)
        return min(expr.data) > 0 and are_squares and len(squares) < len(expr.args)
    if expr.op == "product":
        return all(map(is_positive, expr.args))
    return expr.op == "pi" or (expr.op in TABLE and TABLE[expr.op].sign == "positive") or (expr.rational or 0) > 0


def _radical(base: Fraction, exponent: Fraction) -> Iterator[tuple[Expr, Fraction]]:
    """Whole powers, and roots of integers with exponents between 0 and 1. So √8 is 2·√2."""
    if base < 0:
        raise Undecided("an expression takes a root of a negative number")
    if not base:
        yield ZERO, Fraction(1 if exponent > 0 else -1)
    for factor, count in small_factors(base) if base else ():
        whole, part = divmod(count * exponent, 1)
        yield from ((number(factor), power) for power in (Fraction(whole), part) if power)


def small_factors(value: Fraction) -> Iterator[tuple[int, int]]:
    """Integers above 1, each with an exponent, whose product is a positive rational. Only small primes are found."""
    for rest, side in ((value.numerator, 1), (value.denominator, -1)):
        spend(10 + rest.bit_length())
        for prime in _SMALL_PRIMES:
            count = 0
            while rest % prime == 0:
                spend(rest.bit_length() // 1000)
                rest, count = rest // prime, count + 1
            if count:
                yield prime, side * count
        while rest > 1 and math.isqrt(rest) ** 2 == rest:
            rest, side = math.isqrt(rest), 2 * side
        if rest > 1:
            yield rest, side


def exp(argument: Expr) -> Expr:
    """exp(q·log u) is u^q, and exp(q·softplus u) is sigmoid(−u)^−q, for a short rational q."""
    powers, rest = [], []
    for term, scale in argument.terms:
        if term.op in ("log", "softplus") and max(abs(scale.numerator), scale.denominator) <= 64:
            powers.append((term.args[0], scale) if term.op == "log" else (node("sigmoid", -term.args[0]), -scale))
        else:
            rest.append((term, scale))
    if not powers:
        return node("exp", combination(rest)) if rest else ONE
    return product([*powers, (exp(combination(rest)), 1)])


def expanded(expr: Expr, most: int = 2000) -> Expr:
    """With products and whole powers of sums multiplied out. Raises `Undecided` past `most` terms."""
    if expr.op == "sum":
        return combination((expanded(term, most), scale) for term, scale in expr.terms)
    sums = [(base, n) for base, n in expr.factors if base.op == "sum" and n >= 1] if expr.op == "product" else []
    if not sums:
        return expr
    result = product([(expr, 1), *[(base, -int(n)) for base, n in sums]])
    for base, n in sums:
        inside = expanded(base, most)
        for _ in range(int(n)):
            result = multiplied(result, inside, most)
    return result


def multiplied(first: Expr, second: Expr, most: int = 2000) -> Expr:
    """The product of two expressions that are multiplied out."""
    if len(first.args) * len(second.args) > 10 * most and first.op == second.op == "sum":
        raise Undecided("an expression is too long to multiply out")
    result = combination((expanded(a * b, most), c * d) for a, c in first.terms for b, d in second.terms)
    if len(result.args) > most:
        raise Undecided("an expression is too long to multiply out")
    return result

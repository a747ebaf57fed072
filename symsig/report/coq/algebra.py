"""The identities that Coq's `ring` and `field` can check, for which each call of a function is an unknown."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from operator import add, mul
from types import MappingProxyType

import sympy

from symsig.report.coq.cells import fraction
from symsig.report.coq.reals import FUNCTIONS, ONE, PI, TWO, ZERO, Real, call, rational

_MOST_TERMS = 3000  # of a polynomial that is multiplied out
_LARGEST_MULTIPLE = 8  # exp(n·u) is written as a product up to this n

_PI = sympy.Symbol(PI.text)
_VALUES = MappingProxyType(
    {
        ("exp", sympy.S.Zero): (ZERO, ONE, "exp_0"),
        ("ln", sympy.S.One): (ONE, ZERO, "ln_1"),
        ("atan", sympy.S.Zero): (ZERO, ZERO, "atan_0"),
        ("atan", sympy.S.One): (ONE, PI / rational(4), "atan_1"),
        ("sin", sympy.S.Zero): (ZERO, ZERO, "sin_0"),
        ("cos", sympy.S.Zero): (ZERO, ONE, "cos_0"),
        ("sin", _PI / 6): (PI / rational(6), ONE / TWO, "sin_PI6"),
        ("cos", _PI / 6): (PI / rational(6), call("sqrt", rational(3)) / TWO, "cos_PI6"),
        ("sin", _PI / 4): (PI / rational(4), ONE / call("sqrt", TWO), "sin_PI4"),
        ("cos", _PI / 4): (PI / rational(4), ONE / call("sqrt", TWO), "cos_PI4"),
        ("sin", _PI / 3): (PI / rational(3), call("sqrt", rational(3)) / TWO, "sin_PI3"),
        ("cos", _PI / 3): (PI / rational(3), ONE / TWO, "cos_PI3"),
        ("sin", _PI / 2): (PI / TWO, ONE, "sin_PI2"),
        ("cos", _PI / 2): (PI / TWO, ZERO, "cos_PI2"),
        ("sin", _PI): (PI, ZERO, "sin_PI"),
        ("cos", _PI): (PI, rational(-1), "cos_PI"),
    }
)
"""For a function and its argument: how a lemma of Coq spells that argument, the value, and the lemma."""

_SYMMETRIES = MappingProxyType({"exp": "exp_Ropp", "sin": "sin_neg", "cos": "cos_neg", "atan": "atan_opp"})


class Algebra:
    """Keeps the term that each symbol stands for."""

    def __init__(self) -> None:
        self._unknowns: dict[sympy.Expr, Real] = {}

    def _unknown(self, term: Real) -> sympy.Expr:
        self._unknowns[symbol := sympy.Symbol(term.text)] = term
        return symbol

    def symbolic(self, term: Real, divides: bool = True) -> sympy.Expr:
        """Unless it `divides`, a reciprocal is an unknown too, as it is for `ring`."""
        if term.op == "integer":
            return sympy.Integer(term.datum)
        if term.op in FUNCTIONS or not term.args:
            return self._unknown(term)
        u, v = self.symbolic(term.args[0], divides), term.args[-1]
        match term.op:
            case "neg":
                return -u
            case "^":
                return u ** int(term.datum)
            case "/":
                return u / self.symbolic(v) if divides else u * self._unknown(ONE / v)
            case "*":
                return u * self.symbolic(v, divides)
        return u + self.symbolic(v, divides) * (1 if term.op == "+" else -1)

    def real(self, expr: sympy.Expr) -> Real:
        if expr.is_Rational:
            return rational(Fraction(expr.p, expr.q))
        if expr.is_Add:
            return reduce(add, map(self.real, expr.as_ordered_terms()))
        if expr.is_Mul:
            return reduce(mul, map(self.real, expr.as_ordered_factors()))
        if expr.is_Pow:
            return self.real(expr.base) ** int(expr.exp) if expr.exp > 0 else ONE / self.real(1 / expr)
        return self._unknowns[expr]

    def reduced(self, term: Real) -> sympy.Expr | None:
        """One fraction in lowest terms. None if it is too long, or divides by zero."""
        expr = self.symbolic(term)
        if expr.has(sympy.zoo, sympy.nan) or max(map(_size, expr.as_numer_denom())) > _MOST_TERMS:
            return None
        return None if (lowest := sympy.cancel(expr)).has(sympy.zoo, sympy.nan) else lowest

    def derivative(self, term: Real, name: str) -> Real | None:
        """What the tactic `differentiate` finds, multiplied out. None if it is too long."""
        expr = self.symbolic(_derivative(term, name), divides=False)
        return self.real(sympy.expand(expr)) if _size(expr) <= _MOST_TERMS else None

    def linear_in_a_root(self, term: Real) -> tuple[Real, Real, Real] | None:
        """a, b and u, if the term is a + b·√u for the last root in it."""
        roots = [part for part in term.parts() if part.op == "sqrt"]
        if not roots or (whole := self.reduced(term)) is None:
            return None
        polynomial = whole.as_poly(self._unknown(roots[-1]))
        if polynomial is None or polynomial.degree() != 1:
            return None
        b, a = map(self.real, polynomial.all_coeffs())
        return a, b, roots[-1].args[0]

    def rewriting(self, function: str, argument: Real) -> tuple[Real, Real, str] | None:
        """A spelling of the argument that equal ones share, what the call then equals, and the tactic for that."""
        if (u := self.reduced(argument)) is None:
            return None
        if (function, u) in _VALUES:
            spelling, result, lemma = _VALUES[function, u]
            return spelling, result, f"exact {lemma}"
        if function in _SYMMETRIES and u.could_extract_minus_sign():
            mirrored = call(function, self.real(-u))
            result = {"exp": ONE / mirrored, "cos": mirrored}.get(function, -mirrored)
            return -mirrored.args[0], result, f"(rewrite {_SYMMETRIES[function]}; lra)"
        if function == "exp" and (first := _summand(u)) is not None:
            a, b = self.real(first), self.real(u - first)
            return a + b, call("exp", a) * call("exp", b), "apply exp_plus"
        plain = self.real(u)
        if function == "sqrt" and u.is_Rational and (root := sympy.sqrt(u)).is_Rational:
            return self.real(root) * self.real(root), self.real(root), "(apply sqrt_square; lra)"
        if (function, plain.op) == ("ln", "exp"):
            return plain, plain.args[0], "apply ln_exp"
        if (function, plain.op) == ("exp", "ln") and (fraction(plain.args[0]) or 0) > 0:
            return plain, plain.args[0], "(apply exp_ln; lra)"
        return plain, call(function, plain), "reflexivity"


def _summand(u: sympy.Expr) -> sympy.Expr | None:
    if u.is_Add:
        return u.as_ordered_terms()[0]
    multiple, rest = u.as_coeff_Mul()
    return rest if multiple.is_Integer and 1 < multiple <= _LARGEST_MULTIPLE else None


def _size(expr: sympy.Expr) -> int:
    """A bound on the number of terms, once it is multiplied out."""
    if expr.is_Pow:
        return int(sympy.binomial(_size(expr.base) + abs(expr.exp) - 1, abs(expr.exp)))
    return reduce(add if expr.is_Add else mul, map(_size, expr.args)) if expr.args else 1


def _derivative(term: Real, name: str) -> Real:
    if name not in term.variables or not term.args:
        return ONE if name in term.variables else ZERO
    u, v = term.args[0], term.args[-1]
    du = _derivative(u, name)
    dv = _derivative(v, name) if len(term.args) > 1 else du
    match term.op:
        case "neg" | "+" | "-":
            return Real(term.op, (du, dv)[: len(term.args)])
        case "*":
            return du * v + u * dv
        case "/":
            return du / v - u * dv * (ONE / v) ** 2
        case "^":
            return rational(int(term.datum)) * u ** max(int(term.datum) - 1, 0) * du
    outer = {"exp": term, "sin": call("cos", u), "cos": -call("sin", u), "ln": ONE / u}
    return (outer | {"sqrt": ONE / (TWO * term), "atan": ONE / (ONE + u**2)})[term.op] * du


def divisors(term: Real) -> Iterator[Real]:
    """The factors of the denominators that `field` sees."""
    for arg in () if term.op in FUNCTIONS else term.args:
        yield from divisors(arg)
    if term.op == "/":
        yield from _factors(term.args[1])


def _factors(term: Real) -> Iterator[Real]:
    if term.op in ("*", "^", "neg"):
        yield from (factor for arg in term.args for factor in _factors(arg))
    elif not fraction(term):
        yield term

"""The one way in which a function is applied to a constant.

As sympy builds f(c), it takes signs, reduces angles and factors integers, from two digits that may all be wrong. It
takes log(1 + e⁻²⁰⁰) for zero. So it is shown c only where intervals confirm that c and f(c) are well conditioned.
Any other c is handed over as an `Opaque` atom, of which sympy knows that it is real, and the sign of its enclosure.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import sympy
from mpmath import libmp
from sympy import Expr, S
from sympy.printing.precedence import precedence

from symsig.arithmetic import elementary
from symsig.arithmetic.interval import ZERO, Indeterminate, Interval
from symsig.certified.expressions.enclosures import Holding, enclose
from symsig.certified.expressions.program import Program
from symsig.certified.expressions.stable_forms import called
from symsig.errors import Undecided
from symsig.runtime.caches import remembered

# A constant is well conditioned if it keeps `_KEPT` bits when all its numbers keep `_GIVEN`. sympy starts from about as
# many, and then still has the sign right.
_GIVEN, _KEPT = 20, 9
_BLUR = Interval.within(-_GIVEN) + 1

# sympy takes small primes out of a root's base. On a longer rest than this it may crash, or take minutes.
_SMALL_PRIMES = math.prod(libmp.list_primes(1 << 15))
_LONGEST_TO_FACTOR = 60  # bits
_LONGEST_TO_SIMPLIFY = 32

# sympy's other functions have the sign of an ill-conditioned value right, if that of the argument is.
_TOUCHY = (sympy.log, sympy.asin)


class Opaque(Holding):
    """A real constant that sympy may not look into. It prints as its `content`, and `doit` gives that."""

    is_real = True

    def enclosure(self, prec: int) -> Interval:
        return enclose(self.content, prec)

    @cached_property
    def precedence(self) -> float:
        return precedence(self.content)

    def doit(self, **hints: Any) -> Expr:
        return self.content

    def _eval_is_extended_positive(self) -> bool | None:
        return {1: True, -1: False}.get(_shown_sign(self))

    def _eval_is_extended_negative(self) -> bool | None:
        return {1: False, -1: True}.get(_shown_sign(self))

    def _eval_evalf(self, prec: int) -> Expr:
        """For users' own code. sympy takes no sign from it, since the atom is no number."""
        return sympy.Float(enclose(self, prec).middle.lo, precision=prec)

    def _sympystr(self, printer: Any) -> str:
        return printer._print(self.content)

    _latex = _pythoncode = _numpycode = _mpmathcode = _sympystr


def applied(function: Callable[..., Expr], *arguments: Expr) -> Expr:
    """`function(*arguments)`, for any class of sympy's expressions, and arguments with or without variables."""
    if function is sympy.Pow and not arguments[1].is_Integer:
        return _power(*arguments)
    if function in (sympy.Abs, sympy.sign) and (sign := _shown_sign(arguments[0])):
        return sign * arguments[0] if function is sympy.Abs else S(sign)
    if isinstance(function, sympy.FunctionClass) and len(arguments) == 1 and arguments[0].is_number:
        return _call(function, arguments[0])
    return called(function, *arguments)


def power(base: Expr, exponent: Expr) -> Expr:
    return applied(sympy.Pow, base, exponent)


def sqrt(argument: Expr) -> Expr:
    return _power(S(argument), S.Half)


def quick_sqrt(argument: Expr) -> Expr:
    """For a root that is enclosed and never shown. That of a long fraction is not searched for square factors."""
    is_long = argument.is_Rational and argument.q.bit_length() > _LONGEST_TO_SIMPLIFY
    return Opaque(sympy.sqrt(argument, evaluate=False)) if is_long else sqrt(argument)


def log(argument: Expr) -> Expr:
    return applied(sympy.log, argument)


def inserted(expr: Expr, values: Mapping[Expr, Any]) -> Expr:
    """As `xreplace`, with every function `applied` to what its arguments become."""
    done = {old: S(new) for old, new in values.items()}
    untouched: set[Expr] = set()

    def rebuilt(part: Expr) -> Expr:
        if part not in done:
            arguments = tuple(map(rebuilt, part.args))
            if untouched.issuperset(part.args):
                untouched.add(part)
            done[part] = part if part in untouched else applied(part.func, *arguments)
        return done[part]

    return rebuilt(expr)


def reopened(expr: Expr, rewrite: Callable[[Expr], Expr]) -> Expr:
    """With the content of each atom rewritten, and hidden again only where a function is still applied to it."""
    return inserted(expr, {atom: rewrite(reopened(atom.content, rewrite)) for atom in expr.atoms(Opaque)})


def _shown_sign(expr: Expr) -> int:
    """The sign of an enclosure, or 0."""
    with suppress(Undecided):
        return 0 if expr.free_symbols else enclose(expr).sign
    return 0


@remembered(1 << 12)
def _call(function: sympy.FunctionClass, argument: Expr) -> Expr:
    scale, rest = argument.as_coeff_Mul()
    if rest in (S.One, S.Pi) and not (value := function(argument)).has(sympy.Function):
        return value  # from a table, as sin(π) and log(1) are
    if function is sympy.log and not _is_quickly_factored(scale):  # exp(log(q)/2) would become √q
        return _outside_opened(function(Opaque(argument)))
    if _is_well_conditioned(function(argument, evaluate=False) if function in _TOUCHY else argument):
        return function(argument)
    return _outside_opened(function(_hidden(argument)))


def _power(base: Expr, exponent: Expr) -> Expr:
    """sympy takes a product apart, by the signs of its constant factors."""
    scale, rest = base.as_coeff_Mul()
    if scale.is_Rational and not _is_quickly_factored(scale):
        return _long_power(abs(scale), exponent) * _power(rest if scale > 0 else -rest, exponent)
    factors = [_hidden(f) if f.is_number and not _is_well_conditioned(f) else f for f in sympy.Mul.make_args(rest)]
    if factors != list(sympy.Mul.make_args(rest)):
        base = sympy.Mul(scale, *factors)
    return _outside_opened(base**exponent)


def _long_power(base: Expr, exponent: Expr) -> Expr:
    if not exponent.is_Rational:
        return Opaque(base) ** exponent
    result = S.One
    for whole, side in ((base.p, exponent), (base.q, -exponent)):
        rough = _without_small_primes(whole)
        root, is_exact = sympy.integer_nthroot(rough, exponent.q)
        result *= S(whole // rough) ** side * (S(root) ** side.p if is_exact else Opaque(S(rough)) ** side)
    return result


def _without_small_primes(whole: int) -> int:
    while (common := math.gcd(whole, _SMALL_PRIMES)) > 1:
        whole //= common
    return whole


def _is_quickly_factored(number: Expr) -> bool:
    whole = abs(number.p) * number.q if number.is_Rational else 1
    return min(whole, _without_small_primes(whole) if whole >> _LONGEST_TO_FACTOR else 1) >> _LONGEST_TO_FACTOR == 0


@remembered(1 << 12)
def _is_well_conditioned(constant: Expr) -> bool:
    """Also true of what has no enclosure at all, such as a complex or infinite number."""
    try:
        program = Program([constant], atomic=True)
        return program.run(ZERO, lambda atom: enclose(atom) * _BLUR, elementary.FUNCTIONS)[0].has_bits(_KEPT)
    except Indeterminate:
        return False
    except Undecided:
        return True


def _hidden(constant: Expr) -> Expr:
    """The outer functions stay in view, so that log(exp(c)) is still c, and √(c²) still ±c."""
    if constant.could_extract_minus_sign():
        return -_hidden(-constant)
    if constant.is_Pow and constant.exp.is_Integer:
        return _hidden(constant.base) ** constant.exp
    if constant.is_Function and len(constant.args) == 1:
        return constant.func(_hidden(constant.args[0]))
    return Opaque(constant)


def _outside_opened(expr: Expr) -> Expr:
    """Without the atoms to which no function is applied: sums and products need no signs."""
    if isinstance(expr, Opaque):
        return expr.content
    if expr.func is sympy.Abs:
        return applied(sympy.Abs, _outside_opened(expr.args[0]))
    if (expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer)) and expr.has(Opaque):
        return expr.func(*map(_outside_opened, expr.args))
    return expr

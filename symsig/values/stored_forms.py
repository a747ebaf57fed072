"""A closed form as text, and in a pickle, so that it comes back as it was."""

from __future__ import annotations

import sympy
from sympy.printing.str import StrPrinter

from symsig.runtime.precision import own_precision

_LONGEST_LITERAL = 4000


def taken_apart(expression: object) -> object:
    """sympy would evaluate an expression again as it is unpickled, and so undo a form chosen not to cancel."""
    if isinstance(expression, sympy.Add | sympy.Mul | sympy.Pow | sympy.Function):
        return [expression.func, *map(taken_apart, expression.args)]
    return expression


def put_together(parts: object) -> object:
    return parts[0](*map(put_together, parts[1:]), evaluate=False) if isinstance(parts, list) else parts


@own_precision
def expression_text(expression: sympy.Expr) -> str:
    """Text that `sympy.sympify` reads back, however long the integers in it are."""
    return _LongIntegerPrinter().doprint(expression)


class _LongIntegerPrinter(StrPrinter):
    """Python neither prints nor reads an integer of more than 4,300 digits, so a long one is written as a sum."""

    def _print_Integer(self, number: sympy.Integer) -> str:
        return _literal(int(number.p))

    def _print_Rational(self, number: sympy.Rational) -> str:
        return f"{_literal(int(number.p))}/{_literal(int(number.q))}"


def _literal(number: int) -> str:
    high, low = divmod(abs(number), 10**_LONGEST_LITERAL)
    if high == 0:
        return str(number)
    return f"{'-' if number < 0 else ''}({_literal(high)}*10**{_LONGEST_LITERAL} + {low})"

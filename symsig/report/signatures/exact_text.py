"""Reads a closed form back from the text that JSON holds. Python's parser finds its structure, and nothing is run."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping
from types import MappingProxyType

import sympy
from sympy import Expr

from symsig.arithmetic.table import TYPED

_CONSTANTS = MappingProxyType({name: getattr(sympy, name) for name in ("pi", "E", "I", "EulerGamma", "oo")})
_FUNCTIONS = (
    *(row.name for row in TYPED),
    *("erfi", "Ei", "polylog", "zeta", "re", "im", "Abs", "sign", "Max", "Min"),
    *("tan", "cot", "sec", "csc", "acos", "acot", "coth", "sech", "csch", "acosh", "atanh", "acoth"),
)
_MOST_BITS = 1 << 20  # of a power of rational numbers, multiplied out

Names = Mapping[str, Expr]


def read_exact(text: str) -> Expr:
    """Raises `ValueError` for anything but numbers, known constants and functions, arithmetic and an integral."""
    try:
        return _expression(ast.parse(text.strip(), mode="eval").body, _CONSTANTS)
    except (SyntaxError, TypeError, RecursionError, MemoryError) as failure:
        raise ValueError(f"{text[:40]!r} is no closed form") from failure


def _expression(node: ast.expr, names: Names) -> Expr:
    match node:
        case ast.Constant(value=int(number)) if not isinstance(number, bool):
            return sympy.Integer(number)
        case ast.Name(name) if name in names:
            return names[name]
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            return sympy.Add(*_terms(node, names))
        case ast.BinOp(op=ast.Mult() | ast.Div()) | ast.UnaryOp(ast.USub()):
            return sympy.Mul(*_factors(node, names, 1))
        case ast.BinOp(base, ast.Pow(), exponent):
            return _power(_expression(base, names), _expression(exponent, names))
        case ast.Call(ast.Name("sqrt"), [argument], []):
            return _power(_expression(argument, names), sympy.S.Half)
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            # As it was written: sympy would turn erfc(-u) into 2 - erfc(u), which cancels.
            return getattr(sympy, name)(*(_expression(argument, names) for argument in arguments), evaluate=False)
        case ast.Call(ast.Name("Integral"), [integrand, ast.Tuple([ast.Name(name), low, high])], []):
            limits = (sympy.Symbol(name), _expression(low, names), _expression(high, names))
            return sympy.Integral(_expression(integrand, {**names, name: limits[0]}), limits)
    raise ValueError(f"{ast.unparse(node)[:40]!r} has no place in a closed form")


def _terms(node: ast.expr, names: Names) -> Iterator[Expr]:
    """By a loop, since a long sum is a deep tree."""
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        yield sympy.Mul(-1 if isinstance(node.op, ast.Sub) else 1, *_factors(node.right, names, 1))
        node = node.left
    yield _expression(node, names)


def _factors(node: ast.expr, names: Names, exponent: int) -> Iterator[Expr]:
    """All at once, since sympy multiplies out a number times a sum when those are the only two."""
    match node:
        case ast.UnaryOp(ast.USub(), operand):
            yield sympy.S.NegativeOne
            yield from _factors(operand, names, exponent)
        case ast.BinOp(left, ast.Mult() | ast.Div() as operator, right):
            yield from _factors(left, names, exponent)
            yield from _factors(right, names, -exponent if isinstance(operator, ast.Div) else exponent)
        case _:
            yield _expression(node, names) ** exponent


def _power(base: Expr, exponent: Expr) -> Expr:
    if base.is_Add:
        return sympy.Pow(base, exponent, evaluate=False)
    bits = sum(int(part.p).bit_length() + int(part.q).bit_length() for part in base.atoms(sympy.Rational))
    if exponent.is_Rational and bits * abs(exponent.p) > _MOST_BITS * exponent.q:
        return sympy.Pow(base, exponent, evaluate=False)
    return base**exponent

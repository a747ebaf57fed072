"""A sympy expression to a term, by its structure. No text is parsed, and nothing is evaluated."""

from __future__ import annotations

import re
from collections.abc import Collection
from fractions import Fraction

import sympy

from symsig.certified.expressions.reals import Given
from symsig.errors import InputError
from symsig.language import python_numbers
from symsig.language.names import mathematical, vocabulary
from symsig.syntax import terms
from symsig.syntax.lexing.characters import GREEK
from symsig.syntax.limits import MAX_DEPTH, MAX_SIZE
from symsig.syntax.terms import Call, Name, Negation, Term
from symsig.syntax.traversal import check_extent, map_children, names, too_deep, too_large

_FUNCTIONS = mathematical.PRIMITIVES | mathematical.DERIVED.keys() | {"min", "max", "ceiling"}
_SYMBOL = "symbol "  # keeps a symbol called e or pi apart from the constant, until the variable is known


def function_term(expression: sympy.Basic, given: Collection[str]) -> Term:
    """The variable is that of a Lambda, else the symbol called x, else the only symbol without a value."""
    declared = None
    if isinstance(expression, sympy.Lambda) and len(expression.variables) == 1:
        declared, expression = _symbol_name(expression.variables[0]), expression.expr
    term = _Converter().term(expression, 0)
    check_extent(term, "")
    symbols = {node.name.removeprefix(_SYMBOL) for node in names(term) if node.name.startswith(_SYMBOL)}
    open_symbols = sorted(symbols - set(given))
    if declared is None and "x" not in symbols and len(open_symbols) > 1:
        raise InputError(f"It is not clear which of {', '.join(open_symbols[:10])} is the variable. Call it x.")
    variable = declared or ("x" if "x" in symbols or not open_symbols else open_symbols[0])
    for name in sorted(symbols - {variable}):
        if name == "x" or vocabulary.constant(name) or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
            raise InputError(f"A parameter cannot be called '{name[:40]}'. Rename it, or use sympy.E or sympy.pi.")

    def renamed(node: Term) -> Term:
        if isinstance(node, Name):
            return Name("x" if node.name == _SYMBOL + variable else node.name.removeprefix(_SYMBOL))
        return map_children(node, renamed)

    return terms.Function((("x", None),), renamed(term))


def constant_term(expression: sympy.Basic) -> Term:
    term = _Converter().term(expression, 0)
    for node in names(term):
        if node.name.startswith(_SYMBOL):
            raise InputError(f"The {node.name[:50]} has no value. Give a number.")
    return term


def _symbol_name(symbol: sympy.Symbol) -> str:
    name = re.sub(r"[\\{}]", "", symbol.name)
    return GREEK.get(name[:1], name[:1]) + name[1:]


class _Converter:
    def __init__(self) -> None:
        self._size = 0

    def term(self, expression: sympy.Basic, depth: int) -> Term:
        self._size += 1
        if self._size > MAX_SIZE:
            raise too_large("", None)
        if depth > MAX_DEPTH:
            raise too_deep("", None)
        if not expression.args:
            return _atom(expression)
        return _compound(expression, tuple([self.term(part, depth + 1) for part in expression.args]))


def _atom(expression: sympy.Basic) -> Term:
    if isinstance(expression, sympy.Symbol):
        return Name(_SYMBOL + _symbol_name(expression))
    if isinstance(expression, Given):
        return terms.Known(expression, str(expression))
    if isinstance(expression, sympy.Rational):
        return python_numbers.rational(int(expression.p), int(expression.q))
    if isinstance(expression, sympy.Float):
        return python_numbers.binary_float(expression._mpf_, expression._prec)
    for constant, name in ((sympy.pi, "pi"), (sympy.E, "e"), (sympy.true, "True")):
        if expression is constant:
            return Name(name)
    raise InputError(f"{expression} cannot be used. A formula takes finite real numbers, symbols, E and pi.")


def _compound(expression: sympy.Basic, parts: tuple[Term, ...]) -> Term:
    name = type(expression).__name__
    if isinstance(expression, sympy.Add):
        return terms.Sum(parts)
    if isinstance(expression, sympy.Mul):
        return _product(parts)
    if isinstance(expression, sympy.Pow):
        return _power(expression.exp, *parts)
    if isinstance(expression, sympy.core.relational.Relational):
        return terms.Comparison(expression.rel_op, *parts)
    if isinstance(expression, sympy.And | sympy.Or | sympy.Not):
        return terms.Logic(name.lower(), parts)
    if isinstance(expression, sympy.ITE):
        return terms.Conditional(*parts)
    if isinstance(expression, sympy.functions.elementary.piecewise.ExprCondPair):
        return terms.Items(parts)
    if isinstance(expression, sympy.UnevaluatedExpr):
        return parts[0]
    is_defined = not isinstance(expression, sympy.core.function.AppliedUndef)
    if is_defined and type(expression).__module__.startswith("sympy.") and name.lower() in _FUNCTIONS | {"piecewise"}:
        return Call(name.lower(), parts)
    advice = {
        "Derivative": "Call .doit() first.",
        "Integral": "Call .doit() first.",
        "re": "Declare the symbol with real=True.",
        "im": "Declare the symbol with real=True.",
    }.get(name, "Use arithmetic, elementary functions, erf, Abs, sign, Min, Max, Heaviside and Piecewise.")
    raise InputError(f"The sympy expression contains {name[:40]}, which is not supported. {advice}")


def _power(exponent: sympy.Expr, base: Term, power: Term) -> Term:
    if exponent == sympy.S.Half:
        return Call("sqrt", (base,))
    if exponent in (sympy.S.NegativeOne, -sympy.S.Half):
        return terms.Quotient(terms.Number(Fraction(1)), base if exponent == -1 else Call("sqrt", (base,)))
    return terms.Power(base, power)


def _product(parts: tuple[Term, ...]) -> Term:
    """sympy's x*y**-1 and -1*x as people write them."""
    one = terms.Number(Fraction(1))
    above = [part.numerator if isinstance(part, terms.Quotient) else part for part in parts]
    below = [part.denominator for part in parts if isinstance(part, terms.Quotient)]
    is_negative = above[0] == Negation(one)
    numerator = _multiplied([factor for factor in above[is_negative:] if factor != one] or [one])
    quotient = terms.Quotient(numerator, _multiplied(below)) if below else numerator
    return Negation(quotient) if is_negative else quotient


def _multiplied(factors: list[Term]) -> Term:
    return factors[0] if len(factors) == 1 else terms.Product(tuple(factors))

"""A term to text. Parsing the text gives the same term back.

The parser makes no negative `Number` and none without a finite decimal. Those print as `-2` and `1/3`, and come back
as a negation or a quotient of the same value.
"""

from __future__ import annotations

from decimal import Decimal
from enum import IntEnum
from fractions import Fraction
from itertools import pairwise

from symsig.syntax import terms
from symsig.syntax.terms import Term


class _Level(IntEnum):
    STATEMENT = 0
    CONDITIONAL = 1
    OR = 2
    AND = 3
    NOT = 4
    COMPARISON = 5
    SUM = 6
    PRODUCT = 7
    SIGN = 8
    POWER = 9
    ATOM = 10


def to_text(term: Term) -> str:
    return _text(term, _Level.STATEMENT)


def _text(term: Term, needed: int) -> str:
    text, level = _printed(term)
    return text if level >= needed else f"({text})"


def _printed(term: Term) -> tuple[str, _Level]:
    match term:
        case terms.Number(value):
            return _number(value)
        case terms.Name(name):
            return name, _Level.ATOM
        case terms.Known(_, label) if label:
            return label, _Level.ATOM
        case terms.Text(text):
            return (f"'{text}'" if '"' in text else f'"{text}"'), _Level.ATOM
        case terms.Items(items):
            return f"[{_listed(items)}]", _Level.ATOM
        case terms.Call("Piecewise", cases, ()) if all(isinstance(case, terms.Items) for case in cases):
            return f"Piecewise({', '.join(f'({to_text(case)[1:-1]})' for case in cases)})", _Level.ATOM
        case terms.Call(name, arguments, keywords) if name.startswith("."):
            receiver = _text(arguments[0], _Level.ATOM if isinstance(arguments[0], terms.Call) else _Level.ATOM + 1)
            return f"{receiver}{name}({_listed(arguments[1:], keywords)})", _Level.ATOM
        case terms.Call(name, arguments, keywords, primes):
            return name + "'" * primes + f"({_listed(arguments, keywords)})", _Level.ATOM
        case terms.Derivative(function, argument):
            return f"derivative({_listed((function, argument))})", _Level.ATOM
        case terms.Expectation(body):
            return f"E[{_text(body, _Level.CONDITIONAL)}]", _Level.ATOM
        case terms.Ranged(claim, condition):
            return f"{_text(claim, _Level.CONDITIONAL)} for {_text(condition, _Level.OR)}", _Level.STATEMENT
        case terms.Sum(summands):
            return _text(summands[0], _Level.PRODUCT) + "".join([_summand(part) for part in summands[1:]]), _Level.SUM
        case terms.Negation(operand):
            return "-" + _text(operand, _Level.POWER), _Level.SIGN
        case terms.Product((first, *rest)):
            leading = _text(first, _Level.SIGN if isinstance(first, terms.Product) else _Level.PRODUCT)
            return "*".join([leading, *[_text(factor, _Level.POWER) for factor in rest]]), _Level.PRODUCT
        case terms.Quotient(numerator, denominator):
            return f"{_text(numerator, _Level.PRODUCT)}/{_text(denominator, _Level.POWER)}", _Level.PRODUCT
        case terms.Power(base, exponent):
            return f"{_text(base, _Level.ATOM)}^{_text(exponent, _Level.ATOM)}", _Level.POWER
        case terms.Comparison(operator, left, right):
            return f"{_text(left, _Level.SUM)} {operator} {_text(right, _Level.SUM)}", _Level.COMPARISON
        case terms.Conditional(condition, then, otherwise):
            text = f"{_text(then, _Level.OR)} if {_text(condition, _Level.OR)} else "
            return text + _text(otherwise, _Level.CONDITIONAL), _Level.CONDITIONAL
        case terms.Logic(operator, operands):
            return _logic(operator, operands)
        case terms.Function(parameters, body):
            header = ", ".join(name if value is None else _listed((), ((name, value),)) for name, value in parameters)
            text = f"def f({header}): {_block(body)}" if _has_statements(body) else f"lambda {header}: {to_text(body)}"
            return text, _Level.STATEMENT
        case terms.Let():
            return _block(term), _Level.STATEMENT
    raise TypeError(f"no text for {type(term).__name__}")


def _summand(term: Term) -> str:
    if isinstance(term, terms.Negation):
        return " - " + _text(term.operand, _Level.PRODUCT)
    return " + " + _text(term, _Level.PRODUCT)


def _listed(arguments: tuple[Term, ...], keywords: tuple[tuple[str, Term], ...] = ()) -> str:
    named = [f"{name}={_text(value, _Level.CONDITIONAL)}" for name, value in keywords]
    return ", ".join([_text(argument, _Level.CONDITIONAL) for argument in arguments] + named)


def _logic(operator: str, operands: tuple[Term, ...]) -> tuple[str, _Level]:
    if operator == "not":
        return "not " + _text(operands[0], _Level.NOT), _Level.NOT
    if operator == "~":
        return "~" + _text(operands[0], _Level.ATOM), _Level.SIGN
    links = [operand for operand in operands if isinstance(operand, terms.Comparison)]
    if operator == "and" and len(links) == len(operands) and all(a.right == b.left for a, b in pairwise(links)):
        rest = [f" {link.operator} {_text(link.right, _Level.SUM)}" for link in links]
        return _text(links[0].left, _Level.SUM) + "".join(rest), _Level.COMPARISON
    level = _Level.AND if operator in ("and", "&") else _Level.OR
    symbol = "∨" if operator == "|" else operator
    return f" {symbol} ".join([_text(operand, level + 1) for operand in operands]), level


def _has_statements(term: Term) -> bool:
    if isinstance(term, terms.Conditional):
        return _has_statements(term.then) or _has_statements(term.otherwise)
    return isinstance(term, terms.Let)


def _block(term: Term) -> str:
    if isinstance(term, terms.Let):
        return f"{term.name} = {to_text(term.value)}; {_block(term.body)}"
    if isinstance(term, terms.Conditional) and _has_statements(term):
        return f"if {_text(term.condition, _Level.OR)}: {_block(term.then)}; {_block(term.otherwise)}"
    return f"return {to_text(term)}"


def _number(value: Fraction) -> tuple[str, _Level]:
    places = value.denominator.bit_length()
    scaled = value * 10**places
    if scaled.denominator != 1:
        return f"{value.numerator}/{value.denominator}", _Level.PRODUCT
    digits = Decimal(scaled.numerator).as_tuple().digits
    significant = "".join(map(str, digits)).rstrip("0")
    if not significant:
        return "0", _Level.ATOM
    decimal = Decimal(f"{'-' if value < 0 else ''}{significant}e{len(digits) - len(significant) - places}")
    text = f"{decimal:f}" if -7 < decimal.adjusted() < 16 else f"{decimal:e}".replace("e+", "e")
    return text, _Level.SIGN if value < 0 else _Level.ATOM

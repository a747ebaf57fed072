"""Builds terms from the grammar's expression rules. Each method is named after its rule."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, cast

from symsig.errors import InputError
from symsig.syntax import terms
from symsig.syntax.lexing.words import Vocabulary
from symsig.syntax.limits import MAX_LITERAL_DIGITS, MAX_MAGNITUDE
from symsig.syntax.parsing import adjacency, precedence
from symsig.syntax.parsing.adjacency import Adjacent, Group, OpenEnded, Prefix
from symsig.syntax.parsing.automaton import Branch, Place, Word
from symsig.syntax.terms import Call, Name, Negation, Number, Term
from symsig.syntax.traversal import Span

Argument = Term | tuple[str, Term]


def decimal_value(text: str, source: str, span: Span) -> Fraction:
    """The exact value of a decimal, checked against the limits before it is computed."""
    mantissa, _, exponent = text.lower().partition("e")
    if len(mantissa) > MAX_LITERAL_DIGITS + 1:
        raise InputError(f"This number passes the limit of {MAX_LITERAL_DIGITS:,} digits. Round it.", source, span)
    if len(exponent.lstrip("+-0")) > 6 or (Decimal(text) and abs(Decimal(text).adjusted()) > MAX_MAGNITUDE):
        raise out_of_range(source, span)
    return Fraction(Decimal(text))


def out_of_range(source: str, span: Span) -> InputError:
    message = f"This number is past the limit. Use 0, or a size between 1e-{MAX_MAGNITUDE} and 1e{MAX_MAGNITUDE}."
    return InputError(message, source, span)


class Expressions:
    def __init__(self, source: str, vocabulary: Vocabulary) -> None:
        self.source = source
        self.vocabulary = vocabulary

    def built(self, branches: list[Branch]) -> Term:
        done: list[Any] = []
        for name, span, parts in branches:
            done.append(getattr(self, name)(span, [done[part] if isinstance(part, int) else part for part in parts]))
        return cast(Term, done[-1])

    def _settled(self, term: Term) -> Term:
        return adjacency.settled(term, self.source)

    def number(self, span: Place, parts: list[Word]) -> Term:
        return Number(decimal_value(parts[0], self.source, span), span=span)

    def name(self, span: Place, parts: list[Word]) -> Term:
        return Name(str(parts[0]), span=span)

    def text(self, span: Place, parts: list[Word]) -> Term:
        return terms.Text(str(parts[0]), span=span)

    def prefix(self, span: Place, parts: list[Word]) -> Term:
        return Prefix(str(parts[0]), span=span)

    def keyword(self, span: Place, parts: list[Any]) -> Argument:
        return str(parts[0]), self._settled(parts[1])

    def arguments(self, span: Place, parts: list[Any]) -> list[Argument]:
        earlier: list[Argument] = parts[0] if len(parts) == 2 else []
        if not isinstance(parts[-1], Term):
            earlier.append(parts[-1])
        elif earlier and not isinstance(earlier[-1], Term):
            message = "A value without a name follows a named one. Name it too; and type decimals with a point: 0.5."
            raise InputError(message, self.source, parts[-1].span)
        else:
            earlier.append(self._settled(parts[-1]))
        return earlier

    def group(self, span: Place, parts: list[list[Argument]]) -> Group:
        listed = parts[0] if parts else []
        positional = tuple(item for item in listed if isinstance(item, Term))
        return Group(positional, tuple(item for item in listed if not isinstance(item, Term)), span=span)

    def call(self, span: Place, parts: list[Any]) -> Term:
        name, group = parts
        if name == "derivative" and len(group.arguments) == 2 and not group.keywords:
            return terms.Derivative(*group.arguments, span=span)
        return adjacency.called(str(name), group, span)

    def expectation(self, span: Place, parts: list[Any]) -> Term:
        return terms.Expectation(self._settled(parts[1]), span=span)

    def method(self, span: Place, parts: list[Any]) -> Term:
        """`u.name(...)` is the call of `.name` with `u` as its first argument."""
        receiver, name, group = parts
        return Call(f".{name}", (self._settled(receiver), *group.arguments), group.keywords, span=span)

    def positive_part(self, span: Place, parts: list[Any]) -> Term:
        return Call("max", (self._settled(parts[0]), Number(Fraction(0), span=span)), span=span)

    def absolute(self, span: Place, parts: list[Any]) -> Term:
        return Call("abs", (self._settled(parts[1]),), span=span)

    def fraction(self, span: Place, parts: list[Any]) -> Term:
        return terms.Quotient(self._settled(parts[1]), self._settled(parts[2]), span=span)

    def indexed_root(self, span: Place, parts: list[Any]) -> Term:
        return Call("root", (self._settled(parts[2]), self._settled(parts[1])), span=span)

    def radical(self, span: Place, parts: list[Any]) -> Term:
        root = Call("cbrt" if parts[0] == "∛" else "sqrt", (self._settled(parts[1]),), span=span)
        return OpenEnded(root, span=root.span) if isinstance(parts[1], Number | Name | OpenEnded | Prefix) else root

    def power(self, span: Place, parts: list[Term]) -> Term:
        base, exponent = parts
        if isinstance(base, Prefix):
            return Prefix(base.name, self._settled(exponent), span=span)
        if isinstance(base, OpenEnded):
            raise InputError("The power could be inside or outside the root. Type sqrt(x^2).", self.source, span)
        if isinstance(base, Call) and base.name not in ("sqrt", "root") and self._has_invisible_end(base):
            raise adjacency.unclear_argument(self.source, span)
        power = terms.Power(self._settled(base), self._settled(exponent), span=span)
        return (
            power if self.source[span[1] - 1] in ")]}" or isinstance(exponent, Group) else OpenEnded(power, span=span)
        )

    def _has_invisible_end(self, call: Call) -> bool:
        """LaTeX shows `\\sin{x}^2` as sin x², which is not what its braces say."""
        return call.span is not None and re.search(r"[\w}]\}$", self.source[slice(*call.span)][-2:]) is not None

    def adjacent(self, span: Place, parts: list[Term]) -> Term:
        return adjacency.side_by_side(parts, self.vocabulary, self.source)

    def signed(self, span: Place, parts: list[Any]) -> Term:
        sign, operand = parts
        if sign == "+":
            return replace(operand, span=span) if isinstance(operand, Adjacent) else self._settled(operand)
        if isinstance(operand, Adjacent):
            first = self.signed(span, [sign, operand.factors[0]])
            return replace(operand, factors=(first, *operand.factors[1:]), span=span)
        if sign == "-":
            return Negation(self._settled(operand), span=span)
        return terms.Logic("~", (self._settled(operand),), span=span)

    def product(self, span: Place, parts: list[Any]) -> Term:
        factors = self._factors(parts[0])
        for left, operator, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            self._check_operator(left, operator, right)
            if operator == "*":
                factors += self._factors(right)
            else:
                numerator = self._settled(Adjacent(tuple(factors), span=(span[0], operator.span[0])))
                factors = [terms.Quotient(numerator, self._settled(right), span=(span[0], right.span[1]))]
        return self._settled(Adjacent(tuple(factors), span=span))

    def _factors(self, term: Term) -> list[Term]:
        return list(term.factors) if isinstance(term, Adjacent) else [self._settled(term)]

    def _check_operator(self, left: Term, operator: Word, right: Term) -> None:
        place = operator.span[0]
        bare = left.bare_argument if isinstance(left, Adjacent) else None
        if bare and (operator == "/" or not adjacency.ends_in_variable(bare)):
            raise adjacency.unclear_argument(self.source, left.span)
        if operator == "/" and isinstance(right, Adjacent) and len(right.factors) > 1:
            message = "It is not clear where this denominator ends: 1/2x has two readings. Type (1/2)*x or 1/(2*x)."
            raise InputError(message, self.source, right.span)
        if left == Number(Fraction(0)) and re.fullmatch(r"0·[0-9]", self.source[place - 1 : place + 2]):
            raise InputError("This dot could be a decimal point. Type 0.5, or 0*5.", self.source, (place, place + 1))

    def sum(self, span: Place, parts: list[Any]) -> Term:
        summands = [self._settled(parts[0])]
        for sign, operand in zip(parts[1::2], parts[2::2], strict=True):
            term = self._settled(operand)
            summands.append(Negation(term, span=(sign.span[0], operand.span[1])) if sign == "-" else term)
        return terms.Sum(tuple(summands), span=span)

    def comparison(self, span: Place, parts: list[Any]) -> Term:
        sides = [self._settled(side) for side in parts[::2]]
        precedence.check_chain(sides, self.source)
        links = tuple(
            terms.Comparison(str(operator), left, right, span=span)
            for left, operator, right in zip(sides, parts[1::2], sides[1:], strict=False)
        )
        return links[0] if len(links) == 1 else terms.Logic("and", links, span=span)

    def inversion(self, span: Place, parts: list[Any]) -> Term:
        return terms.Logic("not", (self._settled(parts[1]),), span=span)

    def conjunction(self, span: Place, parts: list[Any]) -> Term:
        precedence.check_junction(parts, self.source)
        operator = "and" if all(word == "and" for word in parts[1::2]) else "&"
        return terms.Logic(operator, tuple(map(self._settled, parts[::2])), span=span)

    def disjunction(self, span: Place, parts: list[Any]) -> Term:
        precedence.check_junction(parts, self.source)
        operator = "or" if all(word == "or" for word in parts[1::2]) else "|"
        return terms.Logic(operator, tuple(map(self._settled, parts[::2])), span=span)

    def conditional(self, span: Place, parts: list[Term]) -> Term:
        condition, then, otherwise = map(self._settled, parts)
        return terms.Conditional(condition, then, otherwise, span=span)

    def postfix_conditional(self, span: Place, parts: list[Term]) -> Term:
        return self.conditional(span, [parts[1], parts[0], parts[2]])

    def case(self, span: Place, parts: list[Term]) -> Term:
        return terms.Items(tuple(map(self._settled, parts)), span=span)

    def default_case(self, span: Place, parts: list[Term]) -> Term:
        return self.case(span, [parts[0], Name("True", span=span)])

    def cases(self, span: Place, parts: list[Term]) -> Term:
        return Call("Piecewise", tuple(parts), span=span)

"""Builds terms from the grammar's expression rules. Each method is named after its rule."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, cast

import lark
from lark.tree import Meta

from symsig.errors import InputError
from symsig.syntax import terms
from symsig.syntax.lexing.words import Vocabulary
from symsig.syntax.limits import MAX_LITERAL_DIGITS, MAX_MAGNITUDE
from symsig.syntax.parsing import adjacency, precedence
from symsig.syntax.parsing.adjacency import Adjacent, Group, OpenEnded, Prefix
from symsig.syntax.terms import Call, Name, Negation, Number, Term
from symsig.syntax.traversal import Span

Argument = Term | tuple[str, Term]


def span_of(meta: Meta) -> tuple[int, int]:
    return meta.start_pos, meta.end_pos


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

    def built(self, tree: lark.ParseTree) -> Term:
        """Inner parts first and from the left, without recursion. Lark's transformers wrap a method at each call."""
        order, pending = [], [tree]
        while pending:
            order.append(node := pending.pop())
            pending += [child for child in node.children if isinstance(child, lark.Tree)]
        done: dict[int, Any] = {}
        for node in reversed(order):
            done[id(node)] = getattr(self, node.data)(node.meta, [done.get(id(part), part) for part in node.children])
        return cast(Term, done[id(tree)])

    def _settled(self, term: Term) -> Term:
        return adjacency.settled(term, self.source)

    def number(self, meta: Meta, parts: list[lark.Token]) -> Term:
        return Number(decimal_value(parts[0], self.source, span_of(meta)), span=span_of(meta))

    def name(self, meta: Meta, parts: list[lark.Token]) -> Term:
        return Name(str(parts[0]), span=span_of(meta))

    def text(self, meta: Meta, parts: list[lark.Token]) -> Term:
        return terms.Text(str(parts[0]), span=span_of(meta))

    def prefix(self, meta: Meta, parts: list[lark.Token]) -> Term:
        return Prefix(str(parts[0]), span=span_of(meta))

    def keyword(self, meta: Meta, parts: list[Any]) -> Argument:
        return str(parts[0]), self._settled(parts[1])

    def arguments(self, meta: Meta, parts: list[Any]) -> list[Argument]:
        earlier: list[Argument] = parts[0] if len(parts) == 2 else []
        if not isinstance(parts[-1], Term):
            earlier.append(parts[-1])
        elif earlier and not isinstance(earlier[-1], Term):
            message = "A value without a name follows a named one. Name it too; and type decimals with a point: 0.5."
            raise InputError(message, self.source, parts[-1].span)
        else:
            earlier.append(self._settled(parts[-1]))
        return earlier

    def group(self, meta: Meta, parts: list[list[Argument]]) -> Group:
        listed = parts[0] if parts else []
        positional = tuple(item for item in listed if isinstance(item, Term))
        return Group(positional, tuple(item for item in listed if not isinstance(item, Term)), span=span_of(meta))

    def call(self, meta: Meta, parts: list[Any]) -> Term:
        name, group = parts
        if name == "derivative" and len(group.arguments) == 2 and not group.keywords:
            return terms.Derivative(*group.arguments, span=span_of(meta))
        return adjacency.called(str(name), group, span_of(meta))

    def expectation(self, meta: Meta, parts: list[Any]) -> Term:
        return terms.Expectation(self._settled(parts[1]), span=span_of(meta))

    def method(self, meta: Meta, parts: list[Any]) -> Term:
        """`u.name(...)` is the call of `.name` with `u` as its first argument."""
        receiver, name, group = parts
        return Call(f".{name}", (self._settled(receiver), *group.arguments), group.keywords, span=span_of(meta))

    def positive_part(self, meta: Meta, parts: list[Any]) -> Term:
        return Call("max", (self._settled(parts[0]), Number(Fraction(0), span=span_of(meta))), span=span_of(meta))

    def absolute(self, meta: Meta, parts: list[Any]) -> Term:
        return Call("abs", (self._settled(parts[1]),), span=span_of(meta))

    def fraction(self, meta: Meta, parts: list[Any]) -> Term:
        return terms.Quotient(self._settled(parts[1]), self._settled(parts[2]), span=span_of(meta))

    def indexed_root(self, meta: Meta, parts: list[Any]) -> Term:
        return Call("root", (self._settled(parts[2]), self._settled(parts[1])), span=span_of(meta))

    def radical(self, meta: Meta, parts: list[Any]) -> Term:
        root = Call("cbrt" if parts[0] == "∛" else "sqrt", (self._settled(parts[1]),), span=span_of(meta))
        return OpenEnded(root, span=root.span) if isinstance(parts[1], Number | Name | OpenEnded | Prefix) else root

    def power(self, meta: Meta, parts: list[Term]) -> Term:
        base, exponent = parts
        span = span_of(meta)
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

    def adjacent(self, meta: Meta, parts: list[Term]) -> Term:
        return adjacency.side_by_side(parts, self.vocabulary, self.source)

    def signed(self, meta: Meta, parts: list[Any]) -> Term:
        sign, operand = parts
        if sign == "+":
            return replace(operand, span=span_of(meta)) if isinstance(operand, Adjacent) else self._settled(operand)
        if isinstance(operand, Adjacent):
            first = self.signed(meta, [sign, operand.factors[0]])
            return replace(operand, factors=(first, *operand.factors[1:]), span=span_of(meta))
        if sign == "-":
            return Negation(self._settled(operand), span=span_of(meta))
        return terms.Logic("~", (self._settled(operand),), span=span_of(meta))

    def product(self, meta: Meta, parts: list[Any]) -> Term:
        factors = self._factors(parts[0])
        for left, operator, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            self._check_operator(left, operator, right)
            if operator == "*":
                factors += self._factors(right)
            else:
                numerator = self._settled(Adjacent(tuple(factors), span=(meta.start_pos, operator.start_pos)))
                factors = [terms.Quotient(numerator, self._settled(right), span=(meta.start_pos, right.span[1]))]
        return self._settled(Adjacent(tuple(factors), span=span_of(meta)))

    def _factors(self, term: Term) -> list[Term]:
        return list(term.factors) if isinstance(term, Adjacent) else [self._settled(term)]

    def _check_operator(self, left: Term, operator: lark.Token, right: Term) -> None:
        place = operator.start_pos or 0
        bare = left.bare_argument if isinstance(left, Adjacent) else None
        if bare and (operator == "/" or not adjacency.ends_in_variable(bare)):
            raise adjacency.unclear_argument(self.source, left.span)
        if operator == "/" and isinstance(right, Adjacent) and len(right.factors) > 1:
            message = "It is not clear where this denominator ends: 1/2x has two readings. Type (1/2)*x or 1/(2*x)."
            raise InputError(message, self.source, right.span)
        if left == Number(Fraction(0)) and re.fullmatch(r"0·[0-9]", self.source[place - 1 : place + 2]):
            raise InputError("This dot could be a decimal point. Type 0.5, or 0*5.", self.source, (place, place + 1))

    def sum(self, meta: Meta, parts: list[Any]) -> Term:
        summands = [self._settled(parts[0])]
        for sign, operand in zip(parts[1::2], parts[2::2], strict=True):
            term = self._settled(operand)
            summands.append(Negation(term, span=(sign.start_pos, operand.span[1])) if sign == "-" else term)
        return terms.Sum(tuple(summands), span=span_of(meta))

    def comparison(self, meta: Meta, parts: list[Any]) -> Term:
        sides = [self._settled(side) for side in parts[::2]]
        precedence.check_chain(sides, self.source)
        links = tuple(
            terms.Comparison(str(operator), left, right, span=span_of(meta))
            for left, operator, right in zip(sides, parts[1::2], sides[1:], strict=False)
        )
        return links[0] if len(links) == 1 else terms.Logic("and", links, span=span_of(meta))

    def inversion(self, meta: Meta, parts: list[Any]) -> Term:
        return terms.Logic("not", (self._settled(parts[1]),), span=span_of(meta))

    def conjunction(self, meta: Meta, parts: list[Any]) -> Term:
        precedence.check_junction(parts, self.source)
        operator = "and" if all(word == "and" for word in parts[1::2]) else "&"
        return terms.Logic(operator, tuple(map(self._settled, parts[::2])), span=span_of(meta))

    def disjunction(self, meta: Meta, parts: list[Any]) -> Term:
        precedence.check_junction(parts, self.source)
        operator = "or" if all(word == "or" for word in parts[1::2]) else "|"
        return terms.Logic(operator, tuple(map(self._settled, parts[::2])), span=span_of(meta))

    def conditional(self, meta: Meta, parts: list[Term]) -> Term:
        condition, then, otherwise = map(self._settled, parts)
        return terms.Conditional(condition, then, otherwise, span=span_of(meta))

    def postfix_conditional(self, meta: Meta, parts: list[Term]) -> Term:
        return self.conditional(meta, [parts[1], parts[0], parts[2]])

    def case(self, meta: Meta, parts: list[Term]) -> Term:
        return terms.Items(tuple(map(self._settled, parts)), span=span_of(meta))

    def default_case(self, meta: Meta, parts: list[Term]) -> Term:
        return self.case(meta, [parts[0], Name("True", span=span_of(meta))])

    def cases(self, meta: Meta, parts: list[Term]) -> Term:
        return Call("Piecewise", tuple(parts), span=span_of(meta))

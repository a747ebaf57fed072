"""What factors mean when they stand side by side: `2x`, `x tanh x`, `sin^2(x)`, `nn.SiLU()(x)`.

Where readers would disagree (`e^2x`, `√2x`, `sin^-1 x`), the text is refused. The node types here exist only while a
term is being built; `settled` turns each into an ordinary term.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

from symsig.errors import InputError
from symsig.syntax.lexing.words import Vocabulary
from symsig.syntax.limits import MAX_DEPTH
from symsig.syntax.terms import Call, Items, Name, Negation, Number, Power, Product, Quotient, Term
from symsig.syntax.traversal import Span, too_deep


@dataclass(frozen=True)
class Group(Term):
    """The contents of a pair of brackets."""

    arguments: tuple[Term, ...]
    keywords: tuple[tuple[str, Term], ...] = ()


@dataclass(frozen=True)
class Prefix(Term):
    """A function that still waits for its argument, perhaps raised to a power."""

    name: str
    power: Term | None = None


@dataclass(frozen=True)
class OpenEnded(Term):
    """A power or root whose last part has no brackets, so that it might be meant to reach further."""

    term: Term


@dataclass(frozen=True)
class Adjacent(Term):
    """Factors with no sign between them. `bare_argument` is the argument of a last factor such as `tanh 2x`."""

    factors: tuple[Term, ...]
    bare_argument: Term | None = None


def settled(term: Term, source: str) -> Term:
    match term:
        case Group(keywords=((name, value), *_)):
            raise InputError(
                f"'{name}=' belongs in a call, as in elu(x, alpha=2). Type == to compare.", source, value.span
            )
        case Group(arguments=(only,)):
            return only
        case Group():
            return Items(term.arguments, span=term.span)
        case Prefix():
            return _applied(term, Group((), span=term.span), source)
        case OpenEnded():
            return term.term
        case Adjacent():
            return term.factors[0] if len(term.factors) == 1 else Product(term.factors, span=term.span)
    return term


def called(name: str, group: Group, span: Span) -> Call:
    bare = name.rstrip("'")
    return Call(bare, group.arguments, group.keywords, len(name) - len(bare), span=span)


def _reach(first: Term, last: Term) -> Span:
    return (first.span[0], last.span[1]) if first.span and last.span else None


def _applied(prefix: Prefix, group: Group, source: str) -> Term:
    span = _reach(prefix, group)
    call = called(prefix.name, group, span)
    if prefix.power is None:
        return call
    if not isinstance(prefix.power, Number) or prefix.power.value.denominator != 1 or prefix.power.value == 0:
        message = (
            f"A power on the name {prefix.name} could mean an inverse, a reciprocal or a power of the value. "
            f"Type {prefix.name}(x)^p for a power, or name the inverse, as in asin(x) or atan(x)."
        )
        raise InputError(message, source, prefix.span)
    return Power(call, prefix.power, span=span)


def side_by_side(items: list[Term], vocabulary: Vocabulary, source: str) -> Adjacent:
    for left, right in pairwise(items):
        _check_neighbours(left, right, source)
        name = _base(left)
        if isinstance(name, Name) and isinstance(right, Group) and vocabulary(name.name) == "unknown":
            message = f"{name.name} could be a function or a number here. Type {name.name}(x)^2, or * to multiply."
            raise InputError(message, source, _reach(left, right))
    factors: list[Term] = []
    bare_argument = None
    index = 0
    while index < len(items):
        item, bare_argument = items[index], None
        if isinstance(item, Prefix) and index + 1 < len(items):
            factor, index, bare_argument = _application(items, index, source, 0)
        elif isinstance(item, Group) and factors and _awaits_input(items[index - 1], item, vocabulary, source):
            factor, index = _fed(factors.pop(), item, source), index + 1
        else:
            factor, index = settled(item, source), index + 1
        factors.append(factor)
    return Adjacent(tuple(factors), bare_argument, span=_reach(items[0], items[-1]))


def _application(items: list[Term], index: int, source: str, depth: int) -> tuple[Term, int, Term | None]:
    """A function and its argument: a bracket, another application, or the numbers and names up to the next function."""
    prefix = items[index]
    if not isinstance(prefix, Prefix) or index + 1 == len(items):
        return settled(prefix, source), index + 1, None
    if depth > MAX_DEPTH:
        raise too_deep(source, prefix.span)
    first = items[index + 1]
    if isinstance(first, Group):
        return _applied(prefix, first, source), index + 2, None
    if isinstance(first, Prefix):
        argument, end, bare = _application(items, index + 1, source, depth + 1)
    else:
        end = index + 2
        while end < len(items) and isinstance(_base(items[end]), Name):
            end += 1
        factors = tuple(settled(item, source) for item in items[index + 1 : end])
        bare = argument = settled(Adjacent(factors, span=_reach(first, items[end - 1])), source)
        is_function = end < len(items) and isinstance(items[end], Prefix | Call)
        past_variable = any(_is_variable(factor) for factor in factors[:-1])
        if past_variable or (end < len(items) and not (is_function and _is_variable(factors[-1]))):
            raise unclear_argument(source, _reach(prefix, items[min(end, len(items) - 1)]))
    return _applied(prefix, Group((argument,), span=argument.span), source), end, bare


def unclear_argument(source: str, span: Span) -> InputError:
    message = (
        "It is not clear where the argument of this function ends. Put it in brackets, as in sin(x/2) or sin(x)/2."
    )
    return InputError(message, source, span)


def _base(term: Term) -> Term:
    term = term.term if isinstance(term, OpenEnded) else term
    return term.base if isinstance(term, Power) else term


def _is_variable(term: Term) -> bool:
    return _base(term) in (Name("x"), Name("z"))


def ends_in_variable(term: Term) -> bool:
    return _is_variable(term.factors[-1] if isinstance(term, Product) else term)


def _awaits_input(left: Term, group: Group, vocabulary: Vocabulary, source: str) -> bool:
    """Whether `left(group)` applies a configured layer, as in `nn.LeakyReLU(0.2)(x)`."""
    if not isinstance(left, Call) or left.name.startswith("."):
        return False
    if not left.arguments:
        return True
    setting = left.arguments[0].operand if isinstance(left.arguments[0], Negation) else left.arguments[0]
    if vocabulary(left.name) != "family" or not isinstance(setting, Number | Name) or _is_variable(setting):
        return False
    if "." in left.name or (len(group.arguments) == 1 and isinstance(group.arguments[0], Name)):
        return True
    message = f"This could multiply, or set a parameter of {left.name}. Type *, or {left.name}(x, parameter)."
    raise InputError(message, source, _reach(left, group))


def _fed(layer: Term, group: Group, source: str) -> Term:
    if not isinstance(layer, Call) or len(group.arguments) != 1 or group.keywords:
        raise InputError("A layer is applied to one value, as in nn.SiLU()(x).", source, group.span)
    return replace(layer, arguments=group.arguments + layer.arguments, span=_reach(layer, group))


def _check_neighbours(left: Term, right: Term, source: str) -> None:
    span = _reach(left, right)
    touching = left.span is not None and right.span is not None and left.span[1] >= right.span[0]
    numeric_fraction = isinstance(right, Quotient) and all(
        isinstance(part, Number) for part in (right.numerator, right.denominator)
    )
    if isinstance(left, Number) and numeric_fraction:
        raise InputError("This could be a mixed number or a product. Type + or * between the two.", source, span)
    could_merge = isinstance(left, Number | OpenEnded) or (touching and not isinstance(left, Prefix))
    if isinstance(_base(right), Number) and could_merge:
        message = "An operator is missing before this number. Type * or ^, or write one number without gaps."
        raise InputError(message, source, right.span)
    if not isinstance(left, OpenEnded):
        return
    if not isinstance(left.term, Power):
        if touching or (isinstance(_base(right), Name) and not _is_variable(right)):
            raise InputError("It is not clear where this root ends. Type sqrt(2)*x or sqrt(2*x).", source, span)
        return
    base, exponent = left.term.base, left.term.exponent
    before_name = isinstance(_base(right), Name)
    if isinstance(exponent, Number) and not isinstance(base, Number) and base != Name("e"):
        clear = not (touching and before_name)
    else:
        last = exponent.operand if isinstance(exponent, Negation) else exponent
        clear = not touching and (_is_variable(last) or (isinstance(base, Number) and base.value == 10))
    if not clear:
        raise InputError("It is not clear where this exponent ends. Type e^(2*x) or (e^2)*x.", source, span)

"""Tells calls from products. `x(1 + x)` multiplies and `tanh(1 + x)` calls, which only the names can decide."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Literal

from symsig.errors import InputError
from symsig.syntax.lexing.brackets import OPERAND_STARTS, closing
from symsig.syntax.lexing.lines import assigns
from symsig.syntax.lexing.tokens import Token, kind_at

Role = Literal["value", "function", "family", "unknown"]
"""What a name stands for. A family is a function with parameters. An unknown name is called if a bracket follows."""

Vocabulary = Callable[[str], Role]


def plain_vocabulary(name: str) -> Role:
    return "value" if name in ("x", "e", "pi") else "unknown"


def with_own_names(tokens: list[Token], vocabulary: Vocabulary) -> Vocabulary:
    """The vocabulary together with the names that the text itself defines."""
    roles: dict[str, Role] = {}
    for index, token in enumerate(tokens):
        previous = kind_at(tokens, index - 1)
        header: list[Token] = []
        if previous == "def" or (previous in ("", ";", ":", "where") and assigns(tokens, index)):
            takes_arguments = kind_at(tokens, index + 1) == "("
            is_function = takes_arguments or kind_at(tokens, index + 2) == "lambda"
            if is_function or index + 2 < len(tokens):
                roles[token.text] = "function" if is_function else "value"
            header = tokens[index + 1 : closing(tokens, index + 1)] if takes_arguments else []
        elif token.kind == "lambda":
            header = tokens[index : next(i for i in range(index, len(tokens) + 1) if kind_at(tokens, i) in (":", ""))]
        elif token.kind == "NAME" and kind_at(tokens, index + 1) == "->":
            roles[token.text] = "value"
        for before, name in pairwise(header):
            if name.kind == "NAME" and before.kind in ("(", ",", "lambda"):
                roles[name.text] = "value"
    return lambda name: roles.get(name) or vocabulary(name)


def with_roles(tokens: list[Token], vocabulary: Vocabulary, source: str) -> list[Token]:
    """Marks a name before its bracket as CALL, and a function before a bare argument (`tanh x`) as PREFIX.

    E before a square bracket is an expectation, and P before a comparison of G a probability.
    """
    tokens = [part for token in _joined(tokens, vocabulary) for part in _split(token, vocabulary)]
    result: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        index += 1
        if token.text == "E" and token.kind == "NAME" and kind_at(tokens, index) == "(" and tokens[index].text == "[":
            token = token.becomes("EXPECTATION")
        elif token.text == "P" and kind_at(tokens, index) == "(" and _is_event(tokens[index : closing(tokens, index)]):
            token = token.becomes("CALL")
        elif token.kind == "NAME":
            role = vocabulary(token.text)
            while kind_at(tokens, index) == "'" and role != "value":
                token = Token("PREFIX", token.text + "'", token.start, tokens[index].end)
                index += 1
            following = kind_at(tokens, index)
            if following == "(" and role != "value":
                token = token.becomes("CALL")
            elif role in ("function", "family") and (following in OPERAND_STARTS or following == "^"):
                token = token.becomes("PREFIX")
            if role == "value":
                _refuse_lookalikes(tokens, index - 1, source)
        result.append(token)
    return result


def _is_event(tokens: list[Token]) -> bool:
    return any(t.text == "G" for t in tokens) and any(t.kind in ("<", "<=", "==", "!=", ">=", ">") for t in tokens)


def _joined(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """`Leaky ReLU` and `hard-swish` are one name. `tanh exp(x)` is not, because `tanh` means something alone."""
    words = [token for token in tokens if token.kind != "-"]
    if (
        1 < len(words) <= 3
        and tokens[0].kind == "NAME"
        and all(len(word.text) > 1 or word.text.isdigit() for word in words)
    ):
        whole = "_".join(word.text for word in words)
        if all(word.kind in ("NAME", "NUMBER") for word in words) and vocabulary(whole) in ("function", "family"):
            return [Token("NAME", whole, tokens[0].start, tokens[-1].end)]
    result: list[Token] = []
    for token in tokens:
        first = len(result) - 1 - (kind_at(result, len(result) - 1) == "-")
        if token.kind == "NAME" and kind_at(result, first) == "NAME" and vocabulary(result[first].text) == "unknown":
            name = f"{result[first].text}_{token.text}"
            if len(result[first].text) > 1 and vocabulary(name) in ("function", "family"):
                result[first:] = [Token("NAME", name, result[first].start, token.end)]
                continue
        result.append(token)
    return result


def _split(token: Token, vocabulary: Vocabulary) -> Iterator[Token]:
    """`x.tanh` is a value and a method, `xtanh` a value and a function, `tanhx` a function and its argument."""
    text = token.text
    head, dot, rest = text.partition(".")
    if token.kind != "NAME" or vocabulary(text) != "unknown" or token.end - token.start != len(text):
        yield token
    elif dot and head != "self" and vocabulary(head) == "value" and rest not in ("dtype", "device"):
        yield from _cut(token, len(head), "METHOD", rest)
    elif text.startswith("x") and _stands_out(text[1:], vocabulary):
        yield from _cut(token, 1, "NAME", text[1:])
    elif text.endswith("x") and _stands_out(text[:-1], vocabulary):
        yield from _cut(token, len(text) - 1, "NAME", "x")
    else:
        yield token


def _stands_out(part: str, vocabulary: Vocabulary) -> bool:
    """Whether part of a word is a function's name, and too long to be there by chance, as `or` is in `xor`."""
    return part.isalnum() and (len(part) > 2 or part == "ln") and vocabulary(part) in ("function", "family")


def _cut(token: Token, length: int, kind: str, rest: str) -> Iterator[Token]:
    yield Token("NAME", token.text[:length], token.start, token.start + length)
    yield Token(kind, rest, token.start + length, token.end)


def _refuse_lookalikes(tokens: list[Token], index: int, source: str) -> None:
    """Spellings that would parse, but that nobody types with that meaning."""
    name, *rest = tokens[index : index + 4]
    kinds = [token.kind for token in rest]
    touching = len(rest) >= 2 and name.end == rest[0].start and rest[0].end == rest[1].start
    if touching and name.text == "e" and kinds[0] == "-" and (rest[1].text != "1" or kinds[2:] == ["NAME"]):
        message = "This looks like a power of e that lost its exponent in copying. Type e^(-x), or e - x with spaces."
        raise InputError(message, source, (name.start, rest[1].end))
    lone_variable = kinds == ["(", "NAME", ")"] and rest[1].text == "x" and name.text not in ("x", "pi")
    if kinds[:1] == ["("] and rest[0].text == "(" and (lone_variable or (name.text == "e" and touching)):
        message = (
            f"{name.text}(...) could be a call or a product. Type {name.text}*(...) to multiply, or the name of a "
            "known function, such as exp or sigmoid."
        )
        raise InputError(message, source, (name.start, rest[0].end))
    if touching and kinds == ["(", "NUMBER", ")"] and rest[0].text == "[" and name.text == "x":
        message = "An activation takes one number, so x cannot be indexed. Type x alone, or * to multiply."
        raise InputError(message, source, (name.start, rest[2].end))

"""Pairs up brackets and the bars of |x|. Afterwards every bracket is `(` or `)`, and its text says which was typed."""

from __future__ import annotations

from dataclasses import dataclass, field
from types import MappingProxyType

from symsig.errors import InputError
from symsig.syntax.lexing.tokens import Token, kind_at
from symsig.syntax.limits import MAX_DEPTH
from symsig.syntax.traversal import too_deep

_CLOSERS = MappingProxyType({"(": ")", "[": "]", "{": "}", "OPEN_BAR": "CLOSE_BAR"})
_ROUNDINGS = MappingProxyType({"⌊⌋": "floor", "⌈⌉": "ceil"})
_COMPARISONS = frozenset({"<", "<=", "==", "!=", ">=", ">"})
OPERAND_ENDS = frozenset({"NUMBER", "NAME", "TEXT", ")", "CLOSE_BAR", "'", "POSITIVE_PART", "METHOD"})
OPERAND_STARTS = frozenset({"NUMBER", "NAME", "(", "OPEN_BAR", "√", "∛", "FRACTION", "INDEXED_ROOT"})


def matched(tokens: list[Token], source: str) -> list[Token]:
    """Checks the brackets, and drops the line breaks inside them."""
    result: list[Token] = []
    opened: list[Token] = []
    for token in tokens if {token.kind for token in tokens}.isdisjoint("⌊⌈⌋⌉") else _with_roundings(tokens, source):
        if token.kind in _CLOSERS:
            opened.append(token)
            if len(opened) > MAX_DEPTH:
                raise too_deep(source, token.span)
            result.append(token if token.kind == "OPEN_BAR" else token.becomes("(", token.kind))
        elif token.kind in _CLOSERS.values():
            if not opened:
                raise InputError("This bracket closes nothing. Remove it, or open it earlier.", source, token.span)
            expected = _CLOSERS[opened.pop().kind]
            if token.kind != expected:
                message = f"This bracket does not match the one that is open. Type {_shown(expected)} first."
                raise InputError(message, source, token.span)
            result.append(token if token.kind == "CLOSE_BAR" else token.becomes(")", token.kind))
        elif not opened:
            result.append(token)
        elif token.kind != "\n":
            result.append(token.becomes(",") if token.kind == ";" else token)
    if opened:
        message = f"This bracket is never closed. Add {_shown(_CLOSERS[opened[-1].kind])} where it should end."
        raise InputError(message, source, opened[-1].span)
    return result


def _with_roundings(tokens: list[Token], source: str) -> list[Token]:
    """⌊u⌋, ⌈u⌉ and ⌊u⌉ as calls. Other brackets must not cross them, and they hold one value."""
    result: list[Token] = []
    opened: list[tuple[int, int]] = []  # a place in the result, and the depth of the other brackets there
    depth = 0
    for token in tokens:
        is_directly_inside = bool(opened) and opened[-1][1] == depth
        if is_directly_inside and token.kind in (",", ";", *_CLOSERS.values()):
            break
        depth += (token.kind in _CLOSERS) - (token.kind in _CLOSERS.values())
        if token.kind in ("⌊", "⌈"):
            opened.append((len(result), depth))
            result += [token, Token("(", "(", token.end, token.end)]
        elif token.kind in ("⌋", "⌉") and is_directly_inside:
            first = result[place := opened.pop()[0]]
            result[place] = first.becomes("NAME", _ROUNDINGS.get(first.kind + token.kind, "round"))
            result.append(token.becomes(")", ")"))
        else:
            result.append(token)
    for token in (token for token in result if token.kind in ("⌊", "⌈", "⌋", "⌉")):
        raise InputError("This bracket has no partner. Type floor(...), ceil(...) or round(...).", source, token.span)
    return result


def _shown(closer: str) -> str:
    return "\\right|" if closer == "CLOSE_BAR" else f"'{closer}'"


def closing(tokens: list[Token], index: int) -> int:
    """The index of the `)` that closes the `(` at `index`."""
    depth = 0
    for end in range(index, len(tokens)):
        depth += (tokens[end].kind == "(") - (tokens[end].kind == ")")
        if depth == 0:
            return end
    return len(tokens)


@dataclass
class _Level:
    """What has been seen inside one pair of brackets."""

    bars: list[Token] = field(default_factory=list)
    compares: bool = False
    might_have_opened: bool = False


def with_bars(tokens: list[Token], source: str) -> list[Token]:
    """Decides for each `|` whether it opens an absolute value, closes one, or means "or"."""
    result: list[Token] = []
    levels = [_Level()]
    after_condition = False
    for index, token in enumerate(tokens):
        level = levels[-1]
        if token.kind == "|":
            if kind_at(result, len(result) - 1) == "OR" and result[-1].end == token.start and _doubled(result, token):
                continue
            token = token.becomes(_bar_kind(tokens, index, result, level, after_condition, source))
        elif token.kind == "(":
            levels.append(_Level())
        elif token.kind == ")":
            _require_closed(levels.pop(), source)
        elif token.kind in _COMPARISONS or token.kind in ("&", "AND", "OR", "and", "or"):
            _require_closed(level, source)
            level.compares = True
        after_condition = token.kind == ")" and level.compares
        result.append(token)
    _require_closed(levels[0], source)
    return result


def _doubled(result: list[Token], bar: Token) -> bool:
    """Whether this is the second bar of `||`. The first is widened over it, so that a third is not taken too."""
    if result[-1].end - result[-1].start > 1:
        return False
    result[-1] = Token("OR", "||", result[-1].start, bar.end)
    return True


def _bar_kind(
    tokens: list[Token], index: int, result: list[Token], level: _Level, after_condition: bool, source: str
) -> str:
    bar = tokens[index]
    after_operand = kind_at(result, len(result) - 1) in OPERAND_ENDS
    following = kind_at(tokens, index + 1)
    if after_operand and level.bars:
        level.bars.pop()
        level.might_have_opened |= following in OPERAND_STARTS
        return "CLOSE_BAR"
    if after_operand:
        doubled = following == "|" and tokens[index + 1].start == bar.end
        if (doubled and (level.compares or after_condition)) or (after_condition and _condition_at(tokens, index + 1)):
            level.compares = True
            return "OR"
        if level.might_have_opened:
            raise InputError("These bars can be paired in two ways. Type abs(...) instead.", source, bar.span)
    level.bars.append(bar)
    return "OPEN_BAR"


def _condition_at(tokens: list[Token], index: int) -> bool:
    if kind_at(tokens, index) != "(":
        return kind_at(tokens, index) == "~"
    return any(token.kind in _COMPARISONS for token in tokens[index : closing(tokens, index)])


def _require_closed(level: _Level, source: str) -> None:
    if level.bars:
        message = "This bar is never closed. Type |x| or abs(x) for an absolute value, and 'or' between conditions."
        raise InputError(message, source, level.bars[-1].span)
